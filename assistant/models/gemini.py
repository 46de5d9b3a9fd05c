"""Gemini as a chat model."""

import base64
import json
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime
from functools import cache
from itertools import groupby
from pathlib import Path
from typing import Any

from google.genai import types

from memoranda.assistant.models.protocol import Call, Function, Message, Piece, Profile, Reply, Request, Restart
from memoranda.assistant.models.remote import Attempt, RemoteModel, State, token_count, with_schema
from memoranda.errors import ModelError
from memoranda.providers.failures import FALLBACK, RefusedRequestError, UnavailableError
from memoranda.providers.gemini_client import SERVICE, explained, gemini_client, http_options
from memoranda.settings import GEMINI_MODEL

FREE_TIER = (
    "On Gemini's free tier, Google may use what is sent to improve its products, and people may read it. "
    "That includes your recalled memories. A paid project or a local model avoids this."
)

# What Google's guide gives for a call that another model made.
_UNSIGNED = base64.urlsafe_b64decode("skip_thought_signature_validator")
_BLOCKED = {"SAFETY", "LANGUAGE", "BLOCKLIST", "PROHIBITED_CONTENT", "SPII", "IMAGE_SAFETY"}
_UNSUPPORTED_KEYWORDS = {"$schema", "const", "default", "pattern", "minLength", "maxLength", "allOf", "discriminator"}
# What it may refuse, in the order in which each is given up, and the words by which it names them.
_DISPENSABLE = {
    "schema": r"schema|too many states|function_declarations",
    "json": r"json mode|response.mime.type",
    "thoughts": r"thinking|include_thoughts",
}
_RECITATIONS = 3  # of one request
_QUOTE_LESS = (
    "\n\nYour last reply was stopped for repeating a published text at length. "
    "Write in your own words, and keep each quote to a few words, twelve at most."
)

_refused: dict[tuple[str | None, str, int], frozenset[str]] = {}  # by address, model and schemas, for the process


class _RecitationError(Exception):
    pass


class GeminiModel(RemoteModel):
    provider = "gemini"
    service = SERVICE
    profile = Profile(takes_audio=True, takes_video=True, context_tokens=1_000_000)

    def preparation(self) -> str | None:
        return next(_notices(self._settings.home), None) if self._settings.gemini_api_key else None

    def prepare(self) -> None:
        gemini_client(self._settings)
        # The library builds its validators at their first use, which would hold back the answer's first words.
        types.GenerateContentResponse(candidates=[types.Candidate(content=types.Content(parts=[types.Part()]))])

    def _attempt(self, request: Request, seconds: float) -> Attempt:
        """Asks again while Gemini refuses something that the request can do without, or stops it as a recitation."""
        key = self._settings.gemini_base_url, self._model, hash(repr((request.schema, request.functions)))
        refused, recitations = _refused.get(key, frozenset()), 0
        while True:
            config = self._config(request, refused)
            config.http_options = http_options(seconds)
            try:
                yield from self._complete(request.messages, config)
                if refused:
                    _refused[key] = refused
                return
            except RefusedRequestError as error:
                if not (part := _blamed(str(error), request, refused)):
                    raise
                refused |= {part}
            except _RecitationError:
                if (recitations := recitations + 1) == _RECITATIONS:
                    cause = "Gemini kept stopping its reply for quoting a published text (RECITATION)"
                    raise UnavailableError(cause, f"Ask for a summary, or {FALLBACK}", datetime.now(UTC)) from None
                request = replace(request, system=f"{request.system.removesuffix(_QUOTE_LESS)}{_QUOTE_LESS}")
            yield Restart()

    def _complete(self, messages: Sequence[Message], config: types.GenerateContentConfig) -> Attempt:
        models, contents = gemini_client(self._settings).models, self._contents(messages)
        parts: list[types.Part] = []
        calls: list[Call] = []
        finish, usage = None, types.GenerateContentResponseUsageMetadata()
        with explained(self._settings, self._model, f"Set MEMORANDA_MODEL to a current one, such as {GEMINI_MODEL}."):
            for chunk in models.generate_content_stream(model=self._model, contents=contents, config=config):
                candidate = _candidate(chunk)
                finish, usage = candidate.finish_reason or finish, chunk.usage_metadata or usage
                for part in (candidate.content and candidate.content.parts) or []:
                    if part.thought_signature or not part.thought:
                        parts.append(part)
                    if call := part.function_call:
                        calls.append(Call(call.name or "", json.dumps(call.args or {}), call.id))
                        yield Piece(calls[-1].arguments, len(calls) - 1, calls[-1].name)
                    elif part.text:
                        yield None if part.thought else Piece(part.text)
            if not finish:  # the library ends a cut stream as it does a whole one
                raise ValueError
        text = "".join(part.text for part in parts if part.text and not part.thought)
        yield Reply(
            text,
            calls,
            cut=finish is not None and finish.value in ("MAX_TOKENS", "CONTINUATION"),
            input_tokens=token_count(usage.prompt_token_count),
            output_tokens=token_count(usage.candidates_token_count) + token_count(usage.thoughts_token_count),
            state=State(self.name, _joined(parts)) if text or calls else None,
        )

    def _contents(self, messages: Sequence[Message]) -> list[types.Content]:
        # Gemini wants the results of parallel calls in one turn, and each thought signature on the part it came with.
        return [
            types.Content(
                role="model" if role == "assistant" else "user",
                parts=[part for message in run for part in self._own_state(message) or _parts(message)],
            )
            for role, run in groupby(messages, lambda message: message.role)
        ]

    def _config(self, request: Request, refused: frozenset[str]) -> types.GenerateContentConfig:
        config = types.GenerateContentConfig(
            system_instruction=request.system or None,
            store=False,  # the service would otherwise keep the request
            temperature=self._settings.temperature,
            top_p=self._settings.top_p,
            top_k=self._settings.top_k,
            max_output_tokens=self._settings.max_output_tokens,
            automatic_function_calling=types.AutomaticFunctionCallingConfig(disable=True),
            automatic_continuation=False,  # its further requests would escape the pace and the deadline
        )
        if "thoughts" not in refused:  # they are the only sign of life while it thinks
            config.thinking_config = types.ThinkingConfig(include_thoughts=True)
        if request.schema and "json" not in refused:
            config.response_mime_type = "application/json"
        if request.schema and refused & {"schema", "json"}:
            config.system_instruction = with_schema(request.system, request.schema)
        elif request.schema:
            config.response_json_schema = _supported(request.schema)
        if request.functions:
            declarations = [_declared(function, plainly="schema" in refused) for function in request.functions]
            mode = types.FunctionCallingConfigMode(request.function_mode.upper())
            config.tools = [types.Tool(function_declarations=declarations)]
            config.tool_config = types.ToolConfig(function_calling_config=types.FunctionCallingConfig(mode=mode))
        return config


def _blamed(said: str, request: Request, refused: frozenset[str]) -> str | None:
    """What to do without next. A schema that is too large gets a bare "invalid argument"."""
    used = {"schema": request.schema or request.functions, "json": request.schema, "thoughts": True}
    left = [part for part in _DISPENSABLE if used[part] and part not in refused]
    named = (part for part in left if re.search(_DISPENSABLE[part], said, re.IGNORECASE))
    return next(named, left[0] if left and "invalid argument" in said.lower() else None)


def _declared(function: Function, plainly: bool) -> types.FunctionDeclaration:
    description, parameters = function.description, _supported(function.parameters)
    if plainly:
        description += f"\nIts arguments fit this JSON schema: {json.dumps(parameters, ensure_ascii=False)}"
        parameters = {"type": "object", "properties": {name: {} for name in parameters.get("properties", ())}}
    return types.FunctionDeclaration(name=function.name, description=description, parameters_json_schema=parameters)


def _supported(schema: Any) -> Any:
    """`schema` in the subset that Gemini takes. The caller checks replies against the whole."""
    if not isinstance(schema, dict):
        return schema
    kept: dict[str, Any] = {"enum": [schema["const"]]} if "const" in schema else {}
    for keyword, value in schema.items():
        if keyword in ("properties", "$defs"):  # their keys are names, and a name may be "pattern"
            kept[keyword] = {name: _supported(part) for name, part in value.items()}
        elif keyword not in _UNSUPPORTED_KEYWORDS:
            kept[keyword] = [_supported(part) for part in value] if isinstance(value, list) else _supported(value)
    return kept


def _parts(message: Message) -> list[types.Part]:
    parts = [types.Part.from_bytes(data=image.data, mime_type=image.media_type) for image in message.images]
    if call := message.answers:
        result = types.FunctionResponse(id=call.id, name=call.name, response={"output": message.text})
        return [types.Part(function_response=result), *parts]
    if message.text:
        parts.append(types.Part(text=message.text))
    for call in message.calls:
        function_call = types.FunctionCall(id=call.id, name=call.name, args=call.parsed())
        parts.append(types.Part(function_call=function_call, thought_signature=_UNSIGNED))
    return parts or [types.Part(text="(empty)")]  # a turn with no text is refused


def _candidate(response: types.GenerateContentResponse) -> types.Candidate:
    if response.prompt_feedback and (reason := response.prompt_feedback.block_reason):
        raise ModelError(f"Gemini blocked the prompt ({reason.value}). Reword the question, or choose another model.")
    candidate = response.candidates[0] if response.candidates else types.Candidate()
    if candidate.finish_reason == types.FinishReason.RECITATION:
        raise _RecitationError
    if (finish := candidate.finish_reason) and finish.value in _BLOCKED:
        raise ModelError(f"Gemini blocked its reply ({finish.value}). Reword the question, or choose another model.")
    return candidate


def _joined(parts: Sequence[types.Part]) -> list[types.Part]:
    """A stream's many bits of text as one part. A signed part must stay as it is."""
    joined: list[types.Part] = []
    for plain, run in groupby(parts, lambda part: part.model_fields_set == {"text"}):
        if not plain:
            joined += run
        elif text := "".join(part.text or "" for part in run):
            joined.append(types.Part(text=text))
    return joined


@cache
def _notices(home: Path) -> Iterator[str]:
    """The notice, unless this home has had it. Where there is no home, none is made: each process says it once."""
    marker = home / "gemini-notice-shown"
    with suppress(OSError):
        if marker.exists():
            return iter([])
        marker.touch(0o600)
    return iter([FREE_TIER])
