import csv
import json
from collections import Counter
from decimal import Decimal

import pytest

from bots.server import open_sayso
from core.features.modelling.naming import many, noun_of
from core.settings import Settings
from core.workspace.apply import State
from tests.shared_data import shared_data
from tests.typist import Typist
from tests.world import apply_text

ADMIN = "people: {admin@example.com: {role: admin}}\n"
SHOP = {
    "clients": "id,name,email,zip,tier,joined_on\n"
    + "".join(f"{n},Client {n},c{n}@example.com,Z{n % 2},{'ab'[n % 2]},2020-01-0{n}\n" for n in range(1, 7)),
    "stores": "id,name\n1,North\n2,South\n3,East\n",
    "coupons": "id,name\n1,Spring\n2,Autumn\n",
    "orders": "id,client_id,coupon_id,floor,status,ordered_on,updated_on,shipping\n"
    + "".join(f"{n},{n % 6 + 1},{n},{n % 3 + 1},paid,2026-01-0{n},2026-02-0{n},2.5\n" for n in range(1, 9)),
    "order_lines": "order_id,unit_price,quantity\n1,2.5,2\n1,4.0,1\n2,1.5,10\n",
    "moves": "from_store_id,to_store_id,amount,currency\n1,2,5.5,EUR\n2,3,6.5,USD\n1,3,1.5,USD\n",
}


@pytest.fixture
def platform():
    return "slack"


@pytest.fixture
def bare(tmp_path, shared_workers):
    with open_sayso(Settings(sayso_home=tmp_path / "home"), shared_workers) as sayso:
        yield sayso


async def add(sayso, folder, name, tables):
    (folder / name).mkdir()
    for table, text in tables.items():
        (folder / name / f"{table}.csv").write_text(text)
    await apply_text(sayso, folder, f"{ADMIN}sources: {{{name}: {{path: {name}}}}}")


async def document(sayso):
    return (await sayso.db.read(State.load)).document


async def test_from_the_bare_chinook_folder_to_verified_charts(bare, tmp_path):
    folder, admin = shared_data("chinook"), Typist(bare, "admin")
    await apply_text(bare, tmp_path, f"{ADMIN}sources: {{store: {{path: {folder}}}}}")
    assert "say: model store" in await admin.says("survey store")
    approval = await admin.asks_for("model store")
    card = admin.answer.reply
    assert len(card.code) < 2000
    assert '+ sql: sum("UnitPrice" * "Quantity")' in card.files[0].content.decode()
    await admin.says(f"approve {approval}")

    def rows(name):
        return list(csv.DictReader((folder / f"{name}.csv").read_text(encoding="utf-8").splitlines()))

    genres = {row["GenreId"]: row["Name"] for row in rows("Genre")}
    genre_of = {row["TrackId"]: genres[row["GenreId"]] for row in rows("Track")}
    expected = {"country": Counter(), "genre": Counter()}
    for row in rows("Invoice"):
        expected["country"][row["BillingCountry"]] += Decimal(row["Total"])
    for row in rows("InvoiceLine"):
        expected["genre"][genre_of[row["TrackId"]]] += Decimal(row["UnitPrice"]) * int(row["Quantity"])
    for dimension, figures in expected.items():
        await admin.says(f"revenue by {dimension}")
        assert admin.answer.verified
        assert admin.answer.reply.image
        assert {name: round(Decimal(value), 2) for name, value in admin.answer.results[0].rows.rows} == figures
    assert "nothing to add" in await admin.says("model all")


async def test_only_what_the_data_bears_out_is_proposed(bare, tmp_path):
    await add(bare, tmp_path, "shop", SHOP)
    admin = Typist(bare, "admin")
    approval = await admin.asks_for("model all")
    left_out = " ".join(admin.answer.reply.findings)
    for reason in ("coupons.id: only 25% of its values match", "one of several ways", "moves: it mixes currencies"):
        assert reason in left_out
    await admin.says(f"approve {approval}")

    made = await document(bare)
    assert set(made.joins) == {"orders.client_id -> clients.id", "order_lines.order_id -> orders.id"}
    assert set(made.dimensions) == {"client", "tier", "status", "currency"}
    assert {name: (m.sql, m.time) for name, m in made.metrics.items() if m.sql != "count(*)"} == {
        "revenue": ('sum("unit_price" * "quantity")', "orders.ordered_on"),
        "units_sold": ('sum("quantity")', "orders.ordered_on"),
        "average_unit_price": ('avg("unit_price")', "orders.ordered_on"),
        "shipping": ('sum("shipping")', "ordered_on"),
    }


async def test_a_builder_models_what_they_see_and_leaves_the_rest_alone(sayso):
    before, builder = await document(sayso), Typist(sayso, "builder")
    assert "no table named salaries" in await builder.says("model salaries")
    assert "builder" in await Typist(sayso, "viewer").says("model orders")
    await builder.gets("model all")
    after = await document(sayso)
    for section in ("metrics", "dimensions", "descriptions"):
        assert getattr(before, section).items() <= getattr(after, section).items()
    added = after.metrics.keys() - before.metrics.keys()
    assert added
    assert not {(after.metrics[name].table, after.metrics[name].sql) for name in added} & {
        ("orders", 'sum("gross")'),
        ("orders", "count(*)"),
        ("salaries", "count(*)"),
    }


async def test_an_uploaded_dictionary_replaces_stock_sentences_but_no_one_elses(world):
    await world.start(model=False)
    await add(world.sayso, world.folder, "depot", SHOP)
    admin = world.linked("admin")
    card = await world.ask(admin, "model depot")
    assert "proposal.txt" in card.files
    await world.press(admin, card, "Accept")
    await Typist(world.sayso, "admin").gets("propose descriptions: {clients.tier: As at midnight.}")
    rows = "Clients,,Signed up online.\nclients,Joined On,In UTC.\nclients,tier,Other words.\nstaff,pay,Secret.\n"
    await world.ask(admin, "", attach={"glossary.csv": f"Table Name,Column,Description\n{rows}".encode()})

    assert "no data dictionary" in (await world.ask(admin, "model clients with stores")).text
    card = await world.ask(admin, "model clients")
    assert "1 row about other things" in card.text
    await world.press(admin, card, "Accept")
    texts = (await document(world.sayso)).descriptions
    assert [texts[place] for place in ("clients", "clients.joined_on", "clients.tier")] == [
        "Signed up online.",
        "In UTC.",
        "As at midnight.",
    ]


async def test_a_model_improves_the_words_and_nothing_else(world):
    polish = {
        "metrics": {"customers": {"name": "buyers", "synonyms": ["clients", "sales", "<b>"], "sql": "sum(id)"}},
        "descriptions": {"customers.name": "As on invoices.", "salaries": "Pay.", "orders.gross": "Other words."},
    }
    builder = Typist(world.sayso, "builder")
    world.model.will(500, f"```json\n{json.dumps(polish)}\n```")
    assert "from the columns alone" in await builder.says("model customers, orders")
    await builder.gets("model customers, orders")

    made = await document(world.sayso)
    assert (made.metrics["buyers"].sql, made.metrics["buyers"].synonyms) == ("count(*)", ("clients",))
    assert made.descriptions["customers.name"] == "As on invoices."
    assert made.descriptions["orders.gross"] == "Before refunds."
    assert "salaries" not in made.descriptions
    assert len(world.model.prompts) == 2
    assert not any(word in world.model.prompts[1] for word in ("EMEA", "salaries"))


async def test_the_catalog_writer_names_only_what_the_reader_sees(sayso):
    said = await Typist(sayso, "viewer").says("catalog writer")
    assert "missing for 3 of 3 tables" in said
    assert "model orders" in said
    assert not any(hidden in said for hidden in ("salaries", "payroll"))


@pytest.mark.parametrize("text", ["model use fast", "model list", "model key", "model the effect of price on sales"])
def test_other_messages_are_not_taken_for_the_command(sayso, text):
    request = sayso.registry.read_command(text)
    assert not request or request.action != "model_tables"


@pytest.mark.parametrize(
    ("table", "one", "several"),
    [
        ("InvoiceLine", "invoice line", "invoice lines"),
        ("fct_order_statuses", "order status", "order statuses"),
        ("dim_categories", "category", "categories"),
        ("diagnoses", "diagnosis", "diagnoses"),
        ("payments_made", "payments made", "payments made"),
    ],
)
def test_nouns(table, one, several):
    assert (" ".join(noun_of(table)), " ".join(many(noun_of(table)))) == (one, several)
