"""Edits to grants, channel audiences and the policy."""

import re
from typing import Annotated

from pydantic import AfterValidator, BeforeValidator

from core.actions.origin import Origin
from core.errors import Refusal
from core.features.admin.change import Access
from core.features.admin.edit import Draft, Edit
from core.features.admin.people import Lower
from core.features.admin.typed import YES_OR_NO, Settings, Values, straightened, values_in
from core.rendering.formats import listed
from core.store.columns import dumps
from core.workspace.bind_access import bind_grants, check_group, check_policy, grantee, tables_named
from core.workspace.export import whole_catalog
from core.workspace.file import validated
from core.workspace.rules import AgentPolicy, Channel


class AddGrant(Edit):
    tables: Values
    to: Lower
    rows: Annotated[str, AfterValidator(straightened)] | None = None
    masks: Settings = {}
    write: Annotated[bool, BeforeValidator(lambda given: str(given).lower() == "write" or given)] = False

    @property
    def summary(self) -> str:
        return f"Grant {listed(self.tables)} to {self.to}."

    async def made_to(self, draft: Draft) -> Access:
        document = validated({"grants": [self.model_dump(exclude_none=True)]})
        state, access = draft.state, draft.access
        added = await bind_grants(document, whole_catalog(state.workspace), state.accounts, access.groups, draft.engine)
        return access.but(grants=access.grants | {dumps(grant): grant for grant in added})


class RevokeGrant(Edit):
    tables: Values
    to: Lower

    @property
    def summary(self) -> str:
        return f"Revoke {listed(self.tables)} from {self.to}."

    async def made_to(self, draft: Draft) -> Access:
        catalog, grants = whole_catalog(draft.state.workspace), draft.access.grants
        whom = grantee(self.to, draft.access.people, draft.access.groups)
        theirs = {key: grant.table_id for key, grant in grants.items() if (grant.group, grant.account_id) == whom}
        revoked: set[str] = set()
        for name in self.tables:
            ids = {table.id for table in tables_named(name, catalog)}
            if not ids & set(theirs.values()):
                raise Refusal(f"No grant gives {name} to {self.to} by that name. See `grant list`.")
            revoked |= {key for key, table_id in theirs.items() if table_id in ids}
        return draft.access.but(grants={key: grant for key, grant in grants.items() if key not in revoked})


def channel_key(channel: str, origin: Origin) -> str:
    if not re.fullmatch("here|this( channel)?", channel, re.IGNORECASE):
        return re.sub(r"\A#?(?=[CG][A-Z0-9]+\Z)", "slack:", channel)
    if not (place := origin.place) or place.person:
        raise Refusal("This is not a channel. Say it in the channel itself, or give its id, as in slack:C0123.")
    return f"{place.platform}:{place.id}"


class OfChannel(Edit):
    channel: str

    def key(self, draft: Draft) -> str:
        return channel_key(self.channel, draft.origin)


class SetChannel(OfChannel):
    audience: Lower

    @property
    def summary(self) -> str:
        return f"Declare {self.audience} the audience of a channel."

    async def made_to(self, draft: Draft) -> Access:
        channel = {self.key(draft): Channel(audience=self.audience)}
        validated({"channels": channel})
        check_group(self.audience, draft.access.groups)
        return draft.access.but(channels=draft.access.channels | channel)


class RemoveChannel(OfChannel):
    @property
    def summary(self) -> str:
        return "Remove a channel's declared audience."

    async def made_to(self, draft: Draft) -> Access:
        channels, key = draft.access.channels, self.key(draft)
        if key not in channels:
            raise Refusal(f"{key} has no declared audience. See `channel list`.")
        return draft.access.but(channels={name: channel for name, channel in channels.items() if name != key})


class SetPolicy(Edit):
    setting: Lower
    value: Lower

    @property
    def summary(self) -> str:
        return f"Set the policy's {self.setting} to {self.value}."

    async def made_to(self, draft: Draft) -> Access:
        settings = draft.access.policy
        if self.setting not in settings:
            raise Refusal(f"The policy has no {self.setting}. It has {', '.join(AgentPolicy.model_fields)}.")
        policy = validated({"policy": settings | {self.setting: self._meant(settings[self.setting])}}).policy
        check_policy(policy, draft.access.groups, draft.actions)
        if draft.origin.place and draft.origin.way in set(draft.state.workspace.rules.options.policy.ways) - set(
            policy.ways
        ):
            raise Refusal(
                f"That would lock you out of {draft.origin.way}. Do it from another way in, or with `sayso policy set`."
            )
        return draft.access.but(policy=policy.model_dump(mode="json"))

    def _meant(self, current: object) -> object:
        if isinstance(current, list):
            return [] if self.value == "none" else values_in(self.value)
        if isinstance(current, bool):
            return YES_OR_NO.get(self.value, self.value)
        return None if self.value in ("none", "forever") else self.value
