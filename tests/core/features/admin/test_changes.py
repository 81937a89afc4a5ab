"""An admin's change in chat: shown first, out of date if overtaken, and undone exactly."""

import re

import pytest

from core.errors import Refusal
from core.features.admin.change import Access
from core.store import schema
from core.workspace.apply import State
from tests.company import WORKSPACE
from tests.fakes.model import call
from tests.typist import Typist
from tests.world import apply_text


def access(sayso):
    with sayso.db.begin(writing=False) as tx:
        return Access.of(State.load(tx))


@pytest.mark.parametrize(
    ("command", "shown"),
    [
        (
            "user add New@example.com role=Builder groups=staff, ops shop=007",
            "[ops, staff], attributes: {shop: ['007']}",
        ),
        ("user set manager@example.com regions=EMEA, North America", "regions: [EMEA, North America]"),
        ("user set manager@example.com regions=", "+ people: manager@example.com = {role: viewer, groups: [regional]}"),
        ("disable viewer@example.com", "active: false"),
        ("user remove viewer@example.com", "- people: viewer@example.com"),
        ("group add sales team viewer@example.com, manager@example.com", "+ groups: sales team"),
        ("group remove staff viewer@example.com", "+ people: viewer@example.com = {role: viewer}"),
        ("group remove staff", "- grants: {to: staff, tables: [orders]}"),
        (
            "grant add salaries to staff mask annual_pay=null rows team = ‘Sales’",
            "rows: team = 'Sales', masks: {annual_pay: 'null'}",
        ),
        ("grant add products to regional rows list_price < 100", "to everyone, also applies"),
        ("grant revoke orders, customers from regional", "- grants: {to: regional, tables: [customers]"),
        ("channel set slack:C0123 to staff", "Whoever joins it later can read them"),
        ("policy set keep_missions_days 90", "older than 90 days is deleted"),
        ("policy set share off", "+ policy: share = false"),
    ],
)
async def test_a_change_is_shown_then_made_then_undone(sayso, admin, command, shown):
    await admin.says("autonomy change go ahead")
    before = access(sayso)
    assert shown in await admin.says(command)
    approval = admin.answer.reply.card.id
    assert access(sayso) == before

    assert "Approved" in await admin.says(f"approve {approval}")
    assert access(sayso) != before
    assert "Undone" in await admin.says("undo")
    assert access(sayso) == before


@pytest.mark.parametrize(
    ("command", "why"),
    [
        ("user set admin@example.com role=viewer", "no active admin"),
        ("user disable admin@example.com", "no active admin"),
        ("user remove admin@example.com", "no active admin"),
        ("user add viewer@example.com", "has an account already"),
        ("user set nobody@example.com role=admin", "no account for nobody@example.com"),
        ("user set viewer@example.com role=boss", "'viewer', 'builder' or 'admin'"),
        ("user set viewer@example.com builder", "name=value"),
        ("user set manager@example.com regions=true", "does not fit the column region"),
        ("user enable viewer@example.com", "nothing to change"),
        ("group remove everyone", "cannot be changed"),
        ("grant add orders to staf", "group named staf"),
        ("grant add orders to staff rows territory IN :regions", "territory"),
        ("grant add orders to staff mask email=redact", "no column email"),
        ("grant add salaries to staff rows team = 'Sales' mask annual_pay=redact", "mask"),
        ("grant revoke orders from viewer@example.com", "No grant gives orders"),
        ("channel set here staff", "not a channel"),
        ("channel set general staff", "named by its id"),
        ("policy set who sales", "group named sales"),
        ("policy set tools_off run_sqll", "closest are run_sql"),
        ("policy set tools_off set_policy", "cannot be switched off"),
        ("policy set tools_off approve", "cannot be switched off"),
        ("policy set keep_missions_days 0", "greater than or equal to 1"),
        ("policy set colour blue", "has no colour"),
    ],
)
async def test_a_mistake_is_refused_with_its_cause(admin, command, why):
    assert why in await admin.says(command)
    assert admin.answer.turn.status == "failed"


@pytest.mark.parametrize(
    "text", ["users", "status of orders", "grant spend to date", "group by region", "policy renewals", "user growth"]
)
def test_a_question_is_no_command(sayso, text):
    assert sayso.registry.read_command(text) is None


async def test_only_a_change_to_what_it_touches_makes_a_card_out_of_date(sayso, admin):
    overtaken = await admin.asks_for("user set viewer@example.com role=builder")
    untouched = await admin.asks_for("grant add salaries to regional")
    orphaned = await admin.asks_for("grant add salaries to builder@example.com")
    first = await admin.gets("user set viewer@example.com groups=regional")
    await admin.gets("user remove builder@example.com")

    assert "changed viewer@example.com meanwhile" in await admin.says(f"approve {overtaken}")
    assert "Out of date" in await admin.says(f"approve {orphaned}")
    assert "Approved" in await admin.says(f"approve {untouched}")
    await admin.gets("disable viewer@example.com")
    assert "meanwhile" in await admin.says(f"undo {first}")


async def test_two_admins_cannot_both_step_down(sayso, admin):
    await admin.gets("user set builder@example.com role=admin")
    assert "your own account" in await admin.says("disable admin@example.com")
    waiting = await admin.asks_for("user set admin@example.com role=viewer")
    await Typist(sayso, "builder").gets("user set builder@example.com role=viewer")

    assert "no active admin" in await admin.says(f"approve {waiting}")


async def test_apply_does_not_overwrite_a_change_made_in_chat(sayso, admin, company):
    await apply_text(sayso, company, WORKSPACE)
    await admin.gets("grant revoke customers from staff")
    with pytest.raises(Refusal, match="changed elsewhere"):
        await apply_text(sayso, company, WORKSPACE)


async def test_this_channel_gets_its_audience_and_the_card_goes_privately(world):
    admin, viewer = world.linked("admin"), world.linked("viewer")
    channel = world.chat.add_channel("sales", [admin, viewer])
    neutral, card = await world.ask_in(channel, admin, "channel set this channel staff")
    assert "staff" not in neutral.text
    await world.press(admin, card, "Approve")

    posted, _ = await world.ask_in(channel, viewer, "sql select sum(gross) from orders")
    assert "410,000" in posted.text


async def test_the_agent_asks_first_and_keeps_what_it_learns_out_of_channels(world):
    admin = world.linked("admin")
    world.model.will(call("administer", command="user set viewer@example.com role=builder", final=True))
    card = await world.ask(admin, "make the viewer a builder")
    assert card.buttons.keys() == {"Approve", "Decline"}

    world.model.will(call("administer", command="access manager@example.com"), "The manager looks after EMEA.")
    posted, direct = await world.ask_in(world.chat.add_channel("general", [admin]), admin, "what does the manager see?")
    assert ("EMEA" in posted.text, "EMEA" in direct.text) == (False, True)


async def test_a_link_code_goes_privately_and_never_to_the_model(world):
    admin, newcomer = world.linked("admin"), world.chat.add_person("newcomer")
    world.model.will(call("administer", command="link code viewer@example.com"), "Send it yourself.", "Hello.")
    await world.ask(admin, "get me a code for the viewer")
    assert not world.rows(schema.link_codes)

    posted, direct = await world.ask_in(
        world.chat.add_channel("general", [admin]), admin, "link code viewer@example.com"
    )
    code = re.search(r"link ([A-Z0-9-]{14})", direct.text)[1]
    await world.ask(admin, "and what did you just tell me?")
    assert code not in f"{posted.text} {world.model.prompts} {world.rows(schema.audit)} {world.rows(schema.turns)}"
    assert "linked as viewer@example.com" in (await world.ask(newcomer, f"link {code}")).text
