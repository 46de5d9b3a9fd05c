"""A session as a notebook whose code cells run again."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from nbformat import v4
from pydantic import TypeAdapter, ValidationError

from memoranda.assistant.context.fencing import author_of, date_of
from memoranda.assistant.events import Step
from memoranda.assistant.frontends.notebook import cards
from memoranda.assistant.research.stored import shown_text
from memoranda.errors import InputError
from memoranda.evidence.citation import read_citations
from memoranda.evidence.claim import read_claims
from memoranda.memory.memory import Memory
from memoranda.memory.types import Turn

_CAUTION = """\
**The code in this notebook was written by a model, and here it will run unconfined**, with your files and your \
network. Read each cell before you run it.

Outputs are those of the original run. Code that read an attached or saved file needs it in this folder, \
and code that used a notebook's variable needs it defined first."""
_KERNEL = {"name": "python3", "display_name": "Python 3", "language": "python"}
_STEPS = TypeAdapter(list[Step])

_format: Any = v4  # it has no annotations


def write_notebook(memory: Memory, session: str, path: Path) -> None:
    about = memory.session(session)
    title = cards.card("<h1>", cards.words(about.title or about.id), "</h1>", cards.quiet(f"Session {about.id}"))
    cells = [_format.new_markdown_cell(f"{title}\n\n{_CAUTION}")]
    cells += (cell for turn in memory.turns(session) for cell in _cells(turn, memory))
    notebook = _format.new_notebook(cells=cells, metadata={"kernelspec": _KERNEL})
    try:
        Path(path).expanduser().write_text(_format.writes(notebook) + "\n", encoding="utf-8")
    except OSError as error:
        raise InputError(f"Can't write {path}: {error.strerror}.") from None


def _cells(turn: Turn, memory: Memory) -> Iterator[Any]:
    if turn.role == "tool" and "uses" in turn.details:
        return  # a step of a run, stored a second time to be recalled
    try:
        steps = _STEPS.validate_python(turn.details.get("steps", []))
    except ValidationError:  # an imported file's details can hold anything
        steps = []

    heading = cards.quiet(f"{author_of(turn.role, turn.speaker)} · {date_of(turn.at)}")
    if turn.role == "assistant":
        saved = ", ".join(turn.checked.get("files", []))
        claims = [] if "report" in turn.details else read_claims(turn.details.get("claims"))  # which marks its own
        yield from map(_step_cell, steps)
        yield _text_cell(
            heading,
            cards.answer(shown_text(turn, memory), read_citations(turn.details.get("sources")), claims=claims),
            cards.quiet(f"Saved {saved}") if saved else "",
        )
    else:
        yield _text_cell("<hr>", heading, cards.words(turn.text))
        yield from map(_step_cell, steps)  # those of a run that was interrupted


def _step_cell(step: Step) -> Any:
    """Code that raised is a cell too, since later code may use what it had defined. Code that was denied is not."""
    raised = not step.ok and "Traceback (most recent call last)" in step.output
    code = step.args.get("code")
    if step.name != "execute_python_code" or not isinstance(code, str) or not (step.ok or raised):
        return _text_cell(cards.step(step))
    outputs = [_format.new_output("stream", name="stdout" if step.ok else "stderr", text=cards.printable(step.output))]
    outputs += (_format.new_output("display_data", {"image/png": png}) for png in step.images)
    metadata = {"tags": ["raises-exception"]} if raised else {}
    return _format.new_code_cell(cards.printable(code), outputs=outputs, metadata=metadata)


def _text_cell(*parts: str) -> Any:
    return _format.new_markdown_cell(cards.card(*parts))
