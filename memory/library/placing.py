"""Which card a document or a reference belongs on. Nothing here writes. docs/library.md has these rules as a table."""

import re
from collections.abc import Collection, Sequence
from pathlib import PurePosixPath

from memoranda.documents.read import READER_VERSION
from memoranda.documents.reference import Reference
from memoranda.errors import InputError
from memoranda.memory.importers.formats.document import file_hash
from memoranda.memory.importers.parsing.items import ImportedDocument, ImportedReference
from memoranda.memory.library import sameness
from memoranda.memory.library.card import Card, cards_named, filed_names, listing_of, slot_of, unhashed_name, work_names
from memoranda.memory.library.places import bytes_at, is_gone, is_on_disk, is_upload
from memoranda.memory.library.unchanged import Candidate
from memoranda.memory.record.record import Transaction

LONG_TEXT = 1000  # characters. Shorter texts are alike by chance, or by their bylines alone
_ABSTRACT_PAGE = 10_000  # characters
_OPENING = 3000
_COMPARED_PAGES = 10
_LOOK_ALIKES = 5  # a folder may have thousands of notes that are still their template
_COPY_OF = re.compile(r"^copy of |(?:[ _-]+copy(?: ?\d+)?| ?\(\d+\))$")
_STAMP = re.compile(r"^.{0,80}\b(?:downloaded (?:from|by|on|at)|licensed to|accessed on)\b.{0,300}$", re.I | re.M)


def card_for_document(tx: Transaction, document: ImportedDocument, here: Sequence[Card]) -> Card | None:
    """`here` has the cards that were met at its place before."""
    return (
        _with_its_text(tx, document, here)
        or next((card for card in here if _was_edited(tx, card, document)), None)
        or _of_its_work(tx, document)
    )


def has_text_of(tx: Transaction, card: Card, document: ImportedDocument) -> bool:
    """Though another version of the reader may have put it in other words."""
    if document.content == card.content or (card.file_hash and document.file_hash == card.file_hash):
        return True
    if card.file_hash or card.form == "reference" or not document.original:
        return False
    return Candidate(document.original.data).gave(card, tx.turns.of(card.session), _texts(document))


def card_for_reference(tx: Transaction, listed: ImportedReference, taken: Collection[str]) -> Card | None:
    """`taken` has the sessions of the cards that other entries of its file have gone to."""
    reference, listing, slot = listed.reference, listing_of(listed.reference), slot_of(listed)
    keys = [f"key:{listed.key.casefold()}"] if listed.key else []
    if not cards_named(tx, f"listing:{listing}", f"slot:{slot}", *keys, *work_names(reference), most=1):
        return None  # as for most entries of a large file
    if listed.id and (known := cards_named(tx, f"slot:{slot}")):
        return known[0]
    met = [card for card in cards_named(tx, f"listing:{listing}") if not sameness.parts_differ(card.listed, reference)]
    if card := next((card for card in met if card.listings.get(slot) == listing), None):
        return card
    for card in cards_named(tx, f"slot:{slot}", *keys) if listed.key else ():
        if slot in card.listings and card.session not in taken and _was_corrected(card, listed):
            return card
    if listed.by_a_service:
        return next(iter(met + [card for card in cards_of_work(tx, reference) if card.form != "note"]), None)
    for card in met + [card for card in _candidates(tx, reference) if _is_listed_as(tx, card, reference)]:
        # A file that lists a work twice says so by its DOI. Chapters have their book's.
        twice = reference.identifiers & card.listed.identifiers and reference.type != "chapter"
        if twice or card.session not in taken:
            return card
    return None


def attached_to(tx: Transaction, listed: ImportedReference) -> Card | None:
    """The document that an entry names as its file. The chapters of a book may all name its one file."""
    cards = [card for place in listed.places for card in cards_named(tx, f"place:{place}")]
    cards = [card for card in cards if not card.companion] or cards
    return next(
        (card for card in cards[:1] if not card.listings or sameness.same_work(card.listed, listed.reference)), None
    )


def cards_of_work(tx: Transaction, reference: Reference) -> list[Card]:
    """For what a service or a model says of a work."""
    found = _candidates(tx, reference)
    return [card for card in found if any(sameness.is_text_of(known, reference) for known in card.accounts())]


def bare_reference_for(tx: Transaction, known: Reference, opening: str) -> Card | None:
    """The entry with no text that describes a document. Of two different ones, neither."""
    bare = [card for card in _candidates(tx, known) if card.form == "reference"]
    fitting = [card for card in bare if any(sameness.is_text_of(known, one, opening) for one in card.accounts())]
    fitting = [card for card in fitting if sameness.titles_agree(known, card.reference())] or fitting
    if all(sameness.same_work(fitting[0].reference(), card.reference()) for card in fitting[1:]):
        return next(iter(fitting), None)
    return None


def opening_of(tx: Transaction, card: Card) -> str:
    return "".join(turn.text for turn in tx.turns.with_ids(list(tx.turns.keys(card.session))[:1]))[:_OPENING]


def _candidates(tx: Transaction, reference: Reference) -> list[Card]:
    """Those with its DOI or arXiv id, and then those with its title. A supplement prints both, and is neither."""
    cards = [card for card in cards_named(tx, *work_names(reference)) if not card.companion]
    return sorted(cards, key=lambda card: not card.reference().identifiers & reference.identifiers)


def _is_listed_as(tx: Transaction, card: Card, reference: Reference) -> bool:
    if card.listings or card.form == "reference":
        return any(sameness.same_work(known, reference) for known in card.accounts())
    opening = opening_of(tx, card)
    return card.form != "note" and any(sameness.is_text_of(known, reference, opening) for known in card.accounts())


def _was_corrected(card: Card, listed: ImportedReference) -> bool:
    """Keys such as Wang2020 recur, so only the file that gave an entry can correct it."""
    its_file = card.listed_in is None or listed.source in card.listed_in
    surely = card.listed_in is not None and not is_upload(listed.source)
    if not its_file or (not surely and sameness.parts_differ(card.listed, listed.reference)):
        return False
    return sameness.is_correction(card.listed, listed.reference)


def _with_its_text(tx: Transaction, document: ImportedDocument, here: Sequence[Card]) -> Card | None:
    """The file is unchanged, or was moved or copied."""
    place, name = document.url or "", _name(document.url)
    hashes = {document.content, document.file_hash} - {""}
    cards = [card for card in here if not hashes.isdisjoint([card.content, card.file_hash, *card.places.values()])]
    for found_by in (*filed_names(document.content, place), *(f"content:{content}" for content in hashes)):
        cards += cards_named(tx, found_by, most=_LOOK_ALIKES)
    if document.form != "pdf":  # two days' notes are two, though their files are the same
        cards = [
            card
            for card in cards
            if card.reader < READER_VERSION or document.content in (card.content, *card.places.values())
        ]
    cards += _read_by_an_earlier_release(tx, document)
    cards = list({card.session: card for card in cards}.values())
    for card in sorted(cards, key=lambda card: (place not in card.places, _name(card.path) != name)):
        unchanged = card.path == place and not is_upload(place)
        if unchanged or has_left(card, overwriting=bool(here)) or _is_copy(tx, card, document):
            return card
    return None


def _read_by_an_earlier_release(tx: Transaction, document: ImportedDocument) -> list[Card]:
    cards = cards_named(tx, unhashed_name(document.page_count, _name(document.url)))
    if not (cards and document.original):
        return []
    file, found = Candidate(document.original.data), []
    for card in cards:
        # While its own file is elsewhere, this may be another: the answers in a form were not always read.
        free = card.path == document.url or not is_on_disk(card.path or "") or is_gone(card.path or "")
        if free and file.gave(card, tx.turns.of(card.session), _texts(document)):
            found.append(card)
    return found


def has_left(card: Card, *, overwriting: bool) -> bool:
    """Whether its text is no longer where it was. Two files may have swapped names."""
    if all(map(is_gone, card.places)):
        return True
    data = bytes_at(card.path) if overwriting and card.file_hash and not card.foreign else None
    return data is not None and file_hash(data) != card.file_hash


def _is_copy(tx: Transaction, card: Card, document: ImportedDocument) -> bool:
    """Of a document with the same text. A note's name, and a short one's folder, are part of what it says."""
    if document.form != "note":
        identified = bool(document.reference.identifiers) or document.form != "pdf" or not card.file_hash
        return identified or document.file_hash == card.file_hash or _look_alike(tx, card, document)
    ours, theirs = (PurePosixPath((place or "").removeprefix("upload:").lower()) for place in (card.path, document.url))
    if sum(map(len, _texts(document))) >= LONG_TEXT:
        packed = document.original is not None and document.original.data.startswith(b"PK")
        return (packed and document.file_hash == card.file_hash) or _COPY_OF.sub("", ours.stem) == _COPY_OF.sub(
            "", theirs.stem
        )
    folders = {file.parent.name for file in (ours, theirs) if file.parent.suffix != ".zip"} - {""}
    return ours.name == theirs.name and len(folders) <= 1


def _look_alike(tx: Transaction, card: Card, document: ImportedDocument) -> bool:
    """Two copies of a form may differ only in their ticks, or two reports in their photographs."""
    from memoranda.documents.pdf.pictures import page_picture  # PDFium is slow to load

    if (document.url or "") in card.places and not is_upload(document.url or ""):
        return True
    if not ((stored := tx.originals.of(card.session)) and document.original and card.pages == document.page_count):
        return False
    pages = range(1, min(card.pages or 0, _COMPARED_PAGES) + 1)
    try:
        return all(page_picture(stored.data, page) == page_picture(document.original.data, page) for page in pages)
    except InputError:
        return False


def _was_edited(tx: Transaction, card: Card, document: ImportedDocument) -> bool:
    """Whether the file at its place is its next version, and not another work under its name."""
    place = document.url or ""
    if card.path != place or card.companion != document.companion:
        return False
    if is_upload(place):  # a name says little, so only a version that loses nothing takes the other's place
        lines = iter(line for text in _texts(document) for line in text.splitlines())
        stored = (line for text in _stored(tx, card) for line in text.splitlines() if line.strip())
        return document.form != "pdf" and all(line in lines for line in stored)
    copies = (at for at, content in card.places.items() if at != place and content == card.content)
    if any(is_on_disk(at) and not is_gone(at) for at in copies):  # the one that is edited goes its own way
        return False
    if "pdf" not in (card.form, document.form):
        return True
    old, new = card.read, document.reference
    if sameness.ids_differ(old, new):
        return False
    if not (old.title and new.title) or sameness.titles_agree(old, new):
        return True
    return (
        sum(map(len, _texts(document))) >= LONG_TEXT
        and min(sameness.shared(_stored(tx, card), _texts(document))) >= 0.5
    )


def _of_its_work(tx: Transaction, document: ImportedDocument) -> Card | None:
    """A note is the user's own, whatever paper it is about."""
    if document.form == "note" or document.companion:
        return None
    known = (document.found or Reference()).filled_from(document.reference)
    for card in _candidates(tx, known):
        if card.form in ("pdf", "page") and document.form != "paper" and _is_same_paper(tx, card, document, known):
            return card
    return bare_reference_for(tx, known, "".join(_texts(document)[:1])[:_OPENING])


def _is_same_paper(tx: Transaction, card: Card, document: ImportedDocument, known: Reference) -> bool:
    """A DOI and a title are not enough: a supplement or a chapter may print both and not say what it is."""
    accounts = [account for account in (*card.accounts(), card.read) if account.identifiers & known.identifiers]
    titled = any(sameness.titles_agree(account, known) for account in accounts)
    versions = {sameness.arxiv_version(card.read), sameness.arxiv_version(document.reference)}
    if accounts and len(versions - {0}) == 2:
        return titled or sameness.same_first_author(card.read, known)
    if not titled:
        return False
    if document.found and card.form == "pdf":  # it was asked for as a work, which is here already
        return True
    ours, theirs = ([_STAMP.sub("", text) for text in texts] for texts in (_stored(tx, card), _texts(document)))
    shares = sameness.shared(ours, theirs)
    if card.form == document.form:
        return min(shares) >= 0.9
    page, share = (ours, shares[0]) if card.form == "page" else (theirs, shares[1])
    return sum(map(len, page)) < _ABSTRACT_PAGE or share >= 0.5


def _name(place: str | None) -> str:
    return PurePosixPath((place or "").removeprefix("upload:")).name


def _texts(document: ImportedDocument) -> list[str]:
    return [entry.text for entry in document.entries]


def _stored(tx: Transaction, card: Card) -> list[str]:
    return [turn.text for turn in tx.turns.of(card.session)]
