from rich.cells import cell_len

from core.rendering.tables import as_text, preview
from tests.core.rendering.results import metric, months, sql


def test_ids_and_years_have_no_thousands_marks_and_amounts_line_up():
    rows = [(12345, 2023, "00501", 1234.5), (6, 2024, None, 0.25)]
    shown = preview(*sql("OrderId:integer, year:integer, zip, total:float", rows))
    assert shown.rows == (("12345", "2023", "00501", "1,234.50"), ("6", "2024", "–", "0.25"))
    assert shown.numeric == (False, False, False, True)
    assert shown.caption == ""


def test_a_metric_has_its_format_and_marks_a_partial_period():
    rows = list(zip(months(2), (5, 7), strict=True))
    shown = preview(*metric("month:date, revenue:float", rows, grain="month", partial=("2023-02-01",)))
    assert shown.columns == ("Month", "Revenue")
    assert shown.rows == (("Jan 2023", "$5.00"), ("Feb 2023*", "$7.00"))
    assert shown.caption == "* partly covered"


def test_a_large_result_is_cut_and_says_what_is_left_out():
    rows = [("x" * 300, "y" * 300, *"cdefghi", 10**15 + at % 3) for at in range(50)]
    shown = preview(*sql("a, b, c, d, e, f, g, h, i, amount:integer", rows, row_count=12345))
    assert shown.caption == "First 10 of 12,345 rows; not shown: h and i"
    assert shown.rows[1][-1] == "1,000,000,000,000,001"
    assert max(map(len, as_text(shown).splitlines())) <= 140


def test_one_wide_row_is_listed_downwards():
    shown = preview(*sql(", ".join("abcdefg"), ["ABCDEFG"]))
    assert shown.rows == tuple(zip("abcdefg", "ABCDEFG", strict=True))


def test_text_lines_up_with_wide_characters_and_line_breaks():
    lines = as_text(preview(*sql("city, n:integer", [("東京", 1400), ("New\nYork", 8)]))).splitlines()
    assert lines == ["city          n", "--------  -----", "東京      1,400", "New York      8"]
    assert {cell_len(line) for line in lines} == {15}
