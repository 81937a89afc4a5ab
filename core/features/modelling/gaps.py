"""The catalog writer: what lacks a description, and the way to a proposal."""

from core.errors import Refusal
from core.features.analyses.study import Found, Study, table_of
from core.features.modelling.survey import naming
from core.missions.results import Words
from core.rendering.formats import counted, listed
from core.semantic.answer_shape import AnswerShape
from core.semantic.definitions import Dimension, Metric
from core.workspace.chosen import tables_of_metrics

_COLUMNS = {"table": "VARCHAR", "described": "VARCHAR", "columns lacking": "BIGINT", "which": "VARCHAR"}


async def review_catalog(study: Study) -> Found:
    view, name = study.view, study.scope.table
    tables = [view.catalog.find(name)] if name else [v for v in view.catalog.visible.values() if not v.table.is_private]
    if not tables:
        raise Refusal(
            "The catalog writer needs shared tables that you can see. An admin can add a source and grant it."
        )
    study.reads |= naming(tables)
    gaps = []
    for visible in tables:
        texts = view.descriptions(visible.table.id)
        lacking = [column.name for column in visible.columns if not texts.get(column.name)]
        if lacking or not texts.get(""):
            gaps.append((visible.name, "yes" if texts.get("") else "no", len(lacking), listed(lacking, 8)))
    gaps.sort(key=lambda gap: -gap[2])
    ids = {visible.table.id for visible in tables}
    defined: list[Metric | Dimension] = [
        *(metric for metric in view.layer.metrics.values() if tables_of_metrics(view.layer, [metric.name]) <= ids),
        *(dimension for dimension in view.layer.dimensions.values() if dimension.table_id in ids),
    ]
    bare = [each.name for each in defined if not each.description]
    headline = (
        f"Descriptions are missing for {sum(gap[1] == 'no' for gap in gaps):,} of {counted(len(tables), 'table')} and "
        f"{sum(gap[2] for gap in gaps):,} of {counted(sum(len(visible.columns) for visible in tables), 'column')}."
    )
    findings = []
    if gaps:
        findings.append(
            f"For a proposal, a builder can say: model {', '.join(gap[0] for gap in gaps[:3])}. "
            "Columns are described by the model, or from an uploaded data dictionary (table, column, description)."
        )
    if bare:
        findings.append(f"Metrics and dimensions without a description: {listed(bare, 8)}. `propose` can add them.")
    words = Words(headline if gaps else "Every table and column is described.", tuple(findings), bool(gaps or bare))
    return Found(table_of(_COLUMNS, gaps), AnswerShape("Missing descriptions"), None, words)
