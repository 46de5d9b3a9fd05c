"""The user's highlights and notes on papers: when a query asks for them, and where they rank."""

import re

import numpy as np

from memoranda.evidence.wanted import has_no_subject
from memoranda.memory.recall.passage_table import Catalog, Mask, Places, Scores
from memoranda.memory.recall.rank import Ranking
from memoranda.memory.time_phrases.vocabulary import FILLER
from memoranda.text.words import content_words

_MARKING = r"highlight(?:ed)?|underlined?|annotated?|mark(?:ed)?(?: up)?|noted?(?: down)?|comment(?:ed)?|flag(?:ged)?"
_MARKS = r"(?:margin(?:al)? |reading |zotero )?(?:notes?|highlights?|annotations?|comments?|marginalia|underlinings?)"
_ASKING = re.compile(
    rf"\b(?:(?:passages?|parts?|bits?|sentences?|quotes?) (?:that |did |have )?)?"
    rf"(?:i|we)(?:['’](?:ve|d))?(?: (?:have|had|ever|also|already))? (?:{_MARKING})\b"
    rf"|\b(?:my|our|the user['’]s)(?: own)? {_MARKS}(?:(?:,| and| or) (?:my )?{_MARKS})*\b"
    rf"|\b{_MARKS} (?:that |did |have |do )?(?:i|we)(?:['’]ve)? "
    r"(?:made|make|took|take|wrote|write|left|leave|have|add(?:ed)?)\b"
    rf"|\b(?:highlighted|underlined|annotated) (?:passages?|text|parts?)\b|^(?:highlights|annotations) (?=on|about|in)"
    r"|\b(?:meine[nr]? (?:notizen|markierungen|anmerkungen)|mes (?:notes|annotations|surlignages)"
    r"|mis (?:notas|anotaciones|subrayados)|minhas (?:notas|anotações)|мои (?:заметки|пометки))\b"
    r"|我.{0,6}?(?:笔记|筆記|批注|批註|标注|標註|高亮|划线)",
    re.IGNORECASE,
)
_PAPERS = frozenset(content_words("paper papers study studies article articles pdf pdfs library zotero say says"))
_AS_APT = 0.6  # of the match of its paper's best passage
_ABOVE_A_PAPER = 4  # notes, so that a paper that is marked all over still gets to speak
_STEP = 0.02


def asks_for_notes(query: str) -> bool:
    return _ASKING.search(query) is not None


def without_asking(query: str) -> str:
    return " ".join(_ASKING.sub(" ", query).split())


def asks_for_all(query: str) -> bool:
    """For a query that asks for notes, without the names of papers and times: whether it gives no subject."""
    rest = without_asking(query)
    return has_no_subject(rest) or (FILLER | _PAPERS).issuperset(content_words(rest))


def listed(catalog: Catalog, among: Mask) -> Places:
    """A paper's notes stand together, by page, and the paper that was last noted on leads."""
    places = np.flatnonzero(among & catalog.annotating)
    rows = catalog.rows.take(places)
    _, work = np.unique(rows["session"], return_inverse=True)
    latest = np.zeros(len(places))
    np.maximum.at(latest, work, np.nan_to_num(rows["time"]))
    return np.asarray(places[np.lexsort((rows["key"], rows["page"], -rows["session"], -latest[work]))])


def aptness(ranking: Ranking) -> Scores:
    """How well each matches the query, by its own words and meaning alone."""
    return np.asarray(ranking.parts["meaning"] + ranking.parts["keywords"] + ranking.parts["coverage"])


def lift(catalog: Catalog, ranking: Ranking, apt: Scores, *, asked: bool) -> None:
    """A note on the subject goes above its paper's text. If notes were `asked` for, it goes above everything."""
    notes = catalog.annotating[ranking.places]
    if not (notes & ranking.related).any():
        return
    works, scores, gain = catalog.works[ranking.places], ranking.scores(), np.zeros(len(notes))
    groups = [np.ones_like(notes)] if asked else [works == work for work in np.unique(works[notes & ranking.related])]
    for group in groups:
        rivals = group & ~notes
        bar = _AS_APT * apt[group & (notes if asked else True)].max()
        leading = np.flatnonzero(group & notes & ranking.related & (apt >= min(bar, bar / _AS_APT)))
        leading = leading[np.argsort(apt[leading], kind="stable")][0 if asked else -_ABOVE_A_PAPER :]
        if rivals.any():
            floor = scores[rivals].max() + _STEP * np.arange(1, len(leading) + 1)
            gain[leading] = np.maximum(floor - scores[leading], 0)
    ranking.parts["own"] = gain
