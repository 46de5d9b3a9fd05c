"""What a document or a reference changes on the card that it belongs on, and what the receipt says of that."""

from collections import defaultdict
from dataclasses import dataclass, field
from itertools import count
from pathlib import PurePosixPath

from memoranda.documents.read import READER_VERSION
from memoranda.documents.reference import Reference
from memoranda.memory.importers.parsing.items import Emptied, ImportedDocument, ImportedReference
from memoranda.memory.importers.parsing.session_ids import derived_id, digest
from memoranda.memory.library import absence, contents, placing, sameness
from memoranda.memory.library.annotations import stored as notes
from memoranda.memory.library.annotations import taking
from memoranda.memory.library.card import (
    KEY,
    Card,
    card_of,
    cards_named,
    listing_of,
    mark,
    save,
    slot_of,
    spelled_as_in_use,
)
from memoranda.memory.library.forgotten.sifting import losses_of
from memoranda.memory.library.places import is_gone, is_upload
from memoranda.memory.library.pruning import drop_text
from memoranda.memory.library.uniting import absorb, inherit, save_united
from memoranda.memory.record.record import Transaction
from memoranda.memory.record.turns import NewTurn
from memoranda.memory.types import Receipt


@dataclass
class Shelving:
    """One import's work on the library. With `again`, what was forgotten may come back."""

    receipt: Receipt
    tags: list[str] = field(default_factory=list)
    again: bool = False
    _new: set[str] = field(default_factory=set)  # cards whose keys nobody has seen yet
    _overwritten: dict[str, str] = field(default_factory=dict)  # cards whose last file now holds another's text
    # For each reference file, the cards that its entries have gone to, with the slots of those entries.
    _listed: defaultdict[str, dict[str, set[str]]] = field(default_factory=lambda: defaultdict(dict))
    _met: dict[str, set[str]] = field(default_factory=dict)  # the same for a source that gives only what has changed

    def add_document(self, tx: Transaction, document: ImportedDocument, drafts: list[NewTurn]) -> Card | None:
        """None if all of it was forgotten."""
        place = document.url or ""
        here = cards_named(tx, f"place:{place}")
        old = placing.card_for_document(tx, document, here)
        if not drafts and (old is None or old.form == "reference"):  # it was known when it was met, and is gone since
            return None
        card = old.model_copy(deep=True) if old else self._new_card(tx, document.session, _marks(document))
        same_text = old is not None and placing.has_text_of(tx, old, document)
        if same_text and placing.has_left(card, overwriting=bool(here) and card.path != place):
            card.places.pop(card.path or "", None)
        if same_text and (card.path not in card.places or is_gone(card.path or "")):
            card.path = None
        if drafts and _gives_the_text(card, document, same_text=same_text):
            if not (stored := contents.put_text(tx, card, document, drafts, self.receipt, again=self.again)):
                return None
            card = stored
            card.foreign = False
            card.version = (old.version or old.content) if old and same_text else ""
            card.places = {
                at: card.content if old and same_text and was == old.content else was for at, was in card.places.items()
            }
        else:
            self.receipt.already += len(tx.turns.keys(card.session))
            if same_text and card.path is None:
                card.path, card.name, card.foreign = place, PurePosixPath(document.file).name, False
        card.places = {at: content for at, content in card.places.items() if not is_gone(at)}
        if card.path is not None or not drafts:  # or its path holds forgotten words
            card.places[place] = card.content if same_text else document.content
        self._vacate(tx, [other for other in here if other.session != card.session], document, moved=same_text)
        self._overwritten.pop(card.session, None)
        if document.found:
            card.found = self._allowed(tx, document.found)
        self._finish(tx, card, _marks(document, by_place=False))
        taking.from_file(tx, card, document, self.receipt, again=self.again)
        self._report(tx, old, card, document, same_text=same_text)
        if here and not old:
            self.receipt.warnings.append(
                f"{document.file} may be another work than {here[-1].key}, which came under that name. Both are kept."
            )
        return card

    def add_reference(self, tx: Transaction, listed: ImportedReference) -> Card | None:
        reference, listing = self._allowed(tx, listed.reference), listing_of(listed.reference)
        taken, slot = (self._met if listed.id else self._listed[listed.source]), slot_of(listed)
        card, attached = placing.card_for_reference(tx, listed, taken), placing.attached_to(tx, listed)
        if attached and card and card.form == "reference":
            attached.key = card.key if attached.session in self._new else attached.key
            self._new.discard(attached.session)
            card = absorb(tx, attached, card)
        elif attached and not (card and card.listings):
            card = attached
        name = f"the entry {listed.key or reference.label}"
        if card is None:
            if not self.again and (reference != listed.reference or tx.tombstones.among([listing])):
                self.receipt.forgotten += 1
                return None
            card, name = self._new_card(tx, derived_id("document", listing), [mark("listing", listing)]), ""
        if listed.key and card.session in self._new and not card.listings:
            card.key = listed.key
        if (
            not listed.id and slot in taken.get(card.session, ()) and card.listings.get(slot) != listing
        ):  # one work twice, under one key
            slot = digest(slot, listing)
        is_new, was = card.listings.get(slot) != listing, card.listed
        if listed.by_a_service:
            card.found = reference.filled_from(card.found)
        else:
            corrected = slot in card.listings
            if is_new or len(card.listings) == 1:  # two entries for one paper must not take turns at each import
                alone = listed.id and card.listings.keys() == {slot}  # so a field that was cleared there goes
                card.listed, card.listings[slot] = reference if alone else reference.filled_from(card.listed), listing
            card.listed_in = list(dict.fromkeys([*(card.listed_in or []), listed.source]))
        if name and not self.again and tx.tombstones.exist():  # an entry that was edited may still say it
            losses = losses_of(tx, [card.session, *card.former_sessions])
            left = taking.without_notes(card.listed, {*map(notes.wording, filter(losses.holds, card.listed.notes))})
            card.listed = losses.cleared(Card(session=card.session, listed=left)).listed
        if listed.key and KEY.fullmatch(listed.key) and reference == listed.reference:
            card.aliases.append(listed.key)
        if card.form == "reference":
            contents.put_reference(tx, card, self.receipt)
        self._finish(tx, card, [mark("listing", listing)])
        taking.from_entry(tx, card, listed.reference.notes, slot, self.receipt, again=self.again)
        if not listed.by_a_service:
            taken.setdefault(card.session, set()).add(slot)
            if is_new and corrected:
                self.receipt.replaced.append(f"{card.key}: {name} has changed. It was {was.formatted()}")
            elif is_new and name and card is not attached:
                self.receipt.merged.append(f"{_file(listed.source)}: {name} is the same work as {card.key}.")
            elif is_new and listed.key and listed.key not in (card.key, *card.aliases):
                self.receipt.warnings.append(
                    f"The key {listed.key} is taken or can't be used, so {reference.label} is {card.key}."
                )
        return card

    def empty(self, tx: Transaction, emptied: Emptied) -> bool:
        """A note that has lost all its text loses it here too. False if none was read from that file."""
        cards = [card for card in cards_named(tx, f"place:{emptied.url}") if card.form != "pdf"]
        for card in [] if is_upload(emptied.url) else cards:
            if copy := next((at for at in card.places if at != emptied.url and not is_gone(at)), None):
                del card.places[emptied.url]
                card.path = copy if card.path == emptied.url else card.path
                save(tx, card)
            else:
                self.receipt.replaced.append(f"{card.key}: {emptied.where} is empty now, so its text was dropped.")
                drop_text(tx, card)
        return bool(cards) and not is_upload(emptied.url)

    def close(self, tx: Transaction, *, finished: bool) -> None:
        """Only now is it sure that no file holds what was overwritten: two files may have swapped names."""
        for session, file in self._overwritten.items() if finished else ():
            if (old := card_of(tx, session)) and not old.places and old.form != "pdf":
                self.receipt.replaced.append(f"{old.key}: {file} now holds another document, so its text was dropped.")
                drop_text(tx, old)
        for source, met in self._listed.items() if finished else ():
            for session in [] if is_upload(source) else tx.library.sessions_named(f"listed:{source}"):
                card = None if session in met else card_of(tx, session)
                if card and met.keys().isdisjoint(card.former_sessions):
                    card.listed_in = [place for place in card.listed_in or [] if place != source]
                    save(tx, card)

    def _new_card(self, tx: Transaction, session: str, marks: list[str]) -> Card:
        if tx.absent.exist() and (returned := absence.returning(tx, marks)):
            card = returned[0]
        else:
            names = (session if number == 1 else f"{session}-{number}" for number in count(1))
            card = Card(session=next(name for name in names if not absence.is_reserved(tx, name)))
        if not card.key:
            self._new.add(card.session)
        return card

    def _vacate(self, tx: Transaction, cards: list[Card], document: ImportedDocument, *, moved: bool) -> None:
        """Their file now holds this document."""
        place = document.url or ""
        for card in [] if is_upload(place) else cards:
            del card.places[place]
            if card.path == place:
                card.path = next((at for at, content in card.places.items() if content == card.content), place)
            save(tx, card)
            if moved and not card.places:
                self._overwritten[card.session] = document.file

    def _allowed(self, tx: Transaction, reference: Reference) -> Reference:
        return reference if self.again or not tx.tombstones.exist() else contents.without_forgotten(tx, reference)

    def _finish(self, tx: Transaction, card: Card, marks: list[str]) -> None:
        for returned in absence.returning(tx, [*marks, mark("session", card.session)]) if tx.absent.exist() else ():
            inherit(card, returned)
            tx.absent.remove(returned.session)
            notes.join(tx, card, returned.session)
        if self.tags:
            card.tag(spelled_as_in_use(tx, self.tags))
        for key in save_united(tx, card):
            self.receipt.merged.append(f"{key} is the same work as {card.key}.")

    def _report(
        self, tx: Transaction, old: Card | None, card: Card, document: ImportedDocument, *, same_text: bool
    ) -> None:
        file, key, receipt = document.file, card.key, self.receipt
        if old is None:
            named = cards_named(tx, *document.reference.identifiers) if card.form == "pdf" else []
            if twin := next((other for other in named if other.form == "pdf" and other.key != key), None):
                receipt.warnings.append(
                    f"{file} has the DOI or arXiv id of {twin.key} but another text, so it is kept as {key}."
                )
        elif old.form == "reference":
            receipt.merged.append(f"{file} is the text of {key}.")
        elif not same_text and card.content == document.content:
            former = "its earlier version" if old.path == document.url else old.path or old.name
            receipt.replaced.append(f"{key}: {file} replaces the text of {former}.")
        elif document.url in old.places:
            return
        elif not same_text:
            receipt.merged.append(f"{file} is another version of {key}, whose text stays.")
        elif card.path == document.url and old.path not in card.places:
            receipt.merged.append(f"{file} is {key}, which was at {old.path}.")
        else:
            receipt.merged.append(f"{file} is a copy of {key}.")


def _gives_the_text(card: Card, document: ImportedDocument, *, same_text: bool) -> bool:
    """Of several files for one work, one is stored."""
    if card.form == "reference" or card.path == document.url:
        return True
    if same_text:
        return card.path is None or card.reader < READER_VERSION or card.partial or card.foreign
    if card.form != document.form:
        return document.form == "pdf"
    return sameness.arxiv_version(document.reference) > sameness.arxiv_version(card.read) > 0


def _marks(document: ImportedDocument, *, by_place: bool = True) -> list[str]:
    card = contents.described(Card(session="", found=document.found or Reference()), document)
    card.places = {document.url or "": ""} if by_place else {}
    length = sum(len(entry.text) for entry in document.entries)
    return [*absence.text_marks(card, length), *absence.place_marks(card), *absence.listing_marks(card)]


def _file(place: str) -> str:
    return PurePosixPath(place.removeprefix("upload:")).name
