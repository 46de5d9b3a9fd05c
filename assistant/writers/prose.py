"""A model's Markdown as blocks. Lists, tables, emphasis, code and maths stay. Headings, links and images don't."""

import re
from collections.abc import Iterator, Sequence
from functools import cache
from typing import TYPE_CHECKING

from memoranda.assistant.writers.blocks import Block, Kind, Line, Span, Style

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.rules_inline import StateInline
    from markdown_it.token import Token

_MATH = re.compile(
    r"\$\$[^$]{1,2000}\$\$|\$(?![\s$])[^$\n]{1,500}(?<!\s)\$(?!\d)|\\\(.{1,500}?\\\)"
    r"|\\\[(?=[^\]]{0,200}(?:\\[a-zA-Z]|[\^=])).{1,2000}?\\\]",  # not \[1\]
    re.DOTALL,
)
_PRODUCT = re.compile(r"(?<=[0-9A-Za-z])\*+(?=[0-9A-Za-z])")  # 5*4 and 6*7 hold no emphasis
_STYLES: dict[str, Style] = {"strong": "bold", "em": "italic"}
_HEADINGS: dict[str, Kind] = {"h1": "title", "h2": "heading"}


def blocks_of(markdown: str, *, headings: bool = False) -> list[Block]:
    """With `headings`, for a user's own draft, those stay too."""
    blocks: list[Block] = []
    kind: Kind = "paragraph"
    number: int | None = None
    row: list[Line] | None = None
    tokens = _parser().parse(markdown)
    for before, token in zip([None, *tokens], tokens, strict=False):
        if token.type == "list_item_open":
            kind, number = ("numbered", int(token.info)) if token.info else ("bullet", None)
        elif token.type == "table_open":
            blocks.append(Block("table"))
        elif token.type == "tr_open":
            row = []
            blocks[-1].rows.append(row)
        elif token.type == "table_close":
            row = None
        elif token.type in ("fence", "code_block"):
            blocks.append(Block("code", [Span(token.content.rstrip("\n"), "code")]))
        elif token.type == "inline" and row is not None:
            row.append(list(_spans(token.children or ())))
        elif token.type == "heading_open" and headings:
            kind = _HEADINGS.get(token.tag, "subheading")
        elif token.type == "inline":
            style: Style = "bold" if before and before.type == "heading_open" and not headings else ""
            blocks.append(Block(kind, list(_spans(token.children or (), style)), number=number))
            kind, number = "paragraph", None
    return blocks


def line_of(markdown: str) -> Line:
    return list(_spans(_parser().parseInline(" ".join(markdown.split()))[0].children or ()))


def _spans(tokens: Sequence["Token"], style: Style = "") -> Iterator[Span]:
    styles, address = [style], ""
    for token in tokens:
        if token.tag in _STYLES:
            styles = [*styles, _STYLES[token.tag]] if token.nesting > 0 else styles[:-1]
        elif token.type == "link_open":
            address = "" if token.info == "auto" else str(token.attrs["href"])
        elif token.type == "link_close":
            yield from [Span(f" ({address})")] * bool(address)
        elif token.type in ("code_inline", "math"):
            yield Span(token.content, "math" if token.type == "math" else "code")
        elif token.type in ("softbreak", "hardbreak"):
            yield Span(" ", styles[-1])
        elif token.content:  # of an image, its description
            yield Span(token.content, styles[-1])


def _literal(state: "StateInline", silent: bool) -> bool:
    for pattern, kind in ((_MATH, "math"), (_PRODUCT, "text")):
        if found := pattern.match(state.src, state.pos, state.posMax):
            if not silent:
                state.push(kind, "", 0).content = found[0]
            state.pos = found.end()
            return True
    return False


@cache
def _parser() -> "MarkdownIt":
    from markdown_it import MarkdownIt

    # A line such as `[1]: https://…` would vanish, and turn a citation into a link.
    parser = MarkdownIt("js-default", {"html": False}).disable(["reference", "strikethrough"])
    parser.inline.ruler.before("escape", "literal", _literal)
    return parser
