"""A Reply as Block Kit, within Slack's limits."""

from collections.abc import Sequence
from typing import Any

from bots.slack.text import escape, escape_code, inert, pieces
from core.rendering.formats import one_line
from core.rendering.plain import FOOTER_SEPARATOR
from core.rendering.reply import Button, Menu, Preview, Reply

Block = dict[str, Any]

SECTION_CHARACTERS = 3000
_LABEL_CHARACTERS = 75
_ALT_CHARACTERS = 2000


def blocks_of(reply: Reply, image_id: str | None = None) -> list[Block]:
    blocks = context(reply.question) + sections(escape(reply.text))
    blocks += [_section(f"```{piece}```") for piece in pieces(escape_code(reply.code), SECTION_CHARACTERS - 6)]
    if reply.image and image_id:
        blocks.append(
            {"type": "image", "slack_file": {"id": image_id}, "alt_text": one_line(reply.image.alt, _ALT_CHARACTERS)}
        )
    if reply.table:
        blocks += [_table(reply.table), *context(reply.table.caption)]
    blocks += sections("\n".join(f"• {escape(finding)}" for finding in reply.findings))
    blocks += sections("\n".join(f"*{escape(one_line(fact.label))}*  {escape(fact.value)}" for fact in reply.facts))
    blocks += context(FOOTER_SEPARATOR.join(reply.footer))
    blocks += actions(reply.buttons, reply.menus)
    return blocks + actions(reply.suggestions)


def sections(mrkdwn: str) -> list[Block]:
    return [_section(piece) for piece in pieces(mrkdwn, SECTION_CHARACTERS)]


def actions(buttons: Sequence[Button], menus: Sequence[Menu] = ()) -> list[Block]:
    elements = [*map(_button, buttons), *map(_menu, menus)]
    return [{"type": "actions", "elements": elements}] if elements else []


def _section(mrkdwn: str) -> Block:
    return {"type": "section", "text": _mrkdwn(mrkdwn)}


def context(text: str) -> list[Block]:
    return [{"type": "context", "elements": [_mrkdwn(piece)]} for piece in pieces(escape(text), SECTION_CHARACTERS)]


def _mrkdwn(text: str) -> Block:
    # Without `verbatim`, Slack makes links and mentions out of bare words.
    return {"type": "mrkdwn", "text": text, "verbatim": True}


def label(text: str) -> Block:
    return {"type": "plain_text", "text": one_line(inert(text), _LABEL_CHARACTERS), "emoji": False}


def _button(button: Button) -> Block:
    style = {"style": "primary"} if button.primary else {}
    return {"type": "button", "text": label(button.label), "action_id": button.id, "value": button.id, **style}


def _menu(menu: Menu) -> Block:
    options = [{"text": label(option.label), "value": option.id} for option in menu.options]
    return {
        "type": "static_select",
        "placeholder": label(menu.label),
        "action_id": menu.options[0].id,
        "options": options,
    }


def _table(table: Preview) -> Block:
    return {
        "type": "table",
        "column_settings": [{"align": "right" if numeric else "left"} for numeric in table.numeric],
        # A cell is never parsed as mrkdwn, and Slack refuses an empty one.
        "rows": [
            [{"type": "raw_text", "text": inert(cell.strip()) or "–"} for cell in row]
            for row in (table.columns, *table.rows)
        ],
    }
