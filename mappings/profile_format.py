"""Profiles as bytes. `docs/storage.md` gives the layout."""

from binascii import a2b_base64
from collections.abc import Sequence

import numpy as np
import pybase64
from numba import njit
from numpy.typing import NDArray
from xxhash import xxh3_64_intdigest

from senserank.semantics.arrays import Flags, Ints, Keys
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
    return pybase64.b64encode_as_string(bytes([FORMAT]) + bytes.fromhex(model_id))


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
        prefix + pybase64.b64encode_as_string(data[bounds[row] : bounds[row + 1]])
        for row in range(len(profiles))
    ]


def _hashes(texts: Sequence[Text]) -> Keys:
    return np.array([_hash(text) for text in texts], "<u8")


def _hash(text: Text) -> int:
    return xxh3_64_intdigest("\0".join(text).encode())


def describes(profile: str, text: Text) -> bool:
    """False if the document was edited after it was enriched."""
    try:
        header = a2b_base64(profile[: 4 * _HEADER_BYTES // 3 + 2] + "==")
    except ValueError:
        return False
    return header[_STAMP_BYTES:_HEADER_BYTES] == _hash(text).to_bytes(8, "little")


def decode(encoded: Sequence[str], model: Model) -> Profiles:
    # Padded with zero digits, they decode in one call. The engine leaves out the padding.
    digits = [item.rstrip("=") for item in encoded]
    data = pybase64.b64decode(
        "".join([item + "AAA"[: -len(item) % 4] for item in digits]), None, True
    )
    vectors, numbers, columns, order = _unpack(
        np.frombuffer(data, np.uint8),
        np.fromiter(map(len, digits), np.int64, len(digits)),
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
def _take_all(data: Bytes, numbers: Ints) -> int:
    """Returns how many there are. It has no branch, which would be mispredicted too often."""
    count = np.uint64(0)
    number = shift = 0
    for byte in data:
        more = int(byte) >> 7
        number |= (int(byte) & 0x7F) << shift
        numbers[count] = number
        count += np.uint64(1 - more)
        number, shift = number * more, min(shift + 7, 7 * _MAX_NUMBER_BYTES) * more
    return int(count)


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
    data: Bytes, digit_counts: Ints, dimensions: int
) -> tuple[Bytes, Ints, Columns, tuple[Ints, Ints]]:
    """A damaged profile gives nonsense, but never reads or writes past itself."""
    size, one = len(digit_counts), np.uint64(1)
    vectors, heads = np.zeros((size, dimensions), np.uint8), np.zeros((size, _NUMBERS), np.int64)
    offsets, order_offsets = np.zeros(size + 1, np.int64), np.zeros(size + 1, np.int64)
    features = np.empty(len(data), np.int64)
    counts, prominent = np.empty(len(data), np.int32), np.empty(len(data), np.int32)
    order, is_concept = np.empty_like(counts), np.empty(len(data), np.bool_)
    numbers = np.zeros((digit_counts.max() if size else 0) + _NUMBERS + 3, np.int64)
    cell = word = np.uint64(0)  # unsigned, which spares each index its check for a negative one
    start = 0
    for row in range(size):
        own = data[start : start + digit_counts[row] * 3 // 4][_HEADER_BYTES:]
        start += (digit_counts[row] + 3) // 4 * 3
        for dimension in range(min(dimensions, len(own))):
            vectors[row, dimension] = own[dimension]
        end = np.uint64(_take_all(own[dimensions:], numbers))
        numbers[end : end + np.uint64(_NUMBERS + 1)] = 0
        for column in range(_NUMBERS):
            heads[row, column] = numbers[column]
        at, last = np.uint64(_NUMBERS + 1), cell + np.uint64(numbers[_NUMBERS])
        feature = 0
        while at < end and cell < last:
            step = numbers[at]
            has_counts = step & 1
            number = numbers[at + one] * has_counts
            feature += step >> 2
            features[cell], is_concept[cell] = feature, step & 2
            counts[cell] = (number >> 1) + 1 - has_counts
            prominent[cell] = numbers[at + one + one] * (number & 1)
            at += np.uint64(1 + has_counts + (number & 1))
            cell += one
        first, cells = offsets[row], np.int64(cell) - offsets[row]
        while at < end:
            order[word] = first + numbers[at]
            word += np.uint64(numbers[at] < cells)
            at += one
        offsets[row + 1], order_offsets[row + 1] = cell, word
    columns = (offsets, features[:cell], counts[:cell], prominent[:cell], is_concept[:cell])
    return vectors, heads, columns, (order_offsets, order[:word])
