"""Merging our scores with the engine's, so that an application's business rules keep their effect.

Our score takes the place of the engine's score for the evidence: the clauses on the user's words.
Whatever the query multiplied that score by, or added to it, is then applied to ours.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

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
    whole, unmultiplied, evidence = by_engine
    has_words = evidence > 0
    boosts = np.divide(whole, evidence, out=np.where(whole > 0, np.inf, 1.0), where=has_words)
    divisors = np.maximum(unmultiplied, evidence)
    factors = np.divide(whole, divisors, out=np.zeros_like(whole), where=has_words)

    # Our scores take the range of the engine's, so a rule is worth what it was.
    lowest = evidence.min(initial=evidence.max(), where=has_words)
    spread = max(evidence.max(), MIN_SPREAD * lowest) - lowest
    slope = spread / max(np.ptp(ours), ours.max() * (1 - 1 / MIN_SPREAD), 1e-9)
    rules = np.maximum(whole - factors * evidence, 0)
    floor, scale = factors * (lowest - slope * ours.min()), factors * slope
    unlifted = rules + floor + scale * _with_ties(ours)
    scores = _with_leaders_ahead(unlifted, boosts)
    # Hits beyond the window keep the engine's scores, and must stay below.
    scores = np.maximum(scores + max(whole[-1] - scores.min(), 0), whole[-1])
    return Combination(rules, floor, scale, scores - unlifted, scores)


def _with_ties(scores: Floats) -> Floats:
    """Make scores equal that differ only by rounding, so that equal documents stay tied."""
    ascending = np.sort(scores)
    distinct = ascending[np.diff(ascending, prepend=-np.inf) > _ROUNDING_ERROR]
    return distinct[distinct.searchsorted(scores, "right") - 1]


def _with_leaders_ahead(scores: Floats, boosts: Floats) -> Floats:
    """Lift the hits that lead the engine's list above those with a far weaker boost."""
    weakest_so_far = np.minimum.accumulate(boosts)
    leaders = np.flatnonzero(weakest_so_far > STRONGER * boosts.min())
    lifted = scores.copy()
    for row in leaders[::-1]:
        rival = lifted[STRONGER * boosts < weakest_so_far[row]].max()
        lifted[row] = max(scores[row], rival + _LEAD * (rival + scores[row]))
    return lifted
