from dataclasses import replace

import pytest

from bots.cli.local import call_as
from core.data.files import ReadOptions
from core.delivery.inbox import Attachment
from core.errors import Refusal
from core.features.uploads.holding import Dropped
from core.rendering.plain import plain_text
from tests.typist import take_turn
from tests.workbooks import workbook
from tests.world import apply_text

VIEWER, BUILDER = "viewer@example.com", "builder@example.com"
TARGETS = 'region,day,"target ""A"""\nnorth,2026-01-31,10.5\nsouth,2026-02-28,20\n'


@pytest.fixture
def upload(sayso, tmp_path):
    async def upload(name, content=TARGETS, email=VIEWER, **options):
        (tmp_path / "given").write_bytes(content.encode() if isinstance(content, str) else content)
        file = Dropped.local(tmp_path / "given", name, ReadOptions(**options))
        return await take_turn(sayso, email, "", files=[file])

    return upload


def own_tables(sayso, email=VIEWER):
    return sorted(v.table.name for v in call_as(sayso, email).view.catalog.visible.values() if v.table.is_private)


@pytest.mark.parametrize(("name", "content"), [("Order.csv", TARGETS), ("1 (a).json", '{"id": 1}')], ids=range(2))
async def test_four_questions_that_need_no_model(sayso, upload, name, content):
    questions = (await upload(name, content)).reply.suggestions
    assert len(questions) == 4
    for question in questions:
        answer = await take_turn(sayso, VIEWER, question.says)
        assert answer.turn.status == "answered", answer.reply.text


async def test_an_upload_is_private_and_replaces_nothing(sayso, upload):
    orders = call_as(sayso, VIEWER).view.catalog.find("orders").table
    assert "orders alone means another table" in plain_text((await upload("orders.csv")).reply)
    await upload("../orders.csv")
    assert own_tables(sayso) == ["orders", "orders_2"]
    assert call_as(sayso, VIEWER).view.catalog.find("orders").table == orders
    assert own_tables(sayso, BUILDER) == own_tables(sayso, "admin@example.com") == []


async def test_a_viewer_drops_their_own_and_a_builder_publishes(sayso, upload):
    await upload("targets.csv")
    await upload("plan.csv", email=BUILDER)
    assert (await take_turn(sayso, VIEWER, "drop my.plan")).turn.status == "failed"
    for email, command in ((VIEWER, "drop my.targets"), (BUILDER, "publish my.plan to everyone")):
        await take_turn(sayso, email, f"approve {(await take_turn(sayso, email, command)).reply.card.id}")
    assert own_tables(sayso) == []
    assert call_as(sayso, VIEWER).view.catalog.find("plan").table.row_count == 2


async def test_undo_takes_back_every_sheet(sayso, upload):
    answer = await upload("plan.xlsx", workbook(A=[["a"], [1]], B=[["b"], [2]]))
    assert own_tables(sayso) == ["plan_a", "plan_b"]
    await take_turn(sayso, VIEWER, f"undo {answer.reply.card.id}")
    assert own_tables(sayso) == []


async def test_each_sheet_of_a_source_is_a_table_too(sayso, company):
    (company / "plan.xlsx").write_bytes(workbook(A=[["a"], [1]], B=[["b"], [2], [3]]))
    await apply_text(sayso, company, "sources: {plans: {path: plan.xlsx}}")
    catalog = call_as(sayso, "admin@example.com").view.catalog
    assert [catalog.find(name).table.row_count for name in ("plan_A", "plan_B")] == [1, 2]


async def test_with_no_buttons_the_option_is_named(upload):
    refused = await upload("days.csv", "day,n\n03/04/2026,1\n")
    assert refused.reply.text.endswith("Add --dates day-first or --dates month-first.")
    assert "is 2026-04-03" in plain_text((await upload("days.csv", "day,n\n03/04/2026,1\n", dates="day-first")).reply)


@pytest.mark.parametrize(
    ("name", "content", "complaint"),
    [
        ("big.csv", "n\n" + "1\n" * 20_000, "over the limit of 0.03 MB"),
        ("long.md", "word " * 5000, "20,000 characters"),
        ("a.docx", "x", "not named as"),
        ("about", "x", "not named as"),
        ("a.csv", "", "is empty"),
        ("a.parquet", "x", "damaged"),
    ],
    ids=range(6),
)
async def test_a_refused_file_leaves_nothing_behind(sayso, company, upload, name, content, complaint):
    await apply_text(sayso, company, "uploads: {megabytes: 0.03}")
    before = set(sayso.settings.tables_dir.iterdir())
    answer = await upload(name, content)
    assert (answer.turn.status, complaint in answer.reply.text) == ("failed", True)
    assert set(sayso.settings.tables_dir.iterdir()) == before


async def test_a_file_that_understates_its_size_is_cut_off(sayso, company):
    async def endless():
        while True:
            yield b"1\n" * 10_000

    await apply_text(sayso, company, "uploads: {megabytes: 0.1}")
    with pytest.raises(Refusal, match="over the limit"):
        await sayso.uploads.fetch(call_as(sayso, VIEWER), Dropped(Attachment("a.csv", size=5), endless))


async def test_a_turn_that_is_taken_up_again_adds_its_file_once(sayso, tmp_path):
    (tmp_path / "a.csv").write_text(TARGETS)
    turn = (await take_turn(sayso, VIEWER, "help")).turn
    for _ in range(2):
        await sayso.uploads.receive(replace(call_as(sayso, VIEWER), turn_id=turn.id), tmp_path / "a.csv", "a.csv")
    assert own_tables(sayso) == ["a"]


async def test_where_nothing_may_go_ahead_an_upload_waits_for_approval(sayso, company, upload):
    await apply_text(sayso, company, "policy: {go_ahead: []}")
    answer = await upload("targets.csv")
    assert (answer.turn.status, own_tables(sayso)) == ("waiting", [])
    await take_turn(sayso, VIEWER, f"approve {answer.reply.card.id}")
    assert own_tables(sayso) == ["targets"]
