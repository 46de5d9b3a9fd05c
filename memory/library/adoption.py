"""Cards for documents that were stored without one: by format 1, or from its exports."""

from pathlib import PurePosixPath

from memoranda.documents import markdown
from memoranda.documents.document import Document
from memoranda.documents.reference import Reference
from memoranda.errors import InputError
from memoranda.memory.importers.formats.document import content_of
from memoranda.memory.library.card import Card, all_cards, save
from memoranda.memory.library.places import bytes_at
from memoranda.memory.library.unchanged import Candidate
from memoranda.memory.record.record import Transaction
from memoranda.memory.record.tombstones import summary_id
from memoranda.memory.types import Turn

_FIRST_PAGES = 4  # enough to tell running heads by


def adopt(tx: Transaction, *, foreign: bool = False) -> None:
    """A title and authors are told by their layout, which only the PDF has. An export's paths are never opened."""
    for session in filter(None, map(tx.sessions.find, tx.library.missing())):
        turns = tx.turns.of(session.id)
        if not turns:
            continue
        texts = [turn.text for turn in turns]
        pages = [page for turn in turns if isinstance(page := turn.details.get("page"), int) and page > 0]
        name = PurePosixPath((session.url or "").removeprefix("upload:")).name
        title = "" if session.title == name else session.title
        content = content_of(texts, "" if pages else name)
        card = Card(session=session.id, name=name or session.id, content=content, adopted=True, form="note")
        card.path, card.places, card.foreign = session.url, {session.url: content} if session.url else {}, foreign
        if pages:
            from memoranda.documents.pdf.imprint import from_text  # PDFium is slow to load

            card.form, card.pages = "pdf", max(pages)
            card.read = from_text(texts[0] if pages[0] == 1 else "", title)
            # The file may say what has been forgotten.
            if not (foreign or tx.tombstones.among([summary_id(session.id)])) and (pdf := _if_unchanged(card, turns)):
                card.read, card.pages = pdf.reference, max(pdf.page_count or 0, *pages)
        else:
            card.read = markdown.reference_of(texts[0]).filled_from(Reference(title=title))
        save(tx, card)


def index_names(tx: Transaction) -> None:
    """Format 3 finds a card by more names than format 2 stored."""
    for card in all_cards(tx):
        tx.library.put(card.session, card.key, card.entry().label, tx.library.of(card.session) or "", set(card.names()))


def _if_unchanged(card: Card, turns: list[Turn]) -> Document | None:
    from memoranda.documents.pdf.read import read_pdf

    if not ((data := bytes_at(card.path)) and Candidate(data).gave(card, turns)):
        return None
    try:
        return read_pdf(data, ocr=False, first_pages=_FIRST_PAGES)
    except InputError:
        return None
