/** Builds an element. Strings become text nodes, so nothing that passes through here is read as HTML. */
export function el(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children.flat().filter(Boolean));
  return element;
}

export const byId = (id) => document.getElementById(id);

export const unseen = (text) => el("span", { className: "unseen" }, text);

export function avatar(id, name) {
  return id === "sayso"
    ? el("img", { className: "avatar", src: "/page/icon.svg", alt: "" })
    : el("span", { className: `avatar ${id}`, ariaHidden: "true" }, name[0]);
}
