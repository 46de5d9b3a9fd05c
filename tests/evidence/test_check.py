import pytest

from memoranda.documents.document import Page
from memoranda.evidence.check.claims import Known, check
from memoranda.evidence.check.quotes import CitedText
from memoranda.evidence.citation import Citation, read_citations
from memoranda.evidence.claim import claims_in

CAPTION, HEADER = "Table 2. Yields after 12 weeks.", "| Site | Dry | Wet | Note |"
PAGE = f"""The wet plots did better.

{CAPTION}

{HEADER}
|---|---|---|---|
| Alder | 45 | 120 | a \\| b |
| Birch |  | -3.5 | late |
| Cedar | 7 | 9 |  |

| Farm | Cows |
| --- | --- |
| Elm | 14 |

[Figure: 0 10 20 30 Height]

Figure 1. Growth."""
TEXT = CitedText([Page("Opening.", 1), Page(PAGE, 2)])


def cited(quote):
    return TEXT.checked(Citation("1", quote=quote))


@pytest.mark.parametrize(
    "quote",
    [
        "| Alder | 45 | 120 | a \\| b |",
        "|Alder|45|120|a | b|",
        "Alder | 45 | 120",
        "Alder 45 120",
        "120",
        "| Birch | | -3.5 | late |",
        "Birch −3.5 late",
        f"{HEADER}\n| Alder | 45 |",
        f"{HEADER}\n| --- | --- | --- | --- |\n| Cedar | 7 | 9 | |",
        f"{CAPTION}\n{HEADER}\n| Cedar | 7 | 9 | |",
    ],
)
def test_a_row_or_cell_is_found_as_a_model_copies_it(quote):
    found = cited(quote)
    assert (found.verified, found.page, found.context) == (True, 2, f"{CAPTION}\n{HEADER}")


@pytest.mark.parametrize(
    "quote",
    [
        "| Birch | -3.5 | | late |",
        "| Birch | -3.5 | late |",
        "Birch 3.5",
        "Alder 45120",
        "| Alder | 120 | 45 |",
        f"{HEADER}\n| Elm | 14 |",
        f"{HEADER}\n| 7 | 9 |",
        f"Table 9. Losses.\n{HEADER}\n| Cedar | 7 | 9 | |",
    ],
)
def test_a_value_that_has_moved_is_not(quote):
    assert not cited(quote).stands


def test_the_words_inside_a_figure_are_never_a_verified_quote():
    assert [cited(quote).status for quote in ("10 20 30", "Figure 1. Growth.")] == ["read from a figure", "verified"]


@pytest.mark.parametrize(
    ("text", "quote", "faults"),
    [
        ("The risk was 1.2 (95% CI 1.1 to 1.4) [1].", "RR 1.2 (1.1–1.4)", []),
        ("Its 95% confidence interval was 1.1 to 1.4 [1].", "RR 1.2 (1.1–1.4)", []),
        ("It was 1.2 (95% CI 1.1 to 1.4) [1].", "RR 1.2 (90% CI 1.1–1.4)", ["95 not in its quotes"]),
        ("It was 1.2 (99% CI) [1].", "RR 1.2", ["99 not in its quotes"]),
        ("It helped 95% of them [1].", "RR 1.2", ["95 not in its quotes"]),
        ("2. In type 1 diabetes it was 1.2 (tables 2 and 3, p. 4) [1].", "RR 1.2", []),
        ("With $\\beta_0+b^2x_{3}$ it was 1.2 [1].", "RR 1.2", []),
        ("In Table 2, 85% had it [1].", "RR 1.2", ["85 not in its quotes"]),
    ],
)
def test_only_numbers_that_the_claim_asserts_are_held_to_its_quote(text, quote, faults):
    claim = claims_in(text, [Citation("1", quote=quote, verified=True)])[-1]
    assert check(claim, Known()).faults == faults


def test_a_tables_caption_is_evidence_for_its_rows():
    claims = claims_in("Cedar gave 7 at 12 weeks [1]. Alder gave 45. [1]", [cited("| Cedar | 7 | 9 |")])
    assert [check(claim, Known()).faults for claim in claims] == [[], ["45 not in its quotes"]]


def test_stored_citations_of_any_shape_are_read_as_far_as_they_fit():
    stored = [3, {"page": "x"}, {"quote": "a", "reference": {"year": "[forgotten]"}}]
    assert (read_citations(stored), read_citations("none")) == ([Citation(quote="a")], [])
