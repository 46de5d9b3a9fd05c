"""Finds the documents that a query names: by key, by title, or by first author."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import lru_cache

from memoranda.memory.recall import surnames
from memoranda.text.words import QUOTED, STOP_WORDS, folded, word_spans, words

Listing = tuple[int, str, str, str]  # a document's session, key, label and title

_SUBTITLE = re.compile(r"[:?!：]|\.\s|\s[-–—]\s")
_WORK = r"(?:paper|study|article|book|report|preprint|thesis|review)"
_OTHERS = r"(?:et al|(?:and|und|et|y|e) \w+|\w+ and \w+)"
_LEAST_WORDS = 3  # of substance; a shorter title is an everyday phrase, unless it is quoted
_MOST_WORDS = 150  # at each end of a long query. Between them is pasted text, whose citations ask for nothing
_LEAST_RUN = 5  # words in a row, to name a longer title by a part of it


@dataclass(frozen=True)
class Named:
    session: int
    title: str
    start: int  # of the name, in the query
    end: int


@dataclass(frozen=True)
class _Names:
    title: list[str]
    main: list[str]  # before any subtitle
    coined: str  # a main title such as PaSa or BERT, which is no ordinary word
    author: list[str]
    year: str
    every: frozenset[str]


def named_documents(query: str, documents: list[Listing], is_common: Callable[[str], bool]) -> list[Named]:
    """In the order of the query. Two documents can have one name. `is_common` tells the words of many documents."""
    spans = word_spans(query) if documents else []
    spans = spans[:_MOST_WORDS] + spans[_MOST_WORDS:][-_MOST_WORDS:]
    asked = [folded(query[start:end]) for start, end in spans]
    telling, found = set(asked) - STOP_WORDS, []
    for session, key, label, title in documents:
        names = _names(key, label, title)
        if not names.every.isdisjoint(telling):
            found += [
                Named(session, title, spans[first][0], spans[last - 1][1])
                for first, last in _places(query, spans, asked, key, names, is_common)
            ]
    # "Deep learning for cats" doesn't also name a book called "Deep learning".
    longest = [a for a in found if not any(_is_inside(a, b) for b in found)]
    return sorted(longest, key=lambda name: name.start)


def _is_inside(inner: Named, outer: Named) -> bool:
    return outer.start <= inner.start and inner.end <= outer.end and outer.end - outer.start > inner.end - inner.start


@lru_cache(65536)
def _names(key: str, label: str, title: str) -> _Names:
    main, cited = _SUBTITLE.split(title)[0].strip(), words(folded(label))
    dated = len(cited) > 1 and re.fullmatch(r"\d{4}", cited[-1])
    coined = main if re.fullmatch(r"\w+[A-Z]\w*", main) and len(main) > 2 and main != title else ""
    titled = words(folded(title))
    author, year = (cited[:-1], cited[-1]) if dated else (cited, "")
    return _Names(titled, words(folded(main)), coined, author, year, frozenset([*titled, *cited, "al", folded(key)]))


def _places(
    query: str,
    spans: list[tuple[int, int]],
    asked: list[str],
    key: str,
    names: _Names,
    is_common: Callable[[str], bool],
) -> Iterator[tuple[int, int]]:
    """Which words of the query name this document."""
    typed = [query[start:end] for start, end in spans]
    for place, word in enumerate(typed):
        if word == names.coined or (asked[place] == folded(key) and not key.isalpha()):
            yield place, place + 1

    for first, last in _shared_runs(asked, names.title):
        run, start, end = asked[first:last], spans[first][0], spans[last - 1][1]
        substance = sum(word not in STOP_WORDS for word in run) + (end - start) // 3 * (not typed[first].isascii())
        if run in (names.title, names.main):
            quoted = any(0 < start - found.start() <= 1 >= found.end() - end - 1 for found in QUOTED.finditer(query))
            if substance >= _LEAST_WORDS or quoted:
                yield first, last
        elif len(run) >= _LEAST_RUN and substance >= _LEAST_RUN - 1:
            yield first, last

    if names.author and names.author[0] in asked:
        author, year, line = " ".join(names.author), names.year or "none", f" {' '.join(asked)} "
        forms = [
            rf"{author}(?: {_OTHERS})?(?: s)?(?: {_WORK}(?: of| from| in)?)? {year}[a-f]?(?: {_WORK})?",
            rf"{year} {_WORK} (?:by|of|from) {author}(?: et al)?",
            rf"{author} et al(?! (?:s )?\d{{4}})",
        ]
        for match in re.finditer(rf" (?:{'|'.join(forms)})(?= )", line):
            first = line.count(" ", 0, match.start())
            if asked[first] not in STOP_WORDS or typed[first][0].isupper():  # He is a surname too
                yield first, first + match[0].count(" ")
        size = len(names.author)
        for first in range(len(asked)) if names.author != names.title[:size] else ():  # else it has no author
            if asked[first : first + size] == names.author and surnames.is_named(
                query, spans, first, first + size, is_common
            ):
                yield first, first + size


def _shared_runs(asked: list[str], title: list[str]) -> Iterator[tuple[int, int]]:
    """The stretches of `asked` that stand in `title` as they are."""
    line, first = f" {' '.join(title)} ", 0
    while first < len(asked):
        last = first
        while last < len(asked) and f" {' '.join(asked[first : last + 1])} " in line:
            last += 1
        if last > first:
            yield first, last
        first = max(last, first + 1)
