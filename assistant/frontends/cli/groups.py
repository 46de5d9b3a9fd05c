"""A command that has subcommands, and runs `list` when it is given none."""

from typing import Any

from typer.core import TyperGroup

_TAKE_A_VALUE = ("--project", "--in", "--output", "-o", "--version")


class ListsByDefault(TyperGroup):
    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        values = {at + 1 for at, word in enumerate(args) if word in _TAKE_A_VALUE}
        first = next((at for at, word in enumerate(args) if not word.startswith("-") and at not in values), None)
        if first is not None and args[first] in self.commands:  # options before the subcommand count too
            args = [args[first], *args[:first], *args[first + 1 :]]
        elif not args or args[0] not in ctx.help_option_names:
            args = ["list", *args]
        return super().parse_args(ctx, args)
