import duckdb
import pytest

from core.errors import Refusal

SMALL, WIDE = "DECIMAL(18,2)", "DECIMAL(38,3)"


def table(cells, name="value"):
    return f"row\t{name}\n" + "".join(f"{place}\t{cell}\n" for place, cell in enumerate(cells))


@pytest.mark.parametrize(
    ("cells", "kind", "values"),
    [
        (["1", "-20", ""], "BIGINT", ["1", "-20", None]),
        (["12.0", "7.0"], "BIGINT", ["12", "7"]),
        (["9223372036854775807"], "BIGINT", ["9223372036854775807"]),
        (["10.00", "3.00"], SMALL, ["10.00", "3.00"]),
        (["0.125", "1.500"], WIDE, ["0.125", "1.500"]),
        (["0.3333333333333333", "2"], "DOUBLE", ["0.3333333333333333", "2.0"]),
        (["1.123456789012345678"], "DECIMAL(38,18)", ["1.123456789012345678"]),
        (["1.5E+03", "2"], "DOUBLE", ["1500.0", "2.0"]),
        (["1,234.50", "12,34,567.00", ".5"], "DECIMAL(38,2)", ["1234.50", "1234567.00", "0.50"]),
        (["1.234,50", "1\u202f000", "12,5"], SMALL, ["1234.50", "1000.00", "12.50"]),
        (["1'234.50"], SMALL, ["1234.50"]),
        (["1,234,567", "1,000"], "BIGINT", ["1234567", "1000"]),
        (["$5.25", "($1.00)", "-$2", "$-3", "$ -"], SMALL, ["5.25", "-1.00", "-2.00", "-3.00", None]),
        (["12,50 €", "3,00- €", "−1 €"], SMALL, ["12.50", "-3.00", "-1.00"]),
        (["12.5%", "-5%", "+100%", "1200%", "0"], WIDE, ["0.125", "-0.050", "1.000", "12.000", "0.000"]),
        (["+5", "-3"], "BIGINT", ["5", "-3"]),
        (["1", "N/A", "-", "#DIV/0!", "NA"], "BIGINT", ["1", None, None, None, None]),
        (["TRUE", "false"], "BOOLEAN", ["true", "false"]),
        (["2026-01-31", "0000-00-00"], "DATE", ["2026-01-31", None]),
        (["2026-01-31", "2026-02-01T09:30"], "TIMESTAMP", ["2026-01-31 00:00:00", "2026-02-01 09:30:00"]),
        (
            ["2026-01-31T10:00+02:00", "2026-01-31 10:00:00 -0500", "2026-01-31T10:00:00.5Z"],
            "TIMESTAMP WITH TIME ZONE",
            ["2026-01-31 08:00:00+00", "2026-01-31 15:00:00+00", "2026-01-31 10:00:00.5+00"],
        ),
        (["03/04/2026", "13/4/26"], "DATE", ["2026-04-03", "2026-04-13"]),
        (["3/4/2026 1:05 PM", "4/13/2026"], "TIMESTAMP", ["2026-03-04 13:05:00", "2026-04-13 00:00:00"]),
        (["31.01.2026 23:59:01"], "TIMESTAMP", ["2026-01-31 23:59:01"]),
        (["01/01/2026", "02/02/2026"], "DATE", ["2026-01-01", "2026-02-02"]),
        (["2026/1/31"], "DATE", ["2026-01-31"]),
        (["3 Sept 2026", "31-Jan-26", "August 1st, 2026"], "DATE", ["2026-09-03", "2026-01-31", "2026-08-01"]),
        (["09:30:00"], "TIME", ["09:30:00"]),
    ],
)
def test_values(read, cells, kind, values):
    assert read(table(cells)).column() == (kind, values)


@pytest.mark.parametrize(
    "cells",
    [
        ["70174", "0171", "N/A"],
        ["+4915112345678", "+33612345678", "-"],
        ["12345678901234567890123", "1"],
        ["10-11-12", "01-02-03"],
        ["1.2.10", "1.3.11"],
        ["12E34", "11E2"],
        ["NO", "NA"],
        ["T", "F"],
        ["N/A", "-"],
        ["192.168.100.200", "10.0.0.1"],
    ],
)
def test_codes_stay_as_written(read, cells):
    assert read(table(cells)).column() == ("VARCHAR", cells)


@pytest.mark.parametrize(("name", "cells"), [("Phone number", ["612 345 678"]), ("appVersion", ["1.10", "1.1"])])
def test_a_name_can_mark_a_code(read, name, cells):
    assert read(table(cells, name)).column() == ("VARCHAR", cells)


@pytest.mark.parametrize(
    ("cells", "cause"),
    [
        (["1", "2", "about 3"], "“about 3”"),
        (["$1", "€2"], "mixes $ and €"),
        (["5%", "0.5"], "mixes percentages"),
        (["2026-02-27", "2026-02-30"], "“2026-02-30”"),
        (["13/01/2026", "14/01/2026", "01/15/2026"], "“01/15/2026”"),
        (["2026-01-01 10:00", "2026-01-01 11:00", "2026-01-01 10:00Z"], "10:00Z”"),
    ],
)
def test_a_column_that_nearly_has_a_type_stays_text_and_says_why(read, cells, cause):
    found = read(table(cells))
    assert found.column() == ("VARCHAR", cells)
    assert cause in found.notes


def test_notes_say_how_values_were_read(read):
    assert read("a,b\n1,2.50\n").notes == ""
    assert read("day;cost\n13.01.2026;1.234,5\n14.01.2026;n/a\n").notes == (
        "Read day as dates: “13.01.2026” is 2026-01-13. Read cost as numbers: “1.234,5” is 1234.5. "
        "Read “n/a” in cost as empty (1 cell)."
    )
    assert "day numbers" in read(table(["46027"], "order_date")).notes


@pytest.mark.parametrize(
    ("first", "last", "kind"), [("1", "2.6", "DECIMAL(18,1)"), ("1", "007", "VARCHAR"), ("", "5", "BIGINT")]
)
def test_the_last_row_counts(read, first, last, kind):
    found, values = read(table([first] * 30_000 + [last])).column()
    assert (found, values[-1]) == (kind, last)


@pytest.mark.parametrize(
    ("cell", "option", "readings"),
    [
        ("03/04/2026", "dates", {"day-first": "2026-04-03", "month-first": "2026-03-04"}),
        ("12.500", "decimal", {"point": "12.500", "comma": "12500"}),
        ("1,234", "decimal", {"point": "1234", "comma": "1.234"}),
    ],
)
def test_two_readings_need_an_option(read, cell, option, readings):
    with pytest.raises(Refusal, match=f"In sales.csv, “{cell}” in the column value .* Set `{option}: "):
        read(table(["600" if option == "decimal" else "01/01/2026", cell]))
    assert {side: read(table([cell]), **{option: side}).rows[0][1] for side in readings} == readings


def test_other_columns_settle_a_reading(read):
    found = read("from;to;units;price\n03/04/2026;13/04/2026;12.500;1,5\n")
    assert found.rows == [("2026-04-03", "2026-04-13", "12500", "1.5")]


def test_columns_that_disagree_settle_nothing(read):
    with pytest.raises(Refusal, match="column c "):
        read("a;b;c\n1,5;1.5;1.500\n")


def test_arithmetic_on_amounts_does_not_overflow(read):
    found = read("price,rate,quantity\n98765432109.99,1.123456,1000000\n")
    with duckdb.connect(found.file) as db:
        ((total,),) = db.execute("SELECT sum(price * rate * quantity)::VARCHAR FROM data").fetchall()
    assert total == f"{9876543210999 * 1123456 // 100}.{9876543210999 * 1123456 % 100:02}000000"
