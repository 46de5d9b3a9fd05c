"""Places on a page, in points from its lower left corner."""

from collections.abc import Iterable
from typing import NamedTuple

Edges = tuple[float, float, float, float]  # a box as a plain tuple, which is quicker to make


class Box(NamedTuple):
    left: float
    bottom: float
    right: float
    top: float

    @property
    def width(self) -> float:
        return self.right - self.left

    @property
    def height(self) -> float:
        return self.top - self.bottom

    @property
    def area(self) -> float:
        return self.width * self.height

    def holds(self, other: "Box") -> bool:
        """Whether the other's middle is inside."""
        x, y = (other.left + other.right) / 2, (other.bottom + other.top) / 2
        return self.left <= x <= self.right and self.bottom <= y <= self.top

    def gaps(self, other: "Box") -> tuple[float, float]:
        """Sideways, and up or down. Negative where they overlap."""
        return (
            max(self.left, other.left) - min(self.right, other.right),
            max(self.bottom, other.bottom) - min(self.top, other.top),
        )


def around(boxes: Iterable[Box]) -> Box:
    lefts, bottoms, rights, tops = zip(*boxes, strict=True)
    return Box(min(lefts), min(bottoms), max(rights), max(tops))


class Frame(NamedTuple):
    """A page, held so that text which is printed `turn` quarter turns anticlockwise reads from left to right."""

    page: Box
    turn: int = 0

    @property
    def size(self) -> tuple[float, float]:
        return (self.page.height, self.page.width) if self.turn % 2 else (self.page.width, self.page.height)

    def point(self, x: float, y: float) -> tuple[float, float]:
        left, bottom, right, top = self.page
        match self.turn:
            case 0:
                return x - left, y - bottom
            case 1:
                return y - bottom, right - x
            case 2:
                return right - x, top - y
        return top - y, x - left

    def box(self, box: Edges) -> Box:
        (x, y), (other_x, other_y) = self.point(box[0], box[1]), self.point(box[2], box[3])
        return Box(min(x, other_x), min(y, other_y), max(x, other_x), max(y, other_y))

    def seen(self, box: Box, turn: int) -> Box:
        """A box of the same page's frame for `turn`."""
        if turn == self.turn:
            return box
        return Frame(Box(0, 0, *Frame(self.page, turn).size), (self.turn - turn) % 4).box(box)
