"""Text that has no pages, cut into turns. A cut falls before a heading or a paragraph, and a table stays whole."""

import csv
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import islice

from memoranda.text.clean import shortened

_SECTION_CHARACTERS = 4000
_TABLE_CHARACTERS = 8000  # a longer table is cut between its rows
_BOUNDARIES = [re.compile(pattern) for pattern in (r"\n(?=#{1,6} )", r"\n\n", r"\n", r"[.!?] |[。！？]", r"\s")]
_TABLE = re.compile(r"(?:^[^\n|]*+\|.*(?:\n|\Z)){2,}", re.M)
_CODE = re.compile(r"^(```|~~~).*\n(?:.*\n){0,100}?\1", re.M)
_HEADINGS = re.compile(r"^(?:#{1,6} .*\n++)++", re.M)
_RULE = re.compile(r"[-|: ]+")
_CAPTION = re.compile(r"[*_ ]*(?:(?:Supp\S+ )?Tab(?:le|leau|elle|ella|la|ela|\.)|Chart|Таблица|表)", re.I)
_CAPTION_CHARACTERS = 1500
_LINE = re.compile(rf"\n++([^\n|]{{1,{_CAPTION_CHARACTERS}}})$", re.M)
_COLUMN_CHARACTERS = 500
_SAMPLED_ROWS = 60
_NUMBER = re.compile(r"[-+]?[\d.,:/ -]+%?")


def sections(text: str, *, delimited: bool = False) -> Iterator[tuple[str, str]]:
    """Each with its table's caption and columns, if it is part of a long one. `delimited` text, as CSV, is all one."""
    if delimited:
        columns = _csv_columns(text)
        yield from ((section, columns) for section in _cut(text))
        return
    start, whole = 0, []
    for table in _TABLE.finditer(text):
        rows = [
            [cell.strip() for cell in row.strip().strip("|").split("|")] for row in table[0].split("\n", 6)[:6] if row
        ]
        ruled = _RULE.fullmatch(table[0].split("\n", 2)[1])
        if not ruled and len({len(row) for row in rows}) > 1:
            continue
        opening, closing = _with_caption(text, table, start)
        if len(table[0]) <= _TABLE_CHARACTERS:
            whole.append((opening - start, closing - start))
            continue
        yield from ((section, "") for section in _cut(text[start:opening], whole))
        before, after = text[opening : table.start()], text[table.end() : closing]
        caption = shortened(" ".join((after.strip() or before).replace("#", "").split()), _COLUMN_CHARACTERS)
        parts = list(_row_groups(table[0], header_lines=2 if ruled else 0))
        parts[0] = before + parts[0]
        parts[-1] += after
        yield from ((part.strip("\n"), ": ".join(filter(None, [caption, _named(rows[0])]))) for part in parts)
        start, whole = closing, []
    yield from ((section, "") for section in _cut(text[start:], whole))


def _with_caption(text: str, table: re.Match[str], earliest: int) -> tuple[int, int]:
    """Where a table starts and ends with the caption above or below it, and any headings just above."""
    reach = max(earliest, table.start() - _CAPTION_CHARACTERS)
    above = text[reach : table.start()].rstrip("\n").split("\n\n")[reach > earliest :]
    taken = above[-1:] if above and (_CAPTION.match(above[-1]) or above[-1].startswith("#")) else []
    if (
        len(above) > 1 and above[-2].startswith("#") and len(above[-1]) < 200 and "|" not in above[-1]
    ):  # a sheet's title
        taken = above[-2:]
    opening = text.rindex("\n\n".join(taken), reach, table.start()) if taken else table.start()
    below = _LINE.match(text, table.end())
    if not below or not _CAPTION.match(below[1]) or (taken and _CAPTION.match(taken[-1])):
        return opening, table.end()
    return opening, below.end(1)


def _row_groups(table: str, header_lines: int) -> Iterator[str]:
    """Each starts with the header, so that it can be read alone."""
    lines = table.split("\n", header_lines)
    header = "".join(f"{line}\n" for line in lines[:header_lines])
    group, size = [header], 0
    for row in re.findall(r".+\n?", lines[-1]) if len(lines) > header_lines else ():
        if size and size + len(row) > max(_SECTION_CHARACTERS, 4 * len(header)):
            yield "".join(group)
            group, size = [header], 0
        group.append(row)
        size += len(row)
    yield "".join(group)


def _cut(text: str, whole: Sequence[tuple[int, int]] = ()) -> Iterator[str]:
    """No cut falls inside a span of `whole` or a block of code, or just after a heading."""
    uncut = bytearray(len(text) + 1)
    code = (found.span() for found in _CODE.finditer(text) if len(found[0]) < _SECTION_CHARACTERS)
    headings = ((found.start(), found.end() + 1) for found in _HEADINGS.finditer(text) if len(found[0]) < 1000)
    for opening, closing in (*whole, *code, *headings):
        closing = min(closing, len(text))
        uncut[opening + 1 : closing] = b"\1" * (closing - opening - 1)
    start = 0
    while start < len(text):
        stop = start + _SECTION_CHARACTERS
        if stop < len(text):
            earliest = start + _SECTION_CHARACTERS // 3
            places = (
                [at.end() for at in kind.finditer(text, earliest, stop) if not uncut[at.end()]] for kind in _BOUNDARIES
            )
            stop = next((found[-1] for found in places if found), None) or uncut.index(0, stop)
        if section := text[start:stop].lstrip("\n").rstrip():
            yield section
        start = stop


def _csv_columns(text: str) -> str:
    """The header is the first row that is about as full as the rows below. A title or a remark fills fewer cells."""
    lines = [line for line in text[:100_000].splitlines(keepends=True) if not line.startswith("#")]
    tables = []
    for delimiter in "\t;|,":  # a comma may be decimal, so it loses a tie
        try:
            rows = [row for row in islice(csv.reader(lines, delimiter=delimiter), _SAMPLED_ROWS) if any(row)]
        except csv.Error:
            continue
        for width, count in Counter(map(len, rows)).most_common(1):
            tables.append((count if width > 1 else 0, [row for row in rows if len(row) >= width - 1 or width == 1]))
    _, rows = max(tables, key=lambda table: table[0], default=(0, []))
    filled = [[cell.strip() for cell in row if cell.strip()] for row in rows]
    usual = sorted(map(len, filled))[len(filled) // 2] if filled else 0
    header = next((row for row in filled if len(row) >= max(0.7 * usual, min(usual, 2))), [])
    return "" if all(map(_NUMBER.fullmatch, header)) else _named(header)


def _named(cells: list[str]) -> str:
    return shortened(", ".join(filter(None, cells)), _COLUMN_CHARACTERS)
