"""What the operator sets in the environment."""

import contextlib
import os
import secrets
import tempfile
from collections.abc import Mapping
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ConfigDict, Field, SecretStr, ValidationError

from core.errors import Refusal


class Settings(BaseModel):
    """Each field is read from the variable of the same name in capitals."""

    model_config = ConfigDict(frozen=True)

    sayso_home: Path = Path("~/.sayso")
    sayso_database_url: SecretStr | None = None
    sayso_host: str = "127.0.0.1"
    sayso_port: int = Field(3978, ge=0, le=65535)
    sayso_public_url: str | None = Field(None, pattern=r"^https?://[^\s/?#@]+/?$")
    sayso_requests_per_minute: int = Field(600, ge=1)
    sayso_secret_key: SecretStr | None = Field(None, min_length=16)
    sayso_next_secret_key: SecretStr | None = Field(None, min_length=16)
    sayso_workers: int = Field(2, ge=1)
    sayso_worker_memory_mb: int = Field(2048, ge=512)
    sayso_grace_seconds: float = Field(5, ge=0, le=3600)
    sayso_metrics_token: SecretStr | None = Field(None, min_length=16)
    sayso_log_level: Literal["debug", "info", "warning", "error"] = "info"
    sayso_smtp_url: SecretStr | None = None
    sayso_mail_from: str | None = None

    ai_provider: str = ""
    ai_model: str = ""
    ai_api_key: SecretStr | None = None
    ai_base_url: str | None = None
    ai_context_tokens: int | None = Field(None, ge=1024)

    slack_bot_token: SecretStr | None = None
    slack_app_token: SecretStr | None = None
    slack_api_url: str = "https://slack.com/api/"

    slack_files_origin: str = "https://files.slack.com"
    teams_app_id: str | None = None
    teams_app_secret: SecretStr | None = None
    teams_tenant_id: str | None = None
    teams_other_tenant_ids: str = ""
    teams_login_url: str = "https://login.microsoftonline.com"
    teams_metadata_url: str = "https://login.botframework.com/v1/.well-known/openidconfiguration"
    teams_issuer: str = "https://api.botframework.com"
    teams_upload_origin: str = "https://*.sharepoint.com"

    @classmethod
    def read(cls, environment: Mapping[str, str] = os.environ) -> "Settings":
        given = {name: value for name in cls.model_fields if (value := environment.get(name.upper(), "").strip())}
        try:
            return cls.model_validate(given)
        except ValidationError as error:
            first = error.errors()[0]
            cause = first["msg"]
            if first["type"] == "too_short":  # pydantic counts a secret's characters as "items"
                cause = f"It needs at least {first['ctx']['min_length']} characters"
            raise Refusal(f"{str(first['loc'][0]).upper()}: {cause}.") from None

    @property
    def home(self) -> Path:
        return self.sayso_home.expanduser().resolve()

    @property
    def public_url(self) -> str:
        """Where programs reach Sayso."""
        host = f"[{self.sayso_host}]" if ":" in self.sayso_host else self.sayso_host
        return (self.sayso_public_url or f"http://{host}:{self.sayso_port}").rstrip("/")

    @property
    def saved_dir(self) -> Path:
        """Charts and files that `sayso ask` saved."""
        return self.home / "saved"

    @property
    def tables_dir(self) -> Path:
        return self.home / "tables"

    @property
    def database_url(self) -> str:
        if self.sayso_database_url:
            return self.sayso_database_url.get_secret_value()
        return f"sqlite:///{self.home / 'state.db'}"

    def require_home(self) -> None:
        if not self.tables_dir.exists():
            raise Refusal(f"There is no workspace in {self.home} yet. Run `sayso init`, then `sayso apply sayso.yaml`.")

    def create_home(self) -> None:
        self.home.mkdir(mode=0o700, parents=True, exist_ok=True)
        self.tables_dir.mkdir(mode=0o700, exist_ok=True)

    @property
    def key_file(self) -> Path:
        return self.home / "secret.key"

    @property
    def next_key_file(self) -> Path:
        """There only while the key in the home is being rotated."""
        return self.home / "secret.next"

    @property
    def given_keys(self) -> list[bytes]:
        """The secret keys that the environment sets."""
        return [key.get_secret_value().encode() for key in (self.sayso_secret_key, self.sayso_next_secret_key) if key]

    def secret_keys(self) -> list[bytes]:
        """The secret key, then any that is to replace it. Files are read each time, as a rotation changes them."""
        if self.sayso_secret_key:
            return self.given_keys
        try:  # first, since it is renamed to the other
            following = [self.next_key_file.read_bytes().strip()]
        except FileNotFoundError:
            following = []
        make_key(self.key_file)
        return [self.key_file.read_bytes().strip(), *following, *self.given_keys]


def make_key(path: Path) -> None:
    """Unless there is one. Linking a finished file in means that two processes starting together agree on one key."""
    if not path.exists():
        with tempfile.NamedTemporaryFile("w", dir=path.parent, prefix=".secret") as draft:
            draft.write(secrets.token_urlsafe(32))
            draft.flush()
            os.fsync(draft.fileno())
            with contextlib.suppress(FileExistsError):
                path.hardlink_to(draft.name)
