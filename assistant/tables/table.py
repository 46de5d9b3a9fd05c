"""An evidence table, and the files that it becomes."""

from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

from memoranda.assistant.writers.blocks import Block, Line, Span, block
from memoranda.assistant.writers.files import format_of, write_whole
from memoranda.assistant.writers.html import as_html
from memoranda.assistant.writers.markdown import as_markdown
from memoranda.assistant.writers.sheets import Value, as_csv, as_excel
from memoranda.errors import InputError
from memoranda.evidence.citation import FROM_A_FIGURE
from memoranda.text.jsonable import plain
from memoranda.text.numbers import plain_number

if TYPE_CHECKING:
    import pandas

NOT_STATED = "not stated"


@dataclass(frozen=True)
class Cell:
    """Verified means that the quote is in the paper, and no more."""

    value: str | None = None  # None until the paper has been asked
    quote: str | None = None
    page: int | None = None
    verified: bool = False
    note: str | None = None  # a reason for doubt
    figure: bool = False  # its quote is words inside a figure, so it isn't verified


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

    @property
    def complete(self) -> bool:
        return all(cell.value is not None for row in self.rows for cell in row.cells.values())

    @property
    def is_empty(self) -> bool:
        return not any(cell.value for row in self.rows for cell in row.cells.values())

    def records(self) -> list[dict[str, Any]]:
        return [plain(row) for row in self.rows]

    def to_pandas(self) -> "pandas.DataFrame":
        """Indexed by key. A column whose values are all plain numbers is numeric, with NaN for "not stated"."""
        try:
            import pandas
        except ImportError:
            raise InputError(
                'A DataFrame needs pandas. In the clone of memoranda, run: pip install ".[data]"'
            ) from None
        head, *rows = self._flat(numbers=True)
        frame = pandas.DataFrame(rows, columns=head).set_index(head[0])
        for column in self.columns:
            if not any(isinstance(value, str) and value != NOT_STATED for value in frame[column]):
                frame[column] = pandas.to_numeric(frame[column], errors="coerce")
        return frame.astype(dict.fromkeys(head[4::5], "Int64"))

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
        """A head, then the rows, with five fields for each cell."""

        def own(name: str) -> str:  # the user's columns keep their names
            return own(f"{name}_") if name in self.columns else name

        head: list[Value] = [own("key"), own("paper")]
        for column in self.columns:
            head += [column, *(own(f"{column}: {part}") for part in ("quote", "page", "verified", "note"))]
        rows = [head]
        for row in self.rows:
            rows.append([row.key, row.label])
            for cell in (row.cells[column] for column in self.columns):
                number = plain_number(cell.value) if numbers and cell.value else None
                rows[-1] += [cell.value if number is None else number, cell.quote, cell.page, cell.verified, cell.note]
        return rows

    def _blocks(self) -> list[Block]:
        rows = [[[Span(name)] for name in ["Paper", *self.columns]]]
        rows += ([[Span(row.label)], *(_value(row.cells[name]) for name in self.columns)] for row in self.rows)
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
    if cell.value is None or not (cell.note or (cell.value != NOT_STATED and not cell.verified)):
        return None
    if cell.figure:
        return FROM_A_FIGURE
    return "see note" if cell.verified or cell.value == NOT_STATED else "unverified"


def _value(cell: Cell) -> Line:
    line = [Span(cell.value or "no answer yet", "italic" if cell.value in (None, NOT_STATED) else "")]
    if cell.page:
        line.append(Span(f" (p. {cell.page})"))
    return [*line, Span(" "), Span(f"[{word}]", "flag")] if (word := doubt(cell)) else line


def _evidence(column: str, cell: Cell) -> Line:
    parts = [f"{column}:", cell.quote and f"“{cell.quote}”", cell.page and f"(p. {cell.page})", cell.note]
    return [Span(" ".join(str(part) for part in parts if part))]


def _told(cell: Cell) -> str:
    """A quote that the paper lacks is left out, lest it be cited."""
    if cell.value is None:
        return "no answer yet"
    page = f" (page {cell.page})" if cell.page else ""
    quote = f" Quote{page}: {cell.quote}" if cell.verified or cell.figure else ""
    return f"{cell.value}.{f' [{doubt(cell)}: {cell.note}]' if cell.note else ''}{quote}"
