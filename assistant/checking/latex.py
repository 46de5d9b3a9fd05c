"""The prose of a LaTeX source."""

import re

from memoranda.documents.bibliography.latex import plain

_SIGNS = re.compile(r"\\(?:documentclass|begin\{(?:document|abstract|itemize)\}|(?:(?:sub)*section|chapter)\*?\{)")
_APART = "equation|align|eqnarray|gather|multline|figure|table|tabular|verbatim|lstlisting|minted|tikzpicture|comment"
_ARGUMENT = r"\{(?:[^{}]|\{[^{}]*\})*+\}"
_COMMENT = re.compile(r"(?<![\\\d])%.*")  # after a digit, it is a per cent sign that lacks its backslash
_NO_PROSE = re.compile(
    r"\A.*?\\begin\{document\}|\\end\{document\}.*|"
    rf"\\begin\{{({_APART}|thebibliography)\*?\}}(?:.*?\\end\{{\1\*?\}}|.*)|"
    rf"(?<!\\)\\\[.{{0,5000}}?\\\]|\$\$[^$]*\$\$|\\(?:begin|end){_ARGUMENT}|\\item\b(?:\[[^\]]*\])?|"
    r"\\(?:(?:sub)*(?:section|paragraph)|chapter|title|author|date|bibliography(?:style)?|input|include|usepackage)"
    rf"\*?(?:\[[^\]]*\])?{_ARGUMENT}|\\(?:maketitle|tableofcontents|printbibliography|newpage|clearpage|appendix)\b",
    re.DOTALL,
)
_ASIDE = re.compile(rf"\\(?:label|footnote|index|nocite){_ARGUMENT}|\\noindent\b|~")
_POINTER = re.compile(rf"\\(?:auto|eq|page|c|C)?ref{_ARGUMENT}")


def is_latex(text: str) -> bool:
    return bool(_SIGNS.search(text))


def prose_of(source: str) -> str:
    """All else is blanked out, so that the prose keeps its places. A heading or a formula parts two paragraphs."""
    source = _COMMENT.sub(lambda found: " " * len(found[0]), source)
    source = _ASIDE.sub(lambda found: " " * len(found[0]), source)
    return _NO_PROSE.sub(lambda found: "\n" * len(found[0]), source)


def as_words(sentence: str) -> str:
    return plain(_POINTER.sub("", sentence))
