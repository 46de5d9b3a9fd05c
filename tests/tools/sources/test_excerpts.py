import re

import pytest

from memoranda.documents.read import Page
from memoranda.errors import ToolError
from memoranda.tools.sources.excerpts import excerpt
from memoranda.tools.sources.registry import SourceText

FILLER = "The team met on the site and the weather was mild for the season. 今天的天气很好，我们在田里工作。\n\n" * 60


def source_of(*texts, links=()):
    return SourceText(4, "report.pdf", "Report", False, [Page(*page[::-1]) for page in enumerate(texts, 1)], [], links)


@pytest.mark.parametrize(
    ("goal", "finding"),
    [
        ("What was the depth of the probes?", "Each probe sat at 45 cm."),
        ("探头的深度是多少？", "传感器探头埋在地下四十五厘米处。"),
        ("Who is Muller?", "Dr MÜLLER led it."),
        ("calibration", "It needed cali-\nbration."),
    ],
)
def test_the_relevant_passage_comes_with_its_page_and_the_opening(goal, finding):
    text = excerpt(source_of("Annual report.\n" + FILLER, FILLER, FILLER + finding, FILLER), goal, characters=1500)
    assert text.startswith("[4] Report\nreport.pdf\n")
    assert re.findall(r"\(page (\d)\)", text[: text.index(finding)]) == ["3"]
    assert "Annual report." in text
    assert len(text) < 1700


def test_the_parts_hold_every_word_once():
    words = [f"w{number}" for number in range(3000)]
    source = source_of(" ".join(words[:1000]), " ".join(words[1000:]))
    count = int(re.search(r"part 1 of (\d+)", excerpt(source, "w2500"))[1])
    shown = [word for part in range(1, count + 1) for word in re.findall(r"w\d+", excerpt(source, "w2500", part))]
    assert sorted(shown) == sorted(words)
    for part in (0, count + 1):
        with pytest.raises(ToolError, match=f"the last part is {count}"):
            excerpt(source, "", part)


def test_a_short_source_comes_whole_and_in_order():
    assert excerpt(source_of("One.", "Two."), "two") == "[4] Report\nreport.pdf\n\n(page 1)\nOne.\n(page 2)\nTwo."


def test_a_few_links_are_shown_the_relevant_first():
    links = [f"https://a.test/{name}" for name in [*range(500), "soil-probes"]]
    shown = excerpt(source_of("Index.", links=links), "probe").partition("Links:\n")[2].split()
    assert shown == [links[-1], *links[:9]]
