"""Which field names in a query stand for enriched text."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from typing import Self

from senserank.mappings.analyzer_settings import TEXT_TYPES, text_fields
from senserank.mappings.fields import Fields
from senserank.mappings.indexes import IndexState, as_list
from senserank.rescorer.analyzers import Analyzer, has_n_grams, is_stemmed, synonym_analyzers

Searched = dict[str | None, list[str]]  # field names, by the nested object that they are in

_EXACT_SUBFIELDS = ("keyword", "raw", "exact", "sort")


@dataclass(frozen=True)
class Schema:
    """What the mappings and settings of a search's indexes mean for its query."""

    names: tuple[str, ...]  # that a query may use
    searched: Searched  # for each enriched field, the one that its words are best found in
    title: Searched  # the first pwf field, if it holds text
    secondary: Searched = field(default_factory=dict)  # the other subfields and `copy_to` targets
    n_grams: frozenset[str] = frozenset()  # the fields that also match parts of words
    with_synonyms: dict[Analyzer, bool] = field(default_factory=dict)  # true if a field has it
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
        texts = [(state, path) for state in states for n in own for path in text_fields(state, n)]
        main = [(state, path) for state in states for n in own for path in _main_fields(state, n)]
        aliases = [
            path
            for state, original in texts
            for path, mapping in state.mapped.items()
            if mapping.get("path") == original
        ]
        titled = [(state, path) for state, path in main if _is_part_of(path, titles, state)]
        main_paths = {path for _, path in main}
        defaults = (state.settings.get("index.query.default_field", "*") for state in states)
        pipelines = {state.settings.get("index.search.default_pipeline") for state in states}
        return cls(
            tuple(dict.fromkeys([*(path for _, path in texts), *aliases])),
            _by_nested_path(main),
            _by_nested_path(titled),
            _by_nested_path([(state, path) for state, path in texts if path not in main_paths]),
            frozenset(path for state, path in texts if has_n_grams(state, path)),
            synonym_analyzers(texts),
            tuple(dict.fromkeys(name for given in defaults for name in as_list(given))),
            has_search_pipeline=bool(pipelines - {None, "_none"}),
            is_stemmed=all(is_stemmed(state, path) for state, path in texts),
            is_guessed=False,
        )

    def synonym_analyzers(self, named: Sequence[object] = ()) -> list[Analyzer]:
        """List the analyzers with synonyms that enriched fields have, or that a query `named`."""
        return [
            item for item, is_used in self.with_synonyms.items() if is_used or item.name in named
        ]

    def matching(self, name: str) -> list[str]:
        """List the enriched text fields that a name or pattern in a query stands for."""
        if "*" in name:
            return [path for path in self.names if fnmatchcase(path, name)]
        parent, _, last = name.rpartition(".")
        is_subfield = self.is_guessed and parent in self.names and last not in _EXACT_SUBFIELDS
        return [name] if name in self.names or is_subfield else []


def _main_fields(state: IndexState, name: str) -> list[str]:
    """List an enriched field as the mapping spells it or, if it isn't text, what stands for it."""
    own, texts = state.spellings_of(name), text_fields(state, name)
    stand_ins = sorted(texts, key=lambda path: has_n_grams(state, path))[:1]
    return [path for path in own if path in texts] or stand_ins or own or [name]


def _is_part_of(path: str, names: Sequence[str], state: IndexState) -> bool:
    """Whether a field holds text, and is one of these fields or a subfield of one."""
    spellings = {spelling for name in names for spelling in state.spellings_of(name)}
    is_among = path in spellings or path.rpartition(".")[0] in spellings
    return is_among and state.types.get(path) in TEXT_TYPES


def _by_nested_path(fields: Sequence[tuple[IndexState, str]]) -> Searched:
    """Group fields by the nested object that they are in."""
    groups: dict[str | None, dict[str, None]] = {}
    for state, path in fields:
        groups.setdefault(state.nested_path_of(path), {})[path] = None
    return {nested: list(paths) for nested, paths in groups.items()}
