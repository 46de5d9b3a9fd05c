"""Puts each block of a document in its section, across pages."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from memoranda.documents.reference_list import reference_spans
from memoranda.evidence.blocks import Block, blocks_of
from memoranda.evidence.sections import UNTELLING, Kind, kind_of
from memoranda.evidence.sentences import sentence_spans, trimmed
from memoranda.text.clean import shortened

_MARKED = re.compile(r"^#{2,6} ", re.M)
_LABEL = re.compile(r"(?:^|(?<=[.。)]\s)|(?<=[。\n]))[*_]{0,2}([^\W\da-z][\w ,/&]{1,40}?)[*_]{0,2}(?:[:：—]|\.\s)")
_SMALL_PRINT = re.compile(
    r"creative ?commons|all rights reserved|©|\bcopyright\b|open.access article|correspond(?:ing author|ence)|e-?mail|"
    r"\w@\w|\b(?:received|accepted|published)(?: online| on)?:? (?:\d|\w+ \d)|^\W*(?:key ?words|citation|editor)\b|"
    r"contributed equally|permission to make digital",
    re.I,
)
_INSTITUTION = re.compile(
    r"\b(?:Universi|Department|Institut|Faculty|School of|Laborator|College|Cent(?:er|re) |Hospital)"
)
_AFFILIATION = re.compile(rf"[\d¹²³⁴-⁹]{{1,2}}[A-Z](?=.{{0,200}}(?:{_INSTITUTION.pattern}))")
_LOWER_CASE_WORD = re.compile(r"\b[a-zа-я]\w+|[\u3040-\u9fff]{2}")
_SUMMARY = re.compile(r"(?i)[\dIVX. ]*(?:summary|zusammenfassung)")  # it may open a paper, or close it
_TITLE_PAGES = 9000  # characters
_LEAST_PROSE = 25  # words
_LONGEST_ABSTRACT = 4500
_SECTION_CHARACTERS = 120
_BODY: tuple[Kind, ...] = ("introduction", "methods", "results", "discussion", "conclusion")


@dataclass(frozen=True)
class Placed:
    block: Block
    part: int  # which of the texts holds it
    section: str = ""
    kind: Kind = ""
    abstract: bool = False


def outline(texts: Sequence[str]) -> list[Placed]:
    marked = any(_MARKED.search(text) for text in texts)
    blocks = [Placed(block, part) for part, text in enumerate(texts) for block in blocks_of(text, marked=marked)]
    placed = _with_title_page(texts, list(_under_headings(texts, blocks)))
    lists = list(reference_spans(texts))
    placed = [_listed(each, lists[each.part], marked) for each in placed]
    return list(_with_abstract_parts(texts, placed))


def _under_headings(texts: Sequence[str], blocks: list[Placed]) -> Iterator[Placed]:
    above: list[Placed] = []
    begun = False  # whether any section has
    length = 0  # of the present abstract
    for each in blocks:
        if each.block.kind == "heading":
            above = [heading for heading in above if heading.block.level < each.block.level]
            above.append(_heading(each, above[-1] if above else None, begun))
            begun |= each.block.level > 1
        here = above[-1] if above else each
        length = length + each.block.stop - each.block.start if here.abstract else 0
        if length > _LONGEST_ABSTRACT:  # the body has begun, under no heading of its own
            yield each
        else:
            yield replace(here, block=each.block, part=each.part)


def _heading(heading: Placed, parent: Placed | None, begun: bool) -> Placed:
    in_abstract = bool(parent and parent.abstract)
    own, inherited = kind_of(heading.block.title, in_abstract=in_abstract), parent.kind if parent else ""
    if own == "abstract" and begun and _SUMMARY.fullmatch(heading.block.title):
        own = "conclusion"
    # "Results of the pilot" under Methods are still methods; but limits and conclusions are so wherever they stand.
    overrules = in_abstract or not inherited or own in ("limitations", "conclusion", "references", "back")
    overrules |= inherited == "results" and own in ("methods", "discussion")  # as under "Experiments"
    kind = own if own and overrules else inherited
    section = shortened(heading.block.title, _SECTION_CHARACTERS)
    return replace(heading, section=section, kind=kind, abstract=in_abstract or kind == "abstract")


def _with_title_page(texts: Sequence[str], placed: list[Placed]) -> list[Placed]:
    """Only a paper has one. A note may well open with names and addresses that matter."""
    kinds = {each.kind for each in placed}
    if len(kinds & {*_BODY, "references"}) + 2 * any(each.abstract for each in placed) < 3:
        return placed
    read, opening, titled = 0, True, False
    for at, each in enumerate(placed):
        text = texts[each.part][each.block.start : each.block.stop]
        opening &= not each.kind
        if each.block.kind == "heading":
            if opening and not titled and each.block.level == 1:
                placed[at], titled = replace(each, kind="title"), True
        elif each.block.kind in ("paragraph", "list"):
            if (label := _LABEL.match(text)) and (named := kind_of(label[1])) in ("abstract", "back"):
                placed[at] = replace(each, section=label[1], kind=named, abstract=named == "abstract")
                kinds.add(named)
            elif _is_small_print(text, opening or (each.abstract and placed[at - 1].kind == "front")):
                placed[at] = replace(each, section="", kind="front", abstract=False)
            elif opening and "abstract" not in kinds and read < _LONGEST_ABSTRACT:
                placed[at] = replace(each, section="", kind="abstract", abstract=True)
        if (read := read + len(text)) > _TITLE_PAGES:
            break
    return placed


def _is_small_print(text: str, opening: bool) -> bool:
    lower, every = len(_LOWER_CASE_WORD.findall(text)), len(text.split())
    if (lower < every / 2 and (opening or _INSTITUTION.search(text))) or _AFFILIATION.match(text):
        return True
    if opening and lower < _LEAST_PROSE and not text.endswith((".", "。")):
        return True
    # An abstract may close with a copyright line, so one sign counts only near the start.
    signs = [sign.start() for sign in _SMALL_PRINT.finditer(text)]
    return bool(signs) and len(text) < 900 and (signs[0] < 12 or (signs[0] < 120 and (opening or len(signs) > 1)))


def _listed(each: Placed, references: slice, marked: bool) -> Placed:
    if each.block.kind in ("table", "caption", "figure"):  # a manuscript has them after its last section
        return replace(each, section="", kind="") if each.kind in ("references", "back") else each
    if references.start <= (each.block.start + each.block.stop) // 2 < references.stop:
        return replace(each, kind="references", abstract=False)
    # Where headings are guessed, the one that ends the list may have been missed.
    return replace(each, section="", kind="") if each.kind == "references" and not marked else each


def _with_abstract_parts(texts: Sequence[str], placed: list[Placed]) -> Iterator[Placed]:
    """A structured abstract may name its parts in the running text: "Results: …"."""
    kind: Kind = "abstract"
    for each in placed:
        if each.kind != "abstract" or each.block.kind != "paragraph":
            kind = "abstract"
            yield each
            continue
        text, start = texts[each.part], each.block.start
        for opens, closes in sentence_spans(text, start, each.block.stop):
            label = _LABEL.match(text[opens:closes] + " ")
            if label and (named := kind_of(label[1], in_abstract=True)):
                for span in trimmed(text, start, opens):
                    yield replace(each, block=Block("paragraph", *span), kind=kind, abstract=kind not in UNTELLING)
                start, kind = opens, named
        yield replace(each, block=Block("paragraph", start, each.block.stop), kind=kind, abstract=kind not in UNTELLING)
