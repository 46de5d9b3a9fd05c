from io import BytesIO

import bibtexparser
import docx
import lxml.html
import pytest

from memoranda.assistant.research.compose import Circumstances, Composer
from memoranda.assistant.research.draft import ReportDraft
from memoranda.assistant.research.evidence import Evidence, Finding
from memoranda.assistant.research.marking import Marking
from memoranda.assistant.research.report import report_of
from memoranda.evidence.citation import read_citations

ALDER = {
    "title": "Mulch on 3 clays",
    "authors": [{"family": "Alder", "given": "Ann"}],
    "year": 2019,
    "doi": "10.5555/a",
}


def cited(marker, url, quote, page=None, title="", **more):
    stored = {"marker": marker, "url": url, "title": title, "quote": quote, "verified": True, "page": page} | more
    return read_citations([stored])[0]


FIRST = [
    cited("1", "https://a.test/a.pdf", "Mulch cut evaporation by 31%.", 4, reference=ALDER),
    cited("2", "https://b.test/", "We saw a cut of 18%.", title="50% of <b>\\input{x}</b>\n# Farms"),
]
SECOND = [cited("1", "https://doi.org/10.5555/A", "We followed 1,200 plots.", 2, retracted=True)]


def report(summary, **draft):
    findings = [Finding("Effect?", "31% [1], or 18% [2].", FIRST, ["24.5"]), Finding("Size?", "Large [1].", SECOND)]
    draft = ReportDraft.model_validate({"summary": summary, "sections": [{"heading": "More", "text": "None."}]} | draft)
    about = Circumstances("Is it 45%?", "Mulch")
    return report_of(Composer(Marking(Evidence(findings), about.topic), about).report(draft))


@pytest.mark.parametrize(
    "sentence",
    [
        "It cut 31% [1], or 18% [2].",
        "It cut 31%. [1] Another saw 18%. [2]",
        "Alder et al. (2019) had **1200** plots [3].",
        "The mean is 24.5%, or about 25% [1].",
        "In “Mulch on 3 clays”, it “cut evaporation” [1].",
        "Use `x = 99` on GPT-4, and x[9] too [1].",
        "See https://b.test/ [2].",
    ],
)
def test_a_sentence_that_its_quotes_support_passes(sentence):
    assert report(sentence).flags == []


@pytest.mark.parametrize(
    ("sentence", "flagged"),
    [
        (
            "It cut 18% [1]. It cut 18% [2].",
            "It cut 18% [1, p. 4]. **[unsupported: 18 not in its quotes]** It cut 18% [2].",
        ),
        ("It cut 31%. So it helps [1].", "It cut 31%. **[unsupported: 31 not in its quotes]** So"),
        ("It is 45% [1].", "**[unsupported: 45 not in its quotes]**"),
        ("So $p = 0.01$ [1].", "**[unsupported: 0.01 not in its quotes]**"),
        ("It is “a miracle cure” [1].", "**[unsupported: the quoted words are not in its quotes]**"),
        ("It helps [1][9].", "It helps [1, p. 4], [?]. **[unsupported: it cites no checked quote]**"),
        ("It cut 31% [1, p. 9].", "It cut 31% [?]. **[unsupported: "),
        ("Others saw it too (Smith et al., 2019) [1].", "**[unsupported: Smith (2019) is not among the sources]**"),
        ("Straw is cheap there. So it helps [1].", "there. **[unsupported: it cites nothing]** So"),
        ("See [this](https://invented.test/a) [1].", "**[unsupported: the address is not a source]**"),
    ],
)
def test_code_flags_what_they_do_not(sentence, flagged):
    written = report(sentence)
    assert flagged in written.markdown()
    assert len(written.flags) == 1


def test_numbered_headings_ranges_and_pages_are_not_taken_for_figures():
    sections = [{"heading": "2. Effects", "text": "All saw it [1-3]. It cut 31% [1, p. 4]."}]
    written = report("", sections=sections, limits=["Only 2 works were read."])
    assert "## Effects\n\nAll saw it [1, pp. 2, 4], [2]. It cut 31% [1, p. 4]." in written.markdown()
    assert written.flags == []
    assert "It was 31 [1-3]. **[unsupported" in report("It was 31 [1-3].").markdown()


def test_sources_are_said_to_agree_only_if_the_model_weighed_them():
    assert "## Disagreements\n\nNone were noted." in report("It helps [1].", disagreements=[]).markdown()
    assert "## Disagreements\n\nNot assessed." in report("It helps [1].").markdown()


def test_a_row_of_a_table_is_checked_against_its_own_quotes():
    table = {"columns": ["Study", "Cut"], "rows": [["Alder [1]", "31%"], ["Farms [2]", 31], ["Short"]]}
    rows = report("", sections=[{"heading": "Compared", "table": table}]).markdown()
    assert "| Alder [1, p. 4] | 31% |\n| Farms [2] | 31 **[unsupported: 31 not in its quotes]** |\n| Short |  |" in rows


def test_a_work_has_one_reference_in_every_format():
    written = report("Some saw little [2]. One saw more [1][3].")
    assert "Some saw little [1]. One saw more [2, pp. 2, 4]." in written.markdown()
    entry = "[2] Retracted. Ann Alder (2019). Mulch on 3 clays. Cited at pp. 2, 4. https://doi.org/10.5555/a"
    written = report_of(written, "numbered")
    page = lxml.html.fromstring(written.html())
    assert page.get_element_by_id("reference-2").text_content() == entry
    assert page.xpath("//a[@href='#reference-2']/text()") == ["[2, pp. 2, 4]"]
    assert page.xpath("//script | //img | //link | //b") == []
    assert entry in [
        paragraph.text.replace("\t", " ") for paragraph in docx.Document(BytesIO(written.docx())).paragraphs
    ]
    assert "\n# Farms" not in written.markdown()

    farms, alder = bibtexparser.loads(written.bibtex()).entries
    assert (farms["url"], alder["ID"], alder["author"], alder["doi"]) == (
        "https://b.test/",
        "alder2019mulch",
        "Alder, Ann",
        "10.5555/a",
    )
    assert "\\input" not in farms["title"]


def test_findings_are_not_lost_to_a_draft_that_cites_nothing():
    assert "## Effect?\n\n31% [1, p. 4], or 18% [2]." in report("It helps.").markdown()
