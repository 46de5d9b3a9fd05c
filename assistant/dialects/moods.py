"""Whether a message asks or tells, as far as its words show. It spares a slow model requests that it doesn't need."""

import re

from memoranda.text.words import sentences

_QUESTION = re.compile(r"[?？؟]|^\W*(?:what|which|who|when|where|why|how)\b", re.I)
_REQUEST = re.compile(
    r"\W*(?:please )?(?:summari[sz]e|explain|describe|compare|list|tell|give|show|find|look|search|read|write|"
    r"calculate|compute|convert|count|translate|check|answer|help|i (?:want|need|would like|wonder)|i.d like)\b",
    re.I,
)
_FIRST_PERSON = re.compile(
    r"\b(?:I|(?i:i['’]\w+|my|we|our|ich|mein\w*|wir|unser\w*|je|mon|nous|notre|mi|nuestr\w+|я|мо[йяи]|мы))\b|^i |我|私"
)


def is_question(text: str) -> bool:
    return bool(_QUESTION.search(text))


def only_tells(text: str) -> bool:
    """Whether it is news of the user's own."""
    return bool(_FIRST_PERSON.search(text)) and not any(map(_asks, sentences(text)))


def told(text: str) -> list[str]:
    """The sentences that may state a fact. Beside a question, only those about the user count."""
    said = sentences(text)
    asks = any(map(_asks, said))
    telling = (each for each in said if not _asks(each) and (len(each.split()) > 2 or not each.isascii()))
    return [each for each in telling if not asks or _FIRST_PERSON.search(each)]


def _asks(sentence: str) -> bool:
    return is_question(sentence) or bool(_REQUEST.match(sentence))
