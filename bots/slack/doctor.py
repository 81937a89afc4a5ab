"""Whether Slack is set up right."""

import json
from importlib.resources import files

from bots.checkup import Check
from bots.slack.adapter import signed_in
from core.errors import Refusal
from core.settings import Settings


async def check(settings: Settings) -> list[Check]:
    if not (settings.slack_bot_token or settings.slack_app_token):
        return [
            Check(
                "off",
                "Not set up. Create the app from `sayso slack manifest`, then set SLACK_BOT_TOKEN and SLACK_APP_TOKEN.",
            )
        ]
    try:
        async with signed_in(settings) as (api, _, _):
            answer = await api.client.auth_test()
    except Refusal as refusal:
        return [Check("problem", str(refusal))]
    headers = {name.lower(): value for name, value in answer.headers.items()}
    granted = {scope.strip() for scope in headers.get("x-oauth-scopes", "").split(",")}
    wanted = json.loads(files(__package__).joinpath("manifest.json").read_bytes())["oauth_config"]["scopes"]["bot"]
    checks = [Check("ok", f"Both tokens work, in the workspace {answer['team']}.")]
    if missing := [scope for scope in wanted if scope not in granted]:
        checks.append(
            Check(
                "problem",
                f"Missing scopes: {', '.join(missing)}. Add them under OAuth & Permissions, and reinstall the app.",
            )
        )
    return checks
