"""How a caption starts."""

import re

# After its number comes a stop, a capital or nothing. "Table 2 shows" is prose.
_NUMBER = (
    r"\.?\s*(?:[A-Z]{1,2}[-.]? ?)?(?:\d+(?:[-.–]\d+)*[a-zA-Z]?|[IVX]+|[A-Z])"
    r"(?:\s*$|\s*[:|—–]|\.(?!\d)|\s+-\s|\s+\((?i:cont)|\s+(?![a-zà-ÿ(]|\W))"
)
_BEFORE = r"(?i:(?:supplementa(?:ry|l)|extended data|appendix|online) )?"
_TABLE = r"(?=e?T|tA|[ECТ表])(?i:e?t ?a ?b ?l ?e|tableau|tabell?[ae]|tabla|tabel|tab|exhibit|cuadro|таблица|表)"
_FIGURE = (
    r"(?=e?F|[ACGSР图図])(?i:e?f ?i ?g ?u ?r ?e|figura|figuur|fig|abb(?:ildung)?|"
    r"chart|scheme|graph|рис(?:унок)?|图|図)"
)
TABLE_CAPTION = re.compile(_BEFORE + _TABLE + _NUMBER)
FIGURE_CAPTION = re.compile(_BEFORE + _FIGURE + _NUMBER)


def is_caption(text: str) -> bool:
    return bool(TABLE_CAPTION.match(text) or FIGURE_CAPTION.match(text))
