"""What a query is about, and whose words it asks for."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from memoranda.evidence.wanted import Wanted, has_no_subject
from memoranda.memory.recall.named_documents import Named
from memoranda.memory.time_phrases.vocabulary import FILLER
from memoranda.text.words import STOP_WORDS, content_words

_NOT_NAMES = {"user", "assistant", "tool", "document", "web", "mcp"}
_MANY = re.compile(
    r"\b(?:list|all|every|(?:which|what) (?:\w+ ){0,2}?\w\w+[^\Wsaiu]s (?:have|has|had|did|do|does|are|were))\b"
    r"|\b(?:alle|tous|toutes|quels|quelles|todos|todas|cuáles|quais|все|какие)\b|哪些|所有|全部|すべて",
    re.IGNORECASE,
)
_ACROSS = re.compile(
    r"\b(?:which|what|any|all|every|each|other|many|list|across)(?: of)?(?: (?:my|our|the|these|other))* (?:\w+ )?"
    r"(?:papers|articles|studies|sources|documents|works|authors)\b|\b(?:the literature|my library|who else)\b"
    r"|\b(?:welche|quels|quelles|qué|cuáles|quais|какие) (?:\w+ ){0,2}"
    r"(?:studien|artikel|arbeiten|articles|études|estudios|artículos|artigos|estudos|статьи|работы)|哪些(?:论文|文章|研究)",
    re.IGNORECASE,
)
_OF_THE_LIBRARY = re.compile(r"(?i)^(?:which|do any|how many) of (?:my|our|the|these) (?:papers|articles|studies) ")
_FIRST_PERSON = re.compile(r"\b(?:i|my|mine|myself)\b|我(?![们們])", re.IGNORECASE)
_TELLING = "sa[iy]|t[eo]l[ld]|g[ai]ve|wr[io]te|suggest|recommend|mention|advi[sc]|explain|propos"
_SECOND_PERSON = re.compile(rf"\byour? (?:\w+ ){{0,2}}?(?:{_TELLING})|你", re.IGNORECASE)
_I_SAID = re.compile(rf"\bi(?:['’]ve)? (?:\w+ )?(?:{_TELLING})|我.{{0,3}}(?:说|說|提)", re.IGNORECASE)
_TALKED = re.compile(
    r"\bwe(?:['’]ve)? (?:\w+ ){0,2}?(?:discuss|talk|sp(?:eak|oke)|(?:go|gone|went) over)"
    r"|我[们們].{0,3}(?:讨论|討論|聊|谈|談)",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class QueryTopic:
    text: str
    speakers: tuple[str, ...] = ()
    role: str | None = None  # "user" after "I", "assistant" after "you said", "either" after "we discussed"
    documents: tuple[int, ...] = ()  # the sessions of those that it names
    names: str = ""  # the words that named them
    in_view: tuple[int, ...] = ()  # those under discussion, which it may or may not be about
    wanted: Wanted = ""
    usual: str = ""  # the words in which papers give that
    elsewhere: bool = False  # what is under discussion is not in the library
    notes: bool = False  # it asks for the user's highlights and notes

    @property
    def of_the_conversation(self) -> bool:
        """Whether it says itself that its subject has come up."""
        refers = self.notes or (bool(self.role) and (asks_for_many(self.text) or _I_SAID.search(self.text) is not None))
        return bool(self.speakers) or self.role in ("assistant", "either") or refers or asks_across_documents(self.text)


def asks_for_many(query: str) -> bool:
    return _MANY.search(query) is not None


def asks_across_documents(query: str) -> bool:
    return _ACROSS.search(query) is not None


def with_names_quoted(query: str, named: list[Named]) -> str:
    end = len(query)
    for name in reversed(named):
        if name.end <= end:
            query, end = f"{query[: name.start]}«{query[name.start : name.end]}»{query[name.end :]}", name.start
    return query


def without_names(query: str, named: list[Named]) -> str:
    end = len(query)
    for name in reversed(named):
        if name.end <= end:
            query, end = f"{query[: name.start]}the study{query[name.end :]}", name.start
    return query


def about_documents(topic: str, query: str, named: list[Named]) -> QueryTopic | None:
    """Their names are taken out of the text. Left in, they find title pages and reference lists."""
    if not (named and topic):
        return None
    names = list(dict.fromkeys(query[name.start : name.end] for name in named))
    for name in names:
        topic = re.sub(f"[\"“'‘]?«?{re.escape(name)}»?(?:['’]s\\b|[\"”'’])?", " ", topic)
    if FILLER.issuperset(content_words(topic)) or has_no_subject(topic):  # "what is Soler 2014 about?"
        topic = " ".join(dict.fromkeys(name.title for name in named))
    sessions = tuple(name.session for name in named)
    return QueryTopic(" ".join(topic.split()) or query, documents=sessions, names=" ".join(names))


def read_topic(query: str, speakers: Iterable[str]) -> QueryTopic:
    """A speaker's name is taken out of the text. Left in, it finds every greeting that uses it."""
    text, named = query, []
    for speaker in speakers:
        first_name = "".join(speaker.split()[:1])
        if first_name and speaker not in _NOT_NAMES and first_name.lower() in query.lower():
            name = _name_pattern(speaker)
            if name.search(query):
                text = name.sub(" ", text)
                named.append(speaker)
    if named:
        return QueryTopic(" ".join(text.split()) if content_words(text) else query, tuple(named))
    if (frame := _OF_THE_LIBRARY.search(query)) and not FILLER.issuperset(content_words(query[frame.end() :])):
        return QueryTopic(query[frame.end() :])  # left in, "papers" finds the papers that are about papers
    if _SECOND_PERSON.search(query):
        return QueryTopic(query, role="assistant")
    if _FIRST_PERSON.search(query):
        return QueryTopic(query, role="user")
    return QueryTopic(query, role="either" if _TALKED.search(query) else None)


def _name_pattern(speaker: str) -> re.Pattern[str]:
    """The whole name or its first word. A name such as Will counts only with its capital."""
    first_name = speaker.split()[0]
    flags = re.NOFLAG if first_name.lower() in STOP_WORDS else re.IGNORECASE
    names = f"{re.escape(speaker)}|{re.escape(first_name)}"
    return re.compile(rf"(?<![a-zA-Z0-9])(?:{names})(?:['’]s)?(?![a-zA-Z0-9])", flags)
