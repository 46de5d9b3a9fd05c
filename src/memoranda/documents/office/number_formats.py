"""A spreadsheet's value as its format shows it. Dates are always year first, which no reader can mistake."""

import re
from datetime import date, datetime, time, timedelta
from decimal import ROUND_HALF_UP, Context, Decimal
from functools import lru_cache

_TOKEN = re.compile(r'"[^"]*"|\\.|[_*].|\[[^\]]*\]|General|[0#?.,]*[0#?][0#?.,]*(?:E[-+]0+)?|.', re.I | re.S)
_WIDE = Context(prec=400, rounding=ROUND_HALF_UP)


def shown(value: object, code: str) -> str:
    match value:
        case None:
            return ""
        case bool():
            return str(value).upper()
        case int() | float():
            return _number(value, code)
        case timedelta():
            minutes, seconds = divmod(round(abs(value.total_seconds())), 60)
            return f"{'-' * (value.days < 0)}{minutes // 60}:{minutes % 60:02}" + f":{seconds:02}" * (
                "s" in code.lower()
            )
        case date() | time():
            return _moment(value, "".join(token for token in _TOKEN.findall(code.lower()) if len(token) == 1))
    return str(value)


def _moment(value: date | time, letters: str) -> str:
    day = "" if isinstance(value, time) else value.isoformat()[:10]
    if "d" not in letters:
        day = day[: 7 if "m" in letters else 4] if "y" in letters else day * ("h" not in letters and "s" not in letters)
    clock = value.time() if isinstance(value, datetime) else value if isinstance(value, time) else None
    if clock is None or (day and "h" not in letters):
        return day
    return f"{day} {clock.isoformat('seconds' if 's' in letters else 'minutes')}".strip()


def _number(value: float, code: str) -> str:
    general = f"{value:.15g}"  # all the digits that Excel keeps
    sections = _sections(code)
    if not sections or not Decimal(general).is_finite():
        return general
    tokens = sections[2] if value == 0 and len(sections) > 2 else sections[value < 0 and len(sections) > 1]
    places = [token for token in tokens if _is_place(token)]
    if not places:
        return "".join(map(_literal, tokens)).strip() or general
    if len(places) > 1:  # a fraction or a telephone number
        return general
    number = abs(Decimal(general)) * 100 ** min(tokens.count("%"), 2)
    text = "".join(_digits(number, token) if _is_place(token) else _literal(token) for token in tokens).strip()
    # A format may show a negative number by its colour alone.
    return f"-{text}" if value < 0 and not (len(sections) > 1 and re.search(r"[-−(]", text)) else text


@lru_cache(maxsize=1000)
def _sections(code: str) -> list[list[str]]:
    """For positive numbers, negative ones and zero. There are none where the code is not one that is read here."""
    if code in ("General", "@") or len(code) > 255 or re.search(r"\[[<>=]", code):
        return []
    sections: list[list[str]] = [[]]
    for token in _TOKEN.findall(code):
        if token == ";":
            sections.append([])
        else:
            sections[-1].append("General" if token == "@" else token)
    return sections


def _is_place(token: str) -> bool:
    return token.lower() == "general" or (token[0] in "0#?.," and token.strip(".,") != "")


def _digits(number: Decimal, place: str) -> str:
    if place.lower() == "general":
        return f"{float(number):.15g}"
    mantissa, scientific, _ = place.upper().partition("E")
    unscaled = mantissa.rstrip(",")
    whole, _, decimals = unscaled.partition(".")
    if scientific:
        return f"{float(number):.{len(decimals)}E}"
    number = number.scaleb(-3 * (len(mantissa) - len(unscaled)))  # each comma at the end means thousands
    rounded = _WIDE.quantize(number, Decimal(1).scaleb(-min(len(decimals), 30)))
    before, _, after = format(rounded, ",f" if "," in whole else "f").partition(".")
    after = after.rstrip("0").ljust(decimals.count("0"), "0")
    return before.zfill(whole.count("0")) + f".{after}" * bool(after)


def _literal(token: str) -> str:
    if token.startswith("[$"):  # a currency, and its locale
        return token[2:-1].partition("-")[0]
    if len(token) > 1:
        return {'"': token[1:-1], "\\": token[1]}.get(token[0], "")
    return token
