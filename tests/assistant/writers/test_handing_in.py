import re
from dataclasses import replace
from io import BytesIO
from zipfile import ZipFile

import docx
import lxml.html
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from memoranda.assistant.research.manuscript import Gathering, SearchMade
from memoranda.assistant.research.report import numbered_sources, report_of
from memoranda.assistant.research.sentences import sentences_in
from memoranda.assistant.writers.latex_text import formula, text
from memoranda.assistant.writers.omml import equation
from memoranda.assistant.writers.word_comments import with_comments
from memoranda.evidence.citation import Citation
from support.manuscripts import manuscript, source, work

ALDER = work("Alder, Bo", 2019, "Deep probes", venue="Soil", doi="10.5555/a_b", notes=("Weak; ask Tom.",))
ALDER = replace(ALDER, other=(("bibtex-file", "/home/ann/alder.pdf"),))
SOURCES = [source("alder", ALDER, 4, "It fell by a third."), source("birch", work("Birch, Al", 2021, "Bark"), 2)]
TEXT = r"""## Effects

It helps {1,0}. It saves 13 litres {0}.{!unsupported: 13 is not in its quotes} So $d = \bar{x}/s$.

|Paper|Result|
|-|-|
|Alder|Rose {0}{!contradicted: it fell}|
"""
GATHERING = Gathering([SearchMade("search_papers", "mulch", "2026-03-02")], [*"abcde"], [*"abc"])
REPORT = report_of(manuscript(TEXT, SOURCES, gathering=GATHERING))
HEADINGS = ["Effects", "How the evidence was gathered", "References", "Appendix: Quotes"]


def commented(document):
    """Each comment, by the text that it is on."""
    said, opened = {}, []
    for each in document.element.xpath("//w:t | //w:commentRangeStart | //w:commentRangeEnd"):
        if each.tag.endswith("}t"):
            said |= {number: said.get(number, "") + (each.text or "") for number in opened}
        else:
            (opened.append if each.tag.endswith("Start") else opened.remove)(int(each.values()[0]))
    return {said[comment.comment_id]: comment.text for comment in document.comments}


def test_word_is_fit_to_hand_in():
    document = docx.Document(BytesIO(REPORT.docx()))

    def styled(name):
        return [each.text for each in document.paragraphs if each.style.name == name]

    assert styled("Heading 1") == HEADINGS
    assert styled("Normal")[0] == (
        "It helps (Alder, 2019, p. 4; Birch, 2021, p. 2). It saves 13 litres (Alder, 2019, p. 4). So ."
    )
    assert document.element.xpath("//m:oMath/m:acc//m:t/text()") == ["x"]
    assert document.element.xpath("//w:p[w:fldSimple]//w:t/text()") == ["Table ", "1", ". ", "Effects"]
    assert styled("Bibliography") == [
        "Alder, B. (2019). Deep probes. Soil. https://doi.org/10.5555/a_b",
        "Birch, A. (2021). Bark.",
    ]
    assert styled("List Bullet")[:2] == ["2026-03-02, in scholarly indexes: “mulch”", "“It fell by a third.” (p. 4)"]
    assert styled("Normal")[1].startswith("Works found: 5. Read, in whole or in part: 3. Cited: 2.")
    assert commented(document) == {
        "It saves 13 litres (Alder, 2019, p. 4).": "Unsupported: 13 is not in its quotes",
        "Rose (Alder, 2019, p. 4)": "Contradicted: it fell",
    }


def test_a_note_style_makes_words_own_footnotes():
    file = ZipFile(BytesIO(report_of(REPORT, "chicago-notes-bibliography").docx()))
    assert file.read("word/document.xml").count(b"<w:footnoteReference ") == 3
    assert file.read("word/footnotes.xml").count(b"<w:footnoteRef/>") == 3
    assert b"doi.org" in file.read("word/_rels/footnotes.xml.rels")


def test_html_and_markdown_files_hold_the_same():
    page = lxml.html.fromstring(REPORT.html())
    assert [each.text for each in page.iter("h2")] == HEADINGS
    assert page.find(".//mark").text_content() == "It saves 13 litres (Alder, 2019, p. 4)."
    assert page.find(".//aside").text_content() == "?1 Unsupported: 13 is not in its quotes"
    assert (page.find(".//caption").text_content(), len(page.findall(".//math"))) == ("Table 1. Effects", 1)
    markdown = REPORT.as_bytes("md").decode()
    assert re.findall("(?m)^## (.*)", markdown) == HEADINGS
    assert "(Alder, 2019, p. 4).[^doubt-1] So" in markdown
    assert "[^doubt-1]: Unsupported: 13 is not in its quotes" in markdown


def test_the_answer_stays_numbered_like_its_sources():
    assert "helps [1, p. 4], [2, p. 2]. It saves 13 litres [1, p. 4]. **[unsupported: 13" in REPORT.markdown()
    assert [(each.marker, each.key) for each in numbered_sources(REPORT)] == [("1", "alder"), ("2", "birch")]
    assert report_of(REPORT, "numbered").as_bytes("md").decode() == f"{REPORT.markdown()}\n"
    assert "13 litres [1, p. 4]. So" in REPORT.shown()


def test_latex_cites_its_bib_and_spares_the_users_own(tmp_path):
    (tmp_path / "my-review.bib").write_text("@book{mine,}")
    for _ in range(2):
        REPORT.save(tmp_path / "my review.tex")
    assert sorted(each.name for each in tmp_path.iterdir()) == ["my review.tex", "my-review-2.bib", "my-review.bib"]
    assert (tmp_path / "my-review.bib").read_text() == "@book{mine,}"
    latex, bib = (tmp_path / "my review.tex").read_text(), (tmp_path / "my-review-2.bib").read_text()
    assert r"\citep[p.~4]{alder}.\doubt{Unsupported: 13 is not in its quotes} So \(d = \bar{x}/s\)." in latex
    assert r"\bibliography{my-review-2}" in latex
    assert r"\bibitem[{{Alder}(2019)}]{alder} Alder, B. (2019)." in latex
    assert re.findall(r"@\w+\{(.*),", bib) == ["alder", "birch"]
    assert not re.search("Tom|/home", latex + bib + REPORT.bibtex())


def test_a_works_own_fields_stay_text_in_latex(tmp_path):
    command = r"}\input{x}%^^5c"
    odd = work(f"{command}, {command}", 2020, command, venue=command, url=f"https://a.test/{command}", volume=command)
    report = manuscript("## \\input{x}\n\n$\\input{x}$ `\\input{x}` {0}", [source(command, odd, 1, command)])
    for data in report_of(report).files(tmp_path / "r.tex", "tex").values():
        assert not re.search(rb"\\input|\^\^", data)


@pytest.mark.parametrize(
    "tex",
    [
        r"\input{x}",
        r"^^5cinput{x}",
        r"\csname input\endcsname",
        r"a\)b",
        r"\begin{filecontents}",
        "}a{",
        "a&b",
        "a^b^c",
        "\\",
    ],
)
def test_a_formula_with_any_other_command_is_not_passed_on(tex):
    assert formula(tex) is None


def test_signs_that_latexs_text_fonts_lack():
    assert text("χ² ≤ 5% s⁻¹") == (
        r"\ensuremath{\chi}\textsuperscript{2} \ensuremath{\leq} 5\% "
        r"s\textsuperscript{\ensuremath{-}}\textsuperscript{1}"
    )
    assert formula(r"α = 5% \begin{cases}a&b\end{cases}") == r"{\ensuremath{\alpha}} = 5\% \begin{cases}a&b\end{cases}"


@pytest.mark.parametrize(
    ("tex", "path", "inside"),
    [
        (r"\frac{a}{b+1}", "m:f/m:den", "b+1"),
        (r"\sum_{i=1}^n (x_i - m)^2 + c", "m:nary/m:e/m:sSup/m:e/m:d", "xi−m"),
        (r"\sqrt[3]{x}", "m:rad/m:deg", "3"),
        (r"\begin{pmatrix}1&2\\3&4\end{pmatrix}", ".//m:mr[2]", "34"),
    ],
)
def test_equations_keep_their_shape(tex, path, inside):
    math = equation(tex)
    assert "".join(math.xpath(f"{path}//m:t/text()", namespaces={"m": math.nsmap["m"]})) == inside


PIECES = [
    r"\frac",
    r"\sum",
    r"\sqrt",
    r"\left",
    r"\right",
    r"\bar",
    r"\text",
    r"\\",
    r"\begin{matrix}",
    r"\end{matrix}",
]


@settings(max_examples=60, derandomize=True, deadline=None, database=None)
@given(st.lists(st.sampled_from([*PIECES, *"{}()[]^_&<x ", "&#1;"]), min_size=1, max_size=8).map("".join))
def test_no_formula_stops_the_writing(tex):
    assert (math := equation(tex)) is None or math.tag.endswith("oMath")
    assert (passed := formula(tex)) is None or passed.count("{") == passed.count("}")


def test_comments_go_on_the_sentences_of_a_users_own_file():
    draft = docx.Document()
    paragraph = draft.add_paragraph("It helps. It covers 5 m")
    paragraph.add_run("2").font.superscript = True
    paragraph.add_run(" a day. It helps. The end")
    draft.save(file := BytesIO())
    notes = [("It covers 5 m² a day.", "Wrong"), ("It helps.", "Second"), ("In a footnote.", "Lost")]
    document = docx.Document(BytesIO(with_comments(file.getvalue(), notes)))
    assert commented(document) == {
        "It covers 5 m2 a day": "Wrong",
        "It helps": "Second",
        "s": "On “In a footnote.”:\nLost",
    }
    assert document.paragraphs[0].text == paragraph.text
    assert [run.text for run in document.paragraphs[0].runs if run.font.superscript] == ["2"]


def test_a_web_page_has_the_day_of_the_research():
    page = Citation("", "https://soil.test/probes", "Probe depths", "At 45 cm.", True)
    text = report_of(manuscript("Deep {0}.", [page], gathering=GATHERING), "vancouver").markdown()
    assert "1. Probe depths [Internet]. [cited 2026 Mar 2]. Available from: <https://soil.test/probes>" in text


def test_a_claim_that_no_judge_has_read_gets_a_comment_too():
    stored = manuscript("It helps {0}. It lasts {1}.", SOURCES)
    first, second = sentences_in(stored.blocks[1], SOURCES)
    claims = [replace(first.claim, verdict="supported"), replace(second.claim, reason="the quota ran out")]
    report = report_of(replace(stored, claims=claims, sentences=[first.key, second.key]))
    assert commented(docx.Document(BytesIO(report.docx()))) == {
        "It lasts (Birch, 2021, p. 2).": "Unchecked: the quota ran out"
    }
