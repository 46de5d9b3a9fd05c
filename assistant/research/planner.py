"""The calls that use no tools: a research's plan, look for gaps and draft, and a revision's plan and draft."""

from collections.abc import Generator, Sequence
from dataclasses import dataclass
from typing import Any

from pydantic import Field

from memoranda.assistant.context.fencing import as_shown, quote, quote_hit
from memoranda.assistant.context.layers import prompt
from memoranda.assistant.decision import TEXT, TEXTS, AnyShape, MistakeError, OfferedQuote, Shape, object_of, read_reply
from memoranda.assistant.dialects.small_model_citations import attribute
from memoranda.assistant.events import Event, Notice
from memoranda.assistant.models.protocol import Message, Request
from memoranda.assistant.research.depth import Depth
from memoranda.assistant.research.draft import ReportDraft, RevisionDraft, RevisionPlan, draft_fields, revision_fields
from memoranda.assistant.research.evidence import Earlier, Evidence, Finding, Quote
from memoranda.assistant.research.outdated import CorrectedWork
from memoranda.assistant.research.sentences import Part, as_source
from memoranda.assistant.run.setup import Setup
from memoranda.assistant.run.spending import Spending
from memoranda.errors import InputError
from memoranda.memory.types import Hit
from memoranda.text.clean import shortened, storable
from memoranda.text.markers import markers_in, without_markers
from memoranda.text.tokens import count_tokens
from memoranda.text.words import words

QUESTION_CHARACTERS = 400

TITLE = "Title"  # as one of the parts that a revision may change

_FEW_QUESTIONS = 3
_KNOWN = 6  # points that memory answers
_LABELS = 40  # tokens around a quoted text
_FAILED = "Sentences of your last draft that failed their check"
_MEND = "Write it again. Make each of these say what its quotes say, or cite the quotes that do support it, or drop it."
_WITHOUT = {
    "plan": "The research goes without the model's plan",
    "gaps": "The research goes without the model's look for gaps",
    "write": "The research goes without the model's draft",
    "revise_plan": "The model's plan of the revision can't be used",
    "revise": "The model's revision can't be used",
}


class KnownPoint(OfferedQuote):
    point: str = ""


class Outline(Shape):
    title: str = ""
    known: list[KnownPoint] = Field(default_factory=list)
    plan: list[str] = Field(default_factory=list)


@dataclass(frozen=True)
class Guidance:
    """What a writer must heed beside the evidence."""

    notes: Sequence[Hit] = ()  # the user's own words
    corrections: Sequence[CorrectedWork] = ()
    doubts: Sequence[str] = ()  # on the version that is revised
    failed: Sequence[str] = ()  # for a second try: each sentence of the first that failed, with the reason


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
        if self._small:  # each question takes it half a minute, and it plans no better for reading passages
            most, hits = min(most, _FEW_QUESTIONS), [hit for hit in hits if not hit.key]
        point = object_of({"point": TEXT, "source": TEXT, "quote": TEXT})
        known = {"type": "array", "items": point, "maxItems": _KNOWN}
        fields: dict[str, Any] = {"title": TEXT} if self._small else {"thought": TEXT, "title": TEXT, "known": known}
        fields = fields | {"plan": TEXTS | {"minItems": 1, "maxItems": most}}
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
        if self._small:  # it would take minutes more
            return []
        most = self._depth.follow_ups
        material = self._shown(evidence, self._room) | {"The most further sub-questions": str(most)}
        fields = {"thought": TEXT, "plan": TEXTS | {"maxItems": most}}
        outline = (yield from self._ask("gaps", material, fields, Outline)) or Outline()
        return [question for question in distinct(outline.plan) if question not in asked][:most]

    def draft(self, evidence: Evidence, missing: Sequence[str], heed: Guidance) -> Generator[Event, None, ReportDraft]:
        earlier = None if self._small else self._earlier
        material = {
            "An earlier report": quote(earlier.text, self._room // 5, date=earlier.date) if earlier else "",
            "Not answered": quote("\n".join(missing), self._room // 10) if missing else "",
        }
        fields, tries = draft_fields(small=self._small, follows=earlier is not None), self._depth.drafts
        material = self._to_write_from(material, evidence, heed)
        draft = yield from self._ask("write", material, fields, ReportDraft, 1 if heed.failed else tries)
        if draft and self._small and not markers_in(draft.summary):  # it leaves them out, whatever it is told
            found = [(markers_in(answer := evidence.legible(each.answer)), answer) for each in evidence.findings]
            texts = [(markers[0], without_markers(answer)) for markers, answer in found if len(set(markers)) == 1]
            texts += ((each.citation.marker, each.citation.quote) for each in evidence.quotes)
            draft.summary = attribute(draft.summary, "", texts)[0]
        return draft or ReportDraft()

    def revision_plan(
        self, parts: Sequence[Part], instruction: str, news: dict[str, Sequence[str]]
    ) -> Generator[Event, None, RevisionPlan | None]:
        most, names = self._depth.questions, [TITLE, *(part.name for part in parts[1:])]
        change = {"type": "array", "items": TEXT | {"enum": list(dict.fromkeys(names))}}
        material = {"The report": _fitted([_section(part, cited=False) for part in parts], self._room // 2)}
        material |= {name: quote("\n".join(lines), self._room // 8) for name, lines in news.items() if lines}
        material |= {"The most questions": str(most), "The user's instruction": instruction}
        fields = {"thought": TEXT, "change": change, "plan": TEXTS | {"maxItems": most}}
        if plan := (yield from self._ask("revise_plan", material, fields, RevisionPlan, 2)):
            plan.plan = distinct(plan.plan)[:most]
        return plan

    def revision(
        self, parts: Sequence[Part], open: Sequence[str], instruction: str, evidence: Evidence, heed: Guidance
    ) -> Generator[Event, None, RevisionDraft | None]:
        """`open` names the parts that may change. Each is shown whole, or what was cut off would be lost."""
        to_change = [_section(part) for part in parts if (part.name or TITLE) in open]
        whole = "\n".join(quote(text, **labels) for text, labels in to_change)
        if count_tokens(whole) > self._room // 2:
            raise InputError("That much of the report doesn't fit the model's context. Revise a section at a time.")
        staying = [_section(part, cited=False) for part in parts if (part.name or TITLE) not in open]
        material = {"Sections that stay": _fitted(staying, self._room // 6), "Sections that you may change": whole}
        material["Its sentences that failed their check"] = (
            quote("\n".join(heed.doubts), self._room // 10) if heed.doubts else ""
        )
        material = self._to_write_from(material | {"The user's instruction": instruction}, evidence, heed)
        fields = revision_fields(small=self._small, title=TITLE in open)
        return (yield from self._ask("revise", material, fields, RevisionDraft, 1 if heed.failed else 2))

    def _to_write_from(self, material: dict[str, str], evidence: Evidence, heed: Guidance) -> dict[str, str]:
        notes = [
            (
                as_shown(hit.text, hit.role),
                {"date": self._asker.day(hit.at), "caveat": hit.caveat, "on": hit.label, "page": hit.page},
            )
            for hit in heed.notes
        ]
        corrected: list[tuple[str, dict[str, Any]]] = [
            (f"The user's correction: {each.said}. Give no other value for it.", {}) for each in heed.corrections
        ]
        own = {"The user's own notes, decisions and corrections": _fitted([*corrected, *notes], self._room // 6)}
        failed = {_FAILED: f"{quote(chr(10).join(heed.failed), self._room // 6)}\n{_MEND}" if heed.failed else ""}
        left = self._room - sum(map(count_tokens, (own | material | failed).values()))
        return own | self._shown(evidence, left) | material | failed

    def _ask(
        self, stage: str, material: dict[str, str], fields: dict[str, Any], shape: type[AnyShape], tries: int = 1
    ) -> Generator[Event, None, AnyShape | None]:
        yield from [Notice("The sentences that failed go back to the model.")] * bool(material.get(_FAILED))
        sections = [f"# {heading}\n{text}" for heading, text in (material | {"Topic": self._topic}).items() if text]
        system = prompt(f"research_{stage}" + "_small" * (self._small and stage in ("plan", "write")))
        for left in reversed(range(tries)):
            request = Request(system, [Message("user", "\n\n".join(sections))], object_of(fields))
            try:
                return read_reply((yield from self._spending.request(request)), shape)
            except MistakeError as mistake:
                sections.append(f"Your last reply couldn't be used, since {mistake}.")
                if not left:
                    yield Notice(f"{_WITHOUT[stage]}, since {mistake}.", warning=True)
        return None

    def _shown(self, evidence: Evidence, room: int) -> dict[str, str]:
        """The quotes come first to the room, since nothing else may be cited."""
        quotes = _fitted([_quoted(each) for each in evidence.quotes], room * 3 // 5)
        computed = _fitted([(output, {}) for output in evidence.computed], room // 10)
        findings: list[tuple[str, dict[str, Any]]] = [
            (f"{each.question}\n{evidence.legible(each.answer)}", {}) for each in evidence.findings if each.answer
        ]
        return {
            "Findings": _fitted(findings, room - count_tokens(quotes) - count_tokens(computed)),
            "Checked quotes": quotes or "None.",
            "Computed results": computed,
        }


def distinct(questions: Sequence[str]) -> list[str]:
    return list(filter(words, dict.fromkeys(shortened(storable(each), QUESTION_CHARACTERS) for each in questions)))


def _section(part: Part, *, cited: bool = True) -> tuple[str, dict[str, Any]]:
    return as_source(part.blocks[1:] if part.name else part.blocks[:1], cited=cited), {"heading": part.name or TITLE}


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
