"""What the sample company sells, where, and who works there. All of it is made up."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Product:
    name: str
    category: str
    cents: int
    popularity: float


@dataclass(frozen=True)
class Market:
    country: str
    region: str
    share: float
    postal_digits: int


FAULTY_PRODUCT = Product("Stormline Tent", "Shelter", 429_00, 11)
PRODUCTS = (
    FAULTY_PRODUCT,
    Product("Meadow Family Tent", "Shelter", 549_00, 2),
    Product("Ultralight Tarp", "Shelter", 119_00, 3),
    Product("Canopy Hammock", "Shelter", 79_00, 4),
    Product("Down Sleeping Bag", "Sleep", 289_00, 5),
    Product("Summer Quilt", "Sleep", 159_00, 3),
    Product("Air Mat", "Sleep", 109_00, 5),
    Product("Camp Pillow", "Sleep", 29_00, 4),
    Product("Expedition Pack", "Backpacks", 279_00, 3),
    Product("Weekender Pack", "Backpacks", 169_00, 5),
    Product("Summit Daypack", "Backpacks", 89_00, 8),
    Product("Ridge Boots", "Footwear", 199_00, 7),
    Product("Trail Runners", "Footwear", 139_00, 8),
    Product("River Sandals", "Footwear", 69_00, 4),
    Product("Rain Shell", "Clothing", 229_00, 7),
    Product("Alpine Parka", "Clothing", 319_00, 4),
    Product("Fleece Pullover", "Clothing", 84_50, 7),
    Product("Merino Socks", "Clothing", 22_50, 10),
    Product("Pocket Stove", "Cooking", 64_95, 5),
    Product("Titanium Pot", "Cooking", 49_95, 4),
    Product("Water Filter", "Cooking", 44_95, 5),
    Product("Beacon Headlamp", "Accessories", 39_95, 8),
    Product("Trekking Poles", "Accessories", 99_00, 5),
    Product("Steel Bottle", "Accessories", 27_95, 9),
)

MARKETS = (
    Market("United States", "AMER", 31, 5),
    Market("Mexico", "AMER", 6, 5),
    Market("Brazil", "AMER", 6, 8),
    Market("Germany", "EMEA", 14, 5),
    Market("France", "EMEA", 9, 5),
    Market("Spain", "EMEA", 5, 5),
    Market("Italy", "EMEA", 5, 5),
    Market("Norway", "EMEA", 4, 4),
    Market("Japan", "APAC", 8, 7),
    Market("Australia", "APAC", 8, 4),
    Market("New Zealand", "APAC", 4, 4),
)

SEGMENTS = {"Consumer": 82, "Club": 8, "Outfitter": 6, "School": 4}
REFUND_REASONS = ("Changed mind", "Arrived late", "Damaged in transit", "Not as described")

MONTHLY_DEMAND = (0.74, 0.76, 0.88, 1.0, 1.14, 1.24, 1.22, 1.08, 0.92, 0.86, 1.08, 1.16)
WEEKDAY_DEMAND = (1.06, 0.98, 0.95, 0.93, 0.88, 1.02, 1.18)

# Team, role, headcount, yearly salary in dollars.
STAFF = (
    ("Leadership", "Chief executive", 1, 165_000),
    ("Finance", "Controller", 1, 104_000),
    ("Finance", "Data analyst", 1, 82_000),
    ("Engineering", "Software engineer", 2, 118_000),
    ("Marketing", "Marketing lead", 1, 96_000),
    ("Sales", "Regional manager", 3, 88_000),
    ("Sales", "Shop assistant", 3, 39_000),
    ("Operations", "Buyer", 1, 71_000),
    ("Operations", "Warehouse associate", 3, 43_000),
    ("Support", "Support agent", 2, 47_000),
)
