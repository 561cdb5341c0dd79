"""Semantic search for stock OpenSearch. The public names load on first use."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from senserank.api import Searcher, search, senses, similar, stored_senses
    from senserank.comparing import cluster, compare, compare_texts
    from senserank.engine.errors import EngineError
    from senserank.indexing import enrich, index, plan_enrich, prune, unenrich, worker
    from senserank.inspecting import down, status, up
    from senserank.judging import (
        evaluate_papers,
        evaluate_retrieval,
        evaluate_senses,
        reset_weights,
        tune,
    )
    from senserank.rescorer.wrapping import last_outcomes, wrap
    from senserank.semantics.errors import InputError, WordNetError
    from senserank.semantics.measures.parameters import Parameters
    from senserank.serving import serve
    from senserank.showcase import demo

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

_HOMES = {  # of those that aren't in `api`
    "comparing": ("cluster", "compare", "compare_texts"),
    "engine.errors": ("EngineError",),
    "indexing": ("enrich", "index", "plan_enrich", "prune", "unenrich", "worker"),
    "inspecting": ("down", "status", "up"),
    "judging": (
        "evaluate_papers",
        "evaluate_retrieval",
        "evaluate_senses",
        "reset_weights",
        "tune",
    ),
    "rescorer.wrapping": ("last_outcomes", "wrap"),
    "semantics.errors": ("InputError", "WordNetError"),
    "semantics.measures.parameters": ("Parameters",),
    "serving": ("serve",),
    "showcase": ("demo",),
}


def __getattr__(name: str) -> Any:
    if name not in __all__:
        raise AttributeError(f"module 'senserank' has no attribute {name!r}")
    home = next((home for home, names in _HOMES.items() if name in names), "api")
    return getattr(import_module(f"senserank.{home}"), name)


def __dir__() -> list[str]:
    return __all__
