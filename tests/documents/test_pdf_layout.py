"""A PDF's pages as Markdown: headings, paragraphs, tables and figures."""

import io
import textwrap

import pytest
from pypdfium2 import PdfDocument
from reportlab.lib import colors
from reportlab.pdfgen.canvas import Canvas
from reportlab.platypus import Table

from memoranda.documents.pdf import read as pdf_reader
from memoranda.documents.read import read_document
from memoranda.documents.tables import pipe_table
from memoranda.errors import InputError
from support.papers import FILLER, Sheet
from support.pdf import make_pdf

BOLD = "Times-Bold"
PROSE = " ".join(FILLER)
NESTS = [
    ["Site", "Spring", "Summer", "Autumn"],
    ["Ash", "14", "22", "9"],
    ["Elm", "", "12", "31"],
    ["Old oak", "8 (2.5)", "17", ""],
]
LOOKS = {
    "bare": [],
    "grid": [("GRID", (0, 0), (-1, -1), 0.5, colors.black)],
    "rules": [("LINEABOVE", (0, 0), (-1, 1), 0.5, colors.black), ("LINEBELOW", (0, -1), (-1, -1), 0.5, colors.black)],
    "stripes": [("ROWBACKGROUNDS", (0, 0), (-1, -1), [colors.lightgrey, colors.white])],
}


def blocks(sheet, page=0):
    return read_document(sheet.pdf(), "a.pdf").pages[page].text.split("\n\n")


def column(sheet, x, y, text=PROSE, width=52):
    for at, line in enumerate(textwrap.wrap(text, width)):
        sheet.line(line, x=x, y=y - 12 * at)
    return sheet


def draw(sheet, rows, look, x, top, more=()):
    table = Table(rows, style=[*LOOKS[look], ("VALIGN", (0, 0), (-1, -1), "TOP"), *more])
    table.drawOn(sheet.canvas, x, top - table.wrapOn(sheet.canvas, 500, 800)[1])
    return sheet


@pytest.mark.parametrize("look", LOOKS)
def test_a_table_in_one_column_leaves_the_other_whole(look):
    sheet = draw(Sheet().line("Table 1. Nests by season", y=760), NESTS, look, 60, 750)
    column(column(sheet, 60, 650), 310, 760, f"{PROSE} {PROSE}")
    assert blocks(sheet) == ["Table 1. Nests by season", pipe_table(NESTS), PROSE, f"{PROSE} {PROSE}"]


@pytest.mark.parametrize("look", LOOKS)
def test_a_table_across_both_columns_and_two_side_by_side(look):
    wide = [[*row, *row[1:], *row[1:]] for row in NESTS]
    other = [[cell.replace("1", "5") for cell in row] for row in NESTS]
    sheet = draw(draw(draw(Sheet(), wide, look, 60, 800), NESTS, look, 60, 600), other, look, 310, 600)
    column(column(sheet, 60, 700), 310, 700)
    assert [block for block in blocks(sheet) if block[0] == "|"] == [pipe_table(rows) for rows in (wide, NESTS, other)]


def test_a_table_does_not_grow_into_a_wider_one_under_it():
    narrow = [row[:2] for row in NESTS[:2]]
    sheet = draw(Sheet().line("Table 1. Nests", x=100, y=760), narrow, "rules", 100, 750)
    draw(sheet.line("Table 2.", y=700).line("Nests by season", x=110, y=700), NESTS, "rules", 60, 695)
    assert blocks(sheet) == ["Table 1. Nests", pipe_table(narrow), "Table 2. Nests by season", pipe_table(NESTS)]


@pytest.mark.parametrize("look", ["bare", "grid"])
@pytest.mark.parametrize(("turn", "origin"), [(90, (700, 0)), (270, (-100, 800)), (180, (590, 900))])
@pytest.mark.parametrize("shown_upright", [True, False])
def test_a_table_that_is_printed_sideways(look, turn, origin, shown_upright):
    sheet = Sheet()
    sheet.canvas.translate(*origin)
    sheet.canvas.rotate(turn)
    draw(sheet.line("Table 2. Nests", y=510), NESTS, look, 60, 500)
    data = sheet.pdf().replace(b"/Rotate 0 ", b"/Rotate %d " % (turn * shown_upright))
    assert read_document(data, "a.pdf").pages[0].text == f"Table 2. Nests\n\n{pipe_table(NESTS)}"


@pytest.mark.parametrize("look", ["bare", "grid", "rules"])
def test_cells_that_span_or_have_several_lines(look):
    rows = [
        ["Plot", "Before draining", "", "After draining", ""],
        ["", "Mean", "SD", "Mean", "SD"],
        ["Lower terrace by\nthe stream", "31.25", "4.70", "35.05", "4.10"],
        ["Ridge", "28.00", "3.90", "29.55", "4.00"],
        ["Bank", "21.00", "2.90", "22.55", "3.00"],
    ]
    spans = [("SPAN", (1, 0), (2, 0)), ("SPAN", (3, 0), (4, 0)), ("SPAN", (0, 0), (0, 1))]
    sheet = draw(Sheet(), rows, look, 60, 700, [*spans, ("ALIGN", (1, 0), (-1, -1), "CENTER")])
    assert blocks(sheet) == [pipe_table(rows)]


@pytest.mark.parametrize(
    "rows",
    [
        [(f"[{n}]", f"Lee A, Wu B ({1990 + n}) Rye on clay. Soil 4: 1-9.") for n in range(1, 7)],
        [("•", thing) for thing in ("Spades", "Rakes", "Twine and pegs", "Seed")],
        [(f"y{n}", f"= a + {n} sin b", f"({n})") for n in range(1, 6)],
        [(str(n), name, str(3 * n)) for n, name in enumerate(("Drains", "Plots", "Yields", "Costs", "Plans"), 1)],
        [("Ann Lee", "Bo Wu", "Eva Berg"), ("Leeds",) * 3, ("England",) * 3, ("a@example.org",) * 3],
        list(zip(*[textwrap.wrap(PROSE, 32)] * 3, strict=True)),
    ],
    ids=["references", "bullets", "formulas", "contents", "authors", "prose"],
)
def test_what_merely_lines_up_is_no_table(rows):
    text = "\n\n".join(blocks(draw(Sheet(), rows, "bare", 60, 700)))
    assert "|" not in text and text.split() == " ".join(cell for row in rows for cell in row).split()


def test_a_figure_keeps_its_labels_out_of_the_text():
    sheet = column(Sheet(), 60, 780, width=100)
    sheet.canvas.grid([100, 200, 300], [550, 600, 650, 700])
    sheet.canvas.bezier(100, 550, 150, 700, 250, 560, 300, 690)
    for at in range(3):
        sheet.line(str(10 * at), size=8, x=85, y=550 + 50 * at).line(f"day {at}", size=8, x=95 + 100 * at, y=540)
    assert blocks(sheet.line("Figure 1. Growth of rye.", y=515)) == [
        PROSE,
        "[Figure: 0 day 0 10 day 1 20 day 2]",
        "Figure 1. Growth of rye.",
    ]


def test_a_sentence_goes_on_past_a_table_in_the_next_column():
    start, rest = PROSE.split(" depend ")
    sheet = column(Sheet(), 60, 200, start).line("Table 1. Nests", x=310, y=760)
    column(draw(sheet, NESTS, "rules", 310, 750), 310, 650, f"depend {rest}")
    assert blocks(sheet) == [PROSE, "Table 1. Nests", pipe_table(NESTS)]


def test_headings_have_levels_and_may_run_in():
    sheet = Sheet().line("Deep Drains", size=18, font=BOLD).line("Ann Lee and Bo Wu", size=12, font=BOLD, gap=8)
    sheet.text(f"Abstract—{FILLER[0]}")
    sheet.line("Methods", size=12, font=BOLD, gap=10).line("Study site", font="Times-Italic", gap=6).text(
        FILLER[1], gap=2
    )
    sheet.line("Drains.", font=BOLD, gap=10).line(FILLER[2], x=96, y=sheet.y)
    sheet.line("What we found", size=12, font=BOLD, gap=10).text(FILLER[0]).text("# of plots: 12")
    assert blocks(sheet) == [
        *("# Deep Drains", "Ann Lee and Bo Wu", "## Abstract", FILLER[0], "## Methods", "### Study site", FILLER[1]),
        *("#### Drains", FILLER[2], "## What we found", FILLER[0], "\\# of plots: 12"),
    ]


@pytest.mark.parametrize(("x", "every"), [(35, 1), (35, 5), (540, 1)])
def test_a_manuscripts_line_numbers_go(x, every):
    sheet, text = Sheet(), " ".join([PROSE] * 6)
    for number, line in enumerate(textwrap.wrap(text, 60), 1):
        if number % every == 0:
            sheet.line(str(number), size=8, x=x, y=780 - 22 * number)
        sheet.line(line, y=780 - 22 * number)
    assert " ".join(blocks(sheet)) == text


def test_a_lists_numbers_stay():
    sheet = Sheet()
    for number in range(1, 9):
        sheet.line(str(number), x=40).line(FILLER[0], y=sheet.y).line(
            "and so it went on for the rest of that long year."
        )
    assert [word for word in " ".join(blocks(sheet)).split() if word.isdigit()] == list("12345678")


def test_signs_that_a_font_misnames_are_known_by_their_shape():
    names = {"6": "±", ",": "<", "2": "−", "5": "=", "3": "×", "$": "≥", "m": "μ"}
    sheet = Sheet()
    for sign in names.values():
        sheet.line("It was 62, 35 m ", gap=10).line(sign, font="Symbol", x=130, y=sheet.y)
    # The font now says that its signs are digits, as publishers' fonts do.
    pairs = " ".join(f"<{sign.encode('symbol').hex()}> <{ord(name):04x}>" for name, sign in names.items())
    cmap = f"begincmap {len(names)} beginbfchar {pairs} endbfchar endcmap"
    data = sheet.pdf().replace(b"/BaseFont /Symbol", b"/ToUnicode 99 0 R /BaseFont /Symbol")
    data = data.replace(
        b"xref\n", f"99 0 obj\n<< /Length {len(cmap)} >>\nstream\n{cmap}\nendstream\nendobj\nxref\n".encode(), 1
    )
    document = read_document(data, "a.pdf")
    assert PdfDocument(data)[0].get_textpage().get_text_range().split()[5::6] == list(names)
    assert document.pages[0].text.split() == " ".join(f"It was 62, 35 m {sign}" for sign in names.values()).split()


def test_what_cannot_be_read_says_why(monkeypatch):
    locked = io.BytesIO()
    canvas = Canvas(locked, encrypt="secret")
    canvas.drawString(60, 700, "Hidden")
    canvas.save()
    monkeypatch.setattr(pdf_reader, "_MOST_PAGES", 1)
    for data, why in (
        (locked.getvalue(), "encrypted"),
        (make_pdf("One")[:90], "damaged"),
        (make_pdf("1", "2"), "has 2 pages"),
    ):
        with pytest.raises(InputError, match=why):
            read_document(data, "a.pdf")
