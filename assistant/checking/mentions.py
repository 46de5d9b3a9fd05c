"""Citations as people write them, and the works of the library that they mean."""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from memoranda.documents.reference import PARTICLES, bare_doi, folded
from memoranda.memory.library.entry import LibraryEntry

_KEY = r"\w(?:[\w:./+-]*\w)?"
_PANDOC = re.compile(
    rf"\[[^\[\]@]{{0,80}}(?<![\w.])@{_KEY}[^\[\]]{{0,500}}\]|"
    rf"(?<![\w.@/`])(?P<named>@{_KEY})(?: \[pp?\.[^\]]{{1,20}}\])?"
)
_TEX = re.compile(
    r"\\(?P<command>[A-Za-z]{0,12}[cC]ite[a-z]{0,12})\*?(?P<keys>(?:(?:\[[^\]]{0,200}\]){0,2}\{[^{}]{1,1000}\})+)"
)
_TEX_NAMED = ("citet", "textcite", "citeauthor")
_PARTICLE = f"(?i:{'|'.join(sorted(PARTICLES))})"
_NAME = rf"(?:{_PARTICLE} ){{0,2}}[^\W\d_a-z][^\W\d_]{{0,40}}+(?:[-’'](?!s\b)[^\W\d_]++){{0,2}}"
_OTHERS = rf"(?:,? et\s+al\.?| and colleagues|(?:, {_NAME}){{0,4}},? (?:and|&) (?P<second>{_NAME}))?"
_YEARS = r"(?P<years>(?:1[6-9]|20)\d\d[a-z]?(?:, ?(?:1[6-9]|20)\d\d[a-z]?)*)(?:[,:] ?(?:pp?\. ?)?\d[\d–-]*)?"
_LISTED = re.compile(
    rf"(?:(?i:see(?: also)?|e\.g\.|cf\.|also|as in|reviewed in),? ){{0,2}}"
    rf"(?P<first>{_NAME}(?: (?:of |for )?{_NAME}){{0,4}}){_OTHERS},? {_YEARS}"
)
_NARRATIVE = re.compile(rf"(?<![\w-])(?P<first>{_NAME}){_OTHERS}(?:['’]s)?\s\({_YEARS}\)")
_BRACKETED = re.compile(r"\(([^()]{6,600})\)")
_NO_AUTHOR = re.compile(
    r"(?:In|Since|From|Until|Before|After|Spring|Summer|Autumn|Fall|Winter|January|February|March|April|May|June|July|"
    r"August|September|October|November|December|Table|Figure|Accessed|Version)\b"
)
_NUMBERED = re.compile(
    r"\[(\d{1,3}(?: ?[,–-] ?\d{1,3})*)(?:, pp?\. ?[\d,– -]+)?\]|"
    r"(?:(?<=[.,;)])|(?<=[a-z]{4}))([⁰¹²³⁴-⁹][⁰¹²³⁴-⁹,˒⁻–]*+)"
)
_LOWERED = str.maketrans("⁰¹²³⁴⁵⁶⁷⁸⁹˒⁻", "0123456789,-")
_LONGEST_RANGE = 50


class Name(NamedTuple):
    """One work, as a draft names it."""

    written: str
    key: str = ""
    authors: tuple[str, ...] = ()
    year: int | None = None
    listed: str = ""  # its entry in the draft's numbered references


class Mention(NamedTuple):
    start: int
    stop: int
    names: list[Name]
    is_subject: bool = False  # as in "Soler (2014) found"


def mentions_in(text: str, references: Mapping[int, str]) -> list[Mention]:
    """In order. A number stands for that one of the draft's `references`."""
    found: list[Mention] = []
    for mention in sorted(_mentions(text, references), key=lambda each: (each.start, -each.stop)):
        if mention.names and not (found and mention.start < found[-1].stop):
            found.append(mention)
    return found


def works_named(name: Name, entries: Sequence[LibraryEntry]) -> list[LibraryEntry]:
    """Several, where an author has more than one in a year."""
    if name.key:
        return [entry for entry in entries if entry.key.casefold() == name.key.casefold()]
    if name.listed:
        listed, dois = folded(name.listed), {(bare_doi(word.rstrip(".")) or "").lower() for word in name.listed.split()}
        titled = [entry for entry in entries if " " in entry.title and folded(entry.title) in listed]
        titled.sort(key=lambda entry: len(entry.title))
        return [entry for entry in entries if entry.doi and entry.doi.lower() in dois] or titled[-1:]
    dated = [entry for entry in entries if name.year and entry.year == name.year]
    # In "However, Soler and Lee (2014)" the first word is no author.
    found = next(filter(None, ([each for each in dated if _is_by(each, first, 1)] for first in name.authors[:-1])), [])
    return [entry for entry in found if _is_by(entry, name.authors[-1], None)] or found


def _is_by(entry: LibraryEntry, written: str, among: int | None) -> bool:
    """Either may lack a particle, or the first part of a double name."""
    name, families = f" {folded(written)}", (f" {folded(author.family)}" for author in entry.authors[:among])
    return any(family.strip() and (family.endswith(name) or name.endswith(family)) for family in families)


def _mentions(text: str, references: Mapping[int, str]) -> Iterator[Mention]:
    for found in _PANDOC.finditer(text):
        keys = re.findall(rf"@({_KEY})", found[0])
        names = [Name(key, key) for key in keys if not re.match(r"(?:fig|tbl|sec|eq)[:-]", key)]
        yield Mention(*found.span(), names, bool(found["named"]))
    for found in _TEX.finditer(text):
        lists = re.findall(r"\{([^{}]*)\}", re.sub(r"\[[^\]]*\]", "", found["keys"]))
        names = [Name(key, key) for key in re.findall(r"[^,\s]+", ",".join(lists))]
        yield Mention(*found.span(), names, found["command"].lower() in _TEX_NAMED)
    for found in _NARRATIVE.finditer(text):
        yield Mention(*found.span(), _by_year(found), True)
    for found in _BRACKETED.finditer(text):
        parts = found[1].split(";")
        listed = [_LISTED.fullmatch(" ".join(part.split())) for part in parts]
        # In "(n = 48; Soler 2014)" the rest is a part of the claim.
        own = len(";".join(parts[: next((at for at, each in enumerate(listed) if each), 0)]))
        names = [name for each in listed if each for name in _by_year(each)]
        yield Mention(*((found.start(1) + own, found.end(1)) if own else found.span()), names)
    for found in _NUMBERED.finditer(text) if references else ():
        numbers = _numbers((found[1] or found[2]).translate(_LOWERED))
        if all(number in references for number in numbers):
            yield Mention(*found.span(), [Name(f"[{n}] {references[n][:60]}", listed=references[n]) for n in numbers])


def _by_year(found: re.Match[str]) -> list[Name]:
    if _NO_AUTHOR.match(found["first"]) and found.end("first") + 2 >= found.start("years"):
        return []
    before = found.string[found.start("first") : found.start("second")] if found["second"] else found["first"]
    authors = (*re.split(r",? (?:and|&) |, ", before)[:2], found["second"] or "")
    written = found.string[found.start("first") : found.start("years")].rstrip(" ,(\n")
    years = re.findall(r"\d{4}", found["years"])
    return [Name(f"{written} {year}", authors=authors, year=int(year)) for year in years]


def _numbers(written: str) -> list[int]:
    ends = [[*map(int, re.findall(r"\d{1,4}", part))] for part in written.split(",")]
    return [number for each in ends if each for number in range(each[0], min(each[-1], each[0] + _LONGEST_RANGE) + 1)]
