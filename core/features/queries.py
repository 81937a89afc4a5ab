"""Asking the data: SQL, metrics, and how a value is spelled."""

import re
from dataclasses import replace
from functools import partial
from typing import Annotated, Any

from pydantic import AfterValidator, Field

from core.actions.action import Action, Arguments, Call, Command, Request, Tool
from core.clock import Clock
from core.data.change import Writes
from core.data.engine import Queried
from core.data.table import quote_name, quote_text
from core.errors import NotUnderstood, Refusal
from core.features.scrutiny import scrutinise
from core.missions.results import Provenance, Result, save_result
from core.rendering.chart import Chart
from core.rendering.reply import Reply
from core.semantic.answer_shape import AnswerShape
from core.semantic.compiler import compile_query
from core.semantic.layer import Layer
from core.semantic.plain import match_filters
from core.semantic.query import MetricQuery
from core.store.columns import new_id
from core.workspace.reader import Reader

_VALUES_LISTED = 50


def _straighten_quotes(sql: str) -> str:
    """Phones and chat clients curl quotation marks as one types."""
    return sql if "'" in sql else re.sub("‘([^‘’]*)’", r"'\1'", sql)


SqlText = Annotated[str, Field(max_length=100_000), AfterValidator(_straighten_quotes)]

_NO_STATEMENT = re.compile(
    r"(?!(?:select|from|with|values|table|desc|describe|show|summarize|pivot\w*|unpivot|explain|create|insert|update|"
    r"delete|merge|drop|alter|truncate|copy|export|import|attach|detach|install|load|call|pragma|set|reset|begin)\b)"
    r"[a-z]{1,30}\b",
    re.IGNORECASE,
)
"""As in "sql for revenue by region", or "SQL conversion rate"."""


class Sql(Arguments):
    sql: SqlText
    title: str = Field(
        "", max_length=200, description="What the result shows, with its period and filters. No findings."
    )
    chart: Chart | None = Field(None, description="Only if a certain chart was asked for.")
    as_table: bool = Field(False, description="True if a list or table was asked for.")


class Values(Arguments):
    table: str
    column: str
    like: str = Field("", description="The value you are after. The closest ones come first.")


class Queries:
    def __init__(self, reader: Reader, clock: Clock) -> None:
        self._reader = reader
        self._clock = clock

    def actions(self) -> list[Action[Any]]:
        return [
            Action(
                "query_metric",
                MetricQuery,
                self.query_metric,
                tool=Tool("Work out the company's defined metrics. Prefer this to SQL wherever it fits.", "if final"),
            ),
            Action(
                "run_sql",
                Sql,
                self.run_sql,
                command=Command(
                    "sql QUERY", r"sql\s++`*+\s*+(?:sql\n)?(?P<sql>.*[^`])`*", "Run your own SQL", {"as_table": True}
                ),
                tool=Tool("Run one read-only DuckDB query.", "if final"),
            ),
            Action(
                "look_up_values",
                Values,
                self.look_up_values,
                tool=Tool("List a column's values, to see how one is spelled before filtering on it."),
            ),
        ]

    async def run_sql(self, call: Call, arguments: Sql) -> Result | Request:
        if call.own_words and not call.by_agent and (word := _NO_STATEMENT.match(arguments.sql)):
            raise NotUnderstood(f"No SQL starts with “{word[0]}”. Start with a word such as SELECT or FROM.")
        call.report("Querying")
        try:
            queried = await self._reader.query(call.view, arguments.sql, native=True)
        except Writes:
            if not call.by_agent:
                return Request("change_data", {"sql": arguments.sql})
            how = "Use change_data" if call.view.account.has_role("builder") else "This person may not change data"
            raise Refusal(f"run_sql only reads data. {how}.") from None
        result = _result(
            call, arguments.sql, queried, AnswerShape(arguments.title, currency=call.view.options.currency)
        )
        # A bare query, as from `sayso sql`, is printed as it is. A part of a brief keeps its warnings.
        if call.mission_id or arguments.model_fields_set != {"sql"}:
            result = await scrutinise(self._reader, call.view, result)
        return self._kept(call, replace(result, chart=arguments.chart, as_table=arguments.as_table))

    async def query_metric(self, call: Call, query: MetricQuery) -> Result:
        view = call.view
        call.report("Querying")
        query = await match_filters(query, view.layer, partial(self._reader.values, view))
        compiled = compile_query(query, view.layer, view.calendar)
        queried = await self._reader.query(view, compiled.sql)
        rows, shape = compiled.finish(queried.rows)
        result = _result(call, compiled.sql, replace(queried, rows=rows), shape)
        meanings = tuple((name, _meaning(view.layer, name)) for name in compiled.query.metrics)
        result = replace(result, provenance=replace(result.provenance, metrics=meanings))
        chart = Chart(type=query.chart) if query.chart else None
        return self._kept(call, replace(result, query=query, chart=chart, as_table=query.as_table))

    async def look_up_values(self, call: Call, arguments: Values) -> Reply:
        visible = call.view.catalog.find(arguments.table)
        if not (column := visible.table.column(arguments.column)):
            raise Refusal(f"There is no column {arguments.column} in {visible.name}.")
        name, like = f"{quote_name(column.name)}::VARCHAR", quote_text(arguments.like.lower())
        closest = f"contains(lower({name}), {like}) DESC"
        if not visible.table.live:  # warehouses have no common measure of likeness
            closest += f", jaro_winkler_similarity(lower({name}), {like}) DESC"
        sql = f"SELECT {name} FROM {visible.sql_name} GROUP BY {name} ORDER BY {closest}, count(*) DESC, 1"
        queried = await self._reader.query(call.view, sql, _VALUES_LISTED)
        return Reply(
            text=f"{len(queried.rows.rows)} of the {queried.rows.row_count} values of {column.name}:",
            findings=tuple("NULL" if value is None else quote_text(str(value)) for (value,) in queried.rows.rows),
            footprint=queried.footprint,
        )

    def _kept(self, call: Call, result: Result) -> Result:
        call.store(partial(save_result, result=result, now=self._clock()))
        return result


def _result(call: Call, sql: str, queried: Queried, shape: AnswerShape) -> Result:
    provenance = Provenance.of(queried.footprint, call.view.catalog)
    return Result(
        new_id("r"),
        call.view.account.id,
        call.turn_id,
        sql,
        queried.rows,
        shape,
        provenance,
        queried.footprint,
        call.context,
    )


def _meaning(layer: Layer, name: str) -> str:
    metric = layer.metrics[name]
    return " / ".join(f"({_meaning(layer, part)})" for part in metric.ratio) if metric.ratio else str(metric.sql)
