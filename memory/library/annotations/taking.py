"""Notes on their way in from a file, a reference file or Zotero: each once, and none that was forgotten."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace

from memoranda.documents.bibliography.listed import without_markup
from memoranda.documents.document import Note
from memoranda.documents.reference import Reference
from memoranda.memory.importers.parsing.items import ImportedDocument
from memoranda.memory.importers.parsing.session_ids import digest
from memoranda.memory.library.annotations import stored
from memoranda.memory.library.annotations.stored import FILE, REFERENCE, gist, origin_of, text_of, wording
from memoranda.memory.library.card import Card, save
from memoranda.memory.library.forgotten.prints import letters_of
from memoranda.memory.library.forgotten.sifting import losses_of
from memoranda.memory.record.record import Transaction
from memoranda.memory.types import Receipt


def from_file(tx: Transaction, card: Card, document: ImportedDocument, receipt: Receipt, *, again: bool) -> None:
    """What the file no longer has is dropped. Another copy of it has its own."""
    if document.notes is None:
        return
    origin, copies = FILE + digest(document.url), {FILE + digest(place) for place in card.places}
    notes, old = _named(card, document.notes), stored.notes_on(tx, card.session)
    its_own = {name for name in map(origin_of, old) if name.startswith(FILE) and name not in copies} | {origin}
    if take(tx, card, notes, origin, receipt, again=again, replacing=its_own) and card.file_hash == document.file_hash:
        tx.originals.remove([card.session])  # it holds what was forgotten


def from_entry(tx: Transaction, card: Card, texts: Sequence[str], slot: str, receipt: Receipt, *, again: bool) -> None:
    """An entry with no notes drops none, since many exports leave them out."""
    if texts:
        notes, origin = _named(card, [Note(text) for text in texts]), REFERENCE + slot
        if kept_out := take(tx, card, notes, origin, receipt, again=again, replacing=[origin]):
            card.listed = without_notes(card.listed, {wording(note.text) for note in kept_out})
            save(tx, card)


def take(
    tx: Transaction,
    card: Card,
    notes: Mapping[str, Note],
    origin: str,
    receipt: Receipt,
    *,
    again: bool,
    replacing: Collection[str] = (),
) -> list[Note]:
    """`notes` go by their ids. They take the place of all from the origins in `replacing`. Returns the forgotten."""
    gists = {name: gist(text, note.page) for name, note in notes.items() if (text := text_of(note))}
    wanted, there, outdated = set(gists.values()), set(), []
    for turn in stored.notes_on(tx, card.session):
        its_gist = gist(turn.text, turn.checked.get("page"))
        if its_gist not in wanted and (turn.id in notes or origin_of(turn) in replacing):
            outdated.append(turn.id)
        else:
            there.add(its_gist)
    new = {name: notes[name] for name, its_gist in gists.items() if its_gist not in there}
    forgotten = set() if again or not new else _forgotten(tx, card, new)
    once = {gists[name]: name for name in reversed(new) if name not in forgotten}
    added = {name: notes[name] for name in new if once.get(gists[name]) == name}
    stored.remove(tx, [*outdated, *tx.turns.keys_of(added)])  # Zotero can move a note to another work
    stored.add(tx, card.session, added, origin)
    receipt.notes += len(added)
    receipt.forgotten += len(forgotten)
    return [notes[name] for name in forgotten]


def tombstone(work: str, text: str) -> str:
    return "n" + digest(work, wording(text))


def without_notes(reference: Reference, wordings: Collection[str]) -> Reference:
    """BibTeX's `note` is kept under its own name too."""
    notes = tuple(note for note in reference.notes if wording(note) not in wordings)
    if notes == reference.notes:
        return reference
    holds = [field for field in reference.other if wording(without_markup(field[1])) in wordings]
    return replace(reference, notes=notes, other=tuple(field for field in reference.other if field not in holds))


def _named(card: Card, notes: Sequence[Note]) -> dict[str, Note]:
    return {digest(card.session, *gist(text_of(note), note.page)): note for note in notes}


def _forgotten(tx: Transaction, card: Card, notes: Mapping[str, Note]) -> set[str]:
    """Also those that hold a phrase which the work has lost, or mark a passage that it no longer has."""
    works = [card.session, *card.former_sessions]
    marks = {name: {name, *(tombstone(work, text_of(note)) for work in works)} for name, note in notes.items()}
    buried = tx.tombstones.among(set().union(*marks.values()))
    forgotten = {name for name in notes if marks[name] & buried}
    if (losses := losses_of(tx, works)).taken:
        left = letters_of("".join(turn.text for turn in tx.turns.of(card.session)))
        forgotten |= {name for name, note in notes.items() if letters_of(note.passage) not in left}
    return forgotten | {name for name, note in notes.items() if losses.phrases and losses.holds(text_of(note))}
