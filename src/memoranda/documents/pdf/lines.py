"""A page as lines of text, each with its place and its type."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise

from memoranda.documents.pdf.geometry import Box
from memoranda.documents.pdf.glyphs import BROKEN, Glyphs
from memoranda.documents.pdf.marks import Edits, attach_accents, is_above, raise_exponents
from memoranda.documents.pdf.right_to_left import RIGHT_TO_LEFT, in_reading_order
from memoranda.documents.pdf.words import Word, cleaned, read_words

_LETTERS = re.compile(r"[^\W\d_]{2}")
_PROSE = re.compile(r"(?: [a-z]+){4}")
_LAST_LETTER = re.compile(r"(?<=[^\W\d_])[a-z](?![^\W\d_])")
_BOLD = re.compile(r"(?i)bold|black|heavy|demi|medi(?!um)|bx|[-.]bi?\b|TB$")
_MATHS = re.compile(r"(?i)math|cmmi|cmsy|cmex|msbm|^mt2|^mt(?:mi|sy|ex)|txmi|txsy|txex|pxmi")
_TOP_LINES = 40
_LONGEST_LEAD = 12  # words


@dataclass(eq=False, slots=True)
class Line:
    """Its place is in the frame in which it is upright."""

    text: str
    x: float = 0
    y: float = 0  # of the baseline, from the foot of the page
    size: float = 0  # 0 where it isn't known, as after OCR
    bold: bool = False
    upright: bool = True  # as the page is shown
    turn: int = 0
    right: float = 0
    font: str = ""  # of most of it
    lead: int = 0  # how many words at its start are in one font, if another follows
    lead_font: str = ""
    words: tuple[Word, ...] = field(default=(), repr=False)

    @property
    def box(self) -> Box:
        return Box(self.x, self.y - 0.2 * self.size, self.right, self.y + 0.8 * self.size)

    def keeping(self, words: Sequence[Word]) -> "Line":
        if len(words) == len(self.words):
            return self
        lead = sum(word in words for word in self.words[: self.lead])
        text, left, right = " ".join(word.text for word in words), words[0].left, words[-1].right
        return replace(self, text=text, x=left, right=right, lead=lead, words=tuple(words))


def read_lines(glyphs: Glyphs, edits: Edits, page: Box, shown: int, *, title_page: bool = False) -> list[Line]:
    """`shown` is the turn of the text that a viewer shows upright."""
    raise_exponents(glyphs, edits)
    attach_accents(glyphs, edits)
    characters = list(glyphs.text)
    for at, replacement in edits.items():
        characters[at] = replacement
    lines: list[Line] = []
    for words in _on_baselines(read_words(glyphs, characters, page, mended=bool(edits)), characters):
        first, start, stop = words[0], words[0].start, words[-1].stop
        # A later word, since a line may start with a mark or a large capital.
        lettered = [
            word for word in words if len(word.text) > 1 and (word.text.isalpha() or _LETTERS.search(word.text))
        ] or words
        telling = lettered[len(lettered) // 2]
        text = "".join(characters[start:stop])
        text = text.strip() if text.isascii() and text.isprintable() else cleaned(text)
        if not text.isascii() and RIGHT_TO_LEFT.search(text) and not first.turn:
            text = cleaned(in_reading_order(glyphs, characters, start, stop, telling.size))
            words = list(_phrases(glyphs, characters, words))
        elif title_page and len(lines) < _TOP_LINES and not _PROSE.search(text):
            text = _with_tabs(glyphs, characters, words)
        size = max(word.size for word in lettered) if text.isupper() else telling.size  # small capitals
        font, lead, lead_font = _fonts(glyphs, lettered, words)
        left, right = min([word.left for word in words]), max([word.right for word in words])
        upright, bold = first.turn == shown and not first.slanted, is_bold(font)
        lines.append(
            Line(
                text,
                left,
                telling.y,
                round(size, 1),
                bold,
                upright,
                first.turn,
                right,
                font,
                lead,
                lead_font,
                (*words,),
            )
        )
    return lines


def body_size(lines: Iterable[Line]) -> float:
    """The size in which most of the text is set."""
    sizes: Counter[float] = Counter()
    for line in lines:
        sizes[line.size] += len(line.text)
    return sizes.most_common(1)[0][0] if sizes else 0


def is_bold(font: str) -> bool:
    return _BOLD.search(font) is not None


def is_mathematical(line: Line) -> bool:
    return bool(_MATHS.search(line.font) or _MATHS.search(line.lead_font))


def text_of(lines: Iterable[Line]) -> str:
    return "\n".join(line.text for line in lines).replace(f"{BROKEN}\n", BROKEN)


def _on_baselines(words: Iterable[Word], characters: list[str]) -> Iterator[list[Word]]:
    """PDFium's own lines end at a raised or lowered character, and run on after a hyphen. Mends `characters` too."""
    line: list[Word] = []
    for word in words:
        if line and not (word.y == line[-1].y and characters[line[-1].stop : word.start] == [" "]):
            last, largest = line[-1], max(line[-3:], key=lambda word: word.size)
            between = characters[last.stop : word.start]
            ended, size, gap = "\n" in between, max(largest.size, word.size), word.left - last.right
            level = word.turn == last.turn and abs(word.y - largest.y) < 0.55 * min(size, 1.5 * largest.size)
            if word.slanted or last.slanted:
                level = word.slanted == last.slanted and not ended
            if not level or (ended and not -size < gap < (1000 if word.turn else 1) * size):
                yield line
                line = []
            elif ended or not between:
                touching = gap < 0.15 * size
                characters[last.stop : word.start] = [""] * len(between)
                if touching:
                    last.text, last.right, last.stop = last.text + word.text, max(last.right, word.right), word.stop
                    if word.size > last.size:
                        last.y, last.size = word.y, word.size
                    continue
                characters[word.start] = f" {characters[word.start]}"
            if line and last.text.endswith(BROKEN):  # the hyphen ended a cell, not a line
                last.text, characters[last.stop - 1] = f"{last.text[:-1]}-", "-"
        line.append(word)
    if line:
        yield line


def _fonts(glyphs: Glyphs, lettered: list[Word], words: list[Word]) -> tuple[str, int, str]:
    def font(word: Word) -> str:
        letters = None if word.text.isalpha() else _LETTERS.search(glyphs.text, word.start, word.stop)
        return glyphs.font(letters.start() if letters else word.start)

    first = font(lettered[0])
    last = font(lettered[-1]) if len(lettered) > 1 else first
    if first == last and (not is_bold(first) or font(lettered[len(lettered) // 2]) == first):
        return first, 0, first
    others = (at for at, word in enumerate(words[: _LONGEST_LEAD + 1]) if word in lettered and font(word) != first)
    lead = next(others, 0)
    while lead > 1 and words[lead - 1] not in lettered and font(words[lead - 1]) != first:
        lead -= 1
    return font(lettered[len(lettered) // 2]), lead, first


def _phrases(glyphs: Glyphs, characters: list[str], words: list[Word]) -> Iterator[Word]:
    """Right-to-left words can only be put in order together, so all up to a wide gap count as one."""
    ends = [at for at, (one, other) in enumerate(pairwise(words), 1) if one.box.gaps(other.box)[0] > 1.5 * one.size]
    for start, stop in pairwise([0, *ends, len(words)]):
        phrase = words[start:stop]
        text = cleaned(in_reading_order(glyphs, characters, phrase[0].start, phrase[-1].stop, phrase[0].size))
        left, right = min(word.left for word in phrase), max(word.right for word in phrase)
        if text:
            yield replace(phrase[0], text=text, left=left, right=right, stop=phrase[-1].stop)


def _with_tabs(glyphs: Glyphs, characters: list[str], words: list[Word]) -> str:
    """Only a wide gap may part two authors' names, and only its height an affiliation's letter. Both get a tab."""
    start, stop = words[0].start, words[-1].stop
    written = characters[start:stop]
    for letter in _LAST_LETTER.finditer(glyphs.text, start, stop):
        at = letter.start()
        if at > start and is_above(glyphs.place(at), glyphs.place(at - 1)):
            written[at - start] = f"\t{written[at - start]}"
    for word, following in pairwise(words):
        if following.left - word.right > 0.8 * max(word.size, following.size):
            at = word.stop - start
            written[at] = f"\t{written[at].strip()}"
    return cleaned("".join(written))
