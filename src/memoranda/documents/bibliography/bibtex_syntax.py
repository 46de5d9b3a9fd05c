"""The entries of a BibTeX file, with strings joined. bibtexparser loses fields to comments, and keys to commas."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from memoranda.documents.bibliography.listed import Unreadable, one_line

_START = re.compile(r"^[ \t]*%.*|@[ \t]*([A-Za-z]+)\s*[{(]", re.M)
_NEXT_ENTRY = re.compile(r"\n[ \t]*@[A-Za-z]+[ \t]*[{(]")
_GAP = re.compile(r"(?:[\s,]++|%.*+)*+")
_SPACE = re.compile(r"(?:\s++|%.*+)*+")
_KEY_LINE = re.compile(r"(?:[^=\n{}%]|(?<=\w)%|\{(?:[^=\n{}]|\{[^=\n{}]{0,9}\}){0,20}\}){0,300}+")
_NAME = re.compile(r"([^\s,={}\"#%][^\n,={}\"#%]{0,100}+)\s*+=")
_BARE = re.compile(r'[^\s,#%{}()"]++(?:[ \t]++[^\s,#%{}()"=]++(?![ \t]*+=))*+')
_BRACE_OR_QUOTE = re.compile(r'\\[\\{}"]|[{}"]')
_MOST_CHARACTERS = 1_000_000  # that strings may add to a file beyond ten times its size


class RawEntry(NamedTuple):
    type: str
    key: str
    fields: list[tuple[str, str]]


class _Broken(Exception):
    pass


def entries(text: str) -> Iterator[RawEntry | Unreadable]:
    parser = _Parser(text)
    line, counted = 1, 0
    while found := _START.search(text, parser.at):
        parser.at, kind = found.end(), (found[1] or "").lower()
        if not kind:
            continue
        if parser.end <= parser.at:  # an entry that is never closed takes no other with it
            following = _NEXT_ENTRY.search(text, parser.at)
            parser.end = following.start() if following else len(text)
        try:
            if kind == "string":
                parser.strings |= {name.lower(): value for name, value in parser.fields()}
            elif kind in ("comment", "preamble"):
                parser.skip_comment()
            else:
                yield RawEntry(kind, parser.key(), parser.fields())
        except _Broken:
            line, counted = line + text.count("\n", counted, found.start()), found.start()
            start = one_line(text[found.start() : found.start() + 100])[:40]
            yield Unreadable(f"line {line}", f"{start!r} is not valid BibTeX; check its braces")
            parser.at = parser.end


class _Parser:
    def __init__(self, text: str) -> None:
        self._text, self._room = text, _MOST_CHARACTERS + 10 * len(text)
        self.at = self.end = 0
        self.strings: dict[str, str] = {}

    def key(self) -> str:
        """It runs up to the comma before the first field. Scopus puts spaces and commas in its keys."""
        self._take(_SPACE)
        line = self._take(_KEY_LINE)
        key = line[0] if line else ""
        if self._next() == "=":
            key, _, field = key.rpartition(",")
            self.at -= len(field)
        return key.strip(" \t,")

    def skip_comment(self) -> None:
        self.at -= 1
        try:
            self._enclosed()
        except _Broken:
            self.at = self.end

    def fields(self) -> list[tuple[str, str]]:
        fields: list[tuple[str, str]] = []
        while True:
            self._take(_GAP)
            if self._next() in ("}", ")"):
                self.at += 1
                return fields
            if not (name := self._take(_NAME)):
                raise _Broken
            fields.append((name[1].rstrip(), self._value()))

    def _value(self) -> str:
        parts = []
        while True:
            self._take(_SPACE)
            if self._next() in ("{", '"'):
                parts.append(self._enclosed())
            elif bare := self._take(_BARE):
                parts.append(self.strings.get(bare[0].lower(), bare[0]))
                self._room -= len(parts[-1])
                if self._room < 0:
                    raise _Broken
            self._take(_SPACE)
            if self._next() != "#":
                return "".join(parts)
            self.at += 1

    def _enclosed(self) -> str:
        start, closing, depth = self.at + 1, '"' if self._next() == '"' else "}", 0
        for mark in _BRACE_OR_QUOTE.finditer(self._text, start, self.end):
            if depth == 0 and mark[0] == closing:
                self.at = mark.end()
                return self._text[start : mark.start()]
            depth += {"{": 1, "}": -1}.get(mark[0], 0)
        raise _Broken

    def _next(self) -> str:
        return self._text[self.at] if self.at < self.end else ""

    def _take(self, pattern: re.Pattern[str]) -> re.Match[str] | None:
        if found := pattern.match(self._text, self.at, self.end):
            self.at = found.end()
        return found
