"""A workbook's visible sheets, each as a section of titles and tables."""

import io
import re
import warnings
from collections.abc import Iterable, Iterator
from datetime import timedelta
from itertools import groupby
from typing import Any

from memoranda.documents.blocks import Block, as_markdown
from memoranda.documents.document import Document, Page
from memoranda.documents.office.number_formats import shown
from memoranda.documents.package import Package
from memoranda.documents.tables import check_cells, pipe_table
from memoranda.errors import InputError

Row = dict[int, str]  # its filled cells, by column

_NEVER_CALCULATED = re.compile(rb"</f>(?:<v ?/>|<v></v>)?</c>")
_FIGURE = re.compile(r"\W{0,3}\d[\d\W]*(?:E[-+]\d+)?")
_LAST_ROW = 1_048_576
_MOST_PLACES = 50_000_000  # empty ones too: a row reaches as far as its last cell with a colour or a border

warnings.filterwarnings("ignore", module="openpyxl")  # of features that it would lose if it saved the file


def read_excel(data: bytes) -> Document:
    return Document("", [Page(as_markdown(block for sheet in sheets(data) for block in _sheet(*sheet)))])


def sheets(data: bytes) -> Iterator[tuple[str, Iterator[Row]]]:
    """Each visible sheet's name and rows."""
    return _xlsx_sheets(data, Package(data)) if data.startswith(b"PK") else _xls_sheets(data)


def _xlsx_sheets(data: bytes, package: Package) -> Iterator[tuple[str, Iterator[Row]]]:
    import openpyxl

    def book(values: bool) -> Any:
        return openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=values, keep_links=False)

    # A program that writes a workbook leaves its formulas for Excel to work out. Then the formula is all there is.
    parts = (name for name in package.names if name.startswith("xl/worksheets/") and name.endswith(".xml"))
    lacks_values = any(_NEVER_CALCULATED.search(package.read(name)) for name in parts)
    formulas = book(values=False) if lacks_values else None
    for sheet in book(values=True).worksheets:
        if sheet.sheet_state == "visible":
            yield sheet.title, _rows(sheet, formulas[sheet.title] if formulas else None)


def _xls_sheets(data: bytes) -> Iterator[tuple[str, Iterator[Row]]]:
    import xlrd

    try:
        book = xlrd.open_workbook(file_contents=data, formatting_info=True, ragged_rows=True, logfile=io.StringIO())
    except xlrd.XLRDError as error:
        if "encrypted" in str(error):
            raise InputError("is encrypted. Save a copy without its password.") from error
        raise

    def text(cell: Any) -> str:
        known = book.format_map.get(book.xf_list[cell.xf_index].format_key)
        code, value = (known and known.format_str) or "General", cell.value
        if cell.ctype == xlrd.XL_CELL_DATE and 0 <= value < 2_958_466:  # the year 10000
            value = timedelta(days=value) if "[h" in code else xlrd.xldate_as_datetime(value, book.datemode)
        elif cell.ctype == xlrd.XL_CELL_BOOLEAN:
            value = bool(value)
        elif cell.ctype == xlrd.XL_CELL_ERROR:
            value = xlrd.error_text_from_code.get(value)
        return shown(value, code).strip()

    for sheet in book.sheets():
        if not sheet.visibility:
            rows = (enumerate(map(text, row)) for row in sheet.get_rows())
            yield sheet.name, ({column: cell for column, cell in row if cell} for row in rows)


def _rows(sheet: Any, formulas: Any) -> Iterator[Row]:
    sheet.reset_dimensions()  # the stated ones are often wrong
    if formulas:
        formulas.reset_dimensions()
    written = formulas.iter_rows(values_only=True) if formulas else iter(())
    places = 0
    for number, cells in enumerate(sheet.iter_rows()):
        places += len(cells)
        if number > _LAST_ROW or places > _MOST_PLACES:
            raise InputError("has a sheet whose cells reach too far. Copy its table to a new workbook.")
        texts = {at: shown(cell.value, cell.number_format) for at, cell in enumerate(cells) if cell.value is not None}
        for at, formula in enumerate(next(written, ())):
            if isinstance(formula, str) and at not in texts and cells[at].data_type == "n":
                texts[at] = formula
        yield {at: text.strip() for at, text in texts.items() if text.strip()}


def _sheet(name: str, rows: Iterable[Row]) -> Iterator[Block]:
    parts: list[str | list[Row]] = []
    for filled, run in groupby(rows, bool):
        if filled:
            _add(list(run), parts)
    if parts:
        yield Block(name, heading=1)
    for part in parts:
        if isinstance(part, str):
            yield Block(part)
        else:
            columns = sorted({column for row in part for column in row})
            check_cells(len(columns) * len(part))
            yield Block(pipe_table([[row.get(column, "") for column in columns] for row in part]))


def _add(rows: list[Row], parts: list[str | list[Row]]) -> None:
    """Rows between empty ones. They go on with the table above, unless they bring a header of their own."""
    left = min(map(min, rows))
    titles = next((at for at, row in enumerate(rows) if not _is_title(row, left)), len(rows))
    if titles == len(rows) > 3:  # one column
        titles = 0
    body, above = rows[titles:], parts[-1] if parts else None
    if isinstance(above, list) and body and _goes_on(above, body, titled=titles > 0):
        above += rows
        return
    parts += [" ".join(row[column] for column in sorted(row)) for row in rows[:titles]]
    parts += [body] if body else []


def _is_title(row: Row, left: int) -> bool:
    """Or a remark, such as "Recorded by:" and a name. A lone cell further right may be a heading over columns."""
    return left in row and (len(row) == 1 or (len(row) == 2 and row[left].endswith(":")))


def _goes_on(above: list[Row], rows: list[Row], titled: bool) -> bool:
    if _has_figures(rows[0]):
        return rows[0].keys() <= {column for row in above[:3] + above[-3:] for column in row}
    return not titled and not _has_figures(above[-1]) and rows[0].keys() == above[-1].keys()


def _has_figures(row: Row) -> bool:
    """A header has none, except for years."""
    figures = [cell for cell in row.values() if _FIGURE.fullmatch(cell)]
    return bool(figures) and not (len(figures) > 1 and all(re.fullmatch(r"(19|20)\d\d", cell) for cell in figures))
