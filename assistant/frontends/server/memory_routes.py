"""Reading and erasing memory. None of it calls a chat model."""

import json
from pathlib import PurePosixPath
from typing import Annotated, Literal

from fastapi import APIRouter, Query
from pydantic import ConfigDict, Field

from memoranda.assistant.frontends.server.access import InProject, Now, ProjectMemory, TheAccess
from memoranda.assistant.frontends.server.responses import Download, Json, Text, or_not_found
from memoranda.assistant.frontends.server.state import TheService
from memoranda.assistant.frontends.server.transcript import Transcript, transcript_of
from memoranda.files.file import File
from memoranda.memory.files.store import Files
from memoranda.memory.types import Erasure, Hit, Session, SessionKind

router = APIRouter(tags=["Memory"])


class Forgetting(InProject):
    """Name one of `id`, `session` and `matching`."""

    model_config = ConfigDict(extra="forbid")  # a misspelt `dry_run` must not erase

    id: Text | None = Field(None, description="Of a turn or a fact.")
    session: Text | None = None
    matching: Text | None = Field(None, description="Erase whatever holds this text.")
    only: list[Text] | None = Field(None, description="Erase just these of the `ids` that a dry run gave.")
    dry_run: bool = Field(False, description="Only say what would be erased.")


@router.get("/recall", response_model=list[Hit])
def recall(
    memory: ProjectMemory,
    now: Now,
    within: Annotated[
        list[str], Query(default_factory=list, description="A document's key or tag. It can be repeated.")
    ],
    q: Annotated[str, Query(description="A topic, a time such as `last Tuesday`, or both.")] = "",
    budget: Annotated[int, Query(description="In tokens.", le=1_000_000)] = 2000,
    limit: Annotated[int | None, Query(description="The most hits of a search by topic.")] = None,
    since: Annotated[str | None, Query(description="A date or a time phrase.")] = None,
    until: Annotated[str | None, Query(description="A date or a time phrase.")] = None,
    relevant_only: Annotated[bool, Query(description="Drop hits that have nothing to do with the query.")] = False,
) -> Json:
    """What memory holds, best first. The `Recall-Notes` header has `reading`, `lookback` and `warnings`, as JSON."""
    since, until = since or None, until or None
    hits = memory.recall(
        q, budget, now, since=since, until=until, relevant_only=relevant_only, limit=limit, within=within or None
    )
    notes = {"reading": hits.reading, "lookback": hits.lookback, "warnings": hits.warnings}
    return Json(hits, headers={"Recall-Notes": json.dumps(notes)})


@router.get("/sessions", response_model=list[Session])
def sessions(
    memory: ProjectMemory,
    now: Now,
    during: Annotated[str, Query(description="A time such as `last week`, for its conversations alone.")] = "",
    kind: Literal[SessionKind, "all"] = "chat",
    limit: Annotated[int, Query(ge=1, le=1_000_000)] = 100,
) -> Json:
    """The sessions, latest first."""
    if during:
        return Json(memory.recall(during, now=now).sessions[::-1][:limit])
    return Json(memory.sessions(None if kind == "all" else kind, limit))


@router.get("/sessions/{session:path}", response_model=Transcript)
def transcript(session: str, access: TheAccess, memory: ProjectMemory) -> Json:
    """A session's turns and files, with each answer as safe HTML, and the memories that the answers were shown."""
    runs = [run for run in access.runs() if (run.memory.project, run.session) == (memory.project, session)]
    with or_not_found():
        return Json(transcript_of(memory, session, runs))


@router.get("/files", response_model=list[File])
def files(memory: ProjectMemory, session: Annotated[str | None, Query(description="Only its own.")] = None) -> Json:
    """What runs have written, latest first."""
    return Json(Files(memory).entries(session))


@router.get("/files/content", response_class=Download)
def file_content(
    memory: ProjectMemory,
    session: str,
    name: str,
    version: Annotated[int | None, Query(ge=1, description="As in an answer's `files`. Default: the current.")] = None,
) -> Download:
    """One of a session's files. It is read from the record, so no name can lead anywhere on the server's disk."""
    with or_not_found():
        return Download(Files(memory).read(session, name, version), PurePosixPath(name).name)


@router.post("/forget", response_model=Erasure)
def forget(body: Forgetting, access: TheAccess, service: TheService) -> Json:
    """Erase for good, and say what was erased."""
    memory = access.memory(body)
    erasure = memory.forget(body.id, session=body.session, matching=body.matching, only=body.only, dry_run=body.dry_run)
    if erasure and not body.dry_run:
        service.chats.close(memory.project)  # their variables may hold it too
    return Json(erasure)
