"""Puts a query's time phrase and its intent together into one reading."""

import re
from dataclasses import replace
from datetime import datetime

from memoranda.memory.time_phrases import unread
from memoranda.memory.time_phrases.choice import PREPOSITIONS, choose, is_in_topic, is_name
from memoranda.memory.time_phrases.intent import TIME, Intent, read_intent
from memoranda.memory.time_phrases.mentions import TimeMention, find_mentions
from memoranda.memory.time_phrases.periods import BEGINNING, END, Period, midnight, shift
from memoranda.memory.time_phrases.reading import TimeReading
from memoranda.memory.time_phrases.rules import JoinedWords, Trust, phrase
from memoranda.memory.time_phrases.vocabulary import BARE, PUNCTUATION, QueryWord, word_set
from memoranda.memory.time_phrases.words import Words

_PHRASAL_VERB = re.compile(r"(?:work|focus|touch|settl|land|go|look)(?:e|ed|ing|ne)?|went")
_SUBJECTS = word_set("i we you he she they that when 聊")
_FIRST_PERSON = word_set("i me my we our us you")
_EVERYDAY_NOUNS = word_set("time times meeting meetings talk talks exchange exchanges call calls sitting")
_WANTS_A_SESSION = word_set("what when continue resume pick through")
_EARLIER = word_set("before earlier previously last 1th ago 以前")
# With more to it than this, a query is a text that happens to hold a time.
_MOST_TOPIC_WORDS = 12
_EVER = phrase(r"so far|ever|to date|until now|all (?:of )?our|以来")
_OCCASION = phrase(
    r"(?:we|i|you) (?:have )?(?:1th|last|most recently)|(?:1th|last|latest) (?:thing|question|topic|subject|message)s?"
    r"|(?:about|discuss|discussed|on|cover|say|ask|up) (?:1th|last|most recently)(?= [?.]| $)"
    r"|(?:1th|last) c[oa]me up|(?:in|at) the (?:very )?(?:beginning|start)(?! of)"
)
# With no time named, these point into the conversation that is going on.
_HERE = phrase(
    r"(?:i|you) just"
    r"|(?:recap|say|said|ask|decide|discuss|mention|about|of) (?:this|that|it|these|the above)(?! we| again)"
)


def read_query(query: str, now: datetime) -> tuple[TimeReading, Intent]:
    words = Words(query)
    mentions = find_mentions(words, now)
    for name in [mention for mention in mentions if is_name(mention, words)]:
        words.make_topic(name.start, name.end)
        mentions.remove(name)
    mention = choose(mentions, words, now)
    if mention is None:
        intent = read_intent(list(words))
        if typed := unread.unread_time(words, about_us=intent.about_us):
            return TimeReading(query, warning=unread.warning(typed)), intent
        return _without_time(words, intent), intent
    if typed := unread.hangs_on_an_event(mention, words):
        return TimeReading(query, warning=unread.warning(typed)), read_intent(list(words))

    start = mention.start
    while words.text(start - 1) in {*PREPOSITIONS, "back"} and not _PHRASAL_VERB.fullmatch(words.text(start - 2)):
        start -= 1
    time = QueryWord(TIME, words[start].start, words[mention.end - 1].end)
    # In "our last chat yesterday" the date says it all.
    spare = {place for other in mentions if other.sessions for place in range(other.start, other.end)}
    rest = [word._replace(text="session") if place in spare else word for place, word in enumerate(words)]
    rest[start : mention.end] = [time]
    intent = read_intent(rest, of_sessions=mention.sessions is not None)

    named = query[words[mention.start].start : time.end]
    reading = TimeReading(_topic_text(query, intent.topic, time), named, looks_back=True)
    others = {word.text for word in rest} - {TIME}
    if mention.sessions:
        return _with_sessions(reading, mention, words, others, intent) or TimeReading(query), intent
    if not (period := mention.period):
        return TimeReading(query, warning=f'"{named}" is not a date on the calendar.'), intent

    if not (_filters_topic(mention, words, intent) if intent.topic else _is_pure(mention, period, others, intent, now)):
        if mention.trust == Trust.VAGUE and others.isdisjoint(_FIRST_PERSON):
            return TimeReading(query), intent  # a story about someone else has its own "recently"
        reading = TimeReading(_cut(query, time.start, time.end) or query, named)
    since, until = (None if edge in (BEGINNING, END) else edge for edge in (period.since, period.until))
    return replace(reading, since=since, until=until, yearless=period.cycle == "year", warning=period.warning), intent


def _filters_topic(mention: TimeMention, words: Words, intent: Intent) -> bool:
    # A lone year after a topic more often dates the topic: "what did we say about the crash in 2008".
    dates_topic = mention.end - mention.start == 1 and words.text(mention.start).isdecimal()
    dates_topic &= intent.topic[0].start < words[mention.start].start
    if len(intent.topic) > _MOST_TOPIC_WORDS:
        return False
    return intent.about_us and not (mention.trust == Trust.VAGUE or dates_topic or is_in_topic(mention, words))


def _is_pure(mention: TimeMention, period: Period, others: set[str], intent: Intent, now: datetime) -> bool:
    """Whether a query with a period and no topic asks what was said then."""
    if mention.trust == Trust.VAGUE and _is_only_about_you(others) and "been" in others:
        return False
    if intent.about_us:
        return not intent.present or period.since < midnight(now)
    if period.since > now:
        return False
    if not others.isdisjoint({"happened", "happen"}):  # of today or of 1969, that asks for news
        return shift(now, -1, "year") < period.until <= now and period.unit != "year"
    if intent.requests:
        return others.isdisjoint({"will", "should"}) and not others <= {"remind", "me", "please", *PUNCTUATION}
    return others <= BARE and not {"what", "'s"} <= others


def _with_sessions(
    reading: TimeReading, mention: TimeMention, words: Words, others: set[str], intent: Intent
) -> TimeReading | None:
    """None when the words are about some other kind of session or time."""
    named = words.texts[mention.start : mention.end]
    before, after = words.text(mention.start - 1), words.text(mention.end)
    in_sessions = replace(reading, sessions=mention.sessions)
    ours = not {"our", "ago"}.isdisjoint(named)
    everyday = not _EVERYDAY_NOUNS.isdisjoint(named)
    if len(intent.topic) > _MOST_TOPIC_WORDS:
        return None
    if before in ("his", "her", "their", "'s") or (everyday and not ours and "time" not in named):
        return None
    if not intent.topic:
        asked = ours or intent.about_us or intent.requests or others <= BARE or others & _WANTS_A_SESSION
        return in_sessions if asked else None
    if not everyday and after in ("with", "of", "at") and words.text(mention.end + 1) not in ("you", "ours", "字"):
        return None  # "my first session with the physio"
    if _is_qualified(mention, words, intent):
        if intent.about_us or ours or not everyday:
            if mention.sessions == (-1, -1):
                return replace(reading, occasion="last")
            if mention.sessions == (1, 1):
                return replace(reading, occasion="first")
        if everyday:
            return None  # "the last time I went hiking"
    if intent.about_us or ours or before == "from":
        return in_sessions
    if everyday:  # "what was the plan last time", but not "what did Dana paint last time"
        return in_sessions if named == ["last", "time"] and others & {"we", "you", "was", "were"} else None
    return in_sessions if named[0] != "my" and (before == "in" or others & {"did", "was", "were"}) else None


def _is_qualified(mention: TimeMention, words: Words, intent: Intent) -> bool:
    """Whether the topic picks the session: "the last time we talked about glazes", "our first chat about glazes"."""
    named, after = words.texts[mention.start : mention.end], words.text(mention.end)
    if "time" in named:
        opens = after in _SUBJECTS
    else:
        opens = after in ("about", "on", "regarding", "where") and named[0] in ("the", "our", "my")
    # A comma, or the question word of a Chinese sentence, ends what could qualify it.
    stop = next((w for w in words[mention.end :] if w.text in {*PUNCTUATION, "what"} or w == intent.topic[0]), None)
    return opens and stop == intent.topic[0]


def _without_time(words: Words, intent: Intent) -> TimeReading:
    line = JoinedWords(words.texts).text
    occasion = _OCCASION.search(line)
    first = occasion is not None and bool(re.search("1th|beginning|start", occasion[0]))
    topic = [word for word in intent.topic if not (occasion and word.text in ("1th", "latest"))]
    if intent.present or not (intent.about_us or (" recap " in line and not topic)):
        return TimeReading(words.query)
    if topic:
        if len(topic) > _MOST_TOPIC_WORDS or not (occasion or (intent.resumes and " where " in line)):
            return TimeReading(words.query)
        text = _topic_text(words.query, topic)
        return TimeReading(text, "first" if first else "last", looks_back=True, occasion="first" if first else "last")
    open_question = intent.requests or not {"what", "which", "everything", "things"}.isdisjoint(words.texts)
    asked = occasion or intent.resumes or (open_question and not _HERE.search(line))
    if not asked or _is_only_about_you(set(words.texts)):
        return TimeReading(words.query)
    sessions = (1, 1) if first else (1, -1) if _EVER.search(line) else (-1, -1)
    return TimeReading("", words.query.strip(" \n?？.。!！"), looks_back=True, sessions=sessions)


def _is_only_about_you(texts: set[str]) -> bool:
    """Without a time, "what have you been working on?" is a greeting, and "what did you say?" asks for a repeat."""
    return "you" in texts and texts.isdisjoint({"we", "our", "us", "i", "me", "recap", *_EARLIER})


def _topic_text(query: str, topic: list[QueryWord], time: QueryWord | None = None) -> str:
    """As typed, from its first word to its last."""
    if not topic:
        return ""
    start, end = topic[0].start, topic[-1].end
    while query[end : end + 1] in ("+", "#"):  # C++, C#
        end += 1
    if time and start < time.start < end:
        return _cut(query[start:end], time.start - start, time.end - start)
    return query[start:end]


def _cut(text: str, start: int, end: int) -> str:
    before, after = text[:start].rstrip(), re.sub(r"^['’]s\b", "", text[end:]).lstrip()
    if not before:
        return after.lstrip(",， ")
    spaced = text[start - 1].isspace() and after[:1].isalnum()
    return f"{before} {after}" if spaced else before + after
