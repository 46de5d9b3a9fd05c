"""How a query's time phrase was understood."""

from dataclasses import dataclass
from datetime import datetime
from typing import Literal


@dataclass(frozen=True)
class TimeReading:
    # What is left to search for. Empty for a pure look-back; the whole query when it names no time.
    topic: str
    # The words that named the time. Empty when there were none.
    phrase: str = ""
    # The query asks what was said at that time, so the time filters. In a factual question it only boosts.
    looks_back: bool = False
    since: datetime | None = None  # inclusive
    until: datetime | None = None  # exclusive
    # An inclusive range of sessions, earlier one first: 1 is the first ever, -1 the latest.
    sessions: tuple[int, int] | None = None
    # "The last time we talked about glazes": of the sessions on the topic, this one.
    occasion: Literal["first", "last"] | None = None
    # The date had no year, so its latest past occurrence was taken. A boost applies to every year.
    yearless: bool = False
    # What the user should know about the reading: a date that can be read two ways, or one that doesn't exist.
    warning: str = ""
