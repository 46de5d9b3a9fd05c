"""Research, reports and evidence tables on the page."""

import re
import threading

import pytest
from playwright.sync_api import expect

from memoranda import Assistant
from memoranda.assistant.context.layers import prompt
from support.browsing import choose, downloaded, expect_marked, go, overflows, press
from support.researcher import Researcher, add_trial, extract, stage_of
from support.scripted import act, answer, call, judging, text_of

PLOTS = "We followed 48 plots."


@pytest.fixture
def trials(memory, model, tmp_path):
    add_trial(memory, tmp_path, "Alder", 2019, 48, 31)
    add_trial(memory, tmp_path, "Cedar", 2023, 24, None)
    model.play(lambda request: extract(text_of(request)))


def export(page, format, style=""):
    page.get_by_role("button", name="Export the report").last.click()
    page.get_by_label(format).check()
    page.get_by_label("Citation style").fill(style)
    press(page, "Export")


def correct(page, cell, value):
    press(page, f"Correct {cell}")
    page.get_by_label(cell, exact=True).fill(value)
    page.keyboard.press("Enter")


def test_a_plan_is_amended_and_a_stopped_research_goes_on_to_a_report_that_is_exported_and_rechecked(page, model, site):
    researcher, held = Researcher(site), threading.Event()
    researcher.stages["gaps"] = {"plan": []}
    researcher.before = lambda name: name == "cost" and held.wait()
    model.play(researcher)
    go(page, "Research")
    page.get_by_label("Topic").fill(researcher.topic)
    press(page, "Make a plan")
    plan = page.get_by_label("Sub-questions, one a line")
    expect(plan).to_have_value("heat?\ncolour?")
    plan.fill("heat?\ncost?")
    plan.press("Escape")
    page.reload()
    expect(page.get_by_role("group", name="Plan")).to_contain_text(re.compile(r"at most \d+ model calls"))
    expect(plan).to_have_value("heat?\ncost?")
    press(page, "Start")
    expect(page.locator(".parts [data-state=done]")).to_have_text(["heat?"])
    expect(page.locator(".parts [data-state=started]")).to_have_text(["cost?"])
    press(page, "Stop")
    expect(page.locator(".report")).to_contain_text("1280 degrees")

    held.set()
    researcher.stages["write"] |= {"summary": "It needs 1280 degrees [1], and is cheap [2].", "sections": []}
    press(page, "Go on with it")
    press(page, "Start")
    expect(page.locator(".report h1").last).to_have_text("How celadon gets its colour")
    assert sorted(researcher.started) == ["cost", "cost", "heat"]

    go(page, "Research")
    page.locator(".row").click()
    page.get_by_role("link", name="Ask about it").click()
    expect(page.locator(".parts").last.locator("[data-state=done]")).to_have_text(["heat?", "cost?"])
    expect(page.locator(".steps").last).to_contain_text("Read page")
    page.get_by_label("Citation 2, verified").first.click()
    expect(page.get_by_role("dialog", name="Citation")).to_contain_text("Feldspar is cheap.")
    page.keyboard.press("Escape")
    name, exported = downloaded(page, lambda: export(page, "HTML"))
    assert (name, b"and is cheap" in exported) == ("How celadon gets its colour.html", True)

    site.page("/cost", "Cost", "Feldspar is dear now.")
    press(page, "Recheck")
    expect(page.locator(".check", has_text="Feldspar")).to_contain_text("No longer in the source")
    expect(page.locator(".check", has_text="1280")).to_contain_text("Still there")


def test_a_table_is_filled_in_reopened_sorted_and_corrected(page, memory, model, trials):
    model.judge = judging(contradicted=["31%"])
    go(page, "Library")
    press(page, "review")
    press(page, "Tabulate")
    page.get_by_label("Columns").fill("sample size\nmain result")
    press(page, "Fill in the table")
    expect(page.locator(".paper-heading")).to_be_visible()
    cells = ["48p. 2", "31%p. 3Contradicted: the paper differs", "24p. 2", "not stated"]
    expect(page.locator("td")).to_have_text(cells)
    expect(page.locator("td").get_by_role("img", name="Supported")).to_have_count(2)
    page.get_by_role("button", name="31%").click()
    expect_marked(page, "Mulch cut evaporation by 31%")

    asked = len(model.questions)
    page.set_viewport_size({"width": 320, "height": 640})
    go(page, "Tables")
    page.locator(".row").click()
    press(page, "sample size")
    expect(page.locator("tbody th a")).to_have_text(["Cedar 2023", "Alder 2019"])
    correct(page, "main result of Alder 2019", "<b>13%</b>")
    expect(page.locator("td").last).to_have_text("<b>13%</b>corrected")
    expect(page.locator("td").last).to_be_in_viewport()
    expect(page.get_by_role("link", name="Alder 2019")).to_be_in_viewport(ratio=1)
    page.reload()
    _, exported = downloaded(page, lambda: choose(page, "Export", "CSV"))
    assert PLOTS.encode() in exported and b"<b>13%</b>" in exported
    assert (len(model.questions), overflows(page)) == (asked, False)


def test_a_correction_outdates_a_report_which_is_revised_and_exported_in_a_style(page, memory, model, trials):
    def write(request):
        if request.system == prompt("research_revise_plan"):
            return {"change": ["Summary"], "plan": []}
        if request.system == prompt("research_revise"):
            return {"summary": "Alder followed some plots [1]."}
        pests = {"heading": "Pests", "text": "Alder found no slugs [1]."}
        written = {"title": "Plots", "summary": "Alder followed 48 plots [1].", "sections": [pests]}
        if stage := stage_of(request):
            return {"plan": {"plan": ["How many?"]}, "gaps": {"plan": []}, "write": written}[stage]
        return act(call("read_document", key="alder")) if len(request.messages) == 1 else answer("48 [1].", (1, PLOTS))

    model.judge = judging(unsupported=["slugs"])
    with Assistant(memory) as assistant:
        assistant.tabulate(["sample size (number)"], ["alder"])
        model.play(write)
        list(assistant.research("Plots?", within=["alder"], depth="quick"))
    go(page, "Tables")
    page.locator(".row").click()
    correct(page, "sample size (number) of Alder 2019", "many")
    expect(page.get_by_role("alert")).to_contain_text("number")
    page.get_by_label("sample size (number) of").fill("84")
    page.keyboard.press("Enter")
    expect(page.locator("td")).to_have_text("84corrected")

    go(page, "Research")
    page.locator(".row", has_text="Out of date").click()
    expect(page.locator(".prose mark")).to_have_text("Alder followed 48 plots")
    expect(page.locator(".warning")).to_contain_text("was corrected to 84")
    expect(page.locator(".claim.unsupported")).to_have_text("Alder found no slugs")
    expect(page.locator(".sign.supported")).to_have_count(0)
    press(page, "Revise")
    expect(page.locator("ins")).to_have_text("Alder followed some plots.")
    expect(page.locator("del")).to_have_text("Alder followed 48 plots.")
    expect(page.locator(".prose mark")).to_have_count(0)

    export(page, "Markdown", "vancuver")
    expect(page.get_by_role("dialog").get_by_role("alert")).to_contain_text("vancouver")
    press(page, "Cancel")
    assert b"some plots (Alder, 2019, p. 2)" in downloaded(page, lambda: export(page, "Markdown"))[1]
    assert b"(Alder, 2019" not in downloaded(page, lambda: export(page, "Markdown", "IEEE"))[1]
    choose(page, "Version 2 of 2", "Version 1")
    expect(page.locator(".prose")).to_contain_text("48 plots")
    expect(page.get_by_role("button", name="Revise")).to_have_count(0)
