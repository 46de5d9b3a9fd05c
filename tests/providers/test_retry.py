"""What both remote back ends must do alike."""

from concurrent.futures import ThreadPoolExecutor
from itertools import chain, repeat

import pytest

from memoranda.assistant.models import load_model
from memoranda.assistant.models.protocol import Message, Request
from memoranda.errors import InputError, ModelError, ModelUnreachableError
from memoranda.memory.vectors.loading import load_embedder
from memoranda.providers import retry
from memoranda.settings import load_settings
from support.servers import KEY, GeminiServer, OpenAIServer, Response, closed_url


@pytest.fixture(params=[GeminiServer, OpenAIServer])
def server(request):
    with request.param() as running:
        yield running


@pytest.fixture(autouse=True)
def waits(monkeypatch):
    """Waits are noted instead of slept."""
    noted = []
    monkeypatch.setattr(retry, "sleep", lambda seconds, stop: noted.append(seconds))
    monkeypatch.setattr(retry, "_next_turn", {})
    return noted


def ask(server, seconds=None, **changes):
    settings = load_settings(**server.settings | {"openai_api_key": KEY} | changes)
    return load_model(settings.model, settings).generate(Request("Be brief.", [Message("user", "Hi")], seconds=seconds))


def failure(server, kind=ModelError, **changes):
    with pytest.raises(kind) as raised:
        ask(server, **changes)
    line = str(raised.value)
    assert line.isprintable()
    assert len(line) < 500
    assert KEY not in line
    return line


def test_a_reply_has_its_text_and_usage(server):
    server.reply("Hello.")
    reply = ask(server)
    assert (reply.text, reply.cut, reply.input_tokens, reply.output_tokens) == ("Hello.", False, 30, 12)


def test_a_cut_reply_is_marked(server):
    server.reply(server.text('{"thought": "The', cut=True))
    assert ask(server).cut


def test_output_spent_on_thinking_names_the_setting(server):
    server.reply(server.text("", cut=True))
    assert "MEMORANDA_MAX_OUTPUT_TOKENS" in failure(server)


def test_the_stated_delay_is_waited(server, waits):
    server.reply(server.rate_limit(47), "Hello.")
    assert ask(server).text == "Hello."
    assert waits == [47]


def test_a_delay_past_the_deadline_is_reported_instead(server, waits):
    server.reply(server.rate_limit(47))
    assert "Wait 47 s" in failure(server, seconds=30)
    assert waits == []


def test_an_overload_is_waited_out_for_a_minute_unless_a_fallback_can_take_over(server, waits):
    server.default = lambda sent: "Other." if "other" in f"{sent.path} {sent.body}" else server.error(503)
    assert "overloaded" in failure(server)
    assert sum(waits) > 60
    waits.clear()
    reply = ask(server, fallback_model="gemini:other" if isinstance(server, GeminiServer) else "openai:other")
    assert reply.text == "Other."
    assert "overloaded" in reply.cautions[0]
    assert sum(waits) < 6


@pytest.mark.parametrize(
    "mishap",
    [
        Response(drop=True),
        Response(b"<html>Bad gateway</html>", 502),
        Response(b'{"candidates": [{"cont'),
        Response(b"<html>Sign in to the Wi-Fi</html>", headers={"Content-Type": "text/html"}),
        Response({"candidates": 7, "choices": 7}),
        Response({"error": "broken"}, 500),
    ],
)
def test_a_passing_failure_is_retried_and_a_lasting_one_reported(server, waits, mishap):
    server.reply(mishap, "Hello.")
    assert ask(server).text == "Hello."

    server.default = mishap
    assert "again" in failure(server)
    assert len(server.requests) == 2 + retry.ATTEMPTS
    assert waits[1:] == sorted(waits[1:])


def test_silence_times_out(server):
    server.default = Response(delay=60)
    assert "timed out" in failure(server, ModelUnreachableError, request_timeout=0.05)
    assert "timed out" in failure(server, ModelUnreachableError, seconds=0.05)


def test_a_refused_connection_is_not_retried(server, waits):
    url = closed_url()
    assert "Can't connect" in failure(server, ModelUnreachableError, gemini_base_url=url, openai_base_url=url)
    assert waits == []


@pytest.mark.parametrize("url", ["127.0.0.1/v1", "http://127.0.0.1:port"])
def test_a_malformed_address_is_named(server, url):
    assert "BASE_URL is not a URL" in failure(server, gemini_base_url=url, openai_base_url=url)


@pytest.mark.parametrize(
    ("status", "advice"), [(400, "Check the settings"), (401, "API_KEY"), (403, "Check the"), (404, "MEMORANDA_MODEL")]
)
def test_a_refusal_is_one_line_without_the_key(server, status, advice):
    server.reply(server.error(status, f"No\n\x1b[31m{KEY} " + "and more " * 500))
    assert advice in failure(server)
    assert len(server.requests) == 1


@pytest.mark.parametrize("key", [f"{KEY}\nx", f"“{KEY}”", " "])
def test_a_mangled_key_is_not_sent(server, key):
    assert "Copy the key again" in failure(server, gemini_api_key=key, openai_api_key=key)
    assert server.requests == []


def test_the_pace_is_shared_by_all_models_of_a_process(server, waits):
    server.default = "Hello."
    for _ in range(3):
        ask(server, seconds=2500, requests_per_minute=0.06)
    assert [round(wait, -3) for wait in waits] == [1000, 2000]
    assert "MEMORANDA_REQUESTS_PER_MINUTE" in failure(server, seconds=2500, requests_per_minute=0.06)


def test_many_requests_at_once(server):
    server.default = "Hello."
    with ThreadPoolExecutor(30) as pool:
        assert list(pool.map(lambda _: ask(server).text, range(30))) == ["Hello."] * 30


@pytest.mark.parametrize("name", ["gpt-5", "gemini:", "claude:opus"])
def test_a_name_needs_a_provider_and_a_model(name):
    with pytest.raises(InputError, match="gemini:NAME"):
        load_model(name, load_settings())


@pytest.mark.parametrize(("name", "variable"), [("gemini:x", "GEMINI_API_KEY"), ("openai:x", "OPENAI_API_KEY")])
def test_a_missing_key_is_named(name, variable):
    with pytest.raises(ModelError, match=variable):
        load_model(name, load_settings()).prepare()


def test_usage_that_is_no_number_from_gemini_is_a_malformed_reply():
    reply = GeminiServer.text("Hello.")
    reply.body["usageMetadata"]["promptTokenCount"] = "many"
    with GeminiServer(default=reply) as server:
        assert "malformed" in failure(server)


def test_an_openai_embedder_has_the_same_limits(monkeypatch):
    monkeypatch.setattr(retry, "ATTEMPTS", 1)
    with OpenAIServer() as server:

        def embed(response, **changes):
            server.embedding_replies.append(response)
            return load_embedder("openai:loopback", load_settings(**server.settings, **changes)).embed(["soil"])

        assert embed(Response({"data": [{"index": 0, "embedding": [0, 2]}], "usage": "many"})).tolist() == [[0, 1]]
        drops = chain.from_iterable(repeat([b" ", lambda: server.closing.wait(0.01)]))
        with pytest.raises(ModelError, match="timed out"):
            embed(Response(chunks=drops), request_timeout=0.1)
        with pytest.raises(ModelError, match="too large"):
            embed(Response(chunks=repeat(b" " * 2**20)))
