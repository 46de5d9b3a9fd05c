"""A sentence-transformers model on onnxruntime."""

import os
from collections import deque
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np

from memoranda.errors import ModelError
from memoranda.memory.vectors.embedder import Vectors
from memoranda.memory.vectors.local.files import graph_file
from memoranda.memory.vectors.local.pieces import general_splitter, quick_splitter
from memoranda.memory.vectors.local.profile import read_profile
from memoranda.providers.hub import model_file
from memoranda.settings import silence_telemetry
from memoranda.text.clean import storable

_Window = tuple[int, list[int]]  # the place of a text, and some of its word pieces

_BATCH_PIECES = 512  # small batches stay in the processor's cache, and hold little memory
_MOST_PADDING = 3  # pieces, which cost about as much as another batch does
_MOST_THREADS = 8


class LocalEmbedder:
    def __init__(self, source: str) -> None:
        self._profile = read_profile(source)
        graph, tokenizer_file = graph_file(source, self._profile), model_file(source, "tokenizer.json")
        try:
            self._splitter = quick_splitter(graph.parent) or general_splitter(tokenizer_file)
            self._session = _session(str(graph))
        except Exception as error:  # none of the libraries gives its errors a narrower base class
            raise ModelError(f"Can't load the embedder in {graph.parent}: {error}") from None
        self._inputs = [wanted.name for wanted in self._session.get_inputs()]
        # A question is stored soon after it was the query, and needn't be embedded twice.
        self._asked: deque[tuple[str, Vectors]] = deque(maxlen=256)

    def embed(self, texts: Sequence[str], *, query: bool = False) -> Vectors:
        profile = self._profile
        if query:
            vectors = self._computed(texts, profile.query_prefix)
            if profile.query_prefix == profile.passage_prefix:
                self._asked.extend(zip(texts, vectors, strict=True))
            return vectors
        known = dict(self._asked.copy())
        if new := [text for text in dict.fromkeys(texts) if text not in known]:
            known.update(zip(new, self._computed(new, profile.passage_prefix), strict=True))
        return np.stack([known[text] for text in texts])

    def _computed(self, texts: Sequence[str], prefix: str) -> Vectors:
        windows = [(row, window) for row, text in enumerate(texts) for window in self._windows(prefix, text)]
        unpooled = 0 if self._profile.pools_prefix or not prefix else len(self._splitter.opening + self._split(prefix))
        batches = list(_batches(windows))
        sums: dict[int, Vectors] = {}
        with ThreadPoolExecutor(_threads()) as pool:
            pooled = (pool.map if len(batches) > 1 else map)(lambda batch: self._pooled(batch, unpooled), batches)
            for batch, totals in zip(batches, pooled, strict=True):
                for (row, _), total in zip(batch, totals, strict=True):
                    sums[row] = sums.get(row, 0) + total
        vectors = np.stack([sums[row] for row in range(len(texts))])
        return np.asarray(vectors / np.linalg.norm(vectors, axis=1, keepdims=True).clip(1e-12), dtype=np.float32)

    def _split(self, text: str) -> list[int]:
        text = storable(text)
        return self._splitter.split(text.lower() if self._profile.lower_case else text)

    def _windows(self, prefix: str, text: str) -> Iterator[list[int]]:
        """Passages are cut to fit one window. Text that doesn't fit is read in several, never dropped."""
        opening, closing = self._splitter.opening, self._splitter.closing
        pieces, room = self._split(prefix + text), self._profile.window - len(opening) - len(closing)
        for at in range(0, max(len(pieces), 1), room):
            yield [*opening, *pieces[at : at + room], *closing]

    def _pooled(self, batch: list[_Window], unpooled: int) -> Vectors:
        """Each window's vector, times its length."""
        lengths = np.array([len(window) for _, window in batch])
        mask = (np.arange(lengths.max()) < lengths[:, None]).astype(np.int64)
        ids = np.zeros_like(mask)
        ids[mask == 1] = [piece for _, window in batch for piece in window]
        feed = {"input_ids": ids, "attention_mask": mask, "token_type_ids": np.zeros_like(ids)}
        feed["position_ids"] = mask.cumsum(axis=1) - 1
        try:
            states = self._session.run(None, {name: feed[name] for name in self._inputs})[0]
        except Exception as error:
            raise ModelError(f"The embedder failed: {error}") from None
        if self._profile.pooling == "mean":
            return np.asarray(np.einsum("bt,btd->bd", mask[:, unpooled:].astype(np.float32), states[:, unpooled:]))
        chosen = 0 if self._profile.pooling == "cls" else lengths - 1
        return np.asarray(states[np.arange(len(batch)), chosen] * lengths[:, None].astype(np.float32))


def _session(graph: str) -> Any:
    silence_telemetry()
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1  # a core for each batch does less work in all than all cores on one batch
    options.enable_cpu_mem_arena = False  # which would keep the memory of the largest batch for good
    options.enable_mem_pattern = False  # which plans anew for every length of text
    return onnxruntime.InferenceSession(graph, options, providers=["CPUExecutionProvider"])


def _threads() -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min(cores or 1, _MOST_THREADS)


def _batches(windows: list[_Window]) -> Iterator[list[_Window]]:
    """Like lengths together, which need little padding."""
    windows = sorted(windows, key=lambda pair: -len(pair[1]))
    while windows:
        longest = len(windows[0][1])
        fitting = windows[: max(_BATCH_PIECES // longest, 1)]
        size = sum(longest - len(window) <= _MOST_PADDING for _, window in fitting)
        yield windows[:size]
        del windows[:size]
