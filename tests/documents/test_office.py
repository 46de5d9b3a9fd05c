"""Excel and PowerPoint."""

import io
from datetime import date, datetime, time, timedelta

import openpyxl
import pptx
import pytest
from pptx.chart.data import CategoryChartData
from pptx.enum.chart import XL_CHART_TYPE

from memoranda.documents.office.number_formats import shown
from memoranda.documents.read import read_document


def read(made, name):
    made.save(file := io.BytesIO())
    return read_document(file.getvalue(), name)


def workbook(**sheets):
    book = openpyxl.Workbook()
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    return book


@pytest.mark.parametrize(
    ("value", "code", "seen"),
    [
        (0.1 + 0.2, "General", "0.3"),
        (12.0, "General", "12"),
        (0.125, "0%", "13%"),
        (0.0725, "0.0%", "7.3%"),
        (12, '0"%"', "12%"),
        (7, "000", "007"),
        (5.5, "0.00", "5.50"),
        (1234.5, "[$€-407]#,##0.00", "€1,234.50"),
        (-1234.5, "#,##0_);[Red](#,##0)", "(1,235)"),
        (-3, "0;[Red]0", "-3"),
        (2_500_000, '0.0,," M"', "2.5 M"),
        (0.00012, "0.00E+00", "1.20E-04"),
        (1.5, "# ?/?", "1.5"),
        (True, "General", "TRUE"),
        (datetime.fromisoformat("2024-03-05"), "mm-dd-yy", "2024-03-05"),
        (datetime.fromisoformat("2024-03-05T14:30"), "m/d/yy h:mm", "2024-03-05 14:30"),
        (date(2024, 3, 1), "mmm-yy", "2024-03"),
        (time(9, 5), "h:mm", "09:05"),
        (timedelta(hours=26, minutes=5), "[h]:mm", "26:05"),
    ],
)
def test_a_value_is_shown_by_its_format(value, code, seen):
    assert shown(value, code) == seen


def test_a_workbook_is_its_visible_sheets_with_their_titles_and_tables():
    plots = [
        ["Soil survey"],
        ["By:", "Ann"],
        [],
        ["Plot", "Sown", "Cover"],
        ["A", date(2024, 3, 5), 0.25],
        [],
        ["B", None, 1],
    ]
    plots += [[], ["Rain"], ["Site", 2023, 2024], ["Weir", 610, "=B11*2"]]
    book = workbook(Plots=plots, Lookup=[["unseen"]], People=[[None, "Name", "Role"], [None, "Ann", "Lead\nauthor"]])
    book["Plots"]["C5"].number_format = book["Plots"]["C7"].number_format = "0%"
    book["Lookup"].sheet_state = "hidden"
    assert read(book, "a.xlsx").pages[0].text.split("\n\n") == [
        "## Plots",
        "Soil survey",
        "By: Ann",
        "| Plot | Sown | Cover |\n| --- | --- | --- |\n| A | 2024-03-05 | 25% |\n| B |  | 100% |",
        "Rain",
        "| Site | 2023 | 2024 |\n| --- | --- | --- |\n| Weir | 610 | =B11*2 |",
        "## People",
        "| Name | Role |\n| --- | --- |\n| Ann | Lead author |",
    ]


def test_a_stray_cell_far_away_makes_no_huge_table():
    book = workbook(Plots=[["Plot", "pH"], ["A", 6]])
    book["Plots"]["XFD90000"] = "stray"
    assert read(book, "a.xlsx").pages[0].text.endswith("| A | 6 |\n\nstray")


def test_a_presentation_is_its_slides_in_reading_order():
    deck = pptx.Presentation()
    deck.slides.add_slide(deck.slide_layouts[0]).shapes.title.text = "Soil"
    slide = deck.slides.add_slide(deck.slide_layouts[1])
    slide.shapes.title.text = "Results"
    slide.placeholders[1].text = "Rye won\nOats lost"
    slide.placeholders[1].text_frame.paragraphs[1].level = 1
    slide.notes_slide.notes_text_frame.text = "Thank Bo."
    data = CategoryChartData(number_format="0%")
    data.categories = ["May", "June"]
    data.add_series("Cover", [0.25, 0.5])
    slide.shapes.add_chart(XL_CHART_TYPE.LINE, 0, 6_000_000, 10, 10, data)
    table = slide.shapes.add_table(2, 2, 0, 5_000_000, 10, 10).table
    for cell, text in zip(table.iter_cells(), ["Yield", "", "Rye", "4.2"], strict=True):
        cell.text = text
    table.cell(0, 0).merge(table.cell(0, 1))
    slide.shapes.add_group_shape().shapes.add_textbox(0, 4_000_000, 10, 10).text = "In a group"
    document = read(deck, "a.pptx")
    assert document.title == "Soil"
    assert document.pages[0].text.split("\n\n") == [
        "## Slide 1: Soil",
        "## Slide 2: Results",
        "- Rye won\n  - Oats lost",
        "In a group",
        "| Yield |  |\n| --- | --- |\n| Rye | 4.2 |",
        "Chart",
        "|  | Cover |\n| --- | --- |\n| May | 25% |\n| June | 50% |",
        "Notes: Thank Bo.",
    ]
