"""Reading each query once, and together with the others that are waiting for the engine.

Widening, rescoring and each later page all need the same reading. In a batch, a query takes half
the time.
"""

import threading
from collections import deque

from cachetools import LRUCache

from senserank.semantics.errors import InputError
from senserank.semantics.model import Model
from senserank.semantics.ranking.queries import Query, read_queries

MAX_REMEMBERED, MAX_CHARACTERS = 500, 300
MAX_EXPECTED = 32


class _Recent:
    """One model's queries: those that have been read, and those that will be asked for."""

    def __init__(self) -> None:
        self.read: LRUCache[str, Query | InputError] = LRUCache(MAX_REMEMBERED)
        self.expected: deque[str] = deque(maxlen=MAX_EXPECTED)
        self.lock = threading.Lock()


def expect_query(text: str, model: Model) -> None:
    """Say that a text is about to be asked for, so that it is read with the next one that is."""
    if len(text) <= MAX_CHARACTERS:
        recent = _recent(model)
        with recent.lock:
            recent.expected.append(text)


def read_query(text: str, model: Model) -> Query | InputError:
    """Return a text as a `Query`, or the error that says why it can't be one."""
    if len(text) > MAX_CHARACTERS:
        return next(read_queries([text], model))
    recent = _recent(model)
    with recent.lock:
        if text in recent.read:
            return recent.read[text]
        texts = [new for new in dict.fromkeys([text, *recent.expected]) if new not in recent.read]
        recent.expected.clear()
    queries = list(read_queries(texts, model))
    with recent.lock:
        recent.read.update(zip(texts, queries, strict=True))
    return queries[0]


def _recent(model: Model) -> _Recent:
    return model.memory.get(_Recent) or model.memory.setdefault(_Recent, _Recent())
