"""Audits a table as one person sees it, and keeps what they choose to hold it to."""

import re
from dataclasses import dataclass, replace
from typing import ClassVar

from sqlalchemy import Connection, select

from core.access.policy import Footprint
from core.actions.plan import Decision, Effect, Plan
from core.analysis.quality import Check, Reading, is_fault, is_odd, learn, told
from core.data.catalog import VisibleTable
from core.data.table import quote_name
from core.errors import Refusal
from core.features.analyses.study import Found, Study, table_of
from core.missions.results import Words
from core.rendering import column_names
from core.rendering.formats import counted, listed
from core.rendering.reply import Reply
from core.semantic.answer_shape import AnswerShape
from core.semantic.words import singulars
from core.store.columns import dumps, loads
from core.store.database import Database, upsert
from core.store.schema import checks
from core.workspace.view import View

_LEAST_DAYS_ALLOWED, _GAPS_ALLOWED = 3, 5


@dataclass(frozen=True)
class Saved:
    checks: tuple[Check, ...] = ()
    footprint: Footprint = frozenset()
    """What was read to learn them, as a limit tells of the values behind it."""


class SaveChecks(Effect):
    name: ClassVar[str] = "save_checks"

    table_id: str
    saved: Saved

    def apply(self, tx: Connection, decision: Decision) -> str:
        upsert(tx, checks, account_id=decision.asker.account.id, table_id=self.table_id, saved=dumps(self.saved))
        return f"Saved {counted(len(self.saved.checks), 'check')}. Your later checks of this table test against them."


async def plan_checks(study: Study) -> Plan:
    visible = _table(study)
    rows, readings = await _measure(study, visible)
    if not rows:
        raise Refusal(f"{visible.name} has no rows to learn from. Save checks once it has some.")
    saved = Saved(learn(readings), study.reads)
    text = f"Save {counted(len(saved.checks), 'check')} that {visible.name} passes today, in place of any you had."
    return Plan(SaveChecks(table_id=visible.table.id, saved=saved), Reply(text=text, footprint=study.reads), "create")


async def check_quality(db: Database, study: Study) -> Found:
    visible = _table(study)
    saved = await db.read(_saved, study.view, visible.table.id)
    rows, readings = await _measure(study, visible)
    study.reads |= saved.footprint
    faults = [each for each in readings if is_fault(each, saved.checks)]
    odd = [each for each in readings if is_odd(each, rows) and each not in faults]
    lost = sorted({c.column or "whole rows" for c in saved.checks if not any(map(c.is_of, readings))})
    against = f", {len(saved.checks):,} of them against your saved checks" * bool(saved.checks and not lost)
    headline = (
        f"{visible.name} has {counted(len(faults), 'problem') if faults else 'no problems'} "
        f"in {counted(rows, 'row')}, after {counted(len(readings), 'test')}{against}."
    )
    findings = [f"Problem: {told(each)}." for each in faults[:5]]
    findings += [f"Worth a look: {listed([told(each) for each in odd])}."] * bool(odd)
    findings += [f"Saved checks can no longer be run on {listed(lost)}."] * bool(lost and rows)
    findings += [f"Not tested, as masked for you: {listed(sorted(visible.masks))}."] * bool(visible.masks)
    findings += [f"To hold it to what is true today, say: save checks {visible.name}"] * (not saved.checks and rows > 0)
    table = [
        (
            column or "(whole rows)",
            "Problem" if any(each in faults for each in own) else "OK",
            "; ".join(told(r).removeprefix(f"{column} ") for r in own if r.value or r in faults or r.test == "age")
            or "nothing amiss",
        )
        for column in dict.fromkeys(each.column for each in (*faults, *readings))
        if (own := [each for each in readings if each.column == column])
    ]
    return Found(
        table_of(dict.fromkeys(("column", "verdict", "found"), "VARCHAR"), table),
        AnswerShape(f"Data quality of {visible.name}"),
        None,
        Words(
            headline if rows else f"{visible.name} has no rows.",
            tuple(findings),
            notable=bool(faults or (lost and rows) or (not rows and (saved.checks or not visible.filtered))),
        ),
    )


def _table(study: Study) -> VisibleTable:
    if not study.scope.table:
        raise Refusal("Name the table to check. `tables` lists them.")
    return study.view.catalog.find(study.scope.table)


def _saved(tx: Connection, view: View, table_id: str) -> Saved:
    text = tx.scalar(
        select(checks.c.saved).where(checks.c.account_id == view.account.id, checks.c.table_id == table_id)
    )
    saved = loads(Saved, text) if text else Saved()
    return saved if view.is_cleared(saved.footprint) else Saved()


async def _measure(study: Study, visible: VisibleTable) -> tuple[int, list[Reading]]:
    tests = _tests(study.view, visible)
    figures = ",\n  ".join(("count(*)", *(f"{sql}, {allowed}" for _, sql, allowed in tests)))
    count, *cells = (await study.rows(f"SELECT {figures}\nFROM {visible.sql_name} AS audited")).rows[0]
    return int(str(count)), [
        replace(test, value=float(value), allowed=None if allowed is None else float(allowed))
        for (test, _, _), value, allowed in zip(tests, cells[::2], cells[1::2], strict=True)
        if value is not None
    ]


def _tests(view: View, visible: VisibleTable) -> list[tuple[Reading, str, str]]:
    """Each with SQL for its value, and for the most that is sound. A mask would make any column look faulty."""
    layer, table, today = view.layer, visible.table, f"DATE '{view.calendar.today}'"
    columns = [column for column in visible.columns if column.name not in visible.masks]
    keys = {join.to_column for join in layer.joins if join.to_table_id == table.id}
    own_id = "|".join(map(re.escape, (table.name, *singulars(table.name.lower()))))
    keys = keys or {c.name for c in columns if re.fullmatch(rf"(({own_id})[ _]?)?id", c.name, re.IGNORECASE)}
    dated = {(m.time or "").lower() for m in layer.metrics.values() if (m.time_table_id or m.table_id) == table.id}
    tests = []
    for column in columns:
        name, sql = column.name, f"audited.{quote_name(column.name)}"
        tests.append((Reading("nulls", name, 0), f"count(*) - count({sql})", "0" if name in keys else "NULL"))
        if name in keys:
            tests.append((Reading("duplicates", name, 0), f"count({sql}) - count(DISTINCT {sql})", "0"))
        elif column.is_number and not column_names.names_a_code(name):
            tests.append((Reading("negatives", name, 0), f"count(*) FILTER (WHERE {sql} < 0)", "NULL"))
            tests.append((Reading("largest", name, 0), f"max({sql})", "NULL"))
        elif column.is_time:
            day = f"CASE WHEN {sql}::DATE <= {today} THEN {sql}::DATE END"
            gap = f"date_diff('day', min({day}), max({day})) / count(DISTINCT {day})"
            allowed = f"greatest({_LEAST_DAYS_ALLOWED}, {_GAPS_ALLOWED} * {gap})" if name.lower() in dated else "NULL"
            tests.append((Reading("age", name, 0), f"date_diff('day', max({day}), {today})", allowed))
    if not keys and not visible.masks:
        whole = ", ".join(f"audited.{quote_name(column.name)}" for column in columns)
        copies = f"count(*) - (SELECT count(*) FROM (SELECT DISTINCT {whole} FROM {visible.sql_name} AS audited))"
        tests.append((Reading("duplicates", "", 0), copies, "0"))
    for join in layer.joins:
        parent = view.catalog.visible[join.to_table_id]
        # A parent row that is hidden from the reader is not a missing one.
        is_plain = not (parent.filtered or join.to_column in parent.masks or join.from_column in visible.masks)
        if join.from_table_id == table.id and is_plain:
            key, theirs = f"audited.{quote_name(join.from_column)}", quote_name(join.to_column)
            known = f"SELECT {theirs} FROM {parent.sql_name} WHERE {theirs} IS NOT NULL"
            orphans = f"count({key}) FILTER (WHERE {key} NOT IN ({known}))"
            tests.append((Reading("orphans", join.from_column, 0, parent=parent.name), orphans, "0"))
    return tests
