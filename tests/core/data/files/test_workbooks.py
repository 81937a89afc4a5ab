import io
import pickle
import zipfile
from datetime import date, datetime, time

import duckdb
import pytest

from core.data.files import ReadOptions, list_files, read_file
from core.data.files.options import TwoReadings
from core.data.files.whole import read_whole
from core.errors import Refusal
from tests.workbooks import workbook

HEADER = ["shelf", "day", "amount", "remark"]
ROWS = [["007", date(2026, 4, 3), 1.234, None], ["10-11-12", date(2026, 4, 5), 0.1 + 0.2, 'late, "very"']]
CLEAN = 'shelf,day,amount,remark\n007,2026-04-03,1.234,\n10-11-12,2026-04-05,0.3,"late, ""very"""\n'
SHAPES = {
    "plain": [HEADER, *ROWS],
    "title": [["Targets for 2026"], [], HEADER, *ROWS],
    "blank row": [HEADER, ROWS[0], [], ROWS[1]],
    "total": [HEADER, *ROWS, ["Total", None, 1.534]],
    "margins": [[], [], *([None, None, *row] for row in (HEADER, *ROWS))],
    "remark below": [HEADER, *ROWS, [], ["Source: the finance team"]],
}


@pytest.mark.parametrize("shape", SHAPES)
def test_a_sheet_gives_the_same_table_as_a_clean_csv(read, shape):
    sheet, clean = read(workbook(Plan=SHAPES[shape]), "sales.xlsx"), read(CLEAN)
    assert (sheet.types, sheet.rows) == (clean.types, clean.rows)


@pytest.mark.parametrize(
    ("cells", "kind", "values"),
    [
        ([1.234, 5.678], "DECIMAL(38,3)", ["1.234", "5.678"]),
        ([1e-7, 2], "DECIMAL(38,7)", ["0.0000001", "2.0000000"]),
        ([1234567890123456, 2], "BIGINT", ["1234567890123456", "2"]),
        (["1.234,50", "7,25"], "DECIMAL(18,2)", ["1234.50", "7.25"]),
        ([3, "#DIV/0!"], "BIGINT", ["3", None]),
        ([True, False], "BOOLEAN", ["true", "false"]),
        ([datetime(2026, 1, 2, 3, 4), date(2026, 1, 3)], "TIMESTAMP", ["2026-01-02 03:04:00", "2026-01-03 00:00:00"]),
        ([time(9, 30), time(10)], "TIME", ["09:30:00", "10:00:00"]),
    ],
)
def test_cells(read, cells, kind, values):
    assert read(workbook(S=[["name", "value"], *(["a", cell] for cell in cells)]), "s.xlsx").column() == (kind, values)


def test_text_that_reads_two_ways_is_asked_about_even_in_a_workbook(read):
    with pytest.raises(TwoReadings, match="decimal point or a decimal comma"):
        read(workbook(S=[["name", "amount"], ["a", "1.234"], ["b", 7]]), "s.xlsx")


def test_a_merged_label_belongs_to_each_row_and_a_merged_figure_counts_once(read):
    rows = [["region", "city", "budget"], ["north", "Oslo", 5], [None, "Bergen", None], ["south", "Rome", 7]]
    content = workbook(lambda book: [book["S"].merge_cells(cells) for cells in ("A2:A3", "C2:C3")], S=rows)
    assert read(content, "s.xlsx").rows == [("north", "Oslo", "5"), ("north", "Bergen", None), ("south", "Rome", "7")]


def test_each_filled_visible_sheet_is_a_table(tmp_path):
    def hide(book):
        book["Secret"].sheet_state = "hidden"

    content = workbook(hide, Q1=[["a"], [1]], Empty=[], Spaces=[[" "]], Secret=[["c"], [3]], Q2=[["b"], [2]])
    (tmp_path / "plan.xlsx").write_bytes(content)
    tables = pickle.loads(pickle.dumps(list_files(tmp_path)))
    loaded = {name: read_file(path, tmp_path / name, ReadOptions()) for name, path in tables.items()}
    assert {name: each.columns[0].name for name, each in loaded.items()} == {"plan_Q1": "a", "plan_Q2": "b"}
    with pytest.raises(Refusal, match="several sheets"):
        read_file(tmp_path / "plan.xlsx", tmp_path / "all", ReadOptions())


def test_an_upload_names_the_sheets_that_it_leaves_out(tmp_path):
    def hide(book):
        book["Old"].sheet_state = "hidden"

    (tmp_path / "plan.xlsx").write_bytes(workbook(hide, Cover=[["Exported today"]], Q1=[["a"], [1]], Old=[["b"], [2]]))
    whole = read_whole(tmp_path / "plan.xlsx", tmp_path, ReadOptions(), 1_000_000)
    assert [(part.name, part.sheet) for part in whole.parts] == [("plan", "Q1")]
    assert whole.notes == ("Skipped the hidden sheet “Old”.", "Skipped the sheet “Cover”, which has no rows.")


@pytest.mark.parametrize(("cell", "noted"), [("=A2*2", True), (2, False)])
def test_formulas_that_were_never_calculated_are_pointed_out(read, cell, noted):
    assert ("without their values" in read(workbook(S=[["a", "b"], [1, cell]]), "s.xlsx").notes) == noted


def test_opendocument(read):
    with zipfile.ZipFile(saved := io.BytesIO(), "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest:manifest/>")
        cells = ('"string"><text:p>amount</text:p>', '"float" office:value="1.234">')
        rows = "".join(
            f"<table:table-row><table:table-cell office:value-type={cell}</table:table-cell></table:table-row>"
            for cell in cells
        )
        archive.writestr("content.xml", f'<table:table table:name="S">{rows}</table:table>')
    assert read(saved.getvalue(), "s.ods").rows == [("1.234",)]


@pytest.mark.parametrize("content", [b"PK\x03\x04", b"\xd0\xcf\x11\xe0" + bytes(600), workbook(S=ROWS)[:-300]])
def test_a_damaged_workbook_gets_one_sentence(read, content):
    with pytest.raises(Refusal, match=r"^s\.xlsx is damaged or not a workbook, so save it again\.$"):
        read(content, "s.xlsx")


def test_the_unpacked_size_counts(tmp_path):
    (tmp_path / "a.xlsx").write_bytes(workbook(S=[["x" * 30_000, place] for place in range(2)] + [[1, 2]] * 2000))
    duckdb.execute(f"COPY (SELECT 1 AS one FROM range(500000)) TO '{tmp_path}/a.parquet'")
    for path in (tmp_path / "a.xlsx", tmp_path / "a.parquet"):
        assert path.stat().st_size < 100_000
        with pytest.raises(Refusal, match=r"unpacks to more than the limit of 0\.1 MB"):
            read_whole(path, tmp_path, ReadOptions(), 100_000)
