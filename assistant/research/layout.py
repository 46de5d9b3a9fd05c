"""A stored report laid out for its reader: citations in a style, captions, its method, references and quotes."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from memoranda.assistant.research.manuscript import Gathering, Manuscript
from memoranda.assistant.research.references import Cited, Works, marks_of
from memoranda.assistant.research.sentences import sentences_in, with_marks
from memoranda.assistant.writers.blocks import Block, Line, Span, block
from memoranda.assistant.writers.citing.styles import NUMBERED, Style
from memoranda.assistant.writers.doubts import with_comments, without_doubts
from memoranda.documents.reference import Reference
from memoranda.text.clean import shortened

if TYPE_CHECKING:
    from memoranda.assistant.writers.citing.processor import Processor

_REFERENCES = block("heading", "References")
_CHECKED = "Code found each quote in its source. That doesn't show that the source is right."
_PAGES = "Pages are counted from the first page of each file, and may differ from those printed on it."
_PLACES = {"search_web": "the web", "search_papers": "scholarly indexes"}
_QUERY_CHARACTERS = 200


class ReportLayout:
    def __init__(self, manuscript: Manuscript, style: Style) -> None:
        self._manuscript, self.works = manuscript, Works(manuscript)
        self.described: dict[int, Reference] = {
            number: self.works.described(self.works.cited[number - 1]) for number in self.works.as_first_cited
        }
        self.processor: Processor | None = None
        if style != NUMBERED:
            from memoranda.assistant.writers.citing import processor

            self.processor = processor.Processor(style, self.described)

    def as_answer(self, *, bare: bool = False) -> list[Block]:
        """Doubts stand in the text, and quotes under their works. A `bare` one has neither."""
        body = [each.with_lines(self.works.groups) for each in self._manuscript.blocks]
        listed = [each for cited in self.works.cited for each in (self._entry(cited), *self.works.quoted(cited))]
        if bare:
            body = [each.with_lines(without_doubts) for each in body]
            listed = [each for each in listed if each.kind != "quote"]
        ending = [_REFERENCES, *listed, Block("paragraph", [Span(_CHECKED, "italic")])] if listed else []
        return [*body, *self._method(), *ending]

    def to_hand_in(self) -> list[Block]:
        body = [each.with_lines(self._line) for each in _captioned(list(self._with_unchecked()))]
        cited = {each.number: each for each in self.works.cited}
        if self.processor is None:
            references = list(map(self._entry, cited.values()))
        else:
            references = [_marked(each, cited[each.number or 0]) for each in self.processor.references()]
        labels = {each.number: each.label for each in references}
        order = dict.fromkeys([*(number for number in labels if number), *cited])
        quotes = [each for number in order for each in self._quotes(cited[number], labels.get(number, ""))]
        note = f"{_CHECKED} {_PAGES}" if any(each.pages for each in cited.values()) else _CHECKED
        appendix = [block("heading", "Appendix: Quotes"), block("paragraph", note), *quotes] if quotes else []
        return [*body, *self._method(), *[_REFERENCES] * bool(references), *references, *appendix]

    def _with_unchecked(self) -> Iterator[Block]:
        """The stored text marks only what failed. Whoever hands it in must also see what no judge has read."""
        manuscript = self._manuscript
        claims = zip(manuscript.sentences, manuscript.claims, strict=False)
        unchecked = {key: claim for key, claim in claims if claim.verdict == "unchecked" and not claim.from_a_figure}
        for each in manuscript.blocks:
            sentences = sentences_in(each, manuscript.sources) if unchecked else ()
            yield with_marks(each, [(one, unchecked[one.key].status) for one in sentences if one.key in unchecked])

    def _line(self, line: Line) -> Line:
        line = with_comments(self.works.groups(line))
        if self.processor is None:
            return line
        from memoranda.assistant.writers.citing.placing import with_citations

        return with_citations(line, self.processor, self.described)

    def _entry(self, cited: Cited) -> Block:
        return Block("reference", self.works.entry(cited), number=cited.number, label=f"[{cited.number}]")

    def _quotes(self, cited: Cited, label: str) -> list[Block]:
        reference = cited.reference
        name = reference.label if reference.authors else ""
        if self.processor and name and not (self.processor.numeric or self.processor.in_notes):
            authors, year = self.processor.short(cited.number)
            name = f"{authors} ({year})" if authors and year[:4].isdecimal() else name
        heading = " ".join(
            filter(None, [label, f"{name}:" * bool(name), shortened(reference.title, _QUERY_CHARACTERS)])
        )
        return [Block("subheading", [*marks_of(cited), Span(heading)]), *self.works.quoted(cited)]

    def _method(self) -> list[Block]:
        gathering = self._manuscript.gathering
        return _method(gathering, len(self.works.cited)) if gathering else []


def _marked(entry: Block, cited: Cited) -> Block:
    return replace(entry, spans=[*entry.spans, *[Span(" "), Span("(Retracted)", "bold")] * cited.retracted])


def _captioned(blocks: Sequence[Block]) -> Iterator[Block]:
    """A table with no caption takes its section's heading."""
    heading: Line = []
    tables = 0
    for each in blocks:
        if each.kind in ("title", "heading"):
            heading = [span for span in each.spans if span.style not in ("citation", "flag")]
        tables += each.kind == "table"
        yield replace(each, spans=each.spans or heading, number=tables) if each.kind == "table" else each


def _method(gathering: Gathering, cited: int) -> list[Block]:
    read = max(len(gathering.read), cited)  # what is quoted was read, at least in part
    scope = f"It was kept to {gathering.scope} of the library's documents. " * bool(gathering.scope)
    counts = f"Works found: {max(len(gathering.found), read)}. Read, in whole or in part: {read}. Cited: {cited}."
    days: dict[tuple[str, str], list[str]] = {}
    for search in dict.fromkeys(gathering.searches):
        place = _PLACES.get(search.tool, "the library" if gathering.scope else "the library and memory")
        days.setdefault((search.date, place), []).append(f"“{shortened(search.query, _QUERY_CHARACTERS)}”")
    searches = [
        block("bullet", f"{day}, in {place}: {'; '.join(dict.fromkeys(queries))}")
        for (day, place), queries in days.items()
    ]
    made = "The searches were:" if searches else "No search was made."
    return [block("heading", "How the evidence was gathered"), block("paragraph", f"{scope}{counts} {made}"), *searches]
