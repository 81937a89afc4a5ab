import json

import pytest

from core.errors import Refusal

RECORDS = [
    {"id": 1, "day": "2026-01-13", "zip": "01234", "weight": 1.234, "to": {"city": "Oslo"}, "tags": ["a"]},
    {"id": 2, "day": None, "zip": "80331", "weight": 2, "to": None, "a/b": True},
]
LINES = "".join(json.dumps(record) + "\n" for record in RECORDS)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("sales.json", json.dumps(RECORDS, indent=2)),
        ("sales.json", json.dumps(RECORDS).encode("utf-16")),
        ("sales.json", json.dumps({"page": 1, "data": RECORDS})),
        ("sales.json", LINES),
        ("sales.jsonl", "\ufeff" + LINES.replace("\n", "\r\n \r\n")),
    ],
    ids=["list", "UTF-16", "wrapped", "lines as .json", "lines from Windows"],
)
def test_records_become_rows(read, name, content):
    found = read(content, name)
    assert found.types == {
        "id": "BIGINT",
        "day": "DATE",
        "zip": "VARCHAR",
        "weight": "DECIMAL(38,3)",
        "to_city": "VARCHAR",
        "tags": "JSON",
        "a/b": "BOOLEAN",
    }
    assert found.rows == [
        ("1", "2026-01-13", "01234", "1.234", "Oslo", '["a"]', None),
        ("2", None, "80331", "2.000", None, None, "true"),
    ]


@pytest.mark.parametrize(
    ("values", "kind", "texts"),
    [
        ([12345678901234567890123, 1], "VARCHAR", ["12345678901234567890123", "1"]),
        ([1.5, "n/a"], "DECIMAL(18,1)", ["1.5", None]),
        ([1.234, "n/a", 2.345], "DECIMAL(38,3)", ["1.234", None, "2.345"]),
        ([1e-7, 1e30], "DOUBLE", ["1e-07", "1e+30"]),
        (["x", {"a": 1}], "VARCHAR", ["x", '{"a":1}']),
        ([None, ""], "VARCHAR", [None, None]),
    ],
)
def test_values(read, values, kind, texts):
    assert read(json.dumps([{"v": value} for value in values]), "sales.json").column() == (kind, texts)


def test_a_key_on_the_last_line_counts(read):
    assert read('{"a": 1}\n' * 30_000 + '{"b": 2.5}\n', "sales.jsonl").rows[-1] == (None, "2.5")


def test_one_line_with_a_list_in_it_is_one_row(read):
    assert read('{"id": 1, "items": [{"n": 2}]}\n', "sales.jsonl").rows == [("1", '[{"n":2}]')]


@pytest.mark.parametrize(
    ("content", "complaint"),
    [
        (LINES + '{"id": 3, "day"', "Line 3 of sales.json is not valid JSON"),
        (LINES + "oops\n" + LINES, "Line 3 of sales.json is not valid JSON"),
        ('[\n{"a": 1},\n{"a": }\n]', "Line 3 of sales.json is not valid JSON"),
        ('[{"a": 1},\n{"a": 2}', "Line 2 of sales.json is not valid JSON"),
        ('[{"a": 1},\n{"a": 2},', "Line 2 of sales.json is not valid JSON"),
        ('[{"a": 1}]\n[{"a": 2}]', "Line 2 of sales.json is not valid JSON"),
        ('[{"a": 1}, 2]', "Item 2 of sales.json is not a record"),
        ('[{"a": 1}, null]', "Item 2 of sales.json is not a record"),
        ("[]", "holds no records"),
        ('{"a": [{"x": 1}], "b": [{"y": 1}]}', "several lists of records"),
    ],
)
def test_refusals(read, content, complaint):
    with pytest.raises(Refusal, match=complaint):
        read(content, "sales.json")
