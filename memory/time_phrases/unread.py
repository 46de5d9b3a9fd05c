"""Notices a time that the rules couldn't read, so that it is never ignored or guessed in silence."""

import re
from functools import cache

from memoranda.memory.time_phrases.languages import cldr, is_english
from memoranda.memory.time_phrases.mentions import TimeMention
from memoranda.memory.time_phrases.rules import JoinedWords, phrase
from memoranda.memory.time_phrases.vocabulary import FILLER, PUNCTUATION, WEEKDAYS
from memoranda.memory.time_phrases.words import Words
from memoranda.text.words import folded
from memoranda.text.words import words as words_of

# Languages whose times are recognised, though not read; and those that are read, for a word of theirs in English.
_OTHERS = "it nl pl tr sv da nb fi cs ro hu el uk ar fa he hi bn th vi id ko de fr es pt ru"
_FEASTS = r"easter|thanksgiving|passover|ramadan|eid|diwali|hanukkah|lent|pentecost|(?:the )?holidays"
_UNREAD = phrase(
    rf"(?:at|on|over|during|around|before|after|since|until|last) (?:{_FEASTS})|(?:\S+ ){{1,2}}ago|<prelast \S+"
    r"|before 字 (?:hour|day|week|month|year)"
    r"|(?:before|after|since|until) (?:i|we|my|our) (?!last |1th |session|talk|spoke|discuss|聊)\w+"
    r"|last (?:semester|term|season|sprint|decade)"
)


def unread_time(words: Words, *, about_us: bool) -> str:
    """The words, as typed, of a query in which no time was found. Empty if none looks like one."""
    line = JoinedWords(words.texts)
    if (about_us or "聊" in words.texts) and (match := _UNREAD.search(line.text)):
        first, last = line.span(match)
        return words.query[words[first].start : words[last - 1].end]
    if words.translated or (is_english(words.texts) and not about_us):
        return ""
    typed = words_of(folded(words.unquoted))
    for size in (3, 2, 1) if len(typed) > 1 else ():
        for place in range(len(typed) - size + 1):
            if (name := " ".join(typed[place : place + size])) in _other_names():
                return _other_names()[name]
    return next((name for name in _unspaced_times() if name in words.unquoted), "")


def hangs_on_an_event(mention: TimeMention, words: Words) -> str:
    """The words, as typed, of a phrase such as "the Tuesday before Easter", of which only a part was read."""
    if not (mention.period and mention.period.cycle and words.text(mention.end) in ("before", "after")):
        return ""
    for place in range(mention.end + 1, min(mention.end + 4, len(words))):
        if words.text(place) in PUNCTUATION:
            break
        if words.text(place) not in FILLER:
            return words.query[words[mention.start].start : words[place].end]
    return ""


def warning(typed: str) -> str:
    return f'"{typed}" looks like a time, but wasn\'t read as one. Give a date, or use `since` and `until`.'


@cache
def _other_names() -> dict[str, str]:
    """Weekdays and near days, from their folded words. Short ones are too often other words."""
    names = {}
    for data in map(cldr, _OTHERS.split()):
        past = [
            each for meaning, each in data["relative-type"].items() if re.match(r"[012] (day|week|month|year)", meaning)
        ]
        for name in [*(max(data[day], key=len) for day in WEEKDAYS), *(name for each in past for name in each)]:
            if len(folded(name)) >= (4 if name.isascii() else 2) and folded(name) not in FILLER:
                names[" ".join(words_of(folded(name)))] = name
    return names


@cache
def _unspaced_times() -> list[str]:
    return [name for name in _other_names().values() if re.match(r"[\u0e00-\u0e7f\uac00-\ud7af]", name)]
