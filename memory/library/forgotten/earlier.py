"""What formats 1 and 2 forgot, made into burials when its file is next met.

They kept only a hash of each lost page or section, as their own readers had made it, and a mark on its session. So the
lost text is found from the file's bytes where that can be done, and otherwise as what the stored document lacks.
"""

import hashlib
from collections.abc import Iterator, Sequence

from memoranda.memory.importers.parsing.items import ImportedDocument, ImportedSession
from memoranda.memory.importers.parsing.session_ids import digest
from memoranda.memory.library.card import card_of
from memoranda.memory.library.forgotten import old_readings
from memoranda.memory.library.forgotten.burial import Burial, file_of, kin_of
from memoranda.memory.library.forgotten.prints import TILE, Lettered, letters_of, windows
from memoranda.memory.record.record import Transaction
from memoranda.memory.record.tombstones import summary_id
from memoranda.memory.types import Entry, Turn

_SAME_DOCUMENT = 0.6  # the share of the stored text that the file holds
_ANOTHER_DOCUMENT = 0.2
_MOSTLY_LOST = 0.8  # the rest of such a turn is scraps that happen to be stored too
_STORED = 0.6  # the least share of a sentence that two readers agree on
_TELLING_PAGE = 400  # characters; a cover sheet or a blank page may be another paper's too


def rebury(tx: Transaction, document: ImportedSession, session: str) -> None:
    marks, entries = tx.tombstones.from_earlier_formats(), document.entries
    texts, places = [entry.text for entry in entries], [session, document.session, document.url]
    if not isinstance(document, ImportedDocument) or not document.original:  # an export has the very turns
        if gone := [text for text in texts if _mark(text) in marks]:
            Burial.of(gone, texts, places, "").save(tx)
        return
    if not entries:
        return
    data, text = document.original.data, Lettered(texts)
    here = [name for name in sorted({session, document.session}) if summary_id(name) in marks]
    share, survivor = _survivor(tx, marks, text, here)
    if survivor and document.form == "pdf" and share < _ANOTHER_DOCUMENT:  # another paper has taken its path
        here, survivor = [], []
    homes = {*here, *(turn.session for turn in survivor)}
    plain = old_readings.plain_text(data, document.original.name)

    if document.form == "pdf":
        found = _marked(tx, marks, homes, old_readings.pages(data))
        if survivor:
            gone = _missing_from_pages(entries, survivor)
        elif here or any(len(old.text) >= _TELLING_PAGE or old.page == 1 for old in found):
            gone = texts
        else:
            gone = [entry.text for entry in entries if entry.details.get("page") in {old.page for old in found}]
    else:
        found = _marked(tx, marks, homes, old_readings.sections(plain or "\n\n".join(texts), edited=bool(homes)))
        gone = [old.text for old in found]
        if homes and not (plain and found):
            gone = [] if _lacks_nothing(tx, survivor, document.original.name) else _missing(texts, survivor)

    if gone:
        burial = Burial.of(gone, texts, [*places, *homes], file_of(document))
        lost = set(gone)
        staying = {entry.details.get("page") for entry in entries if entry.text not in lost}
        burial.pages = sorted({page for entry in entries if (page := entry.details.get("page"))} - staying)
        burial.save(tx)
    tx.tombstones.settle(homes, (_mark(old.text) for old in found))


def _mark(text: str) -> str:
    return "t" + digest(text)


def _marked(
    tx: Transaction, marks: set[str], homes: set[str], readings: Iterator[old_readings.Old]
) -> list[old_readings.Old]:
    """Format 2 marked a turn's text. Format 1 marked only its id, which followed from its session too."""
    ids, found = set(tx.tombstones.all() if homes else ()), []
    for old in readings if homes or any(mark[0] == "t" for mark in marks) else ():
        as_ids = (digest(digest(home, None, "document", old.time, old.text, old.page), 1) for home in homes)
        if _mark(old.text) in marks or not ids.isdisjoint(as_ids):
            found.append(old)
    return found


def _survivor(tx: Transaction, marks: set[str], text: Lettered, here: list[str]) -> tuple[float, list[Turn]]:
    """What is left of the file's document, under whatever name, and the share of that which the file holds."""
    others = (each.id for each in tx.sessions.all() if each.kind == "document" and summary_id(each.id) in marks)
    for session in dict.fromkeys([*here, *others]):
        turns = tx.turns.of(session)
        kin = kin_of(letters_of("".join(turn.text for turn in turns)))
        share = len({found for _, found in text.find(kin)}) / len(kin) if kin else _ANOTHER_DOCUMENT
        if turns and (session in here or (share >= _SAME_DOCUMENT and len(kin) > 1)):
            return share, turns
    return 0, []


def _lacks_nothing(tx: Transaction, stored: list[Turn], name: str) -> bool:
    """Whether it is all that its file last said, as when the user took the words out of the file too."""
    card = card_of(tx, stored[0].session) if stored else None
    said = old_readings.date_in(name) + "".join("".join(turn.text.split()) for turn in stored)
    return bool(card and not card.adopted and card.content == hashlib.sha256(said.encode()).hexdigest()[:32])


def _missing_from_pages(entries: Sequence[Entry], stored: list[Turn]) -> list[str]:
    """A page was one turn, unless a reference list began or ended on it."""
    numbers = {turn.checked.get("page") for turn in stored}
    listing = {turn.checked.get("page") for turn in stored if turn.mark}
    listing |= {entry.details.get("page") for entry in entries if entry.mark} & numbers
    gone = [entry.text for entry in entries if entry.details.get("page") not in numbers]
    for entry in (entry for entry in entries if entry.details.get("page") in listing):
        missing = _missing([entry.text], [turn for turn in stored if turn.details.get("page") == entry.details["page"]])
        gone += [entry.text] if sum(map(len, missing)) > _MOSTLY_LOST * len(entry.text) else missing
    return gone


def _missing(texts: Sequence[str], stored: list[Turn]) -> list[str]:
    text, held = Lettered(texts), letters_of("".join(turn.text for turn in stored))
    covered = text.covered(place for place, _ in text.find(set(windows(held, TILE).tolist())))
    return [
        unit.text
        for unit in text.units
        if covered[unit.start : unit.stop].sum() < _STORED * len(unit.letters) and unit.letters not in held
    ]
