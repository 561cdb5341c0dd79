"""The default measure between two documents."""

from collections.abc import Callable, Iterator
from functools import cached_property

import numpy as np
from scipy import sparse

from senserank.semantics.arrays import Floats, Ints, nearest, rows_of, unit_rows, unit_sparse_rows
from senserank.semantics.similarity.best_matches import best_matches
from senserank.semantics.similarity.measure import Measure, Side, WeightedSignal, ratio
from senserank.semantics.similarity.word_knowledge import WordKnowledge, trust

WEIGHTS = {"alignment": 0.6, "words": 0.02, "meaning": 0.04, "gist": 0.2, "surroundings": 0.14}
ENCODER_WEIGHT = 0.6  # of the whole, where the texts have an encoder's vectors
OPENING_BONUS, OPENING_WORDS = 0.5, 15  # for the first word; 1/e of it so many words in
NUMBER_LOSS = 0.12
NEIGHBOURS, NEIGHBOUR_POWER = 5, 1.5

_COPY_COSINE = 0.9999


class DocumentBlend(Measure):
    """A weighted sum of signals, each from 0 to 1, which `WEIGHTS` names."""

    @cached_property
    def _words(self) -> WordKnowledge:
        return WordKnowledge(self.features, self.model)

    @cached_property
    def _weights(self) -> dict[Side, sparse.csr_array]:
        return {side: self._weigh(side) for side in {self.left, self.right, self.reference}}

    def weights(self, side: Side) -> sparse.csr_array:
        """Return the side's word weights, with each text scaled to length 1."""
        return self._weights[side]

    def _weigh(self, side: Side) -> sparse.csr_array:
        """Weigh each word by its count, its importance and how early it first comes."""
        profiles = side.profiles
        starts = profiles.order_offsets[rows_of(profiles.order_offsets)]
        places = np.arange(len(profiles.order)) - starts
        first = np.full(len(profiles.table.features), np.inf)
        np.minimum.at(first, profiles.order, places.astype(float))
        first = first[~self.model.vocabulary.is_sense(profiles.table.features)]
        opening = 1 + OPENING_BONUS * np.exp(-first / OPENING_WORDS)
        tf = np.log1p(side.table.counts + side.table.prominent_counts)
        return unit_sparse_rows(side.matrix(tf * opening * self._words.importance[side.columns]))

    def relevance(self, rows: Ints, columns: Ints) -> Floats:
        """Rate pairs of words by their meanings, WordNet relations and spellings."""
        return self._words.relevance(rows, columns)

    def amounts(self, relevance: Floats, matched: Ints, matched_weight: Floats) -> Floats:
        """Return each left word's weight times the relevance of its best match."""
        return self.left_weights * relevance

    def signals(self) -> Iterator[WeightedSignal]:
        """Yield the signals, each clipped to the range from 0 to 1."""
        left, right = self.each_side(lambda side: unit_rows(side.profiles.encoded.astype("f4")))
        if not (left.any() and right.any()):
            yield from self._own_signals()
            return
        own = np.zeros((len(left), len(right)), np.float32)
        for name, weight, values in self._own_signals():
            own += weight * values
            yield name, weight * (1 - ENCODER_WEIGHT), values
        # A text that has no vector yet neither gains nor loses.
        have_vectors = np.outer(left.any(axis=1), right.any(axis=1))
        yield "encoder", ENCODER_WEIGHT, np.where(have_vectors, (left @ right.T).clip(0, 1), own)

    def _own_signals(self) -> Iterator[WeightedSignal]:
        for signal in (self.alignment, self.words, self.meaning, self.gist, self.surroundings):
            if len(self.features):
                values = signal().clip(0, 1)
            else:
                values = np.zeros((len(self.left), len(self.right)), np.float32)
            yield signal.__name__, WEIGHTS[signal.__name__], values

    def alignment(self) -> Floats:
        """Score how much of each text the other matches: the geometric mean of both ways.

        Texts that give different numbers lose a little, since they are seldom about one thing.
        """
        left, right = self.each_side(
            lambda side: side.matrix(1.0 * self._words.is_number[side.columns])
        )
        fewer = np.minimum.outer(left.sum(axis=1), right.sum(axis=1))
        unshared = ratio(fewer - (left @ right.T).toarray(), fewer)
        return np.sqrt(np.multiply(*self.both_ways(self._coverage))) * (1 - NUMBER_LOSS * unshared)

    def words(self) -> Floats:
        """Score by the cosine of the texts' weighted words."""
        left, right = self.each_side(self.weights)
        return (left @ right.T).toarray()

    def meaning(self) -> Floats:
        """Score by the cosine of the texts' senses, or by `words` if WordNet can't read one."""
        return self._cosines(lambda side: self.weights(side) @ self._words.meanings)

    def gist(self) -> Floats:
        """Score by the cosine of the sums of the words' pretrained vectors, or else by `words`."""
        lengths, directions = self._words.lengths, self._words.directions
        return self._cosines(
            lambda side: side.matrix(side.table.counts * lengths[side.columns]) @ directions
        )

    def _cosines(self, vectors_of: Callable[[Side], Floats]) -> Floats:
        left, right = self.each_side(lambda side: unit_rows(vectors_of(side)))
        is_read = np.outer(left.any(axis=1), right.any(axis=1))
        return left @ right.T if is_read.all() else np.where(is_read, left @ right.T, self.words())

    def surroundings(self) -> Floats:
        """Score by the cosine of the words, once each text has borrowed from its neighbours."""
        left, right = self.each_side(self._with_neighbours)
        return (left @ right.T).toarray()

    def _coverage(self, own: Side, other: Side) -> Floats:
        """Return the mean best relevance, by weight, of each own text's words in each other."""
        covered = np.zeros((len(own), len(other)), np.float32)
        weights = self.weights(own).tocsc()
        for block in best_matches(weights, self.weights(other), self.relevance):
            block.add_to(covered, weights, block.relevance)
        return ratio(covered, weights.sum(axis=1)[:, None])

    def _with_neighbours(self, side: Side) -> sparse.csr_array:
        """Add to each text's weights those of the reference texts that are nearest to it."""
        own, others = self.weights(side), self.weights(self.reference)
        cosines = (own @ others.T).toarray()
        cosines[cosines >= _COPY_COSINE] = 0  # itself, or a copy
        pulls = nearest(cosines, NEIGHBOURS) ** NEIGHBOUR_POWER
        totals = pulls.sum(axis=1)
        borrowed = np.full_like(totals, trust(len(self.reference)))
        shares = sparse.diags_array(ratio(borrowed, totals)) @ pulls
        return unit_sparse_rows(own + shares @ others)
