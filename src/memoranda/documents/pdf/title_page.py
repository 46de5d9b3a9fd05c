"""A PDF's title and authors. The printed page decides, since metadata often holds a file's name or a typist's."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from memoranda.documents.pdf.glyphs import BROKEN
from memoranda.documents.pdf.lines import Line, text_of
from memoranda.documents.pdf.marks import SUPERSCRIPTS
from memoranda.documents.pdf.names import is_affiliation, names_in, shows_people
from memoranda.documents.pdf.outline import SECTION_NAME
from memoranda.documents.reference import Author, folded

NO_TITLE = re.compile(
    r"^(?:microsoft \w+ -|untitled|no title|title$|(?:document|presentation|slide|paper) ?\d*$|powerpoint)"
    r"|\.(?:docx?|pdf|tex|dvi|indd|qx[dp]|rtf|odt|e?ps|fm|pptx?|x?html?)$|\d\.\.\d+$|^doi:|^pii:|^\S*[\d_/\\]\S*$",
    re.I,
)
_BANNER = re.compile(
    r"(?:(?:original|research|review|regular|full|short|brief|open|technical|working|accepted|case) ?)*"
    r"(?:articles?|papers?|access|research|report|communications?|manuscript|letters?|review|preprint|draft|open| )+"
    r"|(?:the |\w+ )?(?:journal|proceedings|transactions|annals) o[fn] .*|arxiv .*|.*\bissn\b.*",
)
_NOTE_MARK = re.compile(r"(?:\s*[*∗†‡⋆☆✩]+|\s[a-e]\))$")
_AFTER_BYLINE = re.compile(
    r"(?i)key ?words|posted|(?:research|short|method) (?:article|report)$|supervis|advis[eo]r|edit(?:ed|or)"
)
_TITLE_LINES = 8
_BYLINE_LINES = 80


@dataclass(frozen=True)
class _Block:
    """Lines that follow each other in one size."""

    text: str
    first: Line
    end: int


def title_and_authors(
    lines: Sequence[Line], heads: Sequence[Line], body_size: float, stated_title: str, stated_authors: str
) -> tuple[str, tuple[Author, ...], Line | None]:
    """Also the title's first line. `heads` are the running heads, and `stated_` is from the metadata."""
    lines = [line for line in lines if line.upright and not line.text.isdecimal()]  # nor numbers of lines
    stated_title = "" if NO_TITLE.search(stated_title) else stated_title
    block = _title(lines, heads, body_size, stated_title)
    stated = tuple(names_in(stated_authors, listed=True))
    printed = tuple(_byline(lines[block.end : block.end + _BYLINE_LINES])) if block else ()
    if (
        stated
        and len(stated) >= len(printed)
        and any(_squeezed(stated[0].family) in _squeezed(line.text) for line in lines)
    ):
        authors = stated if not printed or folded(printed[0].family) in folded(str(stated[0])) else printed
    else:
        authors = printed or (stated if stated_title and not block else ())
    if block is None:
        return stated_title, authors, None
    return stated_title if _squeezed(stated_title) == _squeezed(block.text) else block.text, authors, block.first


def _title(lines: Sequence[Line], heads: Sequence[Line], body_size: float, stated: str) -> _Block | None:
    repeated = [_squeezed(head.text) for head in heads]

    def rank(block: _Block) -> tuple[bool, int, float, float]:
        signed = _first_of_byline(lines[block.end : block.end + _TITLE_LINES]) is not None
        text = _squeezed(block.text)
        journal = any(text in head for head in repeated) and not signed
        vouched = signed + (text == _squeezed(stated))
        return not journal, vouched, block.first.size, block.first.y

    blocks = [block for block in _blocks(lines) if _may_be_title(block.text)]
    large = [block for block in blocks if block.first.size > 1.12 * body_size]
    if large:
        largest = max((block.first.size for block in large if " " in block.text), default=0)
        best = max((block for block in large if block.first.size > 0.5 * largest), key=rank)
        # Where names are set large, the first of them has the others as its byline.
        above = [block for block in large if block.first.size > best.first.size and block.first.y > best.first.y]
        if above and shows_people(best.text):
            best = min(above, key=lambda block: block.first.y)
        return best if rank(best)[1] or not stated or best.first.size > 1.5 * body_size else None
    for start in range(min(len(lines), _TITLE_LINES) if stated else 0):
        for end in range(start + 1, start + 5):
            if _squeezed(" ".join(line.text for line in lines[start:end])) == _squeezed(stated):
                return _Block(stated, lines[start], end)
    # Some journals set the title no larger than the text.
    plain = (block for block in blocks[:3] if block.first.bold or block.text.isupper())
    return next((block for block in plain if rank(block)[1]), None) or _typed_title(lines)


def _typed_title(lines: Sequence[Line]) -> _Block | None:
    """In a typescript, only the names below it show a line to be the title."""
    for end in (1, 2) if len(lines) > 3 else ():
        text = " ".join(line.text for line in lines[:end])
        if SECTION_NAME.fullmatch(lines[end - 1].text):
            break
        if shows_people(lines[end].text) and _may_be_title(text) and not text.endswith((".", ",", ":")):
            return None if shows_people(text) else _Block(" ".join(text.split()), lines[0], end)
    return None


def _blocks(lines: Sequence[Line]) -> Iterator[_Block]:
    start = 0
    for end in range(1, len(lines) + 1):
        first, last = lines[start], lines[end - 1]
        if end < len(lines):
            alike = abs(lines[end].size - first.size) < 0.06 * first.size
            in_style = lines[end].bold == first.bold or last.y - lines[end].y < 1.3 * first.size
            if alike and in_style and -1 < last.y - lines[end].y < 2.1 * first.size:
                continue
        if end - start <= _TITLE_LINES:
            text = re.sub(r"(?<=\w-)\n", "", text_of(lines[start:end]))
            text = re.sub(rf"(?<=[^\W\d_]{{4}})[{SUPERSCRIPTS}]$", "", _NOTE_MARK.sub("", text))
            yield _Block(" ".join(text.split()), first, end)
        start = end


def _may_be_title(text: str) -> bool:
    bare = re.sub(r"^[\divx]+ ", "", folded(text))
    letters = sum(map(str.isalpha, text))
    if (
        not max(3, len(text) / 2) < letters < 400
        or "@" in text
        or len(re.findall(f", ?[{SUPERSCRIPTS}]|[{SUPERSCRIPTS}],", text)) > 1
    ):
        return False
    return not SECTION_NAME.fullmatch(bare) and not _BANNER.fullmatch(bare)


def _byline(lines: Sequence[Line]) -> list[Author]:
    """The names under a title. A subtitle may come first, and affiliations may come between them."""
    start = _first_of_byline(lines)
    if start is None:
        return []
    texts = [line.text.replace(BROKEN, "-") for line in lines]
    rows = [texts[start]]
    for at in range(start + 1, len(lines)):
        text = texts[at]
        if SECTION_NAME.match(text) or _AFTER_BYLINE.match(text):
            break
        if not _alike(lines[at], lines[start]):
            if len(text) > 90 and not is_affiliation(text):
                break
        elif rows[-1].endswith("-"):
            rows[-1] = rows[-1][: -1 if text[0].islower() else None] + text
        elif "," in rows[-1] and len(rows[-1].rpartition(",")[2].split()) == 1 and _lists_only_names(rows[-1]):
            rows[-1] += f" {text}"  # the line ended in the middle of a name
        elif any(names_in(text)) and (not is_affiliation(text) or text.partition(",")[0].isupper()):
            rows.append(text)
        elif not is_affiliation(text) and "@" not in "".join(texts[at : at + 3]) and len(text) > 8:
            break
    return list(dict.fromkeys(name for row in rows for name in names_in(_capitals(row))))


def _lists_only_names(row: str) -> bool:
    return not is_affiliation(row) and _capitals(row) == row


def _capitals(row: str) -> str:
    """Where names are in capitals, what follows them in small letters is where they work."""
    names = re.match(r"([^a-z,]+ [^a-z,]+(?:(?:,| and|, and) [^a-z,]+ [^a-z,]+)*), (?=[^,]*[a-z]{3})(?!and )", row)
    return names[1] if names and not re.search(r"\b[A-Z]\.? [A-Z]\.?$", names[1]) else row


def _first_of_byline(lines: Sequence[Line]) -> int | None:
    for at, line in enumerate(lines[:3]):
        if SECTION_NAME.match(line.text) or "www." in line.text:
            break
        if not any(names_in(line.text)):
            continue
        following = lines[at + 1].text if at + 1 < len(lines) else ""
        before = lines[at - 1] if at else None
        introduced = before and before.text.lower().split()[-1] in ("by", "par", "von", "por")
        if before and _alike(before, line) and not introduced:
            break  # the first author may be one that wasn't recognised
        others = (other for other in lines[at + 1 : at + 5] if _alike(other, line) and any(names_in(other.text)))
        if (
            introduced
            or shows_people(line.text)
            or is_affiliation(following)
            or SECTION_NAME.match(following)
            or any(others)
        ):
            return at
    return None


def _alike(line: Line, other: Line) -> bool:
    return abs(line.size - other.size) <= 0.3 and line.bold == other.bold


def _squeezed(text: str) -> str:
    return folded(text.replace("œ", "oe")).replace(" ", "")
