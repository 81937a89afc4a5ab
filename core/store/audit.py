"""The audit: one row for each thing that was done or refused."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any, Literal

from sqlalchemy import ColumnElement, Connection, func, insert, or_, select

from core.store.schema import accounts, audit, dropped_tables, tables

Verdict = Literal["done", "waiting", "refused", "failed", "stopped"]


@dataclass(frozen=True)
class Entry:
    at: datetime
    who: str
    """An e-mail address, a chat identity that is not linked, or the operator's login."""
    origin: str
    action: str
    outcome: Verdict = "done"
    account_id: str | None = None
    by_agent: bool = False
    turn_id: str | None = None
    arguments: str = "{}"
    sql: str | None = None
    footprint: str = "[]"
    """The tables and columns read and the rules applied, as JSON."""
    detail: str = ""


@dataclass(frozen=True)
class Search:
    person: str | None = None
    action: str | None = None
    outcome: str | None = None
    since: datetime | None = None
    before: datetime | None = None
    table: str | None = None
    table_ids: tuple[str, ...] = ()
    """Of every table that has had that name."""

    def conditions(self) -> Iterator[ColumnElement[bool]]:
        if self.person:
            theirs = select(accounts.c.id).where(accounts.c.email == self.person.lower()).correlate(None)
            yield (
                audit.c.account_id.in_(theirs) | (audit.c.who == self.person) | (audit.c.origin == f"cli:{self.person}")
            )
        if self.action:
            yield audit.c.action == self.action.lower()
        if self.outcome:
            yield audit.c.outcome == self.outcome
        if self.since:
            yield audit.c.at >= self.since
        if self.before:
            yield audit.c.at < self.before
        if self.table:
            # What was refused read nothing, so only its words can tell which table it was after.
            tried = (audit.c.outcome != "done") & audit.c.sql.icontains(self.table.rpartition(".")[2], autoescape=True)
            yield or_(tried, *(audit.c.footprint.contains(id_, autoescape=True) for id_ in self.table_ids))


_PAGE = 5000
_post = audit.alias("post")
_POSTED_IN = (
    select(func.min(_post.c.origin))
    .where(_post.c.turn_id == audit.c.turn_id, _post.c.action == "post", _post.c.outcome == "done")
    .scalar_subquery()
)
_REPORTED = select(
    audit.c.id,
    audit.c.at,
    func.coalesce(accounts.c.email, audit.c.who),
    *audit.c["origin", "by_agent", "action", "outcome", "arguments", "sql", "footprint", "detail", "turn_id"],
    _POSTED_IN,
).outerjoin_from(audit, accounts, accounts.c.id == audit.c.account_id)
_ENTRIES = select(*(column for column in audit.c if column.name != "id")).order_by(audit.c.id)


def record(tx: Connection, entry: Entry) -> None:
    tx.execute(insert(audit), vars(entry))


def entries_of_turn(tx: Connection, turn_id: str) -> list[Entry]:
    return [Entry(**row) for row in tx.execute(_ENTRIES.where(audit.c.turn_id == turn_id)).mappings()]


def span(tx: Connection, search: Search, latest: int | None) -> tuple[int, int]:
    """The ids after which the latest matches start, and at which they end."""
    if not latest:
        return 0, tx.scalar(select(func.max(audit.c.id))) or 0
    found = select(audit.c.id).where(*search.conditions()).order_by(audit.c.id.desc()).limit(latest).subquery()
    first, last = tx.execute(select(func.min(found.c.id), func.max(found.c.id))).one()
    return (first - 1, last) if last else (0, 0)


def page(tx: Connection, search: Search, after: int, last: int) -> Sequence[Any]:
    matches = _REPORTED.where(audit.c.id > after, audit.c.id <= last, *search.conditions())
    return tx.execute(matches.order_by(audit.c.id).limit(_PAGE)).all()


def table_names(tx: Connection) -> dict[str, tuple[str, str]]:
    """The source and name of each table that there is or was, by id."""
    rows = (
        row
        for table in (dropped_tables, tables)
        for row in tx.execute(select(table.c.id, table.c.source, table.c.name))
    )
    return {row.id: (row.source, row.name) for row in rows}
