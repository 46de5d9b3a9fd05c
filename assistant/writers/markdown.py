"""Blocks as Markdown that reads well as it is, and loads and runs nothing when it is rendered."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import groupby
from urllib.parse import quote

from memoranda.assistant.writers.blocks import Block, Span, clean, is_link, shown
from memoranda.text.markdown import fenced

_MARKUP = re.compile(r"[\\`*]|~(?=~)|(?<![^\W_])_|_(?![^\W_])")
# After a bracket, these make a link, an image or a note. Viewers take \( and \[ for maths, so no backslash.
_LINKING = re.compile(r"(?<=\])[(:]|(?<=\[)\^")
_ENTITY = re.compile(r"&(?=#?\w*(?:;|$))")
_TAG = re.compile(r"<(?![\s\d=.])")
_STARTS_A_BLOCK = re.compile(r"^(?:\d+(?=[.)](?:\s|$))|(?=[#>+=~|-]))")
_LIST_KINDS = ("bullet", "numbered", "quote")
_MARKS = {"bold": "**", "italic": "*", "flag": "**"}
_TAGS = {"raised": "sup", "lowered": "sub"}
_LEADS = {"title": "# ", "heading": "## ", "subheading": "### ", "note": "> ", "bullet": "- ", "quote": "- "}


def as_markdown(blocks: Sequence[Block]) -> str:
    """Comments and a note style's citations are footnotes."""
    writer = _MarkdownWriter()
    runs = groupby(blocks, lambda block: block.kind)
    parts = [("\n" if kind in _LIST_KINDS else "\n\n").join(map(writer.block, run)) for kind, run in runs]
    return "\n\n".join([*parts, *(f"[^{name}]: {_opened(text)}" for name, text in writer.notes.items())])


class _MarkdownWriter:
    def __init__(self) -> None:
        self.notes: dict[str, str] = {}
        self._counts: Counter[str] = Counter()

    def block(self, block: Block) -> str:
        match block.kind:
            case "code":
                return fenced(clean(block.spans[0].text))
            case "table":
                caption = f"**Table {block.number}.** {self._line(block.spans)}\n\n" if block.number else ""
                head, *body = ([self._line(cell).replace("|", r"\|") for cell in row] for row in block.rows)
                return caption + "\n".join(f"| {' | '.join(row)} |" for row in [head, ["---"] * len(head), *body])
            case "reference" if block.label:
                label = _escaped(shown(block.label))
                return f"{label if label[0].isdecimal() else f'**{label}**'} {_opened(self._line(block.spans))}"
        lead = f"{block.number}. " if block.kind == "numbered" else _LEADS.get(block.kind, "")
        return lead + _opened(self._line(block.spans))

    def _line(self, spans: Sequence[Span]) -> str:
        line = ""
        for text in self._pieces(spans):
            line = line[:-1] + _unlinked(line[-1:] + text[:1]) + text[1:]
        return line.strip()

    def _pieces(self, spans: Sequence[Span]) -> Iterator[str]:
        for comment, stretch in groupby(spans, lambda span: span.comment):
            for (style, _, parts), run in groupby(stretch, lambda span: (span.style, span.number, span.parts)):
                if style == "footnote":
                    yield self._noted("", self._line(parts))
                else:
                    yield self._line(parts) if parts else _span(Span("".join(span.text for span in run), style))
            if comment:
                yield self._noted("doubt-", _escaped(shown(comment.replace("\n", ". "))))

    def _noted(self, kind: str, text: str) -> str:
        self._counts[kind] += 1
        self.notes[name := f"{kind}{self._counts[kind]}"] = text
        return f"[^{name}]"


def _opened(line: str) -> str:
    return _STARTS_A_BLOCK.sub(r"\g<0>\\", line, count=1)


def _span(span: Span) -> str:
    text = shown(span.text)
    if is_link(span):
        return f"<{quote(text, safe=':/?#@!$&()+,;=%*')}>"
    if span.style == "code":
        fence = "`" * (1 + max(map(len, re.findall("`*", text))))
        return f"{fence} {text} {fence}" if "`" in text else f"`{text}`"
    if span.style == "math":  # a backslash would change it, where a space doesn't
        return re.sub(r"<|\](?=[(:])", r"\g<0> ", text.replace("`", "'"))
    if tag := _TAGS.get(span.style):
        return f"<{tag}>{_escaped(text)}</{tag}>"
    text, mark = _escaped(text), _MARKS.get(span.style, "")
    return text.replace(text.strip(), f"{mark}{text.strip()}{mark}", 1) if text.strip() else text


def _escaped(text: str) -> str:
    return _unlinked(_TAG.sub("&lt;", _ENTITY.sub("&amp;", _MARKUP.sub(r"\\\g<0>", text))))


def _unlinked(text: str) -> str:
    return _LINKING.sub(lambda sign: f"&#{ord(sign[0])};", text)
