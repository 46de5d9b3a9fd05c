"""The client of OpenAI-compatible servers, and what their failures mean. The chat model and the embedder share both."""

import json
import re
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import cache
from typing import TypeVar

import httpx2
import openai

from memoranda.errors import ModelError
from memoranda.providers import failures
from memoranda.providers.failures import FALLBACK, UnavailableError
from memoranda.providers.http_client import http_client, retry_after
from memoranda.providers.retry import persist
from memoranda.settings import Settings

T = TypeVar("T")

SERVICE = "the model"
_ADDRESS = "https://api.openai.com/v1"
_NO_CREDIT = re.compile(r"insufficient_quota|credit_balance|billing_(hard_limit|not_active)|credit balance is")
_making_client = threading.Lock()


def openai_client(settings: Settings, model: str) -> openai.OpenAI:
    """The process's one client for this key and address."""
    key, base_url = settings.openai_api_key, settings.openai_base_url
    if not key and not base_url:
        raise ModelError(f"openai:{model} needs OPENAI_API_KEY, or OPENAI_BASE_URL for a server of your own.")
    try:
        with _making_client:  # the SDK insists on a key, which a local server ignores
            return _client(failures.sendable_key(key, "OPENAI_API_KEY") if key else "none", base_url or _ADDRESS)
    except httpx2.InvalidURL as error:
        raise failures.transport_failure(error, SERVICE, "OPENAI_BASE_URL", base_url) from None


def call_openai(
    send: Callable[[openai.OpenAI], T], settings: Settings, *, model: str, setting: str, seconds: float | None
) -> T:
    """Call `send` with pacing and retries. `setting` is the variable that names `model`."""
    client = openai_client(settings, model)

    def attempt(_: float) -> T:
        with explained(settings, model, setting):
            return send(client)

    return persist(attempt, SERVICE, settings, seconds)


@contextmanager
def explained(settings: Settings, model: str, setting: str = "MEMORANDA_MODEL") -> Iterator[None]:
    """Turns whatever a request raises into a ModelError or TryAgain."""
    try:
        yield
    except openai.APIStatusError as error:
        raise _refusal(error, settings, model, setting) from None
    except (openai.APIConnectionError, httpx2.RequestError) as error:
        cause = error if isinstance(error, httpx2.RequestError) else error.__cause__
        address = settings.openai_base_url or _ADDRESS
        raise failures.transport_failure(cause, SERVICE, "OPENAI_BASE_URL", address) from None
    except (openai.APIError, *failures.MALFORMED):  # the SDK passes on any body unchecked
        raise failures.malformed(SERVICE, "that OPENAI_BASE_URL is its API's address, often ending in /v1") from None


def _refusal(error: openai.APIStatusError, settings: Settings, model: str, setting: str) -> Exception:
    status, fields = error.status_code, error.body if isinstance(error.body, dict) else {}
    said = failures.servers_words(_explanation(error.body), settings.openai_api_key)
    delay = retry_after(error.response.headers)
    if_spent = FALLBACK if setting == "MEMORANDA_MODEL" else f"change {setting}"

    if status == 401:  # its explanation quotes a part of the key
        return ModelError("The model refused the API key. Set OPENAI_API_KEY to a valid one.")
    if status == 404:
        return ModelError(
            f"There is no model {model} at this address: {said}. "
            f"Check {setting}, and OPENAI_BASE_URL, which often ends in /v1."
        )
    if status == 402 or _NO_CREDIT.search(f"{fields.get('type')} {fields.get('code')} {said}"):
        return UnavailableError("The quota of OPENAI_API_KEY is used up", f"Add credit, or {if_spent}")
    if status == 413 or "request too large" in said.lower():  # for a whole minute's tokens, so waiting won't help
        return UnavailableError(
            f"The request is too large for {model}: {said}",
            f"Lower MEMORANDA_CONTEXT_TOKENS or MEMORANDA_MAX_OUTPUT_TOKENS, or {if_spent}",
        )
    if status == 429:
        return failures.rate_limited(SERVICE, delay, if_spent)
    if "context" in said.lower() and "deadline" not in said:  # Go's "context deadline exceeded" is a timeout
        return ModelError(f"The prompt is too long for {model}: {said}. Lower MEMORANDA_CONTEXT_TOKENS.")
    if status == 408 or status >= 500:
        return failures.server_failed(SERVICE, status, said, delay, if_spent)
    return ModelError(f"The model refused the request ({status}): {said}. Check the settings for {model}.")


def _explanation(body: object) -> object:
    """The innermost message. OpenRouter's own says only "Provider returned error", and holds the provider's as text."""
    match body:
        case {"metadata": {"raw": inner}} | {"error": inner} | {"message": inner} | [inner] if inner:
            return _explanation(inner)
        case {"message": str(message)} if message:
            return message
        case str():
            with suppress(ValueError, RecursionError):
                return _explanation(json.loads(body))
    return body


@cache
def _client(key: str, base_url: str) -> openai.OpenAI:
    http = http_client(60, max_bytes=failures.MAX_REPLY_BYTES, follow_redirects=True)
    return openai.OpenAI(api_key=key, base_url=base_url, max_retries=0, http_client=http)
