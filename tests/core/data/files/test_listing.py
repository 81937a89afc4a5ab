import pytest
from openpyxl import Workbook

from core.data.files import list_files
from core.errors import Refusal


def folder_of(path, *names):
    for name in names:
        (path / name).touch()
    return path


def test_a_folder_has_a_table_for_each_data_file(tmp_path):
    folder_of(tmp_path, "Orders.CSV", "a.b.jsonl", "README.md", "readme.csv", ".hidden.csv", "~$plan.xlsx", "notes.txt")
    (tmp_path / "old.csv").mkdir()
    assert list_files(tmp_path) == {"Orders": tmp_path / "Orders.CSV", "a.b": tmp_path / "a.b.jsonl"}
    assert list_files(tmp_path / "Orders.CSV") == {"Orders": tmp_path / "Orders.CSV"}


def test_a_workbook_is_left_out_only_beside_its_export(tmp_path):
    book = Workbook()
    book.active.append(["id"])
    book.save(tmp_path / "budget.xlsx")
    found = list_files(folder_of(tmp_path, "plan.xlsx", "plan.csv"))
    assert [file.name for file in found.values()] == ["budget.xlsx", "plan.csv"]


@pytest.mark.parametrize(
    ("names", "path", "complaint"),
    [
        ([], "gone", "no file or folder"),
        (["README.md"], ".", "holds no CSV"),
        (["notes.docx"], "notes.docx", "not named as a CSV"),
        (["Sales.csv", "sales.json"], ".", "Sales.csv and sales.json would both be"),
    ],
)
def test_refusals(tmp_path, names, path, complaint):
    with pytest.raises(Refusal, match=complaint):
        list_files(folder_of(tmp_path, *names) / path)
