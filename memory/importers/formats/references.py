"""A reference file, or the export of a search: a reference for each entry, with the PDFs that it names."""

import io
import posixpath
import re
import unicodedata
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path, PurePath
from typing import IO
from urllib.parse import unquote

from memoranda.documents.bibliography import csl
from memoranda.documents.bibliography.listed import Listed, Unreadable
from memoranda.documents.bibliography.read import SUFFIXES, WORKBOOKS, read_workbook, reader_for
from memoranda.documents.read import decode, reading
from memoranda.errors import InputError
from memoranda.memory.importers.formats import document
from memoranda.memory.importers.parsing import size_limits
from memoranda.memory.importers.parsing.items import ImportedReference, Item, Remark, Skipped
from memoranda.memory.importers.parsing.json_stream import JsonRecord
from memoranda.memory.importers.place import Whereabouts

__all__ = ["SUFFIXES", "is_listing", "read", "read_listing", "recognises"]

_WORKBOOK_STARTS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")


def is_listing(head: bytes, suffix: str) -> bool:
    """Whether it is for `read_listing`. Any workbook is, as only its sheets can tell."""
    if head.startswith(_WORKBOOK_STARTS):
        return suffix in WORKBOOKS
    return reader_for(_start(head), suffix) is not None


def read_listing(file: IO[bytes], head: bytes, place: Whereabouts) -> Iterator[Item]:
    data, suffix = file.read(size_limits.RECORD_BYTES + 1), PurePath(place.name).suffix.lower()
    if len(data) > size_limits.RECORD_BYTES:
        raise InputError(size_limits.too_large())
    entries: Iterable[Listed | Unreadable]
    if data.startswith(_WORKBOOK_STARTS):
        entries, has_tables = [], True
        with suppress(InputError), reading(suffix):  # the reader of documents says what is wrong with it
            entries, has_tables = read_workbook(data)
        if has_tables or not entries:
            yield from document.read(io.BytesIO(data), place.name, place.url, place.walk.is_known)
    else:
        try:
            text = decode(data)
        except InputError:
            raise InputError("it is not UTF-8 text. Export it again as UTF-8") from None
        reader = reader_for(_start(head), suffix)
        try:
            with reading(suffix):
                entries = list(reader(text)) if reader else []
        except InputError as error:
            raise InputError(f"it {error}".removesuffix(".")) from error
        if not entries:
            yield Skipped(place.name, "it holds no entry of a reference file")
    yield from _items(entries, place)


def _start(head: bytes) -> str:
    """It may end inside a character, or be in a code page that only the whole file is refused for."""
    from w3lib.encoding import read_bom

    text = head[:100_000].decode(read_bom(head)[0] or "utf-8", "replace")
    return text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")


def _items(entries: Iterable[Listed | Unreadable], place: Whereabouts) -> Iterator[Item]:
    absent = []
    for number, entry in enumerate(entries, 1):
        if isinstance(entry, Unreadable):
            yield Skipped(f"{place.name}, {entry.where}", entry.reason)
            continue
        places = []
        for written in filter(_is_pdf, entry.files):
            if found := _find(written, place):
                places.append(found)
                yield from _attachment(found, place)
            else:
                absent.append(re.split(r"[/\\]", written)[-1])
        yield _item(entry, f"{place.name}, entry {entry.key or number}", places)
    if absent:
        why = "were not found" if place.on_disk else "were not sent with it"
        named = ", ".join(absent[:3]) + (f" and {len(absent) - 3} more" if len(absent) > 3 else "")
        yield Remark(f"{place.name}: PDFs that it names {why}, so those entries have no text: {named}.")


def recognises(record: JsonRecord) -> bool:
    return csl.recognises(record.value)


def read(records: Iterable[JsonRecord], file: str) -> Iterator[Item]:
    for record in records:
        item = record.value
        yield _item(csl.read_item(item if isinstance(item, dict) else {}), record.where, [])


def _item(entry: Listed, where: str, places: list[str]) -> Item:
    if not (entry.reference.title or entry.reference.identifiers or places):
        return Skipped(where, "it has no title, DOI or arXiv id")
    return ImportedReference(entry.reference, entry.key, places)


def _is_pdf(written: str) -> bool:
    return written.lower().endswith(".pdf") and not written.startswith(("http://", "https://"))


def _find(written: str, listing: Whereabouts) -> str | None:
    """The place of a file. Only a listing on disk may name one on disk; any other, one that came with it."""
    if written.startswith(("file:", "internal-pdf:")):
        written = re.sub(r"^file:(//(localhost)?)?|^internal-pdf://", "", unquote(written))
    path, folder = written.replace("\\", "/"), posixpath.dirname(listing.url)
    # Mendeley leaves out the first slash, and a library that has moved is often in one folder with its listing.
    spellings = [posixpath.join(folder, path), f"/{path}", path, posixpath.join(folder, posixpath.basename(path))]
    for spelling in (unicodedata.normalize(form, one) for one in spellings for form in ("NFC", "NFD")):
        if (known := posixpath.normpath(spelling)) in listing.walk.met:
            return known
        try:
            if listing.on_disk and Path(spelling).is_absolute() and Path(spelling).is_file():
                return str(Path(spelling).resolve())
        except (OSError, ValueError):
            continue
    return None


def _attachment(path: str, listing: Whereabouts) -> Iterator[Item]:
    if path not in listing.walk.met:
        listing.walk.met.add(path)
        try:
            with Path(path).open("rb") as file:
                yield from document.read(file, path, path, listing.walk.is_known, "application/pdf")
        except OSError as error:
            yield Skipped(path, f"can't be read: {error.strerror}")
