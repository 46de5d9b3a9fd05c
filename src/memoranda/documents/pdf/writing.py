"""Blocks as Markdown."""

import re
from collections.abc import Iterator, Sequence

from memoranda.documents.document import Heading
from memoranda.documents.pdf.broken_words import joined
from memoranda.documents.pdf.glyphs import BROKEN
from memoranda.documents.pdf.headings import heading_text
from memoranda.documents.pdf.layout import PrintedBlock
from memoranda.documents.pdf.lines import text_of
from memoranda.documents.tables import pipe_table

_UNSPACED = "\u3000-\u30ff\u3400-\u9fff\uff00-\uffef"  # Chinese and Japanese
_NO_SPACE = re.compile(rf"\n(?:(?<=\w[-‐–—]\n)(?!and |or |to )|(?<=[{_UNSPACED}]\n)(?=[{_UNSPACED}]))")
_MARKUP = re.compile(r"^(?=#{1,6}(?: |$)|\||```|~~~|\[Figure[\]:])")


def written(title: str, pages: Sequence[Sequence[PrintedBlock]]) -> tuple[str, list[str], list[Heading]]:
    """The title, each page's Markdown, and the sections' headings. All the words help to mend the broken ones."""
    printed = [title, *(text for blocks in pages for block in blocks for text in _texts(block))]
    texts = (" ".join((_NO_SPACE.sub("", text) if "\n" in text else text).split()) for text in joined(printed))
    title, markdown, headings = next(texts), [], []
    for number, blocks in enumerate(pages, 1):
        parts = []
        for block in blocks:
            if block.kind == "table":
                parts.append(pipe_table([[next(texts) for _ in row] for row in block.rows]))
                continue
            text = next(texts)
            if block.kind == "figure":
                parts.append(f"[Figure: {text}]" if text else "[Figure]")
            elif block.kind == "heading":
                parts.append(f"{'#' * block.level} {text}")
                headings += [Heading(text, block.level - 1, number)] if block.level > 1 else []
            else:
                parts.append(_MARKUP.sub(r"\\", text))  # what is printed must not pass for a heading or a table
        markdown.append("\n\n".join(parts))
    return title, markdown, headings


def _texts(block: PrintedBlock) -> Iterator[str]:
    if block.kind == "table":
        yield from (cell.replace(f"{BROKEN}\n", BROKEN) for row in block.rows for cell in row)
    else:
        yield heading_text(block.lines) if block.kind == "heading" else text_of(block.lines)
