"""An entry of a reference file, and the cleaning that its fields need in every format."""

import html
import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass
from urllib.parse import unquote

from memoranda.documents.reference import ARXIV_ID, Author, Reference, bare_arxiv, bare_doi
from memoranda.documents.superscript import raised
from memoranda.text.clean import storable

_YEAR = re.compile(r"(?<!\d)(?:1[0-9]|20)\d\d(?!\d)")
_ARXIV_MENTION = re.compile(rf"(?:arxiv:\s*|^abs/)({ARXIV_ID})", re.I)  # as Google Scholar and DBLP write it
_ATTRIBUTES = r"""(?: [\w:-]+=(?:"[^"<>]{0,500}"|'[^'<>]{0,500}'))* ?/?>"""  # so that "p <b and q> 1" is no tag
_MARKUP = re.compile(rf"</?(?:jats:)?(?:[ibua]|em|strong|su[bp]|inf|span|scp?|italic|bold){_ATTRIBUTES}", re.I)
_BLOCK = re.compile(rf" ?(?:</?(?:jats:)?(?:p|br|div|h[1-6]|[ou]l|li|blockquote|sec|title){_ATTRIBUTES} ?)+", re.I)
_RAISED = re.compile(r"<(?:jats:)?sup>([^<>]{1,100})</(?:jats:)?sup>", re.I)
_DOI_FIRST = re.compile(r"(?:doi\W{0,3}|\S*?/)?(10\.\d{4,9}(?:/|%2F)\S+)", re.I)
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
    if isinstance(value, str) and value.isascii() and value.isprintable():
        return " ".join(value.split()) if "  " in value else value.strip()
    text = storable(str(value)) if isinstance(value, str | int) and not isinstance(value, bool) else ""
    return unicodedata.normalize("NFC", " ".join(_CONTROLS.sub(" ", text).split()))


def year_in(text: object) -> int | None:
    found = _YEAR.search(one_line(text))
    return int(found[0]) if found else None


def without_markup(text: str) -> str:
    if "<" in text:
        text = _BLOCK.sub(" ", _MARKUP.sub("", _RAISED.sub(lambda found: raised(found[1]), text))).strip()
    return _ENTITY.sub(lambda entity: html.unescape(entity[0]), text)


def doi_in(field: str) -> str | None:
    """A DOI field may have more after it, such as "[doi]", a second DOI or a sentence's full stop."""
    found = _DOI_FIRST.match(field)
    return bare_doi(field.rstrip(".,;")) or (bare_doi(unquote(found[1]).rstrip(".,;")) if found else None)


def stated(*, authors: Iterable[Author] = (), date: object = None, **written: object) -> Reference:
    """A reference from fields as files and pages write them: with markup, a DOI as a link, an arXiv id as a venue."""
    text = {name: one_line(value) for name, value in written.items()}
    for name in ("title", "abstract", "venue"):
        text[name] = without_markup(text.get(name, ""))
    doi, arxiv, url = (text.pop(name, "") for name in ("doi", "arxiv", "url"))
    mentions = (_ARXIV_MENTION.search(text.get(name, "")) for name in ("venue", "volume", "issue", "page_range"))
    return Reference(
        title=text.pop("title"),
        authors=tuple(author for author in authors if author.family),
        year=year_in(date),
        doi=doi_in(doi) or bare_doi(url),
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


def tagged_author(name: str) -> Author:
    """A name with no comma is an organisation's, unless it has initials. So is one that ends in a comma."""
    if name.endswith(","):
        return Author(name[:-1].replace(",,", ",").strip())
    return Author.parse(name) if re.search(r",|\b[A-Z]\.|\s[A-Z]{1,2}$", name) else Author(name)


def kind_of(reference: Reference) -> str:
    """The CSL type to write: the one stated, else what the other fields show."""
    if reference.type:
        return reference.type
    if reference.venue:
        meeting = re.search(r"(?i)proceedings of (?!the (national|royal|ieee$))|conference|workshop", reference.venue)
        return "paper-conference" if meeting else "article-journal"
    return "article" if reference.arxiv else "webpage" if reference.url and not reference.doi else "document"


def addresses(reference: Reference) -> list[str]:
    """RIS and CSL have no field for an arXiv id, so it travels as a link."""
    needed = reference.arxiv and bare_arxiv(reference.url or "") != reference.arxiv
    return [link for link in (reference.url, needed and f"https://arxiv.org/abs/{reference.arxiv}") if link]
