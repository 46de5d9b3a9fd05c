"""Chat models: Gemini, Ollama, any OpenAI-compatible server, and those that run on this machine."""

from pkgutil import resolve_name

from memoranda.assistant.models.protocol import Model
from memoranda.errors import InputError
from memoranda.settings import EMBEDDED_MODEL, Settings

# By the prefix of a model's name. Each class takes the rest of the name, and the settings.
PROVIDERS = {
    "gemini": "memoranda.assistant.models.gemini:GeminiModel",
    "openai": "memoranda.assistant.models.openai_compatible:OpenAIModel",
    "ollama": "memoranda.assistant.models.ollama:OllamaModel",
    "local": "memoranda.assistant.models.embedded.model:EmbeddedModel",
}


def load_model(name: str, settings: Settings) -> Model:
    """The model that `name` gives, written as in MEMORANDA_MODEL. Only its own library is imported."""
    model = _load(name, settings)
    if not settings.fallback_model or settings.fallback_model == name or model.profile.in_process:
        return model
    from memoranda.assistant.models.fallback import ModelWithFallback

    fallback = _load(settings.fallback_model, settings)
    if fallback.profile.in_process:
        raise InputError("MEMORANDA_FALLBACK_MODEL can't be a local: model, whose context is too small to take over.")
    return ModelWithFallback(model, fallback)


def _load(name: str, settings: Settings) -> Model:
    provider, _, model = name.partition(":")
    if provider not in PROVIDERS or not (model or name == EMBEDDED_MODEL):
        forms = "gemini:NAME, openai:NAME, ollama:NAME, local or local:HUB_REPO_OR_PATH"
        raise InputError(f"{name!r} names no model. Write {forms}.")
    loaded: Model = resolve_name(PROVIDERS[provider])(model, settings)
    return loaded
