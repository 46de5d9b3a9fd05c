"""A table as Markdown, whichever format it came from."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from memoranda.errors import InputError

MOST_CELLS = 2_000_000  # of one table, with the empty ones


class SpanningCell(NamedTuple):
    text: str
    columns: int = 1
    rows: int = 1


def pipe_table(rows: Sequence[Sequence[str]]) -> str:
    """One line a row, with a rule under the first. Empty cells are kept, so each value stays under its heading."""
    width = max(map(len, rows), default=0)
    if not width:
        return ""
    check_cells(width * len(rows))
    lines = [_line([*row, *[""] * (width - len(row))]) for row in rows]
    return "\n".join([lines[0], _line(["---"] * width), *lines[1:]])


def laid_out(rows: Iterable[Iterable[SpanningCell]]) -> list[list[str]]:
    """Each cell in its column. A spanning cell's text stands in its first place. Rows with no text are left out."""
    grid: list[list[str]] = []
    covered: dict[int, int] = {}  # by column: the last row that a cell above reaches
    width = 0
    for number, cells in enumerate(rows):
        row: list[str] = []
        last = 0  # where its last cell starts, so that a footer's colspan="100" makes no columns
        for cell in cells:
            while covered.get(len(row), -1) >= number:
                row.append("")
            check_cells(max(width, len(row) + cell.columns) * (number + 1))
            if cell.rows > 1:
                covered.update(dict.fromkeys(range(len(row), len(row) + cell.columns), number + cell.rows - 1))
            last = len(row) + 1
            row += [cell.text, *[""] * (cell.columns - 1)]
        width = max(width, len(row))
        if any(map(str.strip, row)):
            grid.append(row[:last])
    return grid


def check_cells(count: int) -> None:
    if count > MOST_CELLS:
        raise InputError(f"has a table of more than the limit of {MOST_CELLS:,} cells.")


def _line(cells: Sequence[str]) -> str:
    return "| " + " | ".join(" ".join(cell.split()).replace("|", "\\|") for cell in cells) + " |"
