"""Lists and settings as people type them, in a message, on a command line or in a cell."""

import csv
import re
from typing import Annotated

from pydantic import BeforeValidator

from core.errors import Refusal

_STRAIGHT = str.maketrans("“”‘’", "\"\"''")
_BRACKETED = re.compile(r"\[(.*)\]", re.DOTALL)
_WRAPPED = re.compile(r"""="(.*)"|'(.*)'|'(\d.*)""")  # the first and last keep a code's zeros in a spreadsheet
_SETTING = re.compile(r'\s*(\w+)\s*=\s*((?:"[^"]*"|[^=])*?)(?=[\s,]+\w+\s*=|\s*\Z),?')

YES_OR_NO = {
    **dict.fromkeys(("true", "yes", "y", "on", "1", "active", "enabled"), True),
    **dict.fromkeys(("false", "no", "n", "off", "0", "inactive", "disabled", "deactivated", "terminated"), False),
}


def values_in(text: str) -> list[str]:
    """Commas part values only where nothing plainer does, so "Korea, Republic of; Japan" is two."""
    text = text.strip()
    text = bracketed[1] if (bracketed := _BRACKETED.fullmatch(text)) else text
    unquoted = re.sub(r'"[^"]*"', "", text)
    separator = next((mark for mark in ";|" if mark in unquoted), "\t" if "\n" in unquoted else ",")
    cells = (cell for row in csv.reader(text.splitlines(), delimiter=separator, skipinitialspace=True) for cell in row)
    values = (_WRAPPED.sub(r"\1\2\3", cell) if _WRAPPED.fullmatch(cell) else cell for cell in map(str.strip, cells))
    return list(dict.fromkeys(filter(None, values)))


def settings_in(text: str) -> dict[str, str]:
    """`role=viewer regions=EMEA, North America`"""
    text = straightened(text).strip()
    if _SETTING.sub("", text):
        raise Refusal(f"I cannot read “{text}”. Write each part as name=value, and a value that holds = in quotes.")
    found = _SETTING.findall(text)
    if len({name.lower() for name, _ in found}) < len(found):
        raise Refusal(f"A name is given twice in “{text}”. List its values once, with commas between them.")
    return dict(found)


def straightened(text: str) -> str:
    """Phones and chat clients curl quotation marks as one types."""
    return (
        text if "'" in text or '"' in text else re.sub("“[^“”]*”|‘[^‘’]*’", lambda m: m[0].translate(_STRAIGHT), text)
    )


Values = Annotated[list[str], BeforeValidator(lambda given: values_in(given) if isinstance(given, str) else given)]
Settings = Annotated[
    dict[str, str], BeforeValidator(lambda given: settings_in(given) if isinstance(given, str) else given)
]
