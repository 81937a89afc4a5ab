"""Reads an Adaptive Card as a Teams client would, and finds what is wrong with it."""

import base64
import functools
import io
import json
import re

import jsonschema
from PIL import Image

from tests.shared_data import DATA

CARD = "application/vnd.microsoft.card.adaptive"

_SCHEMA = DATA / "schemas" / "adaptive-card-1.5.json"
_FREE_TEXT = {"text", "title", "altText", "button"}
_COMES_ALIVE = re.compile(r"\{\{(DATE|TIME)\(|<at>")


def parts(node, kind=None):
    """Every object in it, or those of one type, in reading order."""
    if isinstance(node, dict) and kind in (None, node.get("type")):
        yield node
    for child in node.values() if isinstance(node, dict) else node if isinstance(node, list) else ():
        yield from parts(child, kind)


def words(card):
    shown = [element for element in card["body"] if element["type"] != "ActionSet" and "selectAction" not in element]
    return "\n".join(map(_line, parts(shown, "RichTextBlock")))


def controls(card):
    """By label: the buttons, the rows to tap, and those that a menu unfolds."""
    return {action["title"]: action for action in parts(card, "Action.Execute")}


def picture(card):
    """Its bytes and its description."""
    image = next(parts(card, "Image"), None)
    return (base64.b64decode(image["url"].partition(";base64,")[2]), image["altText"]) if image else (None, "")


def offences(card):
    """What Teams would accept, and then show wrongly or not at all."""
    yield from _against_schema(json.dumps(_shape(card)))
    for part in parts(card):
        if part.get("type") in ("TextBlock", "FactSet"):
            yield f"a {part['type']} reads its text as Markdown"
        if part.get("type") == "TextRun" and _COMES_ALIVE.search(part["text"]):
            yield f"live markup in {part['text']!r}"
        if len(part.get("actions", ())) > 6:
            yield "more than six actions in a row"
        if part.get("type") == "Action.Execute" and part.get("fallback", {}).get("data") != part["data"]:
            yield "an action that older clients cannot press"
    if png := picture(card)[0]:
        with Image.open(io.BytesIO(png)) as image:
            if image.format != "PNG" or max(image.size) > 1024 or len(png) > 1 << 20:
                yield f"a picture of {image.size} and {len(png)} bytes"


def _line(block):
    return "".join(run["text"] for run in block["inlines"]).replace("\xa0", " ")


def _shape(node, key=None):
    """The card without its wording or its repeats. Validation is slow, and few cards differ in more than that."""
    if isinstance(node, dict):
        return {name: _shape(value, name) for name, value in node.items()}
    if isinstance(node, list):
        return list({json.dumps(shape): shape for shape in map(_shape, node)}.values())
    if isinstance(node, str):
        return "x" if key in _FREE_TEXT else node[:22] if key == "url" else node
    return 1 if key == "width" and isinstance(node, int) else node


@functools.cache
def _against_schema(shape):
    return [
        f"against the schema: {error.message[:300]}"
        for v in _validators()
        for error in v.iter_errors(json.loads(shape))
    ]


@functools.cache
def _validators():
    return [jsonschema.Draft6Validator(json.loads(_SCHEMA.read_text(encoding="utf-8")))] if _SCHEMA.exists() else []
