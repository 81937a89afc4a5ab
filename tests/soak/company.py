"""A company whose every answer can be traced to its request, and whose every secret names who may see it."""

import re
from dataclasses import dataclass
from datetime import date, timedelta

REGIONS = ("north", "south", "east", "west")
MARKER = re.compile(r"zq(?:region|own|nobody)[a-z0-9]*", re.IGNORECASE)
FIGURE = re.compile(r"(?<![\w,.])7(\d\d),?(\d{3})(?!\w)")

_WORKSPACE = """\
sources:
  shop: {path: ./data}
agent: {model_seconds: 6, max_retries: 1}
queries: {seconds: 3}
grants:
  - {to: staff, tables: [orders], rows: "region IN :regions", masks: {card: redact}}
  - {to: staff, tables: [diaries], rows: "author IN :names"}
metrics:
  revenue: {table: orders, sql: sum(gross), time: ordered_on}
dimensions:
  tag: {table: orders, sql: tag}
people:
  admin@example.com: {role: admin}
"""


@dataclass(frozen=True)
class Person:
    number: int

    @property
    def name(self):
        return f"p{self.number}"

    @property
    def email(self):
        return f"{self.name}@example.com"

    @property
    def platform(self):
        return ("slack", "teams")[self.number % 2]

    @property
    def goes_ahead(self):
        """Whether their changes are made without a card to approve."""
        return self.number // 2 % 3 == 0

    @property
    def region(self):
        return REGIONS[self.number // 2 % len(REGIONS)]

    @property
    def markers(self):
        return frozenset({f"zqregion{self.region}", f"zqown{self.number}"})


def asker_of(case, people):
    return people[case % len(people)]


def figure_of(case):
    return 700_000 + case


def day_of(case):
    return date(2015, 1, 1) + timedelta(days=case)


def cases_in(text):
    return {int(thousands + rest) for thousands, rest in FIGURE.findall(text)}


def write_company(folder, people, cases):
    """Each case has a day of its own, with two orders in its asker's region and one in the next."""
    orders = ["ordered_on,region,tag,card,gross"]
    for case in range(cases):
        own = asker_of(case, people).region
        other = REGIONS[REGIONS.index(own) - 1]
        rows = [(own, f"zqregion{own}", figure_of(case) - 200_000), (own, "plain", 200_000)]
        for region, tag, gross in [*rows, (other, f"zqregion{other}", 100_000)]:
            orders.append(f"{day_of(case)},{region},{tag},zqnobodycard,{gross}")
    files = {
        "orders": orders,
        "diaries": ["author,entry", *(f"{person.name},zqown{person.number}" for person in people)],
        "salaries": ["team,pay", "zqnobodypay,1"],
    }
    (folder / "data").mkdir()
    for name, lines in files.items():
        (folder / "data" / f"{name}.csv").write_text("\n".join(lines))
    entry = (
        "  {0.email}: {{role: builder, groups: [staff], attributes: {{regions: [{0.region}], names: [{0.name}]}}}}\n"
    )
    return _WORKSPACE + "".join(map(entry.format, people))
