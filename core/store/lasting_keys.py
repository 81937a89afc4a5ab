"""The keys that outlive a rotation, because what was worked out with them is kept beyond Sayso's reach."""

from dataclasses import dataclass, field

from sqlalchemy import Connection

from core.store.database import Database, lock
from core.store.sealing import Seal
from core.store.secret_key import KEY_LOCK, KeyRecord, check_of, key_for, key_record, save_key_record

_PURPOSE = "lasting keys"


@dataclass(frozen=True)
class LastingKeys:
    masks: bytes = field(repr=False)
    """Hashed values are in made tables, saved queries and exports."""
    oauth_clients: bytes = field(repr=False)
    """Each client keeps the secret that it was given."""

    @classmethod
    def derived_from(cls, secret_key: bytes) -> "LastingKeys":
        return cls(key_for(secret_key, "masks"), key_for(secret_key, "oauth clients"))


def lasting_keys(db: Database, seal: Seal) -> LastingKeys:
    """Refuses a secret key that is not this database's. The first one that a database meets becomes its own."""
    with db.begin(writing=False) as tx:
        if key_record(tx):
            return read_lasting(tx, seal)
    with db.begin() as tx:
        lock(tx, KEY_LOCK)
        if not key_record(tx):
            save_key_record(tx, KeyRecord(check_of(seal.key_in_force(tx))))
        return read_lasting(tx, seal)


def read_lasting(tx: Connection, seal: Seal) -> LastingKeys:
    record = key_record(tx)
    secret_key = seal.key_of(record)
    if not record or not record.lasting:
        return LastingKeys.derived_from(secret_key)
    return LastingKeys(*map(bytes.fromhex, seal.open(bytes.fromhex(record.lasting), _PURPOSE).split()))


def put_in_force(tx: Connection, seal: Seal, secret_key: bytes, lasting: LastingKeys) -> None:
    sealed = seal.close(f"{lasting.masks.hex()} {lasting.oauth_clients.hex()}", _PURPOSE, secret_key)
    save_key_record(tx, KeyRecord(check_of(secret_key), sealed.hex()))
