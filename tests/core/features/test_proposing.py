import pytest

from core.workspace.apply import State
from core.workspace.export import entries_of
from tests.company import WORKSPACE
from tests.typist import Typist
from tests.world import apply_text

NET = "propose metrics: {revenue: {sql: sum(gross - refund)}}"
MANY = """propose ```
metrics:
  Refunds: {synonyms: [returns]}
  basket: {ratio: [revenue, orders], format: currency}
dimensions:
  state: {table: orders, sql: status}
  product: {sql: upper(product)}
joins: [orders.product -> products.product]
descriptions: {orders: One row for each order., orders.gross: With tax.}
remove: {metrics: [refund_rate], joins: [orders.customer_id -> customers.id]}
why: Tidying up
```"""


@pytest.fixture
def people(sayso):
    return [Typist(sayso, name) for name in ("admin", "builder", "viewer", "manager")]


async def entries(sayso):
    return entries_of((await sayso.db.read(State.load)).document)


async def test_several_changes_land_together_and_are_undone_exactly(sayso, people):
    _, builder, viewer, _ = people
    before = await entries(sayso)
    approval = await builder.asks_for(MANY)
    assert "revenue, refunds and orders could no longer be split by customer." in builder.answer.reply.findings
    assert await entries(sayso) == before

    await builder.says(f"approve {approval}")
    after = await entries(sayso)
    assert after["metrics.refunds"] == before["metrics.refunds"] | {"synonyms": ["returns"]}
    assert before.keys() - after.keys() == {"metrics.refund_rate", "joins.orders.customer_id -> customers.id"}
    assert "Verified metric: basket" in await viewer.says("basket by state")

    assert "Undone" in await builder.says("undo")
    assert await entries(sayso) == before


async def test_a_mistake_is_refused_with_its_cause(people):
    builder = people[1]
    for text, cause in {
        "metrics: {revenue: {sql: gross}}": "line 1, at metrics.revenue: The SQL of revenue does not aggregate",
        "metrics: {revenue: {sql: sum(gross)}}": "would change nothing",
        "metrics: {revenue: {colour: red}}": "no such setting",
        "metrics: {revenue: [": "The proposal, line 1",
        "metrics: {a: &a {sql: x}, b: *a}": "alias",
        "metrics: {sales: {table: orders, sql: sum(refund)}}": "“sales” already means revenue",
        "metrics: {refunds: {ratio: [refund_rate, orders]}}": "defined by itself",
        "metrics: {x: {table: orders, sql: 'max((SELECT 1 FROM salaries))'}}": "has a subquery",
        "dimensions: {state: {sql: status}}": "needs a `table`",
        "joins: [customers.id -> orders.customer_id]": "repeat",
        "remove: {metrics: [refunds]}": "would break the metric refund_rate",
        "remove: {descriptions: [orders]}": "no description of orders",
        "why: x\ngrants: [{to: everyone, tables: [orders]}]": "no such setting",
    }.items():
        assert cause in await builder.says(f"propose {text}")
        assert builder.answer.turn.status == "failed"


async def test_what_is_hidden_reads_as_missing_and_is_never_replaced(people):
    admin, builder, *_ = people
    for text, hidden in {
        "metrics: {x: {table: %s, sql: count(*)}}": "salaries",
        "descriptions: {%s: Text}": "salaries",
        "joins: [orders.product -> %s.team]": "salaries",
        "metrics: {x: {ratio: [%s, orders]}}": "payroll",
        "metrics: {%s: {sql: count(*)}}": "payroll",
        "remove: {metrics: [%s]}": "payroll",
    }.items():
        of_missing = await builder.says(f"propose {text % 'zzz'}")
        of_hidden = (await builder.says(f"propose {text % hidden}")).replace(hidden, "zzz")
        assert of_hidden.partition(" Try")[0] == of_missing.partition(" Try")[0]

    assert "cannot be used" in await builder.says("propose metrics: {Payroll: {table: orders, sql: count(*)}}")
    assert "cannot be used" in await builder.says("propose dimensions: {payroll: {table: orders, sql: status}}")
    await admin.gets("propose metrics: {pay_per_order: {ratio: [payroll, orders]}}")
    assert "break a definition outside your access" in await builder.says("propose remove: {metrics: [orders]}")


async def test_history_and_cards_are_only_for_the_cleared(people):
    admin, builder, viewer, _ = people
    both = "propose metrics: {payroll: {sql: max(annual_pay)}, revenue: {description: Before refunds}}"
    approval = await admin.asks_for(both)
    assert "Nothing is waiting" in await builder.says("pending")
    assert "not yours" in await builder.says(f"approve {approval}")
    await admin.says(f"approve {approval}")

    assert "annual_pay" in await admin.says("history payroll")
    assert "No proposal" in await builder.says("history payroll")
    seen = await viewer.says("history")
    assert "Before refunds" in seen
    assert "pay" not in seen
    assert "not yours" in await builder.says(f"undo {approval}")


async def test_figures_are_the_proposers_and_keep_no_builder_from_the_card(sayso, company, people):
    _, _, viewer, manager = people
    card = await manager.says(NET)
    assert all(figure in card for figure in ("129,000", "119,000"))
    assert "410,000" in await viewer.says(NET)

    await apply_text(
        sayso, company, "people: {b@example.com: {role: builder, groups: [regional], attributes: {regions: APAC}}}"
    )
    approval = await viewer.asks_for(NET)
    assert not viewer.answer.reply.facts
    assert "Approved" in await Typist(sayso, "b").says(f"approve {approval}")


async def test_it_is_out_of_date_once_its_ground_has_moved(sayso, company, people):
    admin, builder, viewer, _ = people
    overtaken = await viewer.asks_for(NET)
    unrelated = await viewer.asks_for("propose descriptions: {orders.refund: Paid back.}")
    breaking = await viewer.asks_for("propose remove: {metrics: [orders]}")
    name_taken = await viewer.asks_for("propose metrics: {staff: {table: orders, sql: count(*)}}")
    tableless = await admin.asks_for("propose dimensions: {listed: {table: products, sql: product}}")
    first = await builder.gets("propose metrics: {revenue: {sql: sum(gross) / 2}, basket: {ratio: [revenue, orders]}}")
    await admin.gets("propose metrics: {staff: {table: salaries, sql: count(*)}}")

    assert "Out of date, so nothing was changed. The metric revenue has" in await builder.says(f"approve {overtaken}")
    assert "break the metric basket" in await builder.says(f"approve {breaking}")
    assert "Out of date" in await builder.says(f"approve {name_taken}")
    assert "Approved" in await builder.says(f"approve {unrelated}")

    second = await builder.gets(NET)
    assert "revenue has changed since" in await builder.says(f"undo {first}")
    for approval in (second, first):
        assert "Undone" in await builder.says(f"undo {approval}")

    (company / "data" / "products.csv").unlink()
    await apply_text(sayso, company, WORKSPACE.replace("[products]", "[orders]"), prune=True, force=True)
    assert "Out of date" in await admin.says(f"approve {tableless}")


async def test_nothing_shared_is_built_on_a_private_table(people):
    builder = people[1]
    await builder.says("sql CREATE TABLE my.mine AS FROM orders")
    for text in (
        "metrics: {x: {table: mine, sql: count(*)}}",
        "descriptions: {my.mine: Text}",
        "joins: [mine.id -> orders.id]",
    ):
        assert "my.mine is private" in await builder.says(f"propose {text}")


@pytest.mark.parametrize("text", ["propose a metric for churn", "history of revenue", "history of sales by month"])
def test_questions_are_not_taken_for_commands(sayso, text):
    assert sayso.registry.read_command(text) is None
