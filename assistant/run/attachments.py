"""What the user attached to a question: files, images, sound, video and piped text."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from memoranda.assistant.context.fencing import defuse, shorten
from memoranda.assistant.context.layers import LABEL_TOKENS
from memoranda.assistant.models.protocol import Media, Model
from memoranda.documents.read import Document, Page
from memoranda.errors import InputError, ToolError
from memoranda.files.file import PIPED_ADDRESS, PIPED_NAME, check_room
from memoranda.text.clean import storable
from memoranda.text.tokens import count_tokens
from memoranda.tools.builtin.read_file import file_source
from memoranda.tools.sources.excerpts import first_parts, whole
from memoranda.tools.sources.registry import Sources, SourceText
from memoranda.tools.workspace.attached import Attached, named

MAX_MEDIA_BYTES = 15_000_000  # it travels inside each request
MAX_TEXT_CHARACTERS = 5_000_000
TEXT_VARIABLE = "attached_text"

# By the names that providers know. The system's own table differs between machines, and calls .ts a video.
_MEDIA_TYPES = {
    **{f".{name}": f"image/{name}" for name in ("png", "jpeg", "webp", "gif")},
    **{f".{name}": f"audio/{name}" for name in ("wav", "aiff", "aac", "ogg", "flac")},
    **{f".{name}": f"video/{name}" for name in ("mp4", "mpeg", "webm")},
    **{".jpg": "image/jpeg", ".jpe": "image/jpeg", ".mp3": "audio/mpeg", ".m4a": "audio/mp4", ".opus": "audio/ogg"},
    **{".oga": "audio/ogg", ".aif": "audio/aiff", ".mov": "video/quicktime", ".mpg": "video/mpeg"},
    **{".m4v": "video/mp4", ".avi": "video/avi", ".wmv": "video/wmv", ".3gp": "video/3gpp"},
}
_KINDS = {"image": "images", "audio": "audio", "video": "video"}


@dataclass
class Attachments:
    files: list[Path] = field(default_factory=list)
    media: list[Media] = field(default_factory=list)
    text: str = ""
    paths: list[Path] = field(default_factory=list)  # of the files and media
    sources: list[SourceText] = field(default_factory=list)  # once they are read
    unread: list[str] = field(default_factory=list)  # a warning for each file that couldn't be

    def __bool__(self) -> bool:
        return bool(self.files or self.media or self.text)

    @property
    def names(self) -> list[str]:
        return list(named(self.paths))

    def keep(self, attached: Attached, turn: str) -> Iterator[str]:
        """With the session's files. Yields a warning for each that can't be."""
        if not attached.lasts:
            return
        text: dict[str, Path | str] = {PIPED_NAME: self.text} if self.text else {}
        for name, given in (text | named(self.paths)).items():
            try:
                if isinstance(given, Path):
                    check_room(name, given.stat().st_size, ())  # before it is read
                attached.keep(name, given.read_bytes() if isinstance(given, Path) else given.encode(), turn)
            except (InputError, OSError) as error:
                why = f"{name} can't be read: {error.strerror}." if isinstance(error, OSError) else error
                yield f"{why} Attach it again to use it later."

    def read(self, sources: Sources) -> None:
        """Makes each file and the text a numbered source."""
        for path in self.files:
            try:
                self.sources.append(file_source(sources, path))
            except (ToolError, InputError) as error:
                self.unread.append(f"{path.name} is attached for code alone. {error}")
        if self.text:
            self.sources.append(sources.meet(PIPED_ADDRESS))
            sources.add_text(self.sources[-1], Document("Attached text", [Page(self.text)]))

    def shown(self, goal: str, characters: int, room: int, budget: int) -> list[str]:
        """Each whole while `room` tokens last, the shortest first. The rest share `budget` for their best passages.

        `characters` is the size of read_file's parts, so that a call goes on where this stops.
        """
        most = budget // (2 * LABEL_TOKENS)
        unread = [shorten(defuse(warning), LABEL_TOKENS) for warning in self.unread[:most]]
        attached = self.sources[: most - len(unread)]
        room, budget = (tokens - 2 * LABEL_TOKENS * len(unread) for tokens in (room, budget))
        waiting = sorted(attached, key=lambda source: sum(len(page.text) for page in source.pages))
        texts = {}
        while waiting:
            allowed = room - budget // len(attached) * (len(waiting) - 1) - LABEL_TOKENS
            if not (text := whole(waiting[0], allowed)) or (tokens := count_tokens(defuse(text))) > allowed:
                break
            texts[waiting.pop(0).url], room = text, room - tokens - LABEL_TOKENS
        for source in waiting:
            share = min(budget, room) // len(waiting) - LABEL_TOKENS // 2
            in_code = f"Code has all of it in the variable {TEXT_VARIABLE}.\n" if source.url == PIPED_ADDRESS else ""
            passages = first_parts(source, goal, characters, share - count_tokens(in_code))
            texts[source.url] = shorten(defuse(in_code + passages), share)
        return [*(texts[source.url] for source in attached), *unread]


def check_attachments(paths: Sequence[Path], text: str | None, model: Model) -> Attachments:
    """Refuses what can't be used before anything is stored or sent."""
    if text and len(text) > MAX_TEXT_CHARACTERS:
        raise InputError(f"The attached text is over {MAX_TEXT_CHARACTERS:,} characters. Attach the part that matters.")
    attachments = Attachments(text=storable(text) if text and text.strip() else "")
    for given in paths:
        try:
            path = Path(given).expanduser().resolve()
            if not path.is_file():
                raise InputError(f"Can't attach {given}: {'it is not a file' if path.exists() else 'no such file'}.")
            attachments.paths.append(path)
            if media_type := _MEDIA_TYPES.get(path.suffix.lower()):
                attachments.media.append(_media(path, media_type, model))
            else:
                attachments.files.append(path)
        except OSError as error:
            raise InputError(f"Can't attach {given}: {error.strerror}.") from None
    return attachments


def _media(path: Path, media_type: str, model: Model) -> Media:
    profile, kind = model.profile, media_type.partition("/")[0]
    if not profile.takes(media_type):
        if kind == "audio" and profile.takes_audio:
            only = " or ".join(profile.audio_types or ())
            raise InputError(f"Can't attach {path.name}: {model.name} takes audio only as {only}. Convert it.")
        raise InputError(f"Can't attach {path.name}: {model.name} takes no {_KINDS[kind]}. Use a model that does.")
    if not (size := path.stat().st_size):
        raise InputError(f"Can't attach {path.name}: it is empty.")
    if size > MAX_MEDIA_BYTES:
        raise InputError(f"Can't attach {path.name}: such a file may have {MAX_MEDIA_BYTES // 10**6} MB at most.")
    return Media(media_type, path.read_bytes())
