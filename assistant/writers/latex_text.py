"""Text and formulas for LaTeX. Text holds no command, and a formula only those that are listed here."""

import re
import unicodedata
from collections.abc import Iterator
from functools import cache
from urllib.parse import quote

from memoranda.assistant.writers.blocks import shown
from memoranda.assistant.writers.mathml import mathml

_ESCAPES = {letter: f"\\{letter}" for letter in "$&%#_{}"}
_ESCAPES |= {
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "`": r"\textasciigrave{}",
}
_ESCAPES |= {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}", '"': r"\textquotedbl{}"}
_ESCAPES |= {"[": "{[}", "]": "{]}", "*": "{*}", "\u00a0": "~", "\u2009": r"\,", "\u202f": r"\,", "‐": "-", "‑": "-"}
_SIGNS = {"−": "-", "′": "'", "∗": "*", "⋅": r"\cdot", "∼": r"\sim", "∆": r"\Delta", "⩽": r"\leq", "⩾": r"\geq"}
_COMMANDS = frozenset(
    """
    alpha beta gamma delta epsilon varepsilon zeta eta theta vartheta iota kappa varkappa lambda mu nu xi pi varpi rho
    varrho sigma varsigma tau upsilon phi varphi chi psi omega Gamma Delta Theta Lambda Xi Pi Sigma Upsilon Phi Psi
    Omega frac dfrac tfrac binom sqrt sum prod int iint iiint oint bigcup bigcap lim limsup liminf limits nolimits log
    ln lg exp sin cos tan cot sec csc sinh cosh tanh arcsin arccos arctan min max arg sup inf det dim deg gcd ker Pr
    bmod pmod mod operatorname text textrm textit textbf mathrm mathit mathbf mathsf mathtt mathcal mathbb mathfrak
    boldsymbol bar hat tilde vec dot ddot check breve acute grave overline underline widehat widetilde overbrace
    underbrace overset underset stackrel substack boxed left right middle big Big bigg Bigg bigl bigr Bigl Bigr langle
    rangle lfloor rfloor lceil rceil lvert rvert lVert rVert vert Vert mid parallel perp backslash pm mp times div cdot
    ast star circ bullet oplus otimes odot cap cup setminus wedge vee land lor neg lnot dagger le leq ge geq ne neq ll
    gg approx sim simeq cong equiv propto lesssim gtrsim leqslant geqslant prec succ not in notin ni subset subseteq
    supset supseteq emptyset varnothing forall exists infty partial nabla ell hbar prime to gets rightarrow leftarrow
    leftrightarrow Rightarrow Leftarrow Leftrightarrow longrightarrow mapsto implies iff uparrow downarrow
    rightleftharpoons dots ldots cdots vdots ddots top bot angle triangle Re Im aleph therefore quad qquad displaystyle
    textstyle colon
    """.split()  # noqa: SIM905
)
_ENVIRONMENT = re.compile(r"\\(begin|end)\{(aligned|gathered|cases|[pbvBV]?matrix|array)\}")
_TOKEN = re.compile(rf"{_ENVIRONMENT.pattern}|\\[A-Za-z]+|\\.?|\^\^|.")
_SHORT_COMMANDS = {f"\\{letter}" for letter in ",;:! {}|%&#_$"}
_BREAK = r"\allowbreak{}"
_SCRIPTS = {"<super>": "textsuperscript", "<sub>": "textsubscript"}


def text(plain: str) -> str:
    return re.sub(r"([-',])(?=\1)", r"\1{}", "".join(map(_character, unicodedata.normalize("NFC", shown(plain)))))


def address(link: str) -> str:
    """Its signs are escaped, as it may stand inside another command."""
    target = re.sub("[%#&]", r"\\\g<0>", quote(shown(link), safe=":/?#@!&()+,;=%*").replace("~", "%7E"))
    breakable = re.sub(r"(?<=\w{4})[/.-](?=\w)", lambda sign: sign[0] + _BREAK, text(link))
    return rf"\href{{{target}}}{{{breakable}}}"


def formula(tex: str) -> str | None:
    """None for one that can't be read, or that has any other command."""
    tex = re.sub(r"\\(begin|end)\{align\*?\}", r"\\\1{aligned}", re.sub(r"\\(?:begin|end)\{equation\*?\}", "", tex))
    try:
        return "".join(_tokens(tex)) if tex.strip() and mathml(tex, "", display=False) else None
    except ValueError:
        return None


def stand_ins(source: str) -> list[str]:
    """pdfLaTeX stops at a character that it doesn't know, so each gets its number to show instead."""
    return [rf"\standin{{{each}}}{{{ord(each):04X}}}" for each in sorted(set(source)) if each > "ÿ"]


def _tokens(tex: str) -> Iterator[str]:
    opened: list[str] = []
    for found in _TOKEN.finditer(tex):
        token = found[0]
        if token == "{" or found[1] == "begin":
            opened.append(found[2] or "{")
        elif token == "}" or found[1] == "end":
            if not opened or opened.pop() != (found[2] or "{"):
                raise ValueError(token)
        elif token in ("&", "\\\\"):
            if not opened or opened[-1] == "{":
                raise ValueError(token)
        elif token == "^^" or (token[0] == "\\" and token[1:] not in _COMMANDS and token not in _SHORT_COMMANDS):
            raise ValueError(token)
        elif not token.isascii():
            token = f"{{{_character(token)}}}" if _sign(token) else rf"\text{{{_character(token)}}}"
        yield f"\\{token}" if token in ("%", "#", "$") else token
    if opened:
        raise ValueError(opened[-1])


def _character(letter: str) -> str:
    if letter.isascii() or letter in _ESCAPES:
        return _ESCAPES.get(letter, letter)
    if sign := _sign(letter):
        return rf"\ensuremath{{{sign}}}"
    kind, plain = unicodedata.decomposition(letter).partition(" ")[0], unicodedata.normalize("NFKC", letter)
    if kind in _SCRIPTS:
        return rf"\{_SCRIPTS[kind]}{{{text(plain)}}}"
    return text(plain) if kind in ("<font>", "<compat>") and plain != letter and letter not in "…µ" else letter


def _sign(letter: str) -> str | None:
    """The fonts for text have no Greek, and few signs."""
    known = re.fullmatch(r"\\ensuremath\{(\\([A-Za-z]+))\}", _known().get(ord(letter), ""))
    return _SIGNS.get(letter) or (known[1] if known and known[2] in _COMMANDS else None)


@cache
def _known() -> dict[int, str]:
    from pylatexenc.latexencode import get_builtin_uni2latex_dict

    return dict(get_builtin_uni2latex_dict())
