"""The list of commands, and the one line that each expected failure becomes."""

from collections.abc import Sequence
from typing import Annotated

import typer

from memoranda.assistant.frontends.cli.commands import (
    ask,
    chat,
    check,
    facts,
    files,
    forget,
    import_command,
    import_export,
    library,
    recall,
    reports,
    research,
    serve,
    sessions,
    tables,
    users,
)
from memoranda.assistant.frontends.cli.console.terminal import err, fail, out, showing_warnings
from memoranda.errors import MemorandaError

app = typer.Typer(add_completion=False, rich_markup_mode=None, context_settings={"help_option_names": ["-h", "--help"]})

for command in (
    ask.ask,
    chat.chat,
    research.research,
    research.recheck,
    check.check,
    check.revisit,
    reports.reports,
    reports.revise,
    tables.tabulate,
    recall.recall,
    recall.remember,
    forget.forget,
    sessions.sessions,
    files.files,
    import_command.import_,
    import_export.index,
    import_export.digest,
    import_export.export,
    import_export.backup,
    serve.serve,
    serve.mcp,
    serve.doctor,
):
    app.command(command.__name__.rstrip("_"))(command)
app.add_typer(library.app, name="library")
app.add_typer(tables.app, name="tables")
app.add_typer(facts.app, name="facts")
app.add_typer(users.app, name="users")


@app.callback(invoke_without_command=True)
def memoranda(
    context: typer.Context, version: Annotated[bool, typer.Option("--version", help="Show the version.")] = False
) -> None:
    """A research assistant with long-term memory and checkable answers."""
    if version:
        from importlib import metadata

        out.text(f"memoranda {metadata.version('memoranda')}")
        raise typer.Exit
    if context.invoked_subcommand is None:
        err.text(context.get_help())
        raise typer.Exit(2)


def run(arguments: Sequence[str] | None) -> int:
    try:
        with showing_warnings():
            return typer.main.get_command(app).main(arguments, "memoranda", standalone_mode=False) or 0
    except typer.TyperException as error:
        command = getattr(getattr(error, "ctx", None), "command_path", "memoranda")
        message = error.format_message()
        fail(f"{message if message.endswith(('.', '?')) else message + '.'} See `{command} --help`.")
        return error.exit_code
    except MemorandaError as error:
        fail(str(error))
    except OSError as error:  # such as a full disk under redirected output
        fail(f"Can't use {error.filename or 'the input or output'}: {error.strerror or error}.")
    return 1
