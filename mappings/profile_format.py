"""Profiles as bytes. `docs/storage.md` gives the layout."""

from binascii import a2b_base64, b2a_base64
from collections.abc import Sequence

import numpy as np
from numba import njit
from numpy.typing import NDArray

from senserank.semantics.arrays import Flags, Ints, Keys, keys_of, offsets_of
from senserank.semantics.model import Model
from senserank.semantics.profiles import Counts, Profiles, Text

FORMAT = 1
_STAMP_BYTES = 9  # format and model id: a multiple of 3, so they are a prefix in base64 too
_HEADER_BYTES = _STAMP_BYTES + 8
_MAX_NUMBER_BYTES = 6
_NUMBERS = 3  # length, concept total and title key

Bytes = NDArray[np.uint8]
Columns = tuple[Ints, Ints, Ints, Ints, Flags]  # those of `Counts`


def stamp(model_id: str) -> str:
    """How every profile that this release writes with this model begins."""
    return b2a_base64(bytes([FORMAT]) + bytes.fromhex(model_id), newline=False).decode()


def encode(profiles: Profiles, texts: Sequence[Text], model_id: str) -> list[str]:
    table = profiles.table
    text_hashes = _hashes(texts)
    heads = np.hstack([text_hashes.view(np.uint8).reshape(-1, 8), profiles.vectors.view(np.uint8)])
    packed, offsets = _pack(
        heads,
        np.column_stack([profiles.lengths, profiles.concept_totals, profiles.title_keys]),
        (table.offsets, table.features, table.counts, table.prominent_counts, table.is_concept),
        (profiles.order_offsets, profiles.order),
    )
    prefix, data, bounds = stamp(model_id), packed.data, offsets.tolist()
    return [
        prefix + b2a_base64(data[bounds[row] : bounds[row + 1]], newline=False).decode()
        for row in range(len(profiles))
    ]


def _hashes(texts: Sequence[Text]) -> Keys:
    return keys_of(["\0".join(text) for text in texts]).astype("<u8")


def describes(profile: str, text: Text) -> bool:
    """False if the document was edited after it was enriched."""
    try:
        header = a2b_base64(profile[: 4 * _HEADER_BYTES // 3 + 2] + "==")
    except ValueError:
        return False
    return header[_STAMP_BYTES:_HEADER_BYTES] == _hashes([text]).tobytes()


def decode(encoded: Sequence[str], model: Model) -> Profiles:
    blobs = [a2b_base64(item + "==") for item in encoded]  # the engine leaves out the padding
    vectors, numbers, columns, order = _unpack(
        np.frombuffer(b"".join(blobs), np.uint8),
        offsets_of([len(blob) for blob in blobs]),
        model.space.dimensions,
    )
    lengths, concept_totals, titles = numbers.T
    return Profiles(
        Counts(*columns), lengths, concept_totals, vectors.view(np.int8), *order, titles
    )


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
def _take(data: Bytes, at: int, end: int) -> tuple[int, int]:
    number = shift = 0
    while at < end and shift < 7 * _MAX_NUMBER_BYTES:  # a damaged profile must not read past itself
        number |= (int(data[at]) & 0x7F) << shift
        shift += 7
        at += 1
        if data[at - 1] < 0x80:
            break
    return number, at


@njit(cache=True, nogil=True)
def _pack(
    heads: Bytes, numbers: Ints, columns: Columns, words: tuple[Ints, Ints]
) -> tuple[Bytes, Ints]:
    offsets, features, counts, prominent_counts, is_concept = columns
    order_offsets, order = words
    most_numbers = numbers.size + len(heads) + 3 * len(features) + len(order)
    data = np.empty(heads.size + _MAX_NUMBER_BYTES * most_numbers, np.uint8)
    bounds = np.zeros(len(offsets), np.int64)
    at = 0
    for row in range(len(heads)):
        for byte in heads[row]:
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


@njit(cache=True, nogil=True)
def _unpack(
    data: Bytes, bounds: Ints, dimensions: int
) -> tuple[Bytes, Ints, Columns, tuple[Ints, Ints]]:
    size = len(bounds) - 1
    vectors, numbers = np.zeros((size, dimensions), np.uint8), np.zeros((size, _NUMBERS), np.int64)
    offsets, order_offsets = np.zeros(size + 1, np.int64), np.zeros(size + 1, np.int64)
    features = np.empty(len(data), np.int64)
    counts, prominent = np.empty(len(data), np.int32), np.empty(len(data), np.int32)
    order, is_concept = np.empty_like(counts), np.empty(len(data), np.bool_)
    cell = word = 0
    for row in range(size):
        at, end = bounds[row] + _HEADER_BYTES, bounds[row + 1]
        for dimension in range(min(dimensions, end - at)):
            vectors[row, dimension] = data[at + dimension]
        at += dimensions
        for column in range(_NUMBERS):
            numbers[row, column], at = _take(data, at, end)
        cells, at = _take(data, at, end)
        feature = 0
        while at < end and cell < offsets[row] + cells:
            step, at = _take(data, at, end)
            feature += step >> 2
            features[cell], is_concept[cell] = feature, step & 2
            counts[cell], prominent[cell] = 1, 0
            if step & 1:
                number, at = _take(data, at, end)
                counts[cell] = number >> 1
                if number & 1:
                    prominent[cell], at = _take(data, at, end)
            cell += 1
        while at < end:
            slot, at = _take(data, at, end)
            if slot < cells:
                order[word] = offsets[row] + slot
                word += 1
        offsets[row + 1], order_offsets[row + 1] = cell, word
    columns = (offsets, features[:cell], counts[:cell], prominent[:cell], is_concept[:cell])
    return vectors, numbers, columns, (order_offsets, order[:word])
