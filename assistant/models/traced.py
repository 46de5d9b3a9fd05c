"""A model that writes each request and reply to a file, as JSON lines."""

import json
import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path

from memoranda.assistant.models.protocol import Model, Reply, Request, Updates, stream_of
from memoranda.errors import InputError, ModelError
from memoranda.settings import Settings
from memoranda.text.jsonable import plain

_WRITING = threading.Lock()


class TracedModel:
    def __init__(self, model: Model, path: Path, settings: Settings) -> None:
        self.name, self.profile = model.name, model.profile
        self._model = model
        self._path = path
        # Keys travel in headers, which never get here, but a user can paste one. Short ones are placeholders.
        keys = (settings.gemini_api_key, settings.openai_api_key, settings.token)
        self._keys = [key for key in keys if key and len(key) >= 8]
        self._append("")

    def preparation(self) -> str | None:
        return self._model.preparation()

    def prepare(self) -> None:
        self._model.prepare()

    def generate(self, request: Request) -> Reply:
        with self._logged(request):
            reply = self._model.generate(request)
        self._log("reply", replace(reply, state=None))
        return reply

    def stream(self, request: Request, pieces: bool = True) -> Updates:
        with self._logged(request), closing(stream_of(self._model, request, pieces)) as updates:
            for update in updates:
                if isinstance(update, Reply):
                    self._log("reply", replace(update, state=None))
                yield update

    @contextmanager
    def _logged(self, request: Request) -> Iterator[None]:
        messages = [replace(message, state=None) for message in request.messages]
        self._log("request", replace(request, messages=messages, stop=None))
        try:
            yield
        except ModelError as error:
            self._log("error", str(error))
            raise

    def _log(self, kind: str, value: object) -> None:
        entry = plain({"at": datetime.now(UTC), "model": self.name, kind: value})
        line = json.dumps(entry, ensure_ascii=False, default=lambda image: f"{len(image)} bytes")
        for key in self._keys:
            line = line.replace(key, "[key]")
        self._append(line + "\n")

    def _append(self, text: str) -> None:
        try:
            with _WRITING:
                self._path.touch(mode=0o600)  # it holds recalled memories
                with self._path.open("a", encoding="utf-8") as file:
                    file.write(text)
        except OSError as error:
            raise InputError(f"Can't write the trace to {self._path}: {error.strerror}.") from None
