"""How Sayso is doing, at a glance."""

from collections import Counter
from datetime import datetime, timedelta

from sqlalchemy import ColumnElement, Connection, Table, func, select

from core.delivery.outbox import SENDS
from core.linking.links import platforms_linked
from core.rendering.formats import counted
from core.rendering.reply import Fact, Reply
from core.store.schema import approvals, audit, jobs
from core.workspace.apply import State
from core.workspace.source_status import status_of

_LATELY = timedelta(days=7)


def show_status(tx: Connection, model: str | None, now: datetime) -> Reply:
    state = State.load(tx)
    workspace = state.workspace
    waiting = _count(tx, approvals, approvals.c.state == "waiting", approvals.c.expires_at > now)
    facts = {
        **_people(tx, state),
        **{f"Source {name}": status_of(workspace, name, in_full=True) for name in workspace.rules.sources},
        "Model": model or "none set up",
        "Approvals": f"{waiting:,} waiting",
        "Queue": _queue(tx),
        "Failed deliveries": _failures(tx, now),
    }
    return Reply(text="How Sayso stands:", facts=tuple(Fact(label=label, value=text) for label, text in facts.items()))


def _people(tx: Connection, state: State) -> dict[str, str]:
    active, linked = [account for account in state.accounts if account.active], platforms_linked(tx)
    roles = ", ".join(counted(count, role) for role, count in sorted(Counter(a.role for a in active).items()))
    platforms = Counter(platform for account in active for platform in linked.get(account.id, ()))
    links = [f"{count:,} on {platform}" for platform, count in sorted(platforms.items())]
    return {
        "People": f"{roles or 'none active'}; {len(state.accounts) - len(active):,} disabled",
        "Links": ", ".join([*links, f"{sum(account.id not in linked for account in active):,} not linked"]),
    }


def _queue(tx: Connection) -> str:
    by_kind = select(jobs.c.kind, func.count()).where(jobs.c.finished_at.is_(None)).group_by(jobs.c.kind)
    return ", ".join(counted(count, kind) for kind, count in tx.execute(by_kind.order_by(jobs.c.kind))) or "empty"


def _failures(tx: Connection, now: datetime) -> str:
    failed = (audit.c.at > now - _LATELY, audit.c.action == "post", audit.c.outcome == "failed")
    given_up = _count(tx, jobs, jobs.c.kind == SENDS, jobs.c.error.is_not(None))
    retried = _count(tx, jobs, jobs.c.kind == SENDS, jobs.c.finished_at.is_(None), jobs.c.attempts > 1)
    latest = tx.scalar(select(audit.c.detail).where(*failed).order_by(audit.c.at.desc()).limit(1))
    why = f" (latest: {latest})" if latest else ""
    return f"{_count(tx, audit, *failed) + given_up:,} in the last {_LATELY.days} days{why}, {retried:,} being retried"


def _count(tx: Connection, table: Table, *conditions: ColumnElement[bool]) -> int:
    return tx.execute(select(func.count()).select_from(table).where(*conditions)).scalar_one()
