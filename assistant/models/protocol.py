"""What the loop needs from a chat model."""

import json
import threading
from collections.abc import Generator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any, Literal, Protocol

from memoranda.providers.retry import Wait as Wait


@dataclass(frozen=True)
class Media:
    """An image, a sound or a video."""

    media_type: str
    data: bytes


@dataclass(frozen=True)
class Call:
    """A native function call."""

    name: str
    arguments: str  # JSON as the model wrote it; the loop validates it
    id: str | None = None

    def parsed(self) -> dict[str, Any]:
        """For a provider that takes a past call's arguments only as an object."""
        with suppress(ValueError, RecursionError):
            if isinstance(arguments := json.loads(self.arguments), dict):
                return arguments
        return {}


@dataclass(frozen=True)
class Function:
    """A tool, as declared for native function calling."""

    name: str
    description: str
    parameters: dict[str, Any]


@dataclass(frozen=True)
class Message:
    role: Literal["user", "assistant", "tool"]
    text: str
    images: Sequence[Media] = ()
    calls: Sequence[Call] = ()  # of an assistant message
    answers: Call | None = None  # of a tool message
    state: Any = None  # of an assistant message: `Reply.state`, sent back untouched


@dataclass(frozen=True)
class Request:
    system: str
    messages: Sequence[Message]
    schema: dict[str, Any] | None = None  # JSON mode: the provider enforces it
    functions: Sequence[Function] = ()  # native mode
    function_mode: Literal["auto", "any", "none"] = "auto"
    seconds: float | None = None  # for the whole request, retries and waits included
    stop: threading.Event | None = None  # once it is set, nobody waits for the reply
    # Turns that the embedded model reads before `messages`. With `system` it keeps them on disk: no user's words.
    examples: Sequence[Message] = ()
    output_tokens: int | None = None  # the most that the embedded model writes, in place of its usual limit
    odds: int = 0  # how many of the likeliest first tokens to report, if the model `gives_odds`


@dataclass(frozen=True)
class Reply:
    text: str  # without thoughts; empty when the model gave nothing
    calls: Sequence[Call] = ()
    cut: bool = False  # it ran out of output tokens
    input_tokens: int = 0
    output_tokens: int = 0
    state: Any = None  # what the provider needs back with this turn, such as thought signatures
    cautions: Sequence[str] = ()  # the text of each Caution that came before it
    cached_tokens: int = 0  # of the input, those that the embedded model didn't have to read again
    odds: Mapping[str, float] = field(default_factory=dict)  # of first tokens, by their text, whatever a schema allows


@dataclass(frozen=True)
class Piece:
    """The next bit of a reply's text, or of the arguments of its call number `call`. Only the Reply is final."""

    text: str
    call: int | None = None
    name: str = ""  # of that call's function


@dataclass(frozen=True)
class Restart:
    """The pieces so far are void."""


@dataclass(frozen=True)
class Caution:
    """A line for the run's warnings."""

    text: str


Update = Piece | Restart | Wait | Caution | Reply
Updates = Generator[Update, None, None]


@dataclass(frozen=True)
class Profile:
    """What a model can do. The defaults are those of a capable one behind a server."""

    follows_rules: bool = True  # or else it gets the compact prompt, of examples, and a small context
    many_tools: bool = True  # it chooses well among all of them
    looks_back: bool = True  # it can retell past sessions; or else memory answers a look-back
    long_reports: bool = True  # it plans from what is known, and weighs findings in a report with sections
    in_process: bool = False  # `prepare` downloads and loads it, and draws its own progress
    gives_odds: bool = False  # of its first token
    parallel: bool = True  # it serves several requests at once
    summarises: bool = True
    extracts_facts: bool = True  # if it doesn't summarise, only from what the user states
    paper_tokens: int | None = None  # the most of a paper that it reads for one column of a table, if it is slow
    takes_images: bool = True
    takes_audio: bool = False
    takes_video: bool = False
    audio_types: Sequence[str] | None = None  # if it takes only these
    context_tokens: int | None = None  # the window, where it is known
    seconds: float = 120  # a run's time limit, unless the user sets one
    advice: str | None = None  # shown once in a conversation

    def takes(self, media_type: str) -> bool:
        audio = self.takes_audio and (self.audio_types is None or media_type in self.audio_types)
        kinds = {"image": self.takes_images, "audio": audio, "video": self.takes_video}
        return kinds.get(media_type.partition("/")[0], False)


SMALL = Profile(
    follows_rules=False,
    many_tools=False,
    looks_back=False,
    long_reports=False,
    in_process=True,
    gives_odds=True,
    parallel=False,
    summarises=False,
    paper_tokens=300,
    takes_images=False,
    seconds=900,
    advice="Using the small embedded model, which is slow and sometimes wrong. "
    "For a stronger one, set GEMINI_API_KEY, or MEMORANDA_MODEL=openai:NAME with OPENAI_BASE_URL.",
)


class Model(Protocol):
    """Cheap to make: clients and weights load in `prepare` or at the first request. Safe across threads.

    It may also have `stream(request, pieces)`, which `stream_of` describes.
    """

    name: str  # as in MEMORANDA_MODEL
    profile: Profile

    def preparation(self) -> str | None:
        """A line for the user before `prepare`, such as the size of a download."""

    def prepare(self) -> None:
        """Download and load what is needed. The run's clock starts afterwards."""

    def generate(self, request: Request) -> Reply:
        """One reply, or a ModelError."""


def stream_of(model: Model, request: Request, pieces: bool = True) -> Updates:
    """What happens on the way to a reply, and last the Reply. Without `pieces`, no Piece is among it.

    Since the caller sees each Wait, one for a rate limit may be kept off the clock, which `generate` never does.
    """
    if hasattr(model, "stream"):
        yield from model.stream(request, pieces)
    else:
        yield model.generate(request)
