"""How an evaluation went."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass

from core.rendering.formats import counted, one_line


@dataclass(frozen=True)
class Mark:
    name: str
    question: str
    answerable: bool
    fault: str
    """Empty if it passed."""
    said: str
    sql: str
    model_calls: int
    input_tokens: int
    output_tokens: int
    cost: float | None
    """In US dollars. None if the model has no known price."""
    seconds: float


@dataclass(frozen=True)
class Report:
    marks: Sequence[Mark]

    @property
    def score(self) -> float:
        return sum(not mark.fault for mark in self.marks) / len(self.marks)

    def as_json(self) -> dict[str, object]:
        (right, answerable), (refused, unanswerable) = self._passed(True), self._passed(False)
        return {
            "score": self.score,
            "accuracy": right / answerable if answerable else None,
            "right": right,
            "answerable": answerable,
            "honest_refusals": refused,
            "unanswerable": unanswerable,
            **{name: self._total(name) for name in ("model_calls", "input_tokens", "output_tokens", "cost", "seconds")},
            "failures": [asdict(mark) for mark in self.marks if mark.fault],
        }

    def as_text(self) -> str:
        cost, total = self._total("cost"), self._total
        facts = {
            "Accuracy": _share(*self._passed(True)),
            "Honest refusals": _share(*self._passed(False)),
            "Score": f"{self.score:.1%} of {counted(len(self.marks), 'question')}",
            "Model calls": f"{total('model_calls'):,}",
            "Tokens": f"{total('input_tokens'):,} in, {total('output_tokens'):,} out",
            "Cost": "unknown, as the model has no price" if cost is None else f"${cost:,.4f}",
            "Time": f"{total('seconds'):,.1f} s",
        }
        failures = [line for mark in self.marks if mark.fault for line in _failure(mark)]
        return "\n".join([*failures, *(f"{label:<17}{value}" for label, value in facts.items())])

    def _passed(self, answerable: bool) -> tuple[int, int]:
        faults = [mark.fault for mark in self.marks if mark.answerable == answerable]
        return faults.count(""), len(faults)

    def _total(self, name: str) -> float | None:
        amounts = [getattr(mark, name) for mark in self.marks]
        return None if None in amounts else sum(amounts)


def _share(passed: int, of: int) -> str:
    return f"{passed / of:.1%} ({passed:,} of {of:,})" if of else "no such questions"


def _failure(mark: Mark) -> list[str]:
    details = (mark.fault, f"Said: {mark.said}", mark.sql and f"SQL: {mark.sql}")
    return [one_line(f"{mark.name}: {mark.question}"), *(f"  {one_line(line, 400)}" for line in details if line), ""]
