"""Stored reports: listed, opened, exported in a citation style and revised."""

from collections.abc import Generator
from dataclasses import dataclass
from typing import Annotated, Literal

from fastapi import APIRouter, HTTPException, Query

from memoranda.assistant.assistant import Assistant
from memoranda.assistant.events import Event
from memoranda.assistant.frontends.hosting.chat_job import ChatJob
from memoranda.assistant.frontends.server.access import InProject, ProjectMemory, TheAccess
from memoranda.assistant.frontends.server.event_stream import EventStream
from memoranda.assistant.frontends.server.responses import Download, Json, Text, Version, or_not_found
from memoranda.assistant.frontends.server.shown_report import ShownReport, shown_report
from memoranda.assistant.frontends.server.state import TheService
from memoranda.assistant.research.changes import Change
from memoranda.assistant.research.report import Report, check_style, report_of
from memoranda.assistant.research.stored import (
    ReportInfo,
    open_report,
    report_changes,
    report_versions,
    reports,
    stored_report,
)
from memoranda.memory.journal import Journal
from memoranda.memory.types import Session

router = APIRouter(tags=["Reports"])

Format = Literal["md", "html", "docx", "tex", "bib"]
Style = Annotated[str | None, Query(description="A CSL style's name, such as `vancouver`. The default is APA.")]


class Revision(InProject):
    instruction: Text


@dataclass(frozen=True)
class OpenedReport(ShownReport):
    session: str
    versions: list[int]
    changes: list[Change]  # since the version before


@router.get("/reports", response_model=list[Session])
def sessions(memory: ProjectMemory) -> Json:
    """The sessions that hold a research, latest first."""
    researched = {turn.session for turn in Journal(memory).turns_with("research")}
    return Json([session for session in memory.sessions() if session.id in researched])


@router.get("/reports/all", response_model=list[ReportInfo])
def listed(memory: ProjectMemory) -> Json:
    """The reports, latest first."""
    return Json(reports(memory))


@router.get("/reports/{report}", response_model=OpenedReport)
def opened(report: str, memory: ProjectMemory, version: Version = None) -> Json:
    """A report with its verdicts, where it is out of date, and what this version changed."""
    with or_not_found():
        versions, shown = report_versions(memory, report), shown_report(open_report(memory, report, version))
    session, numbers = versions[-1].turn.session, [each.number for each in versions]
    changes = report_changes(memory, report, version)
    return Json(OpenedReport(**vars(shown), session=session, versions=numbers, changes=changes))


@router.get("/reports/{report}/file", response_class=Download)
def file(
    report: str, memory: ProjectMemory, version: Version = None, format: Format = "md", style: Style = None
) -> Download:
    """A report as a file, or its references as BibTeX."""
    with or_not_found():
        written = open_report(memory, report, version)
    return _download(written, format, style)


@router.get("/report", response_class=Download)
def file_of_session(memory: ProjectMemory, session: str, format: Format = "md", style: Style = None) -> Download:
    """The same, of a session's last report."""
    with or_not_found():
        written = stored_report(memory, session)
    if written is None:
        raise HTTPException(404, "That session has no report.")
    return _download(written, format, style)


@router.post("/reports/{report}/revise", response_class=EventStream)
def revise(report: str, body: Revision, access: TheAccess, service: TheService) -> EventStream:
    """Write a report's next version, as events. One that fails or is stopped leaves the last version whole."""
    memory = access.memory(body)
    with or_not_found():
        session = report_versions(memory, report)[-1].turn.session

    def task(assistant: Assistant, run: ChatJob) -> Generator[Event, None, None]:
        return assistant.revise(report, body.instruction, stop=run.stop)

    return EventStream(service.chats.start(memory, session, task, attended=True))


def _download(report: Report, format: str, style: str | None) -> Download:
    check_style(style, files=False)  # a client must not name a file of this machine
    return Download(report_of(report, style).as_bytes(format), f"report.{format}")
