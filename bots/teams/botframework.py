"""Checks that a request comes from the Bot Framework, and answers an invoke. The one module that imports botbuilder."""

import hmac
import logging
import time
from typing import Any

from botbuilder.core.serializer_helper import serializer_helper
from botbuilder.schema import AdaptiveCardInvokeResponse
from botframework.connector.auth import AuthenticationConstants, JwtTokenExtractor
from botframework.connector.auth.verify_options import VerifyOptions

from bots.teams.activities import CHANNEL_ID
from bots.teams.keys import SigningKeys
from bots.teams.registration import Registration
from core.logs import Harmless

log = logging.getLogger(__name__)

_CLOCK_SKEW_SECONDS = 300
_TRUSTED_SECONDS = 10


class Verifier:
    """botbuilder's adapters let anyone in when the app id is empty, so this uses the validator beneath them."""

    def __init__(self, registration: Registration, keys: SigningKeys) -> None:
        self._app_id = registration.app_id
        options = VerifyOptions([registration.issuer], None, _CLOCK_SKEW_SECONDS, ignore_expiration=False)
        algorithms = AuthenticationConstants.ALLOWED_SIGNING_ALGORITHMS
        self._extractor = JwtTokenExtractor(options, registration.metadata_url, algorithms)
        # Its own key store blocks the event loop, and misses a new key for a day.
        self._extractor.open_id_metadata = keys
        # Teams sends one token with many activities, so a burst pays for one signature check.
        self._last_good = ("", "", 0.0)

    async def vouched_service_url(self, authorization: str) -> str | None:
        """The service URL that a good token names, or None for any other."""
        token, service_url, until = self._last_good
        if time.time() < until and hmac.compare_digest(token.encode(), authorization.encode(errors="replace")):
            return service_url
        try:
            identity = await self._extractor.get_identity_from_auth_header(authorization, CHANNEL_ID)
        except Exception as error:  # it refuses with bare exceptions, and with whatever a garbled token sets off
            log.info("A token was refused: %s", Harmless(type(error).__name__))
            return None
        claims = identity.claims if identity else {}
        if claims.get("aud") != self._app_id or "exp" not in claims or not claims.get("serviceurl"):
            return None
        self._last_good = (
            authorization,
            claims["serviceurl"],
            min(float(claims["exp"]), time.time() + _TRUSTED_SECONDS),
        )
        return str(claims["serviceurl"])


def notice_on_card(text: str) -> Any:
    """The body that answers a press with a line under the card, and leaves the card as it is."""
    kind = "application/vnd.microsoft.activity.message"
    # The model insists on an object as its value, where Teams wants a string.
    return serializer_helper(AdaptiveCardInvokeResponse(status_code=200, type=kind)) | {"value": text}
