"""What a question asks of a paper: a result, a method, a limit, a definition, a reason, an overview or a credit.

The cues are in English, German, French, Spanish, Portuguese, Russian, Chinese and Japanese, without accents.
"""

import re
from typing import Literal

from memoranda.text.words import content_words, folded

Wanted = Literal["", "result", "method", "limit", "definition", "reason", "overview", "credit"]

_DONE = (
    r"measur|assess|evaluat|collect|recruit|select|chosen|choos|sampl|assign|allocat|randomi|divid|split|train|comput|"
    r"calculat|estimat|analy[sz]|test|prepar|built|build|implement|conduct|carr(?:y|ied)|perform(?:ed)? the|obtain|"
    r"determin|decid|record|check|validat|handl|control|blind|design|set up|ran\b|run\b|do\b|done|gather|process"
)
# The first that fits counts.
_CUES: dict[Wanted, str] = {
    "credit": r"\b(?:(?:do|does|did)\b.*\bcite\b|(?:its|their|the) (?:references|bibliography|reference list)\b|"
    r"affiliat|who (?:wrote|funded|paid|are the authors)|funding|funded|acknowledge?ments|(?:conflicts? of|competing) "
    r"interest|(?:what|which) licen[sc]e|corresponding author|data avail|zitier)|引用了|资助",
    "limit": r"\b(?:limitations?|(?:its|their|the|main|any|what) limits(?! of detection)|weaknesses|weak (?:points?|"
    r"spots?)|shortcomings?|caveats?|drawbacks?|flaws?|threats? to validity|fall short|(?:be|reasons? for) (?:cautio|"
    r"wary|s[ck]eptic)|undermin|trustworth|"
    r"(?:sources?|risks?) of bias|generali[sz]ab|schwach(?:en|stell|punkt)|einschrankungen|grenzen|"
    r"limitationen|limites|faiblesses|limitacion|debilidades|limitac|ограничени|недостатк)|局限|不足|缺点|限界",
    "overview": r"\b(?:summar(?:i[sz]e|y)|overview|sum up|tl ?dr|gist|take-?aways?|in (?:short|brief|a nutshell)|"
    r"(?:main|key|central|overall) (?:\w+ )?(?:findings?|results?|points?|ideas?|messages?|contributions?|claims?|"
    r"arguments?)|conclu(?:de|sion)|zusammenfass|fasse?\b.*\bzusammen|worum geht|resum[eiao]|de quoi (?:parle|traite)|"
    r"de que (?:se )?trata|кратко|резюм|о чем)|\babout\W*$|总结|概括|概述|摘要|讲了?什么|结论|要約|まとめ",
    "definition": r"\b(?:defin(?:e|ed|es|ition)|meant by|mean by|meaning of|stands? for|counts? as|definier|definic|"
    r"bedeutet|versteh\w+ .*unter|signifi(?:e|ca)\b|qu.est.ce qu.une?\b|что такое|определени)|\bmean\W*$|"
    r"^what (?:is|are) (?:an? )?(?!the\b)[\w-]+(?: [\w-]+)?\W*$|定[义義]|什么是|是什么意思|とは",
    "result": r"\b(?:compared? (?:with|to)(?= \w)|relative to|versus|vs\b|than\b|effects? (?:of|on|did|does)|impact|"
    r"affect|influenc|differ(?:ed|ence|s)?\b|outperform|improve|reduce|increase|decrease|lower\b|raise|change[ds]?\b|"
    r"happen|(?:results?|findings?)\b(?! (?:were|was) )|f[io]u?nd\b(?! out)|achiev|how (?:well|accurate|effective)|"
    r"ergebnis|wirk|einfluss|vergleich|resultat|effet|par rapport|resultado|efecto|efeito|en comparacion|результат|"
    r"влия|по сравнению)|[结結]果|影[响響]|效果|効果|相比|提高|降低",
    "method": rf"\b(?:how (?:\w+ )?(?:was|were|did|is|are|do|does)\b.*\b(?:{_DONE})|how (?:was|were)\b|methods?\b|"
    r"methodolog|procedure|protocol|set-?up|(?:study|trial|experimental|research) design|criteria|eligib|sample size|"
    r"statistic|software|equipment|apparatus|hyper-?parameter|(?:which|what)\b.*\b(?:used?|applied|employed)\b|"
    r"^who (?:was|were|could|took|particip)|wie wurden?|methode|verwendet|comment\b.*\b(?:ete|ont-ils)|utilis|como se|"
    r"como fo|metod|utiliz|метод|как (?:был|провод|измер))|方法|如何|怎[么样]|どのよう",
    "reason": r"\b(?:why|explain|explanation|mechanisms?|motivat|purpose|aims?\b|hypothes|warum|wieso|pourquoi|"
    r"por ?que|почему|зачем)|为什么|为何|なぜ",
}
_PATTERNS = {wanted: re.compile(cues) for wanted, cues in _CUES.items()}
_ONLY_ASKING = re.compile(
    r"(?:paper|article|stud|document|work|author|report|say|said|argu|compar|contrast|read|find|found|show|tell|"
    r"describ|explain|differ|please|give|brief|short|summar|overview|main|key|point|conclu|pdf|one|two|both).{0,5}"
)
_ASIDE = re.compile(r"\([^()]*\)")
_MOST_CHARACTERS = 400  # at the end of a long question
_SHORT, _OPENING = 7, 30  # content words, and characters


def wanted_by(question: str) -> Wanted:
    asked = plain(question)
    if has_no_subject(asked):
        return "overview"
    for wanted, cues in _PATTERNS.items():
        # Deep in a long question, "summary" or "defined" is a part of its subject.
        if (cue := cues.search(asked)) and (
            wanted not in ("overview", "definition") or cue.start() < _OPENING or len(content_words(asked)) <= _SHORT
        ):
            return wanted
    return ""


def plain(question: str) -> str:
    return " ".join(folded(_ASIDE.sub(" ", question[-_MOST_CHARACTERS:])).split())


def has_no_subject(question: str) -> bool:
    """As in "what does this paper say?"."""
    return all(map(_ONLY_ASKING.fullmatch, content_words(question)))
