"""The tools that search, list and add to what is remembered."""

import asyncio
from typing import Annotated, Any

from mcp.server.mcpserver import Context
from pydantic import Field

from memoranda.assistant.frontends.mcp import results
from memoranda.assistant.frontends.mcp.calls import Part, Within, explained, progress
from memoranda.memory.memory import Memory


class McpMemoryTools:
    def __init__(self, memory: Memory) -> None:
        self._memory = memory

    async def recall(
        self,
        query: Annotated[str, Field(description='A topic, a time such as "last Tuesday", or both.')],
        context: Context[Any, Any],
        budget: Annotated[int | None, Field(description="The most tokens of stored text to return.", ge=1)] = 2000,
        since: Annotated[str | None, Field(description="The first day to search, as YYYY-MM-DD.")] = None,
        until: Annotated[str | None, Field(description="The last day to search, as YYYY-MM-DD.")] = None,
        within: Within = None,
    ) -> str:
        """Search earlier conversations, notes and documents. Returns their exact words, dated and attributed."""
        async with progress(context):  # the first use downloads the embedder
            with explained():
                hits = await asyncio.to_thread(
                    self._memory.recall,
                    query,
                    budget or 2000,
                    since=since or None,
                    until=until or None,
                    within=within or None,
                )
        return results.recalled(hits)

    async def remember(
        self, text: Annotated[str, Field(description="A note that makes sense on its own.")], context: Context[Any, Any]
    ) -> str:
        """Store a note in long-term memory, word for word."""
        async with progress(context):
            with explained():
                # A model wrote this call, so the note must not pass for the user's own words.
                note = await asyncio.to_thread(self._memory.add, text, "assistant", speaker="mcp")
        return f"Stored as {note.id}."

    def sessions(self, limit: Annotated[int | None, Field(description="How many to list.", ge=1, le=200)] = 20) -> str:
        """List the latest conversations, each with its date, title and summary."""
        with explained():
            return results.sessions(self._memory.sessions(limit=limit or 20))

    def turns(
        self, session: Annotated[str, Field(description="An id from `sessions` or `recall`.")], part: Part = None
    ) -> str:
        """Read one conversation, turn by turn."""
        with explained():
            return results.turns(self._memory.turns(session), part)

    def facts(self, part: Part = None) -> str:
        """List what currently holds: the user's facts, preferences, decisions and questions, and findings."""
        with explained():
            return results.facts(self._memory.facts(), part)
