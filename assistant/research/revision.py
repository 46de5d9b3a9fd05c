"""A report's next version, from an instruction. Code keeps every section that its plan doesn't name, word for word.

The new version is stored at the very end, in one write, so whatever stops it leaves the last one whole.
"""

from collections.abc import Generator, Iterator, Sequence
from dataclasses import replace
from functools import partial

from memoranda.assistant.events import Answered, Event, Notice, noting_warnings
from memoranda.assistant.research.assembly import SUMMARY, assembled, renumbered, ruled
from memoranda.assistant.research.changes import changes
from memoranda.assistant.research.compose import (
    CHANGES,
    DISAGREEMENTS,
    LIMITS,
    OWN_LIMIT,
    UNSUPPORTED,
    Circumstances,
    Composer,
    byline,
    origins_in,
    under,
)
from memoranda.assistant.research.depth import REVISION
from memoranda.assistant.research.draft import RevisionDraft, Rewritten
from memoranda.assistant.research.evidence import Evidence, Finding
from memoranda.assistant.research.inquiry import Inquiry
from memoranda.assistant.research.log import Log, sum_up
from memoranda.assistant.research.manuscript import Manuscript
from memoranda.assistant.research.marking import Marking
from memoranda.assistant.research.outdated import with_outdated
from memoranda.assistant.research.planner import TITLE, Planner
from memoranda.assistant.research.report import check_style, report_of
from memoranda.assistant.research.research import RUNS
from memoranda.assistant.research.sentences import Part, as_source, parts_of, plain_text
from memoranda.assistant.research.stored import manuscript_of, next_version, papers_of, report_versions, rulings_of
from memoranda.assistant.research.writing import Writing
from memoranda.assistant.run.setup import Setup
from memoranda.assistant.run.spending import Spending, StoppedError
from memoranda.assistant.writers.blocks import Block, block
from memoranda.errors import InputError, ModelError
from memoranda.memory.library.entry import LibraryEntry
from memoranda.memory.reviews.versions import folded
from memoranda.text.words import words


class Revision:
    def __init__(
        self,
        setup: Setup,
        id: str,
        instruction: str,
        *,
        chosen: Sequence[str] = (),
        style: str | None = None,
        shown: Sequence[str] = (),
    ) -> None:
        """Refuses what can't be done before anything is stored or asked.

        `chosen` names papers in place of the report's own. If a model asks, `shown` has the ids of all that it read.
        """
        if (memory := setup.conversation.memory) is None:
            raise InputError("Reports are kept in memory, so none can be revised while memory is off.")
        check_style(style, files=not setup.guest)
        self._last = last = report_versions(memory, id)[-1]
        self._old, within = manuscript_of(last), setup.within or papers_of(memory, last.turn)
        if self._old.within and not within:
            raise InputError(f"None of the papers of {last.id} is in the library now. Choose others with --in.")
        self._memory, self._instruction, self._style, self._shown = memory, instruction, style, shown
        self._chosen = chosen or last.turn.checked.get("chosen", [])
        self._setup, self._log = replace(setup, within=tuple(within)), Log(setup.conversation, [])
        self._inquiry = Inquiry(self._setup, self._old.topic or last.title, self._log, REVISION)
        self._open: list[str] = []  # the parts that may change

    def run(self) -> Iterator[Event]:
        conversation, last, log = self._setup.conversation, self._last, self._log
        request = f"Revise the report {last.id}: {self._instruction}"
        # What a model asked for must not pass for the user's words.
        write = partial(conversation.write, request, research="revision", within=self._setup.within)
        log.turns.append(write("assistant", mark="echo", uses=self._shown) if self._shown else write("user"))
        log.shown += [last.turn.id, *last.turn.checked.get("uses", ())]
        log.read += last.turn.checked.get("read", ())
        self._inquiry.begin(recall=False)
        yield from self._setup.prepare_model(advise=True)
        spending, warnings = self._setup.spending(RUNS), list[str]()
        try:
            written = yield from noting_warnings(self._revised(spending), warnings)
        except ModelError as error:
            raise ModelError(f"{error} Version {last.number} stays as it is.") from error
        except StoppedError:
            yield Notice(f"Version {last.number} stays as it is.")
            raise
        finally:
            spending.halt()
        told, version = len(warnings), next_version(self._memory, last.id)
        if version != last.number + 1:
            warnings.append(f"It was revised meanwhile. This version follows from version {last.number}.")
        dated = plain_text(written.blocks[1].spans)[:4].isdecimal() and written.blocks[1].kind == "paragraph"
        blocks = [written.blocks[0], byline(self._inquiry.topic, version), *written.blocks[1 + dated :]]
        gathering = self._old.gathering and self._inquiry.gathering(self._old.gathering)
        written = replace(written, blocks=blocks, version=version, gathering=gathering)
        result = Writing(self._inquiry, spending).store(written, self._chosen, warnings)
        found = changes(self._old, written)
        summary = f"Version {version} of “{written.title}”, which differs in: {'; '.join(c.heading for c in found)}."
        sum_up(conversation, log.turns[0], f"Revision of {written.title}", summary)
        yield from (Notice(warning, warning=True) for warning in result.warnings[told:])
        yield Answered(replace(result, report=report_of(result.report, self._style), changes=found))

    def _revised(self, spending: Spending) -> Generator[Event, None, Manuscript]:
        inquiry, old = self._inquiry, self._old
        planner = Planner(self._setup, spending, inquiry.topic, REVISION, None)
        yield from self._plan(planner, spending)
        yield from inquiry.answer_all(spending)
        if unanswered := self._log.unanswered():
            raise next(iter(inquiry.failures.values()), ModelError(f"A limit of the run left “{unanswered[0]}” open."))
        evidence = Evidence([Finding("", "", old.sources), *self._log.findings(), *inquiry.tabulated])
        places = {at: int(evidence.number(each)) - 1 for at, each in enumerate(old.sources)}
        parts = _without_own_limits(parts_of(renumbered(old.blocks, places)))
        heed = replace(inquiry.guidance(each.work for each in old.sources), doubts=old.flags)

        def draft(failed: Sequence[str] = ()) -> Generator[Event, None, RevisionDraft | None]:
            return planner.revision(parts, self._open, self._instruction, evidence, replace(heed, failed=failed))

        def compose(draft: RevisionDraft, marking: Marking) -> Manuscript:
            return self._composed(parts, draft, marking, kept=len(set(places.values())))

        yield Notice("Writing the revision.")
        if (first := (yield from draft())) is None:
            raise ModelError("The model wrote no revision that can be used.")
        written = yield from Writing(inquiry, spending).checked(first, evidence, compose, draft)
        if not changes(self._bare(old), self._bare(written)):
            raise ModelError("The model changed nothing. Say which section is to change, and how.")
        if len(parts_of(written.blocks)) < 2 or (old.sources and not written.sources):
            raise ModelError("The model's revision cites none of the evidence.")
        return written

    def _plan(self, planner: Planner, spending: Spending) -> Iterator[Event]:
        old, inquiry = self._old, self._inquiry
        parts, cited = _without_own_limits(parts_of(old.blocks)), {each.key for each in old.sources}
        since = [entry for entry in inquiry.papers if entry.key not in old.within] if old.within else self._added()
        news: dict[str, Sequence[str]] = {
            "Where it is out of date": with_outdated(old, inquiry.corrections, self._log.shown).outdated,
            "Its sentences that failed their check": old.flags,
            "Papers added since it was written": [f"{each.label}: {each.title}" for each in since],
            "Its other papers, which it doesn't cite": [
                f"{each.label}: {each.title}" for each in inquiry.papers if each.key not in cited and each not in since
            ],
        }
        self._log.read += (each.session for each in since)
        if (plan := (yield from planner.revision_plan(parts, self._instruction, news))) is None:
            raise ModelError("The model made no plan that can be used.")
        names = [part.name or TITLE for part in parts]
        named = {folded(each.lstrip("# ")) for each in (names if plan.change is None else plan.change)}
        self._open = [name for name in names if folded(name) in named]
        if plan.plan:
            self._log.write_plan("plan", plan.plan)
        calls = REVISION.most_calls(len(plan.plan), spending.usage().requests, self._setup.settings.max_steps, False)
        lines = [f"May change: {'; '.join(self._open) or 'no section that is there'}."]
        lines += [f"Looks for: {each}" for each in plan.plan] or ["It needs no new evidence."]
        yield Notice("\n".join([*lines, f"At most {calls} model calls in all."]))

    def _added(self) -> list[LibraryEntry]:
        entries = self._memory.documents.entries()
        with self._memory.record.read() as tx:
            last = tx.turns.keys_of([self._last.turn.id]).get(self._last.turn.id, 0)
            return [each for each in entries if min(tx.turns.keys(each.session).values(), default=0) > last]

    def _composed(self, parts: Sequence[Part], draft: RevisionDraft, marking: Marking, kept: int) -> Manuscript:
        about = Circumstances(self._inquiry.topic, scope=self._inquiry.papers)
        composer, evidence = Composer(marking, about), marking.evidence
        parts, may = list(parts), {folded(name) for name in self._open}
        if words(draft.title) and folded(TITLE) in may:
            parts[0] = Part("", [composer.heading("title", draft.title), *parts[0].blocks[1:]])
        for section in [*[Rewritten(heading=SUMMARY, text=draft.summary)] * bool(draft.summary), *draft.sections]:
            name = folded(section.heading.lstrip("# ")) or "findings"
            at = next((at for at, part in enumerate(parts) if folded(part.name) == name), None)
            if at is None and name != folded(TITLE) and (blocks := composer.section(section)):
                parts.insert(_place_for(parts, section.after), Part(plain_text(blocks[0].spans), blocks))
            elif at and name in may:
                parts[at] = _rewritten(parts[at], section, composer)
        going = may.intersection(map(folded, draft.remove)) - {folded(each.heading) for each in draft.sections}
        blocks = [each for part in parts if not part.name or folded(part.name) not in going for each in part.blocks]

        quotes, rulings = [quote.citation for quote in evidence.quotes], rulings_of(self._old) | marking.claims
        claims = [claim for _, claim in ruled(Manuscript(blocks=blocks, sources=quotes), rulings)]
        cited = origins_in(blocks, evidence)
        blocks = [each for each in blocks if not (cited and each == block("note", UNSUPPORTED))]
        blocks = _with_limits(blocks, composer.own_limits(cited, claims))
        return assembled(replace(self._old, flags=[]), blocks, quotes, rulings, kept)

    @staticmethod
    def _bare(manuscript: Manuscript) -> Manuscript:
        parts = _without_own_limits(parts_of(manuscript.blocks))
        return replace(manuscript, blocks=[each for part in parts for each in part.blocks])


def _rewritten(part: Part, section: Rewritten, composer: Composer) -> Part:
    """Limits and news of changes needn't cite, and may repeat the counts that they had."""
    is_aside = part.name.startswith((LIMITS, CHANGES))
    also = [as_source(part.blocks, cited=False), *composer.counts([])] if is_aside else []
    body = [*composer.prose(section.text, also, must_cite=not is_aside), *composer.table(section.table)]
    return Part(part.name, [part.blocks[0], *body]) if body else part


def _place_for(parts: Sequence[Part], after: str) -> int:
    named = (at + 1 for at, part in enumerate(parts) if part.name and folded(part.name) == folded(after))
    closing = (at for at, part in enumerate(parts) if part.name in (DISAGREEMENTS, LIMITS))
    return next(named, next(closing, len(parts)))


def _without_own_limits(parts: Sequence[Part]) -> list[Part]:
    return [
        Part(
            part.name,
            [each for each in part.blocks if part.name != LIMITS or not OWN_LIMIT.match(plain_text(each.spans))],
        )
        for part in parts
    ]


def _with_limits(blocks: list[Block], own: list[Block]) -> list[Block]:
    parts = parts_of(blocks)
    if all(part.name != LIMITS for part in parts):
        return [*blocks, *under(LIMITS, own)]
    filled = ([*part.blocks, *own] if part.name == LIMITS else part.blocks for part in parts)
    return [each for part in filled if part[1:] or part[0].kind != "heading" for each in part]
