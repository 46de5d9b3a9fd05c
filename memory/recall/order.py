"""From scores to an order: what would only repeat or crowd out a better hit moves down."""

import numpy as np

from memoranda.evidence.sections import KINDS, UNTELLING
from memoranda.memory.recall.passage_table import Mask, Places, Scores
from memoranda.memory.recall.rank import Ranking

# What is left of a passage's score...
_FURTHER_PASSAGE = 0.6  # when a better one of its turn is already in
_SAME_PAGE = 0.8  # or of its page
_UNTELLING = 0.4  # in a paper's byline, reference list or declarations
_COPY = 0.7  # for each better one that says nearly the same, but the first: that may be an old value, and this the new
_CROWDING = 0.85  # for each hit of its document beyond the first few
_LEAST_LEFT = 0.25
_FIRST_FEW = 3
_LEADERS = 64  # the best hits, with which all are compared


def ordered(rows: np.ndarray, ranking: Ranking, keep: Mask, read: Mask, crowding: Mask, alike: float) -> Places:
    """Positions in `ranking`, best first. Its parts are changed to say why. `alike` is the cosine of near copies.

    What was `read` closely has been weighed by its section already. `crowding` passages yield to other documents.
    """
    parts = ranking.parts
    untelling = np.isin(rows["kind"], [KINDS.index(kind) for kind in UNTELLING]) & ~read
    parts["section"] = parts.get("section", 0) - (1 - _UNTELLING) * np.abs(ranking.scores()) * untelling
    scores = ranking.scores()
    order = _best_first(scores, keep)

    further = (_standing(rows["turn"], order) > 0) & ~read
    left = np.where(further, np.where(rows["spoken"], _FURTHER_PASSAGE, _SAME_PAGE), 1.0)
    similar = np.tril(ranking.vectors[order] @ ranking.vectors[order[:_LEADERS]].T >= alike, -1)
    # All of a paper is alike in meaning, as a log is. But its passages have been told apart by their words.
    similar[(read & (rows["kind"] > 0))[order]] = False
    left[order] *= np.clip(_COPY ** (similar.sum(axis=1) - 1.0), _LEAST_LEFT, 1)
    parts["repeat"] -= (1 - left) * np.abs(scores)

    if crowding.any():
        scores = ranking.scores()
        beyond = np.maximum(_standing(rows["session"], _best_first(scores, keep)) + 1 - _FIRST_FEW, 0)
        lost = (1 - np.maximum(_CROWDING**beyond, _LEAST_LEFT)) * np.abs(scores) * crowding
        parts["crowding"] = parts.get("crowding", 0) - lost
    return _best_first(ranking.scores(), keep)


def _best_first(scores: Scores, keep: Mask) -> Places:
    """Of equals, the later passage leads."""
    order = np.argsort(scores, kind="stable")[::-1]
    return order[keep[order]]


def _standing(groups: np.ndarray, order: Places) -> Places:
    """For each, how many of its group come before it."""
    grouped = order[np.argsort(groups[order], kind="stable")]
    standing = np.zeros(len(groups), np.intp)
    standing[grouped] = np.arange(len(grouped)) - np.searchsorted(groups[grouped], groups[grouped])
    return standing
