"""Finds the time phrases in a query, and builds long ones from short: "since early March last year"."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from datetime import datetime
from functools import partial

from memoranda.memory.time_phrases import calendar_phrases, session_phrases
from memoranda.memory.time_phrases.periods import BEGINNING, END, TICK, Period, shift, whole
from memoranda.memory.time_phrases.rules import COUNT, THROUGH, JoinedWords, Trust, count
from memoranda.memory.time_phrases.session_phrases import Sessions
from memoranda.memory.time_phrases.words import Words


@dataclass(frozen=True)
class TimeMention:
    """Words `start` up to `end` name a period or sessions. With neither, they name a date that doesn't exist."""

    start: int
    end: int
    trust: Trust
    period: Period | None = None
    sessions: Sessions | None = None
    # Reads a name that comes round again as seen from another moment: the Tuesday of some other week.
    seen_from: Callable[[datetime], Period] | None = None


def _lead(pattern: str) -> re.Pattern[str]:
    return re.compile(rf" (?:{pattern})$")


_PORTION = _lead(
    r"(?:the )?(?:(?P<early>early|beginning of|start of)|(?P<mid>mid|middle of)|(?P<late>late|end of)"
    r"|(?P<half>1th|2th) half of|(?P<week>[1-4]th|last|final) week (?:of|in))(?: -| in)?"
)
# Where the middle and the end of a unit begin.
_THIRDS = {"week": (2, 4, "day"), "month": (10, 20, "day"), "year": (4, 8, "month")}
_OFFSET = _lead(rf"(?:the|(?P<count>{COUNT})) (?P<unit>day|week|month|year)s? (?P<side>before|after|of)")
_BOUND = _lead(
    r"(?P<since>(?:ever )?since|starting(?: from| on| in)?|on or after)|(?P<after>after)"
    r"|(?P<before>before|prior to|earlier than)|(?P<until>(?:up )?until|on or before"
    r"|(?<!g[eo]t )(?<!we )(?<! i )(?<!you )(?<!been )up (?:to|through))"  # not "what were we up to yesterday"
)
_ONWARDS = re.compile(rf"(?P<since>onwards?|forward|(?:{THROUGH}|and) (?:now|date)|on(?= [?.,]|$))\b")
_CHINESE_BOUNDS = {"以来": "since", "以后": "after", "以前": "before", "为止": "until"}
_WITHIN = re.compile(r"|,|of|in|on|at|around|at about|at around|'s|during")
_SPAN = re.compile(rf"(?:{THROUGH}|and|or)(?: on| in)?")


def find_mentions(words: Words, now: datetime) -> list[TimeMention]:
    """In order, without overlaps. Their trust has not yet been weighed against the words around them."""
    texts = words.texts
    found = _longest(list(_matches(texts, now)))
    found = _extend(found, texts, _portion)
    found = _merge(found, texts, _nest)
    found = _merge(found, texts, _span)
    found = [_not_today(mention, texts, now) for mention in found]
    return _extend(_extend(found, texts, _offset), texts, _bound)


def _matches(texts: list[str], now: datetime) -> Iterator[TimeMention]:
    line = JoinedWords(texts)
    for pattern, read_sessions in session_phrases.RULES:
        for match in pattern.finditer(line.text):
            if all(named := read_sessions(match)):  # there is no session 0
                yield TimeMention(*line.span(match), Trust.SURE, sessions=named)
    for pattern, read, trust in calendar_phrases.RULES:
        for match in pattern.finditer(line.text):
            mention = TimeMention(*line.span(match), trust)
            try:
                yield replace(mention, period=read(match, now), seen_from=partial(read, match))
            except (ValueError, OverflowError):
                yield mention


def _longest(mentions: list[TimeMention]) -> list[TimeMention]:
    taken: set[int] = set()
    kept = []
    # "Chat" is a verb too, so in "did we chat 3 days ago" the date comes before session 3.
    for mention in sorted(mentions, key=lambda m: (m.start - m.end, m.sessions is not None, m.start)):
        if taken.isdisjoint(places := range(mention.start, mention.end)):
            taken.update(places)
            kept.append(mention)
    return sorted((mention for mention in kept if mention.trust), key=lambda mention: mention.start)


def _extend(
    mentions: list[TimeMention], texts: list[str], grow: Callable[[TimeMention, list[str]], TimeMention]
) -> list[TimeMention]:
    kept: list[TimeMention] = []
    for mention in mentions:
        try:
            grown = grow(mention, texts)
        except (ValueError, OverflowError):
            grown = TimeMention(mention.start, mention.end, mention.trust)
        while kept and kept[-1].end > grown.start:  # "the last week" of "the last week in May"
            kept.pop()
        kept.append(grown)
    return kept


def _merge(
    mentions: list[TimeMention], texts: list[str], join: Callable[[TimeMention, str, TimeMention], TimeMention | None]
) -> list[TimeMention]:
    kept: list[TimeMention] = []
    for mention in mentions:
        joined = None
        # No real phrase is longer, and the limit keeps a long list of dates from costing more than its length.
        if kept and mention.end - kept[-1].start <= 24:
            try:
                joined = join(kept[-1], " ".join(texts[kept[-1].end : mention.start]), mention)
            except (ValueError, OverflowError):
                joined = TimeMention(kept[-1].start, mention.end, mention.trust)
        if joined:
            kept[-1] = joined
        else:
            kept.append(mention)
    return kept


def _led_by(pattern: re.Pattern[str], mention: TimeMention, texts: list[str]) -> tuple[re.Match[str] | None, int]:
    """The match of the words just before a mention, and where they start."""
    match = pattern.search(" " + " ".join(texts[max(0, mention.start - 5) : mention.start]))
    return match, mention.start - (match[0].count(" ") if match else 0)


def _portion(mention: TimeMention, texts: list[str]) -> TimeMention:
    """Early March, the end of last year, the first week of May."""
    match, start = _led_by(_PORTION, mention, texts)
    period, seen_from = mention.period, mention.seen_from
    if not (match and period and seen_from and period.unit in _THIRDS):
        return mention
    return TimeMention(start, mention.end, Trust.SURE, _cut(period, match), None, lambda at: _cut(seen_from(at), match))


def _cut(period: Period, match: re.Match[str]) -> Period:
    middle, late, unit = _THIRDS[period.unit]
    if match["week"] in ("last", "final"):
        return Period(shift(period.until, -1, "week"), period.until, cycle=period.cycle)
    if match["week"]:
        since = shift(period.since, int(match["week"][0]) - 1, "week")
        return Period(since, shift(since, 1, "week"), cycle=period.cycle)
    inner = [(middle + late) // 2] if match["half"] else [middle, late]
    edges = [period.since, *(shift(period.since, offset, unit) for offset in inner), period.until]
    place = int(match["half"][0]) - 1 if match["half"] else 0 if match["early"] else 1 if match["mid"] else 2
    return Period(edges[place], edges[place + 1], cycle=period.cycle)


def _nest(left: TimeMention, between: str, right: TimeMention) -> TimeMention | None:
    """Tuesday last week, yesterday afternoon, the 5th of last month, the Sunday before 3 May."""
    if not (left.period and right.period):
        return None
    trust = max(left.trust, right.trust, Trust.LIKELY)
    if between in ("before", "after") and left.period.cycle == "week" and left.seen_from:
        moment = right.period.since if between == "before" else shift(right.period.until, 1, "week")
        return TimeMention(left.start, right.end, trust, replace(left.seen_from(moment - TICK), cycle=""))
    if not _WITHIN.fullmatch(between):
        return None
    for inner, outer in ((left, right), (right, left)):
        assert inner.period and outer.period
        if inner.period.cycle and inner.period.cycle == outer.period.unit and inner.seen_from and outer.seen_from:
            seen_from = partial(_inside_of, inner.seen_from, outer.seen_from)
            return TimeMention(left.start, right.end, trust, _inside(inner.seen_from, outer.period), None, seen_from)
    if left.period.cycle == "week" and right.period.unit == "day":  # "Tuesday, 3 March" says the day twice
        return replace(right, start=left.start, trust=trust)
    return None


def _inside(inner: Callable[[datetime], Period], outer: Period) -> Period:
    period = inner(outer.until - TICK)
    if period.since < outer.since:
        raise ValueError("no such day in that period")
    return replace(period, cycle=outer.cycle, warning=period.warning or outer.warning)


def _inside_of(inner: Callable[[datetime], Period], outer: Callable[[datetime], Period], at: datetime) -> Period:
    return _inside(inner, outer(at))


def _span(left: TimeMention, between: str, right: TimeMention) -> TimeMention | None:
    """An end that lacks its year, month or week takes it from the other: 28 December to 3 January 2024."""
    if not _SPAN.fullmatch(between):
        return None
    if left.sessions and right.sessions:
        ends = sorted(left.sessions + right.sessions, key=lambda number: (number < 0, number))
        return TimeMention(left.start, right.end, Trust.SURE, sessions=(ends[0], ends[-1]))
    if left.sessions or right.sessions:
        return None
    first, last = left.period, right.period
    if not (first and last):
        return TimeMention(left.start, right.end, max(left.trust, right.trust))
    cycles = ["day", "week", "month", "year", ""]
    if cycles.index(first.cycle) < cycles.index(last.cycle) and left.seen_from:
        first = left.seen_from(last.until - TICK)
    elif last.cycle and right.seen_from:
        later = right.seen_from(shift(first.since, 1, last.cycle) - TICK)
        listed = between.startswith(("and", "or")) and later.since - first.since > abs(first.since - last.since)
        last = last if listed and first.cycle else later  # "Tuesday and Monday" needn't be in order
    cycle = "year" if left.period and right.period and left.period.cycle == right.period.cycle == "year" else ""
    period = Period(
        min(first.since, last.since), max(first.until, last.until), "", cycle, first.warning or last.warning
    )
    return TimeMention(left.start, right.end, max(left.trust, right.trust), period)


def _not_today(mention: TimeMention, texts: list[str], now: datetime) -> TimeMention:
    """Someone who says "on Tuesday" on a Tuesday means the one before."""
    period = mention.period
    if not (period and mention.seen_from and period.cycle == "week" and period.since.date() == now.date()):
        return mention
    if {"this", "weekend"} & set(texts[mention.start : mention.end]):
        return mention
    return replace(mention, period=mention.seen_from(shift(now, -1, "day")))


def _offset(mention: TimeMention, texts: list[str]) -> TimeMention:
    """The week of 3 March, two days before that date."""
    match, start = _led_by(_OFFSET, mention, texts)
    period = mention.period
    if not (match and period):
        return mention
    unit, number = match["unit"], count(match["count"], few=3)
    if match["side"] == "of":
        if period.unit != "day" or match["count"]:
            return mention
        moved = whole(unit, period.since)
    elif match["side"] == "before":
        moved = Period(shift(period.since, -number, unit), shift(period.since, 1 - number, unit))
    else:
        moved = Period(shift(period.until, number - 1, unit), shift(period.until, number, unit))
    return TimeMention(start, mention.end, mention.trust, replace(moved, warning=period.warning))


def _bound(mention: TimeMention, texts: list[str]) -> TimeMention:
    """Since and until take in the time that they name; after and before leave it out."""
    match, start = _led_by(_BOUND, mention, texts)
    side, end = match and match.lastgroup, mention.end
    following = texts[end : end + 3]
    if following and following[0] in _CHINESE_BOUNDS:
        side, end = _CHINESE_BOUNDS[following[0]], end + 1
    elif (onwards := _ONWARDS.match(" ".join(following))) and (onwards[0] != "on" or texts[start - 1] == "from"):
        side, end = "since", end + len(onwards[0].split())
    if not side:
        return mention
    if mention.sessions:
        first, last = mention.sessions
        # Nothing lies before the first session or after the latest, so the range stops there.
        named = {"since": (first, -1), "after": (last + 1 or -1, -1), "before": (1, first - 1 or 1), "until": (1, last)}
        return TimeMention(start, end, mention.trust, sessions=named[side])
    if not (period := mention.period):
        return mention
    close = period.since if period.unit == "hour" or texts[mention.start] == "noon" else period.until
    since, until = {
        "since": (period.since, END),
        "after": (close, END),
        "before": (BEGINNING, period.since),
        "until": (BEGINNING, close),
    }[side]
    return TimeMention(start, end, mention.trust, Period(since, until, warning=period.warning))
