"""What the words of a sentence say about a sense."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from senserank.semantics.arrays import Floats, Ints, Keys, offsets_of_rows, ranks_within, rows_of

if TYPE_CHECKING:
    from scipy import sparse


@dataclass(frozen=True)
class Evidence:
    """A sparse table, sense × context term, of how much the term adds to the sense's log odds."""

    term_keys: Keys  # sorted; one for each column
    offsets: Ints
    columns: Ints
    weights: Floats


def evidence_from_counts(
    counts: "sparse.csr_array",
    term_keys: Keys,
    term_probabilities: Floats,
    *,
    smoothing: float,
    weight: float,
    max_terms: int,
) -> Evidence:
    """Turn counts, sense × context term, into evidence with at most `max_terms` for each sense.

    This is paper A's p(term | sense), equation 12, smoothed towards p(term): it is proportional to
    f(sense, term) / f(sense) + smoothing × p(term). A term that was never seen with a sense is then
    equally likely under all such senses. Only the log ratio to that case matters, and it is sparse.
    """
    senses = rows_of(counts.indptr)
    given_sense = counts.data / counts.sum(axis=1)[senses]
    log_ratios = np.log1p(given_sense / (smoothing * term_probabilities[counts.indices]))
    kept = ranks_within(senses, given_sense * log_ratios) < max_terms
    return Evidence(
        term_keys=term_keys,
        offsets=offsets_of_rows(senses[kept], counts.shape[0]).astype(np.int32),
        columns=counts.indices[kept].astype(np.uint32),
        # Rounded to half precision, the table compresses to a fraction of its size.
        weights=(weight * log_ratios[kept]).astype(np.float16).astype(np.float32),
    )
