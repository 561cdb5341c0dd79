"""TextSim of papers A and B, as printed and aligned. They differ in term, relevance and wf."""

from abc import abstractmethod
from collections.abc import Iterator
from functools import cached_property

import numpy as np
from scipy import sparse

from senserank.semantics.arrays import Floats, Ints, unit_rows
from senserank.semantics.profiles import Counts, Profiles, key_counts, top_features
from senserank.semantics.similarity.best_matches import best_matches
from senserank.semantics.similarity.comparison import pwf
from senserank.semantics.similarity.concepts import concept_similarity
from senserank.semantics.similarity.measure import Measure, Side, WeightedSignal, ratio


class TextSim(Measure):
    """Each term weighs tf-idf × pwf × its best relevance to the other text.

    As printed, only identical terms reach the cosine's numerator. Aligned, a term that a text
    lacks takes the tf-idf × pwf of its best match there, times their relevance. The term itself
    then keeps its whole weight: relevance on both sides would cancel in the cosine.
    """

    aligned = False

    @abstractmethod
    def wf_of(self, mean_share: Floats, vect_sim: Floats) -> Floats: ...

    def weights(self, side: Side) -> sparse.csr_array:
        return side.matrix(self._tf_idf(side) * pwf(side.table.prominent_counts))

    def signals(self) -> Iterator[WeightedSignal]:
        vect_sim, wf = self._factors
        yield "textsim", 1, wf * vect_sim

    def wf(self) -> Floats:
        return self._factors[1]

    def amounts(self, relevance: Floats, matched: Ints, matched_weight: Floats) -> Floats:
        counts = self.aligned | (matched == self.left.columns)
        return counts * self.left_weights * relevance * matched_weight

    def _tf_idf(self, side: Side) -> Floats:
        # Dividing tf by the text's length, as the papers do, cancels in the cosine and the share.
        return side.table.counts * self.model.idf(side.table.features)

    @cached_property
    def _factors(self) -> tuple[Floats, Floats]:
        """VectSim and wf."""
        left, right = self.both_ways(self._sums)
        products, left_squares, right_squares = left[0] + right[0], left[1], right[1]
        if self.aligned:
            left_squares, right_squares = left_squares + right[3], right_squares + left[3]
        vect_sim = np.minimum(ratio(products, np.sqrt(left_squares * right_squares)), 1)
        return vect_sim, self.wf_of((left[2] + right[2]) / 2, vect_sim)

    def _sums(self, own: Side, other: Side) -> Floats:
        """Over each own text's terms: products, squares, share, and the stand-ins' squares."""
        sums = np.zeros((3 + self.aligned, len(own), len(other)), np.float32)
        weights, tf_idf = self.weights(own).tocsc(), self._tf_idf(own)
        shares = own.matrix(tf_idf / own.table.total(tf_idf).repeat(np.diff(own.table.offsets)))
        squares, shares, present = weights**2, shares.tocsc(), weights.sign()
        sigma = np.float32(self.setting.parameters.sigma)
        for block in best_matches(weights, self.weights(other), self.relevance):
            is_shared = block.matched == block.columns[:, None]
            stand_ins = self.aligned * ~is_shared * block.weight * block.relevance
            # A shared term is met from both sides, so each adds half.
            block.add_to(sums[0], weights, is_shared * block.weight / 2 + stand_ins)
            block.add_to(sums[1], squares, np.maximum(block.relevance**2, self.aligned))
            block.add_to(sums[2], shares, block.relevance >= sigma)
            if self.aligned:
                block.add_to(sums[3], present, stand_ins**2)
        return sums


class PaperA(TextSim):
    def terms(self, profiles: Profiles) -> Counts:
        """The key senses of section 5.1. A word that WordNet lacks is a sense of its own."""
        table = profiles.table
        limits = key_counts(profiles.concept_totals, self.setting.parameters.key_share)
        return table.where(top_features(table, self.model, table.is_concept, limits))

    def relevance(self, rows: Ints, columns: Ints) -> Floats:
        vocabulary, left, right = self.model.vocabulary, self.features[rows], self.features[columns]
        down, across = vocabulary.is_sense(left), vocabulary.is_sense(right)
        relevance = np.zeros((len(left), len(right)), np.float32)
        relevance[np.ix_(down, across)] = concept_similarity(
            left[down] - vocabulary.first_sense,
            right[across] - vocabulary.first_sense,
            self.model.wordnet.senses,
        )
        return relevance

    def wf_of(self, mean_share: Floats, vect_sim: Floats) -> Floats:
        """Equation 19."""
        return 1 + mean_share * (np.sqrt(vect_sim) - vect_sim)


class PaperB(TextSim):
    @cached_property
    def _vectors(self) -> Floats:
        space = self.model.space
        vectors = space.word_vectors[:, : self.setting.parameters.rank or space.turning_point]
        placed = unit_rows(vectors[self.features[self.features < len(vectors)]])
        return np.pad(placed, ((0, len(self.features) - len(placed)), (0, 0)))

    def relevance(self, rows: Ints, columns: Ints) -> Floats:
        """Equation 6, read as the cosine of rows of U·E. Rounded, so that equal ones tie."""
        return (self._vectors[rows] @ self._vectors[columns].T).clip(0, 1).round(4)

    def wf_of(self, mean_share: Floats, vect_sim: Floats) -> Floats:
        """Equation 7."""
        return 1 + mean_share


class AlignedPaperA(PaperA):
    aligned = True


class AlignedPaperB(PaperB):
    aligned = True
