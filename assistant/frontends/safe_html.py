"""Markdown from a user, a model or a page, as HTML that can neither run nor load anything."""

import re
from collections.abc import Iterator, Mapping, Sequence
from unicodedata import east_asian_width

from markdown_it import MarkdownIt
from markdown_it.common.utils import escapeHtml
from markdown_it.rules_block import StateBlock, list_block
from markdown_it.rules_core import StateCore
from markdown_it.rules_inline import StateInline, emphasis, escape
from markdown_it.token import Token

from memoranda.text.clean import storable
from memoranda.text.markers import marker_groups

_FORMULA = re.compile(
    r"""\\\((?P<inline>(?:(?!\\\().){1,2000}?)\\\)
      | \$\$(?P<display>[^$]{1,4000})\$\$
      | \\\[(?P<bracketed>(?=[^\]]{0,200}(?:\\[a-zA-Z]|[\^=]|[^\\]_))(?:(?!\\\[).){1,4000}?)\\\]  # not \[1\]
      | (?<![0-9A-Za-z$])\$(?P<dollars>(?![\s$])(?:\\.|[^$`\\\n]){1,500}(?<![\s/(–-]))\$(?![0-9A-Za-z])  # not prices
    """,
    re.VERBOSE | re.DOTALL,
)
_FENCES = {"$$": "$$", r"\[": r"\]"}
_FORMULA_LINES = 60
_WITH_PAGES = re.compile(r"\[(\d{1,3}), pp?\. (\d+(?:, \d+)*)\]")  # as a report cites
_MARKS = re.compile(r"\*+|__+")
# What follows stars that are no emphasis: a wildcard's ending or bracket, or a table's note on significance.
_AFTER_ONE_STAR = re.compile(r"[.,;:?=_]")
_AFTER_STARS = re.compile(r"[/)\]}]|[pP] ?[<≤] ?0?[.,]\d+(?![\d*])")
_STARRED_NOTE = re.compile(r"\* [pP] ?[<≤] ?0?[.,]\d+[,;. ]+\*\* ?[pP]\b")
_WORD_CHARACTERS = 200  # looked at on each side of a backslash
# A word whose backslashes aren't escapes: a Windows path, a regular expression or TeX.
_UNESCAPED = re.compile(r"(?<!\\)(?:\\\\)*\\[^\W_]|\b[A-Za-z]:\\(?!\\)|(?<![\d\\])\\\.")


def safe_html(markdown: str, *, citations: bool = False) -> str:
    """Raw HTML stays text, an image becomes a link, and links lead only to http(s) and mailto addresses.

    With `citations`, each is in a `span` that has its `data-markers`, and its `data-pages` if it names any.
    """
    return str(_MARKDOWN.render(storable(markdown), {"citations": citations}))


def document_html(text: str) -> str:
    """A page of a document. Only its headings, tables and code are Markdown, so its prose is shown as written."""
    return str(_DOCUMENT.render(storable(text)))


class _Markdown(MarkdownIt):
    def validateLink(self, url: str) -> bool:
        return url.lower().startswith(("http://", "https://", "mailto:"))


def _set_attributes(state: StateCore) -> None:
    for block in state.tokens:
        if style := block.attrs.pop("style", None):  # a table's alignment, which a strict policy refuses as a style
            block.attrs["align"] = str(style).removeprefix("text-align:")
        for token in block.children or ():
            if token.type == "link_open":
                token.attrs |= {"target": "_blank", "rel": "noopener noreferrer"}


def _formula(state: StateInline, silent: bool) -> bool:
    if found := _FORMULA.match(state.src, state.pos, state.posMax):
        if not silent:
            token = state.push("formula", "math", 0)
            token.content, token.markup = found[found.lastgroup or 0], found[0]
            token.block = found.lastgroup in ("display", "bracketed")
        state.pos = found.end()
        return True
    if state.src.startswith((r"\(", r"\)"), state.pos):  # half of a formula, or part of a regular expression
        return _as_written(state, 2, silent)
    return False


def _formula_on_lines(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    """Found before lists and headings are, since a line of it may start with a minus or hold only an equals sign."""

    def line(number: int) -> str:
        return state.src[state.bMarks[number] + state.tShift[number] : state.eMarks[number]].strip()

    closing = _FENCES.get(line(start))
    later = range(start + 1, min(end, start + _FORMULA_LINES))
    last = next((number for number in later if line(number) == closing), None) if closing else None
    if last is None:
        return False
    if not silent:
        lines = [line(number) for number in range(start, last + 1)]
        token = state.push("formula", "math", 0)
        token.content, token.markup = "\n".join(lines[1:-1]), "\n".join(lines)
        state.line = last + 1
    return True


def _list(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    """The first star of `* p < .05, ** p < .01` is no bullet."""
    is_note = _STARRED_NOTE.match(state.src, state.bMarks[start] + state.tShift[start])
    return not is_note and list_block(state, start, end, silent)


def _render_formula(_: object, tokens: Sequence[Token], place: int, *__: object) -> str:
    from memoranda.assistant.writers.mathml import mathml

    return mathml(tokens[place].content, tokens[place].markup, display=tokens[place].block)


def _render_text(_: object, tokens: Sequence[Token], place: int, __: object, env: Mapping[str, object]) -> str:
    text, html, done = tokens[place].content, [], 0
    for start, stop, markers, pages in sorted(_citations(text)) if env["citations"] and "[" in text else ():
        span = f'<span data-markers="{",".join(markers)}" data-pages="{pages}">{text[start:stop]}</span>'
        html += [escapeHtml(text[done:start]), span]
        done = stop
    return "".join([*html, escapeHtml(text[done:])])


def _citations(text: str) -> Iterator[tuple[int, int, list[str], str]]:
    yield from ((*group, "") for group in marker_groups(text))
    yield from ((*found.span(), [found[1]], found[2]) for found in _WITH_PAGES.finditer(text))


def _emphasis(state: StateInline, silent: bool) -> bool:
    """Stricter than CommonMark, which reads emphasis into `5*4 and 6*7`, `2**8 or 2**9` and `__init__`."""
    marks = _MARKS.match(state.src, state.pos, state.posMax)
    if marks and marks[0].startswith("_"):
        return _as_written(state, len(marks[0]), silent)
    first = len(state.delimiters)
    if not emphasis.tokenize(state, silent):
        return False
    if marks:
        before, after = state.src[max(marks.start() - 1, 0) : marks.start()], state.src[marks.end() : marks.end() + 1]
        is_sign = bool(_AFTER_STARS.match(state.src, marks.end())) or before == after in ("'", '"')
        is_sign |= len(marks[0]) == 1 and bool(_AFTER_ONE_STAR.match(after))
        for delimiter in state.delimiters[first:]:
            delimiter.open &= not (is_sign or _is_operand(before, ")]"))
            delimiter.close &= not _is_operand(after, "(" if len(marks[0]) == 1 else "")
    return True


def _escape(state: StateInline, silent: bool) -> bool:
    """CommonMark would drop a backslash of `C:\\Users\\me\\.config`."""
    if state.src[state.pos] != "\\":
        return False
    before, after = (
        state.src[max(state.pos - _WORD_CHARACTERS, 0) : state.pos],
        state.src[state.pos : state.pos + _WORD_CHARACTERS],
    )
    word = re.split(r"\s", before)[-1] + after.split(maxsplit=1)[0]
    return _as_written(state, 1, silent) if _UNESCAPED.search(word) else escape(state, silent)


def _is_operand(character: str, brackets: str) -> bool:
    """Chinese and Japanese have no spaces, so there emphasis does begin between letters."""
    return bool(character) and (character in brackets or (character.isalnum() and east_asian_width(character) != "W"))


def _as_written(state: StateInline, length: int, silent: bool) -> bool:
    if not silent:
        state.pending += state.src[state.pos : state.pos + length]
    state.pos += length
    return True


# An image would be fetched unasked, and its address could carry memory away.
# A reference such as `[1]: https://…` would hide its own line, and turn a citation into a link.
_MARKDOWN = _Markdown("js-default", {"html": False}).disable(["image", "reference"])
_MARKDOWN.core.ruler.push("attributes", _set_attributes)
_MARKDOWN.block.ruler.before("fence", "formula", _formula_on_lines, {"alt": ["paragraph", "list", "blockquote"]})
_MARKDOWN.block.ruler.at("list", _list, {"alt": ["paragraph", "blockquote"]})
_MARKDOWN.inline.ruler.before("escape", "formula", _formula)
_MARKDOWN.inline.ruler.at("emphasis", _emphasis)
_MARKDOWN.inline.ruler.at("escape", _escape)
_MARKDOWN.add_render_rule("formula", _render_formula)
_MARKDOWN.add_render_rule("text", _render_text)

_DOCUMENT = MarkdownIt("zero").enable(["heading", "table", "fence"])
_DOCUMENT.core.ruler.push("attributes", _set_attributes)
