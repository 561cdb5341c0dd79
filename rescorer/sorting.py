"""A sort that starts with the score: its `sort` values, and paging it by `search_after`.

A cursor needs no state. The window is scored again, and the page starts after the cursor's hit.
Every rescored hit scores above every hit beyond the window, so a cursor shows where it is from.
"""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from senserank.engine import wire
from senserank.rescorer.fetch import Found
from senserank.rescorer.plans import Declined

_DRIFT = 1e-3  # by which a write elsewhere in the index may move a score between two pages
_UP = np.float32(np.inf)


def as_sort_values(hits: Sequence[Found], scores: Sequence[float], floor: float) -> list[float]:
    """Round descending scores as the engine does, so that each hit's sort values are its own.

    Two hits stay tied only if the engine tied them too, since then its tie-breakers ordered them.
    All stay above `floor`.
    """
    rounded, below = np.array(scores, np.float32), np.float32(floor)
    for at in reversed(range(len(hits))):
        is_tie = at + 1 < len(hits) and _is_broken_tie(hits[at], hits[at + 1])
        if is_tie and scores[at] == scores[at + 1]:
            rounded[at] = below
        elif rounded[at] <= below:
            rounded[at] = np.nextafter(below, _UP)
        below = rounded[at]
    return [float(str(score)) for score in rounded]


def is_beyond(after: list[Any], window: Sequence[Found]) -> bool:
    """Whether a cursor is that of a hit beyond the window, and so one of the engine's own."""
    if window and len(window[0].sort or ()) != len(after):
        raise Declined("search-after")  # the engine will say what is wrong
    return not window or bool(np.float32(_score_in(after)) <= np.float32(window[-1].score or 0))


def position_after(after: list[Any], hits: Sequence[Found], scores: Sequence[float]) -> int:
    """Return the position in the rescored `hits` of the first that follows a cursor."""
    score = _score_in(after)
    near = [at for at, other in enumerate(scores) if math.isclose(other, score, rel_tol=_DRIFT)]
    for form in (_exactly, _as_doubles):  # a client may have rounded a long to a double
        breakers = form(after[1:])
        if alike := [at for at in near if form((hits[at].sort or [])[1:]) == breakers]:
            return min(alike, key=lambda at: abs(scores[at] - score)) + 1
    return sum(other >= score for other in scores)


def _is_broken_tie(first: Found, second: Found) -> bool:
    """Whether the engine gave two hits one score, and told them apart by its tie-breakers."""
    return first.score == second.score and first.sort != second.sort


def _score_in(after: list[Any]) -> float:
    (score,) = _as_doubles(after[:1])
    if not isinstance(score, float):
        raise Declined("search-after")
    return score


def _exactly(values: Sequence[Any]) -> list[Any]:
    return [wire.decode(wire.encode(value)) for value in values]


def _as_doubles(values: Sequence[Any]) -> list[Any]:
    """Return sort values with each number as a double, even one that is given as a string."""

    def one(value: Any) -> Any:
        try:
            return number if math.isfinite(number := float(value)) else value
        except (TypeError, ValueError, OverflowError):
            return value

    return [*map(one, _exactly(values))]
