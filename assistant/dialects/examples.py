"""Prompts that are mostly examples, for a model that follows those better than rules."""

import re
from functools import cache

from memoranda.assistant.context.layers import prompt
from memoranda.assistant.models.protocol import Message


@cache
def script(name: str) -> tuple[str, list[Message]]:
    """The system prompt and the example turns. They are the same in every run, so the model reads them once."""
    system, *turns = re.split(r"\n\n## (?:user|assistant)\n", prompt(name))
    return system, [Message("assistant" if place % 2 else "user", text) for place, text in enumerate(turns)]
