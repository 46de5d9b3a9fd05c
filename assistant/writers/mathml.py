"""TeX as MathML, which browsers typeset themselves, so that maths loads no script or font."""

import re
import unicodedata
from contextlib import suppress
from html import escape, unescape
from xml.etree.ElementTree import Element

from latex2mathml.converter import convert_to_element

_TAGS = {
    *("mi", "mn", "mo", "mtext", "mspace", "mrow", "mfrac", "msqrt", "mroot", "mstyle", "mpadded", "mphantom"),
    *("msub", "msup", "msubsup", "munder", "mover", "munderover", "mtable", "mtr", "mtd", "menclose"),
}
_ATTRIBUTES = {
    *("accent", "accentunder", "columnalign", "displaystyle", "fence", "form", "largeop", "linethickness"),
    *("mathvariant", "movablelimits", "scriptlevel", "separator", "stretchy"),
}
_LENGTHS = {"width", "lspace", "rspace", "minsize", "maxsize"}
_SHORT_LENGTH = re.compile(r"-?\d(\.\d+)?(em|ex|pt)?")
# Macros that use each other can grow without bound.
_DEFINITION = re.compile(r"\\(?:(?:re)?new(?:command|environment)|def|let|DeclareMathOperator)(?![a-zA-Z])")
_ALIGNED = re.compile(r"\\(begin|end)\{(?:aligned|align|gathered)\}")
_EQUATION = re.compile(r"\\(?:begin|end)\{equation\*?\}")
_ALPHABETS = {
    "bold": "BOLD",
    "bold-italic": "BOLD ITALIC",
    "double-struck": "DOUBLE-STRUCK",
    "script": "SCRIPT",
    "fraktur": "FRAKTUR",
}


def mathml(tex: str, written: str, *, display: bool) -> str:
    """`written` is the formula with its delimiters. It is kept inside, and shown instead if the TeX can't be read."""
    mode = "block" if display else "inline"
    groups = re.sub(r"\\.", "", tex)  # the converter would close an open brace by itself, and drop what is missing
    if groups.count("{") == groups.count("}") and not _DEFINITION.search(tex):
        with suppress(Exception):  # the converter's errors share no base class
            formula = convert_to_element(_ALIGNED.sub(r"\\\1{align*}", _EQUATION.sub("", tex)), display=mode)
            source = f'<annotation encoding="application/x-tex">{escape(written)}</annotation>'
            return f'<math display="{mode}"><semantics>{_markup(formula)}{source}</semantics></math>'
    return escape(written)


def _markup(element: Element) -> str:
    """Written here from lists of what is allowed, since the converter escapes nothing, and passes on links."""
    tag = element.tag if element.tag in _TAGS else "mrow"
    attributes = "".join(
        f' {name}="{escape(value)}"'
        for name, value in element.attrib.items()
        if name in _ATTRIBUTES or (name in _LENGTHS and _SHORT_LENGTH.fullmatch(value))
    )
    text = unescape(element.text or "")
    if tag == "mi" and text.startswith("\\") and text[1:].isalpha():
        raise ValueError(f"{text} is unknown.")
    if alphabet := _ALPHABETS.get(element.get("mathvariant", "")):
        text = "".join(_letter_of(alphabet, letter) for letter in text)
    if tag == "mo" and text.isalpha() and len(text) > 1:  # a name such as Var, which isn't spaced like a sign
        attributes = ' lspace="0.1em" rspace="0.1em"'
    return f"<{tag}{attributes}>{escape(text)}{''.join(map(_markup, element))}</{tag}>"


def _letter_of(alphabet: str, letter: str) -> str:
    """Chromium ignores `mathvariant`, and wants Unicode's own bold or script letter."""
    name = re.sub("^(LATIN|GREEK) | LETTER", "", unicodedata.name(letter, ""))
    for known_as in (f"MATHEMATICAL {alphabet} {name}", f"{alphabet} {name}"):
        with suppress(KeyError):
            return unicodedata.lookup(known_as)
    return letter
