"""Decoded profiles, kept in bounded memory in a form that joins quickly into a window."""

import threading
from collections.abc import Hashable, Iterable, Sequence
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from cachetools import LRUCache

from senserank.semantics.arrays import Ints, offsets_of
from senserank.semantics.errors import InputError
from senserank.semantics.profiles import Counts, Profiles

DEFAULT_MEGABYTES = 256
_OVERHEAD_BYTES = 900  # of the Python objects around one profile, its key included


class Profile(NamedTuple):
    """One document's part of each array of `Profiles`."""

    numbers: bytes  # length, concept total and title key
    vector: bytes
    features: bytes
    counts: bytes
    prominent_counts: bytes
    is_concept: bytes
    order: bytes  # counted from its own first feature


# Of those arrays.
_TYPES: tuple[Any, ...] = (np.int64, np.int8, np.int64, np.int32, np.int32, np.bool_, np.int32)


class Known(NamedTuple):
    """What a search knows of one write of one document."""

    profile: Profile | None  # None if it has no text, or none that can be read
    field_mask: int
    text_hash: int


def split(profiles: Profiles) -> list[Profile]:
    table, rows = profiles.table, np.arange(len(profiles) + 1)
    numbers = np.column_stack([profiles.lengths, profiles.concept_totals, profiles.title_keys])
    order = profiles.order - _first_cells(table.offsets, profiles.order_offsets)
    cells = (table.features, table.counts, table.prominent_counts, table.is_concept)
    arrays = (numbers, profiles.vectors, *cells, order)
    offsets = (rows, rows, *[table.offsets] * len(cells), profiles.order_offsets)
    return list(map(Profile, *map(_pieces, arrays, _TYPES, offsets)))


def join(profiles: Sequence[Profile]) -> Profiles:
    """The reverse of `split`, for at least one profile."""
    columns = list(zip(*profiles, strict=True))
    numbers, vectors, features, counts, prominent_counts, is_concept, order = (
        np.frombuffer(bytearray().join(pieces), kind)
        for pieces, kind in zip(columns, _TYPES, strict=True)
    )
    offsets = offsets_of([len(profile.is_concept) for profile in profiles])
    order_offsets = offsets_of([len(profile.order) // order.itemsize for profile in profiles])
    order += _first_cells(offsets, order_offsets)
    lengths, concept_totals, title_keys = numbers.reshape(len(profiles), 3).T
    return Profiles(
        Counts(offsets, features, counts, prominent_counts, is_concept),
        lengths,
        concept_totals,
        vectors.reshape(len(profiles), len(profiles[0].vector)),
        order_offsets,
        order,
        title_keys,
    )


def _pieces(array: Any, kind: Any, offsets: Ints) -> list[bytes]:
    values = np.ascontiguousarray(array, kind)
    data, row_bytes = values.tobytes(), values.nbytes // max(len(values), 1)
    return [data[start:end] for start, end in pairwise((offsets * row_bytes).tolist())]


def _first_cells(offsets: Ints, order_offsets: Ints) -> Ints:
    """For each word, where its document's features begin."""
    return offsets[:-1].astype(np.int32).repeat(np.diff(order_offsets))


class ProfileCache:
    """Drops the least recently used. Safe to share between threads."""

    def __init__(self, megabytes: float = DEFAULT_MEGABYTES) -> None:
        check_cache_size(megabytes)
        self._known: LRUCache[Hashable, Known] = LRUCache(int(megabytes * 1e6), _bytes_of)
        self._lock = threading.Lock()

    def get(self, keys: Iterable[Hashable]) -> list[Known | None]:
        with self._lock:
            return list(map(self._known.get, keys))

    def put(self, items: Iterable[tuple[Hashable, Known]]) -> None:
        with self._lock:
            for key, known in items:
                if _bytes_of(known) <= self._known.maxsize:
                    self._known[key] = known


def check_cache_size(megabytes: float) -> None:
    if not 0 <= megabytes <= 1e6:
        raise InputError(f"the cache size is {megabytes} MB; it must be from 0 to 1,000,000")


def _bytes_of(known: Known) -> int:
    return _OVERHEAD_BYTES + sum(map(len, known.profile or ()))
