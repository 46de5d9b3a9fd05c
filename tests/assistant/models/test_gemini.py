from datetime import datetime
from itertools import chain, repeat

import numpy as np
import pytest

from memoranda.assistant.models import gemini, load_model
from memoranda.assistant.models.protocol import Function, Media, Message, Request
from memoranda.errors import ModelError
from memoranda.memory.vectors.gemini_embedder import GeminiEmbedder
from memoranda.providers import retry
from memoranda.providers.gemini_client import gemini_client, next_reset
from memoranda.settings import load_settings
from support.servers import KEY, GeminiServer, Response

HELLO = [Message("user", "Hi")]
ADD = Function("add", "Add numbers.", {"type": "object", "properties": {"a": {"type": "integer"}}})


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setattr(gemini, "_refused", {})  # a port can be used twice
    with GeminiServer(default="Hello.") as running:
        yield running


def generate(server, request=None, **changes):
    settings = load_settings(**server.settings, **changes)
    return load_model(settings.model, settings).generate(request or Request("Be brief.", HELLO))


def test_a_request_is_unstored_and_has_no_sampling_parameters(server):
    generate(server)
    [sent] = server.requests
    assert sent.path == "/v1beta/models/gemini-flash-latest:streamGenerateContent?alt=sse"
    assert sent.headers["x-goog-api-key"] == KEY
    assert sent.body["store"] is False
    assert sent.body["generationConfig"] == {"thinkingConfig": {"include_thoughts": True}}
    assert sent.body["systemInstruction"]["parts"] == [{"text": "Be brief."}]


def test_sampling_parameters_are_sent_when_set(server):
    generate(server, temperature=0, top_p=0.5, top_k=3, max_output_tokens=9)
    assert server.requests[0].body["generationConfig"] == {
        "temperature": 0,
        "topP": 0.5,
        "topK": 3,
        "maxOutputTokens": 9,
        "thinkingConfig": {"include_thoughts": True},
    }


def test_the_schema_is_cut_to_what_gemini_supports(server):
    properties = {"pattern": {"type": "string", "maxLength": 5}, "kind": {"anyOf": [{"const": "a", "default": "a"}]}}
    generate(server, Request("", HELLO, schema={"type": "object", "properties": properties}))
    config = server.requests[0].body["generationConfig"]
    assert config["responseMimeType"] == "application/json"
    assert config["responseJsonSchema"]["properties"] == {
        "pattern": {"type": "string"},
        "kind": {"anyOf": [{"enum": ["a"]}]},
    }


def test_thoughts_are_billed_but_are_not_the_answer(server):
    server.reply(server.parts({"text": "Hmm.", "thought": True}, {"text": "Par"}, {"text": "is"}, thinking_tokens=100))
    reply = generate(server)
    assert (reply.text, reply.output_tokens) == ("Paris", 112)


@pytest.mark.parametrize("empty", [GeminiServer.parts(), GeminiServer.parts(finish="MALFORMED_FUNCTION_CALL")])
def test_an_empty_reply_can_be_answered(server, empty):
    server.reply(empty)
    reply = generate(server)
    assert reply.text == ""
    generate(server, Request("", [*HELLO, Message("assistant", reply.text, state=reply.state), *HELLO]))
    assert server.requests[1].body["contents"][1]["parts"][0]["text"]


@pytest.mark.parametrize(
    ("response", "line"),
    [
        (Response({"promptFeedback": {"blockReason": "PROHIBITED_CONTENT"}}), "blocked the prompt.*Reword"),
        (GeminiServer.parts(finish="SAFETY"), r"blocked its reply \(SAFETY\)"),
        (GeminiServer.rate_limit(3, daily=True), r"daily quota.*resets at midnight.*\d h.*MEMORANDA_FALLBACK_MODEL"),
        (GeminiServer.error(429, "Quota exceeded, limit: 0", [{"quotaId": "PerDay"}]), "plan has no quota"),
        (GeminiServer.error(429, "Your prepayment credits are depleted."), "billing stops"),
        (GeminiServer.error(403, "Your API key was reported as leaked."), "blocked the API key as leaked"),
        (GeminiServer.error(403, "Requests are blocked.", [{"reason": "API_KEY_SERVICE_BLOCKED"}]), "denied access"),
        (GeminiServer.error(400, "User location is not supported for the API use."), "isn't offered where you are"),
        (GeminiServer.error(400, "The input token count exceeds the maximum."), "MEMORANDA_CONTEXT_TOKENS"),
        (GeminiServer.error(400, "API key not valid.", [{"reason": "API_KEY_INVALID"}]), "Set GEMINI_API_KEY"),
        (GeminiServer.error(404), "retired.*gemini-flash-latest"),
    ],
)
def test_a_hopeless_failure_is_explained_and_not_retried(server, response, line):
    server.reply(response)
    with pytest.raises(ModelError, match=line):
        generate(server)
    assert len(server.requests) == 1


def test_a_recitation_is_asked_for_again_with_shorter_quotes_and_then_of_the_fallback(server):
    stopped = server.parts({"text": "It was the"}, finish="RECITATION")
    server.reply(stopped)
    assert generate(server).text == "Hello."
    assert ["own words" in str(sent.body["systemInstruction"]) for sent in server.requests] == [False, True]

    server.default = lambda sent: "Lite." if "lite" in sent.path else stopped
    with pytest.raises(ModelError, match="RECITATION"):
        generate(server)
    assert generate(server, fallback_model="gemini:lite").text == "Lite."


@pytest.mark.parametrize(
    ("refused", "said"),
    [
        ("responseJsonSchema", "Request contains an invalid argument."),
        ("responseMimeType", "JSON mode is not enabled for models/gemma"),
        ("thinkingConfig", "Thinking is not enabled for models/gemma"),
    ],
)
def test_what_gemini_refuses_is_done_without_and_that_is_remembered(server, refused, said):
    server.default = lambda sent: server.error(400, said) if refused in sent.body["generationConfig"] else "{}"
    request = Request("", HELLO, schema={"type": "object", "properties": {"depth": {"type": "integer"}}})
    assert generate(server, request).text == generate(server, request).text == "{}"
    assert len(server.requests) == 3
    assert "depth" in str(server.requests[-1].body)


def test_functions_that_are_too_complex_are_declared_plainly(server):
    server.reply(server.error(400, "The specified schema produces a constraint that has too many states for serving."))
    generate(server, Request("", HELLO, functions=[ADD]))
    [declared] = server.requests[1].body["tools"][0]["functionDeclarations"]
    assert "integer" in declared.pop("description")
    assert "integer" not in str(declared)


@pytest.mark.parametrize(("status", "line"), [(503, "overloaded"), (504, "didn't finish in time"), (500, "failed")])
def test_a_fault_of_the_service_is_named(server, monkeypatch, status, line):
    monkeypatch.setattr(retry, "sleep", lambda *_: None)
    server.default = server.error(status)
    with pytest.raises(ModelError, match=line):
        generate(server)


@pytest.mark.parametrize(
    ("now", "reset"),
    [
        ("2026-01-10T07:59Z", "2026-01-10T08:00Z"),
        ("2026-01-10T08:00Z", "2026-01-11T08:00Z"),
        ("2026-03-08T09:00Z", "2026-03-09T07:00Z"),
    ],
)
def test_a_daily_quota_resets_at_midnight_in_california(now, reset):
    assert next_reset(datetime.fromisoformat(now)) == datetime.fromisoformat(reset)


def test_no_deadline_under_ten_seconds_is_sent(server):
    generate(server, Request("", HELLO, seconds=6), request_timeout=5)
    assert server.requests[0].headers["x-server-timeout"] == "10"


def test_the_free_tier_is_mentioned_once_for_a_home(server, home):
    def notice_in_new_process():
        gemini._notices.cache_clear()
        model = load_model("gemini:flash", load_settings(**server.settings))
        return model.preparation(), model.preparation()

    assert notice_in_new_process() == (gemini.FREE_TIER, None)
    home.mkdir()  # it was not made for this
    assert [notice_in_new_process() for _ in range(2)] == [(gemini.FREE_TIER, None), (None, None)]


def test_a_streamed_turn_goes_back_whole_with_its_signature(server):
    server.reply(server.parts({"text": "Let me add these."}, {"text": "", "thoughtSignature": "c2VhbA=="}))
    settings = load_settings(**server.settings)
    *_, reply = load_model(settings.model, settings).stream(Request("", HELLO))
    generate(server, Request("", [*HELLO, Message("assistant", reply.text, state=reply.state)]))
    assert server.requests[0].path.endswith(":streamGenerateContent?alt=sse")
    assert server.requests[1].body["contents"][1]["parts"] == [
        {"text": "Let me add these."},
        {"text": "", "thoughtSignature": "c2VhbA=="},
    ]


def test_images_are_sent_inline(server):
    generate(server, Request("", [Message("user", "What is this?", [Media("image/png", b"png")])]))
    image, text = server.requests[0].body["contents"][0]["parts"]
    assert sorted(image["inlineData"].values()) == ["cG5n", "image/png"]
    assert text == {"text": "What is this?"}


@pytest.mark.parametrize("mode", ["auto", "any", "none"])
def test_function_modes(server, mode):
    generate(server, Request("", HELLO, functions=[ADD], function_mode=mode))
    body = server.requests[0].body
    assert body["toolConfig"]["functionCallingConfig"]["mode"] == mode.upper()
    assert body["tools"][0]["functionDeclarations"][0]["name"] == "add"


def test_parallel_calls_go_back_signed_with_their_results_in_one_turn(server):
    server.reply(server.calls(("add", {"a": 1}), ("add", {"a": 2}), signature="c2VhbA=="))
    reply = generate(server, Request("", HELLO, functions=[ADD]))
    assert [call.arguments for call in reply.calls] == ['{"a": 1}', '{"a": 2}']

    turn = Message("assistant", reply.text, calls=reply.calls, state=reply.state)
    results = [Message("tool", "done", answers=call) for call in reply.calls]
    generate(server, Request("", [*HELLO, turn, *results], functions=[ADD]))
    _, called, answered = server.requests[1].body["contents"]
    assert [part.get("thoughtSignature") for part in called["parts"]] == ["c2VhbA==", None]
    assert answered["parts"] == [{"functionResponse": {"name": "add", "response": {"output": "done"}}}] * 2


def test_the_client_is_reused(server):
    assert gemini_client(load_settings(**server.settings)) is gemini_client(load_settings(**server.settings))


def embedder(server, name="gemini-embedding-2"):
    return GeminiEmbedder(name, load_settings(**server.settings))


def test_embeddings_come_in_batches_as_one_unit_row_a_text(server):
    texts = [f"note {number}" for number in range(230)]
    vectors = embedder(server).embed(texts)
    assert [len(request.body["requests"]) for request in server.requests] == [100, 100, 30]
    assert (vectors.shape, vectors.dtype) == ((230, 768), np.float32)
    assert np.allclose(np.linalg.norm(vectors, axis=1), 1)
    assert np.allclose(vectors[217], embedder(server).embed([texts[217]])[0])
    assert embedder(server).embed([]).shape == (0, 768)


@pytest.mark.parametrize(
    ("name", "query", "task", "text"),
    [
        ("gemini-embedding-2", True, None, "task: search result | query: soil"),
        ("gemini-embedding-2", False, None, "title: none | text: soil"),
        ("gemini-embedding-001", True, "RETRIEVAL_QUERY", "soil"),
        ("gemini-embedding-001", False, "RETRIEVAL_DOCUMENT", "soil"),
    ],
)
def test_each_embedding_model_is_told_the_task_in_its_own_way(server, name, query, task, text):
    embedder(server, name).embed(["soil"], query=query)
    [sent] = server.requests[0].body["requests"]
    assert (sent.get("taskType"), sent["content"]["parts"]) == (task, [{"text": text}])


@pytest.mark.parametrize(
    "response", [GeminiServer.error(404), Response({}), Response({"embeddings": [{"values": [0.0] * 768}]})]
)
def test_a_failed_embedding_names_the_setting(server, response):
    server.embedding_replies.append(response)
    with pytest.raises(ModelError, match="MEMORANDA_EMBEDDER"):
        embedder(server).embed(["soil"])


def test_an_endless_embedding_is_given_up(server, monkeypatch):
    monkeypatch.setattr(retry, "ATTEMPTS", 1)
    drops = chain.from_iterable(repeat([b" ", lambda: server.closing.wait(0.01)]))
    server.embedding_replies.extend([Response(chunks=drops), Response(chunks=repeat(b" " * 2**20))])
    with pytest.raises(ModelError, match="timed out"):
        GeminiEmbedder("gemini-embedding-2", load_settings(**server.settings, request_timeout=0.1)).embed(["soil"])
    with pytest.raises(ModelError, match="too large"):
        embedder(server).embed(["soil"])
