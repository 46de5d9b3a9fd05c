"""The one fake model: a queue of replies."""

import json
import re
import threading

from memoranda.assistant.context.layers import prompt
from memoranda.assistant.models.protocol import SMALL, Piece, Profile, Reply, Restart
from support.servers import pieces_of


def answer(text, *citations):
    """A final answer. Each citation is a source and its quote."""
    cited = [{"source": source, "quote": quote} for source, quote in citations]
    return {"thought": "I can answer.", "final_answer": text, "citations": cited}


def call(name, /, **args):
    return {"name": name, "args": args}


def act(*calls):
    return {"thought": "I need a tool.", "actions": list(calls)}


def text_of(request):
    """All the text that a request shows the model."""
    return "\n".join([request.system, *(message.text for message in request.messages)])


def asks_for_verdicts(request):
    return bool(request.odds) or request.system in (prompt("judge_claims"), prompt("judge_facts"))


def judging(contradicted=(), unsupported=(), clashing=()):
    """A hosted judge. It supports each claim unless it holds one of these words, and so for pairs of facts."""

    def reply(request):
        items = []
        for number, part in enumerate(re.split(r"(?m)^# (?:Claim|Pair) \d+$", request.messages[0].text)[1:], 1):
            claim = part.partition("</quoted>")[0]
            failing = {"contradicted": contradicted, "unsupported": unsupported}
            verdict = next((name for name, words in failing.items() if any(word in claim for word in words)), None)
            both = not any(word in part for word in clashing)
            on_a_claim = {"claim": number, "reason": "the paper differs" * bool(verdict), "evidence": 1}
            items.append(on_a_claim | {"verdict": verdict or "supported", "pair": number, "both_can_be_true": both})
        return {"verdicts": items}

    return reply


class Streamed:
    """A reply, update by update: text, a Piece, Wait, Restart, Caution or Reply, an exception, or a function to call.

    Unless it has a Reply, the text since the last Restart is the reply.
    """

    def __init__(self, *items):
        self.items = items

    def __iter__(self):
        text = ""
        for item in self.items:
            if isinstance(item, BaseException):
                raise item
            if callable(item):
                item()
                continue
            yield (update := Piece(item) if isinstance(item, str) else item)
            if isinstance(update, Reply):
                return
            if isinstance(update, Piece | Restart):
                text = text + update.text if isinstance(update, Piece) else ""
        yield Reply(text, input_tokens=100, output_tokens=10)


class ScriptedModel:
    """Gives `replies` in order. Reflection has a queue of its own, and a plain summary once that is empty.

    A reply is a JSON value, raw text, a Reply, a Streamed, an exception, or a function from the request to one.
    `otherwise` is given when the replies have run out. `judge` is the reply to each request for verdicts, which is
    by default unusable.
    """

    name = "scripted"

    def __init__(self, *replies, reflections=(), otherwise=None, embedded=False, judge=None):
        self.judge = judge
        self.judge_requests = []
        self.replies = list(replies)
        self.reflections = list(reflections)
        self.otherwise = otherwise
        self.profile = SMALL if embedded else Profile()
        self.requests = []
        self.reflection_requests = []
        self.prepared = False
        self._lock = threading.Lock()

    def preparation(self):
        return None

    def prepare(self):
        self.prepared = True

    def generate(self, request):
        reply = self._next(request)
        return list(reply)[-1] if isinstance(reply, Streamed) else reply

    def stream(self, request, pieces=True):
        # Through `generate` where a test has put its own in place.
        replaced = getattr(self.generate, "__func__", None) is not ScriptedModel.generate
        reply = self.generate(request) if replaced else self._next(request)
        if not isinstance(reply, Streamed):
            arguments = [
                Piece(text, place, each.name)
                for place, each in enumerate(reply.calls)
                for text in pieces_of(each.arguments)
            ]
            reply = Streamed(*pieces_of(reply.text), *arguments, reply)
        yield from (update for update in reply if pieces or not isinstance(update, Piece | Restart))

    def _next(self, request):
        with self._lock:
            if "facts" in (request.schema or {}).get("properties", ()):
                self.reflection_requests.append(request)
                reply = self.reflections.pop(0) if self.reflections else {"summary": "A short conversation."}
            elif asks_for_verdicts(request):
                self.judge_requests.append(request)
                reply = self.judge or {}
            else:
                self.requests.append(request)
                assert self.replies or self.otherwise, "The model was asked more often than its script allows."
                reply = self.replies.pop(0) if self.replies else self.otherwise
        if callable(reply):
            reply = reply(request)
        if isinstance(reply, BaseException):
            raise reply
        if isinstance(reply, Reply | Streamed):
            return reply
        return Reply(reply if isinstance(reply, str) else json.dumps(reply), input_tokens=100, output_tokens=10)
