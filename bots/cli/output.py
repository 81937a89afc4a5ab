"""Results and answers on a terminal, or as JSON."""

import json
import re
from collections.abc import Sequence
from pathlib import Path

import typer

from core.actions.action import Outcome
from core.actions.plan import Waiting
from core.conversation.answer import Answer
from core.data.rows import Rows
from core.errors import Refusal
from core.missions.results import Result
from core.rendering.formats import counted
from core.rendering.plain import plain_text
from core.rendering.reply import Preview, Reply
from core.rendering.tables import as_text, preview
from core.workspace.apply import Applied

_ROWS_PRINTED = 1000
_CONTROL = re.compile(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]")


def print_outcome(outcome: Outcome, *, as_json: bool) -> None:
    if isinstance(outcome, Result):
        return _print_rows(outcome.rows, as_json=as_json)
    reply = outcome.card if isinstance(outcome, Waiting) else outcome
    if not as_json:
        return say("\n".join([plain_text(reply), *_texts_attached(reply), *_how_to_settle([reply])]))
    approval = {"approval": reply.card.id} if reply.card else {}
    about = {"status": "waiting"} if isinstance(outcome, Waiting) else {"status": "answered", "text": plain_text(reply)}
    return typer.echo(json.dumps(about | approval))


def print_applied(applied: Applied, *, dry_run: bool) -> None:
    made = "Not applied: this was a dry run." if dry_run else "Applied."
    say("\n".join([*applied.differences, *applied.notes, made if applied.differences else "Nothing to change."]))


def _texts_attached(reply: Reply) -> list[str]:
    return [f"\n{file.name}:\n{file.content.decode()}" for file in reply.files if file.media_type == "text/plain"]


def _how_to_settle(replies: Sequence[Reply]) -> list[str]:
    return [f"{b.label}: sayso {b.action} {r.card.id} --as EMAIL" for r in replies if r.card for b in r.buttons]


def _print_rows(rows: Rows, *, as_json: bool) -> None:
    if as_json:
        typer.echo(json.dumps(rows.as_json()))
        return
    cells = tuple(
        tuple("NULL" if c is None else " ".join(str(c).splitlines()) for c in row) for row in rows.rows[:_ROWS_PRINTED]
    )
    table = Preview(
        columns=tuple(c.name for c in rows.columns), numeric=tuple(c.is_number for c in rows.columns), rows=cells
    )
    shown = f"the first {len(cells):,} of " if len(cells) < rows.row_count else ""
    say(f"{as_text(table)}\n({shown}{counted(rows.row_count, 'row')})")


def print_answer(answer: Answer, folder: Path, *, as_json: bool) -> None:
    reply, turn = answer.reply, answer.turn
    chart = _save(folder, turn.id, reply.image.name, reply.image.png) if reply.image else None
    if as_json:
        results = [
            r.rows.as_json() | {"id": r.id, "sql": r.sql, "chart": chart if r.id == turn.result_id else None}
            for r in answer.results
        ]
        text = "\n\n".join(plain_text(each.but(table=None)) for each in (*answer.cards, reply, *reply.details))
        about = {"mission": turn.mission_id, "status": turn.status, "text": text, "verified": answer.verified}
        if turn.status == "waiting" and reply.card:
            about["approval"] = reply.card.id
        typer.echo(json.dumps(about | {"model_calls": turn.model_calls, "results": results}))
        return
    for card in answer.cards:
        say(plain_text(card) + "\n")
    if turn.status != "failed":
        shown = next((r for r in answer.results if r.id == turn.result_id and reply.image), None)
        say(plain_text(reply.but(table=preview(shown.rows, shown.shape)) if shown else reply) + "\n")
    for detail in reply.details:
        say(plain_text(detail) + "\n")
    pictures = [detail.image for detail in reply.details if detail.image]
    lines = [
        *([f"Chart: {chart}"] if chart else []),
        *(f"Chart: {_save(folder, turn.id, f'{n}-{image.name}', image.png)}" for n, image in enumerate(pictures, 1)),
        *(f"File: {_save(folder, turn.id, file.name, file.content)}" for file in reply.files),
        *_how_to_settle([*answer.cards, reply]),
        *(f"Try: {button.says or button.label}" for button in reply.suggestions),
        *([f"Mission: {turn.mission_id}"] if turn.transcript else []),
    ]
    say("\n".join(lines))


def _save(folder: Path, turn_id: str, name: str, content: bytes) -> str:
    """The turn's id in the name keeps one answer from overwriting another."""
    path = (folder / name).with_stem(f"{Path(name).stem}-{turn_id[-6:]}").resolve()
    try:
        folder.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)
    except OSError as error:
        raise Refusal(f"{path} could not be saved: {error.strerror}.") from None
    return str(path)


def say(text: str) -> None:
    """Text from the data must not reach the terminal as escape sequences."""
    if text:
        typer.echo(_CONTROL.sub(" ", text))
