"""Choosing passages by what a question wants, with no store."""

import pytest

from memoranda.documents.document import Page
from memoranda.evidence.passage import passages_of
from memoranda.evidence.select import ranked, select
from memoranda.evidence.wanted import wanted_by
from memoranda.text.tokens import count_tokens
from support.studies import STUDY

PAGES = [Page(STUDY)]


@pytest.mark.parametrize(
    ("question", "answer"),
    [
        ("What effect has mulch on the yield of barley, compared with bare soil?", "6.2 t"),
        ("How was the yield of barley measured?", "weighed"),
        ("How were fields put into groups?", "by lot"),
        ("Any caveats?", "one season"),
        ("这项研究有什么局限？", "one season"),
        ("What is tilth?", "crumbles"),
    ],
)
def test_the_answer_beats_the_title_and_introduction_that_repeat_the_question(question, answer):
    assert answer in ranked(question, passages_of(PAGES))[0].text


@pytest.mark.parametrize(
    ("question", "wanted"),
    [
        ("Fasse den Artikel zusammen", "overview"),
        ("what does this paper say?", "overview"),
        ("Quelles sont les limites ?", "limit"),
        ("Did tutoring raise the physical component summary score of older pupils in rural schools?", "result"),
        ("Which optimiser did they use?", "method"),
        ("Why do glaciers surge?", "reason"),
        ("soil probes", ""),
    ],
)
def test_what_a_question_wants(question, wanted):
    assert wanted_by(question) == wanted


def test_an_overview_is_the_abstract_and_the_conclusions():
    assert all(each.abstract or each.kind == "conclusion" for each in ranked("Summarise it", passages_of(PAGES))[:4])


def test_questions_share_a_budget_and_passages_keep_their_order():
    chosen = select(["limitations", "effect on yield"], PAGES, 55)
    assert [each.kind for each in chosen] == ["results", "limitations"]
    assert sum(count_tokens(each.shown) for each in chosen) <= 55


def test_a_question_without_words_or_a_document_without_text():
    assert len(ranked("?", passages_of(PAGES))) == len(passages_of(PAGES))
    assert select(["yield"], [Page(" ")], 100) == []


def test_a_table_is_found_by_its_number():
    tables = "".join(f"\n\nTable {n}. Plots.\n\n| Plot | t |\n|---|---|\n| p | {3 - n} |" for n in (1, 2))
    passages = passages_of([Page(f"Table 2 shows what table 1 does, and table 2 more.{tables}")])
    assert ranked("What is in table 2?", passages)[0].text.startswith("Table 2. Plots.")
