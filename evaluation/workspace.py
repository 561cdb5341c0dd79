"""Provides the indexes that an evaluation runs on."""

import logging
import uuid
from collections.abc import Iterator
from contextlib import contextmanager

from senserank.engine.cluster import Cluster
from senserank.engine.errors import EngineError
from senserank.engine.search import count
from senserank.evaluation.collection import Collection
from senserank.indexer.jobs.index import IndexJob, IndexOptions
from senserank.indexer.readers.corpus import open_corpus
from senserank.indexer.training import choose_fields
from senserank.mappings import indexes
from senserank.mappings.companion import companion_name
from senserank.mappings.model_store import SCRATCH_PREFIX, Store
from senserank.mappings.records import open_index
from senserank.semantics.errors import InputError

log = logging.getLogger(__name__)

_MAX_TERMS = 60_000  # in one query, below the engine's default limit


@contextmanager
def scratch_index(cluster: Cluster) -> Iterator[str]:
    """Yield a name for a temporary index, and afterwards delete it with its companion and model."""
    name = f"{SCRATCH_PREFIX}{uuid.uuid4().hex[:12]}"
    try:
        yield name
    finally:
        _delete(cluster, name, companion_name(name), Store(cluster, name).name)


def _delete(cluster: Cluster, *names: str) -> None:
    """Delete the indexes, and only warn of one that can't be deleted."""
    for name in names:
        try:
            cluster.request("DELETE", (name,), ignore_unavailable="true")
        except EngineError as error:
            log.warning(f"The index {name!r} is left behind: {error}")


@contextmanager
def indexed(
    cluster: Cluster,
    collection: Collection,
    index: str | None,
    options: IndexOptions,
    *,
    must_exist: bool = False,
) -> Iterator[str]:
    """Yield the name of an index that holds the collection's corpus.

    If `index` exists, it is only read. If it doesn't, it is made and kept, unless it `must_exist`.
    If it is None, a temporary index is used.
    """
    if index is None:
        with scratch_index(cluster) as name:
            _load(cluster, name, collection, options)
            yield name
        return
    if not must_exist and not indexes.resolve(cluster, index):
        try:
            _load(cluster, index, collection, options)
        except BaseException:
            # Or the next run would take half a corpus for the whole.
            _delete(cluster, index, companion_name(index))
            raise
    else:
        known = open_index(cluster, index).leading.fields
        choose_fields(options.fields, options.pwf_fields, known)  # refuses other fields
        log.info(f"Using the {count(cluster, index):,} documents that are in {index!r}")
        _check_ids(cluster, index, collection)
    yield index


def _load(cluster: Cluster, index: str, collection: Collection, options: IndexOptions) -> None:
    """Index the collection's corpus."""
    with open_corpus(collection.corpus) as corpus:
        report = IndexJob(cluster, index, corpus, options).run()
    if report.rejected:
        log.warning(f"The figures leave out {report.rejected:,} rejected documents")
    _check_ids(cluster, index, collection)


def _check_ids(cluster: Cluster, index: str, collection: Collection) -> None:
    """Warn if some relevant documents are not in the index, and raise InputError if none is."""
    judged = collection.judgments.values()
    relevant = sorted({key for grades in judged for key, grade in grades.items() if grade})
    found = sum(
        count(cluster, index, {"ids": {"values": relevant[at : at + _MAX_TERMS]}})
        for at in range(0, len(relevant), _MAX_TERMS)
    )
    if not found:
        raise InputError(
            f"no relevant document, such as {relevant[0]!r}, is among the corpus's ids; "
            "check the judgments' columns and --id-field"
        )
    if found < len(relevant):
        log.warning(
            f"{len(relevant) - found:,} of {len(relevant):,} relevant documents are not in the "
            "index, and count as missed"
        )
