"""An evidence table, and the files that it becomes."""

from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

from memoranda.assistant.tables.columns import NO, YES, Column
from memoranda.assistant.writers.blocks import Block, Line, Span, block
from memoranda.assistant.writers.files import format_of, write_whole
from memoranda.assistant.writers.html import as_html
from memoranda.assistant.writers.markdown import as_markdown
from memoranda.assistant.writers.sheets import Value, as_csv, as_excel
from memoranda.errors import InputError
from memoranda.evidence.citation import FROM_A_FIGURE
from memoranda.evidence.claim import FAILED, SIGNS, Verdict
from memoranda.text.jsonable import plain
from memoranda.text.numbers import plain_number

if TYPE_CHECKING:
    import pandas

NOT_STATED = "not stated"
REMOVED = "removed"  # the value of a cell whose finding the user has removed
YOURS = "set by you"

_PARTS = ("quote", "page", "verified", "note", "verdict")  # of each cell, beside its value in a sheet


@dataclass(frozen=True)
class Quoted:
    quote: str
    page: int | None


@dataclass(frozen=True)
class Cell:
    """Verified means that the quote is in the paper. The verdict says whether its quotes bear the value out."""

    value: str | None = None  # None until the paper has been asked
    quote: str | None = None
    page: int | None = None
    verified: bool = False
    note: str | None = None  # a reason for doubt
    figure: bool = False  # its quote is words inside a figure, so it isn't verified
    verdict: Verdict = "unchecked"
    reason: str = ""  # why it isn't supported
    quotes: list[Quoted] = field(default_factory=list)  # all that it rests on, `quote` first
    number: int | float | None = None  # in a column of numbers, in that column's unit
    by: Literal["model", "user"] = "model"
    removed: bool = False


@dataclass(frozen=True)
class Row:
    key: str
    label: str  # such as "Soler 2014"
    title: str
    cells: dict[str, Cell]

    def text(self) -> str:
        """For a model to read."""
        return "\n".join(
            [f"{self.key} ({self.label})", *(f"  {name}: {_told(cell)}" for name, cell in self.cells.items())]
        )


@dataclass(frozen=True, repr=False)
class Table:
    columns: list[str]
    rows: list[Row]
    warnings: list[str] = field(default_factory=list)
    id: str | None = None  # None for cells that were only looked up
    title: str = ""
    version: int = 1
    kinds: dict[str, Column] = field(init=False)

    def __post_init__(self) -> None:
        object.__setattr__(self, "kinds", {name: Column.named(name) for name in self.columns})

    @property
    def complete(self) -> bool:
        return all(cell.value is not None for row in self.rows for cell in row.cells.values())

    @property
    def is_empty(self) -> bool:
        return not any(cell.value for row in self.rows for cell in row.cells.values())

    def records(self) -> list[dict[str, Any]]:
        return [plain(row) for row in self.rows]

    def to_pandas(self) -> "pandas.DataFrame":
        """Indexed by key. Numbers are numeric, yes or no is boolean, and choices are categories, with gaps as NA."""
        try:
            import pandas
        except ImportError:
            raise InputError(
                'A DataFrame needs pandas. In the clone of memoranda, run: pip install ".[data]"'
            ) from None
        head, *rows = self._flat(numbers=True)
        frame = pandas.DataFrame(rows, columns=head).set_index(head[0])
        for name, column in self.kinds.items():
            if column.kind == "number":
                frame[name] = pandas.Series([row.cells[name].number for row in self.rows], frame.index, "float64")
            elif column.kind == "yes/no":
                frame[name] = frame[name].map({YES: True, NO: False}).astype("boolean")
            elif column.choices:
                frame[name] = pandas.Categorical(frame[name].where(frame[name].isin(column.choices)), column.choices)
            elif not any(isinstance(value, str) and value not in (NOT_STATED, REMOVED) for value in frame[name]):
                frame[name] = pandas.to_numeric(frame[name], errors="coerce")
        return frame.astype(dict.fromkeys(head[4 :: len(_PARTS) + 1], "Int64"))

    def markdown(self) -> str:
        return as_markdown(self._blocks())

    def as_bytes(self, format: str) -> bytes:
        if format not in FORMATS:
            raise InputError(f"A table can't be written as {format!r}. Choose one of {', '.join(FORMATS)}.")
        return FORMATS[format](self)

    def save(self, path: str | Path) -> None:
        """As CSV, Markdown or Excel, by the extension."""
        path = Path(path).expanduser()
        write_whole(path, self.as_bytes(table_format(path)))

    def __repr__(self) -> str:
        return self.markdown()

    def _repr_html_(self) -> str:
        return as_html(self._blocks())

    def _flat(self, numbers: bool) -> list[list[Value]]:
        """A head, then the rows, with a value and its parts for each cell."""

        def own(name: str) -> str:  # the user's columns keep their names
            return own(f"{name}_") if name in self.columns else name

        head: list[Value] = [own("key"), own("paper")]
        for column in self.columns:
            head += [column, *(own(f"{column}: {part}") for part in _PARTS)]
        rows = [head]
        for row in self.rows:
            rows.append([row.key, row.label])
            for cell in (row.cells[column] for column in self.columns):
                number = plain_number(cell.value) if numbers and cell.value and cell.number is None else cell.number
                quotes = " … ".join(each.quote for each in cell.quotes) or cell.quote
                rows[-1] += [cell.value if number is None else number, quotes, cell.page, cell.verified, cell.note]
                rows[-1].append(YOURS if cell.by == "user" else cell.verdict if cell.quote or cell.reason else None)
        return rows

    def _blocks(self) -> list[Block]:
        rows = [[[Span(name)] for name in ["Paper", *self.columns]]]
        rows += (
            [[Span(row.label)], *(_value(row.cells[name], self.kinds[name]) for name in self.columns)]
            for row in self.rows
        )
        quotes = []
        for row in self.rows:
            lines = [
                Block("quote", _evidence(name, cell)) for name, cell in row.cells.items() if cell.quote or cell.note
            ]
            if lines:
                quotes += [Block("paragraph", [Span(row.label, "bold"), Span(f" ({row.key}) {row.title}")]), *lines]
        return [Block("table", rows=rows), *([block("heading", "Quotes"), *quotes] if quotes else [])]


FORMATS: dict[str, Callable[[Table], bytes]] = {
    "csv": lambda table: as_csv(table._flat(numbers=False)),
    "md": lambda table: f"{table.markdown()}\n".encode(),
    "xlsx": lambda table: as_excel(table._flat(numbers=True)),
}


def table_format(path: Path) -> str:
    if (found := format_of(path, FORMATS)) is None:
        raise InputError(f"Can't tell how to write a table to {path}. End its name with .csv, .md or .xlsx.")
    return found


def doubt(cell: Cell) -> str | None:
    """A word to show beside a value that can't be taken as it stands."""
    if cell.value is None or cell.by == "user":
        return None
    if cell.value == NOT_STATED:
        return "see note" if cell.note else None
    if cell.figure:
        return FROM_A_FIGURE
    return "unverified" if not cell.verified else None if cell.verdict == "supported" else cell.verdict


def _value(cell: Cell, column: Column) -> Line:
    line = [Span(cell.value or "no answer yet", "italic" if cell.value in (None, NOT_STATED) or cell.removed else "")]
    if (
        cell.number is not None
        and column.unit
        and column.number((cell.value or "").split()[0]) not in (None, cell.number)
    ):
        line.append(Span(f" = {cell.number} {column.unit}"))
    if cell.page:
        line.append(Span(f" (p. {cell.page})"))
    if cell.by == "user":
        return [*line, Span(" "), Span("[by you]" if cell.removed else f"[{YOURS}]", "italic")]
    if word := doubt(cell):
        return [*line, Span(" "), Span(f"[{word}]", "flag" if word != "unchecked" else "italic")]
    return [*line, Span(f" {SIGNS[cell.verdict]}")] if cell.verdict == "supported" else line


def _evidence(column: str, cell: Cell) -> Line:
    quotes = cell.quotes or ([Quoted(cell.quote, cell.page)] if cell.quote else [])
    parts = [f"{column}:", *(f"“{each.quote}”" + f" (p. {each.page})" * bool(each.page) for each in quotes), cell.note]
    return [Span(" ".join(filter(None, parts)))]


def _told(cell: Cell) -> str:
    """A quote that the paper lacks is left out, lest it be cited."""
    if cell.value is None:
        return "no answer yet"
    if cell.by == "user":
        return "removed by the user." if cell.removed else f"{cell.value}. [set by the user; it replaces any other]"
    quotes = "".join(f" Quote{f' (page {each.page})' * bool(each.page)}: {each.quote}" for each in cell.quotes)
    warned = f" [{cell.note}]" if cell.verdict in FAILED and cell.verified else f" [{doubt(cell)}: {cell.note}]"
    return f"{cell.value}.{warned * bool(cell.note)}{quotes}"
