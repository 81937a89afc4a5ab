"""Acts as a named person on the server's own machine, where no server need be running."""

import asyncio
from collections.abc import Coroutine, Mapping, Sequence
from pathlib import Path
from typing import Any

from pydantic import BaseModel

from bots.cli.home import operator
from bots.cli.output import Document
from bots.server import Sayso
from core.actions.action import Call
from core.actions.gate import check_way_in
from core.actions.origin import Origin
from core.data.files import ReadOptions
from core.features.uploads.holding import Dropped
from core.linking.accounts import account_named


class Local:
    flags = " --as EMAIL"

    def __init__(self, sayso: Sayso, email: str) -> None:
        self._sayso = sayso
        self._call = call_as(sayso, email)
        self.folder = sayso.settings.saved_dir

    def ask(self, text: str, mission: str | None, files: Sequence[Path], how: Mapping[str, Any]) -> Document:
        async def answer() -> BaseModel:
            dropped = [Dropped.local(path, path.name, ReadOptions(**how)) for path in files]
            answered = await self._sayso.desk.answer_here(self._call, text, mission, files=dropped)
            return await self._sayso.service.answer(self._call, answered.turn.id, full=True)

        return _run(answer())

    def act(self, action: str, arguments: Mapping[str, object]) -> Document:
        return _run(self._sayso.service.act(self._call, action, arguments, full=True))

    def missions(self, limit: int, offset: int) -> Document:
        return _run(self._sayso.service.missions(self._admitted(), limit, offset))

    def mission(self, mission_id: str, limit: int, offset: int) -> Document:
        return _run(self._sayso.service.mission(self._admitted(), mission_id, limit, offset, full=True))

    def _admitted(self) -> Call:
        check_way_in(self._call.view.account, self._call.view.options.policy, self._call.origin)
        return self._call


def call_as(sayso: Sayso, email: str) -> Call:
    with sayso.db.begin(writing=False) as tx:
        return Call(sayso.views.of(tx, account_named(tx, email).id), Origin("cli", operator=operator()))


def _run(making: Coroutine[Any, Any, BaseModel]) -> Document:
    return asyncio.run(making).model_dump(mode="json")
