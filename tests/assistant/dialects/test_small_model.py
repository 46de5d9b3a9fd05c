"""The embedded model's dialect, through the real loop and tools."""

import json
from datetime import UTC, datetime

import pytest

from memoranda import Assistant
from memoranda.assistant.context.step_messages import message_tokens
from memoranda.assistant.dialects.small_model import NOT_FOUND, NOT_IN_PAPERS
from memoranda.assistant.models.protocol import Reply
from memoranda.text.tokens import count_tokens
from support.scripted import ScriptedModel, act, answer, call

SEARCH = act(call("search_web", query="tower height"))


@pytest.fixture
def run(site):
    """Asks a scripted embedded model. Returns the result and the model's requests."""

    def ask(question, *replies, memory=None, tools=(), **attachments):
        model = ScriptedModel(*replies, embedded=True)
        options = {"use_memory": memory is not None, "tools": tools, "sandbox": "monty", **site.settings}
        with Assistant(memory, model=model, **options) as assistant:
            return assistant.ask(question, **attachments), model.requests

    return ask


@pytest.fixture
def tower(site):
    return site.page("/tower", "The tower", "The tower stands on a hill.", "It is 64 metres tall.", listed=True)


def moves(request):
    """What the schema allows: the arguments of each tool by its name, and "final_answer"."""
    allowed = {}
    for shape in request.schema.get("anyOf", [request.schema]):
        if actions := shape["properties"].get("actions"):
            calls = [each["properties"] for each in actions["items"]["anyOf"]]
            allowed |= {each["name"]["enum"][0]: each["args"]["properties"] for each in calls}
        else:
            allowed["final_answer"] = None
    return allowed


def quotes(result):
    return [(source.marker, source.quote, source.verified) for source in result.sources]


def test_the_prefix_kept_on_disk_holds_nothing_of_the_user(run, memory):
    def weigh(parcel: str) -> str:
        """Weigh a parcel. It takes a while."""

    memory.add("The parcel is in the shed.")
    _, (bare,) = run("Hello", answer("Hi."))
    _, (full,) = run("Where is the parcel?", answer("Hm."), memory=memory, tools=[weigh], attached_text="A list.")
    assert (full.system, full.examples) == (bare.system, bare.examples)
    assert "- weigh(parcel): Weigh a parcel\n" in full.messages[0].text
    assert "Already defined" in full.messages[0].text
    assert "parcel" in moves(full)["weigh"]


def test_the_examples_alternate_and_are_valid_decisions(run):
    _, (request,) = run("Hello", answer("Hi."))
    assert [example.role for example in request.examples] == ["user", "assistant"] * (len(request.examples) // 2)
    assert {key for example in request.examples[1::2] for key in json.loads(example.text)} == {
        "actions",
        "final_answer",
    }


def test_a_tool_is_offered_until_it_has_worked(run):
    broken, sound = (act(call("execute_python_code", code=code)) for code in ("1 / 0", "print(6 * 7)"))
    _, requests = run("What is 6 times 7?", broken, sound, answer("42"))
    assert ["execute_python_code" in moves(request) for request in requests] == [True, True, False]
    assert requests[-1].messages[-1].text.endswith("Question: What is 6 times 7? Answer in full sentences.")


def test_after_four_rounds_it_can_only_answer(run):
    rounds = [act(call("get_current_time")), SEARCH, *(act(call("execute_python_code", code=name)) for name in "ab")]
    _, requests = run("Go on", *rounds, answer("Done."))
    assert "execute_python_code" in moves(requests[-2])
    assert list(moves(requests[-1])) == ["final_answer"]


def test_a_search_leads_to_one_of_its_results_and_code_finds_the_quote(run, tower):
    result, requests = run("How tall is the tower?", SEARCH, act(call("read_page", url=tower)), answer("64 metres."))
    assert "read_page" not in moves(requests[0])
    assert moves(requests[1]) == {"read_page": {"url": {"enum": [tower]}}}
    assert result.answer == "64 metres. [1]"
    assert quotes(result) == [("1", "It is 64 metres tall.", True)]


def test_a_figure_that_no_source_gave_is_withheld(run, tower):
    result, _ = run("How tall is the tower?", SEARCH, act(call("read_page", url=tower)), answer("It is 85 metres."))
    assert (result.answer, result.sources) == (NOT_FOUND, [])


def test_an_attachment_is_cited(run):
    result, _ = run("Who signs?", answer("The treasurer signs."), attached_text="We met. The treasurer signs cheques.")
    assert quotes(result) == [("1", "The treasurer signs cheques.", True)]


def test_memories_come_oldest_first_and_are_cited_by_code(run, memory):
    for month, text in (6, "The choir now meets in the library."), (1, "The choir meets in the chapel."):
        memory.add(text, session=f"s{month}", at=datetime(2025, month, 15, tzinfo=UTC))
    result, (request,) = run("Where does the choir meet?", answer("In the library. [M9]"), memory=memory)
    shown = request.messages[0].text
    assert shown.rindex("chapel") < shown.rindex("library")
    (source,) = result.sources
    assert (source.quote, source.verified) == ("The choir now meets in the library.", True)
    assert result.answer == f"In the library. [{source.marker}]"


def test_a_memory_that_it_searched_for_is_cited(run, memory):
    memory.add("The gate's code is 4471.", session="earlier")
    result, _ = run("Go on", act(call("search_memory", query="gate code")), answer("It is 4471."), memory=memory)
    assert quotes(result) == [("M1", "The gate's code is 4471.", True)]


def test_a_cut_call_is_not_run_and_a_cut_answer_shows_it(run):
    replies = act(call("execute_python_code", code="print(1")), answer("It goes on and")
    result, requests = run("Go on", *(Reply(json.dumps(reply), cut=True) for reply in replies))
    assert "cut off" in requests[1].messages[-1].text
    assert (result.answer, result.steps) == ("It goes on and…", [])


def test_the_examples_count_against_the_context(run):
    flood = act(*[call("execute_python_code", code=f"print('word{n} ' * 9000)") for n in range(3)])
    _, requests = run("Sum up. " * 500, flood, flood, answer("Done."), attached_text="Many words. " * 9000)
    for request in requests:
        messages = [*request.examples, *request.messages]
        assert count_tokens(request.system) + sum(map(message_tokens, messages)) <= 4_000


@pytest.mark.parametrize(
    ("question", "guess", "owed"),
    [
        ("What time is it?", "It is 09:41.", call("get_current_time")),
        ("What is 23 times 47?", "It is 1,041.", call("execute_python_code", code="print(23 * 47)")),
        ("How tall is the tower?", "I don't know.", call("search_web", query="tower height")),
    ],
)
def test_a_guess_is_sent_back_to_the_tool_that_it_skipped(run, question, guess, owed):
    result, requests = run(question, answer(guess), act(owed), answer("Done."))
    assert list(moves(requests[1])) == [owed["name"]]
    assert [step.name for step in result.steps] == [owed["name"]]


def test_a_personal_question_is_never_forced_onto_the_web(run):
    result, _ = run("What is my blood type?", answer("I don't know."))
    assert (result.answer, result.steps) == ("I don't know.", [])


def test_a_statement_is_not_called_a_question(run):
    _, (request,) = run("I've started keeping bees.", answer("Noted."))
    assert request.messages[0].text.endswith("Message: I've started keeping bees.")


YIELD = "Yield was 4.1 t with mulch and 3.8 t without (p = 0.21)."
GLOSSED = "Yield was 4.1 t with mulch and 3.8 t without (no significant difference)."
ON_YIELD = "How did mulch affect the yield? Say higher, lower or unchanged."
NO_QUOTE = {"quotes": [], "final_answer": "The passages don't say.", "choice": ""}


@pytest.fixture
def paper(memory, tmp_path):
    weather = " ".join(f"Plot {number} was weeded by hand in the spring." for number in range(60))
    text = f"# Mulch and barley\n\n## Methods\n\n{weather}\n\n## 3.1. Results\n\n{YIELD} Weeds were rarer (p = 0.01)."
    (tmp_path / "mulch.md").write_text(text)
    memory.import_file(tmp_path / "mulch.md")
    return memory.library()[0].key


def test_from_papers_it_copies_a_sentence_and_its_choice_leads_the_answer(run, memory, paper):
    reply = {"quotes": [GLOSSED], "final_answer": "Mulch made no difference.", "choice": "Unchanged"}
    result, (request,) = run(ON_YIELD, reply, memory=memory)
    offered = request.schema["properties"]["quotes"]["items"]["enum"]
    assert offered == [GLOSSED]
    assert count_tokens(request.messages[0].text) < 450
    assert result.answer == "Unchanged. Mulch made no difference. [M1]"
    assert quotes(result) == [("M1", YIELD, True)]
    assert result.sources[0].key == paper


def test_a_question_on_two_outcomes_gets_both_and_one_on_a_p_value_gets_it_as_printed(run, memory, paper):
    _, (request, _) = run(
        "What p did they get for the effect on yield and weeds?", NO_QUOTE, answer("Hm."), memory=memory
    )
    assert set(request.schema["properties"]["quotes"]["items"]["enum"]) == {YIELD, "Weeds were rarer (p = 0.01)."}


def test_an_answer_cites_what_the_groups_were_and_is_kept_from_a_quote_that_failed(run, memory, tmp_path):
    groups, first = "Group A got straw mulch.", "Yield was higher in group A in June, significantly."
    (tmp_path / "a.md").write_text(
        f"# A trial\n\n## Methods\n\n{groups}\n\n## Results\n\n{first} Yield was lower in July."
    )
    key = memory.import_file(tmp_path / "a.md").documents[0]
    said = {"quotes": [first], "final_answer": "Straw mulch raised the yield.", "choice": ""}
    model = ScriptedModel(said, NO_QUOTE, embedded=True, judge=Reply("", odds={"Unknown": 1}))
    Assistant(memory, model=model).ask("How did straw mulch affect the yield in June and July?", within=[key])
    assert groups in model.judge_requests[0].messages[0].text
    assert model.requests[1].schema["properties"]["quotes"]["items"]["enum"] == ["Yield was lower in July."]


@pytest.mark.parametrize(
    "question",
    [
        "What was the effect of straw mulch on weeds, compared with bare soil?",
        "Did straw mulch reduce weeds relative to bare soil?",
        "What happened to weeds, as compared with bare soil?",
    ],
)
def test_the_outcome_counts_for_more_than_the_groups_and_an_old_question_for_nothing(run, memory, tmp_path, question):
    results = "Yield was higher with straw mulch than on bare soil (p = 0.01). Weeds did not differ between the groups."
    (tmp_path / "straw.md").write_text(f"# Straw mulch\n\n## Results\n\n{results}")
    memory.import_file(tmp_path / "straw.md")
    memory.add(question, session="before")
    _, (request, _) = run(question, NO_QUOTE, answer("Hm."), memory=memory)
    offered = request.schema["properties"]["quotes"]["items"]["enum"]
    assert offered[0].startswith("Weeds") and question not in offered


def test_a_claim_that_failed_comes_back_with_the_reason_and_the_question(run, memory, paper):
    wrong, right = ({"quotes": [GLOSSED], "final_answer": f"Yield was {t} t.", "choice": ""} for t in (7.5, 4.1))
    result, (_, again) = run(ON_YIELD, wrong, right, memory=memory)
    assert "7.5 not in its quotes" in again.messages[-1].text and again.messages[-1].text.endswith(ON_YIELD)
    assert result.answer == "Yield was 4.1 t. [M1]"


@pytest.mark.parametrize(
    ("said", "lead"),
    [
        ("Yield was higher, but that was not significant.", "Unchanged"),
        ("Yield was significantly higher, and the change in cost was not significant.", "Higher"),
    ],
)
def test_what_it_calls_not_significant_leads_as_no_difference(run, memory, paper, said, lead):
    reply = {"quotes": [GLOSSED], "final_answer": said, "choice": "Higher"}
    assert run(ON_YIELD, reply, memory=memory)[0].answer == f"{lead}. {said} [M1]"


def test_a_choice_that_was_not_offered_is_dropped(run, memory, paper):
    reply = {"quotes": [GLOSSED], "final_answer": "Mulch made no difference.", "choice": "Banana"}
    assert run(ON_YIELD, reply, memory=memory)[0].answer == "Mulch made no difference. [M1]"


def test_what_the_papers_do_not_answer_goes_to_the_tools_unless_they_were_chosen(run, memory, paper):
    _, (_, again) = run(ON_YIELD, NO_QUOTE, answer("Hm."), memory=memory)
    assert "search_web" in moves(again)
    assert len(again.messages) == 1
    assert run(ON_YIELD, NO_QUOTE, memory=memory, within=[paper])[0].answer == NOT_IN_PAPERS


def test_the_users_own_words_stand_beside_a_papers(run, memory, paper):
    memory.add("In my own plot, mulch doubled the yield.", session="plot")
    _, (request, _) = run("What did mulch do to the yield?", NO_QUOTE, answer("Hm."), memory=memory)
    assert "user said:\nIn my own plot, mulch doubled the yield." in request.messages[0].text


def test_code_cites_a_reports_summary_that_has_no_markers(memory, paper):
    said = "Mulch made no difference to the yield."
    read = {"quotes": [GLOSSED], "final_answer": said, "choice": ""}
    model = ScriptedModel({"plan": [ON_YIELD]}, read, {"title": "Mulch", "summary": said}, embedded=True)
    with Assistant(memory, model=model) as assistant:
        *_, answered = (each for each in assistant.research("Mulch", within=[paper]) if each.type == "answered")
    assert f"## Summary\n\n{said} [1" in answered.result.answer
