"""Semantic search for stock OpenSearch. The public names load on first use."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from senserank.semantics.machine import place_compiled_code

if TYPE_CHECKING:
    from senserank.api.changed_queries import changed_queries
    from senserank.api.cluster import cluster
    from senserank.api.compare import compare
    from senserank.api.compare_texts import compare_texts
    from senserank.api.demo import demo
    from senserank.api.down import down
    from senserank.api.enrich import enrich
    from senserank.api.evaluate_papers import evaluate_papers
    from senserank.api.evaluate_retrieval import evaluate_retrieval
    from senserank.api.evaluate_senses import evaluate_senses
    from senserank.api.index import index
    from senserank.api.lexicon import lexicon
    from senserank.api.plan_enrich import plan_enrich
    from senserank.api.possible_senses import possible_senses
    from senserank.api.prune import prune
    from senserank.api.reset_weights import reset_weights
    from senserank.api.search import search
    from senserank.api.searcher import Searcher
    from senserank.api.senses import senses
    from senserank.api.serve import serve
    from senserank.api.set_weights import set_weights
    from senserank.api.similar import similar
    from senserank.api.status import status
    from senserank.api.stored_senses import stored_senses
    from senserank.api.tune import tune
    from senserank.api.unenrich import unenrich
    from senserank.api.up import up
    from senserank.api.worker import worker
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
    "changed_queries",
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
    "lexicon",
    "plan_enrich",
    "possible_senses",
    "prune",
    "reset_weights",
    "search",
    "senses",
    "serve",
    "set_weights",
    "similar",
    "status",
    "stored_senses",
    "tune",
    "unenrich",
    "up",
    "worker",
    "wrap",
]

# The modules of the public names that have no file of their own in api/.
_MODULES = {
    "EngineError": "engine.errors",
    "InputError": "semantics.errors",
    "Parameters": "semantics.parameters",
    "WordNetError": "semantics.errors",
    "last_outcomes": "rescorer.client",
    "wrap": "rescorer.client",
}

place_compiled_code()  # before any of our modules declares a Numba function


def __getattr__(name: str) -> Any:
    """Import a public name when it is first used, so that `import senserank` is quick."""
    if name not in __all__:
        raise AttributeError(f"module 'senserank' has no attribute {name!r}")
    module = _MODULES.get(name, f"api.{name.lower()}")
    return getattr(import_module(f"senserank.{module}"), name)


def __dir__() -> list[str]:
    return __all__
