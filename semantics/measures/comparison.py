"""What every form of TextSim returns, and the formulas that they share."""

from dataclasses import dataclass

import numpy as np

from senserank.semantics.arrays import Floats, Ints

SIGMA = 0.7  # the relevance from which a term counts towards wf


@dataclass(frozen=True)
class Comparison:
    """One query against many documents. Matrices are document × query feature."""

    features: Ints
    met: Ints  # the document's feature, or -1
    relevance: Floats
    parts: Floats  # wf included
    wf: Floats  # per document

    @property
    def scores(self) -> Floats:
        return self.parts.sum(axis=1)


def pwf(prominent_counts: Ints) -> Floats:
    """The position weighting factor: paper A's equation 17, paper B's 11."""
    return 1 + np.log2(1.0 + prominent_counts)


def query_share(tf_idf: Floats, best_relevance: Floats) -> Floats:
    """For each document, the part of the query's tf-idf that it meets with relevance σ or more."""
    return (best_relevance >= SIGMA) @ tf_idf / max(tf_idf.sum(), 1e-12)
