"""The plan by which a file's tables become private tables of the mission, and how it reads."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import count
from pathlib import Path

from sqlalchemy import Connection

from core.actions.action import Call
from core.actions.plan import Decision, Effect, Plan
from core.data.change import Staged
from core.data.files.listing import format_of
from core.data.files.whole import Part, Whole
from core.data.table import MY, Table
from core.delivery.inbox import Message, store_event
from core.features.changes.creating import plan_table
from core.features.changes.effects import CreateTable
from core.features.changes.rights import namesake
from core.features.uploads.documents import DOCUMENT
from core.features.uploads.holding import Held
from core.missions.missions import chosen_for, set_chosen, still_there
from core.rendering.formats import counted, listed, one_line
from core.rendering.reply import Fact, Reply
from core.store.columns import new_id
from core.workspace.stored import load_workspace
from core.workspace.view import View

_MOST_NOTES = 12
_MOST_COLUMNS = 12
_NAME_LENGTH = 56


class AddUpload(Effect):
    name = "add upload"

    creations: tuple[CreateTable, ...]
    mission_id: str | None
    question: Message | None
    """To be answered once it lands, if that is after its own turn."""

    @property
    def can_undo(self) -> bool:
        return True

    @property
    def staged(self) -> tuple[str, ...]:
        return tuple(creation.table.file for creation in self.creations)

    def apply(self, tx: Connection, decision: Decision) -> str:
        said = [creation.apply(tx, _afresh(tx, decision)) for creation in self.creations]
        if mission_id := still_there(tx, self.mission_id):
            set_chosen(tx, mission_id, chosen_for(tx, mission_id) | {each.table.id for each in self.creations})
        if self.question:
            store_event(tx, self.question)
        return " ".join(said)

    def undo(self, tx: Connection, decision: Decision) -> str:
        return " ".join(creation.undo(tx, _afresh(tx, decision)) for creation in self.creations)


def _afresh(tx: Connection, decision: Decision) -> Decision:
    """Each table moves the workspace on by a revision."""
    return replace(decision, asker=replace(decision.asker, workspace=load_workspace(tx)))


def plan_upload(call: Call, held: Held, whole: Whole, tables_dir: Path, question: Message | None) -> Plan:
    is_document = format_of(Path(held.name)) == "document"
    tables: list[Table] = []
    findings, facts = list(whole.notes), []
    for part in whole.parts:
        name = _free_name(call.view, part.name, {table.name for table in tables})
        file = part.file.rename(tables_dir / f"{new_id('v')}.duckdb")
        plan = plan_table(call.view, name, Staged(file.name, part.loaded.columns, part.loaded.row_count))
        assert isinstance(plan.effect, CreateTable)
        tables.append(table := replace(plan.effect.table, fingerprint=DOCUMENT * is_document + held.mark))
        about = f"{table.full_name}: " * (len(whole.parts) > 1)
        findings += [*plan.card.findings, *(about + note for note in part.loaded.notes)]
        facts.append(Fact(label=table.full_name, value=_outline(part)))
    names = listed([table.full_name for table in tables])
    if is_document:
        text, facts = f"{held.name} is context for this mission, kept as {names}.", []
    else:
        text = f"Read {held.name} as {names}: {counted(sum(table.row_count for table in tables), 'row')}."
    card = Reply(
        text=text,
        findings=_at_most(findings),
        facts=tuple(facts),
        footer=("Only you can see it", f"“drop {tables[0].full_name}” removes it"),
    )
    creations = tuple(CreateTable(table=table) for table in tables)
    return Plan(AddUpload(creations=creations, mission_id=call.mission_id, question=question), card, "create")


def table_names(wanted: str) -> Iterator[str]:
    """Names that need no quotes in SQL, best first."""
    name = "_".join(re.findall(r"[^\W_]+", wanted.lower()))[:_NAME_LENGTH]
    name = name if name[:1].isalpha() else f"file_{name[: _NAME_LENGTH - 5]}".rstrip("_")
    yield name
    yield from (f"{name}_{number}" for number in count(2))


def _free_name(view: View, wanted: str, taken: set[str]) -> str:
    return next(
        n for n in table_names(wanted) if n not in taken and not namesake(view.workspace, MY, n, view.account.id)
    )


def _outline(part: Part) -> str:
    kinds = [f"{one_line(c.name, 40)} ({'number' if c.is_number else c.kind})" for c in part.loaded.columns]
    sheet = f" from the sheet {one_line(part.sheet)}" if part.sheet else ""
    return f"{counted(part.loaded.row_count, 'row')}{sheet}, with {listed(kinds, most=_MOST_COLUMNS)}"


def _at_most(notes: list[str]) -> tuple[str, ...]:
    """What was skipped or left as it was matters more than how each column was spelled."""
    ranked = sorted(notes, key=lambda note: bool(re.search(r" as (numbers|dates): “", note)))
    more = len(ranked) - _MOST_NOTES
    return (*ranked[:_MOST_NOTES], *[f"And {counted(more, 'more note')} like these."] * (more > 0))
