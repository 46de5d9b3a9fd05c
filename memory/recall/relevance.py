"""Which passages have anything to do with a query. Nothing is better than noise.

Among thousands of passages, some are close to any query by chance. So first the best few must show that memory knows
the subject at all, by a bar that rises with its size. Conversations and documents are judged apart: a large library
mustn't hide one note, and a chat on the subject mustn't let in the whole library.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from memoranda.memory.recall.passage_table import Mask, Scores

# Closeness is in multiples of the embedder's `related`; a share is of the query's keywords, by weight.
_RELATED_SHARE, SURE_SHARE = 0.3, 0.7
_MANY = 100  # passages; of fewer, each is judged alone
_BAR, _AT_SIZE = 1.45, 500
_ALONE = 1.2  # times the bar, for one passage that no other supports
_FEW = 3
_WARY = 1.3
_WORDS = 0.55  # the closeness that all of the keywords are worth
_NEARLY = 0.85  # of the best document's strength
_ON_THE_SUBJECT = 0.8  # closeness that is enough, once the subject is known


@dataclass(frozen=True)
class Likeness:
    """Of some candidates, out of `size` passages, to a query of so many `terms`."""

    closeness: Scores  # NaN without a vector
    shares: Scores
    terms: int
    size: int

    def in_conversations(self, *, known: bool) -> Mask:
        """A `known` subject needs no proof."""
        return self._related(known or self._shows_subject(1))

    def in_documents(self, sessions: NDArray[np.int64], *, wary: bool) -> Mask:
        """One document on the subject doesn't let in the others. Be `wary` if the question is about something else."""
        related = self._related(self._shows_subject(_WARY if wary else 1))
        if self.size < _MANY or not related.any():
            return related
        strength = np.nan_to_num(self.closeness) + _WORDS * self.shares
        enough = (strength >= min(_NEARLY * strength.max(), self._bar)) | (self.shares >= SURE_SHARE)
        return np.asarray(related & np.isin(sessions, sessions[enough | np.isnan(self.closeness) & related]))

    @property
    def _bar(self) -> float:
        return float(_BAR * np.sqrt(np.log(self.size) / np.log(_AT_SIZE)))

    def _shows_subject(self, strictness: float) -> bool:
        if self.size < _MANY or not len(self.shares):
            return False
        best, share, bar = np.sort(np.nan_to_num(self.closeness))[-_FEW:], self.shares.max(), strictness * self._bar
        # A question in another language shares no word, and a short one is close to more by chance.
        support = _WORDS * max(share, 0.2) + 0.08 * np.log(max(self.terms, 1) / 5)
        together = 0.3 * best[-1] + 0.7 * best.mean()
        return bool(share >= strictness * SURE_SHARE or max(together + support, (best[-1] + support) / _ALONE) >= bar)

    def _related(self, on_the_subject: bool) -> Mask:
        worded, unembedded = self.shares >= _RELATED_SHARE, np.isnan(self.closeness)
        if self.size < _MANY or on_the_subject:
            return np.asarray(worded | (np.nan_to_num(self.closeness) >= (1 if self.size < _MANY else _ON_THE_SUBJECT)))
        return np.asarray(unembedded & (worded if unembedded.all() else self.shares >= 0.5))
