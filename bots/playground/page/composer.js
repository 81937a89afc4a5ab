import { el } from "./dom.js";

/** A box to type in. `say` resolves to whether the text was taken; if not, it is put back. */
export function composer(label, say) {
  const box = el("textarea", { rows: 1, placeholder: label, ariaLabel: label, enterKeyHint: "send", dir: "auto" });
  const form = el("form", { className: "composer" }, box, el("button", { className: "primary" }, "Send"));
  box.onkeydown = (event) => {
    if (event.key === "Enter" && !event.shiftKey && !event.isComposing) {
      event.preventDefault();
      form.requestSubmit();
    }
  };
  form.onsubmit = async (event) => {
    event.preventDefault();
    const text = box.value;
    if (!text.trim()) return;
    box.value = "";
    if (!(await say(text.trim()))) box.value ||= text;
  };
  return form;
}
