"""Whether a person may use Sayso this way, and run this action. Asked at each call, whatever they were offered."""

from core.actions.origin import SCHEDULED, Origin
from core.errors import Forbidden
from core.linking.account import EVERYONE, Account, Role
from core.linking.tokens import Rights, covers
from core.workspace.rules import AgentPolicy

_ALWAYS_OPEN = ("playground", SCHEDULED)


def check_way_in(account: Account, policy: AgentPolicy, origin: Origin) -> None:
    if account.role != "admin" and not {EVERYONE, *account.groups} & set(policy.who):
        raise Forbidden("An admin has not opened Sayso to you yet.")
    if origin.way not in (*policy.ways, *_ALWAYS_OPEN):
        raise Forbidden(f"An admin has switched off using Sayso through {origin.way}.")
    if origin.place and not origin.place.person and "channels" not in policy.ways:
        raise Forbidden("An admin has switched off using Sayso in channels. Ask me here instead.")


def check_action(account: Account, policy: AgentPolicy, name: str, role: Role) -> None:
    if name in policy.tools_off:
        raise Forbidden(f"An admin has switched {name} off.")
    if not account.has_role(role):
        raise Forbidden(f"That needs the {role} role, and {account.email} is a {account.role}.")


def check_rights(origin: Origin, needed: Rights) -> None:
    if covers(origin.rights, needed):
        return
    if needed == "write":
        raise Forbidden("This token can only read.")
    raise Forbidden("That takes the person's own say-so, which this token cannot give. They can do it in chat.")
