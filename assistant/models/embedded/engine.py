"""llama.cpp with one model loaded, which the whole process shares, one request at a time."""

import atexit
import hashlib
import json
import os
import re
import secrets
import subprocess
import sys
import threading
from collections import deque
from collections.abc import Generator, Iterator
from contextlib import contextmanager, suppress
from datetime import datetime
from pathlib import Path
from typing import Any

import httpx2
import psutil

from memoranda.assistant.models.embedded import serve
from memoranda.errors import ModelError
from memoranda.providers.deadline import Deadline
from memoranda.providers.failures import MAX_REPLY_BYTES, servers_words
from memoranda.providers.http_client import http_client

_POLL_SECONDS = 0.1
_STARTS_KEPT = 12
# One layout, as in the prompts' examples: free white space costs tokens, and a small model can get lost in it.
_LAYOUT = {"whitespace_flexible": False, "item_separator": ", ", "key_separator": ": ", "lenient": True}
_SPACE_BEFORE_A_MARK = re.compile(r" [.,?!']")

_engines: dict[tuple[Path, int, int], "Engine"] = {}
_loading = threading.Lock()


def engine_for(model: Path, context: int, starts: Path) -> "Engine":
    """The running one, unless it has died or the file has changed."""
    key = model, model.stat().st_mtime_ns, context
    with _loading:
        if key not in _engines or not _engines[key].running:
            _engines[key] = Engine(model, context, starts)
        return _engines[key]


class Engine:
    """Its port is on loopback, which no proxy is used for, and wants a key that only this process has."""

    def __init__(self, model: Path, context: int, starts: Path) -> None:
        self._identity = [str(model), model.stat().st_mtime_ns]
        self._starts, self._started = starts, ""  # the start that its last prompt had
        self._used: set[str] = set()
        self._busy = threading.Lock()
        key = secrets.token_urlsafe()
        self._process = subprocess.Popen(
            [sys.executable, "-P", serve.__file__],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
            errors="replace",
            start_new_session=True,  # Ctrl-C stops a run, not the engine
            creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
        )
        atexit.register(self.close)
        options = {"model": str(model), "context": context, "starts": str(starts), "key": key, "threads": _threads()}
        try:
            address = self._load(options)
        except BaseException:
            self.close()
            raise
        headers = {"Authorization": f"Bearer {key}", "Connection": "close"}  # it drops idle connections unannounced
        self._client = http_client(60, max_bytes=MAX_REPLY_BYTES, base_url=address, headers=headers)

    @property
    def running(self) -> bool:
        return self._process.poll() is None

    def close(self) -> None:
        self._process.kill()
        with suppress(OSError), self._process:  # which closes its pipes, and waits
            pass

    @contextmanager
    def turn(self, deadline: Deadline) -> Iterator[None]:
        """The other methods are for the thread whose turn it is."""
        while not self._busy.acquire(timeout=_POLL_SECONDS):
            if not deadline.remaining():
                raise httpx2.PoolTimeout("timed out")
        try:
            yield
        finally:
            self._busy.release()

    def chat(self, body: dict[str, Any], deadline: Deadline) -> Generator[dict[str, Any], None, None]:
        """The chunks of a reply. Closing this stops the engine's work on it."""
        path = "/v1/chat/completions"
        with deadline.applied():
            # Under a grammar all of it is the reply, which the chat parser could take for thoughts.
            if "grammar" in body or self._date_lines():
                path, body = "/v1/completions", body | {"prompt": self._prompt(body)}
            request = self._client.build_request("POST", path, json=body | {"stream": True})
            response = self._client.send(request, stream=True)
        try:
            if not response.is_success:
                _checked(json.loads(response.read()))
            for event in httpx2.EventSource(response):
                if event.data and event.data != "[DONE]":
                    yield _checked(json.loads(event.data))
        finally:
            response.close()

    def constraint(self, schema: dict[str, Any]) -> dict[str, Any]:
        """The part of a request that holds the reply to `schema`."""
        # llguidance misreads a vocabulary that puts a space before each text, as Llama 2's and Mistral's do. It also
        # takes the token " ." for ".", and lets go of the schema where that must be written, as in "p < .05".
        spaced = any(piece.startswith(" ") for piece in self._pieces("a", controls=False))
        if spaced or _SPACE_BEFORE_A_MARK.search(json.dumps(schema)):
            return {"response_format": {"type": "json_schema", "json_schema": {"schema": schema}}}
        return {"grammar": f"%llguidance {{}}\nstart: %json {json.dumps(schema | {'x-guidance': _LAYOUT})}"}

    def as_text(self, text: str) -> str:
        """A control token such as <|im_end|> is broken up, so that no text can end its own turn."""
        for piece in self._pieces(text, controls=True) - self._pieces(text, controls=False):
            if self._pieces(piece, controls=True) != self._pieces(piece, controls=False):
                text = text.replace(piece, f"{piece[0]} {piece[1:]}")
        return text

    def start_with(self, opening: dict[str, Any] | None, goes_on: bool) -> None:
        """Read the messages that many prompts open with, or load what was made of them before.

        A prompt that `goes_on` from an earlier one finds more than its start among the prompts in memory.
        """
        if opening is None:
            self._started = ""
            return
        text = self._prompt(opening)
        name = f"{hashlib.sha256(json.dumps([self._identity, text]).encode()).hexdigest()[:16]}.start"
        if name != self._started and not (goes_on and name in self._used):
            self._load_start(name, text)
        self._started = name
        self._used.add(name)

    def _load_start(self, name: str, text: str) -> None:
        if self._used:  # an unlike prompt moves the last one into memory, where loading would drop it
            self._post("/completion", {"prompt": ".", "n_predict": 1})
        try:
            self._post("/slots/0?action=restore", {"filename": name})
        except ModelError:  # it is missing, or of another version of the engine
            self._post("/completion", {"prompt": text, "n_predict": 1})
            with suppress(OSError, ModelError):  # it only saves time
                self._keep(name)
        else:
            with suppress(OSError):  # those that were last used are kept
                (self._starts / name).touch()

    def _prompt(self, body: dict[str, Any]) -> str:
        text: str = self._post("/apply-template", body)["prompt"]
        for line in self._date_lines():
            text = text.replace(line, "", 1)
        return text

    def _date_lines(self) -> list[str]:
        """Where the template states today's date, which would make every kept start useless a day later."""
        bare = {"messages": [{"role": role, "content": "x"} for role in ("system", "user")]}
        lines = self._post("/apply-template", bare)["prompt"].splitlines(keepends=True)
        today = datetime.now().astimezone()
        stated = (line for line in lines if str(today.year) in line and re.search(rf"\b0?{today.day}\b", line))
        return [line for line in stated if "<" not in line]  # a control token must stay

    def _keep(self, name: str) -> None:
        self._starts.mkdir(parents=True, exist_ok=True)
        for stale in sorted(self._starts.iterdir(), key=os.path.getmtime, reverse=True)[_STARTS_KEPT - 1 :]:
            stale.unlink()
        draft = f"{os.getpid()}.partial"
        self._post("/slots/0?action=save", {"filename": draft})
        (self._starts / draft).replace(self._starts / name)

    def _pieces(self, text: str, controls: bool) -> set[str]:
        tokens = self._post("/tokenize", {"content": text, "parse_special": controls, "with_pieces": True})["tokens"]
        return {token["piece"] for token in tokens if isinstance(token["piece"], str)}

    def _post(self, path: str, body: dict[str, Any]) -> dict[str, Any]:
        return _checked(self._client.post(path, json=body).json())

    def _load(self, options: dict[str, Any]) -> str:
        assert self._process.stdin and self._process.stdout
        with suppress(OSError):  # if it has died, it says why below
            print(json.dumps(options), file=self._process.stdin, flush=True)
        said = deque[str](maxlen=100)
        for line in self._process.stdout:
            if line.startswith(serve.READY):
                return line.removeprefix(serve.READY).strip()
            said.append(line)
        cause = next((line for line in said if "error" in line.lower()), f"it ended with code {self._process.wait()}")
        raise ModelError(
            f"llama.cpp can't load {options['model']} ({servers_words(cause.rpartition('error loading model:')[2])}). "
            "Check that it is a whole GGUF file of a chat model, and that enough memory is free."
        )


def _checked(reply: dict[str, Any]) -> dict[str, Any]:
    if not (error := reply.get("error")):
        return reply
    if error.get("type") == "exceed_context_size_error":
        raise ModelError(
            f"The prompt has {error['n_prompt_tokens']:,} tokens, and the model reads {error['n_ctx']:,} with its "
            "reply. Lower MEMORANDA_CONTEXT_TOKENS, or shorten the question."
        )
    raise ModelError(f"The embedded model failed: {servers_words(error.get('message'))}. Try another model.")


def _threads() -> int:
    """One for each core that this process may use. A core's second thread helps only where there are few."""
    allowed = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return min(allowed, max(psutil.cpu_count(logical=False) or 0, 4))
