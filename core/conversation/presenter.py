"""Makes a result into a reply: headline, chart or table, findings, footer and buttons."""

import logging
from collections.abc import Sequence
from datetime import datetime

from core.actions.action import Call
from core.errors import Refusal
from core.features.guidance import suggest
from core.features.results import RENDER_SECONDS, file_of
from core.missions.results import Result
from core.rendering.chart import Chart, alternatives, choose_chart
from core.rendering.drawing import draw_chart
from core.rendering.reply import Button, Image, Menu, Reply
from core.rendering.tables import preview
from core.rendering.wording import findings, headline
from core.semantic.suggestions import follow_ups, sample_questions
from core.workers import Workers
from core.workspace.view import View

log = logging.getLogger(__name__)

LIMITED = "Limited to your access"

_READABLE_POINTS = 12
"""Beyond this many rows, a chart no longer shows every figure, so the file comes with it."""


class Presenter:
    def __init__(self, workers: Workers) -> None:
        self._workers = workers

    async def present(self, call: Call, result: Result, suggested: Sequence[str] = ()) -> Reply:
        rows, shape = result.rows, result.shape
        chart, image, setback = await self._picture(call, result)
        in_headline = not rows.rows or (len(rows.rows) == len(rows.columns) == 1 and not result.as_table)
        table = None if image or in_headline else preview(rows, shape)
        attach = len(rows.rows) > (_READABLE_POINTS if image else 1)
        of_result = {"result": result.id}
        buttons = {"Show SQL": ("show_sql", of_result), "Steps": ("show_steps", of_result)}
        if rows.rows:
            buttons["CSV"] = ("attach_file", of_result | {"format": "csv"})
        charts = tuple(
            Button(label=label, action="chart_result", arguments=of_result | other.model_dump(mode="json"))
            for label, other in alternatives(rows, shape, chart)
        )
        return Reply(
            text=headline(rows, shape, result.provenance.filtered),
            image=image,
            table=table,
            findings=(*setback, *(() if result.as_table else findings(rows, shape)))[:3],
            footer=footer(call.view, [result], verified=result.query is not None),
            buttons=tuple(
                Button(label=label, action=action, arguments=dict(given)) for label, (action, given) in buttons.items()
            ),
            menus=(Menu(label="Change chart", options=charts),) if charts else (),
            suggestions=tuple(
                b.model_copy(update={"arguments": of_result}) for b in suggest(_next(call.view, result, suggested))
            ),
            files=(await file_of(self._workers, result, "csv"),) if attach else (),
            footprint=result.footprint,
            exposure="cleared",
        )

    async def _picture(self, call: Call, result: Result) -> tuple[Chart | None, Image | None, tuple[str, ...]]:
        """Whatever goes wrong with the chart, the answer stands, with a line on what happened."""
        if result.as_table or not result.rows.rows:
            return None, None, ()
        setback: tuple[str, ...] = ()
        try:
            chart = choose_chart(result.rows, result.shape, result.chart)
        except Refusal as refusal:
            chart, setback = choose_chart(result.rows, result.shape), (str(refusal),)
        if chart is None:
            return None, None, setback
        call.report("Drawing")
        note = LIMITED if result.provenance.filtered else ""
        try:
            return (
                chart,
                await self._workers.call(RENDER_SECONDS, draw_chart, result.rows, result.shape, chart, note),
                setback,
            )
        except Exception:
            log.exception("A chart could not be drawn")
            return None, None, ("I could not draw the chart, so here is the table.",)


def footer(view: View, results: Sequence[Result], *, verified: bool = False) -> tuple[str, ...]:
    def listed(field: str) -> list[str]:
        return sorted({item for result in results for item in getattr(result.provenance, field)})

    tables, attributes, masked = listed("tables"), listed("attributes"), listed("masked")
    loaded = min(filter(None, (result.provenance.loaded_at for result in results)), default=None)
    parts = (
        verified and f"Verified metric: {', '.join(name for r in results if r.query for name in r.query.metrics)}",
        tables and f"From {', '.join(tables)}",
        any(r.provenance.filtered for r in results) and LIMITED + (f" ({'; '.join(attributes)})" if attributes else ""),
        masked and f"Masked: {', '.join(masked)}",
        loaded and f"Data loaded {_moment(loaded, view.calendar.now)}",
    )
    return tuple(str(part) for part in parts if part)


def _moment(moment: datetime, now: datetime) -> str:
    local = moment.astimezone(now.tzinfo)
    return f"today at {local:%H:%M}" if local.date() == now.date() else f"{local.day} {local:%B %Y}"


def _next(view: View, result: Result, suggested: Sequence[str]) -> Sequence[str]:
    if result.query:
        return follow_ups(result.query, view.layer, view.calendar)
    return (
        () if result.as_table and not suggested else (suggested or sample_questions(view.layer, view.calendar)[:2])[:3]
    )
