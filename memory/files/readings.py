"""What was read of an attachment is stored as a source. This leads from the one to the other."""

import hashlib
from pathlib import PurePath

from memoranda.files.file import ATTACHED, PIPED_ADDRESS, PIPED_NAME
from memoranda.memory.record.files import StoredFile
from memoranda.memory.record.record import Transaction
from memoranda.memory.types import Turn
from memoranda.text.jsonable import strings_in


def read_only_for(tx: Transaction, question: Turn) -> list[Turn]:
    """The text that was read of a question's attachments, unless it also came with another question or session."""
    said = tx.turns.of(question.session)
    ours = set(_sources(tx, question.id, said))
    if not ours:
        return []
    # A later run may have read the kept copy, which has another address and the same text.
    digests = {_digest(tx, source) for source in ours}
    read = {source for turn in said for source in turn.checked.get("read", [])}
    ours |= {source for source in read if _address(tx, source).startswith(ATTACHED) and _digest(tx, source) in digests}
    for turn in said:
        if turn.role == "user" and turn.id != question.id:
            ours -= set(_sources(tx, turn.id, said))
    elsewhere = (turn for turn in tx.turns.with_detail("read") if turn.session != question.session)
    ours -= {source for turn in elsewhere for source in turn.checked.get("read", [])}
    return [page for source in sorted(ours) for page in tx.turns.of(source)]


def text_read_from(tx: Transaction, file: StoredFile, said: list[Turn]) -> list[str] | None:
    """An attachment's pages, if the record has them just as they were read. `said` is its session."""
    read = _sources(tx, file.turns[-1], said) if file.attached and file.turns else {}
    if len(sources := [source for source, name in read.items() if name == file.name]) != 1:
        return None
    pages = [page.text for page in tx.turns.of(sources[0])]
    return pages if hashlib.sha256("\f".join(pages).encode()).hexdigest() == _digest(tx, sources[0]) else None


def _sources(tx: Transaction, question: str, said: list[Turn]) -> dict[str, str]:
    """Those that the question's run read from its attachments, each with the file's name."""
    run = [turn for turn in said if question in (turn.id, *turn.checked.get("uses", [])[:1])]
    names = {
        PIPED_NAME,
        *(name for turn in run if turn.id == question for name in strings_in(turn.details.get("attached"))),
    }
    found: dict[str, str] = {}
    for source in (source for turn in run for source in turn.checked.get("read", [])):
        address = _address(tx, source)
        name = PIPED_NAME if address == PIPED_ADDRESS else PurePath(address.removeprefix(ATTACHED)).name
        if name in names and "://" not in address:
            found[source] = name
    return found


def _address(tx: Transaction, source: str) -> str:
    session = tx.sessions.find(source)
    return session.url or "" if session and session.kind == "source" else ""


def _digest(tx: Transaction, source: str) -> str:
    return next((str(page.details.get("sha256", source)) for page in tx.turns.of(source)), source)
