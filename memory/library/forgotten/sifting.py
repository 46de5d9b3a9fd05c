"""Taking forgotten text out of a document that is on its way in."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import accumulate

from memoranda.documents.reference import Reference
from memoranda.memory.importers.parsing.items import ImportedSession
from memoranda.memory.library.card import Card
from memoranda.memory.library.forgotten.burial import Burial, Phrase, file_of, prints_of, unpacked
from memoranda.memory.library.forgotten.cards import card_without
from memoranda.memory.library.forgotten.prints import TILE, Lettered, TextUnit, codes_in, letters_of
from memoranda.memory.library.forgotten.units import Span, runs_on, without
from memoranda.memory.record.record import Transaction
from memoranda.memory.record.tombstones import summary_id
from memoranda.memory.types import Entry, Turn
from memoranda.text.words import UNSPACED_RUN, words

_SAME_DOCUMENT = 0.6  # the share of text that shows it, under another name
_LIKELY_THE_SAME = 0.3  # enough at the same path, or to look for a phrase
_REWORDED, _RECUT = 0.4, 0.9  # the share of a unit that forgotten tiles cover


@dataclass
class Remainder:
    """What may be stored of a document."""

    entries: list[Entry]
    taken: int = 0  # how many of the document's entries lost text
    phrases: list[Phrase] = field(default_factory=list)
    lost: list[str] = field(default_factory=list, repr=False)  # the letters of each unit that was taken
    lost_opening: bool = False  # its first page or section, from which its title and authors are read

    def holds(self, text: str) -> bool:
        """Whether it has a phrase that was forgotten from this document."""
        return _holds(text, self.phrases)

    def cleared(self, card: Card) -> Card:
        """Without the details that would say it all the same."""
        if not self.taken and not self.phrases:
            return card
        kept = card_without(card, self.holds) if self.phrases else card.model_copy()
        lost = set(self.lost)
        kept.outline = [heading for heading in kept.outline if letters_of(heading.title) not in lost]
        if self.lost_opening:
            kept.read = Reference()
        return kept


def unforgotten(tx: Transaction, document: ImportedSession, session: str) -> Remainder:
    """Call it before the session's turns are replaced: what they hold now stays, as after `import --again`."""
    if tx.tombstones.from_earlier_formats():
        from memoranda.memory.library.forgotten.earlier import rebury

        rebury(tx, document, session)
    anchors = {name: unpacked(data) for name, data in tx.tombstones.anchors().items()}
    if not anchors or not document.entries:
        return Remainder(document.entries)
    text = Lettered(entry.text for entry in document.entries)
    places, files = prints_of([session, document.session, document.url]), prints_of([file_of(document)])
    met = {*places, *files, *(unit.print for unit in text.units)}
    met.update(found for _, found in text.find(frozenset().union(*anchors.values())))
    burials = tx.tombstones.burials([name for name, prints in anchors.items() if not met.isdisjoint(prints)])
    comparisons = [
        _Comparison(burial, text, document.entries, bool(places & burial.places), bool(files & burial.files))
        for burial in map(Burial.model_validate_json, burials.values())
    ]
    found = [(each.burial, units) for each in comparisons if (units := set(each.forgotten()))]
    phrases = [each.burial.phrase for each in comparisons if each.burial.phrase and each.is_the_document]
    if not (found or phrases or any(each.same_file for each in comparisons)):
        return Remainder(document.entries)

    turns = tx.turns.of(session)
    gone = set(_unless_stored({unit for _, units in found for unit in units}, document.entries, turns))
    # A better reader finds more on a page, such as the words in a figure.
    pages = {page for each in comparisons if each.same_file for page in each.burial.pages}
    pages -= {turn.checked.get("page") for turn in turns}
    whole = not turns and any(each.same_file and each.burial.whole for each in comparisons)
    gone.update(unit for unit in text.units if whole or document.entries[unit.part].details.get("page") in pages)
    phrases += (burial.phrase for burial, _ in found if burial.phrase)
    remainder = _without(document, gone, phrases)
    remainder.lost_opening = any(text.units[0] in units & gone for burial, units in found if not burial.phrase)
    return remainder


def losses_of(tx: Transaction, sessions: Sequence[str]) -> Remainder:
    """For what comes in beside a stored document: the phrases that it has lost, and whether it has lost any text."""
    names = prints_of(sessions)
    found = [name for name, data in tx.tombstones.anchors().items() if names & unpacked(data)]
    burials = list(map(Burial.model_validate_json, tx.tombstones.burials(found).values())) if found else []
    taken = any(burial.units for burial in burials) or tx.tombstones.among([*map(summary_id, sessions)])
    return Remainder([], int(bool(taken)), [burial.phrase for burial in burials if burial.phrase])


def taken_back(tx: Transaction, document: ImportedSession, session: str) -> None:
    """The user wants this document whole again, so its later edits come in whole too."""
    names = prints_of([session, document.session, document.url, file_of(document)])
    tx.tombstones.unbury([name for name, data in tx.tombstones.anchors().items() if names & unpacked(data)])
    tx.tombstones.settle([session, document.session])


def _unless_stored(units: set[TextUnit], entries: Sequence[Entry], turns: list[Turn]) -> Iterator[TextUnit]:
    """Short ones must be on the same page, since a paper repeats its labels and its journals' names."""
    stored = Lettered(turn.text for turn in turns)
    held = {(turns[unit.part].checked.get("page"), unit.print) for unit in stored.units}
    for unit in units:
        is_held = (entries[unit.part].details.get("page"), unit.print) in held
        if not is_held and (len(unit.letters) < 2 * TILE or unit.letters not in stored.letters):
            yield unit


def _without(document: ImportedSession, gone: set[TextUnit], phrases: list[Phrase]) -> Remainder:
    spans: dict[int, list[Span]] = {}
    for unit in gone:
        spans.setdefault(unit.part, []).append(unit.span)
    remainder = Remainder([], len(spans), phrases, [unit.letters for unit in gone])
    for part, entry in enumerate(document.entries):
        if part in spans:
            entry = replace(entry, text=without(entry.text, spans[part]))
        if _holds(entry.heading, phrases):
            entry = replace(entry, heading="")
            remainder.taken += part not in spans
        if entry.text:
            remainder.entries.append(entry)
    return remainder


@dataclass
class _Comparison:
    """Of a document with one burial. Other documents may share a heading or a licence with it, and keep those."""

    burial: Burial
    text: Lettered
    entries: Sequence[Entry]
    same_place: bool
    same_file: bool

    @cached_property
    def _exact(self) -> set[TextUnit]:
        return {unit for unit in self.text.units if unit.print in self.burial.units}

    @cached_property
    def _tiles(self) -> list[tuple[int, int]]:
        return list(self.text.find(self.burial.tiles))

    @cached_property
    def is_the_document(self) -> bool:
        burial, text = self.burial, self.text
        if self.same_file or (self.same_place and burial.phrase):
            return True
        covered = text.covered(place for place, _ in self._tiles)
        for unit in self._exact:
            covered[unit.start : unit.stop] = True
        shares = [
            len({found for _, found in text.find(burial.kin)}) / max(len(burial.kin), 1),
            covered.sum() / max(len(covered), 1),
        ]
        if not burial.phrase:
            shares.append(len({found for _, found in self._tiles}) / max(len(burial.tiles), 2))
            shares.append(len(self._exact) / max(len(burial.units), 1) * (self.same_place and not burial.tiles))
        return bool(max(shares) >= (_LIKELY_THE_SAME if self.same_place or burial.phrase else _SAME_DOCUMENT))

    def forgotten(self) -> Iterator[TextUnit]:
        burial = self.burial
        if not self.is_the_document:
            if burial.phrase or self.same_place:
                yield from (unit for unit in self._exact if len(unit.letters) >= TILE or codes_in(unit.text))
            return
        yield from self._exact
        if burial.phrase:
            yield from _holding(self.text, burial.phrase)
        yield from self._altered()

    def _altered(self) -> Iterator[TextUnit]:
        """Forgotten units that were edited, or cut otherwise. Where one is still there as it was, its like is new."""
        exact = self.text.covered([])
        for unit in self._exact:
            exact[unit.start : unit.stop] = True
        intact = {found for place, found in self._tiles if exact[place : place + TILE].all()}
        covered = self.text.covered(place for place, found in self._tiles if found not in intact)
        codes = self.burial.codes.difference(*(codes_in(unit.text) for unit in self._exact))
        # With its phrase edited out, a sentence is no longer what the user wanted gone.
        enough = _RECUT if self.burial.phrase and not self.same_file else _REWORDED
        for unit in self.text.units:
            mostly = covered[unit.start : unit.stop].sum() >= enough * max(len(unit.letters), 1)
            if mostly or (codes and not codes.isdisjoint(codes_in(unit.text))):
                yield unit


def _holds(text: str, phrases: Sequence[Phrase]) -> bool:
    lettered = Lettered([text] if phrases else [])
    return any(any(_holding(lettered, phrase)) for phrase in phrases)


def _holding(text: Lettered, phrase: Phrase) -> Iterator[TextUnit]:
    units, starts = text.units, [unit.start for unit in text.units]
    for place, _ in text.find(phrase.prints, phrase.size):
        first, last = (bisect_right(starts, at) - 1 for at in (place, place + phrase.size - 1))
        if phrase.whole_words and not (_is_gap(units[first], place) and _is_gap(units[last], place + phrase.size)):
            continue
        first -= first > 0 and _is_one_sentence(units[first - 1], units[first])
        last += last + 1 < len(units) and _is_one_sentence(units[last], units[last + 1])
        yield from units[first : last + 1]


def _is_one_sentence(unit: TextUnit, following: TextUnit) -> bool:
    return unit.part != following.part and runs_on(unit.text, following.text)


def _is_gap(unit: TextUnit, place: int) -> bool:
    at = place - unit.start
    if UNSPACED_RUN.search(unit.letters, max(at - 1, 0), at + 1):
        return True
    return at in accumulate((len(letters_of(word)) for word in words(unit.text)), initial=0)
