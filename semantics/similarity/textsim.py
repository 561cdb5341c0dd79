"""TextSim of papers A and B, as printed and aligned. They differ in term, relevance and wf."""

from abc import abstractmethod
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy import sparse

from senserank.semantics.arrays import Floats, Ints, unit_rows
from senserank.semantics.counts import Counts
from senserank.semantics.profiles import Profiles, key_counts, top_features
from senserank.semantics.similarity.best_matches import best_matches
from senserank.semantics.similarity.comparison import pwf
from senserank.semantics.similarity.concepts import concept_similarity
from senserank.semantics.similarity.measure import Measure, Side, WeightedSignal, ratio

_DECIMALS = 4  # of paper B's relevance, so that equal cosines tie


class _Sums(NamedTuple):
    """Sums over the terms of one side's texts, each as a matrix of pairs of texts."""

    products: Floats  # this side's part of the cosine's numerator
    squares: Floats  # of the terms' weights
    share: Floats  # of the tf-idf that lies in terms whose relevance reaches σ
    stand_in_squares: Floats  # of the weights that the other text gets for the terms it lacks


class TextSim(Measure):
    """Each term weighs tf-idf × pwf × its best relevance to the other text.

    As printed, only identical terms reach the cosine's numerator. Aligned, a term that a text
    lacks takes the tf-idf × pwf of its best match there, times their relevance. The term itself
    then keeps its whole weight: relevance on both sides would cancel in the cosine.
    """

    aligned = False

    @abstractmethod
    def wf_of(self, mean_share: Floats, vect_sim: Floats) -> Floats:
        """Return the weighting factor, from the two texts' mean share and their cosine."""

    def weights(self, side: Side) -> sparse.csr_array:
        """Weigh each term by tf-idf × pwf."""
        return side.matrix(self._tf_idf(side) * pwf(side.table.prominent_counts))

    def signals(self) -> Iterator[WeightedSignal]:
        """Yield the one signal: wf × VectSim."""
        vect_sim, wf = self._factors
        yield "textsim", 1, wf * vect_sim

    def wf(self) -> Floats:
        """Return the weighting factor of each pair of texts."""
        return self._factors[1]

    def amounts(self, relevance: Floats, matched: Ints, matched_weight: Floats) -> Floats:
        """Return what each left term adds to the cosine's numerator."""
        amounts = self.left_weights * relevance * matched_weight
        return amounts if self.aligned else np.where(matched == self.left.columns, amounts, 0)

    def _tf_idf(self, side: Side) -> Floats:
        # Dividing tf by the text's length, as the papers do, cancels in the cosine and the share.
        return side.table.counts * self.model.idf(side.table.features)

    @cached_property
    def _factors(self) -> tuple[Floats, Floats]:
        """TextSim's two factors, as left × right: the cosine (VectSim) and wf."""
        left, right = (_Sums(*sums) for sums in self.both_ways(self._sums))
        left_squares = left.squares + right.stand_in_squares
        right_squares = right.squares + left.stand_in_squares
        lengths = np.sqrt(left_squares * right_squares)
        vect_sim = np.minimum(ratio(left.products + right.products, lengths), 1)
        return vect_sim, self.wf_of((left.share + right.share) / 2, vect_sim)

    def _sums(self, own: Side, other: Side) -> Floats:
        """Return the matrices of `_Sums`, each own × other, stacked in one array."""
        stacked = np.zeros((len(_Sums._fields), len(own), len(other)), np.float32)
        sums = _Sums(*stacked)
        weights, tf_idf = self.weights(own).tocsc(), self._tf_idf(own)
        shares = own.matrix(tf_idf / own.table.total(tf_idf).repeat(np.diff(own.table.offsets)))
        squares, shares, present = weights**2, shares.tocsc(), weights.sign()
        sigma = np.float32(self.setting.parameters.sigma)
        for block in best_matches(weights, self.weights(other), self.relevance):
            is_shared = block.matched == block.columns[:, None]
            # A shared term is matched from both sides, so each adds half.
            halves = np.where(is_shared, block.weight / 2, 0)
            if self.aligned:
                stand_ins = np.where(is_shared, 0, block.weight * block.relevance)
                block.add_to(sums.products, weights, halves + stand_ins)
                block.add_to(sums.squares, squares, np.ones_like(block.relevance))
                block.add_to(sums.stand_in_squares, present, stand_ins**2)
            else:
                block.add_to(sums.products, weights, halves)
                block.add_to(sums.squares, squares, block.relevance**2)
            block.add_to(sums.share, shares, block.relevance >= sigma)
        return stacked


class PaperA(TextSim):
    """Paper A's TextSim, which compares key senses by their paths in WordNet."""

    def terms(self, profiles: Profiles) -> Counts:
        """Return the key senses of section 5.1. A word that WordNet lacks is its own sense."""
        table = profiles.table
        limits = key_counts(profiles.concept_totals, self.setting.parameters.key_share)
        return table.where(top_features(table, self.model, table.is_concept, limits))

    def relevance(self, rows: Ints, columns: Ints) -> Floats:
        """Return the senses' concept similarity. A word that WordNet lacks has none."""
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
        """Apply paper A's equation 19."""
        return 1 + mean_share * (np.sqrt(vect_sim) - vect_sim)


class PaperB(TextSim):
    """Paper B's TextSim, which compares words by their cosine in the corpus's SVD space."""

    @cached_property
    def _vectors(self) -> Floats:
        """The unit vector of each column. A term outside the space has zeros."""
        space = self.model.space
        vectors = space.word_vectors[:, : self.setting.parameters.rank or space.turning_point]
        placed = unit_rows(vectors[self.features[self.features < len(vectors)]])
        return np.pad(placed, ((0, len(self.features) - len(placed)), (0, 0)))

    def relevance(self, rows: Ints, columns: Ints) -> Floats:
        """Apply paper B's equation 6, read as the cosine of rows of U·E."""
        return (self._vectors[rows] @ self._vectors[columns].T).clip(0, 1).round(_DECIMALS)

    def wf_of(self, mean_share: Floats, vect_sim: Floats) -> Floats:
        """Apply paper B's equation 7."""
        return 1 + mean_share


class AlignedPaperA(PaperA):
    """Paper A's TextSim, in which a similar sense stands in for a missing one."""

    aligned = True


class AlignedPaperB(PaperB):
    """Paper B's TextSim, in which a related word stands in for a missing one."""

    aligned = True
