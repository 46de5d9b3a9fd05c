"""What a sentence asserts, as far as its words show: enough to tell a repeat from news, and a new value from an old."""

import re
from dataclasses import dataclass
from functools import lru_cache

from memoranda.text.words import stems, words

_DATE_NAMES = (
    "January|February|March|April|May|June|July|August|September|October|November|December"
    "|(?:Mon|Tues|Wednes|Thurs|Fri|Satur|Sun)day"
)
_FIGURE = re.compile(rf"(?<![A-Za-z\d])[A-Za-z]*+\d++(?:[.,:/-]\d++)*+|\b(?:{_DATE_NAMES})\b")
_FIGURES_IN_A_ROW = re.compile(rf"(?:(?:{_FIGURE.pattern})[ ,]*)+")  # 19 June 2026 is one value
_MARKERS = re.compile(r"\[M?\d+(?:, ?M?\d+)*\]")
_NEGATION = re.compile(
    r"n['’]t\b|\b(?:not|no|never|cannot|without|nicht|keine?[mnrs]?|nie|pas|jamais|não|nunca|не|нет)\b|[不没沒]|ない|ません",
    re.IGNORECASE,
)
_STEM_LETTERS = 6  # so that "allergic" is "allergy"
# How a statement is passed on, and verbs that only join a thing to its value. A rewording changes these freely.
_EMPTY_WORDS = """user assistant said says told mentioned wrote noted according earlier previously currently now still
    yes sit sits sat lie lies stand stands stay stays keep keeps kept put set placed located"""


@dataclass(frozen=True)
class Statement:
    terms: frozenset[str]  # its telling words, and its figures
    figures: frozenset[str]  # numbers, codes and dates
    names: frozenset[str]
    negated: bool

    @property
    def values(self) -> frozenset[str]:
        return self.figures | self.names


@lru_cache(16_384)
def statement(text: str) -> Statement:
    text = _MARKERS.sub(" ", text)
    figures, prose = _figures(text), _FIGURE.sub(" ", text)
    capitalised = [word for word in words(prose)[1:] if word[0].isupper()]
    letters = {word.lower() for word in capitalised if len(word) == 1 and word != "I"}  # "vitamin A" is no article
    terms = _terms(prose) - _terms(_EMPTY_WORDS) | letters | figures
    return Statement(terms, figures, _terms(" ".join(capitalised)) | letters, bool(_NEGATION.search(text)))


def values_changed(old: str, new: str) -> int:
    """How many of the figures of `old` are not in `new`."""
    return sum(not _figures(value) <= statement(new).figures for value in _FIGURES_IN_A_ROW.findall(old))


def gives_old_value(text: str, old: str, new: str, *, on_topic: bool) -> bool:
    """Whether `text` holds what `old` said and `new` no longer does. Unless `on_topic`, it must name the matter."""
    was, now = statement(old), statement(new)
    stale = was.figures - now.figures or was.names - now.names or was.terms - now.terms
    fresh = now.figures - was.figures or now.names - was.names or now.terms - was.terms
    if not stale or not any(term in text.casefold() or not term.isascii() for term in stale):  # spares the slow part
        return False
    said = statement(text).terms
    matter = {term for term in was.terms - stale if len(term) > 2 or not term.isascii()}  # a unit alone says little
    return stale <= said and not (fresh and fresh <= said) and (on_topic or not matter.isdisjoint(said))


def restates(text: str, fact: str, subject: str, *, on_topic: bool) -> bool:
    """Whether `text` holds what `fact` says of its subject. Unless `on_topic`, it must name the matter too."""
    known, matter = statement(fact), statement(subject).terms
    core = known.figures or known.names - matter or known.terms - matter or known.terms
    if not any(term[:3] in text.casefold() or not term.isascii() for term in core):  # spares the slow part
        return False
    said = statement(text).terms
    shared, rest = len(core & said), (known.terms | matter) - core
    if on_topic:
        return 2 * shared >= len(core)
    return 3 * shared >= 2 * len(core) and (shared > 2 or not rest or not rest.isdisjoint(said))


def _figures(text: str) -> frozenset[str]:
    return frozenset(figure.casefold().replace(",", "") for figure in _FIGURE.findall(text))


@lru_cache(64)
def _terms(text: str) -> frozenset[str]:
    return frozenset(stem[:_STEM_LETTERS] for stem in stems(text))
