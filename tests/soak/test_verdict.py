"""Each of the soak's checks fails when it should."""

from collections import Counter
from dataclasses import replace

import pytest

from tests.soak import verdict
from tests.soak.cases import Case
from tests.soak.company import Person
from tests.soak.verdict import Attempt, Evidence, Post, Shown

ASKER = Person(0)
ASKED = [Attempt(Case(number, ASKER, kind), ended=True) for number, kind in enumerate(["plain", "change", "runaway"])]
ANSWER, CARD, FAILURE, POINTER, DECLINED = (
    Post("slack", ASKER.name, "direct", text)
    for text in (
        "Revenue was 700,000.",
        "Approved by p0@example.com. INSERT INTO my.ledger VALUES (700001)",
        "That ran past the time limit, so I stopped it.",
        "I sent this to you directly.",
        "Declined by p0@example.com. INSERT INTO my.ledger VALUES (700001)",
    )
)
SOUND = Evidence(ASKED, [ANSWER, CARD, FAILURE, POINTER], [Shown("p0", "zqown0", ASKER.markers)], Counter({1: 1}))
CHECKS = (verdict.unanswered, verdict.wrong_changes, verdict.leaks, verdict.doubled)


@pytest.mark.parametrize(
    ("flaw", "failing"),
    [
        ({}, []),
        ({"posts": [CARD, FAILURE]}, [verdict.unanswered]),
        ({"posts": [ANSWER, CARD]}, [verdict.unanswered]),
        ({"posts": [replace(ANSWER, text="Analysing…"), CARD, FAILURE]}, [verdict.unanswered]),
        ({"attempts": [*ASKED[:2], replace(ASKED[2], ended=False)]}, [verdict.unanswered]),
        ({"applied": Counter({1: 2})}, [verdict.wrong_changes]),
        ({"applied": Counter()}, [verdict.wrong_changes]),
        ({"posts": [ANSWER, DECLINED, FAILURE]}, [verdict.wrong_changes]),
        ({"posts": [ANSWER, FAILURE, FAILURE]}, [verdict.wrong_changes]),
        ({"shown": [Shown("p0", "zqown1", ASKER.markers)]}, [verdict.leaks]),
        ({"shown": [Shown("p0", "Zqregionsouth", ASKER.markers)]}, [verdict.leaks]),
        ({"shown": [Shown("a prompt", '"card": "zqnobodycard"', ASKER.markers)]}, [verdict.leaks]),
        ({"shown": [Shown("the log", "failed on zqown0")]}, [verdict.leaks]),
        *(({"posts": [*SOUND.posts, again]}, [verdict.doubled]) for again in SOUND.posts),
    ],
)
def test_a_flaw_fails_its_own_check_and_no_other(flaw, failing):
    assert [check for check in CHECKS if check(replace(SOUND, **flaw))] == failing
