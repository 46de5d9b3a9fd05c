"""CSL JSON, which Zotero and Pandoc use."""

import json
import re
from collections.abc import Iterator, Mapping
from typing import Any

from memoranda.documents.bibliography.listed import Listed, address_of, kind_of, one_line, stated
from memoranda.documents.reference import Author, Reference

_OWN_KEYS = {"issued", "container-title", "DOI", "citation-key", "ISBN", "accessed"}
_TYPES = {
    "article",
    "article-journal",
    "paper-conference",
    "book",
    "chapter",
    "thesis",
    "report",
    "webpage",
    "document",
}


def recognises(item: object) -> bool:
    if not isinstance(item, dict) or "text" in item or not {"title", "DOI"} & item.keys():
        return False
    return not _OWN_KEYS.isdisjoint(item) or ("id" in item and one_line(item.get("type")) in _TYPES)


def read_item(item: dict[str, Any]) -> Listed:
    def first(name: str) -> object:
        value = item.get(name)
        return value[0] if isinstance(value, list) and value else value  # Crossref's are lists

    reference = stated(
        title=first("title"),
        authors=_authors(item.get("author") or item.get("editor")),
        date=_date(item.get("issued")),
        venue=first("container-title") or item.get("event-title"),
        doi=item.get("DOI"),
        arxiv=item.get("number"),
        url=item.get("URL"),
        abstract=item.get("abstract"),
        volume=item.get("volume"),
        issue=item.get("issue"),
        page_range=item.get("page"),
        publisher=item.get("publisher"),
        type=item.get("type"),
        chapter=item.get("chapter-number"),
        edition=item.get("edition"),
    )
    key = one_line(item.get("citation-key") or item.get("id"))
    # Zotero's own ids are links or row numbers, which nobody cites by.
    return Listed(reference, None if re.fullmatch(r"https?:.*|\d*(/\w+)?", key) else key)


def write(references: Mapping[str, Reference]) -> str:
    return json.dumps([_item(*pair) for pair in references.items()], ensure_ascii=False, indent=2) + "\n"


def _authors(names: object) -> Iterator[Author]:
    for name in names if isinstance(names, list) else []:
        if isinstance(name, dict):
            parts = (name.get(part) for part in ("dropping-particle", "non-dropping-particle", "family"))
            family = " ".join(filter(None, map(one_line, parts))) or one_line(name.get("literal") or name.get("name"))
            yield Author(family, one_line(name.get("given")) or None)
        else:
            yield Author.parse(one_line(name))


def _date(issued: object) -> object:
    match issued:
        case {"date-parts": [[year, *_], *_]}:
            return str(year)
        case {"raw": text} | {"literal": text}:
            return text
    return issued


def _item(key: str, reference: Reference) -> dict[str, Any]:
    item = {
        "id": key,
        "type": kind_of(reference),
        "title": reference.title,
        "author": [
            {"family": author.family, "given": author.given} if author.given else {"literal": author.family}
            for author in reference.authors
        ],
        "issued": reference.year and {"date-parts": [[reference.year]]},
        "container-title": reference.venue,
        "volume": reference.volume,
        "issue": reference.issue,
        "page": reference.page_range,
        "publisher": reference.publisher,
        "DOI": reference.doi,
        "URL": address_of(reference),
        "abstract": reference.abstract,
    }
    return {name: value for name, value in item.items() if value}
