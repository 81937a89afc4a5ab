import pytest

from core.access.clearance import is_cleared
from core.access.grants import RowFilter
from core.access.policy import Read, Rule


def rule(sql=None, *values, **masks):
    rows = sql and RowFilter(sql, ("x",) if ":x" in sql else ())
    return Rule(rows, (("x", values),) if rows and rows.attributes else (), tuple(masks.items()))


IN, NOT_IN = "country IN :x", "country NOT IN :x"
CASES = {
    "the same rules": ([rule("a > :x", 1, email="hash")], [rule("a > :x", 1, email="hash")], True),
    "the same filter with other values": ([rule("a > :x", 1)], [rule("a > :x", 2)], False),
    "an unfiltered reader": ([rule(IN, "DE")], [rule()], True),
    "a filtered reader": ([rule()], [rule(IN, "DE")], False),
    "more values": ([rule(IN, "DE")], [rule("Country in (:x)", "FR", "DE")], True),
    "fewer values": ([rule(IN, "DE", "FR")], [rule(IN, "DE")], False),
    "values from two grants": ([rule(IN, "DE", "FR")], [rule(IN, "DE"), rule(IN, "FR")], True),
    "the values of another column": ([rule(IN, "DE")], [rule("origin IN :x", "DE")], False),
    "more values excluded": ([rule(NOT_IN, "DE")], [rule(NOT_IN, "DE", "FR")], False),
    "more values, negated": ([rule(f"NOT {IN}", "DE")], [rule(f"NOT {IN}", "DE", "FR")], False),
    "values in another order": ([rule(NOT_IN, "DE", "FR")], [rule(NOT_IN, "FR", "DE")], True),
    "a value that spoils the list": ([rule(IN, "DE")], [rule(IN, "DE", 7)], False),
    "true for one": ([rule(IN, 1)], [rule(IN, True)], False),
    "a reader without the attribute": ([rule(IN, "DE")], [rule(IN)], False),
    "an asker without the attribute": ([rule(IN)], [rule("a > 1")], True),
    "a mask on an unread column": ([rule()], [rule(phone="null")], True),
    "a mask on a read column": ([rule()], [rule(email="partial")], False),
    "a lighter mask": ([rule(email="redact")], [rule(email="partial")], True),
    "a heavier mask": ([rule(email="hash")], [rule(email="redact")], False),
    "each column from another grant": ([rule()], [rule(email="null"), rule(name="null")], True),
    "unmasked only in other rows": ([rule(IN, "DE")], [rule(email="null"), rule(IN, "FR")], False),
    "one of the asker's grants": ([rule(IN, "DE"), rule("a > 1")], [rule(IN, "DE")], False),
}


@pytest.mark.parametrize(("asker", "reader", "cleared"), CASES.values(), ids=CASES)
def test_clearance(asker, reader, cleared):
    footprint = frozenset({Read("t", frozenset({"name", "Email"}), tuple(asker))})
    assert is_cleared({"t": tuple(reader)}, footprint) is cleared


def test_a_count_needs_the_rows_and_the_table():
    counted = frozenset({Read("t", frozenset(), (rule(),))})
    assert is_cleared({"t": (rule(email="null"),)}, counted)
    assert not is_cleared({"t": (rule(IN, "DE"),)}, counted)
    assert not is_cleared({"other": (rule(),)}, counted)
    assert is_cleared({}, frozenset())
