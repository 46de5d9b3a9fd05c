"""Recalled and fetched text as quoted data, which can't close its own quoting."""

import json
import re
from dataclasses import dataclass
from datetime import UTC, datetime, tzinfo

from memoranda.memory.types import Hit, Turn
from memoranda.text.markers import without_markers
from memoranda.text.tokens import clip_tokens, count_tokens

# Our own tag, and the control tokens of chat templates, such as <|im_end|>.
_DELIMITER = re.compile(r"<(?=[\s/]*+quoted|\|)", re.IGNORECASE)
_LABEL_CHARACTERS, _CAVEAT_CHARACTERS = 200, 700
_CUT = " […cut]"
_as_json = json.JSONEncoder(ensure_ascii=False).encode


@dataclass(frozen=True)
class Asker:
    """Who is asking, and when: dates and authors are shown from their side."""

    now: datetime | None = None  # in their zone, if that isn't this machine's
    name: str | None = None  # None for the memory's owner

    def date(self, at: datetime | None, form: str = "%a %Y-%m-%d %H:%M") -> str:
        return date_of(at, self.now.tzinfo if self.now else None, form)

    def day(self, at: datetime | None) -> str:
        return self.date(at, "%Y-%m-%d")

    def time(self) -> str:
        return self.date(self.now or datetime.now(UTC), "%a %Y-%m-%d %H:%M %Z")

    def author(self, said: Hit | Turn) -> str:
        """Where several people share a memory, another's "I" must not be taken for the asker's."""
        if said.said_by == self.name or said.role not in ("user", "assistant"):
            return author_of(said.role, said.speaker)
        other = f"{said.said_by or 'the owner'}, who is not the person asking"
        return f"{author_of(said.role, said.speaker)}, in a conversation of {other}"


def quote(text: str, budget: int | None = None, /, **labels: object) -> str:
    """`text` in a <quoted> element, cut to `budget` tokens. Empty labels are left out."""
    attributes = "".join(
        f" {name}={_as_json(str(value)[: _CAVEAT_CHARACTERS if name == 'caveat' else _LABEL_CHARACTERS])}"
        for name, value in labels.items()
        if value
    )
    body = defuse(text) if budget is None else shorten(defuse(text), budget)
    return f"<quoted{defuse(attributes)}>\n{body}\n</quoted>"


def quote_hit(hit: Hit, number: int, asker: Asker | None = None) -> str:
    asker = asker or Asker()
    return quote(
        hit_text(hit),
        memory=f"M{number}",
        date=asker.date(hit.at) if hit.at or not hit.key else None,
        by=asker.author(hit),
        document=hit.label,
        key=hit.key,
        url=None if hit.key else hit.url,
        page=hit.page,
        section=section_of(hit),
        heading=short_heading(hit),
        caveat=hit.caveat,
    )


def hit_text(hit: Hit) -> str:
    """A table's rows stand under their caption and header, which a label has no room for."""
    return "\n".join([hit.heading] * (hit.heading != short_heading(hit)) + [as_shown(hit.text, hit.role)])


def section_of(hit: Hit) -> str:
    return "" if hit.section == hit.title else hit.section


def short_heading(hit: Hit) -> str:
    """Such as a note's name."""
    return "" if "|" in hit.heading or len(hit.heading) > _LABEL_CHARACTERS else hit.heading


def as_shown(text: str, role: str) -> str:
    """Stored text without the markers of the run that wrote it, which would now point elsewhere."""
    return without_markers(text, numbers=role == "assistant")


def defuse(text: str) -> str:
    return _DELIMITER.sub("&lt;", text)


def shorten(text: str, budget: int) -> str:
    """`text` within `budget` tokens, saying so when it was cut."""
    if len(clip_tokens(text, budget)) == len(text):
        return text
    return clip_tokens(text, budget - count_tokens(_CUT)) + _CUT


def date_of(at: datetime | None, zone: tzinfo | None = None, form: str = "%a %Y-%m-%d %H:%M") -> str:
    return at.astimezone(zone).strftime(form) if at else "date unknown"


def author_of(role: str, speaker: str) -> str:
    """The origin always shows, so that a speaker's name can't pass a page off as the user."""
    return role if speaker in ("", role) else f"{speaker} ({role})"
