"""Twenty people ask at once, and one of them asks for too much."""

import asyncio
import contextlib

import pytest
import yaml

from bots.server import open_sayso
from core.settings import Settings
from core.workers import Workers
from tests.company import NOW
from tests.scenarios.test_agent import ENDLESS
from tests.typist import take_turn
from tests.world import apply_text

GROSS = {1: 70_000, 2: 30_000, 3: 20_000, 4: 150_000, 5: 50_000, 6: 80_000}


@pytest.fixture
def sayso(company):
    """With workers of its own, which draw each chart afresh."""
    with (
        contextlib.closing(Workers(2, 2048)) as workers,
        open_sayso(Settings(sayso_home=company / "home"), workers, lambda: NOW) as opened,
    ):
        yield opened


async def test_beside_a_runaway_query_everyone_else_gets_their_own_answer_and_chart(sayso, company):
    orders = {f"clerk{n}@example.com": n % 6 + 1 for n in range(19)}
    workspace = {
        "people": {email: {"groups": ["clerks"], "attributes": {"own": [n, 8]}} for email, n in orders.items()},
        "grants": [{"to": "clerks", "tables": ["orders"], "rows": "id IN :own"}],
    }
    await apply_text(sayso, company, yaml.safe_dump(workspace))
    runaway = asyncio.create_task(take_turn(sayso, "admin@example.com", f"sql {ENDLESS}"))
    answers = await asyncio.gather(*(take_turn(sayso, email, "revenue by month as a bar chart") for email in orders))
    assert not runaway.done()
    runaway.cancel()
    await asyncio.wait([runaway])

    charts = {}
    for order, answer in zip(orders.values(), answers, strict=True):
        assert answer.results[0].rows.rows[0][-1] == f"{GROSS[order]}.00"
        charts.setdefault(order, set()).add(answer.reply.image.png)
    assert [len(same) for same in charts.values()] == [1] * 6
    assert len(set.union(*charts.values())) == 6
