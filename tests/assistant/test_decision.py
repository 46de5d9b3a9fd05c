import json
from typing import Annotated, Literal

import jsonschema
import pytest
from pydantic import BaseModel, Field

from memoranda import tool
from memoranda.assistant.decision import MistakeError, decision_schema, read_decision
from memoranda.assistant.models.protocol import Reply

ACTING = {"thought": "a", "plan": ["b"], "actions": [{"name": "run", "args": {"code": "print(2**20)"}}]}
ANSWERING = {"thought": "a", "final_answer": "b [1]", "citations": [{"source": 1, "quote": "c"}]}
RECALLING = {"thought": "a", "final_answer": "b [M1]", "citations": [{"source": "M1", "quote": "c"}]}


class Place(BaseModel):
    default: Annotated[str, Field(pattern="^[A-Z]", min_length=2)] = "Oslo"
    kind: Literal["city"]


@tool
def run(code: str) -> None:
    """Run code."""


@tool
def visit(places: list[Place], days: int | None = 3) -> None:
    """Plan a visit."""


@pytest.mark.parametrize("reply", [ACTING, ANSWERING, RECALLING, {"thought": "a", "final_answer": "b"}])
def test_the_documented_replies_fit_the_schema_and_are_read_whole(reply):
    jsonschema.validate(reply, decision_schema([run, visit]))
    assert read_decision(Reply(json.dumps(reply))).model_dump(exclude_defaults=True) == reply


def test_each_tool_has_its_own_arguments():
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate(
            ACTING | {"actions": [{"name": "visit", "args": {"code": ""}}]}, decision_schema([run, visit])
        )


def test_the_schema_keeps_to_what_gemini_supports():
    schema = decision_schema([visit])
    place = schema["properties"]["actions"]["items"]["anyOf"][0]["properties"]["args"]["properties"]["places"]["items"]
    assert place["properties"] == {"default": {"type": "string"}, "kind": {"enum": ["city"], "type": "string"}}
    assert not [
        word for word in ("const", "pattern", "minLength", "$ref", '"default": 3') if word in json.dumps(schema)
    ]


@pytest.mark.parametrize(
    "text",
    [
        '```json\n{"final_answer": "a\\nb"}\n```',
        '{"thought": null, "actions": null, "final_answer": "a\\nb", "citations": null}',
        '{"actions": [], "final_answer": "a\nb", "mood": "good"}',
    ],
)
def test_harmless_slips_cost_no_retry(text):
    assert read_decision(Reply(text)).final_answer == "a\nb"


def test_an_escaped_lone_surrogate_or_nul_becomes_storable():
    assert read_decision(Reply(r'{"final_answer": "a\ud800b\u0000"}')).final_answer == "a\ufffdb\ufffd"


@pytest.mark.parametrize("stray", ["\n}", "]}\n}", '"}', "\n```"])
def test_stray_closers_after_whole_json_are_dropped(stray):
    assert read_decision(Reply(' {"final_answer": "Yes }"}' + stray)).final_answer == "Yes }"


def test_json_that_closed_too_early_is_not_taken_for_the_whole():
    with pytest.raises(MistakeError, match="more after its closing brace"):
        read_decision(Reply('{"final_answer": "Yes [1]"}, "citations": []}'))
