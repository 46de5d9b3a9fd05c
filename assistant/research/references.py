"""The works that a report cites, numbered in the order of its sources, which its versions share."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path, PureWindowsPath

from memoranda.assistant.research.evidence import UNKNOWN, Origin, origins_of
from memoranda.assistant.research.manuscript import Manuscript
from memoranda.assistant.writers.blocks import Block, Cite, Line, Span, block
from memoranda.documents.reference import Reference, citation_key
from memoranda.evidence.citation import FROM_A_FIGURE, REMOVED, Citation
from memoranda.tools.sources.registry import is_web


@dataclass(frozen=True)
class Cited:
    """One work in the list of references."""

    number: int
    key: str | None  # in the BibTeX; None for a memory or a tool's output, which get no entry
    reference: Reference
    pages: list[int]
    retracted: bool
    removed: bool = False  # from the library


class Works:
    def __init__(self, manuscript: Manuscript) -> None:
        self._sources, self._all = manuscript.sources, origins_of(manuscript.sources)
        self._numbers: dict[int, int] = {}  # by the place of a quote
        self._origins: list[Origin] = []
        self.quotes: dict[int, list[Citation]] = {}  # by the work's number, which is their marker
        spans = (span for each in manuscript.blocks for line in each.lines for span in line)
        places = dict.fromkeys(place for span in spans for place in span.quotes if 0 <= place < len(self._sources))
        for place in sorted(places):
            self._add(place)
        self.as_first_cited = list(dict.fromkeys(self._numbers[place] for place in places))
        self._days = {search.date for search in manuscript.gathering.searches} if manuscript.gathering else set()
        self._taken = {origin.key for origin in self._origins if origin.key}
        self.cited = [self._cited(number, origin) for number, origin in enumerate(self._origins, 1)]

    def groups(self, line: Line) -> Line:
        """Each group of citations with its works and their pages. What cites nothing that was checked is [?]."""
        spans: Line = []
        for span in line:
            if span.style != "citation":
                spans.append(span)
                continue
            places = [place for place in span.quotes if place in self._numbers]
            cites = tuple(
                Cite(number, tuple(pages_of(self._sources[at] for at in places if self._numbers[at] == number)))
                for number in sorted({self._numbers[place] for place in places})
            )
            text = ", ".join(map(numbered, cites)) or f"[{UNKNOWN}]"
            spans.append(Span(text, "citation", cites[0].number if cites else None, cites=cites))
        return spans

    def described(self, cited: Cited) -> Reference:
        """For a citation style, which would take a memory or a tool's output for something published."""
        url, reference = self._origins[cited.number - 1].url, cited.reference
        if is_web(url) and len(self._days) == 1 and not (reference.doi or reference.arxiv):
            return replace(reference, other=(*reference.other, ("accessed", min(self._days))))
        if cited.key or not url.startswith(("memory:", "tool:")):
            return reference
        genre = "Note from memory" if url.startswith("memory:") else "Output of a tool"
        return replace(reference, type="document", other=(("genre", genre),))

    def entry(self, cited: Cited) -> Line:
        """In the numbered style."""
        reference, url = cited.reference, self._origins[cited.number - 1].url
        line = [*marks_of(cited), *[Span("From memory: ")] * (url.startswith("memory:") and not cited.key)]
        line.append(Span(replace(reference, doi=None, arxiv=None, url=None).formatted()))
        if cited.pages:
            line.append(Span(f" Cited at {paged(cited.pages)}."))
        if reference.link:
            line += [Span(" "), Span(reference.link, "link")]
        elif name := _file_name(url):
            line.append(Span(f" File: {name}"))
        return line

    def quoted(self, cited: Cited) -> list[Block]:
        return list(map(_quoted, self.quotes[cited.number]))

    def _add(self, place: int) -> None:
        citation = self._sources[place]
        name = f"work:{citation.work}" if citation.work else citation.url
        origin = next(origin for origin in self._all if name in origin.names)
        self._origins += [origin] * (origin not in self._origins)
        self._numbers[place] = number = self._origins.index(origin) + 1
        if (quote := replace(citation, marker=str(number))) not in (known := self.quotes.setdefault(number, [])):
            known.append(quote)

    def _cited(self, number: int, origin: Origin) -> Cited:
        title, key = origin.work.title or origin.url, origin.key
        reference = replace(origin.work.cited(), title=_file_name(title) or title)
        if reference.url and not reference.url.startswith(("http://", "https://", "ftp://")):
            reference = replace(reference, url=None)
        if not key and (reference.link or origin.removed or _file_name(origin.url)):
            self._taken.add(key := citation_key(reference, self._taken))
        return Cited(number, key, reference, pages_of(self.quotes[number]), origin.work.retracted, origin.removed)


def marks_of(cited: Cited) -> Line:
    return [Span("Retracted. ", "flag")] * cited.retracted + [Span(f"{REMOVED.capitalize()}. ", "flag")] * cited.removed


def numbered(cite: Cite) -> str:
    return f"[{cite.number}, {paged(cite.pages)}]" if cite.pages else f"[{cite.number}]"


def pages_of(citations: Iterable[Citation]) -> list[int]:
    return sorted({citation.page for citation in citations if citation.page})


def paged(pages: Sequence[int]) -> str:
    return f"{'p.' if len(pages) == 1 else 'pp.'} {', '.join(map(str, pages))}"


def _file_name(address: str) -> str | None:
    """Without its folders, since a report is handed to others."""
    path = next((path for path in (PureWindowsPath(address), Path(address)) if path.is_absolute()), None)
    return path.name if path else None


def _quoted(citation: Citation) -> Block:
    words, page = " ".join(citation.quote.split()), f" (p. {citation.page})" if citation.page else ""
    if citation.figure:
        return block("quote", f"{FROM_A_FIGURE.capitalize()}, and not checked{': ' * bool(words)}{words}{page}")
    return block("quote", f"“{words}”{page}{f' ({citation.caveat})' * bool(citation.caveat)}")
