"""The model's JSON: its schema, and its validation."""

import json
import re
from collections.abc import Sequence
from typing import Any, TypeVar

from pydantic import BaseModel, Field, ValidationError, model_validator
from pydantic_core import from_json

from memoranda.assistant.models.protocol import Reply
from memoranda.text.jsonable import plain
from memoranda.tools.tool import Tool

MAX_ACTIONS = 12  # of one decision

TEXT = {"type": "string"}
TEXTS = {"type": "array", "items": TEXT}

# What Gemini accepts. Grammar engines take all of it too.
_KEYWORDS = {"type", "description", "enum", "required", "minItems", "maxItems", "minimum", "maximum"}
_FENCE = re.compile(r"```(?:json)?(.*)```", re.DOTALL)
_DECODER = json.JSONDecoder(strict=False, parse_constant=str)
_LEFTOVERS = re.compile(r"[\s\]}`\"',.;]*")  # that models add to whole JSON, and that say nothing


class MistakeError(Exception):
    """A reply that can't be used. The message goes back to the model."""


class Shape(BaseModel):
    """A part of a reply. Models write null for what they mean to leave out."""

    @model_validator(mode="before")
    @classmethod
    def _drop_nulls(cls, value: Any) -> Any:
        return {key: item for key, item in value.items() if item is not None} if isinstance(value, dict) else value


class Action(Shape):
    name: str
    args: dict[str, Any] = Field(default_factory=dict)


class OfferedQuote(Shape):
    source: int | str
    quote: str = ""

    @property
    def marker(self) -> str:
        return str(self.source).strip("[] ").upper()


class Decision(Shape):
    thought: str = ""
    plan: list[str] = Field(default_factory=list)
    actions: list[Action] = Field(default_factory=list, max_length=MAX_ACTIONS)
    final_answer: str = ""
    citations: list[OfferedQuote] = Field(default_factory=list)


AnyShape = TypeVar("AnyShape", bound=Shape)


def read_decision(reply: Reply) -> Decision:
    decision = read_reply(reply, Decision)
    if not decision.actions and not decision.final_answer.strip():
        raise MistakeError('it has neither "actions" nor a "final_answer"')
    return decision


def answer_so_far(unfinished: str) -> str | None:
    """The start of the answer in a decision's JSON, as far as that has arrived. None if it can't be told."""
    try:
        value = from_json(unfinished[unfinished.index("{") :], allow_partial="trailing-strings")
    except (ValueError, TypeError):  # the whole reply is read more leniently
        return None
    answer = value.get("final_answer")
    return plain(answer) if isinstance(answer, str) and not value.get("actions") else ""


def read_reply(reply: Reply, shape: type[AnyShape]) -> AnyShape:
    text = reply.text.strip()
    if fenced := _FENCE.fullmatch(text):
        text = fenced[1]
    try:
        return validate(read_json(text), shape)
    except MistakeError:
        if reply.cut:
            raise MistakeError("it was cut off at the output limit, so write less") from None
        raise


def read_json(text: str) -> dict[str, Any]:
    if not text.strip():
        raise MistakeError("it is empty")
    try:
        value, end = _DECODER.raw_decode(text := text.strip())
        value = plain(value)  # an escape can spell a lone surrogate
    except (ValueError, RecursionError) as error:
        raise MistakeError(f"it is not valid JSON ({error})") from None
    if not _LEFTOVERS.fullmatch(text, end):  # it may be the rest of the reply, after a brace too many
        raise MistakeError("it is not valid JSON (there is more after its closing brace)")
    if not isinstance(value, dict):
        raise MistakeError("it is not a JSON object")
    return value


def validate(value: dict[str, Any], shape: type[AnyShape]) -> AnyShape:
    try:
        return shape.model_validate(value)
    except ValidationError as error:
        problems = (f"{'.'.join(map(str, problem['loc']))}: {problem['msg']}" for problem in error.errors()[:3])
        raise MistakeError(f"its JSON has the wrong shape ({'; '.join(problems)})") from None


def object_of(properties: dict[str, Any], *optional: str) -> dict[str, Any]:
    required = [name for name in properties if name not in optional]
    return {"type": "object", "properties": properties, "required": required, "additionalProperties": False}


CITATIONS = {
    "type": "array",
    "items": object_of({"source": {"anyOf": [{"type": "integer"}, TEXT]}, "quote": TEXT}),
}


def decision_schema(tools: Sequence[Tool]) -> dict[str, Any]:
    """One flat object, since OpenAI takes no union at the top. With no tools, only an answer fits it."""
    answer = {"final_answer": TEXT, "citations": CITATIONS}
    if not tools:
        return object_of({"thought": TEXT} | answer, "citations")
    actions = {"type": "array", "items": {"anyOf": [action_schema(tool) for tool in tools]}}
    return object_of({"thought": TEXT, "plan": TEXTS, "actions": actions} | answer, "plan", "actions", *answer)


def action_schema(tool: Tool) -> dict[str, Any]:
    return object_of({"name": TEXT | {"enum": [tool.name]}, "args": portable(tool.parameters)})


def portable(schema: Any) -> Any:
    """`schema` in the keywords that every provider takes. The tool itself still checks the rest."""
    if not isinstance(schema, dict):
        return schema
    kept = {}
    for keyword, value in schema.items():
        if keyword in _KEYWORDS:
            kept[keyword] = value
        elif keyword == "const":
            kept["enum"] = [value]
        elif keyword == "properties":
            kept[keyword] = {name: portable(part) for name, part in value.items()}
        elif keyword in ("items", "additionalProperties"):
            kept[keyword] = portable(value)
        elif keyword in ("anyOf", "oneOf", "prefixItems"):
            kept[keyword.replace("oneOf", "anyOf")] = [portable(part) for part in value]
    return kept
