"""Reads an edit with no model. These words mean something else unless a brief was the last thing shown."""

import re
from functools import partial

from core.actions.action import Call, Request
from core.features.briefs.editing import NOUN, ORDINAL
from core.features.briefs.shelf import on_show
from core.semantic.plain import read_question
from core.store.database import Database
from core.workspace.reader import Reader

_NAMED = r"(?P<named> (?:to|from|in) (?:the|this|my) (?:brief|dashboard))?"
_PART = rf"(?P<part>(?:the )?(?:{ORDINAL} {NOUN}|{NOUN} \d\d?|[\w ]+ chart))"
_EDITS = {
    "drop": rf"(?:drop|remove|delete) {_PART}{_NAMED}",
    "move": rf"(?:move|put) {_PART} (?:to )?(?:the )?(?P<to>{ORDINAL}|top|end|bottom){_NAMED}",
    "rename": r"(?:call|name) (?:it|(?P<named>the (?:brief|dashboard))) (?P<title>.+)",
    "add": rf"add (?P<question>.+?){_NAMED}",
    "show": r"refresh(?: it|(?P<named> the (?:brief|dashboard)))?",
}
_PLACES = {"top": "first", "end": "last", "bottom": "last"}
_EXPORT = r"(?:export )?(?:it |this )?(?:as |to )?(?P<format>html|markdown)"


async def read_instruction(db: Database, reader: Reader, call: Call, text: str) -> Request | None:
    text = text.rstrip(".!")
    if export := re.fullmatch(_EXPORT, text, re.IGNORECASE):
        stored = await db.read(on_show, call, latest=True)
        return Request("export_brief", export.groupdict()) if stored else None
    for do, pattern in _EDITS.items():
        if match := re.fullmatch(pattern, text, re.IGNORECASE):
            said = {name: words for name, words in match.groupdict().items() if words}
            if await db.read(on_show, call, latest=not said.pop("named", None)):
                return await _request(reader, call, do, said)
    return None


async def _request(reader: Reader, call: Call, do: str, said: dict[str, str]) -> Request | None:
    if to := said.get("to", "").lower():
        said["to"] = _PLACES.get(to, to)
    if (question := said.pop("question", "it")).lower() in ("it", "this", "that"):
        return Request("brief", {"do": do, **said})
    view = call.view
    query = await read_question(question, view.layer, view.calendar, partial(reader.values, view), None)
    return (
        Request("brief", {"do": do, "query": query.model_dump(mode="json", exclude_defaults=True)}) if query else None
    )
