"""What a person types or presses on the page, as messages and clicks in the inbox."""

from pydantic import BaseModel

from bots.playground.history import History, can_read
from bots.playground.posts import Body
from bots.playground.roster import DIRECT, PLAYGROUND, Person
from bots.playground.tray import Tray
from core.delivery.inbox import Click, Inbox, Message
from core.delivery.place import Place
from core.errors import Refusal
from core.store.columns import new_id


class Typed(BaseModel):
    conversation: str
    thread: str = ""
    text: str
    files: tuple[str, ...] = ()


class Pressed(BaseModel):
    post: str
    button: str


class Events:
    def __init__(self, history: History, inbox: Inbox, tray: Tray) -> None:
        self._history = history
        self._inbox = inbox
        self._tray = tray

    async def say(self, person: Person, typed: Typed) -> None:
        if not (typed.text.strip() or typed.files):
            raise Refusal("That message is empty. Type it again.")
        key = new_id(PLAYGROUND)
        place = self._place(person, typed, key)
        files = tuple(map(self._tray.take, typed.files))
        shown = "\n".join(filter(None, [typed.text, *(f"Attached: {file.name}" for file in files)]))
        self._history.put(key, place, person.id, Body(text=shown))
        await self._inbox.receive(Message(key, person.identity, place, typed.text, attachments=files))

    async def press(self, person: Person, pressed: Pressed) -> None:
        found = self._history.find(person, pressed.post)
        if not found or not (choice := found[1].body.choice(pressed.button)):
            raise Refusal("That button is no longer there.")
        key, (place, _) = new_id(PLAYGROUND), found
        await self._inbox.receive(Click(key, person.identity, place, choice.id))

    def _place(self, person: Person, typed: Typed, key: str) -> Place:
        if typed.conversation == DIRECT:
            return Place.direct(person.identity)
        place = Place(PLAYGROUND, typed.conversation, typed.thread or key)
        if not can_read(person, place):
            raise Refusal(f"{person.name} is not in that channel. Choose another conversation.")
        if typed.thread and not ((first := self._history.find(person, typed.thread)) and first[0] == place):
            raise Refusal("That thread is not in this channel. Reload the page.")
        return place
