"""Recall among documents: kept to some, sent to the one that is named, and crowded by none."""

import json
import shutil

import pytest
from typer.testing import CliRunner

from memoranda import Memory
from memoranda.assistant.frontends.cli.app import app
from memoranda.errors import InputError
from memoranda.memory.recall.named_documents import named_documents
from support.histories import NOW
from support.papers import make_paper

TITLE = "Feeding of Cuckoo Fledglings by Magpies: Who Pays?"
LIBRARY = [
    (1, "soler2014feeding", "Soler 2014", TITLE),
    (2, "he2025pasa", "He 2025", "PaSa: An LLM Agent for Comprehensive Academic Paper Search"),
    (3, "vandyke2019deep", "van Dyke 2019", "Deep Learning"),
    (4, "muller2020deep", "Müller 2020", "Deep Learning for Glaze Chemistry"),
    (5, "kiln", "kiln", "kiln"),
    (6, "fisher2001", "Fisher 2001", "Tides"),
    (7, "young2010", "Young 2010", "Dunes"),
]


@pytest.mark.parametrize(
    ("query", "named"),
    [
        ("what does Soler 2014 say about nests?", [1]),
        ("Soler et al. (2014) on nests", [1]),
        ("in Soler and Wu's 2014 paper", [1]),
        ("the 2014 study by Soler", [1]),
        ("compare van Dyke (2019) with muller 2020", [3, 4]),
        ("He et al. report what?", [2]),
        ("open soler2014feeding", [1]),
        ("summarise feeding of cuckoo fledglings by magpies", [1]),
        ("how is PaSa trained?", [2]),
        ("the LLM agent for comprehensive academic paper search", [2]),
        ("deep learning for glaze chemistry", [4]),
        ('what is in "Deep Learning"?', [3]),
        ("Compare Soler and van Dyke", [1, 3]),
        ("compare soler and muller", [1, 4]),
        ("What did Müller find?", [4]),
        ("Soler's sample size", [1]),
        ("Does Young agree with Fisher?", [7, 6]),
        ("Who used Fisher's exact test?", []),
        ("Young birds leave the nest when?", []),
        ("email Soler about the nests", []),
        ("what did Dr. Soler say?", []),
        ("He said what?", []),
        ("what is deep learning?", []),
        ("Soler 2019", []),
        ("Soler et al. 2019", []),
        ("what did Soler do in 2014?", []),
        ("was he 2025 champion?", []),
        ("¿qué pasa con el kiln?", []),
    ],
)
def test_how_a_document_is_named(query, named):
    assert [name.session for name in named_documents(query, LIBRARY, {"Fisher", "Young"}.__contains__)] == named


@pytest.fixture(scope="module")
def stocked(tmp_path_factory):
    folder = tmp_path_factory.mktemp("papers")
    references = "References\n" + "\n".join(
        f"[{n}] A. Bell. Nest survival in cold springs. Ibis, 200{n}." for n in range(1, 7)
    )
    pages = ["We watched magpies in Spain.", "Of the broods, 31 lasted through the cold weeks of spring.", references]
    (folder / "a.pdf").write_bytes(make_paper(TITLE, *pages, authors="Ana Soler and Bo Wu", year=2014))
    pages = ["Nest survival was 80% in 2019.", "Nest survival falls in cold springs."]
    (folder / "b.pdf").write_bytes(make_paper("Nest Survival of Coastal Terns", *pages, authors="Ida Berg", year=2021))
    rows = [f"{n},tern nest {n} survival in a cold spring was checked and recorded as usual by us" for n in range(250)]
    (folder / "nests.csv").write_text("\n".join(["id,nest survival", *rows]))
    with Memory(folder / "home") as memory:
        memory.import_file(folder / "a.pdf", tags=["cuckoos"])
        for name in ("b.pdf", "nests.csv"):
            memory.import_file(folder / name)
        memory.add("Nest survival is what my thesis is about.", session="chat")
        memory.add("I doubt the sample of Soler 2014.", session="other")
    return folder / "home"


@pytest.fixture
def library(stocked, home):
    with Memory(shutil.copytree(stocked, home)) as memory:
        yield memory


def test_within_keeps_to_a_key_or_tag(library):
    [entry] = library.library("Soler")
    for names in ([entry.key], ["cuckoos"], "cuckoos"):
        hits = library.recall("nest survival", within=names, relevant_only=True)
        assert {(hit.key, hit.label) for hit in hits if hit.role != "user"} == {(entry.key, "Soler 2014")}
        assert [hit.text for hit in hits if hit.role == "user"] == ["I doubt the sample of Soler 2014."]
    with pytest.raises(InputError, match="cuckoos"):
        library.recall("nest survival", within=["cukoos"])


@pytest.mark.parametrize("query", ["what was survival in 2019?", "what did we discuss yesterday?"])
def test_within_documents_a_time_is_a_part_of_the_subject(library, query):
    hits = library.recall(query, now=NOW, within=[library.library("Berg")[0].key])
    assert ({hit.label for hit in hits}, hits.reading) == ({"Berg 2021"}, None)


@pytest.mark.parametrize("name", ["Soler 2014", "Soler et al. (2014)", TITLE])
def test_a_question_goes_to_the_paper_that_it_names(library, name):
    hits = library.recall(f"In {name}, how many nests survived the cold spring?", relevant_only=True)
    assert (hits[0].label, hits[0].page, hits.reading) == ("Soler 2014", 2, None)


def test_what_was_said_about_a_named_paper_comes_too(library):
    assert "other" in [hit.session for hit in library.recall("what did I say about Soler 2014?", relevant_only=True)]


def test_a_reference_list_ranks_below_the_papers_own_text(library):
    assert [hit.page for hit in library.recall("nest survival in cold springs", within="cuckoos")][:1] == [2]


def test_one_table_does_not_fill_the_hits_unless_it_is_asked_for(library):
    [table] = library.library("nests")
    hits = library.recall("nest survival in a cold spring", 1500, relevant_only=True)
    assert {"Berg 2021", table.label, None} <= {hit.label for hit in hits}
    assert len(library.recall("nest survival", 100_000, within=[table.key], limit=20)) == 20


def test_the_command_takes_in(library):
    result = CliRunner().invoke(app, ["recall", "nest survival", "--in", "cuckoos", "--json"])
    assert {hit["label"] for hit in json.loads(result.stdout)} == {"Soler 2014", None}
