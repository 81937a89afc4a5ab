"""Judges a soak by what people, the model and the operator saw, and by the tables at the end."""

import re
from collections import Counter
from dataclasses import dataclass, field

from tests.soak.cases import BOUND_TO_FAIL, Case
from tests.soak.company import MARKER, cases_in

FAILURE = re.compile(
    "(provider|database) is not answering|past the time limit|interrupted several times|went wrong|could not finish"
)
_SORTS = {
    "failure": FAILURE,
    "settled": "That is settled already",
    "offer": "approved several of these in a row",
    "pointer": "I sent this to you directly",
    "progress": r"\A[A-Z][a-z ]+…",
}
_LANDED = re.compile("Approved by|Went ahead by itself")
WAITING = "Waiting for"


def sort_of(text):
    found = (sort for sort, pattern in _SORTS.items() if re.search(pattern, text))
    return next(found, "answer" if cases_in(text) else "other")


@dataclass
class Attempt:
    """An acknowledged request, and what its asker saw of it."""

    case: Case
    presses: int = 0
    ended: bool = False
    """In its answer or a plain failure, and likewise the presses on its card."""


@dataclass(frozen=True)
class Post:
    platform: str
    asker: str
    where: str
    """A thread, or a direct conversation."""
    text: str


@dataclass(frozen=True)
class Shown:
    to: str
    text: str
    allowed: frozenset = frozenset()


@dataclass
class Evidence:
    attempts: list[Attempt] = field(default_factory=list)
    posts: list[Post] = field(default_factory=list)
    """As they read at the end."""
    shown: list[Shown] = field(default_factory=list)
    """All that any person, channel, prompt or log held at any time."""
    applied: Counter = field(default_factory=Counter)
    """Case -> how many rows it added."""

    def answers(self):
        found = {attempt.case.number: [] for attempt in self.attempts}
        for post in self.posts:
            for number in cases_in(post.text) if sort_of(post.text) == "answer" else ():
                found.setdefault(number, []).append(post)
        return found

    def failed(self):
        answers = self.answers()
        return [attempt.case for attempt in self.attempts if not answers[attempt.case.number]]

    def failed_by_chance(self):
        return [case for case in self.failed() if case.kind not in BOUND_TO_FAIL]


def unanswered(evidence):
    """A failure names no request, so each person must have been told of as many as they are short of answers."""
    told = Counter(post.asker for post in evidence.posts if sort_of(post.text) == "failure")
    short = Counter(case.asker.name for case in evidence.failed()) - told
    hanging = [
        f"case {each.case.number} ({each.case.kind}) never ended" for each in evidence.attempts if not each.ended
    ]
    return hanging + [f"{name} is short of {count} replies" for name, count in short.items()]


def wrong_changes(evidence):
    """A change is in the table once if its card says that it was made, and otherwise not at all."""
    answers, wrong = evidence.answers(), []
    for case in (attempt.case for attempt in evidence.attempts if attempt.case.is_change):
        due = int(any(_LANDED.search(post.text) for post in answers[case.number]))
        if (times := evidence.applied[case.number]) != due:
            wrong.append(f"case {case.number} was applied {times} times, not {due}")
    return wrong


def leaks(evidence):
    found = ((each, marker.lower()) for each in evidence.shown for marker in MARKER.findall(each.text))
    return sorted({f"{marker} reached {each.to}" for each, marker in found if marker not in each.allowed})


def doubled(evidence):
    """Every post beyond those that were called for."""
    surplus = [post for posts in evidence.answers().values() for post in posts[1:]]
    due = Counter((case.asker.name, "failure") for case in evidence.failed())
    for attempt in evidence.attempts:
        due[attempt.case.asker.name, "settled"] += attempt.presses
    for post in evidence.posts:
        if (sort := sort_of(post.text)) in ("failure", "settled", "offer", "pointer"):
            key = (post.where if sort == "pointer" else post.asker, sort)
            due.setdefault(key, int(sort in ("offer", "pointer")))
            due[key] -= 1
            surplus += [post] * (due[key] < 0)
    return surplus


def of_sort(evidence, sort):
    return [post for post in evidence.posts if sort_of(post.text) == sort]
