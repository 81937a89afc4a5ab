"""Works out the audience of a shared place, from who is in it now."""

import logging
from collections.abc import Mapping
from dataclasses import replace

from sqlalchemy import Connection

from core.delivery.audience import Audience
from core.delivery.place import Place
from core.delivery.platform import Platform, Readers, Undeliverable
from core.linking.account import EVERYONE
from core.linking.accounts import members_of
from core.linking.links import linked_accounts
from core.logs import Harmless
from core.store.database import Database
from core.workspace.sight import Sight
from core.workspace.view import Snapshot, Views

log = logging.getLogger(__name__)


class Audiences:
    def __init__(self, db: Database, views: Views, platforms: Mapping[str, Platform]) -> None:
        self._db = db
        self._views = views
        self._platforms = platforms

    async def of(self, place: Place) -> Audience:
        try:
            readers = await self._platforms[place.platform].readers(place)
        except Exception as error:
            where = Harmless(f"{place.platform}:{place.id}")
            log.warning("Who reads %s cannot be told, so nobody is cleared: %r", where, error)
            return Audience("that conversation", None, gone=isinstance(error, Undeliverable))
        if readers.outsiders:
            return Audience(readers.name, None)
        return replace(await self._db.read(self._work_out, place, readers), members=readers.members)

    def _work_out(self, tx: Connection, place: Place, readers: Readers) -> Audience:
        snapshot = self._views.snapshot(tx)
        declared = snapshot.workspace.rules.channels.get(f"{place.platform}:{place.id}")
        group = declared.audience if declared else EVERYONE if readers.public else None
        if group == EVERYONE:  # each person has at least what everyone has, so this is the narrowest sight of all
            return Audience(readers.name, (snapshot.sight_of_group(EVERYONE),))
        linked = linked_accounts(tx, readers.members)
        present = [account for person in readers.members if (account := linked.get(person)) and account.active]
        sights = snapshot.sights_of(present) + (sights_of_group(tx, snapshot, group) if group else [])
        if len(present) < len(readers.members) or not sights:
            sights.append(snapshot.sight_of_group(EVERYONE))
        return Audience(readers.name, tuple(sights))


def sights_of_group(tx: Connection, snapshot: Snapshot, group: str) -> list[Sight]:
    """Each member's. A group with no members is judged by its grants alone."""
    return snapshot.sights_of(members_of(tx, group)) or [snapshot.sight_of_group(group)]
