"""Which files of a source are tables, and in which format."""

from pathlib import Path
from typing import Literal

from core.data.files.workbooks import Sheet, contents_of
from core.errors import Refusal

Format = Literal["delimited", "json", "parquet", "excel", "document"]

_FORMATS: dict[str, Format] = {
    ".csv": "delimited",
    ".tsv": "delimited",
    ".json": "json",
    ".jsonl": "json",
    ".ndjson": "json",
    ".parquet": "parquet",
    ".xlsx": "excel",
    ".xlsm": "excel",
    ".xls": "excel",
    ".ods": "excel",
}
_DOCUMENTS = (".txt", ".md", ".markdown")
_READABLE = "CSV, TSV, Excel, Parquet, JSON or JSON Lines"


def format_of(file: Path) -> Format:
    return "document" if file.suffix.lower() in _DOCUMENTS else _table_format(file)


def known_format(name: str) -> Format | None:
    """None also for a hidden, lock or marker file."""
    file = Path(name)
    readable = file.suffix.lower() in (*_FORMATS, *_DOCUMENTS) and not file.name.startswith((".", "~$", "_"))
    return format_of(file) if readable else None


def _table_format(file: Path) -> Format:
    if file.suffix.lower() not in _FORMATS:
        raise Refusal(f"{file.name} is not named as a {_READABLE} file. Save it as one of those.")
    return _FORMATS[file.suffix.lower()]


def list_files(path: Path) -> dict[str, Path]:
    """The tables of a file or a folder, each named after its file, and after its sheet if there are several.

    Give each path to `read_file` as it is, since a workbook's also says which sheet is meant.
    """
    try:
        if path.is_file():
            return _tables_in(path)
        files = sorted(file for file in path.iterdir() if _is_data(file))
    except FileNotFoundError:
        raise Refusal(f"There is no file or folder at {path}. Check the source's path.") from None
    except OSError as error:
        raise Refusal(f"I cannot open {path}: {error.strerror}.") from None
    if not files:
        raise Refusal(f"{path} holds no {_READABLE} file. Name the folder that the files themselves are in.")

    exported = {file.stem.casefold() for file in files if format_of(file) != "excel"}
    named: dict[str, tuple[str, Path]] = {}
    for file in files:
        if format_of(file) == "excel" and file.stem.casefold() in exported:
            continue
        for name, table in _tables_in(file).items():
            if other := named.get(name.casefold()):
                raise Refusal(f"{other[1].name} and {file.name} would both be the table {name}. Rename one.")
            named[name.casefold()] = name, table
    return dict(named.values())


def _tables_in(file: Path) -> dict[str, Path]:
    if _table_format(file) != "excel":
        return {file.stem: file}
    try:
        titles = contents_of(file).filled
    except OSError as error:
        raise Refusal(f"I cannot open {file.name}: {error.strerror}.") from None
    return {f"{file.stem}_{title}" if len(titles) > 1 else file.stem: Sheet.of(file, title) for title in titles}


def _is_data(file: Path) -> bool:
    hidden_or_lock = file.name.startswith((".", "~$"))
    return file.suffix.lower() in _FORMATS and not hidden_or_lock and file.stem.lower() != "readme" and file.is_file()
