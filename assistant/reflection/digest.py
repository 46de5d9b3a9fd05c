"""Summaries and facts by the model, for sessions that have only an extractive summary, such as imported ones."""

from collections.abc import Iterator, Sequence
from math import ceil

from memoranda.assistant.context.layers import prompt
from memoranda.assistant.events import Notice
from memoranda.assistant.models import load_model
from memoranda.assistant.models.protocol import Model
from memoranda.assistant.reflection.reflect import is_evidence, reflect, request_budget, worth_reading
from memoranda.errors import InputError, ModelError
from memoranda.memory.journal import Journal
from memoranda.memory.memory import Memory
from memoranda.text.tokens import count_tokens

FAILURES = 3  # sessions in a row

_LABEL_TOKENS = 30  # around each turn
_KNOWN_TOKENS = 800  # of facts and summary in each request


def digest_cost(memory: Memory) -> tuple[list[str], int]:
    """The sessions to digest, oldest first so that later facts replace earlier ones, and about how many tokens."""
    model, journal = _summary_model(memory), Journal(memory)
    sessions = [each for each in journal.unreflected(imported=True) if worth_reading(model, journal.fresh_turns(each))]
    said = {
        session: sum(
            count_tokens(turn.text) + _LABEL_TOKENS for turn in journal.fresh_turns(session) if is_evidence(turn)
        )
        for session in sessions
    }
    requests = sum(ceil(tokens / request_budget(memory, model)) for tokens in said.values())
    overhead = requests * (count_tokens(prompt("reflect")) + _KNOWN_TOKENS)
    return sessions[::-1], sum(said.values()) + overhead


def digest(memory: Memory, sessions: Sequence[str]) -> Iterator[Notice]:
    """One notice a session. Each request's result is committed at once, so a second digest resumes."""
    model, journal = _summary_model(memory), Journal(memory)
    failures = 0
    for number, session in enumerate(sessions, 1):
        place = f"{number}/{len(sessions)}"
        facts = 0
        try:
            while worth_reading(model, fresh := journal.fresh_turns(session)):
                facts += len(reflect(memory, model, session))
                if journal.fresh_turns(session)[:1] == fresh[:1]:  # another run has it
                    break
        except ModelError as error:
            failures += 1
            if failures == min(FAILURES, len(sessions)):
                raise
            yield Notice(f"{place} Skipped “{memory.session(session).title or session}”: {error}", warning=True)
        else:
            failures = 0
            yield Notice(f"{place} {memory.session(session).title} ({facts} new fact{'' if facts == 1 else 's'})")


def _summary_model(memory: Memory) -> Model:
    model = load_model(memory.settings.summary_model, memory.settings)
    if not model.profile.extracts_facts:
        raise InputError(f"{model.name} is too small to extract facts. Set GEMINI_API_KEY or MEMORANDA_SUMMARY_MODEL.")
    return model
