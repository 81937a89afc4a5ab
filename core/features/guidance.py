"""Telling a person what they can ask, and asking them what they mean."""

from collections import defaultdict
from collections.abc import Awaitable, Callable, Iterable, Mapping
from typing import Any

from pydantic import Field, JsonValue

from core.actions.action import Action, Arguments, Call, Command, Tool
from core.actions.registry import Registry
from core.errors import NotUnderstood
from core.features.catalog import NOTHING_GRANTED
from core.features.missions import recent_reply
from core.missions.missions import recent_missions
from core.rendering.reply import Button, Fact, Menu, Reply
from core.semantic.suggestions import sample_questions
from core.store.database import Database
from core.workspace.view import View

GREETING = r"(?:help|hi|hello|hey|what can you do)?[\s.!?]*"

_SAMPLES = 4
_MISSIONS_AT_HOME = 5
_ROLE_NOTES = {
    "viewer": "You are a viewer: you can ask about the data granted to you.",
    "builder": "You are a builder: you can also make and change tables, and accept definitions.",
    "admin": "You are an admin: you see all data. Say “admin” to manage people and access.",
}


class Topic(Arguments):
    topic: str = ""


class Question(Arguments):
    question: str = Field(min_length=1, max_length=1000)
    choices: tuple[str, ...] = Field((), max_length=5, description="Two to four short answers, shown as buttons.")


class Guidance:
    def __init__(self, db: Database, registry: Registry, has_model: Callable[[Call], Awaitable[bool]]) -> None:
        self._db = db
        self._registry = registry
        self._has_model = has_model

    def actions(self) -> list[Action[Any]]:
        return [
            Action("help", Topic, self.help, command=Command("", rf"{GREETING}|help (?P<topic>\w+)", "")),
            Action("home", Arguments, self.home),
            Action(
                "ask_person",
                Question,
                ask_person,
                tool=Tool("Ask what the person means. This ends your turn.", "always"),
            ),
        ]

    async def help(self, call: Call, arguments: Topic) -> Reply:
        view, by_topic = call.view, defaultdict[str, list[Command]](list)
        for action in self._registry.open_to(view):
            if action.command and action.command.usage:
                by_topic[self._registry.topics[action.name]].append(action.command)
        if arguments.topic:
            if not (commands := by_topic.get(arguments.topic.capitalize())):
                raise NotUnderstood(f"There is help on: {', '.join(by_topic).lower()}.")
            facts = tuple(Fact(label=command.usage, value=command.summary) for command in commands)
            return Reply(text=f"Commands for {arguments.topic.lower()}:", facts=facts)
        words = {topic: dict.fromkeys(c.usage.split()[0] for c in commands) for topic, commands in by_topic.items()}
        more = tuple(Button(label=topic, action="help", arguments={"topic": topic}) for topic in by_topic)
        return Reply(
            text="Ask me about your data in plain words, or use a command."
            if view.catalog.visible
            else NOTHING_GRANTED,
            facts=tuple(Fact(label=topic, value=", ".join(first)) for topic, first in words.items()),
            footer=(_ROLE_NOTES[view.account.role], "Say “help data”, or another topic, for details"),
            menus=(Menu(label="More on", options=more),),
            suggestions=samples(view, await self._has_model(call)),
        )

    async def home(self, call: Call, _arguments: Arguments) -> Reply:
        """What a person sees on opening Sayso."""
        view = call.view
        recent = recent_reply(view, await self._db.read(recent_missions, view.account.id, _MISSIONS_AT_HOME))
        return recent.but(
            question=f"Linked as {view.account.email}, {view.account.role}",
            footer=("Questions to try" if view.catalog.visible else NOTHING_GRANTED,),
            suggestions=samples(view, await self._has_model(call)),
        )


async def ask_person(_call: Call, arguments: Question) -> Reply:
    return Reply(text=arguments.question, suggestions=suggest(arguments.choices), exposure="cleared")


def samples(view: View, has_model: bool) -> tuple[Button, ...]:
    """Questions that this person can ask of their own data, and get an answer to."""
    texts = list(sample_questions(view.layer, view.calendar))
    tables = sorted(view.catalog.visible.values(), key=lambda visible: -len(visible.table.columns))[:_SAMPLES]
    if has_model:
        texts += [f"What stands out in {visible.name}?" for visible in tables]
    texts += [f'describe "{v.name}"' if " " in v.name else f"describe {v.name}" for v in tables]
    texts += [
        f"sql SELECT {what} FROM {v.sql_name}{end}"
        for v in tables
        for what, end in (("count(*)", ""), ("*", " LIMIT 10"))
    ]
    return suggest([*texts, "tables"][:_SAMPLES])


def suggest(texts: Iterable[str], about: Mapping[str, JsonValue] | None = None) -> tuple[Button, ...]:
    distinct = dict.fromkeys(text.strip() for text in texts)
    return tuple(Button(label=text, says=text, arguments=dict(about or {})) for text in distinct if text)
