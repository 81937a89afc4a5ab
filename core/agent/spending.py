"""What each model call cost. A call reserves the most it could use, and settles once the provider has counted."""

from dataclasses import dataclass
from datetime import date, datetime
from math import ceil
from typing import Any

from sqlalchemy import ColumnElement, Connection, bindparam, delete, func, insert, select, update

from core.agent.model import Tokens
from core.errors import Refusal
from core.store.database import lock
from core.store.schema import spending
from core.workspace.rules import Budgets, DailyBudget, Price

MICROS = 1_000_000
"""Money is counted in millionths of a dollar, so that sums are exact."""

_RESERVE = insert(spending).returning(spending.c.id)
_SETTLE = update(spending).where(spending.c.id == bindparam("reservation"))
_STILL_WORK = "Commands and plain metric questions still work."


@dataclass(frozen=True)
class Spender:
    account_id: str
    model: str
    own_key: bool
    turn_id: str | None
    schedule_id: str | None


@dataclass(frozen=True)
class Spent:
    calls: int
    input_tokens: int
    output_tokens: int
    micros: int
    unpriced_calls: int

    @property
    def tokens(self) -> int:
        return self.input_tokens + self.output_tokens

    @property
    def dollars(self) -> float:
        return self.micros / MICROS


def cost(tokens: Tokens, price: Price | None) -> int | None:
    if not price:
        return None
    read, write = (price.input if rate is None else rate for rate in (price.cache_read, price.cache_write))
    fresh = max(tokens.input - tokens.cache_read - tokens.cache_write, 0)
    micros = fresh * price.input + tokens.cache_read * read + tokens.cache_write * write + tokens.output * price.output
    return ceil(round(micros, 3))


def reserve(
    tx: Connection, spender: Spender, most: Tokens, price: Price | None, budgets: Budgets, now: datetime
) -> int:
    """`now` is in the workspace's time zone. What people pay for with their own key is outside the budgets."""
    today = counted_on(now.date())
    limits = (
        ("Your", budgets.person, today & (spending.c.account_id == spender.account_id)),
        ("The company's", budgets.overall, today),
    )
    for whose, budget, within in limits:
        if spender.own_key or budget == DailyBudget():
            continue
        lock(tx, "budgets")
        if _fits(spent(tx, within), most, price, budget):
            continue
        resets = f"It resets at midnight, {now.tzinfo} time. {_STILL_WORK}"
        if _fits(spent(tx, within & spending.c.settled), most, price, budget):
            raise Refusal(f"{whose} model budget for today is held by questions under way. Ask again soon. {resets}")
        raise Refusal(f"{whose} model budget for today has too little left for this. {resets}")
    row = vars(spender) | _amounts(most, price) | {"at": now, "day": now.date().isoformat(), "settled": False}
    return int(tx.execute(_RESERVE, row).scalar_one())


def settle(tx: Connection, reservation: int, tokens: Tokens, price: Price | None) -> None:
    tx.execute(_SETTLE, {"reservation": reservation, "settled": True, **_amounts(tokens, price)})


def release(tx: Connection, reservation: int) -> None:
    tx.execute(delete(spending).where(spending.c.id == reservation))


def counted_on(day: date) -> ColumnElement[bool]:
    return (spending.c.day == day.isoformat()) & ~spending.c.own_key


def spent(tx: Connection, within: ColumnElement[bool]) -> Spent:
    return Spent(*map(int, tx.execute(select(*_sums()).where(within)).one()))


def spent_on_turn(tx: Connection, turn_id: str) -> Spent:
    return spent(tx, spending.c.turn_id == turn_id)


def spent_by(tx: Connection, column: str, within: ColumnElement[bool]) -> dict[str, Spent]:
    key = spending.c[column]
    rows = tx.execute(select(key, *_sums()).where(within, key.is_not(None)).group_by(key).order_by(key))
    return {name: Spent(*map(int, sums)) for name, *sums in rows}


def _sums() -> list[ColumnElement[Any]]:
    added = (func.coalesce(func.sum(spending.c[name]), 0) for name in ("input_tokens", "output_tokens", "micros"))
    return [func.count(), *added, func.count() - func.count(spending.c.micros)]


def _amounts(tokens: Tokens, price: Price | None) -> dict[str, int | None]:
    return {"input_tokens": tokens.input, "output_tokens": tokens.output, "micros": cost(tokens, price)}


def _fits(so_far: Spent, most: Tokens, price: Price | None, budget: DailyBudget) -> bool:
    if budget.tokens is not None and so_far.tokens + most.input + most.output > budget.tokens:
        return False
    return budget.dollars is None or so_far.micros + (cost(most, price) or 0) <= round(budget.dollars * MICROS)
