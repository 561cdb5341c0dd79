"""Fitting a model to a sample of a corpus."""

from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor

import numpy as np
from scipy import sparse
from threadpoolctl import threadpool_limits

from senserank.semantics.analysis.analyzer import Analysis
from senserank.semantics.analysis.languages import Language
from senserank.semantics.analysis.marks import LEMMA
from senserank.semantics.arrays import (
    Floats,
    Ints,
    Strings,
    offsets_of,
    pack,
    unit_sparse_rows,
    unpack,
)
from senserank.semantics.counts import Counts, count_features
from senserank.semantics.encoder import Encoder
from senserank.semantics.lookalikes import Lookalikes
from senserank.semantics.lsa import fit_space
from senserank.semantics.machine import cores
from senserank.semantics.model import MAX_VARIANTS, Model, Vocabulary
from senserank.semantics.parameters import DEFAULTS, Parameters
from senserank.semantics.profiles import (
    MAX_ORDERED_WORDS,
    Sample,
    analyze_parts,
    log_tf_idf,
    parts_of,
    word_rows,
)
from senserank.semantics.word_vectors import WordVectors
from senserank.semantics.wordnet.database import WordNet
from senserank.semantics.wsd.disambiguation import SenseModel, disambiguate, untrained
from senserank.semantics.wsd.training import SenseTraining, train_senses

MAX_TERMS = 200_000
MAX_SPACE_TERMS = 20_000
MIN_SPACE_DOCUMENTS = 3  # a term in fewer documents would be related to all their other words
SENSE_TRAINING_CHARACTERS = 4_000_000
_BURSTINESS_PRIOR = 3  # in documents


def bm25_idf(document_frequencies: Ints, document_count: int) -> Floats:
    """Return BM25's inverse document frequency, as Lucene computes it.

    Unlike the papers' log(n / df), it is positive for a term in every document or in none.
    """
    odds = (document_count - document_frequencies + 0.5) / (document_frequencies + 0.5)
    return np.log1p(odds).astype(np.float32)


def burstiness(terms: Counts) -> Floats:
    """Return each term's mean count in the documents that have it, over that of all terms.

    A word that documents repeat is one that they are about (Church and Gale, 1995).
    """
    uses, documents = np.bincount(terms.features, terms.counts), np.bincount(terms.features)
    usual = uses.sum() / max(documents.sum(), 1)
    own = (uses + _BURSTINESS_PRIOR * usual) / (documents + _BURSTINESS_PRIOR)
    return (own / usual).astype(np.float32)


def space_weights(table: Counts, idfs: Floats, term_count: int) -> sparse.csr_array:
    """Return the text × term matrix of tf-idf weights, for the first `term_count` terms."""
    placed = table.where(table.features < term_count)
    weights = log_tf_idf(placed, idfs)
    return sparse.csr_array((weights, placed.features, placed.offsets), (len(table), term_count))


def fit(sample: Sample, wordnet: WordNet, parameters: Parameters = DEFAULTS) -> Model:
    """Learn a vocabulary, idfs, a sense model and an SVD space from the sample."""
    parts, size = parts_of(sample.texts), len(sample.texts)
    # The senses and the space need nothing of each other. Idle BLAS threads would spin.
    with threadpool_limits(max(cores() // 2, 1), "blas"), ThreadPoolExecutor(1) as thread:
        sense_model = thread.submit(_learn_senses, parts, wordnet, sample.language)
        analysis = analyze_parts(parts, wordnet.lexicon, sample.language)
        sense_frequencies = thread.submit(
            lambda: _sense_frequencies(analysis, wordnet, sense_model.result())
        )
        vocabulary = _vocabulary(analysis, len(wordnet.senses))
        no_senses = np.zeros(0, np.int64)
        table = count_features(analysis, vocabulary.word_terms(analysis), no_senses, size)
        terms = table.where(table.features < vocabulary.first_sense)
        frequencies = np.bincount(terms.features, minlength=vocabulary.first_sense)
        common = int((frequencies[:MAX_SPACE_TERMS] >= MIN_SPACE_DOCUMENTS).sum())
        weights = space_weights(terms, bm25_idf(np.append(frequencies, 0), size), common)
        space = fit_space(unit_sparse_rows(weights).T.tocsr(), parameters)
    # The last frequency, 0, is that of every unseen term.
    all_frequencies = np.concatenate([frequencies, sense_frequencies.result(), [0]])
    return Model(
        wordnet=wordnet,
        sense_model=sense_model.result(),
        vocabulary=vocabulary,
        space=space,
        idfs=bm25_idf(all_frequencies, size),
        burstiness=burstiness(terms),
        mean_length=max(len(analysis.word_text) * sample.length_scale / max(size, 1), 1.0),
        sample_size=size,
        sample_was_full=sample.is_full,
        lookalikes=_lookalikes(vocabulary, sample.language),
        language_name=sample.language.name,
        language_was_chosen=sample.language_was_chosen,
        word_vectors=_word_vectors(vocabulary, sample.language),
        encoder=Encoder.none(),
        ordered_words=MAX_ORDERED_WORDS,
    )


def _learn_senses(parts: list[str], wordnet: WordNet, language: Language) -> SenseModel:
    """Train the sense model on the first `SENSE_TRAINING_CHARACTERS` of the sample."""
    if not language.is_english:
        return untrained(wordnet)
    fitting = offsets_of([len(part) for part in parts])[:-1] < SENSE_TRAINING_CHARACTERS
    analysis = analyze_parts(parts[: fitting.sum()], wordnet.lexicon, language)
    return train_senses(analysis, wordnet, SenseTraining())


def _lookalikes(vocabulary: Vocabulary, language: Language) -> Lookalikes:
    return Lookalikes.of(language.stems(vocabulary.spellings.tolist()))


def _word_vectors(vocabulary: Vocabulary, language: Language) -> WordVectors:
    if not language.is_english:
        return WordVectors.none()
    return WordVectors.for_terms(vocabulary.spellings.tolist())


def _sense_frequencies(analysis: Analysis, wordnet: WordNet, model: SenseModel) -> Ints:
    """Count the documents that have each sense."""
    senses = disambiguate(analysis, wordnet, model).chosen_senses
    pairs = np.sort(pack(word_rows(analysis)[analysis.mention_start], senses))
    _, once_per_document = unpack(pairs[np.diff(pairs, prepend=-1) != 0])
    return np.bincount(once_per_document, minlength=len(wordnet.senses))


def _vocabulary(analysis: Analysis, sense_count: int) -> Vocabulary:
    """Number the `MAX_TERMS` terms that are in the most documents, the commonest first."""
    uses = np.bincount(analysis.word_spelling, minlength=len(analysis.term_keys))
    by_use = np.argsort(-uses, kind="stable")[: np.count_nonzero(uses)]
    # Several spellings may share a stem. The first in `by_use` is the commonest.
    keys, commonest = np.unique(analysis.term_keys[by_use], return_index=True)
    word_keys = keys.searchsorted(analysis.term_keys)[analysis.word_spelling]
    documents = word_rows(analysis)
    occurs = sparse.csr_array(
        (np.ones(len(documents)), (word_keys, documents)), (len(keys), documents.max(initial=0) + 1)
    )
    by_frequency = np.argsort(-np.diff(occurs.indptr), kind="stable")[:MAX_TERMS]
    key_terms = np.argsort(by_frequency)
    spellings = by_use[commonest[by_frequency]]
    lemmas = np.zeros(len(uses), np.int32)
    lemmas[analysis.word_spelling] = analysis.word_marks & LEMMA
    variants = _variants(analysis, by_use)
    return Vocabulary(
        keys=keys[by_frequency[key_terms]],
        key_terms=key_terms.astype(np.int32),
        spellings=Strings.of(analysis.tokens.spellings[item] for item in spellings),
        sense_count=sense_count,
        variants=Strings.of(variants[key] for key in keys[by_frequency].tolist()),
        usual_lemmas=lemmas[spellings],
    )


def _variants(analysis: Analysis, by_use: Ints) -> dict[int, str]:
    """Map each term's key to its spellings other than the commonest, in lower case."""
    spellings: defaultdict[int, dict[str, None]] = defaultdict(dict)
    for key, item in zip(analysis.term_keys[by_use].tolist(), by_use.tolist(), strict=True):
        spellings[key][analysis.tokens.spellings[item].lower()] = None
    return {key: " ".join(list(found)[1 : MAX_VARIANTS + 1]) for key, found in spellings.items()}
