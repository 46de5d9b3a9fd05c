"""What a run writes to memory, and reads back to reflect."""

import hashlib
import json
import secrets
from collections.abc import Collection, Iterable, Sequence
from datetime import datetime
from typing import Any, NamedTuple, Protocol

from memoranda.documents.read import Page
from memoranda.errors import MemorandaError
from memoranda.evidence.citation import RETRACTED
from memoranda.evidence.claim import Verdict
from memoranda.memory.citations.current import Current
from memoranda.memory.facts import versions
from memoranda.memory.facts.caveats import with_caveats
from memoranda.memory.facts.claims import add_claims
from memoranda.memory.library.entry import LibraryEntry
from memoranda.memory.record.facts import ProposedFact
from memoranda.memory.record.record import Record, Transaction
from memoranda.memory.record.turns import draft
from memoranda.memory.record.verdicts import StoredVerdict
from memoranda.memory.summaries import drop_removed_facts, long_term_summary, summarise
from memoranda.memory.types import Entry, Fact, Mark, Turn
from memoranda.memory.vectors.vector_store import VectorStore
from memoranda.memory.verdicts import due
from memoranda.text.clean import storable
from memoranda.text.jsonable import strings_in
from memoranda.text.words import content_words

__all__ = ["Flag", "ForgottenError", "Journal", "ProposedFact", "StoredVerdict", "new_session_id"]

NOTES = "notes"  # the session of turns that were given none
_EMBEDDED_AFTER_A_RUN = 300  # passages; the rest of a long source waits for later runs


def new_session_id() -> str:
    return f"{datetime.now().astimezone():%Y%m%d}-{secrets.token_hex(4)}"


class ForgottenError(MemorandaError):
    """A write was refused, since it could have put back what was forgotten."""


class Flag(NamedTuple):
    """What `recheck` found of a stored source. With no caveat, it clears every one."""

    source: str
    caveat: str | None = None
    status: str = ""  # for its citations
    quotes: Sequence[str] = ()

    def covers(self, cited: dict[str, Any]) -> bool:
        return cited.get("stored") == self.source and (self.caveat is None or cited.get("quote") in self.quotes)


class Store(Protocol):
    record: Record
    vector_store: VectorStore


class Journal:
    def __init__(self, store: Store) -> None:
        self._record, self._vectors = store.record, store.vector_store
        self._first_unembedded: int | None = None
        self._removals: dict[str, int] = {}
        self._began: int | None = None
        self._summaries: dict[int, str] = {}  # that the run was shown, by budget
        self.rests_on: set[str] = set()  # ids of what its runs have read that no turn names, such as files

    def begin(self) -> None:
        """A run starts, before it reads anything. Its writes are refused once any of what it read is forgotten."""
        with self._record.read() as tx:
            self._began, self._summaries = tx.turns.removals(), {}

    def summary(self, budget: int) -> str:
        """The long-term summary, for the run."""
        with self._record.read() as tx:
            text = long_term_summary(tx, budget, Current(tx).facts)
        self._summaries[budget] = f"{self._summaries.get(budget, '')}\n{text}"
        return text

    def guard(self, tx: Transaction, shown: Iterable[str], text: str = "") -> None:
        """Call in the transaction of a write. `shown` has the ids of the turns, facts and sessions that it rests on."""
        if self._began is None or not tx.tombstones.touched_since(self._began):
            return
        gone: set[str] = set()
        for budget, summary in self._summaries.copy().items():
            gone |= set(content_words(summary)) - set(content_words(long_term_summary(tx, budget, Current(tx).facts)))
        if tx.tombstones.touched_since(self._began, [*shown, *self.rests_on.copy()]) or not gone.isdisjoint(
            content_words(text)
        ):
            raise ForgottenError("Something that this run had read was forgotten meanwhile, so its work is not stored.")

    def write(
        self,
        session: str,
        text: str,
        *,
        role: str,
        speaker: str | None = None,
        mark: Mark | None = None,
        details: dict[str, Any] | None = None,
    ) -> Turn:
        """Commit a turn. It is embedded by `index`."""
        now = datetime.now().astimezone()
        return self.append(session, Entry(text, role, speaker, now, details=details or {}, mark=mark))

    def append(self, session: str | None, entry: Entry) -> Turn:
        new = draft(entry)
        with self._record.write() as tx:
            self._guard_turn(tx, [session or NOTES], entry.details, entry.text)
            if self._first_unembedded is None:
                self._first_unembedded = tx.passages.newest()
            tx.turns.append(tx.sessions.open(session or NOTES, "chat" if session else "note"), [new])
            return tx.turns.with_ids([new.id])[0]

    def amend(self, turn_id: str, details: dict[str, Any]) -> None:
        with self._record.write() as tx:
            self._guard_turn(tx, [turn_id], details)
            tx.turns.set_details(turn_id, details)

    def add_cell(self, turn: Turn, claim: ProposedFact, cell: str) -> None:
        """A finding that the long-term summary leaves out. It supersedes the last one for `cell`."""
        with self._record.write() as tx:
            versions.place_cell(tx, turn, claim, cell)

    def index(self, most: int | None = _EMBEDDED_AFTER_A_RUN) -> list[str]:
        """Embed what this journal wrote. Returns warnings."""
        after, self._first_unembedded = self._first_unembedded, None
        return self._vectors.keep_up(after=after, most=most)

    def turns(self, session: str) -> list[Turn]:
        with self._record.read() as tx:
            return Current(tx).turns(with_caveats(tx, tx.turns.of(session)))

    def turns_with(self, detail: str) -> list[Turn]:
        """The project's turns whose details have this key, oldest first."""
        with self._record.read() as tx:
            return Current(tx).turns(tx.turns.with_detail(detail))

    def keep_source(self, url: str, title: str, pages: Sequence[Page], *, role: str = "document") -> str:
        """Store a page or file as it was read, once for each version. Returns its session's id."""
        digest = hashlib.sha256(storable("\f".join(page.text for page in pages)).encode()).hexdigest()
        source = "source-" + hashlib.sha256(json.dumps([url, digest]).encode()).hexdigest()[:12]
        now = datetime.now().astimezone()
        drafts = [
            draft(Entry(page.text, role, at=now, details={"page": page.number, "sha256": digest}))
            for page in pages
            if page.text.strip()
        ]
        with self._record.write() as tx:
            self.guard(tx, [source])
            if drafts and tx.sessions.find(source) is None:
                tx.turns.append(tx.sessions.open(source, "source", title, url), drafts)
        return source

    def flag_sources(self, flags: Sequence[Flag]) -> None:
        """Put each caveat on its source, and on the answers and citations that have these quotes from it."""
        with self._record.write() as tx:
            answers = Current(tx).turns(tx.turns.with_detail("sources") if flags else [])
            for flag in flags:
                tx.turns.set_caveat(tx.turns.keys(flag.source), flag.caveat)
                for answer in answers:
                    if cited := [each for each in answer.checked.get("sources", []) if flag.covers(each)]:
                        for each in cited:
                            each.update(caveat=flag.status, retracted=each.get("retracted") or flag.status == RETRACTED)
                        [stored] = tx.turns.with_ids([answer.id])
                        tx.turns.set_details(answer.id, {**stored.details, "sources": answer.details["sources"]})
                        tx.turns.set_caveat([answer.id], flag.caveat)

    def rivals(self) -> list[Fact]:
        """The current facts that a new one could supersede."""
        with self._record.read() as tx:
            return tx.facts.current(cells=False)

    def to_revisit(self) -> tuple[list[Fact], list[LibraryEntry]]:
        """The findings, and the papers that have yet to be weighed against them."""
        with self._record.read() as tx:
            findings = due.findings(tx)
            return Current(tx).facts(findings), due.unweighed(tx) if findings else []

    def verdicts(self, ids: Collection[str]) -> dict[str, StoredVerdict]:
        with self._record.read() as tx:
            return tx.verdicts.with_ids(ids)

    def keep_verdicts(self, verdicts: Sequence[StoredVerdict]) -> None:
        with self._record.write() as tx:
            self.guard(tx, (work for each in verdicts for work in each.works))
            tx.verdicts.put(verdicts)

    def judge_finding(self, finding: Fact, verdict: Verdict) -> None:
        with self._record.write() as tx:
            tx.facts.set_verdict(finding.id, verdict)
            drop_removed_facts(tx, finding.session)

    def unreflected(self, *, imported: bool = False) -> list[str]:
        """Chats with turns that no summary covers, latest first. With `imported`, that no model's summary covers."""
        with self._record.read() as tx:
            return tx.sessions.unsummarised(by_a_model=imported)

    def fresh_turns(self, session: str) -> list[Turn]:
        """The turns that no model's summary covers."""
        with self._record.read() as tx:
            self._removals[session] = tx.turns.removals()
            stored = tx.sessions.find(session)
            return tx.turns.of(session, after=stored.reflected) if stored else []

    def summarise(self, session: str) -> None:
        with self._record.write() as tx:
            summarise(tx, session)

    def reflect(
        self, session: str, *, through: str, summary: str, title: str | None = None, claims: Sequence[ProposedFact] = ()
    ) -> list[Fact]:
        """Store a model's summary of the session up to the turn `through`, and those of its claims that hold."""
        with self._record.write() as tx:
            stored, keys, removals = tx.sessions.find(session), tx.turns.keys(session), tx.turns.removals()
            last = keys.get(through, 0)
            # While the model wrote, another process may have got further, or erased what the summary repeats.
            if not stored or stored.reflected >= last or self._removals.pop(session, removals) != removals:
                return []
            title = title or stored.title
            tx.sessions.save(stored._replace(title=title, summary=summary, summarised=last, reflected=last))
            read = [turn for turn in tx.turns.of(session, after=stored.reflected) if keys[turn.id] <= last]
            added = add_claims(tx, read, claims)
            drop_removed_facts(tx, session)  # only now, since one of the claims may have brought one back
            return added

    def _guard_turn(self, tx: Transaction, ids: list[str], details: dict[str, Any], text: str = "") -> None:
        if self._began is not None:
            shown = [*ids, *details.get("uses", ()), *details.get("read", ())]
            self.guard(tx, shown, " ".join([text, *strings_in([details.get("steps"), details.get("sources")])]))
