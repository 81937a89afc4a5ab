"""Which files of a source are tables, and in which format."""

from pathlib import Path
from typing import Literal

from core.errors import Refusal

Format = Literal["delimited", "json", "parquet", "excel"]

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
}
_READABLE = "CSV, TSV, Parquet, JSON or JSON Lines"


def format_of(file: Path) -> Format:
    if file.suffix.lower() not in _FORMATS:
        raise Refusal(f"{file.name} is not named as a {_READABLE} file. Save it as one of those.")
    return _FORMATS[file.suffix.lower()]


def list_files(path: Path) -> dict[str, Path]:
    """The tables of a file or a folder, each named after its file."""
    try:
        if path.is_file():
            format_of(path)
            return {path.stem: path}
        files = sorted(file for file in path.iterdir() if _is_data(file))
    except FileNotFoundError:
        raise Refusal(f"There is no file or folder at {path}. Check the source's path.") from None
    except OSError as error:
        raise Refusal(f"I cannot open {path}: {error.strerror}.") from None
    if not files:
        raise Refusal(f"{path} holds no {_READABLE} file. Name the folder that the files themselves are in.")

    exported = {file.stem.casefold() for file in files if format_of(file) != "excel"}
    named: dict[str, Path] = {}
    for file in files:
        name = file.stem.casefold()
        if format_of(file) == "excel" and name in exported:
            continue
        if name in named:
            raise Refusal(f"{named[name].name} and {file.name} would both be the table {file.stem}. Rename one.")
        named[name] = file
    return {file.stem: file for file in named.values()}


def _is_data(file: Path) -> bool:
    hidden_or_lock = file.name.startswith((".", "~$"))
    return file.suffix.lower() in _FORMATS and not hidden_or_lock and file.stem.lower() != "readme" and file.is_file()
