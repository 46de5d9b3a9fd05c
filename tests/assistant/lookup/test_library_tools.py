import re
import shutil

import pytest

from memoranda.errors import InputError
from support.pdf import make_pdf
from support.scripted import act, answer, call, text_of

LOAM, CLAY, ASH = "Loam drained in 41 hours.", "Clay drained in 123 hours.", "Ash glazes drained off the pots."


@pytest.fixture(autouse=True)
def library(memory, tmp_path):
    (tmp_path / "soil.pdf").write_bytes(
        make_pdf("Drainage of orchard soils", LOAM, CLAY, title="Drainage of orchard soils")
    )
    (tmp_path / "glazes.md").write_text(f"# Glazes\n\n## Ash\n\n{ASH}")
    for name, fields in (
        ("soil.pdf", {"key": "soil", "authors": ["Ana Soler"], "year": 2021}),
        ("glazes.md", {"key": "glazes", "tags": ["pots"]}),
    ):
        memory.documents.edit(memory.import_file(tmp_path / name, embed=False).documents[0], **fields)


def outputs(scripted, *calls, **options):
    return [step.output for step in scripted(act(*calls), answer("Ok")).ask("Go", **options).steps]


def test_the_library_is_listed(scripted):
    every, one, none = outputs(scripted, *(call("list_library", query=query) for query in ("", "soler 2021", "violin")))
    assert every.splitlines() == [
        "Documents 1 to 2 of 2. That is all.",
        "glazes: Glazes (tags: pots)",
        "soil: Drainage of orchard soils (Soler; 2021; 3 pages)",
    ]
    assert "glazes" not in one and "search_memory" in none


def test_a_document_is_read_by_pages_with_its_outline(scripted):
    asked = [{"pages": "2-3"}, {"pages": 3}, {"pages": "9"}, {"key": "soill"}, {"key": "glazes"}]
    both, last, past, unknown, note = outputs(
        scripted, *(call("read_document", **{"key": "soil"} | args) for args in asked)
    )
    assert both.endswith(f"Here: pages 2 to 3 of 3.\n\n(page 2)\n{LOAM}\n\n(page 3)\n{CLAY}")
    assert last.startswith("[1] soil") and LOAM not in last
    assert "has 3 pages" in past and "Did you mean soil" in unknown
    assert "Outline: Glazes (section 1); Ash (section 1)" in note


@pytest.mark.parametrize("word", ["w", "漢漢漢"])
def test_a_long_document_comes_whole_and_in_order_over_its_parts(memory, scripted, tmp_path, word):
    (tmp_path / "long.txt").write_text("\n".join(f"Line {number} {word * 9}." for number in range(120)))
    [key] = memory.import_file(tmp_path / "long.txt", embed=False).documents
    seen = []

    def read_on(request):
        seen.extend(re.findall(r"Line (\d+)", text := request.messages[-1].text))
        more = re.search(r"with part=(\d+)", text)
        return act(call("read_document", key=key, part=int(more[1]))) if more else answer("Ok")

    assert (
        len(
            scripted(act(call("read_document", key=key)), otherwise=read_on, context_tokens=7_000, max_steps=30)
            .ask("Go")
            .steps
        )
        > 1
    )
    assert seen == [str(number) for number in range(120)]


def test_a_search_keeps_within_documents_and_gives_pages(scripted):
    soil, pots = outputs(
        scripted, *(call("search_memory", query="drained", within=[name]) for name in ("soil", "pots"))
    )
    assert re.search(rf"Soler 2021, key soil, page 3\) {CLAY}", soil) and ASH not in soil
    assert ASH in pots and CLAY not in pots


def test_a_paper_is_one_source_however_it_was_met(memory, scripted, tmp_path):
    def cite(request):
        marker = re.search(rf'memory="(M\d+)"[^>]*>\n{CLAY}', text_of(request))[1]
        return answer(f"Loam is quick [1], clay slow [{marker}].", (1, LOAM), (marker, CLAY))

    assistant = scripted(act(call("read_document", key="soil"), call("read_file", path="soil.pdf")), cite)
    result = assistant.ask("How many hours has clay drained in?", attach=["soil.pdf"])
    assert [step.output[:3] for step in result.steps] == ["[1]", "[1]"]
    assert [(each.label, each.verified) for each in result.sources] == [
        ("Soler 2021, p. 2", True),
        ("Soler 2021, p. 3", True),
    ]
    assert {(each.key, each.url) for each in result.sources} == {("soil", str(tmp_path / "soil.pdf"))}
    stored = memory.turns(result.session)[-1].details["sources"]
    assert {(each["stored"], each["reference"]["year"]) for each in stored} == {
        (memory.documents.get("soil").session, 2021)
    }
    assert memory.sessions("source") == []

    memory.forget(session=result.session)
    assert len(memory.documents.read("soil").pages) == 3


def test_a_recalled_passage_stands_for_its_whole_paper(scripted):
    result = scripted(answer("Both [M1].", ("M1", LOAM), ("M1", CLAY))).ask("How long did clay take?", within=["soil"])
    assert [(each.page, each.verified) for each in result.sources] == [(2, True), (3, True)]


def test_a_copy_elsewhere_is_the_same_paper(scripted, site, tmp_path):
    shutil.copy(tmp_path / "soil.pdf", tmp_path / "copy.pdf")
    url = site.serve("/s.pdf", (tmp_path / "soil.pdf").read_bytes(), "application/pdf")
    calls = act(call("read_page", url=url), call("read_document", key="soil"))
    result = scripted(calls, answer("Quick [1].", (1, LOAM)), **site.settings).ask(f"Read {url}", attach=["copy.pdf"])
    assert [step.output[:3] for step in result.steps] == ["[1]", "[1]"]
    assert [each.label for each in result.sources] == ["Soler 2021, p. 2"]


def test_a_run_within_documents_reaches_nothing_else(memory, scripted):
    memory.add("My bath drained in two hours.", session="old")
    calls = [
        call("search_memory", query="drained"),
        call("list_library"),
        call("read_document", key="glazes"),
        call("search_memory", query="drained", within=["pots"]),
        call("search_web", query="drained"),
        call("list_memory"),
    ]
    assistant = scripted(act(*calls), answer("Ok"))
    result = assistant.ask("What drained, and in how many hours?", within=["soil"])
    assert [step.ok for step in result.steps] == [True] * 2 + [False] * 4
    assert {hit.session for hit in result.recalled} == {memory.documents.get("soil").session}
    text = text_of(assistant.model.requests[-1])
    assert "bath" not in text and ASH not in text and "read_page" not in text
    assert memory.turns(result.session)[0].details == {"within": ["soil"]}


@pytest.mark.parametrize("within", [[], ["soil", "violin"]])
def test_a_wrong_choice_is_refused_before_anything_is_stored(memory, scripted, forgetful, within):
    for assistant in scripted(), forgetful():
        with pytest.raises(InputError):
            assistant.ask("Go", within=within)
    assert memory.sessions() == []


def test_the_small_model_gets_no_more_tools(scripted):
    assistant = scripted(answer("Hello."), embedded=True)
    assistant.ask("Hello")
    assert "More tools" not in text_of(assistant.model.requests[0])
