"""How a local model's name becomes a file, against a hub on loopback."""

import hashlib
import json
import threading
from concurrent.futures import ThreadPoolExecutor
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace

import numpy as np
import pytest
from huggingface_hub import constants, file_download, hf_api
from safetensors.numpy import save

from memoranda.assistant.decision import object_of
from memoranda.assistant.models import load_model
from memoranda.assistant.models.embedded import installing
from memoranda.assistant.models.embedded.weights import ORIGINAL, READY_MADE, Weights
from memoranda.assistant.models.entailment.model import EntailmentModel
from memoranda.assistant.models.protocol import Message, Request
from memoranda.errors import ModelError, ModelUnreachableError
from memoranda.settings import load_settings

GGUF = b"GGUF" + bytes(range(256)) * 8000
LAYERS = {"self_attn.q_proj": (64, 64), "self_attn.k_proj": (32, 64), "self_attn.v_proj": (32, 64)}
LAYERS |= {"self_attn.o_proj": (64, 64), "input_layernorm": (64,), "post_attention_layernorm": (64,)}
LAYERS |= {"mlp.gate_proj": (80, 64), "mlp.up_proj": (80, 64), "mlp.down_proj": (64, 80)}
TEMPLATE = "{% for m in messages %}{{ m.role + m.content + eos_token }}{% endfor %}"


def tiny_llama():
    """Random weights in two files, with a SentencePiece vocabulary, as Llama 2's descendants have."""
    words = ["<unk>", "<s>", "</s>", *(f"<0x{byte:02X}>" for byte in range(256)), *"▁abc", "bc", "ab", "▁a"]
    shapes = {f"model.layers.0.{name}": shape for name, shape in LAYERS.items()} | {"model.norm": (64,)}
    shards = {"1.safetensors": shapes, "2.safetensors": dict.fromkeys(["model.embed_tokens", "lm_head"], (288, 64))}
    config = {"model_type": "llama", "hidden_size": 64, "intermediate_size": 80, "num_hidden_layers": 1}
    config |= {"num_attention_heads": 2, "num_key_value_heads": 1, "vocab_size": 288, "rms_norm_eps": 1e-5}
    config |= {"max_position_embeddings": 512, "bos_token_id": 1, "eos_token_id": 2}
    vocabulary = {"vocab": {word: n for n, word in enumerate(words)}, "merges": ["b c", "a b", "▁ a"]}
    texts = {
        "config.json": config,
        "tokenizer.json": {
            "model": vocabulary | {"byte_fallback": True},
            "added_tokens": [{"id": n, "content": word, "special": True} for n, word in enumerate(words[:3])],
        },
        "tokenizer_config.json": {"chat_template": TEMPLATE},
        "model.safetensors.index.json": {"weight_map": {name: file for file in shards for name in shards[file]}},
    }
    normal = np.random.default_rng(0).normal
    return {name: json.dumps(text).encode() for name, text in texts.items()} | {
        file: save({f"{name}.weight": normal(size=shape).astype("f2") for name, shape in held.items()})
        for file, held in shards.items()
    }


class Hub(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def do_GET(self):
        hub, path = self.server, self.path.partition("?")[0].strip("/")
        if path.startswith("api/models/"):
            name = path.removeprefix("api/models/")
            files = [{"rfilename": file.removeprefix(f"{name}/")} for file in hub.files if file.startswith(name)]
            data = json.dumps({"id": name, "siblings": files}).encode()
        else:
            owner, repository, _, _, file = path.split("/", 4)
            data = hub.files.get(name := f"{owner}/{repository}/{file}")
        if data is None:
            self.send_error(404)
            return
        start = int(self.headers.get("Range", "bytes=0-").removeprefix("bytes=").rstrip("-"))
        self.send_response(206 if start else 200)
        self.send_header("ETag", hashlib.sha256(data).hexdigest())
        self.send_header("X-Repo-Commit", "a" * 40)
        self.send_header("Content-Length", str(len(data) - start))
        self.end_headers()
        if self.command == "GET":
            hub.fetched.append((name, start))
            self.wfile.write(hub.on_the_way(data)[start:])

    do_HEAD = do_GET


@pytest.fixture(autouse=True)
def hub(monkeypatch, tmp_path):
    server = ThreadingHTTPServer(("127.0.0.1", 0), Hub)
    server.files, server.fetched, server.on_the_way = {}, [], lambda data: data
    threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
    url = f"http://127.0.0.1:{server.server_port}"
    monkeypatch.setattr(constants, "ENDPOINT", url)
    monkeypatch.setattr(hf_api.api, "endpoint", url)
    monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", url + "/{repo_id}/resolve/{revision}/{filename}")
    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path / "hub"))
    monkeypatch.setattr(constants, "DOWNLOAD_CHUNK_SIZE", 1000)
    monkeypatch.setattr(file_download, "time", SimpleNamespace(sleep=lambda _: None))
    monkeypatch.setattr(installing, "user_cache_path", lambda *_, **__: tmp_path / "cache")
    yield server
    server.shutdown()
    server.server_close()


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "mine").mkdir()
    for name, data in tiny_llama().items():
        (tmp_path / "mine" / name).write_bytes(data)
    return tmp_path / "mine"


def test_the_default_is_the_ready_made_file_fetched_once(hub):
    hub.files[READY_MADE] = GGUF
    assert "downloading 2 MB" in load_model("local", load_settings()).preparation()
    with ThreadPoolExecutor() as pool:
        [file] = set(pool.map(lambda _: Weights("").file(), range(3)))
    assert file.read_bytes() == GGUF
    assert hub.fetched == [(READY_MADE, 0)]
    hub.files.clear()
    assert (Weights("").work_ahead(), Weights("").file()) == (None, file)


def test_the_default_is_converted_where_the_hub_refuses_that(hub):
    hub.files = {f"{ORIGINAL}/{name}": data for name, data in tiny_llama().items()}
    assert "and converting it" in Weights("").work_ahead()
    file = Weights("").file()
    assert [each.name for each in file.parent.iterdir()] == ["model.gguf"]
    hub.files = {READY_MADE: GGUF}
    assert Weights("").file() == file


def test_a_repository_gives_the_best_file_for_its_size_in_all_its_parts(hub):
    parts = ["q4/m-Q4_K_M-00001-of-00002.gguf", "q4/m-Q4_K_M-00002-of-00002.gguf"]
    hub.files = {f"lab/m/{name}": GGUF for name in ["m-F16.gguf", "m-Q8_0.gguf", "mmproj-Q4_K_M.gguf", *parts]}
    first = Weights("lab/m").file()
    assert [f"q4/{file.name}" for file in [first, *set(first.parent.iterdir()) - {first}]] == parts
    assert Weights("lab/m/m-Q8_0.gguf").file().name == "m-Q8_0.gguf"
    assert Weights(str(first.parent)).file() == Weights(str(first)).file() == first


def test_an_interrupted_download_goes_on_where_it_stopped(hub):
    hub.files[READY_MADE], hub.on_the_way = GGUF, lambda data: data[:1_000_000]
    with pytest.raises(ModelUnreachableError, match="goes on where it stopped"):
        Weights("").file()
    hub.on_the_way = lambda data: data
    assert "downloading 1 MB" in Weights("").work_ahead()
    assert Weights("").file().read_bytes() == GGUF
    assert hub.fetched[-1] == (READY_MADE, 1_000_000)


def test_a_download_that_was_damaged_is_not_kept(hub):
    hub.files[READY_MADE], hub.on_the_way = GGUF, lambda data: data[::-1]
    with pytest.raises(ModelError, match="damaged on its way"):
        Weights("").file()
    hub.on_the_way = lambda data: data
    assert Weights("").file().read_bytes() == GGUF


def test_the_entailment_model_is_announced_and_resumed_and_another_kind_is_not_fetched(hub):
    labels = dict(enumerate(["entailment", "neutral", "contradiction"]))
    for name, config in ("right", {"share_att_key": True, "id2label": labels}), ("wrong", {"id2label": labels}):
        hub.files |= {f"lab/{name}/config.json": json.dumps(config).encode(), f"lab/{name}/model.safetensors": GGUF}
    with pytest.raises(ModelError, match="no DeBERTa-v3"):
        EntailmentModel("lab/wrong").prepare()
    assert "downloading 2 MB" in EntailmentModel("lab/right").preparation()
    hub.on_the_way = lambda data: data[:1_000_000]
    with pytest.raises(ModelUnreachableError):
        EntailmentModel("lab/right").prepare()
    assert "downloading 1 MB" in EntailmentModel("lab/right").preparation()
    assert "lab/wrong/model.safetensors" not in dict(hub.fetched)


def test_too_little_memory_or_disk_is_said_before_the_download(hub, monkeypatch):
    hub.files[READY_MADE] = GGUF
    memory = SimpleNamespace(total=8e9, available=1e9)
    monkeypatch.setattr(installing.psutil, "virtual_memory", lambda: memory)
    assert "only 1.0 GB is free" in Weights("").work_ahead()
    monkeypatch.setattr(installing.shutil, "disk_usage", lambda _: SimpleNamespace(free=1e6))
    with pytest.raises(ModelError, match="needs 2 MB of disk space"):
        Weights("").file()
    memory.total = 1e9
    with pytest.raises(ModelError, match=r"needs 1\.5 GB of memory"):
        Weights("").file()
    assert not hub.fetched


def test_a_folder_is_converted_once_and_runs(folder):
    model = load_model(f"local:{folder}", load_settings())
    assert "converting it" in model.preparation()
    try:
        reply = model.generate(Request("a", [Message("user", "abc")], schema=object_of({"a": {"enum": ["b"]}})))
        assert (json.loads(reply.text), reply.cut) == ({"a": "b"}, False)
        assert reply.input_tokens and reply.output_tokens
        split = model._engine()._post("/tokenize", {"content": "abc", "with_pieces": True})["tokens"]
    finally:
        model._engine().close()
    assert [token["piece"] for token in split] == [" a", "bc"]  # in the order of its merges
    assert Weights(str(folder)).work_ahead() is None
    (folder / "config.json").write_text((folder / "config.json").read_text())
    assert Weights(str(folder)).work_ahead()


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("config.json", "{", "config.json .* is damaged"),
        ("config.json", '{"model_type": "gpt2"}', "Name a GGUF file"),
        ("config.json", '{"model_type": "llama"}', "lacks 'num_attention_heads'"),
        ("2.safetensors", "half a download", "files .* are damaged"),
    ],
)
def test_an_unusable_folder_is_explained_and_leaves_no_copy(folder, tmp_path, name, text, cause):
    (folder / name).write_text(text)
    with pytest.raises(ModelError, match=cause):
        Weights(str(folder)).file()
    assert not list(tmp_path.rglob("*.gguf"))


@pytest.mark.parametrize("name", ["model.gguf", "/no/such/x", "lab/m/none.gguf", "lab/none"])
def test_a_wrong_name_is_explained(name):
    with pytest.raises(ModelError, match=r"Check the (path|name)"):
        Weights(name).file()
