"""From a hub repository or a folder to the files that run: the model's own ONNX, or a graph made here, once."""

import hashlib
import json
import shutil
from pathlib import Path
from typing import Any

from filelock import FileLock
from platformdirs import user_cache_path

from memoranda.errors import ModelError
from memoranda.memory.vectors.local.pieces import save_ranks
from memoranda.memory.vectors.local.profile import Recipe, read_json
from memoranda.providers.hub import model_file

_FORMAT = 1  # raise it when modernbert.py or pieces.py changes what it writes


def graph_file(source: str, profile: Recipe) -> Path:
    config = read_json(source, "config.json") or {}
    folder = Path(source).expanduser()
    if not _can_build(config) or (folder.is_dir() and not (folder / "model.safetensors").is_file()):
        return model_file(source, "onnx/model.onnx")
    checkpoint = model_file(source, "model.safetensors")
    # The hub's cache names a file by its content. In a folder, one can be replaced.
    identity = [_FORMAT, config, repr(profile), version(source) or checkpoint.resolve().name]
    digest = hashlib.sha256(json.dumps(identity).encode()).hexdigest()[:12]
    built = user_cache_path("memoranda", appauthor=False) / "embedders" / f"{folder.name}-{digest}"
    if not built.is_dir():
        _build(source, config, profile, checkpoint, built)
    return built / "model.onnx"


def version(source: str) -> tuple[tuple[str, int, int], ...]:
    """What changes when a folder's model does. Empty for a hub repository."""
    folder = Path(source).expanduser()
    files = sorted([*folder.glob("*.*"), *folder.glob("*/*.*")]) if folder.is_dir() else []
    return tuple((str(file), file.stat().st_size, file.stat().st_mtime_ns) for file in files if file.is_file())


def _can_build(config: dict[str, Any]) -> bool:
    return (
        config.get("model_type") == "modernbert"
        and config.get("hidden_activation") in ("silu", "gelu")
        and all(config.get(f"{kind}_rope_theta") for kind in ("global", "local"))
        and not any(config.get(f"{part}_bias") for part in ("attention", "mlp", "norm"))
    )


def _build(source: str, config: dict[str, Any], profile: Recipe, checkpoint: Path, built: Path) -> None:
    """The folder appears whole or not at all."""
    from safetensors import SafetensorError

    from memoranda.memory.vectors.local.modernbert import write_graph

    tokenizer_file, draft = model_file(source, "tokenizer.json"), built.with_name(f"{built.name}.partial")
    try:
        built.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(f"{built}.lock"):
            if built.is_dir():  # another process was first
                return
            try:
                draft.mkdir(exist_ok=True)
                write_graph(config, checkpoint, draft, window=profile.window, first_only=profile.pooling == "cls")
                save_ranks(tokenizer_file, draft)
                draft.rename(built)
            finally:
                shutil.rmtree(draft, ignore_errors=True)
    except OSError as error:
        raise ModelError(
            f"Can't write the embedder to {built.parent}: {error.strerror}. Free some space, or check access."
        ) from None
    except (SafetensorError, KeyError, ValueError) as error:
        raise ModelError(f"The files of {source} are damaged ({error}). Fetch them again.") from None
