"""The blocks of a report of format 1, which had only Markdown, or of format 2, which had its references set."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any

from memoranda.text.markers import marker_groups

Json = dict[str, Any]

_LEADS = {"# ": "title", "## ": "heading", "- ": "bullet"}
_LISTS = ("References", "Sources")


def todays_blocks(stored: object, text: str, sources: Sequence[Json]) -> list[Json]:
    """Without the references, and with each citation pointing to its quotes."""
    blocks = None
    with suppress(AttributeError, KeyError, TypeError):  # an imported file can hold anything
        blocks = [_block(each, sources) for each in stored] if isinstance(stored, list) else None
    blocks = blocks or [_block(each, sources) for each in _parsed(text)]
    headings = [at for at, each in enumerate(blocks) if each["kind"] == "heading"]
    listed = headings and sources and [span["text"] for span in blocks[headings[-1]]["spans"]] in ([n] for n in _LISTS)
    return blocks[: headings[-1]] if listed else blocks


def _block(block: Json, sources: Sequence[Json]) -> Json:
    rows = [[_line(cell, sources) for cell in row] for row in block.get("rows", ())]
    return {"kind": block["kind"], "spans": _line(block["spans"], sources), "rows": rows, "number": block.get("number")}


def _line(spans: Sequence[Json], sources: Sequence[Json]) -> list[Json]:
    line: list[Json] = []
    for span in spans:
        if span.get("style") != "citation":
            line.append({"text": span["text"], "style": span.get("style", "")})
            continue
        pages = [int(page) for page in re.findall(r"\d{1,6}", span["text"].partition("p.")[2])]
        own = [at for at, each in enumerate(sources) if each.get("marker") == str(span.get("number"))]
        own = [at for at in own if sources[at].get("verified") or sources[at].get("figure")]
        quotes = [at for at in own if sources[at].get("page") in pages] or own
        if quotes and line[1:] and line[-1]["text"] == ", " and line[-2].get("quotes"):
            line.pop()
            line[-1]["quotes"] += quotes
        else:
            line.append({"text": "", "style": "citation", "quotes": quotes})
    return line


def _parsed(markdown: str) -> Iterator[Json]:
    for line in filter(str.strip, markdown.split("\n")):
        lead = next((lead for lead in _LEADS if line.startswith(lead)), "")
        text, done = line.removeprefix(lead), 0
        spans: list[Json] = []
        for start, stop, markers in marker_groups(text):
            cited = [each for m in markers for each in ({"text": ", "}, {"text": "", "style": "citation", "number": m})]
            spans += [{"text": text[done:start]}, *cited[1:]]
            done = stop
        yield {"kind": _LEADS.get(lead, "paragraph"), "spans": [*spans, {"text": text[done:]}]}
