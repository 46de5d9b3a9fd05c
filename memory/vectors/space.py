"""Which embedder a project uses, and whether the model behind that name is still the one that made its vectors."""

import json
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict, fields
from functools import cached_property, lru_cache

import numpy as np

from memoranda.errors import MemorandaError, ModelError, ModelUnreachableError
from memoranda.memory.record.record import Record
from memoranda.memory.vectors.calibration import calibrate
from memoranda.memory.vectors.embedder import Embedder, EmbedderProfile, Vectors
from memoranda.memory.vectors.loading import load_embedder
from memoranda.memory.vectors.scan import Scan, matrix
from memoranda.settings import Settings

_SAME = 0.97  # the cosine of one text's vectors by one model, allowing for rounding and a service's noise
_TRUSTED_SECONDS = 3600
_HARMLESS = "A short note."
_FEW = 256  # vectors, which are made again without asking
# Projects share a loaded model, which can't change as a service's can.
_calibrate_once: Callable[..., EmbedderProfile] = lru_cache(4)(calibrate)


class Space:
    """The vectors of one project by one embedder."""

    def __init__(self, record: Record, settings: Settings, name: str) -> None:
        self._record, self._settings, self.name = record, settings, name
        with record.read() as tx:
            key = tx.vectors.space(name)
        if key is None:
            with record.write() as tx:
                key = tx.vectors.open_space(name)
        self.key: int = key
        self.scan = Scan(key)
        self._profile: tuple[str, EmbedderProfile] | None = None
        self._remembered: tuple[object, Vectors] | None = None
        self._checked: tuple[str, int, float] = "", 0, 0.0  # the token, the vectors' width, and until when

    @cached_property
    def embedder(self) -> Embedder:
        return load_embedder(self.name, self._settings)

    def embed(self, texts: Sequence[str], *, query: bool = False) -> Vectors:
        """Whatever goes wrong is a ModelError."""
        embedder = self.embedder
        try:
            vectors = embedder.embed(texts, query=query)
        except (MemorandaError, KeyboardInterrupt, SystemExit):
            raise
        except BaseException as error:  # a panic in a tokenizer's Rust is no Exception
            raise ModelError(f"The embedder failed: {type(error).__name__}: {error}") from None
        if not np.isfinite(vectors).all():
            raise ModelError("The embedder gave a vector that is not a number.")
        return vectors

    def embed_each(self, texts: Mapping[int, str]) -> dict[int, Vectors]:
        """Leaves out any text that the embedder fails on. It is an error only if it fails on everything."""
        try:
            return dict(zip(texts, self.embed(list(texts.values())), strict=True))
        except ModelUnreachableError:
            raise
        except ModelError:
            self.embed([_HARMLESS])
        if len(texts) == 1:
            return {}
        pairs, half = list(texts.items()), len(texts) // 2
        return self.embed_each(dict(pairs[:half])) | self.embed_each(dict(pairs[half:]))

    def remembered(self, questions: tuple[str, ...], token: str) -> Vectors:
        """The vectors of questions that are asked again and again."""
        if self._remembered is None or self._remembered[0] != (questions, token):
            self._remembered = (questions, token), self.embed(questions, query=True)
        return self._remembered[1]

    def profile(self, token: str) -> EmbedderProfile:
        if self._profile is None or self._profile[0] != token:
            self._profile = token, self.measured()
        return self._profile[1]

    def measured(self) -> EmbedderProfile:
        with self._record.read() as tx:
            if saved := tx.vectors.profile(self.key):
                stored = json.loads(saved)
                return EmbedderProfile(**{field.name: stored[field.name] for field in fields(EmbedderProfile)})
        measured = (_calibrate_once if self.name.startswith("local:") else calibrate)(self.embedder)
        with self._record.write() as tx:
            tx.vectors.set_profile(self.key, json.dumps(asdict(measured)))
        return measured

    def trusted(self, token: str, width: int | None = None) -> bool:
        """Whether `check` has lately passed."""
        checked, known_width, until = self._checked
        return token == checked and width in (None, known_width) and time.monotonic() < until

    def check(self, width: int | None = None, *, renew: bool = False) -> list[str]:
        """Embed a stored passage again, and compare. `width` is that of a vector just made. Returns warnings.

        Another model's vectors are dropped if they are few, or with `renew`. Otherwise that is an error, since a wrong
        address or folder mustn't cost hours of embedding.
        """
        with self._record.read() as tx:
            token, checked = tx.vectors.token(self.key), self._checked[0]
            if self.trusted(token, width):
                return []
            witness, many = tx.vectors.witness(self.key), tx.vectors.count_after(self.key, 0, _FEW + 1) > _FEW
        if witness is None:
            if width:  # the first vectors are about to be saved
                self._checked = token, width, time.monotonic() + _TRUSTED_SECONDS
            return []
        stored, [fresh] = matrix([witness[1]])[0], self.embed([witness[0]])
        if stored.shape == fresh.shape and stored @ fresh >= _SAME:
            self._checked = token, len(stored), time.monotonic() + _TRUSTED_SECONDS
            return []
        changed = f"The model behind {self.name} is not the one that made the stored vectors."
        if checked and token != checked and "embedder" in vars(self):  # it may be this process that is out of date
            del self.embedder
            self._checked = "", 0, 0.0
            raise ModelError(f"{changed} It will be loaded again.")
        if many and not renew:
            raise ModelError(f"{changed} Bring that one back, or run `memoranda index` to embed everything again.")
        with self._record.write() as tx:
            if tx.vectors.token(self.key) == token:
                tx.vectors.empty(self.key)
        return [f"{changed} They are being made again."]
