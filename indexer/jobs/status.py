"""How much of an index is up to date, what the rest would cost, and whether to refit."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain, islice

import numpy as np

from senserank.engine.cluster import Cluster
from senserank.engine.documents import Ref
from senserank.indexer import training
from senserank.indexer.change_tracking import ChangeTracker
from senserank.indexer.workers.enrich import read_changed
from senserank.mappings.companion import entries_of, outdated_entries_of
from senserank.mappings.entries import EnrichedIndex
from senserank.mappings.fields import Fields
from senserank.mappings.indexes import IndexState
from senserank.mappings.model_store import Store
from senserank.mappings.records import Records
from senserank.semantics.drift import drift
from senserank.semantics.encoder import Encoder
from senserank.semantics.model import Model
from senserank.semantics.profiles import Text

MAX_CHECKED = 20_000  # of the writes that `enrich` has not seen
DRAWN = 500
REFIT_DRIFT = 0.05
MODEL_BYTES = 60_000_000

# Within a third of the size of merged companions of abstracts and of product titles.
_BYTES_PER_DOCUMENT, _BYTES_PER_WORD, _WORDS_POWER = 110, 6.8, 0.85
_UNMERGED_SHARE = 1.4  # the engine keeps what it was sent, for recovery, until it merges


@dataclass
class Freshness:
    """How many of some documents have current profiles."""

    documents: int = 0
    stale: int = 0
    not_enriched: int = 0
    unchecked: int = 0  # counted as current, but not compared with their profiles

    @property
    def current(self) -> int:
        """The number of documents that are neither stale nor without a profile."""
        return self.documents - self.stale - self.not_enriched


def freshness(store: Store, states: list[IndexState], records: Records) -> Freshness:
    """Count the current, stale and unenriched documents of some indexes."""
    total = Freshness()
    for state in states:
        documents, record = state.count(store.cluster), records.own.get(state.name)
        found = Freshness(documents, not_enriched=documents)
        if record and record.companion:
            tracker = ChangeTracker(store, state, EnrichedIndex.of(state, record))
            found = _checked(store, tracker, documents, MAX_CHECKED // len(states))
        total.documents += documents
        total.stale += found.stale
        total.not_enriched += found.not_enriched
        total.unchecked += found.unchecked
    return total


def _checked(store: Store, tracker: ChangeTracker, documents: int, limit: int) -> Freshness:
    """Read what `enrich` would read, up to a limit. Past that, it can only count entries."""
    index, companion = tracker.index, tracker.companion
    damaged = set(companion.damaged(index, store.load_model(index.model).model))
    tracker.look()
    suspects = _suspects(tracker)
    refs = list(islice(suspects, limit))
    checked, room = len(refs), training.MAX_READ_BYTES
    missing, stale = damaged, 0
    for row, document, entry in read_changed(store.cluster, index, refs):
        if document.found or document.flaw:
            if entry is None:
                missing.add(index.key_of(refs[row].id, refs[row].routing))
            elif not index.is_of_text(entry, index.fields.text_of(document.source)):
                stale += 1
        if (room := room - document.size) < 0:
            checked = row + 1
            break
    found = Freshness(documents, stale, len(missing))
    if checked < len(refs) or next(suspects, None):
        found.not_enriched = max(len(missing), documents - companion.count(entries_of(index)))
        outdated = min(companion.count(outdated_entries_of(index)), documents - found.not_enriched)
        found.stale = max(stale, outdated)
        counted = checked + found.not_enriched - len(missing) + found.stale - stale
        found.unchecked = max(tracker.count_new_writes() - counted, 0)
    return found


def _suspects(tracker: ChangeTracker) -> Iterator[Ref]:
    """Yield each document that `enrich` would look at, once."""
    differing = (ref for difference in tracker.differences() for ref in difference.outdated)
    seen = set()
    for ref in chain(tracker.new_writes(), differing):
        if (ref.id, ref.routing) not in seen:
            seen.add((ref.id, ref.routing))
            yield ref


def drawn_texts(cluster: Cluster, states: list[IndexState], fields: Fields) -> list[Text]:
    """Return the texts of some documents chosen at random."""
    return [fields.text_of(source) for _, source in training.Draw(cluster, states, DRAWN)]


def refit_advice(model: Model, texts: list[Text], documents: int) -> tuple[float, str | None]:
    """Return how far the texts have drifted from the model, and any reason to refit."""
    measured = drift(texts, model)
    with_text = documents * sum(map(any, texts)) / max(len(texts), 1)
    if not model.sample_was_full and with_text >= training.REFIT_GROWTH * max(model.sample_size, 1):
        return measured, f"the model knows only {model.sample_size:,} documents"
    return measured, "the vocabulary has drifted" if measured >= REFIT_DRIFT else None


@dataclass(frozen=True)
class EnrichPlan:
    """What `enrich` would do. Sizes are estimates, and include replicas."""

    index: str
    documents: int
    to_write: int  # profiles
    unchecked: int  # would be read, and profiled if they were edited
    fits_model: bool
    added_bytes: int  # for good
    passing_bytes: int  # more, until the engine has merged the companion


def plan(
    store: Store,
    states: list[IndexState],
    records: Records,
    texts: list[Text],
    encoder: Encoder,
    *,
    fits_model: bool,
) -> EnrichPlan:
    """Estimate the work and the disk that `enrich` needs, from a sample of `texts`."""
    found = freshness(store, states, records)
    due = found.documents if fits_model else found.documents - found.current
    words = np.array([sum(len(part.split()) for part in text) for text in texts] or [0])
    each = _BYTES_PER_DOCUMENT + _BYTES_PER_WORD * (words**_WORDS_POWER).mean() + encoder.dimensions
    has_replicas = any(state.settings.get("index.number_of_replicas") != "0" for state in states)
    each *= 2 if has_replicas else 1
    return EnrichPlan(
        index=", ".join(state.name for state in states),
        documents=found.documents,
        to_write=due,
        unchecked=found.unchecked if due < found.documents else 0,
        fits_model=fits_model,
        added_bytes=int(each * found.not_enriched)
        + (MODEL_BYTES + len(encoder.graph) if fits_model else 0),
        passing_bytes=int(each * _UNMERGED_SHARE * due),
    )
