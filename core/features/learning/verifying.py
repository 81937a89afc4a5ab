"""Marking an answer as verified, listing those that are, and removing one."""

import re
from dataclasses import replace
from datetime import datetime
from typing import Any

from pydantic import Field
from sqlalchemy import Connection, select

from core.access.policy import Read
from core.actions.action import Action, Arguments, Call, Command
from core.actions.examples import Example, all_examples
from core.actions.plan import Plan
from core.actions.recipes import Recipe
from core.errors import Refusal
from core.features.catalog import Page
from core.features.learning.effects import Unverify, Verify
from core.features.memory.hearing import hear
from core.features.results import OfResult, open_result
from core.missions.memory import preferences_of
from core.missions.results import Result
from core.rendering.formats import counted, one_line
from core.rendering.reply import Button, Fact, Menu, Reply
from core.semantic.wording import filter_phrase
from core.store.columns import new_id
from core.store.database import Database
from core.store.schema import turns
from core.workspace.view import View

_PAGE = 20
_LONGEST_QUESTION = 500
_LONGEST_SQL = 4000
_LEANS_ON_EARLIER = re.compile(
    r"(?:and|but|now|no|by|only|just|same|also|what about|how about|sql|run(?! rate))\b|(?:\w+ )?(?:it|that|those)\b",
    re.IGNORECASE,
)
_LITERAL = re.compile(r"['$]|\b\d")
_VERIFYING = (
    r"(?:verify(?: (?:it|this|that)(?: answer)?)?|mark (?:(?:it|this|that) )?(?:as )?verified)"
    r"(?: as:? (?!(?:much|many|well|soon|needed|you)\b)(?P<question>.+)|[.!])?"
)


class Verification(OfResult):
    question: str = Field("", max_length=_LONGEST_QUESTION)
    """In place of the words that were asked."""


class OfExample(Arguments):
    example: str


class Verifying:
    def __init__(self, db: Database) -> None:
        self._db = db

    def actions(self) -> list[Action[Any]]:
        verify = Command("verify", _VERIFYING, "Let the last answer guide similar questions")
        listing = Command("verified", r"verified(?: answers)?(?: (?P<page>\d+))?", "The verified answers")
        remove = Command("", r"unverify (?P<example>v_[0-9a-f]+)", "")
        return [
            Action("verify", Verification, self.verify, "builder", "publish", verify, effects=(Verify,)),
            Action("list_verified", Page, self.list_all, "builder", command=listing),
            Action("unverify", OfExample, self.remove, "builder", "change", remove, effects=(Unverify,)),
        ]

    async def verify(self, call: Call, arguments: Verification) -> Plan:
        result = await open_result(self._db, call, arguments, with_rows=False)
        if result.analysis or not result.reads:
            raise Refusal("Only the answer of one query over the data can be verified. Ask for the figures first.")
        if not result.query and len(result.sql) > _LONGEST_SQL:
            raise Refusal(f"That query is over {_LONGEST_SQL:,} characters, too long for a prompt. Save it instead.")
        asked, asked_at = await self._db.read(_asked, call.view, result)
        if not (question := " ".join(arguments.question.split()) or asked):
            raise Refusal("That answer has no question that stands by itself. Say “verify as” and the full question.")
        example = _example(result, question, call.view.account.email, asked_at)
        card = _card(example, f"Mark this as the verified answer to “{question}”?").but(
            findings=tuple(f"Careful: {doubt}" for doubt in result.doubts),
            footer=("It will guide others who are cleared for it, under their own access",),
        )
        return Plan(Verify(example=example), card, "publish")

    async def list_all(self, call: Call, arguments: Page) -> Reply:
        if not (examples := await self._open_to(call.view)):
            return Reply(text="No answer is verified yet. Say “verify” after one that you have checked.")
        page = min(arguments.page, -(-len(examples) // _PAGE))
        paged = examples[(page - 1) * _PAGE :][:_PAGE]
        more = f" Say “verified {page + 1}” for more." if page * _PAGE < len(examples) else ""
        options = tuple(
            Button(label=one_line(each.question, 70), action="unverify", arguments={"example": each.id})
            for each in paged
        )
        return Reply(
            text=f"You can see {counted(len(examples), 'verified answer')}.{more}",
            facts=tuple(
                Fact(label=one_line(e.question), value=f"{one_line(_method(e.recipe))} · {e.verified_by} · {e.id}")
                for e in paged
            ),
            footer=("To remove one, say “unverify” and its id",),
            menus=(Menu(label="Remove", options=options),),
            footprint=frozenset().union(*(each.footprint for each in paged)),
        )

    async def remove(self, call: Call, arguments: OfExample) -> Plan:
        for example in await self._open_to(call.view):
            if example.id == arguments.example.lower():
                card = _card(example, f"Remove the verified answer to “{example.question}”?")
                return Plan(Unverify(example=example), card, "change")
        raise Refusal(f"There is no verified answer {arguments.example}. Say “verified” to see them.")

    async def _open_to(self, view: View) -> list[Example]:
        """Also those whose metric or table is gone, so that they can be removed."""
        return [each for each in await self._db.read(all_examples) if view.is_cleared(each.footprint)]


def _asked(tx: Connection, view: View, result: Result) -> tuple[str, datetime]:
    """The question that led to it, or nothing if that only makes sense in its thread; and when it was asked."""
    turn = tx.execute(select(turns.c.text, turns.c.started_at).where(turns.c.id == result.turn_id)).first()
    if not turn:
        return "", view.calendar.now
    question = " ".join(hear(turn.text, view.calendar).rest.split())
    if _LEANS_ON_EARLIER.match(question) or len(question) > _LONGEST_QUESTION:
        return "", turn.started_at
    period = preferences_of(tx, result.account_id).period
    if period and result.query and result.query.period == period and period.lower() not in question.lower():
        question = f"{question.rstrip('?')} {period}"
    return question, turn.started_at


def _example(result: Result, question: str, verified_by: str, asked_at: datetime) -> Example:
    recipe = Recipe.of(result)
    # A value in a filter was taken from the rows that the builder could see, whoever typed it.
    if result.query.filters if result.query else _LITERAL.search(result.sql):
        recipe = replace(recipe, context=recipe.context | result.reads)
    tables = {Read.naming(read.table_id) for read in result.reads if not read.inherited}
    return Example(new_id("v"), question, recipe, recipe.footprint | tables, verified_by, asked_at)


def _card(example: Example, text: str) -> Reply:
    metric = (Fact(label="Read as", value=_method(example.recipe)),) if example.recipe.query else ()
    return Reply(text=text, code=example.recipe.sql, facts=metric, footprint=example.footprint)


def _method(recipe: Recipe) -> str:
    if query := recipe.query:
        return ", ".join(filter(None, (recipe.title, query.period, *map(filter_phrase, query.filters))))
    return recipe.sql
