"""A long source, cut down to the passages that bear on a goal."""

from collections.abc import Sequence

from memoranda.evidence.pager import in_parts, joined, numbered_part
from memoranda.evidence.passage import Passage, passages_of
from memoranda.evidence.select import ranked
from memoranda.text.tokens import count_tokens
from memoranda.tools.sources.registry import SourceText

EXCERPT_CHARACTERS = 6000

_LINKS = 10
_MOST_CHARACTERS_A_TOKEN = 10
_WHOLE = "This is all of it."


def excerpt(source: SourceText, goal: str, part: int = 1, characters: int = EXCERPT_CHARACTERS) -> str:
    """About `characters` of the source, most relevant first. Its parts together hold all of it."""
    parts = _parts(source, goal, characters)
    about = _numbering(part, part, len(parts)) if len(parts) > 1 else ""
    text = _shown(source, about, joined(numbered_part(parts, part)[1], source.pages))
    links = _links(source, goal, part, characters // 6)
    return "\n".join([f"{text}\n\nLinks:", *links]) if links else text


def whole(source: SourceText, budget: int) -> str | None:
    """All of the source, in order, if that fits in `budget` tokens."""
    if sum(len(page.text) for page in source.pages) > budget * _MOST_CHARACTERS_A_TOKEN:
        return None
    pages = [[Passage(page.text, page.number) for page in source.pages]]
    return _shown(source, _WHOLE, pages) if count_tokens(_text(source, _WHOLE, pages)) <= budget else None


def first_parts(source: SourceText, goal: str, characters: int, budget: int) -> str:
    """As many of `excerpt`'s parts as fit in `budget` tokens, in the source's order. Later calls go on from them."""
    parts, fitting = _parts(source, goal, characters), None
    for last in range(1, len(parts) + 1):
        chosen = sorted((each for part in parts[:last] for each in part), key=lambda each: (each.part, each.start))
        runs = joined(chosen, source.pages)
        if count_tokens(_text(source, about := _numbering(1, last, len(parts)), runs)) > budget:
            break
        fitting = about, runs
    # One part that will be cut has its best passage first.
    return _shown(source, *fitting) if fitting else excerpt(source, goal, 1, characters)


def _parts(source: SourceText, goal: str, characters: int) -> list[list[Passage]]:
    passages = passages_of(source.pages)
    order = ranked(goal, passages)
    # The best, and then the opening, which says what a source is.
    return list(in_parts(dict.fromkeys([*order[:1], *passages[:1], *order]), lambda each: len(each.shown), characters))


def _numbering(first: int, last: int, total: int) -> str:
    which = f"part {first}" if first == last else f"parts {first} to {last}"
    more = f"part={last + 1} for more, or " if last < total else ""
    return f"Passages by relevance, {which} of {total}. Pass {more}a query to look for other words."


def _shown(source: SourceText, about: str, runs: Sequence[Sequence[Passage]]) -> str:
    source.shown += (each.text for run in runs for each in run)
    return _text(source, about, runs)


def _text(source: SourceText, about: str, runs: Sequence[Sequence[Passage]]) -> str:
    lines = filter(None, [f"[{source.number}] {source.title[:200]}", source.url, about])
    return "\n".join([*lines, "", "\n[…]\n".join("\n".join(map(_placed, run)) for run in runs)])


def _placed(passage: Passage) -> str:
    section = "" if passage.text.startswith("#") else passage.section[:100]
    place = ", ".join(filter(None, [f"page {passage.page}" * bool(passage.page), section and f"under “{section}”"]))
    return f"({place})\n{passage.shown}" if place else passage.shown


def _links(source: SourceText, goal: str, part: int, characters: int) -> list[str]:
    links = [Passage(link) for link in source.links if link != source.url and len(link) <= characters]
    parts = list(in_parts(ranked(goal, links), lambda link: max(len(link.text), characters // _LINKS), characters))
    return [link.text for link in parts[part - 1]] if part <= len(parts) else []
