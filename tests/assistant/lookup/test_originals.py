import base64
import json

import pytest

from memoranda import Assistant
from memoranda.assistant.models.protocol import Profile
from memoranda.assistant.research.stored import stored_report
from memoranda.errors import ModelError
from memoranda.tools.sandbox import bubblewrap
from support.pdf import make_pdf
from support.scripted import act, answer, call, text_of
from support.servers import GeminiServer, OllamaServer, OpenAIServer

CAPTION = "Figure 1. Height of the plants."
LOOK = act(call("view_page", key="alder", page=2))
READING = answer("They reach 42 cm [1].", (1, "page 2: the last bar is at 42"))


@pytest.fixture(autouse=True)
def papers(memory, tmp_path):
    for name in ("alder", "birch"):
        (path := tmp_path / f"{name}-2019.pdf").write_bytes(make_pdf(f"Notes from {name} farm.", CAPTION, "The end."))
        [key] = memory.import_file(path, embed=False).documents
        memory.documents.edit(key, key=name, authors=[f"Ann {name.title()}"], year=2019)


def pictures(request):
    return [media for message in request.messages for media in message.images]


@pytest.mark.parametrize("native", [False, True])
@pytest.mark.parametrize("make_server", [GeminiServer, OpenAIServer, OllamaServer])
def test_each_providers_client_sends_the_page(memory, make_server, native):
    with make_server(default={"summary": "A look."}) as server:
        calls = [("view_page", {"key": "alder", "page": 2}), ("final_answer", READING)]
        server.reply(*([server.calls(each) for each in calls] if native else [LOOK, READING]))
        options = server.settings | ({"tool_calling": "native"} if native else {})
        [source] = Assistant(memory, sandbox="monty", **options).ask("How tall?").sources
    assert (source.figure, source.page) == (True, 2)
    png = base64.b64encode(b"\x89PNG\r\n").decode()
    assert sum(png in json.dumps(request.body) for request in server.requests) == 1


@pytest.mark.parametrize("cites", [[(1, "page 2: 42")], [(1, "the last bar")], [(1, CAPTION)], []])
def test_what_is_read_off_a_page_is_marked_and_never_verified(memory, scripted, cites):
    result = scripted(LOOK, answer("They reach 42 cm [1].", *cites)).ask("How tall?")
    [source] = result.sources
    assert (source.status, source.verified, source.label) == ("read from a figure", False, "Alder 2019, p. 2")
    assert (result.warnings, result.steps[0].images) == ([], [])
    hit = next(hit for hit in memory.recall("They reach 42 cm") if hit.role == "assistant")
    assert "read from a figure" in hit.caveat


def test_a_page_that_was_not_looked_at_has_no_readings(scripted):
    elsewhere = answer("It is 42 [1].", (1, "page 3: 42"))
    assert scripted(LOOK, elsewhere, elsewhere).ask("How tall?").sources[0].status == "unverified"


@pytest.mark.parametrize("known", [True, False])
def test_a_model_that_cannot_see_is_told_so(scripted, known):
    assistant = scripted(LOOK, *[ModelError("No images.")] * (not known), READING, READING)
    assistant.model.profile = Profile(takes_images=not known)
    result, last = assistant.ask("How tall?"), assistant.model.requests[-1]
    assert ("has a figure, but it can't be shown" if known else "Not shown to you after all") in text_of(last)
    assert (pictures(last), result.sources[0].status, CAPTION in text_of(last)) == ([], "unverified", True)


def test_a_report_marks_what_it_has_from_a_figure(memory, scripted):
    assistant = scripted(LOOK, READING, {"summary": "They reach 42 cm [1]."})
    list(assistant.research("Height", depth="quick", within=["alder"], plan=["How tall?"]))
    report = stored_report(memory, assistant.session)
    assert "42 cm [1, p. 2]. **[read from a figure]**" in report.markdown()
    assert "Read from a figure, and not checked: page 2: the last bar" in report.html()
    assert report.flags == []


@pytest.mark.parametrize("sandbox", ["monty", "bubblewrap"])
def test_code_borrows_the_files_of_the_chosen_papers_alone(scripted, sandbox):
    if sandbox == "bubblewrap" and bubblewrap.problem():
        pytest.skip("needs bubblewrap")
    codes = [f"print(open({name}, 'rb').read()[:5])" for name in ("'alder.pdf'", "'alder-2019.pdf'", "'birch.pdf'")]
    codes.append("print(open('al' + 'der.pdf', 'rb').read()[:5])")
    script = [act(call("execute_python_code", code=code)) for code in codes]
    result = scripted(*script, answer("Ok"), sandbox=sandbox).ask("Go", within=["alder"])
    assert (["%PDF-" in step.output for step in result.steps], result.files) == ([True, True, False, False], [])
