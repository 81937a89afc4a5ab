from benchmarks.large_catalog import Outline, view_of
from core.semantic.definitions import Metric
from core.workspace.search import rank_definitions


def test_a_name_outranks_a_synonym_and_a_description():
    metrics = [
        Metric("orders"),
        Metric("revenue", description="Before refunds."),
        Metric("credits", synonyms=("refunds given",)),
        Metric("refund_rate", description="Refunds over revenue."),
        Metric("refunds"),
    ]
    ranked = [metric.name for metric in rank_definitions(metrics, "refund")]
    assert ranked == ["refunds", "refund_rate", "credits", "revenue"]


def test_words_that_are_run_together_are_found_and_other_tables_are_not():
    outlines = [Outline("shop", name, {"id": ""}) for name in ("invoice", "invoiceline", "line", "staff")]
    view = view_of(outlines, described=False, one_source=False)
    index = view.sight.extent.index
    assert view.catalog.visible[index.matching("invoice lines")[0]].name == "invoiceline"
    assert index.matching("payroll") == []
