"""Asking, and steering a run while it goes on."""

from dataclasses import dataclass
from datetime import datetime
from typing import Any

from fastapi import APIRouter, HTTPException, Request
from pydantic import BaseModel, Field, StrictBool

from memoranda.assistant.events import Result
from memoranda.assistant.frontends.hosting.chat_job import Approval, ChatJob, Consent
from memoranda.assistant.frontends.hosting.uploads import Upload
from memoranda.assistant.frontends.server.access import Access, InProject, Now, ProjectMemory, TheAccess
from memoranda.assistant.frontends.server.bodies import BYTES, FileName, spool
from memoranda.assistant.frontends.server.event_stream import EventStream, Render
from memoranda.assistant.frontends.server.responses import Json, Text, failure, status_of
from memoranda.assistant.frontends.server.state import Service, TheService
from memoranda.errors import MemorandaError

router = APIRouter(tags=["Chat"])


class Message(InProject):
    message: Text
    session_id: Text | None = Field(None, description="A session to continue or to create. The default is a new one.")
    attachments: list[Text] = Field([], description="Ids from `/attachments`.")
    within: list[Text] = Field([], description="Keys or tags of the only documents to draw on.")
    retry: StrictBool = Field(False, description="If the session ends with this, unanswered, don't store it again.")


class Verdict(BaseModel):
    allow: StrictBool
    full_python: StrictBool = Field(False, description="Needed too if a call has `runs_in`: it leaves the sandbox.")


@dataclass(frozen=True)
class Attachment:
    id: str
    name: str


@dataclass(frozen=True)
class RunInHand:
    id: str
    project: str
    session: str
    asks: str | None  # "approval" or "steering", while it waits for a reply to that event


@dataclass(frozen=True)
class FunctionCall:
    name: str
    args: dict[str, Any]
    result: str


@dataclass(frozen=True, kw_only=True)
class Reply(Result):
    response: str
    function_calls: list[FunctionCall]
    session_id: str


@router.post("/chat", response_model=Reply)
async def chat(body: Message, access: TheAccess, service: TheService, now: Now) -> Json:
    """Answer a message. Tool calls that need approval are denied."""
    run = _send(body, access, service, now, attended=False)
    try:
        result = await run.result()
    except MemorandaError as error:
        return failure(status_of(error), str(error), session_id=run.session)
    calls = [FunctionCall(step.name, step.args, step.output) for step in result.steps]
    return Json(Reply(**vars(result), response=result.answer, function_calls=calls, session_id=result.session))


@router.post("/chat/stream", response_class=EventStream)
async def chat_stream(
    body: Message, access: TheAccess, service: TheService, now: Now, render: Render = False
) -> EventStream:
    """Answer a message, as server-sent events.

    The first is `started`, with the run's id. Then come `queued`, `recalled`, `notice`, `decided`, `approval`,
    `verdict`, `acting` and `observed`, as they happen. Each `text` has the next piece of the answer, whose citations
    are not checked yet, and `withdrawn` takes back all the text so far. The last is `answered` or `failed`.
    """
    return EventStream(_send(body, access, service, now, attended=True), render)


@router.post("/attachments", response_model=Attachment, openapi_extra=BYTES)
async def attach(request: Request, name: FileName, memory: ProjectMemory, service: TheService) -> Json:
    """Hold a file, sent as the body, for the one message that names its id within an hour."""
    upload = Upload(name)
    try:
        await spool(request, upload.path)
        service.uploads.hold((memory.project, memory.record.user), upload)
    except BaseException:
        upload.close()
        raise
    return Json(Attachment(upload.id, upload.path.name))


@router.get("/runs", response_model=list[RunInHand])
async def runs(access: TheAccess) -> Json:
    """Your own runs that are going on, in any project, and whether each waits for you."""
    own = (run for run in access.runs() if run.user == access.asker.name)
    return Json([RunInHand(run.id, run.memory.project, run.session, run.asks) for run in own])


@router.get("/runs/{run}", response_class=EventStream)
async def follow(run: str, access: TheAccess, render: Render = False) -> EventStream:
    """The events of a run that is still going on, from the first."""
    return EventStream(access.run(run), render)


@router.post("/runs/{run}/stop", status_code=204)
async def stop(run: str, access: TheAccess) -> None:
    """End a run without an answer. The question and the steps so far are kept."""
    access.run(run).stop.set()


@router.post("/runs/{run}/approvals/{approval}", status_code=204)
async def decide(run: str, approval: str, body: Verdict, access: TheAccess) -> None:
    """Allow or deny the tool call that an `approval` event named."""
    if not access.run(run).reply(Approval, approval, Consent(body.allow, body.full_python)):
        raise HTTPException(404, "No such call is waiting for approval.")


def _send(body: Message, access: Access, service: Service, now: datetime | None, attended: bool) -> ChatJob:
    memory = access.memory(body)
    uploads = service.uploads.claim((memory.project, memory.record.user), body.attachments)
    options = {"within": body.within or None, "retry": body.retry, "now": now}
    return service.chats.send(memory, body.session_id, body.message, attended=attended, uploads=uploads, **options)
