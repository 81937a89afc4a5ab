"""The one kind of failure whose words are meant for a person."""


class Refusal(Exception):
    """Sayso will not or cannot do this. The message says why, and holds nothing that the asker may not see."""


class NotUnderstood(Refusal):
    """A message looked like a command, but is not one. If there is a model, the message goes to it."""
