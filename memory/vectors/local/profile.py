"""How a model wants to be used, read from its own sentence-transformers files."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from memoranda.errors import ModelError, ModelUnreachableError
from memoranda.providers.hub import model_file, prepare_hub

Pooling = Literal["mean", "cls", "lasttoken"]

_MOST_WINDOW = 512  # word pieces. A passage fits, and attention costs the square of the length
_POOLING_FLAGS = {
    "pooling_mode_cls_token": "cls",
    "pooling_mode_mean_tokens": "mean",
    "pooling_mode_mean_sqrt_len_tokens": "mean",  # the same direction
    "pooling_mode_lasttoken": "lasttoken",
}


@dataclass(frozen=True)
class Recipe:
    """The defaults are for a model without those files."""

    pooling: Pooling = "mean"
    window: int = 256
    query_prefix: str = ""
    passage_prefix: str = ""
    pools_prefix: bool = True
    lower_case: bool = False


def read_profile(source: str) -> Recipe:
    try:
        return _read(source)
    except (TypeError, KeyError, AttributeError):
        raise ModelError(f"The sentence-transformers files of {source} are damaged. Fetch them again.") from None


def _read(source: str) -> Recipe:
    modules = {module["type"].rpartition(".")[2]: module["path"] for module in read_json(source, "modules.json") or []}
    if unknown := modules.keys() - {"Transformer", "Pooling", "Normalize"}:
        raise ModelError(f"The embedder {source} has a {min(unknown)} module, which can't run here. Choose another.")
    pooling = read_json(source, f"{modules.get('Pooling', '1_Pooling')}/config.json") or {}
    reading = read_json(source, "sentence_bert_config.json") or {}
    prompts = (read_json(source, "config_sentence_transformers.json") or {}).get("prompts") or {}
    return Recipe(
        pooling=_pooling(source, pooling),
        window=min(reading.get("max_seq_length") or Recipe.window, _MOST_WINDOW),
        query_prefix=prompts.get("query") or "",
        passage_prefix=next(filter(None, map(prompts.get, ("document", "passage", "corpus"))), ""),
        pools_prefix=pooling.get("include_prompt", True),
        lower_case=reading.get("do_lower_case", False),
    )


def read_json(source: str, name: str) -> Any:
    """A file that a model may lack, which gives None."""
    if not Path(source).expanduser().is_dir() and _known_to_lack(source, name):
        return None
    try:
        return json.loads(model_file(source, name).read_bytes())
    except ModelUnreachableError:
        raise
    except ModelError:
        return None
    except ValueError:
        raise ModelError(f"{name} of {source} is damaged. Fetch it again.") from None


def _known_to_lack(repository: str, name: str) -> bool:
    """The graph is fetched last. So once it is here, a file that isn't doesn't exist, and the hub needn't be asked."""
    prepare_hub()
    from huggingface_hub import errors, try_to_load_from_cache

    try:
        cached, graph = (try_to_load_from_cache(repository, file) for file in (name, "onnx/model.onnx"))
    except errors.HFValidationError:
        return True
    return isinstance(graph, str) if cached is None else not isinstance(cached, str)


def _pooling(source: str, config: dict[str, Any]) -> Pooling:
    flags = [_POOLING_FLAGS.get(name, name) for name, on in config.items() if name.startswith("pooling_mode_") and on]
    match config.get("pooling_mode") or flags or "mean":
        case ("mean" | "cls" | "lasttoken" as mode) | ["mean" | "cls" | "lasttoken" as mode]:
            return mode
        case other:
            raise ModelError(f"The embedder {source} pools by {other}, which can't run here. Choose another.")
