"""A column's kind, which its name gives: "half-life (number: h)", "randomised (yes/no)", "design (choice: a | b)"."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from typing import Literal

from memoranda.errors import InputError
from memoranda.memory.reviews.versions import folded
from memoranda.text.clean import storable
from memoranda.text.units import Unit, unit_at

MAX_COLUMNS = 30
COLUMN_CHARACTERS = 300
YES, NO = "yes", "no"

_KIND = re.compile(
    r"(?i)\s*[(\[]\s*(?:(?P<yes>yes ?(?:/|or) ?no)|(?P<number>number)(?:(?: ?[:,]| in\b) ?(?P<unit>[^()\[\]]+?))?"
    r"|(?:choices? ?:|one of\b ?:?) ?(?P<choices>[^()\[\]]*?))\s*[)\]]$"
)
_DIGITS = r"(?:[1-9]\d{0,2}(?:[,\u00a0\u2009\u202f ]\d{3})+(?!\d)|\d+)(?:[.·]\d+|,\d{1,2}(?!\d)|(?<=\b0),\d+)?|\.\d+"
_NUMBER = re.compile(rf"(?<![\w.,])(?P<sign>[-−])?(?P<digits>{_DIGITS})(?P<power>[eE][-+]?\d{{1,2}})?")
# Its spread, and what it is a share of. Brackets may hold anything.
_ASIDES = re.compile(r"\([^()]*\)|\[[^\[\]]*\]| ?(?:±|\+/-) ?[\d.,]+|[,;] ?(?:\d\d ?% ?)?(?:CI|SD|SEM?|IQR|range)\b.*")
_BOUND = re.compile(r"(?i)[<>≤≥]|\b(?:(?:more|less|fewer) than|at (?:least|most)|up to|over|under|or more)\b")
_SCALES = {"thousand": 3, "million": 6, "billion": 9}
_DIGITS_KEPT = 6  # after a change of unit


@dataclass(frozen=True)
class Column:
    name: str  # as it was given, with its kind
    kind: Literal["text", "number", "yes/no", "choice"] = "text"
    unit: str = ""
    choices: list[str] = field(default_factory=list)

    @classmethod
    def named(cls, name: str) -> "Column":
        if not (found := _KIND.search(name)) or not found.start():
            return cls(name)
        if found["yes"]:
            return cls(name, "yes/no", choices=[YES, NO])
        if found["number"]:
            return cls(name, "number", found["unit"] or "")
        choices = re.split(r"\|" if "|" in found["choices"] else r",|/|\bor\b", found["choices"])
        return cls(name, "choice", choices=list(dict.fromkeys(filter(None, map(str.strip, choices)))))

    @property
    def question(self) -> str:
        return self.name if self.kind == "text" else _KIND.sub("", self.name)

    @property
    def takes(self) -> str:
        if self.kind == "number":
            return f"one number in {self.unit}" if self.unit else "one number"
        return " or ".join(self.choices) if len(self.choices) == 2 else f"one of {', '.join(self.choices)}"

    def fitted(self, value: str) -> str | None:
        """The value as the column spells it. None if it isn't of the column's kind."""
        if not self.choices:
            return value if self.kind == "text" or self.number(value) is not None else None
        said = folded(value).strip(" .")
        if self.kind == "yes/no":
            said = re.split(r"[,.;:(]| [-–—] ", said)[0].strip()
            said = {"true": YES, "y": YES, "false": NO, "n": NO}.get(said, said)
        return next((choice for choice in self.choices if folded(choice) == said), None)

    def number(self, value: str) -> int | float | None:
        """In the column's unit. A range, a bound or a unit of another kind gives none."""
        text = _ASIDES.sub("", value).strip()
        found = [each for each in _NUMBER.finditer(text) if not text[: each.start()].endswith(("/", "^"))]
        if self.kind != "number" or len(found) != 1 or _BOUND.search(text) or re.search(r"\d ?/ ?\d", text):
            return None
        digits = re.sub(r"[,\u00a0\u2009\u202f ](?=\d{3}(?!\d))(?<!\b0,)", "", found[0]["digits"])
        number = Decimal(re.sub("[,·]", ".", digits) + (found[0]["power"] or "")) * (-1 if found[0]["sign"] else 1)
        scale, _, after = (rest := text[found[0].end() :].strip(" .")).partition(" ")
        if scale in _SCALES:
            number, rest = number.scaleb(_SCALES[scale]), after
        if (factor := self._factor(rest)) is None:
            return None
        result = float(number) if factor == 1 else float(f"{number * factor:.{_DIGITS_KEPT}g}")
        return int(result) if result.is_integer() else result

    def with_unit(self, value: str) -> str:
        """A bare number is in the column's unit, and must be checked as that."""
        return f"{value} {self.unit}" if self.unit and _NUMBER.fullmatch(value) else value

    def _factor(self, written: str) -> Decimal | None:
        if not self.unit or not written or (_spelt(written).startswith(_spelt(self.unit)) and not _unit(written)):
            return Decimal(1)
        given, wanted = _unit(written), _unit(self.unit)
        if given and wanted:
            return given.size / wanted.size if given.kind == wanted.kind else None
        # A count may be of "patients" in one paper and of "adults" in the next. A measure must name its unit.
        counts = not given and not wanted and len(self.unit) > 3 and self.unit.isalpha()
        return Decimal(1) if counts or _spelt(written) == _spelt(self.unit) else None


def checked_columns(columns: Sequence[str]) -> list[str]:
    names = [" ".join(storable(column).split()) for column in ([columns] if isinstance(columns, str) else columns)]
    if not 0 < len(names) <= MAX_COLUMNS:
        raise InputError(f"A table takes 1 to {MAX_COLUMNS} columns.")
    if not all(0 < len(name) <= COLUMN_CHARACTERS for name in names):
        raise InputError(f"A column's name takes 1 to {COLUMN_CHARACTERS} characters.")
    if len(set(map(folded, names))) < len(names):
        raise InputError("Two columns have the same name.")
    if lone := next(
        (each for each in map(Column.named, names) if each.kind == "choice" and not each.choices[1:]), None
    ):
        raise InputError(f"Give {lone.question!r} two choices or more, as in “design (choice: trial | cohort)”.")
    return names


def column_among(columns: Sequence[str], name: str) -> Column:
    """By its whole name, or without its kind."""
    known = [Column.named(each) for each in columns]
    found = [each for each in known if folded(each.name) == folded(name)]
    if len(found := found or [each for each in known if folded(each.question) == folded(name)]) != 1:
        raise InputError(f"The table has no column {name!r}. It has {', '.join(map(repr, columns))}.")
    return found[0]


def _unit(text: str) -> Unit | None:
    """One that is followed by more of itself, as in "mg/m²", isn't known."""
    unit, written = unit_at(text, 0)
    return None if re.match(r" ?[/·^⁻]| per ", text.partition(written)[2] if written else "") else unit


def _spelt(unit: str) -> str:
    return "".join(unit.casefold().split())
