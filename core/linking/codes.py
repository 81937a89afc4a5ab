"""One-time codes, with which a person proves in chat which account is theirs."""

import re
import secrets
from datetime import datetime, timedelta

from sqlalchemy import Connection, delete, insert

from core.errors import Refusal
from core.linking.account import Account
from core.linking.tokens import digest
from core.store.schema import link_codes

VALID_FOR = timedelta(hours=1)
HOW_TO_USE = "Within an hour, {} sends Sayso “link” and this code in a direct message."

_ALPHABET = "ABCDEFGHJKLMNPQRSTUVWXYZ23456789"  # no 0, O, 1 or I; twelve of them are 60 bits, too many to guess
SHAPE = re.compile(rf"\b[{_ALPHABET}]{{4}}(?:-[{_ALPHABET}]{{4}}){{2}}\b", re.IGNORECASE)


def issue_code(tx: Connection, account: Account, now: datetime) -> str:
    """A new code, which replaces any earlier one for this account."""
    if not account.active:
        raise Refusal(f"The account of {account.email} is disabled.")
    code = "-".join("".join(secrets.choice(_ALPHABET) for _ in range(4)) for _ in range(3))
    cancel_codes(tx, account)
    tx.execute(insert(link_codes).values(digest=_digest(code), account_id=account.id, expires_at=now + VALID_FOR))
    return code


def spend_code(tx: Connection, code: str, now: datetime) -> str | None:
    """Use a code up. Returns its account's id if it was still good."""
    row = tx.execute(delete(link_codes).where(link_codes.c.digest == _digest(code)).returning(link_codes)).first()
    return row.account_id if row and row.expires_at > now else None


def cancel_codes(tx: Connection, account: Account) -> list[str]:
    cancelled = tx.execute(delete(link_codes).where(link_codes.c.account_id == account.id)).rowcount
    return ["Cancelled their link code"] * cancelled


def _digest(code: str) -> str:
    return digest(re.sub(r"[^A-Z0-9]", "", code.upper()))
