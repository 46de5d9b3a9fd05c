"""The citations of one document, and its list of references, in one style."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from itertools import groupby, pairwise
from typing import Any

from memoranda.assistant.writers.blocks import Block, Cite, Line, page_ranges, text_of
from memoranda.assistant.writers.citing.distinguishing import distinctions
from memoranda.assistant.writers.citing.elements import loaded, locale_option
from memoranda.assistant.writers.citing.items import CitedItem, Distinction, variables_of
from memoranda.assistant.writers.citing.marks import LINK, glued, spans_of, unmarked
from memoranda.assistant.writers.citing.styles import CSL, Style
from memoranda.documents.reference import Author, Reference, folded
from memoranda.errors import InputError
from memoranda.text.clean import printable

_FIRST, _LATER = frozenset({"first"}), frozenset({"subsequent"})


@dataclass(frozen=True)
class _Set:
    cite: Cite
    text: str
    authors: str | None
    rest: str  # without them
    located: bool  # whether it shows pages


class Processor:
    def __init__(self, style: Style, works: Mapping[int, Reference]) -> None:
        """`works` are in the order in which they are first cited."""
        self._root = root = loaded(style)
        self._citation, self._list = root.find(f"{CSL}citation"), root.find(f"{CSL}bibliography")
        self._layout = self._citation.find(f"{CSL}layout")
        self._works = {number: variables_of(reference) for number, reference in works.items()}
        self._places_suffix = root.find(f".//{CSL}text[@variable='year-suffix']") is not None
        self._distinctions: dict[int, Distinction] = {}
        self._number(self._works)
        self._order = self._sorted(list(works), self._list)
        self._number(self._order)
        self._distinctions = distinctions({each: self._works[each] for each in self._order}, self._citation, self._form)
        self._before: list[Sequence[Cite]] = []  # the groups that were cited so far
        self.in_notes = root.get("class") == "note"
        self.numeric = not self.in_notes and any(
            "citation-number" in self._tried(each).used for each in list(works)[:1]
        )

    def cite(self, cites: Sequence[Cite]) -> tuple[Line, tuple[Cite, ...]]:
        """One group, and its citations in their order, with the pages that show. Groups come in the text's order."""
        by_work = {cite.number: cite for cite in cites}
        numbers = list(by_work) if self._citation.find(f"{CSL}sort") is None else sorted(by_work, key=self._order.index)
        cites = [by_work[number] for number in self._sorted(numbers, self._citation)]
        pieces = [self._set(cite, cites[:place]) for place, cite in enumerate(cites)]
        self._before.append(cites)
        text = self._layout.format(
            glued(self._layout.get("prefix", ""), self._collapsed(pieces), self._layout.get("suffix", ""))
        )
        if self.in_notes:
            text = re.sub(r"^(\W*)(ibid|id|op|ebd)\b", lambda found: found[1] + found[2].capitalize(), text)
        return self._spans(text), tuple(each.cite if each.located else replace(each.cite, pages=()) for each in pieces)

    def references(self) -> list[Block]:
        """Empty in a style whose notes say it all."""
        layout = None if self._list is None else self._list.find(f"{CSL}layout")
        blocks: list[Block] = []
        authors = None
        for number in self._order if layout is not None else ():
            assert layout is not None
            mention = self._mention(number, self._list, Distinction(year_suffix=self._distinctions[number].year_suffix))
            if (dash := self._list.get("subsequent-author-substitute")) is not None:
                mention.instead_of_authors = _replacing(authors, dash)
            fields = list(filter(None, (child.render(mention) for child in layout)))
            label = fields.pop(0) if self._list.get("second-field-align") and fields[1:] else ""
            text = layout.dressed(glued(*fields)) or ""
            if "accessed" not in mention.variables:  # APA would have the word without its date
                text = text.replace(f" {layout.term_text('retrieved').capitalize()} {LINK}", f" {LINK}")
            authors, line = mention.authors, self._spans(text)
            blocks += [Block("reference", line, number=number, label=unmarked(label).strip())] * bool(line)
        return blocks

    def short(self, number: int) -> tuple[str, str]:
        """A work's authors, and the rest, as a citation gives them. In a numeric style the rest is its number."""
        if self.numeric:
            return "", self._works[number]["citation-number"]
        piece = self._piece(Cite(number), _LATER)
        return unmarked(piece.authors or "").strip(), text_of(self._spans(piece.rest)).strip(" ,()[]")

    @property
    def punctuation(self) -> tuple[str, str, str]:
        """What opens a group of citations, parts them and closes it."""
        return self._layout.get("prefix", ""), self._layout.get("delimiter", ""), self._layout.get("suffix", "")

    @property
    def joins_numbers(self) -> bool:
        return bool(self._citation.get("collapse") == "citation-number")

    @property
    def comma_before_year(self) -> bool:
        return any(re.search(r", \d{4}", self._form(number, Distinction())) for number in self._works)

    def _number(self, numbers: Iterable[int]) -> None:
        for place, number in enumerate(numbers, 1):
            work = self._works[number]
            name = work["author"][0][0] if "author" in work else work.get("title", "")
            year = str(work["issued"].year)[-2:] if "issued" in work else ""
            work |= {"citation-number": str(place), "citation-label": f"{name[:4].strip()}{year}"}

    def _mention(self, number: int, scope: Any, distinction: Distinction, **variables: str) -> CitedItem:
        added = {"year-suffix": distinction.year_suffix} | variables
        known = self._works[number] | {name: value for name, value in added.items() if value}
        return CitedItem(
            known, scope, distinction, suffix_after_year="" if self._places_suffix else distinction.year_suffix
        )

    def _tried(self, number: int) -> CitedItem:
        self._layout.render_children(mention := self._mention(number, self._citation, Distinction()))
        return mention

    def _form(self, number: int, distinction: Distinction) -> str:
        mention = replace(self._mention(number, self._citation, distinction), positions=_LATER)
        return unmarked(self._layout.render_children(mention))

    def _sorted(self, numbers: list[int], scope: Any) -> list[int]:
        keys = scope.findall(f"{CSL}sort/{CSL}key") if scope is not None and numbers[1:] else []
        for key in reversed(keys):
            values = {number: self._sort_value(number, scope, key) for number in numbers}
            known = sorted(filter(values.get, numbers), key=values.__getitem__, reverse=key.get("sort") == "descending")
            numbers = [*known, *(number for number in numbers if not values[number])]
        return numbers

    def _sort_value(self, number: int, scope: Any, key: Any) -> list[str]:
        if (macro := key.get("macro")) is not None:
            mention = replace(self._mention(number, scope, Distinction()), sort_key=key)
            value = self._root.macros[macro].render_children(mention)
        elif isinstance(value := self._works[number].get(key.get("variable"), ""), list):
            value = "  ".join(" ".join(filter(None, person)) for person in value)
        elif not isinstance(value, str):
            value = value.sort_key()
        padded = re.sub(r"\d+", lambda digits: digits[0].zfill(12), re.sub("['’]", "", unmarked(value)))
        return list(filter(None, map(folded, padded.split("  "))))

    def _set(self, cite: Cite, earlier: Sequence[Cite]) -> _Set:
        notes = [note for note, group in enumerate(self._before, 1) if any(cite.number == c.number for c in group)]
        if not notes:
            return self._piece(cite, _FIRST)
        positions = set(_LATER)
        if self.in_notes and len(self._before) + 1 - notes[-1] <= int(self._citation.get("near-note-distance", 5)):
            positions.add("near-note")
        last, *others = self._before[-1]
        if not earlier and not others and last.number == cite.number and (cite.pages or not last.pages):
            positions |= {"ibid"} if cite.pages == last.pages else {"ibid", "ibid-with-locator"}
        return self._piece(cite, frozenset(positions), str(notes[0]) * self.in_notes)

    def _piece(self, cite: Cite, positions: frozenset[str], note: str = "") -> _Set:
        variables = {"locator": page_ranges(cite.pages), "first-reference-note-number": note}
        whole, rest = (
            replace(
                self._mention(cite.number, self._citation, self._distinctions[cite.number], **variables),
                positions=positions,
            )
            for _ in range(2)
        )
        rest.instead_of_authors = lambda _: ""
        text = self._layout.render_children(whole).strip()
        bare = self._layout.render_children(rest).lstrip(" ,") if whole.authors else text
        text = (bare if cite.named else text) or self._works[cite.number].get("title", "?")
        return _Set(cite, text, whole.authors, bare, "locator" in whole.used)

    def _collapsed(self, pieces: list[_Set]) -> str:
        way, delimiter = self._citation.get("collapse"), self._layout.get("delimiter", "")
        after = self._citation.get("after-collapse-delimiter", delimiter)
        if way == "citation-number":
            runs = self._number_ranges(pieces, delimiter)
        elif way or self._citation.get("cite-group-delimiter") is not None:
            by_authors: dict[object, list[_Set]] = {}
            for piece in pieces:
                by_authors.setdefault(piece.authors or piece, []).append(piece)
            runs = [(self._of_one_author(group, way, delimiter), len(group) > 1) for group in by_authors.values()]
        else:
            runs = [(piece.text, False) for piece in pieces]
        return glued(*[each for text, collapsed in runs for each in (text, after if collapsed else delimiter)][:-1])

    def _number_ranges(self, pieces: list[_Set], delimiter: str) -> list[tuple[str, bool]]:
        def offset(pair: tuple[int, _Set]) -> object:
            place, piece = pair
            return piece if piece.located else int(self._works[piece.cite.number]["citation-number"]) - place

        runs = ([piece.text for _, piece in run] for _, run in groupby(enumerate(pieces), offset))
        return [(f"{run[0]}–{run[-1]}", True) if run[2:] else (delimiter.join(run), False) for run in runs]

    def _of_one_author(self, group: list[_Set], way: str | None, delimiter: str) -> str:
        within, text = self._citation.get("cite-group-delimiter", ", "), group[0].text
        for last, piece in pairwise(group):
            suffixes = [self._distinctions[each.cite.number].year_suffix for each in (last, piece)]
            same_year = all(suffixes) and last.rest.removesuffix(suffixes[0]) == piece.rest.removesuffix(suffixes[1])
            if same_year and way in ("year-suffix", "year-suffix-ranged"):
                text = glued(text, self._citation.get("year-suffix-delimiter", delimiter), suffixes[1])
            else:  # after pages, a comma would make the year read as one more
                text = glued(text, delimiter if last.located else within, piece.rest if way else piece.text)
        return text

    def _spans(self, text: str) -> Line:
        return spans_of(text, locale_option(self._root, "punctuation-in-quote"))


@contextmanager
def blaming(style: Style) -> Iterator[None]:
    """A style's mistake, such as a word where a number belongs, shows only when that part of it is used."""
    try:
        yield
    except (ValueError, TypeError, AttributeError, LookupError, UnboundLocalError, RecursionError) as error:
        raise InputError(f"The style {style.name} can't be used: {printable(str(error))}.") from error


def try_out(style: Style) -> None:
    """Raises `InputError` if it fails on the common kinds of work."""
    people = (Author("Alder", "Ann"), Author("Birch", "Bo"))
    kinds = ("article-journal", "book", "chapter", "paper-conference", "webpage")
    known = Reference(title="Title", authors=people, year=2020, venue="Venue", volume="1", page_range="1-9")
    with blaming(style):
        processor = Processor(style, {number: replace(known, type=kind) for number, kind in enumerate(kinds)})
        for number in [*range(len(kinds)), 0]:
            processor.cite([Cite(number, (1,))])
        processor.references()


def _replacing(authors: str | None, dash: str) -> Callable[[str], str]:
    return lambda text: dash if text == authors else text
