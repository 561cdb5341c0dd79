"""An index together with its record and model."""

from dataclasses import dataclass

from senserank.engine.cluster import Cluster
from senserank.mappings import indexes
from senserank.mappings.fields import Fields
from senserank.mappings.store import Store, StoredModel
from senserank.semantics.errors import InputError


@dataclass(frozen=True)
class OpenIndex:
    state: indexes.IndexState
    fields: Fields
    stored: StoredModel
    tuned_weights: dict[str, float]


def open_index(cluster: Cluster, name: str) -> OpenIndex:
    state = indexes.inspect(cluster, name)
    if state is None:
        raise InputError(f"there is no index {name!r} at {cluster.url}; `senserank index` makes it")
    store = Store(cluster, name)
    record = store.record(state)
    if record is None:
        raise InputError(f"the index {name!r} has no model yet; `senserank index` fits one")
    return OpenIndex(state, record.fields, store.load_model(record.model), record.weights)
