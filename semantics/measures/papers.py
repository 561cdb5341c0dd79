"""TextSim as papers A and B print it. They differ in the term, the relevance and wf."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from senserank.semantics.arrays import Floats, Ints, find, rows_of, select_rows, unit_rows
from senserank.semantics.measures.comparison import SIGMA, Comparison, pwf, query_share
from senserank.semantics.measures.concepts import concept_similarity
from senserank.semantics.model import Model
from senserank.semantics.profiles import Counts, Profiles, key_counts, top_features
from senserank.semantics.queries import Query

_BLOCK_CELLS = 2_000_000  # bounds the relevance matrix for long queries and wide windows


@dataclass(frozen=True)
class TextSim:
    terms: Callable[[Profiles, Model], Counts]
    relevance: Callable[[Ints, Ints, Model], Floats]
    wf: Callable[[Floats, Floats], Floats]  # of the mean share and VectSim

    def __call__(self, query: Query, documents: Profiles, model: Model) -> Comparison:
        left = self.terms(query.profile, model)
        right = self.terms(documents, model)
        block_of_row = right.offsets[:-1] * len(left.features) // _BLOCK_CELLS
        blocks = np.split(np.arange(len(right)), np.flatnonzero(np.diff(block_of_row)) + 1)
        results = [
            self._compare(left, right.at(*select_rows(right.offsets, rows)), model)
            for rows in blocks
        ]
        return Comparison(left.features, *map(np.concatenate, zip(*results, strict=True)))

    def _compare(
        self, left: Counts, right: Counts, model: Model
    ) -> tuple[Ints, Floats, Floats, Floats]:
        rows = rows_of(right.offsets)
        distinct, inverse = np.unique(right.features, return_inverse=True)
        relevance = self.relevance(left.features, distinct, model)[:, inverse]
        twins = find(left.features, right.features)
        shared = np.flatnonzero(twins >= 0)
        relevance[twins[shared], shared] = 1

        right_best = relevance.max(axis=0, initial=0)
        left_best = np.zeros((len(right), len(left.features)))
        filled = np.flatnonzero(np.diff(right.offsets))
        left_best[filled] = np.maximum.reduceat(relevance, right.offsets[filled], axis=1).T
        met = np.full(left_best.shape, -1)
        columns, positions = np.nonzero((relevance == left_best.T[:, rows]) & (relevance > 0))
        met[rows[positions], columns] = right.features[positions]
        met[rows[shared], twins[shared]] = right.features[shared]

        # Dividing tf by the text's length, as the papers do, cancels in the cosine and the share.
        left_tf_idf, right_tf_idf = (t.counts * model.idf(t.features) for t in (left, right))
        left_weights = left_tf_idf * pwf(left.prominent_counts) * left_best
        right_weights = right_tf_idf * pwf(right.prominent_counts) * right_best
        products = np.zeros(left_best.shape)
        products[rows[shared], twins[shared]] = right_weights[shared]
        products *= unit_rows(left_weights)
        products /= np.maximum(np.sqrt(right.total(right_weights**2)), 1e-12)[:, None]

        right_met = right.total(right_tf_idf * (right_best >= SIGMA))
        right_share = right_met / np.maximum(right.total(right_tf_idf), 1e-12)
        mean_share = (query_share(left_tf_idf, left_best) + right_share) / 2
        wf = self.wf(mean_share, products.sum(axis=1))
        return met, left_best, wf[:, None] * products, wf


def key_senses(profiles: Profiles, model: Model) -> Counts:
    """Paper A, section 5.1. A word that WordNet lacks is a sense of its own."""
    table = profiles.table
    limits = key_counts(profiles.concept_totals)
    return table.where(top_features(table, model, table.is_concept, limits))


def all_words(profiles: Profiles, model: Model) -> Counts:
    return profiles.table.where(~model.vocabulary.is_sense(profiles.table.features))


def path_relevance(left: Ints, right: Ints, model: Model) -> Floats:
    vocabulary = model.vocabulary
    rows, columns = vocabulary.is_sense(left), vocabulary.is_sense(right)
    relevance = np.zeros((len(left), len(right)))
    relevance[np.ix_(rows, columns)] = concept_similarity(
        left[rows] - vocabulary.first_sense,
        right[columns] - vocabulary.first_sense,
        model.wordnet.senses,
    )
    return relevance


def svd_relevance(left: Ints, right: Ints, model: Model) -> Floats:
    """Paper B's equation 6, read as the cosine of rows of U·E at the turning-point rank."""
    vectors = model.space.word_vectors[:, : model.space.turning_point]
    rows, columns = left < len(vectors), right < len(vectors)
    cosines = unit_rows(vectors[left[rows]]) @ unit_rows(vectors[right[columns]]).T
    relevance = np.zeros((len(left), len(right)))
    relevance[np.ix_(rows, columns)] = cosines.clip(0, 1)
    return relevance


def wf_a(mean_share: Floats, vect_sim: Floats) -> Floats:
    """Paper A's equation 19."""
    return 1 + mean_share * (np.sqrt(vect_sim) - vect_sim)


def wf_b(mean_share: Floats, _vect_sim: Floats) -> Floats:
    """Paper B's equation 7."""
    return 1 + mean_share


PAPER_A = TextSim(key_senses, path_relevance, wf_a)
PAPER_B = TextSim(all_words, svd_relevance, wf_b)
