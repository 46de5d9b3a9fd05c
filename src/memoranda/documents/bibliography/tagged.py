"""What a search exports as lines that start with a tag: PubMed's format, EndNote's .enw and Web of Science's."""

import re
from collections.abc import Container, Iterator

from memoranda.documents.bibliography.listed import Listed, one_line, tagged_author
from memoranda.documents.bibliography.record import RawReference, kind_named
from memoranda.documents.reference import Author

Fields = list[tuple[str, str]]

_PUBMED = re.compile(r"(?=.{4}[-–])([A-Z]{2,4}) *[-–] ?(.*)")
_PUBMED_NAMES = {
    "title": ("TI", "BTI", "TT"),
    "venue": ("JT", "BTI", "TA"),
    "date": ("DP",),
    "abstract": ("AB", "OAB"),
    "doi": ("DOI",),
    "volume": ("VI",),
    "issue": ("IP",),
    "page_range": ("PG",),
    "publisher": ("PB",),
    "edition": ("EN",),
    "keywords": ("OT", "MH"),
    "PMID": ("PMID",),
    "PMCID": ("PMC",),
    "ISSN": ("IS",),
    "ISBN": ("ISBN",),
    "language": ("LA",),
    "container-title-short": ("TA",),
}
_ENDNOTE = re.compile(r"%(\S)(?: (.*))?")
_ENDNOTE_NAMES = {
    "title": ("T",),
    "venue": ("J", "B"),
    "date": ("D", "8"),
    "abstract": ("X",),
    "doi": ("R", "1", "3"),
    "url": ("U",),
    "volume": ("V",),
    "issue": ("N",),
    "page_range": ("P",),
    "publisher": ("I",),
    "edition": ("7",),
    "chapter": ("&",),
    "keywords": ("K",),
    "note": ("Z", "<"),
    "serial": ("@",),
    "publisher-place": ("C",),
    "collection-title": ("S",),
    "language": ("G",),
    "title-short": ("!",),
    "genre": ("9",),
}
_WOS = re.compile(r"([A-Z][A-Z0-9])(?: (.*))?")
_WOS_NAMES = {
    "title": ("TI",),
    "venue": ("SO",),
    "date": ("PY", "EA"),
    "abstract": ("AB",),
    "doi": ("DI",),
    "volume": ("VL",),
    "issue": ("IS",),
    "page_range": ("BP", "AR"),
    "last_page": ("EP",),
    "publisher": ("PU",),
    "keywords": ("DE", "ID"),
    "ISSN": ("SN", "EI"),
    "ISBN": ("BN",),
    "PMID": ("PM",),
    "publisher-place": ("PI",),
    "collection-title": ("SE",),
    "language": ("LA",),
    "container-title-short": ("JI",),
}


def is_pubmed(head: str) -> bool:
    return re.match(r"PMID- ?\d+\s*\n[A-Z ]{4}-", head) is not None


def is_endnote(head: str) -> bool:
    return re.match(r"%[0AT] \S.*\n", head) is not None and len(re.findall(r"^%[0ATDJ] ", head[:5000], re.M)) > 2


def is_web_of_science(head: str) -> bool:
    return re.match(r"(?:FN .*\n\s*VR [\d.]+\s*)?PT [A-Z]\s*\n[A-Z]{2} ", head) is not None


def read_pubmed(text: str) -> Iterator[Listed]:
    for fields in _records(text, _PUBMED, "PMID", ()):
        tags = {tag for tag, _ in fields}
        author, editor = "FAU" if "FAU" in tags else "AU", "FED" if "FED" in tags else "ED"
        authors = [Author(name) if tag == "CN" else Author.parse(name) for tag, name in fields if tag in (author, "CN")]
        editors = [Author.parse(name) for tag, name in fields if tag == editor]
        record = RawReference(
            "pubmed", (("DOI" if value.endswith("[doi]") else tag, value) for tag, value in dict.fromkeys(fields))
        )
        record.take_all("FAU", "AU", "CN", "FED", "ED")
        kind = "article-journal" if "BTI" not in tags else "chapter" if "TI" in tags else "book"
        yield Listed(record.reference(_PUBMED_NAMES, kind, authors, editors))


def read_endnote(text: str) -> Iterator[Listed]:
    for fields in _records(text, _ENDNOTE, "0", ("A", "E", "K", "U", ">")):
        record = RawReference(
            "endnote", ((tag if tag.isalnum() or tag in "&<@!>" else f"{ord(tag):x}", value) for tag, value in fields)
        )
        kind, key, files = kind_named(record.take("0")), record.take("F"), record.take_all(">")
        authors, editors = (map(tagged_author, record.take_all(tag)) for tag in "AE")
        names = _ENDNOTE_NAMES | ({"edition": (), "chapter": ()} if kind == "article-journal" else {})  # a date, a page
        yield Listed(record.reference(names, kind, list(authors), list(editors)), key or None, tuple(files))


def read_web_of_science(text: str) -> Iterator[Listed]:
    for fields in _records(text, _WOS, "PT", ("AU", "AF", "BE", "CA", "C1", "CR")):
        if fields[0][0] == "PT":  # not the file's heading
            yield web_of_science_entry([field for field in fields if field[0] not in ("FN", "VR")])


def web_of_science_entry(fields: Fields) -> Listed:
    record = RawReference("wos", fields)
    full, short, editors, groups = (
        [name.strip() for names in record.take_all(tag) for name in names.split(";")]
        for tag in ("AF", "AU", "BE", "CA")
    )
    authors = [*(Author.parse(name) for name in full or short if name != "[Anonymous]"), *map(Author, groups)]
    kind = kind_named(" ".join(record.every("DT"))) or {"J": "article-journal", "B": "book"}.get(
        "".join(record.every("PT"))
    )
    return Listed(record.reference(_WOS_NAMES, kind, authors, map(Author.parse, editors)))


def _records(text: str, tagged: re.Pattern[str], opening: str, lists: Container[str]) -> Iterator[Fields]:
    """A line without a tag goes on with the value above or, in one of `lists`, is the next."""
    record: list[tuple[str, list[str]]] = []
    parted = False  # by an empty line, which in a record of EndNote's with no type is all that shows its end
    for line in text.replace("\xa0", " ").split("\n"):
        if found := tagged.fullmatch(line.lstrip("\ufeff").rstrip()):
            if record and (found[1] == opening or (parted and opening == "0" != record[0][0])):
                yield _joined(record)
                record = []
            record.append((found[1], [found[2] or ""]))
        elif record and record[-1][0] in lists:
            record.append((record[-1][0], [line]))
        elif record:
            record[-1][1].append(line)
        parted = not line.strip()
    if record:
        yield _joined(record)


def _joined(record: list[tuple[str, list[str]]]) -> Fields:
    return [(tag, one_line(" ".join(lines))) for tag, lines in record]
