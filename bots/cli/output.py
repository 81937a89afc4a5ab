"""The service's documents on a terminal, or as JSON. It imports little, so that a remote command starts at once."""

import base64
import json
import re
import secrets
from pathlib import Path
from typing import TYPE_CHECKING, Any

import typer

from core.errors import Refusal

if TYPE_CHECKING:
    from core.rendering.reply import Reply
    from core.workspace.apply import Applied

Document = dict[str, Any]

_CONTROL = re.compile(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]")
_OF_ROWS = ("columns", "rows", "row_count", "truncated")


def say(text: str) -> None:
    """Text from the data must not reach the terminal as escape sequences."""
    if text:
        typer.echo(_CONTROL.sub(" ", text))


def print_json(document: object) -> None:
    typer.echo(json.dumps(document))


def print_table(rows: list[tuple[str, ...]]) -> None:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        say("  ".join(cell.ljust(width) for cell, width in zip(row, widths, strict=True)).rstrip())


def print_reply(reply: "Reply") -> None:
    from core.rendering.plain import plain_text

    say(plain_text(reply))


def print_applied(applied: "Applied", *, dry_run: bool) -> None:
    made = "Not applied: this was a dry run." if dry_run else "Applied."
    say("\n".join([*applied.differences, *applied.notes, made if applied.differences else "Nothing to change."]))


def print_outcome(outcome: Document, *, as_json: bool, flags: str = "") -> None:
    """`flags` are those that a further command would need."""
    if not as_json:
        texts = [file for file in outcome.get("files", ()) if file["media_type"] == "text/plain"]
        attached = [f"\n{file['name']}:\n{base64.b64decode(file['content']).decode()}" for file in texts]
        say("\n".join([outcome["display"]["text"], *attached, *_offers(outcome, flags)]))
    elif "result" in outcome:
        print_json({key: outcome["result"][key] for key in _OF_ROWS})
    else:
        keys = ("status", "approval") if outcome["status"] == "waiting" else ("status", "text", "approval", "facts")
        print_json({key: outcome[key] for key in keys if key in outcome})


def print_answer(answer: Document, folder: Path, *, as_json: bool, flags: str = "") -> None:
    if as_json:
        return print_json(with_files_saved(answer, folder))
    if text := answer["display"]["text"]:
        say(text + "\n")
    kinds = {"image/png": "Chart"}
    lines = [
        *(f"{kinds.get(file['media_type'], 'File')}: {_save(folder, file)}" for file in answer.get("files", ())),
        *_offers(answer, flags),
        *(f"Try: {suggestion}" for suggestion in answer["display"]["suggestions"]),
        *(
            [f"Mission: {answer['mission']}"]
            if answer["mission"] and (answer["results"] or answer["model_calls"])
            else []
        ),
    ]
    return say("\n".join(lines))


def with_files_saved(answer: Document, folder: Path) -> Document:
    """Charts and files become their paths on this machine. A result's CSV is left out, as its rows are there."""
    files = answer.get("files", ())
    charts = {file["result"]: _save(folder, file) for file in files if "result" in file}
    others = [_save(folder, file) for file in files if "result" not in file and not file.get("optional")]
    kept = {key: value for key, value in answer.items() if key not in ("files", "display")}
    results = [result | {"chart": charts.get(result["id"])} for result in answer["results"]]
    return kept | {"results": results} | ({"files": others} if others else {})


def _offers(document: Document, flags: str) -> list[str]:
    return [f"{o['label']}: sayso {o['action']} {o['approval']}{flags}" for o in document["display"]["offers"]]


def _save(folder: Path, file: Document) -> str:
    """Where its name is taken, a tag keeps one answer from overwriting another."""
    path = folder.resolve() / Path(file["name"]).name
    path = path.with_stem(f"{path.stem}-{secrets.token_hex(3)}") if path.exists() else path
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        with path.open("xb") as saved:
            saved.write(base64.b64decode(file["content"]))
    except OSError as error:
        raise Refusal(f"{path} could not be saved: {error.strerror}.") from None
    return str(path)
