"""The numbers that a manuscript prints beside its lines."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

from memoranda.documents.pdf.lines import Line
from memoranda.documents.pdf.words import Word

_LEAST = 5  # numbers on a page


def without_line_numbers(pages: Sequence[list[Line]]) -> list[list[Line]]:
    """Lists and tables are numbered too, but their sentences don't run on from one number to the next.

    Once a page shows that the document has line numbers, those in the same place on its other pages go as well.
    """
    columns = [list(_counting_columns(lines)) for lines in pages]
    places = {
        round(column[-1].right)
        for lines, found in zip(pages, columns, strict=True)
        for column in found
        if len(column) >= _LEAST and _numbers_prose(column, lines)
    }
    cleared = []
    for lines, found in zip(pages, columns, strict=True):
        numbers = {word for column in found if any(abs(column[-1].right - at) < 12 for at in places) for word in column}
        kept = ((line, [word for word in line.words if word not in numbers]) for line in lines)
        cleared.append([line.keeping(words) for line, words in kept if words or not line.words] if numbers else lines)
    return cleared


def _counting_columns(lines: Sequence[Line]) -> Iterator[list[Word]]:
    """Whole numbers at an end of their lines, one under the other, that count up in equal steps."""
    ends = {word: None for line in lines if line.upright for word in (*line.words[:1], *line.words[-1:])}
    numbers = sorted(
        (word for word in ends if word.text.isdecimal() and len(word.text) < 6), key=lambda word: word.right
    )
    columns: list[list[Word]] = []
    for word in numbers:
        if not columns or word.right - columns[-1][-1].right > 0.7 * word.size:
            columns.append([])
        columns[-1].append(word)
    for column in columns:
        column.sort(key=lambda word: -word.y)
        for step in (1, 5):
            pairs = [pair for pair in pairwise(column) if int(pair[1].text) - int(pair[0].text) == step]
            if pairs and len(pairs) >= 0.6 * (len(column) - 1):
                yield list(dict.fromkeys(word for pair in pairs for word in pair))


def _numbers_prose(column: list[Word], lines: Sequence[Line]) -> bool:
    numbers, (top, bottom) = set(column), (column[0].y + 2, column[-1].y - 2)
    left, right = min(word.left for word in column), max(word.right for word in column)
    beside = [
        [word for word in line.words if word not in numbers] for line in lines if bottom < line.y < top and line.upright
    ]
    beside = [words for words in beside if words]
    if sum(any(word.left < right and word.right > left for word in words) for words in beside) > 0.1 * len(beside):
        return False
    prose = [
        words for words in beside if len(words) > 5 and all(b.left - a.right < 1.5 * a.size for a, b in pairwise(words))
    ]
    # The lines of a numbered list that run on have no number, which leaves its numbers unevenly spaced.
    steps = sorted(upper.y - lower.y for upper, lower in pairwise(column))
    heights = {round(word.y) for word in column}
    running = [words for words in prose if words[0].text[0].islower()]
    numbered = sum(not heights.isdisjoint(range(round(words[0].y) - 2, round(words[0].y) + 3)) for words in running)
    ruler = steps[-1] - steps[0] < 1 and len(column) > 20
    every_fifth = int(column[1].text) - int(column[0].text) == 5
    return 2 * len(prose) > len(beside) and bool(numbered or ((ruler or every_fifth) and running))
