import pytest

from memoranda.assistant.research.report import check_style, report_of
from memoranda.documents.reference import Author
from memoranda.errors import InputError
from memoranda.evidence.citation import Citation
from support.manuscripts import manuscript, source, work

JOURNAL = {"venue": "Soil Sci", "volume": "12", "issue": "3", "page_range": "284-287"}
THREE = "Soler, Ana María; van Dyke, Jean-Paul; Li, Wei"
ARTICLE = work(THREE, 2020, "Straw on clay", doi="10.5555/straw", **JOURNAL)
BOOK = work("Birch, TK; Émery, Zoé", 2018, "Mulch handbook", type="book", publisher="Field Press", edition="2")
CHAPTER = work(
    "Cedar, Cy",
    2015,
    "On roots",
    type="chapter",
    venue="The plant book",
    editors=(Author("Oak", "Olga"),),
    page_range="93-113",
    publisher="Field Press",
)
SEVEN = work("Ash, A; Box, B; Elm, E; Fig, F; Ivy, I; Oak, O; Yew, Y", 2017, "Why mulch?", **JOURNAL)
WORKS = [ARTICLE, BOOK, CHAPTER, SEVEN]
STYLE = '<style xmlns="http://purl.org/net/xbiblio/csl" class="in-text" version="1.0">{}</style>'
CITATION = '<citation><layout prefix="{{" suffix="}}">{}</layout></citation>'


def written(style, text, works=WORKS, pages=()):
    """The report's text, and its references."""
    sources = [
        each if isinstance(each, Citation) else source(f"key{at}", each, dict(pages).get(at))
        for at, each in enumerate(works)
    ]
    body, _, rest = report_of(manuscript(text, sources), style).markdown().partition("\n\n## References\n\n")
    return body.removeprefix("# Mulch\n\n").partition("\n\n## Appendix")[0], rest.partition("\n\n## Appendix")[0].split(
        "\n\n"
    )


def test_apa():
    assert written("apa", "It helps {0,1,2}. So {3}.", pages={0: 4}) == (
        "It helps (Birch & Émery, 2018; Cedar, 2015; Soler et al., 2020, p. 4). So (Ash et al., 2017).",
        [
            "Ash, A., Box, B., Elm, E., Fig, F., Ivy, I., Oak, O., & Yew, Y. (2017). Why mulch? "
            "*Soil Sci*, *12*(3), 284–287.",
            "Birch, T. K., & Émery, Z. (2018). *Mulch handbook* (2nd ed.). Field Press.",
            "Cedar, C. (2015). On roots. In O. Oak (Ed.), *The plant book* (pp. 93–113). Field Press.",
            "Soler, A. M., van Dyke, J.-P., & Li, W. (2020). Straw on clay. *Soil Sci*, *12*(3), 284–287. "
            "<https://doi.org/10.5555/straw>",
        ],
    )


def test_vancouver_numbers_by_first_mention_and_joins_ranges():
    assert written("Vancouver", "One {1}. All {3,0,2,1}. Two {2,1}.", pages={0: 4}) == (
        "One (1). All (1–4). Two (1,4).",
        [
            "1. Birch TK, Émery Z. Mulch handbook. 2nd ed. Field Press; 2018.",
            "2. Ash A, Box B, Elm E, Fig F, Ivy I, Oak O, et al. Why mulch? Soil Sci. 2017;12(3):284–7.",
            "3. Soler AM, van Dyke JP, Li W. Straw on clay. Soil Sci. 2020;12(3):284–7. doi:10.5555/straw",
            "4. Cedar C. On roots. In: Oak O, editor. The plant book. Field Press; 2015. p. 93–113.",
        ],
    )


def test_ieee_has_pages_in_the_brackets_and_commas_in_the_quotes():
    assert written("IEEE", "One {0}. More {2,1,0}. Last {3}.", pages={1: 4}) == (
        "One [1]. More [1], [2], [3, p. 4]. Last [4].",
        [
            "**[1]** A. M. Soler, J.-P. van Dyke, and W. Li, “Straw on clay,” *Soil Sci*, vol. 12, no. 3, pp. 284–287, "
            "2020, doi: 10.5555/straw.",
            "**[2]** C. Cedar, “On roots,” in *The plant book*, O. Oak, Ed., Field Press, 2015, pp. 93–113.",
            "**[3]** T. K. Birch and Z. Émery, *Mulch handbook*, 2nd ed. Field Press, 2018.",
            "**[4]** A. Ash *et al.*, “Why mulch?” *Soil Sci*, vol. 12, no. 3, pp. 284–287, 2017.",
        ],
    )


@pytest.mark.parametrize(
    ("first", "second", "cited"),
    [
        ((THREE, 2020), (THREE, 2020), "(Soler et al., 2020a, 2020b)"),
        ((THREE, 2020), (THREE, 2019), "(Soler et al., 2019, 2020)"),
        (("Li, Wei", None), ("Li, Wei", None), "(Li, n.d.-a, n.d.-b)"),
        (("Li, Wei", 2020), ("Li, An", 2019), "(A. Li, 2019; W. Li, 2020)"),
        (("Li, Wei", 2020), ("Li, W.", 2019), "(Li, 2019, 2020)"),
        (
            ("Li, W; Oak, O; Fig, F; Yew, Y", 2020),
            ("Li, W; Elm, E; Fig, F; Yew, Y", 2020),
            "(Li, Elm, et al., 2020; Li, Oak, et al., 2020)",
        ),
    ],
)
def test_works_that_would_look_alike_are_told_apart(first, second, cited):
    works = [work(*first, "Straw", **JOURNAL), work(*second, "Bark", **JOURNAL)]
    assert written("apa", "{0,1}", works)[0] == cited


def test_a_years_letter_is_the_same_in_the_text_and_the_list():
    text, listed = written("harvard", "{0} and {1}", [ARTICLE, work(THREE, 2020, "Bark", **JOURNAL)])
    assert text == "(Soler, van Dyke and Li, 2020b) and (Soler, van Dyke and Li, 2020a)"
    assert "(2020a) “Bark" in listed[0].replace("‘", "“")


def test_authors_whom_the_sentence_names_are_not_repeated():
    text = "Soler et al. (2020) {0} and Cedar 2015 {2} agree with Cedar {1} and Ash 2017 {3}."
    assert (
        written("apa", text, pages={0: 4})[0]
        == "Soler et al. (2020, p. 4) and Cedar (2015) agree with Cedar (Birch & Émery, 2018) and Ash et al. (2017)."
    )


def test_sources_that_are_no_papers():
    works = [
        work("World Soil Council", 2021, "State of soils", type="report", publisher="WSC"),
        work("", None, "Wetland survey"),
        Citation("", "https://soil.test/probes", "Probe depths", "At 45 cm.", True),
        Citation("", "memory:t1", "Field day", "I use 30 cm.", True),
        Citation("", "/home/ann/private/plots.txt", "", "Nine plots.", True),
    ]
    assert written("apa", "{0} {1} {2} {3} {4} {}", works) == (
        "(World Soil Council, 2021) (*Wetland Survey*, n.d.) (*Probe Depths*, n.d.) (*Field Day*, n.d.) "
        "(*Plots.txt*, n.d.) [?]",
        [
            "*Field day*. (n.d.). [Note from memory].",
            "*plots.txt*. (n.d.).",
            "*Probe depths*. (n.d.). <https://soil.test/probes>",
            "*Wetland survey*. (n.d.).",
            "World Soil Council. (2021). *State of soils*. WSC.",
        ],
    )


def test_a_note_style_cites_in_full_once():
    report = manuscript("It helps {0}, twice {0}.", [source("birch", BOOK, 4)])
    text = report_of(report, "chicago-notes-bibliography").markdown()
    assert "It helps,[^1] twice.[^2]" in text
    assert "[^1]: TK Birch and Zoé Émery, *Mulch Handbook*, 2nd ed. (Field Press, 2018), 4." in text
    assert "[^2]: Birch and Émery, *Mulch Handbook*, 4." in text
    assert "[^2]: Ibid." in report_of(report, "chicago-notes-bibliography-subsequent-ibid").markdown()


def test_a_dependent_style_and_raised_numbers():
    assert written("Nature Digest", "It helps {0,1,2}.")[0] == "It helps.<sup>1–3</sup>"


def test_a_style_from_a_file_with_its_own_language(tmp_path):
    link = '<info><link rel="independent-parent" href="http://www.zotero.org/styles/apa"/></info>'
    (path := tmp_path / "mine.csl").write_text(
        STYLE.format(link).replace("class=", 'default-locale="de-DE" class='), "utf-8-sig"
    )
    assert written(path, "{1}", pages={1: 4})[0] == "(Birch & Émery, 2018, S. 4)"
    path.write_text(STYLE.format(CITATION.format('<text variable="title"/>')), "utf-16")
    assert written(str(path), "{1}")[0] == "{Mulch handbook}"
    with pytest.raises(InputError, match="no citation style"):
        check_style(str(path), files=False)


def test_an_unknown_name_gets_near_ones():
    with pytest.raises(InputError, match="Did you mean vancouver"):
        check_style("vancuver")
    with pytest.raises(InputError, match="no style file"):
        check_style("missing.csl")


DOUBLING = "".join(
    f'<macro name="m{at}"><text macro="m{at + 1}"/><text macro="m{at + 1}"/></macro>' for at in range(30)
)


@pytest.mark.parametrize(
    ("xml", "cause"),
    [
        ("", "valid XML"),
        (STYLE.format("<citation>"), "valid XML"),
        ("<html/>", "not a CSL style"),
        (STYLE.format(""), "how to cite"),
        (STYLE.format(CITATION.format('<text macro="a"/>')), "macro “a”"),
        (STYLE.format(CITATION.format("<txet/>")), "<txet>"),
        (STYLE.format(CITATION.format('<names variable="author"><name et-al-min="few"/></names>')), "few"),
        (
            STYLE.format('<macro name="a"><text macro="a"/></macro>' + CITATION.format('<text macro="a"/>')),
            "without end",
        ),
        (STYLE.format(DOUBLING + '<macro name="m30"/>' + CITATION.format('<text macro="m0"/>')), "too often"),
        (STYLE.format('<info><link rel="independent-parent" href="../own"/></info>'), "depends on"),
        ('<!DOCTYPE style [<!ENTITY a SYSTEM "own.csl">]>' + STYLE.format("<info>&a;</info>"), "DOCTYPE"),
    ],
    ids=lambda each: each[-20:],
)
def test_a_damaged_style_is_refused_with_its_cause(tmp_path, xml, cause):
    (path := tmp_path / "bad.csl").write_text(xml)
    with pytest.raises(InputError, match=f"bad.csl can't be used.*{cause}"):
        check_style(path)
