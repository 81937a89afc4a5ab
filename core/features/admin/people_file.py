"""People from a CSV file, as an HR system or a spreadsheet saves it."""

import re
from collections.abc import Collection
from dataclasses import dataclass

from core.data.files.as_text import TextTable
from core.errors import Refusal
from core.features.admin.people import SetPeople
from core.features.admin.typed import YES_OR_NO
from core.workspace.file import Mistake
from core.workspace.sight import spoken_form

_MEANINGS = {
    "email": r"((work|business|company|primary|employee|user) ?)?(e ?)?mail( ?address| ?adresse| work)?",
    "role": r"((sayso|user|access) ?)?roles?",
    "groups": r"((sayso|user|access) ?)?groups?( s| names?)?|member ?of",
    "active": r"(is ?)?(active|enabled)|((account|employee|employment|user) ?)?status",
    "name": r"((first|last|middle|full|given|family|sur|display|preferred|employee|legal) ?)?name",
}
_ATTRIBUTE_PREFIX = re.compile(r"attr(ibutes?)? ")
_ADDRESS = re.compile(r"(?:[^<@]*<|mailto:)?([^\s<>,;@]+@[^\s<>,;@]+)>?", re.IGNORECASE)
_NO_VALUE = re.compile(r"#?n/a|null|none|nan|\\N|[-–—]+", re.IGNORECASE)


@dataclass(frozen=True)
class PeopleFile:
    name: str
    edit: SetPeople
    lines: dict[str, int]
    notes: tuple[str, ...]

    @classmethod
    def of(cls, table: TextTable, skipped: Collection[str] = ()) -> "PeopleFile":
        columns = _columns(table, skipped)
        people: dict[str, dict[str, str]] = {}
        lines: dict[str, int] = {}
        for line, row in table.rows:
            details = {name: "" if _NO_VALUE.fullmatch(row[at]) else row[at] for name, at in columns.items()}
            if not (address := _ADDRESS.fullmatch(cell := details.pop("email"))):
                raise _at(
                    table.name,
                    line,
                    f"“{cell}” is not one e-mail address." if cell else "The e-mail address is missing.",
                )
            if (active := details.get("active", "")) and active.lower() not in YES_OR_NO:
                raise _at(
                    table.name,
                    line,
                    f"“{active}” does not say whether they are active. Write yes or no, or --skip that column.",
                )
            if people.setdefault(email := address[1].lower(), details) != details:
                raise _at(table.name, line, f"{email} is on line {lines[email]} too, with other details. Keep one.")
            lines.setdefault(email, line)
        if not people:
            raise Refusal(f"{table.name} lists nobody below its header.")
        disabled = [email for email, of in people.items() if not YES_OR_NO.get(of.pop("active", "").lower(), True)]
        attributes = [name for name in columns if name not in _MEANINGS]
        unused = [label for at, label in enumerate(table.columns) if at not in columns.values()]
        notes = (
            *table.notes,
            *([f"Read as attributes: {', '.join(attributes)}."] if attributes else []),
            *([f"Left out: {', '.join(unused)}."] if unused else []),
        )
        return cls(table.name, SetPeople(people=people, disabled=frozenset(disabled)), lines, notes)

    def locate(self, mistake: Mistake) -> Refusal:
        _, email, *field = mistake.place
        cell = self.edit.people[str(email)].get(str(field[0])) if field else None
        return _at(self.name, self.lines[str(email)], f"{field[0]} “{cell}”: {mistake}" if cell else str(mistake))


def _columns(table: TextTable, skipped: Collection[str]) -> dict[str, int]:
    """Where each detail stands. Names are left out, and any other column is an attribute."""
    spoken = [spoken_form(label) for label in table.columns]
    if unknown := [label for label in skipped if spoken_form(label) not in spoken]:
        raise Refusal(f"{table.name} has no column {unknown[0]} to skip. It has {', '.join(table.columns)}.")
    columns: dict[str, int] = {}
    for at, words in enumerate(spoken):
        meaning = next((name for name, pattern in _MEANINGS.items() if re.fullmatch(pattern, words)), None)
        if words in map(spoken_form, skipped) or meaning == "name" or re.fullmatch(r"(column|unnamed )?\d*", words):
            continue
        name = meaning or _ATTRIBUTE_PREFIX.sub("", words).replace(" ", "_")
        if columns.setdefault(name, at) != at:
            both = f"{table.columns[columns[name]]} and {table.columns[at]}"
            raise Refusal(f"In {table.name}, {both} both give the {name}. Leave one out with --skip.")
    if "email" not in columns:
        raise Refusal(f"{table.name} needs a header row with a column named email. It has {', '.join(table.columns)}.")
    return columns


def _at(file: str, line: int, cause: str) -> Refusal:
    return Refusal(f"{file}, line {line}: {cause} Nobody was imported.")
