"""Commands about models and what they cost."""

import contextlib
import sys
from collections.abc import Iterator
from typing import TYPE_CHECKING, Annotated

import typer

from bots.cli.caller import As, Json, act
from bots.cli.home import operator
from bots.cli.output import print_table
from core.errors import Refusal

if TYPE_CHECKING:
    from sqlalchemy import Connection

    from core.agent.choice import Chooser

app = typer.Typer()
model = typer.Typer(help="The models that Sayso may use.", no_args_is_help=True, rich_markup_mode=None)
app.add_typer(model, name="model")

Name = Annotated[str, typer.Argument(help="As `sayso model list` shows it.")]


@model.command("allow", help="Save a model that people and profiles may choose.")
@model.command("set", help="Save the default model. It wins over the environment's.")
def save(
    context: typer.Context,
    provider: Annotated[str, typer.Argument(help="Such as anthropic, openai, gemini, ollama or openai-compatible.")],
    model_id: Annotated[str, typer.Argument(metavar="MODEL", help="The provider's name for it.")],
    name: Annotated[str | None, typer.Option(help="What people call it. [default: MODEL]")] = None,
    url: Annotated[str | None, typer.Option(help="Its address, if not the provider's own.")] = None,
    context_tokens: Annotated[int | None, typer.Option(min=1024, help="The context size to ask of Ollama.")] = None,
    key: Annotated[bool, typer.Option("--key", help="Read its key from a hidden prompt, or standard input.")] = False,
) -> None:
    from core.agent.allowed import allow
    from core.agent.providers import Endpoint

    endpoint, default = Endpoint.named(provider, model_id, url, context_tokens), context.info_name == "set"
    name, secret = (name or model_id).lower(), _read_key() if key else None
    with _state(writing=True) as (tx, chooser):
        allow(tx, chooser.seal, name, endpoint, secret, default=default)
        _audit(tx, f"{context.info_name}_model", f"{name}: {endpoint.model}, {endpoint.destination}")
    typer.echo(f"{name} is {'the default' if default else 'allowed'}. Test it with `sayso model check {name}`.")


@model.command("list")
def list_all() -> None:
    """List the models. Keys are never shown."""
    from core.agent.allowed import allowed_models

    with _state() as (tx, chooser):
        saved = allowed_models(tx).values()
    rows = [
        (m.name, "default" if m.is_default else "allowed", m.endpoint, "key saved" if m.sealed_key else "no key saved")
        for m in saved
    ]
    if fallback := chooser.environment:
        state = "overridden" if any(each.is_default for each in saved) else "default"
        rows.append(("(environment)", state, fallback.endpoint, "AI_API_KEY" if fallback.api_key else "no key"))
    if not rows:
        typer.echo("No model is set up. Run `sayso model set PROVIDER MODEL --key`.")
    print_table([(name, state, at.model, at.destination, key) for name, state, at, key in rows])


@model.command()
def remove(name: Name) -> None:
    """Remove a saved model and its key. Those who chose it get the default."""
    from core.agent import allowed

    with _state(writing=True) as (tx, _):
        allowed.remove(tx, name)
        _audit(tx, "remove_model", name)
    typer.echo(f"{name} is removed.")


@model.command()
def check(name: Annotated[str | None, typer.Argument(help="A saved model. [default: the default]")] = None) -> None:
    """Test a model's key, tool calling and context size."""
    import asyncio

    from bots.doctor import check_model
    from core.settings import Settings

    checks = asyncio.run(check_model(Settings.read(), name))
    print_table([(each.state, each.text) for each in checks])
    if any(each.state != "ok" for each in checks):
        raise Refusal("The model is not ready.")


@model.command("key")
def own_key(name: Name, email: As) -> None:
    """Save a person's own key, from a hidden prompt or standard input."""
    from core.agent.allowed import allowed_model
    from core.delivery.key_form import hold_key
    from core.linking.accounts import account_named

    secret = _read_key()
    with _state(writing=True) as (tx, chooser):
        hold_key(tx, chooser.seal, account_named(tx, email).id, allowed_model(tx, name).name, secret)
    act(email, "keep_key")


@app.command()
def usage(
    week: Annotated[bool, typer.Option("--week", help="The last seven days.")] = False, as_json: Json = False
) -> None:
    """Show today's tokens and cost by person, schedule and day."""
    import json
    from zoneinfo import ZoneInfo

    from core.clock import system_clock
    from core.features.models.usage import HEADINGS, cells, report, summary
    from core.workspace.stored import load_workspace
    from scheduler.schedule import schedule_titles

    with _state() as (tx, _):
        today = system_clock().astimezone(ZoneInfo(load_workspace(tx).rules.options.timezone)).date()
        found = report(tx, schedule_titles(tx), today, 7 if week else 1)
    if as_json:
        parts = {kind: [{"name": name, **vars(each)} for name, each in rows] for kind, rows in found.by.items()}
        typer.echo(json.dumps({"total": vars(found.total), **parts}))
        return
    typer.echo(f"{'The last 7 days' if week else 'Today'}: {summary(found.total)}.")
    for kind, rows in found.by.items():
        if rows:
            typer.echo()
            print_table([(kind.capitalize(), *HEADINGS), *((name, *cells(each)) for name, each in rows)])


@contextlib.contextmanager
def _state(*, writing: bool = False) -> Iterator[tuple["Connection", "Chooser"]]:
    from core.agent.choice import Chooser
    from core.settings import Settings
    from core.store.database import Database

    settings = Settings.read()
    settings.require_home()
    with contextlib.closing(Database(settings.database_url)) as db, db.begin(writing=writing) as tx:
        yield tx, Chooser(settings)


def _read_key() -> str:
    key: str = typer.prompt("API key", hide_input=True) if sys.stdin.isatty() else sys.stdin.readline()
    if not key.strip():
        raise Refusal("No key was given. Type it at the prompt, or pipe it in.")
    return key.strip()


def _audit(tx: "Connection", action: str, detail: str) -> None:
    from core.clock import system_clock
    from core.store import audit

    audit.record(tx, audit.Entry(system_clock(), operator(), "cli", action, detail=detail))
