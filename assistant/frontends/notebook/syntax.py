"""How a magic's text is read: options first, then the question exactly as it was typed."""

import keyword
import re
import shlex
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from tokenize import TokenInfo
from typing import Any

from IPython.core.inputtransformer2 import HelpEnd, TransformerManager, cell_magic, leading_empty_lines

from memoranda.errors import InputError

_NAMES = "ask|recall|remember|research|tabulate|library|tables|reports|revise|check"
_OUR_LINE = re.compile(rf"\s*(?:[\w\s,]+=\s*)?%(?:{_NAMES})\s")
_OUR_CELL = re.compile(rf"%%(?:{_NAMES})\s")
_OPTION = re.compile(r"\s*(-[co]|--(?:[a-z][a-z-]*)?)(?:[=\s]\s*|$)")
_VALUE = re.compile(r"""(?:"([^"]+)"|'([^']+)'|(?!-)((?:[^\s,]+,\s*)*\S+))\s*""")
_OPTIONS = {
    "ask": "--with NAMES, --get NAMES, --in KEY_OR_TAG, --attach FILE, --out DIR, --error, --code, "
    "-c, --session ID, --new",
    "research": "--in KEY_OR_TAG, --depth DEPTH, --steer, --restart, -o FILE, --bibtex FILE, --style NAME",
    "revise": "--in KEY_OR_TAG, -o FILE, --bibtex FILE, --style NAME",
    "reports": "--version N, --changes, -o FILE, --bibtex FILE, --style NAME",
    "tables": "--version N, -o FILE",
    "check": "--in KEY_OR_TAG",
    "tabulate": "--in KEY_OR_TAG, --refresh, --title TEXT, --tag NAME, -o FILE",
    "recall": "--in KEY_OR_TAG",
}
_SHORT = {"--continue": "-c", "--output": "-o"}


@dataclass
class Given:
    """A magic's text, and those of the options that it has."""

    text: str = ""
    names: list[str] = field(default_factory=list)
    files: list[Path] = field(default_factory=list)
    error: bool = False
    code: bool = False
    latest: bool = False
    session: str | None = None
    new: bool = False
    wanted: list[str] = field(default_factory=list)  # variables to hand back
    within: list[str] = field(default_factory=list)
    out: Path | None = None
    output: Path | None = None
    bibtex: Path | None = None
    depth: str = "standard"
    steer: bool = False
    restart: bool = False
    refresh: bool = False
    changes: bool = False
    style: str | None = None
    title: str | None = None
    tag: str | None = None
    version: int | None = None


def read_ask(line: str, cell: str | None = None) -> Given:
    """No shell's rules apply, since a question is full of unpaired quotes."""
    given = Given()
    given.text = whole_text(_read_options("ask", given, line, above_cell=cell is not None), cell)
    if given.latest + given.new + (given.session is not None) > 1:
        raise InputError("Give only one of -c, --session and --new.")
    if wrong := [name for name in given.wanted if not name.isidentifier() or keyword.iskeyword(name)]:
        raise InputError(f"--get takes the names of variables, which {wrong[0]!r} is not.")
    return given


def read_recall(line: str, cell: str | None = None) -> Given:
    """A query may itself begin with dashes."""
    given = Given()
    given.text = whole_text(_read_options("recall", given, line) if re.match(r"\s*--in[=\s]", line) else line, cell)
    return given


def read_text(magic: str, line: str, cell: str | None = None) -> Given:
    """One text, which may be in quotation marks, with options before or after it."""
    given = Given()
    given.text = whole_text(unquoted(_read_around(magic, given, line)), cell)
    return given


def unquoted(text: str) -> str:
    return text[1:-1] if re.fullmatch(r'"[^"]*"', text) else text


def read_words(magic: str, line: str, cell: str | None = None) -> tuple[list[str], Given]:
    """As a shell parts them. Each line of the cell is one more."""
    given = Given()
    try:
        columns = shlex.split(_read_around(magic, given, line))
    except ValueError:
        raise InputError("A quotation mark is not closed. Put each column or value in double quotes.") from None
    return columns + [each.strip() for each in (cell or "").splitlines() if each.strip()], given


def _read_around(magic: str, given: Given, line: str) -> str:
    """The text between options, which may also follow it, as on the command line."""
    text = _read_options(magic, given, line)
    later = re.search(r"\s(?:-o|--[a-z]+)(?=[=\s]|$)", text)
    if not later or line.removesuffix(text).rstrip().endswith("--"):
        return text.strip()
    return f"{text[: later.start()]} {_read_around(magic, given, text[later.start() :])}".strip()


def _read_options(magic: str, given: Given, line: str, above_cell: bool = False) -> str:
    """Takes the options at the line's start into `given`, and returns the rest."""
    usage = f"The options are {_OPTIONS[magic]}; -- ends them."
    takes_value = {option.split()[0]: " " in option for option in _OPTIONS[magic].split(", ")}
    while match := _OPTION.match(line):
        option, line = _SHORT.get(match[1], match[1]), line[match.end() :]
        if option == "--":
            break
        if option not in takes_value:
            raise InputError(f"%{magic} has no option {option}. {usage}")
        if not takes_value[option]:
            setattr(given, "latest" if option == "-c" else option.removeprefix("--"), True)
            continue
        value, line = _value(option, line, usage)
        match option:
            case "--with" | "--get":
                while above_cell and line and not _OPTION.match(line):  # it holds no question, so needs no commas
                    more, line = _value(option, line, usage)
                    value += f",{more}"
                (given.names if option == "--with" else given.wanted).extend(value.replace(",", " ").split())
            case "--in":
                given.within.append(value)
            case "--attach":
                given.files.append(Path(value))
            case "--out" | "--bibtex" | "-o":
                setattr(given, "output" if option == "-o" else option.removeprefix("--"), Path(value).expanduser())
            case "--version":
                if not re.fullmatch(r"[0-9]{1,6}", value):
                    raise InputError(f"--version takes a number, not {value!r}.")
                given.version = int(value)
            case _:
                setattr(given, option.removeprefix("--"), value)
    return line


def whole_text(line: str, cell: str | None) -> str:
    return "\n".join(filter(None, [line.strip(), (cell or "").strip("\n")]))


def protect_questions(transformers: TransformerManager) -> None:
    """IPython would take `%ask What is pi?` for a call for help on `pi`, and strip `>>>` from a cell's lines."""
    if HelpEnd in transformers.token_transformers:
        transformers.token_transformers[transformers.token_transformers.index(HelpEnd)] = _HelpEndElsewhere
        transformers.cleanup_transforms.insert(0, _our_cell)


class _HelpEndElsewhere(HelpEnd):
    @classmethod
    def find(cls, tokens_by_line: Sequence[Sequence[TokenInfo]]) -> Any:
        others = [tokens for tokens in tokens_by_line if not (tokens and _OUR_LINE.match(tokens[0].line))]
        return super().find(others)  # type: ignore[no-untyped-call]


def _our_cell(lines: list[str]) -> Any:
    cell = leading_empty_lines(lines)  # type: ignore[no-untyped-call]
    return cell_magic(cell) if cell and _OUR_CELL.match(cell[0]) else lines  # type: ignore[no-untyped-call]


def _value(option: str, line: str, usage: str) -> tuple[str, str]:
    """An option's value, and the rest of the line."""
    if not (match := _VALUE.match(line)):
        raise InputError(f"{option} needs a value. {usage}")
    return match[1] or match[2] or match[3], line[match.end() :]
