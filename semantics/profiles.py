"""Turning texts into profiles: all that scoring needs to know about a document or a query."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
import regex
from numba import njit

from senserank.semantics.analysis.analyzer import Analysis, analyze
from senserank.semantics.analysis.folding import fold
from senserank.semantics.analysis.heads import head_of
from senserank.semantics.analysis.languages import ENGLISH, PLAIN_ENGLISH, Language
from senserank.semantics.analysis.lexicon import Lexicon
from senserank.semantics.analysis.marks import HEAD
from senserank.semantics.analysis.markup import PARAGRAPH, without_markup
from senserank.semantics.arrays import (
    Flags,
    Floats,
    Ints,
    SparseRows,
    keys_of,
    offsets_of,
    quantised,
    ranks_within,
    rows_at,
    rows_of,
    select_rows,
    spans,
    unit_rows,
    weighted_sums,
)
from senserank.semantics.counts import PARTS_PER_TEXT, Counts, count_features
from senserank.semantics.model import Model
from senserank.semantics.parameters import KEY_SHARE
from senserank.semantics.wordnet.database import WordNet
from senserank.semantics.wsd.disambiguation import Choices, SenseModel, disambiguate

MIN_KEPT_SENSES = 40
MAX_KEPT_SENSES = 5000
MAX_ORDERED_WORDS = 20_000  # a profile keeps the order of only so many words

_MIN_SINGULAR_VALUE = 1e-3
_ROUNDING_ERROR = 1e-9
_TITLE_KEY_BITS = 32
_HEAD_REACH = 20  # words
_LOG_TF = np.log1p(np.arange(64, dtype=np.float32))  # the look-up saves 12% of scoring a window
_TITLE_WORD = regex.compile(r"[\p{L}\p{M}\p{N}]+[+#]*")
_ASCII_TITLE_WORD = re.compile(r"[a-z0-9]+[+#]*")  # the same for ASCII; saves 1% of profiling


class Text(NamedTuple):
    """A document's text, in its two parts."""

    prominent: str  # the title and other fields whose words weigh more (by pwf)
    body: str

    @property
    def size(self) -> int:
        """The number of characters in both parts."""
        return len(self.prominent) + len(self.body)


@dataclass(frozen=True)
class Sample:
    """The texts that a model is fitted on."""

    texts: Sequence[Text]  # in random order
    is_full: bool = False  # the corpus offered more than a sample holds
    length_scale: float = 1.0  # the whole texts' size over that of the excerpts in `texts`
    language: Language = ENGLISH
    language_was_chosen: bool = False  # by the user


@dataclass(frozen=True)
class Reading:
    """A batch of texts, analysed and disambiguated. Text `i`'s parts are `2i` and `2i + 1`."""

    size: int
    analysis: Analysis
    choices: Choices


@dataclass(frozen=True)
class Profiles:
    """The profiles of a batch of texts, with one row for each text."""

    table: Counts  # every term, and the senses with the highest tf-idf
    lengths: Ints  # in words
    concept_totals: Ints  # each text's distinct concepts, before senses were dropped
    vectors: Ints  # in the SVD space; int8, scaled so that the largest magnitude is 127
    order_offsets: Ints
    order: Ints  # each text's first words, as positions in the table
    title_keys: Ints  # a hash of each title; 0 for no title
    marks: Ints  # of the words in `order`
    encoded: Ints  # by the model's encoder, if it has one; int8, and 0 where it has not run

    def __len__(self) -> int:
        return len(self.lengths)

    def rows(self, rows: Ints) -> "Profiles":
        """Return the profiles of these rows, in this order."""
        cells, offsets = select_rows(self.table.offsets, rows)
        words, order_offsets = select_rows(self.order_offsets, rows)
        shifts = (offsets[:-1] - self.table.offsets[rows]).repeat(np.diff(order_offsets))
        return Profiles(
            self.table.at(cells, offsets),
            self.lengths[rows],
            self.concept_totals[rows],
            self.vectors[rows],
            order_offsets,
            self.order[words] + shifts,
            self.title_keys[rows],
            self.marks[words],
            self.encoded[rows],
        )


def joined(parts: Sequence[Profiles]) -> Profiles:
    """Concatenate several batches of profiles into one."""
    tables = [part.table for part in parts]
    starts = offsets_of([len(table.features) for table in tables])[:-1]
    return Profiles(
        table=Counts(
            _joined_offsets([table.offsets for table in tables]),
            np.concatenate([table.features for table in tables]),
            np.concatenate([table.counts for table in tables]),
            np.concatenate([table.prominent_counts for table in tables]),
            np.concatenate([table.is_concept for table in tables]),
        ),
        lengths=np.concatenate([part.lengths for part in parts]),
        concept_totals=np.concatenate([part.concept_totals for part in parts]),
        vectors=np.concatenate([part.vectors for part in parts]),
        order_offsets=_joined_offsets([part.order_offsets for part in parts]),
        order=np.concatenate([part.order + at for part, at in zip(parts, starts, strict=True)]),
        title_keys=np.concatenate([part.title_keys for part in parts]),
        marks=np.concatenate([part.marks for part in parts]),
        encoded=np.concatenate([part.encoded for part in parts]),
    )


def _joined_offsets(parts: Sequence[Ints]) -> Ints:
    return offsets_of(np.concatenate([np.diff(offsets) for offsets in parts]))


def parts_of(texts: Sequence[Text]) -> list[str]:
    """List the prominent part and then the body of each text, for `analyze`."""
    return [part for text in texts for part in text]


def word_rows(analysis: Analysis) -> Ints:
    """Return the text that each word belongs to, in an analysis of `parts_of` some texts."""
    return analysis.word_text // PARTS_PER_TEXT


def token_rows(analysis: Analysis) -> Ints:
    """Do what `word_rows` does, for each token."""
    return analysis.tokens.text // PARTS_PER_TEXT


def analyze_parts(parts: Sequence[str], lexicon: Lexicon, language: Language) -> Analysis:
    """Analyse the `parts_of` some texts."""
    return analyze(parts, lexicon, language, PARTS_PER_TEXT)


def read(
    texts: Sequence[Text],
    wordnet: WordNet,
    sense_model: SenseModel,
    language: Language = PLAIN_ENGLISH,
) -> Reading:
    """Split the texts into words, and choose a sense for each word that WordNet knows."""
    analysis = analyze_parts(parts_of(texts), wordnet.lexicon, language)
    return Reading(len(texts), analysis, disambiguate(analysis, wordnet, sense_model))


def words_of(profiles: Profiles, model: Model) -> Counts:
    """Return the profiles' table without its senses."""
    return profiles.table.where(~model.vocabulary.is_sense(profiles.table.features))


def key_counts(concept_totals: Ints, share: float = KEY_SHARE) -> Ints:
    """Return how many key senses each text has: a share of its concepts, rounded up."""
    return np.ceil(concept_totals * share - _ROUNDING_ERROR).astype(np.int64)


def top_features(table: Counts, model: Model, among: Flags, limits: Ints) -> Flags:
    """Mark each text's cells with the highest tf-idf, `among` some cells and up to its limit."""
    positions = np.flatnonzero(among)
    rows = rows_at(table.offsets, positions)
    tf_idf = table.counts[positions] * model.idf(table.features[positions])
    top = np.zeros(len(among), np.bool_)
    top[positions] = ranks_within(rows, tf_idf) < limits[rows]
    return top


def key_senses(profiles: Profiles, model: Model, limit: int) -> Counts:
    """Return each text's key senses, those with the highest tf-idf, but at most `limit`."""
    table, limits = profiles.table, np.minimum(key_counts(profiles.concept_totals), limit)
    is_sense = model.vocabulary.is_sense(table.features)
    return table.where(top_features(table, model, is_sense, limits))


def log_tf_idf(table: Counts, idfs: Floats) -> Floats:
    """Return log(1 + tf) × idf for each cell. Unseen terms share the last idf."""
    return _log_tf_idf(table.counts, table.features, idfs)


@njit(cache=True, nogil=True)
def _log_tf_idf(counts: Ints, features: Ints, idfs: Floats) -> Floats:
    weights = np.empty(len(counts), np.float32)
    for cell, count in enumerate(counts):
        log_tf = _LOG_TF[count] if 0 <= count < len(_LOG_TF) else np.log1p(np.float32(count))
        weights[cell] = log_tf * idfs[min(features[cell], len(idfs) - 1)]
    return weights


def fold_in(table: Counts, model: Model) -> Ints:
    """Project each text into the corpus's SVD space, and quantise its vector to int8.

    This is the folding-in of Deerwester and others (1990), scaled to give a row of V·E.
    """
    space = model.space
    weights = SparseRows(table.offsets, table.features, log_tf_idf(table, model.idfs))
    sums = weighted_sums(weights, space.word_vectors, space.dimensions)
    scales = np.maximum(space.singular_values[: space.dimensions], _MIN_SINGULAR_VALUE)
    return quantised(sums / scales)


def sense_vectors(table: Counts, model: Model) -> Floats:
    """Return each text's direction in WordNet's SVD space, weighting its senses by tf-idf."""
    senses = table.features - model.vocabulary.first_sense  # terms fall outside WordNet's range
    weights = SparseRows(table.offsets, senses, log_tf_idf(table, model.idfs))
    return sum_sense_vectors(weights, model.wordnet)


def sum_sense_vectors(weights: SparseRows, wordnet: WordNet) -> Floats:
    """Add up the senses' vectors for each row of weights, and scale each sum to length 1."""
    vectors = wordnet.senses.vectors
    return unit_rows(weighted_sums(weights, vectors, vectors.shape[1]))


def title_keys(titles: Sequence[str]) -> Ints:
    """Hash each whole title, stop words included, whatever its case and punctuation.

    A title with no words gets 0.
    """
    plain = [
        " ".join((_ASCII_TITLE_WORD if title.isascii() else _TITLE_WORD).findall(title))
        for title in map(fold, titles)
    ]
    hashes = keys_of(plain) >> (64 - _TITLE_KEY_BITS)
    return np.where([bool(title) for title in plain], hashes, 0).astype(np.int64)


def title_of(text: Text, language: Language) -> str:
    """Return the first paragraph of a text's prominent part."""
    if language.is_plain:
        return text.prominent.partition(PARAGRAPH)[0]
    return without_markup(text.prominent.partition(PARAGRAPH)[0])


def profile_texts(
    texts: Sequence[Text], model: Model, key_share: float = KEY_SHARE, *, encodes: bool = True
) -> Profiles:
    """Analyse and disambiguate the texts, and return their profiles.

    A long text keeps only `key_share` of its senses. Unless it `encodes`, no encoder is run.
    """
    reading = read(texts, model.wordnet, model.sense_model, model.language)
    titles = [title_of(text, model.language) for text in texts]
    profiles = profile_reading(reading, titles, model, key_share)
    if model.language is ENGLISH:
        names = (title or text.body for title, text in zip(titles, texts, strict=True))
        _mark_heads(profiles, [*map(head_of, names)], reading.analysis, model)
    if encodes and model.encoder.name:
        return replace(profiles, encoded=model.encoder.encode([" ".join(text) for text in texts]))
    return profiles


def _mark_heads(profiles: Profiles, heads: list[str], analysis: Analysis, model: Model) -> None:
    """Mark the first word of each profile that has the term of its title's head."""
    numbers = dict(zip(analysis.tokens.spellings, range(len(analysis.term_keys)), strict=True))
    rows = np.array([row for row, head in enumerate(heads) if head in numbers], np.int64)
    terms = model.vocabulary.terms_of(analysis.term_keys[[numbers[heads[row]] for row in rows]])
    starts = profiles.order_offsets[rows]
    words, offsets = spans(
        starts, np.minimum(starts + _HEAD_REACH, profiles.order_offsets[rows + 1])
    )
    owners = rows_of(offsets)
    is_head = profiles.table.features[profiles.order[words]] == terms[owners]
    _, firsts = np.unique(owners[is_head], return_index=True)
    profiles.marks[words[is_head][firsts]] |= HEAD


def profile_reading(
    reading: Reading, titles: Sequence[str], model: Model, key_share: float = KEY_SHARE
) -> Profiles:
    """Return the profiles of texts that have been `read` already."""
    terms = model.vocabulary.word_terms(reading.analysis)
    senses = reading.choices.chosen_senses.astype(np.int64) + model.vocabulary.first_sense
    kept = table = count_features(reading.analysis, terms, senses, reading.size)
    concept_totals = table.count(table.is_concept)
    if concept_totals.max(initial=0) > MIN_KEPT_SENSES:
        is_sense = model.vocabulary.is_sense(table.features)
        limits = key_counts(concept_totals, key_share).clip(MIN_KEPT_SENSES, MAX_KEPT_SENSES)
        kept = table.where(~is_sense | top_features(table, model, is_sense, limits))
    lengths, offsets, order = _word_order(
        word_rows(reading.analysis), terms, kept.offsets, kept.features, model.ordered_words
    )
    starts = offsets_of(lengths)[:-1]
    ordered, _ = spans(starts, starts + np.diff(offsets))
    marks = model.vocabulary.word_marks(reading.analysis, terms)[ordered]
    vectors, keys = fold_in(kept, model), title_keys(titles)
    encoded = np.zeros((reading.size, model.encoder.dimensions), np.int8)
    return Profiles(kept, lengths, concept_totals, vectors, offsets, order, keys, marks, encoded)


@njit(cache=True, nogil=True)
def _word_order(
    rows: Ints, terms: Ints, offsets: Ints, features: Ints, limit: int
) -> tuple[Ints, Ints, Ints]:
    """Return the `lengths`, `order_offsets` and `order` of `Profiles`, up to `limit` words each.

    `rows` and `terms` have each word's text and term. `offsets` and `features` are the table's.
    """
    lengths, ordered = np.zeros(len(offsets) - 1, np.int64), np.zeros_like(offsets)
    order, size = np.empty(len(terms), np.int32), 0
    for word, row in enumerate(rows):
        lengths[row] += 1
        if lengths[row] <= limit:
            start, end = offsets[row], offsets[row + 1]
            order[size] = start + np.searchsorted(features[start:end], terms[word])
            size += 1
            ordered[row + 1] += 1
    return lengths, ordered.cumsum(), order[:size]
