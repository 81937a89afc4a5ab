"""The warehouses that a live source can be, by SQLAlchemy's name for each."""

from dataclasses import dataclass

from core.errors import Refusal


@dataclass(frozen=True)
class Dialect:
    title: str
    grammar: str
    """sqlglot's name for it."""


POSTGRES, TRINO = Dialect("PostgreSQL", "postgres"), Dialect("Trino", "trino")
_DIALECTS = {
    "postgresql": POSTGRES,
    "trino": TRINO,
    "bigquery": Dialect("BigQuery", "bigquery"),
    "databricks": Dialect("Databricks", "databricks"),
    "mysql": Dialect("MySQL", "mysql"),
    "redshift": Dialect("Redshift", "redshift"),
}


def dialect_named(name: str) -> Dialect:
    if name not in _DIALECTS:
        raise Refusal(f"A {name} source cannot be live. Copy it instead, or use one of {', '.join(_DIALECTS)}.")
    return _DIALECTS[name]
