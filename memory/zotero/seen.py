"""How each top-level item of Zotero was when it was last met. It holds no text, so `forget` has nothing to take."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from pydantic import BaseModel

from memoranda.memory.importers.parsing.session_ids import digest
from memoranda.memory.keeper import Keeper
from memoranda.memory.library.card import Card
from memoranda.memory.library.places import is_on_disk
from memoranda.memory.record.record import Transaction


class SeenFile(BaseModel):
    fingerprint: str = ""  # of what Zotero says of the file
    session: str = ""  # of its document. Empty if it wasn't read
    place: str = ""  # a hash
    stamp: str = ""  # of its size and time on the disk
    missing: bool = False


class Seen(BaseModel):
    library: str
    key: str
    instance: str = ""  # a hash of the server that gave the versions. Empty, it is met again
    members: dict[str, tuple[int, str]] = {}  # each one's version and fingerprint
    collections: list[str] = []
    taken: bool = False  # if not, it was outside the collection that was asked for
    work: str = ""  # its session in the library
    files: dict[str, SeenFile] = {}
    filing: str = ""  # a hash of its collections' names
    tags: dict[str, bool] = {}  # a hash of each that Zotero gave, and whether the work owes it to Zotero alone
    deleted: list[str] = []  # members that have gone from Zotero, and wait for the user's word

    @property
    def id(self) -> str:
        return f"{self.library}/{self.key}"

    @property
    def source(self) -> str:
        """In place of a reference file's path."""
        return f"zotero:{self.library}"

    def id_of(self, key: str) -> str:
        """Of a member. It is a note's id here too."""
        return digest("zotero", self.library, key)

    def save(self, tx: Transaction) -> None:
        tx.zotero.put(self.id, self.model_dump_json(exclude_defaults=True))


def all_seen(tx: Transaction) -> list[Seen]:
    return list(map(Seen.model_validate_json, tx.zotero.all()))


def place_of(file: SeenFile, card: Card | None) -> str | None:
    return next((place for place in (card.places if card else ()) if digest(place) == file.place), None)


def stamp_of(place: str) -> str:
    with suppress(OSError, ValueError):
        if is_on_disk(place):
            status = Path(place).stat()
            return digest(status.st_size, status.st_mtime_ns)
    return ""


class ZoteroKeeper(Keeper):
    line_type = "zotero"

    def lines(self, tx: Transaction) -> Iterator[dict[str, Any]]:
        return (seen.model_dump(mode="json", exclude_defaults=True) for seen in all_seen(tx))

    def restore(self, tx: Transaction, line: dict[str, Any]) -> None:
        seen = Seen.model_validate(line)
        if tx.user is None and not tx.zotero.of(seen.id):
            seen.save(tx)
