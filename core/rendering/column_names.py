"""What a column's name says about it. Of free SQL, that and its values are all there is to go by."""

import re

_WORD = re.compile(r"[A-Z]{2,}s?(?![a-z])|[A-Z]?[^\W\dA-Z_]+|[A-Z]|\d+")
_CALL = re.compile(r"(\w+)\((DISTINCT )?(?:\w+\.)?([\w ]*)\)")
_WRAPPER = re.compile(r"(?:round|coalesce|CAST)\((.+?)(?:, [\d.]+| AS [A-Z]+(?:\([\d, ]+\))?)?\)")
_DATE_PART = re.compile(r"(?:(?:main\.)?date_(?:trunc|part)\(')?(year|quarter|month|week|day|hour)(?:',|\().*", re.I)
_SPELLED_OUT = {"avg": "average", "num": "number of"}
_ENDING_IN_ID = re.compile(r"(paid|valid|bid|grid|void|liquid|hybrid|fluid|solid|rapid|covid|android|^aid|^mid)$")
_FUNCTIONS = {"sum": "total", "avg": "average", "min": "minimum", "max": "maximum", "count": "count of"}
_AMOUNTS = {"count", "sum", "total", "avg", "average", "mean", "median", "num", "n", "distinct", "unique", "per"}
_RELATIVE = {"this", "last", "next", "prev", "previous", "prior"}
_CODES = {"key", "code", "zip", "zipcode", "postcode", "phone", "fax", "sku", "ean", "isbn", "upc", "pk"}
_SERIALS = {"number", "no", "nr"}
_STEPS = {"quarter", "month", "week", "day", "weekday", "dow", "isodow", "dayofweek", "hour", "rank", "bucket", "bin"}
_COORDINATES = {"lat", "latitude", "lon", "lng", "longitude"}
_NOT_SUMS = {
    "avg",
    "average",
    "mean",
    "median",
    "min",
    "max",
    "minimum",
    "maximum",
    "rate",
    "ratio",
    "per",
    "distinct",
    "unique",
}


def words(name: str) -> list[str]:
    return [word.lower() for word in _WORD.findall(name)]


def label(name: str) -> str:
    """As it reads inside a sentence: BillingCountry is "billing country", and sum(Total) is "total"."""
    bare = name.replace('"', "")
    if part := _DATE_PART.fullmatch(bare):
        return part[1].lower()
    if wrapper := _WRAPPER.fullmatch(bare):
        return label(wrapper[1])
    if call := _CALL.fullmatch(bare):
        function, distinct, argument = call.groups()
        if function == "count_star":
            return "count"
        lead, subject = _FUNCTIONS.get(function, f"{function} of"), label(argument)
        return subject if subject.startswith(lead) else f"{lead} {'distinct ' * bool(distinct)}{subject}"
    if not re.fullmatch(r"[\w ]+", name):
        return name
    parts = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).replace("_", " ").split()
    parts = [word.lower() if word.istitle() and word.isalpha() else word for word in parts]
    if len(parts) > 1 and parts[1] != "of":
        parts[0] = _SPELLED_OUT.get(parts[0], parts[0])
    return " ".join(parts) or name


def is_plural(phrase: str) -> bool:
    subject = re.split(r" (?:per|of|by|in|for|with) ", phrase)[0]
    return re.search(r"[a-z](?<![sui])s$", subject) is not None


def names_a_code(name: str) -> bool:
    found = _plain_words(name)
    if not found:
        return False
    is_an_id = found[0] == "id" or (found[-1].endswith("id") and not _ENDING_IN_ID.search(found[-1]))
    return is_an_id or found[-1] in _CODES or (len(found) > 1 and found[-1] in _SERIALS)


def names_a_year(name: str) -> bool:
    return not {"year", "yr", "y", "fy", "cohort"}.isdisjoint(_plain_words(name))


def names_a_step(name: str) -> bool:
    """A month number, an hour, a rank: numbers that put rows in order and measure nothing."""
    found = _plain_words(name)
    return bool(found) and (found[-1] in _STEPS or (not _STEPS.isdisjoint(found) and _is_part_of_a_date(found)))


def names_a_coordinate(name: str) -> bool:
    return not _COORDINATES.isdisjoint(words(name))


def names_no_sum(name: str) -> bool:
    return not _NOT_SUMS.isdisjoint(words(name))


def _is_part_of_a_date(found: list[str]) -> bool:
    return "part" in found or "(" in found or found[-1] in _SERIALS or found[-2:] == ["of", "year"]


def _plain_words(name: str) -> list[str]:
    """Nothing for count(CustomerId) or orders_last_year, which are amounts whatever else they mention."""
    found = words(name)
    if not (_AMOUNTS | _RELATIVE).isdisjoint(found):
        return []
    return ["(", *found] if "(" in name else found
