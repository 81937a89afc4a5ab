"""From a text file's bytes to a private copy in plain UTF-8, line for line."""

import codecs
import re
import unicodedata
from pathlib import Path

from core.errors import Refusal

_BLOCK = 1 << 20
# Given a free choice, the library takes Western text for Central European, Cyrillic or Urdu.
_CANDIDATES = ["utf_16", "utf_32", "cp1252"]
_MOST_MESS = 1.0  # its default rejects a price list, for having so many currency signs
_SPACES_ONLY_LINE = re.compile(r"\n[ \t]+(?=\n|\Z)")
# DuckDB sees an opening quote after one space, but not after two.
_PADDED_QUOTE = re.compile(r'([,;|\t])  +"(?!"[^,;|\t\n])')
_WEB_PAGE = re.compile(rb"(\xef\xbb\xbf)?\s*<(!doctype|!--|\?xml|html|head|body|table|meta)", re.IGNORECASE)
_OTHER_FORMATS = {
    b"PK\x03\x04": "an Excel workbook or a ZIP archive",
    b"\xd0\xcf\x11\xe0": "an Excel workbook",
    b"\x1f\x8b": "a gzip archive",
    b"%PDF-": "a PDF document",
    b"PAR1\x15": "a Parquet file",
    b"SQLite format 3\0": "a SQLite database",
}


def copy_as_utf8(path: Path, copy: Path, encoding: str | None, *, prose: bool = False) -> tuple[str, ...]:
    """Also evens out what looks the same but compares differently: line ends, accents and no-break spaces."""
    if not prose:  # Markdown may well open with a tag
        refuse_web_page(path)
    _refuse_other_formats(path)
    chosen = encoding or _encoding_of(path)
    try:
        with path.open(encoding=chosen) as source, copy.open("w", encoding="utf-8", newline="") as out:
            while block := source.read(_BLOCK) + source.readline(_BLOCK):
                out.write(_evened(block))
    except LookupError:
        raise Refusal(f"I know no encoding called {chosen}. Use a name such as windows-1250 or shift_jis.") from None
    except UnicodeError:
        raise _unknown_encoding(path) from None
    if chosen == "cp1252" and not encoding:
        return ("Read the text as Windows-1252. If letters look wrong, save it as UTF-8, or set `encoding`.",)
    return ()


def _evened(text: str) -> str:
    if not text.isascii():
        text = unicodedata.normalize("NFC", text).replace("\ufeff", "").replace("\xa0", " ").replace("\u202f", " ")
    if '  "' in text:
        text = _PADDED_QUOTE.sub(r'\1"', text)
    return _SPACES_ONLY_LINE.sub("\n", text.replace("\0", ""))


def _start_of(path: Path) -> bytes:
    with path.open("rb") as file:
        return file.read(1024)


def refuse_web_page(path: Path) -> None:
    if _WEB_PAGE.match(_start_of(path)):
        raise Refusal(f"{path.name} holds a web page or XML, not a table, from line 1. Download the data itself.")


def _refuse_other_formats(path: Path) -> None:
    start = _start_of(path)
    for signature, kind in _OTHER_FORMATS.items():
        if start.startswith(signature):
            raise Refusal(f"{path.name} is really {kind}. Export the table again in the format that its name says.")


def _encoding_of(path: Path) -> str:
    """Judged on the first block that is not ASCII, which may lie deep in the file."""
    with path.open("rb") as file:
        sample = next((block for block in iter(lambda: file.read(_BLOCK), b"") if not block.isascii()), b"")
    try:
        codecs.getincrementaldecoder("utf-8")().decode(sample, final=len(sample) < _BLOCK)
    except UnicodeDecodeError:
        from charset_normalizer import from_bytes

        match = from_bytes(sample, cp_isolation=_CANDIDATES, threshold=_MOST_MESS, preemptive_behaviour=False).best()
        if match is None:
            raise _unknown_encoding(path) from None
        return match.encoding
    return "utf-8"


def _unknown_encoding(path: Path) -> Refusal:
    return Refusal(
        f"{path.name} is damaged, or its text is in an encoding that I cannot tell. "
        "Save it as UTF-8, or set `encoding`, such as `encoding: windows-1251`."
    )
