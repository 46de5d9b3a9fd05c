"""Google Takeout's My Activity in its default format: one long page with a card for each record."""

import re
from collections.abc import Iterator
from typing import IO, TYPE_CHECKING

from memoranda.memory.importers.formats import takeout_json
from memoranda.memory.importers.formats.takeout_dates import is_timestamp, read_timestamp
from memoranda.memory.importers.parsing import size_limits
from memoranda.memory.importers.parsing.items import Item, Skipped

if TYPE_CHECKING:
    from lxml.html import HtmlElement

_CHUNK = 1 << 20
_CARD = re.compile(rb"(?=<div\s+class=[\"']?outer-cell\b)", re.I)
_MENTION = re.compile(rb"Gemini|Bard")
_INLINE = ("br", "a", "b", "i", "em", "strong", "span", "img")
_DIVIDER = "\ufdd0"  # a noncharacter, so in nobody's text
_ATTACHMENTS = re.compile(r"(\n(Attached \d+ files?\.|\d+ generated images?\.)(\n-\s.*)*)+\s*\Z")


def recognises(head: bytes) -> bool:
    starts_with_tag = head.lstrip(b"\xef\xbb\xbf \t\r\n").startswith(b"<")
    return starts_with_tag and _CARD.search(head) is not None and b"content-cell" in head


def read(file: IO[bytes], name: str) -> Iterator[Item]:
    cards = (card if isinstance(card, Skipped) else _activity(*card) for card in _cards(file, name))
    return takeout_json.conversations(cards, name)


def _cards(file: IO[bytes], name: str) -> Iterator[tuple[bytes, str] | Skipped]:
    held, number = b"", 1
    while chunk := file.read(max(_CHUNK, len(held) // 2)):
        *finished, held = _CARD.split(held + chunk)
        for card in filter(_CARD.match, finished):
            yield card, f"{name}, record {number}"
            number += 1
        if len(held) > size_limits.RECORD_BYTES:
            yield Skipped(f"{name}, from record {number} on", size_limits.too_large())
            return
    where = f"{name}, record {number}"
    yield (held, where) if b"</div>" in held.lower().partition(b"content-cell")[2] else Skipped(where, "cut short")


def _activity(source: bytes, where: str) -> takeout_json.Activity | Skipped | None:
    from memoranda.documents.markup import parse, plain_text

    if not _MENTION.search(source):  # other products' pages run to hundreds of megabytes, and parsing is slow
        return None
    try:
        card = parse(source.decode())
    except UnicodeDecodeError:
        return Skipped(where, "not UTF-8; save the file as UTF-8")
    cells = card.find_class("content-cell")
    header = "".join(map(plain_text, card.find_class("mdl-typography--title") or card.find_class("header-cell")))
    captions = card.find_class("mdl-typography--caption")
    # A caption opens with "Products:" and their names. The header of a visit to a site is that site's name.
    products = [line for caption in captions for line in plain_text(caption).splitlines()[1:2]]
    if not cells or not takeout_json.is_gemini("".join(products) or header):
        return None
    stamp = _cut_out_timestamp(cells[0])
    title, _, answer = plain_text(cells[0]).partition(_DIVIDER)
    links = [link.get("href", "") for link in card.iter("a") if cells[0] not in link.iterancestors()]
    at = read_timestamp(stamp) if stamp else None
    return takeout_json.Activity(header, _ATTACHMENTS.sub("", title).rstrip(), answer.strip(), at, links)


def _cut_out_timestamp(cell: "HtmlElement") -> str | None:
    """The line between prompt and answer. A prompt may quote times, so it is the last before the answer's markup."""
    line = None
    for child in cell:
        if child.tag not in _INLINE:
            break
        if child.tag == "br" and is_timestamp(child.tail or ""):
            line = child
    if line is None:
        return None
    stamp: str = line.tail
    line.tail = _DIVIDER
    return stamp
