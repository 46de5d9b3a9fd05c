import json
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from memoranda.documents.bibliography import bibtex, csl, ris, write_references
from memoranda.documents.bibliography.listed import Unreadable
from memoranda.documents.reference import Author, Reference, bare_arxiv, bare_doi, citation_key

RYE = Reference(
    title="Rye & 50% {more: a_b^c ~ $5 \\input #1",
    authors=(Author("van Düren", "Åsa B."), Author("Soil and Water Trust"), Author("De Lellis", "Carlo")),
    year=2021,
    venue="Field Crops",
    doi="10.1234/a_b(1)",
    volume="4",
    issue="2",
    page_range="10-19",
    type="article-journal",
)
READERS = {"bibtex": bibtex.read, "ris": ris.read, "csl-json": lambda text: map(csl.read_item, json.loads(text))}


@pytest.mark.parametrize("format", READERS)
def test_a_name_keeps_its_suffix(format):
    written = "King, Jr., Martin L. and Sherry, John F., Jr. and Ann van Dyke III and {Barnes and Noble}"
    [listed] = bibtex.read(f"@book{{a, title={{Kilns}}, author={{{written}}}}}")
    names = ["Martin L. King Jr.", "John F. Sherry Jr.", "Ann van Dyke III", "Barnes and Noble"]
    assert (list(map(str, listed.reference.authors)), listed.reference.label) == (names, "King")
    [again] = READERS[format](write_references({"a": listed.reference}, format))
    assert again.reference.authors == listed.reference.authors


@pytest.mark.parametrize("format", READERS)
def test_what_is_written_is_read_back(format):
    preprint = Reference(title="Line one\nER  - \n@book{x,", arxiv="2101.00001v2")
    first, second = READERS[format](write_references({"rye": RYE, "pre": preprint}, format))
    assert (first.key, first.reference) == ("rye", RYE)
    assert (second.reference.title, second.reference.arxiv) == ("Line one ER - @book{x,", "2101.00001v2")


def test_bibtex_as_managers_write_it():
    one, broken, again, child, _ = bibtex.read(
        r"""@String{fc = {Field Crops}}
        @Article{a, Author = {J{\"{o}}rg M\"uller and {World Bank} and others}, journal = fc, date = {2013-03},
          title = {{The \textit{Secale} genome}}, abstract = {Up 5% in {\'e}t{\'e}}, doi = {https://doi.org/10.1234/A\_1}}
        @article{bad, title = {Never closed,
        @article{a, title = "Same key", journal = {arXiv preprint arXiv:1706.03762}, year = {in press}}
        @inproceedings{c, title = {Child}, crossref = {p}}
        @proceedings{p, title = {Soil Days}, year = 1999}"""
    )
    assert one.reference == Reference(
        title="The Secale genome",
        authors=(Author("Müller", "Jörg"), Author("World Bank")),
        year=2013,
        venue="Field Crops",
        doi="10.1234/a_1",
        abstract="Up 5% in été",
        type="article-journal",
        other=(("bibtex-others", "author"), ("issued", "2013-03")),
    )
    assert isinstance(broken, Unreadable) and broken.where == "line 4"
    assert (again.reference.title, again.reference.arxiv, again.reference.year) == ("Same key", "1706.03762", None)
    assert (child.reference.venue, child.reference.year) == ("Soil Days", 1999)


@pytest.mark.parametrize(
    ("field", "files"),
    [
        ("Full Text:files/8/A - 2013.pdf:application/pdf;Snap:b.html:text/html", ("files/8/A - 2013.pdf", "b.html")),
        (r":Users/ann/M{\"{u}}ller{\_}1.pdf:pdf", ("Users/ann/Müller_1.pdf",)),
        (r":C$\backslash$:/Papers/a.pdf:pdf", ("C:/Papers/a.pdf",)),
        (r":C\:\\Papers\\a.pdf:PDF", (r"C:\Papers\a.pdf",)),
        (r"C:\Papers\a.pdf", (r"C:\Papers\a.pdf",)),
        ("/home/ann/a.pdf;/home/ann/b.pdf", ("/home/ann/a.pdf", "/home/ann/b.pdf")),
        ("::", ()),
    ],
)
def test_file_fields(field, files):
    (entry,) = bibtex.read(f"@misc{{a, title = {{A}}, file = {{{field}}}}}")
    assert entry.files == files


def test_ris_with_a_wrapped_value_and_no_end():
    first, second = ris.read("TY  - JOUR\nT1  - Rye\n in winter\nA1  - Lee AB\nY1  - 2019/10//\nTY  - BOOK\nTI  - Oats")
    assert (first.reference.title, first.reference.label, second.reference.title) == (
        "Rye in winter",
        "Lee 2019",
        "Oats",
    )


@pytest.mark.parametrize(
    ("name", "family", "given"),
    [
        ("Ann B. Lee", "Lee", "Ann B."),
        ("Ann van der Berg", "van der Berg", "Ann"),
        ("Laura Del Rio", "Del Rio", "Laura"),
        ("Bin Wang", "Wang", "Bin"),
        ("Lee, Ann", "Lee", "Ann"),
        ("Tom Lee, Jr.", "Lee", "Tom, Jr."),
        ("Lee AB", "Lee", "AB"),
        ("Plato", "Plato", None),
    ],
)
def test_names(name, family, given):
    assert Author.parse(name) == Author(family, given)


def test_labels_keys_and_identifiers():
    assert (RYE.cite(4), replace(RYE, year=None).cite(), Reference(title="Rye").label) == (
        "van Düren 2021, p. 4",
        "van Düren",
        "Rye",
    )
    assert citation_key(RYE, {"vanduren2021rye"}) == "vanduren2021rye-2"
    assert bare_doi("https://doi.org/10.1234/A%2FB") == "10.1234/a/b" and bare_doi("see 10.1234/a") is None
    assert bare_arxiv("https://arxiv.org/pdf/hep-th/9901001v2.pdf") == "hep-th/9901001v2"
    assert Reference(doi="10.48550/arxiv.2101.00001").identifiers & Reference(arxiv="2101.00001v3").identifiers


WORDS = st.text("abEé土µ01 {}\\$%&#_~^`'\"-–,.:=@()<", min_size=1, max_size=12).map(
    lambda text: " ".join(f"x{text}z".split())
)
NAMES = st.from_regex(r"(van |de la )?[A-ZÅ][a-zé'-]{1,4}z( and Co)?", fullmatch=True)
PERSON = st.builds(Author, NAMES, st.none() | NAMES) | st.builds(Author, WORDS)
OTHER = st.sampled_from(
    ["publisher-place", "collection-title", "PMID", "bibtex-groups", "ris-C1", "csl-source", "wos-UT"]
)
REFERENCES = st.builds(
    Reference,
    title=WORDS,
    authors=st.tuples(PERSON) | st.tuples(PERSON, PERSON),
    editors=st.lists(PERSON, max_size=2).map(tuple),
    year=st.none() | st.integers(1500, 2030),
    type=st.sampled_from(["book", "chapter", "paper-conference", "thesis", "report"]),
    doi=st.sampled_from([None, "10.1234/a_b(1)<2>;3-#"]),
    url=st.sampled_from([None, "https://example.org/~a_b?c=%20&d#e"]),
    page_range=st.sampled_from([None, "e12", "iv-19"]),
    keywords=st.lists(WORDS, max_size=3, unique=True).map(tuple),
    notes=st.lists(WORDS, max_size=2, unique=True).map(tuple),
    other=st.dictionaries(OTHER, WORDS, max_size=3).map(lambda fields: tuple(sorted(fields.items()))),
    **dict.fromkeys(("venue", "abstract", "volume", "issue", "publisher", "chapter", "edition"), st.none() | WORDS),
)


@pytest.mark.parametrize("format", READERS)
@settings(max_examples=60, derandomize=True, deadline=None, database=None)
@given(reference=REFERENCES.filter(lambda each: each.authors != each.editors))
def test_any_reference_comes_out_as_it_went_in(format, reference):
    (entry,) = READERS[format](write_references({"key": reference}, format))
    assert (entry.key, entry.reference) == ("key", reference)


def test_bibtexs_own_fields_come_out_under_their_names():
    fields = ["editor = {Lee, Ann}", "month = feb", "isbn = {978-3}", "address = {Oslo}", "annote = {Ask Bo.}"]
    fields += ["note = {Signed copy}", "groups = {Soil}", r"file = {:C\:\\a_1.pdf:PDF}", "keywords = {peat, fens}"]
    (entry,) = bibtex.read(f"@proceedings{{a, title = {{Bogs}}, year = 2019, {', '.join(fields)}}}")
    text = write_references({"a": entry.reference})
    assert (entry.reference.label, entry.reference.notes) == ("Lee 2019", ("Ask Bo.", "Signed copy"))
    assert text.startswith("@proceedings{a,") and "author" not in text
    assert [field for field in fields if f"  {field},\n" not in text] == []


@pytest.mark.parametrize(
    ("latex", "text"),
    [
        (r"{\textless}32 weeks, p {\textgreater} 0.05, a{\textbar}b", "<32 weeks, p > 0.05, a|b"),
        (r"10\textsuperscript{6}, $10^{-3}$, 10$^6$, $x^{1/2}$, CO$_2$", "10⁶, 10⁻³, 10⁶, x^(1/2), CO2"),
        (r"10{\textless}sup{\textgreater}7{\textless}/sup{\textgreater} <i>E. coli</i>", "10⁷ E. coli"),
        ("$12 per tree and $30, US$5-$9, or 5$ here and 7$", "$12 per tree and $30, US$5-$9, or 5$ here and 7$"),
        (r"$\sim$30 $\mu$g, 5$\pm$2, $2\times$10, $p<0.05$, 4$^\circ$C", "~30 μg, 5±2, 2×10, p<0.05, 4°C"),
        (r"Stra\ss e, \v{C}ern\'y, Mart\'\i n, {\O}rsted, \c ca", "Straße, Černý, Martín, Ørsted, ça"),
        (r"about ~5 mg, Fig.~2, \emph{very} {\it so}, C:\Data", r"about ~5 mg, Fig. 2, very so, C:\Data"),
    ],
)
def test_latex_is_read_as_it_is_meant(latex, text):
    (entry,) = bibtex.read(f"@misc{{a, abstract = {{{latex}}}}}")
    assert entry.reference.abstract == text


def test_bibtexs_syntax():
    joined, scopus, keyless = bibtex.read(
        """% @article{old, title = {Gone}}
        @comment{jabref-meta: @book{no, title = {No}}}
        @string(f = "Field") @string{fn = f # { no}}
        @article{a, title = fn # "tes on {"}peat{"}", % a remark, with = in it
          % author = {Gone},
          author = {family=Oord, given=Aaron, prefix=van den, useprefix=true and Li, Wei}
          year = 1963 % reprinted
        }
        @ARTICLE{Smith Jr., 2019123, title = {Kilns}, funding_text 1 = {None}}
        @book{title = {Ovens}}"""
    )
    assert joined.reference.formatted() == 'Aaron van den Oord, Wei Li (1963). Field notes on "peat".'
    assert [(each.key, each.reference.title) for each in (scopus, keyless)] == [
        ("SmithJr.2019123", "Kilns"),
        (None, "Ovens"),
    ]


@pytest.mark.parametrize(
    "line", ["L3  - 10.1234/a", "M3  - doi: 10.1234/A", "DO  - 10.1234/a [doi]", "DO  - https://doi.org/10.1234/a."]
)
def test_a_doi_is_found_wherever_ris_has_it(line):
    (entry,) = ris.read(f"TY  - JOUR\nTI  - Rye\nM3  - Article\n{line}\nER  - ")
    assert entry.reference.doi == "10.1234/a"


def test_a_databases_remarks_are_not_the_readers_notes():
    (entry,) = ris.read(
        "TY  - JOUR\nTI  - Rye\nN1  - Export Date: 1 May 2024\nN1  - <p>Ask Bo.</p>\nKW  - a\nb\nER  - "
    )
    assert (entry.reference.notes, entry.reference.keywords) == (("Ask Bo.",), ("a", "b"))
    assert "N1  - Export Date: 1 May 2024" in write_references({"a": entry.reference}, "ris")
