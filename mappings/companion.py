"""The companion: a hidden index of ours, with one entry for each of the user's documents."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

from xxhash import xxh3_64_hexdigest

from senserank.engine import bulk
from senserank.engine.cluster import Cluster
from senserank.engine.documents import MAX_READ
from senserank.engine.errors import EngineError
from senserank.engine.scan import Scan
from senserank.engine.search import (
    IF_IT_EXISTS,
    MAX_HITS,
    EngineHit,
    aggregate,
    count,
    search_whole,
)
from senserank.mappings import indexes, profile_codec
from senserank.mappings.entries import EnrichedIndex, Entry, packed, unpacked
from senserank.mappings.model_store import SCRATCH_PREFIX
from senserank.semantics.counts import Counts
from senserank.semantics.model import Model
from senserank.semantics.profiles import Profiles

PREFIX = "senserank-companion-"
DOCUMENTS_PER_SHARD = 20_000_000
_WITH_ENTRIES: dict[str, Any] = {"_source": False, "docvalue_fields": ["entry"]}

DocumentPlace = tuple[EnrichedIndex, str, str | None]  # a document's index, id and routing


def companion_name(name: str) -> str:
    """Return the name of the companion for an index, alias or data stream.

    It is a hash, so that no pattern, template or role that is meant for `name` matches it.
    """
    if name.startswith(SCRATCH_PREFIX):
        return f"{name}-companion"
    return PREFIX + xxh3_64_hexdigest(name.encode())


def all_companions(cluster: Cluster) -> list[str]:
    """List the companions in a cluster."""
    return indexes.matching(cluster, f"{PREFIX}*")


def entries_of(index: EnrichedIndex) -> dict[str, Any]:
    """Build a query for all entries of an index."""
    return {"term": {"index": index.label}}


def usable_entries_of(index: EnrichedIndex) -> dict[str, Any]:
    """Build a query for the entries of an index's present model, fields and history."""
    return {"term": {"basis": index.basis}}


def outdated_entries_of(index: EnrichedIndex) -> dict[str, Any]:
    """Build a query for the entries made before a refit, an upgrade or a restore."""
    return {"bool": {"filter": entries_of(index), "must_not": usable_entries_of(index)}}


@dataclass(frozen=True)
class Companion:
    """Reads and writes the entries in one companion. One that doesn't exist reads as empty."""

    cluster: Cluster
    name: str

    @property
    def _write_alias(self) -> str:
        """Writes go through an alias, so that a late one can't make a deleted companion again."""
        return f"{self.name}-write"

    def exists(self) -> bool:
        """Whether the index has been created."""
        return bool(indexes.matching(self.cluster, self.name))

    def create(self, documents: int) -> None:
        """Create the index, with enough shards for so many documents."""
        body = indexes.definition("companion")
        body["settings"]["index.number_of_shards"] = documents // DOCUMENTS_PER_SHARD + 1
        body["aliases"] = {self._write_alias: {"is_hidden": True}}
        indexes.create(self.cluster, self.name, body)

    def drop(self) -> None:
        """Delete the whole index."""
        self.cluster.request("DELETE", (self.name,), reply=Any, **IF_IT_EXISTS)

    def refresh(self) -> None:
        """Make the latest entries readable."""
        self.cluster.request("POST", (self.name, "_refresh"), reply=Any, **IF_IT_EXISTS)

    def read(self, wanted: Sequence[DocumentPlace]) -> list[Entry | None]:
        """Return each document's entry, or None where it has none that can be read."""
        found: dict[tuple[int, str, str | None], Entry] = {}
        for start in range(0, len(wanted), MAX_READ):
            part = wanted[start : start + MAX_READ]
            keys = [index.key_of(id, routing) for index, id, routing in part]
            for entry in self._search({"ids": {"values": keys}}, len(keys)):
                found[entry.owner, entry.id, entry.routing] = entry
        return [found.get((index.owner, id, routing)) for index, id, routing in wanted]

    def with_title(self, bases: Sequence[str], title_key: int, size: int) -> list[Entry]:
        """Find up to `size` entries with a title's key, among those of these bases."""
        filters = [{"terms": {"basis": bases}}, {"term": {"title": title_key}}]
        return self._search({"bool": {"filter": filters}}, size)

    def with_senses(self, bases: Sequence[str], sense_ids: Iterable[str], size: int) -> list[Entry]:
        """Find the entries with most of these senses, where a rare one counts more."""
        senses = [{"term": {"senses": sense_id}} for sense_id in sense_ids]
        query = {"filter": {"terms": {"basis": bases}}, "should": senses, "minimum_should_match": 1}
        return self._search({"bool": query}, size) if senses else []

    def count(self, query: Any) -> int:
        """Count the entries that match a query."""
        return count(self.cluster, self.name, query, **IF_IT_EXISTS)

    def scan(self, query: Any) -> Scan:
        """Return a scan of the matching entries, by the `_seq_no` of their documents."""
        return Scan(self.cluster, self.name, query, "seq_no", IF_IT_EXISTS)

    def listed(self, query: Any, after: int, end: int) -> Iterator[tuple[str, Entry | None]]:
        """Yield the key and entry of each match in a range of `_seq_no`.

        A damaged entry comes as None.
        """
        hits = self.scan(query).hits(after, end, **_WITH_ENTRIES)
        return ((hit.id, _entry_in(hit)) for hit in hits)

    def damaged(self, index: EnrichedIndex, model: Model) -> list[str]:
        """List the keys of damaged entries among those written last.

        Only a stray write can damage one, so older entries are not read again.
        """
        body = {"query": usable_entries_of(index), "size": MAX_HITS, "sort": {"_seq_no": "desc"}}
        hits = search_whole(self.cluster, self.name, body | _WITH_ENTRIES, **IF_IT_EXISTS)
        keys = []
        for start in range(0, len(hits), MAX_READ):
            part = hits[start : start + MAX_READ]
            profiles = [entry.profile if entry else b"" for entry in map(_entry_in, part)]
            _, is_sound = profile_codec.decode(profiles, model)
            keys += [hit.id for hit, sound in zip(part, is_sound, strict=True) if not sound]
        return keys

    def labels(self) -> list[str]:
        """List the labels of the indexes that it has entries of."""
        by_index = {"terms": {"field": "index", "size": MAX_HITS}}
        found = aggregate(self.cluster, self.name, indexes.EVERYTHING, by_index, **IF_IT_EXISTS)
        return [bucket["key"] for bucket in found.get("buckets", [])]

    def write(
        self, index: EnrichedIndex, entries: Sequence[Entry], profiles: Profiles, model: Model
    ) -> list[bulk.ItemResult]:
        """Store entries, with their profiles' titles and senses in searchable form."""
        searchable = zip(
            profiles.title_keys.tolist(), sense_ids(profiles.table, model), strict=True
        )
        actions = [
            bulk.index_action(
                {
                    "index": index.label,
                    "basis": index.basis,
                    "seq_no": entry.seq_no,
                    "title": title_key or None,
                    "senses": sense_ids,
                    "entry": packed(entry),
                },
                _id=index.key_of(entry.id, entry.routing),
            )
            for entry, (title_key, sense_ids) in zip(entries, searchable, strict=True)
        ]
        return bulk.write(self.cluster, self._write_alias, actions, require_alias="true")

    def delete(self, keys: Sequence[str]) -> int:
        """Delete entries by their keys. Returns how many there were."""
        deleted = 0
        for start in range(0, len(keys), MAX_HITS):
            actions = [bulk.delete_action(_id=key) for key in keys[start : start + MAX_HITS]]
            outcomes = bulk.write(self.cluster, self._write_alias, actions)
            if failure := next((outcome for outcome in outcomes if outcome.error), None):
                raise EngineError(
                    f"cannot delete from {self.name!r}: {failure.reason}", failure.status
                )
            deleted += sum(outcome.status == 200 for outcome in outcomes)
        return deleted

    def delete_index(self, label: str) -> int:
        """Delete all entries of one index. Returns how many there were."""
        # `_delete_by_query` would need more rights, and cluster-wide ones for its scroll.
        body = {"query": {"term": {"index": label}}, "size": MAX_HITS, "sort": "_doc"}
        body |= {"_source": False, "track_total_hits": False}
        deleted = 0
        while True:
            self.refresh()
            hits = search_whole(self.cluster, self.name, body, **IF_IT_EXISTS)
            if not (gone := self.delete([hit.id for hit in hits])):
                return deleted
            deleted += gone

    def _search(self, query: Any, size: int) -> list[Entry]:
        # Loading stored fields would take longer than all the rest.
        body = {"query": query, "size": size, "track_total_hits": False, "stored_fields": "_none_"}
        body["docvalue_fields"] = ["entry"]
        hits = search_whole(self.cluster, self.name, body, **IF_IT_EXISTS)
        return [entry for entry in map(_entry_in, hits) if entry]


def _entry_in(hit: EngineHit) -> Entry | None:
    return unpacked(hit.fields.get("entry", [""])[0])


def sense_ids(table: Counts, model: Model) -> list[list[str]]:
    """List the IDs of each text's senses."""
    senses = table.where(model.vocabulary.is_sense(table.features))
    ids = model.wordnet.senses.ids[senses.features - model.vocabulary.first_sense]
    names = list(map(bytes.decode, ids.tolist()))
    return [names[start:end] for start, end in pairwise(senses.offsets.tolist())]
