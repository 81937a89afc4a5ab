"""Makes a result into a reply, with its footer and buttons."""

import logging
from collections.abc import Collection, Sequence

from pydantic import JsonValue

from core.actions.action import Call
from core.features.guidance import suggest
from core.features.results import RENDER_SECONDS
from core.missions.results import Result
from core.rendering.exhibit import LIMITED, Exhibit, exhibit
from core.rendering.reply import Button, Menu, Reply
from core.semantic.suggestions import follow_ups, sample_questions
from core.workers import Workers
from core.workspace.view import View

log = logging.getLogger(__name__)


class Presenter:
    def __init__(self, workers: Workers) -> None:
        self._workers = workers

    async def present(self, call: Call, result: Result, suggested: Sequence[str] = ()) -> Reply:
        call.report("Drawing")
        try:
            shown = await self._exhibit(call, result, as_table=result.as_table)
        except Exception:  # whatever goes wrong with the chart, the answer stands
            log.exception("A chart could not be drawn")
            table = await self._exhibit(call, result, as_table=True)
            shown = Exhibit(table.reply.but(findings=("I could not draw the chart, so here is the table.",)), ())
        if words := result.words:
            shown = Exhibit(shown.reply.but(text=words.headline, findings=words.findings), ())
        about: dict[str, JsonValue] = {"result": result.id}
        csv = Button(label="CSV", action="attach_file", arguments=about | {"format": "csv"})
        charts = tuple(
            Button(label=label, action="chart_result", arguments=about | other.model_dump(mode="json"))
            for label, other in shown.other_charts
        )
        can_verify = call.view.account.has_role("builder") and not result.analysis
        more = (
            Button(label="Where this comes from", action="show_origin", arguments=about),
            Button(label="Steps", action="show_steps", arguments=about),
            *([Button(label="Mark as verified", action="verify", arguments=about)] if can_verify else []),
        )
        return shown.reply.but(
            footer=footer(call.view, [result], verified=result.query is not None, chosen=call.chosen),
            buttons=(
                Button(label="Show SQL", action="show_sql", arguments=about),
                *([csv] if result.rows.rows else []),
                Button(label="Save", action="save_query", arguments=about),
                Button(label="Pin", action="pin", arguments=about),
            ),
            findings=(*cautions([result]), *shown.reply.findings)[: None if words else max(len(cautions([result])), 3)],
            menus=(*([Menu(label="Change chart", options=charts)] if charts else []), Menu(label="More", options=more)),
            suggestions=suggest(_next_questions(call.view, result, suggested), about),
            footprint=result.footprint,
            exposure="cleared",
            free_text=not (result.query or result.analysis),
        )

    async def _exhibit(self, call: Call, result: Result, *, as_table: bool) -> Exhibit:
        limited, taste = result.provenance.filtered, call.preferences.taste
        return await self._workers.call(
            RENDER_SECONDS,
            exhibit,
            result.rows,
            result.shape,
            result.chart,
            as_table=as_table,
            limited=limited,
            taste=taste,
        )


def cautions(results: Sequence[Result]) -> tuple[str, ...]:
    return tuple(
        text for result in results for text in (*(f"Careful: {doubt}" for doubt in result.doubts), *result.notes)
    )


def footer(
    view: View, results: Sequence[Result], *, verified: bool = False, chosen: Collection[str] = ()
) -> tuple[str, ...]:
    origins = [result.provenance for result in results]
    tables = sorted({name for origin in origins for name in origin.tables})
    attributes = "; ".join(sorted({attribute for origin in origins for attribute in origin.attributes}))
    masked = sorted({name for origin in origins for name in origin.masked})
    loaded = min((origin.loaded_at for origin in origins if origin.loaded_at), default=None)
    failing = [since for r in results for read in r.reads if (since := view.workspace.failing_since(read.table_id))]
    parts = (
        verified and f"Verified metric: {', '.join(name for r in results if r.query for name in r.query.metrics)}",
        tables and f"From {_sources(view, tables, chosen)}",
        any(origin.filtered for origin in origins) and (f"{LIMITED} ({attributes})" if attributes else LIMITED),
        masked and f"Masked: {', '.join(masked)}",
        any(not version.loaded_at for origin in origins for version in origin.versions) and "Live data",
        loaded and f"Data loaded {view.when(loaded)}",
        failing and f"May be out of date: refresh failing since {view.when(min(failing))}",
    )
    return tuple(str(part) for part in parts if part)


def _sources(view: View, tables: Sequence[str], chosen_ids: Collection[str]) -> str:
    if not (chosen := [view.catalog.visible[id_].name for id_ in chosen_ids if id_ in view.catalog.visible]):
        return ", ".join(tables)
    kinds = {
        "chosen": [name for name in tables if name in chosen],
        "found": [name for name in tables if name not in chosen],
    }
    return " and ".join(f"{', '.join(names)} ({kind})" for kind, names in kinds.items() if names)


def _next_questions(view: View, result: Result, suggested: Sequence[str]) -> Sequence[str]:
    if result.query:
        filled = sum(row[-1] is not None for row in result.rows.rows)
        return follow_ups(result.query, view.layer, view.calendar, filled)
    if suggested or result.as_table or result.analysis:
        return suggested[:3]
    return sample_questions(view.layer, view.calendar)[:2]
