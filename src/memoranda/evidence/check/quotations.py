"""What a text puts in quotation marks beside a marker is a citation too, whatever quote the model gave for it."""

import re
from collections import Counter
from collections.abc import Callable
from dataclasses import replace

from memoranda.evidence.citation import Citation
from memoranda.text.markers import marker_groups, quotations_in, without_markers
from memoranda.text.quote_match import contains_quote

_OMISSION = re.compile(r"\[[^\[\]]*\]|\(?(?:…|\. ?\. ?\.)\)?")  # words left out, or changed in brackets
_CLOSING = " .,;:!?。，；：！？"  # American and Chinese prose put the sentence's own inside the marks

LookUp = Callable[[str, str], Citation]  # for a marker and words, whether its source holds them


def with_quotations(answer: str, cited: list[Citation], look_up: LookUp) -> list[Citation]:
    """`cited` and the answer's quotations. A marker that stands only beside false ones loses its true quotes."""
    true, false = [], []
    for text, markers in quotations_in(answer):
        tried = [_checked(text, marker, look_up) for marker in markers]
        if found := next((source for source in tried if source.stands), None):
            if not any(each.marker == found.marker and contains_quote(each.quote, found.quote) for each in cited):
                true.append(found)
        elif not any(_names(source, text) for source in tried):
            false += tried
    uses = Counter(marker for group in marker_groups(answer) for marker in group.markers)
    uses.subtract(source.marker for source in false)
    discredited = {source.marker for source in false if uses[source.marker] <= 0}
    kept = [source for source in [*cited, *true] if not source.verified or source.marker not in discredited]
    return list(dict.fromkeys([*false, *kept]))


def _checked(text: str, marker: str, look_up: LookUp) -> Citation:
    """As written, or else without emphasis and around its omissions."""
    whole = look_up(marker, text.rstrip(_CLOSING))
    if whole.stands:
        return whole
    bare = re.sub(r"\*+|(?<!\w)_+|_+(?!\w)|`", "", without_markers(text))
    bare = re.sub(r"^\[(\w)\]", r"\1", bare)  # "[t]he"
    parts = [part.strip(_CLOSING) for part in _OMISSION.split(bare) if any(map(str.isalnum, part))]
    found = [look_up(marker, part) for part in parts]
    if found and all(source.stands for source in found):
        return max(found, key=lambda source: len(source.quote))
    return replace(whole, quote=text)


def _names(source: Citation, text: str) -> bool:
    """A title stands in quotation marks without being quoted from the work."""
    return contains_quote(source.title.casefold(), text.rstrip(_CLOSING).casefold())
