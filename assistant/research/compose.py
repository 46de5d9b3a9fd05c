"""A draft and its evidence become a report. Without a draft, the findings stand as they are."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import datetime

from memoranda.assistant.research.draft import Comparison, ReportDraft, Section
from memoranda.assistant.research.evidence import Evidence, Origin
from memoranda.assistant.research.marking import Marking
from memoranda.assistant.research.references import references_of
from memoranda.assistant.research.report import Report
from memoranda.assistant.research.stored import Earlier
from memoranda.assistant.writers.blocks import Block, Kind, Span, block, text_of
from memoranda.assistant.writers.prose import blocks_of, line_of
from memoranda.evidence.citation import Citation
from memoranda.memory.library.entry import LibraryEntry
from memoranda.text.clean import shortened
from memoranda.text.words import words

_TITLE_CHARACTERS = 150
_TOPIC_CHARACTERS = 400
_NUMBERING = re.compile(r"^[#\s]*(?:\d{1,2}[.)](?:\d{1,2}\.?)?\s+(?=[A-Z]))?")  # of a heading
_UNSUPPORTED = "No checked quote supports this report."


@dataclass(frozen=True)
class Circumstances:
    topic: str
    title: str  # from the plan
    missing: Sequence[str]
    stopped_by: str | None  # a sentence, if it is unfinished
    resumable: bool
    scope: Sequence[LibraryEntry]  # the documents that it was kept to
    earlier: Earlier | None


def compose(draft: ReportDraft, evidence: Evidence, about: Circumstances) -> tuple[Report, list[Citation]]:
    """The report, and its citations, each with the number of its reference."""
    return _Composer(draft, evidence, about).compose()


class _Composer:
    def __init__(self, draft: ReportDraft, evidence: Evidence, about: Circumstances) -> None:
        self._draft, self._evidence, self._about = draft, evidence, about
        self._marking = Marking(evidence, about.topic)

    def compose(self) -> tuple[Report, list[Citation]]:
        draft, about, marking = self._draft, self._about, self._marking
        title = self._heading("title", next(filter(words, [draft.title, about.title]), about.topic))
        date = f"{datetime.now().astimezone():%Y-%m-%d}"
        byline = Block("paragraph", [Span(f"{date}. Asked: {shortened(about.topic, _TOPIC_CHARACTERS)}", "italic")])
        summary = self._prose(draft.summary)
        changes = self._bullets(draft.changes, [about.earlier.text]) if about.earlier else []
        body = [each for section in draft.sections for each in self._section(section)]
        if not body or not marking.cited:  # what was found must not be lost to a poor draft
            found = (Section(heading=each.question, text=each.answer) for each in self._evidence.findings)
            body += (each for section in found for each in self._section(section))
        disagreements = self._bullets(draft.disagreements)
        counts = [str(len(each)) for each in (self._evidence.origins, marking.cited, about.scope)]  # "only 2 papers"
        limits = [
            *self._bullets(draft.limits, [about.topic, *counts]),
            *(block("bullet", text) for text in self._limits()),
        ]
        quotes = [quote for quotes in marking.cited.values() for quote in quotes]
        citations = [replace(quote.citation, marker=str(marking.number(quote.origin))) for quote in quotes]
        cited, references = references_of(citations)
        blocks = [
            title,
            byline,
            *(self._unfinished() or ([] if cited else [block("note", _UNSUPPORTED)])),
            *_under("Summary", summary),
            *self._since_earlier(changes),
            *body,
            *_under("Disagreements", disagreements or self._none("disagreements")),
            *_under("Limits", limits or self._none("limits")),
            *references,
        ]
        gist = " ".join(map(_uncited, summary))
        report = Report(
            text_of(title.spans), gist, not about.stopped_by, [*about.missing], marking.flags, cited, blocks
        )
        return report, citations

    def _none(self, field: str) -> list[Block]:
        """A small model isn't asked, and a weak one may not say."""
        said = "None were noted." if field in self._draft.model_fields_set else "Not assessed."
        return [block("paragraph", said)] if self._draft.summary else []

    def _heading(self, kind: Kind, text: str) -> Block:
        text = _NUMBERING.sub("", text)
        spans = line_of(shortened(text, _TITLE_CHARACTERS) if kind == "title" else text)
        questions = [finding.question for finding in self._evidence.findings]
        return self._marking.block(Block(kind, spans), [self._about.topic, *questions])

    def _prose(self, markdown: str) -> list[Block]:
        return [self._marking.block(each) for each in blocks_of(markdown)]

    def _bullets(self, items: Sequence[str], also: Sequence[str] = ()) -> list[Block]:
        return [self._marking.block(Block("bullet", line_of(item)), also) for item in items if item.strip()]

    def _section(self, section: Section) -> list[Block]:
        body = [*self._prose(section.text), *self._table(section.table)]
        return [self._heading("heading", section.heading.strip() or "Findings"), *body] if body else []

    def _table(self, table: Comparison) -> list[Block]:
        rows: list[Sequence[str | None]] = [table.columns, *table.rows]
        width = max(map(len, rows))
        cells = [[line_of(cell or "") for cell in [*row, *[""] * (width - len(row))]] for row in rows]
        return [self._marking.block(Block("table", rows=cells))] if any(table.rows) else []

    def _unfinished(self) -> list[Block]:
        about = self._about
        if not about.stopped_by:
            return []
        resume = "To resume, run the same research again: what was found is kept."
        advice = resume if about.resumable else "Memory was off, so it can't be resumed."
        missing = [f"Not answered: {question}" for question in about.missing]
        if not self._draft.summary:
            missing.append("The summary and the weighing of the findings.")
        note = Block("note", [Span("This report is unfinished.", "bold"), Span(f" {about.stopped_by} {advice}")])
        return [note, *_under("Missing", [block("bullet", text) for text in missing])]

    def _since_earlier(self, changes: list[Block]) -> list[Block]:
        """The model says what has changed in the findings, and code in the sources."""
        if (earlier := self._about.earlier) is None or not self._evidence.findings:
            return []
        now = self._marking.cited
        new = [origin for origin in now if not any(origin.names & old.names for old in earlier.origins)]
        gone = [old for old in earlier.origins if not any(origin.names & old.names for origin in now)]
        lines = [block("bullet", "No source is new.")]
        if new:
            named = [span for origin in new for span in (Span(", "), Span(f"{origin.label} "), self._mark(origin))]
            lines = [Block("bullet", [Span("New sources: "), *named[1:], Span(".")])]
        if gone and not self._about.stopped_by:
            lines.append(block("bullet", f"No longer cited: {', '.join(origin.label for origin in gone)}."))
        return _under(f"New or changed since the report of {earlier.date}", [*changes, *lines])

    def _mark(self, origin: Origin) -> Span:
        return Span(f"[{self._marking.number(origin)}]", "citation", self._marking.number(origin))

    def _limits(self) -> Iterator[str]:
        """Those that code knows of."""
        if scope := self._about.scope:
            yield f"It draws on {len(scope)} of the library's documents, and not on the web."
        keys = {origin.key for origin in self._marking.cited}
        if unused := [entry.label or entry.key for entry in scope if entry.key not in keys]:
            yield f"Of those, not cited: {shortened(', '.join(unused), _TOPIC_CHARACTERS)}."
        yield from (
            f"No checked quote answers: {each.question}" for each in self._evidence.findings if not each.citations
        )
        yield from (f"{origin.label} has been retracted." for origin in self._marking.cited if origin.work.retracted)
        if self._marking.flags:
            yield "What is marked “unchecked” is not in the quotes that its sentence cites, nor in a computed result."


def _uncited(block: Block) -> str:
    text = ""
    for span in block.spans:
        text = text.rstrip(", ") if span.style == "citation" else text + span.text
    return text


def _under(heading: str, blocks: list[Block]) -> list[Block]:
    return [block("heading", heading), *blocks] if blocks else []
