"""The three calls of a research that use no tools: the plan, the look for gaps, and the draft of the report."""

from collections.abc import Generator, Sequence
from typing import Any

from pydantic import Field

from memoranda.assistant.context.fencing import as_shown, quote, quote_hit
from memoranda.assistant.context.layers import prompt
from memoranda.assistant.decision import TEXT, TEXTS, AnyShape, MistakeError, OfferedQuote, Shape, object_of, read_reply
from memoranda.assistant.events import Event, Notice
from memoranda.assistant.models.protocol import Message, Request
from memoranda.assistant.research.depth import Depth
from memoranda.assistant.research.draft import ReportDraft, draft_fields
from memoranda.assistant.research.evidence import Evidence, Finding, Quote
from memoranda.assistant.research.stored import Earlier
from memoranda.assistant.run.setup import Setup
from memoranda.assistant.run.spending import Spending
from memoranda.memory.types import Hit
from memoranda.text.clean import shortened, storable
from memoranda.text.markers import without_markers
from memoranda.text.tokens import count_tokens
from memoranda.text.words import words

QUESTION_CHARACTERS = 400

_KNOWN = 6  # points that memory answers
_LABELS = 40  # tokens around a quoted text


class KnownPoint(OfferedQuote):
    point: str = ""


class Outline(Shape):
    title: str = ""
    known: list[KnownPoint] = Field(default_factory=list)
    plan: list[str] = Field(default_factory=list)


class Planner:
    """A reply that can't be used costs a warning, never the findings."""

    def __init__(self, setup: Setup, spending: Spending, topic: str, depth: Depth, earlier: Earlier | None) -> None:
        self._spending, self._topic, self._depth, self._earlier = spending, topic, depth, earlier
        self._small, self._asker = not setup.profile.long_reports, setup.asker
        self._room = setup.context_tokens - count_tokens(topic) - count_tokens(prompt("research_write")) - 4 * _LABELS

    def plan(
        self, hits: Sequence[Hit], documents: Sequence[str], cells: Sequence[Finding]
    ) -> Generator[Event, None, Outline]:
        most, earlier = self._depth.questions, self._earlier
        point = object_of({"point": TEXT, "source": TEXT, "quote": TEXT})
        known = {} if self._small else {"known": {"type": "array", "items": point, "maxItems": _KNOWN}}
        fields = {"thought": TEXT, "title": TEXT} | known | {"plan": TEXTS | {"minItems": 1, "maxItems": most}}
        material = {
            "What memory holds": "\n".join(quote_hit(hit, number, self._asker) for number, hit in enumerate(hits, 1))
            or "Nothing.",
            "The only documents that may be used": quote("\n".join(documents), self._room // 6) if documents else "",
            "What earlier tables hold": "".join(quote(without_markers(each.answer), self._room // 6) for each in cells),
            "An earlier report": quote(earlier.text, self._room // 8, date=earlier.date) if earlier else "",
            "The most sub-questions": str(most),
        }
        outline = (yield from self._ask("plan", material, fields, Outline)) or Outline()
        outline.plan = distinct(outline.plan)[:most] or [shortened(self._topic, QUESTION_CHARACTERS)]
        return outline

    def gaps(self, evidence: Evidence, asked: Sequence[str]) -> Generator[Event, None, list[str]]:
        most = self._depth.follow_ups
        material = self._shown(evidence, self._room) | {"The most further sub-questions": str(most)}
        fields = {"thought": TEXT, "plan": TEXTS | {"maxItems": most}}
        outline = (yield from self._ask("gaps", material, fields, Outline)) or Outline()
        return [question for question in distinct(outline.plan) if question not in asked][:most]

    def draft(
        self, evidence: Evidence, missing: Sequence[str], notes: Sequence[Hit]
    ) -> Generator[Event, None, ReportDraft]:
        earlier = None if self._small else self._earlier
        material = {
            "An earlier report": quote(earlier.text, self._room // 5, date=earlier.date) if earlier else "",
            "The user's own notes, decisions and corrections": _fitted(
                [
                    (as_shown(hit.text, hit.role), {"date": self._asker.day(hit.at), "caveat": hit.caveat})
                    for hit in notes
                ],
                self._room // 8,
            ),
            "Not answered": quote("\n".join(missing), self._room // 10) if missing else "",
        }
        material |= self._shown(evidence, self._room - sum(map(count_tokens, material.values())))
        fields = draft_fields(small=self._small, follows=earlier is not None)
        return (yield from self._ask("write", material, fields, ReportDraft, self._depth.drafts)) or ReportDraft()

    def _ask(
        self, stage: str, material: dict[str, str], fields: dict[str, Any], shape: type[AnyShape], tries: int = 1
    ) -> Generator[Event, None, AnyShape | None]:
        sections = [f"# {heading}\n{text}" for heading, text in (material | {"Topic": self._topic}).items() if text]
        for left in reversed(range(tries)):
            request = Request(prompt(f"research_{stage}"), [Message("user", "\n\n".join(sections))], object_of(fields))
            try:
                return read_reply((yield from self._spending.request(request)), shape)
            except MistakeError as mistake:
                sections.append(f"Your last reply couldn't be used, since {mistake}.")
                if not left:
                    what = {"plan": "plan", "gaps": "look for gaps", "write": "draft"}[stage]
                    yield Notice(f"The research goes without the model's {what}, since {mistake}.", warning=True)
        return None

    def _shown(self, evidence: Evidence, room: int) -> dict[str, str]:
        """The quotes come first to the room, since nothing else may be cited."""
        quotes = _fitted([_quoted(each) for each in evidence.quotes], room * 3 // 5)
        computed = _fitted([(output, {}) for output in evidence.computed], room // 10)
        findings: list[tuple[str, dict[str, Any]]] = [
            (f"{each.question}\n{evidence.legible(each.answer)}", {}) for each in evidence.findings
        ]
        return {
            "Findings": _fitted(findings, room - count_tokens(quotes) - count_tokens(computed)),
            "Checked quotes": quotes or "None.",
            "Computed results": computed,
        }


def distinct(questions: Sequence[str]) -> list[str]:
    return list(filter(words, dict.fromkeys(shortened(storable(each), QUESTION_CHARACTERS) for each in questions)))


def _quoted(each: Quote) -> tuple[str, dict[str, object]]:
    work = each.origin.work
    source = f"{work.label}: {work.title}" if work.authors else work.title or each.origin.url
    # A paper's own "[12]" would be taken for the number of a quote.
    return without_markers(f"{each.citation.context}\n{each.citation.quote}".strip()), {
        "cite": f"[{each.citation.marker}]",
        "read_from_a_figure": each.citation.figure,
        "source": shortened(source, 90),
        "retracted": work.retracted,
    }


def _fitted(items: Sequence[tuple[str, dict[str, Any]]], room: int) -> str:
    """Each text quoted with its labels. Short ones stay whole, and long ones share what that leaves."""
    sizes = [count_tokens(quote(text, **labels)) for text, labels in items]
    shown = {}
    for place, at in enumerate(sorted(range(len(items)), key=sizes.__getitem__)):
        (text, labels), share = items[at], room // (len(items) - place)
        budget = share - count_tokens(quote("", **labels))
        if sizes[at] <= share or budget >= _LABELS:
            shown[at] = quote(text, None if sizes[at] <= share else budget, **labels)
            room -= min(sizes[at], share)
    return "\n".join(shown[at] for at in sorted(shown))
