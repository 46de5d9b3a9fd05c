"""An entry of a reference file, and the cleaning that its fields need in every format."""

import html
import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass

from memoranda.documents.reference import ARXIV_ID, Author, Reference, bare_arxiv, bare_doi
from memoranda.text.clean import storable

_YEAR = re.compile(r"(?<!\d)(?:1[0-9]|20)\d\d(?!\d)")
_ARXIV_MENTION = re.compile(rf"(?:arxiv:\s*|^abs/)({ARXIV_ID})", re.I)  # as Google Scholar and DBLP write it
_MARKUP = re.compile(r"</?(?:i|b|em|strong|su[bp]|span|sc|p)(?: [^<>]{0,100})?>", re.I)
_ENTITY = re.compile(r"&#?\w{2,8};")
_CONTROLS = re.compile(r"[\x00-\x1f\x7f-\x9f]")


@dataclass(frozen=True)
class Listed:
    reference: Reference
    key: str | None = None
    files: tuple[str, ...] = ()  # as written: anything that might be a path


@dataclass(frozen=True)
class Unreadable:
    where: str
    reason: str


def one_line(value: object) -> str:
    """Anything but text or a whole number is no value."""
    text = storable(str(value)) if isinstance(value, str | int) and not isinstance(value, bool) else ""
    return unicodedata.normalize("NFC", " ".join(_CONTROLS.sub(" ", text).split()))


def year_in(text: object) -> int | None:
    found = _YEAR.search(one_line(text))
    return int(found[0]) if found else None


def stated(*, authors: Iterable[Author] = (), date: object = None, **written: object) -> Reference:
    """A reference from fields as files and pages write them: with markup, a DOI as a link, an arXiv id as a venue."""
    text = {name: one_line(value) for name, value in written.items()}
    for name in ("title", "abstract", "venue"):
        text[name] = _ENTITY.sub(lambda entity: html.unescape(entity[0]), _MARKUP.sub("", text.get(name, "")))
    doi, arxiv, url = (text.pop(name, "") for name in ("doi", "arxiv", "url"))
    mentions = (_ARXIV_MENTION.search(text.get(name, "")) for name in ("venue", "volume", "issue", "page_range"))
    return Reference(
        title=text.pop("title"),
        authors=tuple(author for author in authors if author.family),
        year=year_in(date),
        doi=bare_doi(doi) or bare_doi(url),
        arxiv=next(filter(None, map(bare_arxiv, (arxiv, url, doi))), None) or next((m[1] for m in mentions if m), None),
        url=url if url.startswith(("http://", "https://")) else None,
        venue=text["venue"] or None,
        abstract=text["abstract"] or None,
        volume=text.get("volume") or None,
        issue=text.get("issue") or None,
        page_range=re.sub(r" ?[-–—]+ ?", "-", text.get("page_range", "")) or None,
        publisher=text.get("publisher") or None,
        type=text.get("type") or None,
        chapter=text.get("chapter") or None,
        edition=text.get("edition") or None,
    )


def kind_of(reference: Reference) -> str:
    """The CSL type to write: the one stated, else what the other fields show."""
    if reference.type:
        return reference.type
    if reference.venue:
        meeting = re.search(r"(?i)proceedings of (?!the (national|royal|ieee$))|conference|workshop", reference.venue)
        return "paper-conference" if meeting else "article-journal"
    return "article" if reference.arxiv else "webpage" if reference.url and not reference.doi else "document"


def address_of(reference: Reference) -> str | None:
    """RIS and CSL have no field for an arXiv id, so it travels as the link."""
    return f"https://arxiv.org/abs/{reference.arxiv}" if reference.arxiv else reference.url
