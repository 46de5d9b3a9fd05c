"""`check` and `revisit`."""

import json

import docx
import pytest

from memoranda import Assistant, Memory
from memoranda.assistant.frontends.cli.app import run
from memoranda.documents.document import Page
from memoranda.errors import InputError
from memoranda.evidence.check.bearing import Searched
from support.ketoacidosis import LATER, LEVEL, RISE, add_paper
from support.scripted import ScriptedModel, act, answer, call, judging, text_of

CAREFUL = judging(contradicted=["rose"])


@pytest.fixture
def paper(memory, tmp_path):
    return add_paper(memory, tmp_path)


def test_a_sentence_is_held_to_what_it_cites_or_looked_up(memory, scripted, paper, tmp_path):
    add_paper(memory, tmp_path, "Brandt", 2020, "Wheat yield doubled under mulch.")
    draft = (
        f"Ketoacidosis rose [@{paper.key}]. However, Soler and Lee (2014) gave a C-peptide level of 0.26 mmol/L. "
        "Mulch doubled the yield of wheat. Mulch doubled wheat yield (Soler 2014). It rained (Nobody 1999)."
    )
    assistant = scripted(judge=judging(contradicted=["rose"], unsupported=["doubled wheat"]))
    claims = assistant.check(draft)
    verdicts = ["contradicted", "contradicted", "supported", "unsupported", "unsupported"]
    assert [claim.verdict for claim in claims] == verdicts
    assert [claim.sources[0].quote for claim in claims[:3]] == [RISE, LEVEL, "Wheat yield doubled under mulch."]
    assert all(source.key == paper.key for source in claims[3].sources)
    assert claims[4].reason == "Nobody 1999 is not in the library"
    assert [draft[claim.start : claim.stop] for claim in claims] == [claim.text for claim in claims]
    assert len(assistant.model.judge_requests) == 1
    assert assistant.check("Yield doubled (Brandt 2020).", [paper.key])[0].reason.endswith("the chosen documents")


def test_a_claim_comes_with_the_sentence_that_says_what_its_groups_were(memory, scripted, tmp_path):
    groups, result = "Group A got straw.", "Yield was higher in group A (p = 0.01)."
    key = add_paper(memory, tmp_path, text=f"{groups} {result} Yield was higher in June too (p = 0.02).").key
    [claim] = scripted(judge=CAREFUL).check(f"Yield was higher in the group with straw [@{key}].")
    assert [source.quote for source in claim.sources[:2]] == [result, groups]


def test_a_draft_in_the_library_is_no_evidence_for_itself(memory, scripted, tmp_path):
    draft = " ".join(f"The {crop} harvest was large." for crop in ("wheat", "rye", "oat", "rice", "bean"))
    add_paper(memory, tmp_path, text=draft)
    assert {claim.verdict for claim in scripted(judge=CAREFUL).check(draft)} == {"unsupported"}


def test_verdicts_are_kept_exported_and_forgotten(memory, scripted, paper, tmp_path):
    def judged_by(memory, draft):
        assistant = Assistant(memory, model=ScriptedModel(judge=CAREFUL))
        assistant.check(draft)
        return "".join(map(text_of, assistant.model.judge_requests))

    first = f"Ketoacidosis rose in Zanzibar [@{paper.key}]."
    assert scripted().check(first)[0].verdict == "unchecked"
    assert "Zanzibar" in judged_by(memory, first)
    second = judged_by(memory, f"{first} Ketoacidosis held steady [@{paper.key}].")
    assert "steady" in second and "Zanzibar" not in second
    (export := tmp_path / "all.jsonl").write_text("\n".join(memory.export()), encoding="utf-8")
    with Memory(tmp_path / "other") as other:
        other.import_file(export, embed=False)
        assert not judged_by(other, first)
    assert memory.forget(matching="Zanzibar")
    memory.import_file(export, embed=False)
    assert "Zanzibar" not in "".join(memory.export())
    memory.forget(session=paper.session)
    assert "steady" not in "".join(memory.export())


def test_an_empty_draft_is_refused(scripted):
    with pytest.raises(InputError, match="empty"):
        scripted().check(" \n")


def test_the_command_comments_a_word_file_and_writes_html(paper, tmp_path, capsys):
    document = docx.Document()
    document.add_paragraph("The median C-peptide level was 0.26 mmol/L <b> (Soler 2014).")
    document.save(draft := tmp_path / "draft.docx")
    assert run(["check", str(draft), "-o", str(tmp_path / "out.docx"), "--json"]) == 0
    [claim] = json.loads(capsys.readouterr().out)
    assert (claim["verdict"], claim["sources"][0]["quote"]) == ("contradicted", LEVEL)
    [comment] = docx.Document(tmp_path / "out.docx").comments
    assert "not mmol/L" in comment.text and LEVEL in comment.text
    assert run(["check", str(draft), "-o", str(page := tmp_path / "out.html")]) == 0
    assert "not mmol/L" in page.read_text(encoding="utf-8") and "<b>" not in page.read_text(encoding="utf-8")
    assert run(["check", str(draft), "-o", str(draft)]) == 1


def find(scripted, paper, text, judge):
    proposed = {"summary": "We spoke.", "facts": [{"subject": "ketoacidosis", "text": f"{text}.", "quote": text}]}
    replies = act(call("read_document", key=paper.key)), answer(f"{text} [1].", (1, RISE))
    return scripted(*replies, reflections=[proposed], judge=judge).ask("Go")


def test_a_new_paper_puts_a_caveat_on_the_finding_that_it_contradicts(memory, scripted, paper, tmp_path, capsys):
    find(scripted, paper, "The frequency of ketoacidosis held steady", CAREFUL)
    add_paper(memory, tmp_path, "Wheat", 2020, "Yield doubled under mulch.")
    later = add_paper(memory, tmp_path, "Brandt", 2021, LATER)
    assert not scripted().revisit()  # with no judge, it stays due
    assistant = scripted(judge=judging(contradicted=["steady"]))
    plan, *_, end = assistant.stream_revisit()
    assert plan.text == "Weighing 1 new paper against 1 finding takes 1 call of the judge."
    assert [(each.verdict, each.key, each.quote) for each in end.result.revisited] == [
        ("contradicted", later.key, LATER)
    ]
    [hit] = [hit for hit in memory.recall("ketoacidosis steady") if hit.role == "assistant"]
    for told in memory.facts()[0].caveat, hit.caveat, memory.summary():
        assert f"Contradicted by Brandt 2021: “{LATER}”" in told
    assert (assistant.revisit(), len(assistant.model.judge_requests)) == ([], 1)
    memory.forget(session=later.session)
    assert not memory.facts()[0].caveat and "doubled while" not in "".join(memory.export())

    (note := tmp_path / "new.md").write_text("# Insulin\n\nPrices fell.", encoding="utf-8")
    run(["import", str(note), "--no-embed"])
    assert "`memoranda revisit` weighs 1 paper against 1 finding" in capsys.readouterr().err


@pytest.mark.parametrize(("text", "verdict"), [("Ketoacidosis rose", "contradicted"), ("It held steady", "supported")])
def test_an_unchecked_finding_is_judged_against_its_own_source(memory, scripted, paper, text, verdict):
    find(scripted, paper, text, None)
    scripted(judge=CAREFUL).revisit()
    assert [fact.verdict for fact in memory.facts()] == [verdict]
    assert (text in memory.summary()) == (verdict == "supported")


def test_a_changed_source_marks_the_finding_its_citation_and_the_export(memory, scripted, paper, tmp_path):
    session = find(scripted, paper, "Ketoacidosis held steady", CAREFUL).session
    (tmp_path / "Soler.md").write_text("All is different now.", encoding="utf-8")
    scripted().recheck(session)
    [fact] = memory.facts()
    assert fact.sources[0]["caveat"] == "no longer in its source" and fact.caveat in memory.summary()
    assert "no longer in its source" in "".join(memory.export())


def test_a_number_is_looked_for_with_its_unit_in_all_of_the_work():
    text = Searched([Page("The peak came sooner with food, at 16 hours. It rained. Each dose with food was 16 mg.")])
    claim = "The peak of 16 mg came sooner with food."
    assert [each.text for each in text.with_its_numbers(claim, text.bearing_on(claim, 1))] == [
        "Each dose with food was 16 mg."
    ]
