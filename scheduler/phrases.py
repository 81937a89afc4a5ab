"""Reads "every Monday at 9" as cron. What it cannot read in exactly one way, it leaves to the model."""

import re
from functools import cache
from zoneinfo import available_timezones

from core.errors import NotUnderstood
from core.workspace.view import View
from scheduler.slots import Timing

_DAYS = ("sunday", "monday", "tuesday", "wednesday", "thursday", "friday", "saturday")
_DAY = "|".join(f"{name}s?|{name[:3]}" for name in _DAYS)
_ORDINAL = r"(?P<day>\d{1,2}(?:st|nd|rd|th)|first|last)(?: day)?"
_TIME = re.compile(
    r"(?P<days>.+?)(?:,? at (?P<time>noon|midnight|(?P<hour>\d{1,2})(?:[:.](?P<minute>\d\d))? ?(?P<half>am|pm)?))?"
    r"(?:,? (?:in )?(?P<zone>utc|\w+(?:/[\w+-]+)+|(?<=[\dmnt] )[a-z]+(?: [a-z]+)?(?= time$))(?: time)?)?"
)
_CRON = re.compile(r"(?:on |with )?cron [\"“`]?(?P<cron>\S+(?: [^\s\"”`]+){4})[\"”`]?(?: (?:in )?(?P<zone>\S+))?")
_USUAL_HOUR = 9
_NO_CITY = re.compile(r"^(?:Etc|Canada|Chile|Brazil|Mexico)/|/(?:North|South|West|Center)$")


def timing_for(view: View, words: str, before: Timing | None) -> Timing:
    """Without a zone of its own, it keeps the one it had, or else takes the workspace's."""
    timing = read_timing(words, before.zone if before else view.options.timezone, view.calendar.week_starts)
    if not timing:
        raise NotUnderstood(f"I cannot read “{words}” as a timetable. Try “every Monday at 9” or “cron 0 9 * * 1”.")
    timing.check(view.calendar.now)
    return timing


def read_timing(text: str, zone: str, week_starts: int) -> Timing | None:
    """`week_starts` is 0 for Monday."""
    text = " ".join(text.lower().strip(" ,").split())
    if found := _CRON.fullmatch(text):
        cron: str | None = found["cron"]
    elif found := _TIME.fullmatch(text):
        cron = _cron(found, week_starts)
    if not found or not cron:
        return None
    named = _zones().get(found["zone"].replace(" ", "_")) if found["zone"] else zone
    return Timing(cron, named) if named else None


def _cron(found: re.Match[str], week_starts: int) -> str | None:
    days = re.sub(r"\beach\b", "every", found["days"])
    if not found["time"]:
        if days in ("hourly", "every hour"):
            return "0 * * * *"
        if every := re.fullmatch(r"every (\d{1,2}) (minute|hour)s", days):
            count, within = int(every[1]), 60 if every[2] == "minute" else 24
            even = 0 < count < within and within % count == 0  # cron starts counting afresh each hour and each day
            return None if not even else f"*/{count} * * * *" if within == 60 else f"0 */{count} * * *"
    time, date = _time(found), _date(days, week_starts)
    return f"{time} {date}" if time and date else None


def _time(found: re.Match[str]) -> str | None:
    if not found["hour"]:
        return f"0 {({'noon': 12, 'midnight': 0}).get(found['time'], _USUAL_HOUR)}"
    hour, minute = int(found["hour"]), int(found["minute"] or 0)
    if hour > (12 if found["half"] else 23) or minute > 59:
        return None
    return f"{minute} {hour % 12 + 12 * (found['half'] == 'pm') if found['half'] else hour}"


def _date(days: str, week_starts: int) -> str | None:
    usual = {
        "daily|every day|every morning": "* * *",
        "every (?:weekday|working day|business day)|on weekdays": "* * 1-5",
        "weekly|every week": f"* * {(week_starts + 1) % 7}",
        "monthly|every month": "1 * *",
        "quarterly|every quarter": "1 1,4,7,10 *",
    }
    if date := next((date for pattern, date in usual.items() if re.fullmatch(pattern, days)), None):
        return date
    if found := re.fullmatch(
        rf"(?:every week on|weekly on|every|on) ((?:{_DAY})(?:(?:, | and |, and )(?:{_DAY}))*)(?: morning)?", days
    ):
        return "* * " + ",".join(str(n) for n, name in enumerate(_DAYS) if re.search(rf"\b{name[:3]}", found[1]))
    for pattern in (
        rf"(?:on the |every ){_ORDINAL} of (?:every|the) month",
        rf"(?:every month|monthly) on the {_ORDINAL}",
    ):
        if found := re.fullmatch(pattern, days):
            return f"{({'first': '1', 'last': 'L'}).get(found['day'], found['day'][:-2])} * *"
    return None


@cache
def _zones() -> dict[str, str]:
    """By their names and by their cities', in small letters."""
    names = sorted(available_timezones(), reverse=True)
    cities = {name.rpartition("/")[2].lower(): name for name in names if "/" in name and not _NO_CITY.search(name)}
    return cities | {name.lower(): name for name in names}
