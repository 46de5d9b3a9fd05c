"""The records of a JSON or JSON Lines file, one at a time.

Records are cut apart first and parsed one by one. A parser that streams the whole file (such as ijson) stops for
good at the first bad byte, can't bound a record's size, and rejects or garbles the stray surrogates in real exports.
"""

import codecs
import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import count
from typing import IO, Any

from memoranda.memory.importers.parsing import size_limits
from memoranda.memory.importers.parsing.items import Skipped

_CHUNK = 1 << 20
_HOPELESS_DEPTH = 1_000_000  # no point in looking for the end of such a record
_STRING_BODY = re.compile(rb'(?:[^"\\]++|\\.)*+', re.S)
_UP_TO_BRACKET = re.compile(rb'(?:[^"\[\]{}]++|"' + _STRING_BODY.pattern + rb'")*+', re.S)
_ONE_ARRAY = re.compile(rb"\[(?![^\n]*\]\s*\n\[)")
_INDENTED_OBJECT = re.compile(rb"\{(?:(?:[^\n]*[\[{])?[ \t\r]*\n|[^\n]*,[ \t\r]*\n\s*\")")
_DECODER = json.JSONDecoder(strict=False, parse_constant=lambda _: None)


@dataclass(frozen=True)
class JsonRecord:
    value: Any
    where: str
    is_line: bool = False  # of JSON Lines


def read_records(file: IO[bytes], head: bytes, name: str) -> Iterator[JsonRecord | Skipped]:
    """The items of a top-level array, or else the top-level values. `head` is how the file starts."""
    start = head.removeprefix(codecs.BOM_UTF8).lstrip()
    if _ONE_ARRAY.match(start):
        return _split(file, name, level=1)
    if _INDENTED_OBJECT.match(start):
        return _split(file, name, level=0)
    return _lines(file, name)


def _lines(file: IO[bytes], name: str) -> Iterator[JsonRecord | Skipped]:
    for number in count(1):
        line, where = file.readline(size_limits.RECORD_BYTES + 1), f"{name}, line {number}"
        if not line:
            return
        if len(line) > size_limits.RECORD_BYTES:
            yield Skipped(where, size_limits.too_large())
            while line and not line.endswith(b"\n"):
                line = file.readline(_CHUNK)
        elif _is_too_deep(line):
            yield Skipped(where, size_limits.too_deep())
        elif line.removeprefix(codecs.BOM_UTF8).strip():
            yield _parse(line, where, is_line=True)


def _is_too_deep(line: bytes) -> bool:
    if line.count(b"[") + line.count(b"{") <= size_limits.JSON_DEPTH:
        return False
    depth, position = 0, _skip(_UP_TO_BRACKET, line, 0)
    while position < len(line) and line[position] in b"[]{}" and 0 <= depth <= size_limits.JSON_DEPTH:
        depth += 1 if line[position] in b"[{" else -1
        position = _skip(_UP_TO_BRACKET, line, position + 1)
    return depth > size_limits.JSON_DEPTH


def _split(file: IO[bytes], name: str, level: int) -> Iterator[JsonRecord | Skipped]:
    """Each value that opens and closes at the given depth of brackets."""
    scanner = _Scanner(file)
    depth = deepest = number = 0
    where = name
    for bracket in scanner.brackets():
        opens = bracket in b"[{"
        if depth <= level:
            between = scanner.take(keep_bracket=opens and depth == level)
            if between is None or between[:-1].removeprefix(codecs.BOM_UTF8).strip(b", \t\r\n"):
                yield Skipped(f"{name}, line {scanner.line}", "a value that is not a JSON object")
        if opens and depth == level:
            number, deepest = number + 1, 0
            where = f"{name}, record {number} at line {scanner.line}"
        depth += 1 if opens else -1
        deepest = max(deepest, depth)
        if depth < 0 or depth > _HOPELESS_DEPTH:
            break
        if depth == level and not opens:
            raw = scanner.take()
            if deepest > size_limits.JSON_DEPTH:
                yield Skipped(where, size_limits.too_deep())
            else:
                yield Skipped(where, size_limits.too_large()) if raw is None else _parse(raw, where)
    if depth:
        reason = (
            size_limits.too_deep()
            if deepest > size_limits.JSON_DEPTH
            else "the JSON is cut short or damaged from here on"
        )
        yield Skipped(where if depth > level else f"{name}, line {scanner.line}", reason)


class _Scanner:
    """Steps from bracket to bracket, outside strings, and holds the bytes passed since they were last taken."""

    def __init__(self, file: IO[bytes]) -> None:
        self.line = 1  # of the first byte held
        self._file = file
        self._held = bytearray()
        self._position = 0
        self._overflowed = False

    def brackets(self) -> Iterator[int]:
        while True:
            self._position = _skip(_UP_TO_BRACKET, self._held, self._position)
            if self._position < len(self._held) and (byte := self._held[self._position]) in b"[]{}":
                self._position += 1
                yield byte
            elif not self._read_more():
                return

    def take(self, *, keep_bracket: bool = False) -> bytearray | None:
        """The bytes through the last bracket, or None if they were too many to hold."""
        fits = not self._overflowed and self._position <= size_limits.RECORD_BYTES
        taken = self._held[: self._position] if fits else None
        self._release(self._position - keep_bracket)
        self._overflowed = False
        return taken

    def _read_more(self) -> bool:
        if len(self._held) > size_limits.RECORD_BYTES:
            self._overflowed = True
            self._release(self._position)
            if self._held:  # an unfinished string, of which only the opening quote matters
                del self._held[1 : _skip(_STRING_BODY, self._held, 1)]
        # An unfinished string is scanned again from its start, so reads grow with it.
        chunk = self._file.read(max(_CHUNK, len(self._held) - self._position))
        self._held += chunk
        return bool(chunk)

    def _release(self, size: int) -> None:
        self.line += self._held.count(b"\n", 0, size)
        del self._held[:size]
        self._position -= size


def _skip(pattern: re.Pattern[bytes], data: bytes | bytearray, position: int) -> int:
    match = pattern.match(data, position)
    return match.end() if match else position


def _parse(raw: bytes | bytearray, where: str, *, is_line: bool = False) -> JsonRecord | Skipped:
    try:
        return JsonRecord(_DECODER.decode(raw.decode("utf-8-sig", "surrogatepass")), where, is_line)
    except UnicodeDecodeError:
        return Skipped(where, "not UTF-8; save the file as UTF-8")
    except json.JSONDecodeError as error:
        return Skipped(where, f"not valid JSON ({error.msg.removesuffix(' at')} at character {error.pos + 1})")
    except ValueError:
        return Skipped(where, "a number with too many digits")
