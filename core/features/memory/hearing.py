"""Finds the preferences that open or close a message, in the common wordings."""

import re
from dataclasses import dataclass

from core.features.memory.wishes import read_wish
from core.missions.memory import Topic, Wish
from core.semantic.periods import Calendar

_LIKE = r"(?:I (?:prefer|like|always want)|I(?:['’]d| would) prefer)"
_ALWAYS = r"(?:always|from now on,?|in future,?|by default,?)"
_HENCEFORTH = r"(?:from now on|in future|by default|always)"
_ANSWER = r"(?:answer|reply|respond|write|speak|talk)(?: to)?(?: me)?"
_ANSWERS = r"(?:(?:your|my|the) )?(?:answers|replies|responses)"
_USE = r"(?:use|show(?: me)?|give me|draw)"
_VALUE = r"(?P<value>[\w -]{2,40}?)"
_WORDINGS: tuple[tuple[Topic, str], ...] = (
    ("chart", rf"(?:{_LIKE}|{_ALWAYS} {_USE}|default to) {_VALUE}(?: (?:to|over) \w+(?: charts)?)?"),
    ("chart", rf"{_USE} {_VALUE} {_HENCEFORTH}"),
    ("length", rf"(?:{_ALWAYS} )?(?:keep (?:it|things|{_ANSWERS})|be) {_VALUE}(?: {_HENCEFORTH})?"),
    ("length", rf"(?:{_LIKE}|{_ALWAYS} give(?: me)?) {_VALUE} {_ANSWERS}"),
    ("period", rf"(?:(?:{_ALWAYS} )?default to|my default period is|(?:by default,?|always) (?:use|assume)) {_VALUE}"),
    ("period", rf"(?:use|assume) {_VALUE} (?:by default|as (?:my|the) default(?: period)?)"),
    ("language", rf"(?:{_ALWAYS} {_ANSWER}(?: in)?|{_LIKE}(?: {_ANSWERS} in)?) {_VALUE}"),
    ("language", rf"{_ANSWER}(?: in)? {_VALUE} {_HENCEFORTH}"),
)
_POLITE = r"(?:(?:please|also|and|btw|by the way),? )*"
_CLAUSES = [(topic, re.compile(rf"{_POLITE}{wording}(?:,? please)?", re.IGNORECASE)) for topic, wording in _WORDINGS]
_NOTE = re.compile(rf"{_POLITE}(?:remember|keep in mind)(?: that |: ?)(?P<value>.+)", re.IGNORECASE)
_QUESTION_WORD = r"(?:what|which|who|how|why|when|where|show|list)\b"
_SENTENCE_END = re.compile(
    rf"(?<!\b\w\.\w)(?<!\b(?:vs|no))[.!;](?:\s+|$)|(?<=\?)\s+|\s*\n\s*|, (?:so |and )?(?={_QUESTION_WORD}[^.!]*\?)",
    re.IGNORECASE,
)
_CLAUSE_END = re.compile(rf"{_SENTENCE_END.pattern}|(?:,| [-–—]) (?:and |but )?| (?:and|but) ", re.IGNORECASE)
_QUOTED = re.compile(r'^ *>>>[\s\S]*|^ *>.*|```[\s\S]*?```|`[^`]*`|"[^"]*"|“[^”]*”?', re.MULTILINE)
_COURTESY = re.compile(r"(?:please|thanks|thank you|ok|okay|also|btw|by the way)\W*", re.IGNORECASE)
_DESCRIBING = re.compile(r"\b(?:which|who|whose|that|how many)\b", re.IGNORECASE)
"""After one of these, "and always reply in French" may go on describing the people asked about."""
_LONGEST_MESSAGE = 2000
_MOST_WISHES = 10


@dataclass(frozen=True)
class Heard:
    wishes: tuple[Wish, ...]
    rest: str


def hear(text: str, calendar: Calendar, most: int = _MOST_WISHES) -> Heard:
    text = text.strip()
    if _COURTESY.fullmatch(text):
        return Heard((), "")
    if len(text) > _LONGEST_MESSAGE or not most:
        return Heard((), text)
    quoted = {at for span in _quotations(text) for at in span}
    for ends, read in ((_SENTENCE_END, _read_note), (_CLAUSE_END, _read_clause)):
        cuts = [cut.span() for cut in ends.finditer(text) if cut.start() not in quoted]
        for start, end in cuts:
            if wish := read(text[:start], calendar):
                later = hear(text[end:], calendar, most - 1)
                return Heard((wish, *later.wishes), later.rest)
            if text[start:end].strip().isalpha() and _DESCRIBING.search(text, 0, start):
                continue
            if wish := read(text[end:].rstrip(".!"), calendar):
                earlier = hear(text[:start], calendar, most - 1)
                return Heard((*earlier.wishes, wish), earlier.rest)
        if wish := read(text, calendar):
            return Heard((wish,), "")
    return Heard((), text)


def own_words(quote: str, message: str) -> str | None:
    """The quote as the person wrote it. None if they did not, or were themselves quoting someone.

    Their own sentence may hold a short quotation whole, but not start or end inside one.
    """
    quotations = _quotations(message)
    inside, opening = {at for span in quotations for at in span[1:]}, {span.start for span in quotations}
    pattern = r"\s+".join(map(re.escape, quote.split()))
    found = (each for each in re.finditer(pattern, message, re.IGNORECASE) if each[0] and each.start() not in opening)
    return next((each[0] for each in found if inside.isdisjoint(each.span())), None)


def _quotations(text: str) -> list[range]:
    return [range(*found.span()) for found in _QUOTED.finditer(text)]


def _read_clause(clause: str, calendar: Calendar) -> Wish | None:
    matches = ((topic, pattern.fullmatch(clause)) for topic, pattern in _CLAUSES)
    return next(filter(None, (read_wish(topic, found["value"], calendar) for topic, found in matches if found)), None)


def _read_note(sentence: str, calendar: Calendar) -> Wish | None:
    """One that ends in a question mark is none: "remember that chart from Monday?"."""
    found = _NOTE.fullmatch(sentence)
    if not found or sentence.endswith("?") or _SENTENCE_END.search(_QUOTED.sub("…", sentence)):
        return None
    return _read_clause(found["value"], calendar) or read_wish("note", found["value"], calendar)
