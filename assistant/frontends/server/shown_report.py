"""A report as the page shows it: with numbered citations, and with its verdicts and doubts apart from its text."""

from dataclasses import dataclass

from memoranda.assistant.frontends.safe_html import safe_html
from memoranda.assistant.research.report import Report, numbered_sources
from memoranda.evidence.citation import Citation
from memoranda.evidence.claim import Claim


@dataclass(frozen=True)
class ShownReport:
    id: str | None
    title: str
    version: int
    complete: bool
    markdown: str
    html: str
    sources: list[Citation]  # their markers are those of `html`
    claims: list[Claim]
    outdated: list[str]  # each names a section, quotes a sentence, and says what was corrected


def shown_report(report: Report) -> ShownReport:
    about = (report.id, report.title, report.version, report.complete)
    html = safe_html(text := report.shown(), citations=True)
    return ShownReport(*about, text, html, numbered_sources(report), report.claims, report.outdated)
