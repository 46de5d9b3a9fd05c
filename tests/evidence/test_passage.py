"""How a document is cut, and what each passage knows of where it stands."""

import random
from itertools import pairwise

import pytest

from memoranda.documents.document import Page
from memoranda.evidence.passage import passages_of
from memoranda.evidence.sections import kind_of
from memoranda.evidence.sentences import sentence_spans
from support.studies import STUDY

HEADER = "| Plot | Yield |\n|---|---|"
ROWS = [f"| Plot number {n} by the river | {n}.5 |" for n in range(60)]


def cut(*texts):
    return passages_of([Page(text, number) for number, text in enumerate(texts, 1)])


def holding(passages, words):
    [passage] = [each for each in passages if words in each.text]
    return passage


@pytest.mark.parametrize(
    "sentences",
    [
        ["It fell by 2.5 mg (Fig. 3; cf. Lee et al. 2019).", "Dr. Wu, of the U.S. Army, agreed."],
        ["We grew E. coli and S. Typhi, e.g. in broth.", "See No. 4 on p. 12.", "15 plates grew."],
        ["It rose.12,13", "It fell.¹²", 'She said "no."', "They took vitamin D.", "The end came."],
        ["A line that is\nwrapped goes on.", "J. R. Smith wrote it."],
        ["产量提高了3.5%。", "他说：「好。」", "为什么？"],
    ],
)
def test_where_sentences_end(sentences):
    text = " ".join(sentences)
    assert [text[start:stop] for start, stop in sentence_spans(text)] == sentences


@pytest.mark.parametrize(
    ("heading", "kind"),
    [
        ("2. Materials and Methods", "methods"),
        ("IV. EXPERIMENTS", "results"),
        ("Results and Discussion", "results"),
        ("Strengths and limitations of this study", "limitations"),
        ("Résultats", "results"),
        ("三、研究方法", "methods"),
        ("Authors’ contributions", "back"),
        ("The kiln", ""),
    ],
)
def test_what_a_heading_is_for(heading, kind):
    assert kind_of(heading) == kind


def test_each_part_of_a_paper_knows_its_section():
    passages = cut(STUDY)
    expected = {
        "# Mulch": ("title", False),
        "University": ("front", False),
        "Creative Commons": ("front", False),
        "Dry summers": ("introduction", True),
        "Yield rose": ("results", True),
        "drawn by lot": ("methods", False),
        "one season": ("limitations", False),
        "Bell A.": ("references", False),
    }
    assert {words: (holding(passages, words).kind, holding(passages, words).abstract) for words in expected} == expected
    assert holding(passages, "drawn by lot").section == "Plots"


def test_a_section_runs_on_across_pages_until_a_heading_of_its_level():
    passages = cut("## Methods\n\nWe dug.", "We sowed.\n\n### Results of the pilot\n\nIt grew.", "## Travel\n\nBy bus.")
    assert [(each.page, each.kind) for each in passages] == [(1, "methods"), (2, "methods"), (2, "methods"), (3, "")]


def test_a_note_has_no_title_page_and_code_no_headings():
    passages = cut("# Meeting\n\nAnn Lee, Bo Wu\n\n## Summary\n\nWe met.\n\n```sh\n# Methods\n\nls\n```")
    assert [(each.section, each.kind) for each in passages] == [("Meeting", ""), ("Summary", "abstract")]


@pytest.mark.parametrize("layout", ["{caption}\n\n{table}", "{table}\n\n{caption}"])
def test_every_part_of_a_table_has_whole_rows_and_its_own_caption_and_header(layout):
    table = "\n".join([HEADER, *ROWS])
    pages = [layout.format(caption=f"Table {n}. Harvest {n}.", table=table) for n in (1, 2)]
    parts = [each for each in cut(*pages) if each.block == "table"]
    assert len(parts) > 4
    for part in parts:
        assert f"Harvest {part.page}." in part.shown
        assert part.shown.count("| Plot | Yield |") == 1
        assert part.text.endswith(".5 |")


def test_a_table_that_goes_on_overleaf_keeps_its_header():
    passages = cut(f"Table 1. Harvest.\n\n{HEADER}\n{ROWS[0]}", ROWS[1])
    assert passages[-1].context == "Table 1. Harvest.\n| Plot | Yield |"


def test_long_prose_is_cut_at_sentences():
    passages = cut(" ".join(f"Plot {n} gave 3.{n} t, as Lee et al. (2019) said of\nFig. 2." for n in range(80)))
    assert len(passages) > 5
    assert all(each.text.startswith("Plot") and len(each.text) <= 700 for each in passages)


def test_passages_hold_every_visible_character_once():
    chance = random.Random(0)
    pieces = ["\n", "\n\n", "\r\n", "## Abstract\n", "# T\n", "Methods\n", "Results: ", HEADER, "| a |\n", "```", "\f"]
    pieces += ["Table 1. ", "word " * 90, "x" * 1500, ". ", "。", "- ", "\u2028", "\xa0", "## References\n", "2019 "]
    for _ in range(200):
        texts = ["".join(chance.choices(pieces, k=chance.randrange(25))) for _ in range(2)]
        passages = cut(*texts)
        assert "".join("".join(each.text for each in passages).split()) == "".join("".join(texts).split())
        assert all(each.text == texts[each.part][each.start : each.stop] for each in passages)
        assert all((a.part, a.stop) <= (b.part, b.start) for a, b in pairwise(passages))
