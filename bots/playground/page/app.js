// Keeps the page in step with its address, #person/conversation, and with what that person can read.

import { Conversation } from "./conversation.js";
import { byId } from "./dom.js";
import { fetchSetup, send, UNREACHABLE, watch } from "./server.js";
import { drawConversations, drawHeading, drawPeople, markConversations } from "./side.js";

const setup = await fetchSetup();
let person, conversation, posts, stopWatching;

const channelsOf = ({ id }) => setup.channels.filter(({ members }) => members.includes(id));
const postsIn = (id) => [...posts.values()].filter((post) => post.conversation === id);
const notify = (text) => (byId("notice").textContent = text);

function route() {
  const wanted = setup.people.find(({ id }) => id === location.hash.slice(1).split("/")[0]) ?? setup.people[0];
  if (wanted !== person) become(wanted);
  else if (posts) open();
}

function become(wanted) {
  stopWatching?.();
  [person, posts] = [wanted, null];
  drawConversations(person, channelsOf(person));
  stopWatching = watch(person.id, {
    onHistory(history) {
      posts = new Map(history.map((post) => [post.id, post]));
      open();
    },
    onPost(post) {
      posts.set(post.id, post);
      if (post.conversation === conversation.id) conversation.show(post);
      if (post.author === "sayso" && post.body.text) byId("announcer").textContent = `Sayso: ${post.body.text}`;
      countUnread();
    },
    onLost: () => notify(UNREACHABLE),
  });
}

function open() {
  const channel = channelsOf(person).find(({ id }) => id === location.hash.split("/")[1]);
  const first = !conversation;
  conversation = new Conversation(setup, person, channel, async (kind, event) => !notify(await send(person.id, kind, event)));
  notify("");
  drawHeading(setup.people, person, channel);
  conversation.open(postsIn(conversation.id));
  if (first) conversation.focus();
  countUnread();
}

function countUnread() {
  const key = (id) => `read ${person.id} ${id}`;
  const news = (id) => postsIn(id).filter(({ author, working, body }) => author !== person.id && !working && body.text);
  localStorage.setItem(key(conversation.id), JSON.stringify(news(conversation.id).map(({ id }) => id)));
  markConversations(conversation.id, (id) => {
    const read = new Set(JSON.parse(localStorage.getItem(key(id))));
    return news(id).filter((post) => !read.has(post.id)).length;
  });
}

drawPeople(setup.people, (id) => (location.hash = `${id}/${conversation?.id ?? "direct"}`));
addEventListener("hashchange", route);
route();
