"""Gathers the evidence of a research or a revision: from memory, from tables, and a run for each sub-question."""

import hashlib
import threading
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, suppress
from dataclasses import replace
from datetime import UTC, datetime
from functools import partial
from typing import Any

from pydantic import TypeAdapter, ValidationError

from memoranda.assistant.events import Event, Observed, Step, noting_warnings
from memoranda.assistant.research.depth import Depth
from memoranda.assistant.research.events import Advanced, State
from memoranda.assistant.research.log import Log
from memoranda.assistant.research.manuscript import Gathering, SearchMade
from memoranda.assistant.research.outdated import corrections
from memoranda.assistant.research.parallel import Ended, at_once
from memoranda.assistant.research.planner import Guidance
from memoranda.assistant.research.tabulated import tabulated
from memoranda.assistant.run.run import Run
from memoranda.assistant.run.setup import Setup
from memoranda.assistant.run.spending import Spending
from memoranda.errors import ModelError
from memoranda.memory.types import Hits
from memoranda.tools.sandbox.sandbox import open_sandbox

_SEARCHES = {"search_web": "query", "search_papers": "query", "search_memory": "query", "find_in_library": "text"}
_GATHERING = TypeAdapter(Gathering)


class Inquiry:
    def __init__(self, setup: Setup, topic: str, log: Log, depth: Depth) -> None:
        self._asking, self._approve = threading.Lock(), setup.approve
        self.setup = replace(setup, approve=setup.approve and self._approve_alone)
        self.topic, self.log, self.depth = topic, log, depth
        self.overview = Run(setup, topic, open_sandbox(setup.settings, workspace=setup.workspace))
        self._runs = [self.overview]
        memory = setup.conversation.memory
        self.papers = memory.documents.select(setup.within) if memory and setup.within else []
        works = {entry.session for entry in self.papers}
        self.corrections = [each for each in corrections(memory) if not works or each.entry.session in works]
        self.tabulated, log.shown = tabulated(memory, self.papers, self.corrections, setup.context_tokens)
        self.hits, self.steps = Hits(), log.steps()
        self.failures: dict[str, ModelError] = {}  # by sub-question

    def begin(self, *, recall: bool = True) -> Hits:
        """Once the log has its first turn."""
        asked = self.log.turns[0]
        self.setup.workspace.begin(asked.id, lambda: [id for run in self._runs for id in run.provenance.shown(asked)])
        if recall:
            self.hits = self.overview.recall(self.topic)
            self.log.shown += (hit.id for hit in self.hits)
        return self.hits

    def answer_all(self, spending: Spending) -> Iterator[Event]:
        """A sub-question on which the model fails stays open, so that one refusal can't hold up the report."""
        waiting = self.log.unanswered()
        steps = self.depth.steps_for(len(waiting), spending.usage().requests, self.setup.settings.max_steps)
        jobs = {each: partial(self._pursue, each, most, spending) for each, most in zip(waiting, steps, strict=False)}
        together = len(jobs) if self.setup.profile.parallel else 1
        for event in at_once(jobs, together, lambda: not spending.nearly_spent()):
            if not isinstance(event, Ended):
                self.steps += [event.step] if isinstance(event, Observed) else []
                yield event
            elif isinstance(event.error, ModelError):
                self.failures[event.name] = event.error
                yield self._advanced("Failed", event.name, "failed")
            elif event.error:
                raise event.error
        self._add_corrected()

    def guidance(self, cited: Iterable[str | None] = ()) -> Guidance:
        """The user's own words that any part recalled, and their corrections of its works and of those `cited`."""
        hits = (hit for run in self._runs for hit in run.memories.hits if hit.role == "user")
        notes = list({(hit.id, hit.text): hit for hit in hits}.values())
        works = {*cited, *self._works()}
        corrected = [each for each in self.corrections if each.entry.session in works]
        self.log.shown += [hit.id for hit in notes] + [
            fact.turn for each in corrected if (fact := each.cell.correction)
        ]
        return Guidance(notes, corrected)

    def gathering(self, earlier: Gathering | None = None) -> Gathering:
        parts = [earlier or Gathering()]
        if self.overview.memories.hits or (not earlier and self.setup.conversation.memory):
            parts.append(self._gathered(self.overview, self.topic, []))
        for turn in self.log.stage("finding"):
            with suppress(ValidationError):
                parts.append(_GATHERING.validate_python(turn.checked.get("gathered", {})))
        tabled = [_name(each.work) for finding in self.tabulated for each in finding.citations if each.work]
        read = sorted({*tabled, *(name for part in parts for name in part.read)})
        found = {*read, *(_name(entry.session) for entry in self.papers), *(n for part in parts for n in part.found)}
        searches = list(dict.fromkeys(search for part in parts for search in part.searches))
        return Gathering(searches, sorted(found), read, len(self.papers))

    def _works(self) -> set[str | None]:
        cited = (each.work for finding in (*self.log.findings(), *self.log.remembered()) for each in finding.citations)
        return {*cited, *(entry.session for entry in self.papers)}

    def _add_corrected(self) -> None:
        """With no chosen papers, only now is it known which of the user's corrections bear on the report."""
        if not self.papers and (
            corrected := [each for each in self.corrections if each.entry.session in self._works()]
        ):
            entries = list({each.entry.key: each.entry for each in corrected}.values())
            self.tabulated, shown = tabulated(
                self.setup.conversation.memory, entries, corrected, self.setup.context_tokens
            )
            self.log.shown += shown

    def _pursue(self, question: str, steps: int, spending: Spending) -> Iterator[Event]:
        yield self._advanced("Researching", question, "started")
        advice = f"Read sources, and quote them, with every figure that you give. You have {steps} replies in all."
        goal = f"{question}\n\nThis is one part of a research on: {self.topic}\n{advice}"
        warnings: list[str] = []
        setup = self.setup
        with closing(open_sandbox(setup.settings, workspace=setup.workspace)) as sandbox:
            self._runs.append(run := Run(setup, goal, sandbox))
            events = run.pursue(self.log.turns[0], run.recall(question), spending, steps)
            found = yield from noting_warnings(events, warnings)
        if spending.nearly_spent() and not any(source.stands for source in found.sources):
            yield self._advanced("Cut short", question, "failed")  # so it stays open for a run with more to spend
            return
        gathered = self._gathered(run, question, found.steps)
        details: dict[str, Any] = found.details | {"steps": found.steps, "warnings": warnings, "gathered": gathered}
        self.log.write("finding", found.answer, question=question, **details)
        yield self._advanced("Answered", question, "done")

    def _gathered(self, run: Run, query: str, steps: Sequence[Step]) -> Gathering:
        today, papers = self.setup.asker.day(self.setup.now or datetime.now(UTC)), run.memories.papers
        searches = [SearchMade("recall", query, today)] if self.setup.conversation.memory else []
        searched = (step for step in steps if step.ok and step.name in _SEARCHES)
        searches += (SearchMade(step.name, str(step.args.get(_SEARCHES[step.name], "")), today) for step in searched)
        hits = (hit for hit in run.memories.hits if hit.role in ("document", "web"))
        read = {_name(hit.session if hit.key else hit.url or hit.session) for hit in hits}
        found = set(read)
        for source in (source for source in run.provenance.sources if source.role != "tool"):
            found.add(name := _name(entry.session if (entry := papers.entry(source.key)) else source.url))
            read.update([name] * bool(source.pages))
        return Gathering(searches, sorted(found), sorted(read))

    def _advanced(self, verb: str, question: str, state: State) -> Advanced:
        done, total = len(self.log.findings()), len(self.log.questions())
        return Advanced(f"{verb}: {question}", part=question, state=state, done=done, total=total)

    def _approve_alone(self, name: str, args: dict[str, Any]) -> bool:
        with self._asking:
            return self._approve is not None and self._approve(name, args)


def _name(work: str) -> str:
    """Works are only counted, so what was met and not cited leaves no address behind."""
    return hashlib.sha256(work.encode()).hexdigest()[:8]
