// The open conversation: its posts and threads, or a welcome while it has none.

import { acceptDrops, composer } from "./composer.js";
import { byId, el } from "./dom.js";
import { drawPost } from "./post.js";

const scroller = byId("scroller");

export class Conversation {
  #list = el("div", { className: "posts" });
  #drawn = new Map();
  #threads = new Map();
  /** The first post since the person last acted. It stays in view while the rest of the answer arrives. */
  #anchor = null;
  #following = false;

  constructor(setup, person, channel, send) {
    this.id = channel?.id ?? "direct";
    this.names = Object.fromEntries([["sayso", "Sayso"], ...setup.people.map(({ id, name }) => [id, name])]);
    this.send = send;
    this.welcome = welcome(setup, person, channel, (text) => this.#start(text));
    this.composer = composer(channel ? `Ask Sayso in #${channel.id}` : "Ask Sayso", (text, files) => this.#say(text, files));
  }

  open(posts) {
    byId("composer").replaceChildren(this.composer);
    acceptDrops(this.composer);
    posts.forEach((post) => this.#draw(post));
    scroller.replaceChildren(posts.length ? this.#list : this.welcome);
    scroller.scrollTop = posts.length ? scroller.scrollHeight : 0;
    scroller.onwheel = scroller.ontouchmove = scroller.onkeydown = () => {
      this.#following = false;
    };
  }

  show(post) {
    const atEnd = scroller.scrollHeight - scroller.scrollTop - scroller.clientHeight < 40;
    this.welcome.replaceWith(this.#list);
    const drawn = this.#draw(post);
    if (this.#following || atEnd) (this.#threads.get(post.thread)?.lastChild ?? drawn).scrollIntoView({ block: "nearest" });
    if (this.#following) this.#drawn.get((this.#anchor ??= post.id)).scrollIntoView({ block: "nearest" });
  }

  /** Where there is a keyboard. On a phone, focus would cover the answer with one. */
  focus() {
    if (matchMedia("(hover: hover)").matches) this.composer.firstChild.focus();
  }

  #draw(post) {
    const drawn = drawPost(post, this.names[post.author], (button) => this.#act("clicks", { post: post.id, button }));
    const earlier = this.#drawn.get(post.id);
    this.#drawn.set(post.id, drawn);
    if (earlier) this.#rewrite(earlier, drawn, post.working);
    else if (!post.thread) this.#list.append(drawn);
    else if (post.thread === post.id) this.#list.append(this.#thread(post, drawn));
    else this.#threads.get(post.thread).lastChild.before(drawn);
    return drawn;
  }

  #rewrite(earlier, drawn, working) {
    const hadFocus = earlier.contains(document.activeElement);
    earlier.replaceWith(drawn);
    if (hadFocus && working) drawn.querySelector("button").focus();
    else if (hadFocus) this.focus();
  }

  #thread(post, drawn) {
    const replies = el("div", { className: "replies" }, composer("Reply in thread", (text, files) => this.#say(text, files, post.id)));
    this.#threads.set(post.id, replies);
    return el("div", { className: "thread", role: "group", ariaLabel: `Thread: ${post.body.text.slice(0, 80)}` }, drawn, replies);
  }

  #start(text) {
    this.focus();
    this.#say(text);
  }

  #say(text, attached = [], thread = "") {
    return this.#act("messages", { conversation: this.id, thread, text, attached });
  }

  #act(kind, event) {
    this.#following = true;
    this.#anchor = null;
    return this.send(kind, event);
  }
}

function welcome({ starters, model }, person, channel, say) {
  const [title, lead] = channel
    ? [`Ask in #${channel.id}`, "Each question starts a thread. An answer that not everyone here may see goes to you directly."]
    : ["Ask about the shop’s numbers", `Sayso answers with the access of ${person.email}. Ask the same as someone else, and compare.`];
  const aboutModel = model
    ? ["The model ", el("code", {}, model), " is set, so you can ask anything. The questions above do not need it."]
    : ["No model is set, so Sayso answers plain metric questions like these, and commands such as ", el("code", {}, "help"),
       ". To ask anything, set ", el("code", {}, "AI_MODEL"), " and ", el("code", {}, "AI_API_KEY"), " and start the demo again."];
  return el(
    "div",
    { className: "welcome" },
    el("img", { src: "/page/icon.svg", alt: "", width: 48, height: 48 }),
    el("h3", {}, title),
    el("p", {}, lead),
    el("div", { className: "starters" }, starters.map((text) => el("button", { onclick: () => say(text) }, text))),
    el("p", { className: "model" }, aboutModel),
  );
}
