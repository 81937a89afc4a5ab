"""The words around a figure that say what kind of figure it is. Without them, it may be of any kind."""

import re
from functools import cache

_LANGUAGES = ("en", "de", "fr", "es", "it", "pt", "nl", "sv", "da", "pl", "tr", "ru")


def _any_of(words: str) -> str:
    return rf"\b(?:{'|'.join(words.split()).replace('_', ' ')})(?!\w)"


def _pattern(source: str) -> re.Pattern[str]:
    return re.compile(source, re.IGNORECASE)


_CURRENCY = r"\W{0,3}(?:[A-Z]{1,3}\W?)?$"
_ABOUT = _any_of(
    r"""about around roughly approx\w*\.? nearly almost some close_to than etwa rund knapp fast gut ca\. environ près_de
    presque unos unas casi cerca_de alrededor_de aproximadamente circa quasi ongeveer bijna"""
)
_OVER = _any_of(
    r"over above more_than at_least exceed\w* topped passed crossed über mehr_als plus_de más_de oltre ruim"
)
_UNDER = _any_of("under below less_than fewer_than within unter weniger_als moins_de menos_de")
ABOUT_BEFORE = _pattern(rf"(?:~|≈|約|{_ABOUT}){_CURRENCY}")
OVER_BEFORE = _pattern(_OVER + _CURRENCY)
UNDER_BEFORE = _pattern(_UNDER + _CURRENCY)

_RISE = r"""(?<!made\s)(?<!make\s)(?<!makes\s)up rose rises? risen rising grew grow\w* increas\w+ jump\w* climb\w*
    gain\w* surg\w+ stieg\w* gestiegen wuchs\w* anstieg hausse augment\w+ progress\w+ croissance subi\w+ creci\w+
    aument\w+"""
_FALL = r"""down fell fall\w* drop\w* declin\w+ decreas\w+ dip\w* shr[aiu]nk slip\w* lost sank\w* gesunken fiel\w*
    rückgang baiss\w+ recul\w* chut\w+ baj[óa]\w* cay\w+ caída"""
_LEVEL = _any_of("to from at and but with while is was auf von und à et a al hasta y")
_FILLER = rf"(?: (?!{_LEVEL})[^\W\d]+){{0,3}} $"
RISE_BEFORE = _pattern(rf"\+$|{_any_of(_RISE)}{_FILLER}")
FALL_BEFORE = _pattern(rf"[\s(][-−]$|{_any_of(_FALL)}{_FILLER}")
RISE_AFTER = _pattern(" " + _any_of("more higher above ahead increase rise jump gain growth mehr höher über más"))
FALL_AFTER = _pattern(" " + _any_of("less fewer lower below behind decrease drop decline fall weniger unter menos"))
SHARE_AFTER = _pattern(" " + _any_of("of share des der aller du del"))
TIMES_AFTER = _pattern(r"[ -]?(?:[x×]|times|fold|mal|fache?|fois|veces)(?!\w)")
OUT_OF_AFTER = _pattern(rf"(?: \w+)? {_any_of('of out_of von der des sur de')} (?:the |los |las )?\d")
MULTIPLE_AFTER = _pattern(rf" ?[x×](?!\w)| times {_any_of('as the that what more higher')}")
MEASURE_BEFORE = _pattern(
    rf"((?:[^\W\d]+[ -]){{1,3}}){_any_of('is was were are of reached hit totall?ed came_to stands_at stood_at')}"
    rf"(?: just| only| {_ABOUT})? [$€£¥]?$"
)
WORD_BEFORE = _pattern(r"([^\W\d]+) [$€£¥]?$")
PERIOD_AFTER = _pattern(r" (?:[^\W\d]+ )?(?:in|im|en) (\w+(?: \d{4})?)")
MEASURE_AFTER = _pattern(rf"(?: (?!{_any_of('per a an each for on of from to by with and or in')})[^\W\d]+){{1,2}}")
QUALIFYING = _pattern(_any_of("of per on in to"))
"""The "cost of sales" is not sales."""
YARDSTICK = _pattern(r"prev|prior|last|before|target|budget|plan|forecast|goal|total|cumul|running")
"""A column with such a name may hold the same measure as its neighbour."""

AVERAGE = _pattern(r"averag|avg|mean|typical|usual|norm|schnitt|mittel|moyen|m[eé]di[aoe]|gemiddeld|snitt|средн|平均")
MEDIAN = _pattern(r"m[eé]dia+n|typical|half|middle|hälfte|moitié|mitad|медиан|中央|中位")
YEARLY = _pattern(r"annual|run[ -]rate|(?:a|per) year|jährlich|pro jahr|annuel|par an|anual|al año")
NOW = _pattern(_any_of("now currently this_year jetzt inzwischen désormais ahora"))
LOOKING_BACK = _pattern(
    _any_of(r"from after since earlier ago last compared von nach gegenüber contre après frente tras")
)
RANKING = _pattern(_any_of(r"rank\w* place[ds]? position largest biggest highest best"))
COMPARING = _pattern(
    _any_of(
        r"""than ahead behind lead\w* trail\w* next previous prior before above below gap times versus vs against
        up down average mean runner-up second
        als vor hinter abstand \w*schnitt que devant derrière écart moyenne media"""
    )
    + r"|\d[x×]"
)
CYCLES = {
    (12, 4): _pattern(r"\b(?:yoy|year[ -]o\w+[ -]year|(?:a|last|prior|previous) year|vorjahr\w*|un an|interanual)\b"),
    (7,): _pattern(r"week|woche|semaine|semana"),
}
"""How many periods back the words may point."""
THE_REST = _pattern(_any_of(r"rest remain\w+ others? else without exclud\w+ outside ohne übrigen reste sans resto sin"))

_COUNTS = {
    2: "two zwei beiden deux dos",
    3: "three drei trois tres",
    4: "four vier quatre cuatro",
    5: "five fünf cinq cinco",
    6: "six sechs seis",
    7: "seven sieben siete",
    8: "eight acht huit ocho",
    9: "nine neun neuf nueve",
    10: "ten zehn dix diez",
    12: "twelve zwölf douze doce",
}
COUNT_WORDS = {word: count for count, words in _COUNTS.items() for word in words.split()}
_ENDS = r"top bottom first last past latest final largest biggest smallest best worst highest lowest ersten letzten"
END_BEFORE = _pattern(rf"{_any_of(_ENDS + ' other remaining next')}[ -]$")
END_AFTER = _pattern(" " + _any_of(_ENDS + r" größten premi\w+ derni\w+ meilleur\w+ primer\w+ últim\w+ principales"))

_ORDINALS = (
    r"first|1st|erste\w?|premier|primer",
    r"second|2nd|zweite\w?|deuxième|segundo",
    r"third|3rd|dritte\w?|troisième|tercer",
    r"fourth|4th|last|final|vierte\w?|quatrième|dernier|cuarto|último",
)
PARTS_OF_YEAR = {
    **{f"q{n}": _pattern(rf"\b(?:{words})[ -](?:quart|trimestre)|\bt{n}\b") for n, words in enumerate(_ORDINALS, 1)},
    **{
        f"h{n}": _pattern(rf"\b(?:{words})[ -](?:half|halbjahr|jahreshälfte|semestre)")
        for n, words in enumerate(_ORDINALS[:2], 1)
    },
}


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
def countries() -> dict[str, frozenset[str]]:
    """Each country's names in other languages, by its English one."""
    from babel import Locale

    english, *others = (Locale(language).territories for language in _LANGUAGES)
    return {
        name.lower(): frozenset(names[code].lower() for names in others if code in names)
        for code, name in english.items()
    }
