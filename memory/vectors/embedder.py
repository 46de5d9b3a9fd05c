"""Text to vectors: what an embedder does, and what is known of its cosines."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

Vectors = NDArray[np.float32]

DEFAULT_EMBEDDER = "local:ibm-granite/granite-embedding-97m-multilingual-r2"
FORMER_DEFAULT = "local:Xenova/all-MiniLM-L6-v2"  # a project that got it by default moves on by itself
QUERY_SECONDS = 15  # for a service: someone is waiting, and recall can go on with keywords


class Embedder(Protocol):
    def embed(self, texts: Sequence[str], *, query: bool = False) -> Vectors:
        """One row of unit length for each text."""


@dataclass(frozen=True)
class EmbedderProfile:
    """What the ranker must know of a model's cosines."""

    unrelated: float  # the mean for a question and a passage that have nothing to do with each other
    spread: float  # their standard deviation
    related: float  # a passage has nothing to do with the query if, seen from `centre`, their cosine is below this
    centre: Sequence[float] | Vectors = ()  # what all its vectors have in common

    def closeness(self, vectors: Vectors, query: Vectors) -> Vectors:
        """To compare with `related`. Without the centre taken out, "thanks" is close to every question."""
        if len(self.centre):
            centre = np.asarray(self.centre, np.float32)
            vectors, query = vectors - centre, query - centre
        lengths = np.sqrt(np.einsum("ij,ij->i", vectors, vectors) * (query @ query))
        return np.asarray(vectors @ query / lengths.clip(1e-9))
