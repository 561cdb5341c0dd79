"""Models and index records, kept in one hidden index of the cluster.

Arrays are stored under the hash of their content, so models share WordNet's, in the cluster and
in the disk cache alike.
"""

import base64
import hashlib
import io
import zlib
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, TypeVar

import msgspec
import numpy as np
from numpy.typing import NDArray

from senserank.engine import bulk
from senserank.engine.cluster import Cluster
from senserank.engine.errors import EngineError
from senserank.mappings import indexes
from senserank.mappings.fields import Fields
from senserank.semantics.errors import InputError
from senserank.semantics.model import Model
from senserank.semantics.storage import (
    cache_folder,
    from_arrays,
    map_array,
    named_arrays,
    written_whole,
)
from senserank.semantics.wordnet.compiled import WordNet

STORE_INDEX = "senserank-store"
SCRATCH_PREFIX = "senserank-scratch-"
FORMAT = 1
_CHUNK_BYTES = 4 << 20
_SENDERS = 3

T = TypeVar("T")
Digest = Annotated[str, msgspec.Meta(pattern=r"\A[0-9a-f]+\Z")]  # it becomes a file name


class Record(msgspec.Struct, frozen=True):
    model: Digest
    fields: Fields
    weights: dict[str, float] = {}  # by signal; none unless `tune` stored them
    format: int = FORMAT


class _Array(msgspec.Struct, frozen=True):
    digest: Digest
    size: int  # of the .npy file

    @property
    def chunks(self) -> dict[str, int]:
        """The document id and first byte of each chunk."""
        return {f"array:{self.digest}:{at}": at for at in range(0, self.size, _CHUNK_BYTES)}


def cached_path(digest: str) -> Path:
    return cache_folder("arrays") / f"{digest}.npy"


class Manifest(msgspec.Struct, frozen=True):
    arrays: dict[str, _Array]
    format: int = FORMAT

    @property
    def id(self) -> str:
        return _digest(msgspec.json.encode(self, order="sorted"))[:16]


@dataclass(frozen=True)
class StoredModel:
    id: str
    model: Model


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:32]


def _is_cached(entry: _Array) -> bool:
    path = cached_path(entry.digest)
    return path.exists() and path.stat().st_size == entry.size


def check_store(cluster: Cluster) -> None:
    """That we may read it, whether or not it exists yet."""
    cluster.get(STORE_INDEX, "_source", "nothing")


class Store:
    def __init__(self, cluster: Cluster, index: str) -> None:
        self.cluster = cluster
        # A scratch index has a store of its own, so that deleting both leaves nothing behind.
        self.name = f"{index}-store" if index.startswith(SCRATCH_PREFIX) else STORE_INDEX

    def record(self, index: indexes.IndexState) -> Record | None:
        # A record outlives its index. One made again under that name starts afresh.
        return self.record_named(index.name) if index.has_our_fields else None

    def record_named(self, index: str) -> Record | None:
        return self.read(f"index:{index}", Record)

    def save_record(self, index: indexes.IndexState, record: Record) -> None:
        self.write(f"index:{index.name}", record)

    def create(self) -> None:
        if not self.cluster.get(self.name, "_settings"):  # creating needs a right of its own
            indexes.create(self.cluster, self.name, indexes.definition("store"))

    def save_ahead(self, wordnet: WordNet) -> None:
        """Most of a first model's bytes, which can travel while the rest is being fitted."""
        if not self.cluster.get(self.name, "_settings"):
            self.create()
            for _, array in named_arrays(wordnet):
                self._save_array(array)

    def save_model(self, model: Model) -> StoredModel:
        self.create()
        arrays = dict(named_arrays(model))
        with ThreadPoolExecutor(_SENDERS) as threads:
            entries = threads.map(self._save_array, arrays.values())
            manifest = Manifest(dict(zip(arrays, entries, strict=True)))
        self.write(f"model:{manifest.id}", manifest)  # last, so a model is whole or absent
        return StoredModel(manifest.id, model)

    def load_model(self, model_id: str) -> StoredModel:
        manifest = self.read(f"model:{model_id}", Manifest)
        if manifest is None or manifest.id != model_id:
            raise self._damaged(f"model {model_id}")
        arrays = manifest.arrays
        return StoredModel(model_id, from_arrays(Model, lambda name: self._array(arrays[name])))

    def _save_array(self, array: NDArray[Any]) -> _Array:
        buffer = io.BytesIO()
        np.save(buffer, array, allow_pickle=False)
        content = buffer.getvalue()
        entry = _Array(_digest(content), len(content))
        found = self.cluster.request(
            "POST", (self.name, "_mget"), {"ids": list(entry.chunks)}, stored_fields="_none_"
        )
        for (name, at), state in zip(entry.chunks.items(), found["docs"], strict=True):
            if not state.get("found"):
                data = zlib.compress(content[at : at + _CHUNK_BYTES], 1)
                self.write(name, {"format": FORMAT, "data": data})
        if not _is_cached(entry):
            self._cache(entry, content)
        return entry

    def _array(self, entry: _Array) -> NDArray[Any]:
        path = cached_path(entry.digest)
        if not _is_cached(entry):
            chunks = (self.read(name, dict[str, Any]) for name in entry.chunks)
            content = b"".join(zlib.decompress(base64.b64decode(c["data"])) for c in chunks if c)
            if _digest(content) != entry.digest:
                raise self._damaged(f"array {entry.digest}")
            self._cache(entry, content)
        return map_array(path)

    def _cache(self, entry: _Array, content: bytes) -> None:
        with written_whole(cached_path(entry.digest)) as draft:
            draft.write_bytes(content)

    def read(self, name: str, kind: type[T]) -> T | None:
        source = self.cluster.get(self.name, "_source", name)
        if source is None:
            return None
        if source.get("format") != FORMAT:
            raise InputError(
                f"{name} is stored in format {source.get('format')}, and this release reads "
                f"format {FORMAT}; upgrade senserank"
            )
        try:
            return msgspec.convert(source, kind)
        except msgspec.ValidationError as error:
            raise self._damaged(name) from error

    def write(self, name: str, source: Any) -> None:
        (outcome,) = bulk.write(self.cluster, self.name, [bulk.index_action(source, _id=name)])
        if outcome.error:
            raise EngineError(f"cannot store {name}: {outcome.reason}", outcome.status)

    def delete(self, names: Sequence[str]) -> None:
        if self.cluster.get(self.name, "_settings"):  # a bulk request might create it
            bulk.write(self.cluster, self.name, [bulk.delete_action(_id=name) for name in names])

    def _damaged(self, what: str) -> InputError:
        return InputError(
            f"{what} is missing or damaged in {self.name!r}; restore that index, or delete it and "
            "run `senserank enrich`"
        )
