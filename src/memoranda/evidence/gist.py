"""What of a passage is worth embedding.

Figures, citations and small words are half of a paper's word pieces, and say little of its subject. Keywords still
find the figures.
"""

import re

from memoranda.evidence.passage import Passage
from memoranda.evidence.sections import UNTELLING
from memoranda.text.stop_words import stop_words_for

_ASIDE = re.compile(r"\s?(?:\((?=[^()]{0,200}\d)[^()]{1,200}\)|\[[\d\s,;–-]{1,40}\])")
_NUMERIC = re.compile(r"(?<!\S)(?:[^\w\s]|\d)*\d(?:[^\w\s]|\d)*(?!\S)")
_HEADINGS = re.compile(r"\A(?:#+ .*\s+)+")
_NEGATIONS = {"no", "not", "nicht", "pas", "não", "не"}
_LETTERS = re.compile(r"[^\W\d_]{2}|[^\0-\u2dff]")


def gist(passage: Passage) -> str:
    """Of text that is no table and no part of a paper, it is all."""
    if passage.block == "table":
        cells = (" ".join(_NUMERIC.sub("", cell).split()) for cell in re.split(r"[|\n]", _ASIDE.sub("", passage.shown)))
        return ", ".join(dict.fromkeys(filter(_LETTERS.search, cells))) or passage.text
    if passage.kind in ("", "title", *UNTELLING):
        return passage.text
    prose = _ASIDE.sub("", _HEADINGS.sub("", passage.text)).split()
    if not passage.abstract:
        empty = stop_words_for([word.lower() for word in prose]) - _NEGATIONS
        bare = (word.strip(",;:.()") for word in prose if not _NUMERIC.fullmatch(word))
        prose = list(dict.fromkeys(word for word in bare if word.isupper() or word.lower() not in empty))
    return f"{_NUMERIC.sub('', passage.section).strip()}\n{' '.join(prose)}".strip() or passage.text
