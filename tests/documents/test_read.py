import json
from concurrent.futures import ThreadPoolExecutor

import pytest

from memoranda.documents.read import Page, read_document
from memoranda.errors import InputError
from support.exports import zipped
from support.pdf import make_pdf

ARTICLE = "".join(f"<p>Gauge {number} on the upper weir rose steadily through the night.</p>" for number in range(12))
TABLE = "<table><tr><th>Site</th><th>Flow</th></tr><tr><td>Weir</td><td>4.2</td></tr></table>"
OLE = bytes.fromhex("d0cf11e0a1b11ae1")
LOCKED = b"/Encrypt << /Filter /Standard /V 1 /R 2 /P -4 /O (" + b"o" * 32 + b") /U (" + b"u" * 32 + b") >> /Root"


def html_text(body):
    (page,) = read_document(f"<html><body>{body}</body></html>".encode(), "a.html").pages
    return page.text


def test_text_is_read_as_it_is_but_for_a_bom_and_crlf():
    document = read_document("\ufeff# Débit\r\n\r\n  a,b\r\n".encode(), "notes/a.md")
    assert (document.title, document.pages) == ("Débit", [Page("# Débit\n\n  a,b\n")])


def test_a_stated_charset_is_used_and_the_name_is_the_default_title():
    document = read_document(
        "Débit".encode("latin-1"), "https://example.org/a.txt", media_type="text/plain; charset=latin1"
    )
    assert (document.title, document.pages) == ("a.txt", [Page("Débit")])


def test_pdf_pages_keep_their_numbers():
    document = read_document(make_pdf("One (é)\nline two", "", "Three", title="Flows"), "download")
    assert (document.title, document.pages) == ("Flows", [Page("One (é) line two", 1), Page("Three", 3)])


def test_pdfs_can_be_read_from_several_threads():
    texts = [f"Gauge {number}" for number in range(40)]
    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(lambda text: read_document(make_pdf(text), "a.pdf").pages[0].text, texts)) == texts


@pytest.mark.parametrize("article", ["<p>Gauge 3 rose.</p>", ARTICLE], ids=["short", "long"])
def test_html_keeps_tables_and_drops_what_is_hidden_or_around_the_text(article):
    text = html_text(
        f"<nav><a href='/'>unseen</a></nav><article>{article}<p hidden>unseen</p><!-- unseen -->"
        "<p>Shown <span style='display: none'>unseen</span>tail</p><p style='font-size:0px'>unseen</p>"
        f"<p style='opacity:0.9'>Faint</p><script>unseen()</script>{TABLE}</article>"
    )
    assert "unseen" not in text
    assert all(words in text for words in ("Gauge 3", "Shown tail", "Faint", "Weir | 4.2"))


def test_a_fragment_keeps_its_lines_and_code():
    data = b"<h1>Fl<b>ow</b></h1>a<br>b<pre>if x:\n    y</pre>"
    assert read_document(data, "a.html").pages == [Page("# Flow\n\na\nb\n\n```\nif x:\n    y\n```")]


def test_links_are_absolute_visible_and_listed_once():
    data = (
        b"<title>The\n weir</title><p><a href='b#top'>b</a> <a href='b'>b</a> <a href='mailto:a@example.org'>c</a>"
        b"<a href='http://[bad'>d</a> <a hidden href='/unseen'>e</a></p>"
    )
    document = read_document(data, "https://example.org/x/a.ipynb", media_type="text/html; charset=utf-8")
    assert (document.title, document.links) == ("The weir", ["https://example.org/x/b"])


def test_a_notebook_gives_its_cells_and_text_outputs():
    outputs = [
        {"text": ["4.2\n"]},
        {"data": {"text/plain": "<Figure>", "image/png": "AAAA"}},
        {"ename": "KeyError", "evalue": "'flow'"},
    ]
    cells = [
        {"cell_type": "markdown", "source": ["# Flow"]},
        {"cell_type": "code", "source": "f()", "outputs": outputs},
    ]
    document = read_document(json.dumps({"cells": cells}).encode(), "a.ipynb")
    assert document.title == "Flow"
    assert document.pages == [Page("# Flow\n\n```\nf()\n```\n\n4.2\n\n<Figure>\n\nKeyError: 'flow'")]


@pytest.mark.parametrize(
    ("name", "data", "cause"),
    [
        ("scan.pdf", make_pdf(""), "a scan"),
        ("locked.pdf", make_pdf("Text").replace(b"/Root", LOCKED), "encrypted"),
        ("cut.pdf", make_pdf("Text")[:60], "damaged"),
        ("app.html", b"<div id=root></div><noscript>Turn it on</noscript><script src=a></script>", "JavaScript"),
        ("wait.html", b"<p>Loading...</p><script src=a></script>", "JavaScript"),
        ("latin.txt", "Débit".encode("latin-1"), "not UTF-8"),
        ("blob", b"a\0b", "binary"),
        ("cut.ipynb", b'{\n"cells": [', "damaged notebook: line 2"),
        ("locked.docx", OLE + "EncryptedPackage".encode("utf-16-le"), "encrypted"),
        ("old.doc", OLE + b"text", "Office 2003"),
        ("cut.xls", OLE + "Workbook\0".encode("utf-16-le"), "damaged Excel file"),
        ("text.xlsx", b"not a zip", "damaged Excel file"),
        ("cut.pptx", zipped({"ppt/presentation.xml": "<a/>"})[:60], "damaged PowerPoint file"),
        ("a.odt", zipped({"mimetype": "text"}), "isn't read"),
        ("wide.html", b"<table>" + b"<tr><td colspan=1000>a<td>b" * 3000, "limit of 2,000,000 cells"),
        ("blank.md", b" \n", "empty"),
        ("blank.html", b"<!-- nothing -->", "empty"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_document_with_no_text_says_what_it_is(name, data, cause):
    with pytest.raises(InputError, match=f"^{name} .*{cause}"):
        read_document(data, name)


@pytest.mark.parametrize("article", ["", ARTICLE], ids=["short", "long"])
def test_html_is_markdown(article):
    text = html_text(
        f"<header><h1>Weirs</h1></header><article>{article}<h2>Flow <em>rates</em></h2>"
        "<p>It rose by <del>20</del>35 m<sup>3</sup> times x<sup>1/2</sup>, or "
        "<math><mfrac><mi>a</mi><mrow><mi>b</mi><mo>+</mo><mn>1</mn></mrow></mfrac></math>.</p>"
        "<ol start=3><li>Open the gate.</li><li>Wait.</li></ol><figure><table><caption>Table 1. Flows</caption>"
        "<tr><th rowspan=2>Site<th colspan=2>Flow<tr><th>May<th>June<tr><td>A|B<td><td>4.2<br>(0.1)</table></figure>"
        "<pre>if x:\n    y</pre><p>That is all.</p></article>"
    )
    assert text.startswith("# Weirs\n\n")
    assert text[text.index("## Flow") :].split("\n\n") == [
        "## Flow rates",
        "It rose by 35 m³ times x^(1/2), or a/(b+1).",
        "3. Open the gate.\n4. Wait.",
        "Table 1. Flows",
        "| Site | Flow |  |\n| --- | --- | --- |\n|  | May | June |\n| A\\|B |  | 4.2 (0.1) |",
        "```\nif x:\n    y\n```",
        "That is all.",
    ]


def test_a_table_that_lays_out_a_page_is_no_table():
    text = html_text(f"<table><tr><td>Menu</td><td><h2>Flows</h2>{TABLE}</td></tr></table>")
    assert text == "Menu\n\n## Flows\n\n| Site | Flow |\n| --- | --- |\n| Weir | 4.2 |"


@pytest.mark.parametrize("codec", ["utf-16", "utf-8-sig"])
@pytest.mark.parametrize("name", ["a.txt", "a.html"])
def test_a_byte_order_mark_says_how_text_is_encoded(codec, name):
    assert read_document("Müller 土".encode(codec), name).pages == [Page("Müller 土")]


def test_the_original_is_read_the_same_way_again():
    first = read_document(
        "<p>土壤</p>".encode("gbk"), "https://example.org/a%20b?x=1", media_type="text/html; charset=gbk"
    )
    again = read_document(first.original.data, first.original.name, media_type=first.original.media_type)
    assert (first.original.name, again.pages) == ("a b", [Page("土壤")])


@pytest.mark.parametrize("crash", [ZeroDivisionError, RecursionError, type("PanicException", (BaseException,), {})])
def test_a_readers_crash_is_that_files_error(monkeypatch, crash):
    def read_html(source, url):
        raise crash

    monkeypatch.setattr("memoranda.documents.html.read_html", read_html)
    with pytest.raises(InputError, match=f"^a.html is a damaged HTML page.*{crash.__name__}"):
        read_document(b"<p>Text</p>", "a.html")


@pytest.mark.parametrize("part", ["word/document.xml", "xl/workbook.xml", "ppt/media/a.png", "META-INF/container.xml"])
def test_a_zip_bomb_is_refused_unopened(monkeypatch, part):
    monkeypatch.setattr("memoranda.documents.package.MOST_TEXT_MEGABYTES", 1)
    with pytest.raises(InputError, match="unpacks to more than the limit of 1 MB"):
        read_document(zipped({part: " " * 2_000_000}), "a")


def test_control_characters_in_html_harm_nothing():
    assert html_text("<p>a\x0cb&#1;<del>x</del>c</p><h2>d&#2;</h2>") == "a b c\n\n## d"


def test_headings_stay_in_a_page_that_marks_no_article():
    text = html_text(f"<h1>Weirs</h1><h2>Night</h2>{ARTICLE}<h2>Day</h2><h3>Flows</h3>{TABLE}{ARTICLE}")
    assert text.startswith("# Weirs\n\n## Night\n\nGauge 0") and "\n\n## Day\n\n### Flows\n\n| Site" in text
