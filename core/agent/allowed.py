"""The models that admins have saved, and each person's own choice and keys."""

import re
from dataclasses import dataclass, field

from sqlalchemy import Connection, delete, select, update

from core.agent.providers import KNOWN, Endpoint
from core.errors import Refusal
from core.rendering.formats import listed
from core.store.columns import dumps, loads
from core.store.database import lock, upsert
from core.store.schema import model_choices, models, own_keys
from core.store.sealing import Reseal, Seal, unless_key
from core.store.secret_key import KEY_LOCK

NAME = r"[\w.:/-]{1,100}"


@dataclass(frozen=True)
class Allowed:
    name: str
    endpoint: Endpoint
    is_default: bool
    sealed_key: bytes | None = field(repr=False)

    def key(self, seal: Seal) -> str | None:
        return seal.open(self.sealed_key, self.endpoint.destination) if self.sealed_key else None


def allowed_models(tx: Connection) -> dict[str, Allowed]:
    rows = tx.execute(select(models).order_by(models.c.name))
    return {r.name: Allowed(r.name, loads(Endpoint, r.endpoint), r.is_default, r.sealed_key) for r in rows}


def allowed_model(tx: Connection, name: str) -> Allowed:
    allowed = allowed_models(tx)
    if name.lower() not in allowed:
        others = f"Choose from {listed([*allowed], 20, 'or')}" if allowed else "An admin can run `sayso model allow`"
        raise Refusal(f"{name} is not an allowed model. {others}.")
    return allowed[name.lower()]


def allow(tx: Connection, seal: Seal, name: str, endpoint: Endpoint, key: str | None, *, default: bool) -> None:
    """Saved again without a key, a model keeps the one it had, unless its provider or address has changed."""
    if endpoint.provider not in KNOWN:
        raise Refusal(f"{endpoint.provider} is not a provider. Use {', '.join(KNOWN)} or openai-compatible.")
    if not re.fullmatch(NAME, name) or name == "default" or unless_key(name) != name:
        raise Refusal("Give the model a short name of letters, digits and dashes, with --name.")
    lock(tx, KEY_LOCK)
    old = allowed_models(tx).get(name)
    kept = old.sealed_key if old and old.endpoint.destination == endpoint.destination else None
    if default:
        tx.execute(update(models).values(is_default=False))
    sealed = seal.close_to_store(tx, _checked(key), endpoint.destination) if key else kept
    default = default or bool(old and old.is_default)
    upsert(tx, models, name=name, endpoint=dumps(endpoint), is_default=default, sealed_key=sealed)
    _forget_unused_keys(tx)


def remove(tx: Connection, name: str) -> None:
    tx.execute(delete(models).where(models.c.name == allowed_model(tx, name).name))
    _forget_unused_keys(tx)


def chosen_by(tx: Connection, account_id: str) -> str | None:
    name: str | None = tx.scalar(select(model_choices.c.model).where(model_choices.c.account_id == account_id))
    return name


def choose(tx: Connection, account_id: str, name: str | None) -> None:
    if name:
        upsert(tx, model_choices, account_id=account_id, model=allowed_model(tx, name).name)
    else:
        tx.execute(delete(model_choices).where(model_choices.c.account_id == account_id))


def own_key(tx: Connection, seal: Seal, account_id: str, endpoint: Endpoint) -> str | None:
    theirs = (own_keys.c.account_id == account_id) & (own_keys.c.destination == endpoint.destination)
    sealed = tx.scalar(select(own_keys.c.sealed_key).where(theirs))
    return seal.open(sealed, _own_purpose(account_id, endpoint.destination)) if sealed else None


def keep_own_key(tx: Connection, seal: Seal, account_id: str, endpoint: Endpoint, key: str) -> None:
    sealed = seal.close_to_store(tx, _checked(key), _own_purpose(account_id, endpoint.destination))
    upsert(tx, own_keys, account_id=account_id, destination=endpoint.destination, sealed_key=sealed)


def forget_own_keys(tx: Connection, account_id: str) -> int:
    return tx.execute(delete(own_keys).where(own_keys.c.account_id == account_id)).rowcount


def reseal_keys(tx: Connection, reseal: Reseal) -> None:
    for model in allowed_models(tx).values():
        if model.sealed_key:
            sealed = reseal(model.sealed_key, model.endpoint.destination)
            tx.execute(update(models).where(models.c.name == model.name).values(sealed_key=sealed))
    for account_id, destination, old in tx.execute(select(own_keys)).all():
        theirs = update(own_keys).where(own_keys.c.account_id == account_id, own_keys.c.destination == destination)
        tx.execute(theirs.values(sealed_key=reseal(old, _own_purpose(account_id, destination))))


def _own_purpose(account_id: str, destination: str) -> str:
    return f"{account_id} {destination}"


def _forget_unused_keys(tx: Connection) -> None:
    in_use = [each.endpoint.destination for each in allowed_models(tx).values()]
    tx.execute(delete(own_keys).where(own_keys.c.destination.not_in(in_use)))


def _checked(key: str) -> str:
    """An HTTP client quotes a header that it cannot send, which would put the key in the log."""
    if not re.fullmatch(r"[!-~]{8,4000}", key):
        raise Refusal("That does not look like a key, so it was not saved. Copy it again, with no spaces.")
    return key
