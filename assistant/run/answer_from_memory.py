"""A look-back answered straight from memory, with no model."""

from collections.abc import Iterator, Sequence
from itertools import groupby

from memoranda.assistant.context.fencing import Asker
from memoranda.evidence.citation import Citation
from memoranda.memory.types import Hit, Hits, Session, Turn
from memoranda.text.markers import without_markers
from memoranda.text.words import content_words

_QUOTES = 12  # in all, though every session gets at least one
_QUOTE_CHARACTERS = 400


def look_back(hits: Hits, earlier: Sequence[Turn], asker: Asker) -> tuple[str, list[Citation]]:
    """Each session of the period with its date, summary and quotes. `earlier` is the present conversation."""
    if not hits.sessions and not hits:
        return _nothing(hits.reading, earlier), []
    sessions = {session.id: session for session in hits.sessions}
    quoted: dict[str, list[tuple[int, Hit]]] = {session: [] for session in sessions}
    for number, hit in enumerate(hits, 1):
        quoted.setdefault(hit.session, []).append((number, hit))

    parts = [f"From memory ({hits.reading}):"] if hits.reading and len(quoted) > 1 else []
    sources = []
    for session, numbered in quoted.items():
        spoken = [(number, hit) for number, hit in numbered if hit.role in ("user", "assistant")]  # not a tool's work
        shown = (spoken or numbered)[: max(_QUOTES // len(quoted), 1)]
        said = [hit for _, hit in shown]
        parts += [_heading(sessions.get(session), said, asker), *_retold(said, asker)]
        sources += [
            Citation(f"M{number}", f"memory:{hit.id}", hit.title, hit.text[:_QUOTE_CHARACTERS], True, turn=hit.id)
            for number, hit in shown
        ]
    return "\n\n".join(parts), sources


def _heading(session: Session | None, quoted: Sequence[Hit], asker: Asker) -> str:
    at = session.started if session else quoted[0].at
    date = asker.date(at, "%A %d %B %Y, %H:%M").replace(" 0", " ", asker.date(at, "%d").startswith("0"))
    said = {word for hit in quoted for word in content_words(f"{hit.speaker} {hit.text[:_QUOTE_CHARACTERS]}")}
    about = (session.summary or session.title) if session else ""
    if said.issuperset(content_words(about)):
        return f"**{date}**"
    return f"**{date}**: {' '.join(without_markers(about).split())}"


def _retold(hits: Sequence[Hit], asker: Asker) -> Iterator[str]:
    for lead, run in groupby(hits, lambda hit: _lead(hit, asker)):
        yield f"{lead}:"
        for hit in run:
            text = " ".join(without_markers(hit.text[:_QUOTE_CHARACTERS]).split())
            caveat = f" ({hit.caveat})" if hit.caveat else ""
            yield f"> {text}{'…' * (len(hit.text) > _QUOTE_CHARACTERS)}{caveat}"


def _lead(hit: Hit, asker: Asker) -> str:
    """Only the asker is "you": a named speaker or another user keeps their name."""
    verb = "asked" if hit.text.rstrip().endswith(("?", "？")) else "said"
    author = asker.author(hit)
    return {"user": f"You {verb}", "assistant": "I answered"}.get(author, f"From {author}")


def _nothing(reading: str | None, earlier: Sequence[Turn]) -> str:
    answer = f"I have no earlier conversation in memory for that period{f' ({reading})' if reading else ''}."
    asked = [f"> {' '.join(turn.text[:_QUOTE_CHARACTERS].split())}" for turn in earlier if turn.role == "user"]
    return "\n\n".join([answer, "In this conversation you have said:", *asked[-_QUOTES:]]) if asked else answer
