"""What an OAuth sign-in yields: a code, and for it one token whose secret is replaced at each refresh.

An access token is `secret.deadline`, and a refresh token is `family.secret`. Only digests are stored, and they cover
the whole, so neither part can be altered.
"""

from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Literal

from sqlalchemy import Connection, delete, insert, select, update

from core.errors import Refusal
from core.linking.accounts import active_account
from core.linking.oauth_clients import keep_client
from core.linking.sign_ins import collect_sign_in
from core.linking.tokens import digest, issue_token, new_secret
from core.store import audit
from core.store.columns import dumps, loads
from core.store.schema import accounts, oauth_codes, refresh_tokens, tokens

CODE_FOR = timedelta(minutes=2)
ACCESS_FOR = timedelta(hours=1)
RACE = timedelta(minutes=1)
"""Two windows of one client can refresh at once. Later than this, a spent refresh token is taken to be stolen."""

OAuthRights = Literal["read", "write"]


@dataclass(frozen=True)
class Terms:
    """What a client asked for."""

    client_id: str
    name: str
    rights: OAuthRights
    challenge: str
    redirect_uri: str
    names_redirect: bool
    state: str | None


@dataclass(frozen=True)
class Issued:
    access: str
    refresh: str
    rights: OAuthRights


@dataclass(frozen=True)
class Held:
    token_id: str
    client_id: str
    rights: OAuthRights


_HELD = select(tokens.c.id, refresh_tokens.c.client_id, tokens.c.rights).join_from(refresh_tokens, tokens)


def collect_code(tx: Connection, sign_in_secret: str, terms: Terms, now: datetime) -> str | None:
    """None while the person has not confirmed."""
    if not (confirmed := collect_sign_in(tx, sign_in_secret, now)):
        return None
    code, (_, account) = new_secret(), confirmed
    tx.execute(delete(oauth_codes).where(oauth_codes.c.expires_at <= now))
    row = {"digest": digest(code), "account_id": account.id, "terms": dumps(terms), "expires_at": now + CODE_FOR}
    tx.execute(insert(oauth_codes), row)
    return code


def terms_of(tx: Connection, code: str) -> Terms | None:
    terms = tx.scalar(select(oauth_codes.c.terms).where(oauth_codes.c.digest == digest(code)))
    return loads(Terms, terms) if terms else None


def redeem_code(tx: Connection, code: str, now: datetime) -> Issued:
    good = (oauth_codes.c.digest == digest(code), oauth_codes.c.expires_at > now)
    if not (row := tx.execute(delete(oauth_codes).where(*good).returning(oauth_codes)).first()):
        raise Refusal("That code is used or expired. Sign in again.")
    terms, family = loads(Terms, row.terms), new_secret()
    token, _ = issue_token(tx, active_account(tx, row.account_id), terms.name, terms.rights, now, by="mcp", way="mcp")
    refresh = f"{family}.{new_secret()}"
    digests = {"family_digest": digest(family), "digest": digest(refresh)}
    tx.execute(insert(refresh_tokens), {"token_id": token.id, "client_id": terms.client_id, "issued_at": now} | digests)
    keep_client(tx, terms.client_id, now)
    return Issued(_new_access(tx, token.id, terms.rights, now), refresh, terms.rights)


def held_by_access(tx: Connection, access: str) -> Held | None:
    row = tx.execute(_HELD.where(tokens.c.digest == digest(access))).first()
    return Held(*row) if row else None


def held_by_refresh(tx: Connection, refresh: str, now: datetime) -> Held | None:
    """Finds it by a spent refresh token too."""
    of_family = refresh_tokens.c.family_digest == digest(_family(refresh))
    row = tx.execute(_HELD.join(accounts).where(of_family, tokens.c.expires_at > now, accounts.c.active)).first()
    return Held(*row) if row else None


def rotate(tx: Connection, token_id: str, refresh: str, rights: OAuthRights, now: datetime) -> Issued | None:
    """None for a spent refresh token, so that ending the sign-in is committed."""
    # Revoking locks this row and then the refresh token's. The other order could deadlock with it.
    tx.execute(select(tokens.c.id).where(tokens.c.id == token_id).with_for_update())
    successor, its = f"{_family(refresh)}.{new_secret()}", refresh_tokens.c.token_id == token_id
    current = update(refresh_tokens).where(its, refresh_tokens.c.digest == digest(refresh))
    if tx.execute(current.values(digest=digest(successor), issued_at=now)).rowcount:
        return Issued(_new_access(tx, token_id, rights, now), successor, rights)
    if tx.scalar(select(refresh_tokens.c.token_id).where(its, refresh_tokens.c.issued_at < now - RACE)):
        end_sign_in(tx, token_id, "a spent refresh token was used again", now)
    return None


def end_sign_in(tx: Connection, token_id: str, why: str, now: datetime) -> None:
    if account_id := tx.scalar(delete(tokens).where(tokens.c.id == token_id).returning(tokens.c.account_id)):
        email = tx.execute(select(accounts.c.email).where(accounts.c.id == account_id)).scalar_one()
        entry = audit.Entry(now, email, "mcp", "revoke_token", account_id=account_id, detail=f"{token_id}: {why}")
        audit.record(tx, entry)


def is_due_for_refresh(secret: str, now: datetime) -> bool:
    """Never for a personal token, which names no deadline."""
    deadline = secret.partition(".")[2]
    return bool(deadline) and deadline <= _stamp(now)


def _new_access(tx: Connection, token_id: str, rights: OAuthRights, now: datetime) -> str:
    access = f"{new_secret()}.{_stamp(now + ACCESS_FOR)}"
    tx.execute(update(tokens).where(tokens.c.id == token_id).values(digest=digest(access), rights=rights))
    return access


def _stamp(moment: datetime) -> str:
    """Of one width, so that stamps compare as text."""
    return f"{moment.timestamp():011.0f}"


def _family(refresh: str) -> str:
    return refresh.partition(".")[0]
