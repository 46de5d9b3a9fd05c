"""Whether a sentence states something that a source could bear out."""

import re

from memoranda.text.words import UNSPACED_UNIT, words

_FEWEST_WORDS = 3
# A text's words about itself, about what is missing, and about what should be done.
_ASIDE = re.compile(
    r"(?i)^\W*(?:(?:in )?(?:this|the (?:next|following|present)) "
    r"(?:report|section|chapter|review|draft|essay|thesis)\b|"
    r"(?:here,? )?(?:we|I) (?:will|shall|now|aim|propose|thank|turn|begin|review|describe|discuss)\b|see\b|"
    r"(?:further|future|more) (?:research|work|stud|trials)|it (?:is|remains) (?:unclear|unknown|not known)|"
    r"(?:no|none of the) (?:sources?|evidence|quotes?)\b|the (?:sources|evidence|quotes) (?:do|does|did)(?: not|n.t))"
)


def states_a_fact(sentence: str) -> bool:
    """Not a question, a lead-in, a fragment or a signpost. In doubt it does, since it is then checked."""
    sentence = sentence.strip().rstrip('*_"”’)')
    if sentence.endswith(("?", "？", ":", "：")) or _ASIDE.match(sentence):
        return False
    return max(len(words(sentence)), len(UNSPACED_UNIT.findall(sentence)) // 2) >= _FEWEST_WORDS
