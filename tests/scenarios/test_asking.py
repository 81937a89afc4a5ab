"""Plain questions, their follow-ups, buttons and commands. None of it needs a model."""

import csv
import io

import openpyxl
import pytest

from core.store import schema

QUESTION = "gross revenue by region last month as a bar chart"


def rows_of(reply):
    (content,) = reply.files.values()
    return list(csv.reader(io.StringIO(content.decode("utf-8-sig"))))


async def test_a_chart_and_its_follow_ups(world):
    viewer = world.linked("viewer")

    first = await world.ask(viewer, QUESTION)
    for part in ("1 to 31 December 2026", "€400,000", "Verified metric: revenue", "From orders"):
        assert part in first.text
    assert {"Show SQL", "Steps", "CSV", "Pie chart"} <= first.buttons.keys()
    assert {"Break it down by week", "By product"} <= first.buttons.keys()

    assert "Pie chart" in (await world.ask(viewer, "make it a pie")).alt

    weekly = await world.ask(viewer, "only emea, by week")
    assert "€120,000" in weekly.text
    assert "week of 28 December 2026 are only partly covered" in weekly.text
    weeks = {row[0]: float(row[-1] or 0) for row in rows_of(await world.press(viewer, weekly, "CSV"))[1:]}
    assert (sum(weeks.values()), max(weeks, key=weeks.get)) == (120_000, "2026-11-30")

    assert "week of 30 November 2026, at €70,000" in (await world.ask(viewer, "which week was best?")).text
    assert not world.model.requests


async def test_buttons_show_the_sql_the_steps_and_another_chart(world):
    viewer = world.linked("viewer")
    answer = await world.ask(viewer, QUESTION)
    (result,) = world.rows(schema.results)

    assert "2026-12-01" in (await world.press(viewer, answer, "Show SQL")).text
    assert "3 rows" in (await world.press(viewer, answer, "Steps")).text
    assert "Pie chart" in (await world.press(viewer, answer, "Pie chart")).alt
    assert [row.id for row in world.rows(schema.results)] == [result.id]


async def test_a_follow_up_button_is_about_the_answer_it_is_under(world):
    viewer = world.linked("viewer")
    answer = await world.ask(viewer, QUESTION)
    await world.ask(viewer, "refunds in 2026")

    by_something_else = next(label for label in answer.buttons if " by " in f" {label.lower()}")
    assert "€400,000" in (await world.press(viewer, answer, by_something_else)).text


async def test_new_forgets_the_last_question(world):
    await world.start(model=False)
    viewer = world.linked("viewer")
    await world.ask(viewer, QUESTION)
    await world.ask(viewer, "new")

    assert "No model is set up" in (await world.ask(viewer, "make it a pie")).text


@pytest.mark.parametrize("name", ["viewer", "manager"])
async def test_the_sample_questions_all_have_answers(world, name):
    await world.start(model=False)
    person = world.linked(name)
    offered = await world.ask(person, "who are our best customers?")

    assert offered.buttons.keys() < (await world.ask(person, "help")).buttons.keys()
    assert len(offered.buttons) == 4
    for question in offered.buttons:
        assert "Verified metric" in (await world.press(person, offered, question)).text


async def test_commands_show_only_what_was_granted(world):
    manager = world.linked("manager")
    commands = ("help", "tables", "metrics", "search pay", "describe orders", "whoami")
    replies = {command: (await world.ask(manager, command)).text for command in commands}

    assert "refund_rate" in replies["metrics"]
    assert "Before refunds." in replies["describe orders"]
    assert "EMEA" in replies["whoami"]
    for hidden in ("salaries", "payroll", "AMER", "8 rows"):
        assert hidden not in " ".join(replies.values())
    hidden, missing = [(await world.ask(manager, f"describe {name}")).text for name in ("salaries", "bonuses")]
    assert hidden.replace("salaries", "bonuses") == missing


async def test_masks_and_filters_hold_for_sql(world):
    viewer, manager = world.linked("viewer"), world.linked("manager")

    masked = await world.ask(viewer, "sql select name, email from customers where id < 9")
    assert "Masked: email" in masked.text
    assert "@" not in masked.text + str(rows_of(masked))
    assert "Count: 0" in (await world.ask(viewer, "sql select count(*) from customers where email like 'a%'")).text

    shadowing = "sql with orders as (select * from main.orders) select distinct region from orders"
    assert rows_of(await world.press(manager, await world.ask(manager, shadowing), "CSV")) == [["region"], ["EMEA"]]

    path = world.folder / "data" / "salaries.csv"
    assert "987654" not in (await world.ask(manager, f"sql from read_csv('{path}')")).text


async def test_awkward_cells_stay_text_in_chat_and_in_files(world):
    admin = world.linked("admin")
    reply = await world.ask(admin, "sql select name, postcode, -47 as amount from customers order by id")

    assert "<!here> & Co" in reply.text
    assert rows_of(reply)[1] == ["Müller GmbH", "01067", "-47"]
    assert not rows_of(reply)[3][0].startswith("=")

    (workbook,) = (await world.ask(admin, "as xlsx")).files.values()
    name, postcode, amount = openpyxl.load_workbook(io.BytesIO(workbook)).active[4]
    assert (name.value, name.data_type, postcode.value, amount.value) == ("=1+1", "s", "02134", -47)


async def test_a_plain_question_can_ask_for_a_workbook(world):
    reply = await world.ask(world.linked("viewer"), "revenue by region as xlsx")

    assert [name.rpartition(".")[2] for name in reply.files] == ["xlsx"]


async def test_a_result_is_closed_once_its_grant_is_gone(world):
    viewer = world.linked("viewer")
    answer = await world.ask(viewer, QUESTION)
    await world.apply("grants: [{to: everyone, tables: [products]}]")

    for label in ("CSV", "Show SQL", "Steps", "Pie chart"):
        refused = await world.press(viewer, answer, label)
        assert "does not cover" in refused.text
        assert not (refused.files or refused.image)


async def test_each_action_is_audited(world):
    manager = world.linked("manager")
    await world.ask(manager, QUESTION)
    await world.ask(manager, "sql from salaries")

    done, refused = [row for row in world.rows(schema.audit) if row.account_id]
    origin = f"{world.chat.name}:direct"
    assert (done.who, done.origin, done.by_agent, done.outcome) == ("manager@example.com", origin, False, "done")
    assert "sum(" in done.sql.lower()
    assert "region IN :regions" in done.footprint
    assert (refused.action, refused.sql, refused.outcome) == ("run_sql", "from salaries", "refused")
