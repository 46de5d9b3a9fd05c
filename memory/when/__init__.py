"""Reads the time that a query names, in English or Chinese, with no model. docs/time-phrases.md lists the kinds."""

from contextlib import suppress
from datetime import UTC, date, datetime

from memoranda.errors import InputError
from memoranda.memory.when.mentions import find_mentions
from memoranda.memory.when.periods import day_of
from memoranda.memory.when.query import read_query
from memoranda.memory.when.reading import Reading
from memoranda.memory.when.vocabulary import BARE
from memoranda.memory.when.words import split_words

__all__ = ["Reading", "is_lookback", "read_period", "read_time"]

_LONGEST_LOOKBACK = 300  # characters
# Whether a turn looks back hardly depends on when it was said.
_ANY_MOMENT = datetime(2099, 12, 31, 23, tzinfo=UTC)


def read_time(query: str, now: datetime) -> Reading:
    """What time `query` names, and what else it asks. Days begin in the zone of `now`."""
    return read_query(query, now)[0]


def is_lookback(text: str) -> bool:
    """Whether a turn only asks what was discussed, and so holds nothing to remember."""
    if len(text) > _LONGEST_LOOKBACK:
        return False
    reading, intent = read_query(text, _ANY_MOMENT)
    if not reading.looks_back or reading.topic or intent.asides > 1:
        return False
    # Within a conversation, a bare "Tuesday" is more often an answer than a question.
    return intent.about_us or intent.requests or reading.sessions is not None or text.rstrip().endswith(("?", "？"))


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
    words = split_words(text)
    if [word.text for word in words] == ["now"]:
        return now, now
    match find_mentions(words, now):
        case [found] if found.period and all(
            word.text in BARE or word.text == "between" for word in words[: found.start] + words[found.end :]
        ):
            if found.period.warning and "/" in text or "." in text and found.period.warning:
                raise InputError(f"{text!r} could be day first or month first. Write it as YYYY-MM-DD.")
            return found.period.since, found.period.until
    raise InputError(
        f"Can't read {text[:60]!r} as a time. Use a date such as 2024-03-05, or a phrase such as 'last week'."
    )
