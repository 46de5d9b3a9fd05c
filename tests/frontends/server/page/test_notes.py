"""Highlights and notes on the printed page, and Zotero."""

import re

from playwright.sync_api import expect

from support.browsing import go, overflows, press, visit
from support.pdf import make_pdf
from support.shelf import add_papers


def select(page, first, last):
    """By dragging over the printed words."""
    start, end = (page.locator(".words > span", has_text=word).bounding_box() for word in (first, last))
    page.mouse.move(start["x"] + 1, start["y"] + start["height"] / 2)
    page.mouse.down()
    page.mouse.move(end["x"] + end["width"] - 1, end["y"] + end["height"] / 2, steps=3)
    page.mouse.up()


def test_words_selected_in_print_are_noted_shown_found_and_forgotten(page, memory):
    add_papers(memory)
    visit(page, "#/library/roots/2")
    select(page, "their", "top")
    press(page, "Highlight or note")
    page.get_by_role("dialog").get_by_label("Note").fill("So <b>irrigate</b> shallowly.")
    press(page, "Save")
    expect(page.locator(".words .highlight")).to_have_text(["their", "water", "from", "the", "top"])
    expect(page.get_by_role("region", name="Notes")).to_contain_text("So <b>irrigate</b> shallowly.")
    assert [(note.page, note.passage) for note in memory.annotations()] == [(2, "their water from the top")]

    go(page, "Timeline")
    page.get_by_label("Search memory").fill("irrigate shallowly")
    page.locator(".row", has_text="Your note on Soler 2014").click()
    select(page, "Young", "draw")
    page.set_viewport_size({"width": 320, "height": 640})
    assert not overflows(page)
    press(page, "Ask about this")
    expect(page.get_by_label("Message")).to_have_value("“Young trees draw” (Soler 2014, p. 2)\n\n")
    page.go_back()
    press(page.get_by_role("region", name="Notes"), "Forget this note")
    press(page, "Forget")
    expect(page.locator(".highlight")).to_have_count(0)
    assert memory.annotations() == []


def test_zotero_brings_a_collection_with_its_highlights_and_asks_before_it_drops(page, server, memory):
    zotero = server.zotero
    pdf = make_pdf("Young trees drink near the top of the soil.")
    paper = zotero.paper("Deep roots", pdf=pdf, collections=[zotero.collection("Thesis")])
    zotero.highlight(paper, "drink near the top", "Check this.")
    zotero.paper("Elsewhere", author="Roy")

    def sync():
        press(page, "Import from Zotero")
        page.get_by_label("Thesis").check()
        press(page, "Import")

    go(page, "Import")
    zotero.enabled = False
    press(page, "Import from Zotero")
    expect(page.get_by_role("alert")).to_contain_text("Allow other applications")
    zotero.enabled = True
    sync()
    expect(page.locator(".import")).to_contain_text(re.compile("1 document.*1 highlight or note.*Ready to recall"))
    page.get_by_role("link", name="1 document").click()
    expect(page.locator(".words .highlight")).to_have_text(["drink", "near", "the", "top"])

    zotero.edit(paper, deleted=1)
    go(page, "Import")
    sync()
    press(page, "Review…")
    assert [entry.title for entry in memory.library()] == ["Deep roots"]
    press(page, "Drop")
    expect(page.locator(".import").first).to_contain_text("Dropped")
    assert memory.library() == []
