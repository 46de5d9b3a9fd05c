"""A chat completion, put together from its chunks. A chunk of the wrong shape raises one of `failures.MALFORMED`."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from memoranda.assistant.models.protocol import Call, Piece, Reply, Restart
from memoranda.assistant.models.remote import State, as_json, token_count
from memoranda.assistant.models.thinking import Unthinking
from memoranda.errors import ModelError


@dataclass
class _Call:
    index: object
    id: str | None
    name: str = ""
    arguments: list[str] = field(default_factory=list)
    signature: dict[str, Any] = field(default_factory=dict)  # from Gemini's compatible address


class Completion:
    def __init__(self, model: str, constrained: bool) -> None:
        self.ended = False  # as the server meant it to
        self._model, self._constrained = model, constrained
        self._text = Unthinking()
        self._thoughts: dict[str, list[str]] = {}  # by the name of their field
        self._details: list[dict[str, Any]] = []  # OpenRouter's signed thoughts
        self._calls: list[_Call] = []
        self._began = False
        self._drafting = False  # its reasoning looks like the reply, and is shown as that
        self._finish: str | None = None
        self._usage: dict[str, Any] = {}

    def add(self, chunk: dict[str, Any]) -> Iterator[Piece | Restart | None]:
        if isinstance(chunk.get("usage"), dict):
            self._usage = chunk["usage"]
        if not chunk.get("choices"):
            return
        choice, self._began = chunk["choices"][0], True
        delta = choice["delta"] if choice.get("delta") is not None else choice.get("message") or {}
        self._finish = choice.get("finish_reason") or self._finish
        if delta.get("refusal") or self._finish == "content_filter":
            raise ModelError("The model or its content filter blocked the reply. Reword the question.")
        for name in ("reasoning_content", "reasoning"):  # some servers send both
            if isinstance(thought := delta.get(name), str) and thought:
                if not self._thoughts:
                    self._drafting = self._constrained and thought.lstrip().startswith("{") and not self._text.text
                self._thoughts.setdefault(name, []).append(thought)
                yield Piece(thought) if self._drafting else None
                break
        for detail in delta.get("reasoning_details") or []:
            self._add_detail(detail)
            yield None
        content = delta.get("content") or ""
        if not isinstance(content, str):  # typed parts, of which thoughts are one type
            content = "".join(part["text"] for part in content if part["type"] == "text")
        if self._drafting and content.strip():
            self._drafting = False
            yield Restart()
        yield from self._text.add(content)
        for call in delta.get("tool_calls") or []:
            if call.get("type") != "custom":
                yield from self._add_to_call(call)

    def reply(self) -> Reply:
        if not self._began or not (self._finish or self.ended) or self._finish in ("error", "abort"):
            raise ValueError
        text, cut = self._text.text, self._finish == "length"
        calls = [
            Call(call.name, as_json("".join(call.arguments)), call.id or f"call_{place}")
            for place, call in enumerate(self._calls)
        ]
        thoughts = {name: "".join(bits) for name, bits in self._thoughts.items()}
        if self._constrained and not (text.strip() or calls or cut):
            text = next(iter(thoughts.values()), text)  # LM Studio can file a constrained reply as reasoning
        tokens = token_count(self._usage.get("prompt_tokens")), token_count(self._usage.get("completion_tokens"))
        # DeepSeek, OpenRouter and Gemini each want the reasoning behind a call back with it.
        reasoning = thoughts | ({"reasoning_details": self._details} if self._details else {})
        signatures = {call.id: sent.signature for call, sent in zip(calls, self._calls, strict=True)}
        return Reply(text, calls, cut, *tokens, state=State(self._model, (reasoning, signatures)) if calls else None)

    def _add_detail(self, detail: dict[str, Any]) -> None:
        """A block of text comes in bits, with its signature last, and must go back whole."""
        words = {"reasoning.text": "text", "reasoning.summary": "summary"}.get(detail.get("type", ""))
        last = self._details[-1] if self._details else {}
        if words and not last.get("signature") and all(last.get(key) == detail.get(key) for key in ("type", "index")):
            joined = (last.get(words) or "") + (detail.get(words) or "")
            last |= {key: value for key, value in detail.items() if value} | {words: joined}
        else:
            self._details.append(dict(detail))

    def _add_to_call(self, sent: dict[str, Any]) -> Iterator[Piece]:
        index, function = sent.get("index"), sent.get("function") or {}
        place = next((at for at, call in reversed(list(enumerate(self._calls))) if call.index == index), None)
        # Some servers number no call, or every call 0.
        if place is None or (
            function.get("name") and (index is None or sent.get("id") not in (None, "", self._calls[place].id))
        ):
            place = len(self._calls)
            self._calls.append(_Call(index, sent.get("id")))
        call = self._calls[place]
        call.name = call.name or str(function.get("name") or "")
        if sent.get("extra_content"):
            call.signature = {"extra_content": sent["extra_content"]}
        if function.get("arguments"):
            call.arguments.append(as_json(function["arguments"]))
            yield Piece(call.arguments[-1], place, call.name)
