"""Fonts that draw symbols in the places of letters: "m" in Symbol is µ."""

from mammoth.docx.dingbats import dingbats

_FONTS = {font.lower(): font for font, _ in dingbats}
_PRIVATE = range(0xF020, 0xF100)  # where Office also puts a symbol font's characters


def as_drawn(text: str, font: str | None) -> str:
    name = _FONTS.get((font or "").lower())
    if not name:
        return text
    codes = (ord(letter) - 0xF000 if ord(letter) in _PRIVATE else ord(letter) for letter in text)
    return "".join(chr(dingbats.get((name, code), code)) for code in codes)


def without_private(text: str, font: str | None = None) -> str:
    """Such characters outlive their font when text is pasted or restyled, and were nearly always Symbol's."""
    if text.isascii():
        return text
    font = font if (font or "").lower() in _FONTS else "Symbol"
    return "".join(as_drawn(letter, font) if ord(letter) in _PRIVATE else letter for letter in text)
