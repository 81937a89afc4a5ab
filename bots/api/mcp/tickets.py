"""What the browser carries between the steps of a sign-in. It is sealed, so any replica can trust it."""

import base64
from dataclasses import dataclass
from typing import TypeVar

from core.errors import Refusal
from core.linking.oauth_tokens import Terms
from core.settings import Settings
from core.store.columns import dumps, loads
from core.store.sealing import Seal


@dataclass(frozen=True)
class Pending:
    """Ties the sign-in that the person confirms to the terms that its card showed."""

    terms: Terms
    sign_in_secret: str


T = TypeVar("T", Terms, Pending)


class Tickets:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings

    def write(self, content: Terms | Pending) -> str:
        return base64.urlsafe_b64encode(self._seal().close(dumps(content), type(content).__name__)).decode()

    def read(self, kind: type[T], ticket: str | bytes) -> T:
        try:
            return loads(kind, self._seal().open(base64.urlsafe_b64decode(ticket), kind.__name__))
        except (Refusal, ValueError):
            raise Refusal("This link is not valid. Start again from the program that you are signing in.") from None

    def _seal(self) -> Seal:
        """A new one remembers no retired key, with which someone could forge a ticket."""
        return Seal(self._settings)
