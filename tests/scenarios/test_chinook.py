"""The main job on real data: a question in chat, and the answer, its chart and its file, as the person who asked."""

import csv
import io
from decimal import Decimal

import duckdb
import pytest
from PIL import Image

from tests.company import CHINOOK_WORKSPACE
from tests.shared_data import shared_data

QUESTION = "revenue by country in 2023 as a bar chart"


@pytest.fixture
async def truth(world):
    chinook = shared_data("chinook")
    await world.apply(CHINOOK_WORKSPACE % chinook, prune=True)
    sql = "SELECT BillingCountry, sum(Total::DECIMAL(10, 2)) FROM read_csv(?) WHERE year(InvoiceDate) = 2023 GROUP BY 1"
    return dict(duckdb.connect().execute(sql, [str(chinook / "Invoice.csv")]).fetchall())


def figures(reply):
    (content,) = reply.files.values()
    header, *rows = csv.reader(io.StringIO(content.decode("utf-8-sig")))
    assert header == ["country", "revenue"]
    return {country: Decimal(revenue) for country, revenue in rows}


async def test_an_admin_gets_the_figures_that_plain_duckdb_gives(world, truth):
    reply = await world.ask(world.linked("admin"), QUESTION)

    assert figures(reply) == truth
    assert str(sum(truth.values())) in reply.text
    assert "Verified metric" in reply.text
    assert Image.open(io.BytesIO(reply.image)).format == "PNG"
    assert max(truth, key=truth.get) in reply.alt
    assert not world.model.requests


async def test_a_regional_manager_gets_only_their_countries(world, truth):
    manager = world.linked("manager")
    reply = await world.ask(manager, QUESTION)

    assert figures(await world.press(manager, reply, "CSV")) == {c: truth[c] for c in ("Germany", "France")}
    assert str(truth["Germany"] + truth["France"]) in reply.text
    assert "Limited to your access (countries: Germany, France)" in reply.text
    assert "USA" not in reply.text + reply.alt


async def test_a_repeated_event_gives_one_answer(world, truth):
    admin = world.linked("admin")
    await world.ask(admin, QUESTION, deliveries=3)

    assert sum(bool(seen.image) for seen in world.chat.direct(admin)) == 1
