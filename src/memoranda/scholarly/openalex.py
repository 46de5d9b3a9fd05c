"""OpenAlex: the widest index, and the only one of the three with citers and open-access links for any work."""

import re
from typing import Any
from urllib.parse import quote

from pydantic import Field

from memoranda.documents.reference import Author, bare_arxiv, bare_doi
from memoranda.scholarly.endpoint import Endpoint, Reply, each_readable
from memoranda.scholarly.work import Work, first_link, without_markup

PAUSE_SECONDS = 0.1

_OPERATORS = re.compile(r'[*?~|!"()\\]')  # wildcards and the like, which a question holds by chance
_TYPES = {"book": "book", "book-chapter": "chapter", "dissertation": "thesis", "report": "report", "dataset": "dataset"}
_TYPES_BY_VENUE = {"journal": "article-journal", "conference": "paper-conference"}


class _Named(Reply):
    display_name: str = ""
    type: str = ""


class _Location(Reply):
    landing_page_url: str | None = None
    pdf_url: str | None = None
    source: _Named = _Named()


class _Authorship(Reply):
    author: _Named = _Named()
    raw_author_name: str = ""


class _Record(Reply):
    id: str
    doi: str = ""
    title: str = ""
    display_name: str = ""
    type: str = ""
    publication_year: int | None = None
    authorships: list[_Authorship] = Field(default_factory=list)
    primary_location: _Location = _Location()
    best_oa_location: _Location = _Location()
    locations: list[_Location] = Field(default_factory=list)
    open_access: dict[str, Any] = Field(default_factory=dict)
    biblio: dict[str, str | None] = Field(default_factory=dict)
    abstract_inverted_index: dict[str, list[int]] = Field(default_factory=dict)
    cited_by_count: int | None = None
    is_retracted: bool = False


class _Page(Reply):
    results: list[Any]


class OpenAlex:
    def __init__(self, url: str, key: str | None) -> None:
        credentials = (("api_key", key.strip()),) if key else ()
        advice = ", or set a free key in MEMORANDA_OPENALEX_API_KEY"
        self._endpoint = Endpoint("OpenAlex", url, credentials, advice, rations_searches=True)

    def search(self, query: str, limit: int) -> list[Work]:
        return self._list({"search": " ".join(_OPERATORS.sub(" ", query).split()), "per_page": limit})

    def lookup(self, doi: str | None, arxiv: str | None) -> Work | None:
        doi = doi or "10.48550/arxiv." + re.sub(r"v\d+$", "", arxiv or "")
        body = self._endpoint.get(f"/works/doi:{quote(doi)}", {}, pause=PAUSE_SECONDS)
        return None if body is None else _work(self._endpoint.read(body, _Record))

    def references(self, openalex: str, limit: int) -> list[Work]:
        return self._most_cited(f"cited_by:{openalex}", limit)

    def citers(self, openalex: str, limit: int) -> list[Work]:
        return self._most_cited(f"cites:{openalex}", limit)

    def _most_cited(self, condition: str, limit: int) -> list[Work]:
        return self._list({"filter": condition, "sort": "cited_by_count:desc", "per_page": limit})

    def _list(self, parameters: dict[str, object]) -> list[Work]:
        page = self._endpoint.read(self._endpoint.search("/works", parameters, pause=PAUSE_SECONDS), _Page)
        return [_work(record) for record in each_readable(page.results, _Record)]


def _work(record: _Record) -> Work:
    names = (without_markup(each.author.display_name or each.raw_author_name) for each in record.authorships)
    placed = sorted((place, word) for word, places in record.abstract_inverted_index.items() for place in places)
    addresses = [record.doi, *(location.landing_page_url or "" for location in record.locations)]
    pages = dict.fromkeys(filter(None, [record.biblio.get("first_page"), record.biblio.get("last_page")]))
    venue, short_id = record.primary_location.source, re.search(r"W\d+$", record.id)
    return Work(
        title=without_markup(record.title or record.display_name),
        authors=tuple(Author.parse(name) for name in names if name),
        year=record.publication_year,
        venue=without_markup(venue.display_name) or None,
        doi=None if bare_arxiv(record.doi) else bare_doi(record.doi),  # so that a journal's DOI can take its place
        arxiv=next(filter(None, map(bare_arxiv, addresses)), None),
        url=first_link([record.primary_location.landing_page_url, record.id]),
        abstract=without_markup(" ".join(word for _, word in placed)) or None,
        volume=record.biblio.get("volume"),
        issue=record.biblio.get("issue"),
        page_range="-".join(pages) or None,
        type=_TYPES.get(record.type) or _TYPES_BY_VENUE.get(venue.type),
        cited_by=record.cited_by_count,
        pdf_url=first_link([record.best_oa_location.pdf_url]),
        open_url=first_link([str(record.open_access.get("oa_url"))]),
        retracted=record.is_retracted,
        openalex=short_id[0] if short_id else None,
    )
