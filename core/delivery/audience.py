"""Whether all who can read a place may see a reply. When unsure, they may not."""

from dataclasses import dataclass

from core.access.clearance import is_cleared
from core.access.policy import Footprint
from core.linking.links import Identity
from core.rendering.plain import plain_text
from core.rendering.reply import Reply
from core.workspace.sight import Sight, spoken_form


@dataclass(frozen=True)
class Audience:
    name: str
    sights: tuple[Sight, ...] | None
    """One for each distinct policy among the readers. None if guests or outsiders are there, or nobody can tell."""
    members: tuple[Identity, ...] = ()
    gone: bool = False
    """Whether the platform says that the place no longer exists for Sayso."""

    def is_cleared(self, footprint: Footprint) -> bool:
        return self.sights is not None and all(is_cleared(sight.policy, footprint) for sight in self.sights)

    def version_of(self, reply: Reply, asker: Sight) -> Reply | None:
        """The reply as this audience may read it, or None if it must go privately."""
        if reply.exposure == "asker" or self.sights is None:
            return None
        if reply.exposure != "cleared":
            return reply
        if not self.is_cleared(reply.footprint):
            return None
        known = {sight.extent.names for sight in self.sights}
        hidden = frozenset().union(*(asker.extent.names - names for names in known))
        if reply.free_text and _names_any(_all_words(reply), hidden):
            return None
        return reply.but(suggestions=tuple(b for b in reply.suggestions if not _names_any(b.label, hidden)))


def _all_words(reply: Reply) -> str:
    options = (option.label for menu in reply.menus for option in menu.options)
    alt = reply.image.alt if reply.image else ""
    return " ".join([plain_text(reply.but(footer=())), alt, *options, *(f.name for f in reply.files)])


def _names_any(text: str, names: frozenset[str]) -> bool:
    spoken = f" {spoken_form(text)} "
    return any(f" {name} " in spoken for name in names)
