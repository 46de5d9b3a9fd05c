"""The numbers that Word and PowerPoint print before list items and headings. The text doesn't hold them."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from lxml import etree

from memoranda.documents.package import attribute, whole_number

_ROMAN = {"M": 1000, "CM": 900, "D": 500, "CD": 400, "C": 100, "XC": 90, "L": 50, "XL": 40}
_ROMAN |= {"X": 10, "IX": 9, "V": 5, "IV": 4, "I": 1}
_LEVELS = 9


@dataclass(frozen=True)
class _Level:
    start: int
    form: str
    pattern: str  # such as "%1.%2"
    style: str | None
    restarts: bool
    legal: bool  # all its numbers are decimal


class Numbering:
    """Counts as it is asked, so paragraphs must come in their order."""

    def __init__(self, root: etree._Element) -> None:
        abstracts = {attribute(each, "abstractNumId"): each for each in root.iterfind("{*}abstractNum")}
        linked = {attribute(each.find("{*}styleLink")): name for name, each in abstracts.items()}
        shared = {name: _levels(each.iterfind("{*}lvl")) for name, each in abstracts.items()}
        self._lists: dict[str | None, tuple[str | None, dict[int, _Level]]] = {}
        self._restarts: dict[tuple[str | None, int], int] = {}
        self._counts: dict[str | None, dict[int, int]] = {}  # lists with one definition count on from each other
        for number in root.iterfind("{*}num"):
            name, abstract = attribute(number, "numId"), attribute(number.find("{*}abstractNumId"))
            if abstract in abstracts and (link := attribute(abstracts[abstract].find("{*}numStyleLink"))):
                abstract = linked.get(link)
            self._lists[name] = abstract, shared.get(abstract, {}) | _levels(number.iterfind("{*}lvlOverride/{*}lvl"))
            for start in number.iterfind("{*}lvlOverride/{*}startOverride"):
                self._restarts[name, whole_number(attribute(start.getparent(), "ilvl"))] = whole_number(
                    attribute(start)
                )

    def next(self, name: str | None, level: str | None, style: str | None) -> tuple[str, int]:
        """A paragraph's label, which is "-" for a bullet, and how deep it lies."""
        abstract, levels = self._lists.get(name, (None, {}))
        by_style = next((depth for depth, each in levels.items() if style and each.style == style), 0)
        depth = whole_number(level, by_style)
        if not (own := levels.get(depth)):
            return "", 0
        counts = self._counts.setdefault(abstract, {})
        counts[depth] = self._restarts.pop((name, depth), counts.get(depth, own.start - 1) + 1)
        for other, each in levels.items():
            if other < depth:
                counts.setdefault(other, each.start)
            elif other > depth and each.restarts:
                counts.pop(other, None)

        def shown(place: re.Match[str]) -> str:
            at = int(place[1]) - 1
            each = levels.get(at, own)
            return numeral(counts.get(at, each.start), "decimal" if own.legal else each.form)

        return "-" if own.form == "bullet" else re.sub(r"%([1-9])", shown, own.pattern).strip(), depth


def numeral(number: int, form: str) -> str:
    """`form` is as Word names it. One that isn't known here is decimal."""
    text = str(number)
    if form == "none":
        return ""
    if form == "decimalZero":
        return text.zfill(2)
    if form.endswith("Letter") and 0 < number < 1000:
        text = chr(ord("A") + (number - 1) % 26) * ((number + 25) // 26)
    elif form.endswith("Roman") and 0 < number < 4000:
        text = ""
        for letters, value in _ROMAN.items():
            times, number = divmod(number, value)
            text += letters * times
    return text.lower() if form.startswith("lower") else text


def _levels(elements: Iterable[etree._Element]) -> dict[int, _Level]:
    return {
        depth: _Level(
            start=whole_number(attribute(level.find("{*}start")), 1),
            form=attribute(level.find(".//{*}numFmt")) or "decimal",
            pattern=(attribute(level.find("{*}lvlText")) or "")[:100],
            style=attribute(level.find("{*}pStyle")),
            restarts=attribute(level.find("{*}lvlRestart")) != "0",
            legal=level.find("{*}isLgl") is not None,
        )
        for level in elements
        if (depth := whole_number(attribute(level, "ilvl"))) < _LEVELS
    }
