"""Blocks as a LaTeX article that cites with natbib, and the .bib that goes with it."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import count, groupby
from pathlib import Path
from typing import TYPE_CHECKING

from memoranda.assistant.writers.blocks import Block, Cite, Span, clean, column_shares, formula_of, is_link, page_ranges
from memoranda.assistant.writers.latex_text import address, formula, stand_ins, text
from memoranda.documents.bibliography import write_references
from memoranda.documents.reference import Reference, folded

if TYPE_CHECKING:
    from memoranda.assistant.writers.citing.processor import Processor

_OURS = "% The works of a report. memoranda writes this file again with the report.\n\n"
_CLASS = r"\documentclass[11pt]{article}"
_PREAMBLE = r"""\usepackage{iftex}
\ifPDFTeX
  \usepackage{lmodern}
  \usepackage[T1]{fontenc}
  % A character that pdfLaTeX lacks shows as its number. XeLaTeX and LuaLaTeX can set it, given a font that has it.
  \newcommand{\standin}[2]{\ifcsname u8:\detokenize{#1}\endcsname\else\DeclareUnicodeCharacter{#2}{[U+#2]}\fi}
\else
  \usepackage{fontspec}
  \newcommand{\standin}[2]{}
\fi
\usepackage[margin=1in]{geometry}
\usepackage{amsmath,amssymb,array,booktabs,longtable,natbib}
\usepackage[hidelinks]{hyperref}
\setlength{\emergencystretch}{3em}
% To hide the doubts, leave this command's body empty.
\newcommand{\doubt}[1]{\footnote{\textbf{Doubt.} #1}}
% The references below are set in the chosen style. With \bibtextrue, BibTeX makes them from the .bib instead.
\newif\ifbibtex \bibtexfalse"""
_HEADINGS = {"heading": "section*", "subheading": "subsection*"}
_LISTS = {"bullet": "itemize", "quote": "itemize", "numbered": "enumerate"}
_COMMANDS = {"bold": "textbf", "flag": "textbf", "italic": "emph", "code": "texttt", "capitals": "textsc"}
_COMMANDS |= {"raised": "textsuperscript", "lowered": "textsubscript"}


def bib_beside(path: Path) -> Path:
    """A name that LaTeX can take, and that no file of the user's own has."""
    stem = re.sub(r"[^A-Za-z0-9_-]+", "-", path.stem).strip("-") or "references"
    paths = (path.with_name(f"{stem}{f'-{number}' * (number > 1)}.bib") for number in count(1))
    return next(each for each in paths if not each.exists() or _is_ours(each))


def _is_ours(path: Path) -> bool:
    return path.is_file() and path.read_bytes().startswith(_OURS.strip().encode())


class Bibliography:
    def __init__(
        self, name: str, works: Mapping[int, Reference], keys: Mapping[int, str | None], processor: "Processor | None"
    ) -> None:
        """With no `processor`, citations are plain numbers."""
        self.name, self.processor, self._works = name, processor, works
        self.numeric = processor is None or processor.numeric
        self.keys: dict[int, str] = {}
        for number, key in keys.items():
            safe = key if key and re.fullmatch(r"[\w:./+-]+", key, re.ASCII) else _plain_key(key or "") or "note"
            names = (safe + f"-{place}" * (place > 1) for place in count(1))
            self.keys[number] = next(name for name in names if name.lower() not in map(str.lower, self.keys.values()))

    def bibtex(self) -> str:
        return _OURS + write_references({key: self._works[at].cited() for at, key in self.keys.items()}, "bibtex")

    def label(self, number: int) -> str:
        """From which natbib makes a citation."""
        if self.processor is None or self.numeric:
            return ""
        authors, year = self.processor.short(number)
        dated = re.fullmatch(r"\d{4}[a-z]*|n\.? ?d\.?-?[a-z]*", year)
        year = year if dated else str(self._works[number].year or "n.d.")
        return f"[{{{{{text(authors or self._works[number].label)}}}({text(year)})}}]"


def as_latex(blocks: Sequence[Block], bibliography: Bibliography) -> str:
    writer = _LatexWriter(bibliography, {block.number for block in blocks if block.kind == "reference"})
    runs = [(kind, list(run)) for kind, run in groupby(blocks, lambda block: block.kind)]
    parts = []
    for (kind, run), (following, _) in zip(runs, [*runs[1:], ("", [])], strict=False):
        if kind == "reference":
            parts.append(writer.references(run))
        elif kind in _LISTS:
            parts.append(_inside(_LISTS[kind], "\n".join(map(writer.block, run))))
        else:  # the list of references has a heading of its own
            parts += map(writer.block, run[:-1] if (kind, following) == ("heading", "reference") else run)
    body = "\n\n".join(parts)
    ranges = [r"\PassOptionsToPackage{compress}{natbib}"] * bool(
        bibliography.processor and bibliography.processor.joins_numbers
    )
    return "\n".join(
        [_CLASS, *ranges, _PREAMBLE, *writer.citing(), *stand_ins(body), "", _inside("document", body), ""]
    )


class _LatexWriter:
    def __init__(self, bibliography: Bibliography, listed: set[int | None]) -> None:
        self._bibliography, self._listed = bibliography, listed  # a style may leave unpublished works out of its list
        self._raised = False  # whether citations are

    def block(self, block: Block) -> str:
        if block.kind == "code":
            lines = (text(line).replace(" ", "~") + r"\par" for line in clean(block.spans[0].text).splitlines())
            return _inside("flushleft", "\n".join([r"\ttfamily", *lines]))
        if block.kind == "table":
            return self._table(block)
        line = self._line(block.spans)
        match block.kind:
            case "title":
                return f"\\title{{{line}}}\n\\author{{}}\n\\date{{}}\n\\maketitle"
            case "heading" | "subheading":
                return rf"\{_HEADINGS[block.kind]}{{{line}}}"
            case "note":
                return _inside("quote", line)
            case "numbered":
                return rf"\item[{block.number}.] {line}"
        return rf"\item {line}" if block.kind in _LISTS else line

    def references(self, blocks: Sequence[Block]) -> str:
        known = self._bibliography
        items = [
            rf"\bibitem{known.label(block.number)}{{{known.keys[block.number]}}} {self._line(block.spans)}"
            for block in blocks
            if block.number
        ]
        before, _, after = re.split(r"(\d+|$)", blocks[0].label, maxsplit=1)
        numbers = [rf"\renewcommand{{\bibnumfmt}}[1]{{{text(before)}#1{text(after)}}}"] * bool(blocks[0].label)
        listed = _inside("thebibliography", "\n".join(items), f"{{{len(items)}}}")
        made = [
            rf"\bibliographystyle{{{'unsrtnat' if known.numeric else 'plainnat'}}}",
            rf"\bibliography{{{known.name}}}",
        ]
        return "\n".join([r"\ifbibtex", *made, r"\else", *numbers, listed, r"\fi"])

    def citing(self) -> list[str]:
        """natbib's nearest to the style."""
        processor = self._bibliography.processor
        opening, between, _ = processor.punctuation if processor else ("[", ",", "]")
        kind = "super" if self._raised else "numbers" if self._bibliography.numeric else "authoryear"
        brackets = "round" if "(" in opening else "open={},close={}" if self._raised and not opening else "square"
        comma = "," * bool(processor and processor.comma_before_year)
        lines = [rf"\setcitestyle{{{kind},{brackets},{'semicolon' if ';' in between else 'comma'},aysep={{{comma}}}}}"]
        if not (processor and processor.in_notes):  # so that no doubt's mark is read as a citation
            lines.append(r"\renewcommand{\thefootnote}{\,[?\arabic{footnote}]}")
        return lines

    def _table(self, block: Block) -> str:
        """longtable would drop the footnotes of its caption and head, so their doubts follow it."""
        widths = (rf"p{{\dimexpr{share:.3f}\linewidth-2\tabcolsep\relax}}" for share in column_shares(block))
        columns = "".join(rf">{{\raggedright\arraybackslash}}{width}" for width in widths)
        top = [block.spans, *block.rows[0]]
        caption, *names = (self._line([replace(span, comment="") for span in line]) for line in top)
        head = [r"\toprule", " & ".join(names) + r" \\", r"\midrule"]
        lines = [*[rf"\caption[]{{{caption}}} \\"] * bool(block.number), *head, r"\endfirsthead", *head, r"\endhead"]
        lines += (" & ".join(map(self._line, row)) + r" \\" for row in block.rows[1:])
        doubts = "".join(map(_doubt, dict.fromkeys(span.comment for line in top for span in line)))
        return _inside("longtable", "\n".join([*lines, r"\bottomrule"]), f"{{{columns}}}") + doubts

    def _line(self, spans: Sequence[Span]) -> str:
        stretches = groupby(spans, lambda span: span.comment)
        return "".join("".join(map(self._span, stretch)) + _doubt(comment) for comment, stretch in stretches)

    def _span(self, span: Span) -> str:
        if span.style == "footnote":
            keys = ",".join(self._bibliography.keys[cite.number] for cite in span.cites if cite.number in self._listed)
            return rf"\footnote{{{self._line(span.parts)}}}" + (keys and rf"\nocite{{{keys}}}")
        if span.cites:
            return (
                self._citation(span)
                if all(cite.number in self._listed for cite in span.cites)
                else self._line(span.parts)
            )
        if is_link(span):
            return address(span.text)
        if span.style == "math" and (tex := formula(formula_of(span)[0])):
            return rf"\[{tex}\]" if formula_of(span)[1] else rf"\({tex}\)"
        return rf"\{command}{{{text(span.text)}}}" if (command := _COMMANDS.get(span.style)) else text(span.text)

    def _citation(self, span: Span) -> str:
        self._raised |= bool(span.parts) and all(part.style == "raised" for part in span.parts)
        cites, known = span.cites, self._bibliography
        if len(cites) == 1:
            return self._cite("citeyearpar" if cites[0].named else "citep", cites[0])
        if not any(cite.pages for cite in cites):
            return rf"\citep{{{','.join(known.keys[cite.number] for cite in cites)}}}"
        if known.numeric:
            return ", ".join(self._cite("citep", cite) for cite in cites)
        return rf"\citetext{{{'; '.join(self._cite('citealp', cite) for cite in cites)}}}"

    def _cite(self, command: str, cite: Cite) -> str:
        pages = f"[{'pp.' if cite.pages[1:] else 'p.'}~{page_ranges(cite.pages)}]" if cite.pages else ""
        return rf"\{command}{pages}{{{self._bibliography.keys[cite.number]}}}"


def _doubt(comment: str) -> str:
    return comment and rf"\doubt{{{text('. '.join(comment.splitlines()))}}}"


def _inside(environment: str, body: str, argument: str = "") -> str:
    return f"\\begin{{{environment}}}{argument}\n{body}\n\\end{{{environment}}}"


def _plain_key(key: str) -> str:
    return re.sub(r"[^a-z0-9]+", "-", folded(key)).strip("-")
