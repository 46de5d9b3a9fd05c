import lxml.html
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from memoranda.assistant.frontends.safe_html import document_html, safe_html

TAGS = {"p", "em", "strong", "s", "a", "code", "pre", "blockquote", "ul", "ol", "li", "hr", "br"}
TAGS |= {"table", "thead", "tbody", "tr", "th", "td", *(f"h{level}" for level in range(1, 7))}
TAGS |= {"math", "semantics", "annotation", "mrow", "mi", "mn", "mo", "mtext", "mspace", "msub", "msup", "mstyle"}
ATTRIBUTES = {"href", "title", "target", "rel", "class", "align", "start"}
ATTRIBUTES |= {"display", "encoding", "stretchy", "fence", "form", "mathvariant", "width", "lspace", "rspace"}
PIECES = [
    *"[]()<>!`*\"'\n |-:#\0\ud800",
    *("```", "x", "<script>", "<img src=x onerror=x>", "](", "![", "|:-|\n", "&#106;"),
    *("$", "$$", r"\(", r"\)", r"\text{", r"\href{", "{", "}", "^"),
    *("javascript:x", "data:image/png;base64,AA", "https://example.org/", "//example.org"),
]


def parsed(markdown):
    return lxml.html.fragment_fromstring(safe_html(markdown), create_parent=True)


def test_markdown_is_rendered():
    html = safe_html("**Deep** `code`\n\n| a |\n|--:|\n| 1 |")
    assert "<strong>Deep</strong> <code>code</code>" in html
    assert '<td align="right">1</td>' in html


@pytest.mark.parametrize("url", ["https://example.org/a?b=1", "HTTP://example.org", "mailto:a@example.org"])
def test_a_link_opens_apart_and_names_no_referrer(url):
    [link] = parsed(f"[here]({url})").iter("a")
    assert dict(link.attrib) == {"href": url, "target": "_blank", "rel": "noopener noreferrer"}


@pytest.mark.parametrize(
    "text",
    [
        "<script>alert(1)</script>",
        "<img src=x onerror=alert(1)>",
        "[a](javascript:alert(1))",
        "<javascript:alert(1)>",
        "[a](data:image/png;base64,AA)",
        "[a](file:///notes.txt)",
        "[a](/forget)",
        "[a](//example.org)",
        "See [1].\n[1]: https://example.org",
        "[1]: https://example.org",
    ],
)
def test_anything_else_stays_text(text):
    [paragraph] = parsed(text)
    assert (paragraph.text, len(paragraph)) == (text, 0)


@pytest.mark.parametrize(
    "text",
    [
        "5*4 = 20 and 6*7 = 42",
        "2**8 or 2**9",
        "COUNT(*) and then AVG(*)",
        "*.csv or *.txt, src/**/*.py or lib/**/*.js",
        "*p < .05; r = .42*",
        "* p < .05, ** p < .01, *** p < .001",
        "**p < 0.01, r = .51**",
        "Either '*' or '*'.",
        r"C:\Users\me\.config, C:\_old\*.csv and ~\.ssh",
        r"\\server\share\#1 matches \d+\.\d+",
        "(a+b)*c and d*(e+f)",
        "α*β and γ*δ",
        "Call __init__ on snake_case_names.",
        "It costs $5 and then $10, or $5-$10, or US$3/$4.",
        "Set $HOME and $PATH.",
        r"An open \(a_1 and *nothing",
        r"\(\frac{1\)",
        r"\(\unknowncommand{x}\)",
        r"\(\def\a{xx}\a\)",
    ],
)
def test_arithmetic_prices_and_broken_formulas_are_shown_as_written(text):
    [paragraph] = parsed(text)
    assert (paragraph.text, len(paragraph)) == (text, 0)


def test_escapes_still_work():
    assert parsed(r"1\. A \*star\* in C:\\Users\\me, **p < .05**, *Done.*").text_content().strip() == (
        r"1. A *star* in C:\Users\me, p < .05, Done."
    )


def test_a_documents_prose_is_verbatim_between_its_headings_and_tables():
    prose = r"1. *Not* <b>marked</b> [up](https://example.org) &amp; \* $x$"
    page = lxml.html.fromstring(document_html(f"## Results\n\n{prose}\n\n| a | b |\n|---|---|\n| | 1 \\| 2 |"))
    assert [(part.tag, part.text) for part in page.iter("h2", "p", "td")] == [
        ("h2", "Results"),
        ("p", prose),
        ("td", None),
        ("td", "1 | 2"),
    ]


def test_emphasis_still_works():
    html = safe_html("*p*-value, (**Note:** _this_), **Mean**(x), 这是**重点**内容")
    assert html.count("<em>") == 2
    assert html.count("<strong>") == 3


@pytest.mark.parametrize(
    ("written", "display"),
    [
        (r"\(a_1 * b_2 * c\)", "inline"),
        ("$a_1 * b_2 * c$", "inline"),
        ("$$a_1 * b_2$$", "block"),
        (r"\[a_1 * b_2\]", "block"),
        ("$$\na_1\n=\n- b_2\n$$", "block"),
        ("\\[\n\\begin{aligned} a_1 &= 2 \\\\\nb_2 &= 3 \\end{aligned}\n\\]", "block"),
    ],
)
def test_maths_is_typeset_and_keeps_its_source(written, display):
    [formula] = parsed(f"So:\n{written}\nas claimed.").iter("math")
    assert [each.text_content() for each in formula.iter("msub")] == ["a1", "b2"]
    assert (formula.get("display"), formula.findtext(".//annotation")) == (display, written)
    assert "&" not in [each.text for each in formula.iter("mi")]


def test_code_and_escaped_brackets_are_not_maths():
    assert parsed(r"`$a_1$` and \[1\]").text_content() == "$a_1$ and [1]\n"


def test_a_formula_holds_no_markup_link_or_style():
    tex = r"\text{<img/src=x>} \href{javascript:x}{a} \style{color:red}{b} \hspace{9000em} \mathbf{xy}"
    [formula] = parsed(f"${tex}$").iter("math")
    assert {each.tag for each in formula.iter()} <= TAGS
    assert {name for each in formula.iter() for name in each.attrib} == {"display", "encoding", "mathvariant"}
    assert formula[0][0].text_content() == "<img/src=x>ab𝐱𝐲"


def test_citations_are_marked_but_an_index_is_not():
    html = safe_html("So [1, M2] <b> and [2, pp. 4, 7], unlike x[1], `a[1]` or $b[1]$.", citations=True)
    marked = [(span.text, *span.attrib.values()) for span in lxml.html.fromstring(html).iter("span")]
    assert (marked, "&lt;b&gt;" in html) == ([("[1, M2]", "1,M2", ""), ("[2, pp. 4, 7]", "2", "4, 7")], True)


def test_an_image_becomes_a_link():
    assert [element.tag for element in parsed("![plot](https://example.org/p.png)").iterdescendants()] == ["p", "a"]


@settings(derandomize=True, max_examples=300, deadline=None, database=None)
@given(st.lists(st.sampled_from(PIECES), max_size=25).map("".join))
def test_no_text_yields_an_active_element(text):
    for element in parsed(text).iterdescendants():
        assert element.tag in TAGS
        assert set(element.attrib) <= ATTRIBUTES
        assert element.get("href", "https://").lower().startswith(("http://", "https://", "mailto:"))
