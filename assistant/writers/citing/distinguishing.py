"""CSL's disambiguation, which citeproc-py lacks: given names, more names, the style's own way, then 2020a and 2020b."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from string import ascii_lowercase
from typing import Any

from memoranda.assistant.writers.citing.items import Distinction, Person, Variables
from memoranda.assistant.writers.citing.names import initials

_MOST_NAMES = 30  # that are tried

Form = Callable[[int, Distinction], str]  # how a work is cited


def distinctions(works: Mapping[int, Variables], citation: Any, form: Form) -> dict[int, Distinction]:
    """`works` are in the order of the list of references."""
    rule = citation.get("givenname-disambiguation-rule", "by-cite")
    adds = {way: citation.get(f"disambiguate-add-{way}") == "true" for way in ("names", "givenname", "year-suffix")}
    people = {number: work.get("author") or work.get("editor") or [] for number, work in works.items()}
    first_only, most = rule.startswith("primary"), 1 if rule.endswith("initials") else 2

    def given(numbers: Sequence[int]) -> dict[Person, int]:
        return _given([each for number in numbers for each in people[number][: 1 if first_only else None]], most)

    everywhere = given(list(works)) if adds["givenname"] and rule != "by-cite" else {}
    chosen = {number: Distinction(given=everywhere, first_only=first_only) for number in works}
    for alike in _alike(list(works), chosen, form):
        counts = range(min(max(len(people[number]) for number in alike), _MOST_NAMES) + 1 if adds["names"] else 1)
        levels = [everywhere, given(alike)] if adds["givenname"] and rule == "by-cite" else [everywhere]
        tries = [Distinction(count, level, first_only) for count in counts for level in levels]
        chosen |= _clearest(alike, [dict.fromkeys(alike, each) for each in tries], form)
        conditional = {number: replace(chosen[number], condition=True) for number in alike}
        chosen |= _clearest(alike, [chosen, conditional], form)
        for still in _alike(alike, chosen, form) if adds["year-suffix"] else ():
            chosen |= {number: replace(chosen[number], year_suffix=_letters(at)) for at, number in enumerate(still)}
    return chosen


def _alike(numbers: Sequence[int], chosen: Mapping[int, Distinction], form: Form) -> list[list[int]]:
    groups: dict[str, list[int]] = {}
    for number in numbers:
        groups.setdefault(form(number, chosen[number]), []).append(number)
    return [group for group in groups.values() if len(group) > 1]


def _clearest(numbers: Sequence[int], tries: Sequence[Mapping[int, Distinction]], form: Form) -> dict[int, Distinction]:
    """For each work, the first try at which the fewest others look like it."""
    best: dict[int, tuple[int, Distinction]] = {}
    for each in tries:
        sizes = {number: len(group) for group in _alike(numbers, each, form) for number in group}
        for number in numbers:
            if number not in best or sizes.get(number, 1) < best[number][0]:
                best[number] = sizes.get(number, 1), each[number]
        if not sizes:
            break
    return {number: distinction for number, (_, distinction) in best.items()}


def _given(people: Sequence[Person], most: int) -> dict[Person, int]:
    families: dict[str, set[Person]] = {}
    for person in people:
        families.setdefault(person[0], set()).add(person)
    levels = {each: max(_level(each[1], other[1]) for other in families[each[0]]) for each in people}
    return {person: level for person, level in levels.items() if 0 < level <= most}


def _level(given: str, other: str) -> int:
    """How much of it tells the two apart. "J.", "John" and "John A." may well be one person."""

    def differ(one: str, two: str) -> bool:
        return not (one.startswith(two) or two.startswith(one))

    if differ(initials(given, "", False), initials(other, "", False)):
        return 1
    first, second = (name.replace(".", " ").partition(" ")[0] for name in (given, other))
    return 2 if differ(first, second) and not (first.isupper() or second.isupper()) else 0


def _letters(place: int) -> str:
    return (_letters(place // 26 - 1) if place >= 26 else "") + ascii_lowercase[place % 26]
