"""The unit that follows a number, as far as it takes to tell that two differ. One that isn't known here is no unit."""

import re
from dataclasses import dataclass
from decimal import Decimal


@dataclass(frozen=True)
class Unit:
    kind: tuple[str, ...]  # ("g", "l") for ng/ml
    above: Decimal = Decimal(1)  # the size of ng, in g
    below: Decimal = Decimal(1)  # and of ml, in l

    @property
    def size(self) -> Decimal:
        return self.above / self.below

    def differs_from(self, other: "Unit") -> bool:
        """Not where one only says more: 20 mg may be 20 mg/day."""
        short, long = sorted((self.kind, other.kind), key=len)
        return self.size != other.size if short == long else short != long[: len(short)] or self.above != other.above


PERCENT = Unit(("%",))

_PREFIXES = {"": 0, "G": 9, "M": 6, "k": 3, "d": -1, "c": -2, "m": -3, "µ": -6, "μ": -6, "u": -6, "n": -9, "p": -12}
_PREFIX_NAMES = {"": "", "kilo": "k", "deci": "d", "centi": "c", "milli": "m", "micro": "µ", "nano": "n", "pico": "p"}
# Each symbol, with the prefixes that it is met with.
_METRIC = {
    "g": "kmµμunp",
    "l": "dmµμu",
    "L": "dmµμu",
    "mol": "mµμunp",
    "m": "kcmµμn",
    "Hz": "GMk",
    "Pa": "GMk",
    "W": "GMkm",
    "Wh": "GMk",
    "J": "Mk",
    "V": "km",
    "eV": "GMkm",
    "Gy": "cm",
    "cal": "k",
    "IU": "mµμ",
}
_METRIC_NAMES = {"gram": "g", "litre": "l", "liter": "l", "mole": "mol", "metre": "m", "meter": "m", "watt": "W"}
_DAY = 86_400
_OTHERS: dict[str, tuple[str, str | int]] = {
    "%|percent|per cent|percentage point": ("%", 1),
    "ms|millisecond": ("s", "0.001"),
    "s|sec|second": ("s", 1),
    "min|minute": ("s", 60),
    "h|hr|hour": ("s", 3600),
    "day": ("s", _DAY),
    "wk|week": ("s", 7 * _DAY),
    "mo|month": ("s", 2_629_800),
    "yr|year": ("s", 31_557_600),
    "mcg": ("g", "0.000001"),
    "lb": ("g", "453.592"),
    "tonne": ("g", 1_000_000),
    "inch|inches": ("m", "0.0254"),
    "ft|feet": ("m", "0.3048"),
    "mile": ("m", "1609.344"),
    "mmHg|mm Hg": ("Pa", "133.322"),
    "°C|° C|ºC|℃": ("°C", 1),
    "°F|° F|ºF": ("°F", 1),
}


def _table() -> dict[str, Unit]:
    units = {}
    for symbol, prefixes in _METRIC.items():
        for prefix in ("", *prefixes):
            units[prefix + symbol] = Unit((symbol.replace("L", "l"),), Decimal(1).scaleb(_PREFIXES[prefix]))
    for name, symbol in _METRIC_NAMES.items():
        for spelt, prefix in _PREFIX_NAMES.items():
            units[spelt + name] = units[f"{spelt}{name}s"] = Unit((symbol,), Decimal(1).scaleb(_PREFIXES[prefix]))
    for names, (kind, size) in _OTHERS.items():
        for name in names.split("|"):
            units |= dict.fromkeys([name, f"{name}s"] if len(name) > 1 else [name], Unit((kind,), Decimal(size)))
    return units | {f"{prefix}M": Unit(("mol", "l"), Decimal(1).scaleb(_PREFIXES[prefix])) for prefix in "mµμunp"}


_UNITS = _table()
_NAME = rf"({'|'.join(map(re.escape, sorted(_UNITS, key=len, reverse=True)))})(?:(?<=%)|(?![\w²³]))"
_FIRST = re.compile(rf"[ \u00a0\u2009\u202f-]?{_NAME}")
_PER = re.compile(rf"(?: ?/ ?| per ){_NAME}")


def unit_at(text: str, place: int) -> tuple[Unit | None, str]:
    """The unit that begins at `place`, and how it is written."""
    if not (first := _FIRST.match(text, place)):
        return None, ""
    unit, stop = _UNITS[first[1]], first.end()
    while per := _PER.match(text, stop):
        below, stop = _UNITS[per[1]], per.end()
        unit = Unit(unit.kind + below.kind, unit.above, unit.below * below.size)
    return unit, text[first.start(1) : stop]
