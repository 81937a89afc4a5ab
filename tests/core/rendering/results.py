"""Results to render, ordinary and awkward."""

import math
import random
from datetime import date, datetime, timedelta

from core.data.rows import Column, Rows
from core.rendering.chart import Chart
from core.semantic.answer_shape import AnswerShape, Measure

YEAR = "1 January to 31 December 2023"
MEASURES = {
    "revenue": Measure("currency", additive=True),
    "cost": Measure("currency", additive=True),
    "profit": Measure("currency", additive=True),
    "orders": Measure(additive=True, counts=True),
    "refunds": Measure("currency", additive=True),
    "margin": Measure("percent"),
    "average_price": Measure("currency"),
}
COUNTRIES = [
    *("USA", "Canada", "France", "Brazil", "Germany", "United Kingdom", "Czech Republic", "Portugal", "India", "Chile"),
    *("Ireland", "Hungary", "Austria", "Finland", "Netherlands", "Norway", "Sweden", "Spain", "Poland", "Italy"),
    *("Denmark", "Belgium", "Australia", "Argentina"),
]


def table(header, rows, row_count=None):
    """From a header such as "country, revenue:decimal". A column is text unless it says otherwise."""
    parts = (column.partition(":") for column in header.split(", "))
    columns = tuple(Column(name, (kind or "text").upper(), kind or "text") for name, _, kind in parts)
    rows = tuple(map(tuple, rows))
    return Rows(columns, rows, row_count or len(rows))


def sql(header, rows, row_count=None, **known):
    return table(header, rows, row_count), AnswerShape(**known)


def metric(header, rows, row_count=None, total=None, **known):
    result = table(header, rows, row_count)
    measures = {column.name: MEASURES[column.name] for column in result.columns if column.name in MEASURES}
    if total is not None:
        name, first = next(iter(measures.items()))
        measures[name] = Measure(first.format, first.additive, total)
    return result, AnswerShape(measures=measures, **{"currency": "USD", **known})


def months(count, year=2023):
    return [date(year + index // 12, index % 12 + 1, 1).isoformat() for index in range(count)]


def days(count, step=1):
    return [(date(2023, 1, 2) + timedelta(index * step)).isoformat() for index in range(count)]


def wave(index, size=1e6):
    return round(size * (1 + index / 30 + 0.25 * math.sin(index * 0.9 + size)), 2)


def gallery():
    """By name: a result and the chart asked for."""
    chance = random.Random(1)
    by_country, by_month = "country, revenue:float", "month:date, revenue:float"
    by_both = "month:date, country, revenue:float"
    ranked = [(country, round(523.06 / (at + 1) ** 0.8, 2)) for at, country in enumerate(COUNTRIES)]
    monthly = [(month, wave(at)) for at, month in enumerate(months(24))]
    running = {"grain": "month", "partial": ("2024-12-01",), "period": "1 January 2023 to 9 December 2024"}
    cut_short = [*monthly[:-1], (monthly[-1][0], 410_000.0)]

    def crossed(keys, names):
        return [(key, name, wave(at, 9e4 / (n + 1))) for at, key in enumerate(keys) for n, name in enumerate(names)]

    thirty = [f"Store {letter}{letter.lower()}" for letter in "ABCDEFGHIJKLMNOPQRSTUVWXYZÄÖÜÅ"]
    odd = ["$", "$$", "$x^2$", None, "", "東京", "서울 😀👍🏽", "مرحبا بالعالم", "שלום", "<!here>\n=1+1", "हिन्दी"]
    long = "The Extraordinarily Long Name of a Product That Nobody Thought to Shorten, Deluxe Edition"
    three = "revenue:float, orders:integer, margin:float"
    instants = [(datetime(2023, 1, 1) + timedelta(minutes=at)).isoformat() for at in range(6000)]
    quarters = months(24)[::3]
    return {
        "bar": (metric(by_country, ranked[:5], period=YEAR, top=5), None),
        "bar-24": (metric(by_country, ranked, period=YEAR, filters=("genre: Rock",)), None),
        "bar-months": (metric(by_month, cut_short, **running), Chart(type="bar")),
        "bar-years": (sql("year:integer, total:decimal", [(2021 + at, f"{449 + at * 9}.46") for at in range(5)]), None),
        "bar-negative": (
            metric("team, profit:float", [("North", 5200), ("East", -1800), ("West", 0), ("South", None)]),
            None,
        ),
        "flat-negative": (metric("country, profit:float", [(c, v * 90 - 12e3) for c, v in ranked[:10]]), None),
        "bar-zeros": (metric(by_country, [(country, 0.0) for country in COUNTRIES[:4]]), None),
        "bar-one": (metric(by_country, ranked[:1]), Chart(type="bar")),
        "bar-odd-labels": (metric("tier, orders:integer", [(name, 90 - 7 * at) for at, name in enumerate(odd)]), None),
        "bar-long": (
            metric(
                by_country, [(f"{long} {at}", 9e3 - at * 1e3) for at in range(6)], title=long * 3, filters=(long,) * 6
            ),
            None,
        ),
        "bar-500": (
            metric("customer, revenue:float", [(f"Shop n°{at}", 1e6 / (at + 1) ** 1.2) for at in range(500)]),
            None,
        ),
        "bar-500-level": (metric("customer, revenue:float", [(f"Shop n°{at}", 1e3 - at) for at in range(500)]), None),
        "bar-huge": (sql("name, size:float", [("a", 3.2e21), ("b", 8e14), ("c", 1.234e20)]), None),
        "bar-tiny": (sql("name, size:float", [("a", 0.000032), ("b", 0.0000081), ("c", 1e-12)]), None),
        "bar-hours": (sql("hour:integer, calls:integer", [(at, int(wave(at, 900))) for at in range(24)]), None),
        "bar-weeks-as-text": (
            sql("week, calls:integer", [(f"2023-W{at:02}", int(wave(at, 90))) for at in range(1, 53)]),
            None,
        ),
        "bar-panels": (
            metric(f"country, {three}", [(c, v * 900, int(v), 0.4 - v / 900) for c, v in ranked[:12]]),
            None,
        ),
        "bar-panels-upright": (
            metric("country, revenue:float, margin:float", [(c, v * 900, v / 900) for c, v in ranked[:4]]),
            None,
        ),
        "grouped": (metric("country, channel, revenue:float", crossed(COUNTRIES[:4], ["Web", "Shop", "Phone"])), None),
        "grouped-wide": (metric("country, revenue:float, cost:float", [(c, v, v * 0.7) for c, v in ranked[:9]]), None),
        "stacked": (
            metric(
                "quarter:date, country, revenue:float",
                crossed(quarters, COUNTRIES[:4]),
                grain="quarter",
                partial=quarters[-1:],
            ),
            Chart(type="stacked_bar"),
        ),
        "stacked-flat": (metric("store, country, revenue:float", crossed(thirty, COUNTRIES)), None),
        "stacked-negative": (
            metric("team, revenue:float, profit:float", [("A", 50, -20), ("B", 30, 10), ("C", 10, -40)]),
            Chart(type="stacked_bar"),
        ),
        "line": (metric(by_month, cut_short, **running), None),
        "line-gaps": (
            metric(
                by_month, [*monthly[:5], monthly[8], (monthly[9][0], None), *monthly[12:18], (None, 5.0)], grain="month"
            ),
            None,
        ),
        "line-series": (metric(by_both, crossed(months(24), COUNTRIES[:4]), **running), None),
        "line-30": (metric("month:date, store, average_price:float", crossed(months(12), thirty), grain="month"), None),
        "line-panels": (
            metric(
                f"month:date, {three}",
                [(m, v, int(v / 900), 0.31 + at % 5 / 90) for at, (m, v) in enumerate(monthly)],
                grain="month",
            ),
            None,
        ),
        "line-days": (
            metric(
                "day:date, profit:float", [(day, wave(at, 900) - 1500) for at, day in enumerate(days(90))], grain="day"
            ),
            None,
        ),
        "line-weeks": (
            metric("week:date, orders:integer", [(day, at % 3) for at, day in enumerate(days(10, 7))], grain="week"),
            None,
        ),
        "line-instants": (
            sql(
                "at:timestamp, load:float",
                [(at, math.sin(n / 300) + chance.random()) for n, at in enumerate(instants)],
                9000,
            ),
            Chart(),
        ),
        "line-one": (metric(by_month, monthly[:1], grain="month"), Chart(type="line")),
        "line-zeros": (metric(by_month, [(month, 0.0) for month in months(6)], grain="month"), None),
        "line-names": (metric(by_country, ranked), Chart(type="line")),
        "area": (metric(by_month, cut_short, **running), Chart(type="area")),
        "area-stacked": (metric(by_both, crossed(months(24), COUNTRIES), **running), Chart(type="area")),
        "pie": (metric(by_country, ranked, period=YEAR), Chart(type="pie")),
        "pie-slivers": (metric(by_country, [(long, 1e6), *[(name, 900.0) for name in odd[:6]]]), Chart(type="pie")),
        "pie-top": (metric(by_country, ranked[:3], top=3, total="2328.60"), Chart(type="pie")),
        "pie-one": (metric(by_country, ranked[:1]), Chart(type="pie")),
        "scatter": (
            metric("country, revenue:float, margin:float", [(c, v * 900, chance.random()) for c, v in ranked]),
            Chart(type="scatter"),
        ),
        "scatter-many": (
            sql(
                "plan, seats:float, spend:float",
                [
                    (thirty[at % 9], x := chance.gauss(50 + at % 9 * 9, 9), x * chance.gauss(90, 14))
                    for at in range(5000)
                ],
            ),
            Chart(type="scatter", series="plan"),
        ),
        "kpi": (metric(three, [(12_345_678.9, 8312, 0.314)], period=YEAR), None),
        "kpi-one": (metric("revenue:decimal", [("469.58",)], period=YEAR, currency="CHF"), Chart(type="kpi")),
        "kpi-groups": (metric(by_country, [*ranked[:3], (long, None), ("東京", -4e12)]), Chart(type="kpi")),
    }
