"""What `sayso doctor` checks about Teams."""

from bots.checkup import Check
from bots.teams.registration import is_set_up, read_registration
from bots.teams.trust import establish_trust
from core.errors import Refusal
from core.settings import Settings


async def check(settings: Settings) -> list[Check]:
    if not is_set_up(settings):
        steps = "set TEAMS_APP_ID, TEAMS_APP_SECRET and TEAMS_TENANT_ID as docs/teams.md describes"
        return [Check("off", f"Not set up. It needs a public HTTPS address; then {steps}.")]
    try:
        async with establish_trust(read_registration(settings)):
            unchecked = "To learn whether Teams can reach /api/messages, say “help” to Sayso there."
            return [Check("ok", f"Teams gave the bot a token and its signing keys. {unchecked}")]
    except Refusal as refusal:
        return [Check("problem", str(refusal))]
