"""Results, hits and steps as HTML for a notebook. Every text is escaped, or goes through `safe_html`."""

import json
import re
from collections.abc import Sequence
from html import escape
from typing import Any

from memoranda.assistant.context.fencing import author_of, date_of, hit_text
from memoranda.assistant.events import Acting, Result, Step
from memoranda.assistant.frontends.safe_html import safe_html
from memoranda.evidence.citation import Citation
from memoranda.evidence.claim import SIGNS, Claim
from memoranda.files.file import File, size_text
from memoranda.memory.types import Hit, Hits
from memoranda.text.clean import storable

_CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
_HEADLINE_CHARACTERS = 90
_OPEN_HITS = 5

# Inline, and grey or inherited, so that they survive a sanitiser and suit a light or a dark theme.
_QUIET = "opacity:0.7;font-size:0.9em"
_ITEM = "margin:0.5em 0;padding-left:0.8em;border-left:3px solid rgba(128,128,128,0.35)"
_WARNING = "margin:0.5em 0;padding-left:0.8em;border-left:3px solid #d9930d"
_WORDS = "white-space:pre-wrap;overflow-wrap:anywhere"
_CODE = f"{_WORDS};margin:0.3em 0;padding:0.5em;background-color:rgba(128,128,128,0.1);font:0.9em monospace"


def printable(text: str) -> str:
    """`text` without the characters that would steer a terminal or reorder a line."""
    return _CONTROLS.sub("\ufffd", storable(text).replace("\r\n", "\n"))


def card(*parts: str) -> str:
    """HTML in which Jupyter finds nothing more to interpret, whether it is an output or a Markdown cell.

    MathJax can make links and styles, so "$" and "\\" are kept from it. A blank line would start Markdown again.
    """
    body = printable("".join(parts)).replace("$", "&#36;").replace("\\", "&#92;")
    html = f'<div class="mathjax_ignore tex2jax_ignore" style="max-width:52em">\n{body}</div>'
    return re.sub(r"\n(?=[^\S\n]*\n)", "&#10;", html)


def words(text: str) -> str:
    return f'<div style="{_WORDS}">{escape(text, quote=False)}</div>'


def quiet(text: str) -> str:
    return f'<div style="{_QUIET};{_WORDS};margin:0.3em 0">{escape(text, quote=False)}</div>'


def warning(text: str) -> str:
    return f'<div style="{_WARNING}">{escape(text, quote=False)}</div>'


def answer(text: str, sources: Sequence[Citation], images: Sequence[str] = (), claims: Sequence[Claim] = ()) -> str:
    listed = "".join(map(_source, sources))
    if sources and all(source.verified and source.of_conversation and not source.label for source in sources):
        listed = _folded(f"{counted(len(sources), 'quote')} from memory, verified", listed)
    plots = (f'<img alt="Plot" style="max-width:100%" src="data:image/png;base64,{escape(png)}">' for png in images)
    return "".join([safe_html(text), *plots, *map(_claim, claims), listed])


def step(taken: Step) -> str:
    """A line that opens to the whole call and its output."""
    texts = (arguments(taken.args), taken.output)
    blocks = (f'<pre style="{_CODE}">{escape(text, quote=False)}</pre>' for text in texts)
    return _folded(step_line(taken), quiet(taken.thought) + "".join(blocks))


def recalled(hits: Sequence[Hit]) -> str:
    listed = "".join(_hit(hit, f"M{number}") for number, hit in enumerate(hits, 1))
    return _folded(recalled_line(hits), listed) if hits else ""


def result_card(result: Result, notices: Sequence[str] = ()) -> str:
    return card(
        recalled(result.recalled),
        *map(step, result.steps),
        '<div style="margin:0.8em 0">',
        answer(result.answer, result.sources, [png for taken in result.steps for png in taken.images], result.claims),
        *(_file(file) for file in result.files),
        "</div>",
        *map(warning, result.warnings),
        *map(quiet, [*notices, _footer(result)]),
    )


def progress_card(result: Result, entries: Sequence[str]) -> str:
    """What led to a report or a table, folded away."""
    folded = _folded("Progress", "".join(entries)) if entries else ""
    return card(folded, *map(_file, result.files), *map(warning, result.warnings), quiet(_footer(result)))


def result_text(result: Result, notices: Sequence[str] = ()) -> str:
    lines = [recalled_line(result.recalled)] if result.recalled else []
    lines += [*map(step_line, result.steps), *(f"Warning: {text}" for text in result.warnings), *notices]
    return "\n\n".join(filter(None, [printable("\n".join(lines)), answer_text(result)]))


def answer_text(result: Result) -> str:
    return f"{printable(result.answer)}\n\n{after_answer(result)}"


def after_answer(result: Result) -> str:
    sources = (" ".join(filter(None, [*_about(source), source.url, _quoted(source)])) for source in result.sources)
    files = (f"Saved {file.name} ({size_text(file.size)}): {file.path}" for file in result.files)
    parts = map("\n".join, [map(_verdict, result.claims), sources, files, [_footer(result)]])
    return printable("\n\n".join(filter(None, parts)))


def hits_card(hits: Hits) -> str:
    first, rest = hits[:_OPEN_HITS], hits[_OPEN_HITS:]
    more = _folded(f"{len(rest):,} more", "".join(map(_hit, rest))) if rest else ""
    return card(quiet(_found(hits)), *map(_hit, first), more, *map(warning, hits.warnings))


def hits_text(hits: Hits) -> str:
    entries = ("\n".join(filter(None, [_origin(hit), hit.text, hit.caveat])) for hit in hits)
    return printable("\n\n".join([_found(hits), *entries, *hits.warnings]))


def recalled_line(hits: Sequence[Hit]) -> str:
    return f"Recalled {counted(len(hits), 'passage')}"


def arguments(args: dict[str, Any]) -> str:
    """In full. Code is shown as it is written, to be read."""
    code = args.get("code") if len(args) == 1 else None
    return code if isinstance(code, str) else json.dumps(args, ensure_ascii=False, indent=2)


def step_line(taken: Step) -> str:
    return f"{'✓' if taken.ok else '✗'} {headline(taken)} · {taken.seconds:.1f} s"


def headline(call: Step | Acting) -> str:
    values = " ".join(", ".join(map(str, call.args.values())).split())
    cut = "…" if len(values) > _HEADLINE_CHARACTERS else ""
    return f"{call.name}({values[:_HEADLINE_CHARACTERS]}{cut})"


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def _folded(summary: str, body: str) -> str:
    return (
        f'<details style="margin:0.2em 0"><summary style="{_QUIET};cursor:pointer">{escape(summary, quote=False)}'
        f'</summary><div style="margin:0.3em 0 0.8em 1em">{body}</div></details>'
    )


def _file(file: File) -> str:
    heading = f"Saved <strong>{escape(file.name)}</strong> ({size_text(file.size)})"
    return f'<div style="{_ITEM}">{heading}{quiet(str(file.path))}</div>'


def _source(source: Citation) -> str:
    about, place = escape(" ".join(_about(source))), escape(source.url)
    if source.url.lower().startswith(("http://", "https://")):
        place = f'<a href="{place}" target="_blank" rel="noopener noreferrer">{place}</a>'
    heading = (
        f'<div style="font-size:0.9em;overflow-wrap:anywhere">{about} <span style="opacity:0.7">{place}</span></div>'
    )
    return f'<div style="{_ITEM if source.verified else _WARNING}">{heading}{quiet(_quoted(source))}</div>'


def _about(source: Citation) -> list[str]:
    if source.label:  # it has the page
        return [f"[{source.marker or '?'}]", source.label, *(["·", source.title] if source.title else [])]
    page = f"(page {source.page})" if source.page else ""
    return list(filter(None, [f"[{source.marker or '?'}]", source.title, page]))


def _quoted(source: Citation) -> str:
    if source.figure:
        return f"{source.status}: {source.quote}".removesuffix(": ")
    return f"{source.status}: “{source.quote}”" if source.quote else source.status


def _claim(claim: Claim) -> str:
    return (warning if claim.failed else quiet)(_verdict(claim))


def _verdict(claim: Claim) -> str:
    """A tick is for a supported claim, never for a quote that is merely there."""
    return f"{SIGNS[claim.verdict]} {' '.join(claim.text.split())} ({claim.status})"


def _hit(hit: Hit, marker: str = "") -> str:
    origin = f"[{marker}] {_origin(hit)}" if marker else _origin(hit)
    return (
        f'<div style="{_ITEM}">{quiet(origin)}{words(hit_text(hit))}{warning(hit.caveat) if hit.caveat else ""}</div>'
    )


def _origin(hit: Hit) -> str:
    if hit.label:
        return " · ".join(filter(None, [hit.label + (f", p. {hit.page}" if hit.page else ""), hit.key]))
    place = [hit.url or f"session {hit.session}", f"page {hit.page}" if hit.page else ""]
    return " · ".join(filter(None, [date_of(hit.at), author_of(hit.role, hit.speaker), *place]))


def _found(hits: Hits) -> str:
    found = counted(len(hits), "passage") if hits else "Nothing found in memory"
    return f"{found} · {hits.reading}" if hits.reading else found


def _footer(result: Result) -> str:
    usage = result.usage
    tokens = counted(usage.input_tokens + usage.output_tokens, "token")
    return f"Session {result.session} · " + (f"{tokens} · {usage.seconds:.1f} s" if usage.requests else "no model call")
