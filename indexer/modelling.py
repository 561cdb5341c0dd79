"""Settling an index's fields, and fitting and storing its model."""

import logging
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from senserank.engine.cluster import Cluster
from senserank.engine.reading import Ref, read
from senserank.engine.walking import Extent
from senserank.indexer import sampling
from senserank.indexer.batching import batches
from senserank.mappings import indexes
from senserank.mappings.fields import Fields, Source
from senserank.mappings.indexes import IndexState
from senserank.mappings.pruning import saving
from senserank.mappings.store import STORE_INDEX, Record, Store
from senserank.semantics.errors import InputError
from senserank.semantics.model import Model
from senserank.semantics.profiles import Sample
from senserank.semantics.wordnet.compiled import load_wordnet

log = logging.getLogger(__name__)

DEFAULT_FIELDS = ("title", "text")
REFIT_GROWTH = 4  # geometric, so all refits together rewrite a bounded multiple of the corpus
MOST_READ_BYTES = 200_000_000  # for a sample or a check


def check_not_the_store(index: str) -> None:
    if index == STORE_INDEX:
        raise InputError(f"{STORE_INDEX!r} holds the models; choose another index name")


def choose_fields(
    given: Sequence[str] | None,
    prominent: Sequence[str] | None,
    known: Fields | None = None,
    *,
    may_change: bool = False,
) -> Fields:
    if isinstance(given, str) or isinstance(prominent, str):
        raise InputError("give fields as a list of names")
    spelled = {name.lower(): name for name in given or (known.names if known else DEFAULT_FIELDS)}
    if prominent is None:
        wanted = {name.lower() for name in (known.prominent if known else ["title"])}
    else:
        wanted = {name.lower() for name in prominent}
        if strays := wanted - spelled.keys():
            names = ", ".join(spelled.values())
            raise InputError(f"the pwf field {min(strays)!r} is not among {names}")
    fields = Fields(tuple(spelled.values()), tuple(spelled[n] for n in spelled if n in wanted))
    if known is None or _folded(known) == _folded(fields):
        return known or fields
    if may_change:
        return fields
    raise InputError(
        f"this index uses the fields {', '.join(known.names)} (for pwf: "
        f"{', '.join(known.prominent) or 'none'}); leave the option out, or change them with "
        "`senserank enrich --refit`"
    )


def _folded(fields: Fields) -> list[set[str]]:
    return [set(map(str.lower, names)) for names in (fields.names, fields.prominent)]


def bytes_each(extent: Extent) -> float:
    """Roughly a document's source, which is stored compressed but indexed as well."""
    return extent.bytes / max(extent.documents, 1)


def stored_sources(
    cluster: Cluster, index: str, refs: Iterator[Ref], extent: Extent
) -> Iterator[tuple[Ref, Source]]:
    for batch in batches(refs, lambda _: bytes_each(extent)):
        documents = zip(batch, read(cluster, index, batch), strict=True)
        yield from ((ref, document.source) for ref, document in documents if document.found)


class Draw:
    """About `most` documents at random, or all if there are no more; fewer if they are large."""

    def __init__(self, cluster: Cluster, states: list[IndexState], most: int) -> None:
        self._cluster, self._states = cluster, states
        self._extents = [state.measure(cluster) for state in states]
        size = sum(extent.bytes for extent in self._extents)
        documents = sum(state.count(cluster) for state in states)
        by_size = max(MOST_READ_BYTES / max(size, 1), most / 100 / max(documents, 1))
        self.share = min(most / max(documents, 1), by_size, 1)

    def __iter__(self) -> Iterator[tuple[Ref, Source]]:
        for state, extent in zip(self._states, self._extents, strict=True):
            query: Any = None
            if self.share < 1:
                by_chance = {"random_score": {"seed": 0, "field": "_seq_no"}}
                scored = {**by_chance, "boost_mode": "replace"}
                query = {"function_score": {**scored, "min_score": 1 - self.share}}
            refs = state.walk(self._cluster, extent, query)
            yield from stored_sources(self._cluster, state.name, refs, extent)


def offer_stored(
    sampler: sampling.Sampler, cluster: Cluster, states: list[IndexState], fields: Fields
) -> None:
    draw = Draw(cluster, states, sampling.MOST_DOCUMENTS * 5 // 4)
    sampler.is_partial |= draw.share < 1
    for ref, source in draw:
        if sampler.wants(ref.id):
            sampler.offer(ref.id, fields.text_of(source))


def fitted(sample: Sample, store: Store) -> Model:
    from senserank.semantics.fitting import fit  # slow to import

    wordnet = load_wordnet()
    log.info(f"Fitting a model on {len(sample.texts):,} documents")
    with ThreadPoolExecutor(1) as thread:
        thread.submit(store.save_ahead, wordnet)  # if this fails, storing the model will say why
        return fit(sample, wordnet)


def put_to_use(
    store: Store, model: Model, states: list[IndexState], fields: Fields, old: Record | None
) -> Record:
    """From here on, searches use the new model. Tuned weights carry over."""
    with saving(store):
        record = Record(store.save_model(model).id, fields, old.weights if old else {})
        for state in states:
            adopt(store, state, record)
    return record


def adopt(store: Store, state: IndexState, record: Record) -> None:
    indexes.add_our_fields(store.cluster, state)
    store.save_record(state, record)
