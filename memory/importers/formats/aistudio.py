"""A Google AI Studio prompt, as Drive keeps it: one file for each conversation, named after its title."""

from collections.abc import Iterable, Iterator
from pathlib import PurePath
from typing import Any

from memoranda.memory.importers.parsing.fields import as_dict, as_dicts, as_id, as_text, cited, paragraphs
from memoranda.memory.importers.parsing.items import ImportedSession, Item
from memoranda.memory.importers.parsing.json_stream import JsonRecord
from memoranda.memory.importers.parsing.session_ids import Openings
from memoranda.memory.importers.parsing.threads import fill_dates, unless_empty
from memoranda.memory.importers.parsing.timestamps import date_or_none
from memoranda.memory.types import Entry

_ROLES = {"user": "user", "model": "assistant"}


def recognises(record: JsonRecord) -> bool:
    return "chunkedPrompt" in as_dict(record.value)


def read(records: Iterable[JsonRecord], file: str) -> Iterator[Item]:
    openings = Openings("aistudio")
    for record in records:
        prompt = as_dict(record.value)
        chunks = as_dicts(as_dict(prompt.get("chunkedPrompt")).get("chunks"))
        entries = [entry for chunk in chunks for entry in _entries(chunk)]
        # Before the dates are filled: an old, undated prompt that is continued gains dated turns.
        session = f"aistudio-{given}" if (given := as_id(prompt.get("id"))) else openings.session(entries)
        if entries and (started := entries[0].at or date_or_none(prompt.get("createTime"))):
            fill_dates(entries, started)
        title = as_text(prompt.get("title")) or PurePath(file).name.removesuffix(".json")
        yield unless_empty(ImportedSession(session, entries, file, title), record.where)


def _entries(chunk: dict[str, Any]) -> Iterator[Entry]:
    role, at = _ROLES.get(as_text(chunk.get("role"))), date_or_none(chunk.get("createTime"))
    if not role or chunk.get("isThought"):
        return
    # The parts are the same text again, as it was streamed, and only they tell thoughts from the answer.
    parts = as_dicts(chunk.get("parts"))
    text = as_text(chunk.get("text"))
    if not text or any(part.get("thought") for part in parts):
        text = "".join(as_text(part.get("text")) for part in parts if not part.get("thought"))
    if text.strip():
        pages = as_dicts(as_dict(chunk.get("grounding")).get("groundingSources"))
        yield Entry(text, role, at=at, details=cited(page | {"url": page.get("uri")} for page in pages))
    code, result = as_dict(chunk.get("executableCode")), as_dict(chunk.get("codeExecutionResult"))
    if run := paragraphs([code.get("code"), result.get("output")]):
        yield Entry(run, "tool", at=at)
