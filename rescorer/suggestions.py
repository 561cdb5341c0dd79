"""Candidates that only the companion can find: by a whole title, or by key senses.

Each is checked against the document's text as it is now, and the user's index still decides whether
it is a hit.
"""

from collections.abc import Callable

from senserank.engine.cluster import Cluster
from senserank.engine.errors import EngineError
from senserank.engine.search import with_ids
from senserank.mappings.companion import Companion, sense_ids
from senserank.mappings.entries import Entry, hash_of
from senserank.rescorer.target import Target
from senserank.semantics.profiles import Text, key_senses, title_keys, title_of
from senserank.semantics.ranking.queries import Query

MAX_SUGGESTED = 10
MAX_KEY_SENSES = 25

Finder = Callable[[Companion, list[str]], list[Entry]]  # also takes the bases of usable entries


def titled_documents(cluster: Cluster, index: str, target: Target, query: Query) -> list[str]:
    """Return the ids of documents whose title is the query."""
    key = int(query.profile.title_keys[0])

    def find(companion: Companion, bases: list[str]) -> list[Entry]:
        return companion.with_title(bases, key, MAX_SUGGESTED)

    return [
        entry.id
        for entry, text in _with_texts(cluster, index, target, find)
        if title_keys([title_of(text, target.stored.model.language)])[0] == key
    ]


def documents_with_key_senses(
    cluster: Cluster, index: str, target: Target, query: Query
) -> list[str]:
    """Return the ids of the documents that have most of the query's key senses."""
    model = target.stored.model
    (senses,) = sense_ids(key_senses(query.profile, model, MAX_KEY_SENSES), model)

    def find(companion: Companion, bases: list[str]) -> list[Entry]:
        return companion.with_senses(bases, senses, MAX_SUGGESTED)

    found = _with_texts(cluster, index, target, find)
    return [entry.id for entry, text in found if entry.text_hash == hash_of(text)]


def _with_texts(
    cluster: Cluster, index: str, target: Target, find: Finder
) -> list[tuple[Entry, Text]]:
    """Pair what `find` gets from each companion with the documents' present texts."""
    bases: dict[str, list[str]] = {}
    for enriched in map(target.index, target.records.own):
        if enriched.companion:
            bases.setdefault(enriched.companion, []).append(enriched.basis)
    try:
        entries = [entry for name in bases for entry in find(Companion(cluster, name), bases[name])]
    except EngineError as error:
        if error.status != 403:
            raise
        return []
    hits = with_ids(cluster, index, [entry.id for entry in entries])
    return [
        (entry, target.index(hit.index).fields.text_of(hit.source))
        for entry in entries
        for hit in hits.get(entry.id, [])
    ]
