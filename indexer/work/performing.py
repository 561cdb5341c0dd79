"""Doing an order, wherever it runs."""

import threading

from cachetools import LRUCache

from senserank.engine.cluster import Cluster
from senserank.indexer.work.loading import load
from senserank.indexer.work.orders import Load, Order, RemoveOldValues, Result
from senserank.indexer.work.profiling import enrich
from senserank.indexer.work.rewriting import remove_old_values
from senserank.mappings.entries import EnrichedIndex
from senserank.mappings.store import Store
from senserank.semantics.model import Model


class Performer:
    """Keeps the latest models open. Safe to share between threads."""

    def __init__(self) -> None:
        self._models: LRUCache[str, Model] = LRUCache(4)
        self._loading = threading.Lock()

    def __call__(self, order: Order, cluster: Cluster) -> Result:
        if isinstance(order, RemoveOldValues):
            return remove_old_values(order, cluster)
        model = self._model(order.index, cluster)
        if isinstance(order, Load):
            return load(order, cluster, model)
        return enrich(order, cluster, model)

    def _model(self, index: EnrichedIndex, cluster: Cluster) -> Model:
        with self._loading:
            if index.model not in self._models:
                self._models[index.model] = Store(cluster, index.name).load_model(index.model).model
            return self._models[index.model]
