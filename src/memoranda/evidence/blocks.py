"""A page's Markdown as blocks: headings, paragraphs, lists, tables, captions and figures."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal, get_args

from memoranda.evidence.sections import kind_of
from memoranda.evidence.sentences import trimmed

# A "list" is any text whose lines stand alone: items, code, a log or the rows of a CSV file.
BlockKind = Literal["paragraph", "heading", "list", "table", "caption", "figure"]
BLOCK_KINDS: tuple[BlockKind, ...] = get_args(BlockKind)  # stores keep places in it, so add only at its end

LINE = re.compile(r"[^\n]+")
TABLE_CAPTION = re.compile(
    r"[*_]{0,2}(?:Supplementa\w+ |Extended Data )?(?i:tab(?:le|elle|leau|la|ela|ella|\.)|таблица|表|표)"
)
_CAPTION = re.compile(
    rf"(?:{TABLE_CAPTION.pattern}|[*_]{{0,2}}(?i:fig(?:ure|ura|\.)?|abb(?:ildung|\.)|рис(?:унок|\.)|[图図圖]))"
    r"\s?(?:[A-Z]?\.?\d+(?:[.-]\d+)?[a-z]?|[IVX]+)(?![\w,)])(?!\s+(?:[a-z(]|and\b))"
)
_HEADING = re.compile(r" {0,3}(#{1,6})[ \t]+(\S.*)")
_FENCE = re.compile(r"\s*(?:```|~~~)")
_ITEM = re.compile(r"\s*(?:[-*+•]|\d{1,3}[.)]|\[\d{1,3}\])\s")
_BARE_HEADING = re.compile(r"(?:[\dIVX]{1,4}\.?\s+)?[*_]{0,2}[^\W\da-z][^\s.,]*(?: [^\s.,]+){0,3}")
_DELIMITERS = [re.compile(pattern) for pattern in (r"\t", r";(?! )", r",(?! |\s*$)", r"\|")]
_SAMPLED_LINES = 20


@dataclass(frozen=True)
class Block:
    kind: BlockKind
    start: int
    stop: int
    level: int = 0  # of a heading
    title: str = ""


def blocks_of(text: str, *, marked: bool) -> Iterator[Block]:
    """Unless the document's headings are `marked`, a line that is just the name of a usual section is one."""
    start = stop = 0
    in_code = in_table = False
    for line in LINE.finditer(text):
        if not (content := line[0].strip()):
            continue
        fence = bool(_FENCE.match(content))
        heading = None if in_code else _heading(line, marked)
        row = not in_code and content.startswith("|")
        if not in_code and (heading or fence or row != in_table or text.count("\n", stop, line.start()) > 1):
            yield from _block(text, start, stop, in_table)
            start = line.start()
        stop, in_table, in_code = line.end(), row, in_code != fence
        if heading:
            yield heading
            start = stop
    yield from _block(text, start, stop, in_table)


def _heading(line: re.Match[str], marked: bool) -> Block | None:
    start, stop = next(trimmed(line.string, *line.span()))
    if found := _HEADING.match(line[0]):
        return Block("heading", start, stop, len(found[1]), found[2].rstrip().rstrip(" #"))
    title = line[0].strip()
    if not marked and _BARE_HEADING.fullmatch(title) and kind_of(title):
        return Block("heading", start, stop, 2, title.strip("*_"))
    return None


def _block(text: str, start: int, stop: int, table: bool) -> Iterator[Block]:
    for span in trimmed(text, start, stop):
        yield Block("table" if table else _kind(text[slice(*span)]), *span)


def _kind(text: str) -> BlockKind:
    if text.startswith("[Figure"):
        return "figure"
    if _CAPTION.match(text):
        return "caption"
    lines = text.split("\n", _SAMPLED_LINES)[:_SAMPLED_LINES]
    if len(lines) > 1 and (_FENCE.match(text) or sum(bool(_ITEM.match(line)) for line in lines) > len(lines) / 2):
        return "list"
    for delimiter in _DELIMITERS if len(lines) > 2 else ():
        [(count, rows)] = Counter(len(delimiter.findall(line)) for line in lines).most_common(1)
        if count and rows > 0.7 * len(lines):
            return "list"
    return "paragraph"
