"""What a person has to say when a file can be read in two ways."""

from dataclasses import dataclass
from typing import Literal

from core.errors import Refusal

ANSWERS = {"dates": ("day-first", "month-first"), "decimal": ("point", "comma")}


class TwoReadings(Refusal):
    """Worded for a source. Whoever can ask in another way takes `doubt` and `option`."""

    def __init__(self, doubt: str, option: str) -> None:
        super().__init__(doubt, option)
        self.doubt = doubt
        self.option = option

    def __str__(self) -> str:
        settings = " or ".join(f"`{self.option}: {answer}`" for answer in ANSWERS[self.option])
        return f"{self.doubt} Set {settings} on the source."


@dataclass(frozen=True)
class ReadOptions:
    dates: Literal["day-first", "month-first"] | None = None
    """Settles 03/04/2026."""
    decimal: Literal["point", "comma"] | None = None
    """Settles 1.234 and 1,234."""
    encoding: str | None = None
    """For text that is neither Unicode nor Windows-1252, such as `windows-1250` or `shift_jis`."""
