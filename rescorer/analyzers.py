"""What an index's analyzers do, as far as its settings show."""

from collections.abc import Sequence
from itertools import takewhile
from typing import NamedTuple

from senserank.mappings.analyzer_settings import analyzer_of, parts_of
from senserank.mappings.indexes import IndexState

_STEMMING = {"english", "snowball", "porter_stem", "kstem", "stemmer", "hunspell"}
_N_GRAMS = {"ngram", "edge_ngram", "nGram", "edgeNGram"}
_SYNONYMS = {"synonym", "synonym_graph"}
_ANALYZERS = "index.analysis.analyzer."


class Analyzer(NamedTuple):
    """An analyzer of one index that adds synonyms."""

    index_name: str
    name: str
    step: str  # the last of its filters that adds any


def is_stemmed(state: IndexState, path: str) -> bool:
    """Whether a field's analyzer makes one term of "car" and "cars"."""
    return not _STEMMING.isdisjoint(_types(state, analyzer_of(state, path)))


def has_n_grams(state: IndexState, path: str) -> bool:
    """Whether a field also matches parts of words."""
    return not _N_GRAMS.isdisjoint(_types(state, analyzer_of(state, path)))


def synonym_analyzers(fields: Sequence[tuple[IndexState, str]]) -> dict[Analyzer, bool]:
    """Find the indexes' analyzers that add synonyms, and say whether one of the `fields` has each.

    Of those with one name, as in the indexes behind an alias, the first stands for all.
    """
    used = {
        name
        for state, path in fields
        for name in (
            analyzer_of(state, path),
            state.mapped[path].get("search_analyzer", "default_search"),
        )
    }
    found: dict[str, Analyzer] = {}
    for state in {state.name: state for state, _ in fields}.values():
        for key in state.settings:
            name = key.removeprefix(_ANALYZERS).rpartition(".")[0]
            if key.startswith(_ANALYZERS) and (step := _last_synonym_step(state, name)):
                found.setdefault(name, Analyzer(state.name, name, step))
    return {analyzer: name in used for name, analyzer in found.items()}


def _last_synonym_step(state: IndexState, analyzer: str) -> str | None:
    """Name the last filter that gives synonyms to whole words, if an analyzer has one."""
    parts = takewhile(lambda part: part.type not in _N_GRAMS, parts_of(state, analyzer))
    return next(reversed([part.step for part in parts if part.type in _SYNONYMS]), None)


def _types(state: IndexState, analyzer: str) -> set[str]:
    """Return the types of an analyzer's parts. Taking off possessives is no stemming."""
    return {p.type for p in parts_of(state, analyzer) if p.language != "possessive_english"}
