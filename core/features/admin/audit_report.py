"""The audit in words: names in place of ids, and times in the company's zone."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta
from functools import lru_cache
from typing import Any, NamedTuple
from zoneinfo import ZoneInfo

from core.access.policy import Footprint, Rule
from core.errors import Refusal
from core.store import audit
from core.store.columns import loads
from core.store.database import Database
from core.workspace.stored import load_workspace


class Line(NamedTuple):
    at: str
    who: str
    origin: str
    by: str
    action: str
    outcome: str
    arguments: str
    sql: str
    tables: str
    rules: str
    answer_went: str
    detail: str


@dataclass(frozen=True)
class Wanted:
    """As the operator typed it."""

    person: str | None = None
    action: str | None = None
    table: str | None = None
    outcome: str | None = None
    since: str | None = None
    until: str | None = None
    limit: int | None = None


class AuditReport:
    def __init__(self, db: Database, wanted: Wanted) -> None:
        self._db = db
        self._wording = lru_cache(maxsize=1024)(self._worded)
        with db.begin(writing=False) as tx:
            self._zone = ZoneInfo(load_workspace(tx).rules.options.timezone)
            self._names = audit.table_names(tx)
            self._search = audit.Search(
                wanted.person,
                wanted.action,
                wanted.outcome,
                self._moment(wanted.since, 0),
                self._moment(wanted.until, 1),
                wanted.table,
                self._ids_of(wanted.table) if wanted.table else (),
            )
            self._after, self._last = audit.span(tx, self._search, wanted.limit)

    def __iter__(self) -> Iterator[Line]:
        """Oldest first. Each page is a transaction of its own, so a slow reader holds nothing up."""
        after = self._after
        while True:
            with self._db.begin(writing=False) as tx:
                page = audit.page(tx, self._search, after, self._last)
            if not page:
                return
            after = page[-1].id
            yield from map(self._line, page)

    def _line(self, row: Sequence[Any]) -> Line:
        _, at, who, origin, by_agent, action, outcome, arguments, sql, footprint, detail, turn_id, posted_in = row
        went = ""
        if outcome == "done" and action == "post":
            went = origin
        elif outcome == "done" and (turn_id or origin.startswith("cli:") or origin.endswith(":direct")):
            went = posted_in or "the asker only"
        when, by = at.astimezone(self._zone).isoformat(" ", "seconds"), "agent" if by_agent else ""
        given = "" if arguments == "{}" else arguments
        return Line(when, who, origin, by, action, outcome, given, sql or "", *self._wording(footprint), went, detail)

    def _worded(self, footprint: str) -> tuple[str, str]:
        reads = [
            (".".join(self._names[r.table_id]), r) for r in loads(Footprint, footprint) if r.table_id in self._names
        ]
        rules = {f"{name}: {words}" for name, read in reads for rule in read.rules if (words := _rule_in_words(rule))}
        return ", ".join(sorted({name for name, _ in reads})), " | ".join(sorted(rules))

    def _ids_of(self, table: str) -> tuple[str, ...]:
        wanted = table.lower()
        ids = tuple(id_ for id_, path in self._names.items() if wanted in (path[1].lower(), ".".join(path).lower()))
        if not ids:
            raise Refusal(f"There has never been a table named {table}.")
        return ids

    def _moment(self, text: str | None, days_on: int) -> datetime | None:
        """A bare date stands for its whole day."""
        if text is None:
            return None
        try:
            if len(text) <= len("2027-01-31"):
                return datetime.combine(date.fromisoformat(text) + timedelta(days_on), time(), self._zone)
            moment = datetime.fromisoformat(text)
        except (ValueError, OverflowError):
            raise Refusal(f"{text} is not a time. Write it as 2027-01-31 or 2027-01-31T09:00.") from None
        return moment if moment.tzinfo else moment.replace(tzinfo=self._zone)


def _rule_in_words(rule: Rule) -> str:
    parts = [
        *([f"rows where {rule.rows.sql}"] if rule.rows else []),
        *(f":{name} is {', '.join(map(str, values)) or 'missing'}" for name, values in rule.values),
        *(f"{column} masked ({mask})" for column, mask in rule.masks),
    ]
    return "; ".join(parts)
