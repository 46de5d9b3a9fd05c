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
_OUTSIDE = {"runs_in": "full Python, outside the sandbox: as you, with your files and network"}
_LIBRARIES = {
    **dict.fromkeys(("numpy", "pandas", "scipy", "statsmodels", "sklearn"), ""),
    "matplotlib": " (plt.show() shows the user a plot)",
    "openpyxl": " (Excel)",
    "xlrd": " (old .xls)",
    "pptx": " (slides)",
    "docx": " (Word)",
}


def execute_python_code(sandbox: Sandbox, notes: Iterable[str] = (), may_ask: bool = False) -> Tool:
    """With `may_ask`, the machine's owner is offered full Python for code that the subset can't run."""
    python, offers = _Python(sandbox), may_ask and sandbox.has_full_python
    made = tool(
        python.execute_python_code,
        confirm=sandbox.name == "unconfined",
        side_effects=True,
        timeout=sandbox.limits.seconds + _START_SECONDS,
    )
    at_hand = " ".join([*_given(sandbox), *notes])
    kept = f"Files saved in the current folder, the workspace, are kept for the user (up to {size_text(QUOTA_BYTES)})."
    description = f"{made.description} {_what_it_is(sandbox, offers)} {kept} {at_hand}".strip()
    if offers:
        made = replace(made, confirm_if=python.asks, approval_notes=_OUTSIDE)
    return replace(made, description=description, at_hand=at_hand, cites=None, remembered_as=_as_turn)


@dataclass
class _Python:
    sandbox: Sandbox
    _asked_for: str | None = None  # the code of the call that is next to run, if that waits for approval

    def asks(self, args: Arguments) -> bool:
        """Where code runs is settled here, once, so that none gets to full Python without the question."""
        self._asked_for = args["code"] if self.sandbox.needs_full_python(args["code"]) else None
        return self._asked_for is not None

    def execute_python_code(self, code: str) -> Output:
        """Run Python and see what it prints. Variables last between calls."""
        approved, self._asked_for = self._asked_for, None
        return self.sandbox.run_in_full_python(code) if code == approved else self.sandbox.run(code)


def _as_turn(args: Arguments, output: str) -> str:
    return f"```python\n{args['code']}\n```\nOutput:\n{output}"


def _what_it_is(sandbox: Sandbox, offers: bool) -> str:
    if sandbox.name == "monty":
        has = "math, statistics, decimal, datetime, json, csv and re"
        if offers:
            full = f"Code that needs more is shown to the user, who may let it run in IPython with {_libraries()}."
            return f"It is a subset of Python with {has}. {full} Prefer the subset where that will do."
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
