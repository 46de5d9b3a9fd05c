"""How sections are named and numbered, and a PDF's bookmarks."""

import re
from itertools import islice
from typing import Any

from memoranda.documents.document import Heading
from memoranda.text.clean import storable

SECTION_NAME = re.compile(
    r"a ?b ?s ?t ?r ?a ?c ?t|summary|contents|introduction|background|related work"
    r"|(?:(?:materials?|patients|subjects) and )?methods?|methodology"
    r"|results(?: and discussion)?|discussion|conclusions?|limitations|acknowledge?ments?|references|bibliography"
    r"|appendix(?: \w)?|résumé|resumen|zusammenfassung|références|摘要",
    re.I,
)
NUMBERED = re.compile(
    r"(\d{1,2}(?:\.\d{1,2}){0,3}|[IVX]{1,4}(?=\.)|[A-H](?:\.\d{1,2})*)\.?\s+(?:\|\s+)?(?=[^\W\d_a-z])"
)
MOST_HEADINGS = 300  # in an outline


def bookmarks(pdf: Any) -> list[Heading]:
    headings = []
    for mark in islice(pdf.get_toc(max_depth=3), MOST_HEADINGS):
        target = mark.get_dest()
        index = target.get_index() if target else None
        try:
            title = " ".join(storable(mark.get_title()).split())
        except UnicodeError:
            continue
        if title and index is not None:
            headings.append(Heading(title, mark.level + 1, index + 1))
    return headings
