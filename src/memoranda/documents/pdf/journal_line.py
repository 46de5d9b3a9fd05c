"""The line in which a journal cites its own article: "Soil Letters 2019, 4(2), 104–112", in publishers' styles."""

import re
from collections.abc import Iterable
from dataclasses import replace

from memoranda.documents.reference import Reference

_YEAR = r"(?:1[89]|20)\d\d"
_VOLUME = rf"(?!{_YEAR}|0+\b)(?P<volume>\d{{1,4}})"
_ISSUE = r"(?: ?\((?P<issue>\d{1,3}(?:[-–]\d{1,3})?)\))"
_PAGES = r"(?P<pages>[A-Za-z]{0,4}\d+(?: ?[-–−] ?[A-Za-z]?\d+)?)(?![\w/]|\.\d| of )"  # or the article's number
_STYLES = [
    re.compile(rf"(?<![\w./–-]){style}")
    for style in (
        rf"\(?{_YEAR}(?: [A-Z][a-z]{{2}}(?: \d\d?)?)?(?:\),?|[,;]) ?{_VOLUME}{_ISSUE}?(?:(?:: ?|, ){_PAGES}|(?![\w.]))",
        rf"{_VOLUME}{_ISSUE}? \({_YEAR}\)[,:]? {_PAGES}",
        rf"{_VOLUME}{_ISSUE}(?:[,:] ?(?:pp\. ?)?{_PAGES})?",
        rf"{_VOLUME}(?:: ?|, ){_PAGES}(?: \(\d+ ?pp\))?(?:, | \(){_YEAR}\b",
    )
]
_NAMED_VOLUME = re.compile(r"\bvol(?:ume|\.)? ?(\d{1,4})\b", re.I)
_NAMED_ISSUE = re.compile(r"\b(?:issue|no\.?|number|nr\.) ?(\d{1,4})\b", re.I)
_NAMED_PAGES = re.compile(
    r"\b(?:pp\.?|pages) ?(\d+ ?[-–−] ?\d+)|\barticle(?: no\.| number:?)? (\d+)|\| (e\d+|\d+–\d+)", re.I
)
NO_JOURNAL = re.compile(r"class files|\bvol\. ?(?:x+|0+)\b|download|phone|\b(?:tel|fax)\b", re.I)
_TIME = re.compile(r"\b(?:Jan|Feb|Mar|Apr|May|Ju[nl]|Aug|Sep|Oct|Nov|Dec)\w*\.? (?:\d\d?, )?\d{4},? \d\d?:\d\d\b")
_BEFORE_NAME = re.compile(r"^.*(?:\bet al\.?[,:]?|[|/]|\b(?i:cite (?:this|as)|citation):?) |^\d+ ")
_NAME = re.compile(r"(?:[a-z]{1,3} ?)?[A-Z](?:[^\W\d_]|[ .&:'’-]){1,80}")
_NO_NAME = re.compile(r"(?i)^(?:receiv|accept|publish|revis|copyright|page|table|fig|vol)|[a-z]{8}\. ")
_PREPRINT = re.compile(r"\b((?:bio|med|Chem)Rxiv) preprint")


def from_journal_lines(lines: Iterable[str]) -> Reference:
    """The venue, volume, issue and pages that the first of them to tell each gives."""
    cited = [_cited(_TIME.sub("", line)) for line in lines if not NO_JOURNAL.search(line)]
    volume = next((one.volume for one in cited if one.volume), None)
    cited = [one for one in cited if one.volume in (None, volume)]
    found = Reference()
    for one in cited:
        found = found.filled_from(one)
    if found.page_range and found.page_range.isdecimal():
        # A number that changes from page to page is the page's own.
        others = {one.page_range for one in cited if one.page_range}
        return found if len(others) == 1 else replace(found, page_range=next((p for p in others if "-" in p), None))
    return found


def _cited(line: str) -> Reference:
    volume, named = _NAMED_VOLUME.search(line), _NAMED_PAGES.search(line)
    pages = _range(named[named.lastindex or 0]) if named else None
    if volume:
        issue = _NAMED_ISSUE.search(line, volume.end()) or re.compile(_ISSUE).match(line, volume.end())
        venue = _venue(line[: volume.start()]) if "|" not in line else None
        return Reference(venue=venue, volume=volume[1], issue=issue[1] if issue else None, page_range=pages)
    for style in _STYLES:
        if (found := style.search(line)) and re.search(r"[^\W\d_]\W{1,3}$", line[: found.start()]):
            venue = _venue(line[: found.start()])
            parts = found.groupdict()
            if parts["pages"] or (venue and re.search(_YEAR, line)):
                pages = _range(parts["pages"]) if parts["pages"] else None
                return Reference(venue=venue, volume=parts["volume"], issue=parts.get("issue"), page_range=pages)
    preprint = _PREPRINT.search(line)
    return Reference(venue=preprint[1] if preprint else None, page_range=pages if pages and "-" in pages else None)


def _venue(before: str) -> str | None:
    name = _BEFORE_NAME.sub("", before).strip(" ,;")
    name = name if ". " in name else name.removesuffix(".")
    return name if _NAME.fullmatch(name) and len(name.split()) < 10 and not _NO_NAME.search(name) else None


def _range(printed: str) -> str:
    return re.sub(" ?[-–−] ?", "-", printed)
