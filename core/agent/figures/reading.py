"""Finds the figures in a sentence, however its language writes numbers."""

import re
from dataclasses import dataclass
from functools import cache

_LANGUAGES = ("en", "de", "fr", "es", "it", "pt", "nl", "sv", "da", "pl", "tr", "ru")
_SCALES = {
    1e3: "k|thousand|tsd|tausend|mille|mila|mil|duizend|tys|тыс|千",
    1e4: "万",
    1e6: r"m|mn|mm|mio|mln|million(?:s|en|es)?|millón|millones|milh(?:ão|ões)|milion[ei]|miljoen|млн",
    1e8: "億|亿",
    1e9: r"b|bn|billion|mrd|mld|mds?|milliarden?|milliards?|miliard[oi]|bilh(?:ão|ões)|miljard|млрд",
    1e12: "tn|trillion",
}
_PERCENT = (
    r"%|％|(?:per ?cent(?:age|o)?|prozent\w*|pour ?cent|por c[ie]+nto|procent\w*|pp|pts?|points?|punkte|puntos)\b"
)
_FIGURE = re.compile(
    r"(?<![A-Za-z0-9_.,])(?P<digits>\d{1,3}(?:[ \u00a0\u202f'’]\d{3})+(?:[.,]\d+)?(?!\d)|\d+(?:[.,]\d+)*)"
    rf"(?:\s?(?P<scale>{'|'.join(_SCALES.values())})(?![a-zé]))?(?:[\s-]?(?P<percent>{_PERCENT}))?",
    re.IGNORECASE,
)
_HEDGE = re.compile(
    r"(?:~|≈|約|\b(?:about|around|roughly|approx\w*\.?|nearly|almost|some|over|under|above|below|than|close to|etwa|rund|knapp|"
    r"fast|gut|ca\.|über|environ|près de|plus de|unos|casi|cerca de|más de|circa|quasi|oltre|ongeveer|ruim|bijna))\W{0,3}(?:[A-Z]{1,3}\W?)?$",
    re.IGNORECASE,
)
_EXACT_ENOUGH, _HEDGED_ENOUGH = 0.005, 0.05


@dataclass(frozen=True)
class Figure:
    readings: tuple[tuple[float, float], ...]
    """Each a value and how far a true value may lie from it. "1.234" has two."""
    percent: bool
    bare: bool
    """Only digits, as in a year or a rank."""

    def matches(self, value: float) -> bool:
        return any(abs(abs(value) - read) <= slack * (1 + 1e-9) for read, slack in self.readings)


def figures_in(sentence: str) -> list[Figure]:
    text = _dates().sub(" ", sentence)
    return [figure for found in _FIGURE.finditer(text) if (figure := _figure(found, text[: found.start()]))]


@cache
def months() -> dict[str, int]:
    from babel.dates import get_month_names

    return {
        name.lower().rstrip("."): number
        for language in _LANGUAGES
        for width in ("wide", "abbreviated")[: 2 if language == "en" else 1]
        for number, name in get_month_names(width, locale=language).items()  # type: ignore[arg-type]
    }


@cache
def _dates() -> re.Pattern[str]:
    """Days, times and list numbers name things. Years are left in, to be checked."""
    month = "|".join(sorted(months(), key=len, reverse=True))
    day = r"(?<![\d.,])\d{1,2}(?:st|nd|rd|th|er|\.|º)?"
    days = rf"{day}(?:\s?(?:to|and|bis|au|al|a|–|-)\s?{day})?"
    return re.compile(
        rf"^\d+[.)]\s|(?<=\d{{4}})-\d\d(?:-\d\d)?\b|{day}[./]\d{{1,2}}[./](?=\d{{4}})|\b\d{{1,2}}:\d\d(?::\d\d)?|\d+[月日]"
        rf"|{days} (?:of |de )?(?:{month})\b|\b(?:{month})\.? {days}(?![\d%]|[.,]\d)|\b(?:week|kw|semaine|semana) \d{{1,2}}\b|\b\d{{1,2}}(?:st|nd|rd|th)\b",
        re.IGNORECASE,
    )


def _figure(found: re.Match[str], before: str) -> Figure | None:
    unit = found["scale"] or ""
    scale = next((size for size, names in _SCALES.items() if re.fullmatch(names, unit, re.IGNORECASE)), 1)
    share = _HEDGED_ENOUGH if _HEDGE.search(before[-24:]) else _EXACT_ENOUGH
    readings = []
    for whole, fraction in _readings(re.sub(r"[^\d.,]", "", found["digits"])):
        value = float(f"{whole}.{fraction or 0}")
        last_place = 10.0 ** -len(fraction)
        rounded_to = last_place if fraction else 10.0 ** (len(whole) - len(whole.rstrip("0")))
        # Zeros at the end may be rounding, but "400" does not stand for 449. "Over 1.2M" may be cut rather than rounded.
        slack = max(last_place / 2, min(rounded_to * (1 if share == _HEDGED_ENOUGH else 0.5), value * share))
        readings.append((value * scale, slack * scale))
    bare = found["digits"].isdigit() and not (unit or found["percent"] or re.search(r"[$€£¥]\s?$", before))
    return Figure(tuple(readings), bool(found["percent"]), bare) if readings else None


def _readings(digits: str) -> set[tuple[str, str]]:
    """With the point and with the comma as the decimal mark, wherever the other then groups thousands properly."""
    readings = set()
    for decimal, group in (".,", ",."):
        grouped = rf"[1-9]\d{{0,2}}(?:[{group}]\d{{2,3}})*[{group}]\d{{3}}"
        if found := re.fullmatch(rf"(\d+|{grouped})(?:[{decimal}](\d+))?", digits):
            readings.add((found[1].replace(group, ""), found[2] or ""))
    return readings
