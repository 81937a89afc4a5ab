"""Which columns a sentence rules out for a figure, by giving it under another measure or another period."""

from core.agent.figures import wording
from core.agent.figures.labels import periods_in
from core.agent.figures.reading import Figure
from core.agent.figures.sheet import Numbers, Sheet
from core.workspace.search import words_of

_STEM = 4


def is_other_measure(figure: Figure, column: Numbers, sheet: Sheet, sentence: str) -> bool:
    """As in "churn is 5%" or "300 clicks", when the column is not churn or clicks."""
    if _is_hinted_at(column, sentence) or column.periods or wording.YARDSTICK.search(column.name):
        return False
    said = wording.MEASURE_BEFORE.search(figure.before) or wording.WORD_BEFORE.search(figure.before)
    counted = wording.MEASURE_AFTER.match(figure.after)
    for other in sheet.columns:
        if not other.words or figure.is_percent != other.is_rate:
            continue
        if said and other.words <= words_of(said[1]) and not wording.QUALIFYING.search(said[1]):
            return True
        # "Lost 12 accounts" may be some of the accounts, but never more than all of them.
        if counted and not figure.is_money and other.words <= words_of(counted[0]) and column.mean > other.mean:
            return True
    return False


def is_other_period(figure: Figure, column: Numbers, sheet: Sheet) -> bool:
    """As in "300 in Q2", when the column is `q1`. In "up from 300 in Q2", it may be the rise that was in Q2."""
    said = wording.PERIOD_AFTER.match(figure.after)
    if not said or not column.periods or "from" in figure.before.split()[-2:]:
        return False
    return column not in _closest_to(periods_in(said[1]), sheet)


def in_period(sheet: Sheet, sentence: str) -> list[Numbers]:
    """Where columns are periods, as `spend_2024` and `spend_2025` are, those that a lone figure may be from."""
    periods = frozenset().union(*(column.periods for column in sheet.columns))
    named = periods_in(sentence) & periods
    if not named and wording.NOW.search(sentence):
        named = frozenset(sorted(filter(str.isdigit, periods))[-1:])
    if wording.LOOKING_BACK.search(sentence) or wording.COMPARING.search(sentence):
        return sheet.columns
    return _closest_to(named, sheet)


def _closest_to(named: frozenset[str], sheet: Sheet) -> list[Numbers]:
    best = max((len(column.periods & named) for column in sheet.columns), default=0)
    return [column for column in sheet.columns if not column.periods or len(column.periods & named) == best]


def _is_hinted_at(column: Numbers, sentence: str) -> bool:
    return any(word[:_STEM] in sentence for word in column.words)
