"""Publishing a schedule, who then finds it, and what becomes of it as the schedule changes."""

import re

import pytest

from bots.cli.local import call_as
from core.actions.action import Request
from core.errors import Forbidden, NotFound, Refusal
from core.rendering.plain import plain_text
from core.store import schema
from scheduler.published import asks_to_run
from tests.company import WORKSPACE
from tests.world import apply_text


@pytest.fixture
def do(sayso):
    async def run(who, action, **arguments):
        return await sayso.runner.run(call_as(sayso, f"{who}@example.com"), Request(action, arguments))

    return run


async def approved(do, who, action, **arguments):
    waiting = await do(who, action, **arguments)
    await do(who, "approve", approval=waiting.approval_id)
    return waiting


async def scheduled(do, who="builder", **wish):
    await do(who, "schedule", **{"when": "every Monday at 9", "what": "revenue last month", "to": "me"} | wish)
    return re.search(r"sch_\w+", plain_text(await do(who, "list_schedules")))[0]


async def published(do, who="builder", **wish):
    schedule = await scheduled(do, who, **wish)
    await approved(do, who, "publish_schedule", schedule=schedule)
    return schedule


async def found_by(do, who):
    return [schedule.id for schedule in (await do(who, "list_published")).schedules]


@pytest.mark.parametrize(
    ("text", "runs"),
    [("", True), (" Run. ", True), ("weekly review", True), ("run Weekly review", True), ("run it for EMEA", False)],
)
def test_what_asks_for_a_run(text, runs):
    assert asks_to_run(text, "Weekly review") == runs


async def test_it_is_found_only_from_its_approval_to_its_undoing(do):
    schedule = await scheduled(do)
    waiting = await do("builder", "publish_schedule", schedule=schedule)
    for part in (
        "Anyone with a Sayso token",
        "A brief of: Revenue last month",
        "Each caller's own",
        f"/a2a/{schedule}",
    ):
        assert part in plain_text(waiting.card)
    assert not await found_by(do, "viewer")

    await do("builder", "approve", approval=waiting.approval_id)
    assert await found_by(do, "viewer") == [schedule]
    for shown in (await do("builder", "list_schedules"), await do("builder", "show_schedule", schedule=schedule)):
        assert f"Published to everyone at http://127.0.0.1:3978/a2a/{schedule}" in plain_text(shown)

    await do("builder", "undo", approval=waiting.approval_id)
    assert not await found_by(do, "viewer")


@pytest.mark.parametrize(
    "wish",
    [
        {"what": "payroll"},
        {"what": "why did payroll rise", "afresh": True},
        {"what": "what stands out in salaries", "afresh": True},
    ],
)
async def test_one_that_names_hidden_data_is_not_found(do, wish):
    schedule = await published(do, "admin", **wish)
    assert await found_by(do, "admin") == [schedule]
    assert not await found_by(do, "builder")
    for action in ("show_published", "call_published"):
        with pytest.raises(NotFound):
            await do("builder", action, schedule=schedule)


async def test_it_can_be_kept_to_a_group(do):
    schedule = await scheduled(do)
    await approved(do, "builder", "publish_schedule", schedule=schedule, group="Regional")
    assert [bool(await found_by(do, who)) for who in ("manager", "admin", "viewer")] == [True, True, False]


async def test_only_its_owner_publishes_it_and_callers_cannot_withdraw_it(do):
    schedule = await published(do)
    with pytest.raises(Forbidden, match="Only its owner"):
        await do("admin", "publish_schedule", schedule=schedule, group="staff")
    with pytest.raises(NotFound):
        await do("viewer", "unpublish_schedule", schedule=schedule)
    await do("admin", "unpublish_schedule", schedule=schedule)
    assert not await found_by(do, "viewer")


@pytest.mark.parametrize(
    ("who", "edit", "stays"),
    [
        ("builder", {"when": "every Tuesday at 8"}, True),
        ("builder", {"when": "every Tuesday at 8 London time"}, False),
        ("builder", {"what": "refunds last month"}, False),
        ("builder", {"condition": "refunds last month is above 5"}, False),
        ("admin", {}, False),
    ],
)
async def test_an_edit_says_whether_it_ends_the_publishing(do, who, edit, stays):
    schedule = await published(do)
    waiting = await approved(do, who, "schedule", schedule=schedule, **edit)
    assert ("Published: Still" if stays else "Published: No longer") in plain_text(waiting.card)
    assert bool(await found_by(do, "viewer")) == stays


async def test_a_card_from_before_an_edit_publishes_nothing(do):
    schedule = await scheduled(do)
    waiting = await do("builder", "publish_schedule", schedule=schedule)
    await approved(do, "builder", "schedule", schedule=schedule, what="refunds last month")
    with pytest.raises(Refusal, match="changed since"):
        await do("builder", "approve", approval=waiting.approval_id)
    assert not await found_by(do, "viewer")


@pytest.mark.parametrize("owner", ["{role: builder, active: false}", "{role: viewer, groups: [staff]}"])
async def test_it_goes_with_its_owner_or_their_role(do, sayso, company, owner):
    await published(do)
    await apply_text(sayso, company, f"people: {{builder@example.com: {owner}}}")
    assert not await found_by(do, "viewer")


async def test_paused_it_refuses_calls_and_deleted_it_is_gone(do):
    schedule = await published(do)
    await do("builder", "pause_schedule", schedule=schedule)
    with pytest.raises(Refusal, match="is paused"):
        await do("viewer", "call_published", schedule=schedule)
    assert "It is published" in (await approved(do, "builder", "delete_schedule", schedule=schedule)).card.text
    assert not await found_by(do, "viewer")


async def test_a_call_keeps_to_the_pinned_definitions_and_sends_nothing(do, sayso, company):
    schedule = await published(do)
    await apply_text(sayso, company, WORKSPACE.replace("sql: sum(gross),", "sql: sum(gross - refund),"))
    assert "€120,000" in (await do("manager", "call_published", schedule=schedule)).text
    with sayso.db.begin(writing=False) as tx:
        assert not tx.execute(schema.runs.select()).all()
        assert not tx.execute(schema.jobs.select()).all()


async def test_an_alert_is_judged_on_the_callers_own_data(do):
    schedule = await published(do, condition="revenue last month is above 200,000")
    assert "€400,000" in (await do("viewer", "call_published", schedule=schedule)).text
    assert "Nothing to report" in (await do("manager", "call_published", schedule=schedule)).text
