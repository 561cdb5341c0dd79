"""What an index's analyzers do, as far as its settings show."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from senserank.mappings.indexes import IndexState, as_list

_STEMMING = {"english", "snowball", "porter_stem", "kstem", "stemmer", "hunspell"}
_N_GRAMS = {"ngram", "edge_ngram", "nGram", "edgeNGram"}
_SYNONYMS = {"synonym", "synonym_graph"}
_ANALYZERS = "index.analysis.analyzer."


class Analyzer(NamedTuple):
    """One analyzer of one index."""

    index_name: str
    name: str


def is_stemmed(state: IndexState, path: str) -> bool:
    """Whether a field's analyzer makes one term of "car" and "cars"."""
    return not _STEMMING.isdisjoint(_parts(state, _analyzer_of(state, path)))


def has_n_grams(state: IndexState, path: str) -> bool:
    """Whether a field also matches parts of words."""
    return not _N_GRAMS.isdisjoint(_parts(state, _analyzer_of(state, path)))


def synonym_analyzers(fields: Sequence[tuple[IndexState, str]]) -> dict[Analyzer, bool]:
    """Find the indexes' analyzers that add synonyms, and say whether one of the `fields` has each.

    Of those with one name, as in the indexes behind an alias, the first stands for all.
    """
    used = {
        name
        for state, path in fields
        for name in (
            _analyzer_of(state, path),
            state.mapped[path].get("search_analyzer", "default_search"),
        )
    }
    found: dict[str, Analyzer] = {}
    for state in {state.name: state for state, _ in fields}.values():
        for key in state.settings:
            name = key.removeprefix(_ANALYZERS).rpartition(".")[0]
            if key.startswith(_ANALYZERS) and not _SYNONYMS.isdisjoint(_parts(state, name)):
                found.setdefault(name, Analyzer(state.name, name))
    return {analyzer: name in used for name, analyzer in found.items()}


def _analyzer_of(state: IndexState, path: str) -> str:
    return state.mapped[path].get("analyzer", "default")


def _parts(state: IndexState, analyzer: str) -> set[str]:
    """Return the types of an analyzer, of its tokenizer and of its filters."""

    def setting(kind: str, name: str, option: str, usual: Any) -> Any:
        return state.settings.get(f"index.analysis.{kind}.{name}.{option}", usual)

    def names(kind: str, name: str, option: str) -> list[str]:
        chains = as_list(setting(kind, name, option, []))
        return [part.strip() for chain in chains for part in chain.split(",")]

    filters = names("analyzer", analyzer, "filter")
    # A multiplexer and a condition hold other filters.
    filters += [
        n for outer in filters for o in ("filters", "filter") for n in names("filter", outer, o)
    ]
    tokenizer = setting("analyzer", analyzer, "tokenizer", "")
    return {
        setting("analyzer", analyzer, "type", analyzer),
        setting("tokenizer", tokenizer, "type", tokenizer),
        *(
            setting("filter", name, "type", name)
            for name in filters
            if setting("filter", name, "language", "") != "possessive_english"
        ),
    }
