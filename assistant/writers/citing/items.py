"""A work as CSL's variables, and one mention of it while that is being set."""

import json
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

from citeproc.source import Date

from memoranda.assistant.writers.citing.marks import as_data
from memoranda.documents.bibliography import write_references
from memoranda.documents.reference import Reference

Person = tuple[str, str, str]  # family name, given names, suffix
Variables = dict[str, Any]


def variables_of(reference: Reference) -> Variables:
    [item] = json.loads(write_references({"work": reference.cited()}, "csl-json"))
    variables: Variables = {name: as_data(value) for name, value in item.items() if isinstance(value, str)}
    for role in item.keys() & {"author", "editor"}:
        variables[role] = [
            (
                as_data(name.get("family") or name.get("literal", "")),
                *(as_data(name.get(part, "")) for part in ("given", "suffix")),
            )
            for name in item[role]
        ]
    if parts := item.get("issued", {}).get("date-parts"):
        variables["issued"] = Date(**dict(zip(("year", "month", "day"), parts[0], strict=False)))
    if "genre" in (other := dict(reference.other)):
        variables["genre"] = as_data(other["genre"])
    if re.fullmatch(r"\d{4}-\d\d-\d\d", accessed := other.get("accessed", "")):
        variables["accessed"] = Date(**dict(zip(("year", "month", "day"), accessed.split("-"), strict=True)))
    if reference.arxiv and variables["type"] == "article":  # as reference managers describe a preprint
        variables = {"publisher": "arXiv", "number": f"arXiv:{as_data(reference.arxiv)}"} | variables
    if "page" in variables:
        variables["page-first"] = variables["page"]
    return {name: value for name, value in variables.items() if value}


@dataclass
class Distinction:
    """What a citation adds so that it fits one work only."""

    names: int = 0  # shown at least
    given: Mapping[Person, int] = field(default_factory=dict)  # 1 for initials, 2 for whole given names
    first_only: bool = False  # whether `given` is for the first author alone
    condition: bool = False  # the style's own `disambiguate`
    year_suffix: str = ""


@dataclass
class CitedItem:
    """citeproc-py calls it an item."""

    variables: Variables
    scope: Any  # the style's <citation> or <bibliography>
    distinction: Distinction = field(default_factory=Distinction)
    positions: frozenset[str] = frozenset()
    sort_key: Any = None  # the <key> that it is being set for
    instead_of_authors: Callable[[str], str] = str
    suffix_after_year: str = ""  # where the style has no place of its own for it
    authors: str | None = None  # the first names that were set
    used: list[str] = field(default_factory=list)  # variables
    spent: set[str] = field(default_factory=set)  # those that stood in for the authors
    steps: int = 0
    asked: int = 0
    answered: int = 0

    def take(self, name: str, form: str | None = None) -> Any:
        value = (form == "short" and self.variables.get(f"{name}-short")) or self.variables.get(name)
        if name in self.spent:
            value = None
        self.asked += name != "year-suffix"
        if value:
            self.answered += 1
            self.used.append(name)
        return value

    def grouped(self, render: Callable[[], str | None]) -> str | None:
        """Nothing, if all the variables that it asks for are empty."""
        asked, answered = self.asked, self.answered
        text = render()
        if not text or (self.asked > asked and self.answered == answered):
            return None
        self.answered += 1
        return text
