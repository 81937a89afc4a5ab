"""The data that a person has chosen, by naming it in a message or with `use`, as against what Sayso finds."""

from collections.abc import Iterable

from core.semantic.layer import Layer
from core.workspace.sight import spoken_form
from core.workspace.view import View


def tables_named(view: View, text: str) -> set[str]:
    """The ids of the tables that the text names, itself or through a metric."""
    spoken = f" {spoken_form(text)} "

    def occurs(*names: str) -> bool:
        return any(f" {form} " in spoken or f" {form}s " in spoken for form in map(spoken_form, names) if form)

    tables = {table_id for table_id, visible in view.catalog.visible.items() if occurs(visible.table.name)}
    return tables | tables_of_metrics(
        view.layer, (m.name for m in view.layer.metrics.values() if occurs(m.name, *m.synonyms))
    )


def tables_of_metrics(layer: Layer, names: Iterable[str]) -> set[str]:
    tables = set()
    for metric in (layer.metrics[name] for name in names if name in layer.metrics):
        tables |= (
            tables_of_metrics(layer, metric.ratio)
            if metric.ratio
            else {metric.table_id or "", metric.time_table_id or ""}
        )
    return tables - {""}
