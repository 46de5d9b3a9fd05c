"""PDFs in the layouts that publishers, LaTeX and Word give them."""

import pytest
from PIL import Image, ImageDraw, ImageFont
from reportlab.lib.utils import ImageReader

from memoranda.documents.pdf import scans
from memoranda.documents.pdf.right_to_left import in_reading_order
from memoranda.documents.read import read_document
from memoranda.documents.reference_list import reference_spans
from support.papers import FILLER, Sheet, make_paper
from support.pdf import make_pdf

TITLE = "Deep Drains Raise Rye Yields on Clay"
BOLD = "Times-Bold"


def read(sheet, **options):
    return read_document(sheet if isinstance(sheet, bytes) else sheet.pdf(), "a.pdf", **options)


def journal_with_a_banner():
    sheet = Sheet(title="PII: S0000-1111(19)00001-2", author="typesetter")
    sheet.line("Soil and Tillage Letters 193 (2019) 104-112", size=7, y=810)
    sheet.line("Contents lists available at the shop", size=8).line("Soil and Tillage Letters", size=20, gap=8)
    sheet.line("journal homepage: www.example.org/still", size=8, gap=6)
    sheet.line("Deep Drains Raise Rye Yields", size=14, gap=25).line("on Clay", ("*",), size=14)
    sheet.line("Marta de la Cruz", ("a,b",), ", Tom O'Neill", ("b",), size=11, gap=8)
    sheet.line("Department of Soil, Leeds", size=7, gap=4).line("Received 3 May 2017; Accepted 2 June 2018", size=7)
    sheet.text().line("https://doi.org/10.1234/j.still.2019.07.001", size=7, y=60)
    return sheet.line("© 2018 The Publisher. All rights reserved.", size=7, y=50)


def conference_with_authors_in_columns():
    sheet = Sheet().line(TITLE, size=17, font=BOLD)
    for x, name in ((60, "Ashok Rao"), (300, "Mei Lin")):
        sheet.line(name, font=BOLD, x=x, y=715).line("Field Research", x=x, y=703).line("a@example.org", x=x, y=691)
    sheet.y = 670
    sheet.line("Abstract", size=12, font=BOLD).text()
    return sheet.line("31st Conference on Soil Systems (CSS 2017), Long Beach, CA, USA.", size=9, y=45)


def preprint_in_a_later_version():
    sheet = Sheet(title="System Model").line("JOURNAL OF LATEX CLASS FILES, VOL. 14, NO. 8, AUGUST 2015", size=7, y=810)
    sheet.line(TITLE, size=24).line("Li Wei, Student Member, IEEE, and Ann B. Lee, Fellow, IEEE", size=11, gap=10)
    return sheet.text().line("II. System Model").text().sideways("arXiv:2011.01234v3 [cs.IT] 9 Mar 2022")


def title_in_capitals_no_larger_than_the_text():
    sheet = Sheet().line(TITLE.upper(), font=BOLD).line("JOHN K. SMITH AND EVA BERG", size=8, gap=14)
    return sheet.text().line("Received by the editors March 3, 1994.", size=8, y=100)


def working_paper_with_a_subtitle():
    sheet = Sheet(title="Microsoft Word - draft7.docx", author="Pat Typist").line("Working Paper", size=22)
    sheet.line(TITLE, size=18, gap=30).line("Evidence From Northern Farms", size=13, gap=8)
    sheet.line("Nora Haddad", size=12, gap=16).line("University of Leeds", gap=4).line("March 2020", gap=8)
    return sheet.text()


def report_that_names_nobody():
    sheet = Sheet(author="Pat Typist").line(TITLE, size=20).line("Lower Terrace", size=14, gap=6)
    sheet.text("As Okafor et al. (1998) showed, doi:10.1234/other.1, drains matter. See arXiv:2101.00001 too.").text()
    return sheet.line("Downloaded from example.org on March 3, 2024", size=7, y=40)


def thesis():
    sheet = Sheet().line("University of Leeds", size=14).line(TITLE, size=20, gap=80).line("by", size=12, gap=30)
    sheet.line("Ingrid Vestergaard", size=14, gap=10).line("A thesis for the degree of Doctor of Philosophy", gap=40)
    return sheet.line("June 2016", gap=20).turn().text()


def typescript():
    return Sheet().line(TITLE).line("Ann B. Lee and Bo Wu").line("Published 4 May 1988").text()


def preprint_with_each_author_over_an_affiliation():
    sheet = Sheet().line(TITLE, size=20).line("Ann Lee ( a@example.org )", gap=10).line("University of Leeds", x=70)
    for name in ("Bo Wu", "Eva Berg", "Tom Hale"):
        sheet.line(name).line("Institute of Soil https://orcid.org/0000-0000-0000-0000", x=70)
    return sheet.line("Research Article", gap=20).line("Posted Date: March 3rd, 2021", gap=10).turn().text()


def preprint_with_a_stamp_on_each_page():
    sheet = Sheet()
    for number in range(3):
        stamp = "bioRxiv preprint doi: https://doi.org/10.1101/2019.12.30.123456; this version posted January 2, 2020."
        sheet.line(f"{stamp} The copyright holder", size=7, y=820)
        if not number:
            sheet.line(TITLE, size=18).line("Ann LeeID, MBBS, Bo Browning, RN, Eva Clements, Tom Hale", size=11, gap=9)
        sheet.text().turn()
    return sheet


def only_metadata():
    return Sheet(title=TITLE, author="Lee, Ann; Wu, Bo").line("Introduction", size=14).text()


@pytest.mark.parametrize(
    ("layout", "families", "year", "identifier"),
    [
        (journal_with_a_banner, ["de la Cruz", "O'Neill"], 2019, "10.1234/j.still.2019.07.001"),
        (conference_with_authors_in_columns, ["Rao", "Lin"], 2017, None),
        (preprint_in_a_later_version, ["Wei", "Lee"], 2020, "2011.01234v3"),
        (title_in_capitals_no_larger_than_the_text, ["Smith", "Berg"], None, None),
        (working_paper_with_a_subtitle, ["Haddad"], 2020, None),
        (report_that_names_nobody, [], None, None),
        (thesis, ["Vestergaard"], 2016, None),
        (typescript, ["Lee", "Wu"], 1988, None),
        (preprint_with_each_author_over_an_affiliation, ["Lee", "Wu", "Berg", "Hale"], 2021, None),
        (
            preprint_with_a_stamp_on_each_page,
            ["Lee", "Browning", "Clements", "Hale"],
            2020,
            "10.1101/2019.12.30.123456",
        ),
        (only_metadata, ["Lee", "Wu"], None, None),
    ],
)
def test_a_title_page_is_read_and_nothing_is_guessed(layout, families, year, identifier):
    found = read(layout()).reference
    assert found.title.lower() == TITLE.lower()
    assert ([author.family for author in found.authors], found.year) == (families, year)
    assert (found.doi or found.arxiv) == identifier


@pytest.mark.parametrize(
    ("printed", "told"),
    [
        ("Soil Letters 193 (2019) 104-112", ("Soil Letters", "193", None, "104-112")),
        ("A. Lee et al. / Soil Letters 193 (2019) 104112", ("Soil Letters", "193", None, "104112")),
        ("Soils 2014, 4, 932-945; doi:10.1234/soils4040932", ("Soils", "4", None, "932-945")),
        ("Lee et al. BMC Soil Research 2014, 14:1", ("BMC Soil Research", "14", None, "1")),
        ("npj Soil (2021) 7:12", ("npj Soil", "7", None, "12")),
        ("J Soil Res. 2019;34(2):100–110", ("J Soil Res", "34", "2", "100-110")),
        ("Soil Chem. Phys., 19, 1–20, 2019", ("Soil Chem. Phys.", "19", None, "1-20")),
        ("SOIL REVIEW B 98, 045103 (2018)", ("SOIL REVIEW B", "98", None, "045103")),
        ("Soil Notes, Vol. 14, No. 8, pp. 21–30, 2015", ("Soil Notes", "14", "8", "21-30")),
        ("SOIL ONE | www.example.org October 2014 | Volume 9 | Issue 10 | e107412", ("SOIL ONE", "9", "10", "e107412")),
        ("Proceedings of SOIL 2018, pages 84–91", ("Proceedings of SOIL 2018", None, None, "84-91")),
        ("JOURNAL OF LATEX CLASS FILES, VOL. 14, NO. 8, AUGUST 2015", (None, None, None, None)),
        ("Draft of March 3, 2020, 14:05", (None, None, None, None)),
        ("Downloaded on 3 May 2021, 10:42", (None, None, None, None)),
        ("Telephone 44 (113) 496 0000", (None, None, None, None)),
    ],
)
def test_where_a_paper_says_that_it_appeared(printed, told):
    found = read(Sheet().line(printed, size=8, y=810).line(TITLE, size=18).text()).reference
    assert (found.venue, found.volume, found.issue, found.page_range) == told


def test_a_pages_own_number_is_not_the_articles():
    found = read(make_paper(TITLE, "", "", "")).reference
    assert (found.volume, found.issue, found.page_range) == ("4", "2", None)


def test_an_exponent_that_is_no_whole_number_is_written_out():
    sheet = Sheet().line(
        "So x", ("1/2",), " and 10", ("0.5",), " and e", ("-2t",), " on the 2", ("nd",), " day.", ("3,4",)
    )
    assert read(sheet).pages[0].text == "So x^(1/2) and 10^(0.5) and e^(-2t) on the 2nd day.³,⁴"


def test_an_exponent_stays_one_and_its_line_goes_on():
    sheet = Sheet().line("It held 10", ("6",), " cells per m", ("2",), ", or 5 x 10", ("-3",), " g in 2106 days.")
    assert read(sheet).pages[0].text == "It held 10⁶ cells per m², or 5 x 10⁻³ g in 2106 days."


def test_an_accent_printed_apart_joins_its_letter():
    sheet = Sheet().line("M", y=700).line("¨", x=69.5, y=700).line("uller wrote it", x=68.9, y=700)
    assert read(sheet).pages[0].text == "Müller wrote it"


@pytest.mark.parametrize(
    ("printed", "whole"),
    [
        ("led by Vester-\ngaard and", "led by Vestergaard and"),
        ("it was cost-\neffective then", "it was cost-effective then"),
        ("the no-till plots, as no-\ntill goes", "the no-till plots, as no-till goes"),
        ("the Navier-\nStokes law", "the Navier-Stokes law"),
        ("the high-\nest yield", "the highest yield"),
        ("pages 10-\n12 of it", "pages 10-12 of it"),
    ],
)
def test_a_word_broken_at_the_end_of_a_line(printed, whole):
    assert read(make_pdf(printed)).pages[0].text == whole


def test_running_heads_go_and_a_repeated_table_header_stays():
    sheet = Sheet()
    for number in range(1, 5):
        sheet.line("Soler and Wu", size=8, y=810).line(f"Page {number + 40} of 44", size=8, y=40)
        sheet.line("Plot Depth Yield").text(f"P{number} 45 7\n" * 3, gap=0).turn()
    assert [" ".join(page.text.split()) for page in read(sheet).pages] == [
        "Plot Depth Yield" + f" P{number} 45 7" * 3 for number in range(1, 5)
    ]


def test_a_filled_form():
    sheet = Sheet().line("Sample code:", y=700)
    sheet.canvas.acroForm.textfield(name="code", value="ZX-1", x=150, y=695, height=16)
    sheet.canvas.acroForm.textfield(name="blank", x=150, y=600, height=16)
    sheet.canvas.acroForm.checkbox(name="urgent", checked=True, x=60, y=650)
    sheet.canvas.acroForm.checkbox(name="frozen", x=60, y=620)
    assert read(sheet).pages[0].text == "Sample code: ZX-1\n\nurgent: Yes"


class Printed:
    """Characters in the order in which they stand from left to right, which PDFium may give in any order."""

    def __init__(self, visual):
        self.order = sorted(range(len(visual)), key=lambda at: at * 7 % 5)
        self.text = "".join(visual[at] for at in self.order)

    def advance(self, at):
        return 5 * self.order[at], 5 * self.order[at] + 5


@pytest.mark.parametrize(
    ("visual", "written"),
    [
        ("45.5 (הדשב) Field Crops םיליתש ועטינ םויה", "היום ניטעו שתילים Field Crops (בשדה) 45.5"),
        ("It says םלוע םולש there", "It says שלום עולם there"),
    ],
)
def test_right_to_left_text_is_put_in_reading_order(visual, written):
    glyphs = Printed(visual)
    assert in_reading_order(glyphs, list(glyphs.text), 0, len(glyphs.text), 10) == written


def scan_after_a_cover():
    picture = Image.new("L", (900, 200), 255)
    ImageDraw.Draw(picture).text((30, 60), "The rent is 450 pounds", font=ImageFont.load_default(60))
    sheet = Sheet().line("Cover sheet").turn()
    sheet.canvas.drawImage(ImageReader(picture), 50, 300, 450, 400)
    return sheet.turn().turn()


def test_scanned_pages_are_named_and_blank_ones_are_not():
    document = read(scan_after_a_cover())
    assert (document.scanned, document.page_count, len(document.pages)) == ([2], 3, 1)


@pytest.mark.skipif(not scans.can_recognise(), reason="needs the ocr extra")
def test_scanned_pages_are_read_by_ocr(monkeypatch):
    monkeypatch.setattr(scans, "_PIXELS", 800)
    document = read(scan_after_a_cover(), ocr=True)
    assert (document.pages[1].text, document.scanned, document.recognised) == ("The rent is 450 pounds", [], [2])


def test_the_outline_is_the_bookmarks_or_else_the_printed_headings():
    sheet = (
        Sheet().line("1 Drains", font=BOLD).text().turn().line("1.1 Depth", font=BOLD).line("2 Plots were wet").text()
    )
    assert [(part.title, part.level, part.page) for part in read(sheet).outline] == [
        ("1 Drains", 1, 1),
        ("1.1 Depth", 2, 2),
    ]
    sheet = Sheet()
    for name in ("Start", "End"):
        sheet.canvas.bookmarkPage(name)
        sheet.canvas.addOutlineEntry(name, name)
        sheet.text().turn()
    assert [(part.title, part.page) for part in read(sheet).outline] == [("Start", 1), ("End", 2)]


def test_a_reference_list_runs_over_pages_and_ends_at_an_appendix():
    cited = "Lee A (1999) Rye. Soil 4: 1-9.\nWu B (2004) Clay. Soil 9: 2-8.\n"
    pages = [
        "Contents\nReferences\n" + FILLER[0] * 20,
        f"The end.\nReferences\n{cited}",
        f"{cited}Appendix A\nIn 2020",
        cited,
    ]
    spans = reference_spans(pages)
    assert [page[span] for page, span in zip(pages, spans, strict=True)] == ["", f"References\n{cited}", cited, ""]


def test_the_tests_own_paper_is_read_as_it_was_made():
    found = read(make_paper(TITLE, doi="10.1234/a", arxiv="2101.00001v1")).reference
    assert (found.title, found.label, found.venue) == (TITLE, "Soler 2021", "Field Letters")
    assert found.identifiers == {"doi:10.1234/a", "arxiv:2101.00001"}
