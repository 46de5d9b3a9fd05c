"""The tools that put the assistant to work, and those that open its tables and reports."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any, Literal, cast

from mcp.server.mcpserver import Context
from pydantic import Field

from memoranda.assistant.frontends.hosting.chat_job import ChatJob
from memoranda.assistant.frontends.hosting.chats import Chats, Task
from memoranda.assistant.frontends.mcp import results
from memoranda.assistant.frontends.mcp.calls import Part, Within, explained, followed
from memoranda.assistant.frontends.saving import OutputFiles
from memoranda.assistant.research import stored as stored_reports
from memoranda.assistant.research.events import ResearchResult
from memoranda.assistant.research.report import check_style
from memoranda.assistant.tables import stored as stored_tables
from memoranda.assistant.tables.tabulate import TableResult
from memoranda.files.file import checked_name
from memoranda.memory.memory import Memory

_SaveAs = Annotated[str | None, Field(description="A file's name, to keep the result among the session's files.")]
_Id = Annotated[str | None, Field(description="Leave it out to list them.")]
_Version = Annotated[int | None, Field(description="An earlier version. The default is the last.", ge=1)]
_Style = Annotated[str | None, Field(description='The name of a citation style, such as "vancouver".')]


class McpReviewTools:
    def __init__(self, memory: Memory, chats: Chats) -> None:
        self._memory, self._chats = memory, chats

    async def ask(
        self,
        question: str,
        context: Context[Any, Any],
        session: Annotated[str | None, Field(description="A session to continue. The default is a new one.")] = None,
        within: Within = None,
    ) -> str:
        """Have the research assistant answer from memory, the web and code, with its quotes checked."""
        with explained():
            run = self._chats.send(self._memory, session, question, within=within or None)
            return results.report(*await followed(run, context))

    async def tabulate(
        self,
        columns: Annotated[list[str], Field(description='What to find in each paper, such as "sample size".')],
        within: Annotated[list[str], Field(description="Keys or tags of the papers.")],
        context: Context[Any, Any],
        save_as: _SaveAs = None,
        part: Part = None,
        title: str | None = None,
        tag: Annotated[str | None, Field(description="For the papers that pass each yes/no column.")] = None,
    ) -> str:
        """A row for each paper, with a checked quote for each cell. It calls a model for each paper not asked before.

        A column may end with its kind: "dose (number: mg)", "randomised (yes/no)", "design (choice: trial | cohort)".
        It saves as .csv, .xlsx or .md.
        """
        with explained():
            outputs = OutputFiles.of_table(Path(checked_name(save_as)) if save_as else None)
            options: dict[str, Any] = {"title": title or None, "tag": tag or None}
            run = self._start(lambda assistant, run: assistant.stream_table(columns, within, stop=run.stop, **options))
            result = cast(TableResult, (await followed(run, context))[0])
            saved = outputs.keep(result.table, self._memory, result.session)
            return results.table(replace(result, files=saved), [], part)

    async def research(
        self,
        topic: str,
        context: Context[Any, Any],
        depth: Annotated[
            Literal["quick", "standard", "deep"] | None, Field(description="At most 10, 44 or 89 model calls.")
        ] = "quick",
        within: Within = None,
        save_as: _SaveAs = None,
        style: _Style = None,
    ) -> str:
        """Write a report with checked quotes, or resume one. It saves as .md, .html, .docx, .tex or .bib."""
        options: dict[str, Any] = {"depth": depth or "quick", "within": within or None, "style": style or None}
        return await self._written(
            lambda assistant, run: assistant.research(topic, stop=run.stop, **options), save_as, style, context
        )

    def tables(self, id: _Id = None, version: _Version = None, save_as: _SaveAs = None, part: Part = None) -> str:
        """List the stored tables, or open one, with the user's corrections. No model is called."""
        with explained():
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
        part: Part = None,
    ) -> str:
        """List the stored reports, or open one. It says where it is out of date. No model is called."""
        with explained():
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
        within: Within = None,
        part: Part = None,
    ) -> str:
        """A verdict on each claim of a text, with the quote and page from the user's library."""
        with explained():
            run = self._start(lambda assistant, run: assistant.stream_check(text, within or None, stop=run.stop))
            return results.verdicts((await followed(run, context))[0], part)

    async def revisit(self, context: Context[Any, Any]) -> str:
        """Weigh the papers added since the last time against the stored findings: which they contradict or support."""
        with explained():
            run = self._start(lambda assistant, run: assistant.stream_revisit(stop=run.stop))
            return results.verdicts((await followed(run, context))[0], None)

    async def _written(self, task: Task, save_as: str | None, style: str | None, context: Context[Any, Any]) -> str:
        with explained():
            check_style(style or None, files=False)
            outputs = OutputFiles.of_report(Path(checked_name(save_as)) if save_as else None)
            result = cast(ResearchResult, (await followed(self._start(task), context))[0])
            saved = outputs.keep(result.report, self._memory, result.session)
            notes = [outputs.advice] if outputs.advice else []
            return results.report(replace(result, files=[*result.files, *saved]), notes)

    def _start(self, task: Task) -> ChatJob:
        return self._chats.start(self._memory, None, task, attended=False)
