"""The text inside a file of any kind, so that `forget` can search it."""

import bz2
import gzip
import html
import io
import lzma
import re
import zipfile
from collections.abc import Callable, Iterator
from contextlib import closing, suppress
from typing import IO, Any

from memoranda.errors import MemorandaError
from memoranda.files.file import QUOTA_BYTES

_STRETCH, _OVERLAP = 1_000_000, 10_000
_DEPTH = 3  # a workbook, in slides, in a zip
_PACKED: dict[bytes, Callable[[IO[bytes]], Any]] = {b"\x1f\x8b": gzip.open, b"BZh": bz2.open, b"\xfd7zXZ": lzma.open}
_ESCAPE = re.compile(r"\\u([0-9a-fA-F]{4})")
# Word and PowerPoint cut a word into runs wherever its style changes, so only these tags part words.
_BREAK = re.compile(r"</(?:\w+:)?(?:p|si|c|v|tc|td|div|li|text|title|creator|subject)>|<(?:\w+:)?(?:br|tab)\b")
_TAG = re.compile(r"<[^<>]*>")
_WORDED_ATTRIBUTE = re.compile(r'\b(?:name|descr|title|author|display|Target(?=="(?:https?|mailto):))="([^"]*)"')
_OFFICE_STYLING = re.compile(r"theme/|[sS]tyles\w*\.xml$|fontTable|printerSettings|docProps/app")
_PICTURES = (b"\x89PNG", b"\xff\xd8\xff", b"GIF8", b"RIFF")
_LEGIBLE = re.compile(rb"[ -~]{16,}")


def is_plain_text(data: bytes) -> bool:
    """Otherwise it may show words that no search finds, as a chart does."""
    with suppress(UnicodeDecodeError):
        return "<svg" not in (text := data.decode())[:2000] and "\0" not in text and not text.startswith("%PDF")
    return False


def texts_in(data: bytes, pages: list[str] | None = None) -> Iterator[str]:
    """Every way to read it, in overlapping stretches. Not compressed bytes, which spell a short word by chance.

    A PDF is slow to read, so its `pages` are taken as given if they are known.
    """
    for text in _Search().texts(data, _DEPTH, pages):
        yield from (text[at : at + _STRETCH + _OVERLAP] for at in range(0, len(text), _STRETCH))


class _Search:
    def __init__(self) -> None:
        self._room = QUOTA_BYTES * 5  # to unpack in all, since a small archive can claim any size

    def texts(self, data: bytes, depth: int, pages: list[str] | None = None) -> Iterator[str]:
        unpack = next((unpack for signature, unpack in _PACKED.items() if data.startswith(signature)), None)
        with suppress(Exception):  # each format has its own ways to be damaged, and is then read as it is
            if depth and data.startswith(b"PK"):
                yield from self._archived(data, depth - 1)
                return
            if depth and unpack:
                yield from self.texts(self._read(unpack(io.BytesIO(data))), depth - 1)
                return
        if data.startswith((*_PICTURES, b"%PDF")):
            yield b"\n".join(_LEGIBLE.findall(data)).decode()  # its metadata
        else:
            yield from _readings(data)
        if data.startswith(b"%PDF"):
            from memoranda.documents.read import read_document

            with suppress(MemorandaError):
                yield from _comments_in(data)
                yield from pages or (page.text for page in read_document(data, "file.pdf").pages)

    def _archived(self, data: bytes, depth: int) -> Iterator[str]:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            office = "[Content_Types].xml" in archive.namelist()
            for entry in archive.infolist():
                if office and _OFFICE_STYLING.search(entry.filename):
                    continue
                content = self._read(archive.open(entry))
                if office and entry.filename.endswith((".xml", ".rels")):  # whose tags have words such as "table"
                    markup = content.decode(errors="replace")
                    yield from (_untagged(markup), html.unescape("\n".join(_WORDED_ATTRIBUTE.findall(markup))))
                else:
                    yield entry.filename
                    yield from self.texts(content, depth)

    def _read(self, member: IO[bytes]) -> bytes:
        with member:
            content = member.read(min(self._room, QUOTA_BYTES))
        self._room -= len(content)
        return content


def _comments_in(data: bytes) -> list[str]:
    """A PDF's, which are no part of its pages' text."""
    from memoranda.documents.pdf.annotations import notes_on
    from memoranda.documents.pdf.opening import opened

    comments: list[str] = []
    with opened(data) as pdf:
        for index in range(len(pdf)):
            with closing(pdf[index]) as page, closing(page.get_textpage()) as layer:
                comments += (f"{note.author}\n{note.text}" for note in notes_on(page, layer, index + 1))
    return comments


def _readings(data: bytes) -> Iterator[str]:
    yield (text := data.decode(errors="replace"))
    if "\ufffd" in text:
        yield data.decode("cp1252", errors="replace")
    if b"\0" in data:
        yield from (data[start:].decode("utf-16-le", errors="replace") for start in (0, 1))
    if "\\u" in text:  # as json.dump writes
        yield _ESCAPE.sub(lambda found: chr(int(found[1], 16)), text)
    if text.lstrip("\ufeff \r\n").startswith("<"):
        yield _untagged(text)


def _untagged(markup: str) -> str:
    return html.unescape(_TAG.sub("", _BREAK.sub(r" \g<0>", markup)))
