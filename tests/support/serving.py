"""`memoranda serve` on a thread, talking to a loopback model."""

import json
import threading
import time
from contextlib import contextmanager

import httpx2

from memoranda.assistant.context.layers import prompt
from memoranda.assistant.frontends.server import Server
from memoranda.assistant.models.protocol import Message, Request
from memoranda.memory.journal import Journal, ProposedFact
from support.scripted import asks_for_verdicts, judging
from support.servers import OpenAIServer

GUARDED_TOOL = '''
import threading
from pathlib import Path

from memoranda import tool


@tool(confirm=True)
def restart(service: str) -> str:
    """Restart a service."""
    Path(__file__).with_name("restarted").write_text(service)
    return "Restarted."


@tool
def soak(hours: int) -> str:
    """Soak the bed."""
    threading.Event().wait(hours)
    return "Soaked."
'''


class ChatModel(OpenAIServer):
    """Reflection and the `judge` never take a reply from the queue.

    Clear `answering`, `judging` or `reflecting` to make such requests wait.
    """

    def __init__(self):
        super().__init__()
        self.questions = []  # the text of each request that is not a reflection
        self.reflections = 0
        self.answering, self.judging, self.reflecting = threading.Event(), threading.Event(), threading.Event()
        self.reset()

    def __exit__(self, *failure):
        self.reset()
        super().__exit__(*failure)

    def reset(self):
        self.default = {"thought": "I can answer.", "final_answer": "Noted."}
        self.queue.clear()
        self.questions.clear()
        self.reflection = {"summary": "A short conversation."}
        self.judge = judging()
        self.answering.set()
        self.judging.set()
        self.reflecting.set()

    def play(self, script):
        """Replies come from a function of a `Request`, as they would for a `ScriptedModel`."""

        def reply(received):
            system, *messages = received.body["messages"]
            return script(Request(system["content"], [Message(each["role"], each["content"]) for each in messages]))

        self.default = reply

    def answer(self, request):
        system, *messages = request.body["messages"]
        if system["content"] == prompt("reflect"):
            self.reflections += 1
            self.reflecting.wait()
            return self.text(json.dumps(self.reflection))
        asked = Request(system["content"], [Message(each["role"], each["content"]) for each in messages])
        if asks_for_verdicts(asked):
            self.judging.wait()
            return self.text(json.dumps(self.judge(asked)))
        self.questions.append("\n".join(str(message["content"]) for message in messages))
        self.answering.wait()
        return super().answer(request)


@contextmanager
def serving(memory, port=0):
    """The server, with `.client`, which sends the token, and `.stop()`, which returns once it has shut down."""
    server = Server(memory, "127.0.0.1", port)
    thread = threading.Thread(target=server.run, args=([server.listener],), daemon=True)
    thread.start()

    def stop():
        server.should_exit = True
        thread.join()

    server.memory, server.stop = memory, stop
    headers, limits = {"Authorization": f"Bearer {server.token}"}, httpx2.Limits(max_connections=None)
    with httpx2.Client(base_url=server.url, headers=headers, limits=limits, timeout=60, trust_env=False) as client:
        server.client = client
        try:
            yield server
        finally:
            stop()


def events_of(response):
    return (json.loads(line.removeprefix("data: ")) for line in response.iter_lines() if line.startswith("data: "))


def until(kind, events):
    return next(event for event in events if event["type"] == kind)


def history(*texts):
    return "".join(json.dumps({"session": "imported", "text": text}) + "\n" for text in texts)


def add_fact(memory, subject, text, *, kind="fact", at=None):
    """The user says `text` in a session named after `subject`, and reflection makes a fact of it."""
    turn = memory.add(text, session=subject, at=at)
    claims = [ProposedFact(kind, subject, text, text)]
    [fact] = Journal(memory).reflect(subject, through=turn.id, summary=text, title=subject, claims=claims)
    return fact


def install_guarded_tool(home):
    """A slow tool, and one that needs approval. Returns the file that the latter writes when it runs."""
    (home / "tools").mkdir(parents=True, exist_ok=True)
    (home / "tools" / "restarted").unlink(missing_ok=True)
    (home / "tools" / "services.py").write_text(GUARDED_TOOL)
    return home / "tools" / "restarted"


def eventually(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline, "It never came true."
        time.sleep(0.02)
