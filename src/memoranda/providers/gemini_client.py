"""The Gemini client, and what its failures mean. The chat model and the embedder share both."""

import math
import re
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import UTC, datetime, time, timedelta
from functools import cache
from typing import TypeVar
from zoneinfo import ZoneInfo

import httpx2
from google import genai
from google.genai import errors, types

from memoranda.errors import ModelError
from memoranda.providers import failures
from memoranda.providers.failures import FALLBACK, UnavailableError
from memoranda.providers.http_client import http_client, retry_after, tls_context
from memoranda.providers.retry import TryAgain, persist
from memoranda.settings import Settings

T = TypeVar("T")

SERVICE = "Gemini"
_ADDRESS = "https://generativelanguage.googleapis.com"
_KEY_PAGE = "https://aistudio.google.com/apikey"
_SHORTEST_DEADLINE = 10  # seconds: the service refuses a request that states less
_making_client = threading.Lock()


def gemini_client(settings: Settings) -> genai.Client:
    """The process's one client for this key and address: making one is slow."""
    if not settings.gemini_api_key:
        raise ModelError(f"Gemini needs an API key. Set GEMINI_API_KEY to one from {_KEY_PAGE}.")
    with _making_client:
        return _client(failures.sendable_key(settings.gemini_api_key, "GEMINI_API_KEY"), settings.gemini_base_url)


def call_gemini(
    send: Callable[[genai.Client, types.HttpOptions], T],
    settings: Settings,
    *,
    model: str,
    if_unknown: str,
    seconds: float | None,
    if_spent: str = "use a local MEMORANDA_EMBEDDER",
) -> T:
    """Call `send` with pacing and retries. `if_unknown` is the advice for a model that Gemini doesn't have."""
    client = gemini_client(settings)

    def attempt(left: float) -> T:
        with explained(settings, model, if_unknown, if_spent):
            return send(client, http_options(left))

    return persist(attempt, SERVICE, settings, seconds)


def http_options(seconds: float) -> types.HttpOptions:
    """This only tells the service how long it has. Our own, shorter deadline still cuts the connection."""
    return types.HttpOptions(timeout=1000 * math.ceil(min(max(seconds, _SHORTEST_DEADLINE), 3600)))


@contextmanager
def explained(settings: Settings, model: str, if_unknown: str, if_spent: str = FALLBACK) -> Iterator[None]:
    """Turns whatever a request raises into a ModelError or TryAgain."""
    try:
        yield
    except errors.APIError as error:
        if error.code == 404:
            raise ModelError(f"Gemini has no model {model}: it is misspelt or retired. {if_unknown}") from None
        raise _refusal(error, model, settings, if_spent) from None
    except (httpx2.RequestError, httpx2.InvalidURL) as error:
        address = settings.gemini_base_url or _ADDRESS
        raise failures.transport_failure(error, SERVICE, "GOOGLE_GEMINI_BASE_URL", address) from None
    except failures.MALFORMED:
        raise failures.malformed(SERVICE, "any proxy and GOOGLE_GEMINI_BASE_URL") from None


def next_reset(now: datetime) -> datetime:
    """Daily quotas start anew at midnight in California."""
    pacific = ZoneInfo("America/Los_Angeles")
    return datetime.combine(now.astimezone(pacific).date() + timedelta(1), time(), pacific).astimezone(UTC)


@cache
def _client(key: str, base_url: str | None) -> genai.Client:
    options = types.HttpOptions(
        api_version="v1beta",  # the "-latest" aliases exist nowhere else
        base_url=base_url,
        httpx_client=http_client(60, max_bytes=failures.MAX_REPLY_BYTES),
        # Never used, but the one that the library would make fails on a socks:// proxy.
        httpx_async_client=httpx2.AsyncClient(trust_env=False, verify=tls_context()),
    )
    return genai.Client(api_key=key, vertexai=False, http_options=options)


def _refusal(error: errors.APIError, model: str, settings: Settings, if_spent: str) -> Exception:
    body, code = str(error.details), error.code if isinstance(error.code, int) else 500
    said = failures.servers_words(error.message or error.status, settings.gemini_api_key)
    stated = re.search(r"'retryDelay': '(\d{1,9}(?:\.\d+)?)s'", body)
    delay = float(stated[1]) if stated else retry_after(getattr(error.response, "headers", {}))

    if code in (402, 429):
        return _spent_quota(code, body, said, model, if_spent) or failures.rate_limited(SERVICE, delay, if_spent)
    if "leaked" in said:
        return ModelError(f"Google blocked the API key as leaked. Set GEMINI_API_KEY to a new one from {_KEY_PAGE}.")
    if code == 401 or "API_KEY_INVALID" in body or (code == 400 and "API key" in said):
        return ModelError(f"Gemini refused the API key. Set GEMINI_API_KEY to a valid one from {_KEY_PAGE}.")
    if code < 500 and re.search(r"location is not supported|not available in your country", said):
        return ModelError(f"Gemini isn't offered where you are: {said}. Turn on billing, or choose another model.")
    if code == 403 or error.status == "FAILED_PRECONDITION":
        return ModelError(f"Gemini denied access: {said}. Check the project of GEMINI_API_KEY at {_KEY_PAGE}.")
    if code == 413 or re.search(r"token count.*exceeds|payload size exceeds", said):
        advice = "Attach less, or lower MEMORANDA_CONTEXT_TOKENS."
        return ModelError(f"The prompt is too long for {model}: {said}. {advice}")
    if code in (408, 499, 504):
        advice = "Try again, or raise MEMORANDA_MAX_SECONDS."
        return TryAgain(ModelError(f"Gemini didn't finish in time ({code}): {said}. {advice}"), delay)
    if code >= 500:
        return failures.server_failed(SERVICE, code, said, delay, if_spent)
    return failures.RefusedRequestError(f"Gemini refused the request ({code}): {said}. Check the settings for {model}.")


def _spent_quota(code: int, body: str, said: str, model: str, if_spent: str) -> UnavailableError | None:
    """Most of these come with a retryDelay too, which is of no use."""
    if re.search(r"limit: 0\b", body):
        return UnavailableError(f"This key's plan has no quota for {model}", f"Turn on billing, or {if_spent}")
    if "PerDay" in body:
        reset = next_reset(now := datetime.now(UTC))
        hours, minutes = divmod(math.ceil((reset - now) / timedelta(minutes=1)), 60)
        when = f"midnight Pacific time ({reset.astimezone():%H:%M} here, in {hours} h {minutes} min)"
        cause = f"The daily quota of {model} is used up, and resets at {when}"
        return UnavailableError(cause, f"Until then, turn on billing, or {if_spent}", reset)
    if code == 402 or re.search(r"spending cap|credits are depleted", said):
        return UnavailableError(
            f"Gemini's billing stops this project: {said}", f"Mend that at {_KEY_PAGE}, or {if_spent}"
        )
    return None
