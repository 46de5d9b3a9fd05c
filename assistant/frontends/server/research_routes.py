"""Research, and checking a session's sources again."""

from collections.abc import Generator
from typing import Literal

from fastapi import APIRouter, HTTPException
from pydantic import BaseModel, Field, StrictBool

from memoranda.assistant.assistant import Assistant
from memoranda.assistant.citations.recheck import Recheck, recheck
from memoranda.assistant.events import Event
from memoranda.assistant.frontends.hosting.chat_job import ChatJob, Steering
from memoranda.assistant.frontends.hosting.uploads import was_uploaded
from memoranda.assistant.frontends.server.access import InProject, TheAccess
from memoranda.assistant.frontends.server.event_stream import EventStream
from memoranda.assistant.frontends.server.responses import Json, Text, or_not_found
from memoranda.assistant.frontends.server.state import TheService
from memoranda.assistant.research.log import unfinished_session
from memoranda.assistant.research.research import MAX_QUESTIONS

router = APIRouter(tags=["Research"])


class Topic(InProject):
    topic: Text
    depth: Literal["quick", "standard", "deep"] = "standard"
    within: list[Text] = Field([], description="Keys or tags of the only documents to draw on.")
    steer: StrictBool = Field(False, description="Send the plan in a `steering` event, and wait for a reply to it.")
    session_id: Text | None = Field(None, description="An unfinished research on the topic keeps its own session.")


class Questions(BaseModel):
    questions: list[Text] = Field(description=f"Up to {MAX_QUESTIONS} to pursue. An empty list calls the research off.")


class Rechecking(InProject):
    session: Text


@router.post("/research", response_class=EventStream)
def research(body: Topic, access: TheAccess, service: TheService) -> EventStream:
    """Research a topic, or go on with an unfinished research on it, with the events of `/chat/stream`.

    A `notice` has the `plan`, and others the `state` of each `part`. The answer is the report so far, also after a
    stop.
    """
    memory = access.memory(body)
    keys = [entry.key for entry in memory.documents.select(body.within)] if body.within else []

    def task(assistant: Assistant, run: ChatJob) -> Generator[Event, None, None]:
        steer = run.steer if body.steer else None
        return assistant.research(body.topic, depth=body.depth, within=body.within or None, steer=steer, stop=run.stop)

    session = unfinished_session(memory, body.topic, keys) or body.session_id
    return EventStream(service.chats.start(memory, session, task, attended=True))


@router.post("/runs/{run}/plans/{plan}", status_code=204)
async def steer(run: str, plan: str, body: Questions, access: TheAccess) -> None:
    """Accept, amend or refuse the plan that a `steering` event named."""
    steered, questions = access.run(run), [question for question in body.questions if question.strip()]
    if len(questions) > MAX_QUESTIONS:
        raise HTTPException(422, f"A plan can have {MAX_QUESTIONS} sub-questions, and this has {len(questions)}.")
    if not steered.reply(Steering, plan, questions):
        raise HTTPException(404, "No such plan is waiting for a reply.")


@router.post("/recheck", response_model=list[Recheck])
def check_again(body: Rechecking, access: TheAccess) -> Json:
    """Whether a session's sources still hold its quotes, or are retracted. Only the owner's reads local files."""
    memory = access.memory(body)
    with or_not_found():
        memory.session(body.session)
    checks = recheck(memory, body.session, local_files=access.is_owner)
    return Json([check for check in checks if not was_uploaded(check.url)])
