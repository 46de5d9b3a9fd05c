"""Whether a text holds a quote. Typography may differ; words, numbers, signs and their order may not."""

import re
import unicodedata
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from functools import cache, cached_property, lru_cache
from itertools import accumulate

from memoranda.text.clean import storable

_BREAK = "\xad"  # where a line's end may have split a word: it stands for a hyphen or for nothing
_BORDER = "\ue002"  # of a table's cell. A quote may have a space for any number of them, or else each as "|"
_UNSPACED = "\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff\U00020000-\U0003ffff"  # Thai, Lao, Japanese, Chinese
_WORD = rf"(?:[^\W{_UNSPACED}]|[\u0300-\u036f\u0900-\u0963\u0966-\u0dff])"  # \w lacks accents and Indic vowels
_LETTER = rf"[^\W\d_{_UNSPACED}]"
_NUMERAL = "[0-9〇零一二两三四五六七八九十百千万亿萬億]"

_FOLDS = {
    **dict.fromkeys("‘’‚‛‹›′ʼ´『』", "'"),
    **dict.fromkeys("“”„‟«»″「」", '"'),
    **dict.fromkeys("‐‑‒−﹣－", "-"),
    **dict.fromkeys("\u200b\u200c\u200d\u200e\u200f\u2060\ufeff", ""),
    **{"―": "—", "。": ". ", "，": ", ", "、": ", ", "œ": "oe", "æ": "ae"},
}
_REWRITES = [
    (re.compile(pattern), replacement)
    for pattern, replacement in [
        (rf"-(?<={_LETTER}.)[^\S\n]*\n\s*(?={_LETTER})", _BREAK),
        (rf"{_BREAK}(?<={_LETTER}.)\s+(?={_LETTER})", _BREAK),
        (rf"–(?<={_LETTER}.)(?={_LETTER})", "—"),  # a dash parts words, where a hyphen joins them
        (rf"–|{_BREAK}(?=\s*\d)", "-"),
        (rf"{_BREAK}(?:(?<!{_LETTER}{_BREAK})|(?!{_LETTER}))", ""),
        (r"\s{2,}|[^\S ]", " "),
        (r"``|''", '"'),
        (r"--+|——+", "—"),
        (rf"-(?<!{_WORD}-)(?<![%)\]°]-)(?=[$€£¥]?\.?\d)", "−"),  # a sign, which no dash can stand for
    ]
]
_MID_WORD = re.compile(
    "|".join(
        [
            rf"(?<={_WORD})[-'{_BREAK}]?{_WORD}|(?<={_WORD}[-'{_BREAK}]){_WORD}",  # non-toxic, can't
            r"(?<=\d)(?:[.,:/^]−?\d|[%‰])|(?<=\d[.,:/^])−?\d",  # 3.5, 1,000, 10^6, 5%
            r"(?<=[−+±])[$€£¥]?\.?\d|(?<=[−+±][$€£¥])\d|(?<=\.)(?<!\w\.)\d",  # −5, −$5, .5
            r"(?<=\d)(?<!\d{4}) \d{3}(?!\d)|(?<=\d )(?<!\d{4} )\d{3}(?!\d)",  # 12 000
            rf"(?<={_NUMERAL}){_NUMERAL}|(?<=[不没沒未非无無])\w",  # 三十五, 5万, 不支持
        ]
    )
)
RULE_ROW = re.compile(r"^[^\S\n]*\|(?=[^\n]*--)[-|: ]*$\n?", re.MULTILINE)
_ROW = re.compile(r"^[^\S\n]*\|.*", re.MULTILINE)
_TABLE = re.compile(r"(?:^[^\S\n]*\|.*\n?)+", re.MULTILINE)
_EMPTY_CELLS = 200  # that a match may pass over
_NOT_LETTERS = re.compile(r"[\W_]+")
_BLOCK = 2048  # characters
_IN_WORD = re.compile(_WORD)
_FEET_OR_INCHES = re.compile(r"""^([^'"]*\d)(['"])""")  # a mark after a digit that closes no quotation
_UNITS = {"′": "'", "″": '"'}
_WRAPPING = re.compile(r"^(?:[\"' ]|\.\.\.)+")


def contains_quote(text: str, quote: str) -> bool:
    """True if `quote` is one unbroken stretch of `text` that starts and ends between words."""
    return Quotable(text).holds(quote)


class Quotable:
    """A text, normalised once for any number of quotes.

    Typography is no part of its letters and digits, so a plain search of those finds the few places worth matching.
    """

    def __init__(self, text: str) -> None:
        self._given, self._text = text, _folded(text)
        blocks = [_letters(self._text[at : at + _BLOCK]) for at in range(0, len(self._text), _BLOCK)]
        self._ends = list(accumulate(map(len, blocks)))
        self.letters = "".join(blocks)

    def holds(self, quote: str) -> bool:
        return self.find(quote) is not None or self.holds_rows(quote)

    def holds_rows(self, quote: str) -> bool:
        """Whether `quote` is rows of one table, perhaps under its caption, with the rows between them left out."""
        lines = [line for line in RULE_ROW.sub("", quote).split("\n") if _letters(line)]
        if len(lines) < 2 or "|" not in lines[-1] or self.find(lines[-1]) is None:
            return False
        caption = "" if "|" in lines[0] else lines.pop(0)
        for table in _TABLE.finditer(self._given):
            before = self._given[: table.start()].rstrip().rpartition("\n\n")[2]
            after = self._given[table.end() :].lstrip().partition("\n\n")[0]
            rows = iter(table[0].split("\n"))  # so that their order holds
            if all(any(_is_row(row, line) for row in rows) for line in lines) and (
                not caption or contains_quote(before, caption) or contains_quote(after, caption)
            ):
                return True
        return False

    def find(self, quote: str, start: int = 0) -> int | None:
        """How many of the text's letters come before `quote`. The first `start` of them are known not to hold it."""
        quote, letters = _prepared(quote)
        if not letters or len(quote) > 3 * len(self._text):
            return None
        reach = 3 * len(quote) + _EMPTY_CELLS  # a match has at most two characters for each of the quote's
        while (at := self.letters.find(letters[1:], start)) >= 0:  # the first may be recased
            block = bisect_right(self._ends, at)
            if found := self._match(quote, block * _BLOCK - reach, (block + 1) * _BLOCK + reach):
                block = found.start() // _BLOCK
                return (self._ends[block - 1] if block else 0) + len(
                    _letters(self._text[block * _BLOCK : found.start()])
                )
            start = self._ends[block] if block < len(self._ends) else at + 1
        return None

    def _match(self, quote: str, start: int, stop: int) -> re.Match[str] | None:
        while found := _compiled(quote).search(self._text, max(start, 0), stop):
            if not _MID_WORD.match(self._text, found.start()) and not _MID_WORD.match(self._text, found.end()):
                return found
            start = found.start() + 1
        return None


class QuotablePages:
    """The same for a text in pages, where a quote may run from one to the next."""

    def __init__(self, texts: Sequence[str]) -> None:
        self._texts = texts
        self._found: dict[str, int | None] = {}
        self._pages = [Quotable(text) for text in texts]
        self._letters = "".join(page.letters for page in self._pages)
        self._ends = list(accumulate(len(page.letters) for page in self._pages))

    def find(self, quote: str) -> int | None:
        """The place, among the texts, of the page on which `quote` starts."""
        if quote not in self._found:  # a run asks again when it stores the citation
            place = self._search(quote)
            if place is None and "|" in quote:
                place = next((at for at, page in enumerate(self._pages) if page.holds_rows(quote)), None)
            self._found[quote] = place
        return self._found[quote]

    def _search(self, quote: str) -> int | None:
        letters, last = _prepared(quote)[1][1:], len(self._pages) - 1
        if (at := self._letters.find(letters)) < 0:
            return None
        while at >= 0 and (place := bisect_right(self._ends, at)) <= last:
            if self._pages[place].find(quote, at - (self._ends[place - 1] if place else 0)) is not None:
                return place
            at = self._letters.find(letters, self._ends[place])
        before = self._whole.find(quote) if last > 0 else None
        return None if before is None else min(bisect_right(self._ends, before), last)

    @cached_property
    def _whole(self) -> Quotable:
        return Quotable("\n".join(self._texts))


@lru_cache(32)  # a quote is looked for in several texts
def _prepared(quote: str) -> tuple[str, str]:
    quote = _unwrapped(_folded(quote))
    return quote, _letters(quote)


@lru_cache(32)
def _compiled(quote: str) -> re.Pattern[str]:
    return re.compile("".join(_pattern(quote)))


def _is_row(row: str, line: str) -> bool:
    """All of it, or a value could be put under another row's heading."""
    return _letters(_folded(row)) == _letters(_folded(line)) and Quotable(row).find(line) is not None


def _letters(text: str) -> str:
    return _NOT_LETTERS.sub("", text)


def _folded(text: str) -> str:
    text = re.sub(r"[^\0-\x7f]", lambda found: _fold(found[0]), unicodedata.normalize("NFC", storable(text)))
    if "|" in text:
        text = _ROW.sub(_with_borders, RULE_ROW.sub("", text)).replace("\\|", "|")
    for pattern, replacement in _REWRITES:
        text = pattern.sub(replacement, text)
    return text


def _with_borders(row: re.Match[str]) -> str:
    return _BORDER.join(cell.strip() for cell in re.split(r"(?<!\\)\|", row[0]))


@cache
def _fold(character: str) -> str:
    # Not NFKC throughout, which would turn 10² into 102.
    if unicodedata.decomposition(character).startswith(("<super>", "<sub>", "<fraction>", "<circle>")):
        return character
    return _FOLDS.get(character, unicodedata.normalize("NFKC", character))


def _unwrapped(quote: str) -> str:
    """Without the quote marks or ellipses around it. Feet and inches become primes, so they stay, and stay apart."""
    quote = _FEET_OR_INCHES.sub(lambda found: found[1] + ("′" if found[2] == "'" else "″"), quote)
    return _WRAPPING.sub("", _WRAPPING.sub("", quote)[::-1])[::-1]


def _pattern(quote: str) -> Iterator[str]:
    """A regular expression for each character, and for the gap before it."""
    before = ""  # the last two characters, spaces aside
    for at, character in enumerate(quote):
        if character == " ":
            continue
        if before:
            yield _gap(before, quote[at : at + 2], spaced=quote[at - 1] == " ")
        if character in "'\"":
            yield "['\"]"
        elif character in ("|", _BORDER):
            yield f"[|{_BORDER}]"
        elif character in _UNITS:
            yield _UNITS[character]
        elif character in "-—":
            yield f"[-—{_BREAK}]"
        elif character == _BREAK:
            yield f"(?:[-{_BREAK}] ?)?"
        elif at == 0 and re.match(r"[^\W\d][a-z]|[Aa] ", quote):  # a quote is often recased to start a sentence
            yield f"(?i:{character})"
        else:
            yield re.escape(character)
        if at == 0 and _IN_WORD.match(character):
            # Or one very long word would be tried at each of its letters. All of _WORD is slow to compile.
            yield f"(?<![{''.join(sorted(set(_IN_WORD.findall(quote))))}].)"
        before = before[-1:] + character


def _gap(before: str, after: str, *, spaced: bool) -> str:
    if _BREAK in (before[-1], after[0]):
        return ""
    if {"|", _BORDER} & {before[-1], after[0]}:  # a quote that has borders must have those of empty cells too
        return " ?"
    between_words = _IN_WORD.match(before[-1]) and _IN_WORD.match(after)  # "not able" is not "notable"
    in_number = re.search(r"(?:\.|\d,)\|\d|\d\|[.,]\d", f"{before}|{after}")  # "3, 500" is not "3,500"
    if between_words or in_number:
        return f"[ {_BORDER}]+" if spaced else f"{_BREAK}?"
    return f"[ {_BORDER}]*" if spaced else " ?"
