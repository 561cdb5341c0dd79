"""Semantic search for stock OpenSearch. The public names load on first use."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from senserank.api.compare import cluster, compare, compare_texts
    from senserank.api.demo import demo
    from senserank.api.evaluate_retrieval import (
        evaluate_papers,
        evaluate_retrieval,
        evaluate_senses,
        reset_weights,
        tune,
    )
    from senserank.api.index import enrich, index, plan_enrich, prune, unenrich, worker
    from senserank.api.search import Searcher, search, senses, similar, stored_senses
    from senserank.api.serve import serve
    from senserank.api.status import down, status, up
    from senserank.engine.errors import EngineError
    from senserank.rescorer.client import last_outcomes, wrap
    from senserank.semantics.errors import InputError, WordNetError
    from senserank.semantics.parameters import Parameters

__all__ = [
    "EngineError",
    "InputError",
    "Parameters",
    "Searcher",
    "WordNetError",
    "cluster",
    "compare",
    "compare_texts",
    "demo",
    "down",
    "enrich",
    "evaluate_papers",
    "evaluate_retrieval",
    "evaluate_senses",
    "index",
    "last_outcomes",
    "plan_enrich",
    "prune",
    "reset_weights",
    "search",
    "senses",
    "serve",
    "similar",
    "status",
    "stored_senses",
    "tune",
    "unenrich",
    "up",
    "worker",
    "wrap",
]

_HOMES = {
    "api.compare": ("cluster", "compare", "compare_texts"),
    "api.demo": ("demo",),
    "api.evaluate_retrieval": (
        "evaluate_papers",
        "evaluate_retrieval",
        "evaluate_senses",
        "reset_weights",
        "tune",
    ),
    "api.index": ("enrich", "index", "plan_enrich", "prune", "unenrich", "worker"),
    "api.search": ("Searcher", "search", "senses", "similar", "stored_senses"),
    "api.serve": ("serve",),
    "api.status": ("down", "status", "up"),
    "engine.errors": ("EngineError",),
    "rescorer.client": ("last_outcomes", "wrap"),
    "semantics.errors": ("InputError", "WordNetError"),
    "semantics.parameters": ("Parameters",),
}


def __getattr__(name: str) -> Any:
    if name not in __all__:
        raise AttributeError(f"module 'senserank' has no attribute {name!r}")
    home = next(home for home, names in _HOMES.items() if name in names)
    return getattr(import_module(f"senserank.{home}"), name)


def __dir__() -> list[str]:
    return __all__
