"""Puts a query's time phrases and its intent together into one reading."""

import re
from dataclasses import replace
from datetime import datetime

from memoranda.memory.when.intent import TIME, Intent, read_intent
from memoranda.memory.when.mentions import Mention, find_mentions
from memoranda.memory.when.periods import BEGINNING, END
from memoranda.memory.when.reading import Reading
from memoranda.memory.when.rules import Trust
from memoranda.memory.when.vocabulary import BARE, FILLER, PUNCTUATION, word_set
from memoranda.memory.when.words import Word, split_words

# Alone, these are more often names or common words than times.
_LOOK_ALIKES = word_set("april may june august march jan mar sep dec mon wed sat sun")
_PREPOSITIONS = word_set("in on at during over throughout from between around by within")
_BOUNDS = word_set("since after before until up prior starting ever last this")
_AFTER_A_TIME = PUNCTUATION | word_set("""about again and at but did do had have i in on or please regarding re so that
    the was we were what when where which who how you 聊 then""")
_TAKES_A_PERSON = word_set("about tell told ask asked to with of for from and")
_SUBJECTS = word_set("i we you he she they that when 聊")
_FIRST_PERSON = word_set("i me my we our us you")
_EVER = re.compile(r" (?:so far|ever|to date|until now|all (?:of )?our|以来) ")
_OCCASION = re.compile(
    r" (?:we|i|you) (?:have )?(?P<before>1th|last|most recently) | (?P<thing>1th|last|latest) (?:thing|question|topic|subject|message)s? "
    r"| (?:about|discuss|discussed|on|cover|say|ask|up) (?P<after>1th|last|most recently) (?:[?.]|$)"
)


def read_query(query: str, now: datetime) -> tuple[Reading, Intent]:
    words = split_words(query)
    mentions = find_mentions(words, now)
    mention = _choose(mentions, words, query)
    if mention is None:
        intent = read_intent(words)
        return _without_time(query, words, intent), intent
    start = mention.start
    while start and words[start - 1].text in _PREPOSITIONS | {"back"} and not _ends_a_verb(words, start - 1):
        start -= 1
    named = Word(TIME, words[start].start, words[mention.end - 1].end)
    # In "our last chat yesterday" and "the last time we spoke in May", the date says it all.
    spare = {p for other in mentions if mention.period and other.sessions for p in range(other.start, other.end)}
    rest = [word._replace(text="session") if place in spare else word for place, word in enumerate(words)]
    rest[start : mention.end] = [named]
    intent = read_intent(rest)
    topic = _topic_text(query, intent.topic, named)
    reading = Reading(topic, query[words[mention.start].start : named.end], looks_back=True)
    if mention.sessions:
        reading = _with_sessions(reading, mention, words, intent, query)
    elif mention.period:
        reading = _with_period(reading, mention, words, rest, intent, now)
    else:
        return Reading(query, warning=f'"{reading.phrase}" is not a date on the calendar.'), intent
    if not reading.looks_back:
        reading = replace(reading, topic=_cut(query, named) if reading.phrase else query)
    return reading, intent


def _ends_a_verb(words: list[Word], place: int) -> bool:
    return place > 0 and bool(re.match(r"work|focus|touch|settl|land|go|went|look|me$", words[place - 1].text))


def _text(words: list[Word], place: int) -> str:
    """The edges of the query count as punctuation."""
    return words[place].text if 0 <= place < len(words) else "."


def _choose(mentions: list[Mention], words: list[Word], query: str) -> Mention | None:
    """The phrase that says when: one outside the topic if there is one, and then the most exact."""
    credible = [mention for mention in mentions if _is_credible(mention, words, query)]
    if not credible and len(mentions) == 1 and _is_all_that_is_asked(mentions[0], words):
        return mentions[0]
    return max(
        credible,
        key=lambda m: (
            not _is_in_topic(m, words),
            m.trust != Trust.VAGUE,
            m.period is not None,
            any(word.text[0].isdecimal() for word in words[m.start : m.end]),
        ),
        default=None,
    )


def _is_credible(mention: Mention, words: list[Word], query: str) -> bool:
    first, last = words[mention.start], words[mention.end - 1]
    before, after = _text(words, mention.start - 1), _text(words, mention.end)
    if re.fullmatch(r"[a-zA-Z0-9]-", query[max(0, first.start - 2) : first.start]):  # the tail of a model's name
        return False
    typed = query[last.start : last.end]
    trust = mention.trust
    worded = all(word.text.isalpha() for word in words[mention.start : mention.end])
    if trust == Trust.LIKELY and worded and typed.lower() in _LOOK_ALIKES and typed != "March":
        trust = Trust.DOUBTFUL
    if not typed.isascii() and trust > Trust.PART:
        return trust > Trust.DOUBTFUL or typed[-1] not in "号號" or after != "字"
    led = before in _PREPOSITIONS or first.text in _BOUNDS
    if trust == Trust.LIKELY:
        ordinal = any(re.fullmatch(r"\d+th|\d{4}", word.text) for word in words[mention.start : mention.end])
        if typed.lower() == "may" and after in ("be", "not", "have", "i"):
            return led and after == "i"
        return (
            led
            or ordinal
            or after in FILLER
            or _LOOK_ALIKES.isdisjoint(
                query[word.start : word.end].lower() for word in words[mention.start : mention.end]
            )
        )
    if trust == Trust.DOUBTFUL:
        if mention.end - mention.start == 1 and before in ("from", "by", "at", "over", "around", "between"):
            return False
        if before == "on" and mention.period and mention.period.unit in ("month", "year"):
            return False
        return (led and after in _AFTER_A_TIME) or (before == "in" and typed.istitle() and after != "'s")
    return trust > Trust.PART


def _is_all_that_is_asked(mention: Mention, words: list[Word]) -> bool:
    """Even a doubtful phrase is a time in "what did we discuss 3/14"."""
    before = _text(words, mention.start - 1)
    dated = (
        mention.period and mention.period.unit == "day" and re.match(r"talk|session", _text(words, mention.start - 2))
    )
    if (before in _TAKES_A_PERSON and not dated) or _text(words, mention.end) in (
        "1",
        "thing",
        "question",
        "topic",
        "i",
    ):
        return False
    intent = read_intent([*words[: mention.start], Word(TIME, 0, 0), *words[mention.end :]])
    if mention.trust == Trust.PART and before not in _PREPOSITIONS and words[mention.start].text not in _BOUNDS:
        return not intent.topic and any(word.text == "聊" for word in words)
    return (
        not intent.topic
        and not intent.asides
        and (intent.about_us or _text(words, 0) in ("recap", "summarize", "summarise"))
    )


def _is_in_topic(mention: Mention, words: list[Word]) -> bool:
    """As in "the March 3 deadline", "yesterday's match" and "my plans for Friday"."""
    before, after = _text(words, mention.start - 1), _text(words, mention.end)
    if mention.sessions:
        return False
    if after == "'s":
        return _text(words, mention.end + 1) not in FILLER
    if before in ("for", "of") and _text(words, mention.start - 2) not in FILLER:
        return True
    return (
        after not in FILLER
        and after != "字"
        and (before in ("the", "my", "our", "about") or words[mention.start].text == "the")
        and (before in ("the", "my", "our", "about"))
    )


def _with_period(
    reading: Reading, mention: Mention, words: list[Word], rest: list[Word], intent: Intent, now: datetime
) -> Reading:
    period = mention.period
    assert period
    texts = {word.text for word in rest} - {TIME}
    over = period.until <= now
    if reading.topic:
        # A lone year after a topic more often dates the topic: "what did we say about the crash in 2008".
        of_topic = (
            period.unit == "year"
            and words[mention.end - 1].text.isdecimal()
            and intent.topic[0].start < words[mention.start].start
        )
        looks_back = intent.about_us and not (mention.trust == Trust.VAGUE or of_topic or _is_in_topic(mention, words))
    elif intent.about_us:
        looks_back = over or not intent.present
    else:
        news = bool(texts & {"happened", "happen"}) and not (over and period.unit != "year")
        looks_back = texts <= BARE or (
            intent.requests and not news and texts.isdisjoint({"will", "should", "let", "can 't"})
        )
        looks_back &= not (texts == {"what", "'s"} or texts == {"what", "'s", "?"})
    if mention.trust == Trust.VAGUE and not looks_back and texts.isdisjoint(_FIRST_PERSON):
        return Reading("")  # recent for whom? A story about someone else has its own present.
    return replace(
        reading,
        looks_back=looks_back,
        since=None if period.since == BEGINNING else period.since,
        until=None if period.until == END else period.until,
        yearless=period.cycle == "year",
        warning=period.warning,
    )


def _with_sessions(reading: Reading, mention: Mention, words: list[Word], intent: Intent, query: str) -> Reading:
    named = [word.text for word in words[mention.start : mention.end]]
    texts = {word.text for word in words}
    before, after = _text(words, mention.start - 1), _text(words, mention.end)
    if before in ("his", "her", "their", "'s") or (
        after in ("with", "of", "at")
        and reading.topic
        and _text(words, mention.end + 1) not in ("you", "ours")
        and named[-1] != "time"
        and query.isascii()
    ):
        return Reading("")
    if not reading.topic:
        bare = all(word.text in BARE for word in words[: mention.start] + words[mention.end :])
        asked = (
            intent.about_us
            or intent.requests
            or bare
            or not texts.isdisjoint({"what", "when", "continue", "resume", "pick"})
        )
        return replace(reading, sessions=mention.sessions) if asked else Reading("")
    # "The last time we talked about glazes" and "our last chat about glazes" pick among the sessions on that topic.
    following = next((w for w in words[mention.end :] if w.text in PUNCTUATION or w in intent.topic[:1]), None)
    qualified = (
        after in _SUBJECTS if "time" in named else after in ("about", "on", "regarding", "where", "when")
    ) and following == intent.topic[0]
    if "time" not in named and named[0] not in ("the", "our", "my"):
        qualified = False
    if qualified and (intent.about_us and before in ("in", "during")) and "time" not in named:
        qualified = False
    if qualified and not query.isascii() and "what" in {w.text for w in words if w.start < intent.topic[0].start}:
        qualified = False
    ours = intent.about_us or "our" in named or "ago" in named
    if qualified:
        if not ours and "time" in named:
            return Reading("")
        if mention.sessions == (-1, -1):
            return replace(reading, occasion="last")
        return replace(reading, occasion="first") if mention.sessions == (1, 1) else Reading("")
    everyday = not {"time", "times", "meeting", "meetings", "talk", "talks", "exchange"}.isdisjoint(named)
    if everyday and named[-1] != "time" and "our" not in named and "ago" not in named:
        return Reading("")
    if (
        ours
        or before == "from"
        or (not everyday and named[0] != "my" and (texts & {"did", "was", "were"} or before == "in"))
    ):
        return replace(reading, sessions=mention.sessions)
    if named == ["last", "time"]:
        return replace(reading, looks_back=False, sessions=mention.sessions)
    return Reading("")


def _without_time(query: str, words: list[Word], intent: Intent) -> Reading:
    line = f" {' '.join(word.text for word in words)} "
    occasion = _OCCASION.search(line)
    first = bool(occasion and "1th" in occasion[0])
    topic = [word for word in intent.topic if not (occasion and word.text in ("1th", "latest"))]
    recap = " recap " in line and not re.search(r" (?:this|that|it|these|the above) ", line)
    if not (intent.about_us or (recap and not topic)) or intent.present:
        return Reading(query)
    if not topic:
        sessions = (1, 1) if first else (1, -1) if _EVER.search(line) else (-1, -1)
        return Reading("", query.strip(" ?？.。!！"), looks_back=True, sessions=sessions)
    if not (occasion or (intent.resumes and " where " in line)):
        return Reading(query)
    named = "first" if first else "last"
    return Reading(_topic_text(query, topic), named, looks_back=True, occasion="first" if first else "last")


def _topic_text(query: str, topic: list[Word], named: Word | None = None) -> str:
    """As typed, from its first word to its last."""
    if not topic:
        return ""
    start, end = topic[0].start, topic[-1].end
    end += len(query[end : end + 2]) - len(query[end : end + 2].lstrip("+#"))  # C++, C#
    if named and start < named.start < end:
        return _cut(query[start:end], Word(TIME, named.start - start, named.end - start))
    return query[start:end]


def _cut(text: str, part: Word) -> str:
    before, after = text[: part.start].rstrip(), text[part.end :].removeprefix("'s").removeprefix("’s").lstrip()
    if not before:
        return after.lstrip(",， ")
    return before + after if after[:1] in ("", *",.?!，。？！") else f"{before} {after}"
