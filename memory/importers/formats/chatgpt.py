"""ChatGPT's export: a tree of messages for each conversation."""

import json
from collections.abc import Iterable, Iterator
from typing import Any

from memoranda.memory.importers.formats.chatgpt_markers import without_markers
from memoranda.memory.importers.parsing.fields import as_dict, as_dicts, as_id, as_list, as_text, cited, paragraphs
from memoranda.memory.importers.parsing.items import ImportedSession, Item, Skipped
from memoranda.memory.importers.parsing.json_stream import JsonRecord
from memoranda.memory.importers.parsing.session_ids import Openings
from memoranda.memory.importers.parsing.threads import fill_dates, unless_empty, visible_thread
from memoranda.memory.importers.parsing.timestamps import date_or_none
from memoranda.memory.types import Entry

_UNSEEN_CONTENT = ("thoughts", "reasoning_recap", "user_editable_context", "model_editable_context", "system_error")
_UNSEEN_FLAGS = ("is_visually_hidden_from_conversation", "is_user_system_message", "is_thinking_preamble_message")


def recognises(record: JsonRecord) -> bool:
    nodes = as_dict(as_dict(record.value).get("mapping")).values()
    return any("message" in as_dict(node) for node in nodes)


def read(records: Iterable[JsonRecord], file: str) -> Iterator[Item]:
    openings = Openings("chatgpt")
    for record in records:
        chat = as_dict(record.value)
        if chat.get("is_do_not_remember"):
            yield Skipped(record.where, "marked in ChatGPT as not to be remembered (is_do_not_remember)")
        elif not isinstance(chat.get("mapping"), dict):
            yield Skipped(record.where, 'a conversation with no "mapping" of messages')
        else:
            entries = [entry for message in _thread(chat) if (entry := _entry(message))]
            fill_dates(entries, date_or_none(chat.get("create_time")))
            given = as_id(chat.get("conversation_id")) or as_id(chat.get("id"))
            session = f"chatgpt-{given}" if given else openings.session(entries)
            yield unless_empty(ImportedSession(session, entries, file, as_text(chat.get("title"))), record.where)


def _thread(chat: dict[str, Any]) -> list[dict[str, Any]]:
    nodes = {key: as_dict(node) for key, node in chat["mapping"].items()}
    listed_under = {as_id(child): key for key, node in nodes.items() for child in as_list(node.get("children"))}
    parents = {key: as_id(node.get("parent")) or listed_under.get(key) for key, node in nodes.items()}
    messages = {key: {"id": key} | as_dict(node.get("message")) for key, node in nodes.items()}
    times = {key: date_or_none(message.get("create_time")) for key, message in messages.items()}
    return [messages[key] | {"at": times[key]} for key in visible_thread(parents, times, chat.get("current_node"))]


def _entry(message: dict[str, Any]) -> Entry | None:
    metadata = as_dict(message.get("metadata"))
    # A Deep Research report is kept in the state of the widget that shows it.
    if report := as_dict(_embedded(as_dict(metadata.get("chatgpt_sdk")).get("widget_state")).get("report_message")):
        role, text, metadata = "assistant", _text(report), as_dict(report.get("metadata"))
    elif any(metadata.get(flag) for flag in _UNSEEN_FLAGS):
        return None
    else:
        role, text = _shown(message)
    if role == "assistant":
        text = without_markers(text)
    if not text.strip():
        return None
    return Entry(text, role, at=message["at"], ref=as_id(message["id"]), details=cited(_references(metadata)))


def _shown(message: dict[str, Any]) -> tuple[str, str]:
    """The role and the text, which is empty for what the user never saw."""
    author = as_dict(message.get("author")).get("role")
    kind = as_dict(message.get("content")).get("content_type")
    recipient = as_text(message.get("recipient")) or "all"
    if kind in _UNSEEN_CONTENT:
        return "", ""
    if author == "user":
        return "user", _text(message)
    if author == "assistant" and recipient == "all" and message.get("channel") != "analysis":
        return "assistant", _text(message)
    if author == "assistant" and recipient.startswith("canmore."):
        canvas = _embedded(_text(message))
        edits = [update.get("replacement") for update in as_dicts(canvas.get("updates"))]
        return "assistant", paragraphs([canvas.get("content"), *edits])
    if (author == "assistant" and recipient.startswith("python")) or kind == "execution_output":
        return "tool", _text(message)
    return "", ""


def _text(message: dict[str, Any]) -> str:
    content = as_dict(message.get("content"))
    # A part is a string, a voice transcript with its text, or a pointer to an image or a sound.
    parts = [part.get("text") if isinstance(part, dict) else part for part in as_list(content.get("parts"))]
    return paragraphs(parts) or as_text(content.get("text"))


def _references(metadata: dict[str, Any]) -> Iterator[dict[str, Any]]:
    for reference in as_dicts(metadata.get("content_references")):
        for page in [reference, *as_dicts(reference.get("items")), *as_dicts(reference.get("sources"))]:
            yield page
            yield from as_dicts(page.get("supporting_websites"))
    for citation in as_dicts(metadata.get("citations")):
        yield as_dict(citation.get("metadata"))


def _embedded(value: object) -> dict[str, Any]:
    """An object that may have been stored as a string of JSON."""
    try:
        return as_dict(json.loads(value, strict=False) if isinstance(value, str) else value)
    except (ValueError, RecursionError):
        return {}
