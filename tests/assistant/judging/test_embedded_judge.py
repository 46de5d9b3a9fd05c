"""The judge on this machine: a real entailment model, and a scripted chat model for what that leaves open."""

import json

import pytest

from memoranda import Assistant
from memoranda.assistant.judging.case import Exhibit
from memoranda.assistant.judging.entailment import Leaning, sure_verdict
from memoranda.assistant.judging.prose import as_prose
from memoranda.assistant.judging.statistics import in_words, overstates
from memoranda.assistant.models.protocol import Reply
from memoranda.documents.document import Page
from memoranda.evidence.check.bearing import Searched
from support.entailment import small_entailment_model
from support.ketoacidosis import RISE, add_paper
from support.scripted import ScriptedModel

TRIAL = """# Mulch on allotments

## Methods

Plots were given straw mulch (group A) or were left bare (group B). We weighed the crop in June.

## Discussion

Earlier studies found that yield may be higher with mulch [3].

## Results

Yield was similar at baseline. Yield was higher in group A than in group B (p = 0.01).
"""


def says(word, odds=0.99):
    return Reply("", odds={word: odds, "Unknown" if word != "Unknown" else "True": 1 - odds})


def checked(memory, tmp_path, claim, chat, entailment_model, **paper):
    key, model = add_paper(memory, tmp_path, **paper).key, ScriptedModel(embedded=True, judge=chat)
    assistant = Assistant(memory, model=model, entailment_model=entailment_model, trace=tmp_path / "trace")
    *events, end = assistant.stream_check(f"{claim} [@{key}].")
    return end.result.claims[0], model, events


@pytest.mark.parametrize(
    ("claim", "chat", "verdict"),
    [
        ("Ketoacidosis did not increase significantly", "False", "supported"),
        ("There was a significant increase in ketoacidosis", "True", "contradicted"),
    ],
)
def test_where_the_entailment_model_is_sure_the_chat_model_is_not_loaded(memory, tmp_path, claim, chat, verdict):
    found, model, _ = checked(memory, tmp_path, claim, says(chat), small_entailment_model())
    assert (found.verdict, found.sources[0].quote, model.prepared) == (verdict, RISE, False)
    request = json.loads((tmp_path / "trace").read_text(encoding="utf-8").splitlines()[0])["request"]
    assert RISE in request["messages"][0]["text"]


@pytest.mark.parametrize(
    ("chat", "verdict"),
    [(says("True"), "supported"), (says("True", 0.8), "unsupported"), (says("False"), "unsupported")],
)
def test_what_it_finds_no_ground_for_needs_a_chat_model_that_is_sure(memory, tmp_path, chat, verdict):
    claim, text = "The families were interviewed by a tall nurse", "The families were interviewed."
    found, model, _ = checked(memory, tmp_path, claim, chat, small_entailment_model(), text=text)
    assert (found.verdict, len(model.judge_requests)) == (verdict, 1)


def test_without_its_files_the_chat_model_judges_alone_and_the_user_is_told(memory, tmp_path):
    (empty := tmp_path / "empty").mkdir()
    found, _, events = checked(memory, tmp_path, "Ketoacidosis was rare", says("True"), str(empty))
    assert found.verdict == "supported"
    assert ["has no model.safetensors" in event.text for event in events if event.warning] == [True]


@pytest.mark.parametrize(
    ("leanings", "verdict"),
    [
        ([(0.8, 0.01)], "supported"),
        ([(0.8, 0.15)], None),
        ([(0, 0.9)], None),
        ([(0, 0.99)], "contradicted"),
        ([(0, 0.8), (0, 0.8)], "contradicted"),
        ([(0, 0), (0.99, 0)], "supported"),
        ([(0, 0.8), (0.99, 0)], None),
    ],
)
def test_a_wider_reading_settles_only_what_the_close_one_left_open(leanings, verdict):
    assert sure_verdict([Leaning(*each) for each in leanings], 2) == verdict


def test_the_papers_own_result_is_found_with_what_its_groups_were():
    text, claim = Searched([Page(TRIAL)]), "Straw mulch gave a higher yield than bare plots."
    [found] = text.bearing_on(claim, 1)
    assert found.text == "Yield was higher in group A than in group B (p = 0.01)."
    assert [each.text[:16] for each in text.setting_of(claim, found)] == ["Plots were given"]


@pytest.mark.parametrize(("padding", "whole"), [(0, True), (300, False)])
def test_a_short_paper_is_read_whole_and_a_long_one_around_its_evidence(padding, whole):
    text = Searched([Page(f"{TRIAL}\n## Conclusion\n\n{'It rained a lot. ' * padding}")])
    excerpt = [each.text for each in text.excerpt(text.bearing_on("Yield was higher in group A.", 1), [])]
    assert ("We weighed the crop in June." in excerpt) == whole
    assert [each[:14] for each in excerpt if each.startswith("Yield")] == ["Yield was simi", "Yield was high"]


@pytest.mark.parametrize(
    ("header", "row", "prose"),
    [
        ("| | Aspirin | Placebo |", "| Stroke | 12 | 31 |", "Stroke; Aspirin: 12; Placebo: 31."),
        ("| Kind | n | P value |", "| Stroke | 12 | <0.01 |", "Kind: Stroke; n: 12; significant."),
        ("| | Men | |\n| | n | % |", "| Stroke | 12 | 4 |", "Stroke; Men n: 12; Men %: 4."),
        ("| | Aspirin | Placebo |", "| 12 | 31 |", "12 | 31"),
    ],
)
def test_a_row_is_read_with_each_value_beside_its_head(header, row, prose):
    assert as_prose([Exhibit("Soler 2014", row, f"Table 2. Events\n{header}")], "") == f"Table 2. Events. {prose}"


def test_evidence_names_its_paper_where_the_claim_does():
    evidence = [Exhibit("Soler 2014, p. 4", RISE, "")]
    assert "Soler 2014" in as_prose(evidence, "Soler et al. saw no rise.")
    assert as_prose(evidence, "Brandt saw no rise.") == RISE


@pytest.mark.parametrize(
    ("claim", "evidence", "expected"),
    [
        ("Statins lowered the risk.", "The relative risk was 0.83 (p = 0.37).", True),
        ("Statins lowered the risk compared with no statins.", "The relative risk was 0.83 (p = 0.37).", True),
        ("Statins lowered the risk.", "The relative risk was 0.63 (p = 0.01).", False),
        ("Statins lowered the risk.", "The risk was lower, while cost was the same (p = 0.4).", False),
        ("Statins lowered the risk.", "The risk was lower, but this difference was not significant.", True),
        ("Statins lowered the risk.", "The risk was lower, but the change in cost was not significant.", False),
        ("The risk was lower, though not significantly.", "The relative risk was 0.83 (p = 0.37).", False),
        ("The risk tended to be lower.", "The relative risk was 0.83 (p = 0.07).", False),
        ("The relative risk was 0.83.", "The relative risk was 0.83 (p = 0.37).", False),
    ],
)
def test_a_direction_that_no_test_found_is_overstated(claim, evidence, expected):
    assert overstates(claim, evidence) == expected


def test_an_overstated_claim_gets_no_tick_whatever_the_model_says(memory, tmp_path):
    found, *_ = checked(
        memory, tmp_path, "Mulch raised yield", says("True", 0.999), "off", text="Yield rose (p = 0.3)."
    )
    assert found.status == "unsupported: the difference in its evidence is not significant"


@pytest.mark.parametrize(
    ("odds", "verdict"),
    [
        ({"True": 0.98, "False": 0.02}, "supported"),
        ({"True": 0.05, "False": 0.9}, "contradicted"),
        ({"True": 0.1, "Unknown": 0.8}, "unsupported"),
        ({"True": 0.1, "Well": 0.9}, "unchecked"),
    ],
)
def test_the_embedded_judge_goes_by_its_odds(memory, tmp_path, odds, verdict):
    key, model = add_paper(memory, tmp_path).key, ScriptedModel(embedded=True, judge=Reply("", odds=odds))
    assert [claim.verdict for claim in Assistant(memory, model=model).check(f"Ketoacidosis was rare [@{key}].")] == [
        verdict
    ]


@pytest.mark.parametrize(
    ("claim", "expected"),
    [
        ("It fell.", "It fell by 3 (no significant difference), and ours by 9 (significant)."),
        ("It fell (p = 0.18).", "It fell by 3 (p = 0.18), and ours by 9 (significant)."),
    ],
)
def test_the_embedded_judge_gets_statistics_in_words(claim, expected):
    evidence = "It fell by 3 ± 1 (95% CI -1 to 7; p = 0.18), and ours by 9 (P<.001) (Table 2)."
    assert in_words(evidence, claim) == expected


@pytest.mark.parametrize(
    ("fell", "rose", "verdict"),
    [(0.8, 0.99, "contradicted"), (0.99, 0.9, "supported"), (0.75, 0.01, "supported"), (0.9, 0.85, "unsupported")],
)
def test_the_embedded_judge_weighs_a_claim_against_its_opposite(memory, tmp_path, fell, rose, verdict):
    def judge(request):
        true = fell if "Ketoacidosis fell" in request.messages[0].text else rose
        return Reply("", odds={"True": true, "False": 1 - true})

    key, model = add_paper(memory, tmp_path).key, ScriptedModel(embedded=True, judge=judge)
    assert Assistant(memory, model=model).check(f"Ketoacidosis fell [@{key}].")[0].verdict == verdict
