"""The checked quotes of a research, numbered, and the works that they come from."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from memoranda.evidence.citation import Citation
from memoranda.scholarly.work import Work
from memoranda.text.markers import renumber
from memoranda.tools.sources.registry import is_web

UNKNOWN = "?"  # stands in for a marker that has no checked quote

NO_QUOTE = "M999"  # still a marker, so that its sentence is flagged, but never a quote's number


@dataclass(frozen=True)
class Finding:
    """The answer to one sub-question."""

    question: str
    answer: str
    citations: Sequence[Citation]  # only those that stand
    computed: Sequence[str] = ()  # what its code printed


@dataclass(eq=False)
class Origin:
    """A paper, page, file or memory, by however many addresses it was met."""

    work: Work
    url: str
    key: str | None
    names: set[str]
    removed: bool

    @classmethod
    def of(cls, citation: Citation) -> "Origin":
        url, known = citation.url, citation.known
        work = Work(
            **replace(known, url=known.url or (url if is_web(url) else None)).known(), retracted=citation.retracted
        )
        names = {url, *work.identifiers, *([f"work:{citation.work}"] if citation.work else [])}
        return cls(work, url, citation.key, names, citation.removed)

    @property
    def label(self) -> str:
        return self.work.label or self.url


@dataclass(frozen=True)
class Earlier:
    """The last finished report on the same topic."""

    turn: str
    date: str
    text: str  # without citations, whose numbers meant other things
    origins: list[Origin]


@dataclass(frozen=True)
class Quote:
    origin: Origin
    citation: Citation  # its marker is the quote's number


class Evidence:
    """`findings` holds the answers with their markers turned into the numbers of their quotes."""

    def __init__(self, findings: Sequence[Finding]) -> None:
        self.origins = origins_of([citation for finding in findings for citation in finding.citations])
        self.computed = [output for finding in findings for output in finding.computed]
        self.quotes: list[Quote] = []
        self._numbers: dict[tuple[object, ...], str] = {}
        self.findings = [self._renumbered(finding) for finding in findings]

    def quote(self, marker: str) -> Quote | None:
        return self.quotes[int(marker) - 1] if marker.isdecimal() and 0 < int(marker) <= len(self.quotes) else None

    def legible(self, answer: str) -> str:
        return renumber(answer, lambda marker: marker if self.quote(marker) else UNKNOWN)

    def _renumbered(self, finding: Finding) -> Finding:
        numbers: dict[str, list[str]] = {}
        for citation in finding.citations:
            numbers.setdefault(citation.marker, []).append(self.number(citation))
        answer = renumber(finding.answer, lambda marker: ", ".join(numbers.get(marker, [NO_QUOTE])))
        return replace(finding, answer=answer)

    def number(self, citation: Citation) -> str:
        origin = next(
            each for each in self.origins if (f"work:{citation.work}" if citation.work else citation.url) in each.names
        )
        same = origin, " ".join(citation.quote.split()), citation.figure and citation.page
        if same not in self._numbers:
            self._numbers[same] = str(len(self.quotes) + 1)
            self.quotes.append(Quote(origin, replace(citation, marker=self._numbers[same])))
        return self._numbers[same]


def origins_of(citations: Sequence[Citation], *, one: bool = False) -> list[Origin]:
    """One for each work, or with `one`, for all. The library's account, which the user can correct, has the say."""
    origins: list[Origin] = []
    for new in map(Origin.of, citations):
        for old in [origin for origin in origins if one or _same(origin, new)]:
            origins.remove(old)
            first, second = (new, old) if new.key and not old.key else (old, new)
            names, removed = first.names | second.names, not first.key and (first.removed or second.removed)
            new = Origin(first.work.joined(second.work), first.url, first.key, names, removed)
        origins.append(new)
    return origins


def _same(one: Origin, other: Origin) -> bool:
    """Two works of the library stay two though they share a DOI, as a book's chapters do."""
    return bool(one.names & other.names) and (one.key == other.key or not (one.key and other.key))
