"""What `sayso doctor` learns about one part."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Check:
    state: Literal["ok", "off", "problem"]
    text: str
    """Unless all is well, it ends with the next step."""
