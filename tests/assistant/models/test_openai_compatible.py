import json

import pytest

from memoranda.assistant.models import load_model, openai_compatible
from memoranda.assistant.models.protocol import Call, Function, Media, Message, Piece, Request, Restart
from memoranda.errors import ModelError
from memoranda.settings import load_settings
from support.servers import OpenAIServer, Response

HELLO = [Message("user", "Hi")]
ADD = Function("add", "Add numbers.", {"type": "object", "properties": {"a": {"type": "integer"}}})


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setattr(openai_compatible, "_refused", {})  # a port can be used twice
    with OpenAIServer(default="Hello.") as running:
        yield running


def generate(server, request=None, **changes):
    settings = load_settings(**server.settings, **changes)
    return load_model(settings.model, settings).generate(request or Request("Be brief.", HELLO))


def streamed(server, request=None, **changes):
    """What a reader is left with, and the reply."""
    settings, shown = load_settings(**server.settings, **changes), ""
    for update in load_model(settings.model, settings).stream(request or Request("", HELLO)):
        shown = "" if isinstance(update, Restart) else shown + (update.text if isinstance(update, Piece) else "")
    return shown, update


def test_a_local_server_needs_no_key_and_gets_only_what_was_set(server):
    generate(server, Request("Be brief.", [*HELLO, Message("user", "there")], schema={"type": "object"}))
    assert server.requests[0].path == "/v1/chat/completions"
    assert server.requests[0].body == {
        "model": "loopback",
        "messages": [{"role": "system", "content": "Be brief."}, {"role": "user", "content": "Hi\n\nthere"}],
        "response_format": {"type": "json_schema", "json_schema": {"name": "reply", "schema": {"type": "object"}}},
        "stream": True,
        "stream_options": {"include_usage": True},
    }


def test_sampling_parameters_are_sent_when_set(server):
    generate(server, temperature=0, top_p=0.5, top_k=3, max_output_tokens=9)
    assert server.requests[0].body.items() >= {"temperature": 0, "top_p": 0.5, "top_k": 3, "max_tokens": 9}.items()


@pytest.mark.parametrize(("mode", "choice"), [("auto", "auto"), ("any", "required"), ("none", "none")])
def test_function_modes(server, mode, choice):
    generate(server, Request("", HELLO, functions=[ADD], function_mode=mode))
    assert server.requests[0].body["tool_choice"] == choice
    assert server.requests[0].body["tools"][0]["function"]["parameters"] == ADD.parameters


def test_calls_go_back_with_their_results_and_then_the_images(server):
    server.reply(server.calls(("add", {"a": 1}), ("add", {"a": 2})))
    reply = generate(server, Request("", HELLO, functions=[ADD]))
    results = [Message("tool", "done", [Media("image/png", b"png")], answers=call) for call in reply.calls]
    generate(server, Request("", [*HELLO, Message("assistant", "", calls=reply.calls), *results], functions=[ADD]))

    _, _, called, *answered, shown = server.requests[1].body["messages"]
    assert [call["id"] for call in called["tool_calls"]] == [result["tool_call_id"] for result in answered]
    assert called["tool_calls"][1]["function"] == {"name": "add", "arguments": '{"a": 2}'}
    assert shown["content"][2]["image_url"]["url"] == "data:image/png;base64,cG5n"


@pytest.mark.parametrize(("sent", "read"), [({"a": 1}, '{"a": 1}'), ("", "{}"), ('{"a": ', '{"a": ')])
def test_a_loosely_written_call_is_passed_on(server, sent, read):
    server.reply(server.message(tool_calls=[{"function": {"name": "add", "arguments": sent}}]))
    assert generate(server).calls == [Call("add", read, "call_0")]


@pytest.mark.parametrize(
    ("thoughts", "text"),
    [
        ("<think>\nHmm.\n</think>\n\n", "Write <think> first."),
        ("Perhaps {this}.\n</think>\n\n", '{"a": 1}'),
        ("Be brief.</think>", "391"),
        ("Be brief. </think> ", '{"a": 1}'),
        ('{"a": 0} or so</think>', '{"a": 1}'),
        ("</think>", "Yes."),
        ("", '{"a": "It ends.</think>Then\\n</think>\\n{"}'),
        ("", "Close it with </think> or `</think>`."),
        ("", "<thin ice>"),
    ],
)
def test_thinking_is_not_the_answer(server, thoughts, text):
    server.reply(thoughts + text, server.streamed(*thoughts, *text))
    assert generate(server).text == text
    shown, reply = streamed(server)
    assert shown == reply.text == text


@pytest.mark.parametrize("field", ["reasoning_content", "reasoning"])
@pytest.mark.parametrize(
    ("reasoning", "content", "text"), [('{"a": 1}', "", '{"a": 1}'), ("{Hmm", "{}", "{}"), ("Hmm.", "{}", "{}")]
)
def test_reasoning_is_the_reply_only_where_there_is_no_other(server, field, reasoning, content, text):
    server.default = server.message(content=content, **{field: reasoning})
    shown, reply = streamed(server, Request("", HELLO, schema={"type": "object"}))
    assert shown == reply.text == generate(server, Request("", HELLO, schema={"type": "object"})).text == text
    assert generate(server).text == content


def test_reasoning_goes_back_with_its_call(server):
    server.reply(server.message(reasoning_content="Add.", tool_calls=[{"function": {"name": "add", "arguments": ""}}]))
    reply = generate(server)
    generate(server, Request("", [*HELLO, Message("assistant", "", calls=reply.calls, state=reply.state)]))
    assert server.requests[1].body["messages"][-1]["reasoning_content"] == "Add."


@pytest.mark.parametrize(
    ("refused", "status", "words"),
    [
        (["json_schema"], 400, "This response_format type is unavailable now"),
        (["json_schema"], 422, "response_format.type: unknown variant"),
        (["json_schema"], 400, "Failed to compile the grammar"),
        (["json_schema"], 404, "No endpoints found that support response_format"),
        (["json_schema"], 200, "json_schema is not supported"),
        (["json_schema", "json_object"], 400, "response_format.type: Input should be 'text'"),
    ],
)
def test_a_refused_schema_goes_into_the_prompt_from_then_on(server, refused, status, words):
    def format_of(request):
        return request.body.get("response_format", {}).get("type")

    server.default = lambda request: server.error(status, words) if format_of(request) in refused else "{}"
    for _ in range(2):
        assert generate(server, Request("Be brief.", HELLO, schema={"required": ["depth"]})).text == "{}"
    taken = None if "json_object" in refused else "json_object"
    assert list(map(format_of, server.requests)) == [*refused, taken, taken]
    system = server.requests[-1].body["messages"][0]["content"]
    assert all(part in system for part in ("Be brief.", "JSON", '{"required": ["depth"]}'))


@pytest.mark.parametrize(
    ("words", "field", "then"),
    [
        ("Extra inputs are not permitted: stream_options", "stream_options", None),
        ("Your organization must be verified to stream this model.", "stream", None),
        ("Function tools with reasoning_effort are not supported. Set it to 'none'.", "reasoning_effort", "none"),
        ("Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead.", "max_completion_tokens", 9),
        ("This model does not support this tool_choice", "tool_choice", "auto"),
    ],
)
def test_what_else_a_server_refuses_is_changed_once(server, words, field, then):
    server.reply(server.error(400, words))
    request = Request("", HELLO, functions=[ADD], function_mode="any")
    assert streamed(server, request, max_output_tokens=9)[1].text == "Hello."
    first, second = (each.body.get(field) for each in server.requests)
    assert first != second == then

    server.default = server.error(400, words)
    with pytest.raises(ModelError, match="refused the request"):
        streamed(server, request, max_output_tokens=9)


def test_a_stream_may_end_with_done_alone_and_leave_its_calls_unnumbered(server):
    calls = [{"function": {"name": "add", "arguments": json.dumps({"a": a})}} for a in (1, 2)]
    events = [server.piece({"tool_calls": [call]}) for call in calls]
    chunks = [b": waiting\n\n", *map(server.event, [*events, "[DONE]"])]
    server.reply(Response(chunks=chunks, headers={"Content-Type": "text/event-stream; charset=utf-8"}))
    assert [call.arguments for call in streamed(server)[1].calls] == ['{"a": 1}', '{"a": 2}']


@pytest.mark.parametrize("label", ["text/event-stream", "application/json", "text/plain"])
@pytest.mark.parametrize("as_events", [True, False])
def test_the_body_says_whether_a_reply_is_a_stream(server, label, as_events):
    whole = server.text("Hello.").body
    chunks = [*map(server.event, server.events(whole))] if as_events else [json.dumps(whole, indent=1).encode()]
    server.default = Response(chunks=[b"\n", *chunks[:-1], chunks[-1].strip()], headers={"Content-Type": label})
    assert streamed(server)[0] == generate(server).text == "Hello."


def test_a_rate_limit_of_hours_is_a_quota_for_the_fallback(server):
    server.reply(Response({"error": {"message": "Requests per day"}}, 429, {"Retry-After": "40000"}))
    reply = generate(server, fallback_model="openai:other")
    assert (reply.text, server.requests[1].body["model"]) == ("Hello.", "other") and "resets at" in reply.cautions[0]


@pytest.mark.parametrize(
    ("response", "line"),
    [
        (OpenAIServer.message("content_filter"), "blocked"),
        (OpenAIServer.message(refusal="I can't."), "blocked"),
        (OpenAIServer.error(429, code="insufficient_quota"), "quota"),
        (OpenAIServer.error(400, "request (9000 tokens) exceeds the available context size"), "CONTEXT_TOKENS"),
    ],
)
def test_a_hopeless_failure_is_explained_and_not_retried(server, response, line):
    server.reply(response)
    with pytest.raises(ModelError, match=line):
        generate(server)
    assert len(server.requests) == 1


@pytest.mark.parametrize(
    ("status", "error", "line"),
    [
        (
            429,
            {"message": "No credits.", "type": "insufficient_quota", "code": "credit_balance_exhausted"},
            "Add credit",
        ),
        (400, {"message": "Your credit balance is too low to access the API."}, "Add credit"),
        (
            429,
            {"message": "Request too large for m on tokens per min", "code": "rate_limit_exceeded"},
            "CONTEXT_TOKENS",
        ),
        (400, {"message": "Provider returned error", "metadata": {"raw": "Bad turn order"}}, ": Bad turn order"),
        (400, {"message": "Provider returned error", "metadata": {"raw": '{"error": {"message": "Odd"}}'}}, ": Odd"),
    ],
)
def test_a_refusal_that_waiting_cannot_mend_is_named_at_once(server, status, error, line):
    server.reply(Response({"error": error}, status))
    with pytest.raises(ModelError, match=line):
        generate(server)
    assert len(server.requests) == 1


def test_signed_reasoning_goes_back_whole_with_its_call(server):
    text, sealed = {"type": "reasoning.text", "index": 0}, {"type": "reasoning.encrypted", "index": 0, "data": "eA"}
    bits = [text | {"text": "I should "}, text | {"text": "add."}, text | {"signature": "c2ln"}, sealed]
    signed = {"extra_content": {"google": {"thought_signature": "eQ"}}}
    call = {"index": 0, "id": "c1", "function": {"name": "add", "arguments": "{}"}} | signed
    server.reply(server.streamed(*({"reasoning_details": [bit]} for bit in bits), {"tool_calls": [call]}))
    reply = generate(server, Request("", HELLO, functions=[ADD]))
    turns = [
        Message("assistant", "", calls=reply.calls, state=reply.state),
        Message("tool", "3", answers=reply.calls[0]),
    ]
    generate(server, Request("", [*HELLO, *turns], functions=[ADD]))
    sent = server.requests[1].body["messages"][2]
    assert sent["reasoning_details"] == [text | {"text": "I should add.", "signature": "c2ln"}, sealed]
    assert sent["tool_calls"][0].items() >= signed.items()
