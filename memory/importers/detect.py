"""Which reader a file needs, told from its content."""

import codecs
import io
import json
import re
from collections.abc import Callable, Generator, Iterable, Iterator
from functools import partial
from itertools import chain, islice
from pathlib import Path, PurePath
from typing import IO, Protocol

from memoranda.documents.formats import BINARY_SUFFIXES, is_document, is_pdf
from memoranda.memory.importers.formats import (
    aistudio,
    chatgpt,
    claude,
    claude_manifest,
    document,
    history,
    openai_messages,
    references,
    takeout_html,
    takeout_json,
)
from memoranda.memory.importers.parsing import size_limits
from memoranda.memory.importers.parsing.fields import as_dict, as_list
from memoranda.memory.importers.parsing.items import Emptied, Item, Skipped
from memoranda.memory.importers.parsing.json_stream import JsonRecord, read_records
from memoranda.memory.importers.place import Whereabouts

HEAD_BYTES = 1 << 19  # a Takeout page starts with a long style sheet

_RECORDS_TO_RECOGNISE = 1000
_JSON_SUFFIXES = (".json", ".jsonl", ".ndjson")
_JSON_START = re.compile(rb"(?:\[\s*)*+\{\s*(?:\"[^\n]*?\"\s*:|\})")
_NOTEBOOK_START = re.compile(rb'\{\s*"(?:cells"\s*:\s*\[\s*\{.*?"cell_type|nbformat)"', re.S)
_OTHER_ARCHIVES = (b"\x1f\x8b", b"7z\xbc\xaf", b"Rar!\x1a", b"\xfd7zXZ")


class Reader(Protocol):
    """A module that reads one JSON format."""

    def recognises(self, record: JsonRecord) -> bool: ...

    def read(self, records: Iterable[JsonRecord], file: str) -> Iterator[Item]: ...


_SERVICES: list[Reader] = [chatgpt, claude, claude_manifest, takeout_json, aistudio]
_READERS: list[Reader] = [*_SERVICES, references, openai_messages, history]


def read_file(file: IO[bytes], head: bytes, place: Whereabouts) -> Generator[Item, None, bool]:
    """Returns False if the file was passed over as being of no concern."""
    start = head.removeprefix(codecs.BOM_UTF8).lstrip()
    suffix = PurePath(place.name).suffix.lower()
    if not start and len(head) < HEAD_BYTES:
        if suffix not in (*BINARY_SUFFIXES, *_JSON_SUFFIXES) and not place.in_export:
            yield Emptied(place.name, place.url, reported=place.chosen)
        elif place.chosen or (suffix in BINARY_SUFFIXES and not place.in_export):  # a download that failed
            yield Skipped(place.name, "the file is empty")
        return True
    if takeout_html.recognises(head):
        yield from takeout_html.read(file, place.name)
    elif suffix == ".ipynb" or _NOTEBOOK_START.match(start):
        if place.in_export:
            return False
        yield from document.read(file, place.name, place.url, place.walk.is_known, "application/x-ipynb+json")
    elif references.is_listing(start, suffix) and not place.in_export:
        yield from references.read_listing(file, start, place)
    elif start.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)) and suffix in _JSON_SUFFIXES:
        if len(data := file.read(size_limits.RECORD_BYTES + 1)) > size_limits.RECORD_BYTES:
            yield Skipped(place.name, "UTF-16, and too large to convert here; save the file as UTF-8")
            return True
        data = data.decode("utf-16", "surrogatepass").encode("utf-8", "surrogatepass")  # as PowerShell's > writes
        return (yield from _read_json(read_records(io.BytesIO(data), data[:HEAD_BYTES], place.name), place))
    elif start.startswith(_OTHER_ARCHIVES) and not place.in_export:
        yield Skipped(place.name, "an archive that is not a zip; unpack it, and import what it holds")
    elif not is_pdf(start) and (suffix in _JSON_SUFFIXES or _is_json(start)):
        return (yield from _read_json(read_records(file, head, place.name), place))
    elif not place.in_export and (place.chosen or not suffix or is_document(start, suffix)):
        yield from document.read(file, place.name, place.url, place.walk.is_known)
    else:
        return False
    return True


def _is_json(start: bytes) -> bool:
    try:
        return _JSON_START.match(start) is not None or (start.startswith(b"[") and bool(json.loads(start)))
    except ValueError:  # prose that starts with a bracket
        return False
    except RecursionError:
        return True


def _read_json(stream: Iterator[JsonRecord | Skipped], place: Whereabouts) -> Generator[Item, None, bool]:
    stream = _unwrapped(stream)
    before: list[JsonRecord | Skipped] = []
    for item in islice(stream, _RECORDS_TO_RECOGNISE):
        if isinstance(item, Skipped):
            before.append(item)
        elif reader := next((r for r in (_SERVICES if place.in_export else _READERS) if r.recognises(item)), None):
            read = reader.read
            if reader is claude_manifest and place.on_disk:
                read = partial(claude_manifest.read, beside={file.name for file in Path(place.url).parent.iterdir()})
            yield from _read_with(read, chain(before, [item], stream), place.name)
            return True
        else:
            before.append(JsonRecord(_outline(item.value), item.where, item.is_line))
    if place.in_export:
        return False
    yield from islice((item for item in before if isinstance(item, Skipped)), 3)
    if unknown := next((item for item in before if isinstance(item, JsonRecord)), None):
        keys = ", ".join(repr(key[:30]) for key in islice(as_dict(unknown.value), 6))
        yield Skipped(
            place.name,
            f"JSON of an unknown shape{f' (keys {keys})' if keys else ''}: not an export of ChatGPT, Claude.ai, "
            'Gemini or AI Studio, a list of "messages", or JSON Lines with a "text"',
        )
    return True


def _outline(value: object) -> object:
    """A record that no reader knew, without its bulk. What is left lets a reader say why it is of no use."""
    return dict.fromkeys(islice(as_dict(value), 50))


def _unwrapped(stream: Iterator[JsonRecord | Skipped]) -> Iterator[JsonRecord | Skipped]:
    for item in stream:
        if isinstance(item, JsonRecord) and (inner := as_list(as_dict(item.value).get("conversations"))):
            yield from (
                JsonRecord(value, f"{item.where}, conversation {number}") for number, value in enumerate(inner, 1)
            )
        else:
            yield item


def _read_with(
    read: Callable[[Iterable[JsonRecord], str], Iterator[Item]], stream: Iterable[JsonRecord | Skipped], name: str
) -> Iterator[Item]:
    """The reader sees only the records that parsed. The others are reported in between its items."""
    unparsed: list[Skipped] = []

    def parsed() -> Iterator[JsonRecord]:
        for item in stream:
            if isinstance(item, Skipped):
                unparsed.append(item)
            else:
                yield item

    for item in read(parsed(), name):
        yield from unparsed
        unparsed.clear()
        yield item
    yield from unparsed
