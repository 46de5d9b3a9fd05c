"""What a section is for, from its heading."""

import re
from typing import Literal, get_args

from memoranda.text.words import folded

# "front" is a byline, an affiliation or a licence; "back" is thanks, funding and declarations. "" is any other text.
Kind = Literal[
    "", "title", "front", "abstract", "introduction", "methods", "results", "discussion", "limitations", "conclusion",
    "references", "back",
]  # fmt: skip
KINDS: tuple[Kind, ...] = get_args(Kind)  # stores keep places in it, so add only at its end
UNTELLING: tuple[Kind, ...] = ("front", "references", "back")  # they match many questions, and answer few

_NUMBER = re.compile(r"^(?:(?:\d+|[ivx]+|[a-z])(?:\.\d+)*(?:[.):]\s*|\s+)\|?\s*|[一二三四五六七八九十\d]+[、.\s]?\s*)")
# Whole headings, without accents. The first that fits counts.
_NAMES: dict[Kind, str] = {
    "abstract": r"abstract|(?:executive |author |plain language |lay )?summary|synopsis|"
    r"zusammenfassung|kurzfassung|resume|resumen|resumo|riassunto|samenvatting|аннотация|реферат|摘 ?要|"
    r"要旨|概要|초록",
    "references": r"references?(?: and notes| cited| list)?|bibliogra\w+|works cited|literature? cited|"
    r"literatur(?:verzeichnis)?|referencias(?: bibliograficas)?|(?:список )?литератур[аы]|参考文献|참고 ?문헌",
    "back": r"acknowledge?ments?|funding(?: \w+)?|(?:credit )?author(?:s|ship)?['’]?s? (?:contributions?|information|"
    r"details)(?: statement)?|contributors|(?:declarations? of |potential )?(?:competing|conflicts? of|conflicting) "
    r"interests?(?: statement)?|declarations?(?: of interests?)?|disclosures?(?: statement)?|financial (?:support|"
    r"disclosures?)|pre-publication history|publisher['’]s note|peer review(?: information)?|consent for publication|"
    r"data availability(?: statement)?|availability of data[\w ]*|additional information|"
    r"open access|orcid(?: ids?)?|danksagung|remerciements|agradecimientos|agradecimentos|благодарности|致 ?谢|謝辞",
    "limitations": r"(?:\w+,? ){0,4}(?:limitations?|weaknesses|caveats|shortcomings)(?:,? \w+){0,5}|threats to "
    r"validity|limitationen|einschrankungen|limites|limitaciones|limitacoes|ограничения(?: \w+)?|(?:研究)?局限性?|限界",
    "results": r"(?:(?:main|key|principal|experimental|empirical|numerical|simulation|research) )?(?:results?|findings)"
    r"(?:(?: and| &|/) ?[\w ]+)?|[\w ]+(?: and |/)(?:\w+ )?(?:results|findings)|experiments?|(?:experimental |"
    r"empirical )?evaluations?|ablations?(?: stud\w+)?|ergebnisse(?: und \w+)?|resultats(?: et \w+)?|"
    r"resultados(?: [ye] \w+)?|risultati|resultaten|результаты(?: [\w ]+)?|(?:实验|研究)?[结結]果(?:[与和及]\w+)?|결과",
    "methods": r"(?:[\w,]+ ){0,4}(?:methods?|methodology)(?:(?: and| &|/) ?[\w ]+)?|materials?|(?:our |proposed )?"
    r"approach|experimental(?: (?:section|procedures?|set-?up|settings?|design|details))?|(?:study|research|trial) "
    r"(?:design|area|sites?|population)(?: and \w+)?|implementation details|(?:statistical|data) analys[ie]s|data "
    r"collection|(?:material und )?method(?:en|ik|e)|(?:materiels? et )?methodes|(?:materia\w+ [ye] )?metod\w+|"
    r"(?:материалы? и )?методы(?: \w+)?|(?:\w{2}[与和])?(?:研究|实验)?方法|방법",
    "conclusion": r"(?:\w+ ){0,2}(?:conclusions?|concluding remarks)(?:,? [\w&]+){0,5}|summary and \w+(?: \w+)?|"
    r"outlook|future (?:work|directions|research)|fazit|schlussfolgerung(?:en)?|conclusiones|conclus(?:ao|oes|ioni)|"
    r"conclusies?|заключение|выводы|[结結][论論语]|总结|おわりに|まとめ|결론",
    "discussion": r"(?:general )?discussions?(?: and [\w ]+)?|diskussion|discusion|discussao|discussione|discussie|"
    r"обсуждение(?: \w+)?|讨 ?论|討論|考察|고찰",
    "introduction": r"introduction(?: and [\w ]+)?|background(?:(?: and| &|/) ?[\w ]+)?|related works?|(?:prior|"
    r"previous) work|literature review|motivation|preliminaries|einleitung|einfuhrung|hintergrund|introduccion|"
    r"introducao|introduzione|inleiding|введение|[引前]\s?言|绪论|背景|はじめに|序論|서론",
}
# These name a part only inside a structured abstract.
_PARTS: dict[Kind, str] = {
    "introduction": r"(?:study )?(?:objectives?|aims?|purposes?|goals?)(?: [\w ]+)?|context|importance|rationale|ziel|"
    r"objectifs?|objetivos?|цель|目的",
    "methods": r"(?:study )?(?:design|settings?|participants|patients|subjects|interventions?|measurements)[\w ,/]*|"
    r"(?:main |primary )?outcomes?(?: and)?(?: measures?)?",
    "conclusion": r"interpretation|implications|significance",
    "back": r"(?:clinical )?trial registration(?: \w+)?|(?:electronic )?supplementary material",
    "front": r"key ?words?|index terms|关键词",
}
_PATTERNS = {kind: re.compile(names) for kind, names in _NAMES.items()}
_PART_PATTERNS = {kind: re.compile(names) for kind, names in _PARTS.items()}
_LONGEST = 80  # characters


def kind_of(heading: str, *, in_abstract: bool = False) -> Kind:
    if len(heading) > _LONGEST:
        return ""
    plain = " ".join(folded(heading).strip(" *_:：.").split())
    for name in dict.fromkeys([plain, _NUMBER.sub("", plain)]):
        for kind, pattern in [*_PATTERNS.items(), *(_PART_PATTERNS.items() if in_abstract else ())]:
            if pattern.fullmatch(name):
                return kind
    return ""
