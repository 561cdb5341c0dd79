"""Which field names in a query stand for enriched text."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from fnmatch import fnmatchcase
from typing import Any, Self

FACTS = "*.mappings,*.settings.index.query.default_field,*.settings.index.search.default_pipeline"

_EXACT_SUBFIELDS = ("keyword", "raw", "exact", "sort")


@dataclass(frozen=True)
class Schema:
    names: tuple[str, ...]
    default_fields: tuple[str, ...] = ("*",)
    has_search_pipeline: bool = False
    is_guessed: bool = True  # the caller may not see the mappings

    @classmethod
    def of(cls, enriched: Iterable[str], indexes: Iterable[dict[str, Any]]) -> Self:
        """With their analysed subfields, the fields that they are copied to, and their aliases."""
        wanted, names, defaults = {name.lower() for name in enriched}, [], []
        has_pipeline = False
        for index in indexes:
            mapped = dict(_fields(index.get("mappings", {})))
            own = [path for path in mapped if path.lower() in wanted]
            for copies in [mapped[path].get("copy_to", []) for path in own]:
                own += _as_list(copies)
            own += [
                f"{path}.{sub}" for path in own for sub in mapped.get(path, {}).get("fields", ())
            ]
            own = [path for path in own if "text" in mapped.get(path, {}).get("type", "")]
            names += own + [path for path, field in mapped.items() if field.get("path") in own]
            settings = index.get("settings", {}).get("index", {})
            defaults += _as_list(settings.get("query", {}).get("default_field", "*"))
            has_pipeline |= settings.get("search", {}).get("default_pipeline", "_none") != "_none"
        return cls(tuple(dict.fromkeys(names)), tuple(dict.fromkeys(defaults)), has_pipeline, False)

    def matching(self, name: str) -> list[str]:
        """`name` may be a pattern."""
        if "*" in name:
            return [field for field in self.names if fnmatchcase(field, name)]
        parent, _, last = name.rpartition(".")
        is_subfield = self.is_guessed and parent in self.names and last not in _EXACT_SUBFIELDS
        return [name] * (name in self.names or is_subfield)


def _fields(mapping: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, dict[str, Any]]]:
    for name, field in (mapping.get("properties") or mapping.get("fields") or {}).items():
        yield prefix + name, field
        yield from _fields(field, f"{prefix}{name}.")


def _as_list(value: Any) -> list[str]:
    return value if isinstance(value, list) else [value]
