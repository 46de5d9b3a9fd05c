"""Evidence tables: filled in, listed, opened, corrected and exported."""

from collections.abc import Generator
from dataclasses import dataclass
from typing import Annotated, Literal

from fastapi import APIRouter, Query
from pydantic import Field, StrictBool

from memoranda.assistant.assistant import Assistant
from memoranda.assistant.events import Event
from memoranda.assistant.frontends.hosting.chat_job import ChatJob
from memoranda.assistant.frontends.server.access import InProject, ProjectMemory, TheAccess
from memoranda.assistant.frontends.server.event_stream import EventStream
from memoranda.assistant.frontends.server.library_routes import Within
from memoranda.assistant.frontends.server.responses import Download, Json, Text, Version, or_not_found
from memoranda.assistant.frontends.server.state import TheService
from memoranda.assistant.tables.columns import Column
from memoranda.assistant.tables.stored import TableInfo, open_table, remembered_table, set_cell, tables
from memoranda.assistant.tables.table import Row, Table
from memoranda.memory.memory import Memory
from memoranda.memory.reviews.versions import Layout, versions_of

router = APIRouter(tags=["Tables"])

Columns = Annotated[list[str], Query(default_factory=list, description="It can be repeated. The default is all.")]
Format = Literal["csv", "md", "xlsx"]


class Tabulation(InProject):
    columns: list[Text] = Field(description="One may end in `(number: UNIT)`, `(yes/no)` or `(choice: A | B)`.")
    within: list[Text] = Field(description="Keys or tags of the papers.")
    refresh: StrictBool = Field(False, description="Ask again for the cells that are remembered.")
    title: Text | None = None
    tag: Text | None = Field(None, description="For the papers that have yes in every yes-or-no column.")


class Setting(InProject):
    key: Text
    column: Text
    value: Text


@dataclass(frozen=True)
class OpenedTable:
    id: str
    title: str
    version: int
    versions: list[int]
    within: list[str]  # the keys and tags that it was asked for by
    columns: list[str]
    kinds: dict[str, Column]
    rows: list[Row]


@router.post("/tabulate", response_class=EventStream)
async def tabulate(body: Tabulation, access: TheAccess, service: TheService) -> EventStream:
    """Fill in an evidence table, as events. A `notice` has each finished `row`, and the result has the `table`."""

    def task(assistant: Assistant, run: ChatJob) -> Generator[Event, None, None]:
        return assistant.stream_table(
            body.columns, body.within, refresh=body.refresh, title=body.title, tag=body.tag, stop=run.stop
        )

    return EventStream(service.chats.start(access.memory(body), None, task, attended=True))


@router.get("/tables", response_model=list[TableInfo])
def listed(memory: ProjectMemory) -> Json:
    """The stored tables, latest first."""
    return Json(tables(memory))


@router.get("/tables/{table}", response_model=OpenedTable)
def opened(table: str, memory: ProjectMemory, version: Version = None) -> Json:
    """A stored table. No model is called."""
    return Json(_opened(memory, table, version))


@router.get("/tables/{table}/file", response_class=Download)
def file(table: str, memory: ProjectMemory, version: Version = None, format: Format = "csv") -> Download:
    """The same as a file."""
    with or_not_found():
        stored = open_table(memory, table, version)
    return Download(stored.as_bytes(format), f"table.{format}")


@router.post("/tables/{table}/cells", response_model=OpenedTable)
def correct(table: str, body: Setting, access: TheAccess) -> Json:
    """Give a cell your own value, which holds in every table, in recall and in later reports."""
    memory = access.memory(body)
    with or_not_found():
        open_table(memory, table)
    set_cell(memory, table, body.key, body.column, body.value)
    return Json(_opened(memory, table))


@router.get("/table", response_model=Table)
def remembered(memory: ProjectMemory, within: Within, column: Columns) -> Json:
    """The cells that are remembered, from any table. One that wasn't asked for yet has no `value`."""
    return Json(remembered_table(memory, column, within))


@router.get("/table/file", response_class=Download)
def remembered_file(memory: ProjectMemory, within: Within, column: Columns, format: Format = "csv") -> Download:
    """The same as a file."""
    return Download(remembered_table(memory, column, within).as_bytes(format), f"table.{format}")


def _opened(memory: Memory, id: str, version: int | None = None) -> OpenedTable:
    with or_not_found():
        table = open_table(memory, id, version)
    with memory.record.read() as tx:
        last = (versions := versions_of(tx, "table", id))[-1]
    numbers, within = [each.number for each in versions], Layout.of(last.turn).within
    return OpenedTable(last.id, table.title, table.version, numbers, within, table.columns, table.kinds, table.rows)
