import threading

import pytest

from memoranda.assistant.research.depth import depth_named
from memoranda.assistant.research.events import Advanced, Planned
from memoranda.assistant.research.stored import stored_report
from memoranda.errors import InputError, ModelError
from memoranda.memory.citations.upgrade import upgrade
from memoranda.memory.journal import Journal
from support.researcher import QUOTES, TRIALS, Researcher, add_trial, extract, fail_on, stage_of
from support.scripted import act, answer, call, judging, text_of


@pytest.fixture
def researcher(site):
    return Researcher(site)


@pytest.fixture
def research(scripted, site, researcher):
    def run(settings=(), topic=None, **options):
        assistant = scripted(otherwise=researcher, judge=judging(), **site.settings, **dict(settings))
        run.model, run.events = assistant.model, []
        run.events.extend(assistant.research(topic or researcher.topic, **options))
        return next((event.result for event in run.events if event.type == "answered"), None)

    return run


def plans(events):
    return [event.plan for event in events if isinstance(event, Planned)]


def test_a_report_from_parallel_sub_questions(memory, research, researcher):
    both = threading.Barrier(2, timeout=20)
    researcher.before = lambda name: name in ("heat", "colour") and both.wait()
    result = research()

    expected = [(str(number), url, True) for number, url in enumerate(researcher.urls.values(), 1)]
    assert [(source.marker, source.url, source.verified) for source in result.sources] == expected
    parts = ["# How celadon gets its colour", "1280 degrees [1] and iron [2].", "## Materials", "craze", "“Feldspar is"]
    assert sorted(parts, key=result.answer.index) == parts
    assert (result.warnings, len(result.steps), result.usage.requests) == ([], 3, 10)
    assert [event.done for event in research.events if isinstance(event, Advanced)][-1] == 3
    assert memory.turns(result.session)[-1].text == result.answer
    assert stored_report(memory, result.session) == result.report


def test_the_plan_tells_what_memory_answers_on_checked_quotes_only(memory, research, researcher):
    memory.add("My celadon glaze came out grey at 1100 degrees.")
    researcher.stages["plan"]["known"] = [
        {"point": "Yours was grey.", "source": "M1", "quote": "came out grey at 1100 degrees"},
        {"point": "Yours was blue.", "source": "M1", "quote": "came out blue"},
    ]
    researcher.stages["write"]["summary"] = "Yours failed at 1100 degrees [4]."
    result = research()
    assert plans(research.events)[0].known == ["Yours was grey."]
    assert (result.sources[0].quote, result.report.flags) == ("came out grey at 1100 degrees", [])
    assert "**[1]** From memory" in result.answer
    assert result.report.bibtex().count("@") == 1


def test_the_user_amends_the_plan_or_calls_it_off(research, researcher):
    assert research(steer=lambda plan: []) is None
    assert (len(research.model.requests), researcher.started) == (1, [])
    result = research(depth="quick", steer=lambda plan: [plan.questions[1], "cost?"])
    assert [plan.questions for plan in plans(research.events)] == [["heat?", "colour?"], ["colour?", "cost?"]]
    assert (sorted(researcher.started), result.report.complete) == (["colour", "cost"], True)

    researcher.stages["write"] = {"summary": "It needs 1280 degrees [1]."}
    research(depth="quick", plan=["heat?"])
    assert [stage_of(request) for request in research.model.requests] == [None, None, "write"]


@pytest.mark.parametrize(("depth", "questions"), [("quick", None), ("quick", list("abcdef")), ("standard", None)])
def test_a_model_that_wastes_every_call_stays_within_the_plan(scripted, depth, questions):
    def wasteful(request):
        many = {"plan": [f"{stage_of(request)} {number}?" for number in range(9)]}
        return {"plan": many, "gaps": many, "write": "?"}.get(stage_of(request), act(call("get_current_time")))

    assistant = scripted(otherwise=wasteful)
    events = list(assistant.research("Celadon", depth=depth, steer=lambda plan: questions))
    calls, most = len(assistant.model.requests) + len(assistant.model.reflection_requests), plans(events)[-1].most_calls
    assert most - 5 <= calls <= most <= (10 if depth == "quick" else 44)
    assert next(event for event in events if event.type == "answered").result.report.missing == (questions or [])[3:]


def test_quick_never_passes_its_cap():
    quick = depth_named("quick")
    sizes = [(waiting, spent, steps) for waiting in range(13) for spent in (0, 1) for steps in (1, 2, 20)]
    assert max(quick.most_calls(*size, looks_for_gaps=True) for size in sizes) == 10


def test_a_sub_question_that_the_model_refuses_stays_open(research, researcher):
    researcher.before = fail_on("heat")
    result = research()
    assert (result.report.missing, result.failure) == (["heat?"], None)
    assert "“heat?” stays open. Out of quota." in result.warnings


def test_a_quota_leaves_the_report_so_far_and_it_resumes_with_what_is_left(memory, research, researcher):
    researcher.before = fail_on("heat", "write")
    partial = research()
    assert (partial.report.complete, partial.failure) == (False, "Out of quota.")
    for part in ("# Firing celadon", "Out of quota.", "To resume", "Not answered: heat?", "Iron turns it green. [1]"):
        assert part in partial.answer

    researcher.before, researcher.started = fail_on(), []
    result = research()
    assert researcher.started == ["heat", "cost"]
    assert [source.quote for source in result.sources] == list(QUOTES.values())
    assert (len(memory.sessions()), result.warnings) == (1, [])
    assert research().session != result.session


def test_it_still_fails_when_every_sub_question_does(research, researcher):
    researcher.before = fail_on(*QUOTES)
    with pytest.raises(ModelError, match="quota"):
        research()
    assert research.events[-1].result.report.missing == ["heat?", "colour?"]


def test_a_failed_plan_leaves_a_report_that_says_so(research, researcher):
    researcher.before = fail_on("plan")
    with pytest.raises(ModelError, match="quota"):
        research()
    result = research.events[-1].result
    assert (result.report.missing, result.resumable) == ([researcher.topic], True)
    researcher.before = fail_on()
    resumed = research()
    assert (resumed.session, resumed.report.complete) == (result.session, True)


def test_a_stop_or_an_interrupt_leaves_the_report_so_far(research, researcher):
    stop = threading.Event()
    researcher.before = lambda name: name == "gaps" and stop.set()
    assert "1280 degrees. [1]" in research(stop=stop).answer
    assert research.model.reflection_requests == []

    def interrupt(name):
        raise KeyboardInterrupt

    researcher.before = interrupt
    with pytest.raises(KeyboardInterrupt):
        research()
    assert "It was stopped." in research.events[-1].result.answer


def test_what_was_forgotten_does_not_come_back_with_a_resume(memory, research, researcher):
    researcher.before = fail_on("heat", "write")
    research()
    memory.forget(matching="Iron turns it green")
    researcher.before, researcher.started = fail_on(), []
    research()
    assert sorted(researcher.started) == ["colour", "cost", "heat"]


def test_a_research_that_the_first_release_left_unfinished_resumes(memory, research, researcher):
    cited = {"marker": "1", "url": researcher.urls["heat"], "title": "Heat", "quote": QUOTES["heat"], "verified": True}
    journal = Journal(memory)
    journal.write("old", researcher.topic, role="user", details={"research": "topic"})
    journal.write("old", "Sub-questions:\n- heat?\n- colour?", role="assistant", details={"research": "plan"})
    details = {"research": "finding", "steps": [], "warnings": [], "sources": [cited | {"page": None, "stored": None}]}
    journal.write("old", "heat?\n\nHot. [1]", role="assistant", mark="echo", details=details)
    with memory.record.write() as tx:
        upgrade(tx)
    result = research()
    assert (result.session, researcher.started) == ("old", ["colour", "cost"])
    assert [source.quote for source in result.sources] == list(QUOTES.values())


def test_the_parts_share_one_budget(research, researcher):
    result = research({"max_tokens": 700})
    assert "cost" not in researcher.started
    assert "The research was cut short by the limit of 700 tokens (max_tokens)." in result.warnings


def test_without_a_usable_plan_or_draft_the_findings_stand(forgetful):
    result = list(forgetful("?", answer("It is green [4]."), otherwise="?").research("Celadon"))[-1].result
    assert "## Celadon\n\nIt is green [?]. **[unsupported: it cites no checked quote]**" in result.answer
    assert "> No checked quote supports this report." in result.answer


def test_a_second_report_says_what_is_new(memory, research, researcher):
    first = memory.session(research(depth="quick").session)
    assert (first.title, first.summary) == ("How celadon gets its colour", "It needs 1280 degrees and iron.")
    researcher.stages["plan"]["plan"] = ["heat?", "cost?"]
    researcher.stages["write"] = {"summary": "Hot [1] and cheap [2].", "changes": ["Cost is now known [2]."]}
    researcher.stages["write"]["sections"] = [{"heading": "Heat", "text": "Hot [1]."}]
    second = research(depth="quick", topic=researcher.topic.replace("Celadon glaze", "The celadon glazes"))
    assert "It needs 1280 degrees and iron" in text_of(research.model.requests[-1])
    changes = second.answer.partition("## New or changed since the report of")[2].partition("##")[0]
    assert changes.endswith("- Cost is now known [2].\n- New sources: Cost.\n- No longer cited: Colour.\n\n")
    assert (
        "New or changed" not in research(depth="quick", topic=f"Kilns {researcher.urls['heat']}", plan=["heat?"]).answer
    )


def test_within_keeps_it_to_those_papers(memory, scripted, tmp_path):
    for name, trial in TRIALS.items():
        add_trial(memory, tmp_path, name, *trial)
    memory.add("My neighbour says that mulch cut evaporation by 99%.")
    quotes = [(1, "We followed 48 plots."), (1, "Mulch cut evaporation by 31%.")]
    draft = {"summary": "By 31% on 48 plots [1, 2].", "sections": [{"heading": "Effect", "text": "It helps [2]."}]}
    read = act(call("read_document", key="alder"))
    assistant = scripted({"plan": ["By how much?"]}, read, answer("By 31% [1].", *quotes), draft)
    with pytest.raises(InputError, match="aldr"):
        next(assistant.research("Mulch and evaporation", within=["aldr"]))
    assert (assistant.model.requests, memory.sessions()) == ([], [])

    result = list(assistant.research("Mulch and evaporation", within=["alder", "birch"], depth="quick"))[-1].result
    shown = "\n".join(map(text_of, assistant.model.requests))
    assert [word for word in ("search_web", "read_page", "search_papers", "99%", "Cedar") if word in shown] == []
    assert "By 31% on 48 plots [1, pp. 2, 3]." in result.answer
    assert "**[1]** Ann Alder (2019). Mulch at Alder farm. Cited at pp. 2, 3. File: Alder.pdf" in result.answer
    assert "{alder," in result.report.bibtex()
    assert "not cited: Birch 2021." in result.answer


def test_the_cells_of_a_table_are_evidence_for_a_report_on_the_same_papers(memory, scripted, tmp_path):
    for name, trial in TRIALS.items():
        add_trial(memory, tmp_path, name, *trial)
    scripted(otherwise=lambda request: extract(text_of(request))).tabulate(["sample size"], ["review"])
    add_trial(memory, tmp_path, "Birch", 2021, 12, 18)  # the paper is corrected, so its cell no longer holds
    assistant = scripted(answer("I read nothing."), otherwise={"summary": "One had 48 plots [1]."})
    events = list(assistant.research("Size", within=["alder", "birch"], depth="quick", plan=["How large?"]))
    assert plans(events)[0].known == ["Cells of earlier tables: 1."]
    assert "One had 48 plots [1, p. 2].\n" in events[-1].result.answer


@pytest.mark.parametrize("options", [{"depth": "shallow"}, {"plan": [" "]}, {"plan": list("abcdefghijklm")}])
def test_bad_options_are_refused_before_anything_is_stored(memory, scripted, options):
    with pytest.raises(InputError):
        next(scripted().research("Celadon", **options))
    assert memory.sessions() == []
