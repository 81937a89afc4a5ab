"""Finds the figures in a sentence, however its language writes numbers."""

import re
from dataclasses import dataclass
from functools import cache
from typing import Literal

from core.agent.figures import wording

Kind = Literal["amount", "times", "rank", "points", "share", "rise", "fall", "percent"]
"""The last four are percentages. A plain `percent` may be any of them."""

_SCALES = {
    1e3: "k|thousand|tsd|tausend|mille|mila|mil|duizend|tys|тыс|千",
    1e4: "万",
    1e6: r"m|mn|mm|mio|mln|million(?:s|en|es)?|millón|millones|milh(?:ão|ões)|milion[ei]|miljoen|млн",
    1e8: "億|亿",
    1e9: r"b|bn|billion|mrd|mld|mds?|milliarden?|milliards?|miliard[oi]|bilh(?:ão|ões)|miljard|млрд",
    1e12: "tn|trillion",
}
_POINTS = r"(?:(?:percentage[ -])?points?|pp|pts?|(?:prozent)?punkten?|puntos?)\b"
_PERCENT = r"%|％|(?:per ?cent(?:age|o)?|prozent\w*|pour ?cent|por c[ie]+nto|procent\w*)\b"
_CURRENCIES = "USD|EUR|GBP|CHF|JPY|CNY|INR|CAD|AUD|NZD|SGD|HKD|SEK|NOK|DKK|PLN|CZK|BRL|MXN|ZAR"
_BARE_POINT = re.compile(r"(?<![^\s($€£¥~≈+−-])(?=\.\d)")
_FIGURE = re.compile(
    rf"(?=\d)(?:(?<![A-Za-z0-9_.,])|(?<=\b(?:{_CURRENCIES}))|(?<=[a-z][a-z]\.)|(?<=\b_))"
    r"(?P<digits>\d{1,3}(?:[ \u00a0\u202f'’]\d{3})+(?:[.,]\d+)?(?!\d)|\d+(?:[.,]\d+)*)"
    rf"(?:(?P<ordinal>st|nd|rd|th)\b|(?:\s?(?P<scale>{'|'.join(_SCALES.values())})(?![a-zé]))?"
    rf"(?:[\s-]?(?:(?P<points>{_POINTS})|(?P<percent>{_PERCENT})))?)",
    re.IGNORECASE,
)
_CONTEXT = 48
_EXACT_ENOUGH, _HEDGED_ENOUGH, _BOUNDED_ENOUGH = 0.005, 0.05, 0.25


@dataclass(frozen=True)
class Reading:
    value: float
    low: float
    high: float
    """A true value lies between these two."""


@dataclass(frozen=True)
class Figure:
    readings: tuple[Reading, ...]
    """There are two of "1.234"."""
    kind: Kind
    whole: int | None
    """Set when it is only digits, as a year or a count is."""
    is_bound: bool
    """As in "over 100"."""
    is_end: bool
    """As in "the top 5"."""
    is_tally: bool
    """As in "3 of the 5"."""
    is_money: bool
    before: str
    after: str
    """The words on either side of it."""

    @property
    def is_percent(self) -> bool:
        return self.kind not in ("amount", "times", "rank")

    def matches(self, value: float) -> bool:
        return any(reading.low <= abs(value) <= reading.high for reading in self.readings)


def figures_in(sentence: str) -> list[Figure]:
    text = _dates().sub(" ", _BARE_POINT.sub("0", sentence))
    is_ranking = bool(wording.RANKING.search(text))
    found = (each for each in _FIGURE.finditer(text) if not each["ordinal"] or is_ranking)
    return [figure for each in found if (figure := _figure(each)).readings]


@cache
def _dates() -> re.Pattern[str]:
    """Days, times and list numbers name things. Years are left in, to be checked."""
    names = ("(?-i:May|MAY)" if name == "may" else name for name in wording.months())  # "25 may be late"
    month = "|".join(sorted(names, key=len, reverse=True))
    day = r"(?<![\d.,])(?:[0-2]?\d|3[01])(?:st|nd|rd|th|er|\.|º)?"
    days = rf"{day}(?:\s?(?:to|and|bis|au|al|a|–|-)\s?{day})?"
    forms = (
        r"^\d+[.)]\s",
        r"(?<=(?:19|20)\d\d)-\d\d(?:-\d\d)?\b",
        rf"{day}[./]\d{{1,2}}[./](?=\d{{4}})",
        r"\b(?:[01]?\d|2[0-4]):[0-5]\d(?::\d\d)?",
        r"\d{1,2}[月日]",
        rf"{days} (?:of |de )?(?:{month})\b",
        rf"\b(?:{month})\.? {days}(?![\d%]|[.,]\d)",
        r"\b(?:week|kw|semaine|semana) \d{1,2}\b",
        r"\bon the \d{1,2}(?:st|nd|rd|th)\b",
        r"\b\d(?:st|nd|rd|th|\.|er?) (?=quart|trimestre|hal[fb])",
    )
    return re.compile("|".join(forms), re.IGNORECASE)


def _figure(found: re.Match[str]) -> Figure:
    before = found.string[max(found.start() - _CONTEXT, 0) : found.start()]
    after = found.string[found.end() : found.end() + _CONTEXT]
    unit, kind = found["scale"] or "", _kind(found, before, after)
    scale = next((size for size, names in _SCALES.items() if re.fullmatch(names, unit, re.IGNORECASE)), 1)
    over, under = bool(wording.OVER_BEFORE.search(before)), bool(wording.UNDER_BEFORE.search(before))
    hedged = not (over or under) and bool(wording.ABOUT_BEFORE.search(before))
    readings = []
    for whole, fraction in _spellings(re.sub(r"[^\d.,]", "", found["digits"])):
        value, last_place = float(f"{whole}.{fraction or 0}"), 10.0 ** -len(fraction)
        rounded_to = last_place if fraction else float("1" + "0" * (len(whole) - len(whole.rstrip("0"))))
        # Zeros at the end may be rounding, but "400" does not stand for 449.
        loosely = min(rounded_to, value * _HEDGED_ENOUGH) if hedged else min(rounded_to / 2, value * _EXACT_ENOUGH)
        slack = max(last_place / 2, loosely) * (1 + 1e-9)
        reach = max(last_place, min(rounded_to, value * _BOUNDED_ENOUGH))
        low, high = value - (reach if under else slack), value + (reach if over else slack)
        readings.append(Reading(value * scale, low * scale, high * scale))
    is_money = bool(re.search(r"[$€£¥]\s?$", before) or re.match(r"\s?[$€£¥](?!\d)", after))
    is_whole = re.fullmatch(r"\d{1,9}", found[0]) and kind == "amount" and not is_money
    return Figure(
        tuple(readings),
        kind,
        whole=int(found[0]) if is_whole else None,
        is_bound=over or under,
        is_end=bool(wording.END_BEFORE.search(before) or wording.END_AFTER.match(after)),
        is_tally=bool(wording.OUT_OF_AFTER.match(after)),
        is_money=is_money,
        before=before,
        after=after,
    )


def _kind(found: re.Match[str], before: str, after: str) -> Kind:
    if found["ordinal"]:
        return "rank"
    if found["points"]:
        return "points"
    if not found["percent"]:
        return "times" if wording.TIMES_AFTER.match(after) else "amount"
    signs: dict[Kind, object] = {
        "rise": wording.RISE_BEFORE.search(before) or wording.RISE_AFTER.match(after),
        "fall": wording.FALL_BEFORE.search(before) or wording.FALL_AFTER.match(after),
        "share": wording.SHARE_AFTER.match(after),
    }
    kinds = [kind for kind, sign in signs.items() if sign]
    return kinds[0] if len(kinds) == 1 else "percent"


def _spellings(digits: str) -> list[tuple[str, str]]:
    """With the point and with the comma as the decimal mark, wherever the other then groups thousands properly."""
    spellings = set()
    for decimal, group in (".,", ",."):
        grouped = rf"[1-9]\d{{0,2}}(?:[{group}]\d{{2,3}})*[{group}]\d{{3}}"
        if found := re.fullmatch(rf"(\d+|{grouped})(?:[{decimal}](\d+))?", digits):
            spellings.add((found[1].replace(group, ""), found[2] or ""))
    return sorted(spellings)
