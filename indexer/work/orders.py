"""An order is one batch of work. It is plain JSON, and doing it twice is harmless."""

import msgspec

from senserank.engine.reading import Ref
from senserank.mappings.fields import Fields


class Target(msgspec.Struct, frozen=True):
    index: str  # never an alias
    model: str
    fields: Fields


class Load(msgspec.Struct, tag=True):
    """Enrich documents and store them."""

    target: Target
    ids: list[str]
    sources: list[dict[str, msgspec.Raw]]
    routing: str | None
    earlier: str | None  # the index or alias that may hold some of them already


class Rewrite(msgspec.Struct, tag=True):
    """Bring our object in stored documents up to date or, with no model, take it out."""

    target: Target
    refs: list[Ref]
    gc_seconds: float
    keeps_versions: bool


class Copy(msgspec.Struct, tag=True):
    """Make the target's documents enriched copies of those in another index."""

    target: Target
    refs: list[Ref]
    origin: str


Order = Load | Rewrite | Copy


class Result(msgspec.Struct):
    written: int = 0
    unchanged: int = 0
    empty: int = 0  # of the above: with no text
    in_older_index: int = 0
    deleted: int = 0
    rejected: dict[int, str] = {}  # the reason, by place in the order
    numbers: list[int] = []  # the sequence numbers of the rewrites


def size_of(order: Order) -> int:
    return len(order.ids if isinstance(order, Load) else order.refs)
