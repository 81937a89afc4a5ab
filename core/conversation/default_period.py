"""A person's default period, for a new plain question that names none."""

from core.actions.action import Call, Request
from core.semantic.query import MetricQuery
from core.workspace.view import View


def with_default_period(call: Call, request: Request, period: str) -> Request:
    query = MetricQuery.model_validate(request.arguments)
    if query.period or not _is_dated(call.view, query):
        return request
    call.remark(f"I used your default period, {period}. Add “all time” for everything.")
    return Request(request.action, request.arguments | {"period": period})


def _is_dated(view: View, query: MetricQuery) -> bool:
    return all(part.time for name in query.metrics for part in view.layer.aggregates(view.layer.metric(name)))
