"""What a research tells as it goes. Each is a notice too, so a front end that doesn't know it shows its text."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Literal

from memoranda.assistant.events import Notice, Result
from memoranda.assistant.research.changes import Change
from memoranda.assistant.research.report import Report

State = Literal["started", "done", "failed"]


@dataclass(frozen=True)
class Plan:
    topic: str
    questions: list[str]
    known: list[str]  # what memory already answers, each on a checked quote
    most_calls: int  # to a model, with those made so far
    depth: str
    within: list[str]  # keys in the library
    answered: list[str]  # of `questions`, before it was resumed

    def __str__(self) -> str:
        lines = ["Plan:"]
        for number, question in enumerate(self.questions, 1):
            lines.append(f"  {number}. {question}{' (answered)' * (question in self.answered)}")
        lines.append("Memory already answers:" if self.known else "Memory answers none of it yet.")
        lines += (f"  - {point}" for point in self.known)
        scope = f", on {len(self.within)} of the library's documents and no web" if self.within else ""
        return "\n".join([*lines, f"At most {self.most_calls} model calls in all (depth {self.depth}{scope})."])


# Given the plan, returns the questions to pursue. None accepts it, and no questions call the research off.
Steer = Callable[[Plan], Sequence[str] | None]


@dataclass(frozen=True, kw_only=True)
class Planned(Notice):
    plan: Plan


@dataclass(frozen=True, kw_only=True)
class Advanced(Notice):
    part: str  # a sub-question, or a paper's key
    state: State
    done: int
    total: int


@dataclass(frozen=True, kw_only=True)
class ResearchResult(Result):
    """Its answer is the report as Markdown."""

    report: Report
    failure: str | None = None  # of the model, if that is what ended the research
    resumable: bool = False
    changes: list[Change] = field(default_factory=list)  # of a revision
