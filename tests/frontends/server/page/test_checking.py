"""A draft held to the library, and findings held to new papers."""

import io
import re

import docx
from playwright.sync_api import expect

from support.browsing import ask, choose, downloaded, expect_marked, go, overflows, pick, press
from support.pdf import make_pdf
from support.scripted import act, answer, call, judging
from support.serving import eventually
from support.shelf import add_papers

TRUE = "Young trees draw most of their water from the top 30 cm (Soler 2014)."
FALSE = "Mulch raised evaporation across the plots [@mulch]."


def test_a_draft_gets_a_verdict_for_each_claim_as_text_or_as_a_file(page, memory, model):
    add_papers(memory)
    model.judge = judging(contradicted=["raised"])
    go(page, "Check")
    page.get_by_label("Draft").fill(f"{TRUE} {FALSE} Bats prefer <b>rivers</b> to lakes (Nowak 1999).")
    press(page, "Check")
    verdicts = ["Supported", "Contradicted: the paper differs", re.compile("Unsupported.*Nowak")]
    expect(page.locator(".judged .verdict")).to_have_text(verdicts)
    press(page, "Soler 2014, p. 2")
    expect_marked(
        page.get_by_role("dialog", name="Citation"), "Young trees draw most of their water from the top 30 cm of soil"
    )
    page.set_viewport_size({"width": 320, "height": 640})
    page.reload()
    press(page, "Contradicted 1")
    expect(page.locator(".judged .passage")).to_have_text([FALSE])
    assert not overflows(page)

    written = docx.Document()
    written.add_paragraph(FALSE.replace("plots", "wet plots"))
    written.save(file := io.BytesIO())
    pick(page, "chapter.docx", file.getvalue())
    model.judging.clear()
    press(page, "Check")
    expect(page.locator(".working")).to_contain_text("Judging")
    go(page, "Library")
    model.judging.set()
    page.wait_for_function("() => Object.values(sessionStorage).some((kept) => kept.includes('wet plots'))")
    go(page, "Check")
    expect(page.get_by_role("button", name="All 1")).to_be_visible()
    name, data = downloaded(page, lambda: choose(page, "With comments", "Word"))
    [comment] = docx.Document(io.BytesIO(data)).comments
    assert (name, "contradicted" in comment.text, memory.sessions("chat")) == ("chapter (checked).docx", True, [])


def test_an_import_offers_to_revisit_and_a_contradicted_finding_loses_its_tick(page, memory, model):
    add_papers(memory)
    finding = "Mulch cut evaporation markedly"
    model.reply(
        act(call("read_document", key="mulch")), answer(f"{finding} [1].", (1, "mulch cut evaporation by a third"))
    )
    model.reflection = {
        "summary": "Mulch.",
        "facts": [{"kind": "fact", "subject": "mulch", "text": finding, "quote": finding}],
    }
    ask(page, "Go")
    eventually(memory.facts)
    go(page, "Facts")
    expect(page.locator(".fact .verdict")).to_have_text("Supported")

    model.judge = judging(contradicted=["Mulch cut"])
    go(page, "Import")
    pick(page, "new.pdf", make_pdf("Mulch did not cut evaporation in any of the 40 plots.", title="Mulch again"))
    page.get_by_role("link", name="Revisit them").click()
    press(page, "Revisit")
    expect(page.get_by_role("region", name="Revisited")).to_contain_text(re.compile("Contradicted.*did not cut"))
    page.reload()
    expect(page.locator(".fact .warning")).to_contain_text("did not cut")
    expect(page.locator(".fact .verdict")).to_have_count(0)
    expect(page.get_by_role("button", name="Revisit", exact=True)).to_have_count(0)
