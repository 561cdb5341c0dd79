"""`senserank.status`, the Python form of the command `status`."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from senserank.api.connection import greet, named_cluster
from senserank.engine.cluster import Cluster
from senserank.engine.errors import EngineError
from senserank.local_stack.services import LocalRedis, LocalStack

if TYPE_CHECKING:
    from opensearchpy import OpenSearch


@dataclass(frozen=True)
class IndexStatus:
    """How much of an index is enriched, and facts of its model if it has one."""

    name: str
    documents: int
    current: int
    stale: int  # edited since it was enriched, or enriched by another model
    not_enriched: int
    unchecked: int = 0  # counted as current, but too many to check for edits here
    drift: float | None = None
    refit: str | None = None  # the reason for one
    fields: tuple[str, ...] | None = None
    pwf_fields: tuple[str, ...] | None = None
    language: str | None = None
    encoder: str | None = None
    model: str | None = None
    sample_size: int | None = None
    terms: int | None = None
    svd_rank: int | None = None
    turning_point: int | None = None
    tuned_weights: dict[str, float] | None = None
    companion: str | None = None  # the hidden index that holds the profiles


@dataclass(frozen=True)
class Status:
    """The state of a cluster, and of one index if one was named."""

    state: str  # "running", "stopped" or "not installed"
    url: str | None = None
    engine: str | None = None
    folder: str | None = None  # of the local stack
    broker: str | None = None  # of the local stack
    index: IndexStatus | None = None


def status(
    index: str | None = None, *, client: "OpenSearch | None" = None, url: str | None = None
) -> Status:
    """Report on the cluster, and on one index. It never starts the local stack.

    :param index: An index, alias or data stream to report on too.
    :param client: An opensearch-py client of the cluster. Give this or `url`.
    :param url: The cluster's URL. Default: SENSERANK_URL, else the local stack.
    :return: The state of the cluster, with that of the index in its `index`.
    """
    cluster, folder, broker = named_cluster(client, url), None, None
    if cluster is None:
        stack, broker = LocalStack(), LocalRedis().url
        folder = str(stack.folder) if stack.is_installed else None
        if (url := stack.url) is None:
            state = "stopped" if stack.is_installed else "not installed"
            if index is not None:
                raise EngineError(f"the local stack is {state}; run `senserank up`, or give --url")
            return Status(state, folder=folder, broker=broker)
        cluster = Cluster.at(url)
    details = None if index is None else _index_status(greet(cluster), index)
    return Status("running", cluster.url, cluster.version(), folder, broker, details)


def _index_status(cluster: Cluster, name: str) -> IndexStatus:
    """Count the index's documents by freshness, and check whether its model still fits them."""
    # These are slow to import, and `up` and `down` need none of them.
    from senserank.indexer.jobs import status as checks
    from senserank.mappings.indexes import existing
    from senserank.mappings.model_store import Store
    from senserank.mappings.records import records_of

    states, store = existing(cluster, name), Store(cluster, name)
    records = records_of(store, states)
    found, record = checks.freshness(store, states, records), records.leading
    counts = found.documents, found.current, found.stale, found.not_enriched, found.unchecked
    if record is None:
        return IndexStatus(name, *counts)
    stored = store.load_model(record.model)
    model = stored.model
    texts = checks.drawn_texts(cluster, states, record.fields)
    drift, refit = checks.refit_advice(model, texts, found.documents)
    if stored.is_outdated:
        refit = "an earlier release fitted the model"
    return IndexStatus(
        name,
        *counts,
        drift=round(drift, 3),
        refit=refit,
        fields=record.fields.names,
        pwf_fields=record.fields.prominent,
        language=model.language.name,
        encoder=model.encoder.name or None,
        model=record.model,
        sample_size=model.sample_size,
        terms=len(model.vocabulary.keys),
        svd_rank=len(model.space.singular_values),
        turning_point=model.space.turning_point,
        tuned_weights=record.weights or None,
        companion=record.companion or None,
    )
