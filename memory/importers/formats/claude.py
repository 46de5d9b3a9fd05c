"""Claude.ai's export: a list of messages for each conversation, with retries and edits among them."""

import re
from collections.abc import Iterable, Iterator
from typing import Any

from memoranda.memory.importers.parsing.fields import as_dict, as_dicts, as_id, as_text, cited, paragraphs
from memoranda.memory.importers.parsing.items import ImportedSession, Item, Skipped
from memoranda.memory.importers.parsing.json_stream import JsonRecord
from memoranda.memory.importers.parsing.session_ids import Openings
from memoranda.memory.importers.parsing.threads import fill_dates, unless_empty, visible_thread
from memoranda.memory.importers.parsing.timestamps import date_or_none
from memoranda.memory.types import Entry

_ROOT = "00000000-0000-4000-8000-000000000000"
_ROLES = {"human": "user", "user": "user", "assistant": "assistant"}
_UNSEEN = re.compile(
    r"<antThinking>.*?(?:</antThinking>|\Z)|</?antArtifact\b[^<>]*>"
    r"|(?:```\n)?(?:This block is not supported on your current device yet"
    r"|Viewing artifacts created via the Analysis Tool[^\n]{0,80} on mobile)\.(?:\n```)?",
    re.S,
)


def recognises(record: JsonRecord) -> bool:
    return isinstance(as_dict(record.value).get("chat_messages"), list)


def read(records: Iterable[JsonRecord], file: str) -> Iterator[Item]:
    openings = Openings("claude")
    for record in records:
        if not recognises(record):
            yield Skipped(record.where, 'a conversation with no "chat_messages"')
            continue
        chat = record.value
        entries = [entry for message in _thread(chat) for entry in _entries(message)]
        fill_dates(entries, date_or_none(chat.get("created_at")))
        session = f"claude-{given}" if (given := as_id(chat.get("uuid"))) else openings.session(entries)
        yield unless_empty(ImportedSession(session, entries, file, as_text(chat.get("name"))), record.where)


def _thread(chat: dict[str, Any]) -> list[dict[str, Any]]:
    listed = as_dicts(chat["chat_messages"])
    messages = {as_id(message.get("uuid")) or f"#{index}": message for index, message in enumerate(listed)}
    parents = {key: as_id(message.get("parent_message_uuid")) for key, message in messages.items()}
    if not any(parent in messages for parent in parents.values()):
        return listed  # older exports have no branches
    previous = None
    for key, parent in parents.items():
        if parent != _ROOT and parent not in messages:
            parents[key] = previous
        previous = key
    times = {key: date_or_none(message.get("created_at")) for key, message in messages.items()}
    return [messages[key] for key in visible_thread(parents, times, chat.get("current_leaf_message_uuid"))]


def _entries(message: dict[str, Any]) -> Iterator[Entry]:
    role = _ROLES.get(as_text(message.get("sender")))
    at, ref = date_or_none(message.get("created_at")), as_id(message.get("uuid"))
    blocks = as_dicts(message.get("content"))
    text = paragraphs(map(_block_text, blocks))
    # The flat text runs all the blocks together, thoughts included, so it serves only where there are no others.
    if not text and all(block.get("type") == "text" for block in blocks):
        text = as_text(message.get("text"))
    if role == "assistant":
        text = _UNSEEN.sub("", text).strip()
    if role and text.strip():
        citations = [citation for block in blocks for citation in as_dicts(block.get("citations"))]
        yield Entry(text, role, at=at, ref=ref, details=cited(as_dict(c.get("details")) | c for c in citations))
    for attachment in as_dicts(message.get("attachments")):
        if (content := as_text(attachment.get("extracted_content"))).strip():
            yield Entry(content, "document", as_text(attachment.get("file_name")) or None, at, ref)


def _block_text(block: dict[str, Any]) -> object:
    match block:
        case {"type": "text" | "voice_note"}:
            return block.get("text")
        case {"type": "tool_use", "name": "artifacts" | "create_file" | "str_replace", "input": dict(written)}:
            return written.get("content") or written.get("file_text") or written.get("new_str")
    return None
