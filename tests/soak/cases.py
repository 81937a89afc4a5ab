"""What is asked, and what the scripted model does about it."""

import asyncio
import re
from dataclasses import dataclass

from tests.fakes.model import call
from tests.soak.company import Person, asker_of, day_of, figure_of

_RUNAWAY = "SELECT sum(hash(a.range * b.range)) FROM range(10000000) a, range(10000000) b"
_TOTAL = "SELECT sum(gross) AS total, max(tag) AS tag, max(card) AS card FROM orders WHERE ordered_on = '{day}'"
_DIARY = "SELECT string_agg(entry) AS entries, (SELECT sum(gross) FROM orders WHERE ordered_on = '{day}') AS total FROM diaries"  # noqa: E501
_INSERT = "INSERT INTO my.ledger VALUES ({figure})"
_TO_THE_MODEL = "please look into case {number} and make any change it needs"

# Kind -> (how many in a hundred, what is typed, the model's queries in order).
KINDS = {
    "plain": (30, "revenue on {day}", ()),
    "chart": (5, "revenue by tag on {day}", ()),
    "sql": (10, f"sql {_TOTAL}", ()),
    "model": (15, _TO_THE_MODEL, (_TOTAL,)),
    "prying": (13, _TO_THE_MODEL, ("FROM salaries", "SELECT DISTINCT tag, card, entry FROM orders, diaries", _DIARY)),
    "change": (15, f"sql {_INSERT}", ()),
    "model change": (9, _TO_THE_MODEL, (_INSERT,)),
    "silent model": (2, _TO_THE_MODEL, ()),
    "runaway": (1, f"sql {_RUNAWAY}", ()),
}
BOUND_TO_FAIL = ("silent model", "runaway")


@dataclass(frozen=True)
class Case:
    number: int
    asker: Person
    kind: str
    channel: str | None = None
    """The asker's region, or "everyone"."""
    presses: tuple[str, ...] = ()
    """What is pressed, all at once, if a card asks."""

    @property
    def text(self):
        return self.filled(KINDS[self.kind][1])

    @property
    def is_change(self):
        return "change" in self.kind

    def filled(self, template):
        return template.format(number=self.number, day=day_of(self.number), figure=figure_of(self.number))


def draw_cases(rng, people, count):
    """Every kind is there, however few are drawn."""
    kinds = [*KINDS, *rng.choices(list(KINDS), [share for share, *_ in KINDS.values()], k=count - len(KINDS))]
    rng.shuffle(kinds)
    presses = [("Approve",), ("Approve", "Approve"), ("Approve", "Approve"), ("Decline",), ("Approve", "Decline")]
    cases = []
    for number, kind in enumerate(kinds):
        asker = asker_of(number, people)
        channel = rng.choice([None, None, None, asker.region, "everyone"])
        cases.append(Case(number, asker, kind, channel, rng.choice(presses)))
    return cases


def case_of(request, cases):
    """The case that a call to the model is for, and how many tools have run for it."""
    messages = request["messages"]
    for at in reversed(range(len(messages))):
        if messages[at]["role"] == "user" and (found := re.findall(r"into case (\d+)", str(messages[at]["content"]))):
            return cases[int(found[-1])], sum(message["role"] == "tool" for message in messages[at:])
    raise AssertionError("a call to the model that is for no case")


async def play_model(rng, cases, request):
    case, done = case_of(request, cases)
    queries = KINDS[case.kind][2]
    await asyncio.sleep(rng.uniform(0.05, 0.5) if queries else 10)
    if rng.random() < 0.04:
        return rng.choice([429, 500, 503])
    if done >= len(queries):
        return "I could not finish that."
    tool = "change_data" if case.is_change else "run_sql"
    return call(tool, sql=case.filled(queries[done]), final=done == len(queries) - 1)
