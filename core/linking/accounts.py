"""Accounts in the state database."""

from datetime import datetime
from typing import Any

from sqlalchemy import Connection, Row, bindparam, delete, select, update

from core.errors import Refusal
from core.linking.account import Account, AttributeValue
from core.store.columns import dumps, loads
from core.store.database import insert_missing
from core.store.schema import accounts, links, memories

CURRENT = select(accounts).where(accounts.c.removed_at.is_(None))
_BY_ID = CURRENT.where(accounts.c.id == bindparam("id"))

DISABLED = "Your Sayso account is disabled. Ask an admin."


def account_from(row: Row[Any]) -> Account:
    attributes = loads(dict[str, tuple[AttributeValue, ...]], row.attributes)
    return Account(row.id, row.email, row.role, loads(frozenset[str], row.groups), attributes, row.active)


def all_accounts(tx: Connection) -> list[Account]:
    return [account_from(row) for row in tx.execute(CURRENT.order_by(accounts.c.email))]


def members_of(tx: Connection, group: str) -> list[Account]:
    rows = tx.execute(CURRENT.where(accounts.c.active, accounts.c.groups.contains(dumps(group), autoescape=True)))
    return [account for account in map(account_from, rows) if group in account.groups]


def find_account(tx: Connection, email: str) -> Account | None:
    row = tx.execute(CURRENT.where(accounts.c.email == email.strip().lower())).first()
    return account_from(row) if row else None


def account_named(tx: Connection, email: str) -> Account:
    if account := find_account(tx, email):
        return account
    raise no_account(email)


def no_account(email: str) -> Refusal:
    return Refusal(f"There is no account for {email}. An admin adds one with `user add`, or in the workspace file.")


def active_account(tx: Connection, account_id: str) -> Account:
    row = tx.execute(_BY_ID, {"id": account_id}).first()
    if not row or not row.active:
        raise Refusal(DISABLED)
    return account_from(row)


def save_account(tx: Connection, *changed: Account) -> None:
    """One, or an import's thousands in the same two statements. One that was removed comes back."""
    rows = [vars(a) | {"groups": dumps(sorted(a.groups)), "attributes": dumps(a.attributes)} for a in changed]
    if rows:
        insert_missing(tx, accounts, rows)
        rewrite = update(accounts).where(accounts.c.id == bindparam("account")).values(removed_at=None)
        tx.execute(rewrite, [row | {"account": row["id"]} for row in rows])


def remove_account(tx: Connection, account_id: str, now: datetime) -> None:
    """The row stays for the audit's sake. The address is free again, for an account that inherits nothing."""
    tx.execute(update(accounts).where(accounts.c.id == account_id).values(removed_at=now, active=False))
    tx.execute(delete(memories).where(memories.c.account_id == account_id))
    tx.execute(
        update(links).where(links.c.account_id == account_id, links.c.unlinked_at.is_(None)).values(unlinked_at=now)
    )
