"""Citations for a model that is too small to write them: code finds the sentence that an answer rests on."""

import re
from collections.abc import Sequence

from memoranda.assistant.decision import OfferedQuote
from memoranda.text.words import content_words, sentences

_CODE = re.compile(r"```.*?(?:```|\Z)", re.DOTALL)  # a marker would break it
_NUMBER = re.compile(r"\d+(?:,\d{3})*(?:\.\d+)?")
_SUPPORT = 0.6  # the share of a claim's own words that its quote must hold


def numbers_in(text: str) -> set[str]:
    """Written alike, so that 1,200.50 is 1200.5 and 07 is 7."""
    plain = (number.replace(",", "") for number in _NUMBER.findall(text))
    return {(number.rstrip("0").rstrip(".") if "." in number else number).lstrip("0") for number in plain}


def attribute(answer: str, question: str, passages: Sequence[tuple[str, str]]) -> tuple[str, list[OfferedQuote]]:
    """`answer` with a marker after each sentence that a passage (a marker and text) supports, and the quotes."""
    quotes = [(marker, quote) for marker, text in passages for quote in sentences(text.removesuffix("…"))]
    citations = []
    place = 0
    for claim in sentences(_CODE.sub("\n", answer)):
        place = answer.index(claim, place) + len(claim)
        new = terms_of(claim) - terms_of(question)  # an echo of the question shows nothing
        figures = numbers_in(claim) - numbers_in(question)
        fitting = [
            (marker, quote)
            for marker, quote in quotes
            if new and figures <= numbers_in(quote) and len(new & terms_of(quote)) >= _SUPPORT * len(new)
        ]
        if fitting:
            marker, quote = max(fitting, key=lambda each: len(terms_of(claim) & terms_of(each[1])))
            citations.append(OfferedQuote(source=marker, quote=quote))
            answer = f"{answer[:place]} [{marker}]{answer[place:]}"
            place += len(f" [{marker}]")
    return answer, citations


def terms_of(text: str) -> set[str]:
    return {word[:5] for word in content_words(text) if word.isalpha()} | numbers_in(text)
