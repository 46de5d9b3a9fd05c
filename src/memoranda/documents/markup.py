"""An HTML tree as plain text, or as Markdown."""

import re

from lxml import etree, html

from memoranda.documents.formulas import mathml
from memoranda.documents.office.numbering import numeral
from memoranda.documents.package import local_name, whole_number
from memoranda.documents.superscript import raised
from memoranda.documents.tables import SpanningCell, laid_out, pipe_table

HEADINGS = ("h1", "h2", "h3", "h4", "h5", "h6")

_UNSEEN = (
    "//head | //script | //style | //template | //noscript | //svg | //del | //s | //strike | //rt | //rp"
    " | //*[@hidden or @aria-hidden='true']"
)
_HIDING_STYLE = re.compile(
    r"(?<![\w-])(display\s*:\s*none|visibility\s*:\s*hidden|(font-size|opacity)\s*:\s*0(\.0+)?[a-z%]*\s*(;|!|$))", re.I
)
_PARAGRAPHS = {"p", *HEADINGS, "pre", "blockquote", "table", "ul", "ol", "dl", "hr"}
_LINES = {"div", "li", "tr", "dt", "dd", "section", "article", "header", "main", "caption", "figcaption", "summary"}
_LIST_TYPES = {"a": "lowerLetter", "A": "upperLetter", "i": "lowerRoman", "I": "upperRoman"}
_SPACE = re.compile(r"[ \t\r\n\f]+")
_CONTROLS = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")  # lxml reads them, but won't be given them
_LAYOUT_CHARACTERS = 2000  # in a cell of several paragraphs, which then holds the page and not a value


def parse(source: str) -> html.HtmlElement:
    """A page or a fragment, as a whole document."""
    parser = html.HTMLParser(encoding="utf-8", remove_comments=True, remove_pis=True, huge_tree=True)
    try:
        return html.document_fromstring(source.encode("utf-8", "replace"), parser)
    except etree.ParserError:  # nothing but white space and comments
        return html.Element("html")


def drop_unseen(page: html.HtmlElement) -> None:
    """What is hidden or struck out. A formula is often hidden beside a picture of itself, so that stays."""
    for element in page.iter(etree.Element):
        if _CONTROLS.search(element.text or ""):
            element.text = _CONTROLS.sub(" ", element.text)
        if _CONTROLS.search(element.tail or ""):
            element.tail = _CONTROLS.sub(" ", element.tail)
    styled = [element for element in page.xpath("//body//*[@style]") if _HIDING_STYLE.search(element.get("style"))]
    drop([element for element in page.xpath(_UNSEEN) + styled if not _only_wraps_formula(element)])


def drop(elements: list[html.HtmlElement]) -> None:
    for element in elements:
        if element.getparent() is not None:
            element.drop_tree()


def markdown_of(root: html.HtmlElement) -> str:
    """What a person sees of it. It changes the tree."""
    drop_unseen(root)
    mark_up(root)
    return plain_text(root)


def mark_up(root: html.HtmlElement) -> None:
    """Writes the structure into the tree's text as Markdown. A table and a block of code each become a <pre>."""
    for element in reversed(list(root.iter(etree.Element))):  # so each comes after all that it holds
        if local_name(element) == "math":
            _replace(element, "span", mathml(element))
        elif element.tag == "sup" or _is_note_mark(element):
            _replace(element, "span", raised("".join(element.itertext())))
        elif element.tag == "pre":
            code = plain_text(element, strip="\n")
            _replace(element, "pre", f"```\n{code}\n```" if code.strip() and not _in_cell(element) else code)
        elif element.tag in HEADINGS:
            text = _one_line(element).rstrip("¶ ")
            _replace(element, element.tag, text and f"{'#' * int(element.tag[1])} {text}")
        elif element.tag in ("ol", "ul"):
            _number(element)
        elif element.tag in ("figcaption", "caption"):
            _replace(element, "p", _one_line(element))
        elif element.tag == "figure":
            element.tag = "div"
        elif element.tag == "table":
            _table(element)


def plain_text(root: html.HtmlElement, strip: str | None = None) -> str:
    """All the text under `root`, with a line for each block, list item and table row."""
    pieces: list[str] = []
    breaks = 0  # line ends owed before the next text
    preformatted = 0
    for event, element in etree.iterwalk(root, events=("start", "end")):
        starts = event == "start"
        text = (element.text if starts else element.tail if element is not root else "") or ""
        if element.tag in ("script", "style") and starts:
            continue
        if element.tag == "pre":
            preformatted += 1 if starts else -1
        if element.tag == "br":
            breaks += starts
        elif element.tag in _PARAGRAPHS or element.tag in _LINES:
            breaks = max(breaks, 2 if element.tag in _PARAGRAPHS else 1)
        elif element.tag in ("td", "th") and starts and element is not root and element.getprevious() is not None:
            text = " | " + text
        if not preformatted:
            text = _SPACE.sub(" ", text)
            if breaks or not pieces or pieces[-1].endswith(" "):
                text = text.lstrip(" ")
        if text:
            if breaks and pieces:
                pieces[-1] = pieces[-1].rstrip(" ") + "\n" * breaks
            pieces.append(text)
            breaks = 0
    return "".join(pieces).strip(strip)


def _only_wraps_formula(element: html.HtmlElement) -> bool:
    wraps = len(element) == 1 and local_name(element[0]) == "math"
    return wraps and "mathml" in element.get("class", "") and not f"{element.text or ''}{element[0].tail or ''}".strip()


def _is_note_mark(element: html.HtmlElement) -> bool:
    """An e-book leaves it to the reading device to raise one."""
    is_link = element.tag == "a" and "noteref" in (element.get("epub:type") or element.get("role") or "")
    return is_link and element.text_content().isdecimal()


def _replace(element: html.HtmlElement, tag: str, text: str) -> None:
    element.clear(keep_tail=True)
    element.tag, element.text = tag, text


def _one_line(element: html.HtmlElement) -> str:
    return " ".join(plain_text(element).split())


def _in_cell(element: html.HtmlElement) -> bool:
    return element.getparent() is not None and element.getparent().tag in ("td", "th")


def _number(items: html.HtmlElement) -> None:
    number = whole_number(items.get("start"), 1)
    for item in items.iterchildren("li"):
        number = whole_number(item.get("value"), number)
        first = item  # the mark goes on the line of its first words
        while not (first.text or "").strip() and len(first) and first[0].tag in ("p", "div"):
            first = first[0]
        opens_block = not (first.text or "").strip() and len(first) and first[0].tag in _PARAGRAPHS
        if not opens_block and any(map(str.strip, item.itertext())):
            mark = f"{numeral(number, _LIST_TYPES.get(items.get('type'), 'decimal'))}." if items.tag == "ol" else "-"
            first.text = f"{mark} {first.text or ''}"
        number += 1


def _table(table: html.HtmlElement) -> None:
    groups = [table.xpath(path) for path in ("thead/tr", "tr | tbody/tr | form/tr", "tfoot/tr")]
    rows = [row.xpath("td | th") for group in groups for row in group]
    cells = [cell for row in rows for cell in row]
    if table.get("role") == "presentation" or len(cells) < 2 or any(map(_holds_a_page, cells)):
        for element in (table, *cells):
            element.tag = "div"
        return
    grid = laid_out(map(_cell, row) for row in rows)
    drop([row for group in groups for row in group])
    _replace(table, "pre", f"{plain_text(table)}\n\n{pipe_table(grid)}".strip())  # what is left is its caption


def _cell(cell: html.HtmlElement) -> SpanningCell:
    columns, rows = (whole_number(cell.get(span), 1) for span in ("colspan", "rowspan"))
    return SpanningCell(
        _one_line(cell), min(columns or 1, 1000), rows or 65534
    )  # a browser's limits; 0 means to the end


def _holds_a_page(cell: html.HtmlElement) -> bool:
    """Old sites and mails lay a page out with a table."""
    if not len(cell):
        return False
    if cell.xpath(".//h1 | .//h2 | .//h3") or any("\n| --- |" in (block.text or "") for block in cell.iter("pre")):
        return True
    return len(list(cell.iter("p", "br"))) > 2 and len(cell.text_content()) > _LAYOUT_CHARACTERS
