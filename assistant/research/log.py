"""A research as turns of a session. It resumes from those alone, so what the user has forgotten is not brought back."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from pydantic import TypeAdapter, ValidationError

from memoranda.assistant.events import Step
from memoranda.assistant.research.evidence import Finding
from memoranda.assistant.run.conversation import Conversation, StoredConversation
from memoranda.evidence.citation import standing
from memoranda.memory.journal import Journal
from memoranda.memory.memory import Memory
from memoranda.memory.types import Mark, Turn
from memoranda.text.markers import without_markers

_HEADINGS = {"plan": "Sub-questions:", "gaps": "Further sub-questions:"}
_KNOWN = "What memory already held"
_STEPS = TypeAdapter(list[Step])


class Log:
    """The turns of one research or revision. The first is its topic or instruction."""

    def __init__(self, conversation: Conversation, turns: Sequence[Turn]) -> None:
        self._conversation = conversation
        self.turns = list(turns)
        self.shown: list[str] = []  # the ids of other turns that the model was shown
        self.read: list[str] = []  # and of other sources

    def stage(self, name: str) -> list[Turn]:
        return [turn for turn in self.turns if turn.checked.get("research") == name]

    def write(self, stage: str, text: str, *, echo: bool = False, **details: Any) -> None:
        """Unless `details` say otherwise, the turn rests on all before it, so forgetting any of that reaches it."""
        uses = [*(turn.id for turn in self.turns), *self.shown]
        uses += (used for turn in self.turns for used in turn.checked.get("uses", ()))
        read = [*self.read, *(source for turn in self.turns for source in turn.checked.get("read", ()))]
        details = {"uses": list(dict.fromkeys(uses)), "read": list(dict.fromkeys(read))} | details
        mark: Mark = "echo" if echo else ""
        self.turns.append(self._conversation.write(text, "assistant", mark=mark, research=stage, **details))

    def write_plan(self, stage: str, questions: Sequence[str], **details: Any) -> None:
        lines = [_HEADINGS[stage], *([f"- {question}" for question in questions] or ["None."])]
        if known := details.get("known"):
            lines += ["", f"{_KNOWN}:", *(f"- {without_markers(point)}" for point in known)]
        self.write(stage, "\n".join(lines), echo=True, questions=list(questions), **details)

    def title(self) -> str:
        return next(filter(None, (turn.checked.get("title") for turn in self.stage("plan"))), "")

    def known(self) -> list[str]:
        return [point for turn in self.stage("plan") for point in turn.checked.get("known", ())]

    def questions(self) -> list[str]:
        """Those of the last plan, which replaces any before it, and the follow-ups since."""
        questions: list[str] = []
        for turn in self.turns:
            if (stage := turn.checked.get("research")) in _HEADINGS:
                questions = [*(questions if stage == "gaps" else []), *turn.checked.get("questions", ())]
        return list(dict.fromkeys(questions))

    def findings(self) -> list[Finding]:
        """In the order of the plan, so that quotes are numbered the same whichever finished first."""
        found = {finding.question: finding for finding in map(_finding, self.stage("finding"))}
        return [found[question] for question in self.questions() if question in found]

    def remembered(self) -> list[Finding]:
        """What the plan found in memory, as a finding."""
        citations = [citation for turn in self.stage("plan") for citation in standing(turn.details.get("sources"))]
        answer = "\n".join(f"- {point}" for point in self.known())
        return [Finding(_KNOWN, answer, citations)] if answer and citations else []

    def unanswered(self) -> list[str]:
        answered = {finding.question for finding in self.findings()}
        return [question for question in self.questions() if question not in answered]

    def steps(self) -> list[Step]:
        return [step for turn in self.stage("finding") for step in _steps(turn)]

    def warnings(self) -> list[str]:
        return [warning for turn in self.stage("finding") for warning in turn.checked.get("warnings", ())]


def sum_up(conversation: Conversation, asked: Turn, title: str, summary: str) -> None:
    """Saves a model's call, in a session that holds nothing but the work that began with `asked`."""
    if isinstance(conversation, StoredConversation) and summary:
        turns = conversation.journal.fresh_turns(conversation.session)
        if turns and conversation.turns()[0].id == asked.id and all(turn.role != "user" for turn in turns[1:]):
            conversation.journal.reflect(conversation.session, through=turns[-1].id, summary=summary, title=title)


def unfinished(turns: Sequence[Turn], topic: str, within: Sequence[str]) -> list[Turn]:
    """The turns of the last research on `topic` among `turns`, unless it has its report."""
    on_topic = [each for each in _researches(turns) if _is_on(each[0], topic, within)]
    return on_topic[-1] if on_topic and not any(map(_is_final, on_topic[-1])) else []


def unfinished_session(memory: Memory, topic: str, within: Sequence[str]) -> str | None:
    turns = unfinished(Journal(memory).turns_with("research"), topic, within)
    return turns[0].session if turns else None


def _researches(turns: Sequence[Turn]) -> list[list[Turn]]:
    researches: list[list[Turn]] = []
    latest: dict[str, list[Turn]] = {}  # by session
    for turn in turns:
        if (stage := turn.checked.get("research")) in ("topic", "revision"):
            researches.append([])
            latest[turn.session] = researches[-1]
        if stage and turn.session in latest:
            latest[turn.session].append(turn)
    return researches


def _is_on(asked: Turn, topic: str, within: Sequence[str]) -> bool:
    """Whether it drew on nothing that is now left out. A tag may have gained papers since."""
    then = set(asked.checked.get("within", ()))
    same = asked.checked.get("research") == "topic" and asked.text == topic
    return same and bool(then) == bool(within) and then <= set(within)


def _is_final(turn: Turn) -> bool:
    return turn.checked.get("research") == "report" and not turn.checked.get("unfinished")


def _steps(turn: Turn) -> list[Step]:
    with suppress(ValidationError):
        return _STEPS.validate_python(turn.checked.get("steps", []))
    return []


def _finding(turn: Turn) -> Finding:
    computed = [step.output for step in _steps(turn) if step.name == "execute_python_code" and step.ok]
    return Finding(turn.checked.get("question", ""), turn.text, standing(turn.details.get("sources")), computed)
