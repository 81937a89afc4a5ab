"""What Sayso remembers of a person: one value of each preference, and some notes."""

from dataclasses import dataclass
from typing import Literal, cast

from sqlalchemy import Connection, bindparam, delete, insert, select

from core.errors import Refusal
from core.rendering.taste import ChartStyle, Taste
from core.store.columns import new_id
from core.store.schema import memories

Topic = Literal["language", "chart", "length", "period", "note"]

MOST_NOTES = 20

_OF_ACCOUNT = (
    select(memories.c.id, memories.c.topic, memories.c.value)
    .where(memories.c.account_id == bindparam("account"))
    .order_by(memories.c.number)
)


@dataclass(frozen=True)
class Wish:
    topic: Topic
    value: str
    """A locale, a chart style, "short" or "full", the words for a period, or the person's own words."""


@dataclass(frozen=True)
class Preferences:
    language: str | None = None
    taste: Taste = Taste()  # noqa: RUF009 - frozen
    period: str | None = None
    notes: tuple[str, ...] = ()


def wishes_of(tx: Connection, account_id: str) -> dict[str, Wish]:
    """By id, oldest first."""
    return {row.id: Wish(row.topic, row.value) for row in tx.execute(_OF_ACCOUNT, {"account": account_id})}


def preferences_of(tx: Connection, account_id: str) -> Preferences:
    wishes = wishes_of(tx, account_id).values()
    value = {wish.topic: wish.value for wish in wishes}.get
    taste = Taste(cast(ChartStyle | None, value("chart")), value("length") == "short", value("language", "en"))
    return Preferences(value("language"), taste, value("period"), tuple(w.value for w in wishes if w.topic == "note"))


def remember(tx: Connection, account_id: str, *wishes: Wish) -> None:
    for wish in wishes:
        known = wishes_of(tx, account_id)
        if wish.topic == "note":
            notes = {id_: each.value.casefold() for id_, each in known.items() if each.topic == "note"}
            replaced = [id_ for id_, note in notes.items() if note == wish.value.casefold()]
            if len(notes) - len(replaced) >= MOST_NOTES:
                raise Refusal(f"I keep {MOST_NOTES} notes at most. Ask “what do you know about me?” and forget one.")
        else:
            replaced = [id_ for id_, each in known.items() if each.topic == wish.topic]
        forget(tx, account_id, *replaced)
        tx.execute(insert(memories), {"id": new_id("n"), "account_id": account_id, **vars(wish)})


def forget(tx: Connection, account_id: str, *ids: str) -> None:
    tx.execute(delete(memories).where(memories.c.account_id == account_id, memories.c.id.in_(ids)))
