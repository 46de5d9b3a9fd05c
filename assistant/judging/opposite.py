"""A claim with its direction turned round. A small model that agrees with both has only matched their words."""

import re

_PAIRS = """higher/lower greater/smaller larger/smaller longer/shorter faster/slower better/worse more/less more/fewer
    stronger/weaker positively/negatively increase/decrease increases/decreases increased/decreased increase/reduce
    increases/reduces increased/reduced raises/lowers raised/lowered rose/fell rises/falls improves/worsens
    improved/worsened promotes/inhibits promoted/inhibited enhances/suppresses enhanced/suppressed enhances/impairs
    enhanced/impaired causes/prevents caused/prevented upregulated/downregulated upregulates/downregulates"""
_OPPOSITES = {
    word: other
    for one, two in (pair.split("/") for pair in reversed(_PAIRS.split()))
    for word, other in ((one, two), (two, one))
}
_DIRECTION = re.compile(rf"(?<![\w-])(?:{'|'.join(_OPPOSITES)})(?![\w-])")
# The "no" of "compared with no treatment" denies nothing.
_DENIAL = re.compile(
    r"(?i)n['’]t\b|\b(?:not|never|cannot|neither|(?<!than )(?<!with )(?<!to )(?<!and )(?<!or )no)\b|"
    rf"\b(?:no|without) (?:\w+ )?(?:significant|{_DIRECTION.pattern})"
)


def opposite_of(claim: str) -> str | None:
    """None if it has no direction in English, or denies one: what didn't rise need not have fallen."""
    if _DENIAL.search(claim) or not (found := list(_DIRECTION.finditer(claim))):
        return None
    word = next((each for each in reversed(found) if re.search(r"\bthan\b", claim[each.end() :])), found[0])
    return claim[: word.start()] + _OPPOSITES[word[0]] + claim[word.end() :]
