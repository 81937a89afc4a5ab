"""Where an answer comes from: its metrics, its SQL, its tables, their sources and when they were loaded."""

from typing import Any

from core.actions.action import Action, Call, Command
from core.features.results import OfResult, open_result
from core.rendering.reply import Fact, Reply
from core.store.database import Database


class Origins:
    def __init__(self, db: Database) -> None:
        self._db = db

    def actions(self) -> list[Action[Any]]:
        command = Command("", r"where (?:does |did )?(?:this|that|it) comes? from\??", "")
        return [Action("show_origin", OfResult, self.show, command=command)]

    async def show(self, call: Call, arguments: OfResult) -> Reply:
        view, result = call.view, await open_result(self._db, call, arguments, with_rows=False)
        facts = [Fact(label=f"Metric {name}", value=meaning) for name, meaning in result.provenance.metrics]
        facts += [
            Fact(
                label=f"Table {table.name}",
                value=f"From the source {table.source}, "
                + (f"loaded {view.when(table.loaded_at)}" if table.loaded_at else "read live"),
            )
            for table in result.provenance.versions
        ]
        facts += [Fact(label="Limited by", value=attribute) for attribute in result.provenance.attributes]
        by = "the company's definitions" if result.query else "SQL that no builder has verified"
        return Reply(
            text=f"This was worked out from {by}.",
            code=result.sql,
            facts=tuple(facts),
            footprint=result.footprint,
            exposure="cleared",
            free_text=result.query is None,
        )
