"""Which embedder a project uses, how a model's own files are read, and what happens when the model changes."""

import json
import random
import shutil

import numpy as np
import onnx
import pytest
from onnx import TensorProto, helper, numpy_helper
from safetensors.numpy import save_file

from memoranda import Memory
from memoranda.errors import ModelError
from memoranda.memory.vectors import space
from memoranda.memory.vectors.embedder import DEFAULT_EMBEDDER, FORMER_DEFAULT
from memoranda.memory.vectors.loading import load_embedder
from memoranda.memory.vectors.local import files, pieces
from memoranda.memory.vectors.local.model import LocalEmbedder
from memoranda.memory.vectors.local.profile import read_profile
from memoranda.providers.hub import model_file
from memoranda.settings import load_settings
from support.histories import filler, write_filler, write_history
from support.servers import OpenAIServer, Response

GRANITE, MINILM = DEFAULT_EMBEDDER.removeprefix("local:"), FORMER_DEFAULT.removeprefix("local:")
PROBES = "We moved the soil probes down to 60 cm."
OTHERS = [
    "The kiln peaked at 1287 degrees.",
    "The grant closes on 19 June.",
    "我们周五去图书馆。",
    "thanks, that helps",
]
CLS, SEP, QUERY, COLON, SOIL = 101, 102, 23032, 1024, 5800  # in MiniLM's vocabulary


@pytest.fixture
def unset(monkeypatch):
    monkeypatch.delenv("MEMORANDA_EMBEDDER", raising=False)


def write_json(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(json.dumps(content))


def table_model(folder, width=32, seed=0):
    """A model that gives each word piece a fixed vector. Returns those."""
    (folder / "onnx").mkdir(parents=True, exist_ok=True)
    shutil.copyfile(model_file(MINILM, "tokenizer.json"), folder / "tokenizer.json")
    table = np.random.default_rng(seed).normal(size=(30522, width)).astype("f4")
    graph = helper.make_graph(
        [helper.make_node("Gather", ["table", "input_ids"], ["states"])],
        "table",
        [helper.make_tensor_value_info("input_ids", TensorProto.INT64, ["texts", "tokens"])],
        [helper.make_tensor_value_info("states", TensorProto.FLOAT, None)],
        [numpy_helper.from_array(table, "table")],
    )
    model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)], ir_version=9)
    onnx.save(model, folder / "onnx/model.onnx")
    return table


def unit(vector):
    return vector / np.linalg.norm(vector)


@pytest.mark.parametrize(
    ("pooling", "pooled"),
    [
        ({"pooling_mode_mean_tokens": True}, [CLS, QUERY, COLON, SOIL, SEP]),
        ({"pooling_mode": "mean", "include_prompt": False}, [SOIL, SEP]),
        ({"pooling_mode_cls_token": True, "pooling_mode_mean_tokens": False}, [CLS]),
        ({"pooling_mode_lasttoken": True}, [SEP]),
    ],
)
def test_pooling_and_prefixes_come_from_the_models_files(tmp_path, pooling, pooled):
    table = table_model(tmp_path)
    prompts = {"prompts": {"query": "query: ", "document": ""}}
    write_json(tmp_path, {"1_Pooling/config.json": pooling, "config_sentence_transformers.json": prompts})
    embedder = LocalEmbedder(str(tmp_path))
    assert np.allclose(embedder.embed(["soil"], query=True)[0], unit(table[pooled].sum(axis=0)), atol=1e-5)
    if len(pooled) > 1:
        assert np.allclose(embedder.embed(["soil"])[0], unit(table[[CLS, SOIL, SEP]].sum(axis=0)), atol=1e-5)


def test_text_past_the_models_window_is_read_in_several(tmp_path):
    table = table_model(tmp_path)
    write_json(tmp_path, {"sentence_bert_config.json": {"max_seq_length": 4}})
    expected = unit(2 * table[CLS] + 2 * table[SEP] + 3 * table[SOIL])
    assert np.allclose(LocalEmbedder(str(tmp_path)).embed(["soil soil soil"])[0], expected, atol=1e-5)


@pytest.mark.parametrize(
    ("content", "named"),
    [
        ({"modules.json": [{"type": "sentence_transformers.models.Dense", "path": "2_Dense"}]}, "Dense module"),
        ({"1_Pooling/config.json": {"pooling_mode_max_tokens": True}}, "max_tokens"),
        ({"modules.json": {"not": "a list"}}, "damaged"),
        ({"sentence_bert_config.json": {"max_seq_length": "long"}}, "damaged"),
    ],
)
def test_a_model_that_would_give_wrong_vectors_is_refused(tmp_path, content, named):
    table_model(tmp_path)
    write_json(tmp_path, content)
    with pytest.raises(ModelError, match=named):
        LocalEmbedder(str(tmp_path))


def plain_modernbert(weights, ids):
    """The architecture as published, in floating point: two heads of 32, and a local reach of 2."""

    def norm(rows, name):
        return (rows - rows.mean(-1, keepdims=True)) / np.sqrt(rows.var(-1, keepdims=True) + 1e-5) * weights[name]

    state, places = norm(weights["embeddings.tok_embeddings"][ids], "embeddings.norm"), np.arange(len(ids))
    for layer, (theta, reach) in enumerate([(150_000, len(ids)), (10_000, 2)]):
        name, angles = f"layers.{layer}", np.tile(np.outer(places, theta ** -(np.arange(16) / 16)), 2)
        normed = norm(state, f"{name}.attn_norm") if layer else state
        *turning, values = (normed @ weights[f"{name}.attn.Wqkv"].T).reshape(-1, 3, 2, 32).transpose(1, 2, 0, 3)
        queries, keys = (x * np.cos(angles) + np.dstack([-x[..., 16:], x[..., :16]]) * np.sin(angles) for x in turning)
        heed = np.exp(queries @ keys.transpose(0, 2, 1) / 32**0.5) * (abs(places - places[:, None]) <= reach)
        state = state + np.hstack(heed / heed.sum(-1, keepdims=True) @ values) @ weights[f"{name}.attn.Wo"].T
        gate, passing = np.hsplit(norm(state, f"{name}.mlp_norm") @ weights[f"{name}.mlp.Wi"].T, 2)
        state = state + (gate / (1 + np.exp(-gate)) * passing) @ weights[f"{name}.mlp.Wo"].T
    return norm(state, "final_norm")


@pytest.mark.parametrize("pooling", ["cls", "mean"])
def test_the_8_bit_graph_computes_modernbert_whatever_shares_the_batch(tmp_path, monkeypatch, pooling):
    monkeypatch.setattr(files, "user_cache_path", lambda *_, **__: tmp_path / "cache")
    chance, folder = np.random.default_rng(0), tmp_path / "model"
    shapes = {"attn.Wqkv": (192, 64), "attn.Wo": (64, 64), "mlp.Wi": (192, 64), "mlp.Wo": (64, 96)}
    weights = {f"layers.{n}.{name}": chance.normal(0, 0.14, size) for n in (0, 1) for name, size in shapes.items()}
    norms = ["embeddings.norm", "final_norm", "layers.1.attn_norm", "layers.0.mlp_norm", "layers.1.mlp_norm"]
    weights |= {name: chance.uniform(0.5, 1.5, 64) for name in norms}
    weights["embeddings.tok_embeddings"] = chance.normal(size=(30522, 64))
    config = {"model_type": "modernbert", "hidden_activation": "silu", "hidden_size": 64, "num_attention_heads": 2}
    config |= {"num_hidden_layers": 2, "global_attn_every_n_layers": 2, "local_attention": 4, "norm_eps": 1e-5}
    config |= {"global_rope_theta": 150_000, "local_rope_theta": 10_000}
    write_json(folder, {"config.json": config, "1_Pooling/config.json": {"pooling_mode": pooling}})
    save_file({f"{name}.weight": value.astype("f4") for name, value in weights.items()}, folder / "model.safetensors")
    shutil.copyfile(model_file(MINILM, "tokenizer.json"), folder / "tokenizer.json")

    embedder, texts = LocalEmbedder(str(folder)), [PROBES, "We moved the probes to 60 cm."]
    splitter = pieces.general_splitter(folder / "tokenizer.json")
    for text, vector in zip(texts, embedder.embed(texts), strict=True):
        states = plain_modernbert(weights, [CLS, *splitter.split(text), SEP])
        assert vector @ unit(states[0] if pooling == "cls" else states.sum(axis=0)) > 0.998
        assert np.allclose(vector, embedder.embed([text])[0], atol=1e-3)


def test_a_new_project_finds_a_note_from_another_language(home, unset):
    with Memory(home) as memory:
        for text in [PROBES, *OTHERS]:
            memory.add(text)
        for question in [
            "土壤探头埋在多深的地方？",
            "Wie tief liegen die Bodensonden?",
            "На какой глубине soil probes?",
        ]:
            assert [hit.text for hit in memory.recall(question, relevant_only=True)] == [PROBES]
        assert memory.recall("Who composed the opera Carmen?", relevant_only=True) == []
        assert (memory.vector_store.space.name, memory.vector_store.advice()) == (DEFAULT_EMBEDDER, None)


def test_a_project_of_the_former_default_moves_on_by_itself_and_stays_searchable(home, unset, tmp_path):
    with Memory(home, embedder=FORMER_DEFAULT) as memory:
        memory.add(PROBES)
        memory.import_file(write_filler(tmp_path / "chat.jsonl", range(40)))
        memory.recall("probes")
        assert memory.vector_store.space.name == FORMER_DEFAULT  # it was asked for
    with Memory(home) as memory:
        hits = memory.recall("how deep are the ground sensors?")
        assert (hits[0].text, memory.vector_store.space.name) == (PROBES, FORMER_DEFAULT)
        assert "a batch at a time" in hits.warnings[0]
        hits = memory.recall("土壤探头埋在多深的地方？")
        assert (hits[0].text, hits.warnings, memory.vector_store.space.name) == (PROBES, [], DEFAULT_EMBEDDER)


@pytest.mark.parametrize("name", [GRANITE, MINILM])
def test_any_text_embeds(name):
    chance = random.Random(0)
    ranges = [(0, 0x100), (0x100, 0x3000), (0xD700, 0xE100), (0xFF00, 0x10100), (0, 0x110000)]
    texts = ["".join(chr(chance.randrange(*chance.choice(ranges))) for _ in range(8)) for _ in range(60)]
    texts += [
        "".join(map(chr, range(0x100))),
        "".join(map(chr, range(0x40000, 0x110000, 0x40000))),
        "",
        "\f",
        "<|end|>",
    ]
    vectors = load_embedder(f"local:{name}", load_settings()).embed(texts)
    assert np.allclose(np.linalg.norm(vectors, axis=1), 1, atol=1e-3)


def test_a_passage_that_makes_the_embedder_panic_holds_up_no_other(memory, tmp_path, monkeypatch):
    class Panic(BaseException):
        pass

    real = LocalEmbedder.embed

    def fragile(self, texts, **options):
        if any("poison" in text for text in texts):
            raise Panic
        return real(self, texts, **options)

    with monkeypatch.context() as patched:
        patched.setattr(LocalEmbedder, "embed", fragile)
        lines = [{"text": text} for text in ["A poison pill.", *OTHERS, PROBES]]
        memory.import_file(write_history(tmp_path / "chat.jsonl", lines))
        assert (len(memory.vectors()), memory.vector_store.backlog()) == (5, 0)
        assert memory.recall("poison")[0].text == "A poison pill."
    memory.catch_up()
    assert len(memory.vectors()) == 6


def test_a_project_keeps_its_embedder_until_an_upgrade_is_complete(home, unset, monkeypatch):
    with Memory(home, embedder=FORMER_DEFAULT) as memory:
        for text in [PROBES, *OTHERS]:
            memory.add(text)
    monkeypatch.setattr("memoranda.memory.vectors.vector_store._EMBED_BATCH", 2)

    def interrupt(done, total):
        if done:
            raise KeyboardInterrupt

    with Memory(home) as running, Memory(home) as memory:
        assert "`memoranda index`" in running.vector_store.advice()
        with pytest.raises(KeyboardInterrupt):
            memory.catch_up(interrupt, upgrade=True)
        with Memory(home) as meanwhile:
            assert meanwhile.vector_store.space.name == FORMER_DEFAULT
        memory.catch_up(upgrade=True)
        running.add("The auger is in the shed.")
        assert running.recall("土壤探头埋在多深的地方？", relevant_only=True)[0].text == PROBES
        assert (running.check(), running.vector_store.advice()) == ([], None)
        with memory.record.read() as tx:
            assert tx.vectors.space(FORMER_DEFAULT) is None


@pytest.mark.parametrize("width", [32, 64])
def test_a_few_vectors_are_made_again_when_the_model_changes(home, tmp_path, width):
    table_model(tmp_path / "model")
    with Memory(home, embedder=f"local:{tmp_path / 'model'}") as memory:
        memory.add(PROBES)
    table_model(tmp_path / "model", width, seed=1)
    with Memory(home, embedder=f"local:{tmp_path / 'model'}") as memory:
        hits = memory.recall(PROBES)
        assert "not the one that made the stored vectors" in hits.warnings[0]
        assert hits[0].why["meaning"] > 0
        assert memory.recall(PROBES).warnings == memory.check() == []


def test_many_vectors_outlast_a_wrong_model_until_the_index_is_mended(home, tmp_path, monkeypatch):
    monkeypatch.setattr(space, "_FEW", 5)
    folder = tmp_path / "model"

    def warnings(seed, mend=False):
        table_model(folder, seed=seed)
        with Memory(home, embedder=f"local:{folder}") as memory:
            memory.import_file(write_filler(tmp_path / "filler.jsonl", range(10)))
            memory.add(PROBES)
            if mend:
                memory.catch_up()
            hits = memory.recall(filler(3))
            assert hits[0].text == filler(3)
            return " ".join(hits.warnings + memory.check())

    assert warnings(0) == ""
    assert "keywords only" in warnings(1)
    assert warnings(0) == ""
    assert warnings(1, mend=True) == ""


def test_an_openai_embedder_serves_and_is_measured_once(home, tmp_path):
    with OpenAIServer() as server:
        settings = server.settings | {"embedder": "openai:small"}
        with Memory(home, **settings) as memory:
            memory.import_file(write_filler(tmp_path / "filler.jsonl", range(40)))
            memory.add(PROBES)
        assert max(len(request.body["input"]) for request in server.requests) == 32
        server.requests.clear()
        with Memory(home, **server.settings | {"embedder": "openai:small"}) as memory:
            hits = memory.recall("soil probes moved down", relevant_only=True)
            assert (hits[0].text, hits.warnings) == (PROBES, [])
            assert [len(request.body["input"]) for request in server.requests] == [1, 1]  # a stored text, the query
            assert {request.body["model"] for request in server.requests} == {"small"}

            for rows in [[], [{"index": 0, "embedding": [0.0] * 256}]]:
                server.embedding_replies.append(Response({"data": rows}))
                hits = memory.recall("soil probes")
                assert (hits[0].text, "keywords only" in hits.warnings[0]) == (PROBES, True)


def test_the_quick_splitter_gives_the_tokenizers_own_pieces():
    quick = pieces.quick_splitter(files.graph_file(GRANITE, read_profile(GRANITE)).parent)
    general = pieces.general_splitter(model_file(GRANITE, "tokenizer.json"))
    assert (quick.opening, quick.closing) == (general.opening, general.closing)
    for text in [
        PROBES,
        *OTHERS,
        "किताब মেজ แมว مكتبة Ёлка 🎻",
        "def f(x):\n\t\treturn x**2  # it's 10⁶\r\n\n",
        " " * 300,
    ]:
        assert quick.split(text) == general.split(text)
    assert quick.closing[0] not in quick.split("<|return|>")  # text stays text
