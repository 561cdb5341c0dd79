"""A score's parts, as every measure gives them, and the formulas that the TextSims share."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numba.extending import register_jitable

from senserank.semantics.arrays import Floats, Ints


@dataclass(frozen=True)
class Comparison:
    """One text compared with many, word by word. Matrices are document × the one text's feature."""

    features: Ints
    matched: Ints  # the document's feature, or -1
    relevance: Floats
    parts: Floats  # wf included
    wf: Floats | None  # per document; only TextSim has one

    @property
    def scores(self) -> Floats:
        """Each document's score: the sum of its parts."""
        return self.parts.sum(axis=1)


@dataclass(frozen=True)
class Scoring:
    """One text scored against many, signal by signal. Matrices are document × signal."""

    names: tuple[str, ...]
    values: Floats
    parts: Floats  # what each signal adds to the score
    by_word: Callable[[], Comparison]  # the first signal's value, in parts

    @property
    def scores(self) -> Floats:
        """Each document's score: the sum of its parts."""
        return self.parts.sum(axis=1)


@register_jitable
def pwf(prominent_counts: Ints) -> Floats:
    """Return the position weighting factor, which favours a word in a prominent field.

    This is paper A's equation 17 and paper B's equation 11.
    """
    return 1 + np.log2(1.0 + prominent_counts)
