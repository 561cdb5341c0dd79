"""How much of an index is up to date, what the rest would cost, and whether to refit."""

from dataclasses import dataclass

import numpy as np

from senserank.engine.cluster import Cluster
from senserank.indexer import modelling
from senserank.indexer.following import checked_so_far, target_of
from senserank.mappings.enrichment import IS_ENRICHED, has_other_model, is_current, lacks_model
from senserank.mappings.fields import Fields
from senserank.mappings.hazards import has_source, source_gap
from senserank.mappings.indexes import IndexState
from senserank.mappings.store import Record, Store
from senserank.semantics.drift import drift
from senserank.semantics.model import Model
from senserank.semantics.profiles import Text

MOST_CHECKED = 20_000  # of the latest writes that `enrich` has not seen
DRAWN = 500
REFIT_DRIFT = 0.05
MODEL_BYTES = 50_000_000

# Within a third of the growth of merged indexes of abstracts, dictionary entries and long pages.
_BYTES_PER_DOCUMENT, _BYTES_PER_WORD, _WORDS_POWER = 190, 17.5, 0.85


@dataclass
class Freshness:
    documents: int = 0
    stale: int = 0
    not_enriched: int = 0
    unchecked: int = 0  # counted as current, but not compared with their profiles

    @property
    def current(self) -> int:
        return self.documents - self.stale - self.not_enriched


def freshness(store: Store, states: list[IndexState], leading: Record | None) -> Freshness:
    cluster, total = store.cluster, Freshness()
    for state in states:
        record, documents = store.record(state) or leading, state.count(cluster)
        enriched = state.count(cluster, IS_ENRICHED) if state.has_our_fields and record else 0
        total.documents += documents
        total.not_enriched += documents - enriched
        if record and enriched:
            total.stale += state.count(cluster, has_other_model(record.model))
            if not source_gap(state):
                _count_edited(store, state, record, MOST_CHECKED // len(states), total)
    return total


def _count_edited(
    store: Store, state: IndexState, record: Record, most: int, total: Freshness
) -> None:
    """A partial update keeps the old profile, and only the text can show that."""
    cluster, extent = store.cluster, state.measure(store.cluster)
    checked = checked_so_far(store, state, target_of(state.name, record), extent)
    affordable = modelling.MOST_READ_BYTES // max(modelling.bytes_each(extent), 1)
    reach = int(min(most, affordable)) // len(checked) + 1
    query = {"bool": {"must_not": lacks_model(record.model)}}
    for shard, (at, end) in enumerate(zip(checked, extent.ends, strict=True)):
        start = max(at, end - reach)
        older = {"bool": {"filter": [query, {"range": {"_seq_no": {"gt": at, "lte": start}}}]}}
        total.unchecked += state.count(cluster, older, preference=f"_shards:{shard}")
        refs = state.walk_shard(cluster, shard, query, start, end)
        for _, source in modelling.stored_sources(cluster, state.name, refs, extent):
            total.stale += not is_current(source, record.fields.text_of(source), record.model)


def drawn_texts(cluster: Cluster, states: list[IndexState], fields: Fields) -> list[Text]:
    draw = modelling.Draw(cluster, [state for state in states if has_source(state)], DRAWN)
    return [fields.text_of(source) for _, source in draw]


def refit_advice(model: Model, texts: list[Text], documents: int) -> tuple[float, str | None]:
    """The drift, and the reason to refit if there is one."""
    measured = drift(texts, model)
    with_text = documents * sum(map(any, texts)) / max(len(texts), 1)
    if not model.sample_was_full and with_text >= modelling.REFIT_GROWTH * max(
        model.sample_size, 1
    ):
        return measured, f"the model knows only {model.sample_size:,} documents"
    return measured, "the vocabulary has drifted" if measured >= REFIT_DRIFT else None


@dataclass(frozen=True)
class Plan:
    """What `enrich` would do. Sizes are estimates, and include replicas."""

    index: str
    documents: int
    to_write: int
    unchecked: int  # would be read, and written if they were edited
    fits_model: bool
    added_bytes: int  # for good
    passing_bytes: int  # more, until the engine has merged the old documents away


def plan(
    store: Store,
    states: list[IndexState],
    texts: list[Text],
    record: Record | None,
    *,
    fits_model: bool,
    into: str | None,
) -> Plan:
    added = passing = 0.0
    documents = to_write = unchecked = 0
    words = np.array([sum(len(part.split()) for part in text) for text in texts] or [0])
    each = _BYTES_PER_DOCUMENT + _BYTES_PER_WORD * (words**_WORDS_POWER).mean()
    for state in states:
        counts = freshness(store, [state], record)
        due = counts.documents if fits_model or into else counts.documents - counts.current
        copies = 1 + int(state.settings.get("index.number_of_replicas", 0))
        rewritten = state.measure(store.cluster).bytes * due / max(counts.documents, 1)
        added += copies * (each * counts.not_enriched + (rewritten if into else 0))
        passing += 0 if into else copies * rewritten
        documents, to_write = documents + counts.documents, to_write + due
        unchecked += counts.unchecked if due < counts.documents else 0
    added += MODEL_BYTES * fits_model
    name = into or ", ".join(state.name for state in states)
    return Plan(name, documents, to_write, unchecked, fits_model, int(added), int(passing))
