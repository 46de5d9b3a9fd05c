"""Stored tables: listing them, opening one and setting its cells. No model is called."""

import secrets
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import datetime
from typing import NamedTuple

from memoranda.assistant.tables.cells import Cells
from memoranda.assistant.tables.columns import Column, checked_columns, column_among
from memoranda.assistant.tables.screening import checked_tag, screen
from memoranda.assistant.tables.table import NOT_STATED, Table
from memoranda.errors import InputError
from memoranda.memory.journal import Journal
from memoranda.memory.library.entry import LibraryEntry
from memoranda.memory.memory import Memory
from memoranda.memory.record.editions import new_id
from memoranda.memory.reviews.cells import place_correction
from memoranda.memory.reviews.versions import (
    Layout,
    edition_for,
    folded,
    latest_versions,
    numbered,
    title_for,
    versions_of,
)
from memoranda.memory.types import Entry
from memoranda.text.clean import shortened, storable

VALUE_CHARACTERS = 1_000

_TITLE_CHARACTERS = 150


@dataclass(frozen=True)
class TableInfo:
    id: str
    title: str
    version: int
    columns: list[str]
    papers: int
    at: datetime | None
    session: str


class LaidOut(NamedTuple):
    layout: Layout
    id: str
    version: int  # its last; 0 if it has none yet
    is_new: bool  # it differs from that


def tables(memory: Memory) -> list[TableInfo]:
    """The latest first."""
    with memory.record.read() as tx:
        latest = [(each, Layout.of(each.turn)) for each in latest_versions(tx, "table")]
    return [
        TableInfo(each.id, each.title, each.number, layout.columns, len(layout.read), each.turn.at, each.turn.session)
        for each, layout in latest
    ]


def open_table(memory: Memory, id: str, version: int | None = None) -> Table:
    """An earlier version has the model's cells as they were then. The user's corrections show in every version."""
    with memory.record.read() as tx:
        chosen = numbered(versions := versions_of(tx, "table", id), version)
        later: list[str] = []
        if following := [each.turn for each in tx.editions.all("table", chosen.id) if each.version > chosen.number]:
            keys = tx.turns.keys_of([following[0], *(each.turn for each in tx.editions.all("cell"))])
            later = [turn for turn, key in keys.items() if key > keys[following[0]]]
    layout, cells, rows = Layout.of(chosen.turn), Cells(memory, later), {}
    for work in layout.read:
        entry = memory.documents.of_session(work)
        if row := cells.row(entry, layout.columns) if entry else cells.row_of_removed(work, layout.columns):
            rows[row.key] = row
    return Table(layout.columns, list(rows.values()), [], versions[0].id, chosen.title, chosen.number)


def set_cell(memory: Memory, id: str, key: str, column: str, value: str) -> Table:
    """Gives a cell the user's own value, in every table that shows it. Returns this one."""
    table = open_table(memory, id)
    chosen, entry = column_among(table.columns, column), memory.documents.get(key)
    if all(row.key != entry.key for row in table.rows):
        raise InputError(f"The table {table.id} has no row for {entry.key}. `memoranda tables {table.id}` shows it.")
    subject = f"{entry.label or entry.key}, {chosen.name}"
    details = {"table": "correction", "cell": {"work": entry.session, "column": chosen.name}}
    text, journal = f"{subject}: {_checked_value(chosen, value)}", Journal(memory)
    note = journal.append(None, Entry(text, "user", at=datetime.now().astimezone(), details=details, mark=""))
    with memory.record.write() as tx:
        place_correction(tx, note, entry.session, chosen.name, subject)
        layouts = [(each.id, Layout.of(each.turn)) for each in latest_versions(tx, "table")]
    journal.index()
    for other, layout in layouts:
        if layout.tag and chosen.kind == "yes/no" and folded(chosen.name) in map(folded, layout.columns):
            screened = open_table(memory, other)
            screen(memory, replace(screened, rows=[row for row in screened.rows if row.key == entry.key]), layout.tag)
    return open_table(memory, id)


def table_showing(memory: Memory, key: str, column: str) -> Table:
    """The latest that has this cell."""
    known = tables(memory)
    for each in known:
        with suppress(InputError):
            column_among(each.columns, column)
            table = open_table(memory, each.id)
            if any(row.key == key for row in table.rows):
                return table
    columns = ", ".join(dict.fromkeys(repr(name) for each in known for name in each.columns))
    raise InputError(
        f"No table has the column {column!r} for {key}. The tables' columns are {shortened(columns, 600)}."
    )


def remembered_table(memory: Memory, columns: Sequence[str], within: Sequence[str]) -> Table:
    """What memory holds of these papers, from any table. Without columns, all that they have."""
    cells, papers = Cells(memory), selected(memory, within)
    known = {folded(column): column for paper in papers for column in cells.columns(paper)}
    columns = checked_columns(columns) if columns else list(known.values())
    return Table(columns, [cells.row(paper, columns) for paper in papers])


def selected(memory: Memory, within: Sequence[str]) -> list[LibraryEntry]:
    if not within:
        raise InputError("Say which papers the table is of, by key or tag. `memoranda library` lists them.")
    return memory.documents.select(within)


def laid_out(memory: Memory, columns: list[str], within: Sequence[str], title: str | None, tag: str | None) -> LaidOut:
    """The same keys and tags with the same columns, or with more, are the same table, and keep its title and tag."""
    names = [storable(name).strip() for name in ([within] if isinstance(within, str) else within)]
    works = [entry.session for entry in selected(memory, within)]
    layout = Layout(title_for(columns, names), columns, names, works)
    with memory.record.read() as tx:
        id, version, last = edition_for(tx, layout) or (new_id("table", secrets.token_hex(8)), 0, Layout())
    own_title = last.title if version and last.title != title_for(last.columns, last.within) else layout.title
    title = shortened(storable(title or ""), _TITLE_CHARACTERS) or own_title
    layout = replace(layout, title=title, tag=last.tag if tag is None else checked_tag(tag, columns, names))
    same = [*map(folded, columns)] == [*map(folded, last.columns)] and {*works} == {*last.read}
    return LaidOut(layout, id, version, not (same and (folded(title), layout.tag) == (folded(last.title), last.tag)))


def _checked_value(column: Column, value: str) -> str:
    value = " ".join(storable(str(value)).split())
    if not 0 < len(value) <= VALUE_CHARACTERS:
        raise InputError(f"A cell's value takes 1 to {VALUE_CHARACTERS:,} characters. For none, give “{NOT_STATED}”.")
    if folded(value) == NOT_STATED:
        return NOT_STATED
    if (fitted := column.fitted(value)) is None:
        raise InputError(f"The column {column.question!r} takes {column.takes}, or “{NOT_STATED}”, and not {value!r}.")
    return column.with_unit(fitted)
