import threading

import pytest

from memoranda import Assistant, Memory
from memoranda.assistant.citations.recheck import recheck
from memoranda.assistant.models.protocol import Profile
from memoranda.assistant.run.run import NO_SEARCH_RESULTS
from memoranda.errors import InputError, ModelError
from memoranda.memory.journal import Journal
from memoranda.text.markers import links_in, markers_in
from support.pdf import make_pdf
from support.scripted import ScriptedModel, act, answer, call, text_of
from support.site import Reply, article

TRUE = "Celadon glaze matures at 1280 degrees in a reducing kiln."
FALSE = "Celadon glaze matures at 1180 degrees"


@pytest.fixture
def url(site):
    return site.page("/celadon", "Celadon", TRUE, listed=True)


def read(*urls):
    return act(*(call("read_page", url=url) for url in urls))


def test_a_true_quote_is_verified_and_its_source_is_stored(memory, scripted, site, url):
    result = scripted(read(url), answer("At 1280 [1].", (1, TRUE)), **site.settings).ask(f"Read {url}")
    assert [(each.url, each.title, each.verified) for each in result.sources] == [(url, "Celadon", True)]
    assert result.warnings == []
    details = memory.turns(result.session)[-1].details
    assert details["read"] == [details["sources"][0]["stored"]]
    assert [(hit.role, hit.url) for hit in memory.recall("reducing kiln") if TRUE in hit.text] == [("web", url)]


def test_a_quote_from_a_pdf_has_its_page(forgetful, site):
    url = site.serve("/paper.pdf", make_pdf("A preface on pots.", TRUE), "application/pdf")
    result = forgetful(read(url), answer("At 1280 [1].", (1, TRUE)), **site.settings).ask(f"Read {url}")
    assert result.sources[0].page == 2


def test_a_failed_citation_goes_back_once(forgetful, site, url):
    assistant = forgetful(read(url), answer("1180 [1]", (1, FALSE)), answer("1280 [1]", (1, TRUE)), **site.settings)
    result = assistant.ask(f"Read {url}")
    assert f"[1] does not contain “{FALSE}”" in assistant.model.requests[-1].messages[-1].text
    assert (result.answer, result.sources[0].verified, result.warnings) == ("1280 [1]", True, [])


@pytest.mark.parametrize("second", [answer("1180 [1]", (1, FALSE)), "broken", ModelError("Out of quota.")])
def test_one_that_is_not_mended_is_shown_as_unverified(forgetful, site, url, second):
    result = forgetful(read(url), answer("1180 [1]", (1, FALSE)), second, **site.settings).ask(f"Read {url}")
    assert (result.answer, [source.verified for source in result.sources]) == ("1180 [1]", [False])
    assert result.warnings == [f"Unverified: [1] does not contain “{FALSE}”."]


def test_a_quote_must_be_in_the_source_that_it_names(forgetful, site, url):
    other = site.page("/tenmoku", "Tenmoku", "Tenmoku is a dark iron glaze.")
    cited = answer("So [2].", (2, TRUE), (1, ""), (0, TRUE), ("M1", TRUE), ("¹", TRUE))
    result = forgetful(read(url, other), cited, cited, **site.settings).ask(f"Read {url} and {other}")
    assert [source.verified for source in result.sources] == [False] * 5


def test_a_url_or_marker_that_the_run_never_met_is_unverified(forgetful, site, url):
    text = f"See {url}, [this]({url}-2), {url[:-1]}, {url}/x, [7] and [M3]."
    result = forgetful(read(url), answer(text), **site.settings).ask(f"Read {url}")
    strange = ["7", "M3", f"{url}-2", url[:-1], f"{url}/x"]
    assert [source.marker or source.url for source in result.sources if not source.verified] == strange
    assert len(result.warnings) == len(strange)


def test_the_model_cannot_vouch_for_a_url_by_printing_it_or_failing_to_open_it(forgetful, site):
    printed, missing = f"{site.url}/printed", f"{site.url}/missing"
    actions = act(call("execute_python_code", code=f"print('{printed}')"), call("read_page", url=missing))
    assistant = forgetful(actions, answer(f"See {printed} and {missing}."), approve=lambda *_: True, **site.settings)
    assert [(each.url, each.verified) for each in assistant.ask("Go").sources] == [(printed, False), (missing, False)]


def test_a_source_may_be_cited_by_its_url(forgetful, site, url):
    result = forgetful(read(url), answer("At 1280 [1].", (url, TRUE)), **site.settings).ask(f"Read {url}")
    assert [(source.marker, source.verified) for source in result.sources] == [("1", True)]


def test_with_nothing_attached_no_file_can_be_read(forgetful, tmp_path):
    (tmp_path / "notes.md").write_text(TRUE)
    [step] = forgetful(act(call("read_file", path="notes.md")), answer("Ok")).ask("Read notes.md").steps
    assert not step.ok and "not among the files that the user attached" in step.output


def test_imported_citations_of_any_shape_are_harmless(memory, scripted):
    for sources in ("text", [7, {"verified": True}, {"verified": True, "url": 1, "quote": None}]):
        Journal(memory).write("s", "An old answer.", role="assistant", details={"sources": sources})
    assert recheck(memory, "s") == []
    assert scripted(answer("Ok"), session="s").ask("Go on").answer == "Ok"


def test_code_and_data_hold_no_markers():
    text = "Primes are [2, 3, 5] [1][M2], see [3, 4]. `a[6]` and [0] and [2026]\n```\nb[7] http://code.test\n```"
    assert markers_in(text, shown="[2, 3, 5]") == ["1", "M2", "3", "4"]
    assert list(links_in(f"{text} (https://a.test/x_(y)).")) == ["https://a.test/x_(y)"]


def test_a_cited_snippet_is_stored(memory, scripted, site, url):
    site.page("/tenmoku", "Tenmoku", "Tenmoku is a dark iron glaze.", listed=True)
    assistant = scripted(act(call("search_web", query="celadon")), answer("1280 [1]", (1, TRUE)), **site.settings)
    result = assistant.ask("When does celadon mature?")
    assert result.sources[0].verified
    [source] = memory.sessions("source")
    assert (source.url, memory.turns(source.id)[0].text) == (url, TRUE)
    memory.forget(session=result.session)
    assert memory.sessions("source") == []


@pytest.mark.parametrize("statuses", [[], [403]], ids=["nothing found", "failed"])
def test_the_answer_says_when_search_gave_nothing(forgetful, site, statuses):
    site.search_statuses += statuses
    result = forgetful(act(call("search_web", query="celadon")), answer("Surely 900."), **site.settings).ask("When?")
    assert NO_SEARCH_RESULTS in result.answer
    assert result.warnings == [NO_SEARCH_RESULTS]


def test_numbers_follow_the_actions_though_the_last_finishes_first(forgetful, site):
    second_asked = threading.Event()

    def search(handler):
        second_asked.wait(0.2)
        handler._send(site.search("/search", "celadon"))

    def page(handler):
        second_asked.set()
        handler._send(Reply(article("Page", TRUE).encode(), headers={"Content-Type": "text/html"}))

    site.results.append((f"{site.url}/found", "Found", TRUE))
    site.replies |= {"/search": search, "/page": page}
    actions = act(call("search_web", query="celadon"), call("read_page", url=f"{site.url}/page"))
    result = forgetful(actions, answer("Ok"), **site.settings).ask(f"Search, and read {site.url}/page")
    assert [step.output.split("\n")[0] for step in result.steps] == ["[1] Found", "[2] Page"]


def test_pages_are_read_at_once(forgetful, site):
    everyone = threading.Barrier(8, timeout=20)

    def page(handler):
        everyone.wait()
        handler._send(Reply(TRUE.encode(), headers={"Content-Type": "text/plain"}))

    site.replies |= {f"/{n}": page for n in range(8)}
    urls = [f"{site.url}/{n}" for n in range(8)]
    result = forgetful(read(*urls), answer("Ok"), **site.settings).ask(" ".join(urls))
    assert [step.output[:3] for step in result.steps] == [f"[{n}]" for n in range(1, 9)]


def test_only_urls_from_the_user_or_a_source_open_without_approval(scripted, site, url):
    composed = f"{url}?secret=7391"
    assistant = scripted(answer(f"Try {composed}"), read(url, composed), answer("Ok"), **site.settings)
    assistant.ask(f"Keep {url} in mind.")
    assert [step.ok for step in assistant.ask("Now read it.").steps] == [True, False]
    assert site.requests == ["/celadon"]


def test_attachments_are_numbered_sources_and_never_the_users_words(memory, scripted, tmp_path):
    (tmp_path / "notes.md").write_text(TRUE)
    (tmp_path / "pot.png").write_bytes(b"\x89PNG")
    cited = answer("[1] [2]", (1, TRUE), (2, "The kiln cracked"))
    assistant = scripted(cited, act(call("read_file", path="notes.md")), answer("Ok"))
    result = assistant.ask("Compare", attach=["notes.md", "pot.png"], attached_text="The kiln cracked.")
    assert [(each.url, each.verified) for each in result.sources] == [
        (str(tmp_path / "notes.md"), True),
        ("attached:text", True),
    ]
    assert assistant.model.requests[0].messages[0].images[0].data == b"\x89PNG"
    assert memory.turns(result.session)[0].text == "Compare"
    assert TRUE in assistant.ask("Read it again").steps[0].output


def test_code_gets_variables_and_all_of_a_long_attached_text(forgetful):
    assistant = forgetful(act(call("execute_python_code", code="len(attached_text) * factor")), answer("Ok"))
    result = assistant.ask("Count", attached_text="line\n" * 10_000, variables={"factor": 2})
    assert result.steps[0].output == "100000"


@pytest.mark.parametrize(
    ("name", "cause"), [("missing.txt", "no such file"), (".", "not a file"), ("pot.png", "no images")]
)
def test_an_unusable_attachment_is_refused(memory, scripted, tmp_path, name, cause):
    (tmp_path / "pot.png").write_bytes(b"\x89PNG")
    assistant = scripted()
    assistant.model.profile = Profile(takes_images=False)
    with pytest.raises(InputError, match=cause):
        assistant.ask("Look", attach=[name])
    assert memory.sessions() == []


def test_recheck_reports_each_quote_and_marks_a_changed_finding(home, site, url, tmp_path):
    steady = site.page("/steady", "Steady", "Tenmoku is a dark iron glaze.")
    gone = site.page("/gone", "Gone", "Shino is a thick white glaze.")
    (tmp_path / "notes.md").write_text("Ash glazes run.")
    quotes = [(1, "Ash glazes run"), (2, TRUE), (3, "a dark iron glaze"), (4, "a thick white glaze")]
    model = ScriptedModel(read(url, steady, gone), answer("Fire celadon to 1280 [2].", *quotes), otherwise=answer("Ok"))
    with Memory(home, **site.settings) as memory:
        session = Assistant(memory, model=model).ask(f"Read {url} {steady} {gone}", attach=["notes.md"]).session
        site.page("/celadon", "Celadon", FALSE)
        site.serve("/gone", status=404)
        assert [each.status for each in recheck(memory, session)] == ["present", "changed", "present", "unreachable"]

        marked = {hit.url or hit.role for hit in memory.recall("celadon glaze") if hit.caveat}
        assert marked == {url, "assistant"}
        Assistant(memory, model=model).ask("How hot do I fire celadon?")
        assert 'caveat="Source changed' in text_of(model.requests[-1])

        site.page("/celadon", "Celadon", TRUE)
        recheck(memory, session)
        assert not any(hit.caveat for hit in memory.recall("celadon glaze"))
