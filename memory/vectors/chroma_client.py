"""Reaching Chroma, in a folder or on a server."""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from types import SimpleNamespace
from typing import Any, TypeVar

from memoranda.settings import Settings, silence_telemetry
from memoranda.threads import in_background

Value = TypeVar("Value")

_PATIENCE, _WRITE_PATIENCE = 5.0, 60.0  # seconds for a server's answer; for that to a large write
_REST = 30.0  # seconds for which a stalled server is left alone

_connecting = threading.Lock()


class IndexUnavailableError(Exception):
    """Chroma can't serve just now. The record still can."""


@dataclass(frozen=True)
class IndexPlace:
    """Where Chroma is. Without a `url`, it is embedded."""

    url: str | None
    token: str = field(repr=False)
    tenant: str | None
    database: str | None

    @classmethod
    def of(cls, settings: Settings) -> "IndexPlace":
        token = (settings.chroma_token or "").strip()
        return cls(settings.chroma_url, token, settings.chroma_tenant, settings.chroma_database)

    @property
    def address(self) -> str | None:
        return f"{self.url}#{self.tenant}/{self.database}" if self.url and (self.tenant or self.database) else self.url


class Connector:
    def __init__(self, place: IndexPlace) -> None:
        self._place, self._resting_until = place, 0.0

    def connect(self, folder: Path | None) -> Any:
        silence_telemetry()
        import chromadb

        # Chroma would otherwise take its settings from a .env in the current folder.
        settings = chromadb.config.Settings(_env_file=None, anonymized_telemetry=False)  # type: ignore[call-arg]
        url, token = self._place.url, self._place.token
        if not url:
            return chromadb.PersistentClient(str(folder), settings=settings)
        # Chroma's own service expects one of these, and a proxy in front of a server the other.
        headers = {"Authorization": f"Bearer {token}", "X-Chroma-Token": token} if token else {}
        tenant, database = self._place.tenant or "default_tenant", self._place.database or "default_database"
        with _our_proxy_rules(url):
            return self.in_time(
                lambda: chromadb.HttpClient(url, headers=headers, settings=settings, tenant=tenant, database=database)
            )

    def in_time(self, call: Callable[[], Value], *, large: bool = False) -> Value:
        """Chroma's client has no timeout, and would wait on a stalled server for ever."""
        if not self._place.url:
            return call()
        if time.monotonic() >= self._resting_until:
            try:
                return in_background(call).result(_WRITE_PATIENCE if large else _PATIENCE)
            except TimeoutError:
                self._resting_until = time.monotonic() + _REST
        raise IndexUnavailableError("the Chroma server doesn't answer in time")

    def explained(self, error: BaseException) -> IndexUnavailableError:
        said = str(error).replace(self._place.token, "…") if self._place.token else str(error)
        return IndexUnavailableError(" ".join(said.split())[:200].rstrip("."))


@contextmanager
def _our_proxy_rules(url: str) -> Iterator[None]:
    """Chroma takes no HTTP client. The one that it makes sends loopback to the proxy, and fails on socks://."""
    from chromadb.api import fastapi

    from memoranda.providers.proxies import proxy_for

    def client(**options: Any) -> Any:
        proxy = proxy_for(url if "://" in url else f"http://{url}")
        return httpx.Client(**options, transport=httpx.HTTPTransport(proxy=proxy))

    with _connecting:
        httpx = (names := vars(fastapi))["httpx"]
        names["httpx"] = SimpleNamespace(**vars(httpx) | {"Client": client})
        try:
            yield
        finally:
            names["httpx"] = httpx
