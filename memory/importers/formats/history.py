"""The history format: JSON Lines, one turn a line, as `memoranda export` writes it."""

from collections.abc import Iterable, Iterator
from typing import Any, get_args

from memoranda.errors import InputError
from memoranda.memory.importers.parsing.batches import Batches
from memoranda.memory.importers.parsing.fields import as_dict, as_id, as_text
from memoranda.memory.importers.parsing.items import Extra, Item, Skipped
from memoranda.memory.importers.parsing.json_stream import JsonRecord
from memoranda.memory.importers.parsing.session_ids import Openings
from memoranda.memory.importers.parsing.timestamps import read_date
from memoranda.memory.types import Entry, Mark, SessionKind

_ROLES = ("user", "assistant", "system", "tool", "document", "web")
_OTHER_SPELLINGS = {"human": "user", "ai": "assistant", "bot": "assistant", "model": "assistant"}
_TURN_KEYS = {"session", "role", "speaker", "at"}


def recognises(record: JsonRecord) -> bool:
    line = as_dict(record.value)
    if _is_extra(line):
        return record.is_line
    # Much other JSON has a "text", so outside JSON Lines it takes one more of our keys.
    return isinstance(line.get("text"), str) and (record.is_line or not _TURN_KEYS.isdisjoint(line))


def read(records: Iterable[JsonRecord], file: str) -> Iterator[Item]:
    batches = Batches(file, Openings("history"))
    for record in records:
        line = as_dict(record.value)
        if _is_extra(line):
            yield from batches.flush()
            yield Extra(line, record.where)
            continue
        try:
            entry = _entry(line)
        except InputError as error:
            yield Skipped(record.where, str(error))
            continue
        kind: SessionKind = line["kind"] if line.get("kind") in get_args(SessionKind) else "chat"
        yield from batches.add(entry, as_id(line.get("session")), kind, as_id(line.get("project")))
    yield from batches.flush()


def _is_extra(line: dict[str, Any]) -> bool:
    return as_text(line.get("type")) not in ("", "turn")


def _entry(line: dict[str, Any]) -> Entry:
    if not isinstance(line.get("text"), str):
        raise InputError('a turn needs a "text" that is a string')
    if not line["text"].strip():
        raise InputError('the "text" is empty')
    role, speaker = _role_and_speaker(line)
    return Entry(
        line["text"],
        role,
        speaker,
        read_date(line.get("at")),
        ref=as_id(line.get("id")),
        details=as_dict(line.get("details")),
        id=as_id(line.get("uid")),
        mark=line["mark"] if line.get("mark") in get_args(Mark) else None,
        heading=as_text(line.get("heading")),
        said_by=as_id(line.get("said_by")),
    )


def _role_and_speaker(line: dict[str, Any]) -> tuple[str, str | None]:
    speaker = as_id(line.get("speaker"))
    if as_id(line.get("uid")) and isinstance(line.get("role"), str):  # our own export: `Memory.add` takes any role
        return line["role"], speaker
    given = str(line.get("role") or ("assistant" if speaker == "assistant" else "user")).strip()
    role = _OTHER_SPELLINGS.get(given.lower(), given.lower())
    if role not in _ROLES:
        raise InputError(f'the role {given[:40]!r} is not one of {", ".join(_ROLES)}; a name belongs in "speaker"')
    return role, speaker
