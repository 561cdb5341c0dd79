"""Taking the old values of releases 0.1 and 0.2 out of documents, where that is safe."""

import re
import uuid
from functools import partial
from typing import Any

from senserank.engine.cluster import Cluster
from senserank.engine.errors import EngineError
from senserank.indexer.jobs.dispatcher import Dispatcher
from senserank.indexer.workers.batches import RemoveOldValues
from senserank.mappings.indexes import EVERYTHING, IndexState
from senserank.mappings.old_values import OLD_PROFILE, maps_old_values
from senserank.semantics.errors import InputError

MIN_GC_SECONDS = 1
MAX_PASSES = 4  # a document that changes during one is left to the next

_SECONDS = {"nanos": 1e-9, "micros": 1e-6, "ms": 1e-3, "s": 1, "m": 60, "h": 3600, "d": 86400}
_BLOCKS = (
    "index.blocks.write",
    "index.blocks.read_only",
    "index.blocks.read_only_allow_delete",
    "index.append_only.enabled",
)
_VECTORS = {"dense_vector", "sparse_vector", "rank_vectors"}
_INFERRED = {"semantic_text", "semantic"}


def indexes_to_clean(
    cluster: Cluster, states: list[IndexState], *, is_thorough: bool
) -> list[IndexState]:
    """List the indexes that have old values. Raises InputError if one can't be rewritten safely.

    With `is_thorough` it also lists those that may hold them unmapped, as a copy does.
    """
    suspects = [state for state in states if is_thorough or maps_old_values(state)]
    due = [state for state in suspects if state.count(cluster, _suspect_documents(state))]
    for state in due:
        if hazard := _rewrite_hazard(state) or _credential_hazard(cluster, state):
            raise InputError(f"cannot take the old values out of {state.name!r} safely: {hazard}")
    return due


def _suspect_documents(state: IndexState) -> dict[str, Any]:
    return {"exists": {"field": OLD_PROFILE}} if maps_old_values(state) else EVERYTHING


def remove_old_values(cluster: Cluster, states: list[IndexState], dispatcher: Dispatcher) -> None:
    """Rewrite the documents of indexes that `indexes_to_clean` has listed."""
    for state in states:
        query = _suspect_documents(state)
        # A data stream takes no versions, so it has none to keep.
        keeps_versions = not state.data_stream
        order_for = partial(
            RemoveOldValues,
            state.name,
            gc_seconds=_gc_seconds(state),
            keeps_versions=keeps_versions,
        )
        for _ in range(MAX_PASSES if maps_old_values(state) else 1):
            rejected = dispatcher.rejects.count
            total = state.count(cluster, query)
            if not dispatcher.run(state.name, state.refs(cluster, query), order_for, total):
                break
            cluster.refresh(state.name)
            if dispatcher.rejects.count > rejected:
                break


def _gc_seconds(state: IndexState) -> float:
    """Return for how long the engine remembers the version of a deleted document."""
    found = re.fullmatch(r"(\d+) *([a-z]+)", state.settings.get("index.gc_deletes", "60s").lower())
    return int(found[1]) * _SECONDS.get(found[2], 0) if found else 0


def _rewrite_hazard(state: IndexState) -> str | None:
    """Say why reading a document and writing it back might lose or change something."""
    source, settings, types = state.mapping.get("_source", {}), state.settings, state.types.values()
    if not source.get("enabled", True):
        return "it keeps no _source"
    if source.get("excludes") or source.get("includes"):
        return "it keeps fields out of _source"
    if state.rebuilds_source:
        return "its _source is rebuilt from indexed values"
    # From Elasticsearch 9.2 this is the default, which the settings don't show.
    is_recent = 9_000_000 <= int(settings.get("index.version.created", 0)) < 100_000_000
    hides_vectors = settings.get("index.mapping.exclude_source_vectors", str(is_recent).lower())
    if hides_vectors == "true" and not _VECTORS.isdisjoint(types):
        return "it may keep vectors out of _source"
    if (pipeline := settings.get("index.final_pipeline", "_none")) != "_none":
        return f"its final pipeline {pipeline!r} would run again"
    if not _INFERRED.isdisjoint(types):
        return "its semantic fields would be inferred again"
    if block := next((name for name in _BLOCKS if settings.get(name) == "true"), None):
        return f"{block} forbids it"
    if _gc_seconds(state) < MIN_GC_SECONDS:
        return (
            f"its index.gc_deletes is under {MIN_GC_SECONDS}s, so a deleted document could return"
        )
    return None


def _credential_hazard(cluster: Cluster, state: IndexState) -> str | None:
    """Say why our credential must not write documents back, if it must not.

    Both engines refuse any update from one that sees documents masked or filtered.
    """
    absent = f"senserank-probe-{uuid.uuid4().hex}"
    try:
        cluster.request("POST", (state.name, "_update", absent), {"doc": {}}, routing=absent)
    except EngineError as error:
        if error.status != 404:
            return f"this credential may see them masked or filtered, or may not write ({error})"
    return None
