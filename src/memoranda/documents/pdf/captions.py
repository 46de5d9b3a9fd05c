"""How a caption starts."""

import re

# After its number comes a stop, a capital or nothing. "Table 2 shows" is prose.
_NUMBER = (
    r"\.?\s*(?:[A-Z]{1,2}[-.]? ?)?(?:\d+(?:[-.–]\d+)*[a-zA-Z]?|[IVX]+|[A-Z])"
    r"(?:\s*$|\s*[:|—–]|\.(?!\d)|\s+-\s|\s+\((?i:cont)|\s+(?![a-zà-ÿ(]|\W))"
)
_BEFORE = r"(?i:(?:supplementa(?:ry|l)|extended data|appendix|online) )?"
TABLE_CAPTION = re.compile(
    rf"{_BEFORE}(?:tABLE|e?T(?i: ?a ?b ?l ?e|ableau|abelle|abla|abela|abella|abel|ab)|E(?i:xhibit)|Cuadro|Таблица|表){_NUMBER}"
)
FIGURE_CAPTION = re.compile(
    rf"{_BEFORE}(?:e?F(?i: ?i ?g ?u ?r ?e|igura|iguur|ig)|Abb(?:ildung)?|Chart|Scheme|Graph|Рис(?:унок)?|图|図){_NUMBER}"
)


def is_caption(text: str) -> bool:
    return bool(TABLE_CAPTION.match(text) or FIGURE_CAPTION.match(text))
