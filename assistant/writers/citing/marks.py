"""Formatted text while a citation is put together: a string with marks, which no work's own text can hold."""

import re
from types import SimpleNamespace

from memoranda.assistant.writers.blocks import Line, Span, Style, shown

END, QUOTE_END, LINK = "\ufdd0", "\ufdd1", "\ufdd2"  # Unicode keeps these for a program's own use
_STYLES: dict[str, Style] = {
    "\ufdd3": "raised",
    "\ufdd4": "lowered",
    LINK: "link",
    "\ufdd5": "italic",
    "\ufdd6": "bold",
    "\ufdd7": "capitals",
}
_MARK = "[\ufdd0-\ufdd7]"
_MARKS = "".join([END, QUOTE_END, *_STYLES])
_LAST = re.compile(f"([^{_MARKS}])(?:{_MARK}*{QUOTE_END}.)?{_MARK}*$")  # looks inside a closing quotation mark
_REDUNDANT = {"..", ",,", ";;", "::", "??", "!!", "?.", "!.", ":.", ";.", "?:", "!:", "  "}
_SMALL_WORDS = frozenset(
    "a about after against among an and as at before between but by down during for from in into nor of on onto or "  # noqa: SIM905
    "over per so the through till to toward under up v versus via vs with within without yet".split()
)


def _marking(style: Style) -> object:
    mark = next(mark for mark, name in _STYLES.items() if name == style)
    return lambda text: f"{mark}{text}{END}"


FORMATTER = SimpleNamespace(  # what citeproc-py asks of one
    preformat=str,
    Italic=_marking("italic"),
    Oblique=_marking("italic"),
    Bold=_marking("bold"),
    Superscript=_marking("raised"),
    Subscript=_marking("lowered"),
    SmallCaps=_marking("capitals"),
    Light=str,
    Underline=str,
)


def unmarked(text: str) -> str:
    return re.sub(_MARK, "", text)


def as_data(text: object) -> str:
    return " ".join(unmarked(shown(str(text))).split())


def glued(*pieces: str) -> str:
    """Without the punctuation that would be doubled where two meet."""
    text = ""
    for piece in pieces:
        if piece[:1] in (".", ",") and text.endswith(f"{piece[0]} "):
            text = text[:-1]
        first, last = piece.lstrip(_MARKS)[:1], _LAST.search(text[-30:])
        if last and last[1] + first in _REDUNDANT:
            piece = piece.replace(first, "", 1)
        text += piece
    return text


def cased(text: str, case: str | None, english: bool) -> str:
    """Capitals that a word has, as in "mRNA", are kept."""

    def capital(word: re.Match[str]) -> str:
        before = unmarked(text[: word.start()]).rstrip(" “‘([")
        small = case == "title" and word[0] in _SMALL_WORDS and before and before[-1] not in ":?!"
        sign = word[0][0] == "µ" or (english and word[0][0] > "ɏ")  # 5 µm, χ² test
        return word[0] if small or sign or not word[0].islower() else word[0][0].upper() + word[0][1:]

    if case in ("lowercase", "uppercase"):
        return text.lower() if case == "lowercase" else text.upper()
    if case is None or (case == "title" and not english):
        return text
    return re.sub(r"(?<![\w./])\w[\w'’]*", capital, text, count=case in ("capitalize-first", "sentence"))


def spans_of(text: str, punctuation_in_quote: bool) -> Line:
    if punctuation_in_quote:
        text = re.sub(f"([?!]?)({QUOTE_END}.{END}*)([.,])", lambda found: (found[1] or found[3]) + found[2], text)
    line: Line = []
    opened: list[str] = []
    for piece in re.split(f"({_MARK})", text.replace(QUOTE_END, "").strip()):
        if piece == END:
            del opened[-1:]
        elif piece in _STYLES:
            opened.append(piece)
        elif piece:
            style: Style = next((name for mark, name in _STYLES.items() if mark in opened), "")
            before = line.pop().text if line and line[-1].style == style else ""
            line.append(Span(before + piece, style))
    return line
