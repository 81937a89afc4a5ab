"""A sample company for the demo: orders up to today, with growth, seasons and one anomaly to find."""

import csv
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from importlib.resources import files
from itertools import accumulate
from pathlib import Path
from random import Random

from bots.playground import company_facts as facts

HISTORY_DAYS = 913
FAULTY_REGION = "EMEA"
FAULTY_DAYS_AGO = range(17, 31)
"""When a leaking batch of tents was on promotion in that region."""

_SEED = 20
_CUSTOMERS = 9000
_FIRST_DAILY_ORDERS = 28
_YEARLY_GROWTH = 1.28
_DELIVERY_DAYS = 5
_PROMOTED_SHARE = 0.15
_POPULARITY = list(accumulate(product.popularity for product in facts.PRODUCTS))
_PRODUCT_IDS = range(1, len(facts.PRODUCTS) + 1)


@dataclass(frozen=True, slots=True)
class _Customer:
    id: int
    segment: str
    market: facts.Market
    postal_code: str


@dataclass(frozen=True, slots=True)
class _Item:
    product_id: int
    quantity: int
    cents: int
    refund_reason: str | None

    @property
    def gross(self) -> int:
        return self.quantity * self.cents

    @property
    def refund(self) -> int:
        return self.gross if self.refund_reason else 0


def write_company(folder: Path, today: date) -> Path:
    """Write the company's tables and its workspace file into `folder`, and return that file's path."""
    random = Random(_SEED)
    data = folder / "data"
    data.mkdir(parents=True, exist_ok=True)
    customers = _customers(random)
    _write_sales(data, random, customers, today)
    _write(
        data / "customers.csv", "customer_id,name,email,segment,region,country,postal_code", map(_account, customers)
    )
    products = ((id_, p.name, p.category, _dollars(p.cents)) for id_, p in enumerate(facts.PRODUCTS, 1))
    _write(data / "products.csv", "product_id,name,category,list_price", products)
    _write(data / "salaries.csv", "team,role,headcount,annual_salary", facts.STAFF)
    workspace = folder / "workspace.yaml"
    workspace.write_bytes(files("bots.playground").joinpath("workspace.yaml").read_bytes())
    return workspace


def _customers(random: Random) -> list[_Customer]:
    segments = random.choices(list(facts.SEGMENTS), list(facts.SEGMENTS.values()), k=_CUSTOMERS)
    markets = random.choices(facts.MARKETS, [market.share for market in facts.MARKETS], k=_CUSTOMERS)
    return [
        _Customer(id_, segment, market, str(random.randrange(10**market.postal_digits)).zfill(market.postal_digits))
        for id_, (segment, market) in enumerate(zip(segments, markets, strict=True), 1)
    ]


def _account(customer: _Customer) -> tuple[object, ...]:
    name = f"{'Account' if customer.segment == 'Consumer' else customer.segment} {customer.id:04}"
    email = f"{name.lower().replace(' ', '-')}@example.com"
    market = customer.market
    return customer.id, name, email, customer.segment, market.region, market.country, customer.postal_code


def _write_sales(data: Path, random: Random, customers: list[_Customer], today: date) -> None:
    orders: list[tuple[object, ...]] = []
    lines: list[tuple[object, ...]] = []
    for order_id, (day, customer, channel) in enumerate(_visits(random, customers, today), 100_001):
        age = (today - day).days
        items = list(_basket(random, customer, day, age))
        gross, refund = sum(item.gross for item in items), sum(item.refund for item in items)
        place = customer.market.region, customer.market.country
        status = _status(age, gross, refund)
        orders.append((order_id, day, customer.id, *place, channel, status, _dollars(gross), _dollars(refund)))
        lines += [
            (order_id, i.product_id, i.quantity, *map(_dollars, (i.cents, i.gross, i.refund)), i.refund_reason)
            for i in items
        ]
    _write(data / "orders.csv", "order_id,ordered_on,customer_id,region,country,channel,status,gross,refund", orders)
    _write(data / "order_items.csv", "order_id,product_id,quantity,unit_price,gross,refund,refund_reason", lines)


def _visits(random: Random, customers: list[_Customer], today: date) -> Iterator[tuple[date, _Customer, str]]:
    for elapsed in range(HISTORY_DAYS):
        day = today - timedelta(HISTORY_DAYS - 1 - elapsed)
        progress = elapsed / HISTORY_DAYS
        expected = _FIRST_DAILY_ORDERS * _YEARLY_GROWTH ** (elapsed / 365) * _demand(day)
        count = max(1, round(random.gauss(expected, expected * 0.09)))
        signed_up = int(len(customers) * (0.3 + 0.7 * progress))
        shares = {"Website": 52 - 10 * progress, "Mobile App": 14 + 16 * progress, "Marketplace": 17, "Showroom": 14}
        for channel in random.choices(list(shares), list(shares.values()), k=count):
            yield day, customers[random.randrange(signed_up)], channel


def _demand(day: date) -> float:
    """Each month's demand holds at its middle, and blends into its neighbours'."""
    month, toward_next = divmod(day.month - 1 + (day.day - 16) / 31, 1)
    this, following = facts.MONTHLY_DEMAND[int(month) % 12], facts.MONTHLY_DEMAND[int(month + 1) % 12]
    season = this + (following - this) * toward_next
    return season * facts.WEEKDAY_DEMAND[day.weekday()] * (1.6 if _is_sale(day) else 1)


def _is_sale(day: date) -> bool:
    return day.month == 11 and day.day >= 24


def _basket(random: Random, customer: _Customer, day: date, age: int) -> Iterator[_Item]:
    size = random.choice((1, 1, 1, 1, 2, 2, 3))
    percent_paid = 80 if _is_sale(day) else 100 if customer.segment == "Consumer" else 90
    in_faulty_batch = age in FAULTY_DAYS_AGO and customer.market.region == FAULTY_REGION
    chosen = set(random.choices(_PRODUCT_IDS, cum_weights=_POPULARITY, k=size))
    if in_faulty_batch and random.random() < _PROMOTED_SHARE:
        chosen.add(facts.PRODUCTS.index(facts.FAULTY_PRODUCT) + 1)
    for product_id in sorted(chosen):
        product = facts.PRODUCTS[product_id - 1]
        quantity = 1 if customer.segment == "Consumer" else random.randint(1, 3)
        reason = None
        if in_faulty_batch and product is facts.FAULTY_PRODUCT and random.random() < 0.9:
            reason = "Leaking seams"
        elif age >= _DELIVERY_DAYS and random.random() < 0.025:
            reason = random.choice(facts.REFUND_REASONS)
        elif age >= _DELIVERY_DAYS and product.category in ("Footwear", "Clothing") and random.random() < 0.03:
            reason = "Wrong size"
        yield _Item(product_id, quantity, product.cents * percent_paid // 100, reason)


def _status(age: int, gross: int, refund: int) -> str:
    if refund:
        return "Refunded" if refund == gross else "Partly refunded"
    return "Delivered" if age >= _DELIVERY_DAYS else "Shipped" if age else "Processing"


def _dollars(cents: int) -> str:
    return f"{cents / 100:.2f}"


def _write(file: Path, header: str, rows: Iterable[Sequence[object]]) -> None:
    with file.open("w", encoding="utf-8", newline="") as out:
        csv.writer(out, lineterminator="\n").writerows([header.split(","), *rows])
