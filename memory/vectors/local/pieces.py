"""Text to a model's word pieces."""

import json
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from memoranda.text.tokens import byte_ranks

_STRETCH = 10_000  # characters encoded at once: tiktoken panics on very long runs of one character
_LACKING = 2**30  # past any real piece
_RANKS = "ranks.npz"


@dataclass(frozen=True)
class Splitter:
    split: Callable[[str], list[int]]
    opening: list[int]  # the marks that the model expects around a text
    closing: list[int]


def general_splitter(tokenizer_file: Path) -> Splitter:
    from tokenizers import Tokenizer

    tokenizer = Tokenizer.from_file(str(tokenizer_file)).compile()

    def split(text: str, marked: bool = False) -> list[int]:
        return list(tokenizer.encode(text, add_special_tokens=marked, padding=None, truncation=None).ids)

    bare, marked = split("a"), split("a", marked=True)
    start = marked.index(bare[0])
    return Splitter(split, marked[:start], marked[start + len(bare) :])


def quick_splitter(folder: Path) -> Splitter | None:
    """The same pieces from what `save_ranks` wrote, ready in a tenth of the time. None if it wrote nothing."""
    if not (folder / _RANKS).is_file():
        return None
    import tiktoken

    with np.load(folder / _RANKS) as saved:
        spelling, ends = saved["spelling"].tobytes(), saved["ends"].tolist()
        pieces = map(spelling.__getitem__, map(slice, [0, *ends], ends))
        ranks = dict(zip(pieces, saved["ranks"].tolist(), strict=True))
        # A vocabulary may lack a byte, such as the form feed. `tokenizers` skips it, where tiktoken would panic.
        ranks = {bytes([byte]): _LACKING + byte for byte in range(256)} | ranks
        encoding = tiktoken.Encoding("embedder", pat_str=str(saved["words"]), mergeable_ranks=ranks, special_tokens={})
        opening, closing = saved["opening"].tolist(), saved["closing"].tolist()

    def split(text: str) -> list[int]:
        stretches = (text[at : at + _STRETCH] for at in range(0, len(text), _STRETCH))
        return [piece for stretch in stretches for piece in encoding.encode_ordinary(stretch) if piece < _LACKING]

    return Splitter(split, opening, closing)


def save_ranks(tokenizer_file: Path, folder: Path) -> None:
    """Save a vocabulary that came from tiktoken in tiktoken's own terms. `tokenizers` takes seconds to load one."""
    tokenizer = json.loads(tokenizer_file.read_bytes())
    if not (words := _tiktoken_pattern(tokenizer)):
        return
    ranks, general = byte_ranks(tokenizer["model"]["vocab"]), general_splitter(tokenizer_file)
    np.savez(
        folder / _RANKS,
        spelling=np.frombuffer(b"".join(ranks), np.uint8),
        ends=np.cumsum([len(piece) for piece in ranks]),
        ranks=list(ranks.values()),
        words=words,
        opening=general.opening,
        closing=general.closing,
    )


def _tiktoken_pattern(tokenizer: dict[str, Any]) -> str | None:
    """The pattern of its words, if the tokenizer does just what tiktoken would: merge bytes in order of rank."""
    match tokenizer:
        case {
            "normalizer": None,
            "pre_tokenizer": {
                "pretokenizers": [
                    {"pattern": {"Regex": str(words)}, "behavior": "Isolated", "invert": False},
                    {"type": "ByteLevel", "add_prefix_space": False, "use_regex": False},
                ]
            },
            "model": {"type": "BPE", "ignore_merges": True, "vocab": vocabulary, "merges": [[_, _], *_] as merges},
        }:
            made = [vocabulary[left + right] for left, right in merges]
            possible = sum(
                word[:cut] in vocabulary and word[cut:] in vocabulary
                for word in vocabulary
                for cut in range(1, len(word))
            )
            return words if made == sorted(made) and len(made) == possible else None
    return None
