"""The entries of a reference file. Its content tells its format, as files are often misnamed."""

from collections.abc import Callable, Iterator, Sequence
from itertools import chain, islice

from memoranda.documents.bibliography import bibtex, ris, spreadsheet, tagged
from memoranda.documents.bibliography.listed import Listed, Unreadable

Reader = Callable[[str], Iterator[Listed | Unreadable]]

_BY_SUFFIX: dict[str, Reader] = {
    **dict.fromkeys((".bib", ".bibtex"), bibtex.read),
    ".ris": ris.read,
    **dict.fromkeys((".nbib", ".medline"), tagged.read_pubmed),
    ".enw": tagged.read_endnote,
    ".ciw": tagged.read_web_of_science,
}
SUFFIXES = tuple(_BY_SUFFIX)
WORKBOOKS = (".xlsx", ".xlsm", ".xls")


def reader_for(head: str, suffix: str) -> Reader | None:
    """A note may quote an entry, so a file with a note's suffix is never a reference file."""
    if suffix not in (*SUFFIXES, *WORKBOOKS, "", ".txt", ".csv", ".tsv"):
        return None
    head = head.lstrip().replace("\xa0", " ")  # as in text that was copied from a page
    if tagged.is_pubmed(head):
        return tagged.read_pubmed
    if tagged.is_endnote(head):
        return tagged.read_endnote
    if tagged.is_web_of_science(head):
        return tagged.read_web_of_science
    if ris.recognises(head):
        return ris.read
    # Scopus puts its name and the day above its BibTeX.
    if (suffix in SUFFIXES or head.startswith(("@", "%", "Scopus\n"))) and bibtex.recognises(head):
        return bibtex.read
    if spreadsheet.text_rows(head):
        return lambda text: spreadsheet.read(spreadsheet.text_rows(text.lstrip()) or ())
    return _BY_SUFFIX.get(suffix)


def read_workbook(data: bytes) -> tuple[list[Listed], bool]:
    """The entries of the sheets that list references, and whether any other sheet holds something."""
    from memoranda.documents.office.excel import sheets

    entries: list[Listed] = []
    has_tables = False
    for _, sparse in sheets(data):
        rows: Iterator[Sequence[str]] = (
            [row.get(at, "") for at in range(min(max(row) + 1, 500))] for row in sparse if row
        )
        first = list(islice(rows, spreadsheet.ROWS_ABOVE_HEADER))
        if spreadsheet.lists_references(first):
            entries += spreadsheet.read(chain(first, rows))
        else:
            has_tables = has_tables or bool(first)
    return entries, has_tables
