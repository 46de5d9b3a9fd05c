"""A typed function with a docstring is a tool."""

import inspect
import re
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, Literal, overload

from pydantic_core import to_json

from memoranda.errors import InputError, MemorandaError, ToolError
from memoranda.text.clean import storable
from memoranda.tools.arguments import Arguments, Validate, from_schema, from_signature

_NAME = re.compile(r"[A-Za-z_][A-Za-z0-9_-]{0,63}")  # what every provider accepts


@dataclass
class Picture:
    """For the model alone. It is never stored, since it may show what is forgotten later."""

    name: str
    png: bytes = field(repr=False)
    seen: bool = False  # set once it is in a request that the model takes


@dataclass(frozen=True)
class Output:
    text: str
    images: list[str] = field(default_factory=list)  # base64 PNG
    pictures: list[Picture] = field(default_factory=list)


class FailedWithImages(ToolError):
    """A failure that came after something was drawn."""

    def __init__(self, text: str, images: list[str]) -> None:
        super().__init__(text)
        self.images = images


@dataclass(frozen=True, eq=False)
class Tool:
    """Made by `tool` or `from_schema`, and still callable as the plain function. The loop enforces `timeout`."""

    function: Callable[..., Any]
    name: str
    description: str
    parameters: dict[str, Any]  # JSON schema, without references
    validate: Validate
    confirm: bool = False
    side_effects: bool = False
    timeout: float = 30
    confirm_if: Callable[[Arguments], bool] | None = None
    # Its output is a source that an answer can quote; or it numbers the pages and files that it meets; or neither.
    cites: Literal["output", "sources", None] = "output"
    recalls: bool = False  # it reads only memory, so its output is no new evidence
    remembered_as: Callable[[Arguments, str], str] | None = None  # a call and its output, as a turn to store
    off_the_clock: bool = False  # its time, like a person's to approve it, is no part of the run's
    at_hand: str = ""  # what it has been given in this conversation
    approval_notes: Arguments = field(default_factory=dict)  # shown beside the arguments, to whoever approves a call

    @classmethod
    def from_schema(
        cls, function: Callable[..., Any], name: str, description: str, schema: dict[str, Any], **options: Any
    ) -> "Tool":
        """A tool whose arguments are given by a JSON schema. `function` gets them by keyword."""
        return cls(function, _checked_name(name), description, *from_schema(name, schema), **options)

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        return self.function(*args, **kwargs)

    def check(self, args: Arguments) -> Arguments:
        """The arguments that the call would use, still as JSON, or a ToolError that says what is wrong with them."""
        return {name: args[name] for name in self._convert(args)}

    def needs_approval(self, args: Arguments) -> bool:
        return self.confirm or (self.confirm_if is not None and self.confirm_if(args))

    def run(self, args: Arguments) -> Output:
        values = self._convert(args)
        try:
            result = self.function(**values)
            if inspect.iscoroutine(result):
                import asyncio

                result = asyncio.run(result)
            return _as_output(result)
        except FailedWithImages as error:
            raise FailedWithImages(storable(str(error)), error.images) from error
        except MemorandaError as error:
            raise ToolError(storable(str(error))) from error
        except (Exception, SystemExit) as error:  # the function may be anyone's
            raise ToolError(storable(f"{type(error).__name__}: {error}")) from error

    def _convert(self, args: Arguments) -> Arguments:
        try:
            values, faults = self.validate(args)
        except Exception as error:  # a validator in the annotations may be anyone's too
            raise ToolError(storable(f"{type(error).__name__}: {error}")) from error
        # Models often write null for an argument that they mean to leave out.
        if left_out := {name for name, _ in faults if name in args and args[name] is None}:
            return self._convert({name: value for name, value in args.items() if name not in left_out})
        if faults:
            usage = f"{self.name}({', '.join(self.parameters['properties'])})"
            raise ToolError(storable(f"Wrong arguments for {usage}: {'; '.join(fault for _, fault in faults[:5])}."))
        return values


@overload
def tool(
    function: Callable[..., Any], /, *, confirm: bool = ..., side_effects: bool = ..., timeout: float = ...
) -> Tool: ...
@overload
def tool(
    *, confirm: bool = ..., side_effects: bool = ..., timeout: float = ...
) -> Callable[[Callable[..., Any]], Tool]: ...
def tool(
    function: Callable[..., Any] | None = None,
    /,
    *,
    confirm: bool = False,
    side_effects: bool = False,
    timeout: float = 30,
) -> Tool | Callable[[Callable[..., Any]], Tool]:
    """Make a tool of a function. The model reads its name, docstring and annotations.

    Args:
        confirm: Ask the user before each call. Implies `side_effects`.
        side_effects: Run calls in the order given, never in parallel.
        timeout: Seconds that a run waits for one call.
    """
    if not timeout > 0:
        raise InputError("A tool's timeout must be a positive number of seconds.")

    def make(function: Callable[..., Any]) -> Tool:
        name = _checked_name(getattr(function, "__name__", repr(function)))
        described = from_signature(getattr(function, "__func__", function), inspect.ismethod(function))
        return Tool(function, name, *described, confirm, side_effects or confirm, timeout)

    return make if function is None else make(function)


def _checked_name(name: str) -> str:
    if not _NAME.fullmatch(name):
        raise InputError(f"A tool must be a function with a short ASCII name, which {name} is not.")
    return name


def _as_output(result: Any) -> Output:
    if isinstance(result, Output):
        return Output(storable(result.text), result.images, result.pictures)
    if result is None:
        return Output("Done.")
    return Output(storable(result if isinstance(result, str) else to_json(result, fallback=str).decode()))
