"""Whether a question that names no paper is about the one under discussion."""

import re

from memoranda.text.words import content_words, folded

_THIS_PAPER = re.compile(
    r"\b(?:(?:this|that|these|those|the|same|both|either|each) (?:(?:two|three|attached|same) )?"
    r"(?:papers?|stud(?:y|ies)|articles?|documents?|pdfs?|preprints?|trials?|manuscripts?|authors?)"
    r"(?! (?:on|about|by|of|that|which)\b)|"
    r"this (?:work|report|book|review|thesis|one)|dies\w+ (?:studie|artikel|arbeit|paper)\w*|die autoren|"
    r"ce(?:t|tte|s) (?:article|etude|papier)s?|les auteurs|est[eao]s? (?:articulo|estudio|artigo|estudo|trabajo)s?|"
    r"l?os autores|эт\w+ (?:стать|работ|исследовани)\w+|авторы)\b|"
    r"[这這该該本此][篇项項个]?(?:论文|論文|文章|研究)|本文|この(?:論文|研究)"
)
_PRONOUN = re.compile(r"\b(?:its?|they|their|them|there|(?:this|that)(?=\W*$))\b|它|他们|其")
# Words that could be asked of any paper.
_OF_ANY_PAPER = re.compile(
    r"(?:main|key|major|primary|overall|big|larg|long|limit|weak|strength|caveat|flaw|result|find|found|conclu|method|"
    r"approach|design|sampl|size|particip|subject|data|outcome|measur|statist|analy|test|use|effect|signific|aim|"
    r"hypothes|contribut|implicat|future|work|fund|summar|overview|abstract|tell|explain|describ|give|list|please|"
    r"ok|detail|say|show|baselin|control|setting|follow|ethic)\w*"
)


def points_back(question: str) -> bool:
    asked = folded(question)
    if _THIS_PAPER.search(asked):
        return True
    # A pronoun that follows a subject stands for that: "how do magpies feed their young?"
    pronoun = _PRONOUN.search(asked)
    words = content_words(asked[: pronoun.start()] if pronoun else asked)
    return bool(pronoun or words) and all(map(_OF_ANY_PAPER.fullmatch, words))


def without_pointer(question: str) -> str:
    """Left in, "this paper" finds each sentence that begins with it."""
    return _THIS_PAPER.sub(" ", question.lower())
