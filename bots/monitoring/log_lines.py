"""The one formatter. Nothing is searched for secrets: text is shown only if it is in the source, or marked harmless."""

import json
import logging
import re
from datetime import UTC, datetime
from typing import Any

from pydantic import ValidationError

from core.causes import Cause, causes_of, statement_at
from core.errors import Loggable
from core.logs import Harmless, tags

OUR_PACKAGES = ("bots", "core", "scheduler")
WITHHELD = "[withheld]"

_PLACEHOLDER = re.compile(r"%(?:\(\w+\))?[-+#0-9.]*[a-z]")


class JsonLines(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        return json.dumps(_fields(record))


class Readable(logging.Formatter):
    """The same facts, for a terminal."""

    def format(self, record: logging.LogRecord) -> str:
        fields = _fields(record)
        causes = fields.pop("causes", ())
        head = "{} {:<7} {}: {}".format(*map(fields.pop, ("time", "level", "logger", "message")))
        lines = [" ".join([head, *_pairs(fields)])]
        for cause in causes:
            frames, statement = cause.pop("frames"), cause.pop("statement")
            lines.append(" ".join([f"  {cause.pop('type')}", *_pairs(cause)]))
            lines += [f"    {each}" for each in (*frames, f"  {statement}") if each.strip()]
        return "\n".join(lines)


def is_ours(record: logging.LogRecord) -> bool:
    return record.name.partition(".")[0] in OUR_PACKAGES


def _pairs(fields: dict[str, Any]) -> list[str]:
    return [f"{name}={value}" for name, value in fields.items()]


def _fields(record: logging.LogRecord) -> dict[str, Any]:
    ours = is_ours(record)
    arguments = record.args if isinstance(record.args, tuple) else ()
    fields: dict[str, Any] = {
        "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
        "level": record.levelname.lower(),
        "logger": record.name,
        "message": _message(record, [_shown(each) for each in arguments] if ours else []),
        **tags(),
    }
    if ours:
        fields |= {name: _shown(fact) for name, fact in getattr(record, "facts", {}).items()}
    raised = [record.exc_info[1] if record.exc_info else None, record.msg, *arguments]
    if error := next((e for e in raised if isinstance(e, BaseException) and not isinstance(e, Loggable)), None):
        fields["causes"] = [_flat(cause) for cause in causes_of(error)]
        if isinstance(error, ValidationError):
            fields["causes"][0]["checks"] = sorted({each["type"] for each in error.errors()})
    return fields


def _message(record: logging.LogRecord, shown: list[object]) -> str:
    """A message that was put together at run time gives way to the statement that logged it."""
    statement, template = statement_at(record.pathname, record.lineno), record.msg
    if not (isinstance(template, str) and (f'"{template}"' in statement or f"'{template}'" in statement)):
        return f"{record.filename}:{record.lineno} {statement}".strip()
    values = iter(shown)
    return _PLACEHOLDER.sub(lambda _: str(next(values, WITHHELD)), template)


def _shown(value: object) -> object:
    if isinstance(value, float):
        return round(value, 3)
    if isinstance(value, Harmless | int | None):
        return value
    if isinstance(value, Loggable):
        return str(value)
    return type(value).__name__ if isinstance(value, BaseException) else WITHHELD


def _flat(cause: Cause) -> dict[str, Any]:
    return {"type": cause.type, **cause.codes, "statement": cause.statement, "frames": cause.frames}
