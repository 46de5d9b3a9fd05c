"""An entry's fields, by whatever names its format has, made into a reference. No field is lost on the way."""

import re
from collections.abc import Callable, Container, Iterable, Iterator, Mapping
from dataclasses import replace

from memoranda.documents.bibliography.listed import doi_in, one_line, stated, without_markup, year_in
from memoranda.documents.reference import Author, Reference, bare_arxiv, bare_doi

Names = Mapping[str, tuple[str, ...]]  # for each field, a format's names for it, the likeliest first

# In `Reference.other`, these go by their CSL names, as most formats have them. So do "issued", a date with its month,
# and "note". Any other field has its format's name before its own, such as "ris-C1".
SHARED = (
    *("ISBN", "ISSN", "PMID", "PMCID", "publisher-place", "collection-title"),
    *("language", "title-short", "container-title-short", "genre"),
)
OTHER_NAME = re.compile(rf"(?:bibtex|ris|csl|json|pubmed|endnote|wos|sheet|zotero)-[\w.+-]+|{'|'.join(SHARED)}")
MONTHS = tuple("jan feb mar apr may jun jul aug sep oct nov dec".split())  # noqa: SIM905

_PLAIN = ("title", "venue", "abstract", "volume", "issue", "publisher", "chapter", "edition")
_DATE = re.compile(r"(\d{4})[-/ ]+(\d\d?|[A-Za-z]{3})[a-z.]*(?:[-/ ]+(\d\d?))?/*")
_KINDS = {
    "chapter": "chapter|book ?section",
    "paper-conference": "conference|proceedings",
    "article-newspaper": "newspaper",
    "article-journal": "article|journal|review|letter|editorial",
    "book": "book",
    "thesis": "thesis|dissertation",
    "report": "report",
    "webpage": "web ?page",
    "dataset": "dataset",
    "article": "preprint",
}
_ISSN = re.compile(r"\d{4}-?\d{3}[\dXx](?![\d-])")
# Databases and managers put these where a reader's notes go.
_NOT_THE_READERS = re.compile(
    r"(?:accession number|export date|cited by|times cited|cited references?|correspondence address|funding \w+|"
    r"conference (?:name|code)|coden|publisher|place|doi|is[bs]n|pmc?id|arxiv|_eprint|citation key|"
    r"tex\.\w+|last updated|chemicals/cas|original-date)"
    r"(?: \([^()]*\))? ?:\s*\S|"
    r"cited by \d|\d+ pp?\.?$|https?://\S+$|10\.\d{4,9}/\S+$",
    re.I,
)


class RawReference:
    """What isn't taken from it becomes the reference's `other` fields."""

    def __init__(self, source: str, fields: Iterable[tuple[str, str]]) -> None:
        self._source = source
        self._values: dict[str, list[str]] = {}
        for name, value in fields:
            if text := one_line(value):
                self._values.setdefault(name, []).append(text)

    def every(self, *names: str) -> list[str]:
        return [value for name in names for value in self._values.get(name, ())]

    def take_all(self, *names: str) -> list[str]:
        return [value for name in names for value in self._values.pop(name, ())]

    def take(self, *names: str) -> str:
        return next((self._values[name].pop(0) for name in names if self._values.get(name)), "")

    def add(self, name: str, value: str) -> None:
        self._values.setdefault(name, []).append(value)

    def reference(
        self, names: Names, kind: str | None, authors: Iterable[Author], editors: Iterable[Author] = ()
    ) -> Reference:
        def called(field: str) -> tuple[str, ...]:
            return names.get(field, ())

        written = {field: self.take(*called(field)) for field in _PLAIN}
        written["title"] = ": ".join(filter(None, [written["title"], self.take(*called("subtitle"))]))
        pages = "-".join(filter(None, [self.take(*called("page_range")), self.take(*called("last_page"))]))
        year, other = self._date(called("date"))
        notes = self._notes(called("note"), called("kept_note"), other)
        reference = stated(**written, **self._links(names), authors=authors, page_range=pages, date=year, type=kind)
        editors = tuple(editor for editor in editors if editor.family)
        keywords = (word.strip(" *") for words in self.take_all(*called("keywords")) for word in words.split(";"))
        for number in self.take_all(*called("serial")):
            other.append(("ISSN" if _ISSN.match(number) else "ISBN", number))
        other += [(field, value) for field in SHARED for value in self.take_all(*called(field))]
        return replace(
            reference,
            authors=reference.authors or editors,  # a book is cited by them
            editors=editors,
            keywords=tuple(dict.fromkeys(filter(None, keywords))),
            notes=notes,
            other=_gathered([*other, *self._rest()]),
        )

    def _links(self, names: Names) -> dict[str, str]:
        """Each is taken only if it is what its field says."""
        url = self._take_if(names.get("url", ()), lambda text: text.startswith(("http://", "https://")))
        doi = self._take_if(names.get("doi", ()), doi_in)
        arxiv = self._take_if(names.get("arxiv", ()), bare_arxiv)
        mentions = self.every(*names.get("url", ()), *names.get("note", ()))
        return {"url": url, "arxiv": arxiv, "doi": doi or next(filter(None, map(bare_doi, mentions)), "")}

    def _take_if(self, names: Iterable[str], fits: Callable[[str], object]) -> str:
        for values in filter(None, map(self._values.get, names)):
            for at, value in enumerate(values):
                if fits(value):
                    return values.pop(at)
        return ""

    def _date(self, names: tuple[str, ...]) -> tuple[int | None, list[tuple[str, str]]]:
        """The year, and the whole date if more of it is known."""
        year = next(filter(None, map(year_in, self.every(*names))), None)
        issued = self._take_if(names, lambda text: iso_date(text).startswith(f"{year}-"))
        while self._take_if(names, lambda text: text.strip("/") == str(year)):
            pass
        return year, [("issued", iso_date(issued))] if issued else []

    def _notes(self, names: tuple[str, ...], kept: tuple[str, ...], other: list[tuple[str, str]]) -> tuple[str, ...]:
        """Those under a `kept` name also stay there, to be written under it again."""
        notes = []
        for name in names:
            values = self.every(name) if name in kept else self.take_all(name)
            notes += [one_line(without_markup(value)) for value in values if not _NOT_THE_READERS.match(value)]
            if name not in kept:
                self._values[name] = [value for value in values if _NOT_THE_READERS.match(value)]
        other += [("note", value) for value in self.take_all("note")] if "note" in kept else []
        return tuple(dict.fromkeys(filter(None, notes)))

    def _rest(self) -> Iterator[tuple[str, str]]:
        for name, values in self._values.items():
            if not values:
                continue
            own = (
                name
                if OTHER_NAME.fullmatch(name)
                else f"{self._source}-{re.sub(r'[^A-Za-z0-9_.+]+', '-', name).strip('-') or 'field'}"
            )
            yield from ((own, value) for value in values)


def kind_named(words: str) -> str | None:
    """The CSL type for what a database calls a "Journal Article", a "bookSection" or a "Proceedings Paper"."""
    return next((kind for kind, pattern in _KINDS.items() if re.search(pattern, words, re.I)), None)


def iso_date(text: str) -> str:
    """From a date that starts with its year and has a month. Otherwise it is empty."""
    if not (found := _DATE.fullmatch(text)):
        return ""
    month = int(found[2]) if found[2].isdecimal() else (*MONTHS, found[2].lower()).index(found[2].lower()) + 1
    day = int(found[3] or 0)
    return f"{found[1]}-{month:02}" + f"-{day:02}" * (0 < day < 32) if 0 < month < 13 else ""


def issued(reference: Reference) -> list[int]:
    """Its year, month and day, as far as they are known. A corrected year outdates the others."""
    date = iso_date(dict(reference.other).get("issued", ""))
    return (
        list(map(int, date.split("-")))
        if date.startswith(f"{reference.year}-")
        else [reference.year]
        if reference.year
        else []
    )


def with_other(reference: Reference, name: str, value: str) -> Reference:
    return replace(
        reference, other=_gathered([*(field for field in reference.other if field[0] != name), (name, value)])
    )


def own_authors(reference: Reference) -> tuple[Author, ...]:
    """Not the editors who stand in for them."""
    stand_in = reference.authors == reference.editors and reference.type not in ("chapter", "paper-conference")
    return () if stand_in else reference.authors


def loose_notes(reference: Reference, written: Container[str]) -> list[str]:
    """The notes that aren't written already as the `other` fields with these names."""
    kept = {one_line(without_markup(value)) for name, value in reference.other if name in written}
    return [note for note in reference.notes if note not in kept]


def split_keywords(text: str) -> str:
    """With semicolons between them. Where there is none, commas part them."""
    return text if ";" in text else text.replace(",", ";")


def joined_keywords(reference: Reference) -> str:
    if any("," in word for word in reference.keywords):
        return "; ".join(reference.keywords) + ";" * (len(reference.keywords) == 1)
    return ", ".join(reference.keywords)


def _gathered(fields: list[tuple[str, str]]) -> tuple[tuple[str, str], ...]:
    """By name, with one value for each, except that RIS has a line for each."""
    values: dict[str, list[str]] = {}
    for name, value in fields:
        values.setdefault(name, []).append(value)
    joined = {
        name: each if name.startswith("ris-") else ["; ".join(dict.fromkeys(each))] for name, each in values.items()
    }
    return tuple((name, value) for name in sorted(joined) for value in joined[name])
