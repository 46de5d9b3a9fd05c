"""A document that holds some text loses only the sentences and rows that hold it."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

from memoranda.memory.forgetting.matching import Needle
from memoranda.memory.keeper import Excision
from memoranda.memory.library.forgotten.units import Span, runs_on, units, without
from memoranda.memory.types import Turn


class _Unit(NamedTuple):
    part: int  # which of the texts holds it
    span: Span
    text: str


def cuts_of(turns: Sequence[Turn], holds: Needle) -> dict[str, Excision]:
    """`turns` are those of one document, in order. The text may run on from one to the next."""
    texts, gone = [turn.text for turn in turns], [list[str]() for _ in turns]
    # What is left may close up into a new match.
    while holds("\n".join(texts)) and (found := sorted(set(_holding(texts, holds)))):
        for part in {unit.part for unit in found}:
            gone[part] += (unit.text for unit in found if unit.part == part)
            texts[part] = without(texts[part], [unit.span for unit in found if unit.part == part])
    named = {heading for heading in {turn.heading for turn in turns} if heading and holds(heading)}
    return {
        turn.id: Excision(replace(turn, text=text, heading="" if turn.heading in named else turn.heading), lost)
        for turn, text, lost in zip(turns, texts, gone, strict=True)
        if lost or turn.heading in named
    }


def _holding(texts: list[str], holds: Needle) -> Iterator[_Unit]:
    reach = 3 * len(holds.text) + 100  # with room for a table's bars and Markdown's marks
    for part, text in enumerate(texts):
        following = texts[part + 1] if part + 1 < len(texts) else ""
        if not holds(text) and not holds(f"{text[-reach:]}\n{following[:reach]}"):
            continue
        parts = range(max(part - 1, 0), min(part + 2, len(texts)))
        near = [_Unit(at, span, texts[at][slice(*span)]) for at in parts for span in units(texts[at])]
        found = {
            unit for first, each in enumerate(near) if each.part == part for unit in _run(near, first, texts, holds)
        }
        for unit, after in pairwise(near):
            if unit.part != after.part and found & {unit, after} and runs_on(unit.text, after.text):
                found |= {unit, after}
        if not found and holds(text):  # it is in the marks between sentences
            found = {_Unit(part, (0, len(text)), text)}
        yield from found


def _run(near: list[_Unit], first: int, texts: list[str], holds: Needle) -> list[_Unit]:
    """The fewest units that hold a match which begins in the first."""
    between = 0
    for last in range(first, len(near)):
        run = near[first : last + 1]
        if holds(_joined(run, texts)):
            return run if last == first or not holds(_joined(run[1:], texts)) else []
        between += sum(map(str.isalnum, near[last].text)) if last > first else 0
        if between > len(holds.text):
            break
    return []


def _joined(run: list[_Unit], texts: list[str]) -> str:
    text = run[0].text
    for unit, after in pairwise(run):
        gap = texts[unit.part][unit.span[1] : after.span[0]] if unit.part == after.part else "\n"
        text += (gap if len(gap) < 4 else "\n") + after.text  # less a table's rule
    return text
