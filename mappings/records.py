"""Which fields, model and companion go with the indexes behind a name."""

from collections.abc import Sequence
from dataclasses import dataclass

from msgspec.structs import replace

from senserank.engine.cluster import Cluster
from senserank.mappings import indexes
from senserank.mappings.indexes import IndexState
from senserank.mappings.model_store import FORMAT, Record, Store, StoredModel
from senserank.mappings.old_values import maps_old_values
from senserank.semantics.errors import InputError


@dataclass(frozen=True)
class Records:
    """The records of some indexes. One with none of its own goes by the leading record."""

    own: dict[str, Record]  # by index, the newest first
    leading: Record | None  # the first of `own`, else one that the newest index inherits
    is_made_again: bool = False  # it inherits that of a deleted index of its own name

    def of(self, state: IndexState) -> Record | None:
        """Return an index's own record, else the leading one."""
        return self.own.get(state.name, self.leading)


def read_records(store: Store, states: Sequence[IndexState], *asked: str) -> dict[str, Record]:
    """Read what `choose_records` may need. `asked` are the names that led to the indexes."""
    stored = store.records([*(state.name for state in states), *asked])
    if states and not any(state.name in stored for state in states):
        stored |= store.records(name for name in states[0].other_names if name not in stored)
    return stored


def choose_records(stored: dict[str, Record], states: Sequence[IndexState], *asked: str) -> Records:
    """Pick the indexes' own records, and the leading one. `states` come newest first."""
    own = {
        state.name: stored[state.name]
        for state in states
        if state.name in stored and _belongs_to(stored[state.name], state)
    }
    if own or not states:
        return Records(own, next(iter(own.values()), None))
    inherited = _inherited(stored, states[0], asked)
    return Records({}, inherited, inherited is not None and inherited is stored.get(states[0].name))


def records_of(store: Store, states: Sequence[IndexState]) -> Records:
    """Read and choose the records of indexes that were looked up by one name."""
    asked = [state.asked_as for state in states[:1]]
    return choose_records(read_records(store, states, *asked), states, *asked)


def _belongs_to(record: Record, state: IndexState) -> bool:
    """Whether a record is this index's, and not that of an earlier one of its name."""
    if record.format == 1:  # it has no uuid, but its release added to the index's mapping
        return maps_old_values(state) or not state.mapping
    return bool(record.uuid) and state.uuid in (record.uuid, "")


def _inherited(stored: dict[str, Record], state: IndexState, asked: Sequence[str]) -> Record | None:
    """Find the record of an alias or data stream of the index, or of its predecessor."""
    named = [name for name in state.other_names if name in stored and stored[name].is_named]
    for name in (*asked, *named, state.name):
        if (record := stored.get(name)) is None:
            continue
        if not state.mapped:  # it is still empty
            return record
        present = state.mapped_among(record.fields)
        # Under an alias it is the same collection. Under an old name it may be anything.
        needed = (record.mapped or record.fields.names) if name == state.name else ()
        if present and set(present) >= set(needed):
            return record
    return None


def hidden_fields(record: Record, state: IndexState) -> list[str]:
    """List the enriched fields that field-level security has taken out of this view of an index.

    A mapping loses no field in any other way, except by a restore.
    """
    if not state.mapping or (record.uuid, record.history) != (state.uuid, state.history):
        return []
    return [name for name in record.mapped if not state.spellings_of(name)]


def save_records(store: Store, chosen: Sequence[tuple[IndexState, Record]]) -> None:
    """Store each index's record, and the newest one's for every name that leads to it."""
    records: dict[str, Record] = {}
    for state, given in reversed(chosen):
        record = replace(
            given, uuid="", history="", mapped=state.mapped_among(given.fields), format=FORMAT
        )
        records |= dict.fromkeys(state.other_names, record)
        records[state.name] = replace(record, uuid=state.uuid, history=state.history)
    stored, asked = store.records(records), {state.asked_as for state, _ in chosen}
    for state, record in chosen:
        hidden = hidden_fields(stored[state.name], state) if state.name in stored else []
        if name := next((name for name in hidden if name in record.fields.names), None):
            # Its profiles would lack that text in everybody's searches.
            raise InputError(f"this credential may not see {name!r}; use one that sees its text")
    for name, record in records.items():
        was_named = name in stored and stored[name].is_named
        records[name] = replace(record, is_named=was_named or name in asked)
    store.save_records({name: item for name, item in records.items() if item != stored.get(name)})


@dataclass(frozen=True)
class OpenIndex:
    """The indexes behind a name, with their records and the leading one's model."""

    states: list[IndexState]
    records: Records
    leading: Record
    stored: StoredModel


def open_index(cluster: Cluster, name: str) -> OpenIndex:
    """Load the records and model that go with a name. Raises InputError if it has none."""
    states, store = indexes.existing(cluster, name), Store(cluster, name)
    records = records_of(store, states)
    if records.leading is None:
        raise no_model(name)
    return OpenIndex(states, records, records.leading, store.load_model(records.leading.model))


def no_model(name: str) -> InputError:
    """Build the error for a name that is not enriched."""
    return InputError(f"the index {name!r} has no model yet; `senserank enrich` fits one")
