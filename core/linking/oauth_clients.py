"""OAuth clients that have registered themselves. Anyone can, so a registration proves nothing and does not last."""

from datetime import datetime, timedelta

from sqlalchemy import Connection, delete, insert, select, update

from core.store.schema import oauth_clients

UNUSED_FOR = timedelta(days=1)
USED_FOR = timedelta(days=366)
MOST_UNUSED = 1000


def register_client(tx: Connection, client_id: str, registration: str, now: datetime) -> None:
    """The oldest unused ones make room, so that a flood neither fills the database nor stops anyone registering."""
    expiry = oauth_clients.c.expires_at
    surplus = select(oauth_clients.c.id).where(expiry <= now + UNUSED_FOR).order_by(expiry.desc())
    tx.execute(delete(oauth_clients).where((expiry <= now) | oauth_clients.c.id.in_(surplus.offset(MOST_UNUSED - 1))))
    tx.execute(insert(oauth_clients).values(id=client_id, registration=registration, expires_at=now + UNUSED_FOR))


def registration_of(tx: Connection, client_id: str, now: datetime) -> str | None:
    current = (oauth_clients.c.id == client_id, oauth_clients.c.expires_at > now)
    registration: str | None = tx.scalar(select(oauth_clients.c.registration).where(*current))
    return registration


def keep_client(tx: Connection, client_id: str, now: datetime) -> None:
    tx.execute(update(oauth_clients).where(oauth_clients.c.id == client_id).values(expires_at=now + USED_FOR))
