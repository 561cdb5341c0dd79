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
from senserank.semantics.wsd.disambiguation import Choices, SenseModel, context_bounds, disambiguate

# The mentions in order of their term; where each term's begin; each one's context; words' terms.
_Contexts = tuple[Ints, Ints, Ints, Ints, Ints]


@dataclass(frozen=True)
class SenseTraining:
    z_threshold: float = 1.0
    min_joint_count: int = 3  # mutual information overrates pairs that met once or twice
    smoothing: float = 10.0
    context_weight: float = 0.2  # context words are far from independent, so they are damped
    prior_weight: float = 0.1
    most_terms: int = 100
    most_rounds: int = 5
    tolerance: float = 0.01  # stop once a smaller share of the mentions changes its sense


@dataclass(frozen=True)
class Features:
    counts: sparse.csr_array  # mention × term
    term_keys: Keys
    probabilities: Floats  # per term


def z_scores(joint: sparse.csr_array, frequencies: Floats) -> Floats:
    """Mutual information (equation 3) of each stored pair, standardised by row (4 to 6)."""
    rows = rows_of(joint.indptr)
    rng = frequencies[rows] * frequencies[joint.indices]
    information = np.log2(frequencies.sum() * joint.data / rng)
    sizes = np.diff(joint.indptr)[rows]
    deviations = information - np.bincount(rows, information)[rows] / sizes
    spreads = np.sqrt(np.bincount(rows, deviations**2)[rows] / sizes)
    return np.divide(deviations, spreads, out=np.zeros(len(rows)), where=spreads > 1e-9)


def select_features(
    analysis: Analysis, word_terms: Ints, frequencies: Floats, settings: SenseTraining
) -> sparse.csr_array:
    """Mention × term: the context words that pass the Z-test for that mention's word."""
    targets, term_count = word_terms[analysis.mention_start], len(frequencies)
    by_target = np.argsort(targets, kind="stable")
    groups = offsets_of_rows(targets[by_target], term_count)
    contexts = (by_target, groups, *context_bounds(analysis), word_terms)
    joint = sparse.csr_array(_joint_counts(contexts, settings.min_joint_count), (term_count,) * 2)
    joint.data = z_scores(joint, frequencies) > settings.z_threshold
    joint.eliminate_zeros()
    mentions, terms = _chosen_words(contexts, joint.indptr, joint.indices)
    return sparse.csr_array((np.ones(len(terms)), (mentions, terms)), (len(targets), term_count))


@njit(cache=True, nogil=True)
def _joint_counts(contexts: _Contexts, fewest: int) -> tuple[Floats, Ints, Ints]:
    """Mentioned term × context term, as a sparse matrix. A word is no context for itself."""
    by_target, groups, starts, ends, word_terms = contexts
    seen, matched = np.zeros(len(groups), np.int64), np.empty(len(groups), np.int64)
    counts, terms, offsets = [], [], np.zeros_like(groups)
    for target in range(len(groups) - 1):
        distinct = 0
        for mention in by_target[groups[target] : groups[target + 1]]:
            for word in range(starts[mention], ends[mention]):
                matched[distinct] = word_terms[word]
                distinct += seen[word_terms[word]] == 0
                seen[word_terms[word]] += 1
        for term in matched[:distinct]:
            if seen[term] >= fewest and term != target:
                counts.append(float(seen[term]))
                terms.append(term)
            seen[term] = 0
        offsets[target + 1] = len(terms)
    return np.array(counts), np.array(terms), offsets


@njit(cache=True, nogil=True)
def _chosen_words(contexts: _Contexts, offsets: Ints, chosen: Ints) -> tuple[Ints, Ints]:
    by_target, groups, starts, ends, word_terms = contexts
    is_chosen = np.zeros(len(groups), np.bool_)
    mentions, terms = [], []
    for target in range(len(groups) - 1):
        own = chosen[offsets[target] : offsets[target + 1]]
        for term in own:
            is_chosen[term] = True
        for mention in by_target[groups[target] : groups[target + 1]]:
            for word in range(starts[mention], ends[mention]):
                if is_chosen[word_terms[word]]:
                    mentions.append(mention)
                    terms.append(word_terms[word])
        for term in own:
            is_chosen[term] = False
    return np.array(mentions), np.array(terms)


def initial_shares(analysis: Analysis, wordnet: WordNet) -> sparse.csr_array:
    """Mention × sense: each of a word's `i` senses gets `1/i` (section 4.3)."""
    candidates, offsets = select_rows(wordnet.lexicon.candidate_offsets, analysis.mention_form)
    sizes = np.diff(offsets)
    return sparse.csr_array(
        ((1 / sizes).repeat(sizes), wordnet.lexicon.candidate_senses[candidates], offsets),
        (len(sizes), len(wordnet.senses)),
    )


def one_sense_each(senses: Ints, sense_count: int) -> sparse.csr_array:
    """Mention × sense."""
    rows = np.arange(len(senses) + 1)
    return sparse.csr_array((np.ones(len(senses)), senses, rows), (len(senses), sense_count))


def context_features(analysis: Analysis, settings: SenseTraining) -> Features:
    term_keys, word_terms, frequencies = np.unique(
        analysis.term_keys[analysis.word_spelling], return_inverse=True, return_counts=True
    )
    counts = select_features(analysis, word_terms, frequencies.astype(float), settings)
    return Features(counts, term_keys, frequencies / frequencies.sum())


def train_senses(analysis: Analysis, wordnet: WordNet, settings: SenseTraining) -> SenseModel:
    features, shares = context_features(analysis, settings), initial_shares(analysis, wordnet)
    return run_em(features, shares, partial(disambiguate, analysis, wordnet), settings)


def run_em(
    features: Features,
    shares: sparse.csr_array,
    choose: Callable[[SenseModel], Choices],
    settings: SenseTraining,
) -> SenseModel:
    """Hard EM (section 4.4), from each mention's first shares of its senses."""
    chosen = np.full(shares.shape[0], -1)
    for _ in range(settings.most_rounds):
        # Counts are kept by sense, so all the words that share a sense pool theirs.
        evidence = evidence_from_counts(
            (shares.T @ features.counts).tocsr(),
            features.term_keys,
            features.probabilities,
            smoothing=settings.smoothing,
            weight=settings.context_weight,
            most_terms=settings.most_terms,
        )
        priors = (settings.prior_weight * np.log1p(shares.sum(axis=0))).astype(np.float32)
        model = SenseModel(evidence, priors)
        previous, chosen = chosen, choose(model).chosen_senses
        if np.count_nonzero(chosen != previous) <= settings.tolerance * len(chosen):
            break
        shares = one_sense_each(chosen, shares.shape[1])
    return model
