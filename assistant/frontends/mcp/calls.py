"""What the tools' calls share: arguments, reports of progress, and errors that reach the client."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator
from contextlib import asynccontextmanager, contextmanager
from itertools import count
from typing import Annotated, Any

from mcp.server.mcpserver import Context
from mcp.server.mcpserver.exceptions import ToolError
from pydantic import Field

from memoranda.assistant.events import Acting, Answered, Notice, Result, Waiting
from memoranda.assistant.frontends.hosting.chat_job import ChatJob
from memoranda.assistant.research.events import Advanced
from memoranda.errors import MemorandaError
from memoranda.text.clean import storable

PROGRESS_SECONDS = 5  # many clients give up on a call after 60 s without a word

# Some clients send null for an argument that they leave out, so each optional one may be None.
Part = Annotated[int | None, Field(description="2, 3... for more of a long result.", ge=1)]
Within = Annotated[list[str] | None, Field(description="Keys or tags of the only library documents to draw on.")]


async def followed(run: ChatJob, context: Context[Any, Any]) -> tuple[Result, list[str]]:
    """Its result, and what it told on the way."""
    notes = []
    async with progress(context) as report:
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
async def progress(context: Context[Any, Any]) -> AsyncIterator[Callable[[str], Awaitable[None]]]:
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
def explained() -> Iterator[None]:
    """The SDK passes on the message of its own error, and of no other."""
    try:
        yield
    except MemorandaError as error:
        raise ToolError(storable(str(error))) from None
