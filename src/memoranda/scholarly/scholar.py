"""The services that are turned on, asked at once. One that fails costs a warning."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Protocol

from memoranda.documents.reference import bare_arxiv, bare_doi
from memoranda.errors import InputError
from memoranda.scholarly.arxiv import Arxiv
from memoranda.scholarly.crossref import Crossref
from memoranda.scholarly.endpoint import ScholarlyError
from memoranda.scholarly.openalex import OpenAlex
from memoranda.scholarly.work import Work, merged
from memoranda.settings import Settings
from memoranda.text.clean import storable

__all__ = ["Scholar", "ScholarlyError", "Service"]

RESULTS = 8
QUERY_CHARACTERS = 500


class Service(Protocol):
    def search(self, query: str, limit: int) -> list[Work]:
        """Best first."""

    def lookup(self, doi: str | None, arxiv: str | None) -> Work | None:
        """None if it doesn't know the work, or that kind of id."""


class Scholar:
    """Each call raises a ScholarlyError only if a service failed and no other found anything."""

    def __init__(self, settings: Settings) -> None:
        self.warnings: list[str] = []
        self._crossref = Crossref(settings.crossref_url, settings.contact_email) if settings.crossref_url else None
        self._openalex = OpenAlex(settings.openalex_url, settings.openalex_api_key) if settings.openalex_url else None
        self._arxiv = Arxiv(settings.arxiv_url) if settings.arxiv_url else None

    @property
    def is_on(self) -> bool:
        return any([self._crossref, self._openalex, self._arxiv])

    def search(self, query: str, limit: int = RESULTS) -> list[Work]:
        query = " ".join(storable(query).split())
        if not 0 < len(query) <= QUERY_CHARACTERS:
            raise InputError(f"A search for papers takes 1 to {QUERY_CHARACTERS} characters.")
        # The publisher's record comes first, since only it knows which part of a name is the family name.
        services = [self._crossref, self._openalex, self._arxiv]
        rankings = self._ask(services, lambda service: service.search(query, limit))
        return [work for work in merged(rankings) if work.title][:limit]

    def lookup(self, doi: str | None = None, arxiv: str | None = None) -> Work | None:
        """Never from a cache, so that a retraction is seen. None if all answered, and none knows it."""
        arxiv = bare_arxiv(arxiv or "") or bare_arxiv(doi or "")
        doi = None if bare_arxiv(doi or "") else bare_doi(doi or "")
        if not (doi or arxiv) or {".", ".."} & set((doi or "").split("/")):
            raise InputError("That is neither a DOI nor an arXiv id.")
        services: list[Service | None] = [self._crossref, self._openalex] if doi else [self._arxiv, self._openalex]
        if doi and arxiv:
            services.append(self._arxiv)
        answers = self._ask(services, lambda service: list(filter(None, [service.lookup(doi, arxiv)])))
        return next(iter(merged(answers)), None)

    def references(self, work: Work, limit: int = RESULTS) -> list[Work]:
        """The most cited of the works that `work` cites."""
        return self._graph().references(self._node(work), limit)

    def citers(self, work: Work, limit: int = RESULTS) -> list[Work]:
        """The most cited of the works that cite `work`."""
        return self._graph().citers(self._node(work), limit)

    def _graph(self) -> OpenAlex:
        if self._openalex is None:
            raise ScholarlyError("References and citers come from OpenAlex, which MEMORANDA_OPENALEX_URL turns off.")
        return self._openalex

    def _node(self, work: Work) -> str:
        known = work if work.openalex or not work.identifiers else self._graph().lookup(work.doi, work.arxiv)
        if known is None or known.openalex is None:
            raise ScholarlyError("OpenAlex doesn't know this paper, so its references and citers can't be listed.")
        return known.openalex

    def _ask(self, services: Sequence[Service | None], question: Callable[[Service], list[Work]]) -> list[list[Work]]:
        if not (on := [service for service in services if service]):
            raise ScholarlyError(
                "No scholarly service that could know is turned on. "
                "See MEMORANDA_OPENALEX_URL, MEMORANDA_CROSSREF_URL and MEMORANDA_ARXIV_URL."
            )
        answers, failures = [], []
        with ThreadPoolExecutor(len(on)) as pool:
            for pending in [pool.submit(question, service) for service in on]:
                try:
                    answers.append(pending.result())
                except ScholarlyError as error:
                    failures.append(str(error))
        if failures and not any(answers):  # the one that failed may have known
            raise ScholarlyError(" ".join(failures))
        self.warnings += [failure for failure in failures if failure not in self.warnings]
        return answers
