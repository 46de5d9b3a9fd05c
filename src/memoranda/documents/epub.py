"""An e-book: its chapters in reading order, and what it says of itself."""

import posixpath
import re
from urllib.parse import unquote

from lxml import etree
from w3lib.encoding import html_to_unicode

from memoranda.documents.bibliography.listed import stated
from memoranda.documents.document import Document, Page
from memoranda.documents.markup import HEADINGS, markdown_of, parse
from memoranda.documents.package import Package, attribute
from memoranda.documents.reference import Author, Reference, bare_doi
from memoranda.errors import InputError

# XHTML's <title/> or <a id="x"/> would stay open for an HTML parser, which forgives what e-books get wrong.
_CLOSED_AT_ONCE = re.compile(r"<(?!(?:br|hr|img|meta|link|col)\b)([\w:-]++)([^<>]*+)(?<=/)>")
_PAGE_NUMBERS = "//*[@role='doc-pagebreak' or @*[name()='epub:type']='pagebreak'][string-length() < 10]"


def read_epub(package: Package) -> Document:
    name = package.xml("META-INF/container.xml").find(".//{*}rootfile").get("full-path")
    book = package.xml(name)
    items = {item.get("id"): item for item in book.iterfind("{*}manifest/{*}item")}
    listed = (
        items[entry.get("idref")] for entry in book.iterfind("{*}spine/{*}itemref") if entry.get("idref") in items
    )
    chapters = [
        posixpath.normpath(posixpath.join(posixpath.dirname(name), unquote(item.get("href"))))
        for item in listed
        if "html" in item.get("media-type", "html") and "nav" not in item.get("properties", "").split()
    ]
    if "META-INF/encryption.xml" in package.names:  # which many free books have too, for their fonts
        locked = package.xml("META-INF/encryption.xml").iter("{*}CipherReference")
        if not {unquote(part.get("URI", "")) for part in locked}.isdisjoint(chapters):
            raise InputError("is encrypted with DRM, so only the seller's app can read it.")
    if missing := next((chapter for chapter in chapters if chapter not in package.names), None):
        raise InputError(f"is a damaged e-book: it lacks its part {missing[:100]!r}.")
    reference = _reference(book)
    texts = [text for chapter in dict.fromkeys(chapters) if (text := _chapter(package.read(chapter)))]
    if texts and reference.title:
        texts.insert(0, f"# {reference.title}")
    return Document(reference.title, [Page("\n\n".join(texts))], reference=reference)


def _chapter(data: bytes) -> str:
    page = parse(_CLOSED_AT_ONCE.sub(lambda tag: f"<{tag[1]}{tag[2][:-1]}></{tag[1]}>", html_to_unicode(None, data)[1]))
    for number in page.xpath(_PAGE_NUMBERS):
        number.set("hidden", "")
    if page.find(".//h1") is not None:  # the book's title is the only one of that level
        for heading in list(page.iter(*HEADINGS[:-1])):
            heading.tag = f"h{int(heading.tag[1]) + 1}"
    return markdown_of(page)


def _reference(book: etree._Element) -> Reference:
    def every(name: str) -> list[etree._Element]:
        return [each for each in book.iterfind(f"{{*}}metadata//{{*}}{name}") if (each.text or "").strip()]

    def first(name: str) -> str:
        return next((each.text for each in every(name)), "")

    roles = {meta.get("refines"): meta.text.strip() for meta in every("meta") if meta.get("property") == "role"}
    people = [(attribute(one, "role") or roles.get(f"#{one.get('id')}", "aut"), one.text) for one in every("creator")]
    dois = (bare_doi(each.text.strip().removeprefix("urn:")) for each in every("identifier"))
    return stated(
        title=first("title"),
        authors=[Author.parse(name) for role, name in people if role == "aut" and name != "Unknown"],
        date=next((each.text for each in every("date") if attribute(each, "event") in (None, "publication")), ""),
        publisher=first("publisher"),
        doi=next(filter(None, dois), ""),
        type="book",
    )
