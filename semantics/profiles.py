"""Texts → profiles: all that scoring needs to know about a document or a query."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, fields
from operator import attrgetter
from typing import Any, NamedTuple

import numpy as np
import regex
from numba import njit

from senserank.semantics.analysis.analyzer import Analysis, analyze
from senserank.semantics.analysis.tokenizer import PARAGRAPH, fold
from senserank.semantics.arrays import (
    Flags,
    Floats,
    Ints,
    keys_of,
    offsets_of,
    ranks_within,
    rows_of,
    select_rows,
    unit_rows,
    weighted_sums,
)
from senserank.semantics.model import FEATURE_BITS, Model
from senserank.semantics.parameters import KEY_SHARE
from senserank.semantics.wordnet.database import WordNet
from senserank.semantics.wsd.disambiguation import Choices, SenseModel, disambiguate

MIN_KEPT_SENSES = 40
MAX_KEPT_SENSES = 5000
MAX_ORDERED_WORDS = 1000

_LOG_TF = np.log1p(np.arange(64, dtype=np.float32))
_TITLE_WORD = regex.compile(r"[\p{L}\p{M}\p{N}]+[+#]*")
_ASCII_WORD = re.compile(r"[a-z0-9]+[+#]*")  # the same, and faster


class Text(NamedTuple):
    prominent: str  # what counts towards pwf
    body: str

    @property
    def size(self) -> int:
        return len(self.prominent) + len(self.body)


@dataclass(frozen=True)
class Sample:
    """What a model is fitted on."""

    texts: Sequence[Text]  # in random order
    is_full: bool = False
    length_scale: float = 1.0  # the whole texts' size over that of the excerpts in `texts`


@dataclass(frozen=True)
class Reading:
    """A batch of texts, analysed and disambiguated. Text `i`'s parts are `2i` and `2i + 1`."""

    size: int
    analysis: Analysis
    choices: Choices


@dataclass(frozen=True)
class Counts:
    """A ragged table, text × feature, with the features of each text in ascending order."""

    offsets: Ints
    features: Ints
    counts: Ints
    prominent_counts: Ints
    is_concept: Flags  # a sense, or a term that WordNet lacks and so stands for itself

    def __len__(self) -> int:
        return len(self.offsets) - 1

    def at(self, positions: Ints, offsets: Ints) -> "Counts":
        columns = (getattr(self, field.name) for field in fields(self)[1:])
        return Counts(offsets, *(column[positions] for column in columns))

    def where(self, kept: Flags) -> "Counts":
        positions = np.flatnonzero(kept)
        return self.at(positions, positions.searchsorted(self.offsets))

    def total(self, values: Floats | Ints | Flags) -> Floats:
        """The sum, for each text, of one value per feature."""
        return np.bincount(rows_of(self.offsets), values, len(self)).astype(float, copy=False)


@dataclass(frozen=True)
class Profiles:
    table: Counts  # every term, and the senses with the highest tf-idf
    lengths: Ints  # in words
    concept_totals: Ints  # before senses were dropped
    vectors: Ints  # int8, scaled so that the largest magnitude is 127
    order_offsets: Ints
    order: Ints  # each text's first words, as positions in the table
    title_keys: Ints  # 0 for no title

    def __len__(self) -> int:
        return len(self.lengths)

    def rows(self, rows: Ints) -> "Profiles":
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
        )


def joined(parts: Sequence[Profiles]) -> Profiles:
    def column(path: str) -> Any:
        return np.concatenate([attrgetter(path)(part) for part in parts])

    def offsets(path: str) -> Ints:
        return offsets_of(np.concatenate([np.diff(attrgetter(path)(part)) for part in parts]))

    table = Counts(
        offsets("table.offsets"), *(column(f"table.{f.name}") for f in fields(Counts)[1:])
    )
    starts = offsets_of([len(part.table.features) for part in parts])
    order = np.concatenate([part.order + start for part, start in zip(parts, starts, strict=False)])
    lengths, totals, vectors = map(column, ("lengths", "concept_totals", "vectors"))
    return Profiles(
        table, lengths, totals, vectors, offsets("order_offsets"), order, column("title_keys")
    )


def read(texts: Sequence[Text], wordnet: WordNet, sense_model: SenseModel) -> Reading:
    analysis = analyze([part for text in texts for part in text], wordnet.lexicon)
    return Reading(len(texts), analysis, disambiguate(analysis, wordnet, sense_model))


def count_features(analysis: Analysis, terms: Ints, senses: Ints, size: int) -> Counts:
    """From the feature of each word, and that of each mention if there are any."""
    mentions = analysis.mention_start, analysis.mention_end, senses
    uses = _uses(analysis.word_text, terms, mentions)
    uses.sort()  # here, since NumPy sorts much faster than Numba
    return Counts(*_tally(uses, size))


@njit(cache=True, nogil=True)
def _uses(parts: Ints, terms: Ints, mentions: tuple[Ints, Ints, Ints]) -> Ints:
    """Text, feature, "is in the body" and "has a sense" in one number, for each word and sense."""
    starts, ends, senses = mentions
    uses = np.empty(len(terms) + len(senses), np.int64)
    for use in range(len(uses)):
        is_word, mention = use < len(terms), use - len(terms)
        part, feature = (
            (parts[use], terms[use]) if is_word else (parts[starts[mention]], senses[mention])
        )
        uses[use] = (part >> 1 << FEATURE_BITS | feature) << 2 | (part & 1) << 1
        if not is_word:
            for word in range(starts[mention], ends[mention]):
                uses[word] |= 1
    return uses


@njit(cache=True, nogil=True)
def _tally(uses: Ints, size: int) -> tuple[Ints, Ints, Ints, Ints, Flags]:
    offsets, features = np.zeros(size + 1, np.int64), np.empty_like(uses)
    counts, prominent = np.zeros(len(uses), np.int32), np.zeros(len(uses), np.int32)
    is_concept = np.ones(len(uses), np.bool_)
    cell, previous = -1, -1
    for use in uses:
        is_new, previous = use >> 2 != previous, use >> 2
        cell += is_new
        offsets[(previous >> FEATURE_BITS) + 1] += is_new
        features[cell] = previous & (1 << FEATURE_BITS) - 1
        counts[cell] += 1
        prominent[cell] += 1 - (use >> 1 & 1)
        is_concept[cell] &= not use & 1
    end = cell + 1
    return offsets.cumsum(), features[:end], counts[:end], prominent[:end], is_concept[:end]


def words_of(profiles: Profiles, model: Model) -> Counts:
    """The table without its senses."""
    return profiles.table.where(~model.vocabulary.is_sense(profiles.table.features))


def key_counts(concept_totals: Ints, share: float = KEY_SHARE) -> Ints:
    return np.ceil(concept_totals * share - 1e-9).astype(np.int64)


def top_features(table: Counts, model: Model, among: Flags, limits: Ints) -> Flags:
    """Marks the features of each text, up to its limit, that have the highest tf-idf."""
    positions = np.flatnonzero(among)
    rows = rows_of(table.offsets)[positions]
    tf_idf = table.counts[positions] * model.idf(table.features[positions])
    top = np.zeros(len(among), np.bool_)
    top[positions] = ranks_within(rows, tf_idf) < limits[rows]
    return top


def key_senses(profiles: Profiles, model: Model, limit: int) -> Counts:
    """Each text's key senses, those with the highest tf-idf; at most so many."""
    table, limits = profiles.table, np.minimum(key_counts(profiles.concept_totals), limit)
    return table.where(
        top_features(table, model, model.vocabulary.is_sense(table.features), limits)
    )


def log_tf_idf(table: Counts, idfs: Floats) -> Floats:
    """log(1 + tf) × idf for each cell. Unseen terms share the last idf."""
    return _log_tf_idf(table.counts, table.features, idfs)


@njit(cache=True, nogil=True)
def _log_tf_idf(counts: Ints, features: Ints, idfs: Floats) -> Floats:
    weights = np.empty(len(counts), np.float32)
    for cell, count in enumerate(counts):
        log_tf = _LOG_TF[count] if 0 <= count < len(_LOG_TF) else np.log1p(np.float32(count))
        weights[cell] = log_tf * idfs[min(features[cell], len(idfs) - 1)]
    return weights


def fold_in(table: Counts, model: Model) -> Ints:
    """Each text's SVD vector, a row of V·E, quantised."""
    space = model.space
    cells = table.offsets, table.features, log_tf_idf(table, model.idfs)
    sums = weighted_sums(cells, 0, space.word_vectors, space.dimensions)
    scales = np.maximum(space.singular_values[: space.dimensions], 1e-3)
    vectors = sums / scales
    largest = np.abs(vectors).max(axis=1, keepdims=True, initial=1e-12)
    return np.rint(127 * vectors / largest).astype(np.int8)


def sense_vectors(table: Counts, model: Model) -> Floats:
    """Each text's direction in WordNet's SVD space: the weighted sum of its senses' vectors."""
    vectors = model.wordnet.senses.vectors
    cells = table.offsets, table.features, log_tf_idf(table, model.idfs)
    return unit_rows(weighted_sums(cells, model.vocabulary.first_sense, vectors, vectors.shape[1]))


def title_keys(titles: Sequence[str]) -> Ints:
    """32-bit hashes of whole titles, stop words included, whatever the case and punctuation."""
    plain = [
        " ".join((_ASCII_WORD if title.isascii() else _TITLE_WORD).findall(title))
        for title in map(fold, titles)
    ]
    return np.where([bool(title) for title in plain], keys_of(plain) >> 32, 0).astype(np.int64)


def profile_texts(texts: Sequence[Text], model: Model, key_share: float = KEY_SHARE) -> Profiles:
    titles = [text.prominent.partition(PARAGRAPH)[0] for text in texts]
    return profile_reading(read(texts, model.wordnet, model.sense_model), titles, model, key_share)


def profile_reading(
    reading: Reading, titles: Sequence[str], model: Model, key_share: float = KEY_SHARE
) -> Profiles:
    terms = model.vocabulary.word_terms(reading.analysis)
    senses = reading.choices.chosen_senses.astype(np.int64) + model.vocabulary.first_sense
    kept = table = count_features(reading.analysis, terms, senses, reading.size)
    concept_totals = table.total(table.is_concept).astype(np.int64)
    if concept_totals.max(initial=0) > MIN_KEPT_SENSES:
        is_sense = model.vocabulary.is_sense(table.features)
        limits = key_counts(concept_totals, key_share).clip(MIN_KEPT_SENSES, MAX_KEPT_SENSES)
        kept = table.where(~is_sense | top_features(table, model, is_sense, limits))
    lengths, offsets, order = _in_order(
        reading.analysis.word_text, terms, kept.offsets, kept.features
    )
    vectors = fold_in(kept, model)
    return Profiles(kept, lengths, concept_totals, vectors, offsets, order, title_keys(titles))


@njit(cache=True, nogil=True)
def _in_order(parts: Ints, terms: Ints, offsets: Ints, features: Ints) -> tuple[Ints, Ints, Ints]:
    """Each text's length, and the offsets and table positions of its first words."""
    lengths, order_offsets = np.zeros(len(offsets) - 1, np.int64), np.zeros_like(offsets)
    order, found = np.empty(len(terms), np.int32), 0
    for word in range(len(terms)):
        row = parts[word] >> 1
        lengths[row] += 1
        if lengths[row] <= MAX_ORDERED_WORDS:
            at, size = offsets[row], offsets[row + 1] - offsets[row]
            while size > 1:  # a binary search with no branch to mispredict
                at += size >> 1 if features[at + (size >> 1)] <= terms[word] else 0
                size -= size >> 1
            order[found] = at
            found += 1
            order_offsets[row + 1] += 1
    return lengths, order_offsets.cumsum(), order[:found]
