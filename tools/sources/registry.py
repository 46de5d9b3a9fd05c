"""The pages and files that one run has met, by number, and the URLs that it may open without asking."""

import re
import threading
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from urllib.parse import urlsplit

from memoranda.documents.read import Document, Page
from memoranda.documents.reference import Reference
from memoranda.evidence.check.quotes import CitedText
from memoranda.evidence.citation import Citation
from memoranda.text.quote_match import Quotable
from memoranda.text.words import url_readings

_WEB = re.compile(r"https?://", re.IGNORECASE)

KeyOf = Callable[["SourceText"], str | None]


@dataclass
class SourceText:
    number: int
    url: str
    title: str
    web: bool
    pages: list[Page] = field(default_factory=list)  # empty until it is read
    snippets: list[str] = field(default_factory=list)  # from search, or the outputs of a tool
    links: list[str] = field(default_factory=list)
    shown: list[str] = field(default_factory=list)  # the stretches of its pages that the model was given
    reference: Reference | None = None  # what is known of it as a work
    key: str | None = None  # of its document in the library
    reading: threading.Lock = field(default_factory=threading.Lock, repr=False, compare=False)
    _cited: CitedText | None = field(default=None, repr=False, compare=False)
    _quotable_snippets: list[Quotable] = field(default_factory=list, repr=False, compare=False)

    @property
    def role(self) -> str:
        """Its origin, as a turn's."""
        return "web" if self.web else "tool" if self.url.startswith("tool:") else "document"

    def replace_pages(self, pages: list[Page]) -> None:
        self.pages, self._cited = pages, None

    @property
    def cited(self) -> CitedText:
        """Its pages, for quotes to be looked for in."""
        self._cited = self._cited or CitedText(self.pages)
        return self._cited

    def checked(self, citation: Citation) -> Citation:
        """Against its pages, or else its snippets."""
        if (found := self.cited.checked(citation)).stands:
            return found
        self._quotable_snippets += map(Quotable, self.snippets[len(self._quotable_snippets) :])
        return replace(found, verified=any(snippet.holds(citation.quote) for snippet in self._quotable_snippets))


class Sources:
    """Safe across threads. `on_read` is called once for each source, in the thread that read it.

    `key_of` names the library's document that a source is. All sources with one key share a number.
    """

    def __init__(self, on_read: Callable[[SourceText], None] | None = None, key_of: KeyOf | None = None) -> None:
        self.searches = 0  # begun
        self.searches_found = 0
        self._on_read, self._key_of = on_read, key_of
        self._met: list[SourceText] = []
        self._by_number: dict[int, list[SourceText]] = {}
        self._by_url: dict[str, SourceText] = {}
        self._key_numbers: dict[str, int] = {}
        self._trusted: set[str] = set()
        self._lock = threading.RLock()

    def __iter__(self) -> Iterator[SourceText]:
        return iter(self._met.copy())

    def meet(self, url: str, title: str = "") -> SourceText:
        """The source at `url`, numbered if it is new. Meeting a URL doesn't make it trusted."""
        url = _canonical(url)
        with self._lock:
            if url not in self._by_url:
                source = self._by_url[url] = SourceText(len(self._by_number) + 1, url, title, is_web(url))
                self._met.append(source)
                self._enter(source)
            source = self._by_url[url]
            source.title = source.title or title
            return source

    def get(self, number: int) -> SourceText | None:
        return next(iter(self.all_of(number)), None)

    def all_of(self, number: int) -> list[SourceText]:
        """One paper may be met as a file, as a page and in the library, each with its own text."""
        return self._by_number.get(number, []).copy()

    def find(self, url: str) -> SourceText | None:
        return self._by_url.get(_canonical(url))

    def trusts(self, url: str) -> bool:
        return _canonical(url) in self._trusted

    def trust_urls_in(self, text: str) -> None:
        self._trust(url_readings(text))

    def add_results(self, results: Iterable[tuple[str, str, str]]) -> list[SourceText]:
        """Number the URL, title and snippet of each result of one search."""
        with self._lock:
            found = []
            for url, title, snippet in results:
                found.append(source := self.meet(url, title))
                if snippet and snippet not in source.snippets:
                    source.snippets.append(snippet)
            self._trust(source.url for source in found)
            self.searches_found += bool(found)
            return found

    def add_text(self, source: SourceText, document: Document, final_url: str | None = None) -> None:
        """Keep what was read. `final_url`, where redirects ended, shares the source's number."""
        source.title = document.title or source.title
        source.links = document.links
        source.replace_pages(document.pages)
        if document.reference.known():
            source.reference = (source.reference or document.reference).filled_from(document.reference)
        with self._lock:
            self._enter(source)  # only now may it turn out to be a paper that has a number
            self._by_url.setdefault(_canonical(final_url or source.url), source)
        self._trust([source.url, final_url or source.url, *source.links])
        for page in document.pages:
            self.trust_urls_in(page.text)
        if self._on_read:
            self._on_read(source)

    def _enter(self, source: SourceText) -> None:
        if self._key_of and (key := source.key or self._key_of(source)):
            source.key, source.number = key, self._key_numbers.setdefault(key, source.number)
        if not any(other is source for other in self._by_number.setdefault(source.number, [])):
            self._by_number[source.number].append(source)

    def _trust(self, urls: Iterable[str]) -> None:
        with self._lock:
            self._trusted.update(map(_canonical, urls))


def is_web(url: str) -> bool:
    return _WEB.match(url.strip()) is not None


def _canonical(url: str) -> str:
    """One spelling for a page. It is also the one requested, so the other spellings can't carry a message."""
    if not is_web(url):
        return url
    try:
        parts = urlsplit(url.strip())
    except ValueError:
        return url
    user, at, host = parts.netloc.rpartition("@")
    return parts._replace(netloc=user + at + host.lower(), path=parts.path or "/", fragment="").geturl()
