"""An index, or the indexes of an alias, together with the record and model."""

from dataclasses import dataclass
from functools import cached_property

from senserank.engine.cluster import Cluster
from senserank.mappings import indexes
from senserank.mappings.fields import Fields
from senserank.mappings.hazards import source_gap
from senserank.mappings.store import Record, Store, StoredModel
from senserank.semantics.errors import InputError


@dataclass(frozen=True)
class OpenIndex:
    states: list[indexes.IndexState]
    fields: Fields
    stored: StoredModel
    tuned_weights: dict[str, float]

    @cached_property
    def shows_its_text(self) -> bool:
        """Otherwise a stored profile knows more than `_source` does."""
        return not any(map(source_gap, self.states))

    @cached_property
    def searched_fields(self) -> dict[str | None, list[str]]:
        """As the mappings spell them, by the nested object that they are in, if any."""
        groups: dict[str | None, dict[str, None]] = {}
        for state in self.states:
            for name in state.spellings_of(self.fields):
                groups.setdefault(state.nested_path_of(name), {})[name] = None
        return {path: list(names) for path, names in groups.items()}


def leading_record(store: Store, states: list[indexes.IndexState]) -> Record | None:
    """That of the newest index that has one. An index made by a rollover has none at first."""
    return next(filter(None, map(store.record, states)), None)


def open_index(cluster: Cluster, name: str) -> OpenIndex:
    states, store = indexes.existing(cluster, name), Store(cluster, name)
    record = leading_record(store, states)
    if record is None:
        raise InputError(f"the index {name!r} has no model yet; `senserank enrich` fits one")
    return OpenIndex(states, record.fields, store.load_model(record.model), record.weights)
