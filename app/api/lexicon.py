"""`senserank.lexicon`, the Python form of the command `lexicon`."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial

from opensearchpy import OpenSearch

from senserank.api.connection import connect
from senserank.mappings.lexicon_store import change_entries, read_entries
from senserank.mappings.model_store import Store
from senserank.mappings.records import open_index
from senserank.semantics.feature_names import Sense, senses_by_id
from senserank.semantics.ranking.lexicon_changes import Changes, changed


@dataclass(frozen=True)
class Lexicon:
    """An index's own vocabulary."""

    match: list[list[str]]
    never: list[list[str]]
    senses: dict[str, Sense | None]


def lexicon(
    index: str,
    *,
    match: Sequence[Sequence[str]] = (),
    never: Sequence[Sequence[str]] = (),
    senses: Mapping[str, str | None] | None = None,
    remove: Sequence[str] = (),
    clear: bool = False,
    client: OpenSearch | None = None,
    url: str | None = None,
) -> Lexicon:
    """Show or change an index's own vocabulary. Searches follow a change within seconds.

    :param index: The name of an enriched index, alias or data stream.
    :param match: Groups of words or phrases that stand for each other.
    :param never: Pairs of words or phrases that must never match each other.
    :param senses: For each word, the id of the sense that it has in queries, or None for no sense.
    :param remove: Words whose entries are removed first.
    :param clear: Whether to remove all entries first.
    :param client: An opensearch-py client of the cluster. Give this or `url`.
    :param url: The cluster's URL. Default: SENSERANK_URL, else the local stack.
    :return: The lexicon as it is now.
    """
    cluster = connect(client, url)
    opened, store = open_index(cluster, index), Store(cluster, index)
    model = opened.stored.model
    words = [remove] if isinstance(remove, str) else remove
    if changes := Changes(match, never, senses or {}, words, clear):
        change = partial(changed, changes=changes, model=model)
        entries = change_entries(store, opened.leading, change)
    else:
        entries = read_entries(store, opened.leading)
    named = senses_by_id([sense for _, sense in entries.senses if sense], model.wordnet.senses)
    return Lexicon(
        list(map(list, entries.matches)),
        list(map(list, entries.never)),
        {word: named.get(sense or "") for word, sense in entries.senses},
    )
