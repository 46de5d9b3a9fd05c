"""A draft and its evidence become a report. Without a draft, the findings stand as they are."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime

from memoranda.assistant.research.assembly import SUMMARY, assembled, cited_places
from memoranda.assistant.research.draft import Comparison, ReportDraft, Section
from memoranda.assistant.research.evidence import Earlier, Evidence, Origin
from memoranda.assistant.research.manuscript import Manuscript
from memoranda.assistant.research.marking import Marking
from memoranda.assistant.writers.blocks import Block, Kind, Span, block
from memoranda.assistant.writers.prose import blocks_of, line_of
from memoranda.evidence.claim import Claim
from memoranda.memory.library.entry import LibraryEntry
from memoranda.text.clean import shortened
from memoranda.text.words import words

DISAGREEMENTS, LIMITS, CHANGES = "Disagreements", "Limits", "New or changed since the report of"
UNSUPPORTED = "No checked quote supports this report."
# The limits that code writes, and writes again for each version.
OWN_LIMIT = re.compile(
    r"It draws on \d+ of the library's|Of those, not cited: |.* has been retracted\.$|Sentences that failed their check"
    r"|No judge could be asked about|What is marked “unchecked” is not"
)

_TITLE_CHARACTERS = 150
_TOPIC_CHARACTERS = 400
_NUMBERING = re.compile(r"^[#\s]*(?:\d{1,2}[.)](?:\d{1,2}\.?)?\s+(?=[A-Z]))?")  # of a heading


@dataclass(frozen=True)
class Circumstances:
    topic: str
    title: str = ""  # from the plan
    missing: Sequence[str] = ()
    stopped_by: str | None = None  # a sentence, if it is unfinished
    resumable: bool = False
    scope: Sequence[LibraryEntry] = ()  # the documents that it was kept to
    earlier: Earlier | None = None


class Composer:
    def __init__(self, marking: Marking, about: Circumstances) -> None:
        self._marking, self._evidence, self._about = marking, marking.evidence, about

    def report(self, draft: ReportDraft) -> Manuscript:
        about, evidence = self._about, self._evidence
        title = self.heading("title", next(filter(words, [draft.title, about.title]), about.topic))
        summary = self.prose(draft.summary)
        changes = self._bullets(draft.changes, [about.earlier.text], must_cite=False) if about.earlier else []
        body = [each for section in draft.sections for each in self.section(section)]
        if not body or not cited_places([*summary, *changes, *body]):  # what was found must not be lost to a poor draft
            found = (Section(heading=each.question, text=each.answer) for each in evidence.findings)
            body += (each for section in found for each in self.section(section))
        disagreements = self._bullets(draft.disagreements)
        cited = origins_in([title, *summary, *changes, *body, *disagreements], evidence)
        limits = self._bullets(draft.limits, self.counts(cited), must_cite=False)
        cited = list(dict.fromkeys([*cited, *origins_in(limits, evidence)]))
        unanswered = (f"No checked quote answers: {each.question}" for each in evidence.findings if not each.citations)
        limits += (block("bullet", text) for text in unanswered)
        limits += self.own_limits(cited, list(self._marking.claims.values()))
        blocks = [
            title,
            byline(about.topic),
            *(self._unfinished(draft) or ([] if cited else [block("note", UNSUPPORTED)])),
            *under(SUMMARY, summary),
            *self._since_earlier(changes, cited),
            *body,
            *under(DISAGREEMENTS, disagreements or _none(draft, "disagreements")),
            *under(LIMITS, limits or _none(draft, "limits")),
        ]
        known = Manuscript(complete=not about.stopped_by, missing=[*about.missing], topic=about.topic)
        return assembled(known, blocks, [quote.citation for quote in evidence.quotes], self._marking.claims)

    def heading(self, kind: Kind, text: str) -> Block:
        text = _NUMBERING.sub("", text)
        spans = line_of(shortened(text, _TITLE_CHARACTERS) if kind == "title" else text)
        questions = [finding.question for finding in self._evidence.findings]
        return self._marking.block(Block(kind, spans), [self._about.topic, *questions])

    def prose(self, markdown: str, also: Sequence[str] = (), *, must_cite: bool = True) -> list[Block]:
        return [self._marking.block(each, also, must_cite=must_cite) for each in blocks_of(markdown)]

    def section(self, section: Section) -> list[Block]:
        body = [*self.prose(section.text), *self.table(section.table)]
        return [self.heading("heading", section.heading.strip() or "Findings"), *body] if body else []

    def table(self, table: Comparison) -> list[Block]:
        rows: list[Sequence[str | None]] = [table.columns, *table.rows]
        width = max(map(len, rows))
        cells = [[line_of(cell or "") for cell in [*row, *[""] * (width - len(row))]] for row in rows]
        return [self._marking.block(Block("table", line_of(table.caption), cells))] if any(table.rows) else []

    def counts(self, cited: Sequence[Origin]) -> list[str]:
        """What its limits may give a number of, as in "only 2 papers"."""
        return [self._about.topic, *(str(len(each)) for each in (self._evidence.origins, cited, self._about.scope))]

    def own_limits(self, cited: Sequence[Origin], claims: Sequence[Claim]) -> list[Block]:
        return [block("bullet", text) for text in self._limits(cited, claims)]

    def _bullets(self, items: Sequence[str], also: Sequence[str] = (), *, must_cite: bool = True) -> list[Block]:
        bullets = (Block("bullet", line_of(item)) for item in items if item.strip())
        return [self._marking.block(each, also, must_cite=must_cite) for each in bullets]

    def _unfinished(self, draft: ReportDraft) -> list[Block]:
        about = self._about
        if not about.stopped_by:
            return []
        resume = "To resume, run the same research again: what was found is kept."
        advice = resume if about.resumable else "Memory was off, so it can't be resumed."
        missing = [f"Not answered: {question}" for question in about.missing]
        if not draft.summary:
            missing.append("The summary and the weighing of the findings.")
        note = Block("note", [Span("This report is unfinished.", "bold"), Span(f" {about.stopped_by} {advice}")])
        return [note, *under("Missing", [block("bullet", text) for text in missing])]

    def _since_earlier(self, changes: list[Block], now: Sequence[Origin]) -> list[Block]:
        """The model says what has changed in the findings, and code in the sources."""
        if (earlier := self._about.earlier) is None or not self._evidence.findings:
            return []
        new = [origin for origin in now if not any(origin.names & old.names for old in earlier.origins)]
        gone = [old for old in earlier.origins if not any(origin.names & old.names for origin in now)]
        lines = [block("bullet", "No source is new.")]
        if new:
            lines = [block("bullet", f"New sources: {', '.join(origin.label for origin in new)}.")]
        if gone and not self._about.stopped_by:
            lines.append(block("bullet", f"No longer cited: {', '.join(origin.label for origin in gone)}."))
        return under(f"{CHANGES} {earlier.date}", [*changes, *lines])

    def _limits(self, cited: Sequence[Origin], claims: Sequence[Claim]) -> Iterator[str]:
        if scope := self._about.scope:
            yield f"It draws on {len(scope)} of the library's documents, and not on the web."
        keys = {origin.key for origin in cited}
        if unused := [entry.label or entry.key for entry in scope if entry.key not in keys]:
            yield f"Of those, not cited: {shortened(', '.join(unused), _TOPIC_CHARACTERS)}."
        yield from (f"{origin.label} has been retracted." for origin in cited if origin.work.retracted)
        if any(claim.failed for claim in claims):
            yield "Sentences that failed their check are marked, each with the reason."
        if any(claim.verdict == "unchecked" and not claim.from_a_figure for claim in claims):
            yield "No judge could be asked about some or all of its claims, so those are unchecked."


def byline(topic: str, version: int = 1) -> Block:
    date, asked = f"{datetime.now().astimezone():%Y-%m-%d}", shortened(topic, _TOPIC_CHARACTERS)
    return Block("paragraph", [Span(f"{date}. {f'Version {version}. ' * (version > 1)}Asked: {asked}", "italic")])


def origins_in(blocks: Sequence[Block], evidence: Evidence) -> list[Origin]:
    return list(dict.fromkeys(evidence.quotes[place].origin for place in cited_places(blocks)))


def under(heading: str, blocks: list[Block]) -> list[Block]:
    return [block("heading", heading), *blocks] if blocks else []


def _none(draft: ReportDraft, field: str) -> list[Block]:
    """A small model isn't asked, and a weak one may not say."""
    said = "None were noted." if field in draft.model_fields_set else "Not assessed."
    return [block("paragraph", said)] if draft.summary else []
