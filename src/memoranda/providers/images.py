"""A picture from a prompt, by Gemini or an OpenAI-compatible server."""

from base64 import b64decode
from dataclasses import replace
from typing import Any
from urllib.parse import urlsplit

from memoranda.errors import InputError, ModelError
from memoranda.providers.failures import servers_words
from memoranda.providers.proxies import is_this_machine
from memoranda.settings import Settings

_SETTING = "MEMORANDA_IMAGE_MODEL"
_GEMINI_MODEL = "gemini-nano-banana-2.1"
_OPENAI_MODEL = "gpt-image-2.6-flare"


def is_own_server(settings: Settings) -> bool:
    """Whether pictures come from an OpenAI-compatible server on this machine."""
    host = urlsplit(settings.openai_base_url or "").hostname
    return (settings.image_provider or "").startswith("openai") and is_this_machine(host or "")


def paint(prompt: str, settings: Settings, seconds: float) -> bytes:
    provider, _, model = (settings.image_provider or "").partition(":")
    settings = replace(settings, request_timeout=max(seconds, settings.request_timeout))  # it is silent until done
    if provider == "gemini":
        return _by_gemini(prompt, model or _GEMINI_MODEL, settings, seconds)
    if provider == "openai":
        return _by_openai(prompt, model, settings, seconds)
    raise InputError(f"{_SETTING} names no model. Write gemini:NAME, openai:NAME or off.")


def _by_gemini(prompt: str, model: str, settings: Settings, seconds: float) -> bytes:
    from google.genai import Client, types

    from memoranda.providers.gemini_client import call_gemini

    def send(client: Client, options: types.HttpOptions) -> bytes:
        config = types.GenerateContentConfig(
            response_modalities=["TEXT", "IMAGE"],
            store=False,
            http_options=options,
            automatic_function_calling=types.AutomaticFunctionCallingConfig(disable=True),
        )
        reply = client.models.generate_content(model=model, contents=prompt, config=config)
        parts = [part for part in reply.parts or [] if not part.thought]  # its thoughts hold drafts
        if pictures := [part.inline_data.data for part in parts if part.inline_data and part.inline_data.data]:
            return pictures[-1]
        blocked = reply.prompt_feedback and reply.prompt_feedback.block_reason
        reason = blocked or next((each.finish_reason for each in reply.candidates or []), None)
        said = " ".join(part.text for part in parts if part.text) or (reason.value if reason else "no reason given")
        raise ModelError(f"Gemini made no picture ({servers_words(said)}). Reword the prompt.")

    advice = f"name another model in {_SETTING}"
    return call_gemini(send, settings, model=model, if_unknown=f"To go on, {advice}.", if_spent=advice, seconds=seconds)


def _by_openai(prompt: str, model: str, settings: Settings, seconds: float) -> bytes:
    import openai

    from memoranda.providers.openai_client import call_openai

    # OpenAI's own models always send the picture, and refuse to be told to. Other servers would send a link.
    own_server = settings.openai_base_url and "api.openai.com" not in settings.openai_base_url
    name = model or (None if own_server else _OPENAI_MODEL)
    asked: dict[str, Any] = {"prompt": prompt} | ({"model": name} if name else {})

    def send(client: openai.OpenAI) -> bytes:
        try:
            reply = client.images.generate(**asked, response_format="b64_json" if own_server else openai.omit)
        except openai.BadRequestError as error:
            if not own_server or "response_format" not in str(error.body):
                raise
            reply = client.images.generate(**asked)
        if not (reply.data and reply.data[0].b64_json):
            raise ModelError(f"The model sent no picture, or only a link to one. Check {_SETTING}.")
        return b64decode(reply.data[0].b64_json)

    return call_openai(send, settings, model=name or "for pictures", setting=_SETTING, seconds=seconds)
