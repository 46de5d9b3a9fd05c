"""Words that a line's end broke in two, made whole again."""

import re
from collections.abc import Sequence

from memoranda.documents.pdf.glyphs import BROKEN

_BREAK = re.compile(rf"{BROKEN}|[-‐\xad]\n(?<=[^\W\d_]{{2}}.\n)(?=[^\W\d_])")
_WORD = re.compile(rf"[^\W\d_]+(?:[-{BROKEN}][^\W\d_]+)*")
_LAST = re.compile(r"(-?)([^\W\d_]*)\Z")
_FIRST = re.compile(r"[^\W\d_]*")
_LONGEST_WORD = 40
# English words that are written with a hyphen far more often than they start or end a longer word.
_HEADS = frozenset("self well cost high low cross half real short long large small ill open fine full".split())  # noqa: SIM905
_TAILS = frozenset(
    """based dependent specific related free effective term scale driven induced level known aware oriented mediated
    associated derived linked rich quality order""".split()  # noqa: SIM905
)
_ENDINGS = frozenset("er est ly ing ed es ness ish ity".split())  # noqa: SIM905


def joined(pages: Sequence[str]) -> list[str]:
    """The hyphen stays where the document's own words, or English usage, show that it belongs to the word."""
    marked = [_BREAK.sub(BROKEN, page) for page in pages]
    if not any(BROKEN in page for page in marked):
        return marked
    seen = {word for token in set(" ".join(marked).lower().split()) for word in _WORD.findall(token)}

    def mend(found: re.Match[str]) -> str:
        text, at = found.string, found.start()
        last, first = _LAST.search(text, max(at - _LONGEST_WORD, 0), at), _FIRST.match(text, at + 1)
        assert last and first
        before, after = last[2].lower(), first[0].lower()
        if not before or not after or f"{before}-{after}" in seen:
            return "-"
        if before + after in seen or after in _ENDINGS:
            return ""
        both_words = min(len(before), len(after)) > 2 and before in seen and after in seen
        new_name = first[0][0].isupper() != last[2][-1].isupper() and len(last[2]) > 1
        return "-" if both_words or new_name or before in _HEADS or after in _TAILS else ""

    return [re.sub(BROKEN, mend, page) if BROKEN in page else page for page in marked]
