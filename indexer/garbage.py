"""Less garbage collection, for a process that only runs a job."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager

_ALLOCATIONS = 50_000  # between collections; more than a batch makes, so few of its objects age


@contextmanager
def seldom_collected() -> Iterator[None]:
    """Collect seldom, since each full collection goes through all of Numba's objects."""
    before = gc.get_threshold()
    gc.set_threshold(_ALLOCATIONS)
    try:
        yield
    finally:
        gc.set_threshold(*before)
