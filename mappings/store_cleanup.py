"""Removing the models that no index uses, but none that a job is just putting to use."""

import time
import uuid
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager

import msgspec

from senserank.mappings.model_store import FORMAT, Manifest, Store, cached_path
from senserank.semantics.errors import InputError

_MARK_SECONDS = {"saving": 600, "pruning": 120}  # after which its process counts as dead
_KINDS_OF_AN_INDEX = ("index", "checkpoint", "origins", "progress", "copy")  # the last 2: format 1


class _Mark(msgspec.Struct):
    """Says that a process is saving or pruning, until a time by which it must have died."""

    until: float
    format: int = FORMAT


class StoreInUse(InputError):
    """A job is storing a model."""


@contextmanager
def saving(store: Store) -> Iterator[None]:
    """Keep `prune` away between storing a model and naming it in a record."""
    store.create()
    with _marked(store, "saving"):
        while _is_marked(store, ["pruning"]):
            time.sleep(1)
        yield


@contextmanager
def pruning(store: Store) -> Iterator[None]:
    """Keep jobs from storing a model meanwhile. Raises StoreInUse if one is doing so."""
    with _marked(store, "pruning"):
        store.refresh()
        marks = store.ids().get("saving", [])
        if _is_marked(store, marks):
            raise StoreInUse("a job is storing a model just now; try again in a minute")
        store.delete(marks)
        yield


def forget(store: Store, names: Iterable[str]) -> None:
    """Delete the records and checkpoints of these indexes and aliases."""
    store.delete([f"{kind}:{name}" for name in names for kind in _KINDS_OF_AN_INDEX])


def model_ids(store: Store) -> set[str]:
    """List the models in the store."""
    return {name.partition(":")[2] for name in store.ids().get("model", [])}


def remove_models(store: Store, doomed: Collection[str], *, dry_run: bool) -> int:
    """Delete models, and the arrays that no other has. Returns those arrays' bytes."""
    manifests = {name: store.read(f"model:{name}", Manifest) for name in model_ids(store)}
    arrays = {name: set(item.arrays.values()) for name, item in manifests.items() if item}
    kept = {array for name, own in arrays.items() if name not in doomed for array in own}
    freed = {array for own in arrays.values() for array in own} - kept
    if not dry_run:
        chunks = set(store.ids().get("array", [])) - {c for array in kept for c in array.chunks}
        store.delete([*(f"model:{name}" for name in doomed), *chunks])
        for array in freed:
            cached_path(array.digest).unlink(missing_ok=True)
    return sum(array.size for array in freed)


@contextmanager
def _marked(store: Store, kind: str) -> Iterator[None]:
    """Hold a mark in the store.

    Each side sets its mark before it looks for the other's, so one of them always yields.
    """
    name = f"{kind}:{uuid.uuid4().hex}" if kind == "saving" else kind
    store.write(name, _Mark(time.time() + _MARK_SECONDS[kind]))
    try:
        yield
    finally:
        store.delete([name])


def _is_marked(store: Store, names: list[str]) -> bool:
    marks = (store.read(name, _Mark) for name in names)
    return any(mark and mark.until > time.time() for mark in marks)
