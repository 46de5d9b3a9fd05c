"""search_memory."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from memoranda.assistant.context.fencing import hit_text, section_of, short_heading
from memoranda.assistant.context.layers import LABEL_TOKENS, fit_hits, period_lines
from memoranda.assistant.context.memories import ShownMemories
from memoranda.evidence.pager import part_of, position
from memoranda.memory.types import Hit, Hits


@dataclass(frozen=True)
class _Found:
    best: Hits  # the first part: of a look-back, something of every session
    others: list[Hit]
    capped: bool


@dataclass
class MemorySearch:
    memories: ShownMemories
    paged: bool  # a small model gets the first part alone
    _found: dict[tuple[object, ...], _Found] = field(default_factory=dict)  # so that the parts of a search fit together

    def search_memory(
        self, query: str, since: str = "", until: str = "", within: list[str] | None = None, part: int = 1
    ) -> str:
        """Search earlier conversations, notes and documents.

        Args:
            query: A topic, a time such as "last Tuesday", or both. Empty for all that was said in a period.
            since: The first day to search, as YYYY-MM-DD.
            until: The last day to search, as YYYY-MM-DD.
            within: Keys or tags, to search those documents of the library alone.
            part: 2, 3... for more.
        """
        keys = self.memories.papers.allowed(within) if within else None
        asked = query, since, until, *(keys or ())
        if part == 1 or asked not in self._found:
            self._found[asked] = self._search(query, since=since or None, until=until or None, within=keys)
        found, budget = self._found[asked], self.memories.search_budget
        best, total = found.best, len(found.best) + len(found.others)
        lines = [f"Read as: {best.reading}"] if best.reading else []
        if part == 1:
            lines += period_lines(best, budget, self.memories.asker)
            start, shown = 0, [(hit, self._line(hit)) for hit in best]
        else:
            start, shown = part_of(found.others, self._line, budget, part - 1)
            start += len(best)
        if not total:
            return "\n".join([*lines, "Memory holds nothing for that.", *best.warnings])
        if self.paged:
            lines.insert(0, position("passages", start, len(shown), total, part, capped=found.capped))
        return "\n".join([*lines, *(f"[{self.memories.marker(hit)}] {line}" for hit, line in shown), *best.warnings])

    def _search(self, query: str, **options: Any) -> _Found:
        """The best, which may match weakly, and then every other passage that has to do with the query."""
        budget = self.memories.search_budget - LABEL_TOKENS * self.paged
        best = fit_hits(self.memories.recall(query, budget, **options), budget, self.memories.asker)
        if not self.paged:
            return _Found(best, [], capped=False)
        every, capped = self.memories.recall_all(query, **options)
        return _Found(best, _without(every, best), capped)

    def _line(self, hit: Hit) -> str:
        asker = self.memories.asker
        about = [
            asker.date(hit.at) if hit.at or not hit.key else None,
            asker.author(hit),
            f"{hit.label}, key {hit.key}" if hit.key else hit.url,
            hit.page and f"page {hit.page}",
        ]
        about += [section_of(hit), short_heading(hit), hit.caveat and f"caveat: {hit.caveat}"]
        return f"({', '.join(map(str, filter(None, about)))}) {hit_text(hit)}"


def _without(hits: Sequence[Hit], shown: Sequence[Hit]) -> list[Hit]:
    seen = {(hit.id, hit.text) for hit in shown}
    return [hit for hit in hits if (hit.id, hit.text) not in seen]
