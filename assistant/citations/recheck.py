"""Reads a session's sources again, to see whether they still hold what was quoted, and whether any is retracted."""

import logging
from collections.abc import Sequence
from concurrent.futures import Future
from dataclasses import dataclass, replace
from datetime import datetime
from functools import partial
from pathlib import Path
from typing import Literal

from memoranda.documents.read import Page
from memoranda.errors import InputError, MemorandaError, ToolError
from memoranda.evidence.check.quotes import CitedText
from memoranda.evidence.citation import CHANGED, REMOVED, RETRACTED, Citation, read_citations
from memoranda.memory.journal import Flag, Journal
from memoranda.memory.library.entry import LibraryEntry
from memoranda.memory.memory import Memory
from memoranda.scholarly.scholar import Scholar, ScholarlyError
from memoranda.scholarly.work import Work
from memoranda.text.quote_match import contains_quote
from memoranda.threads import in_background
from memoranda.tools.builtin.read_file import read_file
from memoranda.tools.sources.registry import Sources, is_web
from memoranda.web.fetch import fetch_document

_AT_ONCE = 8
_RETRACTED = "The paper has been retracted or withdrawn."

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Recheck:
    url: str
    quote: str
    status: Literal["present", "changed", "unreachable"]
    detail: str = ""
    retracted: bool = False
    key: str | None = None
    label: str = ""
    removed: bool = False  # from the library


@dataclass
class _CitedSource:
    """One source, with every citation of it."""

    url: str
    citations: list[Citation]
    entry: LibraryEntry | None
    today: Work | None = None  # as the scholarly services describe it now
    doubtful: bool = False  # a service that might know of a retraction failed


def recheck(memory: Memory, session: str, *, local_files: bool = True) -> list[Recheck]:
    """A result for each verified quote of a page, file or paper. Later recall marks what changed or was retracted.

    Without `local_files`, no path and no private host is opened, since an imported citation can name any.
    """
    sources, results = _cited_in(memory, session), {}
    for start in range(0, len(sources), _AT_ONCE):
        batch = sources[start : start + _AT_ONCE]
        readings = [in_background(partial(_read, memory, source, local_files)) for source in batch]
        for source, reading in zip(batch, readings, strict=True):
            _look_up(source, Scholar(memory.settings))  # one at a time, which is the services' pace
            results[source.url] = _compared(memory, source, reading)
    _flag(Journal(memory), sources, results)
    return [result for each in results.values() for result in each.values()]


def _cited_in(memory: Memory, session: str) -> list[_CitedSource]:
    by_url: dict[str, list[Citation]] = {}
    for turn in memory.turns(session):
        for citation in read_citations(turn.details.get("sources")):
            if citation.verified:
                by_url.setdefault(citation.url, []).append(citation)
    entries = {entry.key: entry for entry in memory.documents.entries()}
    sources = [_CitedSource(url, cited, entries.get(cited[-1].key or "")) for url, cited in by_url.items()]
    return [each for each in sources if each.citations[-1].work or is_web(each.url) or _is_file(each.url)]


def _is_file(url: str) -> bool:
    return Path(url).is_absolute()


def _read(memory: Memory, source: _CitedSource, local_files: bool) -> list[Page]:
    """From where it came, or else from the library, which has the only copy of an upload."""
    url, entry = source.url, source.entry
    if entry is None or entry.has_text:
        if is_web(url):
            settings = memory.settings if local_files else replace(memory.settings, allow_hosts=())
            pages = fetch_document(url, settings).pages
            if _is_paged(pages) or not (entry and entry.pages):  # a PDF's DOI leads to a page about it
                return pages
        if _is_file(url) and local_files:
            # The library follows a file that has moved.
            return _read_file(entry.path if entry and entry.path and _is_file(entry.path) else url)
    if entry is None:
        raise ToolError("Files can't be opened from here." if _is_file(url) else "No copy of it is left.")
    return memory.documents.read(entry.key).pages


def _read_file(path: str) -> list[Page]:
    sources = Sources()
    read_file(sources, [Path(path)], "").run({"path": path})
    if not (source := sources.get(1)):
        raise ToolError(f"{path} is no longer a file.")
    return source.pages


def _look_up(source: _CitedSource, scholar: Scholar) -> None:
    known = source.entry or source.citations[-1].known
    if not (known.identifiers and scholar.is_on):
        return
    try:
        source.today = scholar.lookup(known.doi, known.arxiv)
    except (ScholarlyError, InputError) as error:
        scholar.warnings.append(str(error))
    for warning in scholar.warnings:
        source.doubtful = True
        _log.warning("A retraction may have been missed. %s", warning)


def _compared(memory: Memory, source: _CitedSource, reading: Future[list[Page]]) -> dict[str, Recheck]:
    """By quote. One that came from a paper's abstract is also looked for in the abstract of today."""
    failure, today = "", source.today or Work()
    try:
        pages = reading.result()
    except MemorandaError as error:
        pages, failure = [], str(error)
    text, results = CitedText(pages), {}
    record = f"{today.title}\n{today.abstract or ''}"
    for citation in source.citations:
        quote = citation.quote
        result = Recheck(source.url, quote, "changed", "The source, as it is now, doesn't hold this quote.")
        pageless = not citation.page
        if text.holds(quote) or (pageless and contains_quote(record, quote)):
            result = Recheck(source.url, quote, "present")
        elif _is_as_quoted(memory, source.entry, citation, pages):
            result = Recheck(source.url, quote, "present", "The file is unchanged, but is now read in other words.")
        elif failure or (pageless and _is_paged(pages) and source.doubtful):  # a PDF's own words have a page
            result = Recheck(source.url, quote, "unreachable", failure or "Its abstract couldn't be fetched.")
        if today.retracted:
            result = replace(result, retracted=True, detail=f"{_RETRACTED} {result.detail}".strip())
        if citation.removed:
            result = replace(result, detail=f"{result.detail} The paper was {REMOVED}.".strip())
        results[quote] = replace(result, key=citation.key, label=citation.label, removed=citation.removed)
    return results


def _is_as_quoted(memory: Memory, entry: LibraryEntry | None, citation: Citation, pages: Sequence[Page]) -> bool:
    """Whether the source is still the version that was quoted, whose tables a better reader may since have mended."""
    if not (entry and pages and citation.version == entry.version):
        return False
    held = memory.documents.read(entry.key).pages
    return " ".join(page.text for page in held).split() == " ".join(page.text for page in pages).split()


def _is_paged(pages: Sequence[Page]) -> bool:
    return any(page.number for page in pages)


def _flag(journal: Journal, sources: Sequence[_CitedSource], results: dict[str, dict[str, Recheck]]) -> None:
    """What couldn't be checked keeps the mark that it had."""
    today, flags = datetime.now().astimezone().date(), []
    for source in sources:
        versions: dict[str, list[Recheck]] = {}
        for citation in source.citations:
            if stored := citation.stored or citation.work:
                versions.setdefault(stored, []).append(results[source.url][citation.quote])
        for stored, checked in versions.items():
            if checked[0].retracted:
                caveat = f"Retracted: on {today}, {source.url} was listed as retracted or withdrawn."
                flags.append(Flag(stored, caveat, RETRACTED, [each.quote for each in checked]))
            elif gone := [each.quote for each in checked if each.status == "changed"]:
                caveat = f"Source changed: on {today}, {source.url} no longer held what was quoted from it."
                flags.append(Flag(stored, caveat, CHANGED, gone))
            elif not source.doubtful and all(each.status == "present" for each in checked):
                flags.append(Flag(stored))
    # The gravest last, since an answer may cite every kind.
    journal.flag_sources(sorted(flags, key=lambda flag: ["", CHANGED, RETRACTED].index(flag.status)))
