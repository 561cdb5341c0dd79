"""Profiles as compact bytes, and back. `docs/storage.md` gives the layout."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numba import njit
from numpy.typing import NDArray

from senserank.semantics.arrays import Flags, Ints, offsets_of, select_rows
from senserank.semantics.counts import Counts
from senserank.semantics.model import Model
from senserank.semantics.profiles import Profiles, fold_in

PROFILE_FORMAT = 4  # raise it whenever the bytes change
# What makes a profile of each readable format one of the present format. 2 is 3 with no marks.
PREFIXES = {2: b"\1", 3: b"\1", PROFILE_FORMAT: b""}

# The SVD vector follows from the features. With fewer than these, it would be much of the profile
# and is quick to work out again, so it is left out. The first byte says whether it is there.
_MIN_FEATURES_WITH_VECTOR = 64

# A number takes seven bits of each byte, the lowest first.
_DIGIT_BITS, _DIGIT, _MORE_FOLLOWS = 7, 0x7F, 0x80
_MAX_NUMBER_BYTES = 6
# After the vectors come these numbers, then the features, the word order and the marks.
_LENGTH, _CONCEPT_TOTAL, _TITLE_KEY, _FEATURE_COUNT, _FIRST_FEATURE = range(5)
# A feature is its step from the one before, shifted left to make room for two flags.
_STEP_SHIFT, _IS_CONCEPT, _HAS_COUNTS = 2, 0b10, 0b01
# If it has counts, the next number is its count with one flag. If that is set, a third follows.
_COUNT_SHIFT, _IS_PROMINENT = 1, 0b1
_MAX_NUMBERS_PER_FEATURE = 3
_MAX_NUMBERS_PER_WORD = 3  # its place; and if it has marks, its step from the last such, and they
_MAX_MARKS = (1 << 31) - 1

_MAX_LENGTH = 1 << 28  # in words; no document that the engine accepts has as many
_HASHES = 1 << 32  # of titles, and of unseen terms

Bytes = NDArray[np.uint8]


class _Arrays(NamedTuple):
    """The arrays of `Profiles`, in a form that compiled code can take."""

    has_vector: Flags  # whether the SVD vector is among the bytes
    vectors: Bytes  # the SVD vector, and then the encoder's
    heads: Ints  # for each profile its length, concept total and title key
    offsets: Ints
    features: Ints
    counts: Ints
    prominent_counts: Ints
    is_concept: Flags
    order_offsets: Ints
    order: Ints
    marks: Ints


class _Senses(NamedTuple):
    """The range of the features that are senses. Unseen terms follow it."""

    start: int
    end: int


def encode(profiles: Profiles) -> list[bytes]:
    """Return the bytes of each profile."""
    arrays = _Arrays(
        has_vector=np.diff(profiles.table.offsets) >= _MIN_FEATURES_WITH_VECTOR,
        vectors=np.hstack([profiles.vectors, profiles.encoded]).view(np.uint8),
        heads=np.column_stack([profiles.lengths, profiles.concept_totals, profiles.title_keys]),
        offsets=profiles.table.offsets,
        features=profiles.table.features,
        counts=profiles.table.counts,
        prominent_counts=profiles.table.prominent_counts,
        is_concept=profiles.table.is_concept,
        order_offsets=profiles.order_offsets,
        order=profiles.order,
        marks=profiles.marks,
    )
    packed, bounds = _pack(arrays, profiles.vectors.shape[1])
    data = packed[: bounds[-1]].tobytes()
    return [data[start:end] for start, end in pairwise(bounds.tolist())]


def decode(encoded: Sequence[bytes], model: Model) -> tuple[Profiles, Flags]:
    """Return the profiles, and which of them are sound. A damaged one comes out with no words."""
    data = np.frombuffer(bytearray().join(encoded), np.uint8)
    size, room = len(encoded), len(data)  # each feature and each word takes a byte or more
    dimensions = model.space.dimensions
    out = _Arrays(
        has_vector=np.zeros(size, np.bool_),
        vectors=np.zeros((size, dimensions + model.encoder.dimensions), np.uint8),
        heads=np.zeros((size, _FEATURE_COUNT), np.int64),
        offsets=np.zeros(size + 1, np.int64),
        features=np.empty(room, np.int64),
        counts=np.empty(room, np.int32),
        prominent_counts=np.empty(room, np.int32),
        is_concept=np.empty(room, np.bool_),
        order_offsets=np.zeros(size + 1, np.int64),
        order=np.empty(room, np.int32),
        marks=np.zeros(room, np.int32),
    )
    senses = _Senses(model.vocabulary.first_sense, model.vocabulary.first_unseen)
    bounds = offsets_of([len(item) for item in encoded])
    is_sound = _unpack(data, bounds, senses, model.ordered_words, dimensions, out)
    used = slice(out.offsets[-1])
    counts = out.counts[used], out.prominent_counts[used]
    table = Counts(out.offsets, out.features[used], *counts, out.is_concept[used])
    vectors = out.vectors[:, :dimensions].astype(np.int8)
    if len(rows := np.flatnonzero(~out.has_vector)):
        vectors[rows] = fold_in(table.at(*select_rows(table.offsets, rows)), model)
    profiles = Profiles(
        table=table,
        lengths=out.heads[:, _LENGTH],
        concept_totals=out.heads[:, _CONCEPT_TOTAL],
        vectors=vectors,
        order_offsets=out.order_offsets,
        order=out.order[: out.order_offsets[-1]],
        title_keys=out.heads[:, _TITLE_KEY],
        marks=out.marks[: out.order_offsets[-1]],
        encoded=out.vectors[:, dimensions:].astype(np.int8),
    )
    return profiles, is_sound


@njit(cache=True, nogil=True)
def _put(data: Bytes, at: int, number: int) -> int:
    """Write a number at `at`, and return where it ends."""
    while number > _DIGIT:
        data[at] = number & _DIGIT | _MORE_FOLLOWS
        number >>= _DIGIT_BITS
        at += 1
    data[at] = number
    return at + 1


@njit(cache=True, nogil=True)
def _pack(arrays: _Arrays, svd_dimensions: int) -> tuple[Bytes, Ints]:
    """Write all profiles into one array. Returns it, and where each profile begins."""
    size, dimensions = arrays.vectors.shape
    numbers = size * _FIRST_FEATURE + _MAX_NUMBERS_PER_FEATURE * len(arrays.features)
    numbers += _MAX_NUMBERS_PER_WORD * len(arrays.order)
    data = np.empty(size * (1 + dimensions) + _MAX_NUMBER_BYTES * numbers, np.uint8)
    bounds = np.zeros(size + 1, np.int64)
    at = 0
    for row in range(size):
        first, end = arrays.offsets[row], arrays.offsets[row + 1]
        at = _put(data, at, int(arrays.has_vector[row]))
        for byte in arrays.vectors[row, 0 if arrays.has_vector[row] else svd_dimensions :]:
            data[at] = byte
            at += 1
        for number in arrays.heads[row]:
            at = _put(data, at, number)
        at = _put(data, at, end - first)
        previous = 0
        for cell in range(first, end):
            count, prominent = arrays.counts[cell], arrays.prominent_counts[cell]
            flags = _IS_CONCEPT if arrays.is_concept[cell] else 0
            flags |= _HAS_COUNTS if count > 1 or prominent else 0
            at = _put(data, at, (arrays.features[cell] - previous) << _STEP_SHIFT | flags)
            previous = arrays.features[cell]
            if flags & _HAS_COUNTS:
                at = _put(data, at, count << _COUNT_SHIFT | (_IS_PROMINENT if prominent else 0))
            if prominent:
                at = _put(data, at, prominent)
        for word in range(arrays.order_offsets[row], arrays.order_offsets[row + 1]):
            at = _put(data, at, arrays.order[word] - first)
        previous = arrays.order_offsets[row] - 1
        for word in range(arrays.order_offsets[row], arrays.order_offsets[row + 1]):
            if arrays.marks[word]:
                at = _put(data, _put(data, at, word - previous), arrays.marks[word])
                previous = word
        bounds[row + 1] = at
    return data, bounds


@njit(cache=True, nogil=True, boundscheck=True)
def _unpack(
    data: Bytes,
    bounds: Ints,
    senses: _Senses,
    ordered_words: int,
    svd_dimensions: int,
    out: _Arrays,
) -> Flags:
    """Fill `out` with each profile between its `bounds`. Returns which of them are sound."""
    size, dimensions = out.vectors.shape
    is_sound = np.zeros(size, np.bool_)
    cell = word = 0
    for row in range(size):
        own = data[bounds[row] : bounds[row + 1]]
        has_vector = len(own) > 0 and own[0] != 0
        left_out = 0 if has_vector else svd_dimensions
        numbers = _numbers_in(own[1 + dimensions - left_out :])
        order_start = _read_features(numbers, senses, out, cell)
        if order_start:
            words = min(numbers[_LENGTH], ordered_words)
            order, marks = numbers[order_start:][:words], numbers[order_start + words :]
            features = out.features[cell : cell + numbers[_FEATURE_COUNT]]
            is_whole = len(order) == words and _are_marks(marks, words)
            is_sound[row] = is_whole and _is_word_order(order, senses, features)
        if is_sound[row]:
            out.has_vector[row] = has_vector
            for dimension in range(left_out, dimensions):
                out.vectors[row, dimension] = own[1 + dimension - left_out]
            for column in range(_FEATURE_COUNT):
                out.heads[row, column] = numbers[column]
            marked = word - 1
            for at in range(0, len(marks), 2):
                marked += marks[at]
                out.marks[marked] = marks[at + 1]
            for place in order:
                out.order[word] = cell + place
                word += 1
            cell += numbers[_FEATURE_COUNT]
        out.offsets[row + 1], out.order_offsets[row + 1] = cell, word
    return is_sound


@njit(cache=True, nogil=True, boundscheck=True)
def _numbers_in(data: Bytes) -> Ints:
    """Return all the numbers in some bytes, or none if one is too long or cut short."""
    numbers = np.empty(len(data), np.int64)
    count = number = shift = 0
    for byte in data:
        if shift == _DIGIT_BITS * _MAX_NUMBER_BYTES:
            return numbers[:0]
        number |= (int(byte) & _DIGIT) << shift
        shift += _DIGIT_BITS
        if not byte & _MORE_FOLLOWS:
            numbers[count] = number
            count, number, shift = count + 1, 0, 0
    return numbers[: 0 if shift else count]


@njit(cache=True, nogil=True, boundscheck=True)
def _read_features(numbers: Ints, senses: _Senses, out: _Arrays, first_cell: int) -> int:
    """Read one profile's features into `out`, and return where its word order begins.

    Returns 0 if no text could have such features.
    """
    if len(numbers) < _FIRST_FEATURE:
        return 0
    length = numbers[_LENGTH]
    at, feature, words, concepts = _FIRST_FEATURE, 0, 0, 0
    for cell in range(first_cell, first_cell + numbers[_FEATURE_COUNT]):
        if at == len(numbers):
            return 0
        head, count, prominent = numbers[at], 1, 0
        at += 1
        if head & _HAS_COUNTS:
            if at == len(numbers) or (numbers[at] & _IS_PROMINENT and at + 1 == len(numbers)):
                return 0
            count = numbers[at] >> _COUNT_SHIFT
            if numbers[at] & _IS_PROMINENT:
                at += 1
                prominent = numbers[at]
            at += 1
        step, is_concept = head >> _STEP_SHIFT, bool(head & _IS_CONCEPT)
        feature += step
        is_in_order = (step > 0 or cell == first_cell) and feature < senses.end + _HASHES
        if not (is_in_order and 1 <= count <= length and prominent <= count):
            return 0
        out.features[cell], out.is_concept[cell] = feature, is_concept
        out.counts[cell], out.prominent_counts[cell] = count, prominent
        words += 0 if senses.start <= feature < senses.end else count
        concepts += is_concept
    # Each word is at most two concepts: itself, and its sense.
    adds_up = words == length < _MAX_LENGTH and concepts <= numbers[_CONCEPT_TOTAL] <= 2 * length
    return at if adds_up and numbers[_TITLE_KEY] < _HASHES else 0


@njit(cache=True, nogil=True, boundscheck=True)
def _is_word_order(order: Ints, senses: _Senses, features: Ints) -> bool:
    """Whether each number is the place of a term among the features."""
    for place in order:
        if place >= len(features) or senses.start <= features[place] < senses.end:
            return False
    return True


@njit(cache=True, nogil=True, boundscheck=True)
def _are_marks(numbers: Ints, words: int) -> bool:
    """Whether the numbers are pairs: a step to the next of so many words, and its marks."""
    reached = 0
    for at in range(0, len(numbers) - 1, 2):
        reached += numbers[at]
        if not (numbers[at] and reached <= words and 0 < numbers[at + 1] <= _MAX_MARKS):
            return False
    return len(numbers) % 2 == 0
