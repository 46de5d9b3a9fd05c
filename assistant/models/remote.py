"""What models behind a server share: retries, limits, and checks of the reply."""

import json
import re
from collections.abc import Generator, Iterable
from contextlib import closing
from dataclasses import dataclass, replace
from typing import Any

from memoranda.assistant.models.protocol import (
    Caution,
    Message,
    Piece,
    Profile,
    Reply,
    Request,
    Restart,
    Update,
    Updates,
    Wait,
)
from memoranda.errors import ModelError
from memoranda.providers.failures import too_large
from memoranda.providers.retry import attempts
from memoranda.settings import Settings

MAX_REPLY_CHARACTERS = 1_000_000

# No tokenizer makes much fewer tokens of a text than this has matches.
_LEAST_TOKEN = re.compile(r"[\u2e80-\ud7ff]{1,2}|[^\W\d]{1,16}|\d{1,3}|[^\w\s]+")
_SMALLEST_CONTEXT = 1000  # a count below this is a placeholder, or leaves out what was cached

Attempt = Generator[Piece | Restart | Reply | None, None, None]  # None is a sign of life, such as a thought


@dataclass(frozen=True)
class State:
    """What only the model that wrote a turn can take back."""

    model: str
    value: Any


class RemoteModel:
    provider: str
    service: str  # as messages name it
    profile = Profile()
    if_cut = "Raise the model's context on its server, or lower MEMORANDA_CONTEXT_TOKENS."

    def __init__(self, model: str, settings: Settings) -> None:
        self.name = f"{self.provider}:{model}"
        self._model = model
        self._settings = settings

    def preparation(self) -> str | None:
        return None

    def prepare(self) -> None:
        pass

    def generate(self, request: Request) -> Reply:
        return reply_in(self._updates(request, live=False, patient=False))

    def stream(self, request: Request, pieces: bool = True) -> Updates:
        return self._updates(request, live=pieces, patient=self._settings.max_seconds is None)

    def _attempt(self, request: Request, seconds: float) -> Attempt:
        """One request's pieces, and then the reply. Raises TryAgain or ModelError.

        It is always streamed: a long reply takes longer to write than a request may stay silent.
        """
        raise NotImplementedError

    def _own_state(self, message: Message) -> Any:
        return message.state.value if isinstance(message.state, State) and message.state.model == self.name else None

    def _updates(self, request: Request, live: bool, patient: bool) -> Updates:
        self.prepare()
        for media in (media for message in request.messages for media in message.images):
            if not self.profile.takes(media.media_type):
                raise ModelError(f"{self.name} can't take {media.media_type}. Choose a model that does.")
        updates = attempts(
            lambda seconds: self._attempt(request, seconds),
            self.service,
            self._settings,
            request.seconds,
            stop=request.stop,
            patient=patient,
            outlast=self._settings.fallback_model in (None, self.name),  # unless another can take over
        )
        characters = 0
        with closing(updates):
            for update in updates:
                if isinstance(update, Piece):
                    if (characters := characters + len(update.text)) > MAX_REPLY_CHARACTERS:
                        raise too_large(self.service)
                    if live:
                        yield update
                elif isinstance(update, Restart | Wait):
                    if characters and live:
                        yield Restart()
                    characters = 0
                    if isinstance(update, Wait):
                        yield update
                elif update:
                    reply = update
        if reply.cut and not reply.text and not reply.calls:
            raise ModelError(f"{self.name} spent all its output tokens on thinking. Raise MEMORANDA_MAX_OUTPUT_TOKENS.")
        if _was_cut(request, reply.input_tokens):
            # It holds no count, so that a run shows it once.
            caution = (
                f"The prompt was cut: {self.name} read only a part of it, and may have missed things. {self.if_cut}"
            )
            yield Caution(caution)
            reply = replace(reply, cautions=[caution])
        yield reply


def with_schema(system: str, schema: dict[str, Any]) -> str:
    """The instructions for a server that won't enforce `schema`."""
    written = json.dumps(schema, ensure_ascii=False)
    return f"{system}\n\nReply with one JSON object, and nothing else, that fits this JSON schema:\n{written}"


def reply_in(updates: Iterable[Update]) -> Reply:
    [reply] = (update for update in updates if isinstance(update, Reply))
    return reply


def token_count(reported: object) -> int:
    """0, which stands for unknown, unless it is a count."""
    return int(count[1]) if (count := re.fullmatch(r"(\d{1,9})(\.0)?", str(reported))) else 0


def as_json(arguments: object) -> str:
    """A call's arguments. Some servers send the object itself, or nothing for a tool without parameters."""
    return arguments if arguments and isinstance(arguments, str) else json.dumps(arguments or {})


def _was_cut(request: Request, tokens_read: int) -> bool:
    if tokens_read < _SMALLEST_CONTEXT:
        return False
    texts = [request.system, *(message.text for message in request.messages)]
    return tokens_read < 0.9 * sum(len(_LEAST_TOKEN.findall(text)) for text in texts)
