"""What a search exports."""

import csv
import io

import openpyxl
import pytest

from memoranda.documents.bibliography import spreadsheet
from memoranda.documents.bibliography.read import read_workbook, reader_for
from memoranda.memory.importers import read_path
from memoranda.memory.importers.parsing.items import ImportedReference

PUBMED = """PMID- 1
DP  - 2020 Mar
TI  - Earplugs and
      sleep
VI  - 4
PG  - 10-19
LID - S12 [pii]
LID - 10.5555/a [doi]
FAU - Okoro, Nneka
AU  - Okoro N
FAU - van Berg, Tove
AU  - van Berg T
JT  - Ward Studies
OT  - noise

"""
ENDNOTE = """%0 Journal Article
%T Earplugs and sleep
%A Okoro, Nneka
%A van Berg, Tove
%J Ward Studies
%V 4
%P 10-19
%D 2020
%R 10.5555/a
%K noise

"""
WEB_OF_SCIENCE = """FN Clarivate Analytics Web of Science
VR 1.0
PT J
AU Okoro, N
   van Berg, T
TI Earplugs and
   sleep
SO Ward Studies
DE noise
PY 2020
VL 4
BP 10
EP 19
DI 10.5555/a
ER

"""
SCOPUS = "Authors,Title,Year,Source title,Volume,Page start,Page end,DOI,Author Keywords,EID,Screened\n"
ROW = '"{}",Earplugs and sleep,2020,Ward Studies,4,10,19,10.5555/a,noise,2-s2,yes\n'
TABBED = "PT\tAU\tTI\tSO\tPY\tVL\tBP\tEP\tDI\tDE\n"
TABBED_ROW = "J\tOkoro, N; van Berg, T\tEarplugs and sleep\tWard Studies\t2020\t4\t10\t19\t10.5555/a\tnoise\n"
OWN_TABLES = ["Title,Author,Year,DOI,Sample size\nRye,Lee,2020,10.5555/a,40\n", "Title,Author,Year\nRye,Lee,2020\n"]


def assert_two_papers(references):
    assert len(references) == 2
    for found in references:
        assert [author.family for author in found.authors] == ["Okoro", "van Berg"]
        assert found.formatted().endswith(
            "(2020). Earplugs and sleep. Ward Studies 4, 10-19. https://doi.org/10.5555/a"
        )
        assert found.keywords == ("noise",)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
@pytest.mark.parametrize(
    ("name", "text"),
    [
        *((name, PUBMED * 2) for name in ("a.nbib", "a.txt", "a.ris")),
        ("a.enw", ENDNOTE * 2),
        ("savedrecs.txt", WEB_OF_SCIENCE * 2 + "EF"),
        ("savedrecs.txt", TABBED + TABBED_ROW * 2),
        ("a.csv", SCOPUS + ROW.format("Okoro N., van Berg T.") + ROW.format("Okoro, N., van Berg, T.")),
        ("a.csv", SCOPUS + ROW.format("Okoro N, van Berg T.") + ROW.format("Nneka Okoro and Tove van Berg")),
        ("a.csv", f"My search\n\n{SCOPUS}{ROW.format('Okoro, Nneka (57); van Berg, Tove (58)') * 2}"),
    ],
    ids=lambda value: value[:12],
)
def test_each_record_is_an_entry(tmp_path, name, text, encoding):
    (tmp_path / name).write_text(text, encoding=encoding, newline="\r\n")
    assert_two_papers([item.reference for item in read_path(tmp_path) if isinstance(item, ImportedReference)])


@pytest.mark.parametrize("text", OWN_TABLES)
def test_a_table_of_the_users_own_stays_a_table(text):
    assert reader_for(text, ".csv") is None


def test_a_workbook_can_hold_an_export_beside_a_table():
    book, file = openpyxl.Workbook(), io.BytesIO()
    for text in (SCOPUS + ROW.format("Okoro N.; van Berg T.") * 2, OWN_TABLES[0]):
        sheet = book.create_sheet()
        for row in csv.reader(io.StringIO(text)):
            sheet.append([int(cell) if cell.isdecimal() else cell for cell in row])
    book.save(file)
    entries, has_tables = read_workbook(file.getvalue())
    assert_two_papers([entry.reference for entry in entries])
    assert has_tables and ("sheet-screened", "yes") in entries[0].reference.other


@pytest.mark.parametrize("title", ['"Deep" roots', '"""Deep"" roots"'])
def test_web_of_science_is_read_as_exported_and_as_excel_saves_it_again(title):
    [listed] = spreadsheet.read(spreadsheet.text_rows(f"PT\tAU\tTI\tSO\tPY\nJ\tLee, A\t{title}\tSOIL\t2020\n"))
    assert listed.reference.title == '"Deep" roots'
