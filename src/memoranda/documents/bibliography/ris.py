"""RIS."""

import re
from collections.abc import Iterator, Mapping
from typing import Any

from memoranda.documents.bibliography.listed import Listed, Unreadable, address_of, kind_of, one_line, stated
from memoranda.documents.reference import Author, Reference

_FIRST_TAG = re.compile(rb"^TY  ?- [A-Z]{3,7}\s*$", re.M)
_TAG = re.compile(r"([A-Z][A-Z0-9])\s\s?[-–](?:\s(.*))?")
_UNTAGGED = re.compile(r"\n(?![\ufeff \t]{0,9}[A-Z][A-Z0-9]\s\s?[-–](?:\s|$))")  # a long value goes on
# The first type that is listed for a CSL type is the one written.
_TYPES = {
    "JOUR": "article-journal",
    "EJOUR": "article-journal",
    "CPAPER": "paper-conference",
    "CONF": "paper-conference",
    "BOOK": "book",
    "CHAP": "chapter",
    "THES": "thesis",
    "RPRT": "report",
    "ELEC": "webpage",
}


def recognises(head: bytes) -> bool:
    return _FIRST_TAG.search(head[:2000].replace(b"\r", b"\n")) is not None


def read(text: str) -> Iterator[Listed | Unreadable]:
    tags: dict[str, list[str]] = {}
    for line in _UNTAGGED.sub(" ", text).split("\n"):
        if match := _TAG.fullmatch(line.strip("\ufeff \t")):
            if match[1] in ("TY", "ER") and tags:  # an entry may lack its end
                yield _listed(tags)
                tags = {}
            if match[1] != "ER":
                tags.setdefault(match[1], []).append(match[2] or "")
    if tags:
        yield _listed(tags)


def write(references: Mapping[str, Reference]) -> str:
    return "\n".join(_entry(key, reference) for key, reference in references.items())


def _listed(tags: dict[str, list[str]]) -> Listed:
    def every(*names: str) -> list[str]:
        return [value.strip() for name in names for value in tags.get(name, []) if value.strip()]

    def first(*names: str) -> str:
        return next(iter(every(*names)), "")

    reference = stated(
        title=first("TI", "T1", "CT", "BT"),
        authors=map(_author, every("AU", "A1") or every("A2", "ED")),
        date=first("PY", "Y1", "DA"),
        venue=first("T2", "JF", "JO", "C3", "JA", "J2"),
        doi=first("DO"),
        url=first("UR"),
        abstract=first("AB", "N2"),
        volume=first("VL"),
        issue=first("IS"),
        page_range="-".join(filter(None, [first("SP"), first("EP")])),
        publisher=first("PB"),
        type=_TYPES.get(first("TY")),
        chapter=first("SE") if first("TY") == "CHAP" else "",
        edition=first("ET") if first("TY") not in ("JOUR", "EJOUR") else "",  # there, EndNote puts a date in it
    )
    return Listed(reference, one_line(first("ID")) or None, tuple(every("L1", "L4")))


def _author(name: str) -> Author:
    """A name with no comma is an organisation's, unless it has initials."""
    name = one_line(name)
    return Author.parse(name) if re.search(r",|\b[A-Z]\.|\s[A-Z]{1,2}$", name) else Author(name)


def _entry(key: str, reference: Reference) -> str:
    kind = kind_of(reference)
    start, _, end = (reference.page_range or "").partition("-")
    tags: list[tuple[str, Any]] = [
        ("TY", next((name for name, known in _TYPES.items() if known == kind), "GEN")),
        ("ID", key),
        ("TI", reference.title),
        *(("AU", ", ".join(filter(None, [author.family, author.given]))) for author in reference.authors),
        ("PY", reference.year),
        ("T2", reference.venue),
        ("VL", reference.volume),
        ("IS", reference.issue),
        ("SP", start),
        ("EP", end),
        ("PB", reference.publisher),
        ("DO", reference.doi),
        ("UR", address_of(reference)),
        ("AB", reference.abstract),
    ]
    return "".join(f"{tag}  - {one_line(value)}\n" for tag, value in tags if value) + "ER  - \n"
