"""What is known of a work: one record, whether it came from a PDF, a reference file or a scholarly service."""

import re
import unicodedata
from collections.abc import Container, Iterable
from dataclasses import dataclass, fields, replace
from itertools import count
from typing import Any, Self
from urllib.parse import quote, unquote

from memoranda.text.clean import shortened
from memoranda.text.words import STOP_WORDS, words

ARXIV_ID = r"(?:\d\d(?:0[1-9]|1[0-2])\.\d{4,5}|[a-z-]+(?:\.[A-Z]{2})?/\d{7})(?:v\d+)?"

_DOI = re.compile(r"(?:doi:?\s*)?((?:https?://)?(?:(?:dx\.|www\.)?doi\.org|doi\.acm\.org)/)?(10\.\d{4,9}/\S+)", re.I)
_ARXIV = re.compile(
    rf"(?:arxiv:\s*|10\.48550/arxiv\.|(?:https?://)?(?:\w+\.)?arxiv\.org/(?:abs|pdf)/)?({ARXIV_ID})(?:\.pdf|/)?", re.I
)
PARTICLES = frozenset("al bin da das de del della den der di do dos du el la le ten ter van von zu".split())  # noqa: SIM905
_SUFFIX = re.compile(r",? ([JS]r\.?|II|III|IV|2nd|3rd)(?=,|$)")
_INITIALS = re.compile(r"(?:[A-Z]\.?-?){1,3}")
_WITHOUT_ACCENT = str.maketrans({"ø": "o", "ł": "l", "đ": "d", "æ": "ae", "œ": "oe", "ı": "i"})
_LABEL_CHARACTERS = 40
# Of `Reference.other`, what citation styles print.
_CITED = ("container-title-short", "title-short", "publisher-place", "collection-title", "genre", "language", "issued")


@dataclass(frozen=True)
class Author:
    family: str  # or the whole name of an organisation
    given: str | None = None  # with any suffix, as Zotero keeps it: "Martin Luther, Jr."

    @classmethod
    def of(cls, family: str, given: str | None, suffix: str | None = None) -> Self:
        return cls(family, _joined(", ", [given, suffix])) if given else cls(_joined(" ", [family, suffix]))

    @classmethod
    def parse(cls, name: str) -> Self:
        """From "Ann van Dyke", "van Dyke, Ann" or PubMed's "van Dyke AB"."""
        name = " ".join(name.split())
        if (suffix := _SUFFIX.search(name)) and (bare := cls._parse(_SUFFIX.sub("", name, count=1))).given:
            return cls.of(bare.family, bare.given, suffix[1])
        return cls._parse(name)

    @classmethod
    def _parse(cls, name: str) -> Self:
        family, comma, given = name.partition(",")
        if comma and family.strip():
            return cls(family.strip(), given.strip(" ,") or None)
        parts = name.strip(" ,").split(" ")
        if len(parts) > 1 and _INITIALS.fullmatch(parts[-1]) and not parts[0].isupper():
            return cls(" ".join(parts[:-1]), parts[-1])
        start = next((at for at, part in enumerate(parts[:-1]) if part in PARTICLES), len(parts) - 1)
        while start > 1 and parts[start - 1].lower() in PARTICLES:
            start -= 1
        return cls(" ".join(parts[start:]), " ".join(parts[:start]) or None)

    @property
    def suffix(self) -> str | None:
        _, comma, last = (self.given or "").rpartition(",")
        return last.strip() if comma and _SUFFIX.fullmatch(last) else None

    @property
    def forenames(self) -> str | None:
        return self.given.rpartition(",")[0] if self.given and self.suffix else self.given

    def __str__(self) -> str:
        return _joined(" ", [self.forenames, self.family, self.suffix])


@dataclass(frozen=True, kw_only=True)
class Reference:
    """What isn't known is None or empty, never a guess."""

    title: str = ""
    authors: tuple[Author, ...] = ()
    year: int | None = None
    venue: str | None = None
    doi: str | None = None  # bare
    arxiv: str | None = None  # with its version, where that is known
    url: str | None = None
    abstract: str | None = None
    volume: str | None = None
    issue: str | None = None
    page_range: str | None = None
    publisher: str | None = None
    type: str | None = None  # as CSL names them: article-journal, paper-conference, book
    chapter: str | None = None  # its number
    edition: str | None = None
    editors: tuple[Author, ...] = ()
    keywords: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()  # the user's own words on the work, from a reference file
    other: tuple[tuple[str, str], ...] = ()  # a reference file's remaining fields by name, kept to be written again

    @property
    def label(self) -> str:
        name = self.authors[0].family if self.authors else shortened(self.title, _LABEL_CHARACTERS)
        return f"{name} {self.year}".strip() if self.year else name

    def cite(self, page: int | None = None) -> str:
        return cite(self.label, page)

    @property
    def link(self) -> str | None:
        if self.doi:
            return f"https://doi.org/{quote(self.doi, safe='/():;')}"
        return f"https://arxiv.org/abs/{self.arxiv}" if self.arxiv else self.url

    @property
    def identifiers(self) -> frozenset[str]:
        """Two references that share one are the same work."""
        names = [f"doi:{self.doi.lower()}"] if self.doi else []
        for arxiv in filter(None, [self.arxiv, bare_arxiv(self.doi or "")]):
            names.append("arxiv:" + re.sub(r"v\d+$", "", arxiv.lower()))
        return frozenset(names)

    def known(self) -> dict[str, Any]:
        """The fields that have a value."""
        return {name: value for name in FIELDS if (value := getattr(self, name))}

    def cited(self) -> "Reference":
        """As a list of references needs it, without the user's notes or anything bulky."""
        other = tuple(field for field in self.other if field[0] in _CITED)
        return replace(Reference(**self.known()), abstract=None, keywords=(), notes=(), other=other)

    def filled_from(self, other: "Reference") -> Self:
        if not any(vars(other).values()):
            return self
        if type(other) is type(self) and not any(vars(self).values()):
            return other
        if not any(vars(other).values()):
            return self
        if type(other) is type(self) and not any(vars(self).values()):
            return other
        added = {name: value for name, value in other.known().items() if not getattr(self, name)}
        return replace(self, **added) if added else self

    def formatted(self) -> str:
        """One plain line for a list of references."""
        names = [str(author) for author in self.authors]
        who = ", ".join(names if len(names) <= 6 else [*names[:3], "et al."])
        volume = f"{self.volume or ''}{f'({self.issue})' if self.issue else ''}"
        where = _joined(", ", [_joined(" ", [self.venue or self.publisher, volume]), self.page_range])
        dated = _joined(" ", [who or self.title, f"({self.year})" if self.year else None])
        parts = filter(None, [dated, self.title if who else None, where])
        return _joined(" ", [*(part if part[-1] in ".?!" else f"{part}." for part in parts), self.link])


FIELDS = tuple(field.name for field in fields(Reference))


def cite(label: str, page: int | None = None) -> str:
    return f"{label}, p. {page}" if page else label


def bare_doi(text: str) -> str | None:
    """The DOI, in lower case, if all of `text` is one or a link to one."""
    match = _DOI.fullmatch(text.strip())
    return (unquote(match[2]) if match[1] else match[2]).lower() if match else None


def bare_arxiv(text: str) -> str | None:
    """The arXiv id, if all of `text` is one or a link to one."""
    match = _ARXIV.fullmatch(bare_doi(text) or text.strip())
    return match[1] if match else None


def folded(text: str) -> str:
    """The words of `text` without case or accents, to compare names and titles by."""
    if text.isascii():
        return " ".join(words(text.lower()))
    decomposed = unicodedata.normalize("NFKD", text).casefold().translate(_WITHOUT_ACCENT)
    return " ".join(words("".join(letter for letter in decomposed if not unicodedata.combining(letter))))


def citation_key(reference: Reference, taken: Container[str] = ()) -> str:
    """Such as soler2014great or, with no author, kestrel-wetland-survey. It is none of `taken`."""
    title = folded(reference.title).split()
    telling = [word for word in title if word not in STOP_WORDS] or title
    if reference.authors:
        stem = f"{folded(reference.authors[0].family).replace(' ', '')}{reference.year or ''}{''.join(telling[:1])}"
    else:
        stem = "-".join(telling[:4])
    stem = stem[:_LABEL_CHARACTERS].rstrip("-") or "document"
    return next(key for number in count(1) if (key := stem if number == 1 else f"{stem}-{number}") not in taken)


def _joined(separator: str, parts: Iterable[str | None]) -> str:
    return separator.join(filter(None, parts))
