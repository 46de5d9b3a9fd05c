"""Loopback stand-ins for Gemini and for an OpenAI-compatible server, to be called through the real SDKs.

    with GeminiServer() as server:
        server.reply({"thought": "...", "final_answer": "Hello."}, server.error(503))
        Assistant(**server.settings)    # or a subprocess with server.environment

A queued reply is the model's text, a dict that it writes as JSON, or a whole `Response`.
"""

import json
import re
import socket
import threading
import zlib
from collections import deque
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

KEY = "loopback-secret-key"


@dataclass
class Response:
    body: object = b""  # bytes are sent as they are, anything else as JSON
    status: int = 200
    headers: dict = field(default_factory=dict)
    delay: float = 0  # seconds of silence first
    drop: bool = False  # close the connection without a word


@dataclass
class Received:
    path: str
    headers: dict
    body: dict


def closed_url():
    """A loopback address where nothing listens."""
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return f"http://127.0.0.1:{probe.getsockname()[1]}"


class _Handler(BaseHTTPRequestHandler):
    disable_nagle_algorithm = True

    @property
    def protocol_version(self):
        return "HTTP/1.1" if self.server.keeps_connections else "HTTP/1.0"

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        headers = {name.lower(): value for name, value in self.headers.items()}
        response = self.server.answer(Received(self.path, headers, body))
        if self.server.closing.wait(response.delay) or response.drop:
            return
        data = response.body if isinstance(response.body, bytes) else json.dumps(response.body).encode()
        with suppress(ConnectionError):  # the client gave up
            self.send_response(response.status)
            for name, value in ({"Content-Type": "application/json"} | response.headers).items():
                self.send_header(name, value)
            self.send_header("Content-Length", str(len(data)))
            self.end_headers()
            self.wfile.write(data)

    def log_message(self, *_):
        pass


class _ModelServer(ThreadingHTTPServer):
    """`default` answers when the queue is empty: a reply, or a function from a `Received` to one."""

    request_queue_size = 256
    keeps_connections = False

    def __init__(self, *replies, default=None):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.queue = deque(replies)
        self.default = default or self.error(400, "The test queued no more replies.")
        self.requests = []
        self.closing = threading.Event()

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.closing.set()
        self.shutdown()
        self.server_close()

    def reply(self, *replies):
        self.queue.extend(replies)

    def answer(self, request):
        self.requests.append(request)
        try:
            reply = self.queue.popleft()
        except IndexError:
            reply = self.default(request) if callable(self.default) else self.default
        if isinstance(reply, Response):
            return reply
        return self.text(reply if isinstance(reply, str) else json.dumps(reply))


class GeminiServer(_ModelServer):
    """Embedding requests get bag-of-words vectors, unless `embedding_replies` holds a `Response`."""

    def __init__(self, *replies, default=None):
        super().__init__(*replies, default=default)
        self.embedding_replies = deque()
        self.settings = {"gemini_api_key": KEY, "gemini_base_url": self.url}
        self.environment = {"GEMINI_API_KEY": KEY, "GOOGLE_GEMINI_BASE_URL": self.url}

    def answer(self, request):
        if not request.path.endswith(":batchEmbedContents"):
            return super().answer(request)
        self.requests.append(request)
        if self.embedding_replies:
            return self.embedding_replies.popleft()
        return Response({"embeddings": [{"values": _bag_of_words(item)} for item in request.body["requests"]]})

    @staticmethod
    def parts(*parts, finish="STOP", thinking_tokens=0):
        content = {"role": "model"} | ({"parts": list(parts)} if parts else {})
        usage = {"promptTokenCount": 30, "candidatesTokenCount": 12, "thoughtsTokenCount": thinking_tokens}
        candidate = {"content": content, "finishReason": finish, "index": 0}
        return Response({"candidates": [candidate], "usageMetadata": usage, "modelVersion": "loopback"})

    @classmethod
    def text(cls, text, *, cut=False):
        return cls.parts({"text": text}, finish="MAX_TOKENS" if cut else "STOP")

    @classmethod
    def calls(cls, *calls, signature="c2lnbmVk"):
        """Each call is a name and its arguments. As with Gemini, only the first carries the signature."""
        parts = [{"functionCall": {"name": name, "args": args}} for name, args in calls]
        return cls.parts(parts[0] | {"thoughtSignature": signature}, *parts[1:])

    @staticmethod
    def error(status, message="Something went wrong.", details=()):
        return Response({"error": {"code": status, "message": message, "details": list(details)}}, status)

    @classmethod
    def rate_limit(cls, seconds, *, daily=False):
        quota = f"GenerateRequestsPer{'Day' if daily else 'Minute'}PerProjectPerModel-FreeTier"
        details = [
            {"@type": "type.googleapis.com/google.rpc.QuotaFailure", "violations": [{"quotaId": quota}]},
            {"@type": "type.googleapis.com/google.rpc.RetryInfo", "retryDelay": f"{seconds}s"},
        ]
        return cls.error(429, "You exceeded your current quota.", details)


class OpenAIServer(_ModelServer):
    def __init__(self, *replies, default=None):
        super().__init__(*replies, default=default)
        self.settings = {"model": "openai:loopback", "openai_base_url": f"{self.url}/v1"}
        self.environment = {"MEMORANDA_MODEL": "openai:loopback", "OPENAI_BASE_URL": f"{self.url}/v1"}

    @staticmethod
    def message(finish="stop", **message):
        choice = {"index": 0, "finish_reason": finish, "message": {"role": "assistant", "content": None} | message}
        usage = {"prompt_tokens": 30, "completion_tokens": 12, "total_tokens": 42}
        return Response({"id": "1", "object": "chat.completion", "created": 0, "choices": [choice], "usage": usage})

    @classmethod
    def text(cls, text, *, cut=False):
        return cls.message("length" if cut else "stop", content=text)

    @classmethod
    def calls(cls, *calls):
        """Each call is a name and its arguments."""
        tool_calls = [
            {"id": f"id{place}", "type": "function", "function": {"name": name, "arguments": json.dumps(args)}}
            for place, (name, args) in enumerate(calls)
        ]
        return cls.message("tool_calls", tool_calls=tool_calls)

    @staticmethod
    def error(status, message="Something went wrong.", code=None):
        return Response({"error": {"message": message, "type": "error", "code": code}}, status)

    @staticmethod
    def rate_limit(seconds):
        return Response({"error": {"message": "Slow down."}}, 429, {"Retry-After": str(seconds)})


def _bag_of_words(item):
    vector = [0.0] * item["outputDimensionality"]
    for part in item["content"]["parts"]:
        for word in re.findall(r"\w+", part["text"].lower()):
            vector[zlib.crc32(word.encode()) % len(vector)] += 1
    return vector
