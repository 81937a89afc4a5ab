"""A folder of tables with an engine over it, driven without an event loop."""

import asyncio

import pytest

from core.access.policy import WHOLE, Rule
from core.data.catalog import Catalog
from core.data.engine import Engine, warm_up
from core.errors import Refusal
from core.workers import Workers
from tests.tables import make_table

MASK_KEY = b"a key for tests only"


class Shop:
    def __init__(self, workers, tables_dir):
        self.tables_dir = tables_dir
        self.engine = Engine(workers, tables_dir, MASK_KEY)
        self.tables = {}

    def add(self, name, select_sql, source="shop"):
        table = make_table(self.tables_dir, name, select_sql, source)
        self.tables[table.id] = table
        return table

    def catalog(self, policy=None):
        """Without a policy, an admin's."""
        return Catalog(self.tables, dict.fromkeys(self.tables, WHOLE) if policy is None else policy)

    def query(self, sql, policy=None, **options):
        return asyncio.run(self.engine.query(self.catalog(policy), sql, **options))

    def rows(self, sql, policy=None, **options):
        return list(self.query(sql, policy, **options).rows.rows)

    def refusal(self, sql, policy=None, **options):
        with pytest.raises(Refusal) as refused:
            self.query(sql, policy, **options)
        return str(refused.value)

    def row_filter(self, table, sql, *samples):
        return asyncio.run(self.engine.check_row_filter(table, sql, self.catalog(), samples))

    def rule(self, table, sql, masks=(), **attributes):
        row_filter = self.row_filter(table, sql)
        return Rule(row_filter, tuple((name, attributes.get(name, ())) for name in row_filter.attributes), masks)


def one_worker(memory_mb=1024):
    return Workers(1, memory_mb, [warm_up])
