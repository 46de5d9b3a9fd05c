"""A model on this machine, so that nothing needs a key or a service."""

import json
import math
import threading
from collections.abc import Iterable
from contextlib import closing, suppress
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import httpx2
from pydantic_core import from_json

from memoranda.assistant.models.embedded.abilities import profile_for
from memoranda.assistant.models.embedded.installing import models_folder
from memoranda.assistant.models.embedded.weights import Weights
from memoranda.assistant.models.protocol import Piece, Reply, Request, Updates
from memoranda.assistant.models.remote import reply_in
from memoranda.errors import ModelError
from memoranda.providers.deadline import Deadline
from memoranda.settings import Settings
from memoranda.text.clean import storable

if TYPE_CHECKING:
    from memoranda.assistant.models.embedded.engine import Engine

_OUTPUT_TOKENS = 2_000  # unless the request or the user sets a limit
_LEAST_CONTEXT = 8192
_REPEATED = 40  # the fewest tokens of pure repetition that mean that the model is stuck
_UNENFORCED = "The embedded model can't follow the schema. Simplify your tools' parameters."


class EmbeddedModel:
    def __init__(self, source: str, settings: Settings) -> None:
        """An empty `source` is the default model."""
        self.name = f"local:{source}" if source else "local"
        self.profile = profile_for(source)
        self._weights = Weights(source)
        self._settings = settings

    def preparation(self) -> str | None:
        with suppress(ModelError):  # `prepare` reports it
            return self._weights.work_ahead()
        return None

    def prepare(self) -> None:
        self._engine()

    def generate(self, request: Request) -> Reply:
        return reply_in(self.stream(request, pieces=False))

    def stream(self, request: Request, pieces: bool = True) -> Updates:
        engine, draft = self._engine(), _Draft()
        seconds = threading.TIMEOUT_MAX if request.seconds is None else request.seconds
        with Deadline(seconds, stop=request.stop) as deadline:
            try:
                with engine.turn(deadline):
                    with deadline.applied():
                        body = self._body(request, engine)
                    with closing(engine.chat(body, deadline)) as chunks:
                        for chunk in chunks:
                            if (text := draft.add(chunk)) and pieces:
                                yield Piece(text)
                            if request.schema and draft.pieces and not draft.pieces[0].startswith("{"):
                                raise ModelError(_UNENFORCED)  # the engine passes over a schema that it can't compile
                            if draft.stuck:
                                break
            except httpx2.RequestError:
                if deadline.remaining():
                    raise ModelError("The embedded model's engine stopped. Free some memory, and try again.") from None
                if not draft.pieces:
                    advice = "Raise MEMORANDA_MAX_SECONDS, or ask for less."
                    raise ModelError(f"The embedded model ran out of time. {advice}") from None
        yield draft.reply(constrained=bool(request.schema))

    def _engine(self) -> "Engine":
        from memoranda.assistant.models.embedded.engine import engine_for

        context = self._settings.context_tokens or self.profile.context_tokens or 0
        asked = context + (self._settings.max_output_tokens or _OUTPUT_TOKENS)
        return engine_for(self._weights.file(), max(asked, _LEAST_CONTEXT), starts_folder())

    def _body(self, request: Request, engine: "Engine") -> dict[str, Any]:
        def chat(turns: Iterable[tuple[str, str]]) -> dict[str, Any]:
            messages = [{"role": role, "content": engine.as_text(storable(text))} for role, text in turns]
            return {"messages": messages, "chat_template_kwargs": {"enable_thinking": False}}

        opening = [("system", request.system), *((example.role, example.text) for example in request.examples)]
        engine.start_with(chat([*opening, ("user", "")]) if request.examples else None, len(request.messages) > 1)
        settings = self._settings
        body = chat([*opening, *((message.role, message.text) for message in request.messages)]) | {
            "max_tokens": request.output_tokens or settings.max_output_tokens or _OUTPUT_TOKENS,
            "temperature": settings.temperature or 0,
            "top_p": 1 if settings.top_p is None else settings.top_p,
            "top_k": settings.top_k or 0,
            "min_p": 0,
            "timings_per_token": True,  # so that a reply that is cut short is counted too
        }
        if request.schema:
            body |= engine.constraint(request.schema)
        if request.odds:
            body["n_probs"] = request.odds
        return body


def starts_folder() -> Path:
    return models_folder() / "starts"


class _Draft:
    """A reply so far."""

    def __init__(self) -> None:
        self.pieces: list[str] = []  # mostly a token each
        self._reply = Reply("", cut=True)

    def add(self, chunk: dict[str, Any]) -> str:
        [choice] = chunk["choices"] or [{}]
        if timings := chunk.get("timings"):
            cached = timings["cache_n"]
            read, written = cached + timings["prompt_n"], timings["predicted_n"]
            self._reply = replace(self._reply, input_tokens=read, output_tokens=written, cached_tokens=cached)
        if (scored := choice.get("logprobs")) and not self._reply.odds:
            odds: dict[str, float] = {}
            for each in scored["content"][0]["top_logprobs"]:  # two tokens can read alike
                odds[each["token"]] = odds.get(each["token"], 0) + math.exp(each["logprob"])
            self._reply = replace(self._reply, odds=odds)
        if choice.get("finish_reason") == "stop":
            self._reply = replace(self._reply, cut=False)
        text: str = choice.get("text") or choice.get("delta", {}).get("content") or ""
        if text := text if self.pieces else text.lstrip():
            self.pieces.append(text)
        return text

    @property
    def stuck(self) -> bool:
        """Whether it has just written the same thing three times in a row. Calls that only begin alike are fine."""
        spans = ((period, max(2 * period, _REPEATED)) for period in range(1, len(self.pieces) // 3 + 1))
        return any(self.pieces[-span:] == self.pieces[-span - period : -period] for period, span in spans)

    def reply(self, constrained: bool) -> Reply:
        text = "".join(self.pieces)
        if constrained and self._reply.cut:
            with suppress(ValueError):  # the JSON is ended where it stands, so that a long answer isn't lost whole
                text = json.dumps(from_json(text, allow_partial="trailing-strings"), ensure_ascii=False)
        return replace(self._reply, text=text)
