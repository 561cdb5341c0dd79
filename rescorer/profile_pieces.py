"""One document's profile in the form that the cache keeps, which joins quickly into a window."""

from collections.abc import Sequence
from functools import cache
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from senserank.semantics.arrays import Ints, offsets_of
from senserank.semantics.counts import Counts
from senserank.semantics.model import Model
from senserank.semantics.profiles import Profiles
from senserank.semantics.ranking.derived import Derived, derive
from senserank.semantics.word_vectors import DIMENSIONS

_CELL = np.dtype(
    [
        ("features", np.int64),
        ("counts", np.int32),
        ("prominent_counts", np.int32),
        ("term_weights", np.float32),
        ("is_concept", np.bool_),
    ],
    align=True,
)
_WORD = np.dtype([("order", np.int32), ("marks", np.int32)])  # counted from its own first cell


class Profile(NamedTuple):
    """One document's part of each array of `Profiles` and of `Derived`, as records."""

    head: bytes  # all that has the same size for every document
    cells: bytes
    words: bytes


def split(profiles: Profiles, model: Model) -> list[Profile]:
    """Cut a batch of profiles into one piece for each document."""
    table, derived = profiles.table, derive(profiles, model)
    cell_counts, word_counts = np.diff(table.offsets), np.diff(profiles.order_offsets)
    columns = {**vars(profiles), **vars(table), **derived._asdict()}
    columns |= {"cell_counts": cell_counts, "word_counts": word_counts}
    columns["order"] = profiles.order - table.offsets[:-1].repeat(word_counts)
    heads = _pieces(_head_of(model), columns, np.arange(len(profiles) + 1))
    cells = _pieces(_CELL, columns, table.offsets)
    return list(map(Profile, heads, cells, _pieces(_WORD, columns, profiles.order_offsets)))


def join(profiles: Sequence[Profile], model: Model) -> tuple[Profiles, Derived]:
    """Reverse `split`, for at least one profile."""
    head_pieces, cell_pieces, word_pieces = zip(*profiles, strict=True)
    heads = _columns(_head_of(model), head_pieces)
    cells, words = _columns(_CELL, cell_pieces), _columns(_WORD, word_pieces)
    offsets = offsets_of(heads.pop("cell_counts"))
    word_counts = heads.pop("word_counts")
    words["order"] += offsets[:-1].astype(np.int32).repeat(word_counts)
    derived = Derived(cells.pop("term_weights"), *map(heads.pop, Derived._fields[1:]))
    table = Counts(offsets, **cells)
    return Profiles(table, order_offsets=offsets_of(word_counts), **heads, **words), derived


def _head_of(model: Model) -> np.dtype[Any]:
    senses = model.wordnet.senses.vectors.shape[1]
    return _head(model.space.dimensions, senses, model.encoder.dimensions)


@cache
def _head(dimensions: int, sense_dimensions: int, encoder_dimensions: int) -> np.dtype[Any]:
    numbers = "lengths concept_totals title_keys title_sizes cell_counts word_counts".split()  # noqa: SIM905
    vectors = [
        ("title_gists", np.float32, (DIMENSIONS,)),
        ("directions", np.float32, (dimensions,)),
        ("sense_vectors", np.float32, (sense_dimensions,)),
        ("vectors", np.int8, (dimensions,)),
        ("encoded", np.int8, (encoder_dimensions,)),
    ]
    return np.dtype([*((name, np.int64) for name in numbers), *vectors], align=True)


def _pieces(kind: np.dtype[Any], columns: dict[str, Any], offsets: Ints) -> list[bytes]:
    """Put some of the columns together as records, and cut these at the offsets."""
    records = np.zeros(offsets[-1], kind)
    for name in kind.names or ():
        records[name] = columns[name]
    data = records.tobytes()
    return [data[start:end] for start, end in pairwise((offsets * kind.itemsize).tolist())]


def _columns(kind: np.dtype[Any], pieces: Sequence[bytes]) -> dict[str, Any]:
    """Reverse `_pieces`."""
    records = np.frombuffer(b"".join(pieces), kind)
    return {name: records[name].copy() for name in kind.names or ()}
