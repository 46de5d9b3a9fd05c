"""The end of a research and of a revision alike: the draft is judged, sent back once, and stored."""

from collections.abc import Callable, Generator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from typing import TypeVar

from memoranda.assistant.events import Event, Notice
from memoranda.assistant.research.events import ResearchResult
from memoranda.assistant.research.evidence import Evidence
from memoranda.assistant.research.inquiry import Inquiry
from memoranda.assistant.research.manuscript import Manuscript
from memoranda.assistant.research.marking import Marking, judged
from memoranda.assistant.research.outdated import with_outdated
from memoranda.assistant.research.report import numbered_sources, report_of
from memoranda.assistant.research.sentences import sentences_in
from memoranda.assistant.research.stored import as_details, rulings_of
from memoranda.assistant.run.spending import Spending
from memoranda.errors import ModelError

Draft = TypeVar("Draft")


@dataclass(frozen=True)
class Writing:
    inquiry: Inquiry
    spending: Spending

    def checked(
        self,
        draft: Draft,
        evidence: Evidence,
        compose: Callable[[Draft, Marking], Manuscript],
        again: Callable[[Sequence[str]], Generator[Event, None, Draft | None]],
    ) -> Generator[Event, None, Manuscript]:
        """`again` gets each sentence that failed, with the reason. If its draft cites nothing, the first stays."""
        inquiry, judge = self.inquiry, self.inquiry.setup.judge(self.spending)
        yield Notice("Checking its sentences.")
        written, failed = yield from judged(partial(compose, draft), evidence, inquiry.topic, judge)
        objections = [f"“{evidence.legible(claim.text)}” is {claim.status}." for claim in failed]
        objections += self._outdated(written).outdated
        if objections and inquiry.depth.may_mend(self.spending.usage().requests):
            with suppress(ModelError):
                if second := (yield from again(objections)):
                    mended, _ = yield from judged(partial(compose, second), evidence, inquiry.topic, judge)
                    written = mended if mended.sources or not written.sources else written
        if judge.failure:
            yield Notice(f"Some claims are unchecked, since {judge.failure}.")
        return written

    def store(self, written: Manuscript, chosen: Sequence[str], warnings: Sequence[str]) -> ResearchResult:
        """In one turn, so a version is there whole or not at all. Its own warnings follow those given."""
        inquiry, setup, usage = self.inquiry, self.inquiry.setup, self.spending.usage()
        written = replace(written, within=list(setup.within))
        report = report_of(self._outdated(written))
        warnings = [*warnings, *dict.fromkeys(report.flags), *(f"Out of date. {each}" for each in report.outdated)]
        tags = {tag.casefold() for entry in inquiry.papers for tag in entry.tags}
        details = as_details(written) | {"chosen": [name for name in chosen if name.strip().casefold() in tags]}
        details |= {"warnings": warnings, "usage": usage, "unfinished": not written.complete}
        if files := setup.workspace.written():
            details["files"] = [file.name for file in files]
        inquiry.log.write("report", report_of(written).markdown(), echo=not written.complete, **details)
        known = report.markdown(), setup.conversation.session, list(inquiry.hits), inquiry.steps
        sources = numbered_sources(report)
        return ResearchResult(*known, sources, warnings, usage, files=files, claims=report.claims, report=report)

    def _outdated(self, written: Manuscript) -> Manuscript:
        return with_outdated(written, self.inquiry.corrections, self.inquiry.log.shown)


def trusted_summary(written: Manuscript) -> str:
    """For the session's summary, which later sessions take as known."""
    summary, rulings = written.summary, rulings_of(written)
    for sentence in (each for block in written.blocks for each in sentences_in(block, written.sources)):
        if sentence.key in rulings and rulings[sentence.key].failed and not sentence.claim.about:
            summary = summary.replace(sentence.text, "")
    return " ".join(summary.split()) or "A report whose summary failed its check." * bool(written.summary)
