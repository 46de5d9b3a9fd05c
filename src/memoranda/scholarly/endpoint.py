"""Requests to one scholarly service: at its pace, within a time and a size, and with errors that hold no key."""

import threading
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from functools import lru_cache
from typing import TYPE_CHECKING, Any, TypeVar

from pydantic import BaseModel, ValidationError, model_validator

from memoranda.errors import MemorandaError

if TYPE_CHECKING:
    import httpx2

SECONDS = 20.0  # for one request, the wait for its turn included
MAX_BYTES = 10_000_000

_CACHE_SECONDS = 900
_REST_SECONDS = 60.0  # after a refusal that doesn't say how long to stay away
_LONGEST_REST = 86_400
_REDIRECTS = 3
_HEADERS = {"User-Agent": "memoranda (a research assistant)"}

Parameters = tuple[tuple[str, str], ...]


class ScholarlyError(MemorandaError):
    """A scholarly service failed, or none is turned on."""


class Reply(BaseModel):
    """A part of a service's JSON, in which nearly anything may be null."""

    @model_validator(mode="before")
    @classmethod
    def _drop_nulls(cls, value: Any) -> Any:
        return {key: item for key, item in value.items() if item is not None} if isinstance(value, dict) else value


Parsed = TypeVar("Parsed", bound=Reply)


@dataclass
class _Line:
    """The requests of this process to one address, which go one at a time."""

    lock: threading.Lock = field(default_factory=threading.Lock)
    free_at: float = 0.0
    searches_free_at: float = 0.0  # where they have a budget of their own


_lines: dict[tuple[str, str], _Line] = {}


@dataclass(frozen=True)
class Endpoint:
    name: str
    url: str
    credentials: Parameters = field(default=(), repr=False)
    advice: str = ""  # for when its limit is reached
    rations_searches: bool = False  # it still looks a work up when searches are spent

    def get(self, path: str, parameters: Mapping[str, object], *, pause: float, rationed: bool = False) -> bytes | None:
        """The body, or None for what the service doesn't have. The next request waits `pause` seconds."""
        deadline = time.monotonic() + SECONDS
        query = (*((name, str(value)) for name, value in parameters.items()), *self.credentials)
        for last_try in (False, True):
            with self._turn(deadline, rationed) as line:
                try:
                    response = self._exchange(path, query, deadline)
                finally:
                    line.free_at = time.monotonic() + pause
                if (rest := _rest(response)) is not None and rationed:
                    line.searches_free_at = time.monotonic() + rest
                elif rest is not None:
                    line.free_at = max(line.free_at, time.monotonic() + rest)
                elif last_try or not response.is_server_error:
                    return self._checked(response.status_code, response.content)
        raise self._limited()

    def search(self, path: str, parameters: Mapping[str, object], *, pause: float) -> bytes:
        """As `get`, but kept for a while, since searches are what the services ration."""
        return _searched(self, path, tuple(parameters.items()), pause, int(time.time() // _CACHE_SECONDS))

    def read(self, body: bytes, shape: type[Parsed]) -> Parsed:
        try:
            return shape.model_validate_json(body)
        except ValidationError:
            raise self.unreadable() from None

    def unreadable(self) -> ScholarlyError:
        return ScholarlyError(f"The reply of {self.name} can't be read. Check {self._variable}.")

    @property
    def _variable(self) -> str:
        return f"MEMORANDA_{self.name.upper()}_URL"

    def _limited(self) -> ScholarlyError:
        return ScholarlyError(f"{self.name} is limiting requests. Try again later{self.advice}.")

    @contextmanager
    def _turn(self, deadline: float, rationed: bool) -> Iterator[_Line]:
        line = _lines.setdefault((self.name, self.url), _Line())
        if not line.lock.acquire(timeout=max(deadline - time.monotonic(), 0)):
            raise ScholarlyError(f"{self.name} takes one request at a time, and too many are waiting.")
        try:
            if (free_at := max(line.free_at, line.searches_free_at if rationed else 0)) >= deadline:
                raise self._limited()
            time.sleep(max(free_at - time.monotonic(), 0))
            yield line
        finally:
            line.lock.release()

    def _exchange(self, path: str, query: Parameters, deadline: float) -> "httpx2.Response":
        import httpx2

        from memoranda.providers.http_client import TooLargeError, http_client

        try:
            url = httpx2.URL(self.url.rstrip("/") + path, params=query)
            for _ in range(_REDIRECTS + 1):
                with http_client(max(deadline - time.monotonic(), 1), max_bytes=MAX_BYTES, headers=_HEADERS) as client:
                    response = client.get(url)
                moved = response.next_request and response.next_request.url
                # A merged work moves within the service. Nothing else may have the key, or send us elsewhere.
                if not moved or (moved.scheme, moved.netloc) != (url.scheme, url.netloc):
                    break
                url = moved.copy_merge_params(self.credentials)
        except (httpx2.InvalidURL, httpx2.UnsupportedProtocol):
            raise ScholarlyError(f"{self._variable} is not an http or https URL.") from None
        except httpx2.TimeoutException:
            raise ScholarlyError(f"{self.name} timed out.") from None
        except TooLargeError as error:
            raise ScholarlyError(f"The reply of {self.name} is refused: {error}.") from None
        except httpx2.HTTPError as error:  # its own text may quote the address, key and all
            raise ScholarlyError(f"{self.name} can't be reached ({type(error).__name__}).") from None
        return response

    def _checked(self, status: int, body: bytes) -> bytes | None:
        if status == 404:
            return None
        if status == 401:
            raise ScholarlyError(f"{self.name} refused the key, or wants one{self.advice}.")
        if status != 200:
            raise ScholarlyError(f"{self.name} answered HTTP {status}.")
        return body


def each_readable(rows: list[Any], shape: type[Parsed]) -> Iterator[Parsed]:
    """One odd record costs only itself."""
    for row in rows:
        with suppress(ValidationError):
            yield shape.model_validate(row)


@lru_cache(maxsize=64)  # in memory only, so no query is left on disk for `forget` to miss
def _searched(
    endpoint: Endpoint, path: str, parameters: tuple[tuple[str, object], ...], pause: float, period: int
) -> bytes:
    if (body := endpoint.get(path, dict(parameters), pause=pause, rationed=endpoint.rations_searches)) is None:
        raise endpoint.unreadable()
    return body


def _rest(response: "httpx2.Response") -> float | None:
    """How long the service wants to be left alone, if that is what it answered."""
    from memoranda.providers.http_client import retry_after

    if response.is_error and (stated := retry_after(response.headers)) is not None:
        return min(stated, _LONGEST_REST)
    # arXiv also throttles with 406, and with these words under any status.
    throttled = response.status_code in (403, 406, 429) or response.content.startswith(b"Rate exceeded")
    return _REST_SECONDS if throttled else None
