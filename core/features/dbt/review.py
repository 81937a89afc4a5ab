"""The dbt reviewer: failures, slow models, and models without tests or descriptions."""

import asyncio
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from core.access.policy import WHOLE, Footprint, Read
from core.errors import Refusal
from core.features.analyses.study import Found, Study, table_of
from core.features.dbt.artifacts import Manifest, RunResults, read_artifact
from core.missions.results import Words
from core.rendering.formats import counted, listed, one_line
from core.semantic.answer_shape import AnswerShape
from core.workspace.view import View

_SLOW_SECONDS = 60
_VERDICTS = {"error": "Failed", "fail": "Failed", "runtime error": "Failed", "partial success": "Failed"}
_VERDICTS |= {"warn": "Warned", "skipped": "Skipped"}
_ORDER = ("Failed", "Warned", "Skipped", "Slow", "No tests", "No description")


@dataclass(frozen=True)
class Project:
    folder: Path
    footprint: Footprint
    """Every row of every table in its source, since a test's count of failures tells of them all."""


@dataclass(frozen=True)
class Remark:
    finding: str
    name: str
    detail: str = ""


def projects_open_to(view: View) -> dict[str, Project]:
    """By the name of the source that each builds, in lower case."""
    projects = {}
    for source, folder in view.options.dbt.items():
        tables = (table for table in view.workspace.tables.values() if table.source.lower() == source)
        footprint = frozenset(Read(table.id, frozenset(), WHOLE) for table in tables)
        if footprint and view.is_cleared(footprint):
            projects[source] = Project(Path(folder), footprint)
    return projects


async def review_dbt(study: Study) -> Found:
    projects = projects_open_to(study.view)
    if not projects:
        raise Refusal(
            "The dbt reviewer needs a project whose source you may see in full. "
            "An admin names one in the workspace file, as dbt: {SOURCE: TARGET_FOLDER}."
        )
    found, runs = [], []
    for source, project in projects.items():
        try:
            manifest = await asyncio.to_thread(read_artifact, Manifest, project.folder)
            run = await asyncio.to_thread(read_artifact, RunResults, project.folder)
        except Refusal as refusal:
            raise Refusal(f"The dbt project of {source} cannot be reviewed. {refusal}") from None
        study.reads |= project.footprint
        found += [(source, remark) for remark in remarks(manifest, run)]
        when = one_line(run.metadata.generated_at)[:16].replace("T", " ")
        runs.append(f"{source} ({counted(len(run.results), 'step')}, {when} UTC)")
    found.sort(key=lambda pair: _ORDER.index(pair[1].finding))
    names = {finding: [each.name for _, each in found if each.finding == finding] for finding in _ORDER}
    failures = counted(len(names["Failed"]), "failure") if names["Failed"] else "no failures"
    return Found(
        table_of(
            dict.fromkeys(("source", "finding", "name", "detail"), "VARCHAR"),
            [(source, each.finding, each.name, each.detail) for source, each in found],
        ),
        AnswerShape("dbt review"),
        None,
        Words(
            f"The last dbt run of {listed(runs)} had {failures}.",
            tuple(f"{finding}: {listed(each)}." for finding, each in names.items() if each),
            notable=bool(names["Failed"] or names["Warned"]),
        ),
    )


def remarks(manifest: Manifest, run: RunResults) -> Iterator[Remark]:
    """A database's error message can quote any row, so those stay in dbt's log."""
    for result in sorted(run.results, key=lambda each: -each.execution_time):
        node = manifest.nodes.get(result.unique_id)
        name = node.name if node else result.unique_id
        if verdict := _VERDICTS.get(result.status):
            yield Remark(verdict, name, counted(result.failures, "row") if result.failures else "See dbt's log")
        elif result.execution_time >= _SLOW_SECONDS:
            yield Remark("Slow", name, f"{result.execution_time:,.0f} seconds")
    tests = [node for node in manifest.nodes.values() if node.resource_type == "test"]
    tested = {id_ for test in tests for id_ in ([test.attached_node] if test.attached_node else test.depends_on.nodes)}
    for id_, node in manifest.nodes.items():
        if node.resource_type == "model" and manifest.metadata.project_name in ("", node.package_name):
            yield from [Remark("No tests", node.name)] * (id_ not in tested)
            yield from [Remark("No description", node.name)] * (not node.description.strip())
