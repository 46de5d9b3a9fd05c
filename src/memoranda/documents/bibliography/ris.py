"""RIS."""

import re
from collections.abc import Iterator, Mapping

from memoranda.documents.bibliography.listed import Listed, addresses, kind_of, one_line, tagged_author
from memoranda.documents.bibliography.record import OTHER_NAME, RawReference, issued, own_authors, with_other
from memoranda.documents.reference import Author, Reference

_FIRST_TAG = re.compile(r"^TY  ?- [A-Za-z]{3,7}\s*$", re.M)
_TAG = re.compile(r"[\ufeff \t]{0,9}([A-Z][A-Z0-9])\s\s?[-–](?:\s(.*))?")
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
    "DATA": "dataset",
    "COMP": "software",
    "PAT": "patent",
    "UNPB": "manuscript",
}
_NAMES = {
    "title": ("TI", "T1", "CT", "BT"),
    "date": ("PY", "Y1", "DA"),
    "venue": ("T2", "JF", "JO", "BT", "C3", "JA", "J2"),
    "doi": ("DO", "DI", "L3", "M3"),
    "url": ("UR",),
    "arxiv": ("UR",),
    "abstract": ("AB", "N2"),
    "volume": ("VL",),
    "issue": ("IS",),
    "page_range": ("SP",),
    "last_page": ("EP",),
    "publisher": ("PB",),
    "chapter": ("SE",),
    "edition": ("ET",),
    "keywords": ("KW",),
    "note": ("N1", "RN"),
    "serial": ("SN",),
    "ISBN": ("SN",),
    "ISSN": ("SN",),
    "publisher-place": ("CY",),
    "collection-title": ("T3",),
    "language": ("LA",),
    "title-short": ("ST",),
    "container-title-short": ("J2",),
    "genre": ("M3",),
}
_LISTS = ("AU", "A1", "A2", "ED", "KW", "UR", "L1")  # EndNote gives each further value a line without the tag
_SPARE = "U5"  # a tag that is left to the user. It carries the fields that RIS lacks, as "name = value"


def recognises(head: str) -> bool:
    return _FIRST_TAG.search(head[:2000]) is not None


def read(text: str) -> Iterator[Listed]:
    tags: list[tuple[str, list[str]]] = []
    for line in text.split("\n"):
        if match := _TAG.fullmatch(line.rstrip()):
            if match[1] in ("TY", "ER") and tags:  # an entry may lack its end
                yield _listed(tags)
                tags = []
            if match[1] != "ER":
                tags.append((match[1], [match[2] or ""]))
        elif tags and tags[-1][0] in _LISTS and not line.startswith((" ", "\t")):
            tags.append((tags[-1][0], [line]))
        elif tags:  # a long value goes on
            tags[-1][1].append(line)
    if tags:
        yield _listed(tags)


def write(references: Mapping[str, Reference]) -> str:
    return "\n".join(_entry(key, reference) for key, reference in references.items())


def _listed(tags: list[tuple[str, list[str]]]) -> Listed:
    record = RawReference("ris", (_field(tag, " ".join(lines)) for tag, lines in tags))
    stated, key, files = record.take("TY").upper(), record.take("ID"), record.every("L1", "L4")
    names = _NAMES | (
        {"edition": (), "chapter": ()} if stated in ("JOUR", "EJOUR") else {}
    )  # EndNote's dates and pages
    authors = record.take_all("AU", "A1")
    # In a book, Zotero and EndNote have the editors of its series in A2, and its own in A3.
    editors = record.take_all("ED") + (record.take_all("A3") if stated == "BOOK" else []) or record.take_all("A2")
    reference = record.reference(names, _TYPES.get(stated), map(tagged_author, authors), map(tagged_author, editors))
    if stated and stated != _type_for(kind_of(reference)):
        reference = with_other(reference, "ris-TY", stated)
    return Listed(reference, key or None, tuple(files))


def _field(tag: str, value: str) -> tuple[str, str]:
    name, _, carried = value.partition(" = ")
    return (name, carried) if tag == _SPARE and OTHER_NAME.fullmatch(name) else (tag, value)


def _type_for(kind: str) -> str:
    return next((name for name, known in _TYPES.items() if known == kind), "GEN")


def _name(author: Author) -> str:
    """A comma at the end keeps an organisation's name whole."""
    name = ", ".join(filter(None, [author.family, author.given]))
    return name if author.given or tagged_author(name) == author else f"{name},"


def _entry(key: str, reference: Reference) -> str:
    start, _, end = (reference.page_range or "").partition("-")
    stated, date = dict(reference.other).get("ris-TY"), issued(reference)
    kind = stated if stated and _TYPES.get(stated) == reference.type else _type_for(kind_of(reference))
    tags: list[tuple[str, object]] = [
        ("TY", kind),
        ("ID", key),
        ("TI", reference.title),
        *(("AU", _name(author)) for author in own_authors(reference)),
        *(("ED" if kind == "BOOK" else "A2", _name(editor)) for editor in reference.editors),
        ("PY", reference.year),
        ("DA", "/".join(f"{part:02}" for part in date) if len(date) > 1 else ""),
        ("T2", reference.venue),
        ("ET", reference.edition),
        ("VL", reference.volume),
        ("IS", reference.issue),
        ("SE", reference.chapter),
        ("SP", start),
        ("EP", end),
        ("PB", reference.publisher),
        ("DO", reference.doi),
        *(("UR", address) for address in addresses(reference)),
        ("AB", reference.abstract),
        *(("KW", keyword) for keyword in reference.keywords),
        *(("N1", note) for note in reference.notes),
    ]
    for name, value in reference.other:
        if re.fullmatch("ris-(?!TY|ER)[A-Z][A-Z0-9]", name):
            tags.append((name[-2:], value))
        elif name in _NAMES and name != "note":
            tags.append((_NAMES[name][0], value))
        elif name not in ("issued", "ris-TY") and value not in reference.notes:
            tags.append(("N1", value) if name == "note" else (_SPARE, f"{name} = {value}"))
    return "".join(f"{tag}  - {one_line(value)}\n" for tag, value in tags if value) + "ER  - \n"
