"""Where the table is in a delimited file: its separator, its header, and the lines around it."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice

from core.data.files.cells import counted, quoted

Row = list[str]

NO_SEPARATOR = "\x1f"
_SEPARATORS = "\t;|,"  # on a tie the comma loses, being the likeliest inside a value
_ROWS_JUDGED = 200
_MOST_TITLE_ROWS = 30
_DECLARED = re.compile(r'"?sep=(.)"?[,;\t]*\n', re.IGNORECASE)
_NUMBER = re.compile(r"[-+($€£ ]*\d[\d., ]*[-%)$€£ ]*")
_DATE = re.compile(r"\d{1,4}[-/.]\d\d?[-/.]\d{1,4}([ T].*)?")
_YEAR = re.compile(r"(19|20)\d\d")
_UNIT = re.compile(r"[$€£¥%#]|[(\[]\D{1,12}[)\]]|(in )?(USD|EUR|GBP|CHF|[kmc]?[gm]|pcs|units|days|hours)")
_SIGN_OFF = re.compile(r"```|# .*|\(\d+ rows?( affected)?\)")


@dataclass(frozen=True)
class Layout:
    separator: str
    labels: tuple[str, ...]
    """One for each column, empty where the file names none."""
    skip: int
    """How many rows stand above the data."""
    notes: tuple[str, ...]


def find_layout(head: str) -> Layout | None:
    """The layout of a file that starts with `head`, or None if no cell is filled."""
    declared = _DECLARED.match(head)
    separator = declared[1] if declared else _separator_of(head)
    rows = _rows(head, separator)
    if declared:
        rows[0] = []
    if not any(map(_filled, rows)):
        return None

    top = _first_table_row(rows)
    above = [row for row in rows[:top] if _filled(row)]
    first, below = rows[top], [row for row in rows[top + 1 :] if _filled(row)]
    if _is_data(first, below) and top and _filled(rows[top - 1]):
        # What seemed a title is the header after all, of one column or with few names.
        top, below, first = top - 1, [first, *below], above.pop()
        if len(first) == 1 and not declared:
            separator, below = NO_SEPARATOR, [[separator.join(row)] for row in below]

    notes = []
    if above:
        start = quoted(_filled(above[0])[0])
        notes.append(f"Skipped {counted(len(above), 'line')} above the table, starting with {start}.")
    if _is_data(first, below):
        notes.append("The first row holds values, not names, so the columns are called column1, column2 and so on.")
        return Layout(separator, ("",) * len(first), top, tuple(notes))
    skip = top + 1
    if below and _is_units(rows[skip], below[1:]):
        notes.append(f"Skipped the row of units or dashes below the header: {quoted(' '.join(rows[skip]))}.")
        skip += 1
    named = max(place for place, label in enumerate(first, 1) if label)
    width = max(named, min(len(first), _usual_width(below or [first])))
    return Layout(separator, tuple(first[:width]), skip, tuple(notes))


def find_footer(tail: list[str], layout: Layout) -> list[str]:
    """The last lines of `tail` that are remarks: lone cells below a blank row, or a tool's way of signing off."""
    if len(layout.labels) == 1:
        return []
    start = len(tail)
    set_apart = False
    for place in reversed(range(len(tail))):
        line = tail[place]
        cells = [cell for row in _rows(line, layout.separator) for cell in _filled(row)]
        if not cells:
            if set_apart:
                start = place
        elif len(cells) > 1 or line.count('"') % 2:
            break
        elif _SIGN_OFF.fullmatch(line) and layout.separator not in line and not set_apart:
            start = place
        elif " " in cells[0] and _kind(cells[0]) == "text" and (len(layout.labels) > 2 or line == cells[0]):
            set_apart = True
        else:
            break
    return tail[start:]


def read_rows(lines: Iterable[str], separator: str) -> Iterator[Row]:
    for row in csv.reader(lines, delimiter=separator, skipinitialspace=separator != " "):
        yield [cell.strip() for cell in row]


def _rows(text: str, separator: str) -> list[Row]:
    return list(islice(read_rows(io.StringIO(text), separator), _ROWS_JUDGED))


def _filled(row: Row) -> Row:
    return [cell for cell in row if cell]


def _usual_width(rows: list[Row]) -> int:
    widths = Counter(len(row) for row in rows)
    return max(widths, key=lambda width: (widths[width], width))


def _separator_of(head: str) -> str:
    def merit(separator: str) -> tuple[bool, int, int]:
        rows = [row for row in _rows(head, separator) if row]
        split = [row for row in rows if len(row) > 1]
        if not split or (len(rows[0]) == 1 and len(split) * 2 <= len(rows) and not _under_titles(rows)):
            return False, 0, 0
        width = _usual_width(split)
        return True, sum(len(row) == width for row in split), width

    merits = {separator: merit(separator) for separator in _SEPARATORS}
    best = max(merits, key=merits.__getitem__)
    return best if merits[best][0] else NO_SEPARATOR


def _under_titles(rows: list[Row]) -> bool:
    """Whether the rows end in a table, however short beside the lines above it."""
    return len(rows) > 2 and len(rows[-1]) == len(rows[-2]) > 1 and sorted(map(len, rows)) == list(map(len, rows))


def _first_table_row(rows: list[Row]) -> int:
    counts = [len(_filled(row)) for row in rows]
    used = [row for row in rows if _filled(row)]
    width = _usual_width([row for row in used if len(row) > 1] or used)
    fullest = max(count for row, count in zip(rows, counts, strict=True) if len(row) == width)
    for place, row in enumerate(rows[:_MOST_TITLE_ROWS]):
        names_all_but_an_index = len(row) == width > 1 and all(row[1:])
        if (counts[place] * 2 > fullest or names_all_but_an_index) and not _above_a_gap(rows, place):
            return place
    return next(place for place, count in enumerate(counts) if count)


def _above_a_gap(rows: list[Row], place: int) -> bool:
    """Whether a blank row parts this one from a fuller row of names, as it does a report's details from its table."""
    fullest = 0
    for index in range(place, min(len(rows) - 1, _MOST_TITLE_ROWS)):
        fullest = max(fullest, len(_filled(rows[index])))
        following = _filled(rows[index + 1])
        if following and not _filled(rows[index]):
            return len(following) > fullest and all(_kind(cell) == "text" for cell in following)
    return False


def _kind(cell: str) -> str:
    return "date" if _DATE.fullmatch(cell) else "number" if _NUMBER.fullmatch(cell) else "text"


def _column(rows: list[Row], place: int) -> Row:
    return [row[place] for row in rows if place < len(row) and row[place]]


def _is_data(row: Row, below: list[Row]) -> bool:
    """Whether a row has numbers or dates like those below it, and nothing that reads as the name of such a column."""
    if len(row) > 3 and _kind(row[0]) == "text" and row[1:] == [str(step) for step in range(1, len(row))]:
        return False  # numbered columns, such as months
    alike = False
    for place, cell in enumerate(row):
        values = _column(below, place)
        kinds = set(map(_kind, values))
        if not cell or len(kinds) != 1 or kinds == {"text"}:
            continue
        if kinds != {_kind(cell)} or (_YEAR.fullmatch(cell) and not any(map(_YEAR.fullmatch, values))):
            return False
        alike = True
    return alike


def _is_units(row: Row, below: list[Row]) -> bool:
    units = {place: cell for place, cell in enumerate(row) if cell.strip("-")}
    return any(row) and all(
        _UNIT.fullmatch(cell) and set(map(_kind, _column(below, place))) == {"number"} for place, cell in units.items()
    )
