"""A draft with a comment on each of its claims, as Word or HTML."""

import re
from collections.abc import Sequence

from memoranda.assistant.writers.blocks import Block, Span, commented
from memoranda.assistant.writers.html import as_page
from memoranda.assistant.writers.prose import blocks_of
from memoranda.assistant.writers.word import as_word
from memoranda.assistant.writers.word_comments import with_comments
from memoranda.evidence.claim import SIGNS, Claim

FORMATS = {"docx": "Word", "html": "HTML"}

_PARAGRAPH = re.compile(r"^#+ .*|^.*\S.*(?:\n(?!#+ |[ \t]*(?:[-*+•]|\d{1,3}[.)]) |[^\S\n]*$).*)*", re.MULTILINE)


def with_verdicts(text: str, claims: Sequence[Claim], title: str, format: str, file: bytes = b"") -> bytes:
    """A Word `file` keeps its formatting. Of another draft, a paragraph that has claims is given as it was written."""
    if format == "docx" and file.startswith(b"PK") and b"word/document.xml" in file:
        return with_comments(file, [(claim.text, comment_on(claim)) for claim in claims])
    blocks, waiting = [], list(reversed(claims))
    for paragraph in _PARAGRAPH.finditer(text):
        line, start, has_claims = [Span(paragraph[0])], paragraph.start(), False
        while waiting and waiting[-1].start < paragraph.end():
            claim, has_claims = waiting.pop(), True
            line = commented(line, claim.start - start, claim.stop - start, comment_on(claim))
        blocks += [Block("paragraph", line)] if has_claims else blocks_of(paragraph[0], headings=True)
    return as_word(title, blocks) if format == "docx" else as_page(title, blocks).encode()


def comment_on(claim: Claim) -> str:
    quotes = (f"{source.name}: “{' '.join(source.quote.split())}”" for source in claim.sources)
    return "\n".join([f"{SIGNS[claim.verdict]} {claim.status}", *quotes])
