"""A job's events as server-sent events."""

import time
from collections.abc import AsyncIterator
from typing import Annotated, Any

from fastapi import Query
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import StreamingResponse
from fastapi.sse import format_sse_event

from memoranda.assistant.events import Answered, Result, Text, Withdrawn
from memoranda.assistant.frontends.hosting.jobs import Job
from memoranda.assistant.frontends.safe_html import safe_html
from memoranda.assistant.frontends.server.responses import encoded, status_of
from memoranda.assistant.frontends.server.shown_report import shown_report
from memoranda.assistant.research.events import ResearchResult
from memoranda.errors import MemorandaError
from memoranda.text.jsonable import plain

QUIET_SECONDS = 15.0  # then a comment is sent, since a proxy drops a connection that stays silent

_BETWEEN_RENDERINGS = 0.1  # seconds, at least
_RESTS = 10  # and so many times as long as the last one took

Render = Annotated[bool, Query(description="Give some `text` events an `html`: all the text so far, rendered.")]


class EventStream(StreamingResponse):
    """A failure is the last event, since the status has been sent by then."""

    media_type = "text/event-stream"

    def __init__(self, job: Job, render: bool = False, status_code: int = 200) -> None:
        super().__init__(_messages(job, render), status_code, {"X-Accel-Buffering": "no"})  # or nginx holds them back


class _Draft:
    """Rendering all the text again for each piece would cost its length squared."""

    def __init__(self) -> None:
        self._pieces: list[str] = []
        self._due = 0.0

    async def add(self, piece: str) -> dict[str, str]:
        self._pieces.append(piece)
        if (began := time.monotonic()) < self._due:
            return {}
        html = await run_in_threadpool(safe_html, "".join(self._pieces))
        self._due = began + max(_BETWEEN_RENDERINGS, _RESTS * (time.monotonic() - began))
        return {"html": html}


async def _messages(job: Job, render: bool) -> AsyncIterator[bytes]:
    draft = _Draft()
    try:
        async for event in job.follow(QUIET_SECONDS):
            if event is None:
                yield format_sse_event(comment="waiting")
                continue
            message = plain(event)
            if isinstance(event, Text) and render:
                message |= await draft.add(event.text)
            elif isinstance(event, Withdrawn):
                draft = _Draft()
            elif isinstance(event, Answered):
                message |= await run_in_threadpool(_rendered, event.result)
            yield _message(message)
    except MemorandaError as error:
        yield _message({"type": "failed", "status": status_of(error), "detail": str(error)})


def _rendered(result: Result) -> dict[str, Any]:
    if isinstance(result, ResearchResult):
        report = shown_report(result.report)
        return {"html": report.html, "report": report}
    return {"html": safe_html(result.answer, citations=True)}


def _message(event: dict[str, Any]) -> bytes:
    return format_sse_event(event=event["type"], data_str=encoded(event).decode())
