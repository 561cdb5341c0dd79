"""Merging our scores with the engine's, so that an application's boosts keep their effect.

Our score takes the place of the engine's score for the user's words. Whatever the query multiplied
that score by, or added to it, is then applied to ours.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from senserank.rescorer.fetch import Found
from senserank.rescorer.plans import Declined
from senserank.semantics.arrays import Floats, Ints
from senserank.semantics.ranking.blend import scaled
from senserank.semantics.ranking.window import Window
from senserank.semantics.similarity.comparison import Scoring

WORDS, WEIGHTED = "senserank-words", "senserank-weighted"  # names of queries
ENGINE_WEIGHT = 0.02  # of the engine's score of the words, as one more signal
MIN_SPREAD = 1.5  # of the top score over the lowest
STRONGER = 2.001  # a boost that is so many times another's keeps a leading hit ahead
_LEAD = 0.01  # by how much it stays ahead, as a share of the two scores


@dataclass(frozen=True)
class Combination:
    """The merged score of each candidate, and the parts that add up to it."""

    own: Floats  # what the query's other clauses add
    floor: Floats  # the least that the words give
    scale: Floats  # multiplies the signals
    by_engine: Floats  # the engine's signal, before that
    lift: Floats
    scores: Floats


class EngineScores(NamedTuple):
    """The engine's scores of the window's hits, in its own order."""

    whole: Floats  # by the whole query
    words: Floats  # by the clauses on the user's words alone, without their boosts
    weighted: Floats  # by those clauses with their boosts


@dataclass(frozen=True)
class Boosts:
    """What an application's query does to the score of its words."""

    named: dict[str, Any]  # WORDS and WEIGHTED, where they differ from the whole query
    reach: float  # the most by which it multiplies that score

    def engine_scores(self, hits: Sequence[Found]) -> EngineScores:
        """Collect the hits' scores. Raises Declined if they are not in the engine's order."""
        engine = np.array([hit.score for hit in hits], float)
        is_descending = (engine[:-1] >= engine[1:]).all()
        if not (np.isfinite(engine).all() and engine[-1] >= 0 and is_descending):
            raise Declined("search-pipeline")  # something else has ordered them

        def named(name: str, otherwise: Floats) -> Floats:
            if name not in self.named:
                return otherwise
            matched = (hit.matched_queries for hit in hits)
            scores = [m.get(name, 0) if isinstance(m, dict) else 0 for m in matched]
            return np.nan_to_num(np.array(scores, float), posinf=0)

        plain = named(WORDS, engine)
        return EngineScores(engine, plain, named(WEIGHTED, plain))


def in_order(hits: Sequence[Found], rows: Ints, scores: Floats) -> tuple[list[int], list[float]]:
    """Return the rows of all hits, best first, and their scores.

    `scores` are those of `rows`. Any other hit keeps its place.
    """
    best_first = np.argsort(-scores, kind="stable")  # ties keep the engine's order
    if len(rows) == len(hits):
        return best_first.tolist(), scores[best_first].tolist()
    order, merged = np.arange(len(hits)), np.full(len(hits), -np.inf)
    order[rows], merged[rows] = rows[best_first], scores[best_first]
    # One that keeps its place ties with the next, or at the end keeps the engine's score.
    for row in range(rows[-1] + 1, len(hits)):
        merged[row] = min(hits[row].score or 0, merged[row - 1])
    return order.tolist(), np.maximum.accumulate(merged[::-1])[::-1].tolist()


def combine(by_query: EngineScores, reach: float, scoring: Scoring, window: Window) -> Combination:
    """Put our scores in the place of the words' scores, and apply the query's boosts to them.

    A hit's boost is its whole score over its words' score. Up to `reach`, that boost multiplies our
    score, and the rest of the engine's score is added.
    """
    engine, plain, weighted = by_query
    by_engine = scaled(plain[:, None])[:, 0] * (ENGINE_WEIGHT + _unmatched_share(window))
    meaning = scoring.scores + by_engine
    has_words = plain > 0
    boosts = _ratios(engine, plain)
    factors = np.where(has_words, np.minimum(boosts, reach), 0)

    # Our scores take the range of the engine's, so a boost is worth what it was.
    lowest = plain.min(initial=plain.max(), where=has_words)
    spread = max(plain.max(), MIN_SPREAD * lowest) - lowest
    own = np.maximum(engine - factors * plain, 0)
    floor, scale = factors * lowest, factors * spread / max(meaning.max(), 1e-9)
    unlifted = own + floor + scale * meaning
    scores = _with_leaders_ahead(unlifted, boosts)
    if weighted is not plain:  # a strong field boost must not hide a document's own
        scores = _with_leaders_ahead(scores, _ratios(engine, weighted))
    # Hits beyond the window keep the engine's scores, and must stay below.
    scores = np.maximum(scores + max(engine[-1] - scores.min(), 0), engine[-1])
    return Combination(own, floor, scale, by_engine, scores - unlifted, scores)


def _ratios(engine: Floats, part: Floats) -> Floats:
    """Divide the engine's scores by a part of them. With no such part, the ratio is infinite."""
    return np.divide(engine, part, out=np.where(engine > 0, np.inf, 1.0), where=part > 0)


def _unmatched_share(window: Window) -> float:
    """Return the share of the query's weight that we match in no hit.

    The engine found such words by fuzziness or its own synonyms, so its score has to judge them.
    """
    weights = window.query.weights
    return float(weights @ ~window.comparison.relevance.any(axis=0) / max(weights.sum(), 1e-9))


def _with_leaders_ahead(scores: Floats, boosts: Floats) -> Floats:
    """Lift the hits that lead the engine's list above those with a far weaker boost."""
    weakest_so_far = np.minimum.accumulate(boosts)
    leaders = np.flatnonzero(weakest_so_far > STRONGER * boosts.min())
    lifted = scores.copy()
    for row in leaders[::-1]:
        rival = lifted[STRONGER * boosts < weakest_so_far[row]].max()
        lifted[row] = max(scores[row], rival + _LEAD * (rival + scores[row]))
    return lifted
