"""Holding a draft to the library, and the stored findings to new papers."""

from collections.abc import Generator
from contextlib import closing
from dataclasses import dataclass
from pathlib import PurePath
from typing import Literal

from fastapi import APIRouter
from fastapi.concurrency import run_in_threadpool
from pydantic import Field

from memoranda.assistant.assistant import Assistant
from memoranda.assistant.checking.commented import with_verdicts
from memoranda.assistant.checking.draft import read_draft
from memoranda.assistant.events import Event
from memoranda.assistant.frontends.hosting.chat_job import ChatJob
from memoranda.assistant.frontends.server.access import Access, InProject, ProjectMemory, TheAccess
from memoranda.assistant.frontends.server.event_stream import EventStream
from memoranda.assistant.frontends.server.responses import Download, Json, Text
from memoranda.assistant.frontends.server.state import Service, TheService
from memoranda.errors import InputError
from memoranda.evidence.claim import Claim
from memoranda.memory.journal import Journal
from memoranda.memory.memory import Memory

router = APIRouter(tags=["Checking"])


class Checking(InProject):
    """Give either `text` or one attachment."""

    text: Text | None = Field(None, description="Plain text, Markdown or LaTeX.")
    attachments: list[Text] = Field([], description="The id from `/attachments` of a Word, PDF or text file.")
    within: list[Text] = Field([], description="Keys or tags of the only documents to draw on.")


@dataclass(frozen=True)
class Due:
    findings: int
    papers: int  # that have yet to be weighed against them


@dataclass(frozen=True)
class _Draft:
    text: str
    name: str = "Draft"
    file: bytes = b""


@router.post("/check", response_model=list[Claim])
async def check(body: Checking, access: TheAccess, service: TheService) -> Json:
    """A verdict, with its reason and quotes, for each claim of a draft. The draft itself isn't stored."""
    _, run = await _begin(body, access, service)
    return Json((await run.result()).claims)


@router.post("/check/stream", response_class=EventStream)
async def check_stream(body: Checking, access: TheAccess, service: TheService) -> EventStream:
    """The same as events. Each `notice` tells of its progress, and the result has the `claims`."""
    _, run = await _begin(body, access, service)
    return EventStream(run)


@router.post("/check/file", response_class=Download)
async def check_file(
    body: Checking, access: TheAccess, service: TheService, format: Literal["docx", "html"] = "docx"
) -> Download:
    """The draft with a comment on each claim. What was judged before isn't judged again."""
    draft, run = await _begin(body, access, service)
    claims = (await run.result()).claims
    commented = await run_in_threadpool(with_verdicts, draft.text, claims, draft.name, format, draft.file)
    return Download(commented, f"{PurePath(draft.name).stem} (checked).{format}")


@router.get("/revisit", response_model=Due)
def due(memory: ProjectMemory) -> Json:
    """How much there is to revisit."""
    findings, papers = Journal(memory).to_revisit()
    return Json(Due(len(findings), len(papers)))


@router.post("/revisit", response_class=EventStream)
def revisit(memory: ProjectMemory, service: TheService) -> EventStream:
    """Weigh new papers against the findings, as events. The first `notice` counts the calls, and the result lists
    what was `revisited`."""

    def task(assistant: Assistant, run: ChatJob) -> Generator[Event, None, None]:
        return assistant.stream_revisit(stop=run.stop)

    return EventStream(service.chats.start(memory, None, task, attended=False))


async def _begin(body: Checking, access: Access, service: Service) -> tuple[_Draft, ChatJob]:
    memory = access.memory(body)
    draft = await run_in_threadpool(_draft, body, memory, service)

    def task(assistant: Assistant, run: ChatJob) -> Generator[Event, None, None]:
        return assistant.stream_check(draft.text, body.within or None, stop=run.stop)

    return draft, service.chats.start(memory, None, task, attended=False)


def _draft(body: Checking, memory: Memory, service: Service) -> _Draft:
    if len(body.attachments) + (body.text is not None) != 1:
        raise InputError("Give the draft either as `text` or as one attachment.")
    if body.text is not None:
        return _Draft(body.text)
    [upload] = service.uploads.claim((memory.project, memory.record.user), body.attachments)
    with closing(upload):
        data = upload.path.read_bytes()
    return _Draft(read_draft(data, upload.path.name), upload.path.name, data)
