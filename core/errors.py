"""The one kind of failure whose words are meant for a person."""


class Refusal(Exception):
    """Sayso will not or cannot do this. The message says why, and holds nothing that the asker may not see."""
