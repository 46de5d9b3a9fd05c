"""English words: how they are spelt for the patterns, and which of them are never a topic."""

from typing import NamedTuple

TOPIC = "字"  # stands for words that can only be a topic: quoted ones, a name, or unknown ones in another language


class QueryWord(NamedTuple):
    text: str
    start: int
    end: int


def word_set(text: str) -> frozenset[str]:
    return frozenset(text.split())


def _in_order(text: str) -> list[str]:
    return text.split()


MONTHS = _in_order("january february march april may june july august september october november december")
WEEKDAYS = _in_order("monday tuesday wednesday thursday friday saturday sunday")

_VALUES = [*range(1, 20), *range(20, 101, 10)]
_CARDINALS = _in_order("""one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen
    sixteen seventeen eighteen nineteen twenty thirty forty fifty sixty seventy eighty ninety hundred""")
_ORDINALS = _in_order("""first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth thirteenth
    fourteenth fifteenth sixteenth seventeenth eighteenth nineteenth twentieth thirtieth fortieth fiftieth sixtieth
    seventieth eightieth ninetieth hundredth""")
_VARIANTS = {
    "session": "conversation convo chat discussion sesh dialogue",
    "sessions": "conversations convos chats discussions dialogues",
    "previous": "prev preceding",
    "yesterday": "yday yest yesterdy yesteday yesturday yesterady",
    "yesterday 's": "yesterdays",
    "today 's": "todays",
    "tonight": "tonite",
    "night": "nite",
    "september": "sept",
    "february": "febuary",
    "tuesday": "tues",
    "wednesday": "weds wensday",
    "thursday": "thur thurs",
    "minute": "min",
    "minutes": "mins",
    "hour": "hr",
    "hours": "hrs",
    "week": "wk",
    "weeks": "wks",
    "weekend": "wknd",
    "month": "mo mth",
    "months": "mos mths",
    "year": "yr",
    "years": "yrs",
    "12": "dozen",
    "a": "an",
    "am": "a.m a.m.",
    "pm": "p.m p.m.",
    "through": "thru",
    "until": "till til",
    "to": "..",
    "before": "b4",
    "about": "abt bout",
    "you": "u ya",
    "your": "ur",
    "what": "wat wut wht",
    "what 's": "whats",
    "what 'd": "whatd",
    "we have": "weve",
    "i have": "ive",
    "i 'm": "im",
    "let 's": "lets",
    "give me": "gimme",
    "have": "'ve",
    "please": "pls plz",
    "christmas": "xmas",
}
SPELLINGS = {
    **{name[:3]: name for name in MONTHS + WEEKDAYS},
    **{name: str(value) for name, value in zip(_CARDINALS, _VALUES, strict=True)},
    **{name: f"{value}th" for name, value in zip(_ORDINALS, _VALUES, strict=True)},
    **{variant: word for word, variants in _VARIANTS.items() for variant in variants.split()},
    ";": ".",
    "\n": ".",
}

PUNCTUATION = word_set(", . : ? ! —")

# What may stand beside a time phrase that is still only a time phrase: "and what about yesterday?"
BARE = PUNCTUATION | word_set("""
    's - a about all and any anything at back during earlier everything for from give how in just list me of ok okay
    on only over please show so stuff the then things throughout what within
""")

GRAMMAR = BARE | word_set("""
    # 'd 'll 'm 're 't again ago along already also am among another are around as be because been before being
    between both but by can could did didn do does doing don done down each either else even ever few get gets getting
    go going gone got had has have haven having he her here him his i if into is it its kind kinds last let like lot
    many may might mine more most much my myself no not now off once one ones or other our ours ourselves out re
    really shall she should since some something sort sorts still such than that their them there these they thing
    this those through to together too until up us very was wasn we well went were weren when where whether which
    while who whole why will with would yet you your yours
""")

# The words of asking, and of conversation itself.
FILLER = GRAMMAR | word_set("""
    1 account action activity actually afraid agenda agreed ah answer answered answers anyway anyways appreciate
    approximately asking assistant basically beginning big bit bits bottom brief briefly bring broadly btw buddy
    bullet bullets came catch chance check chief come complete concerning concise conclusion conclusions content
    contents context continue core course covered curious decided decision decisions describe detail detailed details
    digest discussed dr dude early end ended entire er essentially exact exactly exchange exchanged exchanges explain
    far fast fill find focus forget forgot forgotten full general generally gist good great ground guys happen
    happened happening hello help hey hi high highlight highlights history hm hmm huh idea ideas important info
    information interesting issues item items jog key kindly know late level line lines little log lol look looking
    lowdown made main mainly major make mate matter matters maybe memories memory mentioned message messages mind
    mostly near need next notes oh ones outcome outcomes outline overall overview paragraph paragraphs particular past
    perhaps pick place point points possible possibly precisely previous previously primary prior provide pull
    question questions quick quickly raised reach reached real recall recap recently record refresh refresher
    regarding remember remind reminder replay resume review right roughly run rundown said see sentence sentences
    session sessions share short sorry specific specifically speed start started steps subject subjects sum summarise
    summarize summary sure take takeaway takeaways talk talked talking talks tasks tell thank thanks theme themes
    think thx time times tl tldr topic topics toward towards transcript try type types uh um up upon various wait walk
    wanna want whatever wonder wondering words work yeah yes yo 聊
""")
