"""A result's statistics in words. A small model reads figures slowly, and doesn't know what p = 0.18 means."""

import re

from memoranda.assistant.judging.opposite import opposite_of

_N = r"[-−–+]?\d*[.·]?\d+ ?%?"
_RANGE = rf"{_N} ?(?:to|[-–−,]) ?{_N}"
_P_VALUE = re.compile(
    r"\b[pP](?:[- ]?values?)? ?(?P<sign>[=<>≤≥]) ?(?P<value>0?[.·]\d+|1(?:\.0+)?\b)(?! ?[×x] ?10|[eE]-)"
)
_INTERVAL = re.compile(
    rf"[,;]? ?9\d ?% ?(?:CI|(?i:confidence interval))(?: [\[(]CI[\])])?[,:= ]*(?:{_RANGE}|[\[(]{_RANGE}[\])])"
)
_SPREAD = re.compile(r" ?± ?\d*\.?\d+")
_POINTER = re.compile(r" ?\((?i:see )?(?i:fig|table|supplement|appendix)[^()]{0,30}\)| ?\[\d[\d,– -]{0,20}\]")
_EMPTIED = re.compile(r" ?\(\s*\)| ?\[\s*\]|(?<=\()[,; ]+")
_NUMBER = re.compile(r"\d*\.?\d+")
_HEDGED = re.compile(r"(?i)\b(?:non-? ?|in)significan|\b(?:trend|tend|numerical|slight|marginal|borderline)|\bp ?[=>≥]")
_ADMISSION = re.compile(
    r"(?i)\b(?:but|although|though|however),? (?:(?:the|this|these|that|it|differences?|was|were|did) ){0,4}"
    r"not (?:reach )?(?:statistical(?:ly)? )?significan\w+"
)
# Beside the one that was tested, the evidence may give a result with no p-value.
_OTHER_RESULT = re.compile(r"(?i)\b(?:while|whereas|but|however|although|(?<!not )(?<!differ )significantly)\b")
_LEVEL = 0.05


def in_words(evidence: str, claim: str) -> str:
    """Without intervals and pointers to figures, and with each p-value read out. What the claim gives stays."""
    given = set(_NUMBER.findall(claim))

    def dropped(found: re.Match[str]) -> str:
        return found[0] if given & set(_NUMBER.findall(found[0])) else ""

    def read_out(found: re.Match[str]) -> str:
        if dropped(found) or (significant := _significant(found)) is None:
            return found[0]
        return "significant" if significant else "no significant difference"

    for pattern in _INTERVAL, _SPREAD, _POINTER:
        evidence = pattern.sub(dropped, evidence)
    return _EMPTIED.sub("", _P_VALUE.sub(read_out, evidence))


def overstates(claim: str, evidence: str) -> bool:
    """Whether the claim gives a direction as fact, where every test of its evidence found none."""
    tests, (rest, admissions) = list(_P_VALUE.finditer(evidence)), _ADMISSION.subn("", evidence)
    if not (tests or admissions) or not opposite_of(claim) or _HEDGED.search(claim) or _OTHER_RESULT.search(rest):
        return False
    return all(_significant(test) is False for test in tests)


def _significant(p_value: re.Match[str]) -> bool | None:
    """None if it could be on either side of the level."""
    value, sign = float(p_value["value"].replace("·", ".")), p_value["sign"]
    if (value > _LEVEL and sign in "<≤") or (value < _LEVEL and sign in ">≥") or (value == _LEVEL and sign == "="):
        return None
    return value <= _LEVEL and sign not in ">≥"
