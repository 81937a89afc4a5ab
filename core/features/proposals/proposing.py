"""Proposing definitions, and tracing those that were accepted."""

from contextlib import suppress
from dataclasses import replace
from typing import Any

from pydantic import Field

from core.actions.action import Action, Arguments, Call, Command, Tool
from core.actions.approvals import UNDO_FOR
from core.actions.plan import Plan
from core.errors import Refusal
from core.features.proposals.draft import Draft
from core.features.proposals.planner import MOST_CHARACTERS, Planner, comparison, summary
from core.features.proposals.redefinition import Accepted, Redefinition, all_accepted
from core.missions.results import load_result
from core.rendering.formats import capitalised, counted
from core.rendering.reply import Button, Fact, Menu, Reply
from core.semantic.words import words_of
from core.store.database import Database
from core.workspace.file import Mistake, Passage
from core.workspace.view import View

_PROPOSE = rf"propose(?: ++|\b)(?:\s*+`++(?:yaml)?)?(?P<yaml>\s*+(?:{'|'.join(Draft.model_fields)}) *:(?:.*[^`])?)`*"
_HISTORY = r"history(?: [\"“]?(?P<name>[\w.-]+|(?<=[\"“])[^\"”]+)[\"”]?)?"
_SHAPE = """\
Any of these. Of an existing definition, give only the fields that change.
metrics: {NAME: {table, sql: "an aggregate", time: COLUMN, ratio: [METRIC, METRIC], synonyms: [], \
format: number|currency|percent, description}}
dimensions: {NAME: {table, sql, synonyms, description}}
joins: [many.column -> one.column]
descriptions: {table or table.column: TEXT}
remove: {metrics: [NAME], ...}
why: TEXT"""
_LISTED = 10


class Proposal(Arguments):
    yaml: str = Field(max_length=40_000, description=_SHAPE)


class OfDefinition(Arguments):
    name: str = ""


class Proposing:
    def __init__(self, db: Database, planner: Planner) -> None:
        self._db = db
        self._planner = planner

    def actions(self) -> list[Action[Any]]:
        return [
            Action(
                "propose",
                Proposal,
                self.propose,
                kind="publish",
                command=Command("propose metrics: {NAME: {sql: ...}}", _PROPOSE, "Propose a shared definition"),
                tool=Tool(
                    "Propose changes to the company's definitions, for a builder to accept.",
                    "if final",
                    cues="no\\b|mean|defin|propos|should|actually|wrong",
                ),
                effects=(Redefinition,),
            ),
            Action(
                "definition_history",
                OfDefinition,
                self.history,
                command=Command("history [NAME]", _HISTORY, "Who changed a definition, and how"),
            ),
        ]

    async def propose(self, call: Call, arguments: Proposal) -> Plan:
        passage = Passage.parse("The proposal", arguments.yaml, aliases=False)
        draft = passage.read_as(Draft)
        try:
            return await self._planner.plan(call, draft, await self._period_at_hand(call))
        except Mistake as mistake:
            raise passage.locate(mistake) from None

    async def history(self, call: Call, arguments: OfDefinition) -> Reply:
        view, name = call.view, arguments.name
        found = [seen for each in await self._db.read(all_accepted) if (seen := _as_seen(each, view, name)).changes]
        about = f" for {name}" if name else ""
        if not found:
            return Reply(text=f"No proposal has been accepted{about}. Changes made by “sayso apply” are in the audit.")
        shown = found[:_LISTED]
        comparisons = [f"{number}. {comparison(each.changes)}" for number, each in enumerate(shown, 1)]
        while len(shown) > 1 and sum(map(len, comparisons[: len(shown)])) > MOST_CHARACTERS:
            shown.pop()
        undo = tuple(
            Button(label=f"Undo {number}" if len(shown) > 1 else "Undo", action="undo", arguments={"approval": each.id})
            for number, each in enumerate(shown, 1)
            if view.account.has_role("builder")
            and not each.undone_at
            and each.accepted_at + UNDO_FOR >= view.calendar.now
        )
        latest = f" These are the latest {len(shown)}." if len(shown) < len(found) else ""
        return Reply(
            text=f"{counted(len(found), 'accepted proposal')}{about}.{latest}",
            code="\n\n".join(comparisons[: len(shown)]),
            facts=tuple(_told(number, each, view) for number, each in enumerate(shown, 1)),
            buttons=undo if len(undo) <= 3 else (),
            menus=(Menu(label="Undo", options=undo),) if len(undo) > 3 else (),
            footprint=frozenset().union(*(change.footprint for each in shown for change in each.changes)),
        )

    async def _period_at_hand(self, call: Call) -> str | None:
        """A correction is about the answer before it, so the card's figures are for the same dates."""
        result = await self._db.read(load_result, call.result_id or "", with_rows=False)
        return result.query.period if result and result.query else None


def _as_seen(accepted: Accepted, view: View, name: str) -> Accepted:
    wanted = {words_of(name)}
    for find in (view.layer.metric, view.layer.dimension) if name else ():
        with suppress(Refusal):
            wanted.add(words_of(find(name).name))
    changes = (
        change
        for change in accepted.changes
        if view.is_cleared(change.footprint) and (not name or wanted & set(map(words_of, change.subjects)))
    )
    return replace(accepted, changes=tuple(changes))


def _told(number: int, accepted: Accepted, view: View) -> Fact:
    undone = f" Undone by {accepted.undone_by}, {view.when(accepted.undone_at)}." if accepted.undone_at else ""
    return Fact(
        label=f"{number}. {capitalised(summary(accepted.changes))}",
        value=f"Proposed by {accepted.proposed_by}. "
        f"Accepted by {accepted.accepted_by}, {view.when(accepted.accepted_at)}.{undone} ({accepted.id})",
    )
