"""Tells times from look-alikes, and picks the one phrase of a query that says when."""

import re
from datetime import datetime

from memoranda.memory.time_phrases.intent import TIME, read_intent
from memoranda.memory.time_phrases.mentions import TimeMention
from memoranda.memory.time_phrases.rules import Trust
from memoranda.memory.time_phrases.vocabulary import FILLER, GRAMMAR, MONTHS, PUNCTUATION, WEEKDAYS, QueryWord, word_set
from memoranda.memory.time_phrases.words import Words

PREPOSITIONS = word_set("in on at during over throughout from between around by within toward towards near")

# As typed, these are more often names or common words than times.
_LOOK_ALIKE = re.compile(r"march|(?i:april|may|june|august|jan|mar|sep|dec|mon|wed|sat|sun)")
_OPENS_A_TIME = word_set("since after before until up prior starting ever last this")
_FOLLOWS_A_TIME = PUNCTUATION | word_set("""about again and at but did do had have how i in on or please regarding re so
    that the then was we were what when where which who you""")
_TAKES_A_PERSON = word_set("about tell told ask asked to with of for from and")
_ASKS = word_set("what which when where we recap summarize summarise 聊")
_PROPER = frozenset([*MONTHS, *WEEKDAYS])
_MEDIA = word_set("song film movie book novel album show magazine called named titled")
_REACH = 12  # words on each side of a phrase that can belong to its clause


def choose(mentions: list[TimeMention], words: Words, now: datetime) -> TimeMention | None:
    credible = [m for m in mentions if _is_credible(m, words) and not _is_small_talk(m, words, now)]
    if not credible and len(mentions) == 1 and _is_all_that_is_asked(mentions[0], words):
        return mentions[0]

    def merit(mention: TimeMention) -> tuple[bool, ...]:
        return (
            not is_in_topic(mention, words),
            not _ASKS.isdisjoint(_clause(mention, words)),
            mention.trust != Trust.VAGUE,
            mention.period is not None,
            any(text[0].isdecimal() for text in words.texts[mention.start : mention.end]),
        )

    return max(credible, key=merit, default=None)


def is_name(mention: TimeMention, words: Words) -> bool:
    """As in "USA Today", "the Sunday Times" and "the song Yesterday". Capitals tell, unless every word has one."""
    if words.translated or words.query.istitle() or words.query.isupper():
        return False
    first, last = mention.start + (words.text(mention.start) == "the"), mention.end - 1
    if not all(words.typed(place)[0].isupper() or words.text(place) in GRAMMAR for place in range(first, last + 1)):
        return False
    if not (words.typed(first)[0].isupper() and words.typed(last)[0].isupper()):
        return False
    before, after = words.text(first - 1), words.text(last + 1)
    if words.typed(last + 1).istitle() and after not in GRAMMAR and before in ("the", "about", "of"):
        return True
    if _PROPER.issuperset(words.texts[first : last + 1]):  # a capital says nothing: "what did I tell Anna Monday"
        return _opens_a_name(first, last, words) or _ends_a_name(first, words)
    return before not in PUNCTUATION and (before == "about" or before in _MEDIA or _is_capital(words, first - 1))


def _opens_a_name(first: int, last: int, words: Words) -> bool:
    """March of Dimes, the March for Science. But not "in March for Anna"."""
    link, following = words.text(last + 1), last + 2 + (words.text(last + 2) == "the")
    linked = link == "of" or (link in ("for", "on", "against") and words.text(first - 1) == "the")
    return linked and _is_capital(words, following) and words.text(following) not in _PROPER


def _ends_a_name(first: int, words: Words) -> bool:
    """The Long March, the Ides of March, about Black Friday."""
    if words.text(first - 1) == "of":
        return _is_capital(words, first - 2) and words.text(first - 3) == "the"
    leads = ("about", "the", "for") if words.text(first) in MONTHS else ("about",)
    return words.typed(first - 1).istitle() and _is_capital(words, first - 1) and words.text(first - 2) in leads


def _is_capital(words: Words, place: int) -> bool:
    return words.typed(place)[:1].isupper() and words.text(place) not in FILLER


def is_in_topic(mention: TimeMention, words: Words) -> bool:
    """As in "the March 3 deadline", "yesterday's match" and "my plans for Friday"."""
    before, after = words.text(mention.start - 1), words.text(mention.end)
    if mention.sessions or _is_chinese(mention, words):
        return False
    if after == "'s":
        return words.text(mention.end + 1) not in FILLER
    if before in ("for", "of"):
        return words.text(mention.start - 2) not in FILLER
    return before in ("the", "my", "our", "about") and after not in FILLER


def _is_chinese(mention: TimeMention, words: Words) -> bool:
    return words.typed(mention.end - 1)[-1] >= "\u3400"


def _clause(mention: TimeMention, words: Words) -> list[str]:
    """The other words between the nearest punctuation marks."""
    found = []
    for places in range(mention.start - 1, mention.start - _REACH, -1), range(mention.end, mention.end + _REACH):
        for place in places:
            if words.text(place) in PUNCTUATION:
                break
            found.append(words.text(place))
    return found


def _is_credible(mention: TimeMention, words: Words) -> bool:
    before, after = words.text(mention.start - 1), words.text(mention.end)
    named = words.texts[mention.start : mention.end]
    offset = words[mention.start].start
    in_identifier = re.fullmatch(r"[a-zA-Z0-9]-", words.query[max(0, offset - 2) : offset])  # gpt-4o-2024-08-06
    if mention.trust == Trust.PART or before == "not" or in_identifier:
        return False
    if _is_chinese(mention, words):  # 5号 is also "number 5", when a noun follows
        return mention.trust > Trust.DOUBTFUL or after != "字" or words.typed(mention.end - 1)[-1] not in "号號日"
    led = before in PREPOSITIONS or named[0] in _OPENS_A_TIME
    look_alike = any(_LOOK_ALIKE.fullmatch(words.typed(place)) for place in range(mention.start, mention.end))
    if mention.trust > Trust.LIKELY or (mention.trust == Trust.LIKELY and not look_alike):
        return True
    if mention.trust == Trust.LIKELY and any(text[0].isdecimal() for text in named):  # but not "march 5 miles"
        return led or after in FILLER or any(re.fullmatch(r"\d+th|\d{4}", text) for text in named)
    is_long = mention.period is not None and mention.period.unit in ("month", "year")
    if is_long and len(named) == 1 and before not in ("in", "during", "throughout"):  # "a gift from May"
        return False
    in_month = before == "in" and look_alike and words.typed(mention.start).istitle() and after != "'s"
    return in_month or (led and after in _FOLLOWS_A_TIME)


def _is_small_talk(mention: TimeMention, words: Words, now: datetime) -> bool:
    """As in "I'm slow today, where were we?"."""
    if not (mention.period and mention.period.unit == "day" and mention.period.since.date() == now.date()):
        return False
    clause = _clause(mention, words)
    if FILLER.issuperset(clause) or not _ASKS.isdisjoint(clause):
        return False
    intent = read_intent(words[max(0, mention.start - _REACH) : mention.end + 2 * _REACH])
    return intent.about_us and not intent.topic


def _is_all_that_is_asked(mention: TimeMention, words: Words) -> bool:
    """Even a doubtful phrase is a time in "what did we discuss 3/14"."""
    before = words.text(mention.start - 1)
    is_day = mention.period is not None and mention.period.unit == "day"
    talked_about = is_day and words.text(mention.start - 2).startswith(("talk", "chat", "session"))
    if before in _TAKES_A_PERSON and before != "from" and not talked_about:
        return False
    if words.text(mention.end) not in _FOLLOWS_A_TIME and not _is_chinese(mention, words):  # "the second thing"
        return False
    intent = read_intent([*words[: mention.start], QueryWord(TIME, 0, 0), *words[mention.end :]])
    return (intent.about_us or intent.requests) and not intent.topic and not intent.asides
