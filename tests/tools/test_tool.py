import sys
import time
from dataclasses import dataclass
from datetime import UTC, date, datetime, timedelta
from enum import Enum
from typing import Annotated, Literal

import pytest
from pydantic import BaseModel, Field

from memoranda import tool
from memoranda.errors import InputError, ToolError
from memoranda.tools.builtin.get_current_time import clock


@tool
def forecast(city: str, days: int = 3, unit: Literal["C", "F"] = "C") -> dict:
    """Get the weather
    for a city.

    Args:
        city: Its English name.
    """
    return {"city": city, "days": days, "unit": unit}


def test_the_signature_and_docstring_describe_the_tool():
    assert (forecast.name, forecast.description) == ("forecast", "Get the weather for a city.")
    assert forecast.parameters == {
        "type": "object",
        "properties": {
            "city": {"type": "string", "description": "Its English name."},
            "days": {"type": "integer", "default": 3},
            "unit": {"type": "string", "enum": ["C", "F"], "default": "C"},
        },
        "required": ["city"],
        "additionalProperties": False,
    }


def test_a_tool_is_still_its_function():
    assert forecast("Oslo", days=1) == {"city": "Oslo", "days": 1, "unit": "C"}


def test_arguments_are_converted_and_a_null_means_the_default():
    args = forecast.check({"city": "北京", "days": "2", "unit": None})
    assert forecast.run(args).text == '{"city":"北京","days":2,"unit":"C"}'


@pytest.mark.parametrize(
    ("args", "complaint"),
    [
        ({}, "city is missing"),
        ({"city": None}, "city is missing"),
        ({"city": "Oslo", "town": "Oslo"}, "there is no argument town"),
        ({"city": "Oslo", "days": "soon"}, "days: input should be a valid integer"),
        ({"city": "Oslo", "unit": "K"}, "unit: input should be 'C' or 'F'"),
        ({"city": "Oslo", "argument_1": 2}, "there is no argument argument_1"),
        (["Oslo"], "args: input should be a valid dictionary"),
    ],
)
def test_wrong_arguments_are_named(args, complaint):
    with pytest.raises(ToolError, match=rf"forecast\(city, days, unit\): {complaint}"):
        forecast.check(args)


def test_rich_types_reach_the_function_and_the_schema_stands_alone():
    class Cabin(Enum):
        ECONOMY = "economy"

    @dataclass
    class Leg:
        title: str
        day: date

    @tool
    def book(legs: list[Leg], cabin: Cabin, json: Annotated[int, Field(gt=0)], _copy=False):
        return f"{legs[0].day:%A} {cabin.name} {json} {_copy}"

    args = {"legs": [{"title": "out", "day": "2026-03-02"}], "cabin": "economy", "json": 2, "_copy": True}
    assert book.run(book.check(args)).text == "Monday ECONOMY 2 True"
    assert "$ref" not in str(book.parameters)
    assert list(book.parameters["properties"]["legs"]["items"]["properties"]) == ["title", "day"]
    with pytest.raises(ToolError, match="json: input should be greater than 0"):
        book.check(args | {"json": 0})


def test_methods_and_coroutines_are_tools_too():
    @dataclass
    class Scale:
        factor: int

        async def times(self, number: int) -> int:
            return self.factor * number

    assert [tool(Scale(factor).times).run({"number": 5}).text for factor in (2, 3)] == ["10", "15"]


@pytest.mark.parametrize(
    ("fail", "message"),
    [(lambda: 1 / 0, "ZeroDivisionError: division by zero"), (lambda: sys.exit(3), "SystemExit: 3")],
)
def test_a_failure_becomes_an_observation(fail, message):
    @tool
    def fragile():
        fail()

    with pytest.raises(ToolError, match=message):
        fragile.run({})


def test_output_can_be_stored():
    @tool
    def odd():
        return "a\0b\ud800"

    assert odd.run({}).text == "a\ufffdb\ufffd"


def test_confirm_implies_side_effects():
    restart = tool(confirm=True, timeout=5)(forecast.function)
    assert (restart.needs_approval({}), restart.side_effects, restart.timeout) == (True, True, 5)
    assert (forecast.needs_approval({}), forecast.side_effects) == (False, False)


class Tree(BaseModel):
    branches: list["Tree"]


def spread(*names: str): ...
def opaque(error: OSError): ...
def endless(tree: Tree): ...
def unknown(thing: "Missing"): ...  # noqa: F821


def test_a_type_that_contains_itself_is_spelt_out_once():
    assert tool(endless).parameters["properties"]["tree"]["properties"]["branches"]["items"] == {"type": "object"}


@pytest.mark.parametrize("function", [spread, opaque, unknown, lambda: 1])
def test_a_function_that_cannot_be_described_is_refused_in_one_line(function):
    with pytest.raises(InputError, match=function.__name__) as raised:
        tool(function)
    assert "\n" not in str(raised.value)


def test_the_time_is_in_the_users_zone(monkeypatch):
    with monkeypatch.context() as patch:
        patch.setenv("TZ", "NPT-5:45")
        time.tzset()
        text = clock().run({}).text
    time.tzset()
    told = datetime.strptime(text, "%H:%M on %A %d %B %Y (NPT, UTC%z)")
    assert told.utcoffset() == timedelta(hours=5, minutes=45)
    assert f" {told:%A} " in text
    assert abs(datetime.now(UTC) - told) < timedelta(minutes=10)
