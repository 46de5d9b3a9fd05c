"""Uploads, links and Zotero in, the embedding that follows them, and a project out."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory, TemporaryFile
from typing import Annotated, Literal

from fastapi import APIRouter, Query, Request
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import StreamingResponse
from pydantic import Field, StrictBool
from starlette.background import BackgroundTask

from memoranda.assistant.frontends.hosting.jobs import BusyError, Job
from memoranda.assistant.frontends.server.access import InProject, ProjectMemory, TheAccess
from memoranda.assistant.frontends.server.bodies import BYTES, FileName, spool
from memoranda.assistant.frontends.server.event_stream import EventStream
from memoranda.assistant.frontends.server.responses import Download, Json, Text, failure, saved_as
from memoranda.assistant.frontends.server.state import Service, TheService
from memoranda.files.file import UPLOAD_FOLDER
from memoranda.memory.importers import projects_in
from memoranda.memory.types import Receipt

_CHUNK_BYTES = 1 << 20
_ZOTERO = "reach Zotero"

router = APIRouter(tags=["Import and export"])


class Link(InProject):
    address: Text = Field(description="A DOI, an arXiv id or a URL.")
    tags: list[Text] = Field([], description="For its document.")
    embed: StrictBool = Field(True, description="If false, answer as soon as keywords work.")


class Sync(InProject):
    collection: Text | None = Field(None, description="Take new items only from it, and from those inside it.")
    tags: list[Text] = Field([], description="For its documents.")
    embed: StrictBool = Field(True, description="If false, answer as soon as keywords work.")
    again: StrictBool = Field(False, description="Take in an item even if it was once forgotten.")


class Deleted(InProject):
    ids: list[Text] = Field(description="From a receipt's `deleted`.")


@dataclass(frozen=True)
class Dropped:
    dropped: int


@dataclass(frozen=True)
class Progress:
    done: int
    total: int
    type: Literal["progress"] = "progress"


@router.post("/import", response_model=Receipt, openapi_extra=BYTES)
async def import_file(
    request: Request,
    access: TheAccess,
    memory: ProjectMemory,
    service: TheService,
    name: FileName,
    tag: Annotated[list[str], Query(default_factory=list, description="For its documents. It can be repeated.")],
    embed: Annotated[bool, Query(description="If false, answer as soon as keywords work.")] = True,
    again: Annotated[bool, Query(description="Take in a document even if it was once forgotten.")] = False,
    projects: Annotated[
        Literal["apart", "merge", "ask"],
        Query(description="For an export of several projects. `ask` stores nothing, and lists them with status 409."),
    ] = "apart",
) -> Json:
    """Take in a paper, reference file, chat export, history file or zip, sent as the body.

    The same file twice adds nothing. A file replaces an earlier upload of its `name` only if it holds all of that
    one's text. The receipt names what was `merged`, `replaced` or skipped.
    """
    with TemporaryDirectory(prefix=UPLOAD_FOLDER, ignore_cleanup_errors=True) as folder:
        upload = Path(folder, "upload")  # outside the home, and never under a name that the client chose
        await spool(request, upload)
        held = await run_in_threadpool(projects_in, upload, name)
        if len(held) > 1 and projects == "ask":
            return failure(409, f"{name} holds several projects. Say whether they stay apart.", projects=held)
        keep = None if access.is_owner and projects == "apart" else False  # None leaves it to the memory
        if len(held) > 1 and projects == "apart":
            keep = True
        reach = None if access.is_owner else access.asker.projects
        return await _receipt(
            service,
            lambda: memory.import_file(
                upload, name=name, embed=embed, tags=tag, again=again, keep_projects=keep, projects=reach
            ),
        )


@router.post("/import/link", response_model=Receipt)
async def import_link(body: Link, access: TheAccess, service: TheService) -> Json:
    """Take in a web page, or a paper's reference with its open-access PDF."""
    memory = access.memory(body)
    return await _receipt(service, lambda: memory.import_address(body.address, embed=body.embed, tags=body.tags))


@router.get("/import/zotero/collections")
def zotero_collections(access: TheAccess) -> list[str]:
    """Their paths, such as `Thesis/Methods`. Zotero is the owner's, so no other user reaches it."""
    access.must_be_owner(_ZOTERO)
    return access.memory().zotero_collections()


@router.post("/import/zotero", response_model=Receipt)
async def import_zotero(body: Sync, access: TheAccess, service: TheService) -> Json:
    """Take in what is new or changed in Zotero. What was deleted there is listed in `deleted`, and stays."""
    access.must_be_owner(_ZOTERO)
    memory = access.memory(body)
    return await _receipt(
        service, lambda: memory.import_zotero(body.collection, embed=body.embed, tags=body.tags, again=body.again)
    )


@router.post("/import/zotero/drop", response_model=Dropped)
def drop_deleted(body: Deleted, access: TheAccess) -> Json:
    """Drop works, files and notes that were deleted in Zotero."""
    access.must_be_owner(_ZOTERO)
    return Json(Dropped(access.memory(body).drop_deleted(body.ids)))


@router.post("/index", response_class=EventStream)
async def index(memory: ProjectMemory, service: TheService) -> EventStream:
    """Embed whatever has no vector yet. Sends `progress` events, with passages `done` and in `total`, or `failed`."""
    job = Job()

    def report(done: int, total: int) -> None:
        if job.stop.is_set():
            raise BusyError("The server is shutting down. Run `memoranda index` to finish embedding.")
        job.publish(Progress(done, total))

    service.jobs.start(job, lambda: memory.catch_up(report))
    return EventStream(job)


@router.get("/export", response_class=Download)
def export(memory: ProjectMemory) -> StreamingResponse:
    """The project in the history format."""
    copy = TemporaryFile()  # noqa: SIM115  (written whole first, so that a slow client holds no transaction open)
    copy.writelines(f"{line}\n".encode() for line in memory.for_project(memory.project).export())
    copy.seek(0)
    chunks = iter(lambda: copy.read(_CHUNK_BYTES), b"")
    headers = saved_as(f"{memory.project}.jsonl")
    return StreamingResponse(chunks, 200, headers, Download.media_type, BackgroundTask(copy.close))


async def _receipt(service: Service, work: Callable[[], Receipt]) -> Json:
    job = Job()
    service.jobs.start(job, lambda: job.publish(work()))
    return Json(await job.last())
