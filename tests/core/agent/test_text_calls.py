import json
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from core.agent.text_calls import Reading, TextCall, read_reply

TOOLS = {"run_sql": {"sql": {"type": "string"}, "limit": {"anyOf": [{"type": "integer"}]}}, "list_tables": {}}
SQL = "DELETE FROM orders WHERE amount < 10 AND status <> 'void'"
LIST = TextCall("list_tables", {})
FORMS = {
    "hermes": '<tool_call>\n{"name": "run_sql", "arguments": {"sql": JSON, "limit": 5}}\n</tool_call><|im_end|>',
    "qwen": "<tool_call>\n<function=run_sql>\n<parameter=sql>\nRAW\n</parameter>\n<parameter=limit>\n5\n</parameter>\n"
    "</function>\n</tool_call>",
    "qwen, no opener": "<function=run_sql><parameter=sql>RAW</parameter><parameter=limit>5</parameter></function>",
    "glm": "<tool_call>run_sql\n<arg_key>sql</arg_key>\n<arg_value>RAW</arg_value>\n"
    "<arg_key><arg_key>limit</arg_key><arg_value>5</arg_value></tool_call>",
    "llama": '{"name": "run_sql", "parameters": {"sql": JSON, "limit": "5"}}',
    "llama, tag": '<|python_tag|>{"type": "function", "name": "run_sql", "parameters": {"sql": JSON, "limit": 5}}',
    "llama, function": '<function=run_sql>{"sql": JSON, "limit": 5}</function><|eot_id|>',
    "llama 4": '<|python_start|>[run_sql(sql=JSON, limit="5")]<|python_end|><|eot|>',
    "bare list": "[run_sql(sql=JSON, limit=5)]",
    "lfm": "<|tool_call_start|>[run_sql(sql=JSON, limit=5)]<|tool_call_end|>",
    "mistral, list": '[TOOL_CALLS][{"name": "run_sql", "arguments": {"sql": JSON, "limit": 5}, "id": "k3Tq9Zb2x"}]',
    "mistral": '[TOOL_CALLS]run_sql[CALL_ID]k3Tq9Zb2x[ARGS]{"sql": JSON, "limit": 5}',
    "deepseek r1": "<｜tool▁calls▁begin｜><｜tool▁call▁begin｜>function<｜tool▁sep｜>run_sql\n```json\n"
    '{"sql": JSON, "limit": 5}\n```<｜tool▁call▁end｜><｜tool▁calls▁end｜>',
    "deepseek 3.1": '<｜tool▁call▁begin｜>run_sql<｜tool▁sep｜>{"sql": JSON, "limit": 5}<｜tool▁call▁end｜>',
    "dsml": '<｜DSML｜ calls><｜DSML｜ invoke name="run_sql"><｜DSML｜ parameter name="sql" string="true">RAW'
    '</｜DSML｜ parameter><｜DSML｜ parameter name="limit" string="false">5</｜DSML｜ parameter></｜DSML｜ invoke>',
}
MARKUP = r"</?think>|</?tool_call>|<\|\w+\|>|<function=|</?arg_|\[TOOL_CALLS\]"


def written(form, sql):
    return FORMS[form].replace("JSON", json.dumps(sql)).replace("RAW", sql)


def ran(sql, **more):
    return TextCall("run_sql", {"sql": sql, **more})


@pytest.mark.parametrize("form", FORMS)
def test_each_format_is_read_after_any_reasoning_and_markers_in_arguments_are_data(form):
    for sql in SQL, "2026", "SELECT '</think> <think> <tool_call> [TOOL_CALLS]'\nFROM t":
        for before in "", "<think>Use <tool_call>.</think>\n", "I need a <tool_call> here.</think>", "[THINK]a[/THINK]":
            assert read_reply(before + written(form, sql), TOOLS) == Reading("", (ran(sql, limit=5),))


@pytest.mark.parametrize("form", FORMS)
def test_a_call_cut_off_anywhere_is_never_completed(form):
    whole = written(form, SQL)
    for length in range(len(whole)):
        reading = read_reply(whole[:length], TOOLS)
        assert all(call.arguments in (None, {"sql": SQL, "limit": 5}) for call in reading.calls)
        assert "DELETE" not in reading.text
        assert not re.search(MARKUP, reading.text)


@pytest.mark.parametrize(
    ("reply", "text", "calls"),
    [
        ("Revenue < 10 [roughly].", "Revenue < 10 [roughly].", []),
        ('{"name": "Tent", "price": 5}', '{"name": "Tent", "price": 5}', []),
        ("Try [list_tables()] next.", "Try [list_tables()] next.", []),
        ("Done.<think>and <tool_call>list_tables</tool_call>", "Done.", []),
        ("<tool_call>list_tables</tool_call></think>No.", "No.", []),
        ("Looking.<tool_call>list_tables</tool_call><tool_call>list_tables</tool_call>", "Looking.", [LIST, LIST]),
        ("<tool_call>list_tables</tool_call><tool_response>42</tool_response>It is 42.", "", [LIST]),
        ('{"name": "list_tables"}; {"name": "run_sql", "arguments": {"sql": "a"}}', "", [LIST, ran("a")]),
        ("[list_tables(), run_sql(sql='r = 'EMEA'', limit=05)]", "", [LIST, ran("r = 'EMEA'", limit=5)]),
        ("[run_sql(sql='a = '' AND b')]", "", [ran("a = '' AND b")]),
        ("[run_sql(sql='SELECT 1\nFROM t', limit=null)]", "", [ran("SELECT 1\nFROM t", limit=None)]),
        ("<|tool_call_start|>[list_tables()]<|tool_call_end|>[list_tables()]<|tool_call_end|>Hm", "Hm", [LIST]),
        ("[run_sql(sql=open('x').read())]", "", [TextCall("run_sql", None)]),
        ("<|python_tag|>import os", "", [TextCall("unreadable_call", None)]),
    ],
)
def test_replies(reply, text, calls):
    assert read_reply(reply, TOOLS) == Reading(text, tuple(calls))


PIECES = sorted({piece for form in FORMS.values() for piece in re.split(r"(<[^>]*>|\[\w+\]|[{}\[\]()])", form)})


@settings(derandomize=True, deadline=None, database=None, max_examples=500)
@given(
    st.lists(st.sampled_from([*PIECES, "<think>", "</think>", "<tool_", "call>"]) | st.text(max_size=3), max_size=14)
)
def test_any_jumble_is_read_without_failing_or_leaving_markup(pieces):
    assert not re.search(MARKUP, read_reply("".join(pieces), TOOLS).text)


@settings(derandomize=True, deadline=None, database=None, max_examples=300)
@given(st.sampled_from([form for form in FORMS if "JSON" in FORMS[form]]), st.text("ab é'\"\\\n\r,=()[]{}<>|;"))
def test_any_string_comes_back_as_it_was_written(form, sql):
    assert read_reply(written(form, sql), TOOLS) == Reading("", (ran(sql, limit=5),))


LOOPS = {
    "blank lines": ("<think>a</think>" + "\n" * 300_000, []),
    "spaces after a call": ('{"name": "list_tables"}' + " " * 300_000 + "?", [TextCall("list_tables", None)]),
    "half markers": ("<｜" * 30_000, []),
    "nested markers": ("</" * 30_000 + "s>" * 30_000, []),
    "broken calls": ("</think>[run_sql(sql=5)]" * 20_000, [TextCall("run_sql", None)]),
    "many strings": ("[run_sql(sql=[" + "'é'," * 20_000 + "])]", [ran(["é"] * 20_000)]),
}


@pytest.mark.parametrize(("reply", "calls"), LOOPS.values(), ids=LOOPS)
def test_a_model_caught_in_a_loop_is_read_in_few_passes(reply, calls):
    """At these sizes, a pass for each repeat would take minutes."""
    assert read_reply(reply, TOOLS) == Reading("", tuple(calls))
