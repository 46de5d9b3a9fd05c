"""How formats 1 and 2 cut text that has no pages. Their forgotten sections are known again by these cuts."""

import csv
import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice

from memoranda.text.clean import shortened

_SECTION_CHARACTERS = 4000
_BOUNDARIES = [re.compile(pattern) for pattern in (r"\n(?=#{1,6} )", r"\n\n", r"\n", r"[.!?] |[。！？]", r"\s")]
_TABLE = re.compile(r"(?:^[^\n|]*+\|.*(?:\n|\Z)){3,}", re.M)
_RULE = re.compile(r"[-|: ]+")
_SHORT_TABLE = 300  # characters, which one passage holds with their header
_COLUMN_CHARACTERS = 500
_SAMPLED_ROWS = 60
_NUMBER = re.compile(r"[-+]?[\d.,:/ -]+%?")


def sections(text: str, *, delimited: bool = False) -> Iterator[tuple[str, str]]:
    """Each with the names of its columns, if it is part of a table. `delimited` text, such as CSV, is all one."""
    if delimited:
        columns = _csv_columns(text)
        yield from ((section, columns) for section in cut(text))
        return
    start = 0
    for table in _TABLE.finditer(text):
        rows = [[cell.strip() for cell in row.strip().strip("|").split("|")] for row in table[0].splitlines()[:6]]
        ruled = _RULE.fullmatch(table[0].split("\n")[1])
        if len(table[0]) > _SHORT_TABLE and (ruled or len({len(row) for row in rows}) == 1):
            yield from ((section, "") for section in cut(text[start : table.start()]))
            yield from ((section, _named(rows[0])) for section in cut(table[0]))
            start = table.end()
    yield from ((section, "") for section in cut(text[start:]))


def cut(text: str) -> Iterator[str]:
    start = 0
    while start < len(text):
        stop = start + _SECTION_CHARACTERS
        if stop < len(text):
            for boundary in _BOUNDARIES:
                if cuts := list(boundary.finditer(text, start + _SECTION_CHARACTERS // 3, stop)):
                    stop = cuts[-1].end()
                    break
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
