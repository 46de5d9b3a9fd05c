"""Stretches of a page that may be tables although no rules mark them out."""

import re
from collections.abc import Iterator, Sequence

from memoranda.documents.pdf.captions import is_caption
from memoranda.documents.pdf.lines import Line
from memoranda.documents.pdf.tables.strips import Strip
from memoranda.documents.pdf.words import Word

NOTE = re.compile(r"(?i:notes?|sources?|abbreviations?)\b ?[:.]|[*†‡§¹²³]")
MOST_LONE_STRIPS = 3  # with one piece, between two rows


def runs_of(strips: Sequence[Strip], seeds: set[Word], prose: set[Line]) -> Iterator[list[Strip]]:
    """Strips of several pieces, with no prose or caption between them. Only one with some of `seeds` is a row."""
    run: list[Strip] = []
    lone: list[Strip] = []
    for strip in strips:
        last = (lone or run or [strip])[-1]
        ends = is_caption(strip.text) or NOTE.match(strip.text) is not None
        if run and (ends or len(lone) > MOST_LONE_STRIPS or _is_parted(last, strip, run[-1], prose)):
            yield run + _last_lines(run, lone)
            run, lone = [], []
        if ends:
            lone = []
        elif len(strip.pieces) < 2 or seeds.isdisjoint(strip.words):
            lone.append(strip)
        elif not run:
            run, lone = [*_first_lines(strip, lone), strip], []
        elif lone and _starts_again(run, strip):
            yield run
            run, lone = [*_first_lines(strip, lone), strip], []
        else:
            run += [*lone, strip]
            lone = []
    if run:
        yield run + _last_lines(run, lone)


def _is_parted(upper: Strip, lower: Strip, row: Strip, prose: set[Line]) -> bool:
    if upper.y - lower.y > 3.2 * max(upper.size, lower.size):
        return True
    between = (line for line in prose if lower.y < line.y < upper.y)
    return any(line.x < row.right and line.right > row.left for line in between)


def _first_lines(row: Strip, above: Sequence[Strip]) -> list[Strip]:
    """A heading over some of the columns."""
    return [
        s
        for s in above[-1:]
        if s.y - row.y < 1.8 * row.size and row.pieces[0].right < s.left < s.right < row.right + 20
    ]


def _last_lines(run: Sequence[Strip], below: Sequence[Strip]) -> list[Strip]:
    """The rest of the last row's cells."""
    lines = [run[-1]]
    for strip in below:
        goes_on = strip.text[0].islower() or strip.left > run[-1].pieces[0].right
        if lines[-1].y - strip.y > 1.35 * strip.size or not goes_on:
            break
        lines.append(strip)
    return lines[1:]


def _starts_again(run: Sequence[Strip], strip: Strip) -> bool:
    """Whether it is the header of another table like this one."""
    return (
        len(run) > 3
        and any(strip.pieces[0].text == row.pieces[0].text and not row.pieces[0].is_value for row in run[:2])
        and len(strip.pieces) > 2
    )
