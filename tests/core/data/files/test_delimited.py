import unicodedata

import pytest

from core.errors import Refusal

HEADER = "id,day,city,amount\n"
BODY = '1,2026-01-13,Orléans,1234.50\n2,2026-02-03,"São Paulo, SP",-45.00\n3,2026-03-04,Tromsø,0.99\n'
CLEAN = HEADER + BODY
TABS = CLEAN.replace(",", "\t").replace("\t SP", ", SP")
ROWS = [
    ("1", "2026-01-13", "Orléans", "1234.50"),
    ("2", "2026-02-03", "São Paulo, SP", "-45.00"),
    ("3", "2026-03-04", "Tromsø", "0.99"),
]

SAVED_AGAIN = {
    "clean": CLEAN,
    "BOM": CLEAN.encode("utf-8-sig"),
    "Windows-1252": CLEAN.encode("cp1252"),
    "UTF-16 with tabs": TABS.encode("utf-16"),
    "decomposed accents": unicodedata.normalize("NFD", CLEAN),
    "mixed line ends": CLEAN.replace("\n", "\r\n", 2),
    "declared separator": "sep=|\n" + TABS.replace("\t", "|"),
    "German Excel": "id;day;city;amount\r\n1;13.01.2026;Orléans;1.234,50 €\r\n"
    "2;03.02.2026;São Paulo, SP;-45,00 €\r\n3;04.03.2026;Tromsø;0,99 €\r\nSumme;;;1.190,49 €\r\n",
    "padding": TABS.replace("\t", " ,   ").replace("\n", " \n").replace('" ,', '",'),
    "title": '"Sales, by\ncity",,,\n,,,\n' + CLEAN,
    "title with quotes": '"Sales" report for 5" pipes\n\n' + CLEAN,
    "report details": "Report:,Sales,2026\nRegion:,All\n\n" + CLEAN,
    "comments": "# Exported: today\n# By: admin\n# For: all\n# Rows: 3\n# Page: 1\n" + CLEAN,
    "group names": "Order,,,Money\n" + CLEAN,
    "units": HEADER + ",,,$\n" + BODY,
    "rule": HEADER + "--,---,----,------\n" + BODY,
    "blank rows": CLEAN.replace("\n2", "\n\n,,,\n  \n2") + ",,,\n\n",
    "empty columns": CLEAN.replace("\n", ",,\n"),
    "separator after rows only": HEADER + BODY.replace("\n", ",\n"),
    "separator after header only": HEADER.replace("\n", ",\n") + BODY,
    "repeated header": CLEAN.replace("\n3", "\n" + HEADER + "3"),
    "total": CLEAN + "Grand Total,,,1190.49\n",
    "unlabelled total": CLEAN + ",,,1190.49\n",
    "total and remark": CLEAN + ",,Total:,1190.49\n,,,\nSource: the shop,,,\n",
    "code fence": f"```csv\n{CLEAN}```\n",
}


@pytest.mark.parametrize("content", SAVED_AGAIN.values(), ids=SAVED_AGAIN)
def test_a_file_as_people_save_it_gives_the_same_table(read, content):
    found = read(content)
    assert found.types == {"id": "BIGINT", "day": "DATE", "city": "VARCHAR", "amount": "DECIMAL(18,2)"}
    assert found.rows == ROWS


def test_what_was_skipped_is_noted(read):
    assert read("Sales report\n" + CLEAN + ",,,\nTotal,,,1190.49\n\nAll in dollars\n").notes == (
        "Skipped 1 line above the table, starting with “Sales report”. "
        "Skipped 1 line below the table, starting with “All in dollars”. Skipped 1 blank row. "
        "Skipped the last row, which is the total of the rows above it."
    )


def test_subtotals_are_kept_and_pointed_out(read):
    found = read("region,sales\nNorth,1\nNorth Total,1\nSouth,2\nSouth Total,2\nGrand Total,3\n")
    assert len(found.rows) == 5
    assert "Kept 3 rows like “Grand Total”" in found.notes


@pytest.mark.parametrize(
    ("content", "names", "rows"),
    [
        ("firm,sales\nShell,5\nBP,7\nTotal,9\n", "firm sales", [("Shell", "5"), ("BP", "7"), ("Total", "9")]),
        ("firm,sales\nA,1\nB,2\nC,3\n", "firm sales", [("A", "1"), ("B", "2"), ("C", "3")]),
        ('firm,sales\nA,600\nB,700\nTotal,"1,300"\n', "firm sales", [("A", "600"), ("B", "700")]),
        ("a,b\n", "a b", []),
        ("1,x\n2,y\n", "column1 column2", [("1", "x"), ("2", "y")]),
        ("land,2025,2026\nNO,1,2\n", "land 2025 2026", [("NO", "1", "2")]),
        ("kind,1,2,3\na,10,20,30\nb,11,21,31\n", "kind 1 2 3", [("a", "10", "20", "30"), ("b", "11", "21", "31")]),
        (",n\nx,1\n", "column1 n", [("x", "1")]),
        ("a,A,a_2\nx,y,z\n", "a A_3 a_2", [("x", "y", "z")]),
        ("rowid,c0\n9,x\n4,y\n", "rowid c0", [("9", "x"), ("4", "y")]),
        ("city\nOslo\nParis, TX\nRome\n", "city", [("Oslo",), ("Paris, TX",), ("Rome",)]),
        ("price\n1,5\n2,5\n", "price", [("1.5",), ("2.5",)]),
        ("a,b\nx,p;q;r\ny,s;t;u\n", "a b", [("x", "p;q;r"), ("y", "s;t;u")]),
        ('a,b\nx,"say \\"hi\\""\n', "a b", [("x", 'say "hi"')]),
        ('a,b\nx,"one\n\nand two"\n', "a b", [("x", "one\n\nand two")]),
        ("a,b,c\nx,,\ny,,\nz,p,q\n", "a b c", [("x", None, None), ("y", None, None), ("z", "p", "q")]),
        ("a,b\nx,y\n# 5,\n", "a b", [("x", "y"), ("# 5", None)]),
    ],
)
def test_no_row_is_mistaken_for_something_else(read, content, names, rows):
    found = read(content)
    assert (list(found.types), found.rows) == (names.split(), rows)


@pytest.mark.parametrize(
    "text", ["Orléans", "5 € each", "crème brûlée", "español ñ", "it’s – ok", "Tromsø", "£", "1 €, 2 €, 3 €", "Größe"]
)
def test_short_western_text(read, text):
    assert read(f"a;b\n{text};1\n".encode("cp1252")).rows == [(text, "1")]


def test_the_first_accent_may_come_late(read):
    assert read(("a,b\n" + f"{'x' * 99},1\n" * 11_000 + "Orléans,2\n").encode("cp1252")).rows[-1] == ("Orléans", "2")


def test_other_encodings_are_named(read):
    content = "город;n\nМосква;1\n".encode("cp1251")
    with pytest.raises(Refusal, match="set `encoding`"):
        read(content)
    with pytest.raises(Refusal, match="no encoding called cyrilic"):
        read(content, encoding="cyrilic")
    assert read(content, encoding="windows-1251").rows == [("Москва", "1")]


@pytest.mark.parametrize(
    ("content", "complaint"),
    [
        ("", "sales.csv is empty"),
        ("\n ,,\n", "sales.csv is empty"),
        ("<!DOCTYPE html><html>Sign in</html>", "web page"),
        (b"PK\x03\x04\x14\x00", "really an Excel workbook"),
        (bytes(range(128)) * 9, "does not hold text"),
        ('{"error": "expired"}', "holds JSON"),
        ('Title\n\na,b\n1,"x\ny"\n2\n3,z\n', "Line 6 of sales.csv has 1 value, but the table has 2 columns"),
        (CLEAN + "4,2026-0", "Line 5 of sales.csv has 2 values"),
        ("a,b\n1,2,3\n4,5,6\n", "Line 2 of sales.csv has 3 values"),
        ('a,b\n1,2\n3,"x\n4,5\n', "Line 3 of sales.csv has a quote"),
        pytest.param("a,b\n" + "1,2\n" * 50_000 + "1,2,3\n1,2\n", "Line 50002 ", id="far down"),
    ],
)
def test_refusals(read, content, complaint):
    with pytest.raises(Refusal, match=complaint):
        read(content)
