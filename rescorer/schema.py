"""Which field names in a query stand for enriched text."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from typing import Self

from senserank.mappings.fields import Fields
from senserank.mappings.indexes import IndexState, as_list

Searched = dict[str | None, list[str]]  # field names, by the nested object that they are in

_EXACT_SUBFIELDS = ("keyword", "raw", "exact", "sort")
_STEMMING_ANALYZERS = ("english", "snowball")
_STEMMING_FILTERS = ("porter_stem", "kstem", "snowball", "stemmer", "hunspell")


@dataclass(frozen=True)
class Schema:
    """What the mappings and settings of a search's indexes mean for its query."""

    names: tuple[str, ...]  # that a query may use
    searched: Searched  # the enriched fields themselves
    title: Searched  # the first pwf field, if it holds text
    default_fields: tuple[str, ...] = ("*",)
    has_search_pipeline: bool = False
    is_stemmed: bool = False
    is_guessed: bool = True  # we may not see the mappings

    @classmethod
    def of(cls, enriched: Sequence[Fields], states: Sequence[IndexState]) -> Self:
        """Work it out from those `states` whose mappings we have, or guess if there are none."""
        own = list(dict.fromkeys(name for fields in enriched for name in fields.names))
        titles = [name for fields in enriched for name in fields.prominent[:1]]
        if not states:
            return cls(tuple(own), {None: own}, {None: titles} if titles else {})
        texts = [(state, path) for state in states for path in _text_fields(state, own)]
        aliases = [
            path
            for state, original in texts
            for path, field in state.mapped.items()
            if field.get("path") == original
        ]
        names = tuple(dict.fromkeys([*(path for _, path in texts), *aliases]))
        defaults = (state.settings.get("index.query.default_field", "*") for state in states)
        pipelines = {state.settings.get("index.search.default_pipeline") for state in states}
        return cls(
            names,
            _by_nested_path(states, own),
            _by_nested_path(states, [name for name in titles if name in names]),
            tuple(dict.fromkeys(name for given in defaults for name in as_list(given))),
            has_search_pipeline=bool(pipelines - {None, "_none"}),
            is_stemmed=all(_is_stemmed(state, path) for state, path in texts),
            is_guessed=False,
        )

    def matching(self, name: str) -> list[str]:
        """List the enriched text fields that a name or pattern in a query stands for."""
        if "*" in name:
            return [field for field in self.names if fnmatchcase(field, name)]
        parent, _, last = name.rpartition(".")
        is_subfield = self.is_guessed and parent in self.names and last not in _EXACT_SUBFIELDS
        return [name] if name in self.names or is_subfield else []


def _text_fields(state: IndexState, enriched: Iterable[str]) -> list[str]:
    """List the enriched fields, those that they are copied to, and the subfields of both."""
    mapped = state.mapped
    paths = [path for name in enriched for path in state.spellings_of(name)]
    paths += [copy for path in paths for copy in as_list(mapped[path].get("copy_to", []))]
    paths += [f"{path}.{sub}" for path in paths for sub in mapped.get(path, {}).get("fields", ())]
    return [path for path in paths if "text" in state.types.get(path, "")]


def _by_nested_path(states: Sequence[IndexState], names: Sequence[str]) -> Searched:
    """Group fields, as the mappings spell them, by the nested object that they are in."""
    groups: dict[str | None, dict[str, None]] = {}
    for state in states:
        for name in names:
            for path in state.spellings_of(name) or [name]:
                groups.setdefault(state.nested_path_of(path), {})[path] = None
    return {nested: list(paths) for nested, paths in groups.items()}


def _is_stemmed(state: IndexState, path: str) -> bool:
    """Whether the field's analyzer makes one term of "car" and "cars"."""

    def setting(kind: str, name: str, option: str, usual: object) -> object:
        return state.settings.get(f"index.analysis.{kind}.{name}.{option}", usual)

    analyzer = state.mapped[path].get("analyzer", "default")
    return setting("analyzer", analyzer, "type", analyzer) in _STEMMING_ANALYZERS or any(
        setting("filter", name, "type", name) in _STEMMING_FILTERS
        and setting("filter", name, "language", "") != "possessive_english"
        for name in as_list(setting("analyzer", analyzer, "filter", []))
    )
