"""What most research reports, as readers ask for it and as authors write it. The two seldom share a word.

All of it is model-written.
"""

import re
from typing import NamedTuple

from memoranda.evidence.wanted import Wanted, plain


class Staple(NamedTuple):
    wanted: Wanted
    words: str  # that authors use
    cues: str  # in a question, without accents
    examples: tuple[str, ...]  # of questions, for an embedder to know others by


STAPLES = [
    Staple(
        "method",
        "participants subjects eligible inclusion exclusion criteria recruited",
        r"\b(?:eligib|inclusion|exclusion|teilnehm)|^who\b.*\b(?:part\b|particip|includ|studied|join|enrol|recruit|"
        r"qualif|subjects|sample)|\b(?:what|which) (?:\w+ ){0,3}(?:participants|population|subjects)|纳入|受试者",
        (
            "Who were the participants?",
            "What were the inclusion and exclusion criteria?",
            "Who was not allowed to join?",
            "What sort of population was recruited?",
            "What requirements did people have to meet to be included?",
        ),
    ),
    Staple(
        "method",
        "sample size power calculation detect",
        r"\b(?:sample size|power(?:ed| (?:calc|analy))|stichprobe|taille de l.echantillon|tamano de \w+ muestra)|"
        r"样本量|\b(?:deci[ds]|determin|cho[os]|justif|calculat|work\w* out|settle|arriv)"
        r".*\b(?:how (?:many|big)|number of)",
        (
            "How was the sample size determined?",
            "Did it have enough statistical power?",
            "How many participants were required?",
            "What is the reason for the number of people included?",
        ),
    ),
    Staple(
        "method",
        "randomization randomisation randomly allocation assigned",
        r"\b(?:assign|allocat|divid|split|sort|put|plac)\w*\b.*\b(?:groups?|arms?|conditions?|treatments?)\b|"
        r"\b(?:randomi[sz]|allocation|aleatori)|随机|分组",
        (
            "How was randomisation done?",
            "How were subjects allocated to conditions?",
            "What decided which group a person was in?",
            "Who received the intervention and who the control, and how was that chosen?",
        ),
    ),
    Staple(
        "method",
        "statistical analysis test",
        r"\b(?:statisti|estadisti|статист)|\b(?:tests?|analy[sz]\w+)\b.*\b(?:data|numbers|results)\b|"
        r"\b(?:data|results)\b.*\banaly[sz]|统计",
        (
            "What statistical methods were used?",
            "How were the data analysed?",
            "How was significance tested?",
            "What kind of model was fitted to the data?",
        ),
    ),
    Staple(
        "method",
        "blinded masked unaware",
        r"\b(?:blind|mask)(?:ed|ing)\b",
        ("Was it blinded?", "Did participants or assessors know which condition they were in?"),
    ),
    Staple(
        "method",
        "ethics approval approved committee consent",
        r"\b(?:ethi[ck]|ethiq|etic[ao])|伦理",
        ("Was there ethical approval?", "Did they get consent or permission?"),
    ),
    Staple(
        "method",
        "dataset data collected source",
        r"\b(?:what|which) data ?(?:sets?)?\b",
        ("What data were used?", "Where did the data come from?"),
    ),
    Staple(
        "method",
        "received control",
        r"\bcontrol (?:group|condition)\b.*\b(?:get|given|receive)",
        ("What did the comparison group receive?", "What did the intervention consist of?"),
    ),
    Staple(
        "method",
        "outcome measured",
        r"\b(?:what|which) (?:\w+ ){0,3}(?:outcomes?|endpoints?|metrics?)\b(?! of)",
        ("Which outcomes were measured?", "What was the main endpoint or metric?"),
    ),
    Staple(
        "",
        "withdrew lost completed",
        r"\b(?:drop(?:ped)? ?-?outs?|attrition)\b",
        ("How many participants withdrew?", "Did everyone finish?"),
    ),
    Staple(
        "limit",
        "limitations weakness caveat",
        r"\b(?:limitations?|weaknesses)\b",
        (
            "What are the limitations?",
            "What shortcomings do the authors acknowledge?",
            "Why should the results be treated with caution?",
            "What might bias or weaken the findings?",
            "How far can we trust it, and what is wrong with it?",
        ),
    ),
    Staple(
        "credit",
        "funding funded grant supported",
        r"\b(?:fund(?:ed|ing|ers?)|paid for|sponsor|financ(?:ed|iert|e par))|资助",
        ("Who funded the research?", "Where did the money come from?"),
    ),
    Staple(
        "",
        "future further",
        r"\b(?:future|further) (?:work|research|stud)|\b(?:next steps|open (?:questions|problems))",
        ("What future work is suggested?", "What remains to be done?"),
    ),
    Staple(
        "reason",
        "aim objective purpose hypothesis",
        r"\b(?:aims?|purpose|research questions?|hypothes[ie]s|set out)\b",
        ("What was the aim?", "What question did they try to answer?"),
    ),
    Staple(
        "overview",
        "",
        r"\bsummar(?:i[sz]e|y)\b",
        ("Summarise it.", "What is it about?", "What are the main conclusions?", "What did they find?"),
    ),
]


def usual_words(question: str, wanted: Wanted) -> str:
    """Further words to look for in a paper."""
    if wanted in ("limit", "result", "overview"):
        return " ".join(staple.words for staple in STAPLES if staple.wanted == wanted)
    return " ".join(staple.words for staple in STAPLES if re.search(staple.cues, plain(question)))
