"""Merging our scores with the engine's, so that an application's business rules keep their effect.

Our score takes the place of the engine's score for the evidence: the clauses on the user's words.
Whatever the query multiplied that score by, or added to it, is then applied to ours.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numba import njit

from senserank.rescorer.fetch import Found
from senserank.rescorer.plans import Declined
from senserank.semantics.arrays import Floats, Ints

EVIDENCE, _UNMULTIPLIED = "senserank-evidence", "senserank-unmultiplied"  # names of queries
MIN_SPREAD = 1.5  # of the top score over the lowest
STRONGER = 2.001  # a boost that is so many times another's keeps a leading hit ahead
_LEAD = 0.01  # by how much it stays ahead, as a share of the two scores
_ROUNDING_ERROR = 1e-5  # in a sum of signals


@dataclass(frozen=True)
class Combination:
    """The merged score of each candidate, and the parts that add up to it."""

    rules: Floats  # what the business rules add
    floor: Floats  # moves our lowest score to the evidence's lowest
    scale: Floats  # multiplies the signals
    lift: Floats
    scores: Floats


class EngineScores(NamedTuple):
    """The engine's scores of the window's hits, in its own order."""

    whole: Floats  # by the whole query
    unmultiplied: Floats  # without the rules that multiply
    evidence: Floats


@dataclass(frozen=True)
class Rules:
    """What an application's query does to the score of its evidence."""

    evidence: dict[str, Any] | None  # None if it is the whole query
    multiply: bool = False  # some of the rules do
    unmultiplied: dict[str, Any] | None = None  # the query without those, if others add

    @property
    def named(self) -> dict[str, Any]:
        """The queries whose scores the engine has to report, by name."""
        queries = {EVIDENCE: self.evidence, _UNMULTIPLIED: self.unmultiplied}
        return {name: query for name, query in queries.items() if query}

    def engine_scores(self, hits: Sequence[Found]) -> EngineScores:
        """Collect the hits' scores. Raises Declined if they are not in the engine's order."""
        whole = np.array([hit.score for hit in hits], float)
        is_descending = (whole[:-1] >= whole[1:]).all()
        if not (np.isfinite(whole).all() and whole[-1] >= 0 and is_descending):
            raise Declined("search-pipeline")  # something else has ordered them
        evidence = named_scores(hits, EVIDENCE) if self.evidence else whole
        if self.unmultiplied:
            return EngineScores(whole, named_scores(hits, _UNMULTIPLIED), evidence)
        return EngineScores(whole, evidence if self.multiply else whole, evidence)


def named_scores(hits: Sequence[Found], name: str) -> Floats:
    """Return each hit's score for a named query. Raises Declined."""
    matched = (hit.matched_queries for hit in hits)
    scores = np.array([m.get(name, 0) for m in matched if isinstance(m, dict)], float)
    if not np.isfinite(scores).all():
        raise Declined("no-named-queries")
    return scores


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


def combine(by_engine: EngineScores, ours: Floats) -> Combination:
    """Put our scores in the place of the evidence's, and apply the business rules to them.

    Ours are multiplied as the engine's were, and what the other rules add is added.
    """
    return Combination(*_combined(by_engine, ours, (-ours).argsort()))


# These are compiled because, on arrays this small, each call of NumPy costs more than its work.


@njit(cache=True, nogil=True)
def _combined(
    by_engine: EngineScores, ours: Floats, best_first: Ints
) -> tuple[Floats, Floats, Floats, Floats, Floats]:
    """Return the fields of `Combination`."""
    whole, unmultiplied, evidence = by_engine
    # Our scores take the range of the engine's, so a rule is worth what it was.
    lowest = highest = max(evidence)
    for score in evidence:
        lowest = min(lowest, score) if score > 0 else lowest
    spread = max(highest, MIN_SPREAD * lowest) - lowest
    our_lowest, our_highest = ours[best_first[-1]], ours[best_first[0]]
    slope = spread / max(our_highest - our_lowest, our_highest * (1 - 1 / MIN_SPREAD), 1e-9)

    rules, floor, scale, boosts, unlifted, lift = np.empty((6, len(ours)))
    for row, score in enumerate(_with_ties(ours, best_first)):
        if evidence[row] > 0:
            factor = whole[row] / max(unmultiplied[row], evidence[row])
            boosts[row] = whole[row] / evidence[row]
        else:
            factor, boosts[row] = 0.0, np.inf if whole[row] > 0 else 1.0
        rules[row] = max(whole[row] - factor * evidence[row], 0.0)
        floor[row], scale[row] = factor * (lowest - slope * our_lowest), factor * slope
        unlifted[row] = rules[row] + floor[row] + scale[row] * score

    scores = _with_leaders_ahead(unlifted, boosts)
    # Hits beyond the window keep the engine's scores, and must stay below.
    shortfall = max(whole[-1] - min(scores), 0.0)
    for row in range(len(scores)):
        scores[row] = max(scores[row] + shortfall, whole[-1])
        lift[row] = scores[row] - unlifted[row]
    return rules, floor, scale, lift, scores


@njit(cache=True, nogil=True)
def _with_ties(scores: Floats, best_first: Ints) -> Floats:
    """Make scores equal that differ only by rounding, so that equal documents stay tied."""
    tied, below = scores.copy(), best_first[-1]
    for row in best_first[::-1]:
        if scores[row] - scores[below] <= _ROUNDING_ERROR:
            tied[row] = tied[below]
        below = row
    return tied


@njit(cache=True, nogil=True)
def _with_leaders_ahead(scores: Floats, boosts: Floats) -> Floats:
    """Lift the hits that lead the engine's list above those with a far weaker boost."""
    weakest_so_far, lifted, weakest = boosts.copy(), scores.copy(), min(boosts)
    for row in range(1, len(boosts)):
        weakest_so_far[row] = min(weakest_so_far[row - 1], boosts[row])
    for row in range(len(scores) - 1, -1, -1):
        if weakest_so_far[row] > STRONGER * weakest:
            rival = -np.inf
            for other, boost in enumerate(boosts):
                if STRONGER * boost < weakest_so_far[row]:
                    rival = max(rival, lifted[other])
            lifted[row] = max(scores[row], rival + _LEAD * (rival + scores[row]))
    return lifted
