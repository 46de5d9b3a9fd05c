"""The layers of a prompt, each within its budget."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cache
from importlib.resources import files
from itertools import zip_longest

from memoranda.assistant.context.fencing import Asker, as_shown, quote, quote_hit, shorten
from memoranda.evidence.citation import Citation, standing
from memoranda.memory.types import Hit, Hits, Session, Turn
from memoranda.text.markers import without_markers
from memoranda.text.tokens import count_tokens

CHARACTERS_A_TOKEN = 3  # on the safe side, for prose

LABEL_TOKENS = 60  # tokens for a heading and the tags around a text
_SESSION_LINE = 24  # the fewest tokens that show a session's date and subject


@dataclass(frozen=True)
class Budgets:
    """In tokens. The steps of a run get what the layers leave of `total`."""

    total: int = 32_000
    summary: int = 700
    recalled: int = 4_000
    recent: int = 6_000
    attached: int = 6_000  # for those that don't fit whole
    output: int = 4_000  # of one tool call

    def within(self, room: int) -> "Budgets":
        """For the `room` beside the system prompt and the goal. At least a quarter is left for steps."""
        return Budgets(
            total=self.total,
            summary=min(self.summary, room // 10),
            recalled=min(self.recalled, room // 4),
            recent=min(self.recent, room // 5),
            attached=min(self.attached, room // 5),
            output=min(self.output, room // 5),
        )


@dataclass(frozen=True)
class Layers:
    """What a run starts from."""

    goal: str
    asker: Asker
    summary: str = ""
    hits: Hits = field(default_factory=Hits)  # already within their budget: see `fit_hits`
    turns: Sequence[Turn] = ()
    folded: str = ""  # this conversation's summary, which stands in for the turns that don't fit
    documents: Sequence[str] = ()  # the only ones to draw on, which take the summary's place
    attached: Sequence[str] = ()  # already within their budget


@cache
def prompt(name: str) -> str:
    return (files("memoranda.assistant.context") / "prompts" / f"{name}.md").read_text(encoding="utf-8").strip()


def opening(layers: Layers, budgets: Budgets) -> str:
    """The first message of a run. It is the same at every step, so that providers can cache it."""
    asker = layers.asker
    who = f", and {asker.name} is asking" if asker.name else ""
    sections = [
        ("Long-term summary", _within(without_markers(layers.summary), budgets.summary)),
        (
            "Answer from these documents alone, heeding the user's own notes on them, or say that they don't tell",
            _within("\n".join(layers.documents), budgets.summary),
        ),
        ("Sessions of the period asked about", period_layer(layers.hits, budgets.recalled, asker)),
        ("Recalled memories", "\n".join(quote_hit(hit, number, asker) for number, hit in enumerate(layers.hits, 1))),
        ("This conversation so far", recent_layer(layers.turns, layers.folded, budgets.recent, asker)),
        ("Attached by the user", attached_layer(layers.attached)),
        (f"Task (it is now {asker.time()}{who})", layers.goal),
    ]
    return "\n\n".join(f"# {heading}\n{text}" for heading, text in sections if text)


def fit_hits(hits: Hits, budget: int, asker: Asker) -> Hits:
    """The hits that fit. A look-back keeps some of every session, and leaves half the budget to their summaries."""
    if hits.lookback:
        budget -= count_tokens(period_layer(hits, budget, asker))
    kept = set()
    for place in _in_turns(hits) if hits.lookback else range(len(hits)):
        cost = count_tokens(quote_hit(hits[place], 100, asker)) + 1
        if cost <= budget:
            kept.add(place)
            budget -= cost
    return with_hits(hits, (hit for place, hit in enumerate(hits) if place in kept))


def with_hits(like: Hits, hits: Iterable[Hit]) -> Hits:
    """Other hits for the same reading of a query."""
    changed = Hits(hits)
    vars(changed).update(vars(like))
    return changed


def period_layer(hits: Hits, budget: int, asker: Asker) -> str:
    lines = period_lines(hits, budget, asker)
    return quote("\n".join(lines), budget // 2, period=hits.reading) if lines else ""


def period_lines(hits: Hits, budget: int, asker: Asker) -> list[str]:
    """A line for every session of a look-back, in half of `budget`."""
    room = budget // 2 - LABEL_TOKENS
    if not hits.lookback or not hits.sessions or room < _SESSION_LINE:
        return []
    shown = hits.sessions[-(room // _SESSION_LINE) :]
    lines = [shorten(_session_line(session, asker), room // len(shown) - 1) for session in shown]
    if left_out := len(hits.sessions) - len(shown):
        lines.insert(0, f"({left_out} earlier sessions of the period don't fit here.)")
    return lines


def recent_layer(turns: Sequence[Turn], folded: str, budget: int, asker: Asker) -> str:
    """The latest turns word for word. Older ones fold into the summary, and the openings of their questions."""
    kept = latest_turns(turns, budget, asker)
    older = turns[: len(turns) - len(kept)]
    if not older:
        return "\n".join(kept)
    room = budget // 4
    asked = [
        f"- {' '.join(as_shown(turn.text[:120], turn.role).split())}"
        for turn in older[:room]
        if turn.role == "user" and not turn.caveat
    ]
    fold = "\n".join([shorten(without_markers(folded), room // 2), "The user had said:", *asked]).strip()
    return "\n".join([_within(fold, room, summary_of=f"{len(older)} earlier turns"), *kept])


def latest_turns(turns: Sequence[Turn], budget: int, asker: Asker) -> list[str]:
    """As many of the last turns as fit in three quarters of `budget`, quoted. No long turn crowds out the rest."""
    room = budget * 3 // 4
    kept = []
    for turn in reversed(turns):
        text = quote(_with_sources(turn), budget // 3, by=asker.author(turn), caveat=turn.caveat)
        room -= count_tokens(text) + 1
        if room < 0:
            break
        kept.append(text)
    return kept[::-1]


def attached_layer(texts: Sequence[str]) -> str:
    return "\n".join(map(quote, texts))


def _within(text: str, budget: int, **labels: str) -> str:
    return quote(text, budget - LABEL_TOKENS // 2, **labels) if text and budget > LABEL_TOKENS // 2 else ""


def _in_turns(hits: Hits) -> list[int]:
    """The places of `hits`: the first of each session, then the second of each, and so on."""
    by_session: dict[str, list[int]] = {}
    for place, hit in enumerate(hits):
        by_session.setdefault(hit.session, []).append(place)
    return [place for rank in zip_longest(*by_session.values()) for place in rank if place is not None]


def _session_line(session: Session, asker: Asker) -> str:
    return f"{asker.day(session.started)}: {' '.join(without_markers(session.summary or session.title).split())}"


def _with_sources(turn: Turn) -> str:
    """A paper goes by the key that tools take. The old numbers are named, for a question on "the second source"."""
    cited = dict.fromkeys(
        f"{_named(each)} (then no. {each.marker}{'' if each.status == 'verified' else f'; {each.status}'})"
        for each in standing(turn.details.get("sources"))
        if not each.of_conversation
    )
    text = as_shown(turn.text, turn.role)
    return f"{text}\nIt cited: {', '.join(cited)}" if cited else text


def _named(citation: Citation) -> str:
    if not citation.work:
        return citation.url
    return f"{citation.name}, key {citation.key}" if citation.key else citation.name
