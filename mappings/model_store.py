"""Models and index records, kept in one hidden index of the cluster.

Arrays are stored under the hash of their content, so models share WordNet's, in the cluster and
in the disk cache alike.
"""

import base64
import hashlib
import io
import zlib
from collections.abc import Iterable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, TypeVar

import msgspec
import numpy as np
from msgspec import UNSET, UnsetType
from numpy.typing import NDArray

from senserank.engine import bulk
from senserank.engine.cluster import Cluster
from senserank.engine.documents import MAX_READ
from senserank.engine.errors import EngineError, reason_of
from senserank.engine.scan import Scan
from senserank.engine.search import IF_IT_EXISTS
from senserank.mappings import indexes
from senserank.mappings.fields import Fields
from senserank.mappings.profile_codec import PROFILE_FORMAT
from senserank.semantics.analysis.analyzer import ANALYSIS_VERSION
from senserank.semantics.arrays import Strings
from senserank.semantics.encoder import Encoder
from senserank.semantics.errors import InputError
from senserank.semantics.lookalikes import Lookalikes
from senserank.semantics.model import Model
from senserank.semantics.storage import (
    cache_folder,
    from_arrays,
    map_array,
    named_arrays,
    written_whole,
)
from senserank.semantics.word_vectors import WordVectors
from senserank.semantics.wordnet.categories import Categories
from senserank.semantics.wordnet.database import WordNet

STORE_INDEX = "senserank-store"
SCRATCH_PREFIX = "senserank-scratch-"
FORMAT = 2
_READABLE_FORMATS = (1, FORMAT)
_CHUNK_BYTES = 4 << 20
_SENDERS = 3
# With these, an older model goes on reading texts as its profiles were read.
_NEW_IN_ANALYSIS_2: dict[str, NDArray[Any]] = {
    "language_name": np.asarray(""),
    "language_was_chosen": np.asarray(False),
    "vocabulary.usual_lemmas": np.zeros(0, np.int32),
    **dict(named_arrays(Strings.of([]), "vocabulary.variants.")),
    **dict(named_arrays(Lookalikes.of([]), "lookalikes.")),
    **dict(named_arrays(WordVectors.none(), "word_vectors.")),
    **dict(named_arrays(Encoder.none(), "encoder.")),
    "ordered_words": np.asarray(1000),
    **dict(named_arrays(Categories.empty(), "wordnet.categories.")),
    "wordnet.entry_biases": np.zeros(0, np.float32),
    "wordnet.consensus_weight": np.asarray(0.0),
    "wordnet.max_deficit": np.asarray(np.inf),
}

T = TypeVar("T")
Digest = Annotated[str, msgspec.Meta(pattern=r"\A[0-9a-f]+\Z")]  # it becomes a file name


class Record(msgspec.Struct, frozen=True):
    """How an index is enriched. That of an alias or data stream is for its future indexes."""

    model: Digest
    fields: Fields
    weights: dict[str, float] = {}  # by signal; none unless `tune` stored them
    companion: str = ""  # format 1 had none
    uuid: str = ""  # of the index; an alias or data stream has none
    history: str = ""  # as in `IndexState`
    mapped: tuple[str, ...] = ()  # those of the fields that its mapping had
    is_named: bool = False  # the user enriched it by this name
    format: int = FORMAT


class _Array(msgspec.Struct, frozen=True):
    """One array of a model, named by the hash of its `.npy` file."""

    digest: Digest
    size: int  # of the .npy file

    @property
    def chunks(self) -> dict[str, int]:
        """The document id and first byte of each chunk."""
        return {f"array:{self.digest}:{at}": at for at in range(0, self.size, _CHUNK_BYTES)}


def cached_path(digest: str) -> Path:
    """Return where this machine keeps its copy of an array."""
    return cache_folder("arrays") / f"{digest}.npy"


class Manifest(msgspec.Struct, frozen=True):
    """Lists the arrays of a model, and the versions that it was made with."""

    arrays: dict[str, _Array]
    format: int = FORMAT
    # Format 1 has no versions, and its id is the hash of just what it has.
    analysis: int | UnsetType = UNSET
    profile_format: int | UnsetType = UNSET

    @property
    def id(self) -> str:
        """The model's id, which is the hash of this manifest."""
        return _digest(msgspec.json.encode(self, order="sorted"))[:16]


@dataclass(frozen=True)
class StoredModel:
    """A model together with its id in the store."""

    id: str
    model: Model
    analysis: int = ANALYSIS_VERSION  # the version that it was fitted with

    @property
    def is_outdated(self) -> bool:
        """Whether a model that this release fits would read text better."""
        return self.analysis < ANALYSIS_VERSION


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:32]


def _is_cached(entry: _Array) -> bool:
    path = cached_path(entry.digest)
    return path.exists() and path.stat().st_size == entry.size


def check_store(cluster: Cluster) -> None:
    """Raise EngineError unless we may read the store, whether or not it exists yet."""
    cluster.get(STORE_INDEX, "_source", "nothing")


class Store:
    """Reads and writes the hidden index that holds models, records and checkpoints."""

    def __init__(self, cluster: Cluster, index: str) -> None:
        self.cluster = cluster
        # A scratch index has a store of its own, so that deleting both leaves nothing behind.
        self.name = f"{index}-store" if index.startswith(SCRATCH_PREFIX) else STORE_INDEX

    def records(self, names: Iterable[str]) -> dict[str, Record]:
        """Return the records stored under these names of indexes, aliases and data streams."""
        ids, records = [f"index:{name}" for name in dict.fromkeys(names)], {}
        for start in range(0, len(ids), MAX_READ):
            body = {"ids": ids[start : start + MAX_READ]}
            for item in self.cluster.request("POST", (self.name, "_mget"), body)["docs"]:
                error = item.get("error")
                if error and error.get("type") != "index_not_found_exception":
                    raise EngineError(f"cannot read from {self.name!r}: {reason_of(error)}")
                if item.get("found"):
                    name = item["_id"].partition(":")[2]
                    records[name] = self.converted(item["_id"], item["_source"], Record)
        return records

    def all_records(self) -> dict[str, Record]:
        """Return every record, as of the store's last refresh."""
        return self.records(name.partition(":")[2] for name in self.ids().get("index", []))

    def save_records(self, records: Mapping[str, Record]) -> None:
        """Store each record under its name."""
        self._write_all({f"index:{name}": record for name, record in records.items()})

    def refresh(self) -> None:
        """Make the latest writes visible to `ids` and `all_records`."""
        self.cluster.request("POST", (self.name, "_refresh"), reply=Any, **IF_IT_EXISTS)

    def ids(self) -> dict[str, list[str]]:
        """List the ids in the store by their kind: "index", "model" and so on."""
        scan = Scan(self.cluster, self.name, indexes.EVERYTHING, parameters=IF_IT_EXISTS)
        ids: dict[str, list[str]] = {}
        for hit in scan.hits(-1, scan.highest()):
            ids.setdefault(hit.id.partition(":")[0], []).append(hit.id)
        return ids

    def create(self) -> None:
        """Create the store, unless it exists."""
        if not self._exists():  # creating needs a right of its own
            indexes.create(self.cluster, self.name, indexes.definition("store"))

    def save_ahead(self, wordnet: WordNet) -> None:
        """Store WordNet in a new store, which can be done while a model is being fitted."""
        if not self._exists():
            self.create()
            for _, array in named_arrays(wordnet):
                self._save_array(array)

    def save_model(self, model: Model) -> StoredModel:
        """Store those arrays of a model that the store lacks, and then its manifest."""
        self.create()
        arrays = dict(named_arrays(model))
        with ThreadPoolExecutor(_SENDERS) as threads:
            entries = threads.map(self._save_array, arrays.values())
            named = dict(zip(arrays, entries, strict=True))
        manifest = Manifest(named, FORMAT, ANALYSIS_VERSION, PROFILE_FORMAT)
        self.write(f"model:{manifest.id}", manifest)  # last, so a model is whole or absent
        return StoredModel(manifest.id, model)

    def load_model(self, model_id: str) -> StoredModel:
        """Map a model into memory, and first fetch any array that this machine lacks."""
        manifest = self.read(f"model:{model_id}", Manifest)
        if manifest is None or manifest.id != model_id:
            raise self._damaged(f"model {model_id}")
        analysis = manifest.analysis or 1
        if analysis > ANALYSIS_VERSION or (manifest.profile_format or 1) > PROFILE_FORMAT:
            raise InputError(f"model {model_id} was made by a later release; upgrade senserank")
        arrays = {name: self._array(entry) for name, entry in manifest.arrays.items()}
        if analysis == 1:
            arrays = _NEW_IN_ANALYSIS_2 | arrays
        return StoredModel(model_id, from_arrays(Model, arrays.__getitem__), analysis)

    def _exists(self) -> bool:
        return bool(indexes.matching(self.cluster, self.name))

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
        """Map one array from the disk cache, which is filled from the store if need be."""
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
        """Return one stored document as the type `kind`, or None if there is none."""
        source = self.cluster.get(self.name, "_source", name)
        return None if source is None else self.converted(name, source, kind)

    def converted(self, name: str, source: dict[str, Any], kind: type[T]) -> T:
        """Check a stored document's format, and convert it to the type `kind`."""
        if source.get("format") not in _READABLE_FORMATS:
            raise InputError(
                f"{name} is stored in format {source.get('format')}, and this release reads "
                f"formats up to {FORMAT}; upgrade senserank"
            )
        try:
            return msgspec.convert(source, kind)
        except msgspec.ValidationError as error:
            raise self._damaged(name) from error

    def write(self, name: str, source: Any) -> None:
        """Store one document under an id."""
        self._write_all({name: source})

    def _write_all(self, sources: Mapping[str, Any]) -> None:
        actions = [bulk.index_action(source, _id=name) for name, source in sources.items()]
        for name, outcome in zip(
            sources, bulk.write(self.cluster, self.name, actions), strict=True
        ):
            if outcome.error:
                raise EngineError(f"cannot store {name}: {outcome.reason}", outcome.status)

    def delete(self, names: Sequence[str]) -> None:
        """Delete documents by their ids."""
        if self._exists():  # a bulk request might create it
            bulk.write(self.cluster, self.name, [bulk.delete_action(_id=name) for name in names])

    def _damaged(self, what: str) -> InputError:
        return InputError(
            f"{what} is missing or damaged in {self.name!r}; restore that index, or delete it and "
            "run `senserank enrich`"
        )
