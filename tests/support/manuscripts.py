"""Stored reports, written by hand. In a text, {0,2} cites those sources and {!why} is a doubt."""

import re
from dataclasses import replace

from memoranda.assistant.research.manuscript import Manuscript
from memoranda.assistant.writers.blocks import Span, block
from memoranda.assistant.writers.prose import blocks_of
from memoranda.documents.reference import Author, Reference
from memoranda.evidence.citation import Citation


def work(names, year, title, **fields):
    authors = tuple(Author(*name.split(", ")) for name in names.split("; ") if name)
    return Reference(title=title, authors=authors, year=year, **fields)


def source(key, reference, page=None, quote="Words.", **fields):
    return Citation(
        "", f"library:{key}", reference.title, quote, True, page, key, work=key, reference=reference, **fields
    )


def manuscript(markdown, sources, **fields):
    blocks = [each.with_lines(_marked) for each in blocks_of(markdown, headings=True)]
    return Manuscript(title="Mulch", blocks=[block("title", "Mulch"), *blocks], sources=sources, **fields)


def _marked(line):
    spans = []
    for span in line:
        for at, piece in enumerate([span.text] if span.style else re.split(r"\{(![^}]*|[\d,]*)\}", span.text)):
            if at % 2 == 0:
                spans += [replace(span, text=piece)] * bool(piece)
            elif piece.startswith("!"):
                spans += [Span(" "), Span(f"[{piece[1:]}]", "flag")]
            else:
                spans.append(Span("", "citation", quotes=tuple(map(int, filter(None, piece.split(","))))))
    return spans
