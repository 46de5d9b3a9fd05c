"""Ollama, through its own API: the OpenAI-compatible one can't set the context."""

import json
from base64 import b64encode
from collections.abc import Iterator, Sequence
from functools import cache
from typing import Any

import httpx2

from memoranda.assistant.models.protocol import Call, Message, Piece, Profile, Reply, Request
from memoranda.assistant.models.remote import Attempt, RemoteModel, as_json, token_count
from memoranda.assistant.models.thinking import Unthinking
from memoranda.errors import ModelError
from memoranda.providers import failures
from memoranda.providers.http_client import http_client, retry_after
from memoranda.providers.retry import TryAgain

_PORT = 11434
_PROMPT_TOKENS = 32_000  # a run's default budget
_REPLY_TOKENS = 4096


class OllamaModel(RemoteModel):
    provider = "ollama"
    service = "Ollama"
    profile = Profile(parallel=False, seconds=900)  # by default it serves one request at a time, often on a CPU
    if_cut = "Its own context is smaller than was asked for: lower MEMORANDA_CONTEXT_TOKENS."

    def _attempt(self, request: Request, seconds: float) -> Attempt:
        text, calls, chunk = Unthinking(), list[Call](), dict[str, Any]()
        address = self._settings.ollama_host or "127.0.0.1"
        try:
            address = _address(address)
            with _client().stream("POST", f"{address}/api/chat", json=self._body(request)) as response:
                if not response.is_success:
                    response.read()
                    raise self._refusal(response.status_code, _explanation(response), retry_after(response.headers))
                for chunk in map(json.loads, _lines(response)):
                    if chunk.get("error"):
                        raise self._refusal(500, chunk["error"], None)
                    message = chunk.get("message") or {}
                    if message.get("thinking"):
                        yield None
                    yield from text.add(message.get("content") or "")
                    for sent in message.get("tool_calls") or []:
                        function, place = sent["function"], len(calls)
                        name, arguments = str(function["name"]), as_json(function.get("arguments"))
                        calls.append(Call(name, arguments, sent.get("id") or f"call_{place}"))
                        yield Piece(arguments, place, name)
            if not chunk.get("done"):
                raise ValueError
        except (httpx2.RequestError, httpx2.InvalidURL) as error:
            raise failures.transport_failure(error, "Ollama", "OLLAMA_HOST", address) from None
        except failures.MALFORMED:
            raise failures.malformed("Ollama", "OLLAMA_HOST") from None
        tokens = token_count(chunk.get("prompt_eval_count")), token_count(chunk.get("eval_count"))
        yield Reply(text.text, calls, chunk.get("done_reason") == "length", *tokens)

    def _body(self, request: Request) -> dict[str, Any]:
        settings = self._settings
        options = {
            # The same for every request: Ollama loads the model anew when it changes.
            "num_ctx": (settings.context_tokens or _PROMPT_TOKENS) + (settings.max_output_tokens or _REPLY_TOKENS),
            "num_predict": settings.max_output_tokens,
            "temperature": settings.temperature,
            "top_p": settings.top_p,
            "top_k": settings.top_k,
        }
        body: dict[str, Any] = {
            "model": self._model,
            "messages": [{"role": "system", "content": request.system}, *_messages(request.messages)],
            "options": {name: value for name, value in options.items() if value is not None},
            "stream": True,
        }
        if request.schema:
            body["format"] = request.schema
        if request.functions and request.function_mode != "none":  # it has no way to require or forbid a call
            body["tools"] = [{"type": "function", "function": vars(function)} for function in request.functions]
        return body

    def _refusal(self, status: int, explanation: object, delay: float | None) -> Exception:
        said = failures.servers_words(explanation)
        if status == 404:
            return ModelError(
                f"Ollama has no model {self._model}. Run `ollama pull {self._model}`, and check OLLAMA_HOST."
            )
        if status == 429:
            return failures.rate_limited("Ollama", delay)
        if "does not support tools" in said:
            return ModelError(f"{self.name} can't call functions. Set MEMORANDA_TOOL_CALLING=json.")
        if "memory" in said:
            advice = "Lower MEMORANDA_CONTEXT_TOKENS, or choose a smaller model."
            return ModelError(f"Ollama can't load {self._model}: {said}. {advice}")
        if status >= 500:
            return TryAgain(ModelError(f"Ollama failed ({status}): {said}. Try again later."), delay)
        return ModelError(f"Ollama refused the request ({status}): {said}. Check the settings for {self._model}.")


@cache
def _client() -> httpx2.Client:
    return http_client(60, max_bytes=failures.MAX_REPLY_BYTES)


def _address(host: str) -> str:
    """OLLAMA_HOST as Ollama reads it: the scheme, the host and the port may each be missing."""
    host = host.strip()
    url = httpx2.URL(host if "://" in host else f"http://{'127.0.0.1' * host.startswith(':')}{host}")
    if "://" not in host and not url.port and not host.endswith(":80"):
        url = url.copy_with(port=_PORT)
    if url.host in ("0.0.0.0", "::"):  # as set for the server, to listen everywhere
        url = url.copy_with(host="localhost")
    return str(url).rstrip("/").removesuffix("/v1")


def _messages(messages: Sequence[Message]) -> Iterator[dict[str, Any]]:
    for message in messages:
        calls = [{"function": {"name": call.name, "arguments": call.parsed()}} for call in message.calls]
        images = [b64encode(image.data).decode() for image in message.images]
        extras = {"tool_calls": calls, "images": images, "tool_name": message.answers and message.answers.name}
        yield {"role": message.role, "content": message.text} | {name: each for name, each in extras.items() if each}


def _lines(response: httpx2.Response) -> Iterator[bytes]:
    """Only a line feed ends one: `iter_lines` would also cut at separators that a JSON string may hold."""
    pending = bytearray()
    for chunk in response.iter_bytes():
        pending += chunk
        if b"\n" in chunk:
            *lines, pending = pending.split(b"\n")
            yield from (bytes(line) for line in lines if line.strip())
    if pending.strip():
        yield bytes(pending)


def _explanation(response: httpx2.Response) -> object:
    try:
        return response.json()["error"]
    except failures.MALFORMED:
        return response.text
