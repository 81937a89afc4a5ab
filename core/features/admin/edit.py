"""What an admin asks for. An edit only works out the new state; chat confirms it, and the command line saves it."""

from collections.abc import Collection
from dataclasses import dataclass

from core.actions.action import Arguments
from core.actions.origin import Origin
from core.data.engine import Engine
from core.features.admin.change import Access, check_whole
from core.workspace.apply import State


@dataclass(frozen=True)
class Draft:
    state: State
    access: Access
    origin: Origin
    engine: Engine
    actions: Collection[str]


class Edit(Arguments):
    @property
    def summary(self) -> str:
        raise NotImplementedError

    async def made_to(self, draft: Draft) -> Access:
        raise NotImplementedError


class Editor:
    def __init__(self, engine: Engine, actions: Collection[str]) -> None:
        self._engine = engine
        self._actions = actions

    async def edited(self, old: State, edit: Edit, origin: Origin) -> State:
        new = (await edit.made_to(Draft(old, Access.of(old), origin, self._engine, self._actions))).put_into(old)
        check_whole(new)
        return new
