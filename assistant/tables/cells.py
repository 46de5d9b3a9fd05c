"""Cells, to and from memory. Each is a turn, so forget and export reach it, and one that passes is a finding too."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

from memoranda.assistant.run.conversation import Conversation, StoredConversation
from memoranda.assistant.tables.columns import Column
from memoranda.assistant.tables.table import NOT_STATED, REMOVED, Cell, Quoted, Row
from memoranda.documents.read import Page
from memoranda.evidence import citation
from memoranda.evidence.check.quotes import CitedText
from memoranda.evidence.citation import FROM_A_FIGURE, Citation, standing
from memoranda.evidence.claim import Claim, Verdict, stored_claims, verdict_in_words
from memoranda.memory.library.entry import LibraryEntry
from memoranda.memory.memory import Memory
from memoranda.memory.record.facts import ProposedFact
from memoranda.memory.reviews.cells import CellBook, CellHistory, as_it_was, finding_name, verdict_of
from memoranda.memory.types import Turn


@dataclass(frozen=True)
class Paper:
    entry: LibraryEntry
    pages: list[Page]  # numbered only if the document has real pages

    @classmethod
    def read(cls, memory: Memory, entry: LibraryEntry) -> "Paper":
        reading = memory.documents.read(entry.key)
        return cls(entry, [page if reading.paged else Page(page.text) for page in reading.pages])


@dataclass(frozen=True)
class Filling:
    """The model's answer for a cell, and its check."""

    value: str
    claim: Claim
    missing_quote: str | None = None  # that it gave, and the paper lacks
    note: str | None = None

    def repeats(self, earlier: "Filling") -> bool:
        return self.value == earlier.value and self.claim.verdict == "unchecked" and earlier.note is None


class Cells:
    def __init__(self, memory: Memory, later: Collection[str] = ()) -> None:
        """The model's answers that are `later` are left out, for an earlier version of a table."""
        self._memory, self._later = memory, set(later)
        with memory.record.read() as tx:
            self._book = CellBook(tx)

    def columns(self, entry: LibraryEntry) -> list[str]:
        return [each.column for each in self._book.of_work(entry.session) if self._cell(each, entry).value]

    def row(self, entry: LibraryEntry, columns: Sequence[str]) -> Row:
        cells = {name: self._cell(self._book.cell(entry.session, name), entry) for name in columns}
        return Row(entry.key, entry.label or entry.key, entry.title, cells)

    def row_of_removed(self, work: str, columns: Sequence[str]) -> Row | None:
        """What was written about a work outlasts it. Only its citations still name it."""
        answers = (turn for cell in self._book.of_work(work) for turn in cell.answers)
        if not (cited := next((each for turn in answers for each in standing(turn.details.get("sources"))), None)):
            return None
        held = {name: self._cell(self._book.cell(work, name), None) for name in columns}
        cells = {
            name: cell if cell.value else Cell(NOT_STATED, note="It was never asked.") for name, cell in held.items()
        }
        return Row(work, f"{cited.known.label} ({citation.REMOVED})", cited.title, cells)

    def _cell(self, history: CellHistory, entry: LibraryEntry | None) -> Cell:
        column, turn = Column.named(history.column), as_it_was(history, self._later).answer
        if correction := history.correction:
            said = history.value_in(correction)
            return Cell(column.fitted(said) or said, note="Set by you.", number=column.number(said), by="user")
        if history.removed:
            return Cell(REMOVED, note="You removed its finding.", by="user", removed=True)
        if turn is None:
            return Cell()
        cell, stored = _answered(turn, column, *history.verdict(turn)), turn.details["cell"]
        if entry is None or stored.get("version") == entry.version:
            return cell
        # Another text of the work is asked afresh, unless it came by a merge and has the cell's quotes.
        if stored["work"] != entry.session and cell.verified:
            text = CitedText(Paper.read(self._memory, entry).pages)
            found = [text.checked(Citation(quote=each.quote)) for each in cell.quotes]
            if all(each.verified for each in found):
                return replace(cell, page=found[0].page, quotes=[Quoted(each.quote, each.page) for each in found])
        return Cell()


def _answered(turn: Turn, column: Column, verdict: Verdict, reason: str) -> Cell:
    """The cell that a turn of the model's holds."""
    stored, sources = turn.details["cell"], standing(turn.details.get("sources"))
    value, note = stored["value"], stored.get("note") if isinstance(stored.get("note"), str) else None
    if not sources:
        quote = stored.get("quote") or None
        return Cell(value, quote, note=note, verdict=verdict, reason=reason, number=column.number(value))
    first, quotes = sources[0], [Quoted(each.quote, each.page) for each in sources]
    notes = [note, *(f"Its source: {each.caveat}." for each in sources[:1] if each.caveat)]
    found = first.quote, first.page, first.verified, " ".join(filter(None, notes)) or None, first.figure
    return Cell(value, *found, verdict, reason, quotes, column.number(value))


def answered(turn: Turn, column: Column) -> Cell:
    """One that has just been stored."""
    return _answered(turn, column, *verdict_of(turn))


def remember(conversation: Conversation, asked: Turn, entry: LibraryEntry, column: str, filling: Filling) -> Turn:
    claim, subject = filling.claim, f"{entry.label or entry.key}, {column}"
    text = said = f"{subject}: {filling.value}"
    note, quote = filling.note, claim.sources[0].quote if claim.sources else filling.missing_quote
    if claim.sources:
        text += " [1]" + "".join(f"\n“{each.quote}”" for each in claim.sources)
        status = verdict_in_words(claim.verdict, claim.reason) if claim.failed else FROM_A_FIGURE * claim.from_a_figure
        note = f"{status[0].upper()}{status[1:]}." if status else None
    elif quote:
        text += f"\nUnverified, since the paper lacks: {quote}"
    cell = {"value": filling.value, "quote": quote, "note": note}
    cell |= {"column": column, "work": entry.session, "version": entry.version}
    claims = stored_claims([replace(claim, text=said + " [1]" * bool(claim.sources))] * (filling.value != NOT_STATED))
    details = {"cell": cell, "sources": claim.sources, "claims": claims, "uses": [asked.id], "read": [entry.session]}
    stands = bool(claim.sources) and not note
    turn = conversation.write(text, "assistant", mark="" if stands else "echo", table="cell", **details)
    if stands and isinstance(conversation, StoredConversation):
        finding = ProposedFact("fact", subject.lower(), said, said, verdict=claim.verdict)
        conversation.journal.add_cell(turn, finding, finding_name(entry.session, column))
    elif claim.failed and claim.sources and isinstance(conversation, StoredConversation):
        for earlier in (fact for fact in conversation.memory.facts() if fact.text == said and fact.by == "assistant"):
            conversation.journal.judge_finding(earlier, claim.verdict)  # the same value, from before a refresh
    return turn
