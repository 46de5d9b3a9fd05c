"""A draft's sentences: where each stands, what it says and what it cites."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass, replace

from memoranda.assistant.checking import latex
from memoranda.assistant.checking.mentions import Mention, Name, mentions_in
from memoranda.documents.read import read_document
from memoranda.errors import InputError
from memoranda.evidence.blocks import Block, blocks_of
from memoranda.evidence.check.factual import states_a_fact
from memoranda.evidence.sections import kind_of
from memoranda.evidence.sentences import sentence_spans
from memoranda.text.markers import without_code

MOST_CHARACTERS = 2_000_000

_NO_PROSE = re.compile(r"\A---\n.{0,10000}?\n---\n|<!--.{0,10000}?-->|!\[[^\]\n]*\]\([^)\n]*\)", re.DOTALL)
_ITEM = re.compile(r"^[ \t>]*(?:[-*+•]|\d{1,3}[.)])[ \t]+", re.MULTILINE)
_ENTRY = re.compile(r"^[ \t]*(?:\[(\d{1,3})\]|(\d{1,3})[.)]?)\s+", re.MULTILINE)
_LINK = re.compile(r"\[([^\[\]]*)\]\([^()\s]*\)")
_DECORATION = re.compile(r"\*+|(?<!\w)_(?=\S)|(?<=\S)_(?!\w)|^[ \t]*>|\[\^\w+\]:?", re.MULTILINE)
_UNLISTED = re.compile(r"\[\d{1,3}(?: ?[,–-] ?\d{1,3})*\](?=\s*[.;]?$)")  # a citation, with no list to look it up in
_LOOSE = re.compile(r"(?:\s|~)+(?=[.,;:!?)](?:\s|$))")
_STOP = re.compile(r"[.!](?!\w)|[。！।]")
_SUBJECT = "the authors"
_ATTRIBUTION = re.compile(rf"(?i)^(?:(?:according to|in) {_SUBJECT},?|{_SUBJECT} (?:\w+ ){{1,2}}that) ")


@dataclass(frozen=True)
class Sentence:
    start: int
    stop: int
    statement: str  # without citations or markup
    cites: list[Name]


def read_draft(data: bytes, name: str) -> str:
    """The text of a file. A paragraph that runs on to the next page of a PDF stays one."""
    first, *rest = (page.text for page in read_document(data, name).pages)
    return first + "".join((" " if text[:1].islower() else "\n\n") + text for text in rest)


def sentences_of(text: str) -> list[Sentence]:
    """Those that cite a work or state a fact. Headings, tables, code and the list of references have none."""
    if len(text) > MOST_CHARACTERS:
        raise InputError(f"The draft is over {MOST_CHARACTERS:,} characters. Check a chapter at a time.")
    is_latex = latex.is_latex(text)
    prose = latex.prose_of(text) if is_latex else _NO_PROSE.sub(lambda found: " " * len(found[0]), without_code(text))
    blocks, references = _parted(prose)
    found = []
    for block in blocks:
        body = _ITEM.sub(lambda item: "\0" * len(item[0]), prose[block.start : block.stop])
        for item in re.finditer(r"[^\0]+", body):
            shift = block.start + item.start()
            # Among paragraphs, a line with no stop is a title, an author or an address.
            is_label = len(blocks) > 1 and not (item.start() or is_latex or _STOP.search(item[0]))
            for each in _sentences(item[0], references, is_latex):
                is_fact = not is_label and states_a_fact(each.statement)
                if any(map(str.isalnum, each.statement)) if each.cites else is_fact:
                    found.append(replace(each, start=each.start + shift, stop=each.stop + shift))
    return found


def _parted(prose: str) -> tuple[list[Block], dict[int, str]]:
    """The blocks of prose, and the numbered references."""
    blocks, listed, in_references = [], [], False
    for block in blocks_of(prose, marked=False):
        if block.kind == "heading":
            in_references = kind_of(block.title) == "references"
        elif in_references:
            listed.append(prose[block.start : block.stop])
        elif block.kind in ("paragraph", "list"):
            blocks.append(block)
    _, *parts = _ENTRY.split("\n".join(listed))
    entries = zip(parts[::3], parts[1::3], parts[2::3], strict=True)
    return blocks, {int(square or bare): " ".join(entry.split()) for square, bare, entry in entries}


def _sentences(text: str, references: dict[int, str], is_latex: bool) -> Iterator[Sentence]:
    """A citation after a full stop is still that sentence's own."""
    mentions = mentions_in(text, references)
    spans = list(sentence_spans(_replaced(text, 0, len(text), mentions, keep_places=True)))
    starts, own = [start for start, _ in spans], [list[Mention]() for _ in spans]
    for mention in mentions if spans else ():
        own[max(bisect_right(starts, mention.start) - 1, 0)].append(mention)
    for (start, stop), cited in zip(spans, own, strict=True):
        start, stop = min([start, *(each.start for each in cited)]), max([stop, *(each.stop for each in cited)])
        said = _replaced(text, start, stop, cited, keep_places=False)
        said = latex.as_words(said) if is_latex or "\\" in said else _DECORATION.sub("", _LINK.sub(r"\1", said))
        said = _ATTRIBUTION.sub("", _LOOSE.sub("", _UNLISTED.sub("", " ".join(said.split()))))
        yield Sentence(start, stop, said, list(dict.fromkeys(name for each in cited for name in each.names)))


def _replaced(text: str, start: int, stop: int, mentions: list[Mention], keep_places: bool) -> str:
    parts = []
    for each in mentions:
        stand_in = ("X" if each.is_subject else " ") * (each.stop - each.start)
        parts += [text[start : each.start], stand_in if keep_places else _SUBJECT * each.is_subject]
        start = each.stop
    return "".join([*parts, text[start:stop]])
