"""The one kind of failure whose words are meant for a person."""


class Refusal(Exception):
    """Sayso will not or cannot do this. The message says why, and holds nothing that the asker may not see."""


class NotUnderstood(Refusal):
    """A message looked like a command, but is not one. If there is a model, the message goes to it."""


class NotFound(Refusal):
    """There is no such thing, or it is someone else's. The two read alike."""


class Forbidden(Refusal):
    """The person's role, their token or the policy does not allow it."""


class Unauthorised(Refusal):
    """The token is missing, wrong, expired or revoked, or its account is disabled."""


class TooMany(Refusal):
    def __init__(self, message: str, seconds: float) -> None:
        super().__init__(message)
        self.seconds = seconds
        """How long to wait."""


class Fault(Refusal):
    """Nothing was wrong with the request: Sayso failed, and its log says why."""


class TooLarge(Refusal):
    """Input is past a stated limit."""


class Loggable(Exception):
    """Sayso words it itself, with at most an id, a status or a platform's error code, so the log may show it."""


class Unavailable(Refusal, Loggable):
    """Nothing was wrong with the request, but Sayso cannot do it for now: it is restarting, say, or has no room."""


class Exhausted(Refusal):
    """A call ran out of time or memory. The worker that ran it is replaced."""
