"""The library's works, as evidence for claims that bring no quote."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import zip_longest
from typing import NamedTuple

from memoranda.assistant.judging.case import LookedUp
from memoranda.evidence.check.bearing import Searched
from memoranda.evidence.citation import Citation
from memoranda.evidence.passage import Passage
from memoranda.memory.citations.current import citing
from memoranda.memory.library.entry import LibraryEntry
from memoranda.memory.memory import Memory


def searched(memory: Memory, key: str) -> Searched:
    reading = memory.documents.read(key)
    return Searched([page if reading.paged else replace(page, number=None) for page in reading.pages])


class Found(NamedTuple):
    """What one work has on a claim."""

    quotes: list[Citation]
    excerpt: list[Citation]


def found_in(entry: LibraryEntry, text: Searched, claim: str, passages: Sequence[Passage]) -> Found:
    """The judge reads the first of the `passages` in its setting."""
    if not passages:
        return Found([], [])
    setting, quotes = text.setting_of(claim, passages[0]), [_quoting(entry, each) for each in passages]
    sentences = (f"{' '.join(each.text.split()).rstrip('.')}." for each in setting)
    quotes[0] = replace(quotes[0], around="\n".join([*sentences, passages[0].text]))
    return Found(quotes, [_quoting(entry, each) for each in text.excerpt(passages, setting)])


def looked_up(claim: str, found: Sequence[Found]) -> LookedUp:
    sources = [each for turn in zip_longest(*(work.quotes for work in found)) for each in turn if each]
    return LookedUp(claim, sources, excerpt=[each for work in found for each in work.excerpt])


def _quoting(entry: LibraryEntry, passage: Passage) -> Citation:
    return citing(entry, Citation(quote=passage.text, verified=True, page=passage.page, context=passage.context))
