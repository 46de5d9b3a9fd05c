"""Which passages a time phrase means."""

from datetime import datetime, timedelta

import numpy as np
from dateutil.relativedelta import relativedelta

from memoranda.memory.recall.passage_table import Catalog, Mask
from memoranda.memory.record.record import Transaction
from memoranda.memory.time_phrases.reading import TimeReading


def between(catalog: Catalog, since: datetime | None, until: datetime | None) -> Mask:
    """An undated passage is in no period."""
    time = catalog.times
    return np.asarray(
        (time >= (since.timestamp() if since else -np.inf)) & (time < (until.timestamp() if until else np.inf))
    )


def numbered_sessions(tx: Transaction, numbers: tuple[int, int], now: datetime, current: int | None) -> list[int]:
    """Keys of the sessions in a range. The current one, undated ones and those that only looked back don't count."""
    rows = tx.sessions.by_activity(now, current, -numbers[0] if max(numbers) < 0 else None)
    # "Last time" goes by when a session was last active, as one can be resumed; "the third" by when it began.
    order = rows[::-1] if numbers[0] < 0 else sorted(rows, key=lambda row: row[::-1])
    first, last = (number - 1 if number > 0 else len(order) + number for number in numbers)
    return [key for key, _ in order[max(first, 0) : max(last + 1, 0)]]


def boost(catalog: Catalog, reading: TimeReading) -> np.ndarray:
    """1 within the period, and fading over the weeks after it, since people report events afterwards."""
    time = catalog.times
    weight = np.zeros(len(catalog), dtype=np.float32)
    if np.isnan(time).all():
        return weight
    years = 0
    if reading.yearless and reading.since and reading.until:
        years = min(int((reading.until.timestamp() - np.nanmin(time)) / timedelta(days=365).total_seconds()), 20)
    for back in range(max(years, 0) + 1):
        since, until = (end and end - relativedelta(years=back) for end in (reading.since, reading.until))
        weight[between(catalog, since, until)] = 1
        if until:
            late = np.flatnonzero(between(catalog, until, until + timedelta(days=30)))
            days = (time[late] - until.timestamp()) / timedelta(days=1).total_seconds()
            weight[late] = np.maximum(weight[late], np.exp(-days / 10))
    return weight


def describe(reading: TimeReading) -> str | None:
    if reading.sessions:
        first, last = (_session_name(number) for number in reading.sessions)
        period = first if first == last else f"{first} to {last}"
    elif reading.since or reading.until:
        ends = (("from", reading.since), ("until", reading.until))
        period = " ".join(f"{word} {end:%a %d %b %Y %H:%M}" for word, end in ends if end)
    elif reading.occasion:
        period = f"the {reading.occasion} session on the topic"
    else:
        return None
    return f'"{reading.phrase}" is {period}' + ("" if reading.looks_back else " (preferred, not required)")


def _session_name(number: int) -> str:
    if number > 0:
        return f"session {number}"
    return "the latest session" if number == -1 else f"{-number} sessions ago"
