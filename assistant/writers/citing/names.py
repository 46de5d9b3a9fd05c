"""A list of people as a style's <name> sets it, with what a citation adds to tell two works apart."""

import re
from collections.abc import Sequence
from typing import Any

from memoranda.assistant.writers.citing.items import CitedItem, Person
from memoranda.assistant.writers.citing.marks import glued
from memoranda.assistant.writers.citing.styles import CSL

_FOR_SORTING = {"et-al-min": "names-min", "et-al-use-first": "names-use-first", "et-al-use-last": "names-use-last"}
_FAMILY_FIRST = re.compile("[\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af]+")  # scripts in which a name is never turned


def listed(people: Sequence[Person], names: Any, item: CitedItem) -> str:
    return _List(names, item).of(people)


def initials(given: str, mark: str, hyphen: bool = True) -> str:
    """From "Jean-Paul A.", and from PubMed's "JPA"."""
    text = ""
    for dash, word in re.findall(r"(-?)([^\s.-]+)", given):
        if word.islower() and not dash and text:  # a particle
            text = f"{text.rstrip()} {word} "
            continue
        letters = word if word.isupper() and len(word) <= 3 else word[0].upper()
        text = (f"{text.rstrip()}-" if dash and hyphen else text) + "".join(letter + mark for letter in letters)
    return text.strip()


class _List:
    def __init__(self, names: Any, item: CitedItem) -> None:
        self._names, self._name, self._item = names, names.find(f"{CSL}name"), item

    def of(self, people: Sequence[Person]) -> str:
        shown = people[: self._shown(len(people))]
        if self._option("form") == "count":
            return str(len(shown))
        texts = [self._person(person, place) for place, person in enumerate(shown)]
        delimiter, word = self._option("delimiter", ", "), self._option("and")
        if self._item.sort_key is not None:
            return "  ".join(texts)
        if len(people) - len(shown) > 1 and self._option("et-al-use-last") == "true":
            text = f"{delimiter.join(texts)}{delimiter}… {self._person(people[-1], len(shown))}"
        elif len(shown) < len(people):
            text = delimiter.join(texts) + self._et_al(self._before("et-al", len(shown), delimiter))
        elif word and len(texts) > 1:
            word = "&" if word == "symbol" else self._names.term_text("and")
            text = f"{delimiter.join(texts[:-1])}{self._before('last', len(texts) - 1, delimiter)}{word} {texts[-1]}"
        else:
            text = delimiter.join(texts)
        return text if self._name is None else self._name.dressed(text) or ""

    def _option(self, name: str, default: str = "") -> str:
        key, inherited = self._item.sort_key, f"name-{name}" if name in ("form", "delimiter") else name
        places = [(key, _FOR_SORTING.get(name, name)), (self._name, name)]
        places += [(self._item.scope, inherited), (self._names.get_root(), inherited)]
        found = (element.get(attribute) for element, attribute in places if element is not None)
        return next((value for value in found if value is not None), default)

    def _shown(self, count: int) -> int:
        least, first = self._option("et-al-min", "0"), self._option("et-al-use-first", "1")
        if "subsequent" in self._item.positions:
            least = self._option("et-al-subsequent-min", least)
            first = self._option("et-al-subsequent-use-first", first)
        if not 0 < int(least) <= count:
            return count
        return max(int(first), self._item.distinction.names)

    def _before(self, what: str, count: int, delimiter: str) -> str:
        rule = self._option(f"delimiter-precedes-{what}", "contextual")
        rules = {"always": True, "contextual": count > 1, "after-inverted-name": self._is_turned(count - 1)}
        return delimiter if rules.get(rule) else " "

    def _et_al(self, before: str) -> str:
        element = self._names.find(f"{CSL}et-al")
        text = self._names.term_text("et-al" if element is None else element.get("term", "et-al"))
        return str(text and before + (text if element is None else element.dressed(text)))

    def _is_turned(self, place: int) -> bool:
        order = self._option("name-as-sort-order")
        return self._item.sort_key is not None or order == "all" or (order == "first" and place == 0)

    def _person(self, person: Person, place: int) -> str:
        family, given, suffix = person
        distinction = self._item.distinction
        level = 0 if place and distinction.first_only else distinction.given.get(person, 0)
        if not given or (self._option("form") == "short" and not level):
            return self._part("family", family)
        if _FAMILY_FIRST.fullmatch(family + given):
            return family + given
        mark = self._option("initialize-with", "none")
        if mark != "none" and level < 2 and self._option("initialize") != "false":
            given = initials(given, mark, self._option("initialize-with-hyphen") != "false")
        family, given = self._part("family", family), self._part("given", given)
        if self._is_turned(place) and (self._option("form") != "short" or self._item.sort_key is not None):
            return str(self._names.joined([family, given, suffix], self._option("sort-separator", ", ")))
        return glued(given, " ", family, f" {suffix}" * bool(suffix))

    def _part(self, name: str, text: str) -> str:
        part = None if self._name is None else self._name.find(f"{CSL}name-part[@name='{name}']")
        return text if part is None else part.dressed(text) or ""
