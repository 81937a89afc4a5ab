"""Tokens, with which a program acts as a person. Only their digests are stored."""

import hashlib
import secrets
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Literal, get_args

from sqlalchemy import Connection, bindparam, delete, func, insert, select, update

from core.errors import NotFound, Refusal, Unauthorised
from core.linking.account import Account
from core.store import audit
from core.store.columns import new_id
from core.store.schema import tokens

Rights = Literal["read", "write", "approve"]
"""Each includes those before it."""

RIGHTS: dict[Rights, str] = {
    "read": "Read what you can see",
    "write": "Read what you can see, and ask for changes. It cannot approve them",
    "approve": "Read what you can see, ask for changes, and approve them as you",
}

USUAL_DAYS = 90
MOST_DAYS = 366
_MOST_EACH = 100


@dataclass(frozen=True)
class Token:
    id: str
    account_id: str
    name: str
    rights: Rights
    way: Literal["cli", "mcp"] | None
    """Set if it came from `sayso login`, or from an MCP client's sign-in."""
    created_at: datetime
    expires_at: datetime
    used_at: datetime | None = None


_TOKENS = select(*(column for column in tokens.c if column.name != "digest"))
_BY_DIGEST = _TOKENS.where(tokens.c.digest == bindparam("digest"))


def covers(held: Rights, needed: Rights) -> bool:
    return get_args(Rights).index(held) >= get_args(Rights).index(needed)


def new_secret() -> str:
    return f"sayso_{secrets.token_urlsafe(32)}"


def digest(secret: str) -> str:
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()


def issue_token(
    tx: Connection,
    account: Account,
    name: str,
    rights: Rights,
    now: datetime,
    *,
    by: str,
    way: Literal["cli", "mcp"] | None = None,
    days: int = USUAL_DAYS,
) -> tuple[Token, str]:
    """The token and its secret, which cannot be had again. `by` says, for the audit, where it was asked for."""
    if not account.active:
        raise Refusal(f"The account of {account.email} is disabled.")
    held = select(func.count()).where(tokens.c.account_id == account.id, tokens.c.expires_at > now)
    if tx.execute(held).scalar_one() >= _MOST_EACH:
        raise Refusal(f"{account.email} has {_MOST_EACH} tokens, which is the most. Revoke one first.")
    token, secret = Token(new_id("tk"), account.id, name, rights, way, now, now + timedelta(days)), new_secret()
    tx.execute(insert(tokens), vars(token) | {"digest": digest(secret)})
    detail = f"{token.id}, {name}: {rights}, for {days} days"
    audit.record(tx, audit.Entry(now, account.email, by, "create_token", account_id=account.id, detail=detail))
    return token, secret


def token_of(tx: Connection, secret: str, now: datetime) -> Token:
    row = tx.execute(_BY_DIGEST, {"digest": digest(secret)}).first()
    if not row or row.expires_at <= now:
        raise Unauthorised("That token is wrong, expired or revoked. Get a new one with `sayso login`.")
    return Token(*row)


def note_used(tx: Connection, token_id: str, now: datetime) -> None:
    tx.execute(update(tokens).where(tokens.c.id == token_id).values(used_at=now))


def tokens_of(tx: Connection, account_id: str, now: datetime) -> list[Token]:
    theirs = _TOKENS.where(tokens.c.account_id == account_id, tokens.c.expires_at > now)
    return [Token(*row) for row in tx.execute(theirs.order_by(tokens.c.created_at.desc(), tokens.c.id))]


def revoke_token(tx: Connection, account_id: str, token_id: str) -> None:
    if not tx.execute(delete(tokens).where(tokens.c.account_id == account_id, tokens.c.id == token_id)).rowcount:
        raise NotFound(f"You have no token {token_id}.")


def revoke_tokens(tx: Connection, account: Account) -> list[str]:
    revoked = tx.scalars(delete(tokens).where(tokens.c.account_id == account.id).returning(tokens.c.id)).all()
    return [f"Revoked the token {token_id}" for token_id in revoked]


def purge_tokens(tx: Connection, now: datetime) -> None:
    tx.execute(delete(tokens).where(tokens.c.expires_at <= now))
