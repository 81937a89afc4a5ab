"""Keeps a spreadsheet from running the text in a CSV file. The patterns read alike in Python and in DuckDB."""

import re

from core.data.table import quote_text

_SPACE = "\t-\r\x1c- \x85\xa0\u1680\u2000-\u200a\u2028\u2029\u202f\u205f\u3000"
_FORMULA = f"^([\t\r\n]|[{_SPACE}]*[-=+@＝＋－＠])"
_NEGATIVE_NUMBER = r"-[0-9]+(\.[0-9]+)?"

_is_formula, _is_number = re.compile(_FORMULA).match, re.compile(_NEGATIVE_NUMBER).fullmatch


def defused(cell: object) -> str:
    text = str(cell)
    return f"'{text}" if _is_formula(text) and not _is_number(text) else text


def defused_sql(text: str) -> str:
    is_formula = f"regexp_matches({text}, {quote_text(_FORMULA)})"
    return f"if({is_formula} AND NOT regexp_full_match({text}, '{_NEGATIVE_NUMBER}'), '''' || {text}, {text})"
