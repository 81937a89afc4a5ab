// One post, with every part that a reply can have.

import { avatar, el, unseen } from "./dom.js";

const TIME = new Intl.DateTimeFormat(undefined, { timeStyle: "short" });

export function drawPost(post, authorName, press) {
  const { body } = post;
  const button = ({ id, label }) =>
    el("button", { className: body.primary.includes(id) ? "primary" : "", onclick: () => press(id) }, label);
  const menus = body.menus.map((each) => menu(each, button));
  const byline = el(
    "p",
    { className: "byline" },
    el("b", {}, authorName),
    el("time", { dateTime: post.at }, TIME.format(new Date(post.at))),
  );
  const parts = [
    body.question && el("p", { className: "question", dir: "auto" }, body.question),
    body.text && el("p", { className: "text", dir: "auto" }, body.text),
    body.code && el("pre", {}, el("code", {}, body.code)),
    body.picture && picture(body.picture),
    body.table && table(body.table),
    group("ul", "findings", body.findings.map((finding) => el("li", {}, finding))),
    group("dl", "facts", body.facts.flatMap(({ label, value }) => [el("dt", {}, label), el("dd", {}, value)])),
    group("p", "footer", body.footer.join(" · ")),
    group("div", "buttons", [...body.buttons.map(button), ...menus.map(({ toggle }) => toggle)]),
    ...menus.map(({ options }) => options),
    group("div", "buttons suggestions", body.suggestions.map(button)),
    body.download && download(body.download),
  ];
  const article = el(
    "article",
    { className: "post" },
    avatar(post.author, authorName),
    el("div", {}, byline, el("div", { className: "parts" }, parts)),
  );
  article.classList.toggle("from-sayso", post.author === "sayso");
  article.classList.toggle("working", post.working);
  article.classList.toggle("attachment", Boolean(body.download));
  return article;
}

const group = (tag, className, content) => content.length > 0 && el(tag, { className }, content);

const picture = ({ url, alt, width, height }) => el("img", { className: "chart", src: url, alt, width, height });

function table({ columns, numeric, rows, caption }) {
  const row = (tag, cells) =>
    el("tr", {}, cells.map((cell, index) => el(tag, { className: numeric[index] ? "numeric" : "" }, cell)));
  const grid = el("table", {}, el("thead", {}, row("th", columns)), el("tbody", {}, rows.map((r) => row("td", r))));
  const scrolling = el("div", { className: "table", tabIndex: 0, role: "group", ariaLabel: "Table" }, grid);
  return el("figure", {}, scrolling, caption && el("figcaption", {}, caption));
}

// Not a <select>: its arrow keys would ask for each option on the way to the wanted one.
function menu({ label, options: choices }, button) {
  const toggle = el("button", { className: "menu", ariaExpanded: "false" }, label);
  const options = el("div", { className: "buttons options", role: "group", ariaLabel: label }, choices.map(button));
  function show(open) {
    options.hidden = !open;
    toggle.ariaExpanded = String(open);
    (open ? options.firstChild : toggle).focus();
  }
  options.hidden = true;
  toggle.onclick = () => show(options.hidden);
  options.onclick = ({ target }) => {
    if (target !== options) show(false);
  };
  options.onkeydown = ({ key }) => {
    if (key === "Escape") show(false);
  };
  return { toggle, options };
}

function download({ url, name, size }) {
  const weight = size < 1e3 ? `${size} bytes` : size < 1e6 ? `${Math.round(size / 1e3)} kB` : `${(size / 1e6).toFixed(1)} MB`;
  return el("a", { className: "download", href: url, download: name }, unseen("Download "), name, el("small", {}, weight));
}
