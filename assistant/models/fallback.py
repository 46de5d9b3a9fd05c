"""A model with another to take over when it is out of quota, overloaded or failing."""

from collections.abc import Callable
from dataclasses import replace
from datetime import UTC, datetime, timedelta

from memoranda.assistant.models.protocol import Caution, Model, Reply, Request, Restart, Updates, stream_of
from memoranda.assistant.models.remote import reply_in
from memoranda.errors import ModelError
from memoranda.providers.failures import UnavailableError

_RETRY = timedelta(minutes=10)  # for a quota that doesn't say when it returns


class ModelWithFallback:
    def __init__(self, model: Model, fallback: Model) -> None:
        self.name, self.profile = model.name, model.profile
        self._model, self._fallback = model, fallback
        self._spent: tuple[str, datetime] | None = None  # why, and until when

    def preparation(self) -> str | None:
        return self._model.preparation() or self._fallback.preparation()

    def prepare(self) -> None:
        self._model.prepare()

    def generate(self, request: Request) -> Reply:
        return reply_in(self._updates(lambda model: (each.generate(request) for each in [model])))

    def stream(self, request: Request, pieces: bool = True) -> Updates:
        return self._updates(lambda model: stream_of(model, request, pieces))

    def _updates(self, ask: Callable[[Model], Updates]) -> Updates:
        spent = self._spent
        if not spent or datetime.now(UTC) >= spent[1]:
            try:
                yield from ask(self._model)
                return
            except UnavailableError as error:
                spent = self._spent = error.cause, error.until or datetime.now(UTC) + _RETRY
            yield Restart()
        caution = f"{spent[0]}. {self._fallback.name} answers in its place."
        yield Caution(caution)
        try:
            for update in ask(self._fallback):
                yield replace(update, cautions=[caution, *update.cautions]) if isinstance(update, Reply) else update
        except ModelError as error:
            why = f"{error.cause}." if isinstance(error, UnavailableError) else error
            raise ModelError(f"{spent[0]}. The fallback model failed too: {why}") from None
