from base64 import b64encode

import pytest

from memoranda import Assistant
from support.scripted import ScriptedModel, act, answer, call
from support.servers import GeminiServer, OpenAIServer, Response

PNG, JPEG = b"\x89PNG\r\n\x1a\n a hive", b"\xff\xd8\xff a hive"
DRAW = act(call("generate_image", prompt="A beehive, ../in snow"))


def picture(server, data):
    encoded = b64encode(data).decode()
    if isinstance(server, OpenAIServer):
        return Response({"created": 0, "data": [{"b64_json": encoded}]})
    draft = {"inlineData": {"mimeType": "image/png", "data": "ZHJhZnQ="}, "thought": True}
    return server.parts({"text": "Here."}, {"inlineData": {"mimeType": "image/png", "data": encoded}}, draft)


@pytest.fixture(params=[GeminiServer, OpenAIServer])
def server(request):
    with request.param() as running:
        yield running


def test_each_picture_is_a_file_of_the_session(server, memory):
    server.reply(DRAW, picture(server, PNG), DRAW, picture(server, PNG), DRAW, picture(server, JPEG), answer("Done."))
    with Assistant(memory, sandbox="monty", approve=lambda *_: True, **server.settings) as assistant:
        result = assistant.ask("Draw three beehives.")
    assert {file.name: file.path.read_bytes() for file in result.files} == {
        "image-a-beehive-in-snow.png": PNG,
        "image-a-beehive-in-snow-2.png": PNG,
        "image-a-beehive-in-snow.jpg": JPEG,
    }
    assert "A beehive, ../in snow" in str(server.requests[1].body)
    memory.forget(session=result.session)
    assert not any(file.path.exists() for file in result.files)


def test_a_picture_that_may_be_billed_waits_for_approval(server):
    billed = isinstance(server, GeminiServer)  # the other is a server on this machine
    server.reply(DRAW, *[picture(server, PNG)] * (not billed), answer("Done."))
    with Assistant(use_memory=False, sandbox="monty", **server.settings) as assistant:
        assert assistant.ask("Draw a beehive.").steps[0].status == ("denied" if billed else "ok")


def test_a_refusal_or_something_else_than_a_picture_is_explained(server):
    refusal = server.parts(finish="IMAGE_SAFETY") if isinstance(server, GeminiServer) else server.error(400, "Safety.")
    server.reply(DRAW, refusal, DRAW, picture(server, b"<svg onload=alert()>"), answer("No."))
    with Assistant(use_memory=False, sandbox="monty", approve=lambda *_: True, **server.settings) as assistant:
        result = assistant.ask("Draw a beehive.")
    assert "safety" in result.steps[0].output.lower()
    assert "no PNG, JPEG or WebP" in result.steps[1].output
    assert not result.files


@pytest.mark.parametrize(
    ("image_model", "chat", "offered"),
    [("", "ollama:m", False), ("gemini:m", "ollama:m", True), ("off", "gemini:m", False), ("", "gemini:m", True)],
)
def test_it_is_offered_only_where_the_chat_goes_or_where_one_is_named(monkeypatch, image_model, chat, offered):
    monkeypatch.setenv("MEMORANDA_MODEL", chat)
    monkeypatch.setenv("MEMORANDA_IMAGE_MODEL", image_model)
    with Assistant(model=ScriptedModel(answer("Hi.")), use_memory=False, gemini_api_key="k") as assistant:
        assistant.ask("Hello.")
    assert ("generate_image" in assistant.model.requests[0].system) == offered
