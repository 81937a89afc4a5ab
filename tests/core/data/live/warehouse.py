"""A real warehouse, filled from DuckDB's SQL, with an engine over its tables."""

from datetime import UTC, datetime

import sqlglot
from sqlalchemy import NullPool, create_engine

from core.data.live.dialects import dialect_named
from core.data.live.listing import list_live
from core.data.origins.secrets import reveal
from core.data.table import Table
from tests.core.data.readers import Shop


class Warehouse(Shop):
    def __init__(self, workers, tables_dir, url):
        super().__init__(workers, tables_dir)
        self.url = url
        self._server = create_engine(url, poolclass=NullPool, isolation_level="AUTOCOMMIT")
        self.grammar = dialect_named(self._server.dialect.name).grammar

    def run(self, sql):
        with self._server.connect() as connection:
            cursor = connection.connection.cursor()
            cursor.execute(sql)
            return cursor.fetchall() if cursor.description else []

    def create(self, name, types, rows):
        """`types` are DuckDB's, by column."""

        def cell(value, type_):
            text = "NULL" if value is None else "'" + str(value).replace("'", "''") + "'"
            return f"CAST({text} AS {type_})"

        values = ", ".join(f"({', '.join(map(cell, row, types.values()))})" for row in rows)
        columns = ", ".join(f'"{column}"' for column in types)
        select = f"SELECT * FROM (VALUES {values}) AS t({columns})"
        self.run(f'CREATE TABLE "{name}" AS {sqlglot.transpile(select, "duckdb", self.grammar)[0]}')
        return select

    def list(self):
        now = datetime.now(UTC)
        self.tables = {
            each.name: Table(each.name, "wh", each.name, "", each.columns, 0, now, live=each.live)
            for each in list_live(reveal(self.url, {}), ())
        }
        return self.tables
