"""From an embedder's name to the embedder. Each back end is imported when it is asked for, as they are slow to load."""

import threading
from collections.abc import Callable
from functools import lru_cache

from memoranda.errors import InputError
from memoranda.memory.vectors.embedder import Embedder
from memoranda.settings import Settings

_loading = threading.Lock()


def load_embedder(name: str, settings: Settings) -> Embedder:
    provider, _, model = name.partition(":")
    if provider not in _PROVIDERS or not model:
        raise InputError(f"The embedder {name!r} should be local:HUB_REPO_OR_PATH, gemini:NAME or openai:NAME.")
    return _PROVIDERS[provider](model, settings)


def _local(model: str, settings: Settings) -> Embedder:
    from memoranda.memory.vectors.local.files import version

    with _loading:
        return _loaded(model, version(model))


@lru_cache(4)
def _loaded(model: str, version: object) -> Embedder:
    from memoranda.memory.vectors.local.model import LocalEmbedder

    return LocalEmbedder(model)


def _gemini(model: str, settings: Settings) -> Embedder:
    from memoranda.memory.vectors.gemini_embedder import GeminiEmbedder

    return GeminiEmbedder(model, settings)


def _openai(model: str, settings: Settings) -> Embedder:
    from memoranda.memory.vectors.openai_embedder import OpenAIEmbedder

    return OpenAIEmbedder(model, settings)


_PROVIDERS: dict[str, Callable[[str, Settings], Embedder]] = {"local": _local, "gemini": _gemini, "openai": _openai}
