"""Each edit's action, and how it is typed in chat."""

from core.actions.action import Command
from core.features.admin import people, rules
from core.features.admin.edit import Edit

EMAIL = r"(?P<email>[^@\s]+@[^@\s]+)"

_GROUP = r"(?P<group>[\w-]+(?: [\w-]+){0,3}?)(?:[ :]++(?P<emails>[^@\s]+@.+))?"
_TABLES_TO = r"(?P<tables>.+?) (?:to|from) (?P<to>[^\s@]{1,64}@\S++|[\w -]{1,100}?)"
_TERMS = r"(?:\s++(?P<write>write))?(?:\s++masks?\s++(?P<masks>.+?))?(?:(?<!\s)\s++(?:rows|where)\s++(?P<rows>.+))?"
_CHANNEL = r"(?P<channel>this channel|\S+)"

EDITS: dict[str, tuple[type[Edit], Command]] = {
    name: (edit, Command("", pattern, how))
    for name, edit, pattern, how in (
        (
            "add_user",
            people.AddUser,
            rf"user add {EMAIL}(?:\s+(?P<details>.+))?",
            "user add EMAIL [role=viewer|builder|admin] [groups=A,B] [ATTRIBUTE=X,Y]",
        ),
        ("set_user", people.SetUser, rf"user set {EMAIL}\s+(?P<details>.+)", "user set EMAIL NAME=VALUES"),
        ("disable_user", people.DisableUser, rf"(?:user )?disable {EMAIL}", "user disable EMAIL"),
        ("enable_user", people.EnableUser, rf"(?:user )?enable {EMAIL}", "user enable EMAIL"),
        ("remove_user", people.RemoveUser, rf"user remove {EMAIL}", "user remove EMAIL"),
        ("add_group", people.AddGroup, f"group add {_GROUP}", "group add GROUP [EMAILS]"),
        ("remove_group", people.RemoveGroup, f"group remove {_GROUP}", "group remove GROUP [EMAILS]"),
        (
            "add_grant",
            rules.AddGrant,
            f"grant add {_TABLES_TO}{_TERMS}",
            "grant add TABLES to GROUP|EMAIL [write] [mask COL=partial|hash|redact|null] [rows COL IN :ATTRIBUTE]",
        ),
        ("revoke_grant", rules.RevokeGrant, f"grant revoke {_TABLES_TO}", "grant revoke TABLES from GROUP|EMAIL"),
        (
            "set_channel",
            rules.SetChannel,
            rf"channel set {_CHANNEL} (?:to )?(?P<audience>[\w -]+)",
            "channel set here|ID GROUP",
        ),
        ("remove_channel", rules.RemoveChannel, f"channel remove {_CHANNEL}", "channel remove here|ID"),
        (
            "set_policy",
            rules.SetPolicy,
            r"policy set (?P<setting>\w+)[ =:]+(?:to )?(?P<value>.+)",
            "policy set NAME VALUES",
        ),
    )
}
