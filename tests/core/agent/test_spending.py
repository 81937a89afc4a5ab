import asyncio
import contextlib
from datetime import UTC, datetime, timedelta

import pytest

from core.agent.model import Tokens
from core.agent.spending import Spender, cost, reserve, settle
from core.errors import Refusal
from core.store.database import Database
from core.workspace.rules import Budgets, Price

NOW = datetime(2027, 1, 11, 9, tzinfo=UTC)
MOST, PRICE = Tokens(900, 100), Price(input=10, output=10)


@pytest.fixture
def replicas(db, database_url):
    with contextlib.closing(Database(database_url)) as second:
        yield [db, second]


async def rush(replicas, budgets, price=PRICE, now=NOW, own_key=False):
    """The reservations that four people get, asking ten times each at once."""
    tries = (
        replicas[n // 4 % 2].write(reserve, Spender(f"a{n % 4}", "m", own_key, None, None), MOST, price, budgets, now)
        for n in range(40)
    )
    outcomes = await asyncio.gather(*tries, return_exceptions=True)
    assert all(isinstance(each, int | Refusal) for each in outcomes)
    return [each for each in outcomes if isinstance(each, int)]


async def test_budgets_hold_across_concurrent_turns_and_replicas(replicas):
    money = Budgets(overall={"dollars": 0.07})
    held = await rush(replicas, money)
    assert len(held) == 7
    for reservation in held:
        await replicas[0].write(settle, reservation, Tokens(500, 0), PRICE)
    assert len(await rush(replicas, money)) == 3
    assert len(await rush(replicas, money, own_key=True)) == 40
    assert len(await rush(replicas, Budgets(person={"tokens": 2500}), None, NOW + timedelta(1))) == 8


def test_cached_tokens_have_their_own_prices():
    tokens = Tokens(1000, 100, cache_read=600, cache_write=200)
    assert cost(tokens, Price(input=3, output=15, cache_read=0.3, cache_write=3.75)) == 600 + 180 + 750 + 1500
    assert cost(tokens, Price(input=3, output=15)) == 4500
    assert cost(tokens, None) is None
