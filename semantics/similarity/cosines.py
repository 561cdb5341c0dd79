"""Measures that add up a vector for each term and take the cosine: paper C and the baselines."""

from collections.abc import Iterator
from functools import cached_property
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.utils.extmath import row_norms, safe_sparse_dot

from senserank.semantics.arrays import Floats, Ints, find, unit_sparse_rows
from senserank.semantics.counts import Counts
from senserank.semantics.profiles import Profiles
from senserank.semantics.similarity.concepts import ancestors
from senserank.semantics.similarity.measure import Measure, Side, WeightedSignal, ratio
from senserank.semantics.training import bm25_idf

HYPERNYM_LEVELS = 5  # as Hotho, Staab and Stumme (2003) chose

Vectors = list[Any]  # dense or sparse matrices side by side


class TfIdf(Measure):
    """The cosine of tf-idf vectors. With paper C's feature selection, this is its VSM."""

    def terms(self, profiles: Profiles) -> Counts:
        """Return the texts' words, or only the selected ones if there are training documents."""
        words, selected = super().terms(profiles), self.setting.selected
        return words if selected is None else words.where(find(selected, words.features) >= 0)

    def weights(self, side: Side) -> sparse.csr_array:
        """Weigh each term by tf × idf."""
        return side.matrix(side.table.counts * self.model.idf(side.table.features))

    def vectors(self, weights: sparse.csr_array) -> Vectors:
        """Turn rows of term weights into the vectors whose cosine is taken."""
        return [weights]

    def signals(self) -> Iterator[WeightedSignal]:
        """Yield the one signal: the cosine of the texts' vectors."""
        yield "cosine", 1, _cosines(*self.each_side(lambda side: self.vectors(self.weights(side))))

    def relevance(self, rows: Ints, columns: Ints) -> Floats:
        """Return the cosines of the terms' own vectors."""
        return _cosines(self._term_vectors(rows), self._term_vectors(columns))

    def amounts(self, relevance: Floats, matched: Ints, matched_weight: Floats) -> Floats:
        """Return what each left term adds to the dot product with each right text."""
        texts = self.vectors(self.weights(self.right))
        return self.left_weights * _products(texts, self._term_vectors(self.left.columns))

    def _term_vectors(self, columns: Ints) -> Vectors:
        """Return the vector that a text of each single term would have."""
        return self.vectors(sparse.eye_array(len(self.features), format="csr", dtype="f4")[columns])


class Gvsm(TfIdf):
    """Wong's generalised vector space: terms are alike as far as they occur in the same texts."""

    @cached_property
    def _occurrences(self) -> tuple[sparse.csr_array, sparse.dia_array]:
        """Each term's unit vector over the reference texts, and a 1 for each term in none."""
        by_term = self.weights(self.reference).T.tocsr()
        is_absent = np.diff(by_term.indptr) == 0
        return unit_sparse_rows(by_term), sparse.diags_array(is_absent.astype(np.float32))

    def vectors(self, weights: sparse.csr_array) -> Vectors:
        """Add up the terms' vectors of occurrences in the reference texts."""
        in_texts, in_none = self._occurrences
        return [(weights @ in_texts).toarray(), weights @ in_none]


class WordSim(TfIdf):
    """Hotho's background knowledge: words, plus their senses and those senses' hypernyms."""

    def terms(self, profiles: Profiles) -> Counts:
        """Return the texts' words and senses."""
        return profiles.table

    def weights(self, side: Side) -> sparse.csr_array:
        """Weigh each feature by its count. The idf is applied with the hypernyms."""
        return side.matrix(side.table.counts.astype(np.float32))

    @cached_property
    def _extension(self) -> sparse.csr_array:
        """The words, senses and hypernyms that each column stands for, each at its idf."""
        vocabulary = self.model.vocabulary
        is_sense = vocabulary.is_sense(self.features)
        senses, words = np.flatnonzero(is_sense), np.flatnonzero(~is_sense)
        owners, above, distances = ancestors(
            self.features[senses] - vocabulary.first_sense, self.model.wordnet.senses
        )
        near = distances <= HYPERNYM_LEVELS
        rows = np.concatenate([words, senses[owners[near]]])
        targets = np.concatenate([self.features[words], above[near] + vocabulary.first_sense])
        targets, columns = np.unique(targets, return_inverse=True)
        shape = len(self.features), len(targets)
        reach = sparse.csr_array((np.ones(len(rows), np.float32), (rows, columns)), shape)
        # The model counts only the senses that texts have, not those above them.
        frequencies = np.bincount(
            (self.weights(self.reference) @ reach).indices, minlength=shape[1]
        )
        sense_idfs = bm25_idf(frequencies, len(self.reference))
        idfs = np.where(vocabulary.is_sense(targets), sense_idfs, self.model.idf(targets))
        return reach @ sparse.diags_array(idfs)

    def vectors(self, weights: sparse.csr_array) -> Vectors:
        """Add each sense's hypernyms, and weigh everything by idf."""
        return [weights @ self._extension]


class PaperC(TfIdf):
    """Paper C's equations 13 and 14: a text is the sum of its words' sememe vectors, by tf-idf."""

    @cached_property
    def _sememes(self) -> tuple[sparse.csr_array, sparse.csr_array, Floats]:
        assert self.setting.sememes is not None
        return self.setting.sememes.word_vectors(self.features, self.model.vocabulary)

    def vectors(self, weights: sparse.csr_array) -> Vectors:
        """Add up the words' sememe vectors."""
        by_sememe, on_their_own, directions = self._sememes
        return [(weights @ by_sememe) @ directions, weights @ on_their_own]


def _products(left: Vectors, right: Vectors) -> Floats:
    """Return the dot product of each left vector with each right one."""
    pairs = zip(left, right, strict=True)
    return np.sum([safe_sparse_dot(a, b.T, dense_output=True) for a, b in pairs], axis=0)


def _cosines(left: Vectors, right: Vectors) -> Floats:
    """Return the cosine of each left vector with each right one, from 0 to 1."""
    lengths = (np.sqrt(sum(row_norms(part, squared=True) for part in v)) for v in (left, right))
    return ratio(_products(left, right), np.outer(*lengths)).clip(0, 1)
