"""A Word file as a reader sees it. Tracked changes count as accepted, and hidden or struck-out text is left out."""

import posixpath
import re
from collections import Counter
from collections.abc import Generator, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import UTC, datetime
from itertools import islice

from lxml import etree

from memoranda.documents.blocks import Block, as_markdown
from memoranda.documents.document import Document, Note, Page
from memoranda.documents.formulas import office_math
from memoranda.documents.office.numbering import Numbering, numeral
from memoranda.documents.office.symbols import as_drawn, without_private
from memoranda.documents.office.word_styles import Properties, Styles, heading_level, is_on, properties
from memoranda.documents.package import Package, attribute, local_name, whole_number
from memoranda.documents.reference import Reference
from memoranda.documents.superscript import with_raised
from memoranda.documents.tables import SpanningCell, laid_out, pipe_table

_CHARACTERS = {"tab": " ", "ptab": " ", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
_UNSEEN = {"del", "moveFrom", "rt", "pPr", "rPr", "sdtPr", "sectPr", "tcPr", "trPr", "tblPr"}
_COMMENT_RANGE = ("commentRangeStart", "commentRangeEnd")
_SEQUENCE = re.compile(r"\s*SEQ\s+(\S+)(?:.*\\r\s*(\d{1,9}))?", re.I)
_MARKED_PIECES, _OPEN_COMMENTS = 2000, 20  # a comment whose range is never closed must not take all that follows
_SYMBOL = re.compile(r'\s*SYMBOL\s+(\d{2,3})\b(?:.*\\f\s*"([^"]+))?', re.I)


def read_word(package: Package) -> Document:
    reader = _WordReader(package)
    blocks = [block for block in reader.body() if block.text.strip()]
    levels = [block.heading for block in blocks]
    if 0 not in levels and levels[:1] == [1] and levels.count(1) == 1:  # the one top heading is the title
        blocks = [block._replace(heading=block.heading - 1) if block.heading else block for block in blocks]
    title = " ".join(next((block.text for block in blocks if block.heading == 0), "").split())
    if notes := list(reader.notes()):
        blocks += [Block("Notes", heading=1), *notes]
    return Document(title, [Page(as_markdown(blocks))], reference=Reference(title=title), notes=list(reader.comments()))


@dataclass
class _Field:
    code: str = ""
    in_result: bool = False
    has_result: bool = False


@dataclass
class _OpenParagraph:
    """A paragraph, as it is gathered."""

    style: Properties
    pieces: list[tuple[str, bool]] = field(default_factory=list)  # each with whether it is raised
    boxes: list[Block] = field(default_factory=list)

    def text(self) -> str:
        return re.sub(r" ?\n\s*", "\n", re.sub(" +", " ", with_raised(self.pieces)))


class _WordReader:
    def __init__(self, package: Package) -> None:
        self._package = package
        self._main = next(self._related("", "officeDocument"), "word/document.xml")
        self._styles, self._numbering = Styles(self._part("styles")), Numbering(self._part("numbering"))
        self._notes = {
            (f"{kind}Reference", attribute(note, "id")): note
            for kind in ("footnote", "endnote")
            for note in self._part(f"{kind}s")
        }
        self._cited: list[etree._Element] = []
        self._fields: list[_Field] = []  # those that are open; one can run over many paragraphs
        self._sequences: Counter[str] = Counter()
        self._marked: dict[str | None, list[str]] = {}  # the text that each comment is on
        self._open: list[str | None] = []

    def body(self) -> Iterator[Block]:
        return self._blocks(self._package.xml(self._main))

    def notes(self) -> Iterator[Block]:
        """The footnotes and endnotes that the body has pointed to."""
        for number, note in enumerate(self._cited, 1):
            self._fields.clear()
            yield Block(f"[{number}] {self._flat(note)}")

    def comments(self) -> Iterator[Note]:
        """After the body, which says what each is on."""
        marked = {name: pieces for name, pieces in self._marked.items() if name not in self._open}
        self._open = []
        for comment in self._part("comments"):
            self._fields.clear()
            if text := "\n".join(block.text.strip() for block in self._blocks(comment)).strip():
                passage = " ".join("".join(marked.get(attribute(comment, "id"), ())).split())
                yield Note(text, passage, None, attribute(comment, "author") or "", _date(attribute(comment, "date")))

    def _mark_range(self, element: etree._Element) -> None:
        name = attribute(element, "id")
        if local_name(element) == "commentRangeStart":
            self._marked[name], self._open = [], [*self._open[-_OPEN_COMMENTS:], name]
        elif name in self._open:
            self._open.remove(name)

    def _note_marked(self, text: str) -> None:
        for name in self._open:
            if len(self._marked[name]) < _MARKED_PIECES:
                self._marked[name].append(text)

    def _related(self, part: str, kind: str) -> Iterator[str]:
        folder, name = posixpath.split(part)
        relations = posixpath.join(folder, "_rels", f"{name}.rels")
        for relation in self._package.xml(relations) if relations in self._package.names else ():
            if relation.get("Type", "").endswith(f"/{kind}"):
                yield posixpath.normpath(posixpath.join(folder, relation.get("Target", ""))).lstrip("/")

    def _part(self, kind: str) -> etree._Element:
        name = next(self._related(self._main, kind), f"word/{kind}.xml")
        return self._package.xml(name) if name in self._package.names else etree.Element(kind)

    def _blocks(self, parent: etree._Element) -> Iterator[Block]:
        carried = ""  # from a paragraph whose end was deleted
        for element in _within(parent, "p", "tbl", "oMathPara", *_COMMENT_RANGE):
            if local_name(element) in _COMMENT_RANGE:
                self._mark_range(element)
            elif local_name(element) == "tbl":
                yield Block(carried)
                yield from self._table(element)
                carried = ""
            elif local_name(element) == "oMathPara":
                yield Block(office_math(element))
            else:
                carried = yield from self._paragraph(element, carried)
        yield Block(carried)

    def _paragraph(self, element: etree._Element, carried: str) -> Generator[Block, None, str]:
        own = properties(element.find("{*}pPr"))
        style = self._styles[own.get("pStyle")]
        settings, line = style.paragraph | own, _OpenParagraph(style.run, [(carried, False)])
        self._gather(element, line, None)
        self._note_marked(" ")
        text, mark = line.text(), element.find("{*}pPr/{*}rPr")
        if mark is not None and any(local_name(change) in ("del", "moveFrom") for change in mark):
            yield from line.boxes
            return text
        if text.strip() or not is_on((style.run | properties(mark)).get("vanish")):  # a hidden item takes no number
            label, depth = self._numbering.next(settings.get("numId"), settings.get("ilvl"), own.get("pStyle"))
            heading = heading_level(style, settings)
            if text.strip():
                yield Block(f"{label} {text.strip()}", heading, depth if label and heading is None else None)
        yield from line.boxes
        return ""

    def _gather(self, parent: etree._Element, line: _OpenParagraph, run: Properties | None) -> None:
        for element in _children(parent):
            name = local_name(element)
            if name == "r":
                own = properties(element.find("{*}rPr"))
                self._gather(element, line, line.style | self._styles[own.get("rStyle")].run | own)
            elif name in _COMMENT_RANGE:
                self._mark_range(element)
            elif name == "fldChar":
                self._field_mark(element, line, run or {})
            elif name == "instrText":
                if self._fields and len(self._fields[-1].code) < 200:
                    self._fields[-1].code += element.text or ""
            elif name == "fldSimple":
                self._fields.append(simple := _Field(attribute(element, "instr") or "", in_result=True))
                self._gather(element, line, run)
                self._close(simple, line, run or {})
            elif not self._shows(run or {}):
                if run is None:  # a field's code may end inside this element
                    self._gather(element, line, run)
            elif name == "txbxContent":
                line.boxes += self._blocks(element)
            elif (text := self._text(element, name, run or {})) is not None:
                self._add(text, line, name in ("t", "sym") and (run or {}).get("vertAlign") == "superscript")
            else:
                self._gather(element, line, run)

    def _shows(self, run: Properties) -> bool:
        hidden = any(is_on(run.get(name)) for name in ("vanish", "strike", "dstrike"))
        return not hidden and all(each.in_result for each in self._fields[-10:])

    def _text(self, element: etree._Element, name: str, run: Properties) -> str | None:
        match name:
            case "t":
                return without_private(as_drawn(element.text or "", run.get("font")))
            case "sym" | "symEx":
                symbol = chr(int(attribute(element, "char") or "20", 16))
                return without_private(as_drawn(symbol, attribute(element, "font")))
            case "oMath" | "oMathPara":
                return office_math(element)
            case "footnoteReference" | "endnoteReference":
                if (note := self._notes.pop((name, attribute(element, "id")), None)) is None:
                    return ""
                self._cited.append(note)
                return f"[{len(self._cited)}]"
            case "OLEObject" if re.search("Equation|MathType", element.get("ProgID", "")):
                return "[Equation]"  # it is only a picture and a binary
        return _CHARACTERS.get(name)

    def _add(self, text: str, line: _OpenParagraph, up: bool = False) -> None:
        if text:
            line.pieces.append((text, up))
            self._note_marked(text)
            if self._fields:
                self._fields[-1].has_result = True

    def _field_mark(self, element: etree._Element, line: _OpenParagraph, run: Properties) -> None:
        kind = attribute(element, "fldCharType")
        if kind == "begin":
            if (box := element.find("{*}ffData/{*}checkBox")) is not None and self._shows(run):
                state = next(
                    (each for each in (box.find("{*}checked"), box.find("{*}default")) if each is not None), None
                )
                self._add("☒" if state is not None and is_on(attribute(state) or "1") else "☐", line)
            elif (choices := element.find("{*}ffData/{*}ddList")) is not None and self._shows(run):
                entries = choices.findall("{*}listEntry")[whole_number(attribute(choices.find("{*}result"))) :]
                self._add(attribute(next(iter(entries), None)) or "", line)
            self._fields.append(_Field())
        elif self._fields and kind == "separate":
            self._fields[-1].in_result = True
        elif self._fields:
            self._close(self._fields[-1], line, run)

    def _close(self, ended: _Field, line: _OpenParagraph, run: Properties) -> None:
        """Word stores a field's result. Other programs may leave a caption's number for Word to work out."""
        if self._fields and self._fields[-1] is ended:
            self._fields.pop()
        if sequence := _SEQUENCE.match(ended.code):
            counted = self._sequences[sequence[1]] + ("\\c" not in ended.code)
            self._sequences[sequence[1]] = whole_number(sequence[2], counted)
            if not ended.has_result and "\\h" not in ended.code and self._shows(run):
                form = "upperRoman" if "ROMAN" in ended.code else "upperLetter" if "ALPHABETIC" in ended.code else ""
                self._add(numeral(self._sequences[sequence[1]], form), line)
        elif (symbol := _SYMBOL.match(ended.code)) and not ended.has_result and self._shows(run):
            self._add(as_drawn(chr(int(symbol[1])), symbol[2]), line)

    def _table(self, table: etree._Element) -> Iterator[Block]:
        rows = [row for row in _within(table, "tr") if row.find("{*}trPr/{*}del") is None]
        cells = [list(_within(row, "tc")) for row in rows]
        if list(map(len, cells)) == [1]:  # a box around text
            yield from self._blocks(cells[0][0])
        else:
            yield Block(pipe_table(laid_out(map(self._row, rows, cells))))

    def _row(self, row: etree._Element, cells: list[etree._Element]) -> Iterator[SpanningCell]:
        """A cell that is merged with the one above is there too, and empty."""
        if skipped := whole_number(attribute(row.find("{*}trPr/{*}gridBefore"))):
            yield SpanningCell("", skipped)
        for cell in cells:
            yield SpanningCell(self._flat(cell), whole_number(attribute(cell.find("{*}tcPr/{*}gridSpan"))) or 1)

    def _flat(self, parent: etree._Element) -> str:
        """On one line, with the rows of any table in it parted by semicolons."""
        texts = (block.text for block in self._blocks(parent))
        return " ".join(" ".join(map(_without_rules, texts)).split())


def _date(text: str | None) -> datetime | None:
    with suppress(ValueError, OverflowError):
        return datetime.fromisoformat(text or "").astimezone(UTC)
    return None


def _without_rules(text: str) -> str:
    if not text.startswith("| ") or "\n| --- |" not in text:
        return text
    first, _, *others = text.split("\n")
    return "; ".join(", ".join(filter(None, row[2:-2].split(" | "))) for row in (first, *others))


def _children(parent: etree._Element) -> Iterator[etree._Element]:
    """Of content that is given twice, for newer and for older programs, only the first."""
    if local_name(parent) == "AlternateContent":
        return islice(parent, 1)
    return (child for child in parent if local_name(child) not in _UNSEEN)


def _within(parent: etree._Element, *names: str) -> Iterator[etree._Element]:
    """The nearest elements with these names, through content controls and other wrappers."""
    for child in _children(parent):
        if local_name(child) in names:
            yield child
        else:
            yield from _within(child, *names)
