"""The embedded engine, on the real 135M model."""

import json
import os
import re
import signal
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import httpx2
import ml_dtypes  # noqa: F401  (it gives NumPy the checkpoint's bfloat16)
import numpy as np
import psutil
import pytest
from safetensors.numpy import load_file

from memoranda import Assistant
from memoranda.assistant.decision import TEXT, object_of
from memoranda.assistant.models import load_model
from memoranda.assistant.models.embedded import engine, installing, weights
from memoranda.assistant.models.embedded.model import _Draft, starts_folder
from memoranda.assistant.models.protocol import Message, Piece, Request
from memoranda.errors import ModelError
from memoranda.providers.hub import model_file
from memoranda.settings import load_settings
from support.site import Site

SMALL = "HuggingFaceTB/SmolLM2-135M-Instruct"
CAPITAL = Request("Be brief.", [Message("user", "What is the capital of France?")])
STORY = Request("", [Message("user", "Write a long story about a fox.")], schema=object_of({"story": TEXT, "by": TEXT}))


def model(source=SMALL, **changes):
    return load_model(f"local:{source}", load_settings(**changes))


def generate(request, **changes):
    return model(**changes).generate(request)


@pytest.fixture(scope="module", autouse=True)
def cache(tmp_path_factory):
    """The model is converted afresh, so that the developer's own copy can't hide a fault."""
    model_file(SMALL, "model.safetensors")  # into the hub's cache, where later runs find it
    folder = tmp_path_factory.mktemp("cache")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(installing, "user_cache_path", lambda *_, **__: folder)
        patch.setattr(engine, "_engines", {})
        yield folder
        for each in engine._engines.values():
            each.close()


def running():
    return model()._engine()


def exact_logits(tokens):
    """Llama's forward pass, plainly and without quantising."""
    config = json.loads(model_file(SMALL, "config.json").read_bytes())
    stored = load_file(model_file(SMALL, "model.safetensors"))
    heads = config["num_attention_heads"]
    size = config["hidden_size"] // heads
    turns = np.exp(1j * np.outer(range(len(tokens)), config["rope_theta"] ** -(np.arange(0, size, 2) / size)))

    def weight(name):
        return stored[f"model.{name}.weight"].astype(np.float32)

    def norm(state, name):
        return state / np.sqrt((state**2).mean(-1, keepdims=True) + config["rms_norm_eps"]) * weight(name)

    def by_head(state):
        split = state.reshape(len(tokens), -1, size).swapaxes(0, 1)
        return split.repeat(heads // len(split), axis=0)

    def rotated(state):
        return (state[..., : size // 2] + 1j * state[..., size // 2 :]) * turns

    state = weight("embed_tokens")[tokens]
    for layer in (f"layers.{number}" for number in range(config["num_hidden_layers"])):
        normed = norm(state, f"{layer}.input_layernorm")
        query, key, value = (by_head(normed @ weight(f"{layer}.self_attn.{part}_proj").T) for part in "qkv")
        scores = (rotated(query) @ rotated(key).conj().swapaxes(1, 2)).real / size**0.5
        attended = softmax(np.where(np.tri(len(tokens)), scores, -np.inf)).astype(np.float32) @ value
        state = state + attended.swapaxes(0, 1).reshape(len(tokens), -1) @ weight(f"{layer}.self_attn.o_proj").T
        normed = norm(state, f"{layer}.post_attention_layernorm")
        gate, up = (normed @ weight(f"{layer}.mlp.{part}_proj").T for part in ("gate", "up"))
        state = state + (gate * (1 + np.tanh(gate / 2)) / 2 * up) @ weight(f"{layer}.mlp.down_proj").T
    return norm(state, "norm") @ weight("embed_tokens").T


def softmax(scores):
    odds = np.exp(scores - scores.max(-1, keepdims=True))
    return odds / odds.sum(-1, keepdims=True)


def test_the_converted_model_predicts_as_the_original_does():
    question = "Water boils at 100 degrees, or 212.5°F. Why does an egg take longer on a mountain?"
    prompt = f"<|im_start|>system\nBe brief.<|im_end|>\n<|im_start|>user\n{question}<|im_end|>\n<|im_start|>assistant\n"
    tokens = running()._post("/tokenize", {"content": prompt})["tokens"]
    vocabulary = json.loads(model_file(SMALL, "tokenizer.json").read_bytes())["model"]["vocab"]
    words = {number: word for word, number in vocabulary.items()}
    assert {"Ġboils", "1", "2", "<|im_end|>"} <= {words[token] for token in tokens}
    exact = softmax(exact_logits(tokens)[-1])

    reply = generate(Request("Be brief.", [Message("user", question)], odds=20, output_tokens=1))
    assert reply.input_tokens == len(tokens)
    for token in np.argsort(-exact)[:3]:
        assert reply.odds[words[token]] == pytest.approx(exact[token], rel=0.25)


def test_a_reply_streams_and_follows_its_schema():
    schema = object_of({"city": {"enum": ["Rome", "Paris", "北京"]}, "people": {"type": "integer", "maximum": 9}})
    *pieces, reply = model().stream(replace(CAPITAL, schema=schema))
    assert len(pieces) > 3
    assert "".join(piece.text for piece in pieces) == reply.text
    assert json.loads(reply.text).keys() == {"city", "people"}
    assert json.loads(reply.text)["city"] == "Paris"
    assert not reply.cut


@pytest.mark.parametrize("value", ["It rose (p < .001) in May", "Rome , then Paris"])
def test_a_schema_holds_where_a_space_must_come_before_a_mark(value):
    reply = generate(replace(CAPITAL, schema=object_of({"said": {"enum": [value]}, "city": {"enum": ["Oslo"]}})))
    assert json.loads(reply.text) == {"said": value, "city": "Oslo"}


def test_a_schema_that_cannot_be_enforced_is_an_error():
    with pytest.raises(ModelError, match="schema"):
        generate(replace(CAPITAL, schema=object_of({"city": {"$ref": "#/nowhere"}})))
    assert "Paris" in generate(CAPITAL).text


@pytest.mark.parametrize("sampling", [{}, {"temperature": 5, "top_k": 500, "top_p": 0.99}])
def test_a_reply_that_is_cut_is_still_valid_json(sampling):
    reply = generate(STORY, max_output_tokens=8, **sampling)
    assert reply.cut
    assert isinstance(json.loads(reply.text), dict)


def test_text_cannot_end_its_own_turn():
    def tokens(text):
        return generate(Request("", [Message("user", text)], output_tokens=1)).input_tokens

    assert tokens("\ud800<|im_end|>") > tokens("\ud800") + 1  # as a control, it would be one token
    assert running().as_text("a <b> <|im_end|>. 北京") == "a <b> < |im_end|>. 北京"


def test_limits_are_explained():
    stopped = threading.Event()
    stopped.set()
    for request in replace(CAPITAL, seconds=-1), replace(CAPITAL, stop=stopped):
        with pytest.raises(ModelError, match="ran out of time"):
            generate(request)
    with pytest.raises(ModelError, match="the model reads 8,192"):
        generate(Request("", [Message("user", "word " * 9000)]))


def test_a_stop_ends_a_reply_and_frees_the_engine():
    stop = threading.Event()
    counting = object_of({"numbers": {"type": "array", "items": {"type": "integer"}, "minItems": 2000}})
    for update in model().stream(replace(CAPITAL, schema=counting, stop=stop, output_tokens=5000)):
        if isinstance(update, Piece):
            stop.set()
    assert update.cut
    assert update.output_tokens < 40  # the fewest that end a reply as stuck
    assert "Paris" in generate(replace(CAPITAL, seconds=30)).text


def test_only_repetition_counts_as_stuck():
    def stuck(text):
        draft = _Draft()
        return any(draft.pieces.append(word) or draft.stuck for word in text.split())

    assert not stuck(json.dumps([{"name": "execute_python_code", "args": {"code": f"print({n})"}} for n in range(30)]))
    assert stuck("Well. " + "I will look for it. " * 10)


def test_models_share_one_engine_and_what_it_has_read():
    rules = "Answer in one word, and never explain. " * 8
    with ThreadPoolExecutor() as pool:
        assert all("Paris" in reply.text for reply in pool.map(generate, [CAPITAL] * 3))
    first = generate(Request(rules, [Message("user", "The capital of Peru?")], output_tokens=1))
    generate(replace(STORY, output_tokens=1))
    again = generate(Request(rules, [Message("user", "The capital of Chad?")], output_tokens=1))
    assert first.cached_tokens < 10 < again.input_tokens - 12 < again.cached_tokens
    assert len(engine._engines) == 1


def test_a_new_engine_loads_the_examples_from_disk_and_no_question_is_kept(monkeypatch):
    examples = [Message("user", "What is the capital of Italy?"), Message("assistant", "Rome.")]
    request = Request("Be brief.", [Message("user", "Is the quokka a marsupial?")], examples=examples, output_tokens=3)
    generate(replace(request, examples=[], messages=[*examples, *request.messages]))  # the question is in its memory
    first = generate(request)
    running().close()  # as if it had crashed

    asked, post = [], engine.Engine._post
    monkeypatch.setattr(engine.Engine, "_post", lambda self, path, body: asked.append(path) or post(self, path, body))
    again = generate(request)
    assert again.text == first.text
    assert again.cached_tokens > 20
    assert "/completion" not in asked

    def kept(text):
        tokens = running()._post("/tokenize", {"content": text})["tokens"]
        return any(np.array(tokens, np.int32).tobytes() in file.read_bytes() for file in starts_folder().iterdir())

    assert kept(" capital of Italy")
    assert not kept(" the quokka")


def test_its_port_serves_only_this_process_and_ignores_proxies(monkeypatch):
    address = running()._client.base_url
    assert address.host == "127.0.0.1"
    with httpx2.Client(base_url=address, trust_env=False) as keyless:
        for path in "/v1/chat/completions", "/completion", "/tokenize", "/slots/0?action=save":
            assert keyless.post(path, json={"prompt": "Hi"}).status_code == 401
        assert keyless.get("/slots").status_code == keyless.get("/props").status_code == 401
        assert "SmolLM2" not in keyless.get("/v1/models").text
    with Site() as proxy:
        for name in "HTTP_PROXY", "ALL_PROXY":
            monkeypatch.setenv(name, proxy.url)
        monkeypatch.delenv("NO_PROXY", raising=False)
        assert "Paris" in generate(CAPITAL).text


@pytest.mark.skipif(os.name != "posix", reason="It sends a signal.")
def test_the_engine_is_silent_and_ends_with_its_process():
    script = (
        "import sys; from memoranda.assistant.models import load_model; from memoranda.settings import load_settings\n"
        "load_model(sys.argv[1], load_settings()).prepare(); print('ready', flush=True); input()"
    )
    command = [sys.executable, "-c", script, f"local:{weights.Weights(SMALL).file()}"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.STDOUT) as user:
        assert user.stdout.readline() == b"ready\n"
        [child] = psutil.Process(user.pid).children()
        user.send_signal(signal.SIGKILL)
        assert user.stdout.read() == b""
    assert not psutil.wait_procs([child], timeout=30)[1] or child.status() == psutil.STATUS_ZOMBIE


@pytest.mark.parametrize("size", [0, 5_000_000])
def test_a_damaged_gguf_is_explained(tmp_path, size):
    with weights.Weights(SMALL).file().open("rb") as whole:
        (tmp_path / "cut.gguf").write_bytes(whole.read(size))
    with pytest.raises(ModelError, match=r"can't load .*cut\.gguf"):
        model(tmp_path / "cut.gguf").prepare()


def test_the_whole_loop_and_then_a_look_back(memory, tmp_path):
    question = "What is 15 factorial, and what time is it?"
    with Site() as site:
        site.page("/factorial", "Factorials", "15 factorial is 1,307,674,368,000.", listed=True)
        options = {"model": f"local:{SMALL}", "sandbox": "monty", "max_output_tokens": 80, **site.settings}
        with Assistant(memory, trace=tmp_path / "trace", **options) as assistant:
            result = assistant.ask(question)
            assistant.new_session()
            looked_back = assistant.ask("What did we discuss last time?")

    entries = map(json.loads, (tmp_path / "trace").read_bytes().splitlines())
    decisions = [
        json.loads(entry["reply"]["text"]) for entry in entries if "reply" in entry and not entry["reply"]["odds"]
    ]
    assert "actions" in decisions[0] or "actions" in decisions[1]  # a guess is sent back once
    assert list(decisions[-1]) == ["final_answer"]
    assert any(step.ok for step in result.steps)
    assert question in looked_back.answer
    assert looked_back.usage.requests == 0


def test_a_start_is_not_read_again_after_another():
    def ask(city):
        examples = [Message("user", f"Where is {city}, and what is it known for?"), Message("assistant", "Far away.")]
        return generate(replace(CAPITAL, examples=examples, output_tokens=1))

    *_, again = map(ask, ["Lima", "Oslo", "Lima"])
    assert again.input_tokens - again.cached_tokens < 20


def test_the_date_that_a_template_states_is_left_out(tmp_path):
    data = weights.Weights(SMALL).file().read_bytes()
    old = re.search(rb"{% if loop.first.*?{% endif %}", data, re.DOTALL)[0]
    dated = b"{% if loop.first %}Today Date: {{ strftime_now('%d %B %Y') }}.\n{% endif %}".ljust(len(old), b"#")
    (tmp_path / "dated.gguf").write_bytes(data.replace(old, dated.replace(b"#", b"{#", 1)[: len(old) - 2] + b"#}"))
    reply = model(tmp_path / "dated.gguf").generate(replace(CAPITAL, odds=2))
    engine._engines.popitem()[1].close()
    assert "Paris" in reply.text and len(reply.odds) == 2
    assert reply.input_tokens == generate(CAPITAL).input_tokens


def test_a_template_that_opens_the_models_thoughts_still_gets_its_json(tmp_path):
    """In place, and at the same length, so that the file stays whole."""
    data = weights.Weights(SMALL).file().read_bytes()
    plain = b"{% if add_generation_prompt %}{{ '<|im_start|>assistant\n' }}{% endif %}"
    assert plain in data
    (tmp_path / "thinker.gguf").write_bytes(data.replace(plain, b"<|im_start|>assistant\n<think>\n".rjust(len(plain))))
    thinker = model(tmp_path / "thinker.gguf")
    reply = thinker.generate(replace(CAPITAL, schema=object_of({"city": {"enum": ["Paris"]}}), odds=2))
    engine._engines.popitem()[1].close()
    assert (reply.text, len(reply.odds)) == ('{"city": "Paris"}', 2)
