"""What is kept of a document's forgotten text, to know it again: fingerprints, and none of its words."""

import base64
import hashlib
from collections.abc import Iterable, Sequence
from typing import Annotated, Self

import numpy as np
from pydantic import BaseModel, BeforeValidator, Field, PlainSerializer

from memoranda.memory.importers.parsing.items import ImportedDocument, ImportedSession
from memoranda.memory.library.forgotten.prints import TILE, Lettered, codes_in, letters_of, print_of, tiles_at, windows
from memoranda.memory.record.record import Transaction

LONGEST_PHRASE = 64  # letters; a longer one is known by its opening
_ANCHORS = 48
_SURELY_NO_ACCIDENT = 8  # letters; a shorter phrase may turn up across the gap between two other words


def packed(prints: Iterable[int]) -> bytes:
    return np.array(sorted(prints), "<u8").tobytes()


def unpacked(data: bytes) -> frozenset[int]:
    return frozenset(np.frombuffer(data, "<u8").tolist())


def _read(value: object) -> object:
    return unpacked(base64.b64decode(value)) if isinstance(value, str) else value


Print = Annotated[int, Field(ge=0, lt=2**63)]
Prints = Annotated[
    frozenset[Print], BeforeValidator(_read), PlainSerializer(lambda prints: base64.b64encode(packed(prints)).decode())
]


class Phrase(BaseModel):
    prints: Prints
    size: int = Field(ge=1, le=LONGEST_PHRASE)
    whole_words: bool

    @classmethod
    def of(cls, text: str, whole_words: bool) -> Self | None:
        letters = letters_of(text)
        size = min(len(letters), LONGEST_PHRASE)
        whole_words = (whole_words and len(letters) == size) or size < _SURELY_NO_ACCIDENT
        prints = frozenset(windows(letters[:size], size).tolist())
        return cls(prints=prints, size=size, whole_words=whole_words) if size > 1 else None


class Burial(BaseModel):
    """One `forget`, in one document."""

    # The document.
    places: Prints = frozenset()  # its session and its paths
    files: Prints = frozenset()  # the file that it was read from
    kin: Prints = frozenset()  # tiles from all over its text

    # What it lost.
    units: Prints = frozenset()
    tiles: Prints = frozenset()
    codes: Prints = frozenset()
    phrase: Phrase | None = None  # if the units went because they held it
    pages: list[int] = []  # that went whole
    whole: bool = False

    @classmethod
    def of(cls, gone: Sequence[str], texts: Sequence[str], places: Iterable[str | None], file: str) -> Self:
        """`texts` is all of the document, with what is `gone`."""
        lost, letters = Lettered(gone), letters_of("".join(texts))
        return cls(
            places=prints_of(places),
            files=prints_of([file]),
            kin=frozenset(kin_of(letters)),
            units=frozenset(unit.print for unit in lost.units),
            tiles=frozenset(lost.tiles()),
            codes=frozenset(code for text in gone for code in codes_in(text)),
        )

    def save(self, tx: Transaction) -> None:
        """A document that has none of its anchors is not compared with it."""
        samples = (sample for prints in (self.units, self.tiles) for sample in sorted(prints)[:_ANCHORS])
        anchors = packed({*self.places, *self.files, *self.kin, *samples})
        tx.tombstones.bury(anchors, self.model_dump_json(exclude_defaults=True))


def prints_of(names: Iterable[str | None]) -> frozenset[int]:
    return frozenset(print_of(f"\0{name}") for name in names if name)


def kin_of(letters: str) -> set[int]:
    return tiles_at(letters, range(0, len(letters) - TILE + 1, max(TILE, len(letters) // _ANCHORS)))


def file_of(document: ImportedSession) -> str:
    """As a card's `file_hash`."""
    original = document.original if isinstance(document, ImportedDocument) else None
    return hashlib.sha256(original.data).hexdigest()[:32] if original else ""
