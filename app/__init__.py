"""Semantic search for stock OpenSearch. The public names load on first use."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from senserank.api import Searcher, down, index, search, senses, status, up
    from senserank.engine.errors import EngineError
    from senserank.judging import evaluate_retrieval, reset_weights, tune
    from senserank.semantics.errors import InputError, WordNetError
    from senserank.showcase import demo

__all__ = [
    "EngineError",
    "InputError",
    "Searcher",
    "WordNetError",
    "demo",
    "down",
    "evaluate_retrieval",
    "index",
    "reset_weights",
    "search",
    "senses",
    "status",
    "tune",
    "up",
]

_HOMES = {
    "EngineError": "engine.errors",
    "InputError": "semantics.errors",
    "WordNetError": "semantics.errors",
    "demo": "showcase",
    "evaluate_retrieval": "judging",
    "reset_weights": "judging",
    "tune": "judging",
}


def __getattr__(name: str) -> Any:
    if name not in __all__:
        raise AttributeError(f"module 'senserank' has no attribute {name!r}")
    return getattr(import_module(f"senserank.{_HOMES.get(name, 'api')}"), name)


def __dir__() -> list[str]:
    return __all__
