"""The citation markers of a Markdown text, such as [1] and [M2, 3], and the quotations that stand beside them."""

import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from memoranda.text.words import sentences, urls_in

_CODE = r"```.*?(?:```|\Z)|^~~~.*?(?:^~~~|\Z)|``[^\n]+?``|`[^`\n]*`"
# Dollars follow Pandoc's rule, so that "$5 [1] or $6" is prose.
_MATHS = r"\$\$[^$]{1,2000}\$\$|\\\(.{1,500}?\\\)|\\\[.{1,2000}?\\\]|(?<![\w\\])\$(?=\S)[^$\n]{1,500}(?<=\S)\$(?!\d)"
_LITERAL = re.compile(f"{_CODE}|{_MATHS}", re.DOTALL | re.MULTILINE)
_GROUP = re.compile(r"\[(M?[1-9]\d{0,2}(?:, ?M?[1-9]\d{0,2})*)\]")
# Outside code marks, an index shows by what it follows (x, row_ids, a[0]) or by the operator beside it.
_INDEXED = re.compile(r"(?:(?<![\w'’°%/-])[A-Za-zΑ-ω]|[A-Za-z]_\w*[^\W_]|\w\[(?:0|[a-z])\]|= ?)\Z")
_OPERATOR = re.compile(r" ?[=+×^]|\*\w| \* | [-/] [\w(]+[\[(]|\[(?:0|[a-z])\]")
_QUOTATION = re.compile(
    r'"(?<!\w")(?=\S)[^"\n]{1,2000}"|"(?<=[\u3040-\u9fff]")[^"\n]{1,2000}"|“[^“”]{1,2000}”|„[^„“”]{1,2000}[“”]'
    r"|«[^«»]{1,2000}»|»(?=\w)[^«»\n]{1,2000}«|「[^「」]{1,2000}」|『[^『』]{1,2000}』"
    r"|(?<![\w'’])['‘](?=[^\W\d])(?:[^'‘’\n]|(?<=\w)['’](?=\w)){1,2000}(?<=\S)['’](?!\w)"
)
_LINK_TARGET = re.compile(r"\]\([^()\n]{1,2000}\)")  # its title is in quotation marks too
# One private-use character stands for a quotation and one for a marker, while sentences are told apart.
_SAID, _CITED = "\ue000", "\ue001"
_AFTER_STOP = re.compile(rf"([.!?。！？])({_CITED}+)")
_NO_STOP = re.compile(r"\b(?:et al|e\.g|i\.e|cf|[Ff]ig|Dr|Prof|[A-Z])\.")
_NEXT_MARKERS = re.compile(rf"(?:[^\w{_SAID}{_CITED}]|\([^()]*\))*({_CITED}(?:\W?{_CITED})*)")


class Group(NamedTuple):
    """One pair of brackets."""

    start: int
    stop: int
    markers: list[str]


class Quotation(NamedTuple):
    text: str  # without its marks
    markers: list[str]  # one of these sources must hold it


def marker_groups(text: str) -> Iterator[Group]:
    """Brackets in code or maths are no markers."""
    index_ends = -1
    for found in _GROUP.finditer(prose := _prose(text)):
        start, stop = found.span()
        before = prose[max(start - 40, 0) : start]
        operand = before[-1:].isalnum() and _OPERATOR.match(prose, stop)
        if "M" not in found[1] and (start == index_ends or operand or _INDEXED.search(before)):
            index_ends = stop
        else:
            yield Group(start, stop, [marker.strip() for marker in found[1].split(",")])


def markers_in(text: str, shown: str = "") -> list[str]:
    """A list such as [2, 3, 5] that is also in `shown` is data, not markers."""
    groups = (
        group for group in marker_groups(text) if len(group.markers) == 1 or text[group.start : group.stop] not in shown
    )
    return list(dict.fromkeys(marker for group in groups for marker in group.markers))


def renumber(text: str, rename: Callable[[str], str | None]) -> str:
    """`text` with its markers renamed. A group stays as it is when `rename` doesn't know all of it."""

    def renamed(markers: list[str]) -> str | None:
        names = [rename(marker) for marker in markers]
        return f"[{', '.join(map(str, names))}]" if all(names) else None

    return _replaced(text, renamed)


def without_markers(text: str, *, numbers: bool = True) -> str:
    """For stored text, whose markers meant the sources of another run. Without `numbers`, only a memory's go.

    A list of numbers may be data, so it stays, in round brackets.
    """

    def dropped(markers: list[str]) -> str | None:
        if any(marker.startswith("M") for marker in markers):
            return ""
        if not numbers:
            return None
        return f"({', '.join(markers)})" if len(markers) > 1 else ""

    return _replaced(text, dropped) if "[" in text else text


def without_code(text: str) -> str:
    """With its code blanked out, so that all else keeps its place."""
    return re.sub(_CODE, lambda found: " " * len(found[0]), text, flags=re.DOTALL | re.MULTILINE)


def links_in(text: str) -> list[str]:
    """The URLs outside code."""
    return urls_in(without_code(text))


def quotations_in(text: str) -> list[Quotation]:
    """Words in quotation marks, with the markers that directly follow them, or else all those of their sentence."""
    prose = _LINK_TARGET.sub(lambda found: "]".ljust(len(found[0])), re.sub(f"[{_SAID}{_CITED}]", " ", _prose(text)))
    said = [found for found in _QUOTATION.finditer(prose) if any(map(str.isalnum, found[0]))]
    # A marker inside the marks is the quoted text's own, unless it closes them.
    inside = {at for found in said for at in range(found.start(), found.end() - 2)}
    groups = [group for group in marker_groups(text) if group.stop - 1 not in inside]
    outline = list(prose)
    for found in said:
        ends_sentence = found[0][-2] in ".!?。！？" and re.match(
            r"\s*(?:\[[M\d, ]+\]\s*)*[A-Z]", prose[found.end() :][:40]
        )
        outline[found.start() : found.end()] = [_SAID + "." * bool(ends_sentence), *[""] * (len(found[0]) - 1)]
    for start, stop, _ in groups:
        outline[start:stop] = [_CITED, *[""] * (stop - start - 1)]
    joined = re.sub(rf"(?<! ) *{_CITED}", _CITED, _NO_STOP.sub("x", "".join(outline)))

    quotations, texts, cited = [], (text[found.start() + 1 : found.end() - 1] for found in said), iter(groups)
    for sentence in sentences(_AFTER_STOP.sub(r"\2\1", joined)):
        markers = {at: next(cited).markers for at, character in enumerate(sentence) if character == _CITED}
        for place in re.finditer(_SAID, sentence):
            follows = _NEXT_MARKERS.match(sentence, place.end())
            places = range(*follows.span(1)) if follows else markers
            beside = [marker for at in places for marker in markers.get(at, ())]
            quotations.append(Quotation(next(texts).strip(), list(dict.fromkeys(beside))))
    return [quotation for quotation in quotations if quotation.markers]


def _prose(text: str) -> str:
    """`text` with its code and maths blanked out."""
    return _LITERAL.sub(lambda found: " " * len(found[0]), text)


def _replaced(text: str, replacement: Callable[[list[str]], str | None]) -> str:
    parts, done = [], 0
    for start, stop, markers in marker_groups(text):
        if (new := replacement(markers)) is not None:
            parts += [text[done:start] if new else text[done:start].removesuffix(" "), new]
            done = stop
    return "".join([*parts, text[done:]])
