"""How many planted figures the number check catches. Run it with `python -m benchmarks.number_check [FILE]`.

In a file of cases, `?` starts a question, `=` names a result's columns and `|` gives its rows. Any other line is a
sentence about the results so far, with one figure as `[right|wrong]`.
"""

import re
import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from core.agent.figures import unsupported
from core.data.rows import Cell, Column, Kind, Rows
from core.missions.results import Provenance, Result
from core.semantic.answer_shape import AnswerShape

TUNING = Path(__file__).parent / "cases" / "figures_tuning.txt"
HELD_OUT = TUNING.with_name("figures_held_out.txt")

_CHOICE = re.compile(r"\[(.*)\|(.*)\]")
_KINDS: dict[Kind, str] = {"integer": r"-?\d+", "decimal": r"-?[\d.]+", "date": r"\d{4}-\d\d-\d\d", "text": ".*"}


@dataclass(frozen=True)
class Case:
    question: str
    results: tuple[Result, ...]
    right: str
    wrong: str

    def passes(self, sentence: str) -> bool:
        return not unsupported(sentence, self.results, self.question)


def result_of(names: Sequence[str], lines: Sequence[Sequence[str]], sql: str = "") -> Result:
    kinds = [
        next(kind for kind, form in _KINDS.items() if all(re.fullmatch(form, cell) for cell in cells))
        for cells in zip(*lines, strict=True)
    ]
    columns = tuple(Column(name, kind.upper(), kind) for name, kind in zip(names, kinds, strict=True))
    rows: tuple[tuple[Cell, ...], ...] = tuple(
        tuple(int(cell) if kind == "integer" else cell for cell, kind in zip(line, kinds, strict=True))
        for line in lines
    )
    provenance = Provenance((), None, False, (), ())
    return Result("", "", None, sql, Rows(columns, rows, len(rows)), AnswerShape(), provenance, frozenset())


def read_cases(file: Path) -> Iterator[Case]:
    for block in file.read_text(encoding="utf-8").strip().split("\n\n"):
        question, *lines = block.splitlines()
        tables: list[tuple[list[str], list[list[str]]]] = []
        for line in lines:
            if line.startswith("="):
                tables.append((line[2:].split(","), []))
            elif line.startswith("|"):
                tables[-1][1].extend(row.split(",") for row in line[2:].split("; "))
            else:
                results = tuple(result_of(*table) for table in tables)
                yield Case(question[2:], results, _CHOICE.sub(r"\1", line), _CHOICE.sub(r"\2", line))


def main(file: Path) -> None:
    cases = list(read_cases(file))
    missed = [case.wrong for case in cases if case.passes(case.wrong)]
    rejected = [case.right for case in cases if not case.passes(case.right)]
    print(f"Wrong figures caught: {len(cases) - len(missed)} of {len(cases)}", *missed, sep="\n  missed: ")
    print(f"Right sentences rejected: {len(rejected)} of {len(cases)}", *rejected, sep="\n  rejected: ")


if __name__ == "__main__":
    main(Path(sys.argv[1]) if sys.argv[1:] else HELD_OUT)
