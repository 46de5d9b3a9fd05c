"""This memory as tools for other assistants, over MCP on standard input and output."""

import sys
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Any

from mcp.server import MCPServer
from mcp.types import ToolAnnotations

from memoranda.assistant.frontends.hosting.chats import Chats
from memoranda.assistant.frontends.hosting.jobs import Jobs
from memoranda.assistant.frontends.mcp.library_tools import McpLibraryTools
from memoranda.assistant.frontends.mcp.memory_tools import McpMemoryTools
from memoranda.assistant.frontends.mcp.review_tools import McpReviewTools
from memoranda.memory.memory import Memory

_INSTRUCTIONS = (
    "The user's long-term memory, shared among their assistants. Call `recall` before you answer anything that may "
    "depend on earlier conversations, and `remember` for what should outlast this one."
)
_READS = ToolAnnotations(read_only_hint=True, open_world_hint=False)
_ADDS = ToolAnnotations(read_only_hint=False, destructive_hint=False, open_world_hint=False)
_RESEARCHES = ToolAnnotations(read_only_hint=False, open_world_hint=True)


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
    remembered, library, review = McpMemoryTools(memory), McpLibraryTools(memory), McpReviewTools(memory, chats)
    server: MCPServer[None] = MCPServer("memoranda", instructions=_INSTRUCTIONS, log_level="WARNING", **options)
    for function, hints in (
        (remembered.recall, _READS),
        (remembered.remember, _ADDS),
        (remembered.sessions, _READS),
        (remembered.turns, _READS),
        (remembered.facts, _READS),
        (library.library, _READS),
        (library.read_document, _READS),
        (library.find_in_library, _READS),
        (library.view_page, _READS),
        (review.ask, _RESEARCHES),
        (review.tabulate, _ADDS),
        (review.research, _RESEARCHES),
        (review.tables, _ADDS),
        (review.reports, _ADDS),
        (review.revise, _RESEARCHES),
        (review.check, _ADDS),
        (review.revisit, _ADDS),
    ):
        server.add_tool(function, annotations=hints, structured_output=False)
    return server


@asynccontextmanager
async def _divert_prints(_: MCPServer[None]) -> AsyncIterator[None]:
    """The SDK guards standard output only while it serves. What a user's tool printed would be flushed after that."""
    sys.stdout = sys.stderr
    yield
