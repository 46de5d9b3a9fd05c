"""Where the sentences of a document's prose end. A line's end alone ends none, since prose may be wrapped."""

import re
from collections.abc import Iterator

# A stop, with the quotes, brackets and raised or bracketed citations that cling to it.
_END = re.compile(
    r"(?=[.!?…؟।。！？])(?:"  # looking for the stop first makes it three times as fast
    r"(?:[.!?…؟।]|(?<=[a-z)\]]{2})\.\d{1,3}(?:[,–-]\d{1,3}){0,9})[\"')\]”’»]{0,3}"
    r"(?:[⁰¹²³⁴-⁹][⁰¹²³⁴-⁹,˒⁻–-]{0,20}| ?\[\d[\d,–\- ]{0,20}\])?(?=\s+(\S))|[。！？][」』”’）]{0,3})"
)
_ABBREVIATION = re.compile(
    r"(?:\b(?i:al|approx|bzw|ca|cf|ch|dept|dr|eqn?s?|figs?|ggf|inc|jr|ltd|mrs?|prof|refs?|resp|sect?|spp?|st|suppl?|"
    r"tab|univ|var|vgl|viz|vols?|vs|рис|табл)|\b(?:Ms|Co)|(?:^|[\s(.])[^\W\d_]\.\s?[^\W\d_]|(?:^|\n)\s*\d{1,3})\Z"
)
_BEFORE_NUMBER = re.compile(r"\b(?i:nos?|nr|pp?|art|abb|max|min|jan|feb|mar|apr|aug|sept?|oct|nov|dec)\Z")
_INITIAL = re.compile(r"(?:\b[A-Z][a-z]+,?|\b(?:by|and|of|with)|[,(.]|^)\s*\b[A-Z]\Z")
_OPENER = re.compile(r"\s+(?:The|This|These|That|We|It|In|A|An|There|However|For|As|Our|All|No)\s")
_LOOK_BACK, _LONGEST_ABBREVIATION = 24, 6  # characters


def sentence_spans(text: str, start: int = 0, stop: int | None = None) -> Iterator[tuple[int, int]]:
    """Together they hold every visible character of `text[start:stop]`."""
    stop = len(text) if stop is None else stop
    for end in _END.finditer(text, start, stop):
        if end[1] is None or _ends_a_sentence(text, start, end):
            yield from trimmed(text, start, end.end())
            start = end.end()
    yield from trimmed(text, start, stop)


def _ends_a_sentence(text: str, start: int, end: re.Match[str]) -> bool:
    following = end[1]
    if following.islower() or following in ",;:)=<>%":
        return False
    if end[0] != ".":
        return True
    before = text[max(start, end.start() - _LOOK_BACK) : end.start()]
    near = max(len(before) - _LONGEST_ABBREVIATION, 0) if before[-1:].isalpha() else 0
    if _ABBREVIATION.search(before, near) or (before[-1:].isupper() and _INITIAL.search(before)):
        return bool(_OPENER.match(text, end.end())) and not before.strip().isdigit()
    return not (following.isdigit() and _BEFORE_NUMBER.search(before))


def trimmed(text: str, start: int, stop: int) -> Iterator[tuple[int, int]]:
    """The span without the space around it, if anything is left."""
    part = text[start:stop]
    if size := len(part.strip()):
        start += len(part) - len(part.lstrip())
        yield start, start + size
