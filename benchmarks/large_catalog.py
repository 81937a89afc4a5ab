"""How often the tables that a question needs reach the prompt, when sql-eval's are hidden among 2,000 others.

Run it with `python -m benchmarks.large_catalog`. `--requests N` also counts the tokens of real requests, with
sql-eval's tables and N others loaded.
"""

import argparse
import asyncio
import contextlib
import csv
import json
import random
import statistics
import tempfile
import time
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

import sqlglot
import yaml
from sqlglot import exp

from core.agent.fitting import fit
from core.data.rows import Column
from core.data.table import Table
from core.linking.account import Account
from core.semantic.periods import Calendar
from core.workers import Workers
from core.workspace.rules import Rules, Workspace
from core.workspace.view import Snapshot, View
from tests.company import NOW
from tests.fakes.model import FakeModel
from tests.fakes.slack import FakeSlack
from tests.request_size import tokens_in
from tests.shared_data import DATA
from tests.world import World

SQL_EVAL = DATA / "sql-eval"
OTHERS = 2_000

_BUSINESSES = Path(__file__).parent / "cases" / "business_tables.txt"
_DIVISIONS = ("us", "emea", "apac", "legacy")
_ENDINGS = ("history", "daily", "snapshot", "summary", "log", "staging", "type", "status", "note", "target", "archive")
_COLUMNS = {
    "VARCHAR": """name title description status type category code city state country region email phone first_name
        last_name address zip_code currency source notes owner method gender language url""",
    "DOUBLE": "amount total cost price rate score rating weight balance revenue margin duration distance discount",
    "BIGINT": "quantity year month count rank age capacity version days minutes number",
    "DATE": "created_at updated_at start_date end_date due_date signup_date closed_at",
}
_TYPES = {name: kind for kind, names in _COLUMNS.items() for name in names.split()}
_PHRASES = ("The {} of the {}", "Recorded {} for each {}", "Latest known {}, as reported for this {}")


@dataclass(frozen=True)
class Outline:
    source: str
    name: str
    columns: dict[str, str]
    """Each with its description."""
    file: Path | None = None


@dataclass(frozen=True)
class Question:
    text: str
    gold: frozenset[str]


def others() -> list[Outline]:
    chance, made = random.Random(8), dict[tuple[str, str], Outline]()
    businesses = [line.split(": ") for line in _BUSINESSES.read_text().splitlines()]
    while len(made) < OTHERS:
        business, words = chance.choice(businesses)
        noun, *related = chance.sample(words.split(), 5)
        name = chance.choice((noun, f"{noun}s", f"{noun}_{related[0]}", f"{noun}_{chance.choice(_ENDINGS)}"))
        keys = [f"{each}_id" for each in (noun, *related[: chance.randint(0, 4)])]
        plain = chance.sample(list(_TYPES), chance.randint(2, 14))
        columns = keys + [f"{chance.choice((noun, *related))}_{c}" if chance.random() < 0.3 else c for c in plain]
        described = {c: chance.choice(_PHRASES).format(c.replace("_", " "), noun) for c in columns}
        source = f"{business}_{chance.choice(_DIVISIONS)}"
        made[source, name] = Outline(source, name, described)
    return list(made.values())


def sql_eval() -> Iterator[Outline]:
    descriptions = json.loads((SQL_EVAL / "descriptions.json").read_text())
    for file in sorted(SQL_EVAL.glob("databases/*/*.csv")):
        described = descriptions[file.parent.name]["tables"].get(file.stem, {})
        header = next(csv.reader(file.read_text().splitlines()))
        yield Outline(file.parent.name, file.stem, {name: described.get(name) or "" for name in header}, file)


def questions() -> list[Question]:
    """The gold tables are those that the gold SQL reads. Only the question is used, without its instructions."""
    known = {f"{table.source}.{table.name}" for table in sql_eval()}
    found = []
    for case in map(json.loads, (SQL_EVAL / "questions.jsonl").read_text().splitlines()):
        read = [table.name.lower() for table in sqlglot.parse_one(case["gold_sql"], "duckdb").find_all(exp.Table)]
        found.append(Question(case["question"], frozenset(f"{case['db']}.{name}" for name in read) & known))
    return found


def view_of(outlines: list[Outline], described: bool, one_source: bool) -> View:
    tables = {}
    for outline in outlines:
        columns = tuple(Column(name, _type_of(name), "text") for name in outline.columns)
        table = Table(f"{outline.source}.{outline.name}", outline.source, outline.name, "", columns, 0, NOW)
        tables[table.id] = replace(table, source="warehouse") if one_source else table
    descriptions = {f"{outline.source}.{outline.name}": outline.columns for outline in outlines if described}
    snapshot = Snapshot(Workspace(1, Rules(descriptions=descriptions), tables))
    admin = Account("admin", "admin@example.com", "admin")
    return View(admin, snapshot.workspace, snapshot.sight_of(admin), Calendar(NOW, 0))


def measure_choice(outlines: list[Outline], asked: list[Question]) -> None:
    print("| Sources | Descriptions | All gold tables | Tables sent | Index | A question |\n|---|---|---|---|---|---|")
    for one_source in (False, True):
        for described in (True, False):
            view, start = view_of(outlines, described, one_source), time.process_time()
            view.sight.extent.index.matching("")
            indexed = time.process_time()
            sent = [{visible.table.id for visible in fit(view, question.text).tables} for question in asked]
            each = (time.process_time() - indexed) / len(asked)
            hits = sum(question.gold <= ids for question, ids in zip(asked, sent, strict=True))
            print(
                f"| {'One' if one_source else 'Many'} | {'Yes' if described else 'No'} "
                f"| {hits} of {len(asked)} ({hits / len(asked):.0%}) | {statistics.median(map(len, sent)):.0f} "
                f"| {indexed - start:.2f} s | {each * 1000:.0f} ms |"
            )


async def measure_requests(outlines: list[Outline], asked: list[Question], folder: Path) -> None:
    for outline in outlines:
        (folder / outline.source).mkdir(exist_ok=True)
        text = outline.file.read_text() if outline.file else _rows(outline)
        (folder / outline.source / f"{outline.name}.csv").write_text(text)
    workspace = {
        "sources": {outline.source: {"path": outline.source} for outline in outlines},
        "people": {"admin@example.com": {"role": "admin"}},
        "descriptions": {f"{o.source}.{o.name}.{c}": d for o in outlines for c, d in o.columns.items() if d},
    }
    with contextlib.closing(Workers(2, 2048, [])) as workers:
        async with FakeModel().running() as model, FakeSlack().running() as chat:
            model.otherwise = "I have no data on that."
            world = World(folder, workers, chat, model)
            await world.start()
            await world.apply(yaml.safe_dump(workspace))
            admin = world.linked("admin")
            for question in asked:
                await world.ask(admin, "new")
                await world.ask(admin, question.text)
            await world.stop()
    sizes = [tokens_in(request) for request in model.requests]
    print(f"{len(sizes)} first requests: median {statistics.median(sizes):.0f} tokens, most {max(sizes)}")


def _type_of(column: str) -> str:
    return next((kind for name, kind in _TYPES.items() if column.endswith(name)), "BIGINT")


def _rows(outline: Outline) -> str:
    forms = {"VARCHAR": "Value {}", "DOUBLE": "{}.5", "BIGINT": "{}0", "DATE": "2024-0{}-15"}
    rows = ([forms[_type_of(column)].format(1 + at % 5) for column in outline.columns] for at in range(10))
    return "\n".join(map(",".join, (outline.columns, *rows)))


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.large_catalog")
    parser.add_argument("--tuning", action="store_true", help="the half of the questions that the ranking was tuned on")
    parser.add_argument("--requests", type=int, metavar="N")
    options = parser.parse_args()
    outlines, asked = [*others(), *sql_eval()], questions()[0 if options.tuning else 1 :: 2]
    measure_choice(outlines, asked)
    if options.requests:
        with tempfile.TemporaryDirectory() as folder:
            asyncio.run(measure_requests([*others()[: options.requests], *sql_eval()], asked, Path(folder)))


if __name__ == "__main__":
    main()
