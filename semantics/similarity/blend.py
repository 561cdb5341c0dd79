"""The default measure between two documents."""

from collections.abc import Callable, Iterator
from functools import cached_property

import numpy as np
from scipy import sparse

from senserank.semantics.arrays import (
    Floats,
    Ints,
    SparseRows,
    nearest,
    rows_of,
    unit_rows,
    unit_sparse_rows,
)
from senserank.semantics.profiles import Profiles
from senserank.semantics.similarity.best_matches import best_matches, mutual_matches
from senserank.semantics.similarity.measure import Measure, Setting, Side, WeightedSignal, ratio
from senserank.semantics.similarity.products import products
from senserank.semantics.similarity.word_knowledge import trust

WEIGHTS = {"alignment": 0.6, "words": 0.02, "meaning": 0.04, "gist": 0.2, "surroundings": 0.14}
ENCODER_WEIGHT = 0.6  # of the whole, where the texts have an encoder's vectors
OPENING_BONUS, OPENING_WORDS = 0.5, 15  # for the first word; 1/e of it so many words in
NUMBER_LOSS = 0.12
NEIGHBOURS, NEIGHBOUR_POWER = 5, 1.5

_COPY_COSINE = 0.9999


class DocumentBlend(Measure):
    """A weighted sum of signals, each from 0 to 1, which `WEIGHTS` names."""

    def __init__(self, left: Profiles, right: Profiles, setting: Setting) -> None:
        super().__init__(left, right, setting)
        self._words, self._rows = setting.words.of(self.features)  # a row for each column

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
        importance = self._words.importance[self._rows[side.columns]]
        return unit_sparse_rows(side.matrix(tf * opening * importance))

    def relevance(self, rows: Ints, columns: Ints) -> Floats:
        """Rate pairs of words by their meanings, WordNet relations and spellings."""
        return self._words.relevance(self._rows[rows], self._rows[columns])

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
        left, right = self.each_side(self._numbers)
        fewer = np.minimum.outer(np.diff(left.indptr), np.diff(right.indptr)).astype(np.float32)
        unshared = ratio(fewer - products(left, right), fewer)
        return np.sqrt(np.multiply(*self._coverages())) * (1 - NUMBER_LOSS * unshared)

    def words(self) -> Floats:
        """Score by the cosine of the texts' weighted words."""
        return products(*self.each_side(self.weights))

    def meaning(self) -> Floats:
        """Score by the cosine of the texts' senses, or by `words` if WordNet can't read one."""

        def directions(side: Side) -> Floats:
            rows, weights = self._rows[side.columns], self.weights(side).data
            return self._words.meanings(SparseRows(side.table.offsets, rows, weights))

        return self._cosines(directions)

    def gist(self) -> Floats:
        """Score by the cosine of the sums of the words' pretrained vectors, or else by `words`."""
        vectors = self.model.word_vectors

        def directions(side: Side) -> Floats:
            rows = vectors.rows_of(side.table.features)
            weights = side.table.counts.astype(np.float32) * vectors.terms.lengths[rows]
            return vectors.terms.sums(SparseRows(side.table.offsets, rows, weights))

        return self._cosines(directions)

    def _cosines(self, directions_of: Callable[[Side], Floats]) -> Floats:
        left, right = self.each_side(directions_of)
        is_read = np.outer(left.any(axis=1), right.any(axis=1))
        return left @ right.T if is_read.all() else np.where(is_read, left @ right.T, self.words())

    def surroundings(self) -> Floats:
        """Score by the cosine of the words, once each text has borrowed from its neighbours."""
        return products(*self.each_side(self._with_neighbours))

    def _numbers(self, side: Side) -> sparse.csr_array:
        """Return a matrix with a cell of 1 for each number in each text, and no other cells."""
        cells = np.flatnonzero(self._words.is_number[self._rows[side.columns]])
        ones, offsets = np.ones(len(cells), np.float32), cells.searchsorted(side.table.offsets)
        return sparse.csr_array((ones, side.columns[cells], offsets), (len(side), side.width))

    def _coverages(self) -> tuple[Floats, Floats]:
        """Return the `_coverage` of the left texts and that of the right, each as left × right."""
        if len(self.left) != 1:
            return self.both_ways(self._coverage)
        left, right = self.each_side(self.weights)
        forth, back = mutual_matches(left, right, self.relevance)
        return ratio(forth, left.sum())[None], ratio(back, right.sum(axis=1))[None]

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
        cosines = products(own, others)
        cosines[cosines >= _COPY_COSINE] = 0  # itself, or a copy
        shares = nearest(cosines, NEIGHBOURS)
        pulls, rows = shares.data**NEIGHBOUR_POWER, rows_of(shares.indptr)
        shares.data[:] = trust(len(self.reference)) * pulls / np.bincount(rows, pulls)[rows]
        return unit_sparse_rows(own + shares @ others)
