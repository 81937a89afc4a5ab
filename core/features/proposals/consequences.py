"""What a proposal would do to answers, as the proposer sees them."""

from collections.abc import Iterator

from core.access.policy import Footprint
from core.errors import Refusal
from core.rendering.reply import Fact
from core.rendering.wording import headline
from core.semantic.compiler import compile_query
from core.semantic.layer import Layer
from core.semantic.query import MetricQuery
from core.workspace.reader import Reader
from core.workspace.view import View

_MOST_METRICS = 3
_MOST_ROWS = 20_000_000


def knock_ons(was: Layer, will_be: Layer) -> list[str]:
    """The metrics that would give other figures: those that were changed themselves, then the ratios of them."""
    moved = [name for name in was.metrics if name in will_be.metrics and _sums(name, was) != _sums(name, will_be)]
    return sorted(moved, key=lambda name: was.metrics[name] == will_be.metrics[name])


def lost_splits(was: Layer, will_be: Layer) -> Iterator[tuple[str, list[str]]]:
    """Each dimension that a change of joins would cut off, with the metrics that lose it."""
    if was.joins == will_be.joins:
        return
    losers: dict[str, list[str]] = {}
    for name in (name for name in was.metrics if name in will_be.metrics):
        left = {dimension.name for dimension in will_be.dimensions_for(name)}
        for dimension in was.dimensions_for(name):
            if dimension.name in will_be.dimensions and dimension.name not in left:
                losers.setdefault(dimension.name, []).append(name)
    yield from losers.items()


async def figures(
    reader: Reader, view: View, will_be: Layer, period: str | None
) -> list[tuple[tuple[Fact, Fact], Footprint]]:
    """Before and after, for the first few metrics that are cheap to work out."""
    found = []
    for name in knock_ons(view.layer, will_be)[:_MOST_METRICS]:
        try:
            before, read_before = await _figure(reader, view, view.layer, name, period)
            after, read_after = await _figure(reader, view, will_be, name, period)
        except Refusal:  # the definitions can be judged without it
            continue
        found.append(((Fact(label="Before", value=before), Fact(label="After", value=after)), read_before | read_after))
    return found


async def _figure(reader: Reader, view: View, layer: Layer, name: str, period: str | None) -> tuple[str, Footprint]:
    parts = layer.aggregates(layer.metrics[name])
    if any(table.live or table.row_count > _MOST_ROWS for table in (layer.table(part).table for part in parts)):
        raise Refusal(f"{name} is too costly to work out here.")
    query = MetricQuery(metrics=(name,), period=period if all(part.time for part in parts) else None)
    compiled = compile_query(query, layer, view.calendar)
    queried = await reader.query(view, compiled.sql)
    limited = any(view.catalog.visible[read.table_id].filtered for read in queried.footprint if not read.inherited)
    return headline(*compiled.finish(queried.rows), limited), queried.footprint


def _sums(name: str, layer: Layer) -> object:
    metric = layer.metrics[name]
    if metric.ratio:
        return [_sums(part, layer) for part in metric.ratio]
    return metric.table_id, metric.sql, metric.time, metric.time_table_id
