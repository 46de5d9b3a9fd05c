"""Reads the time that a query names, with no model. docs/recall.md lists the kinds and the languages."""

import re
from contextlib import suppress
from datetime import UTC, date, datetime

from memoranda.errors import InputError
from memoranda.memory.time_phrases.mentions import TimeMention, find_mentions
from memoranda.memory.time_phrases.periods import Period, day_of
from memoranda.memory.time_phrases.query import read_query
from memoranda.memory.time_phrases.reading import TimeReading
from memoranda.memory.time_phrases.vocabulary import BARE, FILLER, SPELLINGS
from memoranda.memory.time_phrases.words import Words

__all__ = ["TimeReading", "is_lookback", "read_period", "read_time"]

_AROUND_A_PERIOD = BARE | {"between", "of"}
# A turn past either limit says something, and most are, so they need no parsing.
_MOST_CHARACTERS = 300
_MOST_UNCOMMON_WORDS = 7
_PLAINLY_PAST = re.compile(r"yesterday|last|past|ago|[昨前上去]", re.IGNORECASE)
# Whether a turn looks back hardly depends on when it was said.
_ANY_MOMENT = datetime(2099, 12, 31, 23, tzinfo=UTC)


def read_time(query: str, now: datetime) -> TimeReading:
    """What time `query` names, and what else it asks. Days begin in the zone of `now`."""
    return read_query(query, now)[0]


def is_lookback(text: str) -> bool:
    """Whether a turn only asks what was discussed, and so holds nothing to remember."""
    if len(text) > _MOST_CHARACTERS:
        return False
    said = set(re.findall(r"[a-z]{3,}", text.lower()))
    foreign = len(said & FILLER) < 2  # then its words of asking count as uncommon too
    if sum(word not in SPELLINGS for word in said - FILLER) > _MOST_UNCOMMON_WORDS * (1 + foreign):
        return False
    reading, intent = read_query(text, _ANY_MOMENT)
    if not reading.looks_back or reading.topic or intent.asides > 1:
        return False
    # Within a conversation, "Friday?" is more often a proposal and "Last week." an answer.
    bare_question = _PLAINLY_PAST.search(reading.phrase) is not None and not text.rstrip().endswith(tuple(".!。！"))
    return intent.about_us or intent.requests or reading.sessions is not None or bare_question


def read_period(text: str, now: datetime) -> tuple[datetime, datetime]:
    """The start and the exclusive end of a date or calendar phrase. An ISO time is an instant, so it is both."""
    text = text.strip()
    with suppress(ValueError, OverflowError):
        day = date.fromisoformat(text)
        period = day_of(now, day.year, day.month, day.day)
        return period.since, period.until
    with suppress(ValueError):
        moment = datetime.fromisoformat(text)
        if "W" not in text and len(text) > len("2024-03-05"):
            moment = moment if moment.tzinfo else moment.replace(tzinfo=now.tzinfo)
            return moment, moment
    words = Words(text)
    if words.texts == ["now"]:
        return now, now
    match find_mentions(words, now):
        case [TimeMention(start, end, period=Period() as period)] if _AROUND_A_PERIOD.issuperset(
            words.texts[:start] + words.texts[end:]
        ):
            if period.warning:
                raise InputError(f"{text!r} could be day first or month first. Write it as YYYY-MM-DD.")
            return period.since, period.until
    raise InputError(
        f"Can't read {text[:60]!r} as a time. Use a date such as 2024-03-05, or a phrase such as 'last week'."
    )
