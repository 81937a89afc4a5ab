"""`usage`: tokens and cost by person, schedule and day."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date, timedelta
from typing import Any

from sqlalchemy import ColumnElement, Connection, select

from core.actions.action import Action, Arguments, Call, Command
from core.agent.spending import Spent, counted_on, spent, spent_by
from core.features.admin.feature import ADMINS_ONLY
from core.rendering.formats import counted
from core.rendering.reply import Fact, Preview, Reply
from core.store.database import Database
from core.store.schema import accounts, spending
from core.workspace.rules import DailyBudget

_DAYS = {"today": 1, "week": 7, "month": 30}
_MOST_ROWS = 10
HEADINGS = ("Calls", "Tokens in", "Tokens out", "Cost")


class Span(Arguments):
    span: str = "today"


@dataclass(frozen=True)
class Report:
    total: Spent
    by: dict[str, list[tuple[str, Spent]]]
    """Under "person", "schedule" and "day"."""


def report(tx: Connection, titles: Mapping[str, str], today: date, days: int, account_id: str | None = None) -> Report:
    within = spending.c.settled & (spending.c.day > (today - timedelta(days)).isoformat())
    if account_id:
        within &= spending.c.account_id == account_id

    def dearest_first(column: str, names: Mapping[str, str]) -> list[tuple[str, Spent]]:
        found = [(names.get(id_, id_), each) for id_, each in spent_by(tx, column, within).items()]
        return sorted(found, key=lambda pair: (-pair[1].micros, -pair[1].tokens))

    emails = {row.id: row.email for row in tx.execute(select(accounts.c.id, accounts.c.email))}
    by = {
        "person": dearest_first("account_id", emails),
        "schedule": dearest_first("schedule_id", titles),
        "day": [*spent_by(tx, "day", within).items()],
    }
    return Report(spent(tx, within), by)


def cells(each: Spent) -> tuple[str, ...]:
    return f"{each.calls:,}", f"{each.input_tokens:,}", f"{each.output_tokens:,}", _cost(each)


def summary(total: Spent) -> str:
    if not total.calls:
        return "no model calls"
    return f"{counted(total.calls, 'model call')}, {total.tokens:,} tokens, cost {_cost(total)}"


def _cost(each: Spent) -> str:
    if each.unpriced_calls == each.calls:
        return "unknown"
    return f"{'at least ' if each.unpriced_calls else ''}{_money(each.dollars)}"


def _money(dollars: float) -> str:
    return f"${dollars:,.{4 if 0 < dollars < 0.1 else 2}f}"


class Usage:
    def __init__(self, db: Database) -> None:
        self._db = db

    def actions(self) -> list[Action[Any]]:
        pattern = r"usage(?: (?:--|this )?(?P<span>today|week|month))?"
        command = Command("usage [week]", pattern, "Tokens and cost, and what is left of the budget")
        return [Action("usage", Span, self.usage, command=command)]

    async def usage(self, call: Call, arguments: Span) -> Reply:
        view, days = call.view, _DAYS.get(arguments.span.lower(), 1)
        is_admin, today = view.account.has_role("admin"), view.calendar.today
        found = await self._db.read(report, {}, today, days, None if is_admin else view.account.id)
        counted_today, budgets = counted_on(today), view.options.budgets
        theirs: ColumnElement[bool] = counted_today & (spending.c.account_id == view.account.id)
        limits = {"Left for you today": (budgets.person, theirs)}
        limits |= {"Left for everyone today": (budgets.overall, counted_today)} if is_admin else {}
        facts = [
            Fact(label=label, value=_left(budget, await self._db.read(spent, within)))
            for label, (budget, within) in limits.items()
            if budget != DailyBudget()
        ]
        shown = {"person": is_admin, "schedule": True, "day": days > 1}
        parts = {kind: rows[::-1] if kind == "day" else rows for kind, rows in found.by.items() if shown[kind]}
        rows = [(kind.capitalize(), name, *cells(each)) for kind in parts for name, each in parts[kind][:_MOST_ROWS]]
        cut = any(len(each) > _MOST_ROWS for each in parts.values())
        table = Preview(
            columns=("By", "Name", *HEADINGS),
            numeric=(False, False, *(True for _ in HEADINGS)),
            rows=tuple(rows),
            caption=f"At most {_MOST_ROWS} of each. `sayso usage` lists them all." if cut else "",
        )
        when = "today" if days == 1 else f"in the last {days} days"
        return Reply(
            text=f"{'Everyone' if is_admin else 'You'}, {when}: {summary(found.total)}.",
            table=table if rows else None,
            facts=tuple(facts),
            footer=(f"Budgets reset at midnight, {view.options.timezone} time",) if facts else (),
            footprint=ADMINS_ONLY if is_admin else frozenset(),
        )


def _left(budget: DailyBudget, so_far: Spent) -> str:
    parts = []
    if budget.dollars is not None:
        parts.append(f"{_money(max(budget.dollars - so_far.dollars, 0))} of {_money(budget.dollars)}")
    if budget.tokens is not None:
        parts.append(f"{max(budget.tokens - so_far.tokens, 0):,} of {budget.tokens:,} tokens")
    return ", ".join(parts)
