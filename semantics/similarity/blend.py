"""The default measure between two documents."""

from collections.abc import Iterator
from functools import cached_property

import numpy as np
from scipy import sparse

from senserank.semantics.arrays import Floats, Ints, nearest, rows_of, unit_rows, unit_sparse_rows
from senserank.semantics.similarity.best_matches import best_matches
from senserank.semantics.similarity.measure import Measure, Side, WeightedSignal, ratio
from senserank.semantics.similarity.word_knowledge import WordKnowledge, trust

WEIGHTS = {"alignment": 0.62, "words": 0.12, "meaning": 0.06, "surroundings": 0.2}
OPENING_BONUS, OPENING_WORDS = 0.5, 15
NEIGHBOURS, NEIGHBOUR_POWER = 5, 1.5

_SAME = 0.9999


class DocumentBlend(Measure):
    @cached_property
    def _words(self) -> WordKnowledge:
        return WordKnowledge(self.features, self.model)

    @cached_property
    def _weights(self) -> dict[Side, sparse.csr_array]:
        return {side: self._weigh(side) for side in {self.left, self.right, self.reference}}

    def weights(self, side: Side) -> sparse.csr_array:
        return self._weights[side]

    def _weigh(self, side: Side) -> sparse.csr_array:
        profiles = side.profiles
        places = (
            np.arange(len(profiles.order)) - profiles.order_offsets[rows_of(profiles.order_offsets)]
        )
        first = np.full(len(profiles.table.features), np.inf)
        np.minimum.at(first, profiles.order, places.astype(float))
        first = first[~self.model.vocabulary.is_sense(profiles.table.features)]
        opening = 1 + OPENING_BONUS * np.exp(-first / OPENING_WORDS)
        tf = np.log1p(side.table.counts + side.table.prominent_counts)
        return unit_sparse_rows(side.matrix(tf * opening * self._words.importance[side.columns]))

    def relevance(self, rows: Ints, columns: Ints) -> Floats:
        return self._words.relevance(rows, columns)

    def amounts(self, relevance: Floats, matched: Ints, matched_weight: Floats) -> Floats:
        return self.left_weights * relevance

    def signals(self) -> Iterator[WeightedSignal]:
        signals = self.alignment, self.words, self.meaning, self.surroundings
        for signal in signals:
            if len(self.features):
                values = signal().clip(0, 1)
            else:
                values = np.zeros((len(self.left), len(self.right)), np.float32)
            yield signal.__name__, WEIGHTS[signal.__name__], values

    def alignment(self) -> Floats:
        """How much of each text the other meets, each word at its best relevance."""
        return np.sqrt(np.multiply(*self.both_ways(self._coverage)))

    def words(self) -> Floats:
        """The cosine of their weighted words."""
        left, right = self.each_side(self.weights)
        return (left @ right.T).toarray()

    def meaning(self) -> Floats:
        """The cosine of their words' senses. Texts that WordNet can't read fall back on words."""
        left, right = self.each_side(lambda s: unit_rows(self.weights(s) @ self._words.meanings))
        is_read = np.outer(left.any(axis=1), right.any(axis=1))
        return left @ right.T if is_read.all() else np.where(is_read, left @ right.T, self.words())

    def surroundings(self) -> Floats:
        """The cosine of their words, once each has borrowed from the texts nearest to it."""
        left, right = self.each_side(self._with_neighbours)
        return (left @ right.T).toarray()

    def _coverage(self, own: Side, other: Side) -> Floats:
        covered = np.zeros((len(own), len(other)), np.float32)
        weights = self.weights(own).tocsc()
        for block in best_matches(weights, self.weights(other), self.relevance):
            block.add_to(covered, weights, block.relevance)
        return ratio(covered, weights.sum(axis=1)[:, None])

    def _with_neighbours(self, side: Side) -> sparse.csr_array:
        own, others = self.weights(side), self.weights(self.reference)
        cosines = (own @ others.T).toarray()
        cosines[cosines >= _SAME] = 0  # itself, or a copy
        pulls = nearest(cosines, NEIGHBOURS) ** NEIGHBOUR_POWER
        totals = pulls.sum(axis=1)
        shares = (
            sparse.diags_array(ratio(np.full_like(totals, trust(len(self.reference))), totals))
            @ pulls
        )
        return unit_sparse_rows(own + shares @ others)
