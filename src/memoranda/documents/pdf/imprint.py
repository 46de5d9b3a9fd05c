"""When and where a PDF says that it was published.

A first page is full of other works' years and DOIs, so only lines that speak of this one count: running heads, what
stands above the title or at the very foot, and lines that start like "Published" or "DOI". The file's own dates tell
when it was made, and are never used.
"""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from datetime import UTC, datetime

from memoranda.documents.pdf.glyphs import BROKEN
from memoranda.documents.pdf.journal_line import NO_JOURNAL, from_journal_lines
from memoranda.documents.pdf.lines import Line
from memoranda.documents.pdf.title_page import NO_TITLE
from memoranda.documents.reference import ARXIV_ID, Reference

_YEAR = r"(?<![\w./–-])(1[89]\d\d|20\d\d)(?![\w/–]|[-.]\d)"
_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_IN_CITATION = re.compile(rf"(?:[(,]\s?|\b{_MONTH} (?:\d\d?, )?){_YEAR}|{_YEAR}(?=[,;)]| \|| vol)", re.I)
_OTHER_DATE = re.compile(
    r"receiv|accept|revis|submit|download|access(?:ed)? on|retriev|printed|generated|updated|compiled|class files|"
    r"\d:\d\d\b(?: ?[AP]M|:\d\d)|\d/\d\d?/\d|©|copyright",
    re.I,
)
_CITES_ITSELF = re.compile(
    r"(?:citation:|(?:please |to |how to )?cite (?:this|as)|(?:published|appear(?:s|ed|ing)) (?:as|in|at) |"
    r"(?:in )?proceedings of |\d+(?:st|nd|rd|th) (?:\w+ ){0,2}(?:conference|workshop|symposium))",
    re.I,
)
_PUBLISHED = re.compile(
    rf"\b(?:Published(?: [Oo]nline)?|Available online|Publication date|Date of publication|[Pp]osted(?: [Dd]ate)?):? "
    rf"(?:on )?(?:\d\d? )?(?:(?i:{_MONTH}) )?(?:\d\d?(?:st|nd|rd|th)?,? )?(\d{{4}})\b"
)
_COPYRIGHT = re.compile(rf"(?:©|Ⓒ|ⓒ|\bCopyright:?)\s*(?:\(c\) )?(?:The Authors?(?:\(s\))?[.,]? )?{_YEAR}")
_DATE_LINE = re.compile(rf"\(?(?:Dated?: )?(?:\d\d? )?{_MONTH} (?:\d\d?(?:st|nd|rd|th)?,? )?(\d{{4}})\)?", re.I)
_STAMP = re.compile(rf"arXiv:({ARXIV_ID})(?:\s+\[[\w.-]+\])?\s+\d\d? [A-Z][a-z]{{2}} \d{{4}}|^arXiv: ?({ARXIV_ID})$")
_DOI = re.compile(r"\b10\.\n?\d{4,9}\n?/\n?(?:[^\s\"]*[-./]\n(?=[a-z]*\d))?[^\s\"]+")
_DOI_LINE = re.compile(r"(?:doi\b|digital object identifier|(?:https?://)?(?:dx\.)?doi\.org/)", re.I)
_JOURNAL_LINE = re.compile(
    r"\bdoi\b|\bvol(?:ume|\.)|\bpp\.|\d+ ?\(\d+\)|\d{4}[,;] ?\d+|\(\d{4}\),? \d+|\d, \w?\d+(?:–\d+)? \(\d{4}\)", re.I
)
_DATA_DOI = re.compile(r"10\.(?:5281|6084|5061|17605|7910|13039)/")  # Zenodo, Figshare, Dryad, OSF, Dataverse, funders
_VENUE = re.compile(
    r"(?:^|\. )((?:[a-z]{1,3} ?)?[A-Z][^\d.|,;:()]{3,80}?)"
    r"(?:,? \(?\d{4}\)?[,;]? \d|,? \d+ ?\(\d+\)|(?:,| \|.*) (?i:vol)(?:ume|\.)? ?\d)"
)
_PROCEEDINGS = re.compile(r"Proceedings of [^,]{4,150}?(?=,| \d+[:(]|$)")
_REFERENCES = re.compile(r"(?:\d\.? )?(?:references|bibliography)", re.I)


def imprint(
    lines: Sequence[Line], title: str, title_line: Line | None, heads: Sequence[Line], metadata: str
) -> Reference:
    """`lines` are the title page's, and `heads` the running heads of the first pages."""
    lines = lines[: next((at for at, line in enumerate(lines) if _REFERENCES.fullmatch(line.text)), len(lines))]
    texts = [" ".join(line.text.replace(BROKEN, "-").split()) for line in lines]

    def from_line(at: int, count: int) -> str:
        return "\n".join(texts[at : at + count])

    upright = [at for at, line in enumerate(lines) if line.upright and line.size]
    foot = [at for at in sorted(upright, key=lambda at: lines[at].y)[:3] if lines[at].y < 90]
    own = [from_line(at, 3) for at, text in enumerate(texts) if _CITES_ITSELF.match(text) and text[0] not in "apc"]
    own += [texts[at] for at in upright if title_line and lines[at].y > title_line.y + 1]
    own += ["\n".join(" ".join(head.text.split()) for head in heads)]
    own += [texts[at] for at in foot if _JOURNAL_LINE.search(texts[at]) and not re.match(r"[\W\d]", texts[at])]
    own_lines = [line for text in own for line in text.split("\n")]

    stamps = (_STAMP.search(text) for text in texts)
    arxiv = next((stamp[1] or stamp[2] for stamp in stamps if stamp), None)
    doi_lines = [from_line(at, 2) for at, text in enumerate(texts) if _DOI_LINE.match(text)]
    dois = (_doi(found[0]) for text in (metadata, *doi_lines, *own) for found in _DOI.finditer(text))
    venues = (_PROCEEDINGS.match(line) or _VENUE.search(line) for line in own_lines if not NO_JOURNAL.search(line))
    under_title = texts[lines.index(title_line) :][:12] if title_line in lines else []
    doi = next((doi for doi in dois if not _DATA_DOI.match(doi) and not re.search(r"[nx]{5}", doi)), None)
    cited = from_journal_lines([*(text for text in texts if doi and doi in text.lower()), *own_lines])
    venue = cited.venue or next((venue[venue.lastindex or 0].strip() for venue in venues if venue), None)
    return replace(cited, year=_year(own_lines, texts, under_title, title, arxiv), venue=venue, doi=doi, arxiv=arxiv)


def from_text(first_page: str, stated_title: str) -> Reference:
    """What can be told with no layout."""
    lines = [Line(text.strip()) for text in first_page.split("\n") if text.strip()]
    title = "" if NO_TITLE.search(stated_title) else stated_title
    return replace(imprint(lines, title, None, [], ""), title=title)


def self_citation(last_page: Sequence[Line]) -> Reference:
    """Some journals end with a box that says how to cite the article, with its DOI just above or inside."""
    texts = [line.text for line in last_page]
    for at, text in enumerate(texts):
        if re.match(r"(?i)(how to )?cite this (article|paper)", text):
            above = texts[at - 1 : at] if at and _DOI_LINE.match(texts[at - 1]) else []
            doi = _DOI.search("\n".join(above + texts[at : at + 4]))
            cited = from_journal_lines([" ".join(texts[at : at + 4])])
            return replace(cited, venue=None, doi=_doi(doi[0]) if doi else None)
    return Reference()


def _year(own: list[str], page: list[str], under_title: list[str], title: str, arxiv: str | None) -> int | None:
    """From the best kind of evidence that the page has. Where that gives two years, the next kind must choose."""
    kinds = [
        _years(_IN_CITATION, (line for line in own if not _OTHER_DATE.search(line) and line not in title)),
        _years(_PUBLISHED, [*page, " ".join(own)]),
        {_arxiv_year(arxiv)} if arxiv else set(),
        _years(_COPYRIGHT, page),
        {int(date[1]) for date in map(_DATE_LINE.fullmatch, under_title) if date},
    ]
    years: set[int] = set()
    for found in kinds:
        found = {year for year in found if 1800 < year <= datetime.now(UTC).year + 1}
        years = (years & found or years) if years else found
        if len(years) == 1:
            return years.pop()
    return None


def _years(pattern: re.Pattern[str], lines: Iterable[str]) -> set[int]:
    return {int(found[found.lastindex or 0]) for line in lines for found in pattern.finditer(line)}


def _arxiv_year(arxiv: str) -> int:
    """That of the first version, by which a preprint is cited."""
    year = int(arxiv.rpartition("/")[2][:2])
    return year + (1900 if year > 90 else 2000)


def _doi(printed: str) -> str:
    doi = printed.replace("\n", "").rstrip(".,;:]’”").lower()
    return doi[:-1] if doi.endswith(")") and doi.count(")") > doi.count("(") else doi
