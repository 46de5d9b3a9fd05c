"""A finished exchange becomes a summary and facts, in one call of the cheaper model."""

import logging
import random
import threading
from collections import Counter
from collections.abc import Generator, Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import replace
from functools import lru_cache
from typing import Any, get_args

from pydantic import Field

from memoranda.assistant.context.fencing import author_of, date_of, quote
from memoranda.assistant.context.layers import prompt
from memoranda.assistant.decision import TEXT, AnyShape, MistakeError, Shape, object_of, read_reply, validate
from memoranda.assistant.events import Event, Notice, Waiting, drained
from memoranda.assistant.judging.findings import weighed
from memoranda.assistant.judging.judge import Judge, JudgeModels
from memoranda.assistant.models.protocol import Message, Model, Reply, Request, Wait, stream_of
from memoranda.assistant.reflection.stated import Stated, request_for, statements
from memoranda.assistant.run.configure import judge_for
from memoranda.assistant.run.conversation import StoredConversation
from memoranda.errors import MemorandaError, ModelError
from memoranda.memory.facts.repeats import own_words
from memoranda.memory.journal import Journal, ProposedFact
from memoranda.memory.memory import Memory
from memoranda.memory.types import Fact, FactKind, Turn
from memoranda.text.tokens import count_tokens
from memoranda.text.words import stems

CONTEXT_TOKENS = 16_000

_SECONDS = 60
_FACTS = 40  # shown to the model
_CLAIM = {"kind": TEXT | {"enum": list(get_args(FactKind))}, "subject": TEXT, "text": TEXT, "quote": TEXT}
_SCHEMA = object_of(
    {
        "title": TEXT,
        "summary": TEXT,
        "facts": {"type": "array", "items": object_of(_CLAIM | {"replaces": TEXT}, "replaces")},
    }
)

_log = logging.getLogger("memoranda")
_running: Counter[str] = Counter()
_running_lock = threading.Lock()


class _Reflection(Shape):
    summary: str = Field(pattern=r"\S")
    title: str = ""
    facts: list[Any] = Field(default_factory=list)  # checked one by one, so that a bad one costs only itself


class _Claim(Shape):
    kind: FactKind = "fact"
    subject: str = ""
    text: str
    quote: str
    replaces: str = ""


@contextmanager
def in_progress(session: str) -> Iterator[None]:
    """Keeps the other runs of this process from catching up on a session that will reflect by itself."""
    with _running_lock:
        _running[session] += 1
    try:
        yield
    finally:
        with _running_lock:
            _running.subtract([session])
            if not _running[session]:
                del _running[session]


def after_answer(conversation: StoredConversation, model: Model, judge: JudgeModels) -> Iterator[Event]:
    """Embeds what is new, and reflects on this session and on one that an earlier run left undone."""
    memory, journal = conversation.memory, conversation.journal
    try:
        yield from (Notice(warning, warning=True) for warning in journal.index())
        yield from _reflecting(memory, model, judge, conversation.session)
        if undone := [other for other in journal.unreflected() if other not in _running]:
            # At random, so that a session which the model always refuses can't hold up the rest.
            with in_progress(other := random.choice(undone)):
                yield from _reflecting(memory, model, judge, other, catching_up=True)
    except MemorandaError as error:
        yield Notice(f"The exchange is stored, but a summary must wait for a later run: {error}")


def reflect(memory: Memory, model: Model, session: str) -> list[Fact]:
    """Covers as many of the session's fresh turns as one request holds. Returns the new facts."""
    return drained(_reflecting(memory, model, judge_for(memory.settings, model, None), session))


def _reflecting(
    memory: Memory, model: Model, judge: JudgeModels, session: str, catching_up: bool = False
) -> Generator[Event, None, list[Fact]]:
    """Leaves the session to a run, in any process, that is reflecting on it, or will once it has answered."""
    journal, at_once = Journal(memory), threading.Event()
    at_once.set()
    with memory.session_lock(f"{session}\nreflection", at_once) as alone:
        if not alone:
            return []
        with memory.session_lock(session, at_once) as answered:
            if not answered:
                return []
            # A model that is too slow to summarise doesn't keep the user waiting for another session's facts.
            turns = journal.fresh_turns(session) if model.profile.summarises or not catching_up else []
            if not (has_work := worth_reading(model, turns)) or not model.profile.summarises:
                journal.summarise(session)
        if not has_work:
            return []
        reading = _reflecting_on if model.profile.summarises else _extracting
        return (yield from reading(memory, journal, model, judge, session, turns))


def worth_reading(model: Model, turns: Sequence[Turn]) -> bool:
    if model.profile.summarises:
        return any(map(is_evidence, turns))
    return model.profile.extracts_facts and bool(statements(turns)[0])


def _extracting(
    memory: Memory, journal: Journal, model: Model, judge: JudgeModels, session: str, turns: Sequence[Turn]
) -> Generator[Event, None, list[Fact]]:
    """The summary stays an extract."""
    said, through = statements(turns)
    assert through
    known = _related([fact for fact in memory.facts() if fact.said_by == through.said_by], " ".join(said))
    found = yield from _asked(model, request_for(said, list(known.values()), model.profile.seconds), Stated)
    claims = yield from weighed(_judging(judge), list(_claims(found.facts, {})), turns, journal.rivals())
    return journal.reflect(session, through=through.id, summary=memory.session(session).summary, claims=claims)


def _reflecting_on(
    memory: Memory, journal: Journal, model: Model, judge: JudgeModels, session: str, turns: Sequence[Turn]
) -> Generator[Event, None, list[Fact]]:
    budget = request_budget(memory, model)
    said, through = _transcript(turns, budget)
    known = _related([fact for fact in memory.facts() if fact.said_by == through.said_by], said)
    listing = "\n".join(f"{name}: [{fact.kind}; {fact.subject}] {fact.text}" for name, fact in known.items())
    about = memory.session(session)
    sections = [
        ("Facts already known", listing and quote(listing, budget // 5)),
        ("The conversation's summary until now", about.turns > len(turns) and quote(about.summary, budget // 8)),
        ("New turns", said),
    ]
    text = "\n\n".join(f"# {heading}\n{body}" for heading, body in sections if body)
    seconds = model.profile.seconds if model.profile.in_process else _SECONDS
    request = Request(prompt("reflect"), [Message("user", text)], schema=_SCHEMA, seconds=seconds)
    found = yield from _asked(model, request, _Reflection)
    claims = yield from weighed(_judging(judge), list(_claims(found.facts, known)), turns, journal.rivals())
    return journal.reflect(session, through=through.id, summary=found.summary, title=found.title or None, claims=claims)


def _asked(model: Model, request: Request, shape: type[AnyShape]) -> Generator[Waiting, None, AnyShape]:
    reply = yield from _reply(model, request)
    for caution in reply.cautions:
        _log.warning(caution)
    try:
        return read_reply(reply, shape)
    except MistakeError as mistake:
        raise ModelError(f"The reply of {model.name} can't be used, since {mistake}.") from None


def _judging(judge: JudgeModels) -> Judge:
    return Judge(judge, lambda model, request: _reply(model, replace(request, seconds=model.profile.seconds)))


def _reply(model: Model, request: Request) -> Generator[Waiting, None, Reply]:
    """The user has the answer already, so is not kept waiting for long."""
    waited = 0.0
    with closing(stream_of(model, request, pieces=False)) as updates:
        for update in updates:
            if isinstance(update, Reply):
                reply = update
            elif isinstance(update, Wait):
                if (waited := waited + update.seconds) > _SECONDS:
                    raise ModelError(f"The wait for {update.reason} is over {_SECONDS} s.")
                text = f"Waiting {update.seconds:.0f} s for {update.reason}."
                yield Waiting(text, seconds=update.seconds, reason=update.reason)
    return reply


def request_budget(memory: Memory, model: Model) -> int:
    """The tokens of turns in one request. The rest of the context is for known facts and the summary until now."""
    context = memory.settings.context_tokens or min(CONTEXT_TOKENS, model.profile.context_tokens or CONTEXT_TOKENS)
    return max(context - count_tokens(prompt("reflect")), 300) * 2 // 3


def is_evidence(turn: Turn) -> bool:
    """Look-backs and echoes hold recalled text, which is never extracted again."""
    return turn.role in ("user", "assistant") and not turn.mark


def _transcript(turns: Sequence[Turn], budget: int) -> tuple[str, Turn]:
    """The first turns that fit, and the last of them."""
    texts: list[str] = []
    room, through = budget, turns[0]
    for turn in turns:
        if is_evidence(turn):
            text = quote(own_words(turn), budget // 2, date=date_of(turn.at), by=author_of(turn.role, turn.speaker))
            room -= count_tokens(text) + 1
            if room < 0 and texts:
                break
            texts.append(text)
        through = turn
    return "\n".join(texts), through


def _related(facts: Sequence[Fact], text: str) -> dict[str, Fact]:
    """The facts that share most words with `text`, under short names that a model copies without slips."""
    words = set(stems(text))
    ranked = sorted(facts, key=lambda fact: -len(words & _words_of(fact)))
    return {f"F{number}": fact for number, fact in enumerate(ranked[:_FACTS], 1)}


@lru_cache(4096)
def _words_of(fact: Fact) -> frozenset[str]:
    return frozenset(stems(f"{fact.subject} {fact.text}"))


def _claims(items: Sequence[Any], known: dict[str, Fact]) -> Iterator[ProposedFact]:
    for item in items:
        try:
            claim = validate(item, _Claim)
        except MistakeError:
            continue
        replaced = known.get(claim.replaces)
        yield ProposedFact(
            claim.kind, claim.subject or claim.text, claim.text, claim.quote, replaced.id if replaced else None
        )
