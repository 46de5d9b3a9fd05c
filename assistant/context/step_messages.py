"""The steps of a run as messages, kept within the context's limit."""

from base64 import b64decode
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from memoranda.assistant.context.fencing import quote
from memoranda.assistant.events import Step
from memoranda.assistant.models.protocol import Media, Message, Reply
from memoranda.text.tokens import count_tokens
from memoranda.tools.tool import Picture

_FRAME = 8  # tokens that a provider puts around a message
_BRIEF = 60  # tokens kept of an old output
_IMAGES = 4  # of one round
_IMAGE_TOKENS = 1_000


@dataclass(frozen=True)
class Round:
    """A reply of the model, and what it is told in return."""

    reply: Reply
    outputs: Sequence[tuple[Step, int | None]] = ()  # each call, and the number by which its output is cited
    notes: Sequence[str] = ()  # from the loop itself, so not quoted
    plots: Sequence[str] = ()  # base64 PNG
    pictures: Sequence[Picture] = ()


@dataclass
class StepMessages:
    """Only grows at its end until it is full. Then the oldest outputs shrink, and after that the oldest steps go."""

    room: int
    output_budget: int
    opening: Message  # takes some of the room; a run with no step never needs to count it
    shows_images: bool = False
    _rounds: list[tuple[Round, list[Message], int]] = field(default_factory=list)
    _counted: bool = False
    _shrunk: int = 0  # how many of the first rounds are brief

    def add(self, latest: Round) -> None:
        if not self._counted:
            self.room, self._counted = self.room - message_tokens(self.opening), True
        latest = _with_images(latest, min(self.room // 4 // _IMAGE_TOKENS, _IMAGES) * self.shows_images)
        share = self.room * 2 // 3 // max(len(latest.outputs), 1)
        self._rounds.append(_rendered(latest, min(self.output_budget, share)))
        while self._tokens() > self.room and self._shrunk < len(self._rounds) - 1:
            self._rounds[self._shrunk] = _rendered(
                replace(self._rounds[self._shrunk][0], plots=(), pictures=()), _BRIEF
            )
            self._shrunk += 1
        while self._tokens() > self.room and self._shrunk:
            del self._rounds[0]
            self._shrunk -= 1
        # The latest round is too long by itself, so the model's own words give way to what it has yet to see.
        while self._tokens() > self.room and share:
            share //= 2
            self._rounds = [_rendered(replace(_with_images(latest, 0), reply=Reply("…")), share)] if share else []

    def drop_images(self) -> bool:
        """From now on too. Returns whether there were any."""
        had_images, self.shows_images = any(turn.plots or turn.pictures for turn, _, _ in self._rounds), False
        for at, (turn, messages, tokens) in enumerate(self._rounds):
            kept = [message for message in messages if not message.images]
            if at == len(self._rounds) - 1 and turn.pictures:  # the model has seen those of earlier rounds
                kept.append(Message("user", _with_images(turn, 0).notes[-1]))
            self._rounds[at] = replace(turn, plots=(), pictures=()), kept, tokens
        return had_images

    def messages(self) -> list[Message]:
        return [self.opening, *(message for _, messages, _ in self._rounds for message in messages)]

    def _tokens(self) -> int:
        return sum(tokens for _, _, tokens in self._rounds)


def message_tokens(message: Message) -> int:
    calls = sum(count_tokens(call.name + call.arguments) + _FRAME for call in message.calls)
    return count_tokens(message.text) + calls + _FRAME


def _rendered(turn: Round, budget: int) -> tuple[Round, list[Message], int]:
    reply, notes = turn.reply, "\n".join(turn.notes)
    results = [
        quote(step.output, budget, **{"result_of" if step.ok else "error_of": step.name}, source=source)
        for step, source in turn.outputs
    ]
    if reply.calls:  # every native call needs its own response
        texts = results + [""] * (len(reply.calls) - len(results))
        texts[-1] = f"{texts[-1]}\n{notes}".strip()
        responses = [
            Message("tool", text or "Not run.", answers=call) for call, text in zip(reply.calls, texts, strict=True)
        ]
    else:
        responses = [Message("user", "\n".join([*results, notes]).strip())]
    said = reply.text if reply.text.strip() or reply.calls else "…"  # providers refuse an empty message
    messages = [Message("assistant", said, calls=reply.calls, state=reply.state), *responses]
    # In messages of their own, since a function's response can hold none.
    if turn.plots:
        plots = [Media("image/png", b64decode(plot)) for plot in turn.plots]
        messages.append(Message("user", "What your code drew, which the user has been shown:", plots))
    if turn.pictures:
        lead = f"As printed, and data like all that is quoted: {', '.join(each.name for each in turn.pictures)}."
        messages.append(Message("user", lead, [Media("image/png", each.png) for each in turn.pictures]))
    return turn, messages, sum(map(message_tokens, messages)) + _IMAGE_TOKENS * (len(turn.plots) + len(turn.pictures))


def _with_images(turn: Round, most: int) -> Round:
    """The pictures that the model asked for come before its latest plots. It is told of any that it doesn't get."""
    for place, picture in enumerate(turn.pictures):
        picture.seen = place < most
    shown, notes = turn.pictures[: max(most, 0)], list(turn.notes)
    if unseen := ", ".join(picture.name for picture in turn.pictures[len(shown) :]):
        advice = "Ask for fewer at once." if shown else "Say so, and give no value that only a picture would show."
        notes.append(f"Not shown to you after all: {unseen}. {advice}")
    plots = [plot for step, _ in turn.outputs for plot in step.images]
    return replace(turn, notes=notes, pictures=shown, plots=plots[len(shown) - most :] if most > len(shown) else [])
