"""The times on a Takeout page, which are written for the account's language and zone."""

import re
from datetime import UTC, datetime, timedelta, timezone, tzinfo
from functools import lru_cache

from memoranda.memory.importers.dates import date_or_none, named_zone

_LONGEST = 80
_YEAR = re.compile(r"(?<!\d)\d{4}(?!\d)")
_CLOCK = re.compile(
    r"(?<![\d.])(\d\d?)(?:[:.]|[시時时] ?| h )(\d\d?)(?:[:.]|[분分] ?| min )(\d\d?)(?![\d.])(?:[초秒]| s\b)?"
)
_OFFSET = re.compile(r"(?:GMT|UTC) ?([+−-])(\d\d?)(?:[:.]?(\d\d))?")
_ABBREVIATION = re.compile(r"\[?(?<![^\s\d\[])(?![AP]M\b)([A-ZÀ-ÞČА-Я]{3,5}|[A-Z]T)\b\]?")
_FILLERS = re.compile(r"[\u200e\u200f]|\b(?:klo|kl\.|Uhr|pukul)(?= |$)")
_NUMERIC_DAY_FIRST = re.compile(r"(\d\d?)[./-] ?(\d\d?)[./-] ?(\d{4})\.?")
_CHINA = timezone(timedelta(hours=8))
_BUDDHIST_ERA = 543  # years ahead, in Thai


def is_timestamp(line: str) -> bool:
    return len(line.strip()) <= _LONGEST and bool(_YEAR.search(line) and _CLOCK.search(line))


def read_timestamp(line: str) -> datetime | None:
    if re.match(r"\s*\d{4}-\d\d-\d\dT", line):
        return date_or_none(line)
    text = " ".join(_FILLERS.sub("", line).split())
    clock = _CLOCK.search(text)
    if not clock:
        return None
    try:
        # Minutes and seconds are set aside, so that the records of one hour cost one slow look-up.
        text, zone = _cut_out_zone(text.replace(clock[0], f"{int(clock[1])}:00 "))
        hour = _read_hour(text)
        return hour and hour.replace(minute=int(clock[2]), second=int(clock[3]), tzinfo=zone).astimezone(UTC)
    except (ValueError, OverflowError):
        return None


def _cut_out_zone(text: str) -> tuple[str, tzinfo | None]:
    if match := _OFFSET.search(text):
        offset = timedelta(hours=int(match[2]), minutes=int(match[3] or 0))
        return text.replace(match[0], ""), timezone(offset if match[1] == "+" else -offset)
    if match := _ABBREVIATION.search(text):
        return text.replace(match[0], ""), _CHINA if match[1] == "CST" and "年" in text else named_zone(match[1])
    return text, None


@lru_cache(maxsize=100)
def _read_hour(text: str) -> datetime | None:
    import dateparser

    # Where Takeout writes the month as a number and the year last, the day comes first: English gets month names.
    text = _NUMERIC_DAY_FIRST.sub(r"\3-\2-\1", text)
    text = _YEAR.sub(lambda year: str(int(year[0]) - _BUDDHIST_ERA * (int(year[0]) > 2500)), text)
    order = {"DATE_ORDER": "YMD"} if _YEAR.match(text) else {}
    moment: datetime | None = dateparser.parse(
        text, settings={"PARSERS": ["absolute-time"], "STRICT_PARSING": True, "NORMALIZE": False, **order}
    )
    return moment
