import csv
import json
import threading
from io import BytesIO, StringIO

import openpyxl
import pytest

from memoranda import Assistant, Memory
from memoranda.assistant.tables.stored import remembered_table
from memoranda.assistant.tables.table import Cell, Quoted, Row, Table
from memoranda.errors import InputError, ModelError
from memoranda.memory.journal import Journal
from support.pdf import make_pdf
from support.researcher import COLUMNS, TRIALS, add_trial, extract
from support.scripted import ScriptedModel, answer, judging, text_of


@pytest.fixture
def papers(memory, tmp_path):
    return [add_trial(memory, tmp_path, name, *trial) for name, trial in TRIALS.items()]


@pytest.fixture
def tabulate(memory, papers):
    def run(columns=tuple(COLUMNS), within=("review",), reply=lambda text: extract(text), settings=(), **options):
        run.model = ScriptedModel(otherwise=lambda request: reply(text_of(request)), judge=judging())
        table = Assistant(memory, model=run.model, **dict(settings)).tabulate(columns, within, **options)
        run.calls = len(run.model.requests) + len(run.model.reflection_requests)
        return table

    return run


def supported(value, quote, page):
    return Cell(value, quote, page, True, verdict="supported", quotes=[Quoted(quote, page)])


def cells(table, key):
    return next(row.cells for row in table.rows if row.key == key)


def test_papers_are_asked_at_once_and_each_cell_has_its_quote_and_page(tabulate):
    together = threading.Barrier(3, timeout=20)
    table = tabulate(reply=lambda text: (together.wait(), extract(text))[1])
    assert cells(table, "alder") == {
        "sample size": supported("48", "We followed 48 plots.", 2),
        "main result": supported("31%", "Mulch cut evaporation by 31%.", 3),
    }
    assert cells(table, "cedar")["main result"] == Cell("not stated")
    assert (tabulate.calls, table.complete, table.warnings) == (3, True, [])


def test_a_new_paper_column_or_text_costs_only_its_own_calls(memory, tabulate, tmp_path):
    tabulate(["sample size"])
    assert cells(tabulate(["Sample  Size"]), "birch")["Sample Size"].value == "120"
    assert tabulate.calls == 0
    add_trial(memory, tmp_path, "Damson", 2024, 7, 5)
    tabulate(["sample size"])
    assert tabulate.calls == 1
    table = tabulate()
    assert (tabulate.calls, "- sample size" in text_of(tabulate.model.requests[0])) == (4, False)
    assert remembered_table(memory, (), ["review"]).records() == table.records()

    (tmp_path / "Damson.pdf").write_bytes(make_pdf("Notes from Damson farm.", "We followed 70 plots."))
    memory.import_file(tmp_path / "Damson.pdf", embed=False)
    assert (cells(tabulate(), "damson")["sample size"].value, tabulate.calls) == ("70", 1)
    tabulate(within=["alder"], refresh=True)
    assert tabulate.calls == 1


def test_cells_are_recalled_exported_and_forgotten(memory, tabulate, papers, tmp_path):
    table = tabulate()
    assert any(hit.role == "assistant" and "sample size: 120" in hit.text for hit in memory.recall("Birch sample size"))
    (tmp_path / "all.jsonl").write_text("\n".join(memory.export()), encoding="utf-8")
    with Memory(tmp_path / "other") as other:
        other.import_file(tmp_path / "all.jsonl", embed=False)
        assert remembered_table(other, COLUMNS, ["review"]).records() == table.records()
    memory.forget(session=papers[1].session)
    assert "120 plots" not in "\n".join(memory.export())


def test_checked_cells_are_findings_that_stay_out_of_the_summary(memory, tabulate, papers):
    def facts():
        return {fact.text: fact for fact in memory.facts()}

    tabulate()
    size = facts()["Alder 2019, sample size: 48"]
    assert (len(facts()), size.by, size.sources[0]["page"]) == (5, "assistant", 2)
    assert "sample size: 48" not in Journal(memory).summary(2000)

    memory.pin_fact(size.id)
    tabulate(refresh=True, reply=lambda text: json.dumps(extract(text)).replace('%"', '% less"'))
    assert sorted(facts())[:2] == ["Alder 2019, main result: 31% less", "Alder 2019, sample size: 48"]
    assert (len(facts()), Journal(memory).summary(2000).count("your finding")) == (5, 1)
    memory.forget(session=papers[0].session)
    assert [fact.text for fact in memory.facts(history=True) if "Alder" in fact.text] == []


def test_a_new_value_supersedes_its_own_cell_alone(memory, tabulate, tmp_path):
    add_trial(memory, tmp_path, "Damson", 2024, 48, 5)
    tabulate(["sample size"])
    other = {"cells": {"sample size": {"value": "31", "quote": "Mulch cut evaporation by 31%."}}}
    tabulate(["sample size"], ["alder"], lambda text: other, refresh=True)
    hits = [hit for hit in memory.recall("sample size 48") if "sample size: 48" in hit.text]
    assert {hit.text.split()[0]: bool(hit.caveat) for hit in hits} == {"Alder": True, "Damson": False}


def test_a_quote_is_checked_against_its_own_paper(tabulate):
    def careless(text):
        other = {"column": "sample size", "value": 120, "quote": "We followed 120 plots."}
        return {"cells": [other, {"column": "main result", "value": "13%", "quote": "Mulch cut evaporation by 31%"}]}

    table = tabulate(within=["alder"], reply=careless)
    size, result = cells(table, "alder").values()
    assert (size.verified, size.page, result.note) == (False, None, "Unsupported: 13 not in its quotes.")
    assert "| Alder 2019 | 120 **[unverified]** | 13% (p. 3) **[unsupported]** |" in table.markdown()
    assert "marked unverified" in table.warnings[0]


def test_the_schema_demands_every_column_by_name(tabulate):
    reply = {"cells": {name.title(): {"quote": "We followed 48 plots.", "value": 48} for name in COLUMNS}}
    assert tabulate(within=["alder"], reply=lambda text: reply).complete
    assert tabulate.model.requests[0].schema["properties"]["cells"]["required"] == list(COLUMNS)


def test_an_ordinary_answer_fills_one_column_but_not_two(tabulate):
    def plain(text):
        return answer("48 [1]", (1, "We followed 48 plots."))

    table = tabulate(reply=plain)
    assert (table.complete, len(table.warnings), "Quotes" in table.markdown()) == (False, 2, False)
    assert "one column at a time" in table.warnings[0]
    assert cells(tabulate(["size"], reply=plain), "alder") == {"size": supported("48", "We followed 48 plots.", 2)}


@pytest.mark.parametrize("failure", [ModelError("Out of quota."), "?", {"cells": []}])
def test_a_failure_costs_its_row_and_the_same_call_resumes(tabulate, failure):
    table = tabulate(reply=lambda text: failure if "Birch" in text else extract(text))
    assert (table.complete, cells(table, "birch")["sample size"]) == (False, Cell())
    assert "cells are missing for birch" in table.warnings[-1]
    assert (tabulate().complete, tabulate.calls) == (True, 1)


def test_a_model_that_always_fails_is_not_asked_for_every_paper(tabulate, monkeypatch):
    monkeypatch.setattr("memoranda.assistant.tables.tabulate.AT_ONCE", 1)
    monkeypatch.setattr("memoranda.assistant.tables.tabulate._FAILURES_IN_A_ROW", 2)
    with pytest.raises(ModelError, match="quota"):
        tabulate(reply=lambda text: ModelError("Out of quota."))
    assert len(tabulate.model.requests) == 2


def test_a_long_paper_shows_the_passages_for_each_column_and_says_so(memory, tabulate, tmp_path):
    pages = [f"Day {day} brought rain and wind to the valley again.\n" * 30 for day in range(30)]
    pages[17] += "The sample size was fixed. We followed 9 plots."
    (tmp_path / "long.pdf").write_bytes(make_pdf(*pages))
    memory.import_file(tmp_path / "long.pdf", tags=["long"], embed=False)
    size, result = tabulate(within=["long"], settings={"context_tokens": 2000}).rows[0].cells.values()
    assert (size.value, size.page, result.value) == ("9", 18, "not stated")
    assert "Only the likeliest passages" in result.note
    assert len(text_of(tabulate.model.requests[0])) < 10_000


@pytest.mark.parametrize(
    ("columns", "within", "said"),
    [
        (["a"], [], "which papers"),
        (["a"], ["review", "aldr"], "aldr"),
        ([], ["review"], "columns"),
        ([" "], ["review"], "name"),
        (["a", "A"], ["review"], "same name"),
    ],
)
def test_bad_input_is_refused_before_any_call(memory, tabulate, columns, within, said):
    with pytest.raises(InputError, match=said):
        tabulate(columns, within)
    assert (tabulate.model.requests, memory.sessions()) == ([], [])


def test_each_format_holds_the_same_cells():
    first = {"n": Cell("48", "=48 plots", 2, True), "paper": Cell("@é", "Words", None, True)}
    second = {"n": Cell("not stated"), "paper": Cell()}
    table = Table(["n", "paper"], [Row("a", "Alder 2019", "A", first), Row("b", "Birch 2021", "B", second)])
    row = next(csv.DictReader(StringIO(table.as_bytes("csv").decode("utf-8-sig"))))
    assert [row[name] for name in ("paper_", "n", "n: quote", "n: page", "paper")] == [
        "Alder 2019",
        "48",
        "'=48 plots",
        "2",
        "'@é",
    ]
    sheet = openpyxl.load_workbook(BytesIO(table.as_bytes("xlsx"))).active
    assert [cell.value for cell in sheet[2]][:6] == ["a", "Alder 2019", 48, "=48 plots", 2, True]
    frame = table.to_pandas()
    assert (frame["n"].sum(), frame["n"].isna().tolist(), frame.loc["a", "n: page"]) == (48, [False, True], 2)
    with pytest.raises(InputError, match=r"\.xlsx"):
        table.save("table.pdf")
