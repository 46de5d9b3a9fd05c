import csv
from io import BytesIO, StringIO

import docx
import lxml.html
import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from memoranda.assistant.writers.blocks import Block, Span, block
from memoranda.assistant.writers.files import write_whole
from memoranda.assistant.writers.html import as_html, as_page
from memoranda.assistant.writers.markdown import as_markdown
from memoranda.assistant.writers.prose import blocks_of, line_of
from memoranda.assistant.writers.sheets import as_csv, as_excel
from memoranda.assistant.writers.word import as_word

PIECES = [
    "<img src=x>",
    "<script>",
    "![a](http://a.test/i)",
    "[a](http://a.test)",
    "(http://a.test)",
    ": http://a.test",
]
PIECES += ["\n# H\n", "\n===\n", "\n---\n", "&lt;b&gt;", "&#27;", "\x1b[2J", "\u202e", "\\(", "\\)", "```", "~~~", "1."]
PIECES += [*"`$*_\\![]()<>|#&\n\r a", "**", "    ", "b>", "[1]", "\uffff"]
texts = st.lists(st.sampled_from(PIECES), max_size=10).map("".join)
LIVE = {"img", "script", "a", "b", "h1", "h2", "h3", "hr"}
lenient = MarkdownIt("commonmark").enable("table")


def tags(html):
    return {element.tag for element in lxml.html.fromstring(f"<div>{html}</div>").iter()}


@settings(max_examples=100, derandomize=True, deadline=None, database=None)
@given(texts, texts)
def test_no_text_becomes_markup(first, second):
    cited = [*line_of(first), Span("[1]", "citation"), *line_of(second)]
    table = Block("table", rows=[[[Span(first)], cited], [cited, [Span(second)]]])
    blocks = [*blocks_of(first), Block("paragraph", cited), block("bullet", first), block("paragraph", second), table]
    markdown, html = as_markdown(blocks), as_html(blocks)
    assert LIVE.isdisjoint(tags(lenient.render(markdown)) | tags(html))
    assert not {"\x1b", "\u202e", "\r"} & set(markdown + html)


def test_what_a_model_wrote_reads_the_same_in_each_format():
    prose = "### Depth\n\n5*4 = 20 and 6*7, p<0.05, row_id, **hot** `x[1]`.\n\n1. One\n2. Two\n\n|a|b|\n|-|-|\n|c|d|"
    blocks = [block("title", "Soil & water"), *blocks_of(prose)]
    line = "5*4 = 20 and 6*7, p<0.05, row_id, hot x[1]."
    for html in (lenient.render(as_markdown(blocks)), as_page("Soil", blocks)):
        page = lxml.html.fromstring(html)
        assert [each.text_content() for each in page.iter("h1", "h3", "p")] == ["Soil & water", "Depth", line]
        assert [each.text for each in page.iter("li", "td")] == ["One", "Two", "c", "d"]
    word = docx.Document(BytesIO(as_word("Soil", blocks)))
    assert [each.text for each in word.paragraphs][:5] == ["Soil & water", "Depth", line, "1.\tOne", "2.\tTwo"]
    assert [cell.text for cell in word.tables[0].rows[1].cells] == ["c", "d"]


def test_text_never_becomes_a_formula():
    row = ["=1+1", " +A1", "-2+3", "@SUM(A1)", "\t=1", "a;=1", "#N/A", "-0.5", "3; -5%", "é\x01"]
    [read] = csv.reader(StringIO(as_csv([row]).decode("utf-8-sig")))
    assert read == ["'=1+1", "' +A1", "'-2+3", "'@SUM(A1)", "' =1", "a;'=1", "#N/A", "-0.5", "3; -5%", "é"]
    [cells] = openpyxl.load_workbook(BytesIO(as_excel([row]))).active.rows
    assert {cell.data_type for cell in cells} == {"s"}
    assert cells[0].value == "=1+1"


def test_a_failed_write_leaves_the_earlier_file(tmp_path, monkeypatch):
    (path := tmp_path / "report.md").write_text("Earlier")

    def full(self, data):
        self.touch()
        raise OSError("No space left on device")

    monkeypatch.setattr(type(path), "write_bytes", full)
    with pytest.raises(OSError, match="space"):
        write_whole(path, b"Later")
    assert [(each.name, each.read_text()) for each in tmp_path.iterdir()] == [("report.md", "Earlier")]
