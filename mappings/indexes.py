"""Looking at an index, creating one, and adding our fields to one."""

from collections.abc import Iterator
from dataclasses import dataclass
from importlib.resources import files
from typing import Any

import msgspec

from senserank.engine.cluster import Cluster
from senserank.engine.errors import EngineError
from senserank.mappings.fields import OUR_OBJECT, Fields
from senserank.semantics.errors import InputError


@dataclass(frozen=True)
class IndexState:
    name: str  # never an alias
    mapping: dict[str, Any]
    settings: dict[str, Any]

    @property
    def has_our_fields(self) -> bool:
        return OUR_OBJECT in self.mapping.get("properties", {})

    def spellings_of(self, fields: Fields) -> list[str]:
        """The engine's field names are case-sensitive; ours are not."""
        wanted = {name.lower() for name in fields.names}
        mapped = [path for path in _paths(self.mapping) if path.lower() in wanted]
        return list(dict.fromkeys([*fields.names, *mapped]))

    @property
    def rewrite_hazard(self) -> str | None:
        """Why writing a document's own source back would change it, if it would."""
        source = self.mapping.get("_source", {})
        if source.get("excludes") or source.get("includes") or not source.get("enabled", True):
            return "it keeps fields out of _source"
        if self.settings.get("index.final_pipeline", "_none") != "_none":
            return "its final pipeline would run again"
        return None


def _paths(mapping: dict[str, Any], prefix: str = "") -> Iterator[str]:
    for name, member in mapping.get("properties", {}).items():
        yield prefix + name
        yield from _paths(member, f"{prefix}{name}.")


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


def inspect(cluster: Cluster, name: str) -> IndexState | None:
    check_name(name)
    found = cluster.get(name, flat_settings="true")
    if not found:
        return None
    if len(found) > 1:
        raise InputError(f"{name!r} stands for {len(found)} indexes; name one of them")
    ((concrete, state),) = found.items()
    return IndexState(concrete, state["mappings"], state["settings"])


def create(cluster: Cluster, name: str, body: Any) -> None:
    try:
        cluster.request("PUT", (name,), body)
    except EngineError as error:
        if "already exists" not in str(error):  # another process may have been quicker
            raise


def prepare(cluster: Cluster, name: str, state: IndexState | None, fields: Fields) -> IndexState:
    """Create the index, or add only our object to the user's mapping."""
    if state is None:
        properties = {field: {"type": "text"} for field in fields.names}
        create(cluster, name, {**definition("documents"), "mappings": {"properties": properties}})
    cluster.request("PUT", (name, "_mapping"), definition("enrichment"))
    prepared = inspect(cluster, name)
    if prepared is None:
        raise EngineError(f"the index {name!r} was deleted while it was being prepared")
    return prepared
