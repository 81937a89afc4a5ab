"""The part of the workspace that a policy shows. Each piece is worked out when it is first needed."""

import asyncio
import re
from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property, lru_cache

from core.access.policy import WHOLE, Policy
from core.data.catalog import Catalog
from core.data.engine import Queried
from core.semantic.definitions import Definitions
from core.semantic.layer import Layer
from core.workspace.rules import Workspace
from core.workspace.search import TableIndex


@dataclass(frozen=True)
class Extent:
    """Which tables are in sight, whatever their rows and masks. People who differ only in those share one."""

    workspace: Workspace
    definitions: Definitions
    table_ids: frozenset[str]

    def layer_over(self, catalog: Catalog) -> Layer:
        return Layer(self.definitions, catalog, self.workspace.rules.options.currency)

    @cached_property
    def index(self) -> TableIndex:
        return TableIndex(self._layer, self.workspace.rules.descriptions)

    async def indexed(self) -> TableIndex:
        """Builds it beside the event loop, which thousands of tables would hold up."""
        return self.index if "index" in vars(self) else await asyncio.to_thread(lambda: self.index)

    @cached_property
    def names(self) -> frozenset[str]:
        """Of every table, column and definition in sight."""
        tables = [visible.table for visible in self._layer.catalog.visible.values()]
        columns = (column.name for table in tables for column in table.columns)
        names = {*(table.name for table in tables), *columns, *self._layer.metrics, *self._layer.dimensions}
        return frozenset(map(_spoken_name, names)) - {""}

    @cached_property
    def _layer(self) -> Layer:
        """Its rules are nobody's, so only names and ids may leave it."""
        return self.layer_over(Catalog(self.workspace.tables, dict.fromkeys(self.table_ids, WHOLE)))


@dataclass(frozen=True)
class Sight:
    """Shared by all whose grants come to the same policy, for as long as the workspace stays as it is."""

    policy: Policy
    extent: Extent
    """The policy's tables, or fewer."""
    remembered: dict[str, tuple[Queried, datetime | None]] = field(default_factory=dict)
    """By SQL, each with when it goes stale, if ever."""

    @cached_property
    def catalog(self) -> Catalog:
        within = {id_: rules for id_, rules in self.policy.items() if id_ in self.extent.table_ids}
        return Catalog(self.extent.workspace.tables, within)

    @cached_property
    def layer(self) -> Layer:
        return self.extent.layer_over(self.catalog)


def spoken_form(text: str) -> str:
    """annual_pay, AnnualPay and "Annual pay" all read alike."""
    return " ".join(re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", text).lower()))


_spoken_name = lru_cache(maxsize=1 << 15)(spoken_form)
