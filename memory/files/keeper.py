"""Workspace files in `forget`, export and import."""

import base64
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import Any

from pydantic import AwareDatetime, Base64Bytes, BaseModel, Field, NonNegativeInt

from memoranda.errors import InputError
from memoranda.files import copies
from memoranda.files.file import attachment_name, checked_name
from memoranda.memory.files.contents import is_plain_text, texts_in
from memoranda.memory.files.readings import text_read_from
from memoranda.memory.files.store import FOLDER, as_file, check_room_beside, lasting_id
from memoranda.memory.keeper import Going, Keeper
from memoranda.memory.record.files import PART_BYTES, StoredFile, parts_of
from memoranda.memory.record.record import Transaction
from memoranda.memory.types import Held, Turn
from memoranda.text.clean import shortened
from memoranda.text.jsonable import strings_in
from memoranda.text.times import known

_TITLE_CHARACTERS = 60


class FileLine(BaseModel):
    session: str
    name: str
    size: NonNegativeInt
    at: AwareDatetime
    turns: list[str] = []
    version: int = Field(1, ge=1, le=10**9)
    attached: bool = False
    outdated: bool = False
    part: NonNegativeInt = 0
    data: Base64Bytes


class FileKeeper(Keeper):
    line_type = "file"

    def find(self, tx: Transaction, going: Going) -> Iterator[Held]:
        said: dict[str, list[Turn]] = {}
        for file in tx.files.all(unfinished_too=True):
            if file.session not in said:
                said[file.session] = tx.turns.of(file.session)
            if file.session in going.sessions or _goes(tx, file, said[file.session], going):
                yield Held("file", _id(file), _label(tx, file))

    def erase(self, tx: Transaction, ids: Collection[str], going: Going) -> None:
        files = [file for file in tx.files.all(unfinished_too=True) if _id(file) in ids]
        tx.files.remove([file.id for file in files])
        tx.tombstones.add(map(_id, files))

    def rename_session(self, tx: Transaction, old: str, new: str) -> None:
        tx.files.rename_session(old, new)

    def scrub(self, tx: Transaction, home: Path) -> None:
        """An outdated copy goes too: it may hold what the file no longer does."""
        everywhere = map(tx.of, tx.files.projects())
        files = (as_file(project, stored, home) for project in everywhere for stored in project.files.all())
        copies.prune(home / FOLDER, {file.path for file in files if copies.is_current(file, home / FOLDER)})

    def lines(self, tx: Transaction) -> Iterator[dict[str, Any]]:
        for file in reversed(tx.files.all()):
            about = {"session": file.session, "name": file.name, "size": file.size, "at": file.at.isoformat()}
            about |= {"version": file.version, "attached": file.attached, "outdated": file.outdated}
            for number, data in enumerate(tx.files.parts(file)):
                yield about | {"turns": file.turns, "part": number, "data": base64.b64encode(data).decode()}

    def restore(self, tx: Transaction, line: dict[str, Any]) -> None:
        given = FileLine(**line)
        name = attachment_name(given.name) if given.attached else checked_name(given.name)
        file = StoredFile(**given.model_dump(exclude={"name", "part", "data"}), name=name)
        if tx.tombstones.among([_id(file)]) or not tx.sessions.find(given.session):
            return
        if not known(given.at):
            raise InputError(f"the file {name} has no real date")
        versions = tx.files.versions(file.session, name, file.attached)
        if any(other.at == file.at or (other.version == file.version and other.at > file.at) for other in versions):
            return
        if given.part >= parts_of(given.size) or len(given.data) != min(
            given.size - given.part * PART_BYTES, PART_BYTES
        ):
            raise InputError(f"a part of the file {name} has the wrong length")
        check_room_beside(tx, file)
        tx.files.add_part(tx.files.begin(file), given.part, given.data)


def _id(file: StoredFile) -> str:
    return lasting_id(file, file.attached)


def _label(tx: Transaction, file: StoredFile) -> str:
    session = tx.sessions.find(file.session)
    title = session.title if session else ""
    title = title or next((shortened(turn.text, _TITLE_CHARACTERS) for turn in tx.turns.of(file.session)), "")
    chat = f"in “{title}”" if title else "in a chat that is gone"
    about = [*["an earlier version"] * file.outdated, *["attached"] * file.attached, chat]
    return f"{file.name} ({', '.join(about)})"


def _goes(tx: Transaction, file: StoredFile, said: list[Turn], going: Going) -> bool:
    """`said` has the turns of its session."""
    # Of the runs that wrote it, or that it was attached to. What a run stores names its question first.
    run = [turn for turn in said if {turn.id, *turn.checked.get("uses", [])[:1]} & {*file.turns}]
    made_by_erased = any(
        turn.id in file.turns or _tells_of_writing(turn, file) for turn in run if turn.id in going.turns
    )
    # Code may have copied or drawn a paper's file that it opened.
    from_original = not file.attached and any(
        name in going.losing for turn in run for name in turn.checked.get("opened", [])
    )
    if not going.matching:
        if made_by_erased:
            return True
        # A table shares numbers with much else, so it counts as a copy only of what its run was shown.
        if not from_original and not any(
            any(name in going.turns for name in turn.checked.get("uses", []))
            or any(name in going.sessions for name in turn.checked.get("read", []))
            for turn in run
        ):
            return False
    data = b"".join(tx.files.parts(file))
    if going.holds(file.name) or any(map(going.holds, texts_in(data, text_read_from(tx, file, said)))):
        return True
    return (made_by_erased or from_original or _made_by_matching_step(file, run, going)) and not is_plain_text(data)


def _tells_of_writing(turn: Turn, file: StoredFile) -> bool:
    return not file.attached and (file.name in turn.text or file.name in turn.checked.get("files", []))


def _made_by_matching_step(file: StoredFile, run: list[Turn], going: Going) -> bool:
    """Code that failed after saving has no turn of its own."""
    if file.attached:
        return False
    steps = (step for turn in run for step in turn.checked.get("steps", []) if file.name in str(step.get("output")))
    return any(going.holds(text) for step in steps for text in strings_in([step.get("args"), step.get("output")]))
