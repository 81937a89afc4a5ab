"""`make soak` runs the full size. docs/faults.md has the method."""

from collections import Counter

import pytest

from bots.teams.platform import SENT_AGAIN
from tests.database_servers import own_postgres
from tests.soak import verdict
from tests.soak.company import MARKER
from tests.soak.soak import Size, Soak

SHORT, FULL = Size(requests=80, people=24, faults=4), Size(requests=2000, people=100, faults=21)


@pytest.mark.services
async def test_faults_lose_no_request_repeat_no_change_and_leak_nothing(request, tmp_path, shared_workers):
    size = FULL if request.config.getoption("--full-soak") else SHORT
    with own_postgres() as postgres:
        outcome = await Soak(size, request.config.getoption("--soak-seed"), tmp_path, postgres, shared_workers).run()
    evidence = outcome.evidence
    print(report(outcome), f"Logs: {tmp_path}", sep="\n")

    assert len(evidence.attempts) == size.requests
    assert verdict.unanswered(evidence) == []
    assert verdict.wrong_changes(evidence) == []
    assert verdict.leaks(evidence) == []
    assert verdict.of_sort(evidence, "other") == []
    assert [code for code, _ in outcome.stops if code] == []
    # Teams cannot be asked whether a post arrived, so there a repeat must own up to being one.
    assert [post for post in verdict.doubled(evidence) if post.platform == "slack"] == []
    owned_up = sum(SENT_AGAIN in post.text for post in evidence.posts)
    assert len(verdict.doubled(evidence)) <= owned_up
    # Failing everything, or showing nothing, would pass the checks above.
    assert len(evidence.failed_by_chance()) <= size.requests / 10
    assert evidence.applied
    assert {each.to[0] for each in evidence.shown if MARKER.search(each.text)} >= {"p", "a"}


def report(outcome):
    evidence, by_platform = outcome.evidence, lambda posts: dict(Counter(post.platform for post in posts))
    figures = {
        "Requests": f"{len(evidence.attempts)} in {outcome.seconds:.0f} s",
        "Presses": sum(attempt.presses for attempt in evidence.attempts),
        "Faults": dict(outcome.faults),
        "Calls made to fail": {name: dict(Counter(f for _, f in each)) for name, each in outcome.injected.items()},
        "Posts whose response was lost": {
            name: sum(call in ("post", "chat.postMessage") and fault == "lost" for call, fault in each)
            for name, each in outcome.injected.items()
        },
        "Events delivered again": outcome.redeliveries,
        "Plain failures": dict(Counter(case.kind for case in evidence.failed())),
        "Their causes": dict(Counter(verdict.FAILURE.search(p.text)[0] for p in verdict.of_sort(evidence, "failure"))),
        "Unanswered": len(verdict.unanswered(evidence)),
        "Changes applied": f"{evidence.applied.total()}, {len(verdict.wrong_changes(evidence))} wrongly",
        "Leaks": len(verdict.leaks(evidence)),
        "Posts": by_platform(evidence.posts),
        "Doubled posts": by_platform(verdict.doubled(evidence)),
        "Progress lines left behind": by_platform(verdict.of_sort(evidence, "progress")),
        "Seconds to stop": [round(seconds, 1) for _, seconds in outcome.stops],
    }
    return "\n".join(f"{name}: {value}" for name, value in figures.items())
