"""Equations, of Office or MathML, on one line: x^(1/2), (a+b)/2, √(n), ∑_(i=1)^n."""

import re
import unicodedata

from lxml import etree

from memoranda.documents.package import attribute, local_name
from memoranda.documents.superscript import power, term

_LETTER_STYLES = re.compile("[\U0001d400-\U0001d7ff\u210e]")  # the italic 𝑥 of an equation is the x that people type
_INVISIBLE = dict.fromkeys(range(0x2061, 0x2065), "") | {0x2061: " ", 0x200B: ""}
_END = "\0"  # marks where a fraction or an index ends, and becomes a space where a term would run into it
_ACCENTS = {"¯": "\u0304", "‾": "\u0304", "―": "\u0304", "^": "\u0302", "ˆ": "\u0302", "~": "\u0303", "˜": "\u0303"}
_ACCENTS |= {"˙": "\u0307", "¨": "\u0308", "→": "\u20d7"}


def office_math(element: etree._Element) -> str:
    return _tidy(_office(element))


def mathml(element: etree._Element) -> str:
    return _tidy(_mathml(element)) or str(element.get("alttext", ""))


def _office(element: etree._Element) -> str:
    name = local_name(element)
    if name == "t":
        return element.text or ""
    if name.endswith("Pr") or name in ("del", "moveFrom"):
        return ""
    marks = (mark for mark in element.iterfind("{*}rPr/*") if local_name(mark) in ("strike", "dstrike", "vanish"))
    if any(attribute(mark) not in ("0", "false", "off") for mark in marks):
        return ""
    children = [(local_name(child), _office(child)) for child in element]
    part = dict.fromkeys(("e", "sub", "sup", "num", "den", "deg", "lim", "fName"), "") | dict(children)
    items = [text for kind, text in children if kind in ("e", "mr", "oMath")]

    def option(option: str, default: str) -> str:
        value = attribute(element.find(f"{{*}}{name}Pr/{{*}}{option}"))
        return default if value is None else value

    match name:
        case "f":
            return _fraction(part["num"], part["den"], barred=option("type", "bar") != "noBar")
        case "sSup" | "sSub" | "sSubSup":
            return _scripted(part["e"], part["sub"], part["sup"])
        case "sPre":
            return _scripted("", part["sub"], part["sup"]) + part["e"]
        case "limLow":
            return _scripted(part["e"], part["lim"], "")
        case "limUpp":
            return _scripted(part["e"], "", part["lim"])
        case "nary":
            return f"{_scripted(option('chr', '∫'), part['sub'], part['sup'])} {part['e']}"
        case "rad":
            return _root(part["e"], part["deg"])
        case "d":
            return option("begChr", "(") + option("sepChr", "|").join(items) + option("endChr", ")")
        case "func":
            return f"{part['fName']}{'' if part['e'].startswith('(') else ' '}{part['e']}"
        case "acc":
            return _term(part["e"]) + _ACCENTS.get(mark := option("chr", "^"), mark)
        case "bar":
            return _term(part["e"]) + "\u0304"
        case "mr":
            return ", ".join(items)
        case "m" | "eqArr" | "oMathPara":
            return "; ".join(items)
    return "".join(text for _, text in children)


def _mathml(element: etree._Element) -> str:
    name = local_name(element)
    if name in ("annotation", "annotation-xml", "mphantom"):
        return ""
    if name in ("mi", "mn", "mo", "mtext", "ms"):
        text = "".join(element.itertext())
        return text if name == "mtext" else text.strip()
    parts = [_mathml(child) for child in element]
    first, second, third = [*parts, "", "", ""][:3]
    match name:
        case "mfrac":
            return _fraction(first, second, barred=element.get("linethickness") not in ("0", "0pt", "0px"))
        case "mover" if second in _ACCENTS or (len(second) == 1 and unicodedata.combining(second)):
            return _term(first) + _ACCENTS.get(second, second)
        case "msup" | "mover":
            return _scripted(first, "", second)
        case "msub" | "munder" | "msubsup" | "munderover":
            return _scripted(first, second, third)
        case "mmultiscripts":
            before = next((at for at, child in enumerate(element) if local_name(child) == "mprescripts"), len(parts))
            ahead, behind = parts[before + 1 :], parts[1:before]
            prefix = _scripted("", "".join(ahead[::2]), "".join(ahead[1::2]))
            return prefix + _scripted(first, "".join(behind[::2]), "".join(behind[1::2]))
        case "msqrt":
            return _root("".join(parts), "")
        case "mroot":
            return _root(first, second)
        case "mfenced":
            return str(
                element.get("open", "(") + element.get("separators", ",")[:1].join(parts) + element.get("close", ")")
            )
        case "mspace":
            return " "
        case "mtr" | "mlabeledtr":
            return " ".join(parts)
        case "mtable":
            return "; ".join(parts)
    return "".join(parts)


def _fraction(above: str, below: str, barred: bool) -> str:
    return f"{_END}{_term(above)}/{_term(below)}{_END}" if barred else f"{above}, {below}"


def _scripted(base: str, below: str, above: str) -> str:
    base = f"({base.strip(_END)})" if base.startswith(_END) else base.rstrip(_END)
    text = base + (f"_{_term(below)}" if below.strip() else "") + (power(_tidy(above)) if above.strip() else "")
    return text + _END * (text != base and text[-1] not in "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻")


def _root(text: str, degree: str) -> str:
    return f"({_tidy(text)})^(1/{_term(degree)})" if degree.strip() else f"√({_tidy(text)})"


def _term(text: str) -> str:
    return term(_tidy(text))


def _tidy(text: str) -> str:
    text = _LETTER_STYLES.sub(lambda letter: unicodedata.normalize("NFKC", letter[0]), text.translate(_INVISIBLE))
    return " ".join(re.sub(rf"(?<=[\w)]){_END}++(?=[\w(√∑∏∫])", " ", text).replace(_END, "").split())
