"""From surveyed tables and their joins to a draft of all that is not defined yet."""

from collections import Counter
from collections.abc import Mapping, Sequence

from core.errors import Refusal
from core.features.modelling.dimensions import groupings
from core.features.modelling.metrics import measures, time_of
from core.features.modelling.naming import Namebook
from core.features.modelling.survey import Surveyed
from core.features.proposals.draft import DimensionChange, Draft
from core.semantic.definitions import Definitions, Dimension, Join, Metric
from core.semantic.layer import Layer
from core.workspace.export import join_entry
from core.workspace.file import MetricEntry
from core.workspace.view import View


def draft_of(tables: Sequence[Surveyed], around: Sequence[Surveyed], new_joins: Sequence[Join], view: View) -> Draft:
    """`around` also holds the tables that these can be joined to. Of its descriptions, some may be there already."""
    joins, names = (*view.layer.joins, *new_joins), Namebook(view.layer.definitions)
    layer = Layer(Definitions(joins=joins), view.catalog, None)
    known = _known(view.layer)
    by_id = {table.id: table for table in around}
    offered = [(table, each) for table in tables for each in measures(table, joins)]
    offered.sort(key=lambda pair: (-pair[1].claim, -pair[0].rows))
    wanted = Counter(measure.names[0] for _, measure in offered)
    metrics = {}
    for at, (table, measure) in enumerate(offered):
        # A name that fits the figures of two tables would mislead for either.
        choices = measure.names[1:] if wanted[measure.names[0]] > 1 and measure.names[1:] else measure.names
        if measure.claim and not at:
            choices = ("revenue", *choices)
        if _meaning(table, measure.sql) not in known and (name := names.take(*choices)):
            metrics[name] = MetricEntry(
                table=table.name,
                sql=measure.sql,
                time=time_of(table, joins, by_id),
                format=measure.format,
                description=measure.description,
            )

    def distance(table: Surveyed) -> int:
        paths = layer.paths(offered[0][0].id, table.id) if offered else []
        return len(paths[0]) if paths else len(around)

    # The bare word "country" goes to the table that lies nearest to the main metric.
    dimensions = {}
    for table in sorted(tables, key=distance):
        for grouping in groupings(table, joins):
            if _meaning(table, grouping.sql) not in known and (name := names.take(*grouping.names)):
                dimensions[name] = DimensionChange(table=table.name, sql=grouping.sql, description=grouping.description)
    if "revenue" in metrics:
        metrics["revenue"] = metrics["revenue"].model_copy(update={"synonyms": names.take_all(["sales"])})
    table_names = {id_: visible.name for id_, visible in view.catalog.visible.items()}
    return Draft(
        joins=tuple(join_entry(join, table_names) for join in new_joins),
        metrics=metrics,
        dimensions=dimensions,
        descriptions=_descriptions(tables, joins, table_names),
    )


def _descriptions(tables: Sequence[Surveyed], joins: Sequence[Join], names: Mapping[str, str]) -> dict[str, str]:
    """Only what is known to be so. They never quote a value, since more people may read them than may read the rows."""
    texts = {}
    for table in tables:
        own = [join for join in joins if join.from_table_id == table.id]
        if table.keys:
            texts[table.name] = f"One row for each {' '.join(table.noun)}."
        elif len(own) == len(table.fields) == 2:
            texts[table.name] = f"Links {names[own[0].to_table_id]} and {names[own[1].to_table_id]}."
        texts |= {f"{table.name}.{j.from_column}": f"Refers to {names[j.to_table_id]}.{j.to_column}." for j in own}
    return texts


def _meaning(table: Surveyed, sql: str) -> tuple[str | None, str]:
    from core.semantic.expressions import parse_expression  # sqlglot is slow to import

    return table.id, parse_expression(sql, table.name, table.name, table.visible.table.columns).sql


def _known(layer: Layer) -> set[tuple[str | None, str]]:
    known = set()
    defined: list[Metric | Dimension] = [*(m for m in layer.metrics.values() if m.sql), *layer.dimensions.values()]
    for each in defined:
        try:
            known.add((each.table_id, layer.expression(each).sql))
        except Refusal:  # its table has lost a column
            continue
    return known
