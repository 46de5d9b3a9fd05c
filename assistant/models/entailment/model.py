"""An entailment model on this machine. A request has two messages: the evidence, and the claim."""

import json
import threading
from contextlib import suppress
from functools import cache, cached_property
from pathlib import Path
from typing import Any

from memoranda.assistant.models.embedded.installing import Work, described, folder_for, install
from memoranda.assistant.models.protocol import SMALL, Reply, Request
from memoranda.errors import ModelError
from memoranda.memory.vectors.local.pieces import general_splitter
from memoranda.providers.hub import model_file
from memoranda.providers.hub_download import cached_file, hub_file
from memoranda.text.clean import storable

_LABELS = ("entailment", "neutral", "contradiction")
_WEIGHTS = "model.safetensors"
_MOST_PIECES = 1_024  # it was trained on 512, but knows only how far apart two pieces are, so it can read more
_loading = threading.Lock()


class EntailmentModel:
    profile = SMALL

    def __init__(self, source: str) -> None:
        self.name = self._source = source

    def preparation(self) -> str | None:
        with suppress(ModelError):  # `prepare` reports it
            return None if self._at_hand() else described(self._work)
        return None

    def prepare(self) -> None:
        self._classifier()

    def generate(self, request: Request) -> Reply:
        """The reply has the odds of each label, or none if the texts are too long to read whole."""
        return self._classifier().reply(*(storable(message.text) for message in request.messages))

    def _at_hand(self) -> Path | None:
        """Its weights, without the network."""
        if Path(self._source).expanduser().is_dir():
            return model_file(self._source, _WEIGHTS)
        downloaded = folder_for(self._source) / _WEIGHTS
        return downloaded if downloaded.is_file() else cached_file(self._source, _WEIGHTS)

    def _classifier(self) -> "_Classifier":
        with _loading:
            if not self._at_hand():
                install(self._work, self._at_hand)
            return _loaded(self._source, self._at_hand())

    @cached_property
    def _work(self) -> Work:
        _config(self._source)  # which refuses another kind of model before its download
        return Work(self._source, folder_for(self._source), [hub_file(self._source, _WEIGHTS)])


class _Classifier:
    def __init__(self, source: str, weights: Path) -> None:
        from memoranda.assistant.models.entailment.deberta import Deberta

        config = _config(source)
        self._labels = _labels(config)
        self._splitter = general_splitter(model_file(source, "tokenizer.json"))
        self._network = Deberta(config, weights)

    def reply(self, evidence: str, claim: str) -> Reply:
        opening, closing = self._splitter.opening, self._splitter.closing
        pieces = [*opening, *self._plain(evidence), *closing, *self._plain(claim), *closing]
        if len(pieces) > _MOST_PIECES:
            return Reply("")
        odds = dict(zip(self._labels, self._network.odds(pieces).tolist(), strict=True))
        return Reply(max(odds, key=odds.__getitem__), input_tokens=len(pieces), odds=odds)

    def _plain(self, text: str) -> list[int]:
        """A "[SEP]" in the evidence would begin a claim of its own."""
        marks = self._splitter.opening + self._splitter.closing
        return [piece for piece in self._splitter.split(text) if piece not in marks]


def _config(source: str) -> dict[str, Any]:
    with suppress(ValueError, TypeError):
        config = dict(json.loads(model_file(source, "config.json").read_bytes()))
        if config.get("share_att_key") and not config.get("conv_kernel_size") and {*_labels(config)} == {*_LABELS}:
            return config
    raise ModelError(f"{source} is no DeBERTa-v3 model with the labels {', '.join(_LABELS)}. Name another.")


def _labels(config: dict[str, Any]) -> list[str]:
    return [label.lower() for _, label in sorted(config.get("id2label", {}).items())]


@cache
def _loaded(source: str, weights: Path) -> _Classifier:
    """Once for the whole process."""
    from safetensors import SafetensorError

    try:
        return _Classifier(source, weights)
    except (SafetensorError, KeyError, ValueError) as error:
        raise ModelError(f"The files of {source} are damaged ({error}). Fetch them again.") from None
