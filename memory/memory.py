"""`Memory`: the public face of the record and its recall."""

import copy
import logging
from collections.abc import Collection, Iterator, Sequence
from contextlib import AbstractContextManager
from dataclasses import replace
from datetime import datetime
from os import PathLike
from pathlib import Path
from threading import Event
from typing import Any, Self

from memoranda.errors import InputError, StoreError
from memoranda.memory.citations.current import Current
from memoranda.memory.database import open_database
from memoranda.memory.facts import versions
from memoranda.memory.facts.caveats import with_caveats
from memoranda.memory.forgetting.forget import forget
from memoranda.memory.forgetting.scrub import Scrubber
from memoranda.memory.journal import Journal
from memoranda.memory.library import rereading
from memoranda.memory.library.annotations.stored import Annotation
from memoranda.memory.library.entry import LibraryEntry
from memoranda.memory.library.library import Library
from memoranda.memory.recall.query import Query
from memoranda.memory.recall.search import Recaller
from memoranda.memory.record.record import Record
from memoranda.memory.time_phrases import read_period
from memoranda.memory.transfer.export import export_lines
from memoranda.memory.transfer.health import problems
from memoranda.memory.transfer.importing import Import, is_address, owners_settings
from memoranda.memory.transfer.markdown import write_markdown
from memoranda.memory.types import (
    Entry,
    Erasure,
    Fact,
    Hit,
    Hits,
    Progress,
    Receipt,
    Session,
    SessionKind,
    Turn,
    checked_name,
    unknown,
)
from memoranda.memory.users import Users
from memoranda.memory.vectors.chroma import IndexUnavailableError
from memoranda.memory.vectors.embedder import Vectors
from memoranda.memory.vectors.vector_store import VectorStore, delay_warning
from memoranda.memory.zotero import deleted
from memoranda.settings import Settings, load_settings
from memoranda.text.clean import storable
from memoranda.text.times import aware

MOST_QUERY_CHARACTERS = 100_000
MOST_TURN_CHARACTERS = 5_000_000

_log = logging.getLogger("memoranda")


class Memory:
    """One project's memory in a home folder. Threads may share it, and processes may share the folder."""

    def __init__(
        self, folder: str | PathLike[str] | None = None, *, project: str | None = None, **settings: Any
    ) -> None:
        self.settings = load_settings(home=folder, project=project, **settings)
        self.project = checked_name(self.settings.project, "project")
        # With no project named, export and import take in the whole home.
        self.whole_home = project is None and self.project == Settings.project
        # These two are for the package's own use, and no part of the public API.
        self.record = Record(open_database(self.settings), self.project)
        self._indexes: dict[str, tuple[VectorStore, Recaller]] = {}  # by project, shared with `for_project`
        self.vector_store, self._recaller = self._index()
        self._scrubber = Scrubber(self.record, self.vector_store, self.settings.home)
        _warn(self._scrubber.finish())

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        for vector_store, _ in self._indexes.copy().values():
            vector_store.close()
        self.record.database.close()

    def for_project(self, name: str, user: str | None = None) -> Self:
        """Another project of this store, as one of its users sees it. It is cheap, and closes with this one."""
        other = copy.copy(self)
        other.project, other.whole_home = checked_name(name, "project"), False
        other.settings = replace(self.settings, project=name)
        other.record = replace(self.record, project=name, user=user)
        other.vector_store, other._recaller = other._index()
        return other

    def create(self) -> None:
        """Have `projects` list this project even while it is empty."""
        with self.record.write() as tx:
            tx.projects.create()

    @property
    def users(self) -> Users:
        """Who has a token for `serve`."""
        return Users(self.record)

    def session_lock(self, session: str, stop: Event | None = None) -> AbstractContextManager[bool]:
        """Wait until no other thread, process or machine is writing the session. False if `stop` was set first."""
        return self.record.session_lock(session, stop)

    def add(
        self,
        text: str,
        role: str = "user",
        session: str | None = None,
        at: datetime | None = None,
        *,
        speaker: str | None = None,
    ) -> Turn:
        """Store a turn, verbatim. Without a session it is a note. `at` defaults to now; a naive one is local time."""
        if not text.strip():
            raise InputError("There is nothing to remember: the text is empty.")
        if len(text) > MOST_TURN_CHARACTERS:
            raise InputError(f"The text is over {MOST_TURN_CHARACTERS:,} characters. Import it as a file instead.")
        journal = Journal(self)
        turn = journal.append(session, Entry(text, role, speaker, aware(at), mark=None if session else ""))
        _warn(journal.index(most=None))
        return turn

    def recall(
        self,
        query: str,
        budget: int = 2000,
        now: datetime | None = None,
        *,
        since: datetime | str | None = None,
        until: datetime | str | None = None,
        current_session: str | None = None,
        relevant_only: bool = False,
        limit: int | None = None,
        within: str | Sequence[str] | None = None,
        about: Sequence[str] | None = None,
    ) -> Hits:
        """What memory holds on `query`, best first, within `budget` tokens. No chat model is called.

        The zone of `now` sets where days begin. `since` and `until` take a time, or a date or phrase as text.
        `current_session` is never "last time". `relevant_only` drops hits that have nothing to do with the query.
        `limit` is the most hits of a search by topic. `within` keeps to the documents with these keys or tags,
        and the user's own words on them. `about` has the keys of those under discussion, which "this paper" means.
        """
        if not query.strip() and not (since or until):
            raise InputError("The query is empty. Name a topic or a time.")
        if len(query) > MOST_QUERY_CHARACTERS:
            raise InputError(f"The query is over {MOST_QUERY_CHARACTERS:,} characters. Shorten it.")
        if budget < 1:
            raise InputError(f"The budget must be at least 1 token, not {budget}.")
        if limit is not None and limit < 1:
            raise InputError(f"The limit must be at least 1 hit, not {limit}.")
        now = aware(now)
        start = read_period(since, now)[0] if isinstance(since, str) else since and aware(since)
        end = read_period(until, now)[1] if isinstance(until, str) else until and aware(until)
        if start and end and start > end:
            raise InputError(f"`since` ({start:%Y-%m-%d %H:%M}) is after `until` ({end:%Y-%m-%d %H:%M}).")
        rereading.read_a_batch(self.record, self.vector_store)
        keys = None if within is None else tuple(entry.key for entry in self.documents.select(within))
        asked = Query(storable(query).strip(), budget, now, start, end, current_session, relevant_only, limit, keys)
        hits = self._recaller.recall(replace(asked, user=self.record.user, about=None if about is None else (*about,)))
        with self.record.read() as tx:
            hits[:] = Current(tx).hits(hits)
        _warn(hits.warnings)
        hits.warnings += self._scrubber.finish()
        return hits

    def import_file(
        self,
        path: str | PathLike[str],
        *,
        embed: bool = True,
        progress: Progress | None = None,
        name: str | None = None,
        tags: Sequence[str] = (),
        lookup: bool = False,
        again: bool = False,
        keep_projects: bool | None = None,
        projects: Collection[str] | None = None,
    ) -> Receipt:
        """Take in a chat export, history, document, reference file, folder or zip; or a URL, DOI or arXiv id as a str.

        What is already there isn't added again, nor what was forgotten, unless it is a document and `again` is set.
        For a temporary copy, such as an upload, give the `name` to know it by: no file that it names is then opened.
        `lookup` asks scholarly services for missing fields. `keep_projects` sends an export's lines to the projects
        that they name, which is the default when this Memory was given none. `projects` has the only ones that
        may be written; a line for another is skipped. For a user it defaults to this project alone.
        """
        job = Import(self, embed, progress, tags, lookup, again, keep_projects, projects)
        online = isinstance(path, str) and name is None and is_address(path)
        receipt = job.from_address(str(path)) if online else job.from_path(Path(path).expanduser(), name)
        _warn(receipt.warnings)
        return receipt

    def import_address(
        self, address: str, *, embed: bool = True, progress: Progress | None = None, tags: Sequence[str] = ()
    ) -> Receipt:
        """Take in a URL, a DOI or an arXiv id. Unlike `import_file`, it never takes `address` for a path."""
        receipt = Import(self, embed, progress, tags).from_address(address)
        _warn(receipt.warnings)
        return receipt

    def import_zotero(
        self,
        collection: str | None = None,
        *,
        embed: bool = True,
        progress: Progress | None = None,
        tags: Sequence[str] = (),
        again: bool = False,
    ) -> Receipt:
        """Take in what is new or changed in Zotero; with `collection`, new items only from it and those inside it.

        What was deleted there is listed in the receipt's `deleted`, and stays until it is given to `drop_deleted`.
        """
        receipt = Import(self, embed, progress, tags, again=again).from_zotero(collection)
        _warn(receipt.warnings)
        return receipt

    def zotero_collections(self) -> list[str]:
        """Their paths, such as "Thesis/Methods"."""
        from memoranda.memory.zotero.sync import collections  # pyzotero is slow to load

        return collections(owners_settings(self))

    def drop_deleted(self, ids: Collection[str]) -> int:
        """Drop these of the works, files and notes that the last `import_zotero` found deleted. Returns how many."""
        owners_settings(self)
        with self.record.write() as tx:
            return deleted.drop(tx, {ids} if isinstance(ids, str) else set(ids))

    def annotate(self, key: str, text: str = "", *, passage: str = "", page: int | None = None) -> Annotation:
        """Add a note to a work, to one of its pages, or to a `passage` of it. A passage alone is a highlight."""
        with self.record.read() as tx:
            newest = tx.passages.newest()
        note = self.documents.annotate(key, text, passage, page)
        _warn(self.vector_store.keep_up(after=newest, most=None))
        return note

    def annotations(self, key: str | None = None) -> list[Annotation]:
        """The user's highlights and notes on a work, or on all. `forget` takes one by its id."""
        return self.documents.annotations(key)

    def library(self, query: str = "") -> list[LibraryEntry]:
        """The documents in memory, as references. `query` filters them by key, title, author, year, venue or tag."""
        return self.documents.entries(query)

    @property
    def documents(self) -> Library:
        """To open, correct and choose among the library's entries."""
        return Library(self.record)

    def catch_up(self, progress: Progress | None = None, *, upgrade: bool = False) -> None:
        """Read again what an earlier reader made, embed what has no vector yet, and mend the index.

        It can be interrupted, and goes on where it stopped.
        `upgrade` moves the project to the embedder that is set, else the default, and drops the vectors of all others.
        """
        rereading.read_all(self.record)
        try:
            self.vector_store.mend(progress, upgrade=upgrade)
        except IndexUnavailableError as error:
            raise StoreError(delay_warning(error)) from None

    def sessions(
        self, kind: SessionKind | None = "chat", limit: int | None = None, *, own: bool = False
    ) -> list[Session]:
        """The latest first, by their own dates. `kind=None` includes notes, documents and sources.

        `own` leaves out those of other users.
        """
        with self.record.read() as tx:
            return tx.sessions.latest(kind, limit, own=own)

    def session(self, id: str) -> Session:
        with self.record.read() as tx:
            return tx.sessions.described(id) or unknown("session", id, self.project)

    def turns(self, session: str) -> list[Turn]:
        with self.record.read() as tx:
            turns = tx.turns.of(session) or unknown("session", session, self.project)
            return Current(tx).turns(with_caveats(tx, turns))

    def turn(self, id: str) -> Turn:
        with self.record.read() as tx:
            return Current(tx).turns(with_caveats(tx, [tx.turns.find(id) or unknown("turn", id, self.project)]))[0]

    def facts(self, history: bool = False) -> list[Fact]:
        """The current facts, pinned ones first. With `history`, the superseded ones too."""
        with self.record.read() as tx:
            return Current(tx).facts(tx.facts.versions() if history else tx.facts.current())

    def fact_history(self, id: str) -> list[Fact]:
        """The versions of a fact, the current one first."""
        with self.record.read() as tx:
            return Current(tx).facts(tx.facts.history(versions.get_fact(tx, id).id))

    def remove_fact(self, id: str) -> Fact:
        """Stop believing a fact. Its turns stay, with a caveat, and an earlier version stays superseded."""
        with self.record.write() as tx:
            versions.remove(tx, fact := versions.get_fact(tx, id))
        return fact

    def correct_fact(self, id: str, text: str) -> Fact:
        """Supersede a fact with the user's own words, which are kept as a note. A pin moves to the correction."""
        with self.record.read() as tx:
            versions.check_own(tx, old := versions.get_fact(tx, id))
        note = self.add(text)
        with self.record.write() as tx:
            return versions.correct(tx, old, note)

    def pin_fact(self, id: str, pinned: bool = True) -> None:
        """A pinned fact stays current whatever is said later, and leads the long-term summary."""
        with self.record.write() as tx:
            versions.pin(tx, versions.get_fact(tx, id), pinned)

    def summary(self, budget: int = 600) -> str:
        """The long-term summary: current facts and the latest sessions, within `budget` tokens."""
        return Journal(self).summary(budget)

    def forget(
        self,
        id: str | None = None,
        *,
        session: str | None = None,
        matching: str | None = None,
        dry_run: bool = False,
        only: Collection[str] | None = None,
        whole_words: bool = False,
    ) -> Erasure:
        """Erase a turn or fact, a session, or whatever holds some text, from every file in the home.

        To erase just what a dry run showed, give its `ids` as `only`, less any that are to stay.
        With `whole_words`, `matching` doesn't match inside longer words.
        """
        erasure = forget(
            self.record, self.vector_store, self._scrubber, id, session, matching, only, whole_words, dry_run
        )
        _warn(erasure.warnings)
        return erasure

    def export(self) -> Iterator[str]:
        """Lines of the history format, without line ends. They cover every project, unless one was named."""
        projects = self._exported_projects()
        with self.record.read() as tx:
            for project in projects:
                yield from export_lines(tx.of(project))
        self._scrubber.finish()  # this reader may have kept it waiting

    def export_markdown(self, folder: str | PathLike[str]) -> list[Path]:
        """Write a readable file for each session."""
        folder, projects = Path(folder).expanduser(), self._exported_projects()
        try:
            folder.mkdir(parents=True, exist_ok=True)
            with self.record.read() as tx:
                return [path for project in projects for path in write_markdown(tx.of(project), folder)]
        except OSError as error:
            raise InputError(f"Can't write to {folder}: {error.strerror}.") from None

    def backup(self, file: str | PathLike[str]) -> None:
        """Copy the whole record, consistently, while others write. Restore it as memoranda.db in a home."""
        if (target := Path(file).expanduser()).exists():
            raise InputError(f"{target} already exists. Name a new file for the backup.")
        self.record.database.backup(target)

    def projects(self) -> list[str]:
        with self.record.read() as tx:
            return sorted({self.project, *tx.projects.names()})

    def vectors(self, limit: int = 2000) -> list[tuple[Hit, Vectors]]:
        """Up to `limit` passages from across the memory, each with its vector."""
        if self.vector_store.is_empty():
            return []
        with self.record.read() as tx:
            every = self._recaller.catalog(tx).keys
            keys, vectors = self.vector_store.vectors_of(tx, every[:: max(-(-len(every) // limit), 1)].tolist())
            hits = tx.passages.hits(keys.tolist())
        return [(hits[key], vector) for key, vector in zip(keys.tolist(), vectors, strict=True)]

    def check(self) -> list[str]:
        """What is wrong with the record or the index, each with its remedy."""
        return problems(self.record, self.vector_store) + self._scrubber.finish()

    def _index(self) -> tuple[VectorStore, Recaller]:
        if self.project not in self._indexes:
            record = replace(self.record, user=None)
            vector_store = VectorStore(record, self.settings)
            self._indexes.setdefault(self.project, (vector_store, Recaller(record, vector_store)))
        return self._indexes[self.project]

    def _exported_projects(self) -> list[str]:
        return self.projects() if self.whole_home else [self.project]


def _warn(warnings: list[str]) -> None:
    for warning in warnings:
        _log.warning(warning)
