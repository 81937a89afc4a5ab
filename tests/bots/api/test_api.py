"""/api/v1, called over HTTP as a program would."""

import asyncio
import base64
import csv
import io
from datetime import timedelta

import pytest

from core.store import schema
from tests.fakes.chat import until
from tests.fakes.model import call
from tests.program import Program

BY_REGION = "revenue by region in December 2026"
PNG = b"\x89PNG"


@pytest.fixture
def rate_limits():
    return False


async def test_a_mission_holds_the_first_rows_of_each_result(world):
    viewer = Program.of(world, "viewer", "read")
    for rows, sent, next_ in [(0, 0, None), (100, 100, None), (101, 100, 100)]:
        answer = await viewer.ask(f"sql SELECT n, '],[\"é', n / 4, NULL FROM range({rows}) AS t(n) ORDER BY 1")
        (result,) = (await viewer.get(f"/missions/{answer['mission']}")).json["turns"][0]["results"]
        assert result["rows"] == answer["results"][0]["rows"][:sent]
        assert (len(result["rows"]), result["row_count"], result.get("next")) == (sent, rows, next_)


async def test_a_mission_is_asked_carried_on_listed_and_fetched_in_each_form(world):
    viewer = Program.of(world, "viewer", "read")

    answer = await viewer.ask(BY_REGION)
    (result,) = answer["results"]
    assert answer.keys() == {"mission", "status", "text", "verified", "model_calls", "results"}
    assert (answer["status"], answer["verified"], answer["model_calls"]) == ("answered", True, 0)
    assert result["rows"] == [["AMER", "200000.00"], ["EMEA", "120000.00"], ["APAC", "80000.00"]]
    assert (result["sources"], result["types"]) == (["orders"], ["text", "decimal"])
    assert (await viewer.get(result["chart"].removeprefix("/api/v1"))).body.startswith(PNG)
    sheet = await viewer.get(f"/results/{result['id']}/csv")
    assert list(csv.reader(io.StringIO(sheet.body.decode("utf-8-sig"))))[1:] == result["rows"]
    page = (await viewer.get(f"/results/{result['id']}", limit=1, offset=1)).json
    assert (page["rows"], page["row_count"], page["truncated"], page["next"]) == ([result["rows"][1]], 3, True, 2)

    later = await viewer.ask("only EMEA", answer["mission"], full=True)
    assert later["results"][0]["rows"] == [["EMEA", "120000.00"]]
    assert "120,000" in later["display"]["text"]
    second = await viewer.ask("orders by region", full=True)
    assert base64.b64decode(second["files"][0]["content"]).startswith(PNG)

    first, rest = [(await viewer.get("/missions", limit=1, offset=n)).json for n in (0, 1)]
    assert {first["items"][0]["id"], rest["items"][0]["id"]} == {answer["mission"], second["mission"]}
    assert (first["next"], rest["next"]) == (1, None)
    turns = (await viewer.get(f"/missions/{answer['mission']}")).json["turns"]
    assert [(turn["question"], turn["text"]) for turn in turns] == [
        ("only EMEA", later["text"]),
        (BY_REGION, answer["text"]),
    ]


async def test_what_is_another_persons_reads_like_what_does_not_exist(world):
    builder, admin = Program.of(world, "builder"), Program.of(world, "admin", "approve")
    viewer = Program.of(world, "viewer", "approve")
    answer = await builder.ask(BY_REGION)
    await builder.act("run_sql", sql="CREATE TABLE my.t AS FROM orders")
    approval = (await builder.act("run_sql", sql="DELETE FROM my.t")).json["approval"]

    async def attempts(program, mission, result):
        return [
            *[await program.get(f"/missions/{mission}{rest}") for rest in ("", "/events")],
            *[await program.get(f"/results/{result}{rest}") for rest in ("", "/csv", "/png")],
            await program.post(f"/missions/{mission}/turns", text="only EMEA"),
            await program.request("POST", f"/actions/stop?mission={mission}"),
            await program.request("POST", f"/uploads?name=a.csv&mission={mission}", data=b"a\n1\n"),
            await program.act("delete_mission", mission=mission),
        ]

    theirs = await attempts(admin, answer["mission"], answer["results"][0]["id"])
    nobodys = await attempts(admin, "m_0", "r_0")
    assert {got.error for got in theirs} == {(404, "not_found")}
    assert [got.body.replace(answer["mission"].encode(), b"m_0") for got in theirs] == [got.body for got in nobodys]
    for action in ("approve", "decline", "undo", "show_approval"):
        assert (await viewer.act(action, approval=approval)).error == (404, "not_found")


async def test_an_old_answer_is_withheld_once_access_no_longer_covers_it(world):
    viewer = Program.of(world, "viewer")
    answer = await viewer.ask(BY_REGION)

    await world.apply("people: {viewer@example.com: {role: viewer, groups: [regional], attributes: {regions: [EMEA]}}}")

    got = await viewer.get(f"/missions/{answer['mission']}", full="true")
    assert b"AMER" not in got.body
    assert "no longer covers" in got.json["turns"][0]["text"]
    assert b"AMER" not in (await viewer.get(f"/missions/{answer['mission']}/events")).body
    assert (await viewer.get(f"/results/{answer['results'][0]['id']}")).error == (422, "refused")


async def test_a_token_cannot_approve_its_own_change_unless_given_that_right(world):
    person, agent = world.linked("builder"), Program.of(world, "builder")
    await agent.act("run_sql", sql="CREATE TABLE my.t AS FROM orders")

    async with world.watching(person) as told:
        held = await agent.ask("sql DELETE FROM my.t WHERE status = 'CANCELED'", full=True)
    assert (held["status"], held["display"]["offers"]) == ("waiting", [])
    for action in ("approve", "decline", "undo"):
        assert (await agent.act(action, approval=held["approval"])).error == (403, "forbidden")
    assert (await agent.ask(f"approve {held['approval']}"))["status"] == "failed"
    assert (await agent.act("autonomy", kind="change", setting="go ahead")).error == (403, "forbidden")
    assert (await Program.of(world, "admin").act("link_code", email="admin@example.com")).error == (403, "forbidden")
    assert (await agent.act("autonomy", kind="create", setting="ask me")).status == 200
    assert (await agent.act("run_sql", sql="SELECT count(*) FROM my.t")).json["result"]["rows"] == [[8]]

    assert "Asked for by a program" in told[0].text
    await world.press(person, told[0], "Approve")
    assert (await agent.act("run_sql", sql="SELECT count(*) FROM my.t")).json["result"]["rows"] == [[7]]


async def test_an_approval_through_the_api_carries_its_mission_on(world):
    builder = Program.of(world, "builder", "approve")
    await builder.act("run_sql", sql="CREATE TABLE my.t AS FROM orders")
    world.model.will(call("change_data", sql="DELETE FROM my.t WHERE id = 1"), "It is done.")

    held = await builder.ask("delete order one from t, then tell me")
    given = (await builder.act("approve", approval=held["approval"])).json

    assert given["text"].startswith("Approved by builder@example.com")
    assert (given["answer"]["mission"], given["answer"]["text"][:11]) == (held["mission"], "It is done.")


async def test_a_read_only_token_changes_nothing(world):
    reader = Program.of(world, "builder", "read")
    mission = (await reader.ask(BY_REGION))["mission"]
    world.model.will(call("change_data", sql="CREATE TABLE my.t AS FROM orders"), "I could not.")

    refused = [
        await reader.act("run_sql", sql="CREATE TABLE my.t AS FROM orders"),
        await reader.act("delete_mission", mission=mission),
        await reader.act("autonomy", kind="create", setting="ask me"),
        await reader.request("POST", "/uploads?name=a.csv", data=b"a\n1\n"),
    ]
    await reader.ask("make me a copy of the orders table")

    assert {got.error for got in refused} == {(403, "forbidden")}
    assert not world.rows(schema.approvals)
    assert {each["rights"] for each in (await reader.get("/actions")).json["items"]} == {"read"}


async def test_a_token_is_hashed_and_fails_at_once_when_revoked_expired_or_its_person_leaves(world):
    revoked, expiring, leaving = (
        Program.of(world, "viewer"),
        Program.of(world, "viewer", days=1),
        Program.of(world, "manager"),
    )
    person, token_id = world.linked("viewer"), (await revoked.get("/me")).json["token"]
    assert not any(revoked.token.encode() in path.read_bytes() for path in world.settings.home.glob("state.db*"))

    assert token_id in (await world.ask(person, "tokens")).text
    assert (await leaving.act("revoke_token", token=token_id)).error == (404, "not_found")
    await world.ask(person, f"revoke {token_id}")
    assert (await expiring.get("/me")).status == 200
    world.now += timedelta(days=1)
    admin = Program.of(world, "admin", "approve")
    held = (await admin.act("disable_user", email="manager@example.com")).json
    assert "Revoked the token" in (await admin.act("approve", approval=held["approval"])).json["text"]

    for program in (revoked, expiring, leaving, Program(world), Program(world, "sayso_wrong")):
        got = await program.get("/missions")
        assert (got.error, got.headers["WWW-Authenticate"]) == ((401, "unauthorised"), "Bearer")
    assert "Revoke it" in (await world.ask(person, f"here is my {admin.token}")).text


async def test_progress_streams_and_an_answer_outlives_a_restart(world):
    viewer, release = Program.of(world, "viewer"), asyncio.Event()
    sse = {"Accept": "text/event-stream"}
    events = (await viewer.request("POST", "/missions", sse, json={"text": BY_REGION})).events
    assert {name for name, _ in events[:-1]} == {"progress"}
    assert "Drawing" in [data["stage"] for _, data in events[:-1]]
    assert (events[-1][0], events[-1][1]["status"]) == ("answer", "answered")

    async def slowly(_request):
        await release.wait()
        return "Too late."

    world.model.will(slowly)
    begun = await viewer.ask("how many orders are there, all told?", wait=False)
    queued = await viewer.ask(BY_REGION, begun["mission"], wait=False)
    await until(lambda: world.model.requests)
    assert (begun["status"], queued["status"]) == ("running", "running")
    assert [turn["status"] for turn in (await viewer.get(f"/missions/{begun['mission']}")).json["turns"]] == [
        "running"
    ] * 2
    world.model.will(call("run_sql", sql="SELECT count(*) AS n FROM orders", final=True))
    await world.start()
    release.set()

    assert (await viewer.get(f"/missions/{begun['mission']}/events")).events[-1][1]["verified"]
    assert (await viewer.get(f"/missions/{begun['mission']}")).json["turns"][1]["results"][0]["rows"] == [[8]]


async def test_an_upload_becomes_a_private_table(world):
    viewer = Program.of(world, "viewer")
    await world.apply("uploads: {megabytes: 2}")
    dated = "day;amount\n03/04/2026;1,5\n".encode("cp1252")

    assert (await viewer.request("POST", "/uploads?name=plan.csv", data=dated)).error == (422, "refused")
    taken = await viewer.request("POST", "/uploads?name=plan.csv&dates=day-first", data=dated + dated[11:] * 90_000)
    assert taken.json["status"] == "answered"
    asked = await viewer.act("run_sql", sql="SELECT DISTINCT * FROM plan")
    assert asked.json["result"]["rows"] == [["2026-04-03", "1.5"]]
    assert (await Program.of(world, "manager").act("run_sql", sql="FROM plan")).error == (422, "refused")
    assert (await viewer.request("POST", "/uploads?name=big.csv", data=io.BytesIO(b"1\n" * 10**6 + b"1"))).error == (
        413,
        "too_large",
    )


async def test_every_error_has_one_shape_and_limits_hold(world):
    await world.start(SAYSO_REQUESTS_PER_MINUTE="8")
    viewer = Program.of(world, "viewer")

    assert [
        got.error
        for got in (
            await viewer.post("/missions", txt="revenue"),
            await viewer.request("POST", "/missions", data=b"{not json"),
            await viewer.request("POST", "/missions", data=io.BytesIO(b" " * 2**21)),
            await viewer.get("/missions", limit=101),
            await viewer.get("/nowhere"),
            await viewer.request("PUT", "/missions"),
            await viewer.act("no_such_action"),
            await viewer.act("list_users"),
            await viewer.act("run_sql", sql="FROM salaries"),
        )
    ] == [
        (400, "invalid"),
        (400, "invalid"),
        (413, "too_large"),
        (400, "invalid"),
        (404, "not_found"),
        (405, "wrong_method"),
        (404, "not_found"),
        (403, "forbidden"),
        (422, "refused"),
    ]
    slowed = [await viewer.get("/me") for _ in range(4)][-1]
    assert slowed.error == (429, "too_many")
    assert int(slowed.headers["Retry-After"]) > 0

    await world.apply("policy: {ways: [slack, cli]}")
    assert (await Program.of(world, "manager").get("/missions")).error == (403, "forbidden")
    assert (await Program.of(world, "manager", way="cli").get("/missions")).status == 200
