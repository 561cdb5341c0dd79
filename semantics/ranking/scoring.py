"""The measures by name, behind one contract: a score is the sum of named parts."""

from collections.abc import Callable
from dataclasses import dataclass

from senserank.semantics.arrays import Floats
from senserank.semantics.errors import InputError
from senserank.semantics.measures import DEFAULT_MEASURE, MEASURE_NAMES
from senserank.semantics.measures.comparison import Comparison
from senserank.semantics.measures.papers import PAPER_A, PAPER_B
from senserank.semantics.measures.query_side import query_side
from senserank.semantics.model import Model
from senserank.semantics.profiles import Profiles
from senserank.semantics.queries import Query
from senserank.semantics.ranking.blend import PART_NAMES, Weights, blend
from senserank.semantics.ranking.window import Window

_TEXTSIM_ALONE: dict[str, Callable[[Query, Profiles, Model], Comparison]] = {
    "query-side": query_side,
    "paper-a": PAPER_A,
    "paper-b": PAPER_B,
}


@dataclass(frozen=True)
class Scoring:
    """Matrices are candidate × signal. The first signal is TextSim."""

    comparison: Comparison
    names: tuple[str, ...]
    values: Floats
    parts: Floats

    @property
    def scores(self) -> Floats:
        return self.parts.sum(axis=1)


def check_measure(name: str) -> None:
    if name not in MEASURE_NAMES:
        raise InputError(f"no measure is named {name!r}; use {', '.join(MEASURE_NAMES)}")


def score(window: Window, measure: str, weights: Weights) -> Scoring:
    if measure == DEFAULT_MEASURE:
        return Scoring(window.comparison, PART_NAMES, *blend(window, weights))
    comparison = _TEXTSIM_ALONE[measure](window.query, window.documents, window.model)
    column = comparison.scores[:, None]
    return Scoring(comparison, PART_NAMES[:1], column, column)
