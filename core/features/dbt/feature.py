"""`dbt import FOLDER`."""

import asyncio
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

from pydantic import Field

from core.actions.action import Action, Arguments, Call, Command
from core.actions.plan import Plan
from core.data.engine import Engine
from core.errors import Refusal
from core.features.dbt.artifacts import Manifest, read_artifact
from core.features.dbt.matching import by_alias_alone
from core.features.dbt.review import projects_open_to
from core.features.dbt.semantic_manifest import SemanticManifest
from core.features.modelling.survey import naming
from core.features.proposals.planner import NoChange, Planner, with_omissions
from core.features.proposals.redefinition import Redefinition
from core.rendering.formats import counted, listed
from core.rendering.reply import Reply
from core.workspace.allowed import reach_of

_IMPORT = r"dbt import\s++[`\"]?(?P<folder>[^`\"\n]+?)[`\"]?(?:(?<!\s)\s++for\s++(?P<source>[\w-]+))?"


class OfProject(Arguments):
    folder: str = Field(pattern=r"^[^\x00]+$", max_length=1000)
    source: str = ""


class Dbt:
    def __init__(self, planner: Planner, engine: Engine, home: Path) -> None:
        self._planner = planner
        self._engine = engine
        self._home = home

    def actions(self) -> list[Action[Any]]:
        command = Command("dbt import FOLDER", _IMPORT, "Propose the definitions of a dbt project")
        return [Action("import_dbt", OfProject, self.bring, "builder", "publish", command, effects=(Redefinition,))]

    async def bring(self, call: Call, arguments: OfProject) -> Plan | Reply:
        from core.features.dbt.importing import Import  # sqlglot is slow to import

        view, source = call.view, arguments.source.lower()
        folder = Path(arguments.folder)
        confine: Callable[[Path], Path] = reach_of(view.workspace.rules, self._home).path
        if named := projects_open_to(view).get(arguments.folder.lower()):
            folder, confine, source = named.folder, Path.resolve, arguments.folder.lower()
        elif call.origin.way == "cli" and call.origin.operator:  # who can read this machine's files anyway
            confine = Path.resolve
        manifest, semantics = await asyncio.to_thread(_read, folder, confine)
        shared = view.catalog.without_private().visible.values()
        tables = [visible for visible in shared if source in ("", visible.table.source.lower())]
        bringing = Import(manifest, semantics, tables, view, self._engine)
        if not bringing.tables:
            raise Refusal(
                "No model of that project matches exactly one table that you can see. "
                "Add dbt's database as a source, or name the source: dbt import FOLDER for SOURCE."
            )
        draft, matched = await bringing.draft(), f"From dbt, for {counted(len(bringing.tables), 'table')}."
        try:
            plan = await self._planner.plan(call, draft.model_copy(update={"why": matched}))
        except NoChange:
            return with_omissions(Reply(text="All that can be imported is defined already."), bringing.omissions)
        guessed = by_alias_alone(bringing.tables)
        card = plan.card.but(
            findings=(*plan.card.findings, *([f"Matched by name alone: {listed(guessed, 8)}."] if guessed else [])),
            footprint=plan.card.footprint | naming(bringing.tables.values()) | (named.footprint if named else set()),
        )
        return replace(plan, card=with_omissions(card, bringing.omissions), always_ask=True)


def _read(folder: Path, confine: Callable[[Path], Path]) -> tuple[Manifest, SemanticManifest]:
    manifest = read_artifact(Manifest, folder, confine)
    if (folder / SemanticManifest.file).exists():
        return manifest, read_artifact(SemanticManifest, folder, confine)
    return manifest, SemanticManifest(semantic_models=(), metrics=())
