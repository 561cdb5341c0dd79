"""Doing a batch, wherever it runs."""

import threading

from cachetools import LRUCache

from senserank.engine.cluster import Cluster
from senserank.indexer.workers.batches import Batch, BatchResult, Load, RemoveOldValues
from senserank.indexer.workers.enrich import enrich
from senserank.indexer.workers.load import load
from senserank.indexer.workers.old_values import remove_old_values
from senserank.mappings.entries import EnrichedIndex
from senserank.mappings.model_store import Store
from senserank.semantics.model import Model


class Worker:
    """Does a batch of any kind, and keeps the latest models open. Safe to share between threads."""

    def __init__(self) -> None:
        self._models: LRUCache[str, Model] = LRUCache(4)
        self._loading = threading.Lock()

    def __call__(self, batch: Batch, cluster: Cluster) -> BatchResult:
        if isinstance(batch, RemoveOldValues):
            return remove_old_values(batch, cluster)
        model = self._model(batch.index, cluster)
        if isinstance(batch, Load):
            return load(batch, cluster, model)
        return enrich(batch, cluster, model)

    def _model(self, index: EnrichedIndex, cluster: Cluster) -> Model:
        with self._loading:
            if index.model not in self._models:
                self._models[index.model] = Store(cluster, index.name).load_model(index.model).model
            return self._models[index.model]
