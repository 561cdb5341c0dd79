"""Removing the models that no index uses, but none that a job is just putting to use."""

import time
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

import msgspec

from senserank.mappings import indexes
from senserank.mappings.store import FORMAT, Manifest, Store, cached_path
from senserank.semantics.errors import InputError

_MARK_SECONDS = {"saving": 600, "pruning": 120}  # after which its process counts as dead
_NOTES = ("index", "progress", "copy")  # the kinds of entry that describe one index


class _Mark(msgspec.Struct):
    until: float
    format: int = FORMAT


@dataclass(frozen=True)
class Pruning:
    models: list[str]
    bytes: int  # of their own arrays, uncompressed
    records: list[str]  # of indexes that are gone


@contextmanager
def saving(store: Store) -> Iterator[None]:
    """Keeps `prune` away between storing a model and naming it in a record."""
    store.create()
    with _marked(store, "saving"):
        while _is_marked(store, ["pruning"]):
            time.sleep(1)
        yield


def prune(store: Store, *, dry_run: bool) -> Pruning:
    if not indexes.resolve(store.cluster, store.name):
        return Pruning([], 0, [])
    if dry_run:
        return _unused(store, _entries(store))[0]
    with _marked(store, "pruning"):
        entries = _entries(store)
        if _is_marked(store, entries.get("saving", [])):
            raise InputError("a job is storing a model just now; try again in a minute")
        pruning, doomed = _unused(store, entries)
        store.delete([*doomed, *entries.get("saving", [])])
    for name in doomed:
        kind, digest, *_ = name.split(":")
        if kind == "array" and digest.isalnum():
            cached_path(digest).unlink(missing_ok=True)
    return pruning


def forget(store: Store, index: str) -> None:
    store.delete([f"{kind}:{index}" for kind in _NOTES])


def _unused(store: Store, entries: dict[str, list[str]]) -> tuple[Pruning, list[str]]:
    used, gone = set(), []
    for index in (name.partition(":")[2] for name in entries.get("index", [])):
        states = [state for state in indexes.resolve(store.cluster, index) if state.name == index]
        if states and (record := store.record(states[0])):
            used.add(f"model:{record.model}")
        else:
            gone.append(index)
    manifests = {name: store.read(name, Manifest) for name in entries.get("model", [])}
    arrays = {name: set(item.arrays.values()) for name, item in manifests.items() if item}
    kept = {array for name in used for array in arrays.get(name, ())}
    freed = {array for own in arrays.values() for array in own} - kept
    models = sorted(manifests.keys() - used)
    chunks = set(entries.get("array", [])) - {chunk for array in kept for chunk in array.chunks}
    notes = [f"{kind}:{index}" for kind in _NOTES for index in gone]
    ids = [name.partition(":")[2] for name in models]
    return Pruning(ids, sum(array.size for array in freed), gone), [*notes, *models, *chunks]


def _entries(store: Store) -> dict[str, list[str]]:
    """The ids in the store, by kind."""
    (state,) = indexes.existing(store.cluster, store.name)
    extent = state.measure(store.cluster)
    store.cluster.refresh(store.name)
    entries: dict[str, list[str]] = {}
    for ref in state.walk(store.cluster, extent):
        entries.setdefault(ref.id.partition(":")[0], []).append(ref.id)
    return entries


@contextmanager
def _marked(store: Store, kind: str) -> Iterator[None]:
    """Each side sets its mark before it looks for the other's, so one of them always yields."""
    name = f"{kind}:{uuid.uuid4().hex}" if kind == "saving" else kind
    store.write(name, _Mark(time.time() + _MARK_SECONDS[kind]))
    try:
        yield
    finally:
        store.delete([name])


def _is_marked(store: Store, names: list[str]) -> bool:
    marks = (store.read(name, _Mark) for name in names)
    return any(mark and mark.until > time.time() for mark in marks)
