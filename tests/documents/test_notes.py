"""Documents that have no pages: notes, tables and notebooks."""

import json

import pytest

from memoranda.documents.read import read_document
from memoranda.documents.sections import sections
from memoranda.documents.tables import pipe_table
from support.exports import Read

ROWS = [["plot", "ph", "nitrate_ppm"], *([f"P{number}", "5.5", str(number)] for number in range(400))]


def table(delimiter, before=""):
    return before + "\n".join(delimiter.join(row) for row in ROWS)


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("soil.csv", table(",")),
        ("soil.csv", table(";", "sep=;\n").replace(".", ",")),
        ("soil.csv", table(",", "Soil survey, spring\n\n")),
        ("soil.csv", table(";", "Soil survey;;\n;;\n# by Ann\n")),
        ("soil.tsv", table("\t")),
    ],
    ids=["commas", "semicolons", "title", "padded title", "tabs"],
)
def test_every_part_of_a_table_knows_its_columns(name, text):
    entries = Read(name, text).entries
    assert len(entries) > 1 and {entry.heading for entry in entries} == {"soil: plot, ph, nitrate_ppm"}
    assert "\n".join(entry.text for entry in entries) == text


def test_prose_around_a_table_has_only_the_notes_name():
    headings = [entry.heading for entry in Read("Soil.md", f"Before.\n\n{table('  |  ')}\n\nAfter.").entries]
    assert (headings[0], headings[1], headings[-1]) == ("Soil", "Soil: plot, ph, nitrate_ppm", "Soil")


@pytest.mark.parametrize(
    ("name", "text", "day"),
    [
        ("2026-03-04.md", "Text", 4),
        ("Meeting 20260305.md", "Text", 5),
        ("202603061412 Rye.md", "Text", 6),
        ("2026-03-04.md", "---\ncreated: 2026-03-07\n---\nText", 7),
        ("sample 2026-13-40.md", "Text", None),
        ("order 9202603041.md", "Text", None),
    ],
)
def test_a_note_is_dated_by_its_front_matter_or_its_name(name, text, day):
    at = Read(name, text).entries[0].at
    assert (at and at.astimezone().day) == day


@pytest.mark.parametrize(
    "authors", ["author: Ann Lee, Bo Wu", "authors:\n  - name: Ann Lee\n  - Wu, Bo", "author: Lee, Ann and Wu, Bo"]
)
def test_front_matter_makes_a_reference(authors):
    found = read_document(
        f"---\ntitle: Rye\n{authors}\nyear: 2021\ndoi: 10.1234/A\n---\nText".encode(), "a.md"
    ).reference
    assert ([str(author) for author in found.authors], found.label, found.doi) == (
        ["Ann Lee", "Bo Wu"],
        "Lee 2021",
        "10.1234/a",
    )


def test_inline_images_are_left_out_and_markdown_output_is_text():
    image = "data:image/png;base64," + "iVBORw0K+/" * 50 + "=="
    output = {"data": {"text/plain": "<IPython.core.display.Markdown object>", "text/markdown": ["**Rye** won."]}}
    cells = [
        {"cell_type": "markdown", "source": f"![pit]({image}) is deep.\n[a]: {image}\nNext line", "outputs": [output]}
    ]
    (page,) = read_document(json.dumps({"cells": cells}).encode(), "a.ipynb").pages
    assert page.text == "![pit](data:image/png) is deep.\n[a]: data:image/png\nNext line\n\n**Rye** won."


def test_front_matter_leaves_the_text_but_for_what_no_reference_holds():
    fields = "title: Rye\nauthor: Ann Lee\ndate: 2026-03-04\njournal: Soil\nvolume: 12\npages: 3--9\nurl: ask Bo\n"
    own = "tags:\n- cover-crop\nstatus: to read # by May"
    document = read_document(f"---\n{fields}{own}\naliases:\n---\n\n# Notes\nText".encode(), "a.md")
    assert document.pages[0].text == f"url: ask Bo\n{own}\n\n# Notes\nText"
    assert document.reference.formatted() == "Ann Lee (2026). Rye. Soil 12, 3-9."
    assert document.front_matter["date"] == "2026-03-04"


@pytest.mark.parametrize("text", ["---\nA thought between two rules.\n---\nMore", "Text\n\n---\ntitle: Rye\n---\n"])
def test_what_only_looks_like_front_matter_stays(text):
    assert read_document(text.encode(), "a.md").pages[0].text == text


def test_a_note_that_is_only_front_matter_is_not_empty():
    assert read_document(b"---\ntitle: Rye\nyear: 2021\n---\n", "a.md").pages[0].text == "Rye (2021)."


@pytest.mark.parametrize("paragraphs", range(30, 75, 4))
@pytest.mark.parametrize("form", ["Table 2. Acidity\n\n{}", "{}\n\nTable 2. Acidity", "## Acidity\n\n{}"])
def test_a_table_stays_whole_with_its_caption(paragraphs, form):
    prose, whole = (
        "The plots were sampled in the first week of May, after rain.\n\n" * paragraphs,
        form.format(pipe_table(ROWS[:90])),
    )
    text = f"{prose}{whole}\n\n{prose}".strip()
    parts = [part for part, _ in sections(text)]
    assert any(whole in part for part in parts) and "\n\n".join(parts) == text


def test_each_part_of_a_long_table_is_a_table():
    header, rule, *rows = pipe_table([*ROWS, *ROWS[1:]]).split("\n")
    parts = list(sections("\n".join(["Table 2. Acidity\n", header, rule, *rows])))
    assert len(parts) > 1 and {columns for _, columns in parts} == {"Table 2. Acidity: plot, ph, nitrate_ppm"}
    assert [row for part, _ in parts for row in part.split(f"{header}\n{rule}\n")[1].split("\n")] == rows


def test_a_cut_falls_before_a_heading_and_not_at_a_comment_in_code():
    prose = "The plots were sampled in May.\n\n"
    text = f"{prose * 60}## Methods\n\n### Code\n\n{prose * 40}```\nx = 1\n# a comment\ny = 2\n```\n\n{prose * 40}"
    assert [part[:10] for part, _ in sections(text)] == ["The plots ", "## Methods"]
