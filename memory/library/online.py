"""The only parts of an import that use the network: a URL, a DOI or an arXiv id, and `lookup`."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from memoranda.documents.document import Document
from memoranda.documents.reference import Reference, bare_arxiv, bare_doi
from memoranda.errors import InputError, ToolError
from memoranda.memory.importers.formats.document import imported, scan_notices
from memoranda.memory.importers.parsing.items import ImportedReference, Item, Remark
from memoranda.memory.library import sameness
from memoranda.memory.library.card import Card, card_of, cards_named
from memoranda.memory.library.contents import put_reference, without_forgotten
from memoranda.memory.library.uniting import save_united
from memoranda.memory.record.record import Record
from memoranda.memory.types import Receipt
from memoranda.scholarly.scholar import QUERY_CHARACTERS, Scholar, ScholarlyError
from memoranda.scholarly.work import Work
from memoranda.settings import Settings
from memoranda.text.clean import shortened
from memoranda.web.fetch import fetch

_MOST_FAILURES = 3


def read_address(address: str, settings: Settings) -> Iterator[Item]:
    address = address.strip()
    if bare_doi(address) or bare_arxiv(address):
        return _read_work(address, settings)
    if not address.lower().startswith(("http://", "https://")):
        raise InputError(f"{shortened(address, 100)!r} is not a URL, a DOI or an arXiv id.")
    return _read_page(address, settings)


def look_up(record: Record, keys: Iterable[str], settings: Settings) -> list[str]:
    """Fill in what these documents lack. Returns warnings."""
    scholar, warnings, failures = Scholar(settings), [], 0
    for key in keys:
        with record.read() as tx:
            card = next(iter(cards_named(tx, f"key:{key.casefold()}")), None)
        if card is None or not _lacks_fields(card):
            continue
        try:
            work = _work_for(card.reference(), scholar)
        except InputError:
            continue
        except ScholarlyError as error:
            warnings.append(f"Couldn't look up {key}. {error}")
            if (failures := failures + 1) == _MOST_FAILURES:
                return [*warnings, "The other documents weren't looked up. Import them again later."]
            continue
        failures = 0
        if work is None:
            warnings.append(f"No service knows {key} for certain, so its missing fields stay unknown.")
        else:
            _fill(record, card.session, work.reference)
            warnings += _retraction(work)
    return warnings + scholar.warnings


def _read_page(url: str, settings: Settings) -> Iterator[Item]:
    try:
        page, _ = fetch(url, settings)
    except ToolError as error:
        raise InputError(str(error)) from None
    pdf, failure = _pdf(page.pdf_url, settings) if page.pdf_url else (None, "")
    if pdf:
        yield from _items(pdf, url, page.reference)
        return
    yield from _items(page, url, None)
    if failure:
        yield Remark(f"Only the page was stored, not its PDF. {failure}")


def _read_work(address: str, settings: Settings) -> Iterator[Item]:
    scholar = Scholar(settings)
    try:
        work = scholar.lookup(bare_doi(address), bare_arxiv(address))
    except ScholarlyError as error:
        raise InputError(f"Can't look up {address}. {error}") from None
    if work is None:
        raise InputError(f"No scholarly service knows {address}. Check it, or import the paper's file.")
    pdf, failure = None, "No open-access PDF is known."
    for url in dict.fromkeys(filter(None, [work.pdf_url, work.open_url])):
        pdf, failure = _pdf(url, settings)
        if pdf:
            yield from _items(pdf, url, work.reference)
            break
    else:
        yield ImportedReference(work.reference, by_a_service=True)
        yield Remark(f"{work.label} was stored as a reference, without its text. {failure}")
    yield from map(Remark, [*_retraction(work), *scholar.warnings])


def _pdf(url: str, settings: Settings) -> tuple[Document | None, str]:
    """The PDF at `url`, or the one that the page there names. Otherwise, why not."""
    try:
        document, _ = fetch(url, settings)
        if not document.page_count and document.pdf_url not in (None, url):
            document, _ = fetch(document.pdf_url or "", settings)
    except ToolError as error:
        return None, str(error)
    return (document, "") if document.page_count else (None, f"{url} gives no PDF.")


def _items(document: Document, url: str, found: Reference | None) -> Iterator[Item]:
    yield replace(imported(document, url, url), found=found)
    yield from scan_notices(document, url)


def _lacks_fields(card: Card) -> bool:
    known = card.reference()
    if card.found != Reference() or all([known.title, known.authors, known.year, known.venue, known.identifiers]):
        return False
    # The title of a private note is not for a service to see.
    return bool(known.identifiers or (known.title and card.form in ("pdf", "reference")))


def _work_for(known: Reference, scholar: Scholar) -> Work | None:
    if known.identifiers:
        return scholar.lookup(known.doi, known.arxiv)
    works = [work for work in scholar.search(known.title[:QUERY_CHARACTERS]) if sameness.same_by_title(known, work)]
    # Without an author to tell them apart, two works of one title leave it open.
    authors = {sameness.squeezed(work.authors[0].family) for work in works if work.authors}
    return works[0] if works and len(authors) <= 1 else None


def _fill(record: Record, session: str, reference: Reference) -> None:
    with record.write() as tx:
        if card := card_of(tx, session):
            known = card.reference().known()
            found = without_forgotten(tx, reference).known()
            card.found = Reference(**{name: value for name, value in found.items() if name not in known})
            if card.form == "reference":
                put_reference(tx, card, Receipt())
            save_united(tx, card)


def _retraction(work: Work) -> list[str]:
    return [f"{work.label} has been retracted."] if work.retracted else []
