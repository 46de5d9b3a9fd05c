"""A session with all that the page needs to show it as it looked live."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from memoranda.assistant.frontends.hosting.chat_job import ChatJob
from memoranda.assistant.frontends.safe_html import safe_html
from memoranda.assistant.frontends.server.shown_report import ShownReport, shown_report
from memoranda.assistant.research.stored import report_in
from memoranda.errors import InputError
from memoranda.evidence.claim import failure_caveat
from memoranda.files.file import File
from memoranda.memory.files.store import Files
from memoranda.memory.memory import Memory
from memoranda.memory.types import Session, Turn

_EXCERPT_CHARACTERS = 4000


@dataclass(frozen=True)
class Excerpt(Turn):
    """The start of a turn that an answer was shown, and its place in the library if it has one."""

    key: str | None = None
    label: str | None = None
    page: int | None = None


@dataclass(frozen=True)
class LastReport:
    turn: str
    session: str
    title: str
    complete: bool
    request: dict[str, Any] | None  # the body for `/research` that goes on with it


@dataclass(frozen=True)
class Unstored:
    """A message that the server holds for its turn."""

    run: str
    text: str


@dataclass(frozen=True)
class Transcript:
    session: Session
    turns: list[Turn]
    html: dict[str, str]  # each answer, rendered, by its id; and one that was cut off, by its question's
    caveats: dict[str, str]  # each answer's, less what its claims' verdicts say
    recalled: dict[str, Excerpt]  # each turn of another session that an answer's `details.uses` names
    run: str | None  # the run that is answering in this session now
    queued: list[Unstored]
    files: list[File]  # the current ones
    written: dict[str, list[File]]  # by the id of a question: the versions that its run left
    reports: dict[str, ShownReport]  # by the id of the turn that holds each
    report: LastReport | None


def transcript_of(memory: Memory, session: str, runs: Sequence[ChatJob]) -> Transcript:
    queued = [Unstored(run.id, text) for run in runs if (text := run.unstored)]  # first, so that none is missed
    about, turns = memory.session(session), memory.turns(session)
    reports = {turn.id: shown_report(held) for turn in turns if (held := report_in(turn, memory))}
    answers = [turn for turn in turns if turn.role == "assistant"]
    html = {turn.id: safe_html(turn.text, citations=True) for turn in answers if turn.id not in reports}
    html |= {turn: report.html for turn, report in reports.items()}
    html |= {turn.id: safe_html(begun) for turn in turns if isinstance(begun := turn.details.get("begun"), str)}
    files, written = Files(memory).entries(session), Files(memory).by_question(session)
    recalled, report = _recalled(memory, turns), _report(turns, reports)
    caveats, run = {turn.id: _caveat(turn) for turn in answers}, runs[0].id if runs else None
    return Transcript(about, turns, html, caveats, recalled, run, queued, files, written, reports, report)


def _caveat(answer: Turn) -> str:
    return (answer.caveat or "").replace(failure_caveat(answer.details.get("claims")) or "", "").strip()


def _recalled(memory: Memory, turns: list[Turn]) -> dict[str, Excerpt]:
    recalled = {}
    for name in {name for turn in turns for name in turn.checked.get("uses", ())} - {turn.id for turn in turns}:
        with suppress(InputError):  # forgotten since
            turn = memory.turn(name)
            fields: dict[str, Any] = vars(turn) | {"text": turn.text[:_EXCERPT_CHARACTERS], "details": {}}
            if turn.role != "user" and (entry := memory.documents.of_session(turn.session)):
                fields |= {"key": entry.key, "label": entry.label, "page": turn.checked.get("page")}
            recalled[name] = Excerpt(**fields)
    return recalled


def _report(turns: list[Turn], reports: dict[str, ShownReport]) -> LastReport | None:
    stages = {turn.checked.get("research"): turn for turn in turns}  # the last of each
    if "report" not in stages or not (report := reports.get(stages["report"].id)):
        return None
    request = None
    if asked := stages.get("topic"):
        request = {name: value for name, value in asked.details.items() if name in ("depth", "within")}
        request["topic"] = asked.text
    return LastReport(stages["report"].id, stages["report"].session, report.title, report.complete, request)
