"""Tells whether a query asks about our own conversations, and what about."""

import re
from dataclasses import dataclass
from typing import Literal

from memoranda.memory.time_phrases.rules import JoinedWords, phrase
from memoranda.memory.time_phrases.vocabulary import FILLER, GRAMMAR, PUNCTUATION, QueryWord, word_set

TIME = "<time>"  # stands for the time phrase in the patterns below


def _any(*patterns: str) -> str:
    return "|".join(patterns)


# Whoever of us is their subject, these are about the conversation.
_SAY = _any(
    r"discus+(?:ed|ing)?|talk(?:ed|ing)?|session|chatt(?:ed|ing)|sp(?:eak|oke|oken|eaking)|say(?:ing)?|said",
    r"tell(?:ing)?|told|ask(?:ed|ing)?|mention(?:ed|ing)?|(?:bring|brought) up|decid(?:e|ed|ing)|concluded?",
    r"(?:work(?:ed|ing)?|focus(?:ed|ing)?|touch(?:ed)?|settled?) on|cover(?:ed|ing)?|(?:go|went|gone|going) over",
    r"(?:curious|wondering) about|chit - session|want(?:ed)? to know|need(?:ed)? help|inquired?|\w+ you (?:about|with)",
    r"research(?:ed|ing)?|look(?:ed|ing)? (?:into|up)",
)
# "What did we review?" is about the conversation, but "what did I review?" is about the user's life.
_SAY_TOGETHER = _any(
    r"agreed?|recommend(?:ed)?|suggest(?:ed)?|explain(?:ed)?|advised?|proposed?|answer(?:ed)?|repl(?:y|ied)",
    r"review(?:ed)?|explor(?:e|ed|ing)|debat(?:e|ed|ing)|brainstorm(?:ed|ing)?|address(?:ed)?|tackl(?:e|ed|ing)",
    r"conversed?|establish(?:ed)?|consider(?:ed)?|examined?|analy[sz]ed?|look(?:ed|ing)? at|c[oa]me up with",
    r"(?:g[ia]ve|show(?:ed)?|sen[dt]|teach|taught|help(?:ed)?) me|(?:figur|hash|work|sort|thrash)(?:e|ed|ing)? out",
    r"(?:go|went|gone|get|got|dig|dug|dive|dove|delved?|r[au]n|work(?:ed|ing)?) (?:into|through)",
    r"(?:land|end|finish)(?:ed)? (?:on|with)|deal(?:t|ing)? with|\w+ (?:on )?about|\w+ upon",
)
# These say nothing of the subject, so they count only when there is no topic.
_DO = _any(
    r"do|did|doing|done|up to|on|at|get|got|accomplish(?:ed)?|achieved?|learn(?:ed|t)?|finish(?:ed)?|ma[dk]e",
    r"solved?|mee?t|reach(?:ed)?|have|had|find|found|spen[dt]|stud(?:y|ied|ying)|in the middle of|busy with",
)
_HELPER = r"(?:did|didn 't|have|haven 't|had|was|were|'d)"
_BETWEEN = r"(?:(?:have|had|'d|was|were|been|both|all|2|just|ever|even|already|last|1th|end(?:ed)? up|\w+ly) ){0,3}"
_WE = r"(?:we|you and (?:i|me)|me and you|the 2 of us)"

_SPEAKER_FRAME = phrase(
    rf"(?P<helper>{_HELPER} )?(?<!and )(?:(?P<we>{_WE})|(?P<you>you)|i) {_BETWEEN}"
    rf"(?:(?P<say>{_SAY})|(?P<together>{_SAY_TOGETHER})|(?P<do>{_DO}))"
)
_SAID = r"discussed|talked|said|asked|mentioned|covered|decided|agreed|concluded|raised|brought up|worked on|spoken"
_OTHER_FRAME = phrase(
    _any(
        rf"(?:was|were|been|got|'s|things|topics|stuff|\w+thing|what) (?:being |\w+ly )?(?:{_SAID}|touched on)"
        r"(?! at | by (?!you|me|us))",
        r"(?:what|that|topics|things|subjects|anything) (?:came|has come|have come) up|come up(?! with)",
        rf"(?:what|how) did (?:our |{TIME} |'s |sessions? ){{2,4}}\w+",
        rf"our (?:{TIME} 's )?(?:sessions?|talks?|exchanges?)|{TIME} (?:'s )?sessions?(?! with)",
        rf"(?:sessions?|my questions) (?:from |on |of )?{TIME}",
        r"(?:was|were) (?:my|your|our) (?:last|1th) (?:question|message|answer|topic|subject)s?",
        r"was on (?:the agenda|my mind|our minds?|the table)|(?:kept|occupied) us(?: busy)?",
        rf"(?:topics|subjects|matters|themes|issues|problems) (?:{_HELPER} |that )?(?:we|i) {_BETWEEN}\w+",
        rf"(?:(?<=^ )|we ){TIME} did do",  # 我们昨天做了什么
    )
)
# Whatever we did in a session, the session is the answer.
_ANY_VERB = phrase(rf"what {_HELPER} we {_BETWEEN}\w+(?: \w{{2,4}})?(?= {TIME})|what did {TIME} \w+")
_RESUME = phrase(
    _any(
        rf"(?:where|how far) (?:{_HELPER} )?(?:we|i|you) {_BETWEEN}"
        r"(?:(?:leave|left) (?:off|it|things)|stop(?:ped)?|g[eo]t (?:up )?to)",
        r"where (?:were we|was i(?= [?.]| $)|we were|did we (?:end|finish|land))|how far did we get",
        r"(?:catch|fill) me (?:up|in)|(?:bring|get) me up to (?:speed|date)",
        r"what did i miss|(?:refresh|jog) my memory",
    )
)
# They ask for a look-back only when the time is all that they name: "summarise last week", not "last week's news".
_REQUEST = word_set("""recap summary summarize summarise review rundown overview highlights takeaways remind remember
    recall topics subjects themes decisions conclusions history transcript notes messages questions session sessions
    happened happen dr tldr refresher gist replay discussed talked said covered decided digest""")
_QUESTION = _REQUEST | word_set(
    "what which when where how why who whether ? things stuff everything anything list show find"
)
_PAST = re.compile(r"\b(?:did|didn|have|haven|had|was|were|\w+ed|said|told|spoke|brought|went|got|gave|sent|met)\b")
_NOT_PAST = word_set("can could should shall will would may might must to if as since")
_OTHER_PERSON = re.compile(r" (?:(?:to|with) (?!you |me |us |<|regard|respect)|(?:my|him|her|them|his|their) )")
_INTRODUCES_TOPIC = word_set("about regarding re concerning especially specifically particularly on for speaking")
# After "about", any other word of asking is a topic: "what did we say about memory".
_TRAILS_ABOUT = (GRAMMAR - {"may", "me", "myself"}) | word_set(
    "anyway anyways early late overall previous prior right session sessions thanks"
)
# Verbs and adverbs are too many to list, so they are known by their place or ending: "recount the topics", "honestly".
_BEFORE_A_COMMAND = PUNCTUATION | word_set("please kindly you")
_AFTER_A_COMMAND = word_set("the me our all everything what")
_LENGTHS = word_set("bullet bullets lines paragraphs points sentences words")
_ADVERB = re.compile(r"[a-z]+(?:al|ous|ate|ive|ent|ant|ful|ed|ing|st|ct|ab|ib|ari)ly")
_NOT_TOPIC = FILLER | {TIME, "以来", "以后", "以前", "为止"}


@dataclass(frozen=True)
class Intent:
    about_us: bool  # it asks what was said between the user and the assistant
    topic: list[QueryWord]  # the words that say what about
    resumes: bool = False  # "where did we leave off"
    requests: bool = False  # "recap", with nobody named as the speaker
    present: bool = False  # "what do we discuss": a look-back only if the time is clearly past
    asides: int = 0  # how many other words of substance stand in clauses of their own


def read_intent(words: list[QueryWord], *, of_sessions: bool = False) -> Intent:
    """`words` has TIME in place of the time phrase; `of_sessions` says that it names sessions."""
    texts = [word.text for word in words]
    line = JoinedWords(texts)
    asks = not _QUESTION.isdisjoint(texts)
    resumes = list(_RESUME.finditer(line.text))
    frames = [(match, "strong") for match in [*resumes, *_OTHER_FRAME.finditer(line.text)]]
    if of_sessions:
        frames += [(match, "weak") for match in _ANY_VERB.finditer(line.text)]
    for match in _SPEAKER_FRAME.finditer(line.text):
        start = line.span(match)[0]
        if force := _force(match, texts[max(0, start - 8) : start], asks=asks):
            frames.append((match, force))

    spoken = _chinese_verbs(texts) if asks else set()
    forces = {force for _, force in frames} | ({"strong"} if spoken else set())
    topic, asides = _topic(words, spoken.union(*(range(*line.span(match)) for match, _ in frames)))
    about_us = "strong" in forces or (bool(forces) and asks and not topic)
    return Intent(about_us, topic, bool(resumes), not _REQUEST.isdisjoint(texts), forces == {"present"}, asides)


def _force(match: re.Match[str], before: list[str], *, asks: bool) -> Literal["strong", "weak", "present"] | None:
    """How surely a speaker and a verb ask what was said. Only a strong pair may have a topic."""
    previous = before[-1] if before else ""
    with_you = bool(match["we"] or match["you"])
    if previous in _NOT_PAST or _tells_someone_else(match):
        return None
    if not (match["helper"] or _PAST.search(match[0])):
        return "present" if asks and match["say"] else None
    if not (match["say"] or (match["together"] and with_you)):
        return "weak" if match["we"] and asks else None
    if match["helper"] or (with_you and asks):
        return "strong"
    # "Remind me what I asked" is a question, but "I worked on my thesis today, can you help?" is news.
    return "strong" if previous != "when" and not _QUESTION.isdisjoint(before) else None


def _tells_someone_else(match: re.Match[str]) -> bool:
    """As in "what did I tell my landlord" and "what did I say to Dana"."""
    if not re.match(r"talk|spok|speak|sa[yi]|tell|told|ask|session|chat|mention", match["say"] or ""):
        return False
    other = _OTHER_PERSON.match(match.string, match.end())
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


def _topic(words: list[QueryWord], framed: set[int]) -> tuple[list[QueryWord], int]:
    """The words of substance, less those of an aside such as "my mind has gone blank"; and how many those were."""
    clauses: list[list[int]] = [[]]
    for place, word in enumerate(words):
        if word.text in PUNCTUATION or (word.text in ("what", "where") and {place, place + 1} & framed):
            clauses.append([])
        if word.text not in PUNCTUATION:
            clauses[-1].append(place)
    topic: list[QueryWord] = []
    asides: list[QueryWord] = []
    refers = False
    for clause in filter(None, clauses):
        texts = [words[place].text for place in clause]
        substance = [words[p] for p in clause if p not in framed and _has_substance(words, p, framed)]
        labels = clause[-1] + 1 < len(words) and words[clause[-1] + 1].text == ":" and len(clause) == len(substance)
        if not framed or labels or framed.intersection(clause) or TIME in texts or texts[0] in _INTRODUCES_TOPIC:
            topic += substance
            refers |= bool(re.search(r"\b(?:about|on|discuss\w*) (?:it|that|them|this)\b", " ".join(texts)))
        else:
            asides += substance
    if refers or len(asides) > 8:
        return sorted(topic + asides, key=lambda word: word.start), 0
    return topic, len(asides)


def _has_substance(words: list[QueryWord], place: int, framed: set[int]) -> bool:
    text = words[place].text
    before = [word.text for word in words[max(0, place - 2) : place]]
    if before[-1:] in (["about"], ["regarding"]) or before in (["about", "the"], ["about", "my"], ["about", "our"]):
        trails = text in _TRAILS_ABOUT or text.endswith("ly") or not text.isalpha() or not text.isascii()
        return not (trails and (text in _NOT_TOPIC or _ADVERB.fullmatch(text)))
    after = words[place + 1].text if place + 1 < len(words) else "."
    if text == "remember" and before in (["you", "to"], ["me", "to"]):  # "what did I ask you to remember"
        return True
    if text.isdecimal() and after in _LENGTHS:  # "in three sentences"
        return False
    commands = text.isascii() and (not before or before[-1] in _BEFORE_A_COMMAND) and after in _AFTER_A_COMMAND
    return not (text in _NOT_TOPIC or _ADVERB.fullmatch(text) or (commands and framed))
