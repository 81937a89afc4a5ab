"""Which account a chat identity stands for."""

from collections.abc import Collection
from dataclasses import dataclass
from datetime import datetime

from sqlalchemy import ColumnElement, Connection, and_, bindparam, insert, select, update

from core.linking.account import Account
from core.linking.accounts import CURRENT, account_from, find_account
from core.store.schema import accounts, links


@dataclass(frozen=True)
class Identity:
    """A person on a chat platform. Names and addresses can be changed by their owner, so they are no part of it."""

    platform: str
    tenant: str
    user_id: str

    def __str__(self) -> str:
        return f"{self.platform}:{self.tenant}:{self.user_id}"


_AT_ONCE = 10_000
_LIVE = links.c.unlinked_at.is_(None)
_LINKED = CURRENT.join(links).where(
    _LIVE, *(links.c[name] == bindparam(name) for name in ("platform", "tenant", "user_id"))
)


def linked_account(tx: Connection, identity: Identity) -> Account | None:
    row = tx.execute(_LINKED, vars(identity)).first()
    return account_from(row) if row else None


def linked_accounts(tx: Connection, people: Collection[Identity]) -> dict[Identity, Account]:
    found: dict[Identity, Account] = {}
    for platform, tenant in {(person.platform, person.tenant) for person in people}:
        user_ids = [person.user_id for person in people]
        here = CURRENT.add_columns(links.c.user_id).join(links).where(_LIVE, _at(Identity(platform, tenant, "")))
        for start in range(0, len(user_ids), _AT_ONCE):
            rows = tx.execute(here.where(links.c.user_id.in_(user_ids[start : start + _AT_ONCE])))
            found |= {Identity(platform, tenant, row.user_id): account_from(row) for row in rows}
    return found


def reachable(tx: Connection, *, roles: Collection[str] = (), ids: Collection[str] = ()) -> dict[str, Identity]:
    """Where to write to the active accounts with one of these roles or ids: the chat that each linked last."""
    wanted = accounts.c.role.in_(roles) | accounts.c.id.in_(ids)
    rows = tx.execute(select(links).join(accounts).where(_LIVE, accounts.c.active, wanted).order_by(links.c.id))
    return {row.account_id: Identity(row.platform, row.tenant, row.user_id) for row in rows}


def platforms_linked(tx: Connection) -> dict[str, list[str]]:
    """By account id."""
    found: dict[str, list[str]] = {}
    for row in tx.execute(select(links.c.account_id, links.c.platform).where(_LIVE).distinct().order_by("platform")):
        found.setdefault(row.account_id, []).append(row.platform)
    return found


def link(tx: Connection, identity: Identity, account: Account, now: datetime) -> None:
    """An identity has one account, and an account has one identity in each workspace or tenant."""
    replaced = and_(_at(identity), (links.c.user_id == identity.user_id) | (links.c.account_id == account.id))
    tx.execute(update(links).where(_LIVE, replaced).values(unlinked_at=now))
    tx.execute(insert(links).values(**vars(identity), account_id=account.id, linked_at=now))


def unlink(tx: Connection, identity: Identity, now: datetime) -> None:
    tx.execute(update(links).where(_LIVE, _at(identity), links.c.user_id == identity.user_id).values(unlinked_at=now))


def restore_links(tx: Connection, account_id: str) -> None:
    """Those that a removed account lost by its removal, unless the identity has been linked again since."""
    removed_at = select(accounts.c.removed_at).where(accounts.c.id == account_id).scalar_subquery()
    lost = select(links).where(links.c.account_id == account_id, links.c.unlinked_at == removed_at)
    for row in tx.execute(lost).all():
        if not linked_account(tx, Identity(row.platform, row.tenant, row.user_id)):
            tx.execute(update(links).where(links.c.id == row.id).values(unlinked_at=None))


def account_on_offer(tx: Connection, identity: Identity, directory_email: str | None) -> Account | None:
    """The account that this person may link with one click: theirs by address, no admin's, and never linked here."""
    account = find_account(tx, directory_email) if directory_email else None
    if not account or not account.active or account.role == "admin":
        return None
    linked_before = tx.scalar(select(links.c.id).where(_at(identity), links.c.account_id == account.id).limit(1))
    return None if linked_before else account


def _at(identity: Identity) -> ColumnElement[bool]:
    return and_(links.c.platform == identity.platform, links.c.tenant == identity.tenant)
