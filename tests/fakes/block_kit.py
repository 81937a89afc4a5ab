"""Block Kit as Slack checks it and shows it."""

import re
from html import unescape


class InvalidBlocks(Exception):
    pass


def require(condition, what):
    if not condition:
        raise InvalidBlocks(what)


def check_blocks(blocks, most=50):
    require(len(blocks) <= most, "too many blocks")
    require(sum(block["type"] == "table" for block in blocks) <= 1, "only one table")
    for block in blocks:
        require(block["type"] in CHECKS, f"unknown block {block['type']}")
        CHECKS[block["type"]](block)


def _text(text, most, types=("mrkdwn", "plain_text")):
    require(text["type"] in types and 1 <= len(text["text"]) <= most, f"text of {len(text['text'])} characters")


def _section(block):
    _text(block["text"], 3000)
    if "accessory" in block:
        _element(block["accessory"])


def _context(block):
    require(1 <= len(block["elements"]) <= 10, "context elements")
    for element in block["elements"]:
        _text(element, 3000)


def _actions(block):
    ids = [element["action_id"] for element in block["elements"]]
    require(1 <= len(ids) <= 25 and len(set(ids)) == len(ids), "action elements")
    for element in block["elements"]:
        _element(element)


def _element(element):
    require(len(element["action_id"]) <= 255, "action_id")
    if element["type"] == "button":
        _text(element["text"], 75, ["plain_text"])
        require(len(element.get("value", "")) <= 2000 and element.get("style") in (None, "primary", "danger"), "button")
    else:
        require(element["type"] == "static_select" and 1 <= len(element["options"]) <= 100, "select")
        _text(element["placeholder"], 150, ["plain_text"])
        for option in element["options"]:
            _text(option["text"], 75, ["plain_text"])
            require(len(option["value"]) <= 150, "option value")


def _image(block):
    require(1 <= len(block["alt_text"]) <= 2000, "alt_text")
    require(len(block["slack_file"].keys() & {"id", "url"}) == 1, "slack_file")


def _table(block):
    cells = [cell for row in block["rows"] for cell in row]
    require(len(block["rows"]) <= 100 and all(len(row) <= 20 for row in block["rows"]), "table size")
    require(all(cell["text"] for cell in cells) and sum(len(cell["text"]) for cell in cells) <= 10_000, "table cells")


CHECKS = {
    "section": _section,
    "header": lambda block: _text(block["text"], 150, ["plain_text"]),
    "input": lambda block: _text(block["label"], 2000, ["plain_text"]),
    "divider": lambda block: None,
    "context": _context,
    "actions": _actions,
    "image": _image,
    "table": _table,
}


def texts(blocks):
    for block in blocks:
        if block["type"] in ("section", "header"):
            yield block["text"]
        elif block["type"] == "context":
            yield from block["elements"]
        elif block["type"] == "table":
            yield from ({"type": "raw", "text": " | ".join(cell["text"] for cell in row)} for row in block["rows"])


def shown(text):
    return (unescape(text["text"]) if text["type"] == "mrkdwn" else text["text"]).replace("\u200b", "")


def live_tokens(text):
    """The mentions and links that Slack would act on."""
    if text["type"] != "mrkdwn":
        return []
    bare = re.findall(r"@(?:here|channel|everyone)", text["text"]) if text.get("verbatim") is False else []
    return re.findall(r"<[^<>]*>", text["text"]) + bare


def controls(blocks):
    """Label -> the action that Slack reports when it is pressed or chosen."""
    elements = [e for b in blocks if b["type"] == "actions" for e in b["elements"]]
    found = {}
    for element in elements + [block["accessory"] for block in blocks if "accessory" in block]:
        common = {"type": element["type"], "action_id": element["action_id"], "block_id": "b"}
        if element["type"] == "button":
            found[element["text"]["text"]] = common | {"value": element.get("value")}
        else:
            found |= {option["text"]["text"]: common | {"selected_option": option} for option in element["options"]}
    return found
