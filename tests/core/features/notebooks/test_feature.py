import re
from dataclasses import replace

import pytest

from core.access.policy import Read
from core.actions.action import Request
from core.errors import Forbidden, NotFound, Refusal
from core.features.briefs.outline import outline_of
from core.features.briefs.shelf import by_id, store
from core.features.notebooks import feature
from tests.exporting import id_in, say
from tests.typist import call_of


async def opened(sayso, name, export_id):
    return (await sayso.runner.run(call_of(sayso, name, "read"), Request("open_brief", {"id": export_id}))).brief


@pytest.mark.parametrize(
    ("text", "arguments"),
    [
        ("export as notebook", {"format": "notebook"}),
        ("Export this as a Jupyter notebook.", {"format": "notebook"}),
        ("export this mission to dash", {"format": "dash"}),
        ("export mission m_0a1b as streamlit", {"mission": "m_0a1b", "format": "streamlit"}),
        ("export m_0a1b as a gradio app", {"mission": "m_0a1b", "format": "gradio"}),
        ("export notebook sales by region", None),
        ("exports", None),
    ],
)
def test_the_command_is_a_whole_message(sayso, text, arguments):
    assert sayso.registry.read_command(text) == (arguments and Request("export_mission", arguments))


async def test_a_colleague_runs_the_same_questions_with_their_own_access(sayso):
    questions = ("revenue last month", "sql SELECT id FROM orders WHERE region <> 'Atlantis' ORDER BY id")
    answer = await say(sayso, "viewer", *questions, "export as streamlit")
    (file,) = answer.reply.files
    assert answer.reply.code.endswith(f"\npython {file.name}")
    assert answer.reply.exposure == "asker"
    assert not re.search(rf"Atlantis|revenue|400,?000|{answer.turn.mission_id}", file.content.decode(), re.IGNORECASE)

    own, colleagues = [await opened(sayso, name, id_in(answer)) for name in ("viewer", "manager")]
    assert [each.result.rows.rows[0][0] for each in own.all_sections] == ["400000.00", 1]
    assert [each.result.rows.rows for each in colleagues.all_sections] == [(("120000.00",),), ((1,), (2,), (3,), (7,))]
    with pytest.raises(NotFound):
        await sayso.runner.run(
            call_of(sayso, "manager"), Request("export_mission", {"mission": answer.turn.mission_id})
        )


async def test_it_is_not_found_by_someone_whom_it_would_tell_too_much(sayso):
    export_id = id_in(await say(sayso, "admin", "payroll", "revenue last month", "export as dash"))
    with pytest.raises(NotFound):  # its title names payroll
        await opened(sayso, "viewer", export_id)

    export_id = id_in(await say(sayso, "admin", "revenue last month", "payroll", "export as dash"))
    partly = await opened(sayso, "viewer", export_id)
    assert (len(partly.sections), partly.notes) == (1, ("Left out: 1 part that your access does not cover.",))

    with sayso.db.begin() as tx:  # as if a model had written each part after seeing salaries
        stored = by_id(tx, export_id)
        seen = frozenset({Read.naming(call_of(sayso, "admin").view.catalog.find("salaries").table.id)})
        parts = tuple(replace(part, context=seen) for part in outline_of(stored).parts)
        store(tx, replace(stored, outline=outline_of(stored).but(parts=parts).model_dump_json()))
    with pytest.raises(NotFound):
        await opened(sayso, "viewer", export_id)


async def test_only_its_maker_lists_and_deletes_it(sayso):
    answer = await say(sayso, "viewer", "revenue last month", "export as notebook")
    export_id, mission = id_in(answer), answer.turn.mission_id
    assert id_in(await say(sayso, "viewer", f"export mission {mission} as gradio")) == export_id
    with pytest.raises(Forbidden):
        await sayso.runner.run(call_of(sayso, "viewer", "read"), Request("export_mission", {"mission": mission}))

    (fact,) = (await say(sayso, "viewer", "my exports")).reply.facts
    assert (fact.label, fact.value.endswith(export_id)) == ("Revenue last month", True)
    assert not (await say(sayso, "builder", "my exports")).reply.facts
    with pytest.raises(NotFound):
        await sayso.runner.run(call_of(sayso, "builder"), Request("delete_export", {"id": export_id}))
    with pytest.raises(Refusal, match="no brief of that name"):
        await sayso.runner.run(call_of(sayso, "viewer"), Request("share_brief", {"name": export_id}))

    await say(sayso, "viewer", f"delete export {export_id}")
    with pytest.raises(NotFound):
        await opened(sayso, "viewer", export_id)


async def test_it_says_when_there_is_nothing_or_too_much_to_export(sayso, monkeypatch):
    assert "nothing to export yet" in (await say(sayso, "viewer", "export as notebook")).reply.text
    monkeypatch.setattr(feature, "MOST_PARTS", 1)
    answer = await say(sayso, "viewer", "sql SELECT 1", "sql SELECT 2", "export as notebook")
    assert "the latest 1 of 2 results" in answer.reply.text
    assert [each.result.sql for each in (await opened(sayso, "viewer", id_in(answer))).sections] == ["SELECT 2"]


async def test_a_warning_about_a_query_comes_with_it(sayso):
    inflated = "sql SELECT sum(list_price) FROM products JOIN orders USING (product)"
    brief = await opened(sayso, "viewer", id_in(await say(sayso, "viewer", inflated, "export as notebook")))
    assert brief.sections[0].reply.findings[0].startswith("Careful:")
