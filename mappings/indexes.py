"""Looking at indexes, creating one, and adding our fields to one."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from importlib.resources import files
from typing import Any

import msgspec

from senserank.engine import walking
from senserank.engine.cluster import Cluster
from senserank.engine.errors import EngineError
from senserank.engine.reading import Ref
from senserank.engine.searching import count
from senserank.mappings.fields import OUR_OBJECT, PROFILE_FIELD, Fields
from senserank.semantics.errors import InputError

TEMPLATE = "senserank"

_SECONDS = {"nanos": 1e-9, "micros": 1e-6, "ms": 1e-3, "s": 1, "m": 60, "h": 3600, "d": 86400}


@dataclass(frozen=True)
class IndexState:
    name: str  # never an alias
    mapping: dict[str, Any]
    settings: dict[str, Any]
    alias: dict[str, Any]  # the filter, routing and role of the alias that it was asked for by
    data_stream: str | None

    @cached_property
    def types(self) -> dict[str, str]:
        """Of every mapped field, by its dotted path."""
        return dict(_types(self.mapping))

    @property
    def has_our_fields(self) -> bool:
        return self.types.get(PROFILE_FIELD) == "binary"

    @property
    def uuid(self) -> str:
        return self.settings["index.uuid"]

    @property
    def scope(self) -> dict[str, Any]:
        """A query for the documents that the alias shows."""
        return self.alias.get("filter") or {"match_all": {}}

    @property
    def gc_seconds(self) -> float:
        """For how long the engine remembers the version of a deleted document."""
        found = re.fullmatch(
            r"(\d+) *([a-z]+)", self.settings.get("index.gc_deletes", "60s").lower()
        )
        return int(found[1]) * _SECONDS.get(found[2], 0) if found else 0

    def count(self, cluster: Cluster, query: Any = None, **parameters: str) -> int:
        within = {"bool": {"filter": [self.scope, query]}} if query else self.scope
        return count(cluster, self.name, within, **parameters)

    def measure(self, cluster: Cluster) -> walking.Extent:
        return walking.measure(cluster, self.name, int(self.settings["index.number_of_shards"]))

    def walk_shard(
        self, cluster: Cluster, shard: int, query: Any, after: int, end: int
    ) -> Iterator[Ref]:
        """Within the alias's scope. See `walking.walk`."""
        within = {"bool": {"filter": [self.scope, query or {"match_all": {}}]}}
        page = min(int(self.settings.get("index.max_result_window", walking.PAGE)), walking.PAGE)
        return walking.walk(cluster, self.name, shard, within, after, end, max(page, 2))

    def walk(self, cluster: Cluster, extent: walking.Extent, query: Any = None) -> Iterator[Ref]:
        for shard, end in enumerate(extent.ends):
            yield from self.walk_shard(cluster, shard, query, -1, end)

    def spellings_of(self, fields: Fields) -> list[str]:
        """The engine's field names are case-sensitive; ours are not."""
        wanted = {name.lower() for name in fields.names}
        return list(dict.fromkeys([*fields.names, *(p for p in self.types if p.lower() in wanted)]))

    def nested_path_of(self, field: str) -> str | None:
        parents = (field.rsplit(".", cut)[0] for cut in range(1, field.count(".") + 1))
        return next((path for path in parents if self.types.get(path) == "nested"), None)


def _types(mapping: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, str]]:
    for name, member in mapping.get("properties", {}).items():
        yield prefix + name, member.get("type", "object")
        yield from _types(member, f"{prefix}{name}.")


def definition(name: str) -> Any:
    return msgspec.json.decode((files(__package__) / f"{name}.json").read_bytes())


def check_name(name: str) -> None:
    """Refuses what the engine would read as a pattern or another endpoint, or refuse later."""
    is_plain = not set(name) & set('\\/*?"<>|,#: ') and name == name.lower() and name.isprintable()
    if not name.strip(".") or name[0] in "_-+" or not is_plain or len(name.encode()) > 255:
        raise InputError(
            f"{name!r} can't name an index: use lower-case letters, digits, '-', '_' and '.', "
            "and begin with a letter or digit"
        )


def resolve(cluster: Cluster, name: str) -> list[IndexState]:
    """The indexes behind an index's name, an alias or a data stream, the newest first."""
    check_name(name)
    states = [
        IndexState(
            concrete,
            found["mappings"],
            found["settings"],
            found.get("aliases", {}).get(name, {}),
            found.get("data_stream"),
        )
        for concrete, found in (cluster.get(name, flat_settings="true") or {}).items()
    ]
    return sorted(states, key=lambda state: -int(state.settings["index.creation_date"]))


def existing(cluster: Cluster, name: str) -> list[IndexState]:
    if states := resolve(cluster, name):
        return states
    raise InputError(f"there is no index {name!r} at {cluster.url}; `senserank index` makes it")


def write_index(name: str, states: list[IndexState]) -> IndexState:
    """The one that takes new documents."""
    if states[0].data_stream:
        raise InputError(
            f"{name!r} is a data stream; add documents as you do now, and run `senserank enrich`"
        )
    for state in states:
        if state.alias.get("is_write_index", len(states) == 1):
            return state
    raise InputError(f"the alias {name!r} has no write index; name one of its indexes")


def create(cluster: Cluster, name: str, body: Any) -> None:
    try:
        cluster.request("PUT", (name,), body)
    except EngineError as error:
        if "already exists" not in str(error):  # another process may have been quicker
            raise


def create_for(cluster: Cluster, name: str, fields: Fields) -> None:
    properties = {field: {"type": "text"} for field in fields.names}
    create(cluster, name, {**definition("documents"), "mappings": {"properties": properties}})


def check_room_for_ours(state: IndexState) -> None:
    if state.mapping.get("enabled") is False:
        raise InputError(f"{state.name!r} indexes no fields, so it can't be searched")
    if OUR_OBJECT in state.types and not state.has_our_fields:
        raise InputError(
            f"{state.name!r} has {OUR_OBJECT} with a guessed mapping, as after a reindex with no "
            "template; enrich a copy with --into, and see `senserank template`"
        )


def add_our_fields(cluster: Cluster, state: IndexState) -> None:
    """Nothing else in the user's mapping changes."""
    check_room_for_ours(state)
    if not state.has_our_fields:
        cluster.request("PUT", (state.name, "_mapping"), definition("enrichment"))


def install_template(cluster: Cluster, index_templates: list[str]) -> None:
    """Our mapping as a component template, added to those of some index templates."""
    bodies: dict[str, Any] = {}
    for name in index_templates:
        listed = (cluster.get("_index_template", name) or {}).get("index_templates", [])
        bodies[name] = next((t["index_template"] for t in listed if t["name"] == name), None)
        if bodies[name] is None:
            raise InputError(f"there is no index template {name!r} at {cluster.url}")
    component = {"template": {"mappings": definition("enrichment")}}
    cluster.request("PUT", ("_component_template", TEMPLATE), component)
    for name, body in bodies.items():
        if TEMPLATE not in (parts := body.get("composed_of", [])):
            # Elasticsearch reports dates of its own, and refuses them back.
            own = {k: v for k, v in body.items() if not k.startswith(("created_", "modified_"))}
            body = {**own, "composed_of": [*parts, TEMPLATE]}
            cluster.request("PUT", ("_index_template", name), body)
