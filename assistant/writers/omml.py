"""TeX as one of Word's own equations (OMML), by way of MathML."""

from collections.abc import Iterator, Sequence
from typing import Any

from docx.oxml import OxmlElement
from docx.oxml.ns import qn
from lxml import etree

from memoranda.assistant.writers.blocks import clean
from memoranda.assistant.writers.mathml import mathml

# Each of MathML's shapes: Word's, and the places of its children.
_SHAPES = {
    "mfrac": ("f", "num", "den"),
    "msub": ("sSub", "e", "sub"),
    "msup": ("sSup", "e", "sup"),
    "msubsup": ("sSubSup", "e", "sub", "sup"),
    "munder": ("limLow", "e", "lim"),
    "mover": ("limUpp", "e", "lim"),
    "munderover": ("sSubSup", "e", "sub", "sup"),
}
_LIMITS = {"msub": ["sub"], "munder": ["sub"], "msup": ["sup"], "mover": ["sup"]}
_LIMITS |= {"msubsup": ["sub", "sup"], "munderover": ["sub", "sup"]}
_LARGE = frozenset("∑∏∐∫∬∭∮⋃⋂⋁⋀")
_ACCENTS = dict(
    zip(
        "¯―‾^ˆ~˜˙¨→ˇ˘´`",
        "\u0305\u0305\u0305\u0302\u0302\u0303\u0303\u0307\u0308\u20d7\u030c\u0306\u0301\u0300",
        strict=True,
    )
)
_RELATIONS = frozenset("=<>≤≥≈≠+−,")
_CLOSING = {"(": ")", "[": "]", "{": "}"}


def equation(tex: str) -> Any:
    """An <m:oMath>, or None if the TeX can't be read."""
    try:
        formula = etree.fromstring(clean(mathml(tex, "", display=False)) or "<math/>").find("semantics/*")
        return None if formula is None else _element("oMath", *_row([formula]))
    except (ValueError, etree.XMLSyntaxError):  # such as a fraction with one part
        return None


def _element(name: str, *children: Any) -> Any:
    element = OxmlElement(f"m:{name}")
    element.extend(children)
    return element


def _options(name: str, **values: str) -> Any:
    return _element(f"{name}Pr", *(OxmlElement(f"m:{key}", {qn("m:val"): value}) for key, value in values.items()))


def _place(name: str, nodes: Sequence[Any]) -> Any:
    """An empty one would show as a box to fill in."""
    return _element(name, *(list(_row(nodes)) or [_run("\u200b")]))


def _row(nodes: Sequence[Any]) -> Iterator[Any]:
    at = 0
    while at < len(nodes):
        node, after = nodes[at], at + 1
        if (node[0] if node.tag in _LIMITS and len(node) else node).text in _LARGE:
            after = _term_end(nodes, after)
            yield _large(node, nodes[at + 1 : after])
        elif (close := _closing(nodes, at)) is not None:
            after = close + 1
            yield _fenced(node, nodes[at + 1 : close], nodes[close])
        else:
            yield from _converted(node)
        at = after


def _term_end(nodes: Sequence[Any], start: int) -> int:
    at = start
    while at < len(nodes) and nodes[at].text not in _RELATIONS:
        at = (_closing(nodes, at) or at) + 1
    return at


def _closing(nodes: Sequence[Any], start: int) -> int | None:
    """The place of the bracket that closes the one at `start`. It may carry a power."""
    first, depth = nodes[start], 0
    if first.get("form") == "prefix" and first.get("fence") and start == 0 and nodes[-1].get("form") == "postfix":
        return len(nodes) - 1
    for at in range(start, len(nodes)) if first.tag == "mo" and first.text in _CLOSING else ():
        node = nodes[at][0] if nodes[at].tag in ("msub", "msup", "msubsup") and len(nodes[at]) else nodes[at]
        depth += (node.text == first.text) - (node.text == _CLOSING[first.text])
        if not depth:
            return at
    return None


def _fenced(opening: Any, inside: Sequence[Any], closing: Any) -> Any:
    sign = closing[0] if len(closing) else closing
    fence = _element("d", _options("d", begChr=opening.text or "", endChr=sign.text or ""), _place("e", inside))
    if not len(closing):
        return fence
    name, _, *places = _SHAPES[closing.tag]
    scripts = (_place(place, [child]) for place, child in zip(places, closing[1:], strict=True))
    return _element(name, _element("e", fence), *scripts)


def _large(node: Any, term: Sequence[Any]) -> Any:
    limits = dict(zip(_LIMITS.get(node.tag, ()), node[1:], strict=True))
    hidden = {f"{name}Hide": "1" for name in ("sub", "sup") if name not in limits}
    places = (_place(name, [limits[name]]) if name in limits else _element(name) for name in ("sub", "sup"))
    return _element(
        "nary", _options("nary", chr=(node[0] if limits else node).text, **hidden), *places, _place("e", term)
    )


def _converted(node: Any) -> Iterator[Any]:
    if node.tag == "mover" and len(node) == 2 and (accent := _ACCENTS.get(node[1].text)):
        yield _element("acc", _options("acc", chr=accent), _place("e", node[:1]))
    elif node.tag in _SHAPES:
        name, *places = _SHAPES[node.tag]
        options = [_options("f", type="noBar")] * (node.get("linethickness") == "0")
        yield _element(name, *options, *(_place(place, [child]) for place, child in zip(places, node, strict=True)))
    elif node.tag == "msqrt":
        yield _element("rad", _options("rad", degHide="1"), _element("deg"), _place("e", node))
    elif node.tag == "mroot":
        yield _element("rad", _place("deg", node[1:]), _place("e", node[:1]))
    elif node.tag == "mtable":
        width = max(map(len, node), default=0)
        rows = ([_place("e", row[at] if at < len(row) else ()) for at in range(width)] for row in node)
        yield _element("m", *(_element("mr", *cells) for cells in rows))
    elif node.tag == "mspace":
        yield _run("\u2009")
    elif node.text:
        word = len(node.text) > 1 and node.text.isalpha()
        yield _run(node.text, upright=node.tag == "mtext" or word or node.get("mathvariant") == "normal")
    elif node.tag != "mphantom":
        yield from _row(node)


def _run(text: str, upright: bool = False) -> Any:
    written = OxmlElement("m:t", {qn("xml:space"): "preserve"})
    written.text = text
    return _element("r", *[_element("rPr", _element("nor"))] * upright, written)
