"""Every setting, and the only reader of the environment."""

import os
import tomllib
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Any, Literal

from dotenv import dotenv_values
from platformdirs import user_data_path
from pydantic import NonNegativeFloat, PositiveFloat, PositiveInt, TypeAdapter, ValidationError

from memoranda.errors import InputError

EMBEDDED_MODEL = "local"
ENTAILMENT_MODEL = "MoritzLaurer/DeBERTa-v3-large-mnli-fever-anli-ling-wanli"
GEMINI_MODEL = "gemini:gemini-flash-latest"
GEMINI_SUMMARY_MODEL = "gemini:gemini-flash-lite-latest"

# Each setting's variable is MEMORANDA_<NAME>, except those that the providers have named.
_PROVIDER_VARIABLES = {
    "gemini_api_key": ("GEMINI_API_KEY", "GOOGLE_API_KEY"),
    "gemini_base_url": ("GOOGLE_GEMINI_BASE_URL",),
    "openai_api_key": ("OPENAI_API_KEY",),
    "openai_base_url": ("OPENAI_BASE_URL",),
    "ollama_host": ("OLLAMA_HOST",),
    "zotero_api_key": ("MEMORANDA_ZOTERO_API_KEY", "ZOTERO_API_KEY"),
    "mcp_servers": (),  # a table, so only in config.toml
}
_MAY_BE_EMPTY = ("openalex_url", "crossref_url", "arxiv_url")


@dataclass(frozen=True)
class Settings:
    """Made by `load_settings`. None means the default of the model in use."""

    home: Path
    project: str = "default"

    model: str = EMBEDDED_MODEL
    summary_model: str = EMBEDDED_MODEL
    check_model: str | None = None  # judges claims; the summary model unless it is set
    entailment_model: str = ENTAILMENT_MODEL  # reads a claim before an embedded judge does, unless it is "off"
    embedder: str | None = None  # the one that the project already uses, else a multilingual local one
    image_model: str | None = None  # one of the chat model's provider
    gemini_api_key: str | None = field(default=None, repr=False)
    gemini_base_url: str | None = None
    openai_api_key: str | None = field(default=None, repr=False)
    openai_base_url: str | None = None
    temperature: NonNegativeFloat | None = None
    top_p: NonNegativeFloat | None = None
    top_k: PositiveInt | None = None
    max_output_tokens: PositiveInt | None = None
    requests_per_minute: PositiveFloat | None = None
    request_timeout: PositiveFloat = 60
    tool_calling: Literal["json", "native"] = "json"
    tool_mode: Literal["auto", "any", "none"] = "auto"

    max_steps: PositiveInt = 20
    max_seconds: PositiveFloat | None = None
    max_tokens: PositiveInt = 300_000
    context_tokens: PositiveInt | None = None

    searxng_url: str | None = None
    allow_hosts: tuple[str, ...] = ()
    allow_paths: tuple[Path, ...] = ()
    sandbox: Literal["auto", "bubblewrap", "monty", "unconfined"] = "auto"

    openalex_url: str = "https://api.openalex.org"  # an empty address turns a scholarly service off
    crossref_url: str = "https://api.crossref.org"
    arxiv_url: str = "https://export.arxiv.org"
    openalex_api_key: str | None = field(default=None, repr=False)
    contact_email: str | None = None

    zotero_url: str | None = None  # the desktop program's local API or, with a key, the web API
    zotero_api_key: str | None = field(default=None, repr=False)
    zotero_group: PositiveInt | None = None  # a group's library, in place of the user's own

    database_url: str | None = field(default=None, repr=False)
    chroma_url: str | None = None
    chroma_token: str | None = field(default=None, repr=False)
    chroma_tenant: str | None = None
    chroma_database: str | None = None
    token: str | None = field(default=None, repr=False)
    public_url: str | None = None

    fallback_model: str | None = None  # takes over when a quota is used up, or a server keeps failing
    ollama_host: str | None = None
    # Each is checked when it is used, so that a mistake in one costs only that server.
    mcp_servers: dict[str, Any] = field(default_factory=dict, repr=False, hash=False)

    @property
    def image_provider(self) -> str | None:
        """Who makes pictures, with the model if one is named. By default, nobody who doesn't see the chat already."""
        if self.image_model:
            return None if self.image_model == "off" else self.image_model
        provider = self.model.partition(":")[0]
        return provider if provider in ("gemini", "openai") else None


def load_settings(**arguments: Any) -> Settings:
    """Settings from arguments, then the environment, `.env` (API keys only), `config.toml` and the defaults."""
    given = _from_environment() | {name: value for name, value in arguments.items() if value is not None}
    home = Path(given.get("home") or user_data_path("memoranda", appauthor=False)).expanduser().absolute()
    values: dict[str, Any] = _from_config(home / "config.toml") | _from_dotenv() | given | {"home": home}

    if unknown := sorted(values.keys() - {setting.name for setting in fields(Settings)}):
        raise InputError(f"There is no setting named {unknown[0]!r}. Check your arguments and {home / 'config.toml'}.")
    for name in ("allow_hosts", "allow_paths"):
        if isinstance(values.get(name), str):
            values[name] = [part.strip() for part in values[name].split(",") if part.strip()]
    model = values.setdefault("model", GEMINI_MODEL if values.get("gemini_api_key") else EMBEDDED_MODEL)
    values.setdefault("summary_model", GEMINI_SUMMARY_MODEL if str(model).startswith("gemini:") else model)
    try:
        return _CHECKER.validate_python(values)
    except ValidationError as error:
        problem = error.errors()[0]
        raise InputError(f"The setting {problem['loc'][0]} is wrong: {problem['msg'].lower()}.") from None


def silence_telemetry() -> None:
    """Call before importing a library that would report on its use. They read these only from the environment."""
    os.environ.update(ORT_DISABLE_TELEMETRY="1", HF_HUB_DISABLE_TELEMETRY="1", ANONYMIZED_TELEMETRY="False")


_CHECKER = TypeAdapter(Settings)


def _from_environment() -> dict[str, Any]:
    found = {}
    for setting in fields(Settings):
        for variable in reversed(_PROVIDER_VARIABLES.get(setting.name, (f"MEMORANDA_{setting.name.upper()}",))):
            if os.environ.get(variable) or (variable in os.environ and setting.name in _MAY_BE_EMPTY):
                found[setting.name] = os.environ[variable]
    return found


def _from_dotenv() -> dict[str, Any]:
    # A .env can arrive with a cloned repository, so it may not redirect requests or loosen a guard.
    try:
        lines = dotenv_values(".env", interpolate=False, encoding="utf-8-sig")
    except (OSError, UnicodeError) as error:
        raise InputError(f"Can't read .env in this folder: {error}. Save it as UTF-8.") from None
    return {
        name: lines[variable]
        for name in ("gemini_api_key", "openai_api_key")
        for variable in reversed(_PROVIDER_VARIABLES[name])
        if lines.get(variable)
    }


def _from_config(path: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except (FileNotFoundError, NotADirectoryError):
        return {}
    except (OSError, UnicodeError, tomllib.TOMLDecodeError) as error:
        raise InputError(f"Can't read {path}: {error}.") from None
