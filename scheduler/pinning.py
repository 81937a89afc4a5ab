"""The definitions that a schedule keeps to, and the view that one of its runs has."""

from collections.abc import Iterable
from dataclasses import replace
from datetime import datetime

from core.missions.results import Result
from core.semantic.definitions import Definitions, Metric
from core.workspace.sight import Sight
from core.workspace.view import View
from scheduler.schedule import Schedule


def view_at(view: View, schedule: Schedule, slot: datetime) -> View:
    """Today's grants and data, with the schedule's definitions, and with the slot as "now"."""
    calendar = replace(view.calendar, now=slot.astimezone(schedule.timing.tzinfo))
    options = view.options.model_copy(update={"timezone": schedule.timing.zone})
    workspace = replace(view.workspace, rules=view.workspace.rules.model_copy(update={"options": options}))
    if (schedule.prompt or schedule.definitions == view.layer.definitions) and options == view.options:
        return replace(view, calendar=calendar)
    definitions = view.layer.definitions if schedule.prompt else schedule.definitions
    sight = Sight(view.sight.policy, replace(view.sight.extent, definitions=definitions))
    return View(view.account, workspace, sight, calendar)


def outdated(schedule: Schedule, current: Definitions, results: Iterable[Result] | None = None) -> list[str]:
    """The pinned definitions that differ from today's: all of them, or only those that these results used."""
    pinned = schedule.definitions
    changed = [m.name for m in pinned.metrics if _meaning(m, pinned) != _meaning(_named(m.name, current), current)]
    today = {(d.name, d.table_id, d.sql) for d in current.dimensions}
    changed += [d.name for d in pinned.dimensions if (d.name, d.table_id, d.sql) not in today]
    if results is None:
        return changed
    used = {name for result in results for name in (*result.shape.measures, *(c.name for c in result.rows.columns))}
    return [name for name in changed if name in used]


def _named(name: str, definitions: Definitions) -> Metric | None:
    return next((metric for metric in definitions.metrics if metric.name == name), None)


def _meaning(metric: Metric | None, definitions: Definitions) -> object:
    if metric and metric.ratio:
        return [_meaning(_named(part, definitions), definitions) for part in metric.ratio]
    return metric and (metric.table_id, metric.sql, metric.time, metric.time_table_id)
