"""A presentation: a section for each slide, with its text, tables, charts' data and speaker's notes."""

import io
import re
from collections.abc import Iterable, Iterator
from itertools import groupby
from typing import Any

from lxml import etree

from memoranda.documents.blocks import Block, as_markdown
from memoranda.documents.document import Document, Page
from memoranda.documents.formulas import office_math
from memoranda.documents.office.number_formats import shown
from memoranda.documents.office.numbering import numeral
from memoranda.documents.office.symbols import as_drawn, without_private
from memoranda.documents.package import attribute, local_name, parse_xml, whole_number
from memoranda.documents.reference import Reference
from memoranda.documents.superscript import with_raised
from memoranda.documents.tables import check_cells, pipe_table

_FURNITURE = ("sldNum", "dt", "ftr", "hdr", "sldImg")
_NUMBER_FORMS = {"alphaLc": "lowerLetter", "alphaUc": "upperLetter", "romanLc": "lowerRoman", "romanUc": "upperRoman"}


def read_powerpoint(data: bytes) -> Document:
    import pptx

    blocks: list[Block] = []
    title = ""
    for number, slide in enumerate(dict.fromkeys(_slide_parts(pptx.Presentation(io.BytesIO(data)))), 1):
        for choice in slide.slide.element.findall(".//{*}AlternateContent"):  # it wraps a shape that has an equation
            for shape in list(choice[0]):
                choice.addprevious(shape)
        shapes = list(_in_order(slide.slide.shapes))
        titles = [shape for shape in shapes if _role(shape) in ("title", "ctrTitle")]
        heading = " ".join(" ".join(_flat(shape.element) for shape in titles).split())
        title = heading if number == 1 else title
        body = [block for shape in shapes if shape not in titles for block in _shape(shape, slide)]
        if slide.has_notes_slide and (notes := slide.notes_slide.notes_placeholder) is not None:
            spoken = as_markdown(_paragraphs(notes.element))
            body += [Block(f"Notes: {spoken}")] if spoken else []
        if heading or any(block.text.strip() for block in body):
            hidden = " (hidden)" if slide.slide.element.get("show") in ("0", "false") else ""
            blocks += [Block(f"Slide {number}{hidden}" + f": {heading}" * bool(heading), heading=1), *body]
    return Document(title, [Page(as_markdown(blocks))], reference=Reference(title=title))


def _slide_parts(presentation: Any) -> list[Any]:
    return [slide.part for slide in presentation.slides]


def _role(shape: Any) -> str | None:
    placeholder = shape.element.find("*/{*}nvPr/{*}ph")
    return None if placeholder is None else str(placeholder.get("type", "body"))


def _in_order(shapes: Iterable[Any]) -> Iterator[Any]:
    """From the top left. A file lists them from the back to the front."""
    for shape in sorted((each for each in shapes if _is_shown(each)), key=lambda each: (each.top or 0, each.left or 0)):
        if local_name(shape.element) == "grpSp":
            yield from _in_order(shape.shapes)
        else:
            yield shape


def _is_shown(shape: Any) -> bool:
    if local_name(shape.element) not in ("sp", "grpSp", "graphicFrame") or _role(shape) in _FURNITURE:
        return False
    return attribute(shape.element.find("*/{*}cNvPr"), "hidden") not in ("1", "true")


def _shape(shape: Any, slide: Any) -> Iterator[Block]:
    element = shape.element
    if (table := element.find(".//{*}tbl")) is not None:
        # A cell that another spans is there too, and may keep the text that it had.
        rows = [
            ["" if _is_spanned(cell) else _flat(cell) for cell in row.iterfind("{*}tc")] for row in table.iter("{*}tr")
        ]
        yield Block(pipe_table(rows))
    elif (chart := element.find(".//{*}chart")) is not None:
        yield from _chart(parse_xml(slide.related_part(attribute(chart, "id")).blob))
    elif (diagram := element.find(".//{*}relIds")) is not None:  # SmartArt
        yield from _paragraphs(parse_xml(slide.related_part(attribute(diagram, "dm")).blob), bulleted=True)
    else:
        yield from _paragraphs(element, bulleted=_role(shape) in ("body", "obj"))


def _is_spanned(cell: etree._Element) -> bool:
    return any(cell.get(name) in ("1", "true") for name in ("hMerge", "vMerge"))


def _chart(chart: etree._Element) -> Iterator[Block]:
    titles = "; ".join(filter(None, map(_flat, chart.iter("{*}title"))))
    yield Block(f"Chart: {titles}" if titles else "Chart")
    series = [
        (
            _points(each, "cat") or _points(each, "xVal"),
            _points(each, "tx").get(0, ""),
            _points(each, "val") or _points(each, "yVal"),
        )
        for each in chart.iter("{*}ser")
    ]
    for labels, alike in groupby(series, lambda each: each[0]):
        _, names, columns = zip(*alike, strict=True)
        places = sorted({place for column in columns for place in column})
        check_cells(len(places) * len(columns))
        rows = [[labels.get(at, str(at + 1)), *(column.get(at, "") for column in columns)] for at in places]
        yield Block(pipe_table([["", *names], *rows]))


def _points(series: etree._Element, part: str) -> dict[int, str]:
    from openpyxl.styles.numbers import is_date_format
    from openpyxl.utils.datetime import from_excel

    code = series.findtext(f"{{*}}{part}//{{*}}formatCode")
    points: dict[int, str] = {}
    for point in series.iterfind(f"{{*}}{part}//{{*}}pt"):
        text, place = point.findtext("{*}v") or "", whole_number(point.get("idx"))
        if code and re.fullmatch(r"-?\d+(\.\d+)?([eE][-+]?\d+)?", text):
            text = shown(from_excel(float(text)) if is_date_format(code) else float(text), code)
        points[place] = f"{text} {points.get(place, '')}".strip()  # categories can have several levels
    return points


def _paragraphs(parent: etree._Element, bulleted: bool = False) -> Iterator[Block]:
    counts: dict[int, int] = {}
    for paragraph in parent.iter("{*}p"):
        if not (text := _text(paragraph)):
            continue
        depth = min(whole_number(attribute(paragraph.find("{*}pPr"), "lvl")), 8)
        numbered = paragraph.find("{*}pPr/{*}buAutoNum")
        counts = {at: count for at, count in counts.items() if at < depth + (numbered is not None)}
        if numbered is not None:
            counts[depth] = counts.get(depth, whole_number(numbered.get("startAt"), 1) - 1) + 1
            scheme = numbered.get("type", "")
            label = numeral(counts[depth], _NUMBER_FORMS.get(scheme[:7], "decimal"))
            label = f"({label})" if "ParenBoth" in scheme else f"{label})" if "ParenR" in scheme else f"{label}."
            yield Block(f"{label} {text}", depth=depth)
        elif paragraph.find("{*}pPr/{*}buChar") is not None or (
            bulleted and paragraph.find("{*}pPr/{*}buNone") is None
        ):
            yield Block(f"- {text}", depth=depth)
        else:
            yield Block(text)


def _flat(parent: etree._Element) -> str:
    return " ".join(block.text for block in _paragraphs(parent))


def _text(paragraph: etree._Element) -> str:
    pieces: list[tuple[str, bool]] = []
    for run in paragraph:
        style = run.find("{*}rPr")
        if local_name(run) == "br":
            pieces.append(("\n", False))
        elif local_name(run) == "m":
            pieces.append(("".join(map(office_math, run)), False))
        elif attribute(style, "strike") in (None, "noStrike"):
            font, symbols = (attribute(run.find(f"{{*}}rPr/{{*}}{name}"), "typeface") for name in ("latin", "sym"))
            text = without_private(as_drawn(run.findtext("{*}t") or "", font), symbols)
            pieces.append((text, whole_number(attribute(style, "baseline")) > 0))
    return with_raised(pieces).strip()
