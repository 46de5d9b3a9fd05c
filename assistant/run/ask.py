"""One question: store it, recall, answer, and store the answer."""

from collections.abc import Generator, Iterator
from dataclasses import replace
from functools import partial

from memoranda.assistant.context.layers import Budgets
from memoranda.assistant.events import (
    Answered,
    Event,
    Notice,
    Observed,
    Recalled,
    Result,
    Text,
    Usage,
    Withdrawn,
    noting_warnings,
    watched,
)
from memoranda.assistant.run.answer_from_memory import look_back
from memoranda.assistant.run.attachments import Attachments, check_attachments
from memoranda.assistant.run.question import Question, unanswered, with_calls_made
from memoranda.assistant.run.run import Outcome, Run
from memoranda.assistant.run.setup import Setup
from memoranda.errors import MemorandaError, ModelError
from memoranda.memory.types import Turn
from memoranda.tools.sandbox.sandbox import Sandbox


def ask(setup: Setup, text: str, attachments: Attachments, sandbox: Sandbox, retry: bool) -> Iterator[Event]:
    conversation = setup.conversation
    earlier = [turn for turn in conversation.turns() if turn.role != "tool"]
    again = earlier.pop() if retry and unanswered(earlier, text) else None
    attached = setup.workspace.attached
    if kept := attached.of_question(again.id) if again and not attachments else []:
        attachments = check_attachments(kept, None, setup.model)
    run = Run(setup, text, sandbox, list(with_calls_made(earlier, again)))
    question = Question(conversation, text, again, attached=attachments.names, within=setup.within)
    asked = question.turn
    setup.workspace.begin(asked.id, partial(run.provenance.shown, asked))

    begun: list[str] = []  # the pieces of the answer that the user has seen

    def keep_progress(event: Event) -> None:
        if isinstance(event, Observed):
            question.keep(**run.provenance.progress(asked))
        elif isinstance(event, Text):
            begun.append(event.text)
        elif isinstance(event, Withdrawn):
            begun.clear()

    warnings: list[str] = []
    try:
        if again and again.details.get("attached") and not attachments:
            warnings.append("What was attached to this question is no longer kept. Attach it again to use it.")
        if not kept:
            warnings += attachments.keep(attached, asked.id)
        yield from (Notice(warning, warning=True) for warning in warnings)
        events = watched(_answer(setup, run, asked, earlier, attachments), keep_progress)
        outcome, usage = yield from noting_warnings(events, warnings)
        details = question.with_earlier_tries(outcome.details | {"steps": outcome.steps})
        details |= {"warnings": warnings, "usage": usage}
        if files := setup.workspace.written():
            details["files"] = [file.name for file in files]
        conversation.write(
            outcome.answer, "assistant", mark=asked.mark or ("echo" if outcome.echo else None), **details
        )
    except BaseException as cause:
        cut_off = {"begun": "".join(begun), **run.provenance.details(asked)} if begun else {}
        question.ended(cause, **cut_off | run.provenance.progress(asked))
        if isinstance(cause, MemorandaError):
            yield from run.draft.withdraw(str(cause))
        raise

    question.answered()
    yield from run.draft.finish(outcome.answer)
    answer, recalled, steps, sources = outcome.answer, outcome.recalled, details["steps"], outcome.sources
    result = Result(answer, conversation.session, recalled, steps, sources, warnings, usage)
    yield Answered(replace(result, files=files, claims=outcome.claims))


def _answer(
    setup: Setup, run: Run, asked: Turn, earlier: list[Turn], attachments: Attachments
) -> Generator[Event, None, tuple[Outcome, Usage]]:
    """Memory alone answers a look-back that is empty, or that the model is too small for or fails on."""
    hits = run.recall(asked.text, attached=bool(attachments))
    memory_can_answer = hits.lookback and not attachments and not setup.within
    needs_model = not memory_can_answer or (bool(hits or hits.sessions) and setup.profile.looks_back)
    if not needs_model:  # so the model's small context is no limit
        hits = run.recall(asked.text, Budgets().recalled)
    yield Recalled(setup.conversation.session, list(hits), hits.reading, turn=asked.id)
    yield from (Notice(warning, warning=True) for warning in hits.warnings)
    try:
        if needs_model:
            yield from setup.prepare_model(advise=not earlier)
            spending = setup.spending()
            outcome = yield from run.pursue(asked, hits, spending, setup.settings.max_steps, attachments, judged=True)
            return outcome, spending.usage()
    except ModelError as error:
        if not memory_can_answer:
            raise
        yield Notice(f"{error} This answer comes straight from memory.", warning=True)
    answer, cited = look_back(hits, earlier, setup.asker)
    return Outcome(answer, cited, list(hits), run.provenance.details(asked, cited)), Usage()
