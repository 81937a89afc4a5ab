"""A Reply as an Adaptive Card. All words go in text runs, as TextBlock and FactSet would read them as Markdown."""

import base64
import re
from collections.abc import Sequence

from rich.cells import cell_len

from bots.teams.connector import Json
from bots.teams.text import inert_pieces
from core.rendering.formats import one_line
from core.rendering.plain import FOOTER_SEPARATOR
from core.rendering.reply import Button, Fact, Image, Menu, Preview, Reply

_MOST_ACTIONS = 6
_LABEL_CHARACTERS = 40
_CELL_PADDING = 6
_WRAPS_AFTER = 16
_QUIET = {"isSubtle": True, "size": "Small"}
_CODE = {"fontType": "Monospace", "size": "Small"}
_BOLD = {"weight": "Bolder"}
_ALIGNING_SPACES = re.compile(r"^ +| {2,}", re.MULTILINE)


def card_of(reply: Reply) -> Json:
    # A card folds runs of spaces into one, as a web page does.
    code = _ALIGNING_SPACES.sub(lambda spaces: "\xa0" * len(spaces[0]), reply.code)
    body = [
        *_words(reply.question, _QUIET),
        *_words(reply.text),
        *([{"type": "Container", "style": "emphasis", "items": _words(code, _CODE)}] * bool(code)),
        *([_image(reply.image)] if reply.image else []),
        *([_table(reply.table), *_words(reply.table.caption, _QUIET)] if reply.table else []),
        *_words("\n".join(f"• {finding}" for finding in reply.findings)),
        *_facts(reply.facts),
        *_words(FOOTER_SEPARATOR.join(reply.footer), _QUIET),
        *_action_sets([*map(_button, reply.buttons), *map(_menu, reply.menus)]),
        *_rows(reply.suggestions),
    ]
    return {"type": "AdaptiveCard", "version": "1.5", "body": body}


def _runs(text: str, style: Json | None = None) -> list[Json]:
    return [{"type": "TextRun", "text": piece, **(style or {})} for piece in inert_pieces(text)]


def _words(text: str, style: Json | None = None, **layout: str) -> list[Json]:
    return [{"type": "RichTextBlock", "inlines": _runs(text, style), **layout}] if text else []


def _facts(facts: Sequence[Fact]) -> list[Json]:
    return [
        {
            "type": "RichTextBlock",
            "inlines": _runs(one_line(fact.label), _BOLD) + _runs(f"\xa0 {fact.value}"),
            **({"spacing": "Small"} if number else {}),
        }
        for number, fact in enumerate(facts)
    ]


def _image(image: Image) -> Json:
    url = f"data:image/png;base64,{base64.b64encode(image.png).decode()}"
    return {"type": "Image", "url": url, "altText": image.alt, "size": "Stretch"}


def _table(table: Preview) -> Json:
    def row(cells: Sequence[str], style: Json) -> Json:
        aligned = (
            _words(cell or "–", style, **({"horizontalAlignment": "Right"} if numeric else {}))
            for cell, numeric in zip(cells, table.numeric, strict=True)
        )
        return {"type": "TableRow", "cells": [{"type": "TableCell", "items": items} for items in aligned]}

    # Widths are shares. Long text gives way and wraps, so that a number or a short heading need not.
    longest = (max(map(cell_len, column)) for column in zip(table.columns, *table.rows, strict=True))
    widths = (n if numeric else min(n, _WRAPS_AFTER) for n, numeric in zip(longest, table.numeric, strict=True))
    small = {"size": "Small"}
    return {
        "type": "Table",
        "columns": [{"width": width + _CELL_PADDING} for width in widths],
        "rows": [row(table.columns, small | _BOLD), *(row(cells, small) for cells in table.rows)],
    }


def _action(button: Button) -> Json:
    press = {"title": one_line(button.label, 200), "data": {"button": button.id}}
    return {"type": "Action.Execute", "verb": "press", **press, "fallback": {"type": "Action.Submit", **press}}


def _button(button: Button) -> Json:
    return _action(button) | ({"style": "positive"} if button.primary else {})


def _menu(menu: Menu) -> Json:
    card = {"type": "AdaptiveCard", "body": _action_sets([*map(_button, menu.options)])}
    return {"type": "Action.ShowCard", "title": one_line(menu.label, _LABEL_CHARACTERS), "card": card}


def _action_sets(actions: list[Json]) -> list[Json]:
    """Teams shows six actions of a set. Older clients honour a fallback only in a set, not in the card's `actions`."""
    return [
        {"type": "ActionSet", "actions": actions[start : start + _MOST_ACTIONS]}
        for start in range(0, len(actions), _MOST_ACTIONS)
    ]


def _rows(buttons: Sequence[Button]) -> list[Json]:
    """Rows to tap. On a phone, a button would cut a whole question short."""
    return [
        {
            "type": "Container",
            "separator": True,
            "minHeight": "28px",
            "verticalContentAlignment": "Center",
            "selectAction": _action(button),
            "items": _words(one_line(button.label, 200), {"color": "Accent"}),
        }
        for button in buttons
    ]
