"""An index's lexicon in the store. It goes by the companion, so an alias keeps it over a swap."""

from collections.abc import Callable

import msgspec

from senserank.engine import bulk
from senserank.engine.errors import EngineError
from senserank.mappings.model_store import FORMAT, Record, Store
from senserank.semantics.errors import InputError
from senserank.semantics.ranking.index_lexicon import Entries

_ATTEMPTS = 20


class _Stored(msgspec.Struct):
    entries: Entries
    format: int = FORMAT


def read_entries(store: Store, record: Record) -> Entries:
    """Return the lexicon of the index that has this record."""
    stored = store.read(_id_of(record), _Stored) if record.companion else None
    return stored.entries if stored else Entries()


def change_entries(store: Store, record: Record, change: Callable[[Entries], Entries]) -> Entries:
    """Store what `change` makes of a lexicon, without losing anybody's change meanwhile."""
    if not record.companion:
        raise InputError("the index was enriched by an older release; run `senserank enrich` first")
    name = _id_of(record)
    for _ in range(_ATTEMPTS):
        found = store.cluster.get(store.name, "_doc", name)
        entries = change(
            store.converted(name, found["_source"], _Stored).entries if found else Entries()
        )
        if found:
            version = {"if_seq_no": found["_seq_no"], "if_primary_term": found["_primary_term"]}
        elif entries:
            version = {"op_type": "create"}
        else:
            return entries
        action = bulk.index_action(_Stored(entries), _id=name, **version)
        if not entries:
            action = bulk.delete_action(_id=name, **version)
        (outcome,) = bulk.write(store.cluster, store.name, [action])
        if not outcome.error:
            return entries
        if not outcome.is_conflict:
            raise EngineError(f"cannot store the lexicon: {outcome.reason}", outcome.status)
    raise EngineError("cannot store the lexicon, since others keep changing it; try again")


def _id_of(record: Record) -> str:
    return f"lexicon:{record.companion}"
