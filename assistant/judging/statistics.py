"""A result's statistics in words. A small model reads figures slowly, and doesn't know what p = 0.18 means."""

import re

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
_LEVEL = 0.05


def in_words(evidence: str, claim: str) -> str:
    """Without intervals and pointers to figures, and with each p-value read out. What the claim gives stays."""
    given = set(_NUMBER.findall(claim))

    def dropped(found: re.Match[str]) -> str:
        return found[0] if given & set(_NUMBER.findall(found[0])) else ""

    def read_out(found: re.Match[str]) -> str:
        value, sign = float(found["value"].replace("·", ".")), found["sign"]
        if dropped(found) or (value > _LEVEL and sign in "<≤") or (value < _LEVEL and sign in ">≥"):
            return found[0]
        if value == _LEVEL and sign == "=":
            return found[0]
        return "significant" if value <= _LEVEL and sign not in ">≥" else "no significant difference"

    for pattern in _INTERVAL, _SPREAD, _POINTER:
        evidence = pattern.sub(dropped, evidence)
    return _EMPTIED.sub("", _P_VALUE.sub(read_out, evidence))
