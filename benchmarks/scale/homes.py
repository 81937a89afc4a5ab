"""A company in which one thing is large, and the rest is small."""

import sqlite3
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

import duckdb
import yaml

from benchmarks.stage import ORDERS, WORKSPACE

ADMIN, READER = "admin", "reader"
_REGIONS = ("north", "south", "east", "west")
_TEAMS = 50
_SUBJECTS = ("invoice", "shipment", "ticket", "campaign", "supplier", "contract", "payment", "visit", "refund", "lead")

_NUMBERS = "WITH RECURSIVE numbers(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM numbers WHERE n < :count)"
_AT = "strftime('%Y-%m-%d %H:%M:%f000', 'now', (n * 365.0 / :count - 365) || ' days')"
_SOMEONE = "FROM numbers CROSS JOIN someone ON someone.rowid = 1 + n % (SELECT count(*) FROM someone)"
_HISTORY = {
    f"""INSERT INTO audit
            (at, account_id, who, origin, by_agent, turn_id, action, arguments, sql, footprint, outcome, detail)
        SELECT {_AT}, id, email, 'slack:direct', n % 2, 'u_' || (n / 3), iif(n % 3, 'run_sql', 'post'), '{{}}',
               'SELECT region, sum(revenue) FROM orders WHERE customer_id <> ' || n || ' GROUP BY 1',
               (SELECT '[{{"table_id":"' || id || '","columns":["region","revenue"],"rules":[{{}}]}}]'
                FROM tables WHERE name = 'orders'), iif(n % 101, 'done', 'refused'), '' {_SOMEONE}""": 1,
    f"""INSERT INTO spending
            (at, day, account_id, turn_id, model, own_key, settled, input_tokens, output_tokens, micros)
        SELECT {_AT}, date({_AT}), id, 'u_' || n, 'default', 0, 1, 1000, 100, 4500 {_SOMEONE}""": 3,
    f"INSERT INTO missions SELECT printf('m_%012x', n), id, 'Question ' || n, NULL, {_AT} {_SOMEONE}": 10,
}
"""Each with how many audit rows there are to one of its rows."""


@dataclass(frozen=True)
class Sizes:
    rows: int = 100_000
    tables: int = 2
    people: int = 50
    members: int = 5
    turns: int = 0
    audit: int = 0

    @property
    def names(self) -> list[str]:
        return [ADMIN, READER, *(f"person{number}" for number in range(max(self.people, self.members) - 2))]


def write_company(folder: Path, sizes: Sizes) -> None:
    """Each person has a team, a region and an office. All but the admin read under row filters and a mask."""
    (folder / "lake").mkdir(parents=True)
    with duckdb.connect() as connection:
        connection.execute("SET enable_progress_bar = false")
        connection.sql(ORDERS.replace("?", str(sizes.rows))).write_parquet(str(folder / "orders.parquet"))
    tables = [f"{_SUBJECTS[number % len(_SUBJECTS)]}_{number}" for number in range(sizes.tables)]
    for table in tables:
        lines = (f"{row},{row % 7},{_REGIONS[row % 4]},2026-01-{row + 1:02},{row}.50\n" for row in range(20))
        (folder / "lake" / f"{table}.csv").write_text(f"id,customer_id,region,day,{table}_total\n{''.join(lines)}")
    workspace = yaml.safe_load(WORKSPACE)
    workspace["sources"]["lake"] = {"path": "lake"}
    workspace["people"] = {
        f"{name}@example.com": {
            "role": {ADMIN: "admin", READER: "builder"}.get(name, "viewer"),
            "groups": ["staff", f"team{number % _TEAMS}"],
            "attributes": {"regions": ["north", _REGIONS[number % 4]], "office": number % 500},
        }
        for number, name in enumerate(sizes.names)
    }
    workspace["grants"] = [
        {"to": "staff", "tables": ["orders"], "rows": "region IN :regions", "masks": {"order_id": "hash"}},
        {"to": "staff", "tables": ["lake.*"]},
        {"to": "team1", "tables": tables[::10], "rows": "customer_id IN :office"},
        *({"to": f"team{team}", "tables": tables[:1], "rows": "id IN :office"} for team in range(2, _TEAMS)),
        {"to": "staff", "tables": ["offices"], "rows": "office IN :office"},
    ]
    (folder / "lake" / "offices.csv").write_text("office,desks\n" + "".join(f"{n},{n % 40}\n" for n in range(500)))
    workspace["metrics"] |= {
        f"{table}_sum": {"table": table, "sql": f"sum({table}_total)", "time": "day"} for table in tables[::10]
    }
    (folder / "sayso.yaml").write_text(yaml.safe_dump(workspace))


def add_history(folder: Path, audit_rows: int) -> None:
    """A year of the audit, with the model calls and missions that go with it."""
    with closing(sqlite3.connect(folder / "home" / "state.db")) as state, state:
        state.execute("CREATE TEMP TABLE someone AS SELECT id, email FROM accounts")
        for statement, share in _HISTORY.items():
            state.execute(f"{_NUMBERS} {statement}", {"count": audit_rows // share})
