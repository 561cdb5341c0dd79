"""The entries of indexes that have been deleted, or made again under their old names."""

from collections.abc import Collection

from senserank.mappings import indexes
from senserank.mappings.companion import Companion


def labels_of_deleted_indexes(companion: Companion, alive: Collection[str] = ()) -> list[str]:
    """List the deleted indexes that a companion has entries of.

    `alive` are labels that are known to exist, and need no request.
    """
    deleted = []
    for label in companion.labels():
        if label in alive:
            continue
        name, _, uuid = label.partition("/")
        states = indexes.resolve_if_allowed(companion.cluster, name)
        if states is not None and uuid not in (state.uuid for state in states):
            deleted.append(label)
    return deleted


def remove_entries_of_deleted_indexes(companion: Companion, alive: Collection[str] = ()) -> int:
    """Delete the entries of deleted indexes, and count them."""
    return sum(map(companion.delete_index, labels_of_deleted_indexes(companion, alive)))
