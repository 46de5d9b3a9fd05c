"""execute_python_code."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cache
from importlib.util import find_spec

from memoranda.files.file import QUOTA_BYTES, size_text
from memoranda.tools.arguments import Arguments
from memoranda.tools.sandbox.sandbox import Sandbox
from memoranda.tools.tool import Output, Tool, tool

_START_SECONDS = 45  # the sandbox keeps the time limit; this leaves it room to start, and to say what happened
_LIBRARIES = {
    **dict.fromkeys(("numpy", "pandas", "scipy", "statsmodels", "sklearn"), ""),
    "matplotlib": " (plt.show() shows the user a plot)",
    "openpyxl": " (Excel)",
    "xlrd": " (old .xls)",
    "pptx": " (slides)",
    "docx": " (Word)",
}


def execute_python_code(sandbox: Sandbox, notes: Iterable[str] = ()) -> Tool:
    made = tool(
        _Python(sandbox).execute_python_code,
        confirm=sandbox.name == "unconfined",
        side_effects=True,
        timeout=sandbox.limits.seconds + _START_SECONDS,
    )
    at_hand = " ".join([*_given(sandbox), *notes])
    kept = f"Files saved in the current folder, the workspace, are kept for the user (up to {size_text(QUOTA_BYTES)})."
    description = f"{made.description} {_what_it_is(sandbox)} {kept} {at_hand}".strip()
    return replace(made, description=description, at_hand=at_hand, cites=None, remembered_as=_as_turn)


@dataclass
class _Python:
    sandbox: Sandbox

    def execute_python_code(self, code: str) -> Output:
        """Run Python and see what it prints. Variables last between calls."""
        return self.sandbox.run(code)


def _as_turn(args: Arguments, output: str) -> str:
    return f"```python\n{args['code']}\n```\nOutput:\n{output}"


def _what_it_is(sandbox: Sandbox) -> str:
    if sandbox.name == "monty":
        has = "math, statistics, decimal, datetime, json, csv and re"
        return f"It is a subset of Python with {has}, but no NumPy, pandas, plots, yield or network."
    return f"It is IPython with {_libraries()}{'' if sandbox.name == 'unconfined' else ', and no network'}."


def _given(sandbox: Sandbox) -> Iterator[str]:
    if files := sandbox.files:
        names = (name if name == path.name else f"{name} (which is {path})" for name, path in files.items())
        yield f"Files to open by name, and not to overwrite: {', '.join(names)}."
    if sandbox.variables:
        form = " (a table as a list of dicts)" if sandbox.name == "monty" else ""
        yield f"Already defined{form}: {', '.join(sandbox.variables)}."


@cache
def _libraries() -> str:
    return ", ".join(name + use for name, use in _LIBRARIES.items() if find_spec(name))
