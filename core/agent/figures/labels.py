"""Which rows of a result a sentence names: by a label, a month, a quarter or a year."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import combinations

from core.agent.figures import wording
from core.data.rows import Cell, Column

Group = frozenset[int]
"""Rows, by their place in the result."""

MOST_NAMED = 12

_DATED = re.compile(r"((?:19|20)\d\d)(?:-(\d\d)(?:-(\d\d))?|[- ]?(q\d)|$)")
_YEAR_COLUMN = re.compile(r"year|yr|jahr|année|año|cohort", re.IGNORECASE)


class Labels:
    def __init__(self, columns: Sequence[Column], rows: Sequence[Sequence[Cell]]) -> None:
        self._size = len(rows)
        texts = {
            c: [str(row[c]).lower() for row in rows]
            for c, column in enumerate(columns)
            if not column.is_number or (column.kind == "integer" and _YEAR_COLUMN.search(column.name))
        }
        dated = [c for c, cells in texts.items() if all(_DATED.match(cell) or cell == "none" for cell in cells)]
        self.dated_columns = frozenset(dated)
        self.counts = [len(set(cells)) for cells in texts.values()]
        """How many different labels each column has."""
        self._rows: dict[tuple[str, str], set[int]] = defaultdict(set)
        for c, cells in texts.items():
            for r, cell in enumerate(cells):
                for facet, label in _parts_of_date(cell) if c in dated else _names_for(cell):
                    self._rows[f"{c} {facet}", label].add(r)
        self.names = {label for facet, label in self._rows if facet.endswith("name")}
        self.years = {int(found[1]) for cells in texts.values() for cell in cells if (found := _DATED.match(cell))}

        paired = [c for c, cells in texts.items() if len(texts) > 1 and len(set(cells)) == 2]
        time = next(iter(dated + paired), None)
        order = {period: at for at, period in enumerate(sorted(set(texts[time])))} if time is not None else {}
        self.periods = [order[cell] for cell in texts[time]] if time is not None else []
        """Each row's place in time, if there is a column of dates, or of two labels such as "before" and "after"."""
        self._series = [tuple(cells[r] for c, cells in texts.items() if c != time) for r in range(len(rows))]
        self._row_at = {place: r for r, place in enumerate(zip(self._series, self.periods, strict=False))}

    def named_in(self, sentence: str) -> list[tuple[str, Group]]:
        """The rows of each label in the sentence, after the column or the part of a date that it belongs to."""
        spoken = _with_periods(sentence)
        found = [
            (facet, label, frozenset(rows))
            for (facet, label), rows in self._rows.items()
            if label in spoken and len(rows) < self._size and _says(spoken, label)
        ][: 2 * MOST_NAMED]
        alone = [
            (facet, rows)
            for facet, label, rows in found
            if _says(_blanked(spoken, [other for _, other, _ in found if label in other and other != label]), label)
        ]
        return list(dict.fromkeys(alone))[:MOST_NAMED]

    def shifted(self, group: Group, by: int) -> Group:
        """The same rows, so many periods later."""
        places = ((self._series[r], self.periods[r] + by) for r in group)
        return frozenset(self._row_at[place] for place in places if place in self._row_at)


def meetings(named: Sequence[tuple[str, Group]]) -> list[Group]:
    """Where labels of different columns meet, as a month and a year do."""
    met = (
        frozenset.intersection(*(rows for _, rows in some))
        for size in (2, 3)
        for some in combinations(named, size)
        if len({facet for facet, _ in some}) == size
    )
    return list(dict.fromkeys(filter(None, met)))[:MOST_NAMED]


def periods_in(text: str) -> frozenset[str]:
    """The years, halves, quarters and months in a sentence or a column's name."""
    spoken = _with_periods(text.lower().replace("_", " "))
    return frozenset(re.findall(r"(?<![\d.,])(?:19|20)\d\d(?!\d)|\b[qh]\d\b|month \d+", spoken))


def _parts_of_date(cell: str) -> Iterator[tuple[str, str]]:
    if not (found := _DATED.match(cell)):
        return
    year, month, day, quarter = found.groups()
    yield "year", year
    if quarter := quarter or (month and f"q{(int(month) + 2) // 3}"):
        yield from (("quarter", quarter), ("half", "h1" if quarter < "q3" else "h2"))
    if month:
        yield "month", f"month {int(month)}"
    if day:
        yield "day", f"day {int(month)}/{int(day)}"


def _names_for(cell: str) -> Iterator[tuple[str, str]]:
    if cell.strip():
        yield from (("name", name) for name in {cell, cell.replace("_", " ")})
    if cell in wording.months():
        yield "name", f"month {wording.months()[cell]}"
    if translations := wording.countries().get(cell):
        initials = "".join(word[0] for word in cell.split())
        yield from (("name", name) for name in (*translations, *([initials] if len(initials) > 1 else [])))


def _with_periods(sentence: str) -> str:
    """Followed by the periods that it mentions, spelled as labels are."""
    words, months = (
        re.findall(r"\w+", re.sub(r"(?<=\d)(?:st|nd|rd|th|er)\b| (?:of|de)\b", "", sentence)),
        wording.months(),
    )
    periods = [part for part, pattern in wording.PARTS_OF_YEAR.items() if pattern.search(sentence)]
    if periods == ["h2"] and "first" in words:
        periods.append("h1")
    for at, word in enumerate(words):
        if word in months:
            days = [near.lstrip("0") for near in words[max(at - 1, 0) : at + 2] if near.isdigit()]
            periods += [f"month {months[word]}", *(f"day {months[word]}/{day}" for day in days)]
    for month, day in re.findall(r"\d{4}-(\d\d)(?:-(\d\d))?", sentence):
        periods += [f"month {int(month)}", f"day {int(month)}/{int(day or 0)}"]
    return " ; ".join([sentence, *periods])


def _says(text: str, label: str) -> bool:
    return bool(re.search(rf"(?<![a-z0-9])(?<!\d[.,]){re.escape(label)}s?(?![a-z0-9]|[.,]\d)", text))


def _blanked(text: str, labels: Sequence[str]) -> str:
    for label in labels:
        text = re.sub(rf"{re.escape(label)}(?!\d)", " ", text)
    return text
