"""What can be worked out from the part of a result that a sentence is about."""

from collections.abc import Iterator
from itertools import chain, combinations, groupby, pairwise, permutations
from statistics import median

from core.agent.figures import wording
from core.agent.figures.focus import Focus
from core.agent.figures.reading import Figure, Kind
from core.agent.figures.sheet import Numbers

Derived = tuple[Kind, float]

_MOST_COLUMNS = 12
_COUNTED_BY_EYE = 100


def fits(figure: Figure, kind: Kind, value: float) -> bool:
    is_a_percentage = figure.kind == "percent" and kind in ("share", "rise", "fall")
    return (kind == figure.kind or is_a_percentage) and figure.matches(value)


def compared(a: float, b: float) -> Iterator[Derived]:
    low, high = sorted((abs(a), abs(b)))
    yield "amount", a - b
    if low:
        yield from (("times", high / low), ("rise", 100 * (a - b) / low), ("fall", 100 * (a - b) / high))
        yield from (("share", 100 * low / high), ("share", 100 * high / low))
    elif high:
        yield "fall", 100


def combined(a: float, b: float) -> Iterator[Derived]:
    """Two measures of one thing, such as revenue and orders."""
    yield from compared(a, b)
    yield "amount", a + b
    if a and b:
        yield from (("amount", a / b), ("amount", b / a), ("times", min(abs(a / b), abs(b / a))))
        yield "share", 100 - 100 * min(abs(a / b), abs(b / a))


def stated(focus: Focus, column: Numbers) -> Iterator[float]:
    """The values of a column that a sentence may give without saying how they were reached."""
    yield from (column.cells[r] for quoted, r in focus.quoted if quoted is column)
    yield from column.totals
    if focus.sheet.is_whole:
        if not focus.named or len(focus.figures) > 1 or wording.AVERAGE.search(focus.sentence):
            yield column.mean
        if wording.MEDIAN.search(focus.sentence):
            yield median(column.cells.values())
    for group in focus.subjects(column) + focus.wholes() * (len(focus.figures) > 1):
        if len(group) > 1:
            yield from (column.sum(group), column.sum(group) / len(group))


def derived(focus: Focus) -> Iterator[Derived]:
    columns = focus.sheet.columns
    named = [column for column in columns if column.is_named_in(focus.sentence)]
    for column in named if named and len(focus.figures) == 1 else columns:
        if column in focus.columns:
            yield from chain(_shares(focus, column), _complements(focus, column))
        for a, b in focus.pairs(column):
            yield from compared(a, b)
            yield from _gaps(column, a - b)
    quoted = [column for column in columns if any(column is each for each, _ in focus.quoted)]
    foremost = {id(column): column for column in (*named, *quoted, *columns)}
    for one, other in combinations(list(foremost.values())[:_MOST_COLUMNS], 2):
        yield from _across(focus, one, other)
    yield from _along_rows(focus)
    if wording.YEARLY.search(focus.sentence):
        for column in named or columns:
            subjects = focus.subjects(column) or [focus.sheet.everything]
            yield from (("amount", 12 * column.sum(subject)) for subject in subjects)


def ranks(focus: Focus) -> Iterator[int]:
    if not (rows := {r for group in focus.named for r in group} or {r for _, r in focus.quoted}):
        yield from range(1, min(focus.sheet.row_count, _COUNTED_BY_EYE) + 1)
    for column in focus.sheet.columns:
        yield from (at for at, r in enumerate(column.ranked, 1) if r in rows)
    yield from (r + 1 for r in rows)


def tallies(focus: Focus) -> Iterator[int]:
    """How many rows there are: in all, under a label, and that rose or fell."""
    sheet = focus.sheet
    yield from (sheet.row_count, *sheet.labels.counts, len(focus.named), *map(len, focus.named))
    for one, other in permutations(sheet.columns[:_MOST_COLUMNS], 2):
        yield sum(value > other.cells.get(r, value) for r, value in one.cells.items())
    for column in sheet.columns:
        values = list(column.cells.values())
        yield from (sum(v < 0 for v in values), values.count(0), sum(v > 0 for v in values))
        if any(word in focus.sentence for word in ("average", "mean")):
            yield from (sum(v > column.mean for v in values), sum(v < column.mean for v in values))
        if sheet.labels.periods:
            rises = [b > a for a, b in pairwise(values)]
            yield from (len(rises), sum(rises), len(rises) - sum(rises))
            if any(word in focus.sentence for word in ("in a row", "consecutive", "straight", "in folge")):
                yield from (len(list(run)) for _, run in groupby(rises))


def beyond(focus: Focus, bound: Figure) -> Iterator[int]:
    """How many rows lie on either side of a bound that cuts through a column."""
    for column in focus.sheet.columns:
        for scale in column.percent_scales if bound.is_percent else (1,):
            for reading in bound.readings:
                above = sum(value * scale > reading.value for value in column.cells.values())
                if 0 < above < len(column.cells):
                    yield from (above, len(column.cells) - above)


def _shares(focus: Focus, column: Numbers) -> Iterator[Derived]:
    if column.is_fraction:
        return
    subjects = focus.subjects(column) or [frozenset(column.ranked[:1])]
    for subject in subjects:
        wholes = [column.sum(whole) for whole in focus.wholes() + subjects if subject < whole]
        yield from (("share", 100 * column.sum(subject) / whole) for whole in (*column.totals, *wholes) if whole)


def _complements(focus: Focus, column: Numbers) -> Iterator[Derived]:
    """What a rate leaves over: 9% late, of 91% on time."""
    if not column.percent_scales or not 0 <= column.cells[column.ranked[-1]] <= column.cells[column.ranked[0]] <= 100:
        return
    scale = column.percent_scales[0] if column.cells[column.ranked[0]] <= 1 else 1
    for subject in focus.subjects(column) or [focus.sheet.everything]:
        if len(subject) == 1:
            yield "share", 100 - scale * column.sum(subject)


def _along_rows(focus: Focus) -> Iterator[Derived]:
    """Columns may be parts of one whole, as quarters are, or deals won and lost."""
    columns = [column for column in focus.sheet.columns[:_MOST_COLUMNS] if not column.is_rate]
    in_time = [column for column in columns if column.periods]
    counts = [column for column in columns if all(value.is_integer() for value in column.cells.values())]
    for parts in filter(None, [in_time] if in_time else [counts, counts[:2]]):
        for subject in focus.subjects(parts[0]) or [focus.sheet.everything] * focus.sheet.is_whole:
            values = [part.sum(subject) for part in parts]
            if len(values) > 1 and (whole := sum(values)):
                yield "amount", whole
                yield from (("share", 100 * value / whole) for value in values)
                if wording.AVERAGE.search(focus.sentence):
                    yield "amount", whole / len(values)


def _gaps(column: Numbers, gap: float) -> Iterator[Derived]:
    """Between two rates. People call it points, or loosely per cent."""
    for scale in column.percent_scales:
        yield from (("points", gap * scale), ("rise", gap * scale), ("fall", gap * scale))


def _across(focus: Focus, one: Numbers, other: Numbers) -> Iterator[Derived]:
    subjects = focus.subjects(one)
    rows = [subject for subject in subjects or [focus.sheet.everything] if len(subject) == 1]
    yield from (("amount", one.sum(row) * other.sum(row)) for row in rows if one.periods == other.periods)
    if one.is_fraction != other.is_fraction and not (one.percent_scales and other.percent_scales):
        return
    totals = list(zip(one.totals, other.totals, strict=False))
    sums = [(one.sum(subject), other.sum(subject)) for subject in subjects]
    for a, b in sums + totals * (not focus.named or len(focus.figures) > 1):
        yield from (*compared(a, b), ("amount", a + b)) if one.periods != other.periods else combined(a, b)
        yield from _gaps(one, a - b) if other.percent_scales else ()
    for a, b in sums:
        for all_a, all_b in totals:
            if all_a != all_b:
                yield "share", 100 * (a - b) / (all_a - all_b)
            if all_a and all_b:
                yield "points", 100 * (a / all_a - b / all_b)
