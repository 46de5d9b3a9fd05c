"""A web page's main text, and what its tags say of it."""

import copy
import re
import secrets
import warnings
from collections import defaultdict, deque
from urllib.parse import urldefrag, urljoin

from lxml import html

from memoranda.documents.bibliography.listed import stated
from memoranda.documents.document import Document, Page
from memoranda.documents.markup import HEADINGS, drop, drop_unseen, mark_up, parse, plain_text
from memoranda.documents.reference import Author, Reference, bare_arxiv
from memoranda.errors import InputError

_ARTICLE_CHARACTERS = 300  # with less, trafilatura has nothing to tell an article by
_TELLING_CHARACTERS = 40
_FROM_TRAFILATURA = {"head": "p", "list": "ul", "item": "li", "lb": "br", "quote": "blockquote", "ab": "p"}

# Importing trafilatura warns of a proxy library that only its own fetcher needs.
warnings.filterwarnings("ignore", message="SOCKS support in urllib3")


def read_html(source: str, url: str) -> Document:
    """A page's main text, the targets of its links, and what its tags say of it."""
    page = parse(source)
    title = page.findtext("head/title") or ""
    tags = _tags(page)
    scripted = page.find(".//script") is not None
    drop_unseen(page)
    links = _absolute(page.xpath("//a/@href"), url)
    mark_up(page)
    tops = [heading.text for heading in page.iter(HEADINGS[0]) if heading.text]
    text = _main_text(page)
    drop(page.xpath("//nav | //footer"))
    text = _with_headings(text, page) if len(text) >= _ARTICLE_CHARACTERS else plain_text(page)
    if len(tops) == 1 and tops[0] not in text:  # it often stands outside the article
        text = f"{tops[0]}\n\n{text}"
    if scripted and (not text or (len(text) < 100 and re.search(r"javascript|^loading", text, re.I))):
        raise InputError("needs JavaScript to show its text.")
    reference = _reference(tags, url)
    pdf = _absolute(tags.get("citation_pdf_url", []), url)
    title = reference.title or title.strip() or (tops[0].removeprefix("# ") if len(tops) == 1 else "")
    return Document(title, [Page(text)], links, reference, pdf_url=next(iter(pdf), None))


def _main_text(page: html.HtmlElement) -> str:
    """trafilatura chooses the blocks. It would rewrap tables and code, so it is shown a paragraph in place of each."""
    import trafilatura

    page, mark = copy.deepcopy(page), secrets.token_hex(8)
    kept: list[str] = []
    for block in list(page.iter("pre")):
        if block.text:
            kept.append(block.text)
            block.tag, block.text = "p", f"{mark}x{len(kept) - 1}x {' '.join(block.text[:2000].split())} {mark}y"
    found = trafilatura.bare_extraction(page, favor_recall=True)
    if found is None or isinstance(found, dict):
        return ""
    parts = [part for part in (found.body, found.commentsbody) if part is not None]  # a thread's replies are comments
    for element in (element for part in parts for element in part.iter()):
        element.tag = _FROM_TRAFILATURA.get(element.tag, element.tag)
    text = "\n\n".join(map(plain_text, parts))
    pieces = re.split(rf"{mark}x(\d+)x.*?{mark}y", text)
    return "\n\n".join(filter(None, (kept[int(piece)] if at % 2 else piece.strip() for at, piece in enumerate(pieces))))


def _with_headings(text: str, page: html.HtmlElement) -> str:
    """Where it finds no element for the article, trafilatura keeps paragraphs alone. Each gets its headings back."""
    blocks = text.split("\n\n")
    headings = {heading.text for heading in page.iter(*HEADINGS)} - {*blocks}
    above: defaultdict[str, deque[list[str]]] = defaultdict(deque)  # by a block's start, each time that it comes
    waiting: list[str] = []
    for block in plain_text(page).split("\n\n"):
        if block in headings:
            waiting.append(block)
        else:
            above[block[:_TELLING_CHARACTERS]].append(waiting)
            waiting = []
    restored: list[str] = []
    for block in blocks:
        lost = above[block[:_TELLING_CHARACTERS]]
        restored += [*(lost.popleft() if lost else ()), block]
    return "\n\n".join(restored)


def _tags(page: html.HtmlElement) -> dict[str, list[str]]:
    tags: dict[str, list[str]] = {}
    for meta in page.xpath("//meta[normalize-space(@content)]"):
        name = (meta.get("name") or meta.get("property") or "").lower().removeprefix("bepress_")
        tags.setdefault(name, []).append(meta.get("content"))
    return tags


def _reference(tags: dict[str, list[str]], url: str) -> Reference:
    """From the `citation_*` tags that publishers write for Google Scholar."""

    def first(*names: str) -> str:
        return next((tags[f"citation_{name}"][0] for name in names if f"citation_{name}" in tags), "")

    return stated(
        title=first("title"),
        authors=map(Author.parse, tags.get("citation_author") or first("authors").split(";")),
        date=first("publication_date", "date", "cover_date", "year", "online_date"),
        venue=first("journal_title", "conference_title", "inbook_title"),
        doi=first("doi"),
        arxiv=first("arxiv_id") or (bare_arxiv(url) if "arxiv.org/" in url else None),
        abstract=first("abstract"),
        volume=first("volume"),
        issue=first("issue"),
        page_range="-".join(filter(None, [first("firstpage"), first("lastpage")])),
        publisher=first("publisher", "dissertation_institution", "technical_report_institution"),
        type="paper-conference" if first("conference_title") else None,
    )


def _absolute(hrefs: list[str], url: str) -> list[str]:
    targets = []
    for href in hrefs:
        try:
            targets.append(urldefrag(urljoin(url, href.strip())).url)
        except ValueError:  # not a URL, so nobody can follow it
            continue
    return [target for target in dict.fromkeys(targets) if target.startswith(("http://", "https://"))]
