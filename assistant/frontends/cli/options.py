"""The options that several commands share."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

if TYPE_CHECKING:
    from memoranda.memory.memory import Memory

Project = Annotated[str | None, typer.Option("--project", metavar="NAME", help="Use this project's memory.")]
Json = Annotated[bool, typer.Option("--json", help="Print JSON.")]
Confirmed = Annotated[bool, typer.Option("--yes", "-y", help="Go ahead without asking.")]

Latest = Annotated[bool, typer.Option("--continue", "-c", help="Continue the latest session.")]
SessionId = Annotated[str | None, typer.Option("--session", metavar="ID", help="Continue this session, or start it.")]
Within = Annotated[
    list[str] | None,
    typer.Option("--in", metavar="KEY_OR_TAG", help="Draw on these library documents alone; repeatable."),
]
NoMemory = Annotated[bool, typer.Option("--no-memory", help="Neither read nor write memory.")]
Approved = Annotated[
    bool, typer.Option("--yes", "-y", help="Approve every tool call, but for code that would leave the sandbox.")
]
Trace = Annotated[Path | None, typer.Option(metavar="FILE", help="Add each model request and reply to this file.")]
ModelName = Annotated[
    str | None, typer.Option("--model", metavar="NAME", help="gemini:NAME, openai:NAME or local:HUB_REPO_OR_PATH.")
]
MaxSteps = Annotated[int | None, typer.Option(min=1, metavar="N", help="The most decisions in a run.")]
MaxSeconds = Annotated[float | None, typer.Option(min=0, metavar="N", help="The most seconds in a run.")]
MaxTokens = Annotated[int | None, typer.Option(min=1, metavar="N", help="The most tokens in a run.")]
ContextTokens = Annotated[int | None, typer.Option(min=1, metavar="N", help="The most tokens in one request.")]


def open_memory(project: str | None, **settings: Any) -> "Memory":
    from memoranda.memory.memory import Memory

    return Memory(project=project, **settings)
