"""Prometheus metrics. Every label is a word from the code, or the name of a model that an admin set up."""

import logging
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import partial

import prometheus_client as prometheus
from prometheus_client.core import GaugeMetricFamily, Metric
from prometheus_client.registry import Collector

from bots.monitoring.backlog import Backlog, Queue
from bots.monitoring.log_lines import is_ours
from core import events

CONTENT_TYPE = prometheus.CONTENT_TYPE_PLAIN_0_0_4

_SECONDS = (0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60, 120, 300)
_WORK = {"_query": "query", "exhibit": "draw", "draw_grid": "draw", "copy_tables": "load", "read_whole": "load"}


class Metrics:
    def __init__(self) -> None:
        prometheus.disable_created_metrics()  # type: ignore[no-untyped-call]
        self._registry = prometheus.CollectorRegistry()
        prometheus.ProcessCollector(registry=self._registry)
        counter = partial(prometheus.Counter, namespace="sayso", registry=self._registry)
        timer = partial(prometheus.Histogram, namespace="sayso", registry=self._registry, buckets=_SECONDS)
        self._turns = counter("turns", "Turns that ended.", ["way", "kind", "status"])
        self._turn_seconds = timer("turn_seconds", "From taking a turn up to having its reply.", ["way", "kind"])
        self._model_calls = counter("model_calls", "Calls, each with its retries.", ["model", "outcome"])
        self._model_seconds = timer("model_seconds", "How long calls took.", ["model"])
        self._tokens = counter("model_tokens", "Tokens of answered calls.", ["model", "direction"])
        self._work_seconds = timer("worker_seconds", "Time in a worker process.", ["work"])
        self._wait_seconds = timer("worker_wait_seconds", "The wait for a free, warm worker.")
        self._restarts = counter("worker_restarts", "Workers that were replaced.", ["reason"])
        self._attempts = counter("job_attempts", "Attempts at jobs.", ["kind", "outcome"])
        self._deliveries = counter("deliveries", "Messages taken, or refused for good.", ["way", "outcome"])
        self._runs = counter("schedule_runs", "Runs that ended.", ["state"])
        self._responses = counter("http_responses", "HTTP responses.", ["route", "status"])
        self._errors = counter("errors", "Errors that Sayso logged.")
        self._kinds: set[str] = set()
        # A series that first appears at 1 shows no increase, so those that alerts depend on start at 0.
        for reason in ("died", "killed"):
            self._restarts.labels(reason)
        for state in ("failed", "undelivered"):
            self._runs.labels(state)

    def observe(self, event: events.Event) -> None:
        match event:
            case events.TurnEnded():
                self._turns.labels(event.way, event.kind, event.status).inc()
                self._turn_seconds.labels(event.way, event.kind).observe(event.seconds)
            case events.ModelCalled():
                self._model_calls.labels(event.model, event.outcome).inc()
                self._model_seconds.labels(event.model).observe(event.seconds)
                self._tokens.labels(event.model, "input").inc(max(event.input_tokens, 0))
                self._tokens.labels(event.model, "output").inc(max(event.output_tokens, 0))
            case events.WorkerCalled():
                self._work_seconds.labels(_WORK.get(event.work, "other")).observe(event.seconds)
                self._wait_seconds.observe(event.waited)
            case events.WorkerReplaced():
                self._restarts.labels("killed" if event.exit_code is None else "died").inc()
            case events.Looped() if event.name != events.TIMETABLE:
                self._kinds.add(event.name)
            case events.JobTried():
                self._attempts.labels(event.kind, event.outcome).inc()
            case events.Delivered():
                self._deliveries.labels(event.way, "delivered" if event.accepted else "refused").inc()
            case events.RunEnded():
                self._runs.labels(event.state).inc()

    def count_response(self, route: str, status: int) -> None:
        self._responses.labels(route, status).inc()

    def error_counter(self) -> logging.Handler:
        return _Counting(self._errors)

    def page(self, parts: Mapping[str, bool], ready: bool, backlog: Backlog | None) -> bytes:
        """Without a backlog its gauges are left out, as old or zero figures would hide the outage."""
        gauges = [_by("up", "Whether a part works.", "part", parts), _gauge("ready", "Whether /readyz passes.", ready)]
        if backlog:
            gauges += _gauges(backlog, dict.fromkeys(self._kinds, Queue()) | backlog.queues)
        return prometheus.generate_latest(self._registry) + prometheus.generate_latest(_Fixed(gauges))


class _Counting(logging.Handler):
    def __init__(self, counter: prometheus.Counter) -> None:
        super().__init__(logging.ERROR)
        self.addFilter(is_ours)  # to aiohttp, any stranger's malformed request is an error
        self._counter = counter

    def emit(self, record: logging.LogRecord) -> None:
        self._counter.inc()


@dataclass(frozen=True)
class _Fixed(Collector):
    metrics: list[Metric]

    def collect(self) -> list[Metric]:
        return self.metrics


def _gauges(backlog: Backlog, queues: Mapping[str, Queue]) -> Iterator[Metric]:
    for field, about in (
        ("open", "Jobs that are not finished."),
        ("due", "Jobs that wait to be taken up."),
        ("oldest_open_seconds", "The age of the oldest unfinished job."),
        ("oldest_due_seconds", "The longest that a job has waited to be taken up."),
    ):
        yield _by(f"jobs_{field}", about, "kind", {kind: getattr(queue, field) for kind, queue in queues.items()})
    failing, ages = backlog.failing_seconds, backlog.age_seconds
    yield _gauge("schedule_overdue_seconds", "How long a slot has gone unqueued.", backlog.schedule_overdue_seconds)
    yield _gauge("sources_failing", "Sources that keep their last good version.", len(failing))
    yield _gauge("source_failing_seconds", "The longest that one has been failing.", max(failing, default=0))
    yield _gauge("source_age_seconds", "The longest that a source has brought no new data.", max(ages, default=0))


def _gauge(name: str, about: str, value: float) -> Metric:
    return GaugeMetricFamily(f"sayso_{name}", about, value)


def _by(name: str, about: str, label: str, values: Mapping[str, float]) -> Metric:
    family = GaugeMetricFamily(f"sayso_{name}", about, labels=[label])
    for key, value in sorted(values.items()):
        family.add_metric([key], value)
    return family
