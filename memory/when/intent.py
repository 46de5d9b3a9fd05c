"""Tells whether a query asks about our own conversations, and what about."""

import re
from dataclasses import dataclass
from itertools import accumulate

from memoranda.memory.when.rules import phrase
from memoranda.memory.when.vocabulary import FILLER, PUNCTUATION, word_set
from memoranda.memory.when.words import Word

TIME = "<time>"  # stands for the time phrase in the patterns below

# Whoever of us is their subject, these are about the conversation.
_SAY = (
    r"discus+(?:ed|ing)?|talk(?:ed|ing)?|session|chatt(?:ed|ing)|sp(?:eak|oke|oken|eaking)|say(?:ing)?|said"
    r"|tell(?:ing)?|told|ask(?:ed|ing)?|mention(?:ed|ing)?|(?:bring|brought) up|decid(?:e|ed|ing)|conclud(?:e|ed)"
    r"|(?:work(?:ed|ing)?|focus(?:ed|ing)?|touch(?:ed)?|settled?) on|cover(?:ed|ing)?|(?:go|went|gone|going) over"
    r"|research(?:ed|ing)?|look(?:ed|ing)? (?:into|up)"
)
# "What did we review?" is about the conversation, but "what did I review?" is about the user's life.
_SAY_TOGETHER = (
    r"agreed?|recommend(?:ed)?|suggest(?:ed)?|explain(?:ed)?|advised?|proposed?|answer(?:ed)?|repl(?:y|ied)|review(?:ed)?"
    r"|explor(?:e|ed|ing)|debat(?:e|ed|ing)|brainstorm(?:ed|ing)?|address(?:ed)?|tackl(?:e|ed|ing)|conversed?|establish(?:ed)?"
    r"|(?:g[ia]ve|show(?:ed)?|sen[dt]|t(?:each|aught)|help(?:ed)?) me|(?:figur|hash|work|sort|thrash)(?:e|ed|ing)? out"
    r"|(?:go|went|gone|get|got|dig|dug|dive|dove|delved?|r[au]n|work|worked|working) (?:into|through)|look(?:ed|ing)? at"
    r"|c[oa]me up with|land(?:ed)? on|(?:deal|dealt|dealing) with|\w+ (?:on )?about"
)
# These say nothing of the subject, so they count only when there is no topic.
_DO = (
    r"do|did|doing|done|up to|on about|on|at|get|got|accomplish(?:ed)?|achieved?|learn(?:ed|t)?|finish(?:ed)?|ma[dk]e"
    r"|reach(?:ed)?|have|had|f(?:i|ou)nd|spen[dt]|stud(?:y|ied|ying)|in the middle of|busy with"
)
_HELPER = r"(?:did|didn 't|have|haven 't|had|was|were|'d)"
_BETWEEN = (
    r"(?:(?:have|had|'d|was|were|been|both|all|2|guys|just|ever|even|already|last|1th|end up|ended up|\w+ly) ){0,3}"
)
_WE = r"(?:we|you and (?:i|me)|me and you|the 2 of us)"

_SPEAKER_FRAME = phrase(
    rf"(?P<helper>{_HELPER} )?(?<!and )(?:(?P<we>{_WE})|(?P<you>you)|i) {_BETWEEN}"
    rf"(?:(?P<say>{_SAY})|(?P<together>{_SAY_TOGETHER})|(?P<do>{_DO}))"
)
_OTHER_FRAME = phrase(
    r"(?:was|were|been|got|'s|things|topics|stuff|everything|anything|what) (?:being |\w+ly )?"
    r"(?:discussed|talked|said|asked|mentioned|covered|decided|agreed|concluded|raised|brought up|worked on|spoken|touched on)"
    r"(?! by (?!you|me|us))|(?:what|that|topics|things|subjects|anything) (?:came|come|has come|have come) up"
    rf"|did (?:\S+ ){{1,3}}come up|our (?:{TIME} 's )?(?:sessions?|talks?|exchanges?)|{TIME} (?:'s )?sessions?(?! with)"
    rf"|(?:sessions?|my questions) (?:from |on |of )?{TIME}|(?:catch|fill) me (?:up|in)|(?:bring|get) me up to (?:speed|date)"
)
_RESUME = phrase(
    rf"(?:where|how far) (?:{_HELPER} )?(?:we|i|you) {_BETWEEN}(?:(?:leave|left) (?:off|it|things)|stop(?:ped)?|(?:get|got) (?:up )?to)"
    r"|where (?:were we|was i(?= [?.]| $)|we were|did we (?:end|finish|land))|how far did we get|(?:catch|fill) me (?:up|in)"
    r"|(?:bring|get) me up to (?:speed|date)|what did i miss|refresh my memory|jog my memory"
)
# They ask for a look-back only when the time is all that they name: "summarise last week", not "last week's news".
_REQUEST = word_set("""recap summary summarize summarise review rundown overview highlights takeaways remind remember
    recall topics subjects themes decisions conclusions history transcript notes messages questions session sessions
    happened happen tldr refresher gist replay discussed talked said covered decided digest""")
_QUESTION = _REQUEST | word_set(
    "what which when where how why who whether ? things stuff everything anything list show find"
)
_PAST = re.compile(r"\b(?:did|didn|have|haven|had|was|were|\w+ed|said|told|spoke|brought|went|got|gave|sent|d)\b")
_NOT_PAST = word_set("can could should shall will would may might must to if as")
_OTHER_PERSON = re.compile(r" (?:(?:to|with) (?!you |me |us |<|regard|respect)|(?:my|him|her|them|his|their) )")
_INTRODUCES_TOPIC = word_set("about regarding re concerning especially specifically particularly on for speaking")
_NOT_TOPIC = FILLER | {TIME, "以来", "以后", "以前", "为止"}


@dataclass(frozen=True)
class Intent:
    about_us: bool  # it asks what was said between the user and the assistant
    topic: list[Word]  # the words that say what about
    resumes: bool = False  # "where did we leave off"
    requests: bool = False  # "recap", with nobody named as the speaker
    present: bool = False  # "what do we discuss": a look-back only if the time is clearly past
    asides: int = 0  # how many other words of substance stand in clauses of their own


def read_intent(words: list[Word]) -> Intent:
    """`words` has TIME in place of the time phrase."""
    texts = [word.text for word in words]
    line = f" {' '.join(texts)} "
    index = {offset: place for place, offset in enumerate(accumulate((len(text) + 1 for text in texts), initial=0))}
    asks = not _QUESTION.isdisjoint(texts)
    strong = [*_OTHER_FRAME.finditer(line), *(resumes := list(_RESUME.finditer(line)))]
    weak, present = [], []
    for match in _SPEAKER_FRAME.finditer(line):
        start = index[match.start()]
        before = texts[max(0, start - 8) : start]
        if (before and before[-1] in _NOT_PAST) or _tells_someone_else(match, line):
            continue
        if not (match["helper"] or _PAST.search(match[0])):
            present += [match] if asks and match["say"] else []
        elif match["say"] or (match["together"] and (match["we"] or match["you"])):
            # "I worked on my thesis today, can you help?" is news, not a question about the past.
            if match["helper"] or not _QUESTION.isdisjoint(before) or (asks and (match["we"] or match["you"])):
                strong.append(match)
            elif (match["we"] or match["you"]) and before:
                weak.append(match)
        elif match["we"] and asks:
            weak.append(match)
    framed = {place for m in strong + weak + present for place in range(index[m.start()], index[m.end()])}
    spoken = _chinese_verbs(texts) if asks else set()
    topic, asides = _topic(words, framed | spoken)
    about_us = bool(strong or spoken or ((weak or present) and asks and not topic))
    only_present = bool(present) and not (strong or weak or spoken)
    return Intent(about_us, topic, bool(resumes), not _REQUEST.isdisjoint(texts), only_present, asides)


def _tells_someone_else(match: re.Match[str], line: str) -> bool:
    """As in "what did I tell my landlord" and "what did I say to Dana"."""
    if not re.match(r"talk|spok|speak|sa[yi]|tell|told|ask|session|chat|mention", match["say"] or ""):
        return False
    other = _OTHER_PERSON.match(line, match.end())
    return bool(other and (other[0].strip() in ("to", "with") or match["say"].startswith(("tell", "told", "ask"))))


def _chinese_verbs(texts: list[str]) -> set[int]:
    """The verbs of talking whose subject is one of us. Chinese may leave that out, but not a third person."""
    places = set()
    ours, in_topic = True, False
    for place, text in enumerate(texts):
        if text in PUNCTUATION or text in ("we", "i", "you"):
            ours, in_topic = True, False
        elif text == "about":
            in_topic = True
        elif text == "聊" and ours:
            places.add(place)
        elif text not in _NOT_TOPIC and not in_topic:
            ours = False
    return places


def _topic(words: list[Word], framed: set[int]) -> tuple[list[Word], int]:
    """The words of substance, less those of an aside such as "my mind has gone blank"; and how many those were."""
    clauses: list[list[int]] = [[]]
    for place, word in enumerate(words):
        if word.text in PUNCTUATION or (word.text in ("what", "where") and {place, place + 1} & framed):
            clauses.append([])
        if word.text not in PUNCTUATION:
            clauses[-1].append(place)
    topic: list[Word] = []
    asides: list[Word] = []
    refers = False
    for clause in filter(None, clauses):
        texts = [words[place].text for place in clause]
        substance = [words[p] for p in clause if p not in framed and _has_substance(words, p)]
        labels = clause[-1] + 1 < len(words) and words[clause[-1] + 1].text == ":" and len(clause) == len(substance)
        if not framed or labels or framed.intersection(clause) or TIME in texts or texts[0] in _INTRODUCES_TOPIC:
            topic += substance
            refers |= bool(re.search(r"\b(?:about|on|discuss\w*) (?:it|that|them|this)\b", " ".join(texts)))
        else:
            asides += substance
    if refers or len(asides) > 8:
        return sorted(topic + asides, key=lambda word: word.start), 0
    return topic, len(asides)


def _has_substance(words: list[Word], place: int) -> bool:
    if words[place].text not in _NOT_TOPIC:
        return True
    # A word of asking is a topic like any other in "what did we say about memory".
    before = [word.text for word in words[max(0, place - 2) : place]]
    led = before[-1:] in (["about"], ["regarding"]) or before in (["about", "the"], ["about", "my"])
    return led and words[place].text in _TOPICAL


_TOPICAL = word_set("""account activity agenda assistant context core course focus history log memory memories notes
    record resume review speed time work may key level messages questions decisions types""")
