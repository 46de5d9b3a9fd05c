"""What a row in a table of time phrases is made of."""

import re
from collections.abc import Callable
from datetime import datetime
from enum import IntEnum
from itertools import accumulate
from typing import NamedTuple

from memoranda.memory.time_phrases.periods import Period

Match = re.Match[str]
Reader = Callable[[Match, datetime], Period]

COUNT = r"(?:a )?couple(?: of)?|(?:a )?few|several|\d{1,9}|a"
THROUGH = r"-|—|to|through|until|up to|up until|through to"


class Trust(IntEnum):
    """How much its surroundings must do before a phrase is taken for a time."""

    NEVER = 0  # "next Tuesday": matched only so that "Tuesday" isn't
    PART = 1  # "morning": only within a longer phrase, or in a pure look-back
    DOUBTFUL = 2  # "May", "the 5th", "3/14": after a preposition of time, and before no noun
    LIKELY = 3  # "May 3": after such a preposition, or before no noun
    VAGUE = 4  # "recently": a time, but too loose to filter a topic by
    SURE = 5


class DateRule(NamedTuple):
    pattern: re.Pattern[str]
    read: Reader
    trust: Trust


class JoinedWords:
    """Words joined for a pattern to search, with a space before and after each."""

    def __init__(self, words: list[str]) -> None:
        self.text = f" {' '.join(words)} "
        offsets = accumulate((len(word) + 1 for word in words), initial=0)
        self._places = {offset: place for place, offset in enumerate(offsets)}

    def span(self, match: Match) -> tuple[int, int]:
        """Which words a match of a `phrase` covers."""
        return self._places[match.start()], self._places[match.end()]


def phrase(pattern: str) -> re.Pattern[str]:
    """A pattern for whole words in JoinedWords."""
    return re.compile(rf" (?:{pattern})(?= )")


def count(text: str | None, *, few: int) -> int:
    if text is None or text == "a":
        return 1
    if text.isdecimal():
        return int(text)
    return 2 if "couple" in text else few
