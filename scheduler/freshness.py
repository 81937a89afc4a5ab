"""Whether the data behind a run is older than its readers would assume."""

from collections.abc import Sequence
from datetime import date, datetime, timedelta

from core.data.table import quote_name
from core.missions.results import Result
from core.semantic.periods import Period
from core.workspace.reader import Reader
from core.workspace.view import View


async def staleness(reader: Reader, view: View, results: Sequence[Result], last_run: datetime | None) -> list[str]:
    """A date column that stops short of yesterday, or else tables that have not changed since the last run."""
    read = {(each.table_id, column) for result in results for each in result.reads for column in each.columns}
    dated = {(m.time_table_id or m.table_id, m.time) for m in view.layer.metrics.values() if m.time} & read
    notes = []
    for table_id, column in sorted(dated):
        visible = view.catalog.visible[str(table_id)]
        ((latest,),) = (
            await reader.recall(view, f"SELECT max({quote_name(column)})::DATE FROM {visible.sql_name}")
        ).rows.rows
        if latest and (day := date.fromisoformat(str(latest))) < view.calendar.today - timedelta(1):
            notes.append(
                f"Stale data? The latest row of {visible.name} is from {Period(day, day + timedelta(1)).label}."
            )
    tables = [view.catalog.visible[table_id].table for table_id, _ in read if table_id in view.catalog.visible]
    loaded = [view.calendar.now if table.live else table.loaded_at for table in tables]
    if not dated and last_run and loaded and max(loaded) < last_run:
        notes.append("Stale data? Nothing that this reads has changed since the last run.")
    return notes
