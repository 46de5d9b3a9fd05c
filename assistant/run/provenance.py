"""What a run was shown and what it stored, so that forgetting any of it reaches what the run wrote."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from memoranda.assistant.context.memories import ShownMemories
from memoranda.assistant.context.papers import Papers
from memoranda.assistant.events import Step
from memoranda.assistant.run.conversation import Conversation
from memoranda.documents.read import Page
from memoranda.evidence.citation import Citation
from memoranda.memory.types import Turn
from memoranda.tools.sources.ordering import OrderedSources
from memoranda.tools.sources.registry import SourceText


class Provenance:
    def __init__(self, conversation: Conversation, memories: ShownMemories) -> None:
        self._conversation, self._memories = conversation, memories
        self.turns: list[Turn] = []  # of this conversation, that are in the context
        self.steps: list[Step] = []
        self._stored: dict[str, str | None] = {}  # the id in memory of each URL that was read
        # Not a method: that cycle would keep all that the run read until Python's next full collection.
        self.sources = OrderedSources(
            partial(_keep, conversation, memories.papers, self._stored), memories.papers.key_of
        )

    def details(self, asked: Turn, cited: Sequence[Citation] = ()) -> dict[str, Any]:
        sources = [self.kept(citation) for citation in cited]
        shown = [asked.id, *(turn.id for turn in self.turns), *(hit.id for hit in self._memories.hits)]
        read = [*self._stored.copy().values(), *self._memories.sessions, *self._memories.opened]
        read += (session for source in sources for session in (source.stored, source.work))
        details = {"sources": sources, "uses": [*dict.fromkeys(shown)], "read": [*dict.fromkeys(filter(None, read))]}
        return details | ({"opened": [*dict.fromkeys(self._memories.opened)]} if self._memories.opened else {})

    def kept(self, cited: Citation) -> Citation:
        """With the session that holds its text. A quote from a search snippet or a tool's output is stored too."""
        if cited.stored:
            return cited
        source = self.sources.find(cited.url)
        if source and cited.verified and not source.cited.holds(cited.quote):
            snippets = [Page("\n\n".join(source.snippets))]
            stored = self._conversation.keep_source(source.url, source.title, snippets, source.role)
            return replace(cited, stored=stored)
        return replace(cited, stored=self._stored.get(cited.url))

    def shown(self, asked: Turn) -> list[str]:
        """The ids of all in memory that the run has read."""
        details = self.details(asked)
        return [*details["uses"], *details["read"]]

    def remember(self, asked: Turn, result: str) -> None:
        self._conversation.write(result, "tool", **self.details(asked))

    def progress(self, asked: Turn) -> dict[str, Any]:
        """The steps so far, with all that they may repeat."""
        return {"steps": self.steps, **self.details(asked)} if self.steps or self._stored else {}


def _keep(conversation: Conversation, papers: Papers, stored: dict[str, str | None], source: SourceText) -> None:
    """What the library holds already isn't stored again."""
    if (entry := papers.entry(source.key)) and papers.has_text_of(entry.key, source):
        stored[source.url] = entry.session
    else:
        stored[source.url] = conversation.keep_source(source.url, source.title, source.pages, source.role)
