"""How the loop talks with a model. The base dialect is JSON mode."""

import json
from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from typing import Any

from memoranda.assistant.citations.check import RunEvidence
from memoranda.assistant.context.layers import Budgets, Layers, opening, prompt
from memoranda.assistant.decision import Decision, answer_so_far, decision_schema, portable, read_decision
from memoranda.assistant.events import Step
from memoranda.assistant.models.protocol import Message, Reply, Request
from memoranda.settings import Settings
from memoranda.text.tokens import count_tokens
from memoranda.tools.tool import Tool

_count_instructions = lru_cache(8)(count_tokens)


class Dialect:
    """JSON mode. One is made for each run."""

    budgets = Budgets()

    def __init__(self, tools: Sequence[Tool], settings: Settings, evidence: RunEvidence) -> None:
        self.evidence = evidence
        self.tools = tools
        self.settings = settings
        self.system = self.instructions()

    def instructions(self) -> str:
        return "\n".join(
            [prompt("system"), "", prompt("json"), *(line for tool in self.tools for line in _listed(tool))]
        )

    def overhead(self) -> int:
        """The tokens of every request that are not messages."""
        return _count_instructions(self.system)

    def opening(self, layers: Layers, budgets: Budgets) -> str:
        return opening(layers, budgets)

    def request(self, messages: Sequence[Message], tools: Sequence[Tool], steps: Sequence[Step]) -> Request:
        """`tools` are those that may be called after `steps`. With none, the model must answer."""
        return Request(self.system, messages, schema=decision_schema(tools))

    def answer_so_far(self, text: str, calls: Mapping[str, str]) -> str | None:
        """What to show of an unfinished reply. `calls` has the arguments so far, by function."""
        return answer_so_far(text)

    def read(self, reply: Reply) -> Decision:
        return read_decision(reply)


def _listed(tool: Tool) -> Iterator[str]:
    """Shorter than its schema, which the provider gets too."""
    yield f"- {tool.name}: {tool.description}"
    schema = portable(tool.parameters)
    for name, argument in schema.get("properties", {}).items():
        optional = "" if name in schema.get("required", ()) else ", optional"
        meaning = argument.pop("description", "") if isinstance(argument, dict) else ""
        yield f"  {name} ({_kind(argument)}{optional}){': ' * bool(meaning)}{meaning}"
    if schema.get("additionalProperties"):
        yield "  It takes other arguments too."


def _kind(schema: Any) -> str:
    match schema:
        case {"enum": list(values)}:
            return " or ".join(json.dumps(value, ensure_ascii=False) for value in values)
        case {"anyOf": list(options)} if len(schema) == 1:
            return " or ".join(map(_kind, options))
        case {"type": str(name)} if len(schema) == 1:
            return name
    return json.dumps(schema, ensure_ascii=False)
