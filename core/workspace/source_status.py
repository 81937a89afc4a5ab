"""How a source stands, in words."""

from zoneinfo import ZoneInfo

from core.rendering.formats import counted
from core.workspace.rules import Source, Workspace


def kind_of(source: Source) -> str:
    if source.live:
        return "queried live"
    if source.refresh == "never":
        return "as a copy that is refreshed only by hand"
    return f"as a copy that is refreshed {source.refresh or ('when it changes' if source.path else 'every hour')}"


def status_of(workspace: Workspace, name: str, *, in_full: bool) -> str:
    """Counts and causes, `in_full`, are for admins alone."""
    source, tables = workspace.rules.sources[name], workspace.tables_of(name).values()
    zone, parts = ZoneInfo(workspace.rules.options.timezone), []
    if in_full:
        parts.append(counted(len(tables), "table"))
    if in_full and not source.live:
        parts.append(counted(sum(table.row_count for table in tables), "row"))
    if tables and not source.live:
        parts.append(f"last loaded {max(table.loaded_at for table in tables).astimezone(zone):%Y-%m-%d %H:%M %Z}")
    status = ", ".join([*parts, kind_of(source)])
    if trouble := workspace.rules.troubles.get(name):
        status += f". Refresh failing since {trouble.since.astimezone(zone):%Y-%m-%d %H:%M %Z}"
        status += f": {trouble.cause}" if in_full else ""
    return status
