"""This memory as tools for other assistants, over MCP on standard input and output."""

import asyncio
import sys
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator
from contextlib import asynccontextmanager, contextmanager
from dataclasses import replace
from itertools import count
from pathlib import Path
from typing import Annotated, Any, Literal, cast

from mcp.server import MCPServer
from mcp.server.mcpserver import Context, Image
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import ToolAnnotations
from pydantic import Field

from memoranda.assistant.events import Acting, Answered, Notice, Result, Waiting
from memoranda.assistant.frontends import mcp_results as results
from memoranda.assistant.frontends.hosting.chat_job import ChatJob
from memoranda.assistant.frontends.hosting.chats import Chats, Task
from memoranda.assistant.frontends.hosting.jobs import Jobs
from memoranda.assistant.frontends.saving import OutputFiles
from memoranda.assistant.lookup.finding import Search
from memoranda.assistant.lookup.originals import check_paged
from memoranda.assistant.research import stored as stored_reports
from memoranda.assistant.research.events import Advanced, ResearchResult
from memoranda.assistant.research.report import check_style
from memoranda.assistant.tables import stored as stored_tables
from memoranda.assistant.tables.tabulate import TableResult
from memoranda.errors import InputError, MemorandaError
from memoranda.files.file import checked_name
from memoranda.memory.memory import Memory
from memoranda.text.clean import storable

PROGRESS_SECONDS = 5  # many clients give up on a call after 60 s without a word

_INSTRUCTIONS = (
    "The user's long-term memory, shared among their assistants. Call `recall` before you answer anything that may "
    "depend on earlier conversations, and `remember` for what should outlast this one."
)
_READS = ToolAnnotations(read_only_hint=True, open_world_hint=False)
_ADDS = ToolAnnotations(read_only_hint=False, destructive_hint=False, open_world_hint=False)
_RESEARCHES = ToolAnnotations(read_only_hint=False, open_world_hint=True)

# Some clients send null for an argument that they leave out, so each optional one may be None.
_Part = Annotated[int | None, Field(description="2, 3... for more of a long result.", ge=1)]
_Within = Annotated[list[str] | None, Field(description="Keys or tags of the only library documents to draw on.")]
_SaveAs = Annotated[str | None, Field(description="A file's name, to keep the result among the session's files.")]
_Id = Annotated[str | None, Field(description="Leave it out to list them.")]
_Version = Annotated[int | None, Field(description="An earlier version. The default is the last.", ge=1)]
_Style = Annotated[str | None, Field(description='The name of a citation style, such as "vancouver".')]


def serve_mcp(memory: Memory) -> None:
    """Serves until the client closes standard input."""
    jobs = Jobs()
    chats = Chats(jobs)
    try:
        mcp_server(memory, chats, lifespan=_divert_prints).run()
    finally:
        jobs.close()
        chats.close()


def mcp_server(memory: Memory, chats: Chats, **options: Any) -> MCPServer[None]:
    tools = _Tools(memory, chats)
    server: MCPServer[None] = MCPServer("memoranda", instructions=_INSTRUCTIONS, log_level="WARNING", **options)
    for function, hints in (
        (tools.recall, _READS),
        (tools.remember, _ADDS),
        (tools.sessions, _READS),
        (tools.turns, _READS),
        (tools.facts, _READS),
        (tools.library, _READS),
        (tools.read_document, _READS),
        (tools.find_in_library, _READS),
        (tools.view_page, _READS),
        (tools.ask, _RESEARCHES),
        (tools.tabulate, _ADDS),
        (tools.research, _RESEARCHES),
        (tools.tables, _ADDS),
        (tools.reports, _ADDS),
        (tools.revise, _RESEARCHES),
        (tools.check, _ADDS),
        (tools.revisit, _ADDS),
    ):
        server.add_tool(function, annotations=hints, structured_output=False)
    return server


@asynccontextmanager
async def _divert_prints(_: MCPServer[None]) -> AsyncIterator[None]:
    """The SDK guards standard output only while it serves. What a user's tool printed would be flushed after that."""
    sys.stdout = sys.stderr
    yield


class _Tools:
    def __init__(self, memory: Memory, chats: Chats) -> None:
        self._memory, self._chats = memory, chats

    async def recall(
        self,
        query: Annotated[str, Field(description='A topic, a time such as "last Tuesday", or both.')],
        context: Context[Any, Any],
        budget: Annotated[int | None, Field(description="The most tokens of stored text to return.", ge=1)] = 2000,
        since: Annotated[str | None, Field(description="The first day to search, as YYYY-MM-DD.")] = None,
        until: Annotated[str | None, Field(description="The last day to search, as YYYY-MM-DD.")] = None,
        within: _Within = None,
    ) -> str:
        """Search earlier conversations, notes and documents. Returns their exact words, dated and attributed."""
        async with _progress(context):  # the first use downloads the embedder
            with _explained():
                hits = await asyncio.to_thread(
                    self._memory.recall,
                    query,
                    budget or 2000,
                    since=since or None,
                    until=until or None,
                    within=within or None,
                )
        return results.recalled(hits)

    async def remember(
        self, text: Annotated[str, Field(description="A note that makes sense on its own.")], context: Context[Any, Any]
    ) -> str:
        """Store a note in long-term memory, word for word."""
        async with _progress(context):
            with _explained():
                # A model wrote this call, so the note must not pass for the user's own words.
                note = await asyncio.to_thread(self._memory.add, text, "assistant", speaker="mcp")
        return f"Stored as {note.id}."

    def sessions(self, limit: Annotated[int | None, Field(description="How many to list.", ge=1, le=200)] = 20) -> str:
        """List the latest conversations, each with its date, title and summary."""
        with _explained():
            return results.sessions(self._memory.sessions(limit=limit or 20))

    def turns(
        self, session: Annotated[str, Field(description="An id from `sessions` or `recall`.")], part: _Part = None
    ) -> str:
        """Read one conversation, turn by turn."""
        with _explained():
            return results.turns(self._memory.turns(session), part)

    def facts(self, part: _Part = None) -> str:
        """List what currently holds: the user's facts, preferences, decisions and questions, and findings."""
        with _explained():
            return results.facts(self._memory.facts(), part)

    def library(
        self,
        query: Annotated[str | None, Field(description="Words of a title, an author, a year or a tag.")] = None,
        part: _Part = None,
    ) -> str:
        """List the papers and other documents in the user's library, as references with their keys."""
        with _explained():
            return results.entries(self._memory.library(query or ""), part)

    def read_document(
        self,
        key: Annotated[str, Field(description="From `library` or `recall`.")],
        pages: Annotated[
            str | int | None, Field(description='Such as "3", "3-4" or "1,5-". The default is all.')
        ] = None,
        part: _Part = None,
    ) -> str:
        """Read a document of the library, in order."""
        with _explained():
            return results.document(self._memory.documents.read(key, None if pages == "" else pages), part)

    def find_in_library(
        self, text: Annotated[str, Field(description="A word or phrase.")], within: _Within = None, part: _Part = None
    ) -> str:
        """Count exact matches in every document of the library, with the sentences. Those with none are named too."""
        with _explained():
            library = self._memory.documents
            return results.found(Search(library, library.select(within) if within else library.entries(), text), part)

    def view_page(self, key: Annotated[str, Field(description="From `library` or `recall`.")], page: int) -> Image:
        """A picture of a page of a library PDF. What you read off it is no quote: say that it is from a figure."""
        from memoranda.documents.pdf.pictures import page_picture

        with _explained():
            check_paged(entry := self._memory.documents.get(key))
            if not (original := self._memory.documents.original(entry.key)):
                raise InputError(f"The library doesn't hold the file of {entry.key}. read_document gives its text.")
            return Image(data=page_picture(original.data, page), format="png")

    async def ask(
        self,
        question: str,
        context: Context[Any, Any],
        session: Annotated[str | None, Field(description="A session to continue. The default is a new one.")] = None,
        within: _Within = None,
    ) -> str:
        """Have the research assistant answer from memory, the web and code, with its quotes checked."""
        with _explained():
            run = self._chats.send(self._memory, session, question, within=within or None)
            return results.report(*await _followed(run, context))

    async def tabulate(
        self,
        columns: Annotated[list[str], Field(description='What to find in each paper, such as "sample size".')],
        within: Annotated[list[str], Field(description="Keys or tags of the papers.")],
        context: Context[Any, Any],
        save_as: _SaveAs = None,
        part: _Part = None,
        title: str | None = None,
        tag: Annotated[str | None, Field(description="For the papers that pass each yes/no column.")] = None,
    ) -> str:
        """A row for each paper, with a checked quote for each cell. It calls a model for each paper not asked before.

        A column may end with its kind: "dose (number: mg)", "randomised (yes/no)", "design (choice: trial | cohort)".
        It saves as .csv, .xlsx or .md.
        """
        with _explained():
            outputs = OutputFiles.of_table(Path(checked_name(save_as)) if save_as else None)
            options: dict[str, Any] = {"title": title or None, "tag": tag or None}
            run = self._start(lambda assistant, run: assistant.stream_table(columns, within, stop=run.stop, **options))
            result = cast(TableResult, (await _followed(run, context))[0])
            saved = outputs.keep(result.table, self._memory, result.session)
            return results.table(replace(result, files=saved), [], part)

    async def research(
        self,
        topic: str,
        context: Context[Any, Any],
        depth: Annotated[
            Literal["quick", "standard", "deep"] | None, Field(description="At most 10, 44 or 89 model calls.")
        ] = "quick",
        within: _Within = None,
        save_as: _SaveAs = None,
        style: _Style = None,
    ) -> str:
        """Write a report with checked quotes, or resume one. It saves as .md, .html, .docx, .tex or .bib."""
        options: dict[str, Any] = {"depth": depth or "quick", "within": within or None, "style": style or None}
        return await self._written(
            lambda assistant, run: assistant.research(topic, stop=run.stop, **options), save_as, style, context
        )

    def tables(self, id: _Id = None, version: _Version = None, save_as: _SaveAs = None, part: _Part = None) -> str:
        """List the stored tables, or open one, with the user's corrections. No model is called."""
        with _explained():
            if not id:
                return results.stored(stored_tables.tables(self._memory), part, "There is no table yet.")
            outputs = OutputFiles.of_table(Path(checked_name(save_as)) if save_as else None)
            table = stored_tables.open_table(self._memory, id, version)
            session = next(each.session for each in stored_tables.tables(self._memory) if each.id == table.id)
            return results.stored_table(table, outputs.keep(table, self._memory, session), part)

    def reports(
        self,
        id: _Id = None,
        version: _Version = None,
        style: _Style = None,
        save_as: _SaveAs = None,
        part: _Part = None,
    ) -> str:
        """List the stored reports, or open one. It says where it is out of date. No model is called."""
        with _explained():
            if not id:
                return results.stored(stored_reports.reports(self._memory), part, "There is no report yet.")
            check_style(style or None, files=False)
            outputs = OutputFiles.of_report(Path(checked_name(save_as)) if save_as else None)
            report = stored_reports.open_report(self._memory, id, version, style or None)
            session = stored_reports.report_versions(self._memory, id)[-1].turn.session
            return results.stored_report(report, outputs.keep(report, self._memory, session), part)

    async def revise(
        self,
        id: Annotated[str, Field(description="From `reports`.")],
        instruction: Annotated[str, Field(description='Such as "shorter" or "add a section on costs".')],
        context: Context[Any, Any],
        save_as: _SaveAs = None,
        style: _Style = None,
    ) -> str:
        """Make a report's next version. Other sections stay word for word, and earlier versions are kept."""
        return await self._written(
            lambda assistant, run: assistant.revise(id, instruction, style=style or None, stop=run.stop),
            save_as,
            style,
            context,
        )

    async def check(
        self,
        text: Annotated[str, Field(description='Prose, which may cite as [@key], \\cite{key} or "(Soler 2014)".')],
        context: Context[Any, Any],
        within: _Within = None,
        part: _Part = None,
    ) -> str:
        """A verdict on each claim of a text, with the quote and page from the user's library."""
        with _explained():
            run = self._start(lambda assistant, run: assistant.stream_check(text, within or None, stop=run.stop))
            return results.verdicts((await _followed(run, context))[0], part)

    async def revisit(self, context: Context[Any, Any]) -> str:
        """Weigh the papers added since the last time against the stored findings: which they contradict or support."""
        with _explained():
            run = self._start(lambda assistant, run: assistant.stream_revisit(stop=run.stop))
            return results.verdicts((await _followed(run, context))[0], None)

    async def _written(self, task: Task, save_as: str | None, style: str | None, context: Context[Any, Any]) -> str:
        with _explained():
            check_style(style or None, files=False)
            outputs = OutputFiles.of_report(Path(checked_name(save_as)) if save_as else None)
            result = cast(ResearchResult, (await _followed(self._start(task), context))[0])
            saved = outputs.keep(result.report, self._memory, result.session)
            notes = [outputs.advice] if outputs.advice else []
            return results.report(replace(result, files=[*result.files, *saved]), notes)

    def _start(self, task: Task) -> ChatJob:
        return self._chats.start(self._memory, None, task, attended=False)


async def _followed(run: ChatJob, context: Context[Any, Any]) -> tuple[Result, list[str]]:
    """Its result, and what it told on the way."""
    notes = []
    async with _progress(context) as report:
        try:
            async for event in run.follow():
                if isinstance(event, Acting):
                    await report(event.name)
                elif isinstance(event, Waiting | Advanced):
                    await report(event.text)
                elif isinstance(event, Notice) and not event.warning:
                    notes.append(event.text)
        finally:
            run.stop.set()  # in case the client cancelled the call
    assert isinstance(event, Answered)
    return event.result, notes


@asynccontextmanager
async def _progress(context: Context[Any, Any]) -> AsyncIterator[Callable[[str], Awaitable[None]]]:
    """Reports at intervals, even while nothing happens. It gives a function that reports a step."""
    steps = count(1)

    async def report(message: str) -> None:
        await context.report_progress(next(steps), message=storable(message))

    async def keep_reporting() -> None:
        while True:
            await asyncio.sleep(PROGRESS_SECONDS)
            await report("Still working")

    reporter = asyncio.create_task(keep_reporting())
    try:
        yield report
    finally:
        reporter.cancel()


@contextmanager
def _explained() -> Iterator[None]:
    """The SDK passes on the message of its own error, and of no other."""
    try:
        yield
    except MemorandaError as error:
        raise ToolError(storable(str(error))) from None
