"""Paper C's feature selection."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from senserank.semantics.arrays import Ints, pack, rows_of, unpack
from senserank.semantics.counts import Counts
from senserank.semantics.profiles import Text


@dataclass(frozen=True)
class Training:
    """Labelled texts to select features by."""

    texts: Sequence[Text]
    labels: Sequence[str]


def selected_features(words: Counts, labels: Sequence[str], limit: int) -> Ints:
    """Return the `limit` words that best tell the classes apart, by paper C's equation 18.

    A word's worth is its count, over the number of its classes times that of its texts. The
    commoner word wins a tie.
    """
    features, columns = np.unique(words.features, return_inverse=True)
    classes = np.unique(labels, return_inverse=True)[1][rows_of(words.offsets)]
    once_per_class, _ = unpack(np.unique(pack(columns, classes)))
    class_counts = np.bincount(once_per_class)
    counts = np.bincount(columns, words.counts)
    worth = counts / (class_counts * np.bincount(columns))
    return np.sort(features[np.lexsort((-counts, -worth))[:limit]])
