"""An article in JATS XML, as PubMed Central and publishers give it."""

import re
from collections.abc import Iterator
from dataclasses import replace

from lxml import etree, html

from memoranda.documents.bibliography.listed import stated
from memoranda.documents.document import Document, Page
from memoranda.documents.formulas import mathml
from memoranda.documents.markup import mark_up, markdown_of, plain_text
from memoranda.documents.package import local_name, parse_xml
from memoranda.documents.reference import Author, Reference
from memoranda.errors import InputError

_SECTIONS = {
    **dict.fromkeys(("sec", "app", "boxed-text", "notes", "glossary", "fn-group", "bio"), ""),
    "abstract": "Abstract",
    "trans-abstract": "Abstract",
    "ack": "Acknowledgements",
    "ref-list": "References",
}
_CAPTIONED = {"fig", "fig-group", "table-wrap", "table-wrap-group", "supplementary-material", "media"}
_AS_HTML = {
    **{name: name for name in ("p", "sup", "table", "thead", "tbody", "tfoot", "tr", "td", "th")},
    **dict.fromkeys(("title", "def-item", "statement", "disp-formula", "table-wrap-foot", "attrib", "fn", "ref"), "p"),
    **{
        "break": "br",
        "list-item": "li",
        "preformat": "pre",
        "code": "pre",
        "disp-quote": "blockquote",
        "verse-line": "div",
    },
}
_ONE_LINE = {"fn", "ref", "def-item", "disp-formula"}
_UNSEEN = {"object-id", "alt-text", "long-desc", "permissions", "sec-meta", "strike"}
_PARTED = {"name", "person-group", "element-citation", "nlm-citation", "citation", "mixed-citation", "string-name"}
_TEX = re.compile(r"\\begin\{document\}(.*)\\end\{document\}", re.S)


def read_jats(data: bytes) -> Document:
    root = parse_xml(data)
    for element in root.iter(etree.Element):
        element.tag = local_name(element)
    articles = [article for article in root.iter("article") if article.find("front") is not None]
    if len(articles) > 1:
        raise InputError(f"holds {len(articles):,} articles. Download each as a file of its own.")
    (article,) = articles
    reference = _reference(article)
    page = html.Element("div")
    _add(page, "h1", reference.title)
    _add(page, "p", ", ".join(map(str, reference.authors)))
    _add(page, "p", "; ".join(map(_affiliation, article.iterfind("front/article-meta//aff"))))
    for part in article.xpath("front/article-meta/*[self::abstract or self::trans-abstract]"):
        _convert(part, page, 1)
    _add(page, "p", f"Keywords: {', '.join(reference.keywords)}" if reference.keywords else "")
    # Figures and tables that are kept apart come before the reference list, so that they aren't taken for part of it.
    for name in ("body", "floats-group", "floats-wrap", "back"):
        for part in article.iterfind(name):
            _add(page, "h2", "Figures and tables" if name.startswith("floats") and len(part) else "")
            _convert(part, page, 1)
    return Document(reference.title, [Page(markdown_of(page))], reference=reference)


def _add(parent: html.HtmlElement, tag: str, text: str = "") -> html.HtmlElement:
    child = etree.SubElement(parent, tag)
    child.text = text
    return child


def _convert(element: etree._Element, parent: html.HtmlElement, level: int) -> None:
    """Adds the element to `parent` as HTML, without its tail."""
    name, skipped = element.tag, _UNSEEN
    if name in _UNSEEN:
        return
    if name == "math":
        _add(parent, "span", mathml(element))
        return
    if name == "tex-math":
        source = element.text or ""
        _add(parent, "span", f"${(found[1] if (found := _TEX.search(source)) else source).strip().strip('$')}$")
        return
    if name in ("alternatives", "citation-alternatives", "name-alternatives"):  # one thing in several forms
        forms = (element.find(form) for form in ("math", "table", "tex-math", "mixed-citation", "textual-form", "*"))
        if (best := next((form for form in forms if form is not None), None)) is not None:
            _convert(best, parent, level)
        return
    if name in _ONE_LINE or name in _PARTED:
        _add(parent, "p" if name in _ONE_LINE else "span", _spaced(element))
        return
    tag = _AS_HTML.get(name, "span")
    if name in _SECTIONS:
        heading = _joined(element, "label", "title") or _SECTIONS[name]
        level, skipped, tag = level + bool(heading), _UNSEEN | {"label", "title"}, "div"
        _add(parent, f"h{min(level, 6)}", heading)
    elif name in _CAPTIONED:
        skipped, tag = _UNSEEN | {"label", "caption"}, "div"
        label, caption = _joined(element, "label"), _joined(element, "caption")
        _add(parent, "p", f"{label}{'.' * bool(caption and label[-1:].isalnum())} {caption}")
    elif name == "xref" and _is_raised(element):
        tag = "sup"
    elif name == "list":
        tag = "ol" if element.get("list-type") == "order" else "ul"
    made = _add(parent, tag, element.text or "")
    made.attrib.update({span: element.get(span) for span in ("colspan", "rowspan") if span in element.attrib})
    for child in element:
        if child.tag not in skipped:
            _convert(child, made, level)
        if tail := (" " if child.tag == "label" else "") + (child.tail or ""):
            _add(made, "span", tail)


def _is_raised(link: etree._Element) -> bool:
    """Publishers leave it to their style sheets to raise a note's mark, which would otherwise join a number."""
    previous = link.getprevious()
    before = (link.getparent().text if previous is None else previous.tail) or ""
    touches = before[-1:].isalnum() or before.endswith((".", ",", "%", ")"))
    return link.get("ref-type") in ("bibr", "fn", "table-fn") and touches and not link.xpath("sup | ancestor::sup")


def _text(element: etree._Element) -> str:
    """On one line."""
    if not len(element) and element.tag not in ("sup", "tex-math", *_UNSEEN):
        return " ".join((element.text or "").split())
    holder = html.Element("div")
    _convert(element, holder, 1)
    mark_up(holder)
    return " ".join(plain_text(holder).split())


def _joined(element: etree._Element, *paths: str) -> str:
    return " ".join(_text(part) for path in paths for part in element.iterfind(path)).strip()


def _spaced(element: etree._Element) -> str:
    """A citation or a name may be only its parts, with nothing between them."""
    bare = not any((text or "").strip() for text in (element.text, *(child.tail for child in element)))
    pieces = [element.text or ""]
    for child in element:
        text = "" if child.tag == "pub-id" and child.get("pub-id-type") != "doi" else _text(child)
        if child.tag == "etal":
            text = text or "et al."
        if child.tag == "lpage" and bare:
            pieces[-1] = "–"
        elif pieces[-1] == "" and (element.tag in _PARTED or child.tag in ("label", "p", "def")):
            pieces[-1] = " "
        gap = ", " if element.tag == "person-group" and child.getnext() is not None else " "
        pieces += [text, gap if bare or child.tag == "label" else ""]
        if not bare:
            pieces[-1] += child.tail or ""
    return " ".join("".join(pieces).split())


def _affiliation(element: etree._Element) -> str:
    etree.strip_elements(element, "label", "sup", "institution-id", with_tail=False)
    return _spaced(element)


def _reference(article: etree._Element) -> Reference:
    def first(*paths: str) -> str:
        found = (each for path in paths for each in article.xpath(f"front/{path}"))
        return next(filter(None, map(_text, found)), "")

    def meta(*paths: str) -> str:
        return first(*(f"article-meta/{path}" for path in paths))

    abstracts = article.xpath("front/article-meta/abstract[not(@abstract-type)]") or article.findall("front/*/abstract")
    reference = stated(
        title=": ".join(filter(None, [meta("title-group/article-title"), meta("title-group/subtitle")])),
        authors=_authors(article),
        date=meta(
            "pub-date[@pub-type='ppub' or @pub-type='collection' or @date-type='collection']/year",
            "pub-date[not(contains(@pub-type, 'pmc') or contains(@pub-type, 'nihms'))]/year",
            "history/date[@date-type='accepted']/year",
        ),
        venue=first("journal-meta//journal-title", "journal-meta/journal-id[@journal-id-type='nlm-ta']"),
        doi=meta("article-id[@pub-id-type='doi']"),
        abstract=" ".join(_text(part) for each in abstracts[:1] for part in each.xpath(".//p[not(ancestor::p)]")),
        volume=meta("volume"),
        issue=meta("issue"),
        page_range="-".join(dict.fromkeys(filter(None, [meta("fpage"), meta("lpage")]))) or meta("elocation-id"),
        publisher=first("journal-meta/publisher/publisher-name"),
        type="article-journal",
    )
    return replace(
        reference, keywords=tuple(filter(None, map(_text, article.iterfind("front/article-meta/kwd-group/kwd"))))
    )


def _authors(article: etree._Element) -> Iterator[Author]:
    for one in article.xpath("front/article-meta/contrib-group/contrib[not(@contrib-type) or @contrib-type='author']"):
        if groups := one.xpath("collab"):  # it may list its members
            etree.strip_elements(groups[0], "contrib-group", "xref", with_tail=False)
            yield Author(_text(groups[0]))
        elif names := one.xpath(".//name | .//string-name"):
            family, given, suffix = (_joined(names[0], part) for part in ("surname", "given-names", "suffix"))
            yield Author.of(family, given, suffix) if family else Author.parse(_text(names[0]))
