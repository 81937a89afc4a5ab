"""`sayso eval` on Defog's text-to-SQL questions, with a workspace for each database.

python -m benchmarks.sql_eval FOLDER [--model configured|gold|wrong] [--only DATABASE]
"""

import argparse
import asyncio
import contextlib
import json
import os
import tempfile
from collections.abc import AsyncIterator
from pathlib import Path
from typing import Any

from bots.cli.evaluation import examine
from bots.cli.home import opened
from core.evaluation.cases import read_cases
from core.evaluation.report import Mark, Report
from core.settings import Settings
from core.workspace.file import WorkspaceFile
from tests.fakes.model import FakeModel, call

ASKER = "viewer@example.com"

Line = dict[str, Any]


def workspace(data: Path, database: str, described: dict[str, dict[str, str]]) -> dict[str, Any]:
    folder = data / "databases" / database
    headers = {file.stem: file.read_text(encoding="utf-8").partition("\n")[0].split(",") for file in folder.iterdir()}
    return {
        "timezone": "UTC",
        "sources": {"db": {"path": str(folder)}},
        "people": {ASKER: {}},
        "grants": [{"to": "everyone", "tables": sorted(headers)}],
        "descriptions": {
            f"{table}.{column}": text
            for table, columns in described.items()
            for column, text in columns.items()
            if text and column.lower() in headers.get(table.lower(), ())
        },
    }


@contextlib.asynccontextmanager
async def model_environment(kind: str, lines: list[Line]) -> AsyncIterator[dict[str, str]]:
    """A scripted model tests the scoring: `gold` should pass every question, and `wrong` none."""
    if kind == "configured":
        yield {name: value for name, value in os.environ.items() if not name.startswith("SAYSO_")}
        return

    def reply(request: Line) -> object:
        asked = next(message["content"] for message in request["messages"] if message["role"] == "user")
        line = next(
            line for line in lines if asked.endswith(f"\n{line['question'].strip()}\n{line['instructions']}".rstrip())
        )
        if not (sql := line.get("gold_sql")):
            return "I have no data on that." if kind == "gold" else "Certainly, that is so."
        wrong = f"SELECT * FROM ({sql}) OFFSET 1" if line["gold_rows"] > 1 else f"SELECT count(*) + 0.37 FROM ({sql})"
        return call("run_sql", sql=sql if kind == "gold" else wrong, final=True)

    async with FakeModel().running() as model:
        model.otherwise = reply
        yield model.environment


async def run_database(data: Path, database: str, about: Line, kind: str, scratch: Path) -> Report:
    texts = ((data / name).read_text(encoding="utf-8") for name in ("questions.jsonl", "unanswerable.jsonl"))
    lines = [line for text in texts for line in map(json.loads, text.splitlines()) if line["db"] == database]
    for line in lines:
        line["instructions"] = f"{line.get('instructions') or ''}\n{about['glossary']}".strip()
    (scratch / "cases.jsonl").write_text("\n".join(map(json.dumps, lines)), encoding="utf-8")
    (scratch / "sayso.yaml").write_text(json.dumps(workspace(data, database, about["tables"])), encoding="utf-8")
    async with model_environment(kind, lines) as environment:
        with opened(
            Settings.read(environment | {"SAYSO_HOME": str(scratch / "home")}), create=True, charts=True
        ) as sayso:
            await sayso.applier.apply(WorkspaceFile.read(scratch / "sayso.yaml").document, scratch, "benchmark")
            return await examine(sayso, ASKER, read_cases(scratch / "cases.jsonl"))


async def main(data: Path, kind: str, only: str | None) -> None:
    marks: list[Mark] = []
    for database, about in json.loads((data / "descriptions.json").read_text(encoding="utf-8")).items():
        if only in (None, database):
            with tempfile.TemporaryDirectory() as scratch:
                report = await run_database(data, database, about, kind, Path(scratch))
            print(f"{database:<17}{report.score:.1%} of {len(report.marks)}", flush=True)
            marks += report.marks
    if not marks:
        raise SystemExit(f"The data set has no database {only}.")
    print(f"\n{Report(marks).as_text()}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--model", choices=("configured", "gold", "wrong"), default="configured")
    parser.add_argument("--only", metavar="DATABASE")
    options = parser.parse_args()
    asyncio.run(main(options.folder.resolve(), options.model, options.only))
