"""Which passages have anything to do with a query. Nothing is better than noise.

Among thousands of passages, some are close to any query by chance. So first the best few must show that memory knows
the subject at all, by a bar that rises with its size. Conversations and documents are judged apart: a large library
mustn't hide one note, and a chat on the subject mustn't let in the whole library.
"""

import numpy as np

from memoranda.memory.recall.passage_table import Mask, Scores

# Closeness is in multiples of the embedder's `related`; a share is of the query's keywords, by weight.
_RELATED_SHARE, SURE_SHARE = 0.3, 0.7
_MANY = 100  # passages; of fewer, each is judged alone
_BAR, _AT_SIZE = 1.44, 500
_ALONE = 1.2  # times the bar, for one passage that no other supports
_FEW = 3
_ON_THE_SUBJECT = 0.8  # closeness that is enough, once the subject is known


def related(closeness: Scores, shares: Scores, *, terms: int, size: int, known: bool = False) -> Mask:
    """For candidates out of `size` passages. Closeness is NaN without a vector. A `known` subject needs no proof."""
    worded, unembedded = shares >= _RELATED_SHARE, np.isnan(closeness)
    closeness = np.nan_to_num(closeness)
    if size < _MANY or not len(shares):
        return np.asarray(worded | (closeness >= 1))
    best, bar = np.sort(closeness)[-_FEW:], _BAR * np.sqrt(np.log(size) / np.log(_AT_SIZE))
    # A short query is close to more by chance.
    support = 0.55 * shares.max() + 0.08 * np.log(max(terms, 1) / 5)
    known |= shares.max() >= SURE_SHARE or best[-1] + support >= _ALONE * bar
    if known or 0.3 * best[-1] + 0.7 * best.mean() + support >= bar:
        return np.asarray(worded | (closeness >= _ON_THE_SUBJECT))
    return np.asarray(unembedded & (shares >= (_RELATED_SHARE if unembedded.all() else 0.5)))
