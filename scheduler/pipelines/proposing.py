"""Making and editing a pipeline. It is tried on staged copies first, and approving it lands those very tables."""

from dataclasses import replace
from itertools import groupby
from typing import Any

from pydantic import Field
from sqlalchemy import Connection, delete

from core.access.policy import Read
from core.access.quoting import QuotesData
from core.actions.action import Action, Arguments, Call, Command, Tool
from core.actions.plan import Decision, Effect, Plan
from core.data.table import MY, quote_name
from core.errors import Refusal
from core.rendering.formats import counted
from core.rendering.reply import Fact, Reply
from core.store.columns import new_id
from core.store.database import Database
from core.store.schema import pipelines
from core.workspace.reader import Reader
from scheduler.phrases import timing_for
from scheduler.pipelines.building import Builder, Move, land, table_of
from scheduler.pipelines.pipeline import Log, Pipeline, Step, add_log, find_pipelines, named, owned, save_pipeline

NAME = r"(?P<name>[a-z][\w-]{0,63})"

_MOST_STEPS = 30
_DESCRIPTION = "Make or edit a pipeline, which rebuilds tables on a timetable. It is tried first, and then approved."


class OfPipeline(Arguments):
    name: str = Field(pattern=r"^[A-Za-z][\w-]{0,63}$")


class Draft(OfPipeline):
    sql: str = Field("", description="All its steps in order, each `CREATE TABLE my.name AS …;`. Omit to keep them.")
    when: str = Field("", description='Such as "every day at 6", or "never". Omit to keep it.')


class SavePipeline(Effect):
    name = "pipeline"

    before: Pipeline | None
    after: Pipeline | None
    moves: tuple[Move, ...] = ()
    trial: Log | None = None

    @property
    def can_undo(self) -> bool:
        return True

    @property
    def staged(self) -> tuple[str, ...]:
        return tuple(file for move in self.moves for file in move.staged)

    def apply(self, tx: Connection, decision: Decision) -> str:
        said = _swap(tx, decision, self.before, self.after)
        land(tx, decision, self.moves)
        if self.after and self.trial:
            add_log(tx, self.after.id, self.trial)
        return f"{counted(len(self.moves), 'table')} built. {said}" if self.moves else said

    def undo(self, tx: Connection, decision: Decision) -> str:
        land(tx, decision, self.moves, backwards=True)
        return _swap(tx, decision, self.after, self.before)


def _swap(tx: Connection, decision: Decision, old: Pipeline | None, new: Pipeline | None) -> str:
    ((pipeline_id, name),) = {(pipeline.id, pipeline.name) for pipeline in (old, new) if pipeline}
    alike = [
        p.terms
        for p in find_pipelines(tx)
        if p.id == pipeline_id or (p.name, p.owner_id) == (name, decision.asker.account.id)
    ]
    if alike != ([old.terms] if old else []):
        raise Refusal("That pipeline has been changed since.")
    if new is None:
        tx.execute(delete(pipelines).where(pipelines.c.id == pipeline_id))
        return "It will not run again."
    slot = new.timing.next(decision.now)[0] if new.timing and not new.paused_because else None
    save_pipeline(tx, replace(new, next_slot=slot))
    return f"It runs next on {new.timing.written(slot)}." if new.timing and slot else "It runs only when asked."


class Drafting:
    def __init__(self, db: Database, builder: Builder, reader: Reader) -> None:
        self._db = db
        self._builder = builder
        self._reader = reader

    def actions(self) -> list[Action[Any]]:
        making = rf"pipeline {NAME}(?:,? (?P<when>(?:[^:]|:\d){{1,200}}?))?:\s*+`*+(?P<sql>(?:create\b.*[^`])?)`*"
        command = Command("pipeline NAME every day at 6: SQL", making, "Rebuild tables on a timetable")
        tool = Tool(_DESCRIPTION, "if final", cues="pipeline|rebuild|nightly")
        return [
            Action("pipeline", Draft, self.propose, "builder", "change", command, tool, (SavePipeline,)),
            Action(
                "take_over_pipeline",
                Draft,
                self.propose,
                "builder",
                "change",
                Command("", f"take over pipeline {NAME}", ""),
            ),
            Action(
                "delete_pipeline",
                OfPipeline,
                self.delete,
                "builder",
                "change",
                Command("", f"delete pipeline {NAME}", ""),
            ),
        ]

    async def propose(self, call: Call, draft: Draft) -> Plan:
        """Whoever edits a pipeline becomes its owner."""
        view = call.view
        before = await self._db.read(named, view, draft.name)
        if not (draft.sql or before):
            raise Refusal(f"There is no pipeline named {draft.name}. Give its steps to make one.")
        if before and not draft.sql:
            view.require_clearance(before.footprint)
        context = call.context if draft.sql or not before else before.context
        timing = before.timing if before else None
        if draft.when:
            timing = None if draft.when.lower() == "never" else timing_for(view, draft.when, timing)
        steps = await self._steps(draft.sql or (before.script if before else ""))
        call.report("Querying")
        build = await self._builder.build(replace(call, context=context), steps)
        if build.log.error:
            raise QuotesData(f"The trial failed, so nothing was saved. {build.log.error}", build.log.footprint)
        steps = [replace(step, table_id=table_of(move).id) for step, move in zip(steps, build.moves, strict=True)]
        footprint = context | {Read.naming(read.table_id) for read in build.log.footprint}
        pipeline_id, name = (before.id, before.name) if before else (new_id("pl"), draft.name.lower())
        after = Pipeline(pipeline_id, name, view.account.id, tuple(steps), timing, footprint, context)
        runs = "; ".join(map(timing.written, timing.next(view.calendar.now, 3))) if timing else "Only when asked"
        shown_before = before and before.script != after.script and view.is_cleared(before.footprint)
        card = Reply(
            text=f"{'Update' if before else 'Make'} the pipeline {name}, with the tables from its trial.",
            code=f"-- Before\n{before.script}\n\n-- After\n{after.script}" if before and shown_before else after.script,
            findings=tuple(each.text for each in build.cards),
            facts=(
                Fact(label="Runs as", value=view.account.email),
                Fact(label="Next runs", value=runs),
                *build.cards[-1].facts,
            ),
            footprint=footprint | build.log.footprint,
        )
        effect = SavePipeline(before=before, after=after, moves=build.moves, trial=build.log)
        return Plan(effect, card, "change", always_ask=True)

    async def delete(self, call: Call, arguments: OfPipeline) -> Plan:
        pipeline = await self._db.read(owned, call.view, arguments.name)
        card = Reply(text=f"Delete the pipeline {pipeline.name} and its log. Its tables stay as they are.")
        return Plan(SavePipeline(before=pipeline, after=None), card, "change", always_ask=True)

    async def _steps(self, script: str) -> list[Step]:
        texts = _statements(script)
        if not 0 < len(texts) <= _MOST_STEPS:
            raise Refusal(f"A pipeline has from 1 to {_MOST_STEPS} steps.")
        steps: dict[str, Step] = {}
        for number, text in enumerate(texts, 1):
            statement = await self._reader.read_statement(text)
            table = ".".join(path := statement.target if len(statement.target) > 1 else (MY, *statement.target))
            if statement.verb not in ("create", "replace") or table.lower() in steps:
                raise Refusal(f"Step {number} should be CREATE TABLE my.NAME AS a query, for a table of its own.")
            target = ".".join(map(quote_name, path))
            steps[table.lower()] = Step(table, f"CREATE OR REPLACE TABLE {target} AS {statement.query.strip()}")
        return list(steps.values())


def _statements(script: str) -> list[str]:
    """Split by a real tokenizer, since a semicolon may stand in a string or a comment."""
    from sqlglot import TokenType, tokenize
    from sqlglot.errors import TokenError

    try:
        tokens = tokenize(script, read="duckdb")
    except TokenError:
        raise Refusal("That SQL has a quotation mark or a comment that is never closed.") from None
    runs = (
        list(run)
        for between, run in groupby(tokens, lambda token: token.token_type == TokenType.SEMICOLON)
        if not between
    )
    return [script[run[0].start : run[-1].end + 1] for run in runs]
