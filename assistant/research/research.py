"""A topic to a cited report: a plan that the user can steer, parallel sub-questions, one look for gaps, the writing.

Whatever stops it, it ends with the report so far.
"""

import threading
from collections.abc import Generator, Iterator, Sequence
from contextlib import closing
from dataclasses import replace
from functools import partial
from typing import Any

from memoranda.assistant.events import Answered, Event, Notice, Observed, Recalled, noting_warnings
from memoranda.assistant.research.compose import Circumstances, compose
from memoranda.assistant.research.depth import depth_named
from memoranda.assistant.research.draft import ReportDraft
from memoranda.assistant.research.events import Advanced, Plan, Planned, ResearchResult, State, Steer
from memoranda.assistant.research.evidence import Evidence
from memoranda.assistant.research.parallel import Ended, at_once
from memoranda.assistant.research.planner import Planner, distinct
from memoranda.assistant.research.stored import Log, earlier_report, sum_up, unfinished
from memoranda.assistant.research.tabulated import tabulated
from memoranda.assistant.run.run import Run
from memoranda.assistant.run.setup import Setup
from memoranda.assistant.run.spending import Spending, StoppedError
from memoranda.errors import InputError, ModelError
from memoranda.memory.types import Hit, Hits
from memoranda.text.markers import without_markers
from memoranda.tools.sandbox.sandbox import open_sandbox

MAX_QUESTIONS = 12  # of a plan that the user gives

_RUNS = 5  # the default time limit is that of so many questions
_TOKENS_A_CELL = 300  # of the context, so that cells take a part of it
_MOST_CELLS = 300


class Research:
    def __init__(
        self,
        setup: Setup,
        topic: str,
        resume: bool,
        depth: str = "standard",
        plan: Sequence[str] | None = None,
        steer: Steer | None = None,
    ) -> None:
        """Refuses what can't be done before anything is stored or asked."""
        self.may_reflect = False  # only a finished one, whose depth has calls to spare
        self._asking, self._approve = threading.Lock(), setup.approve
        self._setup = replace(setup, approve=setup.approve and self._approve_alone)
        self._topic, self._conversation = topic, setup.conversation
        self._depth, self._steer = depth_named(depth), steer
        self._given = None if plan is None else _checked(plan)
        self._overview = Run(setup, topic, open_sandbox(setup.settings, workspace=setup.workspace))
        self._runs = [self._overview]
        resumed = unfinished(setup.conversation.turns(), topic, setup.within) if resume else []
        self._log = Log(setup.conversation, resumed)
        self._steps, self._warnings = self._log.steps(), self._log.warnings()
        memory = setup.conversation.memory
        self._earlier = earlier_report(memory, topic, setup.within) if memory else None
        self._papers = memory.documents.select(setup.within) if memory and setup.within else []
        cells = min(setup.context_tokens // _TOKENS_A_CELL, _MOST_CELLS)
        self._tabulated, self._log.shown = tabulated(memory, self._papers, cells)
        self._hits, self._draft = Hits(), ReportDraft()
        self._failures: dict[str, ModelError] = {}  # by sub-question

    def run(self) -> Iterator[Event]:
        log, within = self._log, list(self._setup.within)
        if log.turns:
            yield Notice(f"Resuming. Sub-questions already answered: {len(log.findings())}.")
        else:
            log.turns.append(
                self._conversation.write(self._topic, "user", research="topic", within=within, depth=self._depth.name)
            )
        asked = log.turns[0]
        self._setup.workspace.begin(asked.id, lambda: [id for run in self._runs for id in run.provenance.shown(asked)])
        self._hits = self._overview.recall(self._topic)
        log.shown += [*(hit.id for hit in self._hits), *([self._earlier.turn] if self._earlier else [])]
        yield Recalled(self._conversation.session, list(self._hits), self._hits.reading)
        yield from self._setup.prepare_model(advise=True)
        spending = self._setup.spending(_RUNS)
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
            self.may_reflect = not stopped_by and not self._depth.cap
            yield from self._report(spending, stopped_by)
        finally:
            spending.halt()

    def _agree(self, planner: Planner, spending: Spending) -> Generator[Event, None, bool]:
        """Makes the plan, and returns whether to go on."""
        log, steer = self._log, self._steer
        yield from (Notice(warning, warning=True) for warning in self._hits.warnings)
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
        outline = yield from planner.plan(
            self._hits, [f"{entry.label}: {entry.title}" for entry in self._papers], self._tabulated
        )
        sources = self._overview.cited(outline.known)
        checked = [pair for pair in zip(outline.known, sources, strict=True) if pair[1].verified and pair[0].point]
        known = [f"{' '.join(without_markers(each.point).split())} [{source.marker}]" for each, source in checked]
        self._log.write_plan("plan", outline.plan, title=outline.title, known=known, sources=[s for _, s in checked])

    def _planned(self, spending: Spending) -> Planned:
        log, depth = self._log, self._depth
        spent, max_steps = spending.usage().requests, self._setup.settings.max_steps
        calls = depth.most_calls(len(log.unanswered()), spent, max_steps, looks_for_gaps=not log.stage("gaps"))
        known, answered = [without_markers(point) for point in log.known()], [each.question for each in log.findings()]
        known += (f"Cells of earlier tables: {len(each.citations)}." for each in self._tabulated)
        plan = Plan(self._topic, log.questions(), known, calls, depth.name, list(self._setup.within), answered)
        return Planned(str(plan), plan=plan)

    def _work(self, planner: Planner, spending: Spending) -> Generator[Event, None, str | None]:
        """Returns why some questions stay open, if they do."""
        log, depth = self._log, self._depth
        yield from self._answer_all(spending)
        if depth.follow_ups and not (log.stage("gaps") or log.unanswered() or spending.nearly_spent()):
            yield Notice("Looking for gaps and disagreements.")
            log.write_plan("gaps", (yield from planner.gaps(self._evidence(), log.questions())))
            yield from self._answer_all(spending)
        if self._failures and not log.findings():
            raise next(iter(self._failures.values()))
        limit = spending.nearly_spent()
        if limit:
            yield Notice(f"The research was cut short by {limit}.", warning=True)
        yield from (Notice(f"“{each}” stays open. {error}", warning=True) for each, error in self._failures.items())
        if log.findings():
            yield Notice("Writing the report.")
            self._draft = yield from planner.draft(self._evidence(), log.unanswered(), self._notes())
        if not log.unanswered():
            return None
        reached = f"It reached {limit or f'the {depth.cap} calls of the depth {depth.name}'}."
        return str(next(iter(self._failures.values()), reached))

    def _answer_all(self, spending: Spending) -> Iterator[Event]:
        """A sub-question on which the model fails stays open, so that one refusal can't hold up the report."""
        waiting = self._log.unanswered()
        steps = self._depth.steps_for(len(waiting), spending.usage().requests, self._setup.settings.max_steps)
        jobs = {each: partial(self._pursue, each, most, spending) for each, most in zip(waiting, steps, strict=False)}
        together = len(jobs) if self._setup.profile.parallel else 1
        for event in at_once(jobs, together, lambda: not spending.nearly_spent()):
            if not isinstance(event, Ended):
                self._steps += [event.step] if isinstance(event, Observed) else []
                yield event
            elif isinstance(event.error, ModelError):
                self._failures[event.name] = event.error
                yield self._advanced("Failed", event.name, "failed")
            elif event.error:
                raise event.error

    def _pursue(self, question: str, steps: int, spending: Spending) -> Iterator[Event]:
        yield self._advanced("Researching", question, "started")
        advice = f"Read sources, and quote them, with every figure that you give. You have {steps} replies in all."
        goal = f"{question}\n\nThis is one part of a research on: {self._topic}\n{advice}"
        warnings: list[str] = []
        setup = self._setup
        with closing(open_sandbox(setup.settings, workspace=setup.workspace)) as sandbox:
            self._runs.append(run := Run(setup, goal, sandbox))
            events = run.pursue(self._log.turns[0], run.recall(question), spending, steps)
            found = yield from noting_warnings(events, warnings)
        if spending.nearly_spent() and not any(source.stands for source in found.sources):
            yield self._advanced("Cut short", question, "failed")  # so it stays open for a run with more to spend
            return
        self._log.write(
            "finding", found.answer, question=question, steps=found.steps, warnings=warnings, **found.details
        )
        yield self._advanced("Answered", question, "done")

    def _advanced(self, verb: str, question: str, state: State) -> Advanced:
        done, total = len(self._log.findings()), len(self._log.questions())
        return Advanced(f"{verb}: {question}", part=question, state=state, done=done, total=total)

    def _notes(self) -> list[Hit]:
        """The user's own words that any part of the research recalled."""
        hits = (hit for run in self._runs for hit in run.memories.hits if hit.role == "user")
        notes = list({(hit.id, hit.text): hit for hit in hits}.values())
        self._log.shown += (hit.id for hit in notes)
        return notes

    def _evidence(self) -> Evidence:
        return Evidence([*self._log.findings(), *self._log.remembered(), *self._tabulated])

    def _report(self, spending: Spending, stopped_by: str | None, failure: str | None = None) -> Iterator[Event]:
        spending.halt()
        log, stored, scope = self._log, self._conversation.memory is not None, self._papers
        missing = log.unanswered() if log.stage("plan") else [self._topic]
        about = Circumstances(self._topic, log.title(), missing, stopped_by, stored, scope, self._earlier)
        report, citations = compose(self._draft, self._evidence(), about)
        new = [*dict.fromkeys(report.flags), *([f"The report is unfinished. {stopped_by}"] if stopped_by else [])]
        self._warnings += new
        text, usage, unfinished = report.markdown(), spending.usage(), not report.complete
        details = {"report": report, "sources": citations, "warnings": self._warnings, "usage": usage}
        if files := self._setup.workspace.written():
            details["files"] = [file.name for file in files]
        log.write("report", text, echo=unfinished, unfinished=unfinished, **details)
        if report.complete and not self.may_reflect:
            sum_up(self._conversation, log.turns[0], report.title, report.summary)
        yield from (Notice(warning, warning=True) for warning in new)
        known = (text, self._conversation.session, list(self._hits), self._steps, citations, self._warnings, usage)
        yield Answered(
            ResearchResult(*known, files=files, report=report, failure=failure, resumable=stored and unfinished)
        )

    def _approve_alone(self, name: str, args: dict[str, Any]) -> bool:
        with self._asking:
            return self._approve is not None and self._approve(name, args)


def _checked(questions: Sequence[str]) -> list[str]:
    listed = distinct([questions] if isinstance(questions, str) else questions)
    if not 0 < len(listed) <= MAX_QUESTIONS:
        raise InputError(f"A plan takes 1 to {MAX_QUESTIONS} questions.")
    return listed
