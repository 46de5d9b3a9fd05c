"""Whether the numbers of a claim stand in its evidence, however each is written."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from decimal import ROUND_HALF_UP, Decimal, InvalidOperation
from itertools import product

from memoranda.text.units import PERCENT, Unit, unit_at

_SMALL = "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen"
_UNITS = {word: value for value, word in enumerate(f"{_SMALL} seventeen eighteen nineteen".split())}
_TENS = {word: 10 * at for at, word in enumerate("twenty thirty forty fifty sixty seventy eighty ninety".split(), 2)}  # noqa: SIM905
_SCALES = {"thousand": 3, "million": 6, "billion": 9, "trillion": 12}  # powers of ten
_SUFFIXES = {"k": 3, "K": 3, "M": 6, "B": 9, "bn": 9}  # or they may be units
_OWN_COUNTS = 10  # up to here, a number in words is mostly the writer's, as in "two studies"

_DIGITS = r"\d{1,3}(?:[ \u00a0\u2009\u202f]\d{3})+(?![\d.,]?\d)|\d+(?:[.,·]\d+)*|(?<![\w.])\.\d+"
_SCALE = "|".join(_SCALES)
_FIGURE = (
    rf"(?P<equals>= ?)?(?P<written>(?P<sign>(?<![0-9A-Za-z%°)\]/+–-])[-−–+])?(?P<digits>{_DIGITS})"
    rf"(?: (?P<scale>{_SCALE}))?)(?P<suffix> ?(?:{'|'.join(_SUFFIXES)})\b)?"
)
_NUMBER = re.compile(_FIGURE)
# GPT-4, CO2, v1.5, Table 2, p. 4 and type 1 are names.
_PLACE = r"\b(?i:(?:table|figure|section|equation|appendix|chapter|page|type)s?|(?:figs?|eqs?|pp?)\.)"
_ONE = r"\d++(?:\.\d+)*+(?! ?%)"
_NAME = rf"{_PLACE} ?{_ONE}(?:(?:[-–]| and )\d{{1,2}}\b(?![.,]\d| ?%))?|[A-Za-z]+\d[\w.]*+|[A-Z][A-Za-z]*+-\d[\w.]*+"
_NAME_OR_NUMBER = re.compile(rf"{_NAME}|[A-Za-z]++|{_FIGURE}", re.ASCII)
_BELOW_100 = rf"(?:(?:{'|'.join(_TENS)})(?:[ -](?:{'|'.join(list(_UNITS)[1:10])})\b)?|{'|'.join(_UNITS)})\b"
_BELOW_1000 = rf"(?:{_BELOW_100}|a(?= (?:hundred|{_SCALE})\b))(?: hundred\b(?:(?: and)? {_BELOW_100})?)?"
_SPELT = re.compile(
    rf"\b(?P<words>{_BELOW_1000}(?: (?:{_SCALE})\b(?: {_BELOW_1000})?){{0,4}})(?P<measure> per ?cent| times|-?fold)?",
    re.ASCII | re.IGNORECASE,
)
_INTERVAL = r"(?:[CU]r?Is?|HDI|HPD|IC|KI|(?i:confidence|credible|uncertainty|prediction))\b"
_LEVEL = re.compile(rf"(?<![\d.])(\d\d(?:\.\d+)?) ?%[ -]?{_INTERVAL}|\bCI ?\(?(\d\d) ?%")
_GROUPED = re.compile(r"[1-9]\d{0,2}(?:,\d{3})+(?:\.\d+)?")
_GROUPED_BY_POINTS = re.compile(r"[1-9]\d{0,2}(?:(?:\.\d{3}){2,}(?:,\d+)?|\.\d{3},\d+)")
_REFERENCE = re.compile(r"(?<=[a-z)] )\[\d{1,3}\](?=[.,;])")  # a paper's own citation
_SHARE = re.compile(r"(?<![\d.,])(\d{1,9}) ?(?:/|(?:out )?of(?: the)?) ?(\d{1,9})(?![.,]?\d)")
_HEDGE = re.compile(
    r"(?i)(?:\b(?:about|around|approx\w*\.?|roughly|nearly|almost|some|over|under|(?:more|less|fewer) than)|[~≈]) ?$"
)
_NEAR = Decimal("0.1")  # how far "about" reaches
_PLAIN = re.compile(r"-?(?:0|[1-9]\d{0,14})(\.\d{1,15})?", re.ASCII)


def unsupported_numbers(claim: str, quotes: Iterable[str], computed: Iterable[str] = ()) -> list[str]:
    """The numbers of `claim` that no quote or computed number gives: as it is, rounded, or in another unit."""
    quotes = [_REFERENCE.sub(" ", quote) for quote in quotes]
    if not any(map(_LEVEL.search, quotes)):  # the usual level, which papers state once and then leave out
        claim = _LEVEL.sub(lambda found: " " if "95" in found.groups() else found[0], claim)
    quoted = {value for quote in quotes for value in _values_in(quote)}
    results = {value for output in computed for value in _values_in(output)}
    measures = [measure for quote in quotes for measure in _measures(quote)]
    shares = {
        100 * Decimal(part) / int(whole) for quote in quotes for part, whole in _SHARE.findall(quote) if int(whole)
    }

    def is_known(value: Decimal, unit: Unit | None = None, hedged: bool = False) -> bool:
        if value in quoted or any(_rounded(result, value) == value for result in results):
            return True
        near = quoted | {
            each * its.size / unit.size for each, its, _ in measures if unit and its and its.kind == unit.kind
        }
        if unit == PERCENT:
            near |= shares | {100 * each for each, its, _ in measures if not its and 0 < each < 1}
        return any(_is_rounded(each, value, hedged) for each in near)

    def is_supported(found: re.Match[str]) -> bool:
        # "It fell by 3" may rest on -3, but "r = 3" may not.
        signs = [_sign(found)] if found["sign"] or found["equals"] else [1, -1]
        scales = [_scale(found)] if found["scale"] else [0, _scale(found)]
        unit, hedged = unit_at(claim, found.end("written"))[0], _is_hedged(claim, found)
        return any(
            all(is_known(sign * value.scaleb(scale), unit, hedged) for value in values)
            for values, sign, scale in product(_readings(found["digits"]), signs, scales)
        )

    figures = (found for found in _NAME_OR_NUMBER.finditer(claim) if found["digits"])
    strange = [found["written"] for found in figures if not is_supported(found)]
    for found in _SPELT.finditer(claim):
        value = _spelt(found["words"])
        if (value > _OWN_COUNTS or found["measure"]) and not (is_known(value) or is_known(-value)):
            strange.append(found["words"])
    return list(dict.fromkeys(strange))


def unit_clashes(claim: str, quotes: Iterable[str]) -> list[str]:
    """A clause for each number that the quotes have, but only ever with another unit. A bare number fits any unit."""
    quoted, clashes = [measure for quote in quotes for measure in _measures(quote)], []
    for value, unit, written in _measures(claim):
        same = [(its, name) for each, its, name in quoted if abs(each) == abs(value)]
        if unit and same and all(its and its.differs_from(unit) for its, _ in same):
            converted = (each * its.size / unit.size for each, its, _ in quoted if its and its.kind == unit.kind)
            if not any(_is_rounded(each, value, hedged=False) for each in converted):
                clashes.append(f"{value} is in {same[0][1]} in its quotes, not {written}")
    return list(dict.fromkeys(clashes))


def plain_number(text: str) -> int | float | None:
    """The number, if all of `text` is one that reads the same everywhere: not 1,200 or 007."""
    found = _PLAIN.fullmatch(text)
    return None if found is None else float(text) if found[1] else int(text)


def _values_in(text: str) -> Iterator[Decimal]:
    for found in _NUMBER.finditer(text):
        for reading, scale in product(_readings(found["digits"]), {0, _scale(found)}):
            yield from (_sign(found) * value.scaleb(scale) for value in reading)
    yield from (_spelt(found["words"]) for found in _SPELT.finditer(text))


def _measures(text: str) -> Iterator[tuple[Decimal, Unit | None, str]]:
    """Each number, with its unit, and that as it is written."""
    for found in _NUMBER.finditer(text):
        for value in (value for reading in _readings(found["digits"]) for value in reading):
            yield _sign(found) * value, *unit_at(text, found.end("written"))
    for found in _SPELT.finditer(text):
        yield _spelt(found["words"]), *unit_at(text, found.end("words"))


def _is_hedged(claim: str, found: re.Match[str]) -> bool:
    return bool(_HEDGE.search(claim[max(found.start() - 20, 0) : found.start()]))


def _is_rounded(exact: Decimal, value: Decimal, hedged: bool) -> bool:
    """Rounding may not lose much: 0.26 is 0.3, but 0.6 is not 1. "About 1,200" may be 1,187."""
    off = abs(exact - value)
    if hedged and off <= _NEAR * abs(exact) and _rounded(exact, value.normalize()) == value:
        return True
    return not off or (_rounded(exact, value) == value and off <= 2 * _NEAR * abs(exact))


def _sign(found: re.Match[str]) -> int:
    return 1 if found["sign"] in (None, "+") else -1


def _scale(found: re.Match[str]) -> int:
    return _SCALES.get(found["scale"]) or _SUFFIXES.get((found["suffix"] or "").strip(), 0)


def _spelt(words: str) -> Decimal:
    total = part = 0
    for word in re.split("[ -]", words.lower()):
        if word in _SCALES:
            total, part = total + max(part, 1) * 10 ** _SCALES[word], 0
        else:
            part = max(part, 1) * 100 if word == "hundred" else part + (_UNITS | _TENS).get(word, 0)
    return Decimal(total + part)


def _readings(written: str) -> list[list[Decimal]]:
    """Each way to read it, as one number or several: "12 000" may be two cells of a table."""
    written = written.replace("·", ".")
    if len(parts := written.split()) > 1:
        return [[Decimal("".join(parts))], [*map(Decimal, parts)]]
    if _GROUPED.fullmatch(written):
        return [[Decimal(written.replace(",", ""))]]
    if _GROUPED_BY_POINTS.fullmatch(written):
        return [[Decimal(written.replace(".", "").replace(",", "."))]]
    if len(parts := re.split("[.,]", written)) <= 2:
        return [[Decimal(".".join(parts))]]
    listed = written.split(",")  # 10,20,30 or a date
    return [[*map(Decimal, listed if all(each.count(".") < 2 for each in listed) else parts)]]


def _rounded(result: Decimal, like: Decimal) -> Decimal:
    with suppress(InvalidOperation):  # too many digits
        return result.quantize(like, ROUND_HALF_UP)
    return result
