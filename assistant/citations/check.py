"""Code, not the model, vouches for each citation of an answer."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from memoranda.assistant.context.fencing import as_shown
from memoranda.assistant.context.memories import ShownMemories
from memoranda.assistant.decision import OfferedQuote
from memoranda.assistant.events import Step
from memoranda.documents.reference import cite
from memoranda.evidence.check.claims import Known, check, strange_numbers
from memoranda.evidence.check.quotations import with_quotations
from memoranda.evidence.citation import Citation, standing
from memoranda.evidence.claim import Claim, claims_in
from memoranda.memory.citations.current import address_of, citing
from memoranda.memory.types import Hit, Turn
from memoranda.text.markers import links_in, markers_in, without_code
from memoranda.text.quote_match import contains_quote
from memoranda.text.words import urls_in
from memoranda.tools.sources.registry import Sources, SourceText

_NAMED_PAGE = re.compile(r"\b(?:page|p\.) ?(\d{1,5})\b", re.IGNORECASE)


@dataclass(frozen=True)
class RunEvidence:
    """All that a run has met."""

    sources: Sources
    memories: ShownMemories
    _found: dict[tuple[str, str], Citation] = field(default_factory=dict)

    def cited(self, offered: OfferedQuote) -> Citation:
        named = self.sources.find(str(offered.source))  # by its URL, in place of its number
        citation = self._look_up(str(named.number) if named else offered.marker, offered.quote)
        return citation if citation.stands else self._off_a_picture(citation)

    def quoted(self, answer: str, offered: Sequence[OfferedQuote]) -> list[Citation]:
        """Each citation, and each quotation that the answer puts beside a marker."""
        return with_quotations(answer, list(dict.fromkeys(map(self.cited, offered))), self._look_up)

    def checked(
        self, answer: str, offered: Sequence[OfferedQuote], goal: str, earlier: Sequence[Turn], steps: Sequence[Step]
    ) -> tuple[list[Citation], list[Claim]]:
        """The answer's citations, and each of its sentences that has one."""
        citations = self._citations(answer, offered, goal, earlier, steps)
        known, prose, papers = self._known(goal, earlier, steps), without_code(answer), self.memories.papers
        # To quote a figure's caption is no warrant for a value that only its picture has.
        pictured = {
            source
            for claim in claims_in(prose, citations)
            for source in claim.sources
            if source.key and source.page and source.page in papers.viewed(source.key)
            if papers.text(source.key).cited.has_a_picture(source.page) and strange_numbers(claim, known)
        }
        citations = [replace(each, verified=False, figure=True) if each in pictured else each for each in citations]
        return citations, [check(claim, known) for claim in claims_in(prose, citations) if claim.sources]

    def trust(self, turns: Sequence[Turn], hits: Sequence[Hit]) -> None:
        """The URLs that the user wrote, now or earlier, and those of sources that were read before."""
        for turn in turns:
            self.sources.trust_urls_in(turn.text if turn.role == "user" else " ".join(_cited_urls(turn)))
        for hit in hits:
            self.sources.trust_urls_in(hit.text if hit.role == "user" and not hit.key else hit.url or "")

    def passages(self) -> list[tuple[str, str]]:
        """Each text that the model was shown, with its marker."""
        read = [(str(source.number), text) for source in self.sources for text in (*source.snippets, *source.shown)]
        return read + [(f"M{number}", as_shown(hit.text, hit.role)) for number, hit in enumerate(self.memories.hits, 1)]

    def _look_up(self, marker: str, quote: str) -> Citation:
        if (citation := self._found.get((marker, quote))) is None:
            citation = Citation(marker, quote=quote)
            if hit := self.memories.get(marker):
                citation = self._in_memory(citation, hit)
            elif re.fullmatch(r"\d{1,9}", marker) and (texts := self.sources.all_of(int(marker))):
                citation = self._in_texts(citation, texts)
        if citation.stands:  # one that failed may pass once more has been read
            self._found[marker, quote] = citation
        return citation

    def _in_memory(self, asked: Citation, hit: Hit) -> Citation:
        """A passage of a library document is cited as that document, so the quote may be on another of its pages."""
        papers, held = self.memories.papers, self.memories.checked(asked, hit)
        if hit.role == "user" and hit.key:  # a note on a paper. Only the words that it marks there are the paper's
            marked, entry = hit.text.partition("\n")[0] * (hit.heading == "highlight"), papers.entry(hit.key)
            if not (entry and contains_quote(marked, asked.quote) and papers.text(entry.key).cited.holds(asked.quote)):
                name = f"Your note on {cite(hit.label or hit.title, hit.page)}"
                return replace(held, title=name, label=name, page=None)
        if not (entry := papers.entry(hit.key or papers.key_at(hit.url))):
            return held
        if not hit.key:  # a run read the work's file, perhaps in another version
            return citing(entry, replace(held, url=hit.url or "", stored=hit.session))
        whole = papers.text(entry.key).cited.checked(asked)
        if held.stands and whole.page != held.page:  # the same words are on an earlier page too
            return citing(entry, held)
        return citing(entry, replace(whole, turn=held.turn if held.stands else None) if whole.stands else held)

    def _in_texts(self, asked: Citation, texts: Sequence[SourceText]) -> Citation:
        tried = ((text, text.checked(asked)) for text in texts)
        text, found = next((pair for pair in tried if pair[1].stands), (texts[0], asked))
        papers, work = self.memories.papers, text.reference
        found = replace(found, url=text.url, title=text.title, retracted=getattr(work, "retracted", False))
        if entry := papers.entry(text.key or papers.key_of(text)):
            own = papers.text(entry.key).cited.checked(found) if found.stands else found
            if own.stands or not found.stands:
                return citing(entry, replace(own, url=address_of(entry)))
            # A quote that the library's copy lacks, as from a later version, stays with the text that has it.
            return replace(citing(entry, found), url=text.url, stored=None, version=None)
        if work:
            found = replace(found, reference=work.cited())
        return replace(found, label=work.cite(found.page)) if work and work.authors else found

    def _off_a_picture(self, failed: Citation) -> Citation:
        """Words that aren't in a paper's text may be a reading of a page that the model has looked at."""
        papers = self.memories.papers
        viewed, named = papers.viewed(failed.key), [int(number) for number in _NAMED_PAGE.findall(failed.quote)]
        pages = [page for page in named if page in viewed] if named else viewed[:1] * (len(viewed) == 1)
        if pages and (entry := papers.entry(failed.key)) and papers.text(entry.key).cited.has_a_picture(pages[0]):
            return citing(entry, replace(failed, figure=True, page=pages[0], turn=None))
        return failed

    def _citations(
        self, answer: str, offered: Sequence[OfferedQuote], goal: str, earlier: Sequence[Turn], steps: Sequence[Step]
    ) -> list[Citation]:
        """Each citation, then each marker without one, then each URL that the run never met."""
        # What reached the model from others. What it wrote itself can't vouch for a URL.
        texts = [goal, *(turn.text for turn in earlier if turn.role != "assistant")]
        texts += (url for turn in earlier for url in _cited_urls(turn))
        texts += (f"{hit.url or ''} {hit.text}" for hit in self.memories.hits)
        shown = "\n".join([*texts, *(_without_own_urls(step) for step in steps if step.ok)])
        checked = self.quoted(answer, offered)
        cited = {source.marker for source in checked}
        own = answer
        for source in checked:  # a paper's "[12]" in words quoted from it is none of ours
            own = own.replace(source.quote, " ") if source.verified and "[" in source.quote else own
        checked += [self.cited(OfferedQuote(source=each)) for each in markers_in(own, shown) if each not in cited]
        return checked + [Citation(url=url) for url in links_in(answer) if not self._met(url, shown)]

    def _known(self, goal: str, earlier: Sequence[Turn], steps: Sequence[Step]) -> Known:
        """The user's own numbers, the dates of memories, and what code or another tool worked out."""
        hits, asker = self.memories.hits, self.memories.asker
        texts = [goal, asker.time(), *(turn.text for turn in earlier if turn.role == "user")]
        texts += (asker.date(hit.at, "%Y %m %d, %H:%M") for hit in hits if hit.at)
        computed = [step.output for step in steps if step.ok and step.name == "execute_python_code"]
        works = [entry for hit in hits if (entry := self.memories.papers.entry(hit.key))]
        met = [self.memories.papers.entry(source.key) or source.reference for source in self.sources]
        return Known(texts, computed, [*works, *filter(None, met)], look_up=self._look_up)

    def _met(self, url: str, shown: str) -> bool:
        if self.sources.trusts(url):
            return True
        texts = [shown, *(snippet for source in self.sources if source.web for snippet in source.snippets)]
        texts += (page.text for source in self.sources for page in source.pages)
        whole = re.compile(re.escape(url.partition("#")[0].rstrip("/")) + r"(?!/?[\w%=&-]|\.\w)")
        return any(whole.search(text) for text in texts)


def complaint(source: Citation) -> str:
    """Why `source` is unverified, for the model and the user alike."""
    if not source.marker:
        return f"{source.url} was never met in this run"
    if not source.url:
        return f"[{source.marker}] is not a source that this run met"
    if not source.quote:
        return f"[{source.marker}] has no quote to check"
    return f"[{source.marker}] does not contain “{' '.join(source.quote[:200].split())}”"


def _cited_urls(turn: Turn) -> list[str]:
    return [each.url for each in standing(turn.details.get("sources")) if not each.of_conversation]


def _without_own_urls(step: Step) -> str:
    """A tool can repeat its arguments, as code does when it prints a URL."""
    output = step.output
    for url in urls_in(" ".join(map(str, step.args.values())).replace("'", " ")):
        output = output.replace(url, "")
    return output
