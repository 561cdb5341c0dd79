"""Where an index's documents were loaded from, as far as their ids depend on that."""

import msgspec

from senserank.mappings.model_store import FORMAT, Store

MAX_KEPT = 1000  # paths of each kind


class Origins(msgspec.Struct):
    """Absolute paths, with the latest last."""

    folders: list[tuple[str, str]] = []  # each with the name that its pages' ids begin with
    files: list[str] = []  # whose column `id` gave the ids
    format: int = FORMAT


def read_origins(store: Store, index: str) -> Origins:
    """Return what earlier runs of `index` have noted."""
    return store.read(f"origins:{index}", Origins) or Origins()


def save_origins(store: Store, index: str, origins: Origins) -> None:
    """Store the latest of an index's origins."""
    folders, files = [*dict.fromkeys(origins.folders)], [*dict.fromkeys(origins.files)]
    store.write(f"origins:{index}", Origins(folders[-MAX_KEPT:], files[-MAX_KEPT:]))
