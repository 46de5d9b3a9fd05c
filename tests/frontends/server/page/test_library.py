"""The library on the page."""

import io
import re
import zipfile
from pathlib import Path

import pytest
from playwright.sync_api import expect

from memoranda.documents.reference import Author
from memoranda.memory.journal import Journal
from support.browsing import ask, choose, downloaded, expect_marked, go, overflows, pick, press, visit
from support.pdf import make_pdf
from support.scripted import act, answer, call
from support.shelf import MULCH, ROOTS, add_papers


@pytest.fixture
def papers(memory):
    add_papers(memory)


def test_two_files_of_one_name_are_two_papers(page, memory):
    go(page, "Import")
    for count, title in enumerate(("Roots of apple trees", "Bats over the river"), 1):
        pick(page, "paper.pdf", make_pdf(f"{title} are the subject.", title=title))
        expect(page.get_by_text("Ready to recall")).to_have_count(count)
    go(page, "Library")
    expect(page.locator(".paper")).to_have_count(2)
    assert {entry.title for entry in memory.library()} == {"Roots of apple trees", "Bats over the river"}


def test_papers_are_filtered_tagged_corrected_and_exported(page, memory, papers):
    go(page, "Library")
    page.get_by_label(f"Select {MULCH}").check()
    press(page, "Tag")
    page.get_by_role("dialog").get_by_label("Tags").fill("to read")
    page.keyboard.press("Enter")
    press(page, "to read")
    expect(page.locator(".paper .passage")).to_have_text([MULCH])
    name, exported = downloaded(page, lambda: choose(page, "Export", "BibTeX"))
    assert (name, re.findall(rb"@\w+\{(\w+)", exported)) == ("library.bib", [b"mulch"])

    press(page, "All")
    page.get_by_label("Filter the library").fill("soler 2014")
    expect(page.locator(".paper .passage")).to_have_text([ROOTS])
    page.get_by_text(ROOTS).click()
    press(page, "Edit")
    page.get_by_label("Authors").fill("van Dyke, Ann; Soler, Marta")
    page.get_by_label("Key").fill("mulch")
    press(page, "Save")
    expect(page.get_by_role("dialog").get_by_role("alert")).to_contain_text("mulch")
    page.get_by_label("Key").fill("dyke")
    press(page, "Save")
    expect(page.locator(".paper-heading")).to_contain_text("Ann van Dyke, Marta Soler · 2014")
    assert (memory.documents.get("dyke").label, page.url.endswith("/dyke")) == ("van Dyke 2014", True)


def test_a_question_is_held_to_the_chosen_paper_and_its_citation_opens_the_marked_quote(page, model, papers):
    quote = "draw most of their water from the top 30 cm"
    model.reply(act(call("read_document", key="roots", pages="2")), answer("Near the top [1].", (1, quote)))
    press(page, "Choose papers to ask about")
    page.get_by_role("dialog").get_by_label(ROOTS).check()
    press(page, "Done")
    ask(page, "How do trees get water, and does mulch help?")
    expect(page.locator(".source")).to_contain_text("Soler 2014, p. 2")
    assert "evaporation" not in "".join(model.questions)
    page.reload()
    expect(page.locator(".memory").first).to_contain_text("Soler 2014 · p.")
    expect(page.locator(".composer .chip")).to_have_text("Soler 2014")

    page.set_viewport_size({"width": 320, "height": 640})
    press(page, "Citation 1, verified")
    page.get_by_role("link", name="page 2").click()
    expect_marked(page, quote)
    assert (page.title().startswith(ROOTS), overflows(page)) == (True, False)
    page.get_by_role("link", name="Previous").first.click()
    expect(page.locator(".printed")).to_contain_text("We dug up 24 trees")
    press(page, "Text")
    expect(page.locator(".sheet")).to_contain_text("We dug up 24 trees")
    visit(page, "#/library/absent")
    expect(page.get_by_text("Nothing here")).to_be_visible()


def test_a_citation_opens_the_printed_page_beside_its_answer_until_the_paper_is_removed(page, memory, model, papers):
    quote = "their water from the top"
    model.reply(act(call("read_document", key="roots")), answer("Near the top [1].", (1, quote)))
    ask(page, "How do trees get water?")
    expect(page.locator(".answer")).to_be_visible()
    memory.documents.edit("roots", key="renamed")
    page.reload()
    press(page, "Citation 1, verified")
    beside = page.get_by_role("dialog", name="Citation")
    expect_marked(beside, quote)
    expect(page.locator(".answer .prose")).to_be_in_viewport()
    assert downloaded(page, lambda: press(beside, "Original")) == ("roots.pdf", Path("roots.pdf").read_bytes())
    beside.locator("mark", has_text="water").dblclick()
    press(beside, "Ask about this")
    expect(page.get_by_label("Message")).to_have_value("“water” (Soler 2014, p. 2)\n\n")

    chat = page.url
    beside.get_by_role("link", name=ROOTS).click()
    press(page, "Remove this paper")
    press(page, "Take it out")
    expect(page.locator(".paper .passage")).to_have_text([MULCH])
    page.goto(chat)
    press(page, "Citation 1, removed from the library")
    expect(beside).to_contain_text(re.compile(f"Removed from the library.*{quote}"))
    expect(beside.get_by_role("link")).to_have_count(0)
    page.keyboard.press("Escape")


def test_what_was_read_off_a_figure_is_neither_ticked_nor_flagged(page, memory, papers):
    cited = {
        "marker": "1",
        "quote": "about 40%",
        "page": 2,
        "figure": True,
        "work": memory.documents.get("roots").session,
    }
    Journal(memory).write("s", "About 40% [1].", role="assistant", details={"sources": [cited]})
    visit(page, "#/chat/s")
    press(page, "Citation 1, read from a figure")
    beside = page.get_by_role("dialog", name="Citation")
    expect(beside.get_by_alt_text("Page 2 as printed")).to_be_visible()
    expect(beside).to_contain_text("The model read this from a figure")
    expect(beside.locator("blockquote, mark, .warning")).to_have_count(0)


def test_a_documents_headings_and_tables_show_as_such_and_the_library_fills_during_an_import(page):
    held = []
    page.route("**/import?*", lambda route: held.append(route), times=1)
    go(page, "Import")
    pick(page, "plots.md", "# Plots\n\nSown 5*4 by 6*7.\n\n| plot | kg |\n|---|---|\n| north | 12 |")
    go(page, "Library")
    expect(page.get_by_text("No papers yet")).to_be_visible()
    held[0].continue_()
    page.locator(".paper a").click()
    expect(page.locator(".sheet :is(h1, p, td)")).to_have_text(["Plots", "Sown 5*4 by 6*7.", "north", "12"])


def test_editing_authors_leaves_an_organisation_whole_and_asks_about_a_comma(page, memory, papers):
    memory.documents.edit("roots", authors=[Author("World Bank")])
    visit(page, "#/library/roots")
    press(page, "Edit")
    page.get_by_label("Authors").fill(page.get_by_label("Authors").input_value() + "; Jane Doe, John Smith")
    press(page, "Save")
    press(page.get_by_role("dialog", name="Who is this?"), "Save")
    expect(page.locator(".paper-heading")).to_contain_text("World Bank, Jane Doe, John Smith")
    assert [author.family for author in memory.documents.get("roots").authors] == ["World Bank", "Doe", "Smith"]


def test_ticks_add_up_across_filters_and_tags_ignore_case(page, memory, papers):
    for key, tag in (("roots", "My Review"), ("mulch", "my review")):
        memory.documents.edit(key, add_tags=[tag])
    go(page, "Library")
    expect(page.get_by_role("group", name="Tag").get_by_role("button")).to_have_count(3)
    for title in (ROOTS, MULCH):
        page.get_by_label("Filter the library").fill(title)
        expect(page.locator(".paper .passage")).to_have_text([title])
        page.get_by_label(f"Select {title}").check()
    expect(page.locator(".selection")).to_contain_text("2 selected · 1 not shown")
    _, exported = downloaded(page, lambda: choose(page, "Export", "BibTeX"))
    assert sorted(re.findall(rb"@\w+\{(\w+)", exported)) == [b"mulch", b"roots"]
    press(page, "Clear")
    expect(page.locator(".selection .meta")).to_have_text("1 paper")


def test_a_chosen_paper_that_is_removed_drops_out_with_a_notice(page, memory, model, papers):
    go(page, "Library")
    press(page, "Ask")
    expect(page.locator(".composer .chip")).to_have_count(2)
    memory.documents.remove("mulch")
    ask(page, "Which?")
    expect(page.locator("#toast")).to_contain_text("1 choice is no longer in the library")
    expect(page.locator(".composer .chip")).to_have_text(["Soler 2014"])
    page.keyboard.press("Enter")
    expect(page.locator(".answer")).to_be_visible()


def test_an_imports_card_names_what_it_merged_or_skipped_and_says_when_it_used_nothing(page):
    with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
        for name in ("a.pdf", "copy of a.pdf"):
            archive.writestr(name, make_pdf("Roots drink near the top.", title=ROOTS))
        archive.writestr("broken.pdf", b"%PDF-1.4")
    go(page, "Import")
    pick(page, "papers.zip", packed.getvalue())
    expect(page.locator(".import details")).to_have_text(
        [re.compile("1 merged.*a.pdf"), re.compile("1 skipped.*broken")]
    )
    pick(page, "broken.pdf", b"%PDF-1.4")
    expect(page.locator(".import").first).to_contain_text(re.compile("Nothing was imported.*damaged"))
