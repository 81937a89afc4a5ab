import subprocess
import sys
from contextlib import closing
from decimal import Decimal

import duckdb
import pytest

from core.data.files import FileReader, ReadOptions, list_files, read_file
from core.errors import Refusal
from tests.shared_data import shared_data


@pytest.fixture
def parquet(tmp_path_factory):
    file = tmp_path_factory.mktemp("parquet") / "made.parquet"
    with duckdb.connect() as db:
        db.execute(f"COPY (SELECT '007' AS code, 1.50::DECIMAL(9,2) AS price, [1, 2] AS sizes) TO '{file}'")
    return file.read_bytes()


def test_parquet_keeps_its_types(read, parquet):
    found = read(parquet, "sales.parquet")
    assert found.types == {"code": "VARCHAR", "price": "DECIMAL(9,2)", "sizes": "INTEGER[]"}
    assert found.rows == [("007", "1.50", "[1, 2]")]


@pytest.mark.parametrize("suffix", ["csv", "json", "parquet"])
def test_a_name_is_just_a_name(tmp_path, parquet, suffix):
    content = {"csv": b"a,b,c\n1,2,3\n", "json": b'{"a": 1, "b": 2, "c": 3}', "parquet": parquet}[suffix]
    folder = tmp_path / "it's [1]" / "year=2026"
    folder.mkdir(parents=True)
    for name in ("s*", "sales"):
        (folder / f"{name}.{suffix}").write_bytes(content)
    loaded = read_file(folder / f"s*.{suffix}", folder / "table.duckdb", ReadOptions())
    assert (loaded.row_count, len(loaded.columns)) == (1, 3)


def test_only_the_target_is_written(tmp_path, read):
    content = "a,b\r\n1,2\r\n(1 row)\r\n"
    read(content)
    assert sorted(file.name for file in tmp_path.iterdir()) == ["0.duckdb", "sales.csv"]
    assert (tmp_path / "sales.csv").read_bytes() == content.encode()


@pytest.mark.parametrize(
    ("name", "content", "complaint"),
    [
        ("sales.csv", "a,b\n1,2\n3\n", "Line 3"),
        ("sales.parquet", "PAR1 and no more", "cannot read sales.parquet as Parquet"),
        ("sales.xlsx", "PK", "damaged or not a workbook"),
    ],
)
def test_a_failure_leaves_nothing_behind(tmp_path, read, name, content, complaint):
    with pytest.raises(Refusal, match=complaint) as refusal:
        read(content, name)
    assert str(tmp_path) not in str(refusal.value)
    assert [file.name for file in tmp_path.iterdir()] == [name]


def test_a_missing_file(tmp_path):
    with pytest.raises(Refusal, match=r"cannot open gone\.csv"):
        read_file(tmp_path / "gone.csv", tmp_path / "table.duckdb", ReadOptions())


def test_importing_does_not_import_duckdb():
    subprocess.run(
        [sys.executable, "-c", "import sys, core.data.files; assert 'duckdb' not in sys.modules"], check=True
    )


def test_chinook(tmp_path):
    files = list_files(shared_data("chinook"))
    loaded = {name: read_file(file, tmp_path / name, ReadOptions()) for name, file in files.items()}
    assert (len(loaded), loaded["Track"].row_count) == (11, 3503)
    assert not any(table.notes for table in loaded.values())
    with duckdb.connect(tmp_path / "Invoice") as db:
        found = db.execute("SELECT sum(Total), min(BillingPostalCode), year(min(InvoiceDate)) FROM data").fetchall()
    assert found == [(Decimal("2328.60"), "00-358", 2021)]


def test_a_reader_carries_nothing_from_one_file_to_the_next_even_after_a_bad_one(tmp_path):
    (out := tmp_path / "out").mkdir()
    files = {"one.csv": "a,b\n1,2\n3,4\n", "two.json": '[{"c": 5}]', "bad.json": '[{"c": ', "three.csv": "d\nx\n"}
    found = []
    with closing(FileReader(ReadOptions())) as reader:
        for name, content in files.items():
            (tmp_path / name).write_text(content)
            try:
                loaded = reader.read(tmp_path / name, out / name)
                found.append(([column.name for column in loaded.columns], loaded.row_count))
            except Refusal:
                found.append(None)
    assert found == [(["a", "b"], 2), (["c"], 1), None, (["d"], 1)]
    assert {path.name for path in out.iterdir()} == files.keys() - {"bad.json"}
