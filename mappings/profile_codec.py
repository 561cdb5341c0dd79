"""Profiles as compact bytes, and back. `docs/storage.md` gives the layout."""

from collections.abc import Sequence

import numpy as np
from numba import njit
from numpy.typing import NDArray

from senserank.semantics.arrays import Flags, Ints, offsets_of
from senserank.semantics.model import Model
from senserank.semantics.profiles import MAX_ORDERED_WORDS, Counts, Profiles

PROFILE_FORMAT = 2  # raise it whenever the bytes change; `enrich` then writes them again

_MAX_NUMBER_BYTES = 6
_HEAD_NUMBERS = 4  # length, concept total, title key and the number of features
_MAX_LENGTH = 1 << 28  # in words; no document that the engine accepts has as many
_HASHES = 1 << 32  # of titles, and of unseen terms

Bytes = NDArray[np.uint8]
Columns = tuple[Ints, Ints, Ints, Ints, Flags]  # those of `Counts`
Cells = tuple[Ints, Ints, Ints, Flags]  # the same without the offsets


def encode(profiles: Profiles) -> list[bytes]:
    """Each profile's bytes."""
    table = profiles.table
    packed, offsets = _pack(
        profiles.vectors.view(np.uint8),
        np.column_stack([profiles.lengths, profiles.concept_totals, profiles.title_keys]),
        (table.offsets, table.features, table.counts, table.prominent_counts, table.is_concept),
        (profiles.order_offsets, profiles.order),
    )
    data, bounds = packed[: offsets[-1]].tobytes(), offsets.tolist()
    return [data[bounds[row] : bounds[row + 1]] for row in range(len(profiles))]


def decode(encoded: Sequence[bytes], model: Model) -> tuple[Profiles, Flags]:
    """The profiles, and which of them are sound. A damaged one comes out with no words."""
    vocabulary = model.vocabulary
    vectors, heads, columns, order, is_sound = _unpack(
        np.frombuffer(bytearray().join(encoded), np.uint8),
        offsets_of([len(item) for item in encoded]),
        model.space.dimensions,
        (vocabulary.first_sense, vocabulary.first_unseen),
    )
    lengths, concept_totals, title_keys = heads
    table = Counts(*columns)
    profiles = Profiles(table, lengths, concept_totals, vectors.view(np.int8), *order, title_keys)
    return profiles, is_sound


@njit(cache=True, nogil=True)
def _put(data: Bytes, at: int, number: int) -> int:
    """Seven bits a byte, lowest first; the high bit says that more follow."""
    while number >= 0x80:
        data[at] = number & 0x7F | 0x80
        number >>= 7
        at += 1
    data[at] = number
    return at + 1


@njit(cache=True, nogil=True)
def _pack(
    vectors: Bytes, numbers: Ints, columns: Columns, words: tuple[Ints, Ints]
) -> tuple[Bytes, Ints]:
    offsets, features, counts, prominent_counts, is_concept = columns
    order_offsets, order = words
    most_numbers = numbers.size + len(vectors) + 3 * len(features) + len(order)
    data = np.empty(vectors.size + _MAX_NUMBER_BYTES * most_numbers, np.uint8)
    bounds = np.zeros(len(offsets), np.int64)
    at = 0
    for row in range(len(vectors)):
        for byte in vectors[row]:
            data[at] = byte
            at += 1
        for number in numbers[row]:
            at = _put(data, at, number)
        at = _put(data, at, offsets[row + 1] - offsets[row])
        previous = 0
        for cell in range(offsets[row], offsets[row + 1]):
            is_prominent = prominent_counts[cell] > 0
            has_counts = counts[cell] > 1 or is_prominent
            at = _put(
                data, at, (features[cell] - previous) << 2 | is_concept[cell] << 1 | has_counts
            )
            previous = features[cell]
            if has_counts:
                at = _put(data, at, counts[cell] << 1 | is_prominent)
            if is_prominent:
                at = _put(data, at, prominent_counts[cell])
        for word in range(order_offsets[row], order_offsets[row + 1]):
            at = _put(data, at, order[word] - offsets[row])
        bounds[row + 1] = at
    return data, bounds


@njit(cache=True, nogil=True, boundscheck=True)
def _unpack(
    data: Bytes, bounds: Ints, dimensions: int, senses: tuple[int, int]
) -> tuple[Bytes, Ints, Columns, tuple[Ints, Ints], Flags]:
    """`senses` are the first sense's feature and the first unseen term's."""
    size, room = len(bounds) - 1, len(data)  # each feature and word takes a byte or more
    vectors, heads = np.zeros((size, dimensions), np.uint8), np.zeros((3, size), np.int64)
    offsets, order_offsets = np.zeros(size + 1, np.int64), np.zeros(size + 1, np.int64)
    features, is_concept = np.empty(room, np.int64), np.empty(room, np.bool_)
    counts, prominent = np.empty(room, np.int32), np.empty(room, np.int32)
    order, is_sound = np.empty(room, np.int32), np.zeros(size, np.bool_)
    cell = word = 0
    for row in range(size):
        own = data[bounds[row] : bounds[row + 1]]
        numbers = _numbers_in(own[dimensions:])
        cells = features[cell:], counts[cell:], prominent[cell:], is_concept[cell:]
        words_at = _read_features(numbers, cells, senses)
        if words_at > 0 and _is_word_order(numbers[words_at:], numbers, features[cell:], senses):
            is_sound[row], vectors[row], heads[:, row] = True, own[:dimensions], numbers[:3]
            for place in numbers[words_at:]:
                order[word] = cell + place
                word += 1
            cell += numbers[3]
        offsets[row + 1], order_offsets[row + 1] = cell, word
    columns = offsets, features[:cell], counts[:cell], prominent[:cell], is_concept[:cell]
    return vectors, heads, columns, (order_offsets, order[:word]), is_sound


@njit(cache=True, nogil=True, boundscheck=True)
def _numbers_in(data: Bytes) -> Ints:
    """All the numbers in some bytes; none if one of them is too long or cut short."""
    numbers = np.empty(len(data), np.int64)
    count = number = shift = 0
    for byte in data:
        if shift == 7 * _MAX_NUMBER_BYTES:
            return numbers[:0]
        number |= (int(byte) & 0x7F) << shift
        shift += 7
        if byte < 0x80:
            numbers[count] = number
            count, number, shift = count + 1, 0, 0
    return numbers[: 0 if shift else count]


@njit(cache=True, nogil=True, boundscheck=True)
def _read_features(numbers: Ints, cells: Cells, senses: tuple[int, int]) -> int:
    """Fills `cells`. Returns where the word order begins, or 0 if no text has such features."""
    if len(numbers) < _HEAD_NUMBERS:
        return 0
    length, concept_total, title_key, feature_count = numbers[:_HEAD_NUMBERS]
    features, counts, prominent_counts, is_concept = cells
    at, feature, words, concepts = _HEAD_NUMBERS, 0, 0, 0
    for cell in range(feature_count):
        if at == len(numbers):
            return 0
        step, concept_bit, has_counts = numbers[at] >> 2, numbers[at] >> 1 & 1, numbers[at] & 1
        count, prominent, at = 1, 0, at + 1
        if has_counts:
            if at == len(numbers) or at + (numbers[at] & 1) == len(numbers):
                return 0
            count, is_prominent = numbers[at] >> 1, numbers[at] & 1
            prominent = numbers[at + 1] if is_prominent else 0
            at += 1 + is_prominent
        feature += step
        is_ascending = step > 0 or cell == 0
        if not is_ascending or feature >= senses[1] + _HASHES:
            return 0
        if not (1 <= count <= length and prominent <= count):
            return 0
        features[cell], is_concept[cell] = feature, concept_bit
        counts[cell], prominent_counts[cell] = count, prominent
        words += 0 if senses[0] <= feature < senses[1] else count
        concepts += concept_bit
    adds_up = words == length < _MAX_LENGTH and concepts <= concept_total <= 2 * length
    return at if adds_up and title_key < _HASHES else 0


@njit(cache=True, nogil=True, boundscheck=True)
def _is_word_order(places: Ints, numbers: Ints, features: Ints, senses: tuple[int, int]) -> bool:
    """Whether there is one place for each of the first words, and each is that of a term."""
    length, feature_count = numbers[0], numbers[3]
    for place in places:
        if place >= feature_count or senses[0] <= features[place] < senses[1]:
            return False
    return len(places) == min(length, MAX_ORDERED_WORDS)
