"""Decoded profiles, kept in bounded memory in a form that joins quickly into a window."""

import threading
from collections import OrderedDict
from collections.abc import Hashable, Iterable, Sequence
from itertools import compress, pairwise
from typing import Any, NamedTuple

import numpy as np

from senserank.semantics.arrays import Floats, Ints, offsets_of
from senserank.semantics.counts import Counts
from senserank.semantics.errors import InputError
from senserank.semantics.model import Model
from senserank.semantics.profiles import Profiles, sense_vectors

DEFAULT_MEGABYTES = 256
_OVERHEAD_BYTES = 900  # of the Python objects around one profile, its key included


class Profile(NamedTuple):
    """One document's part of each array of `Profiles`."""

    numbers: bytes  # length, concept total and title key
    vectors: bytes  # the SVD vector, and then the encoder's
    features: bytes
    counts: bytes
    prominent_counts: bytes
    is_concept: bytes
    order: bytes  # counted from its own first feature
    marks: bytes
    sense_vector: bytes  # derived, but too slow to derive for each search


# Of those arrays.
_TYPES: tuple[Any, ...] = (
    np.int64,
    np.int8,
    np.int64,
    np.int32,
    np.int32,
    np.bool_,
    np.int32,
    np.int32,
    np.float32,
)


class Known(NamedTuple):
    """What a search knows of one write of one document."""

    profile: Profile | None  # None if it has no text, or none that can be read
    field_mask: int
    text_hash: int


def split(profiles: Profiles, model: Model) -> list[Profile]:
    """Cut a batch of profiles into one piece for each document."""
    table, rows = profiles.table, np.arange(len(profiles) + 1)
    numbers = np.column_stack([profiles.lengths, profiles.concept_totals, profiles.title_keys])
    order = profiles.order - _first_cells(table.offsets, profiles.order_offsets)
    cells = (table.features, table.counts, table.prominent_counts, table.is_concept)
    vectors = np.hstack([profiles.vectors, profiles.encoded])
    arrays = (numbers, vectors, *cells, order, profiles.marks, sense_vectors(table, model))
    offsets = (rows, rows, *[table.offsets] * len(cells), *[profiles.order_offsets] * 2, rows)
    return list(map(Profile, *map(_pieces, arrays, _TYPES, offsets)))


def join(profiles: Sequence[Profile], model: Model) -> tuple[Profiles, Floats]:
    """Reverse `split`, for at least one profile. Also returns the documents' sense vectors."""
    columns = zip(*profiles, strict=True)
    numbers, vectors, features, counts, prominent_counts, is_concept, order, marks, senses = (
        np.frombuffer(bytearray().join(pieces), kind)
        for pieces, kind in zip(columns, _TYPES, strict=True)
    )
    offsets = offsets_of([len(profile.is_concept) for profile in profiles])
    order_offsets = offsets_of([len(profile.order) // order.itemsize for profile in profiles])
    order += _first_cells(offsets, order_offsets)
    lengths, concept_totals, title_keys = numbers.reshape(len(profiles), 3).T
    vectors = vectors.reshape(len(profiles), len(profiles[0].vectors))
    joined = Profiles(
        Counts(offsets, features, counts, prominent_counts, is_concept),
        lengths,
        concept_totals,
        vectors[:, : model.space.dimensions],
        order_offsets,
        order,
        title_keys,
        marks,
        vectors[:, model.space.dimensions :],
    )
    return joined, senses.reshape(len(profiles), -1)


def _pieces(array: Any, kind: Any, offsets: Ints) -> list[bytes]:
    """Cut an array into bytes at these offsets of its rows."""
    values = np.ascontiguousarray(array, kind)
    data, row_bytes = values.tobytes(), values.nbytes // max(len(values), 1)
    return [data[start:end] for start, end in pairwise((offsets * row_bytes).tolist())]


def _first_cells(offsets: Ints, order_offsets: Ints) -> Ints:
    """Return for each word where its document's features begin."""
    return offsets[:-1].astype(np.int32).repeat(np.diff(order_offsets))


class ProfileCache:
    """Keeps profiles up to a size, and drops the least recently used.

    It is safe to share between threads. cachetools would take 3% of a search for its 100 look-ups.
    """

    def __init__(self, megabytes: float = DEFAULT_MEGABYTES) -> None:
        check_cache_size(megabytes)
        self._known: OrderedDict[Hashable, Known] = OrderedDict()
        self._free_bytes = int(megabytes * 1e6)
        self._lock = threading.Lock()

    def get(self, keys: Sequence[Hashable]) -> list[Known | None]:
        """Return what is kept under each key, or None."""
        with self._lock:
            found = list(map(self._known.get, keys))
            for key in compress(keys, found):
                self._known.move_to_end(key)
        return found

    def put(self, items: Iterable[tuple[Hashable, Known]]) -> None:
        """Keep each item under its key, and drop old ones to make room."""
        with self._lock:
            for key, known in items:
                if key not in self._known:
                    self._known[key] = known
                    self._free_bytes -= _bytes_of(known)
            while self._free_bytes < 0:
                self._free_bytes += _bytes_of(self._known.popitem(last=False)[1])


def check_cache_size(megabytes: float) -> None:
    """Raise InputError for a size in megabytes outside the limits."""
    if not 0 <= megabytes <= 1e6:
        raise InputError(f"the cache size is {megabytes} MB; it must be from 0 to 1,000,000")


def _bytes_of(known: Known) -> int:
    return _OVERHEAD_BYTES + sum(map(len, known.profile or ()))
