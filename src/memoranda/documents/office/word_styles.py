"""What a Word file's styles say of a paragraph or a run."""

import re
from dataclasses import dataclass, field

from lxml import etree

from memoranda.documents.package import attribute, local_name, whole_number

Properties = dict[str, str]

_KEPT = {"vanish", "strike", "dstrike", "vertAlign", "outlineLvl", "pStyle", "rStyle", "numId", "ilvl"}
_MOST_ANCESTORS = 20


@dataclass(frozen=True)
class WordStyle:
    heading: int | None = None  # 0 for the title
    paragraph: Properties = field(default_factory=dict)
    run: Properties = field(default_factory=dict)


class Styles:
    def __init__(self, root: etree._Element) -> None:
        self._elements = {attribute(style, "styleId"): style for style in root.iterfind("{*}style")}
        self._known: dict[str | None, WordStyle] = {}

    def __getitem__(self, name: str | None) -> WordStyle:
        if name not in self._known:
            self._known[name] = self._resolved(name) if name else WordStyle()
        return self._known[name]

    def _resolved(self, name: str | None) -> WordStyle:
        heading, paragraph, run = None, Properties(), Properties()
        for depth in range(_MOST_ANCESTORS):
            element = self._elements.get(name)
            # The built-in styles have English names in every language, though their ids are translated.
            called = (name if element is None else attribute(element.find("{*}name")) or name) or ""
            if heading is None and (level := re.fullmatch(r"heading ?([1-9])", called, re.I)):
                heading = int(level[1])
            elif not depth and called.lower() == "title":
                heading = 0
            if element is None:
                break
            paragraph = properties(element.find("{*}pPr")) | paragraph
            run = properties(element.find("{*}rPr")) | run
            if not (name := attribute(element.find("{*}basedOn"))):
                break
        return WordStyle(heading, paragraph, run)


def properties(element: etree._Element | None) -> Properties:
    """Of a pPr or an rPr. What a tracked change has replaced is left out."""
    found = Properties()
    for child in () if element is None else element:
        name = local_name(child)
        if name == "numPr":
            found |= properties(child)
        elif name == "rFonts":
            if font := attribute(child, "asciiTheme") or attribute(child, "ascii") or attribute(child, "hAnsi"):
                found["font"] = font
        elif name in _KEPT:
            found[name] = attribute(child) or "1"
    return found


def is_on(value: str | None) -> bool:
    return value not in (None, "0", "false", "off")


def heading_level(style: WordStyle, paragraph: Properties) -> int | None:
    """0 is the title. An outline level of 9 means body text."""
    outline = whole_number(paragraph.get("outlineLvl"), -1)
    if style.heading == 0 or outline < 0:
        return style.heading
    return outline + 1 if outline < 9 else None
