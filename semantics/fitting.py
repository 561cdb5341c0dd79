"""A sample of a corpus + WordNet → a model."""

import numpy as np
from scipy import sparse

from senserank.semantics.analysis import Analysis, analyze
from senserank.semantics.arrays import Floats, Ints, Strings, offsets_of, unit_sparse_rows
from senserank.semantics.measures.parameters import DEFAULTS, Parameters
from senserank.semantics.model import Model, Vocabulary
from senserank.semantics.profiles import Counts, Sample, count_features, read, space_weights
from senserank.semantics.sense_training import SenseTraining, train_senses
from senserank.semantics.space import fit_space
from senserank.semantics.wordnet.compiled import WordNet

MOST_TERMS = 200_000
MOST_SPACE_TERMS = 20_000
MIN_SPACE_DOCUMENTS = 3  # a term in fewer documents would be related to all their other words
SENSE_TRAINING_CHARACTERS = 4_000_000
_BURSTINESS_PRIOR = 3  # in documents


def bm25_idf(document_frequencies: Ints, document_count: int) -> Floats:
    """Unlike the papers' log(n / df), it is positive for a term in every document or in none."""
    odds = (document_count - document_frequencies + 0.5) / (document_frequencies + 0.5)
    return np.log1p(odds).astype(np.float32)


def burstiness(terms: Counts) -> Floats:
    """A word that documents repeat is one that they are about (Church and Gale, 1995)."""
    uses, documents = np.bincount(terms.features, terms.counts), np.bincount(terms.features)
    usual = uses.sum() / max(documents.sum(), 1)
    own = (uses + _BURSTINESS_PRIOR * usual) / (documents + _BURSTINESS_PRIOR)
    return (own / usual).astype(np.float32)


def fit(sample: Sample, wordnet: WordNet, parameters: Parameters = DEFAULTS) -> Model:
    parts = [part for text in sample.texts for part in text]
    fitting = offsets_of([len(part) for part in parts])[:-1] < SENSE_TRAINING_CHARACTERS
    training = analyze(parts[: fitting.sum()], wordnet.lexicon)
    sense_model = train_senses(training, wordnet, SenseTraining())

    reading = read(sample.texts, wordnet, sense_model)
    vocabulary = _vocabulary(reading.analysis, len(wordnet.senses))
    table = count_features(reading, vocabulary)
    known = table.features[table.features < vocabulary.first_unseen]
    frequencies = np.bincount(known, minlength=vocabulary.first_unseen + 1)
    idfs = bm25_idf(frequencies, reading.size)

    common = frequencies[: min(vocabulary.first_sense, MOST_SPACE_TERMS)] >= MIN_SPACE_DOCUMENTS
    weights = space_weights(table, idfs, int(common.sum()))
    words = len(reading.analysis.word_text) * sample.length_scale
    return Model(
        wordnet=wordnet,
        sense_model=sense_model,
        vocabulary=vocabulary,
        space=fit_space(unit_sparse_rows(weights).T.tocsr(), parameters),
        idfs=idfs,
        burstiness=burstiness(table.where(table.features < vocabulary.first_sense)),
        mean_length=max(words / max(reading.size, 1), 1.0),
        sample_size=reading.size,
        sample_was_full=sample.is_full,
    )


def _vocabulary(analysis: Analysis, sense_count: int) -> Vocabulary:
    uses = np.bincount(analysis.word_spelling, minlength=len(analysis.term_keys))
    by_use = np.argsort(-uses, kind="stable")[: np.count_nonzero(uses)]
    keys, commonest = np.unique(analysis.term_keys[by_use], return_index=True)
    word_keys = keys.searchsorted(analysis.term_keys)[analysis.word_spelling]
    documents = analysis.word_text >> 1
    occurs = sparse.csr_array(
        (np.ones(len(documents)), (word_keys, documents)), (len(keys), documents.max(initial=0) + 1)
    )
    by_frequency = np.argsort(-np.diff(occurs.indptr), kind="stable")[:MOST_TERMS]
    key_terms = np.argsort(by_frequency)
    spellings = by_use[commonest[by_frequency]]
    return Vocabulary(
        keys=keys[by_frequency[key_terms]],
        key_terms=key_terms.astype(np.int32),
        spellings=Strings.of(analysis.tokens.spellings[item] for item in spellings),
        sense_count=sense_count,
    )
