"""What is too long for one result, in parts that say how much more there is."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from typing import TypeVar

from memoranda.documents.document import Page
from memoranda.errors import ToolError
from memoranda.evidence.passage import Passage
from memoranda.text.tokens import clip_tokens, count_tokens

Item = TypeVar("Item")

MOST_CHARACTERS = 17_000  # a tool's output is cut soon after

_HEAD_TOKENS = 60
_MARKER_TOKENS = 6


def in_parts(items: Iterable[Item], size: Callable[[Item], float], room: float) -> Iterator[list[Item]]:
    """In their order. An item that is larger than `room` is a part by itself."""
    part, left = list[Item](), room
    for item in items:
        if (cost := size(item)) > left and part:
            yield part
            part, left = [], room
        part.append(item)
        left -= cost
    if part:
        yield part


def numbered_part(parts: Iterable[list[Item]], number: int) -> tuple[int, list[Item]]:
    """How many items come before the part, and its own. Later parts are not made."""
    start = last = 0
    for last, part in enumerate(parts, 1):
        if last == number:
            return start, part
        start += len(part)
    raise ToolError(f"There is no part {number}: the last part is {last}.")


def part_of(
    items: Sequence[Item], line: Callable[[Item], str], budget: int, part: int
) -> tuple[int, list[tuple[Item, str]]]:
    """`numbered_part` of a list in parts of `budget` tokens, each item with its line. Too long a line is cut."""
    room = max(budget - _HEAD_TOKENS, 3 * _MARKER_TOKENS)

    def fitted(item: Item) -> tuple[Item, str]:
        whole = line(item)
        text = clip_tokens(whole[:MOST_CHARACTERS], room - 2 * _MARKER_TOKENS)
        return item, text if len(text) == len(whole) else f"{text} […cut]"

    def share(each: tuple[Item, str]) -> float:
        return max((count_tokens(each[1]) + _MARKER_TOKENS) / room, (len(each[1]) + _MARKER_TOKENS) / MOST_CHARACTERS)

    return numbered_part(in_parts(map(fitted, items), share, 1), part)


def position(things: str, start: int, shown: int, total: int, part: int, *, capped: bool = False) -> str:
    """`capped` means that there may be more than `total`."""
    count = f"{total:,} or more" if capped else f"{total:,}"
    where = f"{things.capitalize()} {start + 1} to {start + shown} of {count}."
    if start + shown < total:
        return f"{where} For the next, make the same call with part={part + 1}."
    return f"{where} For others, narrow the words or the period." if capped else f"{where} That is all."


def joined(chosen: Sequence[Passage], pages: Sequence[Page]) -> list[list[Passage]]:
    """Runs of neighbours, each with one passage a page, so that words can be quoted across a cut.

    The runs come in the order of their first passages in `chosen`.
    """
    runs: list[tuple[int, list[Passage]]] = []
    for rank, passage in sorted(enumerate(chosen), key=lambda each: (each[1].part, each[1].start)):
        if not runs or not _follows(runs[-1][1][-1], passage, pages):
            runs.append((rank, [passage]))
            continue
        best, run = runs.pop()
        if (last := run[-1]).part == passage.part:
            run[-1] = replace(last, text=pages[last.part].text[last.start : passage.stop], stop=passage.stop)
        else:
            run.append(passage)
        runs.append((min(best, rank), run))
    return [run for _, run in sorted(runs, key=lambda each: each[0])]


def _follows(last: Passage, passage: Passage, pages: Sequence[Page]) -> bool:
    """Whether it can be read on from `last`, with nothing left out between them and no caption lost."""
    text = pages[passage.part].text
    if last.part != passage.part:
        between = pages[last.part].text[last.stop :] + text[: passage.start]
        return last.part + 1 == passage.part and not between.strip()
    new_table = passage.context and not last.text.endswith("|")
    return not new_table and not text[last.stop : passage.start].strip()
