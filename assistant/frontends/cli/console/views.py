"""How dates, hits, steps and sources read, wherever they appear."""

import json
from collections.abc import Sequence
from datetime import datetime
from typing import Any

from memoranda.assistant.events import Step
from memoranda.assistant.frontends.cli.console.terminal import Part, Screen, one_line, out
from memoranda.documents.reference import cite
from memoranda.evidence.citation import Citation
from memoranda.evidence.claim import SIGNS, Claim
from memoranda.files.file import File, size_text
from memoranda.memory.types import Hit, Hits, Session, Turn

DATE_WIDTH = len("2026-03-02 14:05")

VERDICT_STYLES = {"supported": "green", "contradicted": "bold red", "unsupported": "red", "unchecked": "yellow"}

_BRIEF_CHARACTERS = 160
_QUOTES = 2  # of each claim of a draft


def when(at: datetime | None) -> str:
    try:
        return at.astimezone().strftime("%Y-%m-%d %H:%M") if at else "date unknown"
    except (OverflowError, ValueError, OSError):  # at the edge of the calendar, it has no local time
        return "date unknown"


def count(number: int, noun: str, plural: str = "") -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def brief(text: str) -> str:
    line = one_line(text[: 20 * _BRIEF_CHARACTERS])
    return line if len(line) <= _BRIEF_CHARACTERS else f"{line[:_BRIEF_CHARACTERS].rstrip()}…"


def author(said: Hit | Turn) -> str:
    """The origin always shows, so that a speaker's name can't pass a page off as the user."""
    return brief(said.role if said.speaker in ("", said.role) else f"{said.speaker} ({said.role})")


def byline(said: Hit | Turn, *more: str) -> list[Part]:
    return [(when(said.at), "cyan"), "  ", (author(said), "bold"), ("  " + " · ".join(filter(None, more)), "dim")]


def call(name: str, args: dict[str, Any]) -> str:
    if len(args) == 1 and isinstance(value := next(iter(args.values())), str):
        return f"{brief(name)}  {brief(value)}"
    pairs = (f"{key}={json.dumps(value, ensure_ascii=False)}" for key, value in args.items())
    return f"{brief(name)}  {brief(', '.join(pairs))}"


def show_previews(screen: Screen, rows: Sequence[tuple[str, Hit | Turn]]) -> None:
    """A line for each, after its label."""
    labels = max((len(label) for label, _ in rows), default=0)
    origins = [_origin(said) for _, said in rows]
    width = max(map(len, origins), default=0)
    for (label, said), origin in zip(rows, origins, strict=True):
        screen.row((f"  {label:{labels}}  {origin:{width}}  ", "dim"), brief(said.text))


def show_hits(hits: Hits, explain: bool = False) -> None:
    """A look-back reads session by session, each under its summary."""
    if not hits.sessions:
        for number, hit in enumerate(hits):
            if number:
                out.text()
            _show_hit(hit, explain, hit.session)
    for number, session in enumerate(hits.sessions):
        if number:
            out.text()
        show_heading(session)
        for hit in (hit for hit in hits if hit.session == session.id):
            out.text()
            _show_hit(hit, explain)


def show_heading(session: Session) -> None:
    out.text((one_line(session.title) or "Untitled", "bold underline"))
    about = [when(session.started), count(session.turns, "turn"), session.id, session.url]
    out.text((one_line(" · ".join(filter(None, about))), "dim"))
    if session.summary and session.summary != session.title:
        out.text((session.summary, "italic"))


def show_step(screen: Screen, step: Step) -> None:
    name, _, arguments = call(step.name, step.args).partition("  ")
    screen.row(("✓ ", "green") if step.ok else ("✗ ", "red"), (name, "cyan"), "  ", arguments)
    # A traceback ends with its cause.
    screen.row(("  " + brief(step.output if step.ok else step.output.strip().rpartition("\n")[2]), "dim"))


def show_sources(sources: Sequence[Citation], answer: str) -> None:
    """What the answer itself quotes of a conversation isn't repeated."""
    sources = [each for each in sources if not (each.of_conversation and each.verified) or each.marker in answer]
    if not sources:
        return
    out.text()
    markers = [f"[{source.marker or '?'}]" for source in sources]
    width, said = max(map(len, markers)) + 1, one_line(answer)
    for marker, source in zip(markers, sources, strict=True):
        remembered, quote = source.of_conversation, one_line(source.quote)
        verdict = (source.status, "dim" if source.status == "verified" else "yellow")
        title = brief(source.title) or ("" if source.url else "No source that this run met")
        if remembered:  # its title is only its first words, and its address an id
            title = "Earlier conversation"
        place = one_line("" if remembered else source.url) + (
            f", page {source.page}" if source.page and not source.label else ""
        )
        label = (f"{brief(source.label)}  " if source.label else "", "bold")
        out.text(verdict, "  ", label, title and f"{title}  ", (place, "dim"), lead=(marker.ljust(width), "cyan"))
        if quote and not (remembered and quote in said):
            out.text((quote if source.figure else f"“{quote}”", "dim"), lead=" " * width)


def show_claims(claims: Sequence[Claim], quotes: bool = False) -> None:
    """Only a supported one gets a tick. An answer isn't repeated if one line says it all."""
    if not quotes and len({claim.status for claim in claims}) == 1 and not claims[0].failed:
        out.text()
        lead = (f"{SIGNS[claims[0].verdict]} ", VERDICT_STYLES[claims[0].verdict])
        out.text((f"{count(len(claims), 'claim')} {one_line(claims[0].status)}", "dim"), lead=lead)
        return
    for place, claim in enumerate(claims):
        if quotes or not place:
            out.text()
        style = VERDICT_STYLES[claim.verdict]
        out.text(
            one_line(claim.text) if quotes or claim.failed else brief(claim.text),
            lead=(f"{SIGNS[claim.verdict]} ", style),
        )
        if quotes or claim.verdict != "supported":
            out.text((one_line(claim.status), style), lead="  ")
        for source in claim.sources[:_QUOTES] if quotes else ():
            out.text((f"{brief(source.name)}: ", "bold"), (f"“{one_line(source.quote)}”", "dim"), lead="  ")


def show_files(screen: Screen, files: Sequence[File]) -> None:
    if files:
        screen.text()
    for file in files:
        about = f"  {size_text(file.size)}  {one_line(str(file.path))}"
        screen.whole(("File: ", "cyan"), one_line(file.name), (about, "dim"))


def _origin(said: Hit | Turn) -> str:
    if isinstance(said, Hit) and said.label and not said.at:
        return f"{brief(cite(said.label, said.page))} ({author(said)})"
    return f"{when(said.at):{DATE_WIDTH}}  {author(said)}"


def _show_hit(hit: Hit, explain: bool, session: str = "") -> None:
    if hit.key:
        about = [author(hit), when(hit.at) if hit.at else "", hit.key, hit.id]
        cited = brief(cite(hit.label or hit.title, hit.page))
        out.text((cited, "cyan"), ("  " + one_line(" · ".join(filter(None, about))), "dim"))
    else:
        out.text(*byline(hit, one_line(hit.id), one_line(session)))
        if hit.url or hit.page:
            out.text((one_line(hit.url or hit.title) + (f", page {hit.page}" if hit.page else ""), "dim"), lead="  ")
    if hit.heading:
        out.text((brief(hit.heading), "dim"), lead="  ")
    out.text(hit.text, lead="  ")
    if hit.caveat:
        out.text((one_line(hit.caveat), "yellow"), lead="  ")
    if explain:
        parts = ", ".join(f"{name} {part:+.2f}" for name, part in hit.why.items())
        out.text((f"score {hit.score:.2f}: {parts}" if parts else "chosen by its time", "magenta"), lead="  ")
