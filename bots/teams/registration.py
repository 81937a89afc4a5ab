"""The bot's registration with Microsoft, as the operator gave it."""

from dataclasses import dataclass, field
from uuid import UUID

from core.errors import Refusal
from core.settings import Settings

_WHERE_FROM = {
    "teams_app_id": "the Application (client) ID",
    "teams_app_secret": "the value of a client secret",
    "teams_tenant_id": "the Directory (tenant) ID",
}


@dataclass(frozen=True)
class Registration:
    app_id: str
    secret: str = field(repr=False)
    tenants: frozenset[str]
    """Those whose activities are let in."""
    token_url: str
    metadata_url: str
    issuer: str
    upload_origin: str


def is_set_up(settings: Settings) -> bool:
    return any(name.startswith("teams_") for name in settings.model_fields_set)


def read_registration(settings: Settings) -> Registration:
    if not (settings.teams_app_id and settings.teams_app_secret and settings.teams_tenant_id):
        missing = [f"{name.upper()} ({what})" for name, what in _WHERE_FROM.items() if not getattr(settings, name)]
        raise Refusal(
            f"Teams also needs {' and '.join(missing)}. Look under the bot's app registration in Microsoft Entra."
        )
    home = guid("TEAMS_TENANT_ID", settings.teams_tenant_id)
    others = settings.teams_other_tenant_ids.replace(",", " ").split()
    return Registration(
        app_id=guid("TEAMS_APP_ID", settings.teams_app_id),
        secret=settings.teams_app_secret.get_secret_value(),
        tenants=frozenset({home, *(guid("TEAMS_OTHER_TENANT_IDS", tenant) for tenant in others)}),
        token_url=f"{settings.teams_login_url.rstrip('/')}/{home}/oauth2/v2.0/token",
        metadata_url=settings.teams_metadata_url,
        issuer=settings.teams_issuer,
        upload_origin=settings.teams_upload_origin,
    )


def guid(name: str, value: str) -> str:
    """As Teams spells it. A tenant's domain name would get a token, and then match no activity."""
    try:
        return str(UUID(value))
    except ValueError:
        raise Refusal(
            f"{name} takes an id like 00000000-0000-0000-0000-000000000000. "
            "Copy it from the Overview of the app registration in Microsoft Entra."
        ) from None
