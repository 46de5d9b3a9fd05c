"""The tools that put one question to all the papers, and the papers that a conversation is about."""

import re

import pytest

from memoranda.assistant.context.discussed import under_discussion
from memoranda.assistant.context.papers import Papers
from memoranda.assistant.lookup.finding import Search
from support.pdf import make_pdf
from support.researcher import TRIALS, add_trial, extract
from support.scripted import act, answer, call, text_of


@pytest.fixture
def trials(memory, tmp_path):
    return [add_trial(memory, tmp_path, name, *trial) for name, trial in TRIALS.items()]


def test_matches_are_counted_for_each_paper_and_can_be_cited(scripted, trials):
    cites = answer("Birch did [2].", (2, "Mulch cut evaporation"))
    result = scripted(act(call("find_in_library", text="MULCH cut")), cites).ask("Which?")
    output = result.steps[0].output
    assert "is in 2 of 3 documents" in output and "0 matches: cedar (Cedar" in output
    assert "[1] alder (Alder 2019): 1 match; pages 3\n  (page 3) Mulch cut evaporation by 31%." in output
    assert [(source.key, source.page, source.verified) for source in result.sources] == [("birch", 3, True)]
    chosen = scripted(act(call("find_in_library", text="mulch")), answer("Ok")).ask("Which?", within=["birch"])
    assert "1 of 1 documents" in chosen.steps[0].output


@pytest.mark.parametrize(
    ("text", "counted"),
    [
        ("mulch", "2 matches; 1 more inside longer words"),
        ("cover crop", "2 matches"),
        ("0.5", "1 match; 2 more inside longer words"),
        ("farmer's", "1 match"),
        ("C++", "1 match"),
        ("土壤", "1 match"),
        ("café", "1 match"),
    ],
)
def test_only_whole_words_and_numbers_count(memory, tmp_path, text, counted):
    words = "Mulch, mulching and mulch. A cover-crop is a cover\ncrop. "
    words += "0.5, 10.5, 0.55. A farmer’s C++ cafe\u0301. 测量土壤水分"
    (tmp_path / "a.txt").write_text(words, encoding="utf-8")
    memory.import_file(tmp_path / "a.txt", embed=False)
    assert f"): {counted}\n" in Search(memory.documents, memory.library(), text).part(1, 2000)


def test_the_parts_name_every_paper_once(memory, tmp_path):
    (folder := tmp_path / "notes").mkdir()
    for number in range(30):
        (folder / f"note{number}.txt").write_text(f"Plot {number} had {'clay' if number % 2 else 'sand'} all over.")
    memory.import_file(folder, embed=False)
    search, parts = Search(memory.documents, memory.library(), "clay"), []
    while not parts or "That is all" not in parts[-1]:
        parts.append(search.part(len(parts) + 1, 400))
    assert len(parts) > 1
    assert sorted(re.findall(r"(note\d+) \(", "".join(parts))) == sorted(entry.key for entry in memory.library())


@pytest.mark.parametrize(("free", "approved", "calls"), [(5, None, 3), (2, True, 3), (2, False, 0)])
def test_the_model_tabulates_after_approval_if_that_is_costly(
    memory, scripted, trials, monkeypatch, free, approved, calls
):
    monkeypatch.setattr("memoranda.assistant.tables.tool.FREE_PAPERS", free)
    asked = []

    def reply(request):
        if "# Columns" in (text := text_of(request)):
            return extract(text)
        if len(request.messages) == 1:
            return act(*[call("tabulate", columns=["sample size"], within=["review"])] * (1 + bool(calls)))
        return answer("Birch had 120 [2].", (2, "We followed 120 plots.")) if calls else answer("No.")

    assistant = scripted(otherwise=reply, approve=lambda name, args: asked.append(args["model_calls"]) or approved)
    result = assistant.ask("Which was largest?")
    assert (asked, result.usage.requests - len(assistant.model.judge_requests)) == (
        [6] * (approved is not None),
        2 + calls,
    )
    assert [(each.key, each.page, each.verified) for each in result.sources] == [("birch", 2, True)] * bool(calls)
    assert [turn.role for turn in memory.turns(assistant.session)] == ["user", "assistant"]
    said = [turn.text for each in memory.sessions() for turn in memory.turns(each.id) if turn.role == "user"]
    assert said == ["Which was largest?"]


def test_a_conversation_is_about_the_papers_last_named_cited_or_attached(memory, scripted, trials, tmp_path):
    def after(question, *replies, **options):
        scripted(*(replies or [answer("Ok.")]), session="s").ask(question, **options)
        return under_discussion(
            memory.turns("s"), Papers(memory), {path.name: path for path in options.get("attach", ())}
        )

    reads = act(call("read_document", key="birch")), answer("120 [1].", (1, "We followed 120 plots."))
    (tmp_path / "yields.csv").write_text("plot,yield\n1,4\n")
    assert after("Hello") is None
    assert after("Which is largest?", *reads) == ["birch"]
    assert after("Thanks") == ["birch"]
    assert after("What did Alder 2019 find?", *reads) == ["alder"]
    assert after("The mean?", attach=[tmp_path / "yields.csv"]) == []
    assert after("And this?", attach=[tmp_path / "Cedar.pdf"]) == ["cedar"]
    (other := tmp_path / "other").mkdir()
    (other / "Cedar.pdf").write_bytes(make_pdf("Another paper."))
    assert after("And this?", attach=[other / "Cedar.pdf"]) == []


@pytest.mark.parametrize(("more", "wanted"), [("", False), (" See Alder 2019.", True), (" Do my papers agree?", True)])
def test_a_question_on_an_attachment_gets_only_the_papers_that_it_asks_for(scripted, trials, tmp_path, more, wanted):
    (tmp_path / "plots.csv").write_text("plot,evaporation\n1,4\n")
    result = scripted(answer("Ok")).ask(f"Did mulch cut evaporation?{more}", attach=[tmp_path / "plots.csv"])
    assert any(hit.key for hit in result.recalled) == wanted


def test_a_recalled_row_comes_under_its_caption_and_header(memory, scripted, tmp_path):
    head = "Table 1. Yields.\n\n| Site | Yield |\n|---|---|"
    rows = "".join(f"\n| Ordinary plot {number} | {number} |" for number in range(200))
    (tmp_path / "a.md").write_text(f"## Results\n\n{head}{rows}\n| Quokka marsh | 777 |")
    memory.import_file(tmp_path / "a.md", embed=False)
    assistant = scripted(answer("It gave 777 [M1].", ("M1", "| Site | Yield |\n| Quokka marsh | 777 |")))
    assert assistant.ask("What did Quokka marsh give?").sources[0].verified
    assert re.search(
        r'section="Results".*>\nTable 1. Yields.\n\| Site \| Yield \|\n', text_of(assistant.model.requests[0])
    )
