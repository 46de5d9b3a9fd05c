import io

import docx
import pytest

from memoranda.documents.read import read_document
from memoranda.errors import InputError
from support.exports import zipped

SPACES = (
    'xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main" xmlns:mc="mc"'
    ' xmlns:m="http://schemas.openxmlformats.org/officeDocument/2006/math"'
)
RAISED = "<w:vertAlign w:val='superscript'/>"
STYLES = (
    "<w:style w:styleId='Secret'><w:rPr><w:vanish/></w:rPr></w:style>"
    "<w:style w:styleId='Aside'><w:basedOn w:val='Secret'/></w:style>"
    "<w:style w:styleId='Greek'><w:rPr><w:rFonts w:ascii='Symbol'/></w:rPr></w:style>"
    "<w:style w:styleId='berschrift1'><w:name w:val='heading 1'/><w:pPr><w:numPr><w:numId w:val='1'/></w:numPr></w:pPr>"
    "</w:style>"
)
NUMBERING = (
    "<w:abstractNum w:abstractNumId='0'>"
    "<w:lvl w:ilvl='0'><w:numFmt w:val='decimal'/><w:lvlText w:val='%1.'/></w:lvl>"
    "<w:lvl w:ilvl='1'><w:numFmt w:val='lowerRoman'/><w:lvlText w:val='%1(%2)'/></w:lvl></w:abstractNum>"
    "<w:num w:numId='1'><w:abstractNumId w:val='0'/></w:num><w:num w:numId='2'><w:abstractNumId w:val='0'/>"
    "<w:lvlOverride w:ilvl='0'><w:startOverride w:val='7'/></w:lvlOverride></w:num>"
)


def word_file(body, notes=""):
    parts = {"document": f"<w:body>{body}</w:body>", "footnotes": notes, "styles": STYLES, "numbering": NUMBERING}
    return zipped({f"word/{name}.xml": f"<w:{name} {SPACES}>{xml}</w:{name}>" for name, xml in parts.items()})


def text_of(*parts):
    return read_document(word_file(*parts), "a.docx").pages[0].text


def run(text, style=""):
    return f"<w:r><w:rPr>{style}</w:rPr><w:t>{text}</w:t></w:r>"


def paragraph(text, settings=""):
    return f"<w:p><w:pPr>{settings}</w:pPr>{text if text.startswith('<') else run(text)}</w:p>"


def field(code, result=None):
    begin, separate, end = (f"<w:r><w:fldChar w:fldCharType='{kind}'/></w:r>" for kind in ("begin", "separate", "end"))
    return f"{begin}<w:r><w:instrText>{code}</w:instrText></w:r>{separate + run(result) if result else ''}{end}"


def math(name, **parts):
    inner = (
        f"<m:{part}>{text if '<' in text else f'<m:r><m:t>{text}</m:t></m:r>'}</m:{part}>"
        for part, text in parts.items()
    )
    return f"<m:{name}>{''.join(inner)}</m:{name}>"


@pytest.mark.parametrize(
    ("runs", "seen"),
    [
        (run("7 ") + run("m", "<w:rFonts w:ascii='Symbol'/>") + run("g"), "7 μg"),
        (run("a", "<w:rStyle w:val='Greek'/>") + run(" \uf0b1 1"), "α ± 1"),
        ("<w:r><w:sym w:font='Symbol' w:char='F0B3'/><w:sym w:font='Wingdings' w:char='F0FC'/></w:r>", "≥✓"),
        (run("20", "<w:strike/>") + run("25", "<w:dstrike/>") + run("35", "<w:strike w:val='0'/>"), "35"),
        (run("no ", "<w:vanish/>") + run("not ", "<w:rStyle w:val='Aside'/>") + run("safe"), "safe"),
        (run("shown", "<w:rStyle w:val='Aside'/><w:vanish w:val='false'/>"), "shown"),
        (run("kept", "<w:rPrChange><w:rPr><w:strike/></w:rPr></w:rPrChange>"), "kept"),
        (f"<w:del>{run('no')}</w:del><w:moveFrom>{run('no')}</w:moveFrom><w:ins>{run('yes')}</w:ins>", "yes"),
        (run("10") + run("-", RAISED) + run("6", RAISED) + run(" x") + run("1/2", RAISED), "10⁻⁶ x^(1/2)"),
        (run("1") + run("st", RAISED), "1st"),
        (run("Table ") + f"<w:fldSimple w:instr='SEQ Table'>{run('4')}</w:fldSimple>", "Table 4"),
        (field("SEQ Table") + run(", ") + field("SEQ Figure") + run(", ") + field("SEQ Table"), "1, 1, 2"),
        (field("ADDIN ZOTERO_ITEM {}", "(Lee 2021)"), "(Lee 2021)"),
        (f"<m:oMath>{math('f', num='a+b', den='2')}{math('rad', deg='', e='n')}</m:oMath>", "(a+b)/2 √(n)"),
        (f"<m:oMath>{math('sSup', e='x', sup=math('f', num='1', den='2'))}</m:oMath>", "x^(1/2)"),
        (
            f"<m:oMath>{math('nary', sub='0', sup='t', e=math('sSubSup', e='𝑣', sub='i', sup='2'))}</m:oMath>",
            "∫_0^t v_i²",
        ),
    ],
    ids=lambda value: "" if "<" in value else value,
)
def test_a_paragraph_is_read_as_it_is_seen(runs, seen):
    assert text_of(paragraph(runs)) == seen


def test_a_paragraphs_style_can_hide_it():
    assert text_of(paragraph("Draft", "<w:pStyle w:val='Aside'/>") + paragraph("Final")) == "Final"


def test_headings_and_lists_have_their_numbers():
    def item(text, level, number=1):
        return paragraph(text, f"<w:numPr><w:ilvl w:val='{level}'/><w:numId w:val='{number}'/></w:numPr>")

    heading = "<w:pStyle w:val='berschrift1'/>"
    body = [paragraph("Soil", "<w:pStyle w:val='Title'/>"), paragraph("Aims", heading), item("a", 1), item("b", 1)]
    body += [paragraph("Methods", heading), item("c", 1), item("d", 0, 2), item("e", 0, 2), item("Plain", 0, 0)]
    assert text_of("".join(body)) == (
        "# Soil\n\n## 1. Aims\n\n1(i) a\n  1(ii) b\n\n## 2. Methods\n\n2(i) c\n7. d\n8. e\n\nPlain"
    )


def test_a_text_box_is_read_once_and_notes_come_last():
    box = f"<w:txbxContent>{paragraph('In a box.')}</w:txbxContent>"
    twice = f"<mc:AlternateContent><mc:Choice>{box}</mc:Choice><mc:Fallback>{box}</mc:Fallback></mc:AlternateContent>"
    body = paragraph("Soil", "<w:pStyle w:val='Heading1'/>")
    body += paragraph(f"{run('It held')}<w:r>{twice}</w:r>{run(' cells.')}<w:r><w:footnoteReference w:id='2'/></w:r>")
    document = read_document(word_file(body, f"<w:footnote w:id='2'>{paragraph('By eye.')}</w:footnote>"), "a.docx")
    assert document.title == "Soil"
    assert document.pages[0].text == "# Soil\n\nIt held cells.[1]\n\nIn a box.\n\n## Notes\n\n[1] By eye."


def test_a_table_keeps_its_columns():
    document, file = docx.Document(), io.BytesIO()
    table = document.add_table(3, 3)
    for row, values in zip(
        table.rows, [("Soil", "pH", ""), ("Loam", "6.1\n(SD 0.2)", "6"), ("", "", "5.4")], strict=True
    ):
        for cell, value in zip(row.cells, values, strict=True):
            cell.text = value
    table.cell(0, 1).merge(table.cell(0, 2))
    table.cell(1, 0).merge(table.cell(2, 0))
    document.add_paragraph("Thaw.", style="List Number")
    document.add_paragraph("Spin.", style="List Number")
    document.add_paragraph("Gloves", style="List Bullet")
    document.save(file)
    assert read_document(file.getvalue(), "a.docx").pages[0].text == (
        "| Soil | pH |  |\n| --- | --- | --- |\n| Loam | 6.1 (SD 0.2) | 6 |\n|  |  | 5.4 |"
        "\n\n1. Thaw.\n2. Spin.\n- Gloves"
    )


@pytest.mark.parametrize("data", [word_file("<w:p>"), word_file("")[:200], b"not a zip"], ids=["xml", "cut", "text"])
def test_a_damaged_word_file_says_so(data):
    with pytest.raises(InputError, match="damaged Word file"):
        read_document(data, "a.docx")
