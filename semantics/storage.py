"""Dataclasses of arrays as named `.npy` files: data only, memory-mapped, never pickled."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import fields, is_dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from senserank.semantics.machine import cache_root

T = TypeVar("T")


def cache_folder(name: str) -> Path:
    """Create and return a folder for things that can be obtained again.

    Only its owner may read it, since models hold the corpus's words.
    """
    folder = cache_root() / name
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    return folder


@contextmanager
def written_whole(target: Path) -> Iterator[Path]:
    """Yield a path to write a file or folder to. It becomes `target` only once it is complete."""
    with TemporaryDirectory(dir=target.parent) as scratch:
        draft = Path(scratch, target.name)
        yield draft
        draft.replace(target)


def named_arrays(value: Any, prefix: str = "") -> Iterator[tuple[str, NDArray[Any]]]:
    """Yield each field of nested dataclasses as an array, with its dotted name."""
    for field in fields(value):
        member = getattr(value, field.name)
        if is_dataclass(member):
            yield from named_arrays(member, f"{prefix}{field.name}.")
        else:
            yield prefix + field.name, np.asarray(member)


def from_arrays(kind: type[T], array_named: Callable[[str], NDArray[Any]], prefix: str = "") -> T:
    """Rebuild a dataclass from the arrays that `named_arrays` gave."""
    members: dict[str, Any] = {}
    for name, member_kind in kind.__annotations__.items():
        if isinstance(member_kind, type) and is_dataclass(member_kind):
            members[name] = from_arrays(member_kind, array_named, f"{prefix}{name}.")
        else:
            array = array_named(prefix + name)
            members[name] = array if array.ndim else array.item()
    return kind(**members)


def map_array(path: Path) -> NDArray[Any]:
    """Memory-map a `.npy` file."""
    # Copy-on-write counts as writable, so Numba compiles one version for mapped and fresh arrays.
    return np.asarray(np.load(path, mmap_mode="c", allow_pickle=False))
