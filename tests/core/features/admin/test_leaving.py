"""However a person is disabled, all that they had going ends with it."""

import asyncio

import pytest

from core.features.admin.people import DisableUser, EnableUser
from core.linking.accounts import account_named
from core.linking.codes import issue_code
from core.store import schema
from tests.company import WORKSPACE
from tests.fakes.chat import until
from tests.typist import Typist

EMAIL = "builder@example.com"


async def in_chat(world, admin, _builder):
    card = await world.ask(admin, f"user disable {EMAIL}")
    await world.press(admin, card, "Approve")
    return world.chat.direct(admin)[-1].text


async def by_the_operator(world, *_):
    return str((await world.sayso.direct_changes.make("disable_user", DisableUser(email=EMAIL), "operator")).notes)


async def by_apply(world, *_):
    return str((await world.apply(f"people: {{{EMAIL}: {{role: builder, active: false}}}}")).notes)


async def by_pruning(world, *_):
    without = "\n".join(line for line in WORKSPACE.splitlines() if EMAIL not in line)
    return str((await world.apply(without, prune=True)).notes)


async def in_slack(world, admin, builder):
    await world.chat.event({"type": "user_change", "user": world.chat.api.users[builder] | {"deleted": True}})
    assert [job for job in world.rows(schema.jobs) if job.kind == "deactivation"]
    return (await until(lambda: world.chat.direct(admin)))[-1].text


@pytest.mark.parametrize("disable", [in_chat, by_the_operator, by_apply, by_pruning, in_slack])
async def test_every_route_ends_everything(world, disable):
    admin, builder = world.linked("admin"), world.linked("builder")
    await world.ask(builder, "autonomy create ask me")
    card = await world.ask(builder, "sql CREATE TABLE my.copy AS FROM products")
    with world.sayso.db.begin() as tx:
        issue_code(tx, account_named(tx, EMAIL), world.now)
        tx.execute(
            schema.own_keys.insert().values(account_id=account_named(tx, EMAIL).id, destination="", sealed_key=b"")
        )
    world.sayso.departures.register(lambda _tx, account: [f"Took back the badge of a {account.role}"])
    model_may_answer = asyncio.Event()
    world.model.will(lambda _: model_may_answer.wait())
    terminal = Typist(world.sayso, "builder")
    running = asyncio.create_task(terminal.says("a long question"))
    await until(lambda: world.model.requests)

    told = await disable(world, admin, builder)
    assert await running == "Stopped."
    model_may_answer.set()
    for ended in ("Cancelled the approval ap_", "Stopped the mission m_", "their link code", "badge of a builder"):
        assert ended in told
    await world.settled()
    assert world.rows(schema.link_codes) == world.rows(schema.own_keys) == []
    assert world.rows(schema.approvals)[0].state == "cancelled"
    assert "Cancelled" in next(seen for seen in world.chat.direct(builder) if seen.id == card.id).text
    await world.press(builder, card, "Approve")
    assert "490" not in (await world.ask(builder, "sql select sum(list_price) from products")).text
    assert len(world.rows(schema.tables)) == 4


async def test_a_deactivation_that_was_missed_is_noticed_and_enabling_sticks(world):
    viewer, builder = world.linked("viewer"), world.linked("builder")
    await Typist(world.sayso, "builder").says("autonomy create ask me")
    approval = await Typist(world.sayso, "builder").asks_for("sql CREATE TABLE my.copy AS FROM products")
    world.chat.api.users[builder]["deleted"] = True
    channel = world.chat.add_channel("data", [viewer, builder], private=True)

    def active():
        return next(row.active for row in world.rows(schema.accounts) if row.email == EMAIL)

    await world.ask_in(channel, viewer, "sql select count(*) from products")
    assert not active()
    await world.sayso.direct_changes.make("enable_user", EnableUser(email=EMAIL), "operator")
    await world.start()
    await world.ask_in(channel, viewer, "sql select count(*) from products")
    assert active()
    assert "Cancelled" in await Typist(world.sayso, "builder").says(f"approve {approval}")


async def test_undoing_a_removal_links_the_person_again_but_a_new_account_inherits_nothing(world):
    admin, viewer = Typist(world.sayso, "admin"), world.linked("viewer")
    await admin.gets("grant add salaries to viewer@example.com")
    await admin.gets("user remove viewer@example.com")
    await admin.says("undo")
    assert "salaries" in (await world.ask(viewer, "tables")).text

    await admin.gets("user remove viewer@example.com")
    await admin.gets("user add viewer@example.com")
    report = await admin.says("access viewer@example.com")
    assert ("salaries" in report, "not linked" in report) == (False, True)
