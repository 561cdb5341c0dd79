"""Paper C's feature selection."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from senserank.semantics.arrays import Ints, rows_of
from senserank.semantics.profiles import Counts, Text


@dataclass(frozen=True)
class Training:
    texts: Sequence[Text]
    labels: Sequence[str]


def selected_features(words: Counts, labels: Sequence[str], limit: int) -> Ints:
    """Equation 18: a word's count, over its classes times its texts. Commoner words win ties."""
    features, columns = np.unique(words.features, return_inverse=True)
    classes = np.unique(labels, return_inverse=True)[1][rows_of(words.offsets)]
    class_counts = np.bincount(np.unique(columns << 32 | classes) >> 32)
    counts = np.bincount(columns, words.counts)
    worth = counts / (class_counts * np.bincount(columns))
    return np.sort(features[np.lexsort((-counts, -worth))[:limit]])
