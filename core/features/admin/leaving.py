"""What ends when a person is disabled or removed, of the things that no other feature owns."""

from sqlalchemy import Connection, select

from core.actions.approvals import Approvals
from core.linking.account import Account
from core.missions.turns import ask_to_stop
from core.store.schema import missions, turns


def stop_turns(tx: Connection, account: Account) -> list[str]:
    busy = select(missions.c.id).join(turns).where(missions.c.account_id == account.id, turns.c.status == "running")
    return [f"Stopped the mission {id_}" for id_ in tx.scalars(busy.distinct()).all() if ask_to_stop(tx, id_)]


def cancel_approvals(approvals: Approvals, tx: Connection, account: Account) -> list[str]:
    cancelled = approvals.cancel_all(tx, account.id, f"The account of {account.email} was disabled.")
    return [f"Cancelled the approval {approval.id}" for approval in cancelled]
