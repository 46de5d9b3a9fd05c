"""All of a `forget`: out of the record, out of the files, and what it changed embedded again."""

from collections.abc import Collection
from dataclasses import replace

from memoranda.errors import ModelError, StoreError
from memoranda.memory.forgetting import erase
from memoranda.memory.forgetting.scrub import Scrubber
from memoranda.memory.record.record import Record
from memoranda.memory.types import Erasure
from memoranda.memory.vectors.vector_store import VectorStore, delay_warning


def forget(
    record: Record,
    vector_store: VectorStore,
    scrubber: Scrubber,
    id: str | None,
    session: str | None,
    text: str | None,
    only: Collection[str] | None,
    whole_words: bool,
    dry_run: bool,
) -> Erasure:
    # What was waiting to be embedded before is not this command's to do.
    waiting = None if dry_run or vector_store.is_empty() else vector_store.backlog()
    erasure = erase.forget(record, id, session, text, only, whole_words, dry_run)
    warnings = scrubber.finish(patient=not dry_run)
    if waiting is not None and erasure:
        try:
            vector_store.embed(most=vector_store.backlog() - waiting)
        except (ModelError, StoreError) as error:
            warnings.append(delay_warning(error))
    return replace(erasure, warnings=warnings)
