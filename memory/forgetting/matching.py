"""Whether a text holds what the user typed, whatever its case, spacing, apostrophes, dashes and Markdown marks."""

import re
import unicodedata
from collections.abc import Iterator

from memoranda.errors import InputError
from memoranda.text.words import UNSPACED_RUN

_TYPED = str.maketrans(
    dict.fromkeys("‘’‚‛′ʼ´", "'")
    | dict.fromkeys("“”„‟«»″", '"')
    | dict.fromkeys("‐‑‒–—―−", "-")
    | dict.fromkeys("\xad\u200b\u200c\u200d\u200e\u200f\u2060\ufeff", "")
)
_MARKS = re.compile(
    "|".join(
        [
            r"\*\*|~~|[`\[]|\](?:\([^()\s]*\))?",  # bold, struck, code, links
            r"(?<!\\)(?:(?<![^\W_])[*_]|[*_](?![^\W_]))",  # but not those of 2*3 and max_depth
            r"\\(?=[^\w\s]|_)",
            r"(?<=\n)[ \t]*+(?:>|#++|[-+]) ",
            r"(?<=\w)-\n(?=\w)",  # a word broken at a line's end
            rf"(?<={UNSPACED_RUN.pattern[:-1]})\n+(?={UNSPACED_RUN.pattern[:-1]})",
        ]
    )
)
_BARS = re.compile(r"(?<!\\)\|(?:[-|: ]*-[-|: ]*\|)?")  # of a table's cells, and its rule
_EMPHASIS = re.compile(r"(\*{1,3}|`)(\w[^*`]+)\1")
_GAP = re.compile(r"((?<=[^ -])[ -]+(?=[^ -]))")
_OUR_ID = re.compile(
    r"(?:(?:source|session|\d{8})-|f)?[0-9a-f]{8,}|notes|(?:notes-)?document-[0-9a-f]{16}(?:-\d+)?|notes-zotero"
)
_OPAQUE = re.compile(r"[0-9a-f]{8,}|[A-Za-z0-9+/=]{100,}")  # a hash, or an image
_NOT_ALPHANUMERIC = bytes(code for code in range(128) if not chr(code).isalnum())


class Needle:
    def __init__(self, text: str, *, whole_words: bool = False) -> None:
        typed = " ".join(_folded(text).split())
        if len(typed) < 2:
            raise InputError("Give at least two characters to match.")
        self.text, self.whole_words = text, whole_words
        readings = {typed, _EMPHASIS.sub(r"\2", typed)}
        if len(cells := " ".join(_BARS.sub(" ", typed).split())) > 1:
            readings.add(cells)
        self._pattern = re.compile("|".join(map(_pattern, readings)))
        self._bare = _bare(typed)
        self.met_inside_words = False  # whether some text so far has held it only there

    def __call__(self, text: str) -> bool:
        found = False
        for whole in self._matches(text):
            if whole:
                return True
            found = True
        self.met_inside_words |= found
        return found and not self.whole_words

    def in_name(self, name: str) -> bool:
        """For an id. Random characters hold a short text only by chance."""
        if _OUR_ID.fullmatch(name) and not name.isdigit():
            return False
        return self(_OPAQUE.sub(" ", name)) or any(self._matches(name))

    def _matches(self, text: str) -> Iterator[bool]:
        """For each match, whether it is whole words."""
        text = _folded(text)
        if "](" not in text and self._bare not in _bare(text):  # a quick no; only a link's mark has letters
            return
        for reading in {text, _MARKS.sub("", text), _MARKS.sub("", _BARS.sub(" ", text))}:
            reading, start = " ".join(reading.split()), 0
            while match := self._pattern.search(reading, start):
                yield not (_within_word(reading, match.start()) or _within_word(reading, match.end()))
                start = match.start() + 1


def _folded(text: str) -> str:
    if not text.isascii():  # translated first too, since NFKC splits the acute accent that people type for '
        text = unicodedata.normalize("NFKC", text.translate(_TYPED)).translate(_TYPED)
    return text.casefold()


def _bare(text: str) -> bytes:
    """Its ASCII letters and digits."""
    return text.encode("ascii", "ignore").translate(None, _NOT_ALPHANUMERIC)


def _pattern(typed: str) -> str:
    parts = _GAP.split(typed)  # words and gaps in turn
    pattern = re.escape(parts[0])
    for before, gap, after in zip(parts[::2], parts[1::2], parts[2::2], strict=False):
        between_numbers = before[-1].isdigit() and after[0].isdigit()  # 3-4 is not 3 4
        pattern += ((" ?-[ -]*" if "-" in gap else " ") if between_numbers else "[ -]+") + re.escape(after)
    return pattern


def _within_word(text: str, at: int) -> bool:
    pair = text[at - 1 : at + 1] if at else ""
    return len(pair) == 2 and pair.isalnum() and not UNSPACED_RUN.search(pair)
