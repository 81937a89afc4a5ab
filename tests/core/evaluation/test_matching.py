import pytest

from core.data.rows import Column, Rows
from core.evaluation.matching import matches

KINDS = {"i": "integer", "f": "float", "d": "decimal", "t": "text", "D": "date", "T": "timestamp"}


def rows(kinds, *cells):
    return Rows(tuple(Column("c", "", KINDS[kind]) for kind in kinds), cells, len(cells))


@pytest.mark.parametrize(
    ("gold", "given", "ordered", "same"),
    [
        (rows("ti", ("a", 1), ("b", 2)), rows("ftt", (2.0, "x", "b"), (1.0, "x", "a")), False, True),
        (rows("ti", ("a", 1), ("b", 2)), rows("ti", ("a", 2), ("b", 1)), False, False),
        (rows("ti", ("a", 1), ("b", 2)), rows("t", ("a",), ("b",)), False, False),
        (rows("ii", (1, 1)), rows("i", (1,)), False, False),
        (rows("i", (1,), (1,), (2,)), rows("i", (1,), (2,), (2,)), False, False),
        (rows("i", (1,)), rows("i", (1,), (1,)), False, False),
        (rows("f", (10 / 3,)), rows("d", ("3.33",)), False, True),
        (rows("f", (0.004,)), rows("f", (0.0,)), False, False),
        (rows("d", ("1000000.00",)), rows("d", ("1000000.50",)), False, False),
        (rows("i", (10**18,)), rows("i", (10**18 + 1,)), False, False),
        (rows("i", (None,)), rows("i", (0,)), False, False),
        (rows("D", ("2024-03-01",)), rows("T", ("2024-03-01T00:00:00",)), False, True),
        (rows("ti", ("a", 2), ("b", 1)), rows("ti", ("b", 1), ("a", 2)), True, False),
        (rows("ti", ("b", 2), ("a", 1), ("c", 1)), rows("ti", ("b", 2), ("c", 1), ("a", 1)), True, True),
        (rows("t", ("b",), ("a",), ("c",)), rows("t", ("b",), ("c",), ("a",)), True, False),
    ],
)
def test_results_are_compared_by_their_values(gold, given, ordered, same):
    assert matches(gold, given, ordered=ordered) == same
