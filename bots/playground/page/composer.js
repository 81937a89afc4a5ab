import { el } from "./dom.js";

/** A box to type in and to attach files to. `say` resolves to whether they were taken; if not, they are put back. */
export function composer(label, say) {
  let files = [];
  const box = el("textarea", { rows: 1, placeholder: label, ariaLabel: label, enterKeyHint: "send", dir: "auto" });
  const chips = el("div", { className: "attached" });
  const picker = el("input", { type: "file", multiple: true, hidden: true });
  const clip = el("button", { type: "button", className: "clip", ariaLabel: "Attach a file", title: "Attach a file" });
  const form = el("form", { className: "composer" }, box, chips, picker, clip, el("button", { className: "primary" }, "Send"));

  function hold(held) {
    files = held;
    const remove = (file) => () => hold(files.filter((other) => other !== file));
    const chip = (file) => el("button", { type: "button", ariaLabel: `Remove ${file.name}`, onclick: remove(file) }, `${file.name} ×`);
    chips.replaceChildren(...files.map(chip));
  }

  form.attach = (more) => {
    hold([...files, ...more]);
    box.focus();
  };
  clip.onclick = () => picker.click();
  picker.onchange = () => {
    form.attach(picker.files);
    picker.value = "";
  };
  box.onkeydown = (event) => {
    if (event.key === "Enter" && !event.shiftKey && !event.isComposing) {
      event.preventDefault();
      form.requestSubmit();
    }
  };
  form.onsubmit = async (event) => {
    event.preventDefault();
    const [text, sent] = [box.value, files];
    if (!text.trim() && !sent.length) return;
    box.value = "";
    hold([]);
    if (await say(text.trim(), sent)) return;
    box.value ||= text;
    hold([...sent, ...files]);
  };
  return form;
}

/** A file that is dropped anywhere on the page goes to the box under it, or else to the main one. */
export function acceptDrops(main) {
  const carriesFiles = (event) => event.dataTransfer.types.includes("Files");
  document.ondragover = (event) => {
    if (!carriesFiles(event)) return;
    event.preventDefault();
    document.body.classList.add("dropping");
  };
  document.ondragleave = () => document.body.classList.remove("dropping");
  document.ondrop = (event) => {
    if (!carriesFiles(event)) return;
    event.preventDefault();
    document.body.classList.remove("dropping");
    (event.target.closest(".composer") ?? main).attach(event.dataTransfer.files);
  };
}
