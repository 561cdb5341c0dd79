"""The latest known profile of each document, kept in bounded memory."""

import threading
from collections import OrderedDict
from collections.abc import Hashable, Iterable, Sequence
from itertools import compress
from typing import NamedTuple

from senserank.rescorer.profile_pieces import Profile
from senserank.semantics.errors import InputError

DEFAULT_MEGABYTES = 256
_OVERHEAD_BYTES = 750  # of the Python objects around one profile, its key included


class Known(NamedTuple):
    """What a search knows of one write of one document."""

    write: tuple[int, ...]  # tells that write from any other
    profile: Profile | None  # None if it has no text, or none that can be read
    field_mask: int
    text_hash: int


class ProfileCache:
    """Keeps profiles up to a size, and drops the least recently used.

    It is safe to share between threads. cachetools would take 3% of a search for its 100 look-ups.
    """

    def __init__(self, megabytes: float = DEFAULT_MEGABYTES) -> None:
        check_cache_size(megabytes)
        self._known: OrderedDict[Hashable, Known] = OrderedDict()
        self._max_bytes, self._bytes = int(megabytes * 1e6), 0
        self._lock = threading.Lock()

    def get(self, keys: Sequence[Hashable]) -> list[Known | None]:
        """Return what is kept under each key, or None."""
        with self._lock:
            found = list(map(self._known.get, keys))
            if 2 * self._bytes > self._max_bytes:  # until then, the order of use doesn't matter
                for key in compress(keys, found):
                    self._known.move_to_end(key)
        return found

    def put(self, items: Iterable[tuple[Hashable, Known]]) -> None:
        """Keep each item in the place of any with its key, and drop old ones to make room."""
        if not self._max_bytes:
            return
        with self._lock:
            for key, known in items:
                if replaced := self._known.pop(key, None):
                    self._bytes -= _bytes_of(replaced)
                self._known[key] = known
                self._bytes += _bytes_of(known)
            while self._bytes > self._max_bytes:
                self._bytes -= _bytes_of(self._known.popitem(last=False)[1])


def check_cache_size(megabytes: float) -> None:
    """Raise InputError for a size in megabytes outside the limits."""
    if not 0 <= megabytes <= 1e6:
        raise InputError(f"the cache size is {megabytes} MB; it must be from 0 to 1,000,000")


def _bytes_of(known: Known) -> int:
    return _OVERHEAD_BYTES + sum(map(len, known.profile or ()))
