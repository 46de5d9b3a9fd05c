"""CSL JSON, which Zotero and Pandoc use."""

import json
import re
from collections.abc import Iterator, Mapping
from typing import Any

from memoranda.documents.bibliography.listed import Listed, addresses, kind_of, one_line
from memoranda.documents.bibliography.record import (
    OTHER_NAME,
    SHARED,
    RawReference,
    issued,
    joined_keywords,
    loose_notes,
    own_authors,
    split_keywords,
)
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
_NAMES = {
    **{name: (name,) for name in ("title", "abstract", "volume", "issue", "publisher", "edition", *SHARED)},
    "date": ("issued",),
    "venue": ("container-title", "event-title"),
    "doi": ("DOI",),
    "url": ("URL",),
    "arxiv": ("number", "arxiv"),
    "page_range": ("page",),
    "chapter": ("chapter-number",),
    "keywords": ("keyword",),
    "note": ("annote", "note"),
    "kept_note": ("note",),
}
_READ_APART = ("id", "citation-key", "type", "author", "editor")


def recognises(item: object) -> bool:
    if not isinstance(item, dict) or "text" in item or not {"title", "DOI"} & item.keys():
        return False
    return not _OWN_KEYS.isdisjoint(item) or ("id" in item and one_line(item.get("type")) in _TYPES)


def read_item(item: dict[str, Any]) -> Listed:
    record = RawReference(
        "csl", (field for name in item if name not in _READ_APART for field in _fields(name, item[name]))
    )
    reference = record.reference(
        _NAMES, one_line(item.get("type")), _authors(item.get("author")), _authors(item.get("editor"))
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
            yield Author.of(family, one_line(name.get("given")), one_line(name.get("suffix")))
        else:
            yield Author.parse(one_line(name))


def _fields(name: str, value: object) -> Iterator[tuple[str, str]]:
    """A value that isn't text is kept as JSON, under a name that says so."""
    if name == "issued":
        yield name, _date(value)
    elif name == "custom" and isinstance(value, dict):
        ours = {key for key in value if key == "arxiv" or OTHER_NAME.fullmatch(key)}
        yield from ((key, one_line(each)) for key in value if key in ours for each in _as_list(value[key]))
        if theirs := {key: value[key] for key in value if key not in ours}:
            yield "json-custom", json.dumps(theirs, ensure_ascii=False)
    elif name == "annote" and isinstance(value, str):
        yield from ((name, note) for note in value.split("\n\n"))
    elif isinstance(value, str) or any(name in names for names in _NAMES.values()):  # Crossref's are lists
        yield from (
            (name, split_keywords(one_line(each)) if name == "keyword" else one_line(each)) for each in _as_list(value)
        )
    elif value is not None:
        yield "json-" + re.sub(r"[^\w.+-]", "-", name), json.dumps(value, ensure_ascii=False)


def _as_list(value: object) -> list[object]:
    return value if isinstance(value, list) else [value]


def _date(date: object) -> str:
    match date:
        case {"date-parts": [list(parts), *_]}:
            return "-".join(filter(None, (one_line(_whole(part)) for part in parts)))
        case {"raw": text} | {"literal": text}:
            return one_line(text)
    return one_line(date)


def _whole(number: object) -> object:
    return int(number) if isinstance(number, float) and number.is_integer() else number


def _people(people: tuple[Author, ...]) -> list[dict[str, str]]:
    return [
        {"family": one.family, "given": one.forenames} | ({"suffix": one.suffix} if one.suffix else {})
        if one.forenames
        else {"literal": one.family}
        for one in people
    ]


def _item(key: str, reference: Reference) -> dict[str, Any]:
    links = addresses(reference)
    item: dict[str, Any] = {
        "id": key,
        "type": kind_of(reference),
        "title": reference.title,
        "author": _people(own_authors(reference)),
        "editor": _people(reference.editors),
        "issued": reference.year and {"date-parts": [issued(reference)]},
        "container-title": reference.venue,
        "edition": reference.edition,
        "volume": reference.volume,
        "issue": reference.issue,
        "chapter-number": reference.chapter,
        "page": reference.page_range,
        "publisher": reference.publisher,
        "DOI": reference.doi,
        "URL": next(iter(links), None),
        "abstract": reference.abstract,
        "keyword": joined_keywords(reference),
        "annote": "\n\n".join(loose_notes(reference, ["note"])),
    }
    custom: dict[str, list[str]] = {"arxiv": links[1:]} if links[1:] else {}  # CSL's place for the fields that it lacks
    for name, value in reference.other:
        source, _, own = name.partition("-")
        if name in (*SHARED, "note"):
            item[name] = value
        elif source in ("csl", "json") and not item.get(own):
            item[own] = _parsed(value) if source == "json" else {"literal": value} if own == "issued" else value
        elif name != "issued":
            custom.setdefault(name, []).append(value)
    theirs = item["custom"] if isinstance(item.get("custom"), dict) else {}
    item["custom"] = theirs | {name: values if values[1:] else values[0] for name, values in custom.items()}
    return {name: value for name, value in item.items() if value}


def _parsed(text: str) -> object:
    try:
        return json.loads(text)
    except (ValueError, RecursionError):  # a file in another format gave it
        return text
