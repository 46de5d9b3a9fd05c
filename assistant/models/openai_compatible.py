"""Any server that speaks OpenAI's chat completions: OpenAI, DeepSeek, llama.cpp, LM Studio, vLLM."""

import json
import re
from base64 import b64encode
from codecs import BOM_UTF8
from collections.abc import Iterator, Sequence
from contextlib import closing
from itertools import chain, groupby
from typing import Any

import httpx2
import openai

from memoranda.assistant.models.openai_reply import Completion
from memoranda.assistant.models.protocol import Media, Message, Profile, Request, Restart
from memoranda.assistant.models.remote import Attempt, RemoteModel, with_schema
from memoranda.providers.failures import MAX_REPLY_BYTES
from memoranda.providers.openai_client import SERVICE, explained, openai_client

_AUDIO_FORMATS = {"audio/wav": "wav", "audio/mpeg": "mp3"}
# What a server may refuse, and the words by which it does. The first one used and named is dropped.
_DISPENSABLE = {
    "stream_options": r"stream_options|include_usage",
    "json_schema": r"response_format|response format|json_schema|json schema|structured output",
    "json_object": r"response_format|response format|json_object|json mode",
    "reasoning": r"reasoning_effort",
    "required": r"tool_choice|tool choice",
    "max_tokens": r"max_completion_tokens",
    "stream": r"\bstream(ing)?\b",
}
_OTHER_CAUSES = r"context|too long|too large|credit|image|audio"

_refused: dict[tuple[str | None, str], frozenset[str]] = {}  # by server and model, for the whole process


class OpenAIModel(RemoteModel):
    provider = "openai"
    service = SERVICE
    # The protocol can't be asked about images and audio; a server that disagrees says so.
    profile = Profile(takes_audio=True, audio_types=tuple(_AUDIO_FORMATS))
    if_cut = f"{RemoteModel.if_cut} For Ollama, write ollama:NAME, which sets the context."

    def prepare(self) -> None:
        openai_client(self._settings, self._model)

    def _attempt(self, request: Request, seconds: float) -> Attempt:
        """Asks again, more plainly, while the server refuses something that the request can do without."""
        server = self._settings.openai_base_url, self._model
        refused = _refused.get(server, frozenset())
        with explained(self._settings, self._model):
            while True:
                body, used = self._body(request, refused)
                try:
                    yield from self._complete(body, constrained=bool(request.schema))
                    _refused[server] = refused
                    return
                except openai.APIStatusError as error:
                    if not (part := _blamed(error, used)):
                        raise
                    refused |= {part}
                yield Restart()

    def _complete(self, body: dict[str, Any], constrained: bool) -> Attempt:
        client, completion = openai_client(self._settings, self._model), Completion(self.name, constrained)
        with closing(client.post("/chat/completions", body=body, cast_to=httpx2.Response, stream=True)) as response:
            for chunk in _chunks(response, completion):
                if error := chunk.get("error"):  # it came after the status had been sent
                    code = error.get("code") if isinstance(error, dict) else None
                    late = httpx2.Response(code if isinstance(code, int) else 500, request=response.request)
                    raise openai.APIStatusError("", response=late, body=error)
                yield from completion.add(chunk)
        yield completion.reply()

    def _body(self, request: Request, refused: frozenset[str]) -> tuple[dict[str, Any], set[str]]:
        """With the dispensable parts that it uses."""
        settings, system, used = self._settings, request.system, set()

        def uses(part: str) -> bool:
            if part not in refused:
                used.add(part)
            return part not in refused

        body: dict[str, Any] = {
            "model": self._model,
            "temperature": settings.temperature,
            "top_p": settings.top_p,
            "top_k": settings.top_k,
        }
        if settings.max_output_tokens:  # OpenAI's own models refuse the older name, and Ollama knows no other
            older = settings.openai_base_url and uses("max_tokens")
            body["max_tokens" if older else "max_completion_tokens"] = settings.max_output_tokens
        if uses("stream"):
            body |= {"stream": True, "stream_options": {"include_usage": True} if uses("stream_options") else None}
        if request.schema and uses("json_schema"):
            body["response_format"] = {
                "type": "json_schema",
                "json_schema": {"name": "reply", "schema": request.schema},
            }
        elif request.schema:
            system = with_schema(system, request.schema)
            body["response_format"] = {"type": "json_object"} if uses("json_object") else None
        if request.functions:
            body["tools"] = [{"type": "function", "function": vars(function)} for function in request.functions]
            mode = request.function_mode
            body["tool_choice"] = mode if mode != "any" else "required" if uses("required") else "auto"
            body["reasoning_effort"] = None if uses("reasoning") else "none"  # recent GPT models take tools only so
        body["messages"] = [{"role": "system", "content": system}, *self._messages(request.messages)]
        return {name: value for name, value in body.items() if value is not None}, used

    def _messages(self, messages: Sequence[Message]) -> Iterator[dict[str, Any]]:
        # Neighbours of one role are joined, because many chat templates insist on turns that alternate.
        for role, group in groupby(messages, lambda message: message.role):
            run = list(group)
            text = "\n\n".join(message.text for message in run if message.text)
            media = [each for message in run for each in message.images]
            calls: list[dict[str, Any]] = [
                {
                    "id": call.id or "call",
                    "type": "function",
                    "function": {"name": call.name, "arguments": call.arguments},
                }
                for message in run
                for call in message.calls
            ]
            if role == "tool":
                for message in run:
                    answered = (message.answers and message.answers.id) or "call"
                    yield {"role": role, "tool_call_id": answered, "content": message.text}
                if media:  # a tool's message can hold only text
                    yield _with_media("The tools made these images.", media)
            elif media:
                yield _with_media(text, media)
            else:
                thoughts, signatures = self._own_state(run[-1]) or ({}, {})
                calls = [call | signatures.get(call["id"], {}) for call in calls]
                yield {"role": role, "content": text} | ({"tool_calls": calls} | thoughts if calls else {})


def _blamed(error: openai.APIStatusError, used: set[str]) -> str | None:
    """The dispensable part that a refusal names. Where it names none, the schema is the likeliest."""
    if error.status_code not in (400, 404, 415, 422, 500, 501):
        return None
    said = str(error.body).lower()
    named = (part for part, words in _DISPENSABLE.items() if part in used and re.search(words, said))
    may_be_schema = "json_schema" in used and error.status_code in (400, 422) and not re.search(_OTHER_CAUSES, said)
    return next(named, "json_schema" if may_be_schema else None)


def _chunks(response: httpx2.Response, completion: Completion) -> Iterator[Any]:
    """A whole reply is one chunk. Servers ignore `stream`, and gateways mislabel, so the body says which it is."""
    rest = response.iter_bytes()
    start = next(filter(bytes.strip, rest), b"")
    if start.removeprefix(BOM_UTF8).lstrip().startswith(b"{"):
        yield json.loads(b"".join([start, *rest]))
        completion.ended = True
        return
    body = chain([start], rest, [b"\n\n"])  # the last event may lack its blank line
    events = httpx2.Response(200, headers={"content-type": "text/event-stream"}, content=body, request=response.request)
    # The library's own stream hides [DONE], and so the difference between an end and a cut.
    for event in httpx2.EventSource(events, max_event_size=MAX_REPLY_BYTES):
        if event.data.strip() == "[DONE]":
            completion.ended = True
            return
        if event.data:
            yield json.loads(event.data)


def _with_media(text: str, media: Sequence[Media]) -> dict[str, Any]:
    parts: list[dict[str, Any]] = [{"type": "text", "text": text}]
    for each in media:
        data = b64encode(each.data).decode()
        if audio_format := _AUDIO_FORMATS.get(each.media_type):
            parts.append({"type": "input_audio", "input_audio": {"data": data, "format": audio_format}})
        else:
            parts.append({"type": "image_url", "image_url": {"url": f"data:{each.media_type};base64,{data}"}})
    return {"role": "user", "content": parts}
