"""What can be counted and added up in a table, and the date that it goes by."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from core.features.modelling.dimensions import sql_of
from core.features.modelling.naming import many, qualified, singular, vocabulary
from core.features.modelling.survey import Field, Surveyed
from core.rendering import column_names
from core.semantic.definitions import Format, Join

_MONEY = vocabulary(
    "amount amt total subtotal revenue sales gross net refund refunds tax fee fees discount profit spend cost "
    "freight shipping income commission tip"
)
_COUNTS = vocabulary("quantity qty units clicks impressions visits views sessions downloads items seats")
_MEASURES = vocabulary("weight kg hours minutes seconds days time count cnt num points dose")
_AVERAGED = vocabulary("price rating score salary")
_LEVELS = vocabulary(
    "unit pct percent percentage balance stock inventory hand snapshot limit cumulative running ytd lifetime"
)
_QUANTITIES = {("quantity",), ("qty",), ("units",), ("quantity", "ordered"), ("order", "qty"), ("units", "sold")}
_SALES = vocabulary("order invoice sale booking")
_OUTGOINGS = vocabulary("purchase supplier vendor return refund")
_EVENTS = _SALES | vocabulary("transaction payment shipment session visit")
_NOT_WHEN = vocabulary("birth dob born updated modified deleted due end termination expiry expires loaded synced last")
_RECORDED = vocabulary("created crtd inserted")
_CURRENCY, _STATUS, _DISCOUNT = vocabulary("currency ccy"), vocabulary("status"), vocabulary("discount")


@dataclass(frozen=True)
class Measure:
    names: tuple[str, ...]
    """Best first."""
    sql: str
    description: str
    format: Format = "number"
    claim: int = 0
    """To the name revenue, which only the strongest claim gets."""


def mixes_currencies(table: Surveyed) -> bool:
    return any(
        field.mentions(_CURRENCY) and field.distinct > 1 and field.column.kind != "float" for field in table.fields
    )


def measures(table: Surveyed, joins: Sequence[Join]) -> Iterator[Measure]:
    references = {join.from_column for join in joins if join.from_table_id == table.id}
    is_lookup = any(join.to_table_id == table.id for join in joins) and _EVENTS.isdisjoint(table.noun)
    numbers = [field for field in table.fields if field.name not in references and _is_a_figure(field)]
    noun, rows = "_".join(table.noun), " ".join(many(table.noun))
    scope = f"all {rows}" + ", whatever their status" * any(field.mentions(_STATUS) for field in table.fields)
    is_link = len(references) > 1 and len(references) == len(table.fields)
    if numbers or not (is_link or (is_lookup and len(table.fields) <= 2)):
        yield Measure((rows.replace(" ", "_"), f"{noun}_count"), "count(*)", f"The number of {scope[4:]}.")

    has_money = not mixes_currencies(table)
    sells = not _SALES.isdisjoint(map(singular, table.noun)) and _OUTGOINGS.isdisjoint(table.noun)
    adds_up = _LEVELS.isdisjoint(table.noun) and not any("snapshot" in field.words for field in table.fields)
    prices = [field for field in numbers if "price" in field.words and "total" not in field.words]
    quantity = next((field for field in numbers if field.words in _QUANTITIES), None)
    if quantity and len(prices) == 1 and has_money and adds_up:
        before = ", before discounts" * any(field.mentions(_DISCOUNT) for field in table.fields)
        yield Measure(
            ("gross_revenue", f"{noun}_value") if sells and before else (f"{noun}_value",),
            f"sum({sql_of(prices[0])} * {sql_of(quantity)})",
            f"{prices[0].name} times {quantity.name}{before}, over {scope}.",
            "currency",
            claim=2 * (sells and not before),
        )
    has_units = any(field.is_text and field.words[-1:] == ("unit",) for field in table.fields)
    for field in numbers:
        name = "_".join(field.words)
        in_full = qualified(table.noun, field.words)
        is_money = field.mentions(_MONEY) and not field.mentions(_COUNTS | _MEASURES) and not has_units
        is_each = "cost" in field.words and "total" not in field.words and bool(is_lookup or quantity or prices)
        if (field.mentions(_AVERAGED) and "total" not in field.words) or is_each:
            priced = field.mentions(vocabulary("price salary cost"))
            if has_money or not priced:
                averages = (f"average_{name}", f"average_{in_full}")
                told = f"The plain average of {field.name} over {scope}."
                yield Measure(averages, f"avg({sql_of(field)})", told, "currency" if priced else "number")
        elif not adds_up or field.mentions(_LEVELS) or (field.mentions(_DISCOUNT) and field.size <= 100):
            continue  # a small discount is as likely a percentage
        elif (is_money and has_money) or (field.mentions(_COUNTS) and not has_units):
            is_the_total = name.removeprefix(f"{table.noun[-1]}_") in ("total", "amount", "total_amount", "total_price")
            names = (in_full,) if is_the_total else (name, in_full)
            yield Measure(
                ("units_sold", *names) if field is quantity and sells else names,
                f"sum({sql_of(field)})",
                f"The sum of {field.name} over {scope}.",
                "currency" if is_money else "number",
                claim=3 if name == "revenue" else int(sells and is_the_total),
            )


def time_of(table: Surveyed, joins: Sequence[Join], tables: Mapping[str, Surveyed]) -> str | None:
    """Its own date, or that of the event it is part of. A customer's sign-up is no date for their orders."""
    own = _own_time(table)
    if own and not own.mentions(_RECORDED):
        return own.name
    leading = [join.to_table_id for join in joins if join.from_table_id == table.id]
    parents = [tables[id_] for id_ in leading if id_ in tables and leading.count(id_) == 1]
    dated = [(parent, time) for parent in parents if parent.noun[-1] in _EVENTS and (time := _own_time(parent))]
    if len(dated) == 1 and (not own or table.noun[0] == dated[0][0].noun[-1]):
        return f"{dated[0][0].name}.{dated[0][1].name}"
    return own.name if own else None


def _own_time(table: Surveyed) -> Field | None:
    def fitness(field: Field) -> tuple[bool, bool, bool]:
        is_named_after = field.words[0].startswith(singular(table.noun[0])[:4])
        return field.filled >= 0.9 * table.rows, is_named_after, not field.mentions(_RECORDED)

    times = [field for field in table.fields if field.column.is_time and field.words and not field.mentions(_NOT_WHEN)]
    return max(times, key=fitness, default=None)


def _is_a_figure(field: Field) -> bool:
    tests = (column_names.names_a_code, column_names.names_a_year, column_names.names_a_step, column_names.names_no_sum)
    is_an_id = field.mentions(vocabulary("id key code"))
    return field.column.is_number and bool(field.words) and not is_an_id and not any(test(field.name) for test in tests)
