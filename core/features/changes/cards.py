"""How a staged change reads. Rows are short lines, not a table, so that they fit a phone."""

from collections.abc import Sequence

from core.access.policy import Footprint
from core.data.change import Difference, Staged
from core.data.rows import Cell, Column
from core.rendering.formats import counted, listed, one_line
from core.rendering.reply import Fact, Reply
from core.workspace.view import View

_MOST_CELLS = 6
_WIDTH = 32


def card(text: str, sql: str, footprint: Footprint, *findings: str, facts: Sequence[Fact] = ()) -> Reply:
    return Reply(
        text=text,
        code=sql,
        findings=tuple(filter(None, findings)),
        facts=tuple(facts),
        footprint=footprint,
        exposure="cleared",
        free_text=True,
    )


def tally(difference: Difference) -> str:
    counts = {"added": difference.added, "changed": difference.changed, "removed": difference.removed}
    return ", ".join(f"{counted(count, 'row')} {what}" for what, count in counts.items() if count) or "no rows"


def samples(staged: Staged, label: str = "Added") -> list[Fact]:
    """`label` is for the rows that are new."""
    columns, difference = staged.columns, staged.difference
    if difference.paired:
        return [_changed(columns, *pair) for pair in zip(difference.old_rows, difference.new_rows, strict=True)]
    old, new = ("Before", "After") if difference.changed else ("Removed", label)
    sides = ((old, difference.old_rows), (new, difference.new_rows))
    return [Fact(label=side, value=_line(columns, row)) for side, rows in sides for row in rows]


def why_admin(view: View, readers: str, lifted: Footprint) -> str:
    if not lifted:
        return ""
    visible = view.catalog.visible
    names = sorted({visible[r.table_id].name if r.table_id in visible else "a table now gone" for r in lifted})
    why = f"not all {readers} are cleared for its data from {listed(names)}"
    return f"This needs an admin: {why}. Approving shows it to them."


def _changed(columns: Sequence[Column], old: Sequence[Cell], new: Sequence[Cell]) -> Fact:
    cells = list(zip(columns, old, new, strict=True))
    key = next((f"{column.name} {_shown(was)}" for column, was, now in cells if was == now), "")
    moves = [f"{column.name} {_moved(was, now)}" for column, was, now in cells if was != now]
    return Fact(label=one_line(f"Changed, {key}" if key else "Changed", 2 * _WIDTH), value=_joined(moves) or "…")


def _moved(was: Cell, now: Cell) -> str:
    """Long texts are shown from just before where they part."""
    if isinstance(was, str) and isinstance(now, str) and max(len(was), len(now)) > _WIDTH:
        same = next((i for i, (a, b) in enumerate(zip(was, now, strict=False)) if a != b), min(len(was), len(now)))
        if (start := same - _WIDTH // 3) > 0:
            was, now = f"…{was[start:]}", f"…{now[start:]}"
    return f"{_shown(was)} → {_shown(now)}"


def _line(columns: Sequence[Column], row: Sequence[Cell]) -> str:
    return _joined([f"{one_line(c.name, _WIDTH)} {_shown(cell)}" for c, cell in zip(columns, row, strict=True)])


def _joined(cells: Sequence[str]) -> str:
    more = len(cells) - _MOST_CELLS
    return " · ".join([*cells[:_MOST_CELLS], *[f"and {more} more"] * (more > 0)])


def _shown(cell: Cell) -> str:
    if not isinstance(cell, str):
        return "NULL" if cell is None else str(cell).lower()
    padding = " " * (cell != cell.lstrip()), " " * (cell != cell.rstrip())
    text = one_line(cell, _WIDTH) if cell.strip() else ""
    return f"“{text.join(padding)}”" if any(padding) or not cell else text
