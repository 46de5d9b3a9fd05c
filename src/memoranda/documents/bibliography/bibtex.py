"""BibTeX and BibLaTeX."""

import re
from collections.abc import Iterator, Mapping
from functools import lru_cache

from memoranda.documents.bibliography.bibtex_syntax import RawEntry, entries
from memoranda.documents.bibliography.latex import escaped, plain
from memoranda.documents.bibliography.listed import Listed, Unreadable, kind_of, one_line
from memoranda.documents.bibliography.record import (
    MONTHS,
    OTHER_NAME,
    RawReference,
    iso_date,
    issued,
    joined_keywords,
    loose_notes,
    own_authors,
    split_keywords,
    with_other,
)
from memoranda.documents.reference import Author, Reference

_ENTRY_START = re.compile(r"^[ \t]*@[A-Za-z]+[ \t]*[{(][^\n={}]*,\s*[\w-]+\s*=", re.M)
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
_NEWER_TYPES = {"online": "webpage", "unpublished": "manuscript", "collection": "book"}  # written as @misc
_NEWER_TYPES |= {name: name for name in ("dataset", "software", "patent")}
_NAMES = {
    **{name: (name,) for name in ("title", "subtitle", "abstract", "volume", "chapter", "edition", "doi", "language")},
    "date": ("year", "date"),
    "venue": ("journal", "journaltitle", "booktitle", "howpublished"),
    "issue": ("number", "issue"),
    "page_range": ("pages",),
    "publisher": ("publisher", "school", "institution"),
    "url": ("url", "howpublished"),
    "arxiv": ("eprint", "arxivid"),
    "keywords": ("keywords", "author_keywords"),
    "note": ("annote", "annotation", "note", "comment", "review"),
    "kept_note": ("note", "comment", "review"),
    **{name: (name.lower(),) for name in ("ISBN", "ISSN", "PMID", "PMCID")},
    "publisher-place": ("address", "location"),
    "collection-title": ("series",),
    "title-short": ("shorttitle",),
    "container-title-short": ("shortjournal",),
    "genre": ("type",),
}
_VENUE_FIELD = {"article": "journal", "misc": "howpublished"}
_PUBLISHER_FIELD = {"thesis": "school", "report": "institution"}
_LINKS = re.compile(r"doi|url|eprint|arxivid")
_AS_WRITTEN = re.compile(r"file|pdf|crossref|bdsk-.*|local-url")
_SAFE_IN_LINK = str.maketrans({"{": "%7B", "}": "%7D", "\\": "%5C", " ": "%20", "^": "%5E"})
_BALANCED = re.compile(r"(?:[^{}\\]|\\[^{}]|\{(?:[^{}\\]|\\[^{}]|\{[^{}\\]*+\})*+\})*+")
_FILE_ESCAPE = re.compile(r"\{?\\([:;\\_&%#$])\}?")
_NAME_PART = re.compile(r"\b(family|given|prefix|suffix)\s*=\s*((?:[^,{}]|\{(?:[^{}]|\{[^{}]*\})*\})*)")
_PROTECTED = re.compile(r"\{[^\\]")  # a word in braces, and no accent
_INHERITED_CHARACTERS = 2000  # of a field that every entry of a volume takes from it
_PARAGRAPHS = re.compile(r"\n\s*\n")


def recognises(head: str) -> bool:
    return _ENTRY_START.search(head) is not None


def read(text: str) -> Iterator[Listed | Unreadable]:
    """A key may be given twice, and so may a field: Mendeley and Zotero write both."""
    found = list(entries(text))
    parents = {entry.key.lower(): entry for entry in found if isinstance(entry, RawEntry) and entry.key}
    for entry in found:
        yield _listed(entry, parents) if isinstance(entry, RawEntry) else entry


def write(references: Mapping[str, Reference]) -> str:
    return "\n".join(_entry(key, reference) for key, reference in references.items())


def _listed(entry: RawEntry, parents: Mapping[str, RawEntry]) -> Listed:
    fields = [
        (name if OTHER_NAME.fullmatch(name) and "-" in name else name.lower(), text) for name, text in entry.fields
    ]
    raw = dict(fields)
    if parent := parents.get(raw.get("crossref", "").lower()):
        given = {name.lower(): text for name, text in parent.fields}
        given.setdefault("booktitle", given.get("title", ""))
        inherited = ("year", "date", "booktitle", "publisher", "editor", "address", "series")
        fields += [
            (name, given[name][:_INHERITED_CHARACTERS]) for name in inherited if name in given and name not in raw
        ]
        fields, raw = [field for field in fields if field[0] != "crossref"], dict(fields)
    record = RawReference(
        "bibtex", (field for name, text in fields if name not in ("author", "editor") for field in _decoded(name, text))
    )
    for month in record.take_all("month"):
        date = iso_date(f"{raw.get('year')} {month}")
        if not (date and raw.get("date", "").startswith(date)):
            record.add("date" if date else "month", date or month)
    if raw.get("author", "").rstrip().endswith(" and others"):
        record.add("others", "author")
    kind = _TYPES.get(entry.type) or _NEWER_TYPES.get(entry.type)
    venue, publisher = _VENUE_FIELD.get(_type_for(kind), "booktitle"), _PUBLISHER_FIELD.get(kind or "", "publisher")
    linked = raw.get("howpublished", "").lstrip("{").startswith(("\\url", "http"))
    names = _NAMES | {
        "venue": tuple(name for name in (venue, *_NAMES["venue"]) if not (linked and name == "howpublished")),
        "publisher": (publisher, *_NAMES["publisher"]),
    }
    if record.every("archiveprefix") == ["arXiv"] and record.every("eprint", "arxivid"):
        record.take("archiveprefix")
    reference = record.reference(names, kind, _authors(raw.get("author", "")), _authors(raw.get("editor", "")))
    if entry.type != _type_for(kind_of(reference)):
        reference = with_other(reference, "bibtex-entrytype", entry.type)
    key = re.sub(r"[\s,]+", "", one_line(entry.key))
    return Listed(reference, key or None, tuple(_files(raw.get("file") or raw.get("pdf", ""))))


def _decoded(name: str, text: str) -> Iterator[tuple[str, str]]:
    if _AS_WRITTEN.fullmatch(name):
        yield name, text
    elif _LINKS.fullmatch(name) or (name == "howpublished" and text.startswith("http")):
        links = re.sub(r"[{}]|\\url|\\(?=[_%&#~])", "", text)  # Mendeley lists several
        yield from ((name, link) for link in re.split(r"\s(?=https?://)", links))
    elif name in _NAMES["keywords"]:
        yield name, split_keywords(plain(text))
    else:
        several = name in ("annote", "annotation") or name.startswith("ris-")
        yield from ((name, plain(one_line(part))) for part in (_PARAGRAPHS.split(text) if several else [text]))


def _authors(names: str) -> list[Author]:
    people = _outside_braces(" ".join(names.split()), " and ")
    return [_author(name) for name in people if name not in ("", "others", "et al.")]


@lru_cache(maxsize=10_000)
def _author(name: str) -> Author:
    """From "First von Last", "von Last, First" or "von Last, Jr, First"."""
    family, *others = _outside_braces(name, ",")
    if "family" in (named := dict(_NAME_PART.findall(name))):  # BibLaTeX's extended form
        parts = [f"{named.get('prefix', '')} {named['family']}", named.get("given", ""), named.get("suffix", "")]
    elif others:  # many put the suffix last
        parts = [family, *(others if Author(family, ",".join(others)).suffix else reversed(others))]
    else:
        words = list(filter(None, _outside_braces(name, r" |(?<!\\)~")))
        suffix = words.pop() if len(words) > 2 and Author("", f", {words[-1]}").suffix else ""
        particles = (
            at for at, word in enumerate(words) if not re.match(r"\{[^\\]", word) and plain(word)[:1].islower()
        )
        start = next(particles, len(words) - 1)
        parts = [" ".join(words[start:]), " ".join(words[:start]), suffix]
    family, given, *rest = (one_line(plain(part)) for part in parts)
    return Author.of(family, given, ", ".join(filter(None, rest)))


def _outside_braces(text: str, separator: str) -> list[str]:
    if "{" not in text and "\\" not in text:
        return re.split(separator, text, flags=re.I)
    parts, start, depth = [], 0, 0
    for found in re.finditer(rf"\\[\\{{}},]|[{{}}]|({separator})", text, re.I):
        depth = max(depth + {"{": 1, "}": -1}.get(found[0], 0), 0)
        if found[1] and not depth:
            parts.append(text[start : found.start()])
            start = found.end()
    return [*parts, text[start:]]


def _files(field: str) -> Iterator[str]:
    """Zotero, Mendeley and JabRef write `description:path:type`, joined by semicolons. Others write bare paths."""
    field = field.replace("$\\backslash$", "\\")  # Mendeley's
    for link in filter(None, map(str.strip, re.split(r"(?<!\\);", field))):
        parts = re.split(r"(?<!\\):(?![\\/](?<=\b[A-Za-z]:.)|//)", link)
        path = parts[1] if len(parts) >= 3 else parts[-1]
        if "{\\" in path:  # Mendeley writes accents in paths as LaTeX
            path = re.sub(r"\{\\(?:[^{}]|\{[^{}]*\})*\}", lambda accent: plain(accent[0]), path)
        if path:
            yield _FILE_ESCAPE.sub(r"\1", path)


def _type_for(kind: str | None) -> str:
    return next((name for name, known in _TYPES.items() if known == kind), "misc")


def _entry(key: str, reference: Reference) -> str:
    other: dict[str, list[str]] = {}
    for name, value in reference.other:
        other.setdefault(name, []).append(value)
    entry_type, (stated, *_) = _type_for(kind_of(reference)), other.pop("bibtex-entrytype", [""])
    if stated.isalpha() and (_TYPES.get(stated) or _NEWER_TYPES.get(stated)) == reference.type:  # it wasn't corrected
        entry_type = stated
    date = issued(reference)
    other.pop("issued", None)
    venue = _VENUE_FIELD.get(_type_for(_TYPES.get(entry_type)), "booktitle")
    fields = {
        "title": reference.title and f"{{{_escaped(reference.title)}}}",  # the braces keep its capitals
        "author": " and ".join(
            [*map(_name, own_authors(reference)), *["others"] * bool(other.pop("bibtex-others", None))]
        ),
        "editor": " and ".join(map(_name, reference.editors)),
        "year": reference.year,
        "month": MONTHS[date[1] - 1] if len(date) > 1 else None,
        "date": "-".join(f"{part:02}" for part in date) if len(date) == 3 else None,
        venue: _escaped(reference.venue),
        "edition": _escaped(reference.edition),
        "volume": _escaped(reference.volume),
        "number": _escaped(reference.issue),
        "chapter": _escaped(reference.chapter),
        "pages": _escaped(reference.page_range).replace("-", "--"),
        _PUBLISHER_FIELD.get(_TYPES.get(entry_type, ""), "publisher"): _escaped(reference.publisher),
        "doi": _link(reference.doi),
        "eprint": _link(reference.arxiv),
        "archiveprefix": reference.arxiv and "arXiv",
        "url": _link(reference.url),
        "abstract": _escaped(reference.abstract),
        "keywords": _escaped(joined_keywords(reference)),
        "annote": "\n\n".join(map(_escaped, loose_notes(reference, ("note", "bibtex-comment", "bibtex-review")))),
    }
    for name, values in other.items():
        own = re.sub(
            r"[^\w.+-]", "-", "note" if name == "note" else _NAMES.get(name, [name.removeprefix("bibtex-")])[0]
        )
        if own == "url" and fields[own]:
            fields[own] = " ".join([str(fields[own]), *map(_link, "; ".join(values).split("; "))])
        fields[own] = fields.get(own) or "\n\n".join(_encoded(own, value) for value in values)
    lines = (
        f"  {name} = {value if name == 'month' and value in MONTHS else f'{{{value}}}'},\n"
        for name, value in fields.items()
        if value
    )
    safe_key = re.sub(r"""[\s,{}()"'#%=\\~@]""", "-", one_line(key))
    return f"@{entry_type}{{{safe_key},\n{''.join(lines)}}}\n"


def _encoded(name: str, value: str) -> str:
    if _AS_WRITTEN.fullmatch(name) and _BALANCED.fullmatch(value):
        return one_line(value)
    return _link(value) if _LINKS.fullmatch(name) and " " not in value else _escaped(value)


def _name(author: Author) -> str:
    def part(text: str, whole: bool = False) -> str:
        return f"{{{_escaped(text)}}}" if whole or re.search(r"(?i),|\band\b", text) else _escaped(text)

    if not author.given:
        return part(author.family, " " in author.family)
    return ", ".join(map(part, filter(None, [author.family, author.suffix, author.forenames])))


def _link(text: str | None) -> str:
    return one_line(text).translate(_SAFE_IN_LINK)


def _escaped(text: str | None) -> str:
    return escaped(one_line(text))
