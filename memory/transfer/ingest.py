"""What the readers yield, into the record: once each, in short transactions, with a receipt."""

from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace

from memoranda.errors import InputError
from memoranda.memory.citations.upgrade import upgrade
from memoranda.memory.importers.parsing.fields import as_id
from memoranda.memory.importers.parsing.items import (
    Emptied,
    Extra,
    ImportedDocument,
    ImportedReference,
    ImportedSession,
    Item,
    Remark,
    Skipped,
)
from memoranda.memory.importers.parsing.session_ids import digest
from memoranda.memory.library.adoption import adopt
from memoranda.memory.library.annotations.stored import join
from memoranda.memory.library.card import Card, card_of, listing_of, save, spelled_as_in_use, work_of
from memoranda.memory.library.forgotten import Remainder, forgotten_turns, unforgotten
from memoranda.memory.library.shelving import Shelving
from memoranda.memory.library.uniting import inherit
from memoranda.memory.parts import keepers
from memoranda.memory.record import turns
from memoranda.memory.record.record import Record, Transaction
from memoranda.memory.record.tombstones import nameless, summary_id
from memoranda.memory.reviews.upgrade import give_ids
from memoranda.memory.summaries import summarise
from memoranda.memory.transfer.export import restore
from memoranda.memory.types import Entry, Receipt, checked_name
from memoranda.text.clean import storable

_BATCH_CHARACTERS = 1_000_000  # between batches, other processes get their turn to write
_ITEM_CHARACTERS = 300  # what a row costs beyond its text
_CARD_CHARACTERS = 3000
_BYTES_A_CHARACTER = 32  # a file's bytes are far quicker to store than text, but are held in memory too

_Ready = tuple[ImportedSession, list[turns.NewTurn]] | ImportedReference | Emptied | Extra


class Ingest:
    """One import. With `keep_projects`, lines go to the project that they name, if that is among the `allowed`.

    By default the owner may write to any project, and a user only to the record's own.
    """

    def __init__(
        self,
        record: Record,
        *,
        keep_projects: bool,
        allowed: Collection[str] | None = None,
        tags: Sequence[str] = (),
        again: bool = False,
    ) -> None:
        self._allowed = {record.project} if allowed is None and record.user else allowed
        self._keepers = keepers()
        self._bare: dict[tuple[str, str], Card] = {}  # references whose text came in an export
        self._detailed: dict[str, list[str]] = {}  # by project, the added turns that may cite in an older form
        self._sifted: dict[tuple[str, str], Remainder] = {}  # an export's documents that held forgotten text
        self.receipt = Receipt()
        self.projects = {record.project}
        self.restored = 0
        self._record, self._keep_projects = record, keep_projects
        self._shelving = Shelving(self.receipt, list(tags), again)
        self._found: set[tuple[str, str]] = set()
        self._documents: dict[str, bool] = {}  # sessions, in the order met, and whether an export gave each
        self._skipped_harmlessly = 0
        self._file = ""
        self._repeats: Counter[str] = Counter()

    @property
    def harmless(self) -> bool:
        """Whether all that was skipped is the part of an export that never holds conversations."""
        return 0 < self._skipped_harmlessly == self.receipt.skipped

    def run(self, items: Iterable[Item]) -> None:
        batch: list[_Ready] = []
        size = 0
        try:
            for item in items:
                if isinstance(item, Skipped):
                    self._skip(item)
                elif isinstance(item, Remark):
                    self.receipt.warnings.append(storable(item.text))
                elif isinstance(item, Extra):
                    batch.append(item)
                    size += _ITEM_CHARACTERS + len(str(item.line.get("data", ""))) // _BYTES_A_CHARACTER
                elif isinstance(item, Emptied | ImportedReference):
                    batch.append(item)
                    size += _CARD_CHARACTERS
                elif (drafts := self._drafts(item)) or isinstance(item, ImportedDocument):
                    batch.append((item, drafts))
                    size += sum(len(draft.text) + _ITEM_CHARACTERS for draft in drafts)
                    if isinstance(item, ImportedDocument):
                        size += (
                            _CARD_CHARACTERS + len(item.original.data if item.original else "") // _BYTES_A_CHARACTER
                        )
                if size >= _BATCH_CHARACTERS:
                    self._commit(batch)
                    batch, size = [], 0
        except InputError:
            self._commit(batch, last=True, finished=False)  # what came before the fault is good
            raise
        self._commit(batch, last=True)

    def _drafts(self, conversation: ImportedSession) -> list[turns.NewTurn]:
        if conversation.file != self._file:
            self._file, self._repeats = conversation.file, Counter()
        return [
            turns.draft(entry, storable(entry.id) if entry.id else self._identity(conversation, entry))
            for entry in conversation.entries
            if entry.text.strip()
        ]

    def _identity(self, conversation: ImportedSession, entry: Entry) -> str:
        """The same turn gets the same id from every export of it."""
        moment = entry.at.timestamp() if entry.at and entry.ref is None else None
        page = entry.details.get("page")  # text that moved to another page makes a new version
        identity = digest(conversation.session, entry.ref, entry.role, moment, entry.text, page)
        if entry.ref is None:  # "yes" can be said twice in a session, and is then two turns
            self._repeats[identity] += 1
            identity = digest(identity, self._repeats[identity])
        return identity

    def _commit(self, batch: list[_Ready], *, last: bool = False, finished: bool = True) -> None:
        with self._record.write() as tx, tx.keywords.together():
            changed = set()
            for item in batch:
                match item:
                    case ImportedReference() | Emptied() | (ImportedDocument(), _) if not self._destination(
                        tx, None, "the library"
                    ):
                        pass
                    case ImportedReference():
                        self._count(self._shelving.add_reference(tx, item), listing_of(item.reference))
                    case (ImportedDocument() as document, drafts):
                        self._note_dates(drafts)
                        self._count(self._shelving.add_document(tx, document, drafts), document.session)
                    case Emptied():
                        if self._shelving.empty(tx, item):
                            self.restored += 1
                        elif item.reported:
                            self._skip(Skipped(item.where, "the file is empty"))
                    case (conversation, drafts):
                        there = self._destination(tx, conversation.project, conversation.file)
                        if there and self._add(there, conversation, drafts):
                            changed.add((there.project, conversation.session))
            for project, session in changed:
                summarise(tx.of(project), session)
            for item in batch:
                if isinstance(item, Extra) and (
                    there := self._destination(tx, as_id(item.line.get("project")), item.where)
                ):
                    try:
                        self.restored += restore(there, item.line, self._keepers)
                    except InputError as error:
                        self._skip(Skipped(item.where, str(error)))
            if last:
                self._close(tx, finished=finished)
            if self._documents:
                tx.originals.sweep()

    def _close(self, tx: Transaction, *, finished: bool) -> None:
        self._shelving.close(tx, finished=finished)
        for project in self.projects:
            adopt(tx.of(project), foreign=True)
        for (project, session), bare in self._bare.items():
            if card := card_of(tx.of(project), session):
                card.edited = bare.edited.filled_from(card.edited)
                inherit(card, bare)
                save(tx.of(project), card)
        for (project, session), left in self._sifted.items():
            if card := card_of(tx.of(project), session):
                save(tx.of(project), left.cleared(card))
        for project, ids in self._detailed.items():
            if ids:
                upgrade(tx.of(project), ids)
                give_ids(tx.of(project), ids)
        tags = spelled_as_in_use(tx, self._shelving.tags)
        keys = tx.library.keys(self._documents.keys())
        for session, exported in self._documents.items():
            if (exported or session not in keys) and (card := work_of(tx, session)):
                keys[session] = card.key
                for former in card.former_sessions:  # an export may have notes on it under an earlier name
                    join(tx, card, former)
                if not {*tags} <= {*card.tags}:
                    card.tag(tags)
                    save(tx, card)
        self.receipt.documents += dict.fromkeys(keys[session] for session in self._documents if session in keys)

    def _count(self, card: Card | None, otherwise: str) -> None:
        self._found.add((self._record.project, card.session if card else otherwise))
        self.receipt.found = len(self._found)
        if card:
            self._documents.setdefault(card.session, False)

    def _note_dates(self, drafts: list[turns.NewTurn]) -> None:
        receipt = self.receipt
        if times := [at for at in (receipt.first, receipt.last, *(draft.entry.at for draft in drafts)) if at]:
            receipt.first, receipt.last = min(times), max(times)

    def _add(self, tx: Transaction, conversation: ImportedSession, drafts: list[turns.NewTurn]) -> bool:
        """Whether the session gained turns."""
        receipt, project = self.receipt, tx.project
        self.projects.add(project)
        self._found.add((project, conversation.session))
        receipt.found = len(self._found)
        self._note_dates(drafts)
        if conversation.project and (named := storable(conversation.project)) not in receipt.projects:
            receipt.projects.append(named)

        erased = tx.tombstones.among([summary_id(conversation.session), *(draft.id for draft in drafts)])
        if conversation.kind in ("chat", "note") and summary_id(conversation.session) in erased:
            erased |= forgotten_turns(tx, conversation.session, drafts)
        if conversation.kind == "document":
            self._documents[conversation.session] = True
            if self._has_another_reading(tx, conversation, drafts, erased):
                return False
        if conversation.kind in ("document", "source"):
            drafts = self._unforgotten(tx, conversation, drafts, erased)
        wanted = {draft.id: draft for draft in drafts if draft.id not in erased}
        receipt.forgotten += sum(draft.id in erased for draft in drafts)
        session = tx.sessions.find(conversation.session)
        for turn_id in tx.turns.keys_of(wanted):
            del wanted[turn_id]
            receipt.already += 1
        if not wanted:
            return False
        title = "" if erased else conversation.title
        key = tx.sessions.open(conversation.session, conversation.kind, title, conversation.url)
        tx.turns.append(key, list(wanted.values()))
        citing = (new.id for new in wanted.values() if new.entry.details and new.entry.role not in ("document", "web"))
        self._detailed.setdefault(project, []).extend(citing)
        receipt.sessions += session is None
        receipt.turns += len(wanted)
        return True

    def _has_another_reading(
        self, tx: Transaction, document: ImportedSession, drafts: list[turns.NewTurn], erased: set[str]
    ) -> bool:
        """A document has one text. An export's is not added to that which the library has, which may be newer."""
        card = work_of(tx, document.session)
        if card is None or card.adopted:
            return False
        known = tx.turns.keys(card.session).keys() | erased
        former = tx.turns.former(document.session)
        if any(draft.id not in known and nameless(draft.id) not in former for draft in drafts):
            if (
                card.form == "reference"
                and card.session == document.session
                and any(d.entry.details or d.entry.heading for d in drafts)
            ):
                tx.turns.remove(tx.turns.keys(card.session))  # the export's card, which follows, has more
                self._bare[tx.project, card.session] = card
                return False
            if (
                said := f"{document.file} has another version of {card.key}, whose text stays."
            ) not in self.receipt.merged:
                self.receipt.merged.append(said)
        self.receipt.forgotten += sum(draft.id in erased for draft in drafts)
        self.receipt.already += sum(draft.id not in erased for draft in drafts)
        return True

    def _unforgotten(
        self, tx: Transaction, document: ImportedSession, drafts: list[turns.NewTurn], erased: set[str]
    ) -> list[turns.NewTurn]:
        ids = [draft.id for draft in drafts]
        entries = [replace(draft.entry, id=draft.id) for draft in drafts]
        left = unforgotten(tx, replace(document, entries=entries), document.session)
        if not left.taken:
            return drafts
        self._sifted[tx.project, document.session] = left
        kept = {entry.id: turns.draft(entry, entry.id) for entry in left.entries}
        erased |= set(ids) - kept.keys()
        return [kept.get(draft.id, draft) for draft in drafts]

    def _destination(self, tx: Transaction, named: str | None, where: str) -> Transaction | None:
        """Everything that an import writes goes through this. None, with a reason, if it may not be written."""
        project = storable(named) if self._keep_projects and named else self._record.project
        try:
            checked_name(project, "project")
            if self._allowed is not None and project not in self._allowed:
                raise InputError(f"it is for the project {project!r}, to which you may not write")
        except InputError as error:
            self._skip(Skipped(where, str(error)))
            return None
        return tx.of(project)

    def _skip(self, skipped: Skipped) -> None:
        self.receipt.skip(skipped.where, skipped.reason)
        self._skipped_harmlessly += skipped.harmless
