"""A search or a library that was exported as a table: by Zotero, PubMed, Scopus, Web of Science and the like."""

import csv
import io
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import Literal

from memoranda.documents.bibliography.listed import Listed, one_line
from memoranda.documents.bibliography.record import RawReference, kind_named
from memoranda.documents.bibliography.tagged import web_of_science_entry
from memoranda.documents.reference import Author

_COLUMNS = {
    "title": "title, article title, document title, item title, primary title",
    "authors": "author full names, authors, author, author names, author(s), author/s, creators",
    "editors": "editor, editors, book editors",
    "venue": "source title, publication title, journal/book, journal, journal title, journal name, pubtitle, "
    "publication, venue, source",
    "date": "publication year, year, pubyear, published year, publication date, date, pubdate, date published",
    "doi": "doi, item doi, digitalobjectidentifier, doi link",
    "url": "url, link, articleurl, documenturl, pdf link",
    "abstract": "abstract, abstract note",
    "volume": "volume, journal volume",
    "issue": "issue, journal issue, issue number, number",
    "page_range": "pages, page start, start page, startpage, first page, pagination, art. no., article number",
    "last_page": "page end, end page, endpage, last page",
    "publisher": "publisher",
    "edition": "edition",
    "keywords": "author keywords, keywords, manual tags, tags, index keywords, keywords plus, automatic tags, "
    "mesh terms",
    "note": "notes, note, research notes, comment, comments",
    "kind": "item type, document type, content type, reference type, publication type, type",
    "files": "file attachments",
    "ISSN": "issn, issns, eissn",
    "ISBN": "isbn, isbns",
    "PMID": "pmid, pubmed id, medline pmid",
    "PMCID": "pmcid",
    "publisher-place": "place, publisher city",
    "collection-title": "series, book series title",
    "language": "language, language of original document",
    "title-short": "short title",
    "container-title-short": "journal abbreviation, abbreviated source title, journal iso abbreviation",
}
_NAMES = {field: tuple(names.split(", ")) for field, names in _COLUMNS.items()}
_KNOWN = {name for names in _NAMES.values() for name in names} | {"", "key", "id", "citation key"}
# Nobody gives a table of their own these headings.
_OF_EXPORTS = {
    *("eid", "author(s) id", "source title", "abstract note", "publication title", "journal/book", "nihms id"),
    *("ut (unique wos id)", "document identifier", "item doi", "lens id", "gsrank", "storeid", "covidence #"),
    *("central id", "embase accession id", "author names", "pubmed_id"),
}
ROWS_ABOVE_HEADER = 10
_INITIALS = re.compile(r"(?:[^\W\d_]\.[ -]?)+|[A-Z]{1,3}")
_ORGANISATION = re.compile(r"\b(?:Group|Consortium|Collaborat\w+|Investigators|Network|Committee|Organi[sz]ation)\b")
_STRAY_QUOTE = re.compile(r'\t"(?!(?:[^"]|"")*+"(?:\t|\n|$))')
_CITED_AS = re.compile(r";(\w+)(?:\(([^()]+)\))?:([\w-]+)\.")  # in PubMed's "Nature. 2022 Mar;603(7903):852-857."


def text_rows(text: str) -> Iterator[list[str]] | None:
    """The rows of CSV or tabbed text, if it is a list of references."""
    # Web of Science quotes nothing, so a title may start with a quotation mark. Excel, saving it again, does quote.
    unquoted = text.startswith("PT\t") and _STRAY_QUOTE.search(text)
    quoting: Literal[0, 3] = csv.QUOTE_NONE if unquoted else csv.QUOTE_MINIMAL
    for delimiter in ",\t;":
        try:
            if lists_references(csv.reader(io.StringIO(text[:50_000]), delimiter=delimiter, skipinitialspace=True)):
                csv.field_size_limit(max(csv.field_size_limit(), len(text)))  # a paper can have thousands of authors
                return csv.reader(io.StringIO(text), delimiter=delimiter, quoting=quoting, skipinitialspace=True)
        except csv.Error:
            continue
    return None


def lists_references(rows: Iterable[Sequence[str]]) -> bool:
    return any(_is_header(_headings(row)) for row in islice(rows, ROWS_ABOVE_HEADER))


def read(rows: Iterable[Sequence[str]]) -> Iterator[Listed]:
    header: list[str] = []
    for row in rows:
        if not header:
            header = _headings(row) if _is_header(_headings(row)) else []
        elif any(map(str.strip, row)) and _headings(row[:3]) != header[:3]:  # exports get pasted under each other
            fields = list(zip(header, row, strict=False))
            yield (
                web_of_science_entry([(tag.upper(), text) for tag, text in fields])
                if "ti" in header
                else _listed(fields)
            )


def _headings(row: Sequence[str]) -> list[str]:
    return [one_line(cell[:100]).strip('\ufeff"').lower() for cell in row]


def _is_header(row: list[str]) -> bool:
    """A table of the user's own may list papers too. It stays a table, or its other columns could not be searched."""

    def has(*fields: str) -> bool:
        return any(name in row for field in fields for name in _NAMES[field] if name != "source")

    if {"pt", "au", "ti", "so"} <= {*row}:
        return True
    if not (has("title") and has("authors") and has("date", "doi")):
        return False
    return not _OF_EXPORTS.isdisjoint(row) or (has("doi", "venue") and _KNOWN.issuperset(row))


def _listed(fields: list[tuple[str, str]]) -> Listed:
    record = RawReference("sheet", fields)
    if cited := _CITED_AS.search("".join(record.every("citation"))):
        for name, value in zip(("volume", "issue", "pages"), cited.groups(), strict=True):
            if value:
                record.add(name, value)
    authors, editors = (next(iter(record.take_all(*_NAMES[field])), "") for field in ("authors", "editors"))
    kind = next(filter(None, map(kind_named, record.every(*_NAMES["kind"]))), None)
    key, files = record.take("citation key"), record.take(*_NAMES["files"])
    reference = record.reference(_NAMES, kind, _people(authors), _people(editors))
    return Listed(reference, key or None, tuple(filter(None, map(str.strip, files.split(";")))))


def _people(text: str) -> Iterator[Author]:
    """From "Lee, Ann; Wu, Bo", "Lee A, Wu B.", "Lee, A., Wu, B." or "Ann Lee and Bo Wu"."""
    if text.startswith("[No author"):
        return
    ends_list = "." not in text[:-1]  # the one full stop, as PubMed has it
    groups = re.sub(r" \(\d+\)|,? et al\.?$", "", text).split(";")
    for group in groups if len(groups) > 1 else re.split(r",? (?:and|&) ", groups[0]):
        parts = [part.strip() for part in group.split(",") if part.strip()]
        names: list[str] = []
        for part in parts:
            if names and (_INITIALS.fullmatch(part) or part.rstrip(".") in ("Jr", "Sr")):
                names[-1] += f", {part}"
            else:
                names.append(part)
        if len(parts) == len(names) == 2 and not _is_whole(parts[0], alone=len(groups) == 1 and " " in parts[1]):
            names = [group]
        for name in names:
            name = name.removesuffix(".") if ends_list and " " in name and "," not in name else name
            yield Author(name) if _ORGANISATION.search(name) else Author.parse(name)


def _is_whole(name: str, alone: bool) -> bool:
    """Whether it is more than a family name."""
    words = name.split()
    return len(words) > 1 and (alone or bool(_INITIALS.fullmatch(words[0]) or _INITIALS.fullmatch(words[-1])))
