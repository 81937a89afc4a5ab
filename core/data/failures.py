"""DuckDB's errors, as refusals that help with the SQL and say nothing of the server."""

import re
from collections.abc import Sequence

import duckdb

from core.data.sandbox import Sandbox
from core.data.table import Table
from core.errors import Exhausted, Refusal

ABOUT_THE_QUERY = (duckdb.ProgrammingError, duckdb.DataError, duckdb.NotSupportedError)
_LONGEST = 600
_UNKNOWN_COLUMN = re.compile("Referenced column .* not found|does not have a column named")


def explain(error: duckdb.Error, sandbox: Sandbox, tables: Sequence[Table] = ()) -> Refusal:
    """`tables` are those that the SQL names, all of them visible to whoever wrote it."""
    if isinstance(error, duckdb.OutOfMemoryException):
        return Exhausted("That query needed more memory than is allowed. Filter or aggregate earlier in it.")
    if not isinstance(error, ABOUT_THE_QUERY):
        return Exhausted("The database engine failed on that query. Try writing it another way.")
    lines = str(error).split("\n\nLINE ")[0].splitlines()  # the quoted line is of our wrapping, not the person's SQL
    if isinstance(error, duckdb.CatalogException):
        del lines[1:]  # its suggestions are drawn from every attached file
    message = " ".join(line.strip() for line in lines if line.strip())
    if _UNKNOWN_COLUMN.search(message):  # DuckDB often offers a single candidate
        for table in dict.fromkeys(tables):
            message = f"{message.rstrip('.')}. {table.name} has {', '.join(column.name for column in table.columns)}."
    if sandbox.is_named_in(message):
        return Refusal("That query could not be run. Check the names in it.")
    return Refusal(message if len(message) <= _LONGEST else message[:_LONGEST] + "…")
