"""The LaTeX of a BibTeX field as plain text, and back. Managers leave much unescaped, which LaTeX would drop."""

import logging
import re
from functools import cache, lru_cache
from typing import Any

from memoranda.documents.superscript import raised

_ESCAPES = str.maketrans(
    {letter: f"\\{letter}" for letter in "$&%#_"}
    # BibTeX counts even an escaped brace, so a lone one would swallow the rest of the file.
    | {"{": r"\textbraceleft{}", "}": r"\textbraceright{}", "`": r"\textasciigrave{}"}
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
)
_SYMBOLS = {
    **{
        "textbraceleft": "{",
        "textbraceright": "}",
        "textasciicircum": "^",
        "textasciigrave": "`",
        "textasciitilde": "~",
    },
    **{"textless": "<", "textgreater": ">", "textbar": "|", "textquotesingle": "'", "textquotedbl": '"'},
    **{"LaTeX": "LaTeX", "TeX": "TeX", "BibTeX": "BibTeX", "par": " ", "newline": " ", "sim": "~", "slash": "/"},
    **dict.fromkeys(("it", "em", "bf", "rm", "sc", "sl", "tt", "sf", "relax", "protect", "itshape", "bfseries"), ""),
}
_SIGNS = {"{": "", "}": "", "---": "—", "--": "–", "``": "“", "''": "”", "~": " "}
_GROUP = r"\{(?:[^{}]|\{[^{}]{0,200}\}){0,200}+\}"
_TOKEN = re.compile(
    rf"""(?=[\\${{}}~`'-])(?:
      \\textsuperscript\s*(?P<raised>{_GROUP})
    | \\url\s*\{{(?P<url>[^{{}}]{{0,2000}})\}}
    | \\href\s*\{{(?P<target>[^{{}}]{{0,2000}})\}}\s*(?P<label>{_GROUP})
    | (?P<accent>\\(?:["'`^~=.]|[uvHcdbkr](?![A-Za-z]))\s*(?:\{{\\?[^{{}}]?\}}|\\[ij](?![A-Za-z])\ ?|[^\W\d]))
    | \\\((?P<inline>.{{1,500}}?)\\\) | \\ensuremath(?P<ensured>{_GROUP})
    | \\(?P<macro>[A-Za-z]+)(?P<after>\ ?)(?=(?P<argument>\{{[^}}])?) | \\(?P<sign>.)
    | \$(?![\d.,]+[^$]{{0,500}}(?<![a-z]{{2}})\$\d)(?P<math>(?:[^$\\]|\\.){{1,500}}+)\$
    | [{{}}] | ---? | `` | '' | (?<=[^\s(=/])~
    )""",
    re.X,
)
_PROSE = re.compile(r"(?:^|\s)[^\W\d_]{2,}\s|\s[^\W\d_]{3,}")
_SCRIPT = re.compile(rf"([_^])\s*({_GROUP}|\\[A-Za-z]+|[^\s{{}}\\])")

logging.getLogger("pylatexenc").setLevel(logging.CRITICAL)


def plain(latex: str) -> str:
    return _TOKEN.sub(_replacement, latex)


def escaped(text: str) -> str:
    return re.sub(r"([-'])(?=\1)", r"\1{}", text.translate(_ESCAPES))


def _replacement(token: re.Match[str]) -> str:
    if token[0] in _SIGNS:
        return _SIGNS[token[0]]
    if token["macro"]:
        known = _macro(token["macro"])
        if known is None:  # one that takes an argument only styles it, as \emph does
            return "" if token["argument"] else token[0]
        return known + token["after"] * (not known.isalpha() and known != "")
    if token["sign"]:
        return {"\\": " ", ",": " ", ";": " ", "-": "", "/": "", "@": "", "!": ""}.get(token["sign"], token["sign"])
    if token["accent"]:
        return _converted(token["accent"].strip())
    if token["raised"]:
        return raised(plain(token["raised"]))
    if token["math"] and not re.search(r"[\\^_=]", token["math"]) and _PROSE.search(token["math"]):
        return f"${plain(token['math'])}$"  # two sums of money
    if math := token["math"] or token["inline"] or token["ensured"]:
        return _math(math)
    return f"{plain(token['label'])} ({token['target']})" if token["label"] else token["url"] or ""


@lru_cache(maxsize=10_000)
def _math(source: str) -> str:
    def script(found: re.Match[str]) -> str:
        text = _converted(f"${found[2]}$")
        if found[1] == "^":
            return "°" if text == "∘" else raised(text).replace("^", r"\textasciicircum{}")
        return text if text.isdecimal() else rf"\_{text}" if len(text) == 1 else rf"\_({text})"

    return _converted(
        "$" + re.sub(r"(?<!\\)([%&#])", r"\\\1", _SCRIPT.sub(script, source.replace(r"\_", r"\textunderscore{}"))) + "$"
    )


@lru_cache(maxsize=10_000)
def _macro(name: str) -> str | None:
    """The character that it stands for."""
    if name in _SYMBOLS:
        return _SYMBOLS[name]
    known = getattr(_decoder().latex_context.get_macro_spec(name), "simplify_repl", None)
    return known if isinstance(known, str) and known and "%" not in known else _characters().get(f"\\{name}")


@lru_cache(maxsize=10_000)
def _converted(latex: str) -> str:
    try:
        return str(_decoder().latex_to_text(latex))
    except (IndexError, TypeError, ValueError, AttributeError, KeyError, RecursionError):  # a macro lacks its argument
        return latex


@cache
def _characters() -> dict[str, str]:
    from pylatexenc.latexencode import get_builtin_uni2latex_dict

    return {latex: chr(code) for code, latex in get_builtin_uni2latex_dict().items()}


@cache
def _decoder() -> Any:
    from pylatexenc.latex2text import LatexNodes2Text, MacroTextSpec, get_default_latex_context_db

    context = get_default_latex_context_db()
    symbols = _SYMBOLS | {"textunderscore": "_", "le": "≤", "ge": "≥", "lt": "<", "gt": ">"}
    context.add_context_category("symbols", [MacroTextSpec(*symbol) for symbol in symbols.items()], prepend=True)
    return LatexNodes2Text(context)
