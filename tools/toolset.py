"""Where a run's tools come from."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from memoranda.settings import Settings
from memoranda.tools.sandbox.sandbox import Sandbox
from memoranda.tools.sources.registry import Sources
from memoranda.tools.tool import Tool


@dataclass(frozen=True)
class ToolContext:
    """What one run lends to its tools."""

    settings: Settings
    goal: str
    sources: Sources
    sandbox: Sandbox
    characters: int  # of a source that one call may show
    few: bool  # the model is small, and would reach for a tool even where it has no use
    within: Sequence[str] = ()  # keys of the only documents to draw on: offer no tool that reaches anything else
    guest: bool = False  # the person asking doesn't own this machine: offer none of its files or tools
    offer_full_python: bool = False  # the machine's owner can be asked to let code out of the sandbox
    warnings: list[str] = field(default_factory=list)  # for the user, on tools that had to be left out


class Toolset:
    """Lasts as long as an assistant, and is opened for each of its runs."""

    def open(self, run: ToolContext) -> Iterable[Tool]:
        raise NotImplementedError

    def close(self) -> None:
        """Release what was kept between runs."""
