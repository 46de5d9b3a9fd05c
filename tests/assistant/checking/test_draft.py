import pytest

from memoranda.assistant.checking.draft import sentences_of

LATEX = r"""\documentclass{article}
\title{Rain falls on the plain}
\begin{document}\maketitle
\section{Results}\label{s}
Yield rose by 31\% in \emph{mulched} plots~\citep[see][p.~4]{a, b}. % Yield fell in all plots.
\citet{c} found that it was dry.\footnote{It was very dry. Truly so.}
\begin{equation} x = y + z \end{equation}
\begin{itemize}\item Roots grew much deeper \item Weeds were far fewer\end{itemize}
\end{document}"""
NUMBERED = """# Yield in dry years

Yield rose [1,2]. Roots grew.² It covered 3 m² in all.

## References

1. Soler A. Mulch and yield. 2014.
2. Lee B. Roots. 2015.
"""


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Yield rose [@a; see @b, p. 4]. It fell. [@c] Why did it?", [("Yield rose.", "a|b"), ("It fell.", "c")]),
        (r"It rose by 5% in plots \cite{a}.", [("It rose by 5% in plots.", "a")]),
        ("Yield rose (Soler 2014).", [("Yield rose.", "Soler 2014")]),
        (
            "It rose (n = 48; Soler et al., 2014, p. 4; van Dyke & Lee 2015, 2016).",
            [("It rose (n = 48).", "Soler et al. 2014|van Dyke & Lee 2015|van Dyke & Lee 2016")],
        ),
        ("Soler et al. (2014) showed that it rose.", [("it rose.", "Soler et al. 2014")]),
        ("It was sown early (March 2020) by a@b.org.", [("It was sown early (March 2020) by a@b.org.", "")]),
        (
            "- **Yield** rose a\n  great deal\n- Roots grew deep",
            [("Yield rose a great deal", ""), ("Roots grew deep", "")],
        ),
        ("This section gives the results.\n\n```\nx = a + b + c\n```\n\n| a b c | d e f |", []),
        (
            LATEX,
            [
                ("Yield rose by 31% in mulched plots.", "a|b"),
                ("it was dry.", "c"),
                ("Roots grew much deeper", ""),
                ("Weeds were far fewer", ""),
            ],
        ),
        (
            NUMBERED,
            [
                ("Yield rose.", "[1] Soler A. Mulch and yield. 2014.|[2] Lee B. Roots. 2015."),
                ("Roots grew.", "[2] Lee B. Roots. 2015."),
                ("It covered 3 m² in all.", ""),
            ],
        ),
    ],
)
def test_each_sentence_has_its_statement_and_what_it_cites(text, expected):
    found = sentences_of(text)
    assert [(each.statement, "|".join(name.written for name in each.cites)) for each in found] == expected
