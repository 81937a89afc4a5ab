// The choice of person and conversation, and the heading that follows from it.

import { avatar, byId, el, unseen } from "./dom.js";

const LIST = new Intl.ListFormat("en");

export function drawPeople(people, choose) {
  const option = ({ id, name, sees }) =>
    el(
      "label",
      {},
      el("input", { type: "radio", name: "person", value: id, className: "unseen", onchange: () => choose(id) }),
      avatar(id, name),
      el("span", {}, el("b", {}, name), el("small", {}, sees)),
    );
  byId("people").replaceChildren(...people.map(option));
}

export function drawConversations(person, channels) {
  const link = (id, kind, ...label) => {
    const href = `#${person.id}/${id}`;
    const anchor = el("a", { href, className: kind }, label, el("span", { className: "badge" }));
    anchor.dataset.conversation = id;
    return anchor;
  };
  byId("people").querySelector(`[value=${person.id}]`).checked = true;
  byId("conversations").replaceChildren(
    link("direct", "direct", "Sayso", unseen(", direct message")),
    ...channels.map((each) => link(each.id, each.private ? "private" : "public", each.id, unseen(`, ${kindOf(each)}`))),
  );
}

export function markConversations(openId, unreadIn) {
  for (const link of byId("conversations").children) {
    const { conversation } = link.dataset;
    const unread = unreadIn(conversation);
    link.ariaCurrent = conversation === openId ? "page" : null;
    link.lastChild.replaceChildren(...(unread ? [String(unread), unseen(" unread")] : []));
  }
}

export function drawHeading(people, person, channel) {
  const members = people.filter(({ id }) => channel?.members.includes(id)).map(({ name }) => name);
  byId("title").textContent = channel ? `#${channel.id}` : "Sayso";
  byId("readers").textContent = channel
    ? `${kindOf(channel)} · ${channel.private ? LIST.format(members) : "Everyone in the company"}`
    : `Direct message · ${person.sees}`;
}

const kindOf = (channel) => (channel.private ? "Private channel" : "Public channel");
