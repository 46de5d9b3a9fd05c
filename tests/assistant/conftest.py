import pytest

from memoranda import Assistant
from support.scripted import ScriptedModel


@pytest.fixture
def scripted(memory):
    """Makes an assistant on the test's memory, whose model gives `replies`."""

    def make(*replies, reflections=(), otherwise=None, embedded=False, judge=None, **options):
        model = ScriptedModel(*replies, reflections=reflections, otherwise=otherwise, embedded=embedded, judge=judge)
        return Assistant(memory, model=model, **{"sandbox": "monty"} | options)

    return make


@pytest.fixture
def forgetful():
    """The same without memory, which is quicker where memory plays no part."""

    def make(*replies, otherwise=None, **options):
        model = ScriptedModel(*replies, otherwise=otherwise)
        return Assistant(model=model, use_memory=False, **{"sandbox": "monty"} | options)

    return make
