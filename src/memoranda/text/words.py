"""The one way to split text into words, sentences and URLs."""

import re
import threading
import unicodedata
from collections.abc import Iterator
from functools import lru_cache
from itertools import pairwise

from Stemmer import Stemmer

from memoranda.text.stop_words import STOP_WORDS as STOP_WORDS
from memoranda.text.stop_words import stop_words_for

# Python counts no vowel sign as a letter, and would cut a Hindi or Thai word at each.
_SIGNS = "".join(sign for sign in map(chr, range(0x300, 0x1E00)) if unicodedata.category(sign)[0] == "M")
_LETTERS = rf"[^\W_]+(?:[{_SIGNS}]+[^\W_]*)*"
_UNSPACED = (
    "\u0e01-\u0e4e\u0e81-\u0ece\u1000-\u103f\u1780-\u17d3"  # Thai, Lao, Burmese, Khmer
    "\u3041-\u30fa\u30fc\u3400-\u9fff\uac00-\ud7af\uf900-\ufaff\U00020000-\U0003134f"  # Japanese, Chinese, Korean
)
UNSPACED_RUN = re.compile(f"[{_UNSPACED}]+")
# One character, or in Thai and Lao a consonant with the vowels that are written around it.
UNSPACED_UNIT = re.compile(f"[\u0e40-\u0e44\u0ec0-\u0ec4]?[{_UNSPACED}][{_SIGNS}\u0e30\u0e32\u0eb0\u0eb2]*")
QUOTED = re.compile(
    r"""(?<![\d"])"[^"\n]+"|[“„][^“”\n]+[”“]|«[^«»\n]+»|»[^«»\n]+«|「[^「」\n]+」|『[^『』\n]+』|《[^《》\n]+》"""
    r"|(?<!\w)['‘](?=[^\W\d])[^'‘’\n]+['’](?!\w)"
)
_COMPOUND = re.compile(r"(?<![^\W_])[^\W_]++(?:[-_.][^\W_]++)+")
_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])")
_HAS_HUMP = re.compile(r"[a-z][A-Z]|[A-Z]{2}[a-z]{2}")
_IDENTIFYING = re.compile(r"[\d_]")
_SYMBOL_NAME = re.compile(r"(?<=\b[a-z])(\+\+|#)", re.IGNORECASE)
_WORD = re.compile(_LETTERS)
_ASCII_GAPS = {code: " " for code in range(128) if not chr(code).isalnum()}
_RAISED = re.compile("[⁰¹²³⁴-⁹]+")  # or 10⁶ would be 106, and a footnote's mark a part of its word
_INVISIBLE = re.compile("[\xad\u200c\u200d\u2060\ufeff]")
# Accents, the optional vowel points of Hebrew and Arabic, Arabic's stretching line, and the Indic nukta
_OPTIONAL = re.compile("[\u0300-\u036f\u0591-\u05bd\u05bf\u05c1\u05c2\u05c7\u0640\u064b-\u065f\u0670\u093c\u09bc]")
_ALIKE = str.maketrans("łøđıħةىیکٱँ", "lodihهييكاं") | str.maketrans({"æ": "ae", "œ": "oe"})
_ALIKE |= {zero + digit: ord("0") + digit for zero in (0x660, 0x6F0, 0x966, 0x9E6, 0xE50) for digit in range(10)}
_ARABIC_ARTICLE = re.compile("^(?:[وبكف]?ال|لل)(?=...)")
_stemmer, _stemming = Stemmer("porter", 0), threading.Lock()  # an algorithm that is frozen, unlike Snowball's others
_SENTENCE_END = re.compile(r"(?<=[.!?])\s+(?=[^a-z\d])|(?<=[。！？])|\n")
# Brackets belong to a URL only in pairs, and never when they are a citation's marker.
_BRACKETED = r"\([^\s()]*\)|\[(?!M?\d+(?:,|\](?![=\[])))[^\s\[\]]*\]"
_URL = re.compile(rf"https?://(?:[^\s<>\"`()\[\]，。；！？、（）「」“”]|{_BRACKETED})+", re.IGNORECASE)
_AFTER_URL = ".,;:!?'*_|’"


def words(text: str) -> list[str]:
    return text.translate(_ASCII_GAPS).split() if text.isascii() else _WORD.findall(text)


def word_spans(text: str) -> list[tuple[int, int]]:
    return [word.span() for word in _WORD.finditer(text)]


def folded(text: str) -> str:
    """Without case, accents and the like, which people type or leave out as they please."""
    if text.isascii():
        return text.lower()
    bare = _OPTIONAL.sub("", unicodedata.normalize("NFKD", text).casefold()).translate(_ALIKE)
    return unicodedata.normalize("NFC", bare)


@lru_cache(65536)
def term(word: str) -> str:
    """The form in which a word is indexed and compared."""
    word = folded(word)
    if not word.isascii():
        return _ARABIC_ARTICLE.sub("", word)
    with _stemming:
        return str(_stemmer.stemWord(word)) if len(word) > 2 else word


def index_text(text: str) -> str:
    """The terms of `text`, between spaces. This is part of the store's format: changing it takes a migration."""
    return " ".join(filter(None, map(term, all_words(text))))


def all_words(text: str) -> list[str]:
    """In lower case. Identifiers come whole and in parts; text without spaces, in single characters and pairs."""
    if not text.isascii():
        text = unicodedata.normalize("NFKC", _RAISED.sub(r" \g<0> ", _INVISIBLE.sub("", text)))
        text = UNSPACED_RUN.sub(_singles_and_pairs, text)
    if "++" in text or "#" in text:
        text = _SYMBOL_NAME.sub(lambda symbol: "plusplus " if symbol[0] == "++" else "sharp ", text)
    unusual = " ".join([piece for piece in text.split() if not (piece.islower() and piece.isalpha())])
    extra = ["".join(words(name)) for name in _COMPOUND.findall(unusual) if _IDENTIFYING.search(name)]
    if _HAS_HUMP.search(unusual):
        extra += [_HUMP.sub(" ", word) for word in words(unusual) if _HAS_HUMP.search(word)]
    return words(" ".join([text, *extra]).lower())


def _singles_and_pairs(run: re.Match[str]) -> str:
    units = UNSPACED_UNIT.findall(run[0])
    return f" {' '.join(units)} {' '.join(map(''.join, pairwise(units)))} "


def content_words(text: str) -> list[str]:
    """The words of `text` that say what it is about."""
    found = all_words(text)
    empty = stop_words_for(found)
    return [word for word in found if word not in empty]


def stems(text: str) -> list[str]:
    """The content words without accents and endings, to compare two texts by."""
    return [term(word) for word in content_words(text.replace("-\n", ""))]


def sentences(text: str) -> list[str]:
    """A line's end ends one too."""
    return [sentence for part in _SENTENCE_END.split(text) if (sentence := part.strip())]


def urls_in(text: str) -> list[str]:
    return list(dict.fromkeys(url.rstrip(_AFTER_URL) for url in _URL.findall(text)))


def url_readings(text: str) -> Iterator[str]:
    """Prose doesn't mark where a URL ends: a full stop or Chinese text may belong to it or follow it."""
    for written in _URL.findall(text):
        for url in {written, re.split(r"[^\0-\x7f]", written, maxsplit=1)[0]}:
            closing = len(url) - len(url.rstrip(_AFTER_URL))
            yield from (url[: len(url) - cut] for cut in range(min(closing, 5) + 1))
