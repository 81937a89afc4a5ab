"""From words to a wish, and back."""

import re
from functools import cache

from core.missions.memory import Topic, Wish
from core.rendering.taste import ChartStyle
from core.semantic.periods import Calendar, read_period

_STYLES: dict[ChartStyle, tuple[str, str]] = {
    "horizontal_bar": ("horizontal bars", "horizontal[ _]bar"),
    "bar": ("bar charts", "(?:vertical )?(?:bar|column)"),
    "line": ("line charts", "line"),
    "area": ("area charts", "area"),
    "pie": ("pie charts", "pie"),
    "table": ("tables", "table"),
}
_LENGTHS = {"short": "short(?:er)?|brief|concise|terse", "full": "full|long(?:er)?|detailed"}


def read_wish(topic: Topic, words: str, calendar: Calendar) -> Wish | None:
    """None unless all the words name one value of the topic."""
    words = " ".join(words.split())
    lower = words.lower()
    match topic:
        case "chart":
            styles = (
                s for s, (_, name) in _STYLES.items() if re.fullmatch(rf"(?:an? )?{name}(?: chart| graph)?s?", lower)
            )
            value: str | None = next(styles, None)
        case "length":
            value = next((length for length, names in _LENGTHS.items() if re.fullmatch(names, lower)), None)
        case "period":
            value = words if read_period(words, calendar) else None
        case "language":
            value = _locales().get(lower)
        case "note":
            value = words
    return Wish(topic, value) if value else None


def in_words(wish: Wish) -> str:
    match wish.topic:
        case "chart":
            return next(name for style, (name, _) in _STYLES.items() if style == wish.value)
        case "length":
            return f"{wish.value} answers"
        case "period":
            return f"{wish.value} as the default period"
        case "language":
            return f"answers in {next(name for name, code in _locales().items() if code == wish.value).title()}"
        case "note":
            return f"“{wish.value}”"


@cache
def _locales() -> dict[str, str]:
    """By the language's English name."""
    from babel import Locale, localedata

    return {name.lower(): code for code, name in Locale("en").languages.items() if localedata.exists(code)}
