"""Runs a pipeline's steps on staged copies, each seeing the ones before, and then moves all their tables at once."""

import time
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from sqlalchemy import Connection

from core.access.policy import Footprint
from core.access.quoting import quoted_by
from core.actions.action import Call
from core.actions.plan import Decision, Plan
from core.data.table import Table
from core.errors import Refusal
from core.features.changes.effects import CreateTable, WriteTable
from core.features.changes.writing import Writing
from core.rendering.reply import Reply
from core.settings import Settings
from core.workspace.rules import Workspace
from core.workspace.stored import load_workspace
from core.workspace.view import Snapshot, View
from scheduler.pipelines.pipeline import Log, Step, StepLog

Move = CreateTable | WriteTable


@dataclass(frozen=True)
class Build:
    moves: tuple[Move, ...]
    """Empty if a step failed."""
    cards: tuple[Reply, ...]
    log: Log


class Builder:
    def __init__(self, writing: Writing, settings: Settings) -> None:
        self._writing = writing
        self._settings = settings

    async def build(self, call: Call, steps: Sequence[Step]) -> Build:
        view = call.view
        moves: list[Move] = []
        cards: list[Reply] = []
        done: list[StepLog] = []
        error, footprint = "", Footprint()
        try:
            for step in steps:
                started = time.monotonic()
                try:
                    plan = await self._writing.plan(replace(call, view=view), step.sql)
                    assert isinstance(plan, Plan) and isinstance(plan.effect, Move)
                    moves.append(move := plan.effect)
                    _check(step, plan, move)
                except Refusal as refusal:
                    error = f"Step {len(done) + 1}, {step.table}: {refusal}"
                    # What an earlier step made will not exist. Its sources are in the footprint already.
                    footprint |= {read for read in quoted_by(refusal) if read.table_id in call.view.catalog.visible}
                    done.append(StepLog(step.table, None, None, time.monotonic() - started))
                    break
                before, made = move.before.row_count if isinstance(move, WriteTable) else None, table_of(move)
                done.append(StepLog(step.table, made.row_count, before, time.monotonic() - started))
                cards.append(plan.card)
                footprint |= made.footprint  # not the table's own: it may not exist yet
                view = _over(view, replace(view.workspace, tables={**view.workspace.tables, made.id: made}))
        except BaseException:
            self.discard(moves)
            raise
        if error:
            self.discard(moves)
            moves = []
        files = tuple(table_of(move).file for move in moves)
        return Build(
            tuple(moves), tuple(cards), Log(view.calendar.now, view.account.id, tuple(done), error, footprint, files)
        )

    def discard(self, moves: Iterable[Move]) -> None:
        for move in moves:
            move.discard(self._settings)


def land(tx: Connection, decision: Decision, moves: Sequence[Move], *, backwards: bool = False) -> None:
    """Each move is checked as if it were made by hand, against the workspace as the moves before left it."""
    for move in reversed(moves) if backwards else moves:
        (move.undo if backwards else move.apply)(tx, replace(decision, asker=_over(decision.asker, load_workspace(tx))))


def table_of(move: Move) -> Table:
    return move.table if isinstance(move, CreateTable) else move.after


def _check(step: Step, plan: Plan, move: Move) -> None:
    if plan.deciders != "asker":
        raise Refusal("Not all who read this table are cleared for the data that would go into it.")
    if step.table_id and isinstance(move, WriteTable) and move.before.id != step.table_id:
        raise Refusal(
            "Another table has taken this name since the pipeline was approved. Edit the pipeline to replace it."
        )


def _over(view: View, workspace: Workspace) -> View:
    """The same person and moment, over a workspace that is not committed, and so must stay out of the shared cache."""
    snapshot = Snapshot(workspace)
    return replace(view, workspace=workspace, sight=snapshot.sight_of(view.account))
