import threading

import pytest

from memoranda import Memory
from memoranda.assistant.research.stored import open_report, report_changes, reports
from memoranda.assistant.tables.stored import set_cell
from memoranda.errors import InputError, ModelError
from support.researcher import TRIALS, add_trial
from support.review import DRAFT, Review, result_of
from support.scripted import act, answer, call

SIZES = "## Sizes\n\nAlder followed 48 plots [1, p. 2]. Birch followed **120** plots [2, p. 2].\n"


@pytest.fixture
def review(memory, tmp_path):
    for name in ("Alder", "Birch"):
        add_trial(memory, tmp_path, name, *TRIALS[name])
    review = Review(memory)
    review.table_id = review.table().id
    return review


def section(heading, text, **more):
    return {"sections": [{"heading": heading, "text": text, **more}]}


def test_a_report_is_judged_in_one_call_and_reopened_by_its_id(memory, review):
    result = review.research()
    assert (review.stages, len(review.model.judge_requests), result.warnings) == (["plan", "run", "write"], 1, [])
    [listed] = reports(memory)
    assert (listed.id, listed.title, listed.version) == (result.report.id, "Mulch and water", 1)
    opened = open_report(memory, listed.id)
    assert (opened.markdown(), opened.claims) == (result.answer, result.claims)
    assert [(claim.verdict, claim.text in result.answer) for claim in opened.claims] == [("supported", True)] * 4
    assert SIZES in result.answer and "Works found: 2. Read, in whole or in part: 2. Cited: 2." in result.answer


def test_a_failed_sentence_goes_back_once_and_then_is_marked(memory, review):
    review.judged = {"contradicted": ["raised"]}
    bad = DRAFT | {"summary": "Mulch raised evaporation by 31% {by 31%}. Straw is cheap in spring."}
    review.replies["write"] = [bad | section("Sizes", "Alder followed 84 plots {48 plots}."), bad]
    result = review.research()
    assert review.stages.count("write") == 2
    assert "is unsupported: 84 not in its quotes" in review.shown("write")
    marked = "**[contradicted: the paper differs]** Straw is cheap in spring. **[unsupported: it cites nothing]**"
    assert marked in open_report(memory, result.report.id).markdown()
    assert (len(result.warnings), SIZES in result.answer) == (2, True)
    assert "raised" not in memory.session(result.session).summary
    assert all("not to be believed" in hit.caveat for hit in memory.recall("raised") if "raised" in hit.text)


def test_a_second_draft_that_cites_nothing_leaves_the_first(review):
    id = review.research().report.id
    drafts = [section("Sizes", "Alder had 9 plots {48 plots}."), {"remove": ["Summary", "Sizes", "Effects"]}]
    assert "9 plots [1, p. 2]. **[unsupported" in review.revise(id, ["Summary", "Sizes", "Effects"], drafts).answer


@pytest.mark.parametrize("removed", [False, True])
def test_a_correction_outdates_a_report_and_reaches_the_next(memory, review, removed):
    id = review.research().report.id
    if removed:
        memory.remove_fact(next(fact.id for fact in memory.facts() if "size: 48" in fact.text))
    else:
        set_cell(memory, review.table_id, "alder", "sample size", "84")
    stale, said = open_report(memory, id), "withdrawn" if removed else "corrected to 84"
    assert stale.outdated == [f"Sizes: “Alder followed 48 plots.” Alder 2019, sample size was {said}."]
    assert "48 plots [1, p. 2]. **[out of date: " in stale.markdown() and "under “Sizes”" in stale.html()
    assert reports(memory)[0].out_of_date

    text = "Birch followed 120 plots {120 plots}." + " Alder had 84 {size: 84}." * (not removed)
    revised = review.revise(id, ["Sizes"], section("Sizes", text))
    assert "Alder followed 48" in review.shown("revise_plan") and f"was {said}" in review.shown("revise")
    assert "sample size: 48" not in review.shown("revise")
    assert (revised.report.outdated, revised.warnings, reports(memory)[0].out_of_date) == ([], [], False)


def test_a_report_on_the_whole_library_is_given_the_correction(memory, review):
    set_cell(memory, review.table_id, "alder", "sample size", "84")
    review.replies["run"] = [act(call("read_document", key="alder")), answer("48 [1].", (1, "We followed 48 plots."))]
    review.replies["write"] = {"summary": "Alder followed 48 plots {48 plots}."}
    result = review.research(within=None)
    assert "Alder 2019, sample size was corrected to 84" in review.shown("write")
    assert review.stages.count("write") == 2 and "Out of date. Summary" in result.warnings[0]


def test_a_revision_changes_only_what_its_plan_names(memory, review):
    id = review.research().report.id
    careless = {
        "title": "Another title",
        "sections": [
            {"heading": "Sizes", "text": "Sixty men took part."},
            {"heading": "effects", "text": "The cut was 18% {by 18%}."},
            {
                "heading": "Costs",
                "text": "Smith (2019) found it cheap {48 plots}. It pays [7, p. 55].",
                "after": "Sizes",
            },
        ],
        "remove": ["Summary"],
    }
    result = review.revise(id, ["Effects"], careless)
    assert review.stages == ["revise_plan", "revise", "revise"]
    assert result.answer.startswith("# Mulch and water") and f"31% [1, p. 3].\n\n{SIZES}\n## Costs" in result.answer
    assert "**[unsupported: Smith (2019) is not among the sources]**" in result.answer
    assert "It pays [?]. **[unsupported: it cites no checked quote]**" in result.answer
    changed = {each.heading: each for each in result.changes}
    assert (changed["Costs"].kind, changed["Effects"].removed) == ("added", ["Birch saw a cut of 18%."])
    assert (report_changes(memory, id), "Sizes" in changed) == (result.changes, False)
    assert [claim.verdict for claim in open_report(memory, id).claims].count("supported") == 4
    assert (reports(memory)[0].version, "Costs" in open_report(memory, id, 1).markdown()) == (2, False)


def test_bringing_it_up_to_date_reads_the_new_paper_and_no_other(memory, review, tmp_path):
    id = review.research().report.id
    add_trial(memory, tmp_path, "Damson", 2024, 7, 5)
    add_trial(memory, tmp_path, "Elm", 2024, 9, 6)
    memory.documents.edit("elm", tags=[])
    reads = act(call("read_document", key="damson"), call("read_document", key="elm"), call("search_web", query="x"))
    review.replies["run"] = [reads, answer("5% [1].", (1, "Mulch cut evaporation by 5%."))]
    text = "Birch saw a cut of 18% {by 18%}. Damson saw 5% {by 5%}."
    result = review.revise(id, ["Effects"], section("Effects", text), ["What did Damson find?"])
    assert "Damson 2024" in review.shown("revise_plan") and "Elm" not in review.shown("revise_plan")
    assert [step.ok for step in result.steps] == [True, False, False]
    assert SIZES in result.answer and "Damson saw 5% [3, p. 3]." in result.answer
    assert result.answer.count("It draws on") == result.answer.count("It draws on 3 of") == 1
    assert "“What was found?”; “What did Damson find?”" in result.answer


@pytest.mark.parametrize(
    "draft", [ModelError("Out of quota."), "?", {"sections": []}, {"remove": ["Summary", "Sizes", "Effects"]}]
)
def test_a_revision_that_fails_leaves_the_last_version(memory, review, draft):
    first = review.research()
    with pytest.raises(ModelError, match="Version 1 stays as it is"):
        review.revise(first.report.id, ["Summary", "Sizes", "Effects"], draft)
    assert open_report(memory, first.report.id).markdown() == first.answer


def test_so_does_one_that_is_stopped_or_refused(memory, review):
    id, stop = review.research().report.id, threading.Event()
    assert review.revise(id, ["Sizes"], lambda _: (stop.set(), section("Sizes", "Few."))[1], stop=stop) is None
    for wrong, named in (({"id": "r00000000"}, "no report"), ({"id": id, "style": "vancuver"}, "vancuver")):
        with pytest.raises(InputError, match=named):
            review.revise(change=[], draft={}, **wrong)
        assert review.asked == []
    assert reports(memory)[0].version == 1


def test_a_follow_up_stays_on_the_papers_and_can_revise(memory, review):
    assistant = review.assistant()
    id = result_of(assistant.research("What does mulch do?", within=["review"], depth="quick")).report.id
    calls = call("read_report", id=id), call("revise_report", instruction="Shorter."), call("search_web", query="x")
    review.replies |= {"run": [act(*calls), answer("Done.")], "revise_plan": {"change": ["Sizes"]}}
    review.replies["revise"] = {"remove": ["Sizes"]}
    opened, revised, searched = assistant.ask("Make the report shorter.").steps
    assert "Birch followed **120** plots [2]." in opened.output and "Quote: We followed 120 plots." in opened.output
    assert ("Removed: Sizes" in revised.output, searched.ok, reports(memory)[0].version) == (True, False, 2)


def test_every_version_is_exported_and_forgotten(memory, review, tmp_path):
    first = review.research()
    id = first.report.id
    review.revise(id, ["Summary", "Sizes"], section("Summary", "It helps a zebra {by 18%}.") | {"remove": ["Sizes"]})
    (tmp_path / "all.jsonl").write_text("\n".join(memory.export()), encoding="utf-8")
    with Memory(tmp_path / "other") as other:
        other.import_file(tmp_path / "all.jsonl", embed=False)
        assert [open_report(other, id, n).markdown() for n in (1, 2)] == [
            open_report(memory, id, n).markdown() for n in (1, 2)
        ]
        assert "version 2 of the report “Mulch and water”" in other.forget(matching="zebra").headline
        assert open_report(other, id).markdown() == first.answer
    whole = "the report “Mulch and water” (both versions)"
    assert whole in memory.forget(session=first.session, dry_run=True).headline
    assert whole in memory.forget(id).headline
    assert (reports(memory), "Mulch and water" in "".join(memory.export())) == ([], False)
