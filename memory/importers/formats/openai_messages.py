"""OpenAI-style messages: a list of them for each conversation, or one conversation with a message a record."""

import re
from collections.abc import Iterable, Iterator
from itertools import groupby
from typing import Any

from memoranda.errors import InputError
from memoranda.memory.importers.parsing.batches import Batches
from memoranda.memory.importers.parsing.fields import as_dict, as_id, as_list, as_text, paragraphs
from memoranda.memory.importers.parsing.items import ImportedSession, Item, Skipped
from memoranda.memory.importers.parsing.json_stream import JsonRecord
from memoranda.memory.importers.parsing.session_ids import Openings
from memoranda.memory.importers.parsing.threads import fill_dates, unless_empty
from memoranda.memory.importers.parsing.timestamps import read_date
from memoranda.memory.types import Entry

_ROLES = {
    "user": "user",
    "human": "user",
    "assistant": "assistant",
    "model": "assistant",
    "tool": "tool",
    "function": "tool",
}
_INSTRUCTIONS = ("system", "developer")
_TEXT_PARTS = (None, "text", "input_text", "output_text", "refusal")
_THOUGHTS = re.compile(r"\A\s*<(think|thinking)>.*?(?:</\1>\s*|\Z)", re.S)  # as reasoning models open an answer
_TIME_KEYS = ("at", "timestamp", "created_at", "create_time", "created")
_SESSION_KEYS = ("session", "session_id", "conversation_id")


def recognises(record: JsonRecord) -> bool:
    return any(map(_is_message, [record.value, *_messages(record.value)]))


def read(records: Iterable[JsonRecord], file: str) -> Iterator[Item]:
    openings = Openings("chat")
    for listed, run in groupby(records, key=lambda record: bool(_messages(record.value))):
        if listed:
            yield from (item for record in run for item in _conversation(record, file, openings))
        else:
            yield from _loose_messages(run, Batches(file, openings))


def _loose_messages(records: Iterable[JsonRecord], batches: Batches) -> Iterator[Item]:
    for record in records:
        message = as_dict(record.value)
        if message.keys().isdisjoint({"role", "type"}):  # the Responses API puts thoughts and calls between messages
            yield Skipped(record.where, 'neither a message nor a list of "messages"')
            continue
        try:
            if entry := _entry(message):
                yield from batches.add(entry, as_id(_first(message, _SESSION_KEYS)))
        except InputError as error:
            yield Skipped(record.where, str(error))
    yield from batches.flush()


def _conversation(record: JsonRecord, file: str, openings: Openings) -> Iterator[Item]:
    chat, entries = as_dict(record.value), []
    try:
        started = read_date(_first(chat, _TIME_KEYS))
    except InputError as error:
        yield Skipped(record.where, str(error))
        return
    for number, message in enumerate(_messages(record.value), 1):
        try:
            if entry := _entry(as_dict(message)):
                entries.append(entry)
        except InputError as error:
            yield Skipped(f"{record.where}, message {number}", str(error))
    # A conversation's own id is often just its row number, which any other file has too.
    session = openings.session(fill_dates(entries, started))
    yield unless_empty(ImportedSession(session, entries, file, as_text(chat.get("title"))), record.where)


def _entry(message: dict[str, Any]) -> Entry | None:
    role = as_text(message.get("role")).lower()
    content = message.get("content")
    parts = content if isinstance(content, list) else [content]
    text = paragraphs([*map(_part_text, parts), message.get("refusal")])
    if _ROLES.get(role) == "assistant":
        text = _THOUGHTS.sub("", text)
    if role in _INSTRUCTIONS or message.get("type") == "reasoning" or not text:
        return None
    if role not in _ROLES:
        raise InputError(f"a message with the unknown role {role[:40]!r}")
    at = read_date(_first(message, _TIME_KEYS))
    return Entry(text, _ROLES[role], as_text(message.get("name")) or None, at, as_id(message.get("id")))


def _part_text(part: object) -> object:
    if not isinstance(part, dict):
        return part
    text = (part.get("text") or part.get("refusal")) if part.get("type") in _TEXT_PARTS else None
    return text.get("value") if isinstance(text, dict) else text


def _messages(value: object) -> list[Any]:
    return as_list(value.get("messages") if isinstance(value, dict) else value)


def _is_message(value: object) -> bool:
    message = as_dict(value)
    return as_text(message.get("role")).lower() in (*_ROLES, *_INSTRUCTIONS) and "content" in message


def _first(fields: dict[str, Any], keys: Iterable[str]) -> object:
    return next((fields[key] for key in keys if fields.get(key) is not None), None)
