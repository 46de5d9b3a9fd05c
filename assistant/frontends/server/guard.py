"""What every request must pass before a route sees it: Host, Origin, the token and a size limit."""

import re
import socket
import time
from collections.abc import Awaitable, Callable
from functools import partial
from ipaddress import IPv4Address, IPv6Address, ip_address
from urllib.parse import urlsplit

from fastapi import HTTPException
from starlette.datastructures import Headers, MutableHeaders
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from memoranda.assistant.frontends.server.access import Caller
from memoranda.assistant.frontends.server.responses import failure, status_of
from memoranda.errors import MemorandaError

BODY_BYTES = 1_000_000
ATTACHMENT_BYTES = 100_000_000
UPLOAD_BYTES = 2_000_000_000
TRUSTED_SECONDS = 1  # for which a response goes on without its token being looked up again

_HOST = re.compile(r"(?:\[([0-9a-f:.]+)\]|([\w.-]+))(?::\d+)?")
_PUBLIC = re.compile(r"/(health|docs|openapi\.json|favicon\.ico|static/.*)?")  # none of these holds any memory
_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; connect-src 'self'; "
        "base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
    ),
    "Cache-Control": "no-store",  # a browser's cache is out of the reach of `forget`
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
    "X-DNS-Prefetch-Control": "off",  # a link's host name could carry memory away without a click
}

Identify = Callable[[str], Awaitable[Caller | None]]


class Guard:
    """`host` is the name that the server was given. It is `exposed` when other machines can reach it.

    `origin` is where browsers find it, if that is a reverse proxy.
    """

    def __init__(self, app: ASGIApp, identify: Identify, host: str, exposed: bool, origin: str | None) -> None:
        self._app, self._identify, self._exposed, self._origin = app, identify, exposed, origin
        self._names = {"localhost", host.lower(), *([socket.gethostname().lower()] if exposed else [])}
        if origin:
            self._names.add(urlsplit(origin).hostname or "")

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        headers = Headers(scope=scope)
        limit = {"/import": UPLOAD_BYTES, "/attachments": ATTACHMENT_BYTES}.get(scope["path"], BODY_BYTES)
        send = _with_headers(send)
        try:
            self._check_site(headers)
            if not _PUBLIC.fullmatch(scope["path"]):
                admit = partial(self._admit, scope["method"], headers)
                scope.setdefault("state", {})["asker"] = await admit()
                send = _while_admitted(admit, scope, receive, send)
            if int(headers.get("content-length", 0)) > limit:
                raise _too_large(limit)
        except HTTPException as refusal:
            await _refuse(refusal, scope, receive, send)
        else:
            await self._app(scope, _within(limit, receive), send)

    def _check_site(self, headers: Headers) -> None:
        host = headers.get("host", "").lower()
        if not self._is_ours(host):
            advice = "Use the link that `serve` printed, or set MEMORANDA_PUBLIC_URL."
            raise HTTPException(403, f"The Host header names another server. {advice}")
        if headers.get("origin", f"http://{host}").lower() not in (f"http://{host}", self._origin):
            advice = "Behind a proxy, set MEMORANDA_PUBLIC_URL."
            raise HTTPException(403, f"Requests from the pages of another origin are refused. {advice}")

    def _is_ours(self, host: str) -> bool:
        """Another site can point its own name at this machine, but it can't be served from our bare address."""
        match = _HOST.fullmatch(host)
        name = (match[1] or match[2]) if match else None
        return bool(name and (name in self._names or is_loopback(name) or (self._exposed and _address(name))))

    async def _admit(self, method: str, headers: Headers) -> Caller:
        scheme, _, token = headers.get("authorization", "").partition(" ")
        try:
            asker = await self._identify(token.strip()) if scheme.lower() == "bearer" else None
        except MemorandaError as error:
            raise HTTPException(status_of(error), str(error)) from None
        if asker is None:
            advice = "Send `Authorization: Bearer TOKEN`, with the token from the link that `serve` printed."
            raise HTTPException(401, f"The token is missing or wrong. {advice}", {"WWW-Authenticate": "Bearer"})
        if asker.read_only and method not in ("GET", "HEAD"):  # by method, so that no new route can overlook it
            raise HTTPException(403, "Your token is read-only, and this would change the memory.")
        return asker


def is_loopback(name: str) -> bool:
    address = _address(name)
    return address is not None and address.is_loopback


def _while_admitted(admit: Callable[[], Awaitable[Caller]], scope: Scope, receive: Receive, send: Send) -> Send:
    """A run or a stream can last for minutes, and a user who is removed meanwhile gets no more of it."""
    checked, begun, ended = time.monotonic(), False, False

    async def send_if_admitted(message: Message) -> None:
        nonlocal checked, begun, ended
        if not ended and time.monotonic() - checked >= TRUSTED_SECONDS:
            try:
                await admit()
                checked = time.monotonic()
            except HTTPException as refusal:
                ended = True
                await (send({"type": "http.response.body"}) if begun else _refuse(refusal, scope, receive, send))
        if not ended:
            begun = True
            await send(message)

    return send_if_admitted


def _with_headers(send: Send) -> Send:
    async def send_with_headers(message: Message) -> None:
        if message["type"] == "http.response.start":
            MutableHeaders(scope=message).update(_HEADERS)
        await send(message)

    return send_with_headers


def _within(limit: int, receive: Receive) -> Receive:
    received = 0

    async def receive_within_limit() -> Message:
        nonlocal received
        message = await receive()
        received += len(message.get("body", b""))
        if received > limit:
            raise _too_large(limit)
        return message

    return receive_within_limit


async def _refuse(refusal: HTTPException, scope: Scope, receive: Receive, send: Send) -> None:
    await failure(refusal.status_code, refusal.detail, refusal.headers)(scope, receive, send)


def _address(name: str) -> IPv4Address | IPv6Address | None:
    try:
        return ip_address(name)
    except ValueError:
        return None


def _too_large(limit: int) -> HTTPException:
    return HTTPException(413, f"The body is over the limit of {limit // 1_000_000:,} MB. Use `memoranda import`.")
