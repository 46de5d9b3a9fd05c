"""The web page and the HTTP API."""

import asyncio
import os
import secrets
import signal
import socket
import sys
from contextlib import suppress
from functools import partial
from pathlib import Path
from urllib.parse import quote, urlsplit

import uvicorn

from memoranda.assistant.frontends.hosting.jobs import CLOSING_SECONDS
from memoranda.assistant.frontends.server.access import identify
from memoranda.assistant.frontends.server.app import build_app
from memoranda.assistant.frontends.server.guard import Guard, is_loopback
from memoranda.assistant.frontends.server.state import Service
from memoranda.errors import InputError, StoreError
from memoranda.memory.memory import Memory

__all__ = ["serve"]

TOKEN_FILE = "serve-token"

_PORTS = {"http": 80, "https": 443}
_KEEP_ALIVE_SECONDS = 75  # longer than clients keep an idle connection, so they never write to one that is closing


def serve(memory: Memory, host: str, port: int) -> None:
    """Prints the page's link, and serves until Ctrl-C, SIGTERM or SIGHUP. Port 0 takes any that is free."""
    server = Server(memory, host, port)
    if server.exposed:
        print("Other machines can reach this server, and plain HTTP shows them the token.", file=sys.stderr)
    print(server.link, flush=True)
    # uvicorn raises the signal again once it has shut down, and SIGTERM's default would skip all tidying up.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    if hasattr(signal, "SIGHUP") and signal.getsignal(signal.SIGHUP) != signal.SIG_IGN:  # as under nohup
        signal.signal(signal.SIGHUP, lambda *_: signal.raise_signal(signal.SIGTERM))
    with suppress(KeyboardInterrupt):
        server.run([server.listener])


class Server(uvicorn.Server):
    """Listens from the moment it is made, so its link works as soon as it is known."""

    def __init__(self, memory: Memory, host: str, port: int) -> None:
        self.token = (memory.settings.token or "").strip() or _kept_token(memory.settings.home)
        if not self.token.isascii() or not self.token.isprintable():
            raise InputError("MEMORANDA_TOKEN travels in a header, so it must be printable ASCII.")
        origin = _origin(memory.settings.public_url) if memory.settings.public_url else None
        self.listener = _listen(host, port)
        address, port = self.listener.getsockname()[:2]
        self.exposed = not is_loopback(address)
        name = "localhost" if address in ("0.0.0.0", "::") else f"[{host}]" if ":" in host else host
        self.url = f"http://{name}:{port}"
        self.link = f"{origin or self.url}/#token={quote(self.token, safe='')}"  # a browser sends no fragment anywhere
        self._service = Service(memory)
        config = uvicorn.Config(
            Guard(build_app(self._service), partial(identify, memory, self.token), host, self.exposed, origin),
            log_config=None,
            access_log=False,  # a query to recall is memory too
            server_header=False,
            proxy_headers=False,
            ws="none",
            lifespan="off",
            timeout_keep_alive=_KEEP_ALIVE_SECONDS,
            timeout_graceful_shutdown=CLOSING_SECONDS + 1,
        )
        super().__init__(config)

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        # Together, because a stream's connection closes only when its run has been stopped.
        await asyncio.gather(super().shutdown(sockets), asyncio.to_thread(self._service.close))


def _kept_token(home: Path) -> str:
    """Made once, so that a restart signs nobody out."""
    try:
        with os.fdopen(os.open(home / TOKEN_FILE, os.O_RDWR | os.O_CREAT, 0o600), "r+", errors="replace") as file:
            if not (token := file.read().strip()):
                file.write(token := secrets.token_urlsafe(24))
    except OSError as error:
        raise StoreError(f"Can't keep a token in {home}: {error.strerror}. Set MEMORANDA_TOKEN.") from None
    return token


def _origin(url: str) -> str:
    """As a browser writes it."""
    try:
        parts = urlsplit(url.strip().lower())
        if parts.scheme in _PORTS and parts.hostname and not parts.path.strip("/") and "@" not in parts.netloc:
            usual = parts.port == _PORTS[parts.scheme]
            return f"{parts.scheme}://{parts.netloc.rpartition(':')[0] if usual else parts.netloc}"
    except ValueError:
        pass
    raise InputError("MEMORANDA_PUBLIC_URL must be like https://memory.example.org, with no path.")


def _listen(host: str, port: int) -> socket.socket:
    if not 0 <= port < 2**16:
        raise InputError(f"The port must be from 0 to 65535, not {port}.")
    try:
        listener = socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except (OSError, TypeError) as error:
        cause = str(error).partition(" (while")[0]
        raise InputError(f"Can't listen on {host}, port {port}: {cause}. Choose another --host or --port.") from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener
