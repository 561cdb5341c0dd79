"""The rankers of a search, behind one contract: a window in, each score's parts out."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from senserank.semantics.arrays import Ints
from senserank.semantics.model import Model
from senserank.semantics.ranking.blend import PART_NAMES, blend
from senserank.semantics.ranking.weights import Weights
from senserank.semantics.ranking.window import Window
from senserank.semantics.similarity.comparison import Scoring


@dataclass(frozen=True)
class Ranker:
    """A way to score a window, and optionally to find more words to search by."""

    score: Callable[[Window, Weights], Scoring]  # the weights are the index's own, if it has any
    synonyms: Callable[[Ints, Model], Sequence[str]] | None = None  # of a query's terms


def by_query_side(window: Window, _tuned: Weights) -> Scoring:
    """Score by the query-side TextSim alone."""
    column = window.comparison.scores[:, None]
    return Scoring(PART_NAMES[:1], column, column, lambda: window.comparison)


BLEND = Ranker(blend)
QUERY_RANKERS = {"blend": BLEND, "query-side": Ranker(by_query_side)}
