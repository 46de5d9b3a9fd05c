"""Rewrites a query in German, French, Spanish, Portuguese, Russian or Japanese in the English that the patterns know.

No language has a grammar here. Words are looked up one by one, and a few rules shared by all put them in order.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from importlib import import_module
from typing import Any

from memoranda.memory.time_phrases.glossaries import GLOSSARIES
from memoranda.memory.time_phrases.rules import JoinedWords, phrase
from memoranda.memory.time_phrases.vocabulary import FILLER, MONTHS, SPELLINGS, TOPIC, WEEKDAYS, QueryWord, word_set
from memoranda.text.words import folded

_UNITS = ("minute", "hour", "day", "week", "month", "year")
_ENGLISH = FILLER | {*SPELLINGS, *MONTHS, *WEEKDAYS, *_UNITS} | word_set("yesterday today days weeks discuss say")
_PLAINLY_ENGLISH = word_set("the what did we you is are with and that this have of my it how")
_JAPANESE = re.compile(r"[\u3041-\u30fa]|先[週月々]|今週|曜|昨年|一昨|週間|前々?回")
_TOKEN = re.compile(r"\d+(?:[-./:]\d+)+|[^\W_]+|[,.;:?!\n]")
_NUMBERS = [*range(2, 13), 14, 15, 20, 30]
_BORROWED = word_set("last yesterday today week month") | set(WEEKDAYS)  # by someone who mixes languages
_MOST_CHARACTERS = 5000  # more is a pasted text, not a question about a time
_LONGEST = 5  # words in an entry of a glossary

_NOUN = rf"(?:{'|'.join([*_UNITS, *WEEKDAYS, *MONTHS])}|weekend|time|sessions?|night)"
_COUNT = r"(?:\d{1,4}|a|few)"
_SPAN = rf"(?:{'|'.join(_UNITS)}|sessions)"
_MONTH = rf"(?:{'|'.join(MONTHS)})"
_ORDER = [
    (r"a few", "few"),
    (rf"(\d\d?) \. ({_MONTH}|until|and)", r"\1 \2"),  # 3. März
    (rf"day (\d\d?) of ({_MONTH})", r"\1 \2"),  # dia 3 de março
    (rf"<ago ({_COUNT}) ({_SPAN})(?: ago)?", r"\1 \2 ago"),
    (r"<ago", "before"),
    (rf"(?<!\d )(?<! a )(?<!few )({_SPAN}) ago", r"a \1 ago"),  # неделю назад
    (rf"({_NOUN}) (last|next|<prelast)(?! {_NOUN}| {_COUNT})", r"\2 \1"),  # mardi dernier
    (rf"(?:this )?({_COUNT}) last ({_NOUN})", r"last \1 \2"),  # les trois derniers jours
    (rf"<prelast ({_NOUN})", r"the \1 before last"),
    (r"(?<!day )(?<!ago )(last|1th|\dth) (sessions?)", r"our \1 \2"),
    (r"time (?:, )?(?:in )?(?:what|when|where|that)(?= (?:we|i|聊))", "time that"),
    (r"time that (?:we |i )?(?:have )?聊", "time we talked"),
    (r"((?:19|20)\d\d) year", r"the year \1"),
    (rf"({_MONTH}|from>) (\d\d?) day(?! ago)", r"\1 \2th"),  # 3月5日
    (r"from> ((?:\S+ ){1,6})until>", r"to \1"),
    (r"from>", "以来"),
    (r"until>", "为止"),
]
_REWRITES = [(phrase(pattern), template) for pattern, template in _ORDER]


@dataclass(frozen=True)
class _Lexicon:
    code: str
    entries: dict[str, str]  # from folded words, joined by spaces
    stems: dict[str, str]
    near_days: frozenset[str]
    doubtful: frozenset[str]

    def look_up(self, tokens: list[str], place: int) -> tuple[int, str | None]:
        """How many tokens from `place` make the longest entry, and its English."""
        for size in range(min(_LONGEST, len(tokens) - place), 0, -1):
            if (english := self.entries.get(" ".join(tokens[place : place + size]))) is not None:
                return size, english
        token = tokens[place]
        stems = (token[:cut] for cut in range(len(token), max(len(token) - 4, 2), -1))
        return 1, next((self.stems[stem] for stem in stems if stem in self.stems), None)

    def known(self, tokens: list[str]) -> int:
        place = count = 0
        while place < len(tokens):
            size, english = self.look_up(tokens, place)
            place, count = place + size, count + size * (english is not None)
        return count


def translate(query: str, text: str) -> list[QueryWord] | None:
    """The words of a query in one of these languages, else None. `text` is the query in lower case."""
    if len(text) > _MOST_CHARACTERS:
        return None
    if _JAPANESE.search(text):
        return _in_order(_with_topics_marked(list(_unspaced_words(text))))
    pieces = list(_TOKEN.finditer(text))
    tokens = [folded(piece[0]) for piece in pieces]
    lexicon = _language(tokens)
    return _in_order(list(_spaced_words(query, pieces, tokens, lexicon))) if lexicon else None


def cldr(code: str) -> dict[str, Any]:
    return dict(import_module(f"dateparser.data.date_translation_data.{code}").info)


def is_english(tokens: list[str]) -> bool:
    return len(_PLAINLY_ENGLISH.intersection(tokens)) >= 2 and not {"wir", "nous"} & set(tokens)


def _language(tokens: list[str]) -> _Lexicon | None:
    words = [token for token in tokens if token.isalpha()]
    if not words or is_english(words):
        return None
    counts = {code: _lexicon(code).known(words) for code in GLOSSARIES if code != "ja"}
    best = _lexicon(code := max(counts, key=counts.__getitem__))
    # One word proves little: Mars is a planet, and Domingo a singer.
    sure = counts[code] >= max(2, len(words) / 3) or code == "ru" or not best.near_days.isdisjoint(words)
    return best if sure and counts[code] > sum(word in _ENGLISH for word in words) else None


@cache
def _lexicon(code: str) -> _Lexicon:
    data, glossary = cldr(code), GLOSSARIES[code]

    def key(words: str) -> str:
        return words.replace(" ", "") if code == "ja" else " ".join(_TOKEN.findall(folded(words.replace("_", " "))))

    entries: dict[str, str] = {}
    endings = folded(glossary.endings).split()
    for english in [*_UNITS, *MONTHS, *WEEKDAYS]:
        names = [key(name) for name in data[english]]
        # Abbreviations are words too: "so", "mar", "ter". A unit can be short: "an", "Tag", 日.
        least = min(max(map(len, names)), 4 if english not in _UNITS else 1 if code == "ja" else 2)
        for name in (name for name in names if len(name) >= least and name[0] != "("):
            stem = name[:-1] if name[-1] in endings else name
            entries |= dict.fromkeys([name, *(stem + ending for ending in endings)], english)
    near = {key(name): _relative(meaning) for meaning, names in data["relative-type"].items() for name in names}
    near = {name: english for name, english in near.items() if english}
    entries |= near | {key(name): str(value) for value, name in zip(_NUMBERS, glossary.numbers.split(), strict=True)}
    stems: dict[str, str] = {}
    for english, words in glossary.words.items():
        entries |= {key(word): english for word in words.split() if not word.endswith("*")}
        stems |= {key(word): english for word in words.split() if word.endswith("*")}
    days = frozenset(name for name, english in near.items() if english in ("yesterday", "2 day ago", "today"))
    return _Lexicon(code, entries, stems, days, frozenset(key(glossary.doubtful).split()))


def _relative(meaning: str) -> str:
    """dateparser's "1 week ago" is the calendar's last week."""
    match meaning.split():
        case ["in", _, unit]:
            return f"next {unit}"
        case [_, "second" | "minute" | "hour", _]:
            return ""
        case ["0" | "1" as count, "day", _]:
            return "today" if count == "0" else "yesterday"
        case ["0" | "1" as count, unit, _]:
            return f"this {unit}" if count == "0" else f"last {unit}"
    return meaning


def _spaced_words(query: str, pieces: list[re.Match[str]], tokens: list[str], lexicon: _Lexicon) -> Iterator[QueryWord]:
    place = 0
    while place < len(tokens):
        size, english = lexicon.look_up(tokens, place)
        start, end, token = pieces[place].start(), pieces[place + size - 1].end(), tokens[place]
        place += size
        if english is None:
            english = (
                TOPIC if token[:1].isalpha() and token not in _BORROWED else _day_first(SPELLINGS.get(token, token))
            )
        elif english in (*MONTHS, *WEEKDAYS, "today", "yesterday"):
            follows_a_topic = place > size and lexicon.look_up(tokens, place - size - 1)[1] is None
            named = query[start].isupper() and follows_a_topic and not GLOSSARIES[lexicon.code].capitalises
            leads_one = place < len(tokens) and tokens[place].isalpha() and lexicon.look_up(tokens, place)[1] is None
            if named or (size == 1 and token in lexicon.doubtful and leads_one):
                english = TOPIC
        yield from (QueryWord(word, start, end) for word in english.split())


def _day_first(token: str) -> str:
    date = re.fullmatch(r"([0-3]?\d)[-./](0?[1-9]|1[0-2])[-./]((?:19|20)\d\d)", token)
    if not date:
        return token
    return f"{int(date[1])} {MONTHS[int(date[2]) - 1]} {date[3]}"


@cache
def _unspaced_pattern() -> re.Pattern[str]:
    names = sorted(_lexicon("ja").entries, key=len, reverse=True)
    return re.compile("|".join([r"\d{4}[-/]\d\d?[-/]\d\d?", *map(re.escape, names), r"\d+", "[,.?!\n]"]))


def _unspaced_words(text: str) -> Iterator[QueryWord]:
    """Between the known words, hiragana alone is grammar, and anything else a topic."""
    entries, position, counted = _lexicon("ja").entries, 0, False
    for found in _unspaced_pattern().finditer(text + "."):
        english = entries.get(found[0], found[0])
        topics = list(re.finditer(r"[^\W\u3041-\u309f]+", text[position : found.start()]))
        counted &= not topics
        # One character of a longer word, such as the 日 of 日本, is no time.
        if len(found[0]) == 1 and not counted and english in (*_UNITS, "sessions", "ago"):
            continue
        yield from (QueryWord(TOPIC, position + topic.start(), position + topic.end()) for topic in topics)
        if found.start() < len(text):
            yield from (QueryWord(word, *found.span()) for word in english.split())
        position = found.end()
        counted = english.isdecimal() or english == "few" or (counted and english in (*_UNITS, "sessions"))


def _with_topics_marked(words: list[QueryWord]) -> list[QueryWord]:
    """Japanese says "about" after a topic, or not at all. Only a subject is marked as something else."""
    marked = []
    for word, following in zip(words, [*words[1:], None], strict=False):
        if word.text == TOPIC and not (following and following.text == "<subject"):
            marked.append(QueryWord("about", word.start, word.start + 1))
        if word.text != "<subject":
            marked.append(word)
    return marked


def _in_order(words: list[QueryWord]) -> list[QueryWord]:
    for pattern, template in _REWRITES:
        line = JoinedWords([word.text for word in words])
        for match in reversed(list(pattern.finditer(line.text))):
            first, last = line.span(match)
            start, end = words[first].start, words[last - 1].end
            words[first:last] = [QueryWord(text, start, end) for text in match.expand(template).split()]
    return words
