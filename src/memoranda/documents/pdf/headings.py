"""Which paragraphs are headings, or start with one, and how deep each is."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from memoranda.documents.document import Heading
from memoranda.documents.pdf.captions import is_caption
from memoranda.documents.pdf.layout import PrintedBlock
from memoranda.documents.pdf.lines import Line, is_bold, text_of
from memoranda.documents.pdf.names import names_in
from memoranda.documents.pdf.outline import NUMBERED, SECTION_NAME
from memoranda.documents.pdf.paragraphs import Typesetting
from memoranda.documents.reference import folded

_RUN_IN = re.compile(
    r"(Abstract|ABSTRACT|Résumé|Resumen|Zusammenfassung|摘要|Acknowledge?ments?)\s?(?:[.:：—–]|-\s)[\s_—–]*(?=\S)"
)
_MAIN = re.compile(r"(?i)introduction|(?:\w+ and )?methods|results(?: and discussion)?|discussion")
_REFERENCES = re.compile(r"(?i)references|bibliography|références")
_NO_HEADING = re.compile(r"[=@\\{}]|\.{4}|\. \. \.|https?:|www\.|[,;]$|^(?i:sources?|notes?) ?:|^(?i:key ?words).{5}")
_TYPEWRITER = re.compile(r"(?i)mono|courier|consol|typewriter|(?:cm|sf|ec|tx|t1x)(?:sl|i)?tt")
_APART = re.compile(rf"{_REFERENCES.pattern}|abstract|acknowledge?ments?")  # main sections, however they look
_STATEMENT = re.compile(r"(?:Theorem|Lemma|Proof|Definition|Corollary|Proposition|Remark|Example|Note)\b")
_HAN = re.compile("[\u3400-\u9fff]")
_FRONT_PAGES = 3
_BEFORE_TITLE = 60  # blocks
_LONGEST = 160  # characters
_LONGEST_RUN_IN = 8  # words

_Look = tuple[float, str, bool]  # size, font, and whether in capitals


def with_headings(
    pages: Sequence[list[PrintedBlock]], style: Typesetting, title: str, bookmarks: Sequence[Heading]
) -> list[list[PrintedBlock]]:
    marked = {(mark.page, _key(mark.title)) for mark in bookmarks}
    result: list[list[PrintedBlock]] = []
    run_in: set[PrintedBlock] = set()
    strict = False  # among authors and references, other type alone makes no heading
    for number, blocks in enumerate(pages, 1):
        done, blocks = _up_to_title(blocks, title) if number == 1 else ([], blocks)
        in_byline = bool(done)
        for block, following in zip(blocks, [*blocks[1:], None], strict=False):
            text = _text(block)
            if block.kind != "paragraph" or is_caption(text):
                done.append(block)
                continue
            named = SECTION_NAME.fullmatch(_name(text)) or (marked and (number, _key(text)) in marked)
            if (named and not text[0].islower()) or _is_heading(block, following, style, strict=strict or in_byline):
                done.append(PrintedBlock("heading", block.lines))
                in_byline, strict = False, _REFERENCES.fullmatch(_name(text)) is not None
            elif parts := _run_in(block, style, strict=strict or in_byline, front=number <= _FRONT_PAGES):
                done += parts
                run_in.add(parts[0])
                in_byline = False
            else:
                done.append(block)
                in_byline = in_byline and not (len(text) > 300 and text.endswith("."))
        result.append(done)
    _set_levels([block for blocks in result for block in blocks if block.kind == "heading"], run_in)
    return result


def _up_to_title(blocks: list[PrintedBlock], title: str) -> tuple[list[PrintedBlock], list[PrintedBlock]]:
    """The blocks that end with the title as a heading, and the rest."""
    wanted = _key(title)
    for start, block in enumerate(blocks[:_BEFORE_TITLE] if title else ()):
        lines: list[Line] = []
        for stop, part in enumerate(blocks[start : start + 4], start + 1):
            lines += part.lines
            if block.kind == part.kind == "paragraph" and _key(text_of(lines)) == wanted:
                heading = PrintedBlock("heading", lines, level=1)
                if sum(len(_text(earlier)) for earlier in blocks[:start]) > 600:  # the file prints its title late
                    return [heading], blocks[:start] + blocks[stop:]
                return [*blocks[:start], heading], blocks[stop:]
    return [], blocks


def _is_heading(block: PrintedBlock, following: PrintedBlock | None, style: Typesetting, *, strict: bool) -> bool:
    first, text = block.lines[0], _text(block)
    if len(block.lines) > 3 or len(text) > _LONGEST or _NO_HEADING.search(text):
        return False
    if sum(map(str.isalpha, text)) < max(2 if _HAN.search(text) else 3, 0.5 * len(text)):
        return False
    larger, numbered = first.size > 1.08 * style.size, NUMBERED.match(text)
    starts_well = numbered or (text[0].isalpha() and not text[0].islower()) or (larger and text[0].isdigit())
    if not first.upright or first.size < 0.8 * style.size or not starts_well:
        return False
    if _TYPEWRITER.search(first.lead_font) and not _TYPEWRITER.search(style.font):
        return False
    if not (larger or text.isupper()) and style.font in (first.lead_font, block.lines[-1].font):
        subsection = numbered is not None and "." in numbered[1]
        return subsection and len(text) < 70 and not text.endswith(".") and _is_text(following)
    if text.endswith(".") and not (first.bold and len(text) < 60 and _is_text(following) and not strict):
        return False
    if numbered and not (strict and numbered[1].isalpha() and not (first.bold and text.isupper())):
        return larger or first.bold or text.isupper() or (not strict and first.size > 0.92 * style.size)
    if following is None or following.kind != "paragraph":
        return following is not None and not strict and (larger or first.bold)
    under = following.lines[0]
    if under.text[0].islower() or not 0 < block.lines[-1].y - under.y < 5 * first.size:
        return False
    if strict:
        prose = len(following.lines) > 2 and following.lines[-1].text.endswith(".") and not under.bold
        return first.bold and (prose or bool(numbered and larger)) and not any(names_in(text)) and "," not in text
    return larger or _is_text(following) or (first.bold and under.font != first.font and under.size <= first.size)


def _is_text(block: PrintedBlock | None) -> bool:
    return block is not None and block.kind == "paragraph" and len(_text(block)) > 80


def _run_in(block: PrintedBlock, style: Typesetting, *, strict: bool, front: bool) -> list[PrintedBlock]:
    """The heading that the paragraph starts with, and the rest of it. Nothing if it starts with none."""
    first, text = block.lines[0], " ".join(block.lines[0].text.split())
    lead, level = " ".join(word.text for word in first.words[: first.lead]), 0
    if (named := _RUN_IN.match(text)) and (front or named[1].startswith("Ack")):
        lead, level = named[1], 2
    elif not (lead and text.startswith(lead) and _leads(first, lead, style, strict=strict)):
        return []
    elif _name(lead).lower() == "abstract":
        level = 2 if front else 0
    elif len(_text(block)) < 80 and not SECTION_NAME.fullmatch(_name(lead)):
        return []
    rest = text[len(lead) :].lstrip(" :：.—–_").removeprefix("- ")
    lines = [replace(first, text=rest)] * bool(rest) + block.lines[1:]
    heading = PrintedBlock("heading", [replace(first, text=lead, font=first.lead_font)], level=level)
    return [heading, PrintedBlock("paragraph", lines)] if lines else []


def _leads(line: Line, lead: str, style: Typesetting, *, strict: bool) -> bool:
    """Whether the words that start the line in another font are a heading."""
    name, after = _name(lead), line.words[line.lead :]
    if not after or not name[:1].isupper() or line.lead_font == style.font or is_caption(lead):
        return False
    set_off = (
        lead[-1] in ".:"
        or after[0].text[0] in ":—"
        or after[0].left - line.words[line.lead - 1].right > 0.8 * line.size
    )
    if SECTION_NAME.fullmatch(name):
        return set_off or not after[0].text[0].islower()
    if strict or len(name) < 4 or line.lead > _LONGEST_RUN_IN or _NO_HEADING.search(lead) or _STATEMENT.match(name):
        return False
    return set_off and (is_bold(line.lead_font) or (lead[-1] == "." and line.font == style.font and len(name) > 8))


def _set_levels(headings: Sequence[PrintedBlock], run_in: set[PrintedBlock]) -> None:
    """By their numbers, or else by whether they look like the main sections' headings."""

    def look(block: PrintedBlock) -> _Look:
        return block.lines[0].size, block.lines[0].font, _text(block).isupper()

    alone = [block for block in headings if not block.level and block not in run_in]
    looks = Counter(map(look, alone))
    main = [look(block) for block in alone if _MAIN.fullmatch(_name(_text(block)))]
    usual = main or [one for one, count in looks.items() if count > 1] or list(looks)
    top = max(usual, key=lambda one: (one[0], one[2], is_bold(one[1])), default=None)
    roman = any(re.match(r"II\.\s", _text(block)) for block in alone)
    over = 1  # the level of the last heading that has a line to itself
    for block in headings:
        text, own = _text(block), look(block)
        numbered = NUMBERED.match(text)
        if block.level:
            over = block.level
            continue
        if block in run_in:
            block.level = 2 + numbered[1].count(".") if numbered and "." in numbered[1] else min(over + 1, 6)
            continue
        if numbered and roman and not re.fullmatch("[IVX]+", numbered[1]):
            block.level = 3
        elif numbered and ("." in numbered[1] or roman):
            block.level = 2 + numbered[1].count(".")
        else:
            main_look = top is None or own == top or own[0] > top[0] + (-0.2 if numbered and own[2] == top[2] else 0.2)
            block.level = 2 if main_look or _APART.fullmatch(_name(text)) else 3
        over = block.level


def heading_text(lines: Sequence[Line]) -> str:
    return text_of(lines).rstrip(" .:_")


def _text(block: PrintedBlock) -> str:
    return " ".join(text_of(block.lines).split())


def _name(text: str) -> str:
    numbered = NUMBERED.match(text)
    return text[numbered.end() if numbered else 0 :].rstrip(" .:_")


def _key(text: str) -> str:
    return "".join(filter(str.isalpha, folded(_name(text[: 3 * _LONGEST]).replace("œ", "oe")))) or text
