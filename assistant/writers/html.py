"""Blocks as HTML: a fragment, or one page that needs no other file, runs no script and loads nothing."""

from collections.abc import Sequence
from html import escape
from itertools import groupby

from memoranda.assistant.writers.blocks import Block, Line, Span, clean, formula_of, is_link, shown

_TAGS = {"title": "h1", "heading": "h2", "subheading": "h3", "note": "blockquote", "bullet": "li", "quote": "li"}
_LISTS = {"bullet": ("<ul>", "</ul>"), "numbered": ("<ol>", "</ol>"), "quote": ('<ul class="quotes">', "</ul>")}
_SPAN_TAGS = {"bold": "strong", "italic": "em", "code": "code", "flag": "mark", "raised": "sup", "lowered": "sub"}
_STYLE = """
:root { color-scheme: light dark; --line: #8885; --link: light-dark(#1a5aa6, #8ab8f5); }
body { font: 1.05rem/1.6 Georgia, serif; max-width: 46rem; margin: 3rem auto; padding: 0 1rem; }
h1, h2, h3, table, aside { font-family: system-ui, sans-serif; line-height: 1.3; }
h2 { margin-top: 2rem; font-size: 1.25rem; }
h3 { font-size: 1rem; }
p, li { overflow-wrap: anywhere; }
a { color: var(--link); text-decoration: none; }
blockquote { margin: 1rem 0; padding: 0.2rem 1rem; border-left: 4px solid var(--line); }
pre, .table { overflow-x: auto; }
table { border-collapse: collapse; width: 100%; font-size: 0.9rem; }
th, td { border-bottom: 1px solid var(--line); padding: 0.4rem 0.6rem; text-align: start; vertical-align: top; }
caption { text-align: start; padding: 0.4rem 0; }
.quotes, .notes { font-size: 0.9rem; }
.notes { margin-top: 2rem; border-top: 1px solid var(--line); }
.reference { padding-inline-start: 2rem; text-indent: -2rem; }
.capitals { font-variant: small-caps; }
mark { background: #fc04; color: inherit; }
aside { margin: 0.5rem 0; padding: 0.2rem 0.7rem; border-left: 3px solid #e0a800; font-size: 0.8rem; }
@media (min-width: 80rem) { aside { float: right; clear: right; width: 14rem; margin: -3rem -16.5rem 3.5rem 0; } }
:target { background: #fc03; }
@media print { body { margin: 0; max-width: none; } h2 { break-after: avoid; } }
"""


def as_page(title: str, blocks: Sequence[Block]) -> str:
    return (
        '<!doctype html>\n<html>\n<head>\n<meta charset="utf-8">\n'
        "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; style-src 'unsafe-inline'\">\n"
        '<meta name="viewport" content="width=device-width, initial-scale=1">\n'
        f"<title>{escape(shown(title))}</title>\n<style>{_STYLE}</style>\n</head>\n"
        f"<body>\n{as_html(blocks)}\n</body>\n</html>\n"
    )


def as_html(blocks: Sequence[Block]) -> str:
    """A comment follows the paragraph, list or table that it is about. A note style's citations come last."""
    writer, parts = _HtmlWriter(), []
    for kind, run in groupby(blocks, lambda block: block.kind):
        if kind in _LISTS:
            parts.append("\n".join(map(writer.block, run)).join(_LISTS[kind]) + writer.asides())
        else:
            parts += (writer.block(block) + writer.asides() for block in run)
    notes = "".join(f'<li id="note-{number}">{note}</li>' for number, note in enumerate(writer.notes, 1))
    return "\n".join([*parts, *[f'<ol class="notes">{notes}</ol>'] * bool(notes)])


class _HtmlWriter:
    def __init__(self) -> None:
        self.notes: list[str] = []
        self._comments = 0
        self._asides: list[str] = []

    def block(self, block: Block) -> str:
        if block.kind == "code":
            return f"<pre><code>{escape(clean(block.spans[0].text))}</code></pre>"
        line = self._line(block.spans)
        match block.kind:
            case "table":
                caption = f"<caption><strong>Table {block.number}.</strong> {line}</caption>" if block.number else ""
                head, *body = (self._row("td" if at else "th", row) for at, row in enumerate(block.rows))
                rows = "\n".join(body)
                return f'<div class="table"><table>{caption}<thead>{head}</thead><tbody>{rows}</tbody></table></div>'
            case "numbered":
                return f'<li value="{block.number}" dir="auto">{line}</li>'
            case "reference":
                label = f"{escape(shown(block.label))} " if block.label else ""
                return f'<p class="reference" id="reference-{block.number}">{label}{line}</p>'
        tag = _TAGS.get(block.kind, "p")
        return f'<{tag} dir="auto">{line}</{tag}>'

    def asides(self) -> str:
        waiting, self._asides = self._asides, []
        return "".join(waiting)

    def _row(self, tag: str, cells: Sequence[Line]) -> str:
        return f"<tr>{''.join(f'<{tag}>{self._line(cell)}</{tag}>' for cell in cells)}</tr>"

    def _line(self, spans: Sequence[Span]) -> str:
        stretches = groupby(spans, lambda span: span.comment)
        return "".join(self._commented("".join(map(self._span, stretch)), comment) for comment, stretch in stretches)

    def _commented(self, html: str, comment: str) -> str:
        if not comment:
            return html
        self._comments += 1
        name, said = f"?{self._comments}", "<br>".join(escape(shown(line)) for line in comment.splitlines())
        self._asides.append(f'\n<aside id="comment-{self._comments}" dir="auto"><strong>{name}</strong> {said}</aside>')
        return f'<mark>{html}</mark><sup><a href="#comment-{self._comments}">{name}</a></sup>'

    def _span(self, span: Span) -> str:
        text = self._line(span.parts) if span.parts else escape(shown(span.text))
        if is_link(span) and not span.parts:
            return f'<a href="{text}" rel="noopener noreferrer">{text}</a>'
        match span.style:
            case "citation" if span.number:
                return f'<a href="#reference-{span.number}">{text}</a>'
            case "footnote":
                self.notes.append(text)
                return f'<sup><a href="#note-{len(self.notes)}">{len(self.notes)}</a></sup>'
            case "capitals":
                return f'<span class="capitals">{text}</span>'
            case "math":
                from memoranda.assistant.writers.mathml import mathml

                tex, display = formula_of(span)
                return mathml(tex, shown(span.text), display=display)
        return f"<{tag}>{text}</{tag}>" if (tag := _SPAN_TAGS.get(span.style)) else text
