"""Reference files. BibTeX, RIS and CSL JSON go in and out, and the exports of searches go in."""

from collections.abc import Mapping
from typing import Literal

from memoranda.documents.reference import Reference

Format = Literal["bibtex", "csl-json", "ris"]


def write_references(references: Mapping[str, Reference], format: Format = "bibtex") -> str:
    """`references` go by their citation keys."""
    from memoranda.documents.bibliography import bibtex, csl, ris

    return {"bibtex": bibtex.write, "csl-json": csl.write, "ris": ris.write}[format](references)
