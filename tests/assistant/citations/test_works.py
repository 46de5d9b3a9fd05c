"""A citation points to its work, so what was written holds whatever happens in the library."""

import json

import pytest

from memoranda import Assistant, Memory
from memoranda.assistant.research.stored import shown_text, stored_report
from memoranda.assistant.tables.stored import remembered_table
from memoranda.memory.citations.upgrade import _text_hash
from memoranda.memory.library.card import card_of
from support.pdf import make_pdf
from support.researcher import COLUMNS, add_trial, extract
from support.scripted import ScriptedModel, act, answer, call, text_of

QUOTE = "Mulch cut evaporation by 31%."
READS = act(call("read_document", key="alder")), answer("It cut 31% [1].", (1, QUOTE))


@pytest.fixture
def written(memory, scripted, tmp_path):
    """An answer, a table and a report on one paper. Gives the report's session."""
    add_trial(memory, tmp_path, "Alder", 2019, 48, 31)
    scripted(*READS, session="asked").ask("How much?")
    Assistant(memory, model=ScriptedModel(otherwise=lambda request: extract(text_of(request)))).tabulate(
        COLUMNS, "alder"
    )
    draft = {"title": "Mulch", "summary": "It cut 31% [1].", "sections": [{"heading": "More", "text": "It helps [1]."}]}
    assistant = scripted(*READS, draft)
    list(assistant.research("Does mulch help?", depth="quick", within=["alder"], plan=["How much?"]))
    return assistant.session


def source_in(memory):
    return memory.turns("asked")[-1].details["sources"][0]


def assert_all_show(memory, report, key, label):
    assert (source_in(memory)["key"], source_in(memory)["label"]) == (key, f"{label}, p. 3")
    [row] = remembered_table(memory, COLUMNS, [key]).rows
    assert (row.label, [cell.value for cell in row.cells.values()]) == (label, ["48", "31%"])
    assert {fact.text: fact.sources[0]["key"] for fact in memory.facts()} == {
        f"{label}, sample size: 48": key,
        f"{label}, main result: 31%": key,
    }
    [cited] = stored_report(memory, report).references
    assert (cited.key, cited.reference.label) == (key, label)
    assert f"{label.split()[0]} (2019)" in shown_text(memory.turns(report)[-1])
    [checked] = Assistant(memory, model=ScriptedModel()).recheck("asked")
    assert (checked.status, checked.key) == ("present", key)


def test_all_that_was_written_follows_an_edit_though_another_paper_takes_the_key(memory, scripted, written, tmp_path):
    memory.documents.edit("alder", key="aspen19", authors=["Ann Aspen"], title="Straw")
    (other := tmp_path / "other").mkdir()
    add_trial(memory, other, "Birch", 2001, 5, 6)
    memory.documents.edit("birch", key="alder")
    assert_all_show(memory, written, "aspen19", "Aspen 2019")

    assistant = scripted(answer("Yes."), session="asked")
    assistant.ask("Sure?")
    prompt = text_of(assistant.model.requests[0])
    assert "It cited: Aspen 2019, p. 3, key aspen19" in prompt
    assert str(tmp_path / "Alder.pdf") not in prompt


def test_an_export_of_format_2_gets_its_pointers_on_import(memory, written, tmp_path):
    with memory.record.read() as tx:
        version = _text_hash(tx, card_of(tx, memory.documents.get("alder").session))
    memory.documents.edit("alder", key="aspen19", authors=["Ann Aspen"])
    lines = [json.loads(line) for line in memory.export()]
    for details in (line.get("details", {}) for line in lines):
        for source in details.get("sources", []):
            del source["work"]
        if "cell" in details:
            del details["cell"]["work"]
            details["cell"]["version"] = version
    (tmp_path / "old.jsonl").write_text("\n".join(map(json.dumps, lines)))
    with Memory(tmp_path / "new") as new:
        new.import_file(tmp_path / "old.jsonl", embed=False)
        assert_all_show(new, written, "aspen19", "Aspen 2019")


def test_the_citations_of_a_removed_work_stay_and_say_so(memory, written):
    memory.documents.remove("alder")
    assert (source_in(memory)["removed"], source_in(memory)["key"], source_in(memory)["verified"]) == (True, None, True)
    assert "Removed from the library." in stored_report(memory, written).markdown()
    assert all(fact.sources[0]["removed"] for fact in memory.facts())
    hit = next(hit for hit in memory.recall("It cut 31%") if hit.session == "asked" and hit.role == "assistant")
    assert hit.caveat == "It cites Alder 2019, since removed from the library."
    assert [each.removed for each in Assistant(memory, model=ScriptedModel()).recheck("asked")] == [True]


def test_an_answers_numbers_are_held_to_its_quotes(memory, scripted, tmp_path):
    add_trial(memory, tmp_path, "Alder", 2019, 48, 31)
    text = "Alder (2019) cut 31%, above your 20% [1]. It helped 85% of plots [1]. I read 3 pages."
    result = scripted(READS[0], otherwise=answer(text, (1, QUOTE))).ask("Is it above 20%?")
    assert result.warnings == ["Unsupported: “It helped 85% of plots.” (85 not in its quotes)."]


def test_a_quote_that_an_earlier_reader_garbled_is_no_change_of_the_source(memory, written, tmp_path):
    def status():
        return [each.status for each in Assistant(memory, model=ScriptedModel()).recheck("asked")]

    turn = memory.turns("asked")[-1]
    turn.details["sources"][0]["quote"] = "Mulch cut evap oration by 31%."
    with memory.record.write() as tx:
        tx.turns.set_details(turn.id, turn.details)
    assert status() == ["present"]
    (tmp_path / "Alder.pdf").write_bytes(make_pdf("Notes from Alder farm.", "We followed 48 plots.", "It failed."))
    assert status() == ["changed"]
    memory.import_file(tmp_path / "Alder.pdf", embed=False)
    assert status() == ["changed"]
