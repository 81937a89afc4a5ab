"""Who is in the playground, and in which channels."""

from dataclasses import dataclass

from core.linking.links import Identity

PLAYGROUND = "playground"
DIRECT = "direct"
"""Stands where a channel's id would, for a person's direct conversation with Sayso."""


@dataclass(frozen=True)
class Person:
    id: str
    name: str
    email: str
    sees: str
    """Their grants in workspace.yaml, in a few words."""

    @property
    def identity(self) -> Identity:
        return Identity(PLAYGROUND, "demo", self.id)


@dataclass(frozen=True)
class Channel:
    id: str
    private: bool
    members: tuple[str, ...]
    """Ids of people."""


PEOPLE = {
    person.id: person
    for person in (
        Person("admin", "Admin", "admin@example.com", "Sees everything, salaries too"),
        Person("manager", "Regional manager", "manager@example.com", "Sees EMEA only"),
        Person("viewer", "Viewer", "viewer@example.com", "Sees all sales, but no e-mails"),
    )
}
CHANNELS = {
    channel.id: channel
    for channel in (
        Channel("general", private=False, members=tuple(PEOPLE)),
        Channel("emea-sales", private=True, members=("admin", "manager")),
    )
}
