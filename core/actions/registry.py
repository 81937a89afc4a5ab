"""All actions, by name and by the commands that run them."""

from collections.abc import Collection, Iterator
from typing import Any

from core.actions.action import Action, Request
from core.actions.plan import Effect
from core.errors import NotFound, Refusal
from core.workspace.view import View

ANALYSES = "Analyses"
"""The topic whose commands are only questions."""


class Registry:
    def __init__(self) -> None:
        self._actions: dict[str, Action[Any]] = {}
        self.topics: dict[str, str] = {}

    def add(self, topic: str, *actions: Action[Any]) -> None:
        """`help` lists commands by topic. Where two patterns fit a message, the one added first wins."""
        for action in actions:
            if action.name in self._actions:
                raise ValueError(f"Two actions are named {action.name}")
            self._actions[action.name] = action
            self.topics[action.name] = topic

    @property
    def names(self) -> Collection[str]:
        """A live view, which shows later additions too."""
        return self._actions.keys()

    def effect(self, name: str) -> type[Effect]:
        return next(effect for action in self._actions.values() for effect in action.effects if effect.name == name)

    def __iter__(self) -> Iterator[Action[Any]]:
        return iter(self._actions.values())

    def get(self, name: str) -> Action[Any]:
        if name not in self._actions:
            raise NotFound(f"There is no action named {name}.")
        return self._actions[name]

    def open_to(self, view: View) -> list[Action[Any]]:
        return [a for a in self if view.account.has_role(a.role) and a.name not in view.options.policy.tools_off]

    def is_loose(self, request: Request) -> bool:
        command = self.get(request.action).command
        return bool(command and command.is_loose and request.arguments)

    def read_command(self, text: str) -> Request | None:
        text = text.strip()
        commands = [(action.name, action.command) for action in self._actions.values() if action.command]
        for name, command in commands:
            if match := command.compiled.fullmatch(text):
                given = {argument: value for argument, value in match.groupdict().items() if value is not None}
                return Request(name, {**command.fixed, **given})
        for _, command in commands:
            if command.usage and text.lower() == command.usage.split()[0]:
                raise Refusal(f"Write it as: {command.usage}")
        return None
