"""Signing a program in: it shows a code, which the person types in chat and then confirms."""

import re
import secrets
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any, Literal

from sqlalchemy import Connection, Row, delete, insert, select, update

from core.errors import Refusal
from core.linking.account import Account
from core.linking.accounts import active_account
from core.linking.tokens import USUAL_DAYS, Rights, digest, new_secret
from core.store.columns import dumps, loads, new_id
from core.store.database import lock
from core.store.notes import get_note, put_note
from core.store.schema import sign_ins

VALID_FOR = timedelta(minutes=10)
MOST_WRONG = 5
"""Wrong codes from one person in ten minutes."""

_ALPHABET = "BCDFGHJKLMNPQRSTVWXZ"  # with no vowels, a code is never a word
SHAPE = rf"[{_ALPHABET}]{{4}}-?[{_ALPHABET}]{{4}}"


@dataclass(frozen=True)
class Client:
    """What is asking to act as the person."""

    name: str
    """Its own word."""
    address: str
    """Where its request came from."""
    rights: Rights
    way: Literal["cli", "mcp"] | None
    days: int = USUAL_DAYS
    returns_to: str = ""
    """For OAuth, the host that the person's browser is sent on to."""


@dataclass(frozen=True)
class SignIn:
    id: str
    client: Client


@dataclass(frozen=True)
class Begun:
    id: str
    code: str
    """For the person to type."""
    secret: str
    """For the program to collect with."""


def begin_sign_in(tx: Connection, client: Client, now: datetime) -> Begun:
    tx.execute(delete(sign_ins).where(sign_ins.c.expires_at <= now))
    code = "-".join("".join(secrets.choice(_ALPHABET) for _ in range(4)) for _ in range(2))
    begun = Begun(new_id("si"), code, new_secret())
    digests = {"digest": digest(begun.secret), "code_digest": _code_digest(code)}
    row = {"id": begun.id, "client": dumps(client), "state": "waiting", "expires_at": now + VALID_FOR}
    tx.execute(insert(sign_ins), row | digests)
    return begun


def enter_code(tx: Connection, account_id: str, code: str, now: datetime) -> SignIn | None:
    """None for a wrong code, so that the miss is committed. The first person to type a code makes it theirs."""
    key = f"wrong codes of {account_id}"
    lock(tx, key)
    misses = [at for at in loads(list[datetime], (get_note(tx, key) or b"[]").decode()) if at > now - VALID_FOR]
    if len(misses) >= MOST_WRONG:
        raise Refusal("That is too many wrong codes. Try again in ten minutes.")
    open_to_them = sign_ins.c.account_id.is_(None) | (sign_ins.c.account_id == account_id)
    which = (sign_ins.c.code_digest == _code_digest(code), open_to_them, *_undecided(now))
    if row := tx.execute(update(sign_ins).where(*which).values(account_id=account_id).returning(sign_ins)).first():
        return _sign_in(row)
    put_note(tx, key, dumps([*misses, now]).encode())
    return None


def cancel_code(tx: Connection, code: str) -> None:
    tx.execute(update(sign_ins).where(sign_ins.c.code_digest == _code_digest(code)).values(state="denied"))


def decide_sign_in(tx: Connection, account_id: str, sign_in_id: str, now: datetime, *, confirmed: bool) -> SignIn:
    theirs = update(sign_ins).where(sign_ins.c.id == sign_in_id, sign_ins.c.account_id == account_id, *_undecided(now))
    if row := tx.execute(theirs.values(state="confirmed" if confirmed else "denied").returning(sign_ins)).first():
        return _sign_in(row)
    raise Refusal("That sign-in is settled already, or has expired. Say “tokens” to see what is signed in.")


def collect_sign_in(tx: Connection, secret: str, now: datetime) -> tuple[SignIn, Account] | None:
    """Once, after the person has confirmed. None while they have not."""
    which = (sign_ins.c.digest == digest(secret), sign_ins.c.expires_at > now)
    if row := tx.execute(delete(sign_ins).where(*which, sign_ins.c.state == "confirmed").returning(sign_ins)).first():
        return _sign_in(row), active_account(tx, row.account_id)
    match tx.scalar(select(sign_ins.c.state).where(*which)):
        case None:
            raise Refusal("The code has expired. Sign in again.")
        case "denied":
            raise Refusal("The sign-in was denied.")
    return None


def cancel_sign_ins(tx: Connection, account: Account) -> list[str]:
    tx.execute(delete(sign_ins).where(sign_ins.c.account_id == account.id))
    return []


def _undecided(now: datetime) -> tuple[Any, ...]:
    return sign_ins.c.state == "waiting", sign_ins.c.expires_at > now


def _sign_in(row: Row[Any]) -> SignIn:
    return SignIn(row.id, loads(Client, row.client))


def _code_digest(code: str) -> str:
    return digest(re.sub("[^A-Z]", "", code.upper()))
