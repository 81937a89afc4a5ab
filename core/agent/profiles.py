"""A profile: how the agent works in some channels, or for some groups."""

from dataclasses import dataclass, replace

from sqlalchemy import Connection, delete, select

from core.actions.action import Call
from core.store.columns import dumps, loads
from core.store.database import upsert
from core.store.schema import agent_profiles
from core.workspace.view import Snapshot, View


@dataclass(frozen=True)
class AgentProfile:
    name: str
    model: str | None = None
    instructions: str = ""
    table_ids: tuple[str, ...] = ()
    channels: tuple[str, ...] = ()
    groups: tuple[str, ...] = ()


_ALL = select(agent_profiles).order_by(agent_profiles.c.name)


def all_profiles(tx: Connection) -> dict[str, AgentProfile]:
    return {row.name: loads(AgentProfile, row.about) for row in tx.execute(_ALL)}


def put_profile(tx: Connection, name: str, profile: AgentProfile | None) -> None:
    if profile:
        upsert(tx, agent_profiles, name=name, about=dumps(profile))
    else:
        tx.execute(delete(agent_profiles).where(agent_profiles.c.name == name))


def profile_for(tx: Connection, call: Call) -> AgentProfile | None:
    """The channel's, or else that of the person's first group by name that has one."""
    profiles, place = all_profiles(tx).values(), call.origin.place
    channel = f"{place.platform}:{place.id}" if place and not place.person else None
    groups = (*sorted(call.view.account.groups), "everyone")
    found = [p for p in profiles if channel in p.channels] + [p for g in groups for p in profiles if g in p.groups]
    return found[0] if found else None


def narrowed(view: View, snapshot: Snapshot, profile: AgentProfile) -> View:
    """Only ever a part of the person's own policy. Their own tables stay, and so does what they are cleared for."""
    tables, policy = view.workspace.tables, view.sight.policy
    kept = {
        id_: rules
        for id_, rules in policy.items()
        if id_ in profile.table_ids or (id_ in tables and tables[id_].is_private)
    }
    snapshot = snapshot if snapshot.workspace.revision == view.workspace.revision else Snapshot(view.workspace)
    return replace(view, sight=replace(snapshot.sight(kept), policy=policy))
