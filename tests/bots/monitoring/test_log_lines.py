import ast
import asyncio
import json
import logging
import sqlite3
from pathlib import Path

import duckdb
import pytest
from pydantic import TypeAdapter

from bots.monitoring.log_lines import OUR_PACKAGES, JsonLines, Readable
from core.causes import statement_at
from core.errors import Refusal
from core.logs import Harmless, tag
from core.store.dispatcher import TryLater

SECRET = "zebra" + "4711"
ours, theirs = logging.getLogger("core.example"), logging.getLogger("library")


@pytest.fixture
def line(caplog):
    def last():
        record = caplog.records[-1]
        assert SECRET not in JsonLines().format(record) + Readable().format(record)
        return json.loads(JsonLines().format(record))

    return last


def test_only_marked_text_numbers_and_our_own_setbacks_fill_a_message(line):
    ours.warning("%s, %r, %d, %s, %s, %s", SECRET, [SECRET], 3, Harmless("shop"), TryLater("429"), Refusal(SECRET))

    assert line()["message"] == "[withheld], [withheld], 3, shop, 429, Refusal"


def test_a_library_gets_no_argument_and_no_extra_shown(line):
    theirs.warning("Got %s and %d", SECRET, 987654, extra={"facts": {"pay": 987654}})

    assert (line()["message"], "pay" in line()) == ("Got [withheld] and [withheld]", False)


@pytest.mark.parametrize("logger", [ours, theirs])
def test_a_message_made_at_run_time_gives_way_to_its_source(line, logger):
    logger.warning(f"Failed to connect to {SECRET}")

    assert line()["message"].endswith('logger.warning(f"Failed to connect to {SECRET}")')


def hidden_behind_another():
    try:
        int(SECRET)
    except ValueError as error:
        error.add_note(SECRET)
        raise Refusal(SECRET) from None


def in_a_group():
    raise ExceptionGroup(SECRET, [KeyError(SECRET)])


@pytest.mark.parametrize(
    ("failing", "facts"),
    [
        (lambda: duckdb.connect().execute(f"SELECT '{SECRET}'::INT"), {"type": "_duckdb.ConversionException"}),
        (lambda: TypeAdapter(int).validate_python(SECRET), {"checks": ["int_parsing"]}),
        (lambda: sqlite3.connect(":memory:").execute(f"SELECT {SECRET}"), {"sqlite_errorname": "SQLITE_ERROR"}),
        (lambda: Path(SECRET).read_text(), {"type": "FileNotFoundError", "errno": 2}),
        (lambda: ast.parse(f"{SECRET} {SECRET}"), {"type": "SyntaxError"}),
        (hidden_behind_another, {"type": "ValueError", "statement": "int(SECRET)"}),
        (in_a_group, {"type": "KeyError"}),
    ],
)
def test_an_error_shows_its_type_code_and_place_but_not_its_words(line, failing, facts):
    try:
        failing()
    except Exception:
        ours.exception("It failed")

    assert facts.items() <= line()["causes"][-1].items()
    assert line()["causes"][0]["frames"][-1].startswith((__name__, "pydantic", "pathlib", "ast"))


async def test_a_bug_in_a_worker_shows_where_it_happened_there(line, shared_workers):
    try:
        await shared_workers.call(60, ast.literal_eval, f"{{'{SECRET}': 1")
    except RuntimeError as error:
        assert SECRET in str(error)
        ours.exception("It failed")

    cause = line()["causes"][-1]
    assert (cause["type"], cause["frames"][-1].split()[-1]) == ("SyntaxError", "parse")


async def test_ids_stay_with_their_task(line):
    async def turn():
        tag(turn="u1", account=None)
        ours.warning("Within")
        return line()

    within = await asyncio.create_task(turn())
    ours.warning("Without")

    assert (within["turn"], "account" in within, "turn" in line()) == ("u1", False, False)


def test_every_message_in_the_source_is_a_literal_that_the_formatter_can_find():
    root, levels, found = Path(__file__).parents[3], {"debug", "info", "warning", "error", "exception", "critical"}, 0
    for path in (path for package in OUR_PACKAGES for path in (root / package).rglob("*.py")):
        source = path.read_text(encoding="utf-8")
        for call in ast.walk(ast.parse(source if "getLogger" in source else "")):
            match call:
                case ast.Call(ast.Attribute(ast.Name("log"), level), [message, *_]) if level in levels:
                    assert f'"{getattr(message, "value", None)}"' in statement_at(str(path), call.lineno), path
                    found += 1
    assert found > 20
