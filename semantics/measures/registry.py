"""The measures by name, behind one contract."""

from collections.abc import Callable

from senserank.semantics.errors import InputError
from senserank.semantics.measures import MEASURE_NAMES
from senserank.semantics.measures.comparison import Comparison
from senserank.semantics.measures.papers import PAPER_A, PAPER_B
from senserank.semantics.measures.query_side import query_side
from senserank.semantics.model import Model
from senserank.semantics.profiles import Profiles
from senserank.semantics.queries import Query

Measure = Callable[[Query, Profiles, Model], Comparison]

_MEASURES: dict[str, Measure] = {"query-side": query_side, "paper-a": PAPER_A, "paper-b": PAPER_B}


def measure_named(name: str) -> Measure:
    if name not in _MEASURES:
        raise InputError(f"no measure is named {name!r}; use {', '.join(MEASURE_NAMES)}")
    return _MEASURES[name]
