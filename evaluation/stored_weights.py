"""The weights that an index has of its own."""

from msgspec.structs import replace

from senserank.engine.cluster import Cluster
from senserank.indexer.training import adopt, with_companions
from senserank.mappings.model_store import Store
from senserank.mappings.records import open_index
from senserank.semantics.errors import InputError
from senserank.semantics.ranking.blend import SIGNAL_NAMES, weights_in_use
from senserank.semantics.ranking.weights import Weights

MAX_WEIGHT = 100


def store_weights(cluster: Cluster, index: str, weights: dict[str, float]) -> None:
    """Save the weights that searches of the index use. An empty mapping means the defaults."""
    opened = open_index(cluster, index)
    chosen = with_companions(opened.states, opened.records)
    adopt(Store(cluster, index), [(state, replace(old, weights=weights)) for state, old in chosen])


def set_weights(cluster: Cluster, index: str, given: Weights) -> dict[str, float]:
    """Change some of an index's weights, and return all of them."""
    for name, weight in given.items():
        if name not in SIGNAL_NAMES:
            raise InputError(f"{name!r} is no signal; they are {', '.join(SIGNAL_NAMES)}")
        if not 0 <= weight <= MAX_WEIGHT:
            raise InputError(f"the weight of {name} must be from 0 to {MAX_WEIGHT}")
    opened = open_index(cluster, index)
    weights = {**weights_in_use(opened.stored.model, opened.leading.weights), **given}
    weights = {name: float(weights[name]) for name in SIGNAL_NAMES}
    if given:
        store_weights(cluster, index, weights)
    return weights
