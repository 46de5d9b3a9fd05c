"""One version of a report, as it is stored. Every format and citation style is written from it."""

from dataclasses import dataclass, field

from memoranda.assistant.writers.blocks import Block
from memoranda.evidence.citation import Citation
from memoranda.evidence.claim import Claim


@dataclass(frozen=True)
class SearchMade:
    tool: str  # such as "search_papers", or "recall" for memory and the library
    query: str
    date: str  # 2026-03-02


@dataclass(frozen=True)
class Gathering:
    """How the evidence was gathered, over all versions. Works are only counted, so each is named by a hash."""

    searches: list[SearchMade] = field(default_factory=list)
    found: list[str] = field(default_factory=list)
    read: list[str] = field(default_factory=list)  # in whole or in part
    scope: int = 0  # how many of the library's documents it was kept to, if it was


@dataclass(frozen=True, repr=False)
class Manuscript:
    """Its blocks have no list of references, and no citation has its number yet.

    A group of citations is one span of the style "citation", whose `quotes` are places in `sources`. With none, it
    cites nothing that was checked. A doubt is a span of the style "flag", after the sentence that it is about.
    """

    title: str = ""
    summary: str = ""  # without its citations
    complete: bool = True
    missing: list[str] = field(default_factory=list)  # sub-questions that weren't answered
    flags: list[str] = field(default_factory=list)  # a warning for each sentence that failed its check
    blocks: list[Block] = field(default_factory=list)
    sources: list[Citation] = field(default_factory=list)
    claims: list[Claim] = field(default_factory=list)  # each sentence that was checked, with its verdict
    sentences: list[str] = field(default_factory=list)  # the key of each of those, by which it is found in the blocks
    gathering: Gathering | None = None  # unknown for a report of an earlier release
    id: str | None = None  # None while memory is off
    version: int = 1
    topic: str = ""
    within: list[str] = field(default_factory=list)  # keys of the documents that it was kept to
    outdated: list[str] = field(default_factory=list)  # where it gives a value that the user has corrected since
