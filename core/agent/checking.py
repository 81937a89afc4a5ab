"""Holds what the model says in one turn to the number check."""

import asyncio
import re
from collections.abc import Sequence
from dataclasses import replace

from sqlalchemy import Connection

from core.agent.figures import unsupported
from core.missions.results import Result, results_of_turn
from core.missions.turns import ModelMessage, Turn
from core.store.database import Database

_TURNS_RECALLED = 5
_SMALL_NUMBER = re.compile(r"(?<![\d.])(?:\d|100|1000)(?:\.0+)?(?![\d.])")


class Checker:
    def __init__(self, db: Database, history: Sequence[Turn], given: str, prompt: str) -> None:
        self._db = db
        self._earlier_turns = history[-_TURNS_RECALLED:]
        years = re.findall(r"\b(?:19|20)\d\d(?=-\d\d-)", prompt)
        self.given = [given, *(turn.text for turn in history), *set(years)]
        """The person's words, and what tools that return no rows have said."""
        self._earlier: list[Result] | None = None

    async def faults(self, text: str, results: Sequence[Result]) -> list[str]:
        """The mission's earlier results are loaded only if this turn's do not account for every figure."""
        if not (faults := await asyncio.to_thread(self._faults, text, results)) or not self._earlier_turns:
            return faults
        if self._earlier is None:
            self._earlier = await self._db.read(_results_of, self._earlier_turns)
        return await asyncio.to_thread(self._faults, text, [*results, *self._earlier])

    async def vetted(self, result: Result, results: Sequence[Result]) -> Result:
        """A title is the model's prose too."""
        if result.query or result.words or not await self.faults(result.shape.title, [result, *results]):
            return result
        return replace(result, shape=replace(result.shape, title=""))

    async def is_invented(self, result: Result, results: Sequence[Result]) -> bool:
        """`SELECT 42` does not make 42 a fact, although arithmetic on known figures is welcome."""
        return not result.reads and bool(await self.faults(_literals(result), results))

    def _faults(self, text: str, results: Sequence[Result]) -> list[str]:
        given, read = " ".join(self.given), [result for result in results if result.reads]
        derived = [result for result in results if not result.reads and not unsupported(_literals(result), read, given)]
        return unsupported(text, read + derived, given)


def repair_request(sentences: Sequence[str]) -> ModelMessage:
    listed = "\n".join(sentences)
    return {
        "role": "user",
        "content": f"[No result supports a figure in:\n{listed}\nQuery for it or drop it, and answer again in full.]",
    }


def _literals(result: Result) -> str:
    return _SMALL_NUMBER.sub(
        " ", " ; ".join(re.findall(r"(?<![\w.])\d+(?:\.\d+)?", re.sub(r"'\d{4}-[^']*'", "", result.sql)))
    )


def _results_of(tx: Connection, turns: Sequence[Turn]) -> list[Result]:
    return [result for turn in turns for result in results_of_turn(tx, turn.id)]
