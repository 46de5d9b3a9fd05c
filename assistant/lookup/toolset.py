"""The tools that read memory."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import Any

from memoranda.assistant.context.memories import ShownMemories
from memoranda.assistant.lookup.library import LibraryReader
from memoranda.assistant.lookup.list_memory import MemoryLists
from memoranda.assistant.lookup.originals import OriginalsReader
from memoranda.assistant.lookup.search_memory import MemorySearch
from memoranda.tools.tool import Tool, tool
from memoranda.tools.toolset import ToolContext, Toolset


@dataclass
class MemoryTools(Toolset):
    """Made for one run, since they number its memories."""

    memories: ShownMemories
    takes_images: bool

    def open(self, run: ToolContext) -> Iterator[Tool]:
        run.sandbox.lend = lambda code: {}  # an earlier run may have had other documents
        if not (memory := self.memories.memory):
            return
        yield _numbering(MemorySearch(self.memories, paged=not run.few).search_memory)
        if run.few:
            return
        if not run.within:
            yield _numbering(MemoryLists(memory, self.memories).list_memory)
        reader = LibraryReader(memory.documents, self.memories, run.sources)
        yield replace(tool(reader.list_library), cites=None, recalls=True)
        yield replace(tool(reader.read_document), cites="sources")
        if self.memories.papers.entries:
            originals = OriginalsReader(memory.documents, self.memories, run.sources, self.takes_images)
            run.sandbox.lend = originals.named_in
            yield replace(tool(reader.find_in_library, timeout=60), cites="sources")
            yield replace(tool(originals.view_page), cites="sources")


def _numbering(function: Callable[..., Any]) -> Tool:
    """The order of its calls matters."""
    return replace(tool(function, side_effects=True), cites=None, recalls=True)
