"""The compiled SQL against the same question answered in plain Python."""

from collections import defaultdict
from dataclasses import replace
from datetime import date, timedelta
from statistics import mean

from hypothesis import given, settings
from hypothesis import strategies as st

from core.errors import Refusal
from core.semantic.query import Filter, MetricQuery
from tests.core.semantic.shop import CALENDAR, SCHEMA, Shop

SHOP = Shop(SCHEMA)
KEYS = st.sampled_from([1, 2, 3, 4, 5, None])
LABELS = st.sampled_from(["a", "b", "c", None])
AMOUNTS = st.sampled_from([0, 1, 2, 5, -5, None])
DAYS = st.sampled_from([None, *(date(2022, 12, 30) + timedelta(days) for days in (0, 1, 2, 3, 9, 32, 33, 100))])
PERIODS = {None: None, "2023": (date(2023, 1, 1), date(2024, 1, 1)), "Jan 2023": (date(2023, 1, 1), date(2023, 2, 1))}
RATIOS = {"average_order": ("revenue", "orders"), "unit_price": ("revenue", "units")}
OF_LINES = ("units", "mean_quantity")


def table(unique, **columns):
    by_id = (lambda row: row["id"] or object()) if unique else None
    return st.lists(st.fixed_dictionaries(columns), min_size=2, max_size=7, unique_by=by_id)


@st.composite
def tables(draw):
    unique = draw(st.sampled_from([True] * 5 + [False]))
    return {
        "customers": draw(table(unique, id=KEYS, region=LABELS)),
        "orders": draw(table(unique, id=KEYS, customer_id=KEYS, placed=DAYS, total=AMOUNTS, country=LABELS)),
        "lines": draw(table(False, order_id=KEYS, quantity=AMOUNTS)),
    }


@st.composite
def queries(draw):
    names = st.sampled_from(["revenue", "orders", "buyers", *OF_LINES, *RATIOS])
    dimensions = st.sampled_from(["country", "region"])
    by = draw(st.lists(dimensions, unique=True)) + draw(st.sampled_from([[], [], ["day"], ["week"], ["month"]]))
    chosen = st.builds(
        Filter, dimension=dimensions, values=st.sampled_from([("a",), ("a", "b")]), exclude=st.booleans()
    )
    return MetricQuery(
        metrics=draw(st.lists(names, min_size=1, max_size=3, unique=True)),
        by=by,
        filters=draw(st.lists(chosen, max_size=1)),
        period=draw(st.sampled_from([None, *PERIODS])),
        top=draw(st.sampled_from([None, 1, 2])) if by else None,
        ascending=draw(st.booleans()),
    )


def parent(rows, key):
    return next((row for row in rows if key is not None and row["id"] == key), {})


def facts(data, query, week_starts):
    """The orders and lines that the query covers, each with what its parents know."""
    orders = [parent(data["customers"], row["customer_id"]) | row | {"of": "orders"} for row in data["orders"]]
    lines = [parent(orders, row["order_id"]) | row | {"of": "lines"} for row in data["lines"]]
    wanted = {"lines" if part in OF_LINES else "orders" for m in query.metrics for part in RATIOS.get(m, (m,))}
    for row in orders + lines:
        day, bounds = row.get("placed"), PERIODS[query.period]
        if day:
            week = next(d for d in (day - timedelta(back) for back in range(7)) if d.weekday() == week_starts)
            row |= {"day": str(day), "week": str(week), "month": str(day.replace(day=1))}
        in_period = not bounds or (day and bounds[0] <= day < bounds[1])
        if (
            row["of"] in wanted
            and in_period
            and all((row.get(f.dimension) in f.values) != f.exclude for f in query.filters)
        ):
            yield row


def figure(metric, rows, missing_sum=None):
    def known(of, column):
        return [row[column] for row in rows if row["of"] == of and row[column] is not None]

    if metric in RATIOS:
        above, below = (figure(part, rows) for part in RATIOS[metric])
        return (above or 0) / below if below else None
    totals, quantities = known("orders", "total"), known("lines", "quantity")
    return {
        "revenue": sum(totals) if totals else missing_sum,
        "units": sum(quantities) if quantities else missing_sum,
        "orders": sum(row["of"] == "orders" for row in rows),
        "buyers": len(set(known("orders", "customer_id"))),
        "mean_quantity": mean(quantities) if quantities else None,
    }[metric]


def grouped(rows, names):
    groups = defaultdict(list)
    for row in rows:
        groups[tuple(row.get(name) for name in names)].append(row)
    return groups


def literal(value):
    return "NULL" if value is None else f"'{value}'"


def number(cell):
    return None if cell is None else round(float(cell), 9)


@settings(derandomize=True, deadline=None, database=None, max_examples=200)
@given(tables(), queries(), st.integers(0, 6))
def test_the_sql_agrees_with_plain_python(data, query, week_starts):
    for name, rows in data.items():
        columns = list(rows[0])
        values = ", ".join(f"({', '.join(literal(row[column]) for column in columns)})" for row in rows)
        SHOP.db.execute(f"DELETE FROM {name}; INSERT INTO {name} ({', '.join(columns)}) VALUES {values}")
    try:
        answer, shape = SHOP.answer(query, calendar=replace(CALENDAR, week_starts=week_starts))
    except Refusal as refusal:
        keys = [row["id"] for row in data[str(refusal).partition(".")[0]] if row["id"]]
        assert len(set(keys)) < len(keys)
        return

    rows = list(facts(data, query, week_starts))
    for metric in query.metrics:
        assert (number(shape.measures[metric].total) or 0) == (number(figure(metric, rows)) or 0)

    parts = {part in OF_LINES for metric in query.metrics for part in RATIOS.get(metric, (metric,))}
    missing_sum = 0 if len(parts) > 1 and query.by else None
    if query.top:
        candidates = grouped(rows, [query.ranked])

        def gives_way(key):
            """Every period here is over, so only a week that sticks out of the dates, or no date at all, is partial."""
            if query.ranked != query.grain or (shape.measures[query.metrics[0]].additive and not query.ascending):
                return 0
            if not query.period:
                return key is None
            start, end = PERIODS[query.period]
            return query.grain == "week" and not start <= date.fromisoformat(key) <= end - timedelta(7)

        def rank(key):
            value = number(figure(query.metrics[0], candidates[key], missing_sum))
            return (
                gives_way(key[0]),
                value is None,
                (value or 0) * (1 if query.ascending else -1),
                key[0] is None,
                key[0],
            )

        rows = [row for key in sorted(candidates, key=rank)[: query.top] for row in candidates[key]]
    names = [column.name for column in answer.columns[: len(query.by)]]
    groups = grouped(rows, names) if query.by else {(): rows}
    expected = {key: [number(figure(m, group, missing_sum)) for m in query.metrics] for key, group in groups.items()}
    assert {row[: len(names)]: list(map(number, row[len(names) :])) for row in answer.rows} == expected
    assert answer.row_count == len(expected)
