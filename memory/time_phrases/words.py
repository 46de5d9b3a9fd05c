"""Splits a query into words of one spelling each, so that the patterns need know only that one.

"Mar. twenty-first" and "3月21日" both become `march 21th`. Every word remembers where it was typed.
"""

import re

from memoranda.memory.time_phrases import chinese, languages
from memoranda.memory.time_phrases.vocabulary import MONTHS, SPELLINGS, TOPIC, QueryWord
from memoranda.text.words import QUOTED

_HAN = "\u3400-\u9fff"
_LETTER = rf"[^\W{_HAN}]"
# Dots, slashes and colons hold a word together, which keeps versions, arXiv ids and paths from looking like dates.
_PIECE = re.compile(
    rf"""\d{{4}}-\d\d?-\d\d?(?:t\d\d:\d\d(?::[\d.]+)?)?(?!{_LETTER}|-\d) | \d\d?-\d\d?-\d{{4}}\b | \d{{4}}-[01]\d\b(?!-)
    | [ap]\.m\b\.? | {_LETTER}+(?:(?:[./@]|:(?=\d)|://){_LETTER}+)* | '(?:s|d|t|m|ve|re|ll)\b | (?<!\w)'\d\d\b(?!')
    | [{_HAN}] | \.\. | [-,.;:?!\#—\n]""",
    re.VERBOSE,
)
# One character for one, so that offsets hold.
_FULL_WIDTH = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)}
_PLAIN = _FULL_WIDTH | str.maketrans("’‘–~～。、…İ", "''---.,.i")
_ORDINAL = re.compile(r"(\d+)(?:st|nd|rd|th)")
_MONTH = "|".join(f"{month[:3]}(?:{month[3:]})?" for month in MONTHS)
# Typed without spaces: 48h, 3days, 3Mar2024, March3rd.
_JOINED = re.compile(
    rf"(\d{{1,3}})(h|hrs?|(?:hour|day|week|month)s?)|(\d\d?(?:st|nd|rd|th)?)({_MONTH})(\d{{4}})?|({_MONTH})(\d\d?(?:st|nd|rd|th)?)"
)
_UNITS = re.compile(r"[1-9](?:th)?")
_BELOW_HUNDRED = re.compile(r"\d\d?(?:th)?")


class Words(list[QueryWord]):
    def __init__(self, query: str) -> None:
        self.query = query
        self.unquoted = QUOTED.sub(lambda quoted: " " * len(quoted[0]), query)
        text = self.unquoted.translate(_PLAIN).lower()
        foreign = languages.translate(query, text)
        self.translated = foreign is not None
        literal = [QueryWord(TOPIC, *quoted.span()) for quoted in QUOTED.finditer(query)]
        super().__init__(sorted([*(_split(text) if foreign is None else foreign), *literal], key=lambda w: w.start))
        self.texts = [word.text for word in self]

    def text(self, place: int) -> str:
        """Past either end there is a full stop."""
        return self.texts[place] if 0 <= place < len(self) else "."

    def typed(self, place: int) -> str:
        return self.query[self[place].start : self[place].end] if 0 <= place < len(self) else ""

    def make_topic(self, start: int, end: int) -> None:
        for place in range(start, end):
            self[place], self.texts[place] = self[place]._replace(text=TOPIC), TOPIC


def _split(text: str) -> list[QueryWord]:
    text = text.translate(chinese.SIMPLIFIED)
    words: list[QueryWord] = []
    position = 0
    for start, end, english in chinese.translate(text):
        words += _english_words(text, position, start)
        words += [QueryWord(word, start, end) for word in english.split()]
        position = end
    return words + _english_words(text, position, len(text))


def _english_words(text: str, start: int, end: int) -> list[QueryWord]:
    words: list[QueryWord] = []
    for piece in _PIECE.finditer(text, start, end):
        typed = piece[0]
        if typed == "." and words and _is_abbreviation(words[-1], piece.start()):
            continue
        words += [QueryWord(spelling, *piece.span()) for spelling in _spell(typed).split()]
        if typed.isalpha():
            _join_number(words, text)
    return words


def _spell(typed: str) -> str:
    if typed.isalpha() or typed in SPELLINGS:
        return SPELLINGS.get(typed, typed)
    if ordinal := _ORDINAL.fullmatch(typed):
        return f"{ordinal[1]}th"
    if typed[0] == "'" and typed[1:].isdecimal():
        return f"20{typed[1:]}"
    if joined := _JOINED.fullmatch(typed):
        return " ".join("hours" if part == "h" else _spell(part) for part in joined.groups() if part)
    return typed


def _is_abbreviation(word: QueryWord, dot: int) -> bool:
    return word.end == dot and word.end - word.start < len(word.text) and word.text.isalpha()


def _join_number(words: list[QueryWord], text: str) -> None:
    """Fold the last word into the number that it continues: twenty-first, two hundred and six."""
    last = words[-1]
    if len(words) < 2 or not last.text[0].isdecimal():
        return
    place = -3 if len(words) > 2 and words[-2].text in ("-", "and") else -2
    before = words[place]
    if not (text[before.start].isalpha() and (before.text.isdecimal() or before.text == "a")):
        return
    number = last.text.removesuffix("th")
    if number == "100" and place == -2 and len(before.text) == 1:
        total = 100 * int(before.text.replace("a", "1"))
    elif (before.text.endswith("00") and _BELOW_HUNDRED.fullmatch(last.text)) or (
        before.text.endswith("0") and before.text != "10" and _UNITS.fullmatch(last.text) and words[-2].text != "and"
    ):
        total = int(before.text) + int(number)
    else:
        return
    words[place:] = [QueryWord(f"{total}{last.text.removeprefix(number)}", before.start, last.end)]
