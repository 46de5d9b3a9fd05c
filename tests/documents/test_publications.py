"""EPUB and JATS."""

import pytest

from memoranda.documents.read import read_document
from memoranda.errors import InputError
from support.exports import zipped

BOOK = {
    "META-INF/container.xml": '<container><rootfiles><rootfile full-path="OPS/book.opf"/></rootfiles></container>',
    "OPS/book.opf": """<package xmlns:dc="dc"><metadata><dc:title>Peat</dc:title><dc:creator>Ann Lee</dc:creator>
        <dc:creator id="t">Bo Wu</dc:creator><meta refines="#t" property="role">trl</meta><dc:date>2019-05-01</dc:date>
        </metadata><manifest><item id="a" href="a%20b.xhtml"/><item id="z" href="z.xhtml"/></manifest>
        <spine><itemref idref="z"/><itemref idref="a"/></spine></package>""",
    "OPS/z.xhtml": '<?xml version="1.0"?><html><head><title/></head><body><h1>Bogs</h1>'
    '<p>Wet&nbsp;and <span epub:type="pagebreak">12</span>sour é.</p></body></html>',
    "OPS/a b.xhtml": "<html><body><h1>Fens</h1><table><tr><td>pH</td><td>7</td></tr></table></body></html>",
}
ARTICLE = """<?xml version="1.0"?><!DOCTYPE article SYSTEM "JATS.dtd" [{entities}]>
<article xmlns:mml="http://www.w3.org/1998/Math/MathML"><front>
<journal-meta><journal-title-group><journal-title>Soil</journal-title></journal-title-group></journal-meta>
<article-meta><article-id pub-id-type="doi">10.5555/peat</article-id>
<title-group><article-title>Cores of <italic>Sphagnum</italic></article-title></title-group>
<contrib-group><contrib contrib-type="author"><name><surname>Lee</surname><given-names>Ann</given-names></name>
</contrib><contrib contrib-type="author"><collab>Bog Group</collab></contrib>
<contrib contrib-type="editor"><name><surname>Wu</surname></name></contrib></contrib-group>
<pub-date pub-type="epub"><year>2021</year></pub-date><volume>4</volume><issue>2</issue>
<fpage>10</fpage><lpage>19</lpage>
<abstract><p>Peat is deep.</p></abstract></article-meta></front>
<body><sec><label>1</label><title>Methods</title><p>We took 7&nbsp;&mu;g, 10<sup>6</sup> times
  [<xref>1</xref>].{body}</p><sec><title>Model</title>
<disp-formula><label>(1)</label><alternatives><tex-math>x</tex-math>
<mml:math><mml:msup><mml:mi>x</mml:mi><mml:mn>0.5</mml:mn></mml:msup></mml:math></alternatives></disp-formula>
<list list-type="order"><list-item><p>Cut.</p></list-item></list>
<table-wrap><label>Table 1</label><caption><p>Depths.</p></caption><table><thead><tr><th rowspan="2">Site</th>
<th colspan="2">Depth</th></tr><tr><th>May</th><th>June</th></tr></thead><tbody><tr><td>Fen</td><td/>
<td>4.2<xref ref-type="table-fn">1</xref></td></tr>
</tbody></table><table-wrap-foot><fn><label>a</label><p>In metres.</p></fn></table-wrap-foot></table-wrap>
<fig><label>Figure 1.</label><caption><title>A core.</title><p>To scale.</p></caption><graphic/></fig>
</sec></sec></body>
<back><ref-list><ref><label>1</label><element-citation><person-group><name><surname>Wu</surname>
<given-names>B</given-names></name><name><surname>Ek</surname><given-names>C</given-names></name></person-group>
<article-title>Fens</article-title>
<year>2019</year><volume>3</volume><fpage>1</fpage><lpage>9</lpage>
</element-citation></ref>
<ref><mixed-citation><string-name><surname>Oh</surname><given-names>D</given-names></string-name>. <source>Bogs</source>
(<year>2020</year>).</mixed-citation></ref></ref-list></back></article>"""


def article(entities="", body=""):
    return read_document(ARTICLE.format(entities=entities, body=body).encode(), "PMC1.xml")


def encrypted(part):
    return zipped(BOOK | {"META-INF/encryption.xml": f'<encryption><CipherReference URI="{part}"/></encryption>'})


def test_an_ebook_is_its_chapters_in_reading_order():
    document = read_document(encrypted("OPS/font.otf"), "a.epub")
    assert document.reference.formatted() == "Ann Lee (2019). Peat."
    assert document.pages[0].text == "# Peat\n\n## Bogs\n\nWet\xa0and sour é.\n\n## Fens\n\n| pH | 7 |\n| --- | --- |"


def test_an_article_in_utf16_is_the_same():
    assert read_document(ARTICLE.format(entities="", body="").encode("utf-16"), "PMC1.xml").pages == article().pages


def test_an_ebook_with_drm_says_so():
    with pytest.raises(InputError, match="encrypted with DRM"):
        read_document(encrypted("OPS/z.xhtml"), "a.epub")


def test_a_jats_article_gives_its_reference_and_its_structure():
    document = article()
    assert document.reference.formatted() == (
        "Ann Lee, Bog Group (2021). Cores of Sphagnum. Soil 4(2), 10-19. https://doi.org/10.5555/peat"
    )
    assert document.reference.abstract == "Peat is deep."
    assert document.pages[0].text.split("\n\n") == [
        "# Cores of Sphagnum",
        "Ann Lee, Bog Group",
        "## Abstract",
        "Peat is deep.",
        "## 1 Methods",
        "We took 7\xa0μg, 10⁶ times [1].",
        "### Model",
        "(1) x^0.5",
        "1. Cut.",
        "Table 1. Depths.",
        "| Site | Depth |  |\n| --- | --- | --- |\n|  | May | June |\n| Fen |  | 4.2¹ |",
        "a In metres.",
        "Figure 1. A core. To scale.",
        "## References",
        "1 Wu B, Ek C Fens 2019 3 1–9",
        "Oh D. Bogs (2020).",
    ]


def test_no_entity_is_fetched_or_expanded(tmp_path):
    (file := tmp_path / "other.txt").write_text("unseen")
    text = article(f'<!ENTITY a SYSTEM "{file.as_uri()}"><!ENTITY b "unseen">', " &a; &b;").pages[0].text
    assert "[1]. &a; &b;" in text and "unseen" not in text
