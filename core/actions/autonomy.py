"""The autonomy dial: which kinds of action a person lets go ahead without being asked."""

from typing import get_args

from sqlalchemy import Connection, select

from core.actions.approval import Approval, find_approvals
from core.store.database import insert_new, upsert
from core.store.schema import approvals, autonomy
from core.workspace.rules import DialKind
from core.workspace.view import View

KINDS: dict[DialKind, str] = dict(
    zip(get_args(DialKind), ("create things", "change or export data", "publish or reach outside"), strict=True)
)

_BY_DEFAULT: dict[DialKind, bool] = {"create": True, "change": False, "publish": False}
_APPROVALS_IN_A_ROW = 3


def goes_ahead(tx: Connection, view: View) -> set[DialKind]:
    """What the person has set, as far as the policy allows."""
    rows = tx.execute(select(autonomy).where(autonomy.c.account_id == view.account.id))
    dial = _BY_DEFAULT | {row.kind: row.go_ahead for row in rows}
    return {kind for kind in view.options.policy.go_ahead if dial[kind]}


def set_dial(tx: Connection, account_id: str, kind: DialKind, go_ahead: bool) -> None:
    upsert(tx, autonomy, account_id=account_id, kind=kind, go_ahead=go_ahead)


def is_time_to_suggest(tx: Connection, view: View, given: Approval) -> bool:
    """True once at most for each kind, and never for someone who has set that kind themselves."""
    if given.kind not in view.options.policy.go_ahead or _BY_DEFAULT[given.kind]:
        return False
    theirs = (approvals.c.account_id == view.account.id, approvals.c.kind == given.kind, approvals.c.state != "waiting")
    latest = find_approvals(tx, *theirs, most=_APPROVALS_IN_A_ROW)
    streak = sum(each.state == "given" and each.deciders == "asker" and not each.always_ask for each in latest)
    return streak == _APPROVALS_IN_A_ROW and insert_new(
        tx, autonomy, account_id=view.account.id, kind=given.kind, go_ahead=False
    )
