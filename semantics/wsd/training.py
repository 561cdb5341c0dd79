"""Learning senses from untagged text (paper A, section 4)."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np
from numba import njit
from scipy import sparse

from senserank.semantics.analysis.analyzer import Analysis
from senserank.semantics.arrays import Floats, Ints, Keys, offsets_of_rows, rows_of, select_rows
from senserank.semantics.wordnet.database import WordNet
from senserank.semantics.wordnet.evidence import evidence_from_counts
from senserank.semantics.wsd.context import Contexts, find_contexts
from senserank.semantics.wsd.disambiguation import Choices, SenseModel, disambiguate
from senserank.semantics.wsd.mentions import Groups, stable_order

_MIN_SPREAD = 1e-9  # a smaller standard deviation is only rounding error


@dataclass(frozen=True)
class SenseTraining:
    """The settings with which senses are learnt from a corpus."""

    z_threshold: float = 1.0  # the z-score that a context word must exceed to be a feature
    min_joint_count: int = 3  # mutual information overrates pairs that occur once or twice
    smoothing: float = 10.0
    context_weight: float = 0.2  # context words are far from independent, so they are damped
    prior_weight: float = 0.1
    max_terms: int = 100  # per sense
    max_rounds: int = 5
    tolerance: float = 0.01  # stop once a smaller share of the mentions changes its sense


@dataclass(frozen=True)
class Features:
    """The context words that were selected as features for each mention."""

    counts: sparse.csr_array  # mention × term
    term_keys: Keys
    probabilities: Floats  # per term


def z_scores(joint: sparse.csr_array, frequencies: Floats) -> Floats:
    """Return each stored pair's mutual information, standardised by row (equations 3 to 6)."""
    rows = rows_of(joint.indptr)
    expected = frequencies[rows] * frequencies[joint.indices]
    information = np.log2(frequencies.sum() * joint.data / expected)
    sizes = np.diff(joint.indptr)[rows]
    deviations = information - np.bincount(rows, information)[rows] / sizes
    spreads = np.sqrt(np.bincount(rows, deviations**2)[rows] / sizes)
    return np.divide(deviations, spreads, out=np.zeros(len(rows)), where=spreads > _MIN_SPREAD)


def select_features(
    analysis: Analysis, word_terms: Ints, frequencies: Floats, settings: SenseTraining
) -> sparse.csr_array:
    """Count the context words that pass the Z-test for each mention's word (mention × term)."""
    mention_terms, term_count = word_terms[analysis.mention_start], len(frequencies)
    order = stable_order(mention_terms)
    by_term = Groups(offsets_of_rows(mention_terms[order], term_count), order)
    contexts = find_contexts(analysis, word_terms)
    joint = sparse.csr_array(
        _joint_counts(by_term, contexts, settings.min_joint_count), (term_count, term_count)
    )
    joint.data = z_scores(joint, frequencies) > settings.z_threshold
    joint.eliminate_zeros()
    mentions, terms = _selected_words(by_term, contexts, joint.indptr, joint.indices)
    shape = len(mention_terms), term_count
    return sparse.csr_array((np.ones(len(terms)), (mentions, terms)), shape)


@njit(cache=True, nogil=True)
def _joint_counts(by_term: Groups, contexts: Contexts, min_count: int) -> tuple[Floats, Ints, Ints]:
    """Count how often each term is in the context of each other term.

    Returns the values, columns and offsets of a sparse matrix, mentioned term × context term.
    """
    term_count = len(by_term.offsets) - 1
    row_counts, row_terms = np.zeros(term_count, np.int64), np.empty(term_count, np.int64)
    counts, columns, offsets = [], [], np.zeros(term_count + 1, np.int64)
    for row in range(term_count):
        distinct = 0
        for mention in by_term.mentions[by_term.offsets[row] : by_term.offsets[row + 1]]:
            for term in contexts.word_terms[contexts.starts[mention] : contexts.ends[mention]]:
                if row_counts[term] == 0:
                    row_terms[distinct] = term
                    distinct += 1
                row_counts[term] += 1
        for term in row_terms[:distinct]:
            if row_counts[term] >= min_count and term != row:
                counts.append(float(row_counts[term]))
                columns.append(term)
            row_counts[term] = 0
        offsets[row + 1] = len(columns)
    return np.array(counts), np.array(columns), offsets


@njit(cache=True, nogil=True)
def _selected_words(
    by_term: Groups, contexts: Contexts, selected_offsets: Ints, selected_terms: Ints
) -> tuple[Ints, Ints]:
    """List the mention and term of each context word that is selected for the mention's term."""
    term_count = len(by_term.offsets) - 1
    is_selected = np.zeros(term_count, np.bool_)
    mentions, terms = [], []
    for row in range(term_count):
        selected = selected_terms[selected_offsets[row] : selected_offsets[row + 1]]
        for term in selected:
            is_selected[term] = True
        for mention in by_term.mentions[by_term.offsets[row] : by_term.offsets[row + 1]]:
            for term in contexts.word_terms[contexts.starts[mention] : contexts.ends[mention]]:
                if is_selected[term]:
                    mentions.append(mention)
                    terms.append(term)
        for term in selected:
            is_selected[term] = False
    return np.array(mentions), np.array(terms)


def initial_shares(analysis: Analysis, wordnet: WordNet) -> sparse.csr_array:
    """Share each mention equally among its senses, as section 4.3 does (mention × sense)."""
    candidates, offsets = select_rows(wordnet.lexicon.candidate_offsets, analysis.mention_form)
    sizes = np.diff(offsets)
    return sparse.csr_array(
        ((1 / sizes).repeat(sizes), wordnet.lexicon.candidate_senses[candidates], offsets),
        (len(sizes), len(wordnet.senses)),
    )


def one_sense_each(senses: Ints, sense_count: int) -> sparse.csr_array:
    """Give each mention wholly to one sense (mention × sense)."""
    rows = np.arange(len(senses) + 1)
    return sparse.csr_array((np.ones(len(senses)), senses, rows), (len(senses), sense_count))


def context_features(analysis: Analysis, settings: SenseTraining) -> Features:
    """Number the terms of the texts, and select each mention's features among them."""
    term_keys, word_terms, frequencies = np.unique(
        analysis.term_keys[analysis.word_spelling], return_inverse=True, return_counts=True
    )
    counts = select_features(analysis, word_terms, frequencies.astype(float), settings)
    return Features(counts, term_keys, frequencies / frequencies.sum())


def train_senses(analysis: Analysis, wordnet: WordNet, settings: SenseTraining) -> SenseModel:
    """Learn from untagged texts which senses they favour, and which words go with each."""
    features, shares = context_features(analysis, settings), initial_shares(analysis, wordnet)
    return run_em(features, shares, partial(disambiguate, analysis, wordnet), settings)


def run_em(
    features: Features,
    shares: sparse.csr_array,
    choose: Callable[[SenseModel], Choices],
    settings: SenseTraining,
) -> SenseModel:
    """Fit a model by hard EM (section 4.4), starting from each mention's `shares` of its senses.

    Each round fits a model to the shares, and lets `choose` pick new senses with that model.
    """
    chosen = np.full(shares.shape[0], -1)
    for _ in range(settings.max_rounds):
        # Counts are kept by sense, so all the words that share a sense pool theirs.
        evidence = evidence_from_counts(
            (shares.T @ features.counts).tocsr(),
            features.term_keys,
            features.probabilities,
            smoothing=settings.smoothing,
            weight=settings.context_weight,
            max_terms=settings.max_terms,
        )
        priors = (settings.prior_weight * np.log1p(shares.sum(axis=0))).astype(np.float32)
        model = SenseModel(evidence, priors)
        previous, chosen = chosen, choose(model).chosen_senses
        if np.count_nonzero(chosen != previous) <= settings.tolerance * len(chosen):
            break
        shares = one_sense_each(chosen, shares.shape[1])
    return model
