"""Keeping a person's preferences, listing them and forgetting them."""

from typing import Any

from pydantic import Field

from core.actions.action import Action, Arguments, Call, Command, Tool
from core.errors import NotUnderstood, Refusal
from core.features.memory.hearing import hear, own_words
from core.features.memory.wishes import in_words, read_wish
from core.missions.memory import Topic, Wish, forget, remember, wishes_of
from core.rendering.formats import capitalised, listed, one_line
from core.rendering.reply import Button, Fact, Menu, Reply
from core.store.database import Database
from core.workspace.search import words_of

_LONGEST_NOTE = 300
_SHORTEST_QUOTE = 6
_FILLERS = words_of("about that the my a an I to in of for prefer like preference you know")
_NOTHING = "I remember nothing about you. Tell me, say, “I prefer horizontal bars” or “default to last month”."
_ASKING = r"(?:what do you (?:know|remember) about me|what do you remember|(?:show )?(?:my )?(?:memory|preferences))\W*"
_FORGETTING = (
    r"(?:please )?forget (?:(?P<everything>everything|all)(?: (?:you know )?about me)?|that|(?P<words>[^\n?]+?))[.!]?"
)
_CUES = (
    "prefer|always|never|remember|from now|in future|by default|"
    "immer|merk|bevorzug|toujours|siempre|sempre|pr[eé]f[eèi]"
)


class Remember(Arguments):
    topic: Topic
    quote: str = Field(description="The person's exact words, from their latest message.")
    value: str = Field("", description="In English: German, horizontal bars, short, last month. None for a note.")


class Forget(Arguments):
    words: str = ""
    """Or an id. The latest thing remembered, if left out."""
    everything: str = ""


class Memory:
    def __init__(self, db: Database) -> None:
        self._db = db

    def actions(self) -> list[Action[Any]]:
        tool = Tool("Keep a lasting preference that the person states about themselves.", "if final", _CUES)
        listing = Command("memory", _ASKING, "What I remember about you; “forget that” removes the latest")
        return [
            Action("note_preferences", Arguments, self.note, kind="create"),
            Action("remember", Remember, self.remember, kind="create", tool=tool),
            Action("show_memory", Arguments, self.show, command=listing),
            Action("forget", Forget, self.forget, kind="change", command=Command("", _FORGETTING, "")),
        ]

    async def note(self, call: Call, _arguments: Arguments) -> Reply:
        """It takes no arguments, so that the audit holds no note."""
        if not (wishes := hear(call.own_words, call.view.calendar).wishes):
            raise Refusal("That message states no preference.")
        return await self._keep(call, *wishes)

    async def remember(self, call: Call, arguments: Remember) -> Reply:
        words = own_words(arguments.quote, call.own_words)
        if not words or len(words) < _SHORTEST_QUOTE:
            raise Refusal("Nothing was kept. Quote the whole wish, exactly, from the person's own latest message.")
        topic = arguments.topic
        if not (wish := read_wish(topic, words if topic == "note" else arguments.value, call.view.calendar)):
            raise Refusal(f"That is no {topic} that I know. Put it more plainly, or keep it as a note.")
        return await self._keep(call, wish)

    async def show(self, call: Call, _arguments: Arguments) -> Reply:
        wishes = await self._db.read(wishes_of, call.view.account.id)
        return _listing("This is what I remember about you.", wishes) if wishes else Reply(text=_NOTHING)

    async def forget(self, call: Call, arguments: Forget) -> Reply:
        account_id = call.view.account.id
        wishes = await self._db.read(wishes_of, account_id)
        if arguments.everything:
            await self._db.write(forget, account_id, *wishes)
            return Reply(text="I have forgotten all your preferences and notes.", exposure="anyone")
        meant = _matching(arguments.words, wishes) if arguments.words else dict([*wishes.items()][-1:])
        if not meant:  # under a result, "forget the filter" is a follow-up
            failure = NotUnderstood if arguments.words and call.result_id else Refusal
            raise failure("I remember nothing like that. Ask “what do you know about me?” to see what I do.")
        if len(meant) > 1:
            return _listing("Which of these should I forget?", meant)
        if call.result_id and arguments.words and arguments.words not in wishes:  # "forget EMEA" may be a follow-up
            return _listing("Should I forget this? If you meant the last answer, say what to change in it.", meant)
        await self._db.write(forget, account_id, *meant)
        return Reply(text=f"Forgotten: {in_words(*meant.values())}.")

    async def _keep(self, call: Call, *wishes: Wish) -> Reply:
        if any(len(wish.value) > _LONGEST_NOTE for wish in wishes):
            raise Refusal(f"A note can have {_LONGEST_NOTE} characters at most. Put it more briefly.")
        await self._db.write(remember, call.view.account.id, *wishes)
        kept = dict.fromkeys("your note" if wish.topic == "note" else in_words(wish) for wish in wishes)
        call.remark(line := f"I will remember: {listed([*kept], most=len(kept))}.")
        return Reply(text=line, exposure="anyone")


def _matching(words: str, wishes: dict[str, Wish]) -> dict[str, Wish]:
    wanted = set(words_of(words)) - set(_FILLERS)
    return {
        id_: wish
        for id_, wish in wishes.items()
        if words == id_ or (wanted and wanted <= set(words_of(f"{in_words(wish)} {_also_called(wish)}")))
    }


def _also_called(wish: Wish) -> str:
    return {"chart": "chart style", "length": "length keep it", "language": "language always"}.get(
        wish.topic, wish.topic
    )


def _listing(text: str, wishes: dict[str, Wish]) -> Reply:
    options = tuple(
        Button(label=one_line(capitalised(in_words(wish)), 70), action="forget", arguments={"words": id_})
        for id_, wish in wishes.items()
    )
    return Reply(
        text=text,
        facts=tuple(Fact(label=capitalised(wish.topic), value=in_words(wish)) for wish in wishes.values()),
        footer=("Say “forget” and some of its words, or “forget everything”",),
        menus=(Menu(label="Forget", options=options),),
    )
