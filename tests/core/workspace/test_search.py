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
