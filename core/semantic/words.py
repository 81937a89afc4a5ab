"""Text as the readers see it: a run of words that ignores letter case, accents, spacing and underscores."""

import re
import unicodedata
from collections.abc import Iterable

Words = tuple[str, ...]

# A sign is a word of its own, so that A+ and A-, or C and C++, stay apart.
_WORD = re.compile(r"\d{4}-\d\d(?:-\d\d)?\b|[^\W_]+|[^\w\s]")
_IRREGULAR = {"person": "people", "child": "children"}


def split(text: str) -> Words:
    """The words as typed, less the marks that end a sentence."""
    return tuple(_WORD.findall(_normal(text)))


def excerpt(text: str, start: int, end: int) -> str:
    """Some of the words that `split` gives, with their spacing as typed."""
    found = list(_WORD.finditer(_normal(text)))
    return " ".join(found[0].string[found[start].start() : found[end - 1].end()].split())


def _normal(text: str) -> str:
    return unicodedata.normalize("NFKC", text).replace("’", "'").rstrip("?!. \t\r\n")


def fold(word: str) -> str:
    if word.isascii():
        return word.lower()
    letters = unicodedata.normalize("NFD", word.casefold())
    return "".join(letter for letter in letters if not "\u0300" <= letter <= "\u036f")


def words_of(text: str) -> Words:
    return tuple(map(fold, split(text)))


def spoken(name: str) -> str:
    return name.replace("_", " ")


def sentence(text: str) -> str:
    return text[:1].upper() + text[1:]


def listed(items: Iterable[str], conjunction: str = "and") -> str:
    *rest, last = items
    return f"{', '.join(rest)} {conjunction} {last}" if rest else last


def plural(noun: str) -> str:
    if noun in _IRREGULAR:
        return _IRREGULAR[noun]
    if re.search(r"[^aeiou]y$", noun):
        return noun[:-1] + "ies"
    if re.search(r"(ss|us|x|ch|sh)$", noun):
        return noun + "es"
    return noun if noun.endswith("s") else noun + "s"


def is_plural(noun: str) -> bool:
    return noun == plural(noun) or noun in _IRREGULAR.values()


def singulars(noun: str) -> set[str]:
    """Every word that this could be the plural of."""
    return {word for word in (noun[:-1], noun[:-2], noun[:-3] + "y", *_IRREGULAR) if word and plural(word) == noun}
