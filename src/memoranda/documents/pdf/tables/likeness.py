"""Whether rows are a table's. Columns of prose, lists, formulas, contents and bylines line up too."""

import re
from enum import Enum, auto

from memoranda.documents.pdf.tables.strips import is_value

_MARKER = re.compile(r"\W{1,2}|\[.{1,30}\]|\(?\w{1,3}[.)]|[\d.]{1,8}|[a-z]")
_FORMULA = re.compile(r"[=∑∫∏∂∇∈≡≈←⇒⎡-⎭\uf8e5-\uf8fe]")
_EQUATION_NUMBER = re.compile(r"\(\d+(?:\.\d+)?[a-z]?\)")
_CODE = re.compile(r"[;{}]$|^(?://|/\*|#\s)|::=", re.M)
_SECTION_NUMBER = re.compile(r"(?:[A-Z]|\d+)(?:\.\d+)*\.?")


class Support(Enum):
    LATTICE = auto()  # rules both ways
    RULES = auto()  # above and below
    NONE = auto()


def is_table(rows: list[list[str]], support: Support, *, captioned: bool, prose: float, spanning: int) -> bool:
    """`prose` is the share of its words that are in running text; `spanning` pieces of text cross a column's border."""
    full = [row for row in rows if sum(map(bool, row)) > 1]
    if len(full) < 2:
        return False
    cells, width = [cell for row in rows for cell in row if cell], len(rows[0])
    filled = len(cells) / (len(rows) * width)
    if support is Support.LATTICE:
        return captioned or (filled > 0.3 and max(map(len, cells)) < 1500)
    columns = [[cell for cell in column if cell] for column in zip(*rows, strict=True)]
    numeric = sum(len(column) > 1 and sum(map(is_value, column)) >= 0.5 * len(column) for column in columns[1:])
    wordy = sum(sum(len(cell.split()) for cell in column) > 5 * len(column) for column in columns)
    if captioned and (support is Support.RULES or (wordy < width and len(full) > 2)):
        return prose < 0.6 or wordy < width or len(rows[0][0]) < 40
    if filled < 0.4 or spanning > 0.25 * len(cells) or wordy == width or any("@" in cell for cell in cells[:12]):
        return False
    if sum(any(_FORMULA.search(cell) or _CODE.search(cell) for cell in row) for row in rows) > 0.4 * len(rows):
        return False
    numbered = any(_EQUATION_NUMBER.fullmatch(row[-1]) for row in rows)
    if numbered and (not numeric or any("=" in cell for cell in cells)):
        return False
    if _is_contents(full) or (width == 2 and not numeric and _are_markers(columns[0])):
        return False
    if support is Support.RULES:
        return prose < 0.3 if numeric else len(full) > 2 and prose < 0.7 and max(map(len, rows[0])) < 60
    if len(full) < 3 or not any(re.search(r"[^\W\d_]{3}", cell) for cell in cells):
        return False
    if numeric:
        return width > 2 or (len(full) > 3 and not wordy)
    return width > 2 and len(full) > 3 and filled > 0.8 and wordy < 2 and not _are_markers(columns[0])


def _are_markers(cells: list[str]) -> bool:
    return sum(_MARKER.fullmatch(cell) is not None for cell in cells) > 0.7 * len(cells)


def _is_contents(rows: list[list[str]]) -> bool:
    """Titles, perhaps numbered, with pages that never go down."""
    if all(_SECTION_NUMBER.fullmatch(next(filter(None, row))) for row in rows) and not any(
        is_value(row[-1]) for row in rows
    ):
        return len(rows[0]) <= 3 and sum("." in cell for row in rows for cell in row[:2] if is_value(cell)) > 1
    pages = [int(row[-1]) for row in rows if row[-1].isdecimal() and len(row[-1]) < 5]
    inner = sum(is_value(cell) and not _SECTION_NUMBER.fullmatch(row[0]) for row in rows for cell in row[1:-1])
    headed = not re.fullmatch(r"\d+|[ivx]+|(?i:page)|", rows[0][-1])
    return len(rows[0]) <= 4 and not inner and not headed and len(pages) > 0.7 * len(rows) and pages == sorted(pages)
