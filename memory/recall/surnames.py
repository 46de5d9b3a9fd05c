"""Tells a paper that is named by a bare surname from a person, an eponym or a common word."""

import re
from collections.abc import Callable

from memoranda.text.words import STOP_WORDS

_LEADS = re.compile(
    r"compar\w+|contrast|summari[sz]e|versus|vs|unlike|like|per|see|read|cite[sd]?|exclude|include|drop|skip|trust|"
    r"vergleich\w*|und|laut|bei|et|avec|selon|chez|y|e|con|com|segun|segundo|resum\w+"
)
_FOLLOWS = re.compile(
    r"papers?|stud(?:y|ies|ied)|articles?|trials?|et|versus|vs|und|y|e|(?:say|said|find|found|report|show|argu|claim|"
    r"conclud|use|measur|test|defin|describ|recruit|enrol|includ|exclud|agree|disagree|differ|compar|observ|propos|"
    r"recommend|mean|analy[sz]|choose|chose|handl|assess|explain|write|wrote|cite|discuss|sampl)(?:e?[sd]?|[a-z]ed)"
)
_AUXILIARIES = ("did", "does", "do")
_YEAR = re.compile(r"(?:1[89]|20)\d\d")


def is_named(query: str, spans: list[tuple[int, int]], first: int, last: int, is_common: Callable[[str], bool]) -> bool:
    """Whether the words from `first` up to `last`, a first author's surname, stand for the paper.

    `is_common` says whether other papers use a word too, as they do Fisher, Parkinson and Young.
    """
    start, end = spans[first][0], spans[last - 1][1]
    name = query[start:end]
    if name.lower() in STOP_WORDS or any(_YEAR.fullmatch(query[slice(*span)]) for span in spans[last : last + 4]):
        return False  # that year would have named it, were it this paper's
    before = query[slice(*spans[first - 1])].lower() if first and query[spans[first - 1][1] : start] == " " else ""
    after = query[slice(*spans[last])].lower() if last < len(spans) and query[end : spans[last][0]] == " " else ""
    if before and before not in STOP_WORDS and not _LEADS.fullmatch(before):  # "email Wang", "Maria Lopez"
        return False
    if before in ("my", "our", "a", "an") or re.search(r"\b(?:Dr|Prof|Mrs?|Ms)\.? $", query[:start]):
        return False
    if name.islower():
        return bool(_LEADS.fullmatch(before) or before in ("and", *_AUXILIARIES)) and not is_common(name)
    if _FOLLOWS.fullmatch(after):
        return before != "the" or not is_common(name)
    stands_alone = not after or after in STOP_WORDS
    if stands_alone and query[end : end + 2] not in ("'s", "’s") and query[end : end + 1] != "-":
        return True
    return (stands_alone or before in _AUXILIARIES) and not is_common(name)
