"""The blocks of a document, joined as Markdown."""

from collections.abc import Iterable
from typing import NamedTuple


class Block(NamedTuple):
    text: str
    heading: int | None = None  # 1 for a section, 0 for the title
    depth: int | None = None  # of a list item, from 0


def as_markdown(blocks: Iterable[Block]) -> str:
    """A blank line parts the blocks, but not the items of a list."""
    pieces: list[str] = []
    listing = False
    for block in blocks:
        if not (text := block.text.strip()):
            continue
        if block.heading is not None:
            text = f"{'#' * min(block.heading + 1, 6)} {' '.join(text.split())}"
        elif block.depth is not None:
            text = "  " * block.depth * listing + text
        pieces += ["\n" if listing and block.depth is not None else "\n\n", text]
        listing = block.depth is not None
    return "".join(pieces[1:])
