"""Fits the signals' weights to judged queries, by maximising a smooth form of nDCG@10."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit

from senserank.evaluation.metrics import PAGE_SIZE
from senserank.semantics.arrays import Floats, Ints
from senserank.semantics.ranking.exact import exactness
from senserank.semantics.ranking.window import CORE, Window

_SHARPNESS = 15  # scores a tenth apart are nearly certain to stay in that order
_CUTOFF = PAGE_SIZE + 1  # the rank that counts as half on the page
_CUTOFF_SOFTNESS = 3  # in ranks
_EXACT_MATCH_LEAD = 1e3  # more than any weights can make up
_PADDING_SCORE = -1e4  # ranks last
_TOLERANCE = 1e-6
_MIN_OF_PRIOR = 0.1  # so that no signal drops out of the explanations
_MAX_RELEVANT = 30  # per query; bounds the work


@dataclass(frozen=True)
class JudgedWindow:
    """The candidates of one query, with their signals and how relevant each is."""

    signals: Floats  # candidate × signal: what each adds at a weight of 1
    exactness: Ints
    gains: Floats  # each candidate's grade over the query's ideal DCG@10

    @classmethod
    def of(cls, ids: Sequence[str], points: Floats, window: Window, grades: dict[str, int]) -> Self:
        """Build one from the candidates' ids, their signals' points and the query's grades."""
        best = sorted(grades.values(), reverse=True)[:PAGE_SIZE]
        ideal = best @ (1 / np.log2(np.arange(len(best)) + 2))
        gains = np.array([grades.get(key, 0) for key in ids]) / ideal
        signals = points * (1 - window.wording_loss[:, None])
        return cls(signals.astype(np.float32), exactness(window), gains)

    def ranking(self, weights: Floats) -> Ints:
        """Return the candidates' positions from best to worst, with exact matches first."""
        return np.lexsort((-self.signals @ weights, -self.exactness))


class SmoothNdcg:
    """A form of nDCG@10 that has a gradient in the weights.

    A candidate's rank is taken as 1 plus the probability of each other one's being ahead of it.
    `importance` weighs the windows in the mean.
    """

    def __init__(self, windows: Sequence[JudgedWindow], importance: Floats) -> None:
        width = windows[0].signals.shape[1]
        self._signals = np.zeros((len(windows), CORE, width), np.float32)
        self._offsets = np.full((len(windows), CORE), _PADDING_SCORE, np.float32)
        gains = np.zeros((len(windows), CORE), np.float32)
        for row, window in enumerate(windows):
            size = min(len(window.gains), CORE)
            self._signals[row, :size] = window.signals[:size]
            self._offsets[row, :size] = _EXACT_MATCH_LEAD * window.exactness[:size]
            best = np.argsort(-window.gains[:size], kind="stable")[:_MAX_RELEVANT]
            gains[row, best] = window.gains[best] * importance[row] / importance.sum()
        # The window and the position of each relevant candidate.
        self._rows, self._columns = np.nonzero(gains)
        self._gains = gains[self._rows, self._columns]

    def __call__(self, weights: Floats) -> tuple[float, Floats]:
        """Return the mean smooth nDCG@10 over the windows, and its gradient."""
        scores = self._signals @ (_SHARPNESS * weights).astype(np.float32) + self._offsets
        # Relevant candidate × rival: the probability that the rival is ahead.
        ahead = expit(scores[self._rows] - scores[self._rows, self._columns][:, None])
        ranks = ahead.sum(axis=1) + 0.5  # a candidate is half ahead of itself
        on_page = expit((_CUTOFF - ranks) / _CUTOFF_SOFTNESS)
        worth = self._gains * on_page / np.log2(1 + ranks)
        # The chain rule: from worth to ranks, from ranks to scores, from scores to weights.
        by_rank = -worth * ((1 - on_page) / _CUTOFF_SOFTNESS + 1 / ((1 + ranks) * np.log1p(ranks)))
        by_rival = by_rank[:, None] * ahead * (1 - ahead)
        by_rival[np.arange(len(by_rival)), self._columns] -= by_rival.sum(axis=1)
        by_score = np.zeros_like(scores)
        starts = np.flatnonzero(np.diff(self._rows, prepend=-1))
        by_score[self._rows[starts]] = np.add.reduceat(by_rival, starts)
        gradient = by_score.ravel() @ self._signals.reshape(scores.size, -1)
        return float(worth.sum()), _SHARPNESS * gradient.astype(float)


def fit_weights(
    windows: Sequence[JudgedWindow], prior: Floats, pull: float, importance: Floats | None = None
) -> Floats:
    """Find the positive weights that rank the windows best.

    A signal that is 0 in all windows keeps its `prior` weight, and the others keep their sum.

    `pull` is the strength of the penalty for moving away from `prior`. `importance` weighs the
    windows, which otherwise count equally.
    """
    smooth_ndcg = SmoothNdcg(windows, np.ones(len(windows)) if importance is None else importance)

    def loss(weights: Floats) -> tuple[float, Floats]:
        value, gradient = smooth_ndcg(weights)
        away = weights - prior
        return pull * float(away @ away) - value, 2 * pull * away - gradient

    bounds = [(_MIN_OF_PRIOR * weight, None) for weight in prior]
    fitted = minimize(loss, prior, jac=True, bounds=bounds, options={"ftol": _TOLERANCE}).x
    is_used = np.any([window.signals.any(axis=0) for window in windows], axis=0)
    return np.where(is_used, fitted * prior[is_used].sum() / fitted[is_used].sum(), prior)
