"""Checks each part that is set up, and names the next step."""

import asyncio
import contextlib

from bots.checkup import Check
from bots.slack import doctor as slack
from bots.teams import doctor as teams
from core.agent.allowed import allowed_model
from core.agent.choice import Chooser
from core.agent.model import Model
from core.agent.trial import try_out
from core.errors import Refusal
from core.linking.accounts import all_accounts
from core.rendering.formats import counted
from core.settings import Settings
from core.store.database import Database
from core.store.sealing import Seal
from core.workspace.stored import load_workspace


async def examine(settings: Settings) -> dict[str, list[Check]]:
    parts = {
        "Workspace": asyncio.to_thread(_workspace, settings),
        "Model": check_model(settings),
        "Slack": slack.check(settings),
        "Teams": teams.check(settings),
    }
    found = await asyncio.gather(*parts.values(), return_exceptions=True)
    return {part: _as_checks(checks) for part, checks in zip(parts, found, strict=True)}


def _as_checks(found: list[Check] | BaseException) -> list[Check]:
    if isinstance(found, Refusal):
        return [Check("problem", str(found))]
    if isinstance(found, BaseException):
        raise found
    return found


def _workspace(settings: Settings) -> list[Check]:
    settings.require_home()
    with contextlib.closing(Database(settings.database_url)) as db, db.begin(writing=False) as tx:
        Seal(settings).key_in_force(tx)
        workspace, accounts = load_workspace(tx), all_accounts(tx)
    checks = [
        Check(
            "ok",
            f"{counted(len(workspace.tables), 'table')} and {counted(len(accounts), 'account')} in {settings.home}.",
        )
    ]
    if not workspace.tables:
        checks.append(Check("off", "There is no data yet. Add `sources` to the workspace file, and apply it."))
    elif not workspace.rules.definitions.metrics:
        how = 'Add `metrics` to the workspace file, or have some proposed: sayso ask "model all" --as EMAIL'
        checks.append(Check("off", f"No metric is defined, so every question needs a model. {how}"))
    copies = [table for table in workspace.tables.values() if not table.live]
    if lost := [table.name for table in copies if not (settings.tables_dir / table.file).exists()]:
        checks.append(
            Check(
                "problem",
                f"The copies of {', '.join(lost)} are gone. Restore {settings.tables_dir}, or check SAYSO_HOME.",
            )
        )
    return checks


async def check_model(settings: Settings, name: str | None = None) -> list[Check]:
    if not (model := await asyncio.to_thread(_model, settings, name)):
        how = "Run `sayso model set`, or set AI_PROVIDER, AI_MODEL and AI_API_KEY."
        return [Check("off", f"Not set up, so only plain metric questions work. {how}")]
    return [Check("ok" if finding.passed else "problem", finding.text) for finding in await try_out(model)]


def _model(settings: Settings, name: str | None) -> Model | None:
    chooser = Chooser(settings)
    if not name and not settings.tables_dir.exists():
        return chooser.environment
    settings.require_home()
    with contextlib.closing(Database(settings.database_url)) as db, db.begin(writing=False) as tx:
        return chooser.opened(allowed_model(tx, name)) if name else chooser.default(tx)
