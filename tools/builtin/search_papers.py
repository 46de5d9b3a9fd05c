"""search_papers and save_paper."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Literal, Protocol

from memoranda.documents.read import Document
from memoranda.documents.reference import Reference, bare_arxiv, bare_doi
from memoranda.errors import ToolError
from memoranda.scholarly.scholar import Scholar, ScholarlyError
from memoranda.scholarly.work import Work
from memoranda.text.clean import shortened
from memoranda.tools.sources.registry import SourceText
from memoranda.tools.tool import Tool, tool
from memoranda.tools.toolset import ToolContext, Toolset

_LEAST_ABSTRACT = 150  # characters
_TITLE_CHARACTERS = 250
_NO_EVIDENCE = "That doesn't show that no such paper exists. Try fewer or other words."


class KnownPapers(Protocol):
    """What memory knows of papers."""

    def marks(self, works: Sequence[Work]) -> list[list[str]]:
        """For each work, whether it is in the library or was read before."""

    def save(self, reference: Reference, document: Document | None) -> str:
        """Returns its key."""


@dataclass
class PaperTools(Toolset):
    shelf: KnownPapers | None

    def open(self, run: ToolContext) -> Iterator[Tool]:
        if run.within or run.few or not (scholar := Scholar(run.settings)).is_on:
            return
        papers = _Papers(run, scholar, self.shelf)
        yield replace(tool(papers.search_papers, timeout=60), cites="sources")
        if self.shelf:
            yield replace(tool(papers.save_paper, side_effects=True, timeout=60), cites=None)


@dataclass
class _Papers:
    run: ToolContext
    scholar: Scholar
    shelf: KnownPapers | None

    def search_papers(self, query: str, follow: Literal["references", "citers"] | None = None) -> str:
        """Search scholarly papers. Their abstracts can be quoted. Read an open-access paper with read_page.

        Args:
            query: A few keywords, or one paper's DOI or arXiv id.
            follow: List the most cited works that this one paper cites, or that cite it.
        """
        self.run.sources.searches += 1
        try:
            works = self._find(query, follow)
        except ScholarlyError as error:
            self._warn([str(error)])
            raise ToolError(f"The search failed. {error}") from None
        self._warn(self.scholar.warnings)
        notes = [f"Note: {warning}" for warning in self.scholar.warnings]
        works = [work for work in works if _address(work)]
        return "\n\n".join([*(self._listed(works) or [f"No paper was found. {_NO_EVIDENCE}"]), *notes])

    def save_paper(self, source: int) -> str:
        """Save a paper to the user's library, with its text if that is open. Only when the user asks for it.

        Args:
            source: Its number in this task.
        """
        met = self.run.sources.get(source)
        if self.shelf is None or met is None or not met.web:
            raise ToolError(f"[{source}] is not a paper or page that this task has met.")
        known = met.reference or Reference()
        reference = Reference(**known.known()).filled_from(Reference(title=met.title, url=met.url))
        document, lack = self._text_of(met)
        return f"Saved to the library as {self.shelf.save(reference, document)}.{lack}"

    def _find(self, query: str, follow: str | None) -> list[Work]:
        doi, arxiv = bare_doi(query), bare_arxiv(query)
        if follow:
            met = self.run.sources.find(query)
            work = met.reference if met and isinstance(met.reference, Work) else Work(doi=doi, arxiv=arxiv)
            if not (work.identifiers or work.openalex):
                raise ToolError("To follow a paper, give its DOI or arXiv id as the query.")
            return self.scholar.references(work) if follow == "references" else self.scholar.citers(work)
        if doi or arxiv:
            return list(filter(None, [self.scholar.lookup(doi, arxiv)]))
        return self.scholar.search(query)

    def _listed(self, works: Sequence[Work]) -> list[str]:
        """The abstracts share the room that the rest leaves."""
        marks = self.shelf.marks(works) if self.shelf else [[] for _ in works]
        heads = [_head(work, marked) for work, marked in zip(works, marks, strict=True)]
        room = (self.run.characters - sum(map(len, heads))) // max(sum(bool(work.abstract) for work in works), 1)
        results = [(self._known_as(work), work.title, f"{work.title}\n{work.abstract or ''}".strip()) for work in works]
        listed = []
        for source, work, head in zip(self.run.sources.add_results(results), works, heads, strict=True):
            source.reference = work.filled_from(source.reference) if source.reference else work
            self.run.sources.trust_urls_in(f"{work.link or ''} {_address(work)}")
            abstract = shortened(work.abstract or "", max(room - 10, _LEAST_ABSTRACT))
            listed.append(f"[{source.number}] {head}\n{abstract}".strip())
        return listed

    def _known_as(self, work: Work) -> str:
        """A paper keeps its number, whichever services tell of it next time."""
        same = (each for each in self.run.sources if each.reference and each.reference.identifiers & work.identifiers)
        return next((each.url for each in same if each.web), _address(work))

    def _text_of(self, met: SourceText) -> tuple[Document | None, str]:
        from memoranda.web.fetch import fetch

        if met.pages:
            return Document(met.title, met.pages, page_count=met.pages[-1].number), ""
        if not isinstance(met.reference, Work):
            raise ToolError(f"Read [{met.number}] first.")
        if not met.reference.pdf_url:
            return None, " Only its reference and abstract: no open-access PDF is known."
        try:
            return fetch(met.reference.pdf_url, self.run.settings)[0], ""
        except ToolError as error:
            return None, f" Only its reference and abstract. {error}"

    def _warn(self, warnings: Sequence[str]) -> None:
        self.run.warnings.extend(warning for warning in warnings if warning not in self.run.warnings)


def _address(work: Work) -> str:
    """Where its text is, so that reading it gives pages under the same number."""
    return work.pdf_url or work.open_url or work.link or ""


def _head(work: Work, marks: Sequence[str]) -> str:
    authors = ", ".join(map(str, work.authors[:3])) + (" et al." if work.authors[3:] else "")
    counted = None if work.cited_by is None else f"cited by {work.cited_by}"
    about = [shortened(authors, 150), work.year, shortened(work.venue or "", 100), counted]
    names = [work.doi and f"doi:{work.doi}", work.arxiv and f"arXiv:{work.arxiv}"]
    lines = [
        shortened(work.title, _TITLE_CHARACTERS),
        " · ".join(map(str, filter(None, [*about, *names]))),
        "; ".join([*["RETRACTED"] * work.retracted, *marks]),
        f"Open access: {_address(work)}" if work.pdf_url or work.open_url else _address(work),
    ]
    return "\n".join(filter(None, lines))
