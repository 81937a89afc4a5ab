import csv
import io
from datetime import datetime

import openpyxl
import pytest

from core.errors import Refusal
from core.rendering.files import csv_file, xlsx_file
from tests.core.rendering.results import metric, sql, table


def read_csv(file):
    assert file.content.startswith(b"\xef\xbb\xbf")
    return list(csv.reader(io.StringIO(file.content.decode("utf-8-sig"), newline="")))


def read_sheet(result, title="Result"):
    return openpyxl.load_workbook(io.BytesIO(xlsx_file(*result, title).content)).active


def test_a_csv_holds_exact_values():
    row = ('Müller, "東京"\nx', -47, "-12345678901234567.89", 0.1, True, "2023-01-02T03:04:05", None)
    file = csv_file(table("name, n:integer, d:decimal, f:float, b:boolean, at:timestamp, none", [row]), "My list")
    assert (file.name, file.media_type) == ("my-list.csv", "text/csv")
    assert read_csv(file)[1] == [row[0], "-47", "-12345678901234567.89", "0.1", "true", "2023-01-02 03:04:05", ""]


@pytest.mark.parametrize("text", ["=1+1", "+1+1", "-1+1", "@SUM(A1)", "\t=1", "  =1", "＝1", "-1\n=2"])
def test_a_formula_stays_text(text):
    rows = table(f"{text}, n:integer", [(text, -47)])
    assert read_csv(csv_file(rows, "")) == [[f"'{text}", "n"], [f"'{text}", "-47"]]
    sheet = read_sheet(sql(f"{text}, n:integer", [(text, -47)]))
    assert [(cell.value, cell.data_type) for cell in sheet["A"]] == [(text, "s")] * 2


def test_harmless_text_is_left_alone():
    texts = ["-47", "a=b", "007", "<!here>"]
    assert read_csv(csv_file(table("t", zip(texts)), ""))[1:] == [[text] for text in texts]


def test_a_capped_file_says_so_in_its_name():
    assert csv_file(table("a", [("x",)] * 2, row_count=9), "Tickets").name == "tickets-first-2-of-9-rows.csv"


@pytest.mark.parametrize(
    ("kind", "cell", "value"),
    [
        ("text", "00501", "00501"),
        ("text", "https://example.com", "https://example.com"),
        ("text", "<r>a & b</r>", "<r>a & b</r>"),
        ("integer", -47, -47),
        ("integer", 1234567890123456, "1234567890123456"),
        ("decimal", "469.580000000000000000", 469.58),
        ("decimal", "0.1234567890123456789", "0.1234567890123456789"),
        ("boolean", False, False),
        ("date", "2023-03-05", datetime(2023, 3, 5)),
        ("date", "1850-03-05", "1850-03-05"),
        ("date", "2023-03-05 (BC)", "2023-03-05 (BC)"),
        ("timestamp", "2023-03-05T14:30:00+01:00", datetime(2023, 3, 5, 14, 30)),
        ("float", None, None),
    ],
)
def test_a_workbook_has_real_types_and_loses_no_digit(kind, cell, value):
    read = read_sheet(sql(f"a:{kind}", [(cell,)]))["A2"].value
    assert (read, type(read)) == (value, type(value))


def test_a_workbook_is_ready_to_read():
    sheet = read_sheet(
        metric("country, revenue:float, margin:float", [("USA", 1234567890.5, 0.25)]), "'Q1/Q2' [draft]: " * 3
    )
    assert sheet.freeze_panes == "A2"
    assert [cell.number_format for cell in sheet[2]] == ["@", '"$"#,##0.00', "0.0%"]
    assert sheet.column_dimensions["B"].width > len("$1,234,567,890.50")


def test_text_too_long_for_excel_is_refused_rather_than_cut():
    with pytest.raises(Refusal, match="CSV"):
        xlsx_file(*sql("a", [("x" * 40_000,)]), "")
