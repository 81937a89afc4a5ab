"""What a person has to say when a file can be read in two ways."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class ReadOptions:
    dates: Literal["day-first", "month-first"] | None = None
    """Settles 03/04/2026."""
    decimal: Literal["point", "comma"] | None = None
    """Settles 1.234 and 1,234."""
    encoding: str | None = None
    """For text that is neither Unicode nor Windows-1252, such as `windows-1250` or `shift_jis`."""
