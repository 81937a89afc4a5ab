"""A person, as Sayso knows them."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal, get_args

Role = Literal["viewer", "builder", "admin"]
AttributeValue = str | int | float | bool

EVERYONE = "everyone"
"""The group of anyone in the company, linked or not."""


@dataclass(frozen=True)
class Account:
    id: str
    email: str
    role: Role
    groups: frozenset[str] = frozenset()
    attributes: Mapping[str, tuple[AttributeValue, ...]] = field(default_factory=dict)
    """A single value is held as a tuple of one."""
    active: bool = True

    def has_role(self, least: Role) -> bool:
        return get_args(Role).index(self.role) >= get_args(Role).index(least)
