"""citeproc-py's elements, completed where it departs from CSL 1.0.2.

As released it prints empty groups, repeats a title that stands in for the authors, takes every `disambiguate` for
true, and has no fall-back between the forms of a term.
"""
# mypy: allow-subclassing-any

import re
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

from citeproc import LANGUAGE_NAMES, LOCALES_PATH, PRIMARY_DIALECTS, model
from citeproc.source import VariableError
from lxml import etree

from memoranda.assistant.writers.citing.items import CitedItem
from memoranda.assistant.writers.citing.marks import END, FORMATTER, LINK, QUOTE_END, cased, glued
from memoranda.assistant.writers.citing.names import listed
from memoranda.assistant.writers.citing.styles import CSL, Style, parsed

_LANGUAGE = "{http://www.w3.org/XML/1998/namespace}lang"
_OTHER_FORM = {"verb-short": "verb", "symbol": "short", "verb": "long", "short": "long"}
_MOST_STEPS = 20_000  # for one reference; Chicago takes a few hundred
_NUMERIC = re.compile(r"[A-Za-z]*\d+[A-Za-z]*(?:\s*[-–,&]\s*[A-Za-z]*\d+[A-Za-z]*)*")
_SEVERAL = re.compile(r"\d\s*[-–,&]\s*\w")


def loaded(style: Style) -> Any:
    """The style's root. It holds state, so each document gets its own."""
    root = parsed(style.xml, _lookup())
    language = style.locale.partition("-")[0]
    own = [
        locale
        for name in dict.fromkeys([style.locale, language, None])
        for locale in root.iterfind(f"{CSL}locale")
        if locale.get(_LANGUAGE) == name
    ]
    known = [name for name in (style.locale, PRIMARY_DIALECTS.get(language), "en-US") if name in LANGUAGE_NAMES]
    paths = (Path(LOCALES_PATH, f"locales-{name}.xml") for name in dict.fromkeys(known))
    root.locales = [*own, *(parsed(path.read_bytes(), _lookup()) for path in paths)]
    root.ordinals = next(each for each in root.locales if each.xpath(".//*[starts-with(@name, 'ordinal')]"))
    root.macros = {macro.get("name"): macro for macro in root.iterfind(f"{CSL}macro")}
    root.terms, root.language, root.formatter = {}, language, FORMATTER
    for locale in root.locales:
        locale.style = root
        for term in locale.iter(f"{CSL}term"):
            root.terms.setdefault((term.get("name"), term.get("form", "long")), term)
    return root


def locale_option(root: Any, name: str) -> bool:
    options = (each.get(name) for locale in root.locales for each in locale.iterfind(f"{CSL}style-options"))
    return next(filter(None, options), None) == "true"


class Element(model.CitationStylesElement, model.Formatted):
    def get_root(self) -> Any:
        root = self.getroottree().getroot()
        return root.style if root.tag == f"{CSL}locale" else root

    def get_formatter(self) -> Any:
        return FORMATTER

    def get_term(self, name: str, form: str | None = None, **ordinal: bool) -> Any:
        if ordinal:  # a locale that has any has all of its own
            with suppress(IndexError):
                return self.get_root().ordinals.get_term(name, form, ordinal["zero_padded"])
            return None
        terms, form = self.get_root().terms, form or "long"
        while (name, form) not in terms and form in _OTHER_FORM:
            form = _OTHER_FORM[form]
        return terms.get((name, form))

    def term_text(self, name: str, form: str | None = None, plural: bool = False) -> str:
        return str((self.get_plural_term if plural else self.get_single_term)(name, form))

    def joined(self, pieces: Iterable[str | None], delimiter: str) -> str:
        return glued(*[each for piece in pieces if piece for each in (delimiter, piece)][1:])

    def render_children(self, item: CitedItem, delimiter: str = "") -> str:
        item.steps += 1
        if item.steps > _MOST_STEPS:
            raise ValueError("its macros call each other too often")
        return self.joined((each.render(item, delimiter) for each in self), delimiter)

    def dressed(self, text: str | None, item: CitedItem | None = None) -> str | None:
        if not text:
            return None
        root = self.get_root()
        language = (item and item.variables.get("language")) or root.language
        text = text.replace(".", "") if self.get("strip-periods") == "true" else text
        text = self.format(cased(text, self.get("text-case"), language.lower().startswith("en")))
        if self.get("quotes") == "true":
            text = f"{self.term_text('open-quote')}{text}{QUOTE_END}{self.term_text('close-quote')}"
        text = glued(self.get("prefix", ""), text, self.get("suffix", ""))
        return glued(" ", text, " ") if self.get("display") else text


class Ranges(model.FormatNumber):
    def ranged(self, value: str, name: str) -> str:
        return str(self._process(value, name)) if _NUMERIC.fullmatch(value) else value

    def _format_last_page(self, first: str, last: str) -> str:
        """From 1123-9 as well as from 1123-1129."""
        if not (first.isdecimal() and last.isdecimal()) or len(last) > len(first) or last == first:
            return last
        last = first[: len(first) - len(last)] + last
        return str(super()._format_last_page(first, last))


class Text(Element, Ranges):
    def render(self, item: CitedItem, _: str = "") -> str | None:
        if (macro := self.get("macro")) is not None:
            return self.dressed(item.grouped(lambda: self.get_root().macros[macro].render_children(item)), item)
        if term := self.get("term"):
            return self.dressed(self.term_text(term, self.get("form"), self.get("plural") == "true"), item)
        if not (name := self.get("variable")):
            return self.dressed(self.get("value"), item)
        value = item.take(name, self.get("form")) or ""
        text = self.dressed(self.ranged(value, name) if name in ("page", "page-first", "locator") else value, item)
        if text and name in ("URL", "DOI"):
            return re.sub(rf"(?=https?://)(?:https?://[\w.]+/)?{re.escape(value)}", rf"{LINK}\g<0>{END}", text)
        return text


class Number(Element, Ranges, model.Number):
    def render(self, item: CitedItem, _: str = "") -> str | None:
        name = self.get("variable")
        return self.dressed(self.ranged(item.take(name) or "", name))


class Label(Element):
    def render(self, item: CitedItem, _: str = "") -> str | None:
        name = self.get("variable")
        value = item.variables.get(name)
        return self.of("page" if name == "locator" else name, bool(_SEVERAL.search(value))) if value else None

    def of(self, term: str, several: bool) -> str | None:
        plural = {"always": True, "never": False}.get(self.get("plural"), several)
        return self.dressed(self.term_text(term, self.get("form"), plural))


class Group(Element):
    def render(self, item: CitedItem, _: str = "") -> str | None:
        return self.dressed(item.grouped(lambda: self.render_children(item, self.get("delimiter", ""))))


class Choose(Element):
    def render(self, item: CitedItem, delimiter: str = "") -> str | None:
        return next((branch.render_children(item, delimiter) for branch in self if branch.holds(item)), None)


class Branch(Element):
    def holds(self, item: CitedItem) -> bool:
        variables = item.variables
        tests: dict[str, Callable[[str], bool]] = {
            "type": lambda name: variables["type"] == name,
            "variable": lambda name: name in variables,
            "is-numeric": lambda name: bool(_NUMERIC.fullmatch(str(variables.get(name, "")))),
            "is-uncertain-date": lambda _: False,
            "locator": lambda name: name == "page" and "locator" in variables,
            "position": lambda name: name in item.positions,
            "disambiguate": lambda _: item.distinction.condition,
        }
        results = (tests[test](name) for test, names in self.items() if test in tests for name in names.split())
        match = self.get("match")
        return any(results) if match == "any" else not any(results) if match == "none" else all(results)


class Date(Element):
    def render(self, item: CitedItem, _: str = "") -> str | None:
        if not (date := item.take(self.get("variable"))):
            return None
        source = self.get_date(form) if (form := self.get("form")) else self
        parts = [part for part in source if part.get("name") in self.get("date-parts", "year-month-day")]
        if item.sort_key is not None:
            names = {part.get("name") for part in parts}
            return "".join(f"{date.get(name, 0) * (name in names):04}" for name in ("year", "month", "day"))
        return self.dressed(self.joined((self._part(part, date, item) for part in parts), source.get("delimiter", "")))

    def _part(self, part: Any, date: Any, item: CitedItem) -> str | None:
        kept = dict(part.attrib)  # the library writes this date's changes into the locale's part
        try:
            text = str(part.process(date, self))
            if part.get("name") == "year":
                text, item.suffix_after_year = text + item.suffix_after_year, ""
            return part.dressed(text)  # type: ignore[no-any-return]
        except VariableError:
            return None
        finally:
            part.attrib.clear()
            part.attrib.update(kept)


class DatePart(Element, model.Date_Part):
    pass


class Names(Element):
    def render(self, item: CitedItem, _: str = "", like: Any = None) -> str | None:
        """Inside a substitute, one with no children is set `like` the names that it stands in for."""
        like = self if len(self) or like is None else like
        first = item.authors is None
        item.authors = item.authors or ""
        lists = [self._role(role, item, like) for role in self.get("variable", "").split()]
        delimiter = self.get("delimiter", item.scope.get("names-delimiter", self.get_root().get("names-delimiter", "")))
        text = self.joined(lists, delimiter) or self._substitute(item)
        if first:
            item.authors = text or None
            text = text and item.instead_of_authors(text)
        return self.dressed(text)

    def _role(self, role: str, item: CitedItem, like: Any) -> str | None:
        if not (people := item.take(role)):
            return None
        name, label = like.find(f"{CSL}name"), like.find(f"{CSL}label")
        text = listed(people, like, item)
        if label is None or item.sort_key is not None:
            return text
        labelled = label.of(role, len(people) > 1) or ""
        return (
            glued(labelled, text)
            if name is not None and like.index(label) < like.index(name)
            else glued(text, labelled)
        )

    def _substitute(self, item: CitedItem) -> str | None:
        for child in self.iterfind(f"{CSL}substitute/*"):
            before = len(item.used)
            if text := child.render(item, like=self) if isinstance(child, Names) else child.render(item):
                item.spent.update(item.used[before:])
                item.answered += 1
                return str(text)
        return None


@cache
def _lookup() -> Any:
    lookup = etree.ElementNamespaceClassLookup()
    names = lookup.get_namespace(CSL.strip("{}"))
    names.update({each.__name__.lower(): each for each in (Text, Number, Label, Group, Choose, Date, Names)})
    names.update({None: Element, "if": Branch, "else-if": Branch, "else": Branch, "date-part": DatePart})
    names.update({"style": model.Style, "locale": model.Locale, "term": model.Term})
    return lookup
