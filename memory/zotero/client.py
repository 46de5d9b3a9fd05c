"""Zotero's local API or its web API, through pyzotero. Every request is a GET."""

from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from ipaddress import ip_address
from pathlib import Path
from typing import Any, TypeVar
from urllib.parse import urljoin, urlsplit
from urllib.request import url2pathname

import httpx2
from pydantic import TypeAdapter
from pyzotero import Zotero
from pyzotero.errors import PyZoteroError

from memoranda.errors import InputError
from memoranda.memory.importers.parsing import size_limits
from memoranda.memory.zotero.items import Item, Key, ZoteroCollection
from memoranda.providers.http_client import TooLargeError, http_client, retry_after
from memoranda.settings import Settings

LOCAL_URL, WEB_URL = "http://127.0.0.1:23119/api", "https://api.zotero.org"

Shape = TypeVar("Shape", Item, ZoteroCollection)

_SECONDS = 300  # for one reply, which may be a large file
_LONGEST_WAIT = 120  # seconds
_KEYS_A_REQUEST, _WEB_PAGE, _LOCAL_PAGE, _FIRST_RECENT = 50, 100, 500, 2
_VERSIONS = TypeAdapter(dict[Key, int])
_SWITCH = "“Allow other applications on this computer to communicate with Zotero” under Settings, Advanced"


class ZoteroError(InputError):
    """Zotero gave no usable answer. It may later."""

    def __init__(self, message: str, status: int = 0) -> None:
        super().__init__(message)
        self.status = status


class Client:
    def __init__(self, settings: Settings) -> None:
        key, group = (settings.zotero_api_key or "").strip(), settings.zotero_group
        url = _address(settings)
        self.url, self.local, self._on_this_machine = str(url), is_local(settings), _is_loopback(url.host)
        if not (key.isascii() and key.isprintable()):
            raise InputError("The Zotero key has characters that no key has. Copy it again from zotero.org.")
        if key and not (url.scheme == "https" or self._on_this_machine):
            raise InputError("The Zotero key is sent only over https. Change MEMORANDA_ZOTERO_URL, or unset the key.")
        if not (key or self.local or group):
            raise InputError("Zotero's web API needs a key from zotero.org/settings/keys, in ZOTERO_API_KEY.")
        self.library = f"group-{group}" if group else "user"
        # It follows no redirect, so the key goes to this address alone.
        self._http = http_client(_SECONDS, max_bytes=size_limits.RECORD_BYTES, event_hooks={"response": [_impatient]})
        self._api = Zotero(group or 0, "group" if group else "user", key or None, local=self.local, client=self._http)
        self._api.endpoint = self.url

    def close(self) -> None:
        self._http.close()

    def connect(self) -> None:
        """The web API goes by the user's number. pyzotero would ask for it with the key in the URL."""
        if not (self.local or self._api.library_id):
            with self._asking():
                reply = self._http.get(f"{self.url}/keys/current", headers=self._api.default_headers())
                self._api.request = reply
                self._api.library_id = int(reply.raise_for_status().json()["userID"])

    @property
    def instance(self) -> str:
        """Versions can be compared only within one."""
        return f"{self.url} {self._api.library_id} {self._api.server_id or ''}"

    @property
    def versions_lag(self) -> bool:
        """A desktop program that sends no server id changes an item's version only when it syncs."""
        return self.local and not self._api.server_id

    def folders(self) -> list[ZoteroCollection]:
        return self._parsed(ZoteroCollection, self._pages(self._api.collections))

    def versions(self) -> dict[str, int]:
        """Of every item that isn't in the trash. The local API has no list of what was deleted."""
        return self._versions(self._api.items) | self._versions(self._api.items, itemType="annotation")

    def keys_in(self, folder: str) -> set[str]:
        return set(self._versions(partial(self._api.collection_items, folder)))

    def items(self, keys: Collection[str], total: int) -> dict[str, Item]:
        """At least those with these keys, out of `total`."""
        pages = self._pages(self._api.items, sort="dateAdded") if len(keys) > max(total / 2, _KEYS_A_REQUEST) else ()
        found = {item.key: item for item in self._parsed(Item, pages)}
        rest = sorted(set(keys) - found.keys())
        for at in range(0, len(rest), _KEYS_A_REQUEST):
            pages = self._pages(self._api.items, itemKey=",".join(rest[at : at + _KEYS_A_REQUEST]))
            found |= {item.key: item for item in self._parsed(Item, pages)}
        return found

    def recent(self, is_known: Callable[[Item], bool]) -> Iterator[Item]:
        """The last edited first, until a whole page is known."""
        for page in self._pages(self._api.items, _FIRST_RECENT, sort="dateModified", direction="desc"):
            if not (changed := [item for item in self._parsed(Item, [page]) if not is_known(item)]):
                return
            yield from changed

    def file(self, key: str) -> Path | bytes | None:
        """Where the desktop program has it, or its bytes. None if Zotero has only the link to it."""
        with self._asking():
            try:
                self._api.file(key)
            except (PyZoteroError, ValueError, KeyError):  # pyzotero takes a redirect for a failure
                if self._api.request is None:
                    raise
            reply = self._api.request
            assert reply is not None
            if reply.is_redirect:
                target = urljoin(str(reply.url), reply.headers.get("location", ""))
                if not target.startswith(("http://", "https://")):
                    return self._path(target)
                reply = self._api.request = self._http.get(target, follow_redirects=True)
            return None if reply.status_code in (400, 404) else reply.raise_for_status().content

    def has_file(self, key: str) -> bool:
        found = self.file(key)
        return found.is_file() if isinstance(found, Path) else found is not None

    def _path(self, target: str) -> Path | None:
        """Only a program on this machine may name a file here."""
        url = urlsplit(target)
        if not (self.local and self._on_this_machine and url.scheme == "file" and url.netloc in ("", "localhost")):
            return None
        return Path(url2pathname(url.path))

    def _versions(self, call: Callable[..., Any], **query: str) -> dict[str, int]:
        found: dict[str, int] = {}
        while True:
            with self._asking():
                start = {"start": len(found)} if found else {}
                page = _VERSIONS.validate_python(call(format="versions", limit=None, **start, **query) or {})
            if page.keys() <= found.keys() or "next" not in (self._api.links or {}):
                return found | page
            found |= page

    def _pages(self, call: Callable[..., Any], first: int | None = None, **query: str) -> Iterator[list[Any]]:
        most, start = _LOCAL_PAGE if self.local else _WEB_PAGE, 0
        size = first or most
        while True:
            with self._asking():
                page = list(call(limit=size, start=start, **query))
                total = int(self._api.request.headers.get("total-results", 0)) if self._api.request else 0
                more = "next" in (self._api.links or {}) or start + len(page) < total
            yield page
            if not (page and more):
                return
            start, size = start + len(page), min(size * 4, most)

    def _parsed(self, shape: type[Shape], pages: Iterable[list[Any]]) -> list[Shape]:
        with self._asking():
            return [shape.model_validate({"key": each["key"], **each["data"]}) for page in pages for each in page]

    @contextmanager
    def _asking(self) -> Iterator[None]:
        """No message quotes a reply or a library's error, either of which may hold the key."""
        self._api.url_params = self._api.request = None  # a request that failed leaves these behind
        try:
            yield
        except InputError:
            raise
        except TooLargeError:
            raise ZoteroError(f"What Zotero sent is {size_limits.too_large()}.", 413) from None
        except (httpx2.RequestError, httpx2.InvalidURL):
            remedy = "Open Zotero" if self.local else "Check the network"
            raise ZoteroError(f"Zotero doesn't answer at {self.url}. {remedy}, and try again.") from None
        except (PyZoteroError, httpx2.HTTPStatusError, ValueError, KeyError, TypeError):
            status = self._api.request.status_code if self._api.request else 200
            raise ZoteroError(self._refusal(status), status) from None

    def _refusal(self, status: int) -> str:
        if status in (401, 403):
            if self.local:
                return f"Zotero's local API is off. In Zotero, tick {_SWITCH}."
            return "Zotero refused the key. At zotero.org/settings/keys, let it read this library and its notes."
        if status == 429 or status >= 500:
            return f"Zotero is busy or failing (HTTP {status}). Try again later: what is done is stored."
        if status == 404 and self.library != "user":
            return "Zotero has no such group. Check MEMORANDA_ZOTERO_GROUP, which is the number in its address."
        remedy = "It takes Zotero 7 or later. " * self.local + "Check MEMORANDA_ZOTERO_URL."
        return f"What answers at {self.url} (HTTP {status}) isn't Zotero's API. {remedy}"


def is_local(settings: Settings) -> bool:
    url = _address(settings)
    return url.path.endswith("/api") or (_is_loopback(url.host) and not settings.zotero_api_key)


def _address(settings: Settings) -> httpx2.URL:
    try:
        url = httpx2.URL((settings.zotero_url or (WEB_URL if settings.zotero_api_key else LOCAL_URL)).rstrip("/"))
    except httpx2.InvalidURL:
        url = httpx2.URL()
    if url.scheme not in ("http", "https") or not url.host or url.userinfo or url.query:
        raise InputError(f"MEMORANDA_ZOTERO_URL must be a plain http or https address, such as {LOCAL_URL}.")
    return url


def _is_loopback(host: str) -> bool:
    try:
        return ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def _impatient(reply: httpx2.Response) -> None:
    """pyzotero would wait in silence for as long as it is told to."""
    asked = retry_after({"retry-after": reply.headers.get("backoff") or reply.headers.get("retry-after", "")})
    if asked and asked > _LONGEST_WAIT:
        raise ZoteroError(f"Zotero asks for a pause of {asked / 60:.0f} minutes. What is done is stored.", 429)
