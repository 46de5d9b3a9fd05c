"""`serve`, `mcp` and `doctor`."""

from typing import Annotated

import typer

from memoranda.assistant.frontends.cli import options
from memoranda.assistant.frontends.cli.console.progress import Spinner
from memoranda.assistant.frontends.cli.console.terminal import one_line, out


def serve(
    host: Annotated[str, typer.Option(metavar="H", help="The address to listen on.")] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=0, max=65535, metavar="P", help="The port. 0 picks a free one.")] = 8765,
    model: options.ModelName = None,
    project: options.Project = None,
) -> None:
    """Serve the web page and the HTTP API."""
    from memoranda.assistant.frontends.server import serve

    with options.open_memory(project, model=model) as memory:
        serve(memory, host, port)


def mcp(model: options.ModelName = None, project: options.Project = None) -> None:
    """Share memory with other assistants, over stdio."""
    from memoranda.assistant.frontends.mcp.server import serve_mcp

    with options.open_memory(project, model=model) as memory:
        serve_mcp(memory)


def doctor(model: options.ModelName = None, as_json: options.Json = False, project: options.Project = None) -> None:
    """Check the model, store, index and sandbox.

    It says how to mend each, and exits with 1 if one needs it. A remote model gets one request, like a run's first.
    """
    from memoranda.assistant.frontends.doctor import examine
    from memoranda.settings import load_settings

    with Spinner("Checking"):
        checks = examine(load_settings(project=project, model=model))
    if as_json:
        out.json(checks)
    else:
        width = max(len(check.name) for check in checks) + 2
        for check in checks:
            sign, style = ("✓", "green") if check.ok else ("✗", "red")
            out.text(one_line(check.detail), lead=(f"{sign} {check.name:{width}}", style))
    if not all(check.ok for check in checks):
        raise typer.Exit(1)
