"""An assistant's settings and models, from its arguments."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from memoranda.assistant.judging.judge import JudgeModels
from memoranda.assistant.models import load_model
from memoranda.assistant.models.protocol import Model
from memoranda.assistant.models.traced import TracedModel
from memoranda.memory.memory import Memory
from memoranda.settings import Settings, load_settings


def for_guests(settings: Settings) -> Settings:
    sandbox = "auto" if settings.sandbox == "unconfined" else settings.sandbox
    return replace(settings, allow_paths=(), allow_hosts=(), sandbox=sandbox)


def settings_for(memory: Memory | None, given: dict[str, Any]) -> Settings:
    """`given` comes first, then what the memory was given, then the usual order."""
    if memory is None:
        return load_settings(**given)
    if not given:
        return memory.settings
    usual = vars(load_settings(home=memory.settings.home))
    inherited = {name: value for name, value in vars(memory.settings).items() if value != usual[name]}
    if "model" in given:
        inherited.pop("summary_model", None)  # its default follows the model
    return load_settings(**inherited | {"home": memory.settings.home} | given)


def models_for(
    settings: Settings, given: str | Model | None, summary_named: bool, trace: Path | None
) -> tuple[Model, Model]:
    """The one that answers and the one that summarises. A program's own model does both, unless another is named."""
    model = load_model(settings.model, settings) if given is None or isinstance(given, str) else given
    same = settings.summary_model == settings.model or (model is given and not summary_named)
    summariser = model if same else load_model(settings.summary_model, settings)
    return _traced(model, trace, settings), _traced(summariser, trace, settings)


def judge_for(settings: Settings, summariser: Model, trace: Path | None) -> JudgeModels:
    named = settings.check_model
    chat = summariser if named is None else _traced(load_model(named, settings), trace, settings)
    if not chat.profile.gives_odds or settings.entailment_model == "off":
        return JudgeModels(chat)
    from memoranda.assistant.models.entailment.model import EntailmentModel  # which a hosted judge never needs

    return JudgeModels(chat, _traced(EntailmentModel(settings.entailment_model), trace, settings))


def _traced(model: Model, trace: Path | None, settings: Settings) -> Model:
    return TracedModel(model, Path(trace), settings) if trace else model
