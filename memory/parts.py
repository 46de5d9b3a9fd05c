"""The lists that a new kind of stored thing joins."""

from memoranda.memory.citations.upgrade import upgrade
from memoranda.memory.facts import keeper as fact_keeper
from memoranda.memory.files.keeper import FileKeeper
from memoranda.memory.keeper import Keeper
from memoranda.memory.library.absence import AbsenceKeeper
from memoranda.memory.library.adoption import adopt, index_names
from memoranda.memory.library.annotations.keeper import AnnotationKeeper
from memoranda.memory.library.exchange import CardKeeper
from memoranda.memory.library.forgotten.keeper import BurialKeeper
from memoranda.memory.library.keeper import LibraryKeeper
from memoranda.memory.library.originals import OriginalKeeper
from memoranda.memory.record import (
    cutting,
    editions,
    facts,
    files,
    keyword_index,
    library,
    originals,
    postings,
    schema,
    tombstones,
    users,
    vectors,
    verdicts,
    zotero,
)
from memoranda.memory.record.migrations import Change, Formats
from memoranda.memory.reviews.upgrade import give_ids
from memoranda.memory.verdicts.keeper import VerdictKeeper
from memoranda.memory.zotero.seen import ZoteroKeeper


def formats() -> Formats:
    """Append only: a released format is never edited."""
    return [
        [Change(schema.FORMAT_1)],
        [
            Change(schema.FORMAT_2),
            # Before any that writes turns.
            Change(keyword_index.FORMAT_2, lambda tx: tx.keywords.fill(), postings.POSTGRES),
            Change(vectors.FORMAT_2),
            Change(facts.FORMAT_2, mend=fact_keeper.mend),
            Change(users.FORMAT_2),
            Change(files.FORMAT_2),
            Change(library.FORMAT_2, mend=adopt),
        ],
        [
            # Before any that writes turns.
            Change(cutting.FORMAT_3, lambda tx: tx.turns.recut_documents()),
            Change(editions.FORMAT_3),
            Change(tombstones.FORMAT_3),
            Change(facts.FORMAT_3),
            Change(verdicts.FORMAT_3),
            Change(files.FORMAT_3),
            Change(zotero.FORMAT_3),
            Change(library.FORMAT_3, mend=index_names),
            Change(originals.FORMAT_3, postgres=originals.POSTGRES_3),
            Change(mend=upgrade),  # after any that changes the library's cards
            Change(mend=give_ids),
        ],
    ]


def keepers() -> list[Keeper]:
    return [
        fact_keeper.FactKeeper(),
        VerdictKeeper(),
        FileKeeper(),
        BurialKeeper(),
        CardKeeper(),
        OriginalKeeper(),
        AnnotationKeeper(),
        LibraryKeeper(),
        AbsenceKeeper(),
        ZoteroKeeper(),
    ]
