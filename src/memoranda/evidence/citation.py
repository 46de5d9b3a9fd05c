"""A citation: a quote, where it stands, and the work that it points to."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache
from typing import TYPE_CHECKING

from memoranda.documents.reference import Reference, bare_arxiv, bare_doi

if TYPE_CHECKING:
    from pydantic import TypeAdapter

LIBRARY = "library:"  # begins the address of a work that can be read nowhere else
FROM_A_FIGURE = "read from a figure"
REMOVED = "removed from the library"
RETRACTED, CHANGED = "retracted", "no longer in its source"


@dataclass(frozen=True)
class Citation:
    """Verified means that the quote is in the source, and no more.

    `work` says which work of the library it cites. Its key, label, title and reference follow from that when it is read
    back from memory, so what was stored of them counts only once the work is gone.
    """

    marker: str = ""  # as in the answer: "1" for a page or file, "M1" for a memory; empty for a bare URL
    url: str = ""  # a page, a file, "tool:NAME", "memory:TURN" or "library:KEY"; empty if the run never met it
    title: str = ""
    quote: str = ""
    verified: bool = False
    page: int | None = None
    key: str | None = None  # of its work in the library
    label: str = ""  # "Soler 2014, p. 4", for a work of the library or one whose author is known
    turn: str | None = None  # the id of the remembered turn that it quotes
    work: str | None = None  # `LibraryEntry.session`
    stored: str | None = (
        None  # the session that holds the quoted text: the work's, or that of a source which a run read
    )
    version: str | None = None  # of the work's text that it quotes: `LibraryEntry.version`
    reference: Reference | None = None
    retracted: bool = False
    context: str = ""  # of a quote from a table: its caption and header
    around: str = field(default="", compare=False)  # the whole sentences or rows that it was cut from, for the judge
    caveat: str = ""  # that `recheck` found its source changed or retracted
    figure: bool = False  # read off a figure, so never verified: `quote` may be the model's own reading
    removed: bool = False  # its work has been taken out of the library

    @property
    def stands(self) -> bool:
        """Whether a claim may rest on it."""
        return self.verified or self.figure

    @property
    def status(self) -> str:
        """In words, for every front end and export."""
        checked = FROM_A_FIGURE if self.figure else "verified" if self.verified else "unverified"
        return ", ".join([checked, *[self.caveat] * bool(self.caveat), *[REMOVED] * self.removed])

    @property
    def name(self) -> str:
        return self.label or self.title or self.url

    @property
    def known(self) -> Reference:
        """What is known of the source as a work. Its address may hold its DOI or arXiv id."""
        arxiv = bare_arxiv(self.url)
        told = Reference(title=self.title, doi=None if arxiv else bare_doi(self.url), arxiv=arxiv)
        return self.reference.filled_from(told) if self.reference else told

    @property
    def of_conversation(self) -> bool:
        return self.url.startswith("memory:")


def read_citations(stored: object) -> list[Citation]:
    """From their JSON. An imported file can hold anything, and `forget` may have blanked a part of a reference."""
    from pydantic import ValidationError

    citations = []
    for each in stored if isinstance(stored, list) else ():
        for attempt in (each, each | {"reference": None}) if isinstance(each, dict) else ():
            with suppress(ValidationError):
                citations.append(_reader().validate_python(attempt))
                break
    return citations


def standing(stored: object) -> list[Citation]:
    """Those of `read_citations` that a claim may rest on."""
    return [citation for citation in read_citations(stored) if citation.stands]


def caveat_of(citations: Iterable[Citation]) -> str | None:
    """What whoever recalls a text must know of these, its citations."""
    notes = []
    for each in citations:
        notes += [f"Partly {FROM_A_FIGURE} ({each.name}), which code can't check."] * each.figure
        notes += [f"It cites {each.known.label}, since {REMOVED}."] * each.removed
        notes += [f"Its quote of {each.name} is {CHANGED}, which has changed."] * (each.caveat == CHANGED)
        notes += [f"It cites {each.name}, since {RETRACTED}."] * (each.caveat == RETRACTED)
    return " ".join(dict.fromkeys(notes)) or None


@cache
def _reader() -> "TypeAdapter[Citation]":
    from pydantic import TypeAdapter

    return TypeAdapter(Citation)
