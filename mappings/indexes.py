"""Looking at indexes, and creating one."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from fnmatch import fnmatchcase
from functools import cached_property
from importlib.resources import files
from typing import Any

import msgspec

from senserank.engine.cluster import Cluster
from senserank.engine.documents import Ref
from senserank.engine.errors import EngineError
from senserank.engine.scan import PAGE, Scan
from senserank.engine.search import count
from senserank.mappings.fields import Fields
from senserank.semantics.errors import InputError

EVERYTHING: dict[str, Any] = {"match_all": {}}

_ZONES = re.compile(r"multiple of total awareness attributes \[(\d+)\]")


@dataclass(frozen=True)
class IndexState:
    """What the engine says of one index. Mapping and settings are empty where they are unknown."""

    name: str  # never an alias
    mapping: dict[str, Any]
    settings: dict[str, Any]
    aliases: dict[str, dict[str, Any]]
    data_stream: str | None
    asked_as: str  # the name that it was looked up by

    @property
    def alias(self) -> dict[str, Any]:
        """The filter, routing and role of the alias that it was looked up by."""
        return self.aliases.get(self.asked_as, {})

    @property
    def other_names(self) -> list[str]:
        """The data stream and the aliases that lead to it."""
        return [self.data_stream, *self.aliases] if self.data_stream else list(self.aliases)

    @cached_property
    def mapped(self) -> dict[str, dict[str, Any]]:
        """The mapping of every field and subfield, by its dotted path."""
        return dict(_mapped_fields(self.mapping))

    @cached_property
    def types(self) -> dict[str, str]:
        """The type of every field and subfield, by its dotted path."""
        return {path: field.get("type", "object") for path, field in self.mapped.items()}

    @property
    def uuid(self) -> str:
        """Tells it from an earlier index of the same name. Empty where it is unknown."""
        return self.settings.get("index.uuid", "")

    @property
    def history(self) -> str:
        """A value that changes when a snapshot is restored over it, as its uuid doesn't."""
        return self.settings.get("index.history.uuid", "")

    @property
    def is_closed(self) -> bool:
        """Whether it has been closed, so that it can't be read or written."""
        return self.settings.get("index.verified_before_close") == "true"

    @property
    def shard_count(self) -> int:
        """The number of its primary shards."""
        return int(self.settings["index.number_of_shards"])

    @property
    def has_pipeline(self) -> bool:
        """Whether an ingest pipeline may change the documents that it is sent."""
        names = ("index.default_pipeline", "index.final_pipeline")
        return any(self.settings.get(name, "_none") != "_none" for name in names)

    @property
    def rebuilds_source(self) -> bool:
        """Whether `_source` is made from the indexed values, and not kept as it was sent."""
        mode = self.mapping.get("_source", {}).get("mode")
        mode = (mode or self.settings.get("index.mapping.source.mode", "")).lower()
        return (
            mode == "synthetic"
            or self.settings.get("index.derived_source.enabled") == "true"
            or (self.settings.get("index.mode") in ("logsdb", "time_series") and mode != "stored")
        )

    def spellings_of(self, name: str) -> list[str]:
        """List the mapped fields that have this name, in any letter case."""
        return [path for path in self.mapped if path.lower() == name.lower()]

    def mapped_among(self, fields: Fields) -> tuple[str, ...]:
        """Return those of the fields that its mapping has."""
        return tuple(name for name in fields.names if self.spellings_of(name))

    def kept_out_of_source(self, fields: Fields) -> list[str]:
        """List those of the fields that the mapping's `_source` options drop."""
        options = self.mapping.get("_source", {})
        if not options.get("enabled", True):
            return list(fields.names)
        included, excluded = options.get("includes") or ["*"], options.get("excludes", [])
        paths = (path for name in fields.names for path in self.spellings_of(name))
        return [path for path in paths if _covers(excluded, path) or not _covers(included, path)]

    def nested_path_of(self, field: str) -> str | None:
        """Return the nested object that a field lies in, if any."""
        return next((path for path in _parents(field) if self.types.get(path) == "nested"), None)

    def count(self, cluster: Cluster, query: Any = EVERYTHING, **parameters: str) -> int:
        """Count the matching documents that the alias shows."""
        return count(cluster, self.name, self._in_scope(query), **parameters)

    def scan(self, cluster: Cluster, query: Any = EVERYTHING, shard: int | None = None) -> Scan:
        """Return a scan of the matching documents that the alias shows, in one shard or all."""
        parameters = {}
        if shard is not None:
            # With segment replication a replica shows a write later than its primary does.
            lags = self.settings.get("index.replication.type") == "SEGMENT"
            parameters["preference"] = f"_shards:{shard}|_primary" if lags else f"_shards:{shard}"
        page = min(int(self.settings.get("index.max_result_window", PAGE)), PAGE)
        return Scan(cluster, self.name, self._in_scope(query), "_seq_no", parameters, max(page, 2))

    def shards(self, cluster: Cluster, query: Any = EVERYTHING) -> list[Scan]:
        """Return a scan of each shard."""
        return [self.scan(cluster, query, shard) for shard in range(self.shard_count)]

    def refs(self, cluster: Cluster, query: Any = EVERYTHING) -> Iterator[Ref]:
        """Yield every matching document that the alias shows."""
        for shard in self.shards(cluster, query):
            yield from refs_in(shard, -1, shard.highest())

    def _in_scope(self, query: Any) -> dict[str, Any]:
        """Limit a query to the documents that the alias shows."""
        return {"bool": {"filter": [self.alias.get("filter") or EVERYTHING, query]}}


def refs_in(shard: Scan, after: int, end: int) -> Iterator[Ref]:
    """Yield the documents whose `_seq_no` is above `after` and up to `end`."""
    return (hit.ref for hit in shard.hits(after, end, seq_no_primary_term=True))


def as_list(value: Any) -> list[Any]:
    """Wrap a single value in a list, since the engine takes either wherever it takes a list."""
    return value if isinstance(value, list) else [value]


def _mapped_fields(mapping: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    """Walk a mapping, and yield the path and definition of each field and subfield."""
    for name, field in (mapping.get("properties") or mapping.get("fields") or {}).items():
        yield prefix + name, field
        yield from _mapped_fields(field, f"{prefix}{name}.")


def _parents(path: str) -> list[str]:
    """List the objects that a dotted path lies in, the nearest first."""
    return [path.rsplit(".", cut)[0] for cut in range(1, path.count(".") + 1)]


def _covers(patterns: list[str], path: str) -> bool:
    """Whether one of the patterns matches a field or an object that it lies in."""
    names = [path, *_parents(path)]
    return any(fnmatchcase(name, pattern) for name in names for pattern in patterns)


def definition(name: str) -> Any:
    """Load the settings and mappings in one of this package's JSON files."""
    return msgspec.json.decode((files(__package__) / f"{name}.json").read_bytes())


def check_name(name: str) -> None:
    """Raise InputError for a name that the engine would refuse, or read as a pattern."""
    is_plain = not set(name) & set('\\/*?"<>|,#: ') and name == name.lower() and name.isprintable()
    if not name.strip(".") or name[0] in "_-+" or not is_plain or len(name.encode()) > 255:
        raise InputError(
            f"{name!r} can't name an index: use lower-case letters, digits, '-', '_' and '.', "
            "and begin with a letter or digit"
        )


def states_in(answer: dict[str, Any], asked_as: str) -> list[IndexState]:
    """List the indexes in an answer to `GET /NAME?flat_settings`, the newest first."""
    states = [
        IndexState(
            name,
            found.get("mappings", {}),
            found.get("settings", {}),
            found.get("aliases", {}),
            found.get("data_stream"),
            asked_as,
        )
        for name, found in answer.items()
    ]
    return sorted(states, key=_creation_order, reverse=True)


def _creation_order(state: IndexState) -> tuple[int, int, str]:
    """Sort by creation date. Where that is unknown, "v10" still comes after "v9"."""
    return int(state.settings.get("index.creation_date", 0)), len(state.name), state.name


def resolve(cluster: Cluster, name: str) -> list[IndexState]:
    """List the indexes behind an index's name, an alias or a data stream, the newest first."""
    check_name(name)
    return states_in(cluster.get(name, flat_settings="true") or {}, name)


def resolve_if_allowed(cluster: Cluster, name: str) -> list[IndexState] | None:
    """Do what `resolve` does, but return None for a name that we may not see: it may well exist."""
    try:
        return resolve(cluster, name)
    except EngineError as error:
        if error.status != 403:
            raise
        return None


def existing(cluster: Cluster, name: str) -> list[IndexState]:
    """Do what `resolve` does, but raise InputError if there is no such index."""
    if states := resolve(cluster, name):
        return states
    raise no_index(cluster, name)


def no_index(cluster: Cluster, name: str) -> InputError:
    """Build the error for a name that leads to no index."""
    return InputError(f"there is no index {name!r} at {cluster.url}; `senserank index` makes it")


def write_index(name: str, states: list[IndexState]) -> IndexState:
    """Return the index that takes new documents. Raises InputError if there is none."""
    if states[0].data_stream:
        raise InputError(
            f"{name!r} is a data stream; add documents as you do now, and run `senserank enrich`"
        )
    for state in states:
        if state.alias.get("is_write_index", len(states) == 1):
            return state
    raise InputError(f"the alias {name!r} has no write index; name one of its indexes")


def matching(cluster: Cluster, pattern: str) -> list[str]:
    """List the indexes, even hidden ones, that a name or pattern stands for."""
    # Unlike `_settings`, this needs no right besides that of `resolve`.
    found = cluster.get(pattern, filter_path="*.settings.index.uuid", expand_wildcards="all")
    return sorted(found or {})


def create(cluster: Cluster, name: str, body: Any) -> None:
    """Create an index, unless it exists. Where zones must be balanced, each gets one copy."""
    try:
        _create(cluster, name, body)
    except EngineError as error:
        # Only the refusal tells us the number of zones without a cluster-wide right.
        if not (zones := _ZONES.search(str(error))):
            raise
        settings, replicas = dict(body["settings"]), int(zones[1]) - 1
        if "index.auto_expand_replicas" in settings:
            settings["index.auto_expand_replicas"] = f"0-{replicas}"
        else:
            settings["index.number_of_replicas"] = replicas
        _create(cluster, name, body | {"settings": settings})


def _create(cluster: Cluster, name: str, body: Any) -> None:
    try:
        cluster.request("PUT", (name,), body)
    except EngineError as error:
        if "already exists" not in str(error):  # another process may have been quicker
            raise
