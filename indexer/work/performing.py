"""Doing an order, wherever it runs."""

import threading

from cachetools import LRUCache

from senserank.engine.cluster import Cluster
from senserank.indexer.work.copying import copy
from senserank.indexer.work.loading import load
from senserank.indexer.work.orders import Load, Order, Result, Rewrite, Target
from senserank.indexer.work.rewriting import rewrite
from senserank.mappings.store import Store, StoredModel


class Performer:
    """Keeps the latest models open. Safe to share between threads."""

    def __init__(self) -> None:
        self._models: LRUCache[str, StoredModel] = LRUCache(4)
        self._loading = threading.Lock()

    def __call__(self, order: Order, cluster: Cluster) -> Result:
        if isinstance(order, Rewrite) and not order.target.model:
            return rewrite(order, cluster, None)
        stored = self._model(order.target, cluster)
        if isinstance(order, Load):
            return load(order, cluster, stored)
        if isinstance(order, Rewrite):
            return rewrite(order, cluster, stored)
        return copy(order, cluster, stored)

    def _model(self, target: Target, cluster: Cluster) -> StoredModel:
        with self._loading:
            if target.model not in self._models:
                self._models[target.model] = Store(cluster, target.index).load_model(target.model)
            return self._models[target.model]
