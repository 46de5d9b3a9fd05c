"""A topic to a cited report: a plan that the user can steer, parallel sub-questions, one look for gaps, the writing.

Whatever stops it, it ends with the report so far.
"""

from collections.abc import Generator, Iterator, Sequence
from dataclasses import replace
from functools import partial

from memoranda.assistant.events import Answered, Event, Notice, Recalled, noting_warnings
from memoranda.assistant.research.compose import Circumstances, Composer
from memoranda.assistant.research.depth import depth_named
from memoranda.assistant.research.draft import ReportDraft
from memoranda.assistant.research.events import Plan, Planned, Steer
from memoranda.assistant.research.evidence import Evidence
from memoranda.assistant.research.inquiry import Inquiry
from memoranda.assistant.research.log import Log, sum_up, unfinished
from memoranda.assistant.research.manuscript import Manuscript
from memoranda.assistant.research.marking import Marking
from memoranda.assistant.research.planner import Planner, distinct
from memoranda.assistant.research.report import check_style, report_of
from memoranda.assistant.research.stored import earlier_report, next_version
from memoranda.assistant.research.writing import Writing, trusted_summary
from memoranda.assistant.run.setup import Setup
from memoranda.assistant.run.spending import Spending, StoppedError
from memoranda.errors import InputError, ModelError
from memoranda.memory.record.editions import new_id
from memoranda.text.markers import without_markers
from memoranda.text.words import sentences

MAX_QUESTIONS = 12  # of a plan that the user gives
RUNS = 5  # the default time limit is that of so many questions

_OPENING = 20  # characters, by which a sentence is known again


class Research:
    def __init__(
        self,
        setup: Setup,
        topic: str,
        resume: bool,
        depth: str = "standard",
        plan: Sequence[str] | None = None,
        steer: Steer | None = None,
        *,
        chosen: Sequence[str] = (),
        style: str | None = None,
    ) -> None:
        """Refuses what can't be done before anything is stored or asked. `chosen` has the names of its papers."""
        self.may_reflect = False  # only a finished one, whose depth has calls to spare
        check_style(style, files=not setup.guest)
        self._setup, self._topic, self._conversation = setup, topic, setup.conversation
        self._depth, self._steer, self._chosen, self._style = depth_named(depth), steer, chosen, style
        self._given = None if plan is None else _checked(plan)
        self._log = Log(
            setup.conversation, unfinished(setup.conversation.turns(), topic, setup.within) if resume else []
        )
        self._inquiry = Inquiry(setup, topic, self._log, self._depth)
        self._warnings = self._log.warnings()
        memory = setup.conversation.memory
        self._earlier = earlier_report(memory, topic, setup.within) if memory else None
        self._draft = ReportDraft()
        self._written: Manuscript | None = None  # once it has been judged

    def run(self) -> Iterator[Event]:
        log, within = self._log, list(self._setup.within)
        if log.turns:
            yield Notice(f"Resuming. Sub-questions already answered: {len(log.findings())}.")
        else:
            log.turns.append(
                self._conversation.write(self._topic, "user", research="topic", within=within, depth=self._depth.name)
            )
        hits = self._inquiry.begin()
        log.shown += [self._earlier.turn] if self._earlier else []
        yield Recalled(self._conversation.session, list(hits), hits.reading)
        yield from self._setup.prepare_model(advise=True)
        spending = self._setup.spending(RUNS)
        planner = Planner(self._setup, spending, self._topic, self._depth, self._earlier)
        try:
            if not (yield from noting_warnings(self._agree(planner, spending), self._warnings)):
                yield Notice("The research was called off.")
                return
            stopped_by = yield from noting_warnings(self._work(planner, spending), self._warnings)
        except ModelError as error:
            yield from self._report(spending, str(error), failure=str(error))
            if not self._log.findings():
                raise
        except (StoppedError, KeyboardInterrupt, SystemExit) as interruption:
            yield from self._report(spending, "It was stopped.")
            if not isinstance(interruption, StoppedError):
                raise
        else:
            self.may_reflect = not stopped_by and self._depth.reflects
            yield from self._report(spending, stopped_by)
        finally:
            spending.halt()

    def _agree(self, planner: Planner, spending: Spending) -> Generator[Event, None, bool]:
        """Makes the plan, and returns whether to go on."""
        log, steer = self._log, self._steer
        yield from (Notice(warning, warning=True) for warning in self._inquiry.hits.warnings)
        if self._given is None and not log.stage("plan"):
            yield from self._plan(planner)
        elif self._given is not None and self._given != log.questions():
            log.write_plan("plan", self._given)
        yield (planned := self._planned(spending))
        spending.check()
        wanted = spending.off_the_clock(partial(steer, planned.plan)) if steer else None
        if wanted is not None and not wanted:
            return False
        if wanted and (questions := _checked(wanted)) != log.questions():
            log.write_plan("plan", questions)
            yield self._planned(spending)
        return True

    def _plan(self, planner: Planner) -> Iterator[Event]:
        inquiry = self._inquiry
        documents = [f"{entry.label}: {entry.title}" for entry in inquiry.papers]
        outline = yield from planner.plan(inquiry.hits, documents, inquiry.tabulated)
        sources = inquiry.overview.cited(outline.known)
        checked = [pair for pair in zip(outline.known, sources, strict=True) if pair[1].verified and pair[0].point]
        known = [f"{' '.join(without_markers(each.point).split())} [{source.marker}]" for each, source in checked]
        self._log.write_plan("plan", outline.plan, title=outline.title, known=known, sources=[s for _, s in checked])

    def _planned(self, spending: Spending) -> Planned:
        log, depth = self._log, self._depth
        spent, max_steps = spending.usage().requests, self._setup.settings.max_steps
        calls = depth.most_calls(len(log.unanswered()), spent, max_steps, looks_for_gaps=not log.stage("gaps"))
        known, answered = [without_markers(point) for point in log.known()], [each.question for each in log.findings()]
        known += (f"Cells of earlier tables: {len(each.answer.splitlines())}." for each in self._inquiry.tabulated)
        plan = Plan(self._topic, log.questions(), known, calls, depth.name, list(self._setup.within), answered)
        return Planned(str(plan), plan=plan)

    def _work(self, planner: Planner, spending: Spending) -> Generator[Event, None, str | None]:
        """Returns why some questions stay open, if they do."""
        log, depth, inquiry = self._log, self._depth, self._inquiry
        yield from inquiry.answer_all(spending)
        if depth.follow_ups and not (log.stage("gaps") or log.unanswered() or spending.nearly_spent()):
            yield Notice("Looking for gaps and disagreements.")
            log.write_plan("gaps", (yield from planner.gaps(self._evidence(), log.questions())))
            yield from inquiry.answer_all(spending)
        if inquiry.failures and not log.findings():
            raise next(iter(inquiry.failures.values()))
        limit = spending.nearly_spent()
        if limit:
            yield Notice(f"The research was cut short by {limit}.", warning=True)
        yield from (Notice(f"“{each}” stays open. {error}", warning=True) for each, error in inquiry.failures.items())
        reached = f"It reached {limit or f'the {depth.cap} calls of the depth {depth.name}'}."
        stopped_by = str(next(iter(inquiry.failures.values()), reached)) if log.unanswered() else None
        if log.findings():
            yield Notice("Writing the report.")
            yield from self._write(planner, spending, stopped_by)
        return stopped_by

    def _write(self, planner: Planner, spending: Spending, stopped_by: str | None) -> Iterator[Event]:
        evidence, heed, missing = self._evidence(), self._inquiry.guidance(), self._log.unanswered()
        self._draft = yield from planner.draft(evidence, missing, heed)

        def again(failed: Sequence[str]) -> Generator[Event, None, ReportDraft | None]:
            own = (each[:_OPENING] for each in sentences(without_markers(self._draft.summary)))
            if not self._draft.sections and not any(start in without_markers(line) for start in own for line in failed):
                return None  # they are the findings' own, which stand as they are
            draft = yield from planner.draft(evidence, missing, replace(heed, failed=failed))
            return draft if draft.sections or (draft.summary and not self._draft.sections) else None

        compose = partial(self._composed, stopped_by=stopped_by)
        self._written = yield from Writing(self._inquiry, spending).checked(self._draft, evidence, compose, again)

    def _composed(self, draft: ReportDraft, marking: Marking, stopped_by: str | None) -> Manuscript:
        log, stored = self._log, self._conversation.memory is not None
        missing = log.unanswered() if log.stage("plan") else [self._topic]
        about = Circumstances(
            self._topic, log.title(), missing, stopped_by, stored, self._inquiry.papers, self._earlier
        )
        return Composer(marking, about).report(draft)

    def _evidence(self) -> Evidence:
        return Evidence([*self._log.findings(), *self._log.remembered(), *self._inquiry.tabulated])

    def _report(self, spending: Spending, stopped_by: str | None, failure: str | None = None) -> Iterator[Event]:
        spending.halt()
        log, memory = self._log, self._conversation.memory
        written = self._written or self._composed(self._draft, Marking(self._evidence(), self._topic), stopped_by)
        id = new_id("report", log.turns[0].id) if memory else None
        version = next_version(memory, id, again=True) if memory and id else 1
        written = replace(written, id=id, version=version, gathering=self._inquiry.gathering())
        told, unfinished = len(self._warnings), [f"The report is unfinished. {stopped_by}"] * bool(stopped_by)
        result = Writing(self._inquiry, spending).store(written, self._chosen, [*self._warnings, *unfinished])
        if written.complete and not self.may_reflect:
            sum_up(self._conversation, log.turns[0], written.title, trusted_summary(written))
        yield from (Notice(warning, warning=True) for warning in result.warnings[told:])
        report, resumable = report_of(result.report, self._style), bool(memory and stopped_by)
        yield Answered(replace(result, report=report, failure=failure, resumable=resumable))


def _checked(questions: Sequence[str]) -> list[str]:
    listed = distinct([questions] if isinstance(questions, str) else questions)
    if not 0 < len(listed) <= MAX_QUESTIONS:
        raise InputError(f"A plan takes 1 to {MAX_QUESTIONS} questions.")
    return listed
