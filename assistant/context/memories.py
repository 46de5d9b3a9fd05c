"""The memories that one run is shown, numbered from M1."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any

from memoranda.assistant.context.fencing import Asker, as_shown, hit_text
from memoranda.assistant.context.layers import fit_hits, with_hits
from memoranda.assistant.context.papers import Papers
from memoranda.documents.document import Page
from memoranda.errors import InputError
from memoranda.evidence.check.quotes import CitedText
from memoranda.evidence.citation import Citation, standing
from memoranda.evidence.claim import Claim, claims_in, failure_caveat, markers_behind, read_claims, without_failed
from memoranda.memory.memory import Memory
from memoranda.memory.types import Hit, Hits, Turn
from memoranda.text.tokens import count_tokens

_TEXT_SHARE = 0.6  # of a budget; the rest goes to dates, authors and tags
_MOST_HITS = 40  # on a topic; more short ones would be mostly labels
_LEFT_OUT = "(A sentence that failed its check is left out.)"
_ALL_HITS, _ALL_TOKENS = 300, 60_000  # the most that the model can page through


class ShownMemories:
    """With no memory it stays empty."""

    def __init__(self, memory: Memory | None, session: str, asker: Asker, within: Sequence[str] = ()) -> None:
        self.memory, self.session, self.asker = memory, session, asker
        self.papers = Papers(memory, within)
        self.hits: list[Hit] = []
        self.sessions: list[str] = []  # whose summaries or titles were shown
        self.opened: list[str] = []  # the sessions of the documents whose files were looked at or lent to code
        self.about: list[str] | None = None  # the keys of the papers under discussion
        self.search_budget = 2_000
        self.folded: set[str] = set()  # turns of this conversation that no longer fit in the context
        self._turns: dict[str, list[CitedText]] = {}  # by id
        self._unjudged: dict[str, list[Claim]] = {}  # by the id of their turn

    def begin(self, query: str, budget: int, *, papers: bool = True) -> Hits:
        """Without `papers`, the library's passages are left for the model to search for."""
        found = self.recall(query, budget, relevant_only=not self.papers.within, about=self.about)
        found = fit_hits(with_hits(found, (hit for hit in found if papers or not hit.key)), budget, self.asker)
        self.hits = list(found)
        return found

    def recall(self, query: str, budget: int, **options: Any) -> Hits:
        found = self._recall(query, max(int(budget * _TEXT_SHARE), 1), limit=_MOST_HITS, **options)
        self.sessions += (session.id for session in found.sessions)
        return found

    def recall_all(self, query: str, **options: Any) -> tuple[list[Hit], bool]:
        """Every passage that has to do with `query`, and whether there were too many to get them all."""
        found = self._recall(query, _ALL_TOKENS, limit=_ALL_HITS, relevant_only=True, **options)
        full = sum(count_tokens(hit.text) for hit in found) > _ALL_TOKENS * 0.9
        return found, full or (len(found) >= _ALL_HITS and not found.lookback)

    def marker(self, hit: Hit) -> str:
        """Numbers `hit`, if it is new."""
        known = [(other.id, other.text) for other in self.hits]
        if (hit.id, hit.text) in known:
            return f"M{known.index((hit.id, hit.text)) + 1}"
        self.hits.append(hit)
        return f"M{len(self.hits)}"

    def get(self, marker: str) -> Hit | None:
        return next((hit for number, hit in enumerate(self.hits, 1) if marker == f"M{number}"), None)

    def checked(self, asked: Citation, hit: Hit) -> Citation:
        """A hit may be one passage of a long turn, and is shown without its old markers."""
        asked = replace(asked, url=f"memory:{hit.id}", title=hit.title, turn=hit.id)
        if self.memory and hit.id not in self._turns:
            with suppress(InputError):  # forgotten meanwhile
                turn = self.memory.turn(hit.id)
                self._turns[hit.id] = _as_read(without_failed(turn.text, turn.details.get("claims")), hit)
                self._unjudged[hit.id] = _unjudged(turn)
        tried = (text.checked(asked) for text in [*self._turns.get(hit.id, ()), *_as_read(hit_text(hit), hit)])
        found = next((found for found in tried if found.stands), replace(asked, page=hit.page))
        return _on_its_sources(found, self._unjudged.get(hit.id, ()))

    def _recall(self, query: str, tokens: int, within: Sequence[str] | None = None, **options: Any) -> Hits:
        if self.memory is None:
            return Hits()
        within = list(within or self.papers.within) or None
        recall = partial(self.memory.recall, query, tokens, self.asker.now, within=within, **options)
        found = recall(current_session=self.session)
        found[:] = map(self._believable, found)
        if found.lookback or within or not self.folded:
            return found
        # Recall leaves out the current session, but what was folded away can be reached in no other way.
        everywhere = recall()
        return with_hits(found, [*(self._believable(hit) for hit in everywhere if hit.id in self.folded), *found])

    def _believable(self, hit: Hit) -> Hit:
        """What failed its check isn't shown again, or a later answer could quote it and be supported."""
        if self.memory and hit.role == "assistant" and hit.caveat:
            with suppress(InputError):  # forgotten meanwhile
                claims = self.memory.turn(hit.id).details.get("claims")
                if (text := without_failed(hit.text, claims, _LEFT_OUT)) != hit.text:
                    return replace(hit, text=text, caveat=hit.caveat.replace(failure_caveat(claims) or "", "") or None)
        return hit


def _unjudged(turn: Turn) -> list[Claim]:
    """The sentences of an answer that cite, and that no judge has read, as in the parts of a research."""
    judged = {claim.text for claim in read_claims(turn.details.get("claims")) if claim.verdict != "unchecked"}
    claims = claims_in(turn.text, cited) if (cited := standing(turn.details.get("sources"))) else []
    return [claim for claim in claims if claim.sources and claim.text not in judged]


def _on_its_sources(quoted: Citation, unjudged: Sequence[Claim]) -> Citation:
    """Such a sentence is no evidence for itself, so the judge reads what it cited in its place."""
    markers = markers_behind(quoted.quote, unjudged)
    cited = dict.fromkeys(each for claim in unjudged for each in claim.sources if each.marker in markers)
    if not cited:
        return quoted
    around = "\n".join(each.around or each.quote for each in cited)
    return replace(quoted, around=around, context=next((each.context for each in cited if each.context), ""))


def _as_read(text: str, hit: Hit) -> list[CitedText]:
    return [CitedText([Page(each, hit.page)]) for each in dict.fromkeys([text, as_shown(text, hit.role)])]
