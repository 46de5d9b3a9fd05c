"""BibTeX and BibLaTeX."""

import logging
import re
from collections.abc import Iterator, Mapping
from functools import cache
from typing import Any

from memoranda.documents.bibliography.listed import Listed, Unreadable, kind_of, one_line, stated
from memoranda.documents.reference import Author, Reference

_ENTRY_START = re.compile(rb"^[ \t]*@[A-Za-z]+[ \t]*[{(]\s*[^\s,={}]*\s*,\s*[\w-]+\s*=", re.M)
# The first type that is listed for a CSL type is the one written.
_TYPES = {
    "article": "article-journal",
    "inproceedings": "paper-conference",
    "conference": "paper-conference",
    "book": "book",
    "proceedings": "book",
    "incollection": "chapter",
    "inbook": "chapter",
    "phdthesis": "thesis",
    "mastersthesis": "thesis",
    "thesis": "thesis",
    "techreport": "report",
    "report": "report",
}
_PUBLISHER_FIELD = {"phdthesis": "school", "techreport": "institution"}
_ESCAPES = str.maketrans(
    {letter: f"\\{letter}" for letter in "$&%#_"}
    # BibTeX counts even an escaped brace, so a lone one would swallow the rest of the file.
    | {"{": r"\textbraceleft{}", "}": r"\textbraceright{}"}
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
)
_VERBATIM = str.maketrans({"{": "%7B", "}": "%7D", "\\": "%5C", " ": "%20"})
_SYMBOLS = {"textbraceleft": "{", "textbraceright": "}", "textasciicircum": "^", "LaTeX": "LaTeX", "TeX": "TeX"}
_MARKED_UP = re.compile(r"[\\$~`]|--|''")
_FILE_ESCAPE = re.compile(r"\{?\\([:;\\_&%#$])\}?")

for _library in ("bibtexparser", "pylatexenc"):  # they log what `read` reports
    logging.getLogger(_library).setLevel(logging.CRITICAL)


def recognises(head: bytes) -> bool:
    return _ENTRY_START.search(head) is not None


def read(text: str) -> Iterator[Listed | Unreadable]:
    from bibtexparser.entrypoint import parse_string
    from bibtexparser.middlewares import RemoveEnclosingMiddleware
    from bibtexparser.model import Entry, ParsingFailedBlock

    library = parse_string(text)
    parents = {entry.key: _fields(entry) for entry in library.entries}
    for block in library.blocks:
        where = f"line {(block.start_line or 0) + 1}"
        if isinstance(block, ParsingFailedBlock):
            # A key or a field that is given twice harms nothing: Mendeley writes both.
            if not isinstance(block.ignore_error_block, Entry):
                if block.ignore_error_block is None:
                    yield Unreadable(where, f"{one_line(block.raw)[:40]!r} is not valid BibTeX; check its braces")
                continue
            block = RemoveEnclosingMiddleware().transform_entry(block.ignore_error_block, library)
        if isinstance(block, Entry):
            fields = _fields(block)
            parent = parents.get(fields.get("crossref", ""), {})
            inherited = {name: parent[name] for name in ("year", "date", "booktitle", "publisher") if name in parent}
            yield _listed(block.key, block.entry_type, {"booktitle": parent.get("title", "")} | inherited | fields)


def write(references: Mapping[str, Reference]) -> str:
    return "\n".join(_entry(key, reference) for key, reference in references.items())


def _fields(entry: Any) -> dict[str, str]:
    return {field.key.lower(): str(field.value) for field in entry.fields}


def _listed(key: str, entry_type: str, fields: dict[str, str]) -> Listed:
    def first(*names: str) -> str:
        return _plain(next(filter(None, map(fields.get, names)), ""))

    def verbatim(*names: str) -> str:
        return re.sub(r"[{}]|\\url|\\(?=[_%&#~])", "", next(filter(None, map(fields.get, names)), ""))

    reference = stated(
        title=": ".join(filter(None, [first("title"), first("subtitle")])),
        authors=_authors(fields.get("author") or fields.get("editor", "")),
        date=first("year", "date"),
        venue=first("journal", "journaltitle", "booktitle"),
        doi=verbatim("doi"),
        arxiv=verbatim("arxivid", "eprint"),
        url=verbatim("url", "howpublished"),
        abstract=first("abstract"),
        volume=first("volume"),
        issue=first("number", "issue"),
        page_range=first("pages"),
        publisher=first("publisher", "school", "institution"),
        type=_TYPES.get(entry_type.lower()),
        chapter=first("chapter"),
        edition=first("edition"),
    )
    return Listed(reference, one_line(key) or None, tuple(_files(fields.get("file") or fields.get("pdf", ""))))


def _authors(names: str) -> Iterator[Author]:
    from bibtexparser.middlewares.names import parse_single_name_into_parts, split_multiple_persons_names

    for name in split_multiple_persons_names(" ".join(names.split())):
        if name not in ("others", "et al."):
            parts = parse_single_name_into_parts(name, strict=False)
            yield Author(_plain(" ".join(parts.von + parts.last)), _plain(" ".join(parts.first)) or None)


def _files(field: str) -> Iterator[str]:
    """Zotero, Mendeley and JabRef write `description:path:type`, joined by semicolons. Others write bare paths."""
    field = field.replace("$\\backslash$", "\\")  # Mendeley's
    for link in filter(None, map(str.strip, re.split(r"(?<!\\);", field))):
        parts = re.split(r"(?<!\\):(?![\\/](?<=\b[A-Za-z]:.)|//)", link)
        path = parts[1] if len(parts) >= 3 else parts[-1]
        if "{\\" in path:  # Mendeley writes accents in paths as LaTeX
            path = re.sub(r"\{\\(?:[^{}]|\{[^{}]*\})*\}", lambda accent: _plain(accent[0]), path)
        if path:
            yield _FILE_ESCAPE.sub(r"\1", path)


def _plain(latex: str) -> str:
    if not _MARKED_UP.search(latex):
        return one_line(latex.replace("{", "").replace("}", ""))
    # Reference managers leave these unescaped, and LaTeX would drop what follows them.
    escaped = re.sub(r"(?<!\\)([%&#])", r"\\\1", latex)
    try:
        text = _decoder().latex_to_text(escaped)
    except (IndexError, TypeError, ValueError, AttributeError, KeyError, RecursionError):  # a macro lacks its argument
        text = re.sub(r"\\[A-Za-z]+|[{}]", "", latex)
    return one_line(text)


@cache
def _decoder() -> Any:
    from pylatexenc.latex2text import LatexNodes2Text, MacroTextSpec, get_default_latex_context_db

    context = get_default_latex_context_db()
    context.add_context_category("symbols", [MacroTextSpec(*symbol) for symbol in _SYMBOLS.items()], prepend=True)
    return LatexNodes2Text(context)


def _entry(key: str, reference: Reference) -> str:
    kind = kind_of(reference)
    entry_type = next((name for name, known in _TYPES.items() if known == kind), "misc")
    venue = "journal" if entry_type == "article" else "howpublished" if entry_type == "misc" else "booktitle"
    fields = {
        "title": reference.title and f"{{{_escaped(reference.title)}}}",  # the braces keep its capitals
        "author": " and ".join(map(_name, reference.authors)),
        "year": reference.year,
        venue: _escaped(reference.venue),
        "volume": _escaped(reference.volume),
        "number": _escaped(reference.issue),
        "pages": _escaped(reference.page_range).replace("-", "--"),
        _PUBLISHER_FIELD.get(entry_type, "publisher"): _escaped(reference.publisher),
        "doi": one_line(reference.doi).translate(_VERBATIM),
        "eprint": one_line(reference.arxiv).translate(_VERBATIM),
        "archiveprefix": reference.arxiv and "arXiv",
        "url": one_line(reference.url).translate(_VERBATIM),
    }
    lines = "".join(f"  {name} = {{{value}}},\n" for name, value in fields.items() if value)
    safe_key = re.sub(r"""[\s,{}()"'#%=\\~@]""", "-", one_line(key))
    return f"@{entry_type}{{{safe_key},\n{lines}}}\n"


def _name(author: Author) -> str:
    def part(text: str, whole: bool = False) -> str:
        return f"{{{_escaped(text)}}}" if whole or re.search(r"(?i),|\band\b", text) else _escaped(text)

    return f"{part(author.family)}, {part(author.given)}" if author.given else part(author.family, " " in author.family)


def _escaped(text: str | None) -> str:
    return one_line(text).translate(_ESCAPES)
