"""A cleaned copy of a table, with a count for each fix."""

from core.actions.plan import Plan
from core.data.catalog import VisibleTable
from core.data.change import Cleaned
from core.features.changes.creating import check_name_is_free, plan_table
from core.rendering.formats import counted, listed
from core.workspace.reader import Reader
from core.workspace.view import View

_MOST_NOTES = 5


async def plan_cleaning(reader: Reader, view: View, visible: VisibleTable) -> Plan:
    name = f"{visible.table.name}_clean"
    check_name_is_free(view, name)
    cleaned = await reader.clean(view, visible.table.id)
    return plan_table(view, name, cleaned.staged, findings=(*_fixes(cleaned), *cleaned.notes[:_MOST_NOTES]))


def _fixes(cleaned: Cleaned) -> list[str]:
    retyped = listed([f"{column.name} ({column.kind})" for column in cleaned.retyped], 8) if cleaned.retyped else ""
    fixes = {
        f"Trimmed spaces in {counted(cleaned.trimmed, 'cell')}.": cleaned.trimmed,
        f"Set {counted(cleaned.emptied, 'blank or placeholder cell')} to NULL.": cleaned.emptied,
        f"Gave {counted(cleaned.respelled, 'cell')} the letter case of the commonest spelling.": cleaned.respelled,
        f"Removed {counted(cleaned.duplicates or 0, 'duplicate row')}.": cleaned.duplicates,
        f"Converted {counted(len(cleaned.retyped), 'column')} from text: {retyped}.": retyped,
    }
    made = [fix for fix, count in fixes.items() if count] or ["Nothing needed cleaning, so this is a plain copy."]
    masked = "Did not look for duplicate rows, as your masks could make different rows look alike."
    return [*made, masked] if cleaned.duplicates is None else made
