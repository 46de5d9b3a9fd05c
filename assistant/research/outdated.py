"""Where a report gives a value that the user has corrected or removed. It is worked out whenever one is opened."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

from memoranda.assistant.research.manuscript import Manuscript
from memoranda.assistant.research.sentences import ReportSentence, parts_of, sentences_in, with_marks
from memoranda.assistant.writers.blocks import Block, Span
from memoranda.memory.library.entry import LibraryEntry
from memoranda.memory.memory import Memory
from memoranda.memory.reviews.cells import CellBook, CellHistory
from memoranda.memory.reviews.versions import folded
from memoranda.text.numbers import unit_clashes, unsupported_numbers
from memoranda.text.words import stems

_QUANTITY = re.compile(r"(?<![\w.])\d[\d.,·]*(?: ?[^\s\d(),;±–-]+)?")  # a number, and the word after it


@dataclass(frozen=True)
class CorrectedWork:
    entry: LibraryEntry
    cell: CellHistory

    @property
    def value(self) -> str | None:
        """None if the user removed it."""
        return self.cell.value_in(fact) if (fact := self.cell.correction) else None

    @property
    def subject(self) -> str:
        return f"{self.entry.label or self.entry.key}, {self.cell.column}"

    @property
    def said(self) -> str:
        return f"{self.subject} was corrected to {self.value}" if self.value else f"{self.subject} was withdrawn"

    def outdates(self, sentence: ReportSentence, shown: Collection[str]) -> bool:
        """`shown` has the turns that the report's writer was given."""
        claim, text, now = sentence.claim, sentence.text, self.value
        turns = {source.turn for source in claim.sources}
        named = any(author.family in f"{claim.about} {text}" for author in self.entry.authors[:1])
        works = {source.work for source in claim.sources}
        if not (self.entry.session in works or (named and not any(works)) or not turns.isdisjoint(self.cell.notes)):
            return False
        olds = [old for old in self.cell.former_values if folded(old) not in (folded(now or ""), "not stated")]
        if any(folded(old) in ("yes", "no") for old in olds):  # which a sentence gives in its own words
            used = {turn.details["cell"].get("quote") for turn in self.cell.answers if turn.id in shown}
            asked = _terms(self.cell.column.rpartition("(")[0] or self.cell.column)
            cites_it = any(source.quote in used for source in claim.sources) and turns.isdisjoint(self.cell.notes)
            return cites_it and not asked.isdisjoint(_terms(f"{claim.about} {text}"))
        return any(gives_old_value(text, old, now or "") for old in olds)


def corrections(memory: Memory | None) -> list[CorrectedWork]:
    if memory is None:
        return []
    with memory.record.read() as tx:
        cells = [(work, cell) for work, cell in CellBook(tx) if cell.correction or cell.removed]
    return [CorrectedWork(entry, cell) for work, cell in cells if (entry := memory.documents.of_session(work))]


def with_outdated(manuscript: Manuscript, known: Sequence[CorrectedWork], shown: Collection[str] = ()) -> Manuscript:
    """With a mark on each such sentence, and a note under the title that names their sections."""
    blocks: list[Block] = []
    places: list[tuple[str, str]] = []
    for part in parts_of(manuscript.blocks) if known else ():
        for block in part.blocks:
            sentences = sentences_in(block, manuscript.sources)
            stale = [(each, one.said) for each in sentences for one in known if one.outdates(each, shown)]
            blocks.append(with_marks(block, ((each, f"out of date: {said}") for each, said in stale)))
            places += ((part.name or "Title", f"“{each.text}” {said}.") for each, said in stale)
    if not places:
        return manuscript
    where = ", ".join(dict.fromkeys(f"“{name}”" for name, _ in places))
    why = Span(f" It gives a value that has since been corrected or withdrawn, under {where}.")
    blocks.insert(2, Block("note", [Span("This report is out of date.", "bold"), why]))
    return replace(manuscript, blocks=blocks, outdated=[f"{name}: {line}" for name, line in places])


def gives_old_value(text: str, old: str, new: str) -> bool:
    """Whether it has the old value, and not the new one."""
    was, now = _QUANTITY.findall(old), _QUANTITY.findall(new)
    if was and not _has(text, was[0]):
        return False
    if dropped := [each for each in was if not _has(new, each)]:
        added = [each for each in now if not _has(old, each)]
        return any(_has(text, each) for each in dropped) and not any(_has(text, each) for each in added)
    said, stale, fresh = _terms(text), _terms(old) - _terms(new), _terms(new) - _terms(old)
    return 2 * len(stale & said) > len(stale) and not (fresh and fresh <= said)


def _has(text: str, quantity: str) -> bool:
    return not unsupported_numbers(quantity, [text]) and not unit_clashes(quantity, [text])


def _terms(text: str) -> set[str]:
    return set(stems(text))
