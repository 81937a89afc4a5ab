"""Which model answers: the person's choice, then the profile's, then the admin's, then the environment's."""

from dataclasses import dataclass

from sqlalchemy import Connection

from core.actions.action import Call
from core.agent.allowed import Allowed, allowed_models, chosen_by, own_key
from core.agent.model import Model
from core.agent.profiles import AgentProfile, profile_for
from core.settings import Settings
from core.store.sealing import Seal


@dataclass(frozen=True)
class Choice:
    model: Model
    why: str
    own_key: bool
    profile: AgentProfile | None


class Chooser:
    def __init__(self, settings: Settings) -> None:
        self.seal = Seal(settings)
        self.environment = Model.from_settings(settings)

    def default_name(self, tx: Connection) -> str | None:
        default = _default(allowed_models(tx)) or self.environment
        return default.endpoint.name if default else None

    def default(self, tx: Connection) -> Model | None:
        return self.opened(saved) if (saved := _default(allowed_models(tx))) else self.environment

    def has_model(self, tx: Connection, call: Call) -> bool:
        return bool(self.environment or _wanted(tx, call, profile_for(tx, call)))

    def choose(self, tx: Connection, call: Call) -> Choice | None:
        profile, view = profile_for(tx, call), call.view
        if not (wanted := _wanted(tx, call, profile)):
            return Choice(self.environment, "the default", False, profile) if self.environment else None
        saved, why = wanted
        key = own_key(tx, self.seal, view.account.id, saved.endpoint) if view.options.policy.own_keys else None
        return Choice(Model(saved.endpoint, key) if key else self.opened(saved), why, bool(key), profile)

    def opened(self, saved: Allowed) -> Model:
        """One saved without a key borrows AI_API_KEY, if that is for the same provider and address."""
        key, fallback = saved.key(self.seal), self.environment
        if not key and fallback and fallback.endpoint.destination == saved.endpoint.destination:
            key = fallback.api_key
        return Model(saved.endpoint, key)


def _wanted(tx: Connection, call: Call, profile: AgentProfile | None) -> tuple[Allowed, str] | None:
    if not (allowed := allowed_models(tx)):
        return None
    if (name := chosen_by(tx, call.view.account.id)) and name in allowed:
        return allowed[name], "your choice"
    if profile and profile.model in allowed:
        return allowed[profile.model], f"set by the profile {profile.name}"
    return (saved, "the default") if (saved := _default(allowed)) else None


def _default(allowed: dict[str, Allowed]) -> Allowed | None:
    return next((each for each in allowed.values() if each.is_default), None)
