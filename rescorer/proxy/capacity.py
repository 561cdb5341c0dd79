"""Bounds on the work that one process of the proxy has in hand."""

from collections.abc import Iterator
from contextlib import contextmanager

from senserank.rescorer.plans import OverLimit

MAX_RESCORED = 200  # searches at a time
MAX_RERANKS = 64
MAX_LARGE_BODIES = 8  # times the largest that is allowed
SMALL_BODY = 100_000  # bytes that any request may have, however many large ones wait


class Capacity:
    """An amount that requests take and give back. Use it only in the event loop."""

    def __init__(self, limit: int, what: str) -> None:
        self._free, self._what = limit, what

    @property
    def is_full(self) -> bool:
        """Whether none of it is left."""
        return self._free <= 0

    def take(self, amount: int) -> None:
        """Take some. Raises OverLimit, which tells clients to try again, if there is too little."""
        if amount > self._free:
            raise OverLimit(f"the proxy has too many {self._what} in hand; try again", 429)
        self._free -= amount

    def give_back(self, amount: int) -> None:
        """Return what was taken."""
        self._free += amount

    @contextmanager
    def one(self) -> Iterator[None]:
        """Hold one unit of it."""
        self.take(1)
        try:
            yield
        finally:
            self.give_back(1)
