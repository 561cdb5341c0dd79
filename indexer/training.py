"""Settling an index's fields, and fitting and storing its model."""

import dataclasses
import logging
import random
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import chain, islice

from msgspec.structs import replace

from senserank.engine.cluster import Cluster
from senserank.engine.documents import Ref, read_in_parts
from senserank.indexer import sampler as sampling
from senserank.indexer.batch_size import batches
from senserank.indexer.field_checks import why_masked
from senserank.mappings import companion
from senserank.mappings.companion import Companion, companion_name
from senserank.mappings.fields import Fields, Source
from senserank.mappings.indexes import EVERYTHING, IndexState
from senserank.mappings.model_store import STORE_INDEX, Record, Store
from senserank.mappings.records import Records, save_records
from senserank.mappings.store_cleanup import saving
from senserank.semantics.encoder import Encoder
from senserank.semantics.errors import InputError
from senserank.semantics.model import Model
from senserank.semantics.profiles import Sample
from senserank.semantics.wordnet_compiler.loader import load_wordnet

log = logging.getLogger(__name__)

DEFAULT_FIELDS = ("title", "text")
REFIT_GROWTH = 4  # geometric, so all refits together rewrite a bounded multiple of the corpus
MAX_READ_BYTES = 200_000_000  # for a sample or a check
CHECKED_DOCUMENTS = 500  # are read to check the fields


def check_not_ours(index: str) -> None:
    """Raise InputError for the name of the store or of a companion."""
    if index == STORE_INDEX or index.startswith(companion.PREFIX):
        raise InputError(f"{index!r} is senserank's own; choose another index name")


def choose_fields(
    given: Sequence[str] | None,
    prominent: Sequence[str] | None,
    known: Fields | None = None,
    *,
    may_change: bool = False,
) -> Fields:
    """Settle on the fields from those `given`, those `known` for the index, and the defaults.

    `prominent` are the given pwf fields. It returns `known` itself if nothing differs, and raises
    InputError if something does, unless the fields `may_change`.
    """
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


def stored_sources(
    cluster: Cluster, index: str, refs: Iterable[Ref]
) -> Iterator[tuple[Ref, Source]]:
    """Yield the sources of those documents that still exist and can be read."""
    for batch in batches(refs, lambda _: 0):
        documents = zip(batch, read_in_parts(cluster, index, batch), strict=True)
        yield from ((ref, document.source) for ref, document in documents if document.found)


class Draw:
    """About `limit` stored documents at random, or fewer if they are large."""

    def __init__(self, cluster: Cluster, states: list[IndexState], limit: int) -> None:
        self._cluster, self._states, self._most = cluster, states, limit
        self.is_partial = False  # known once it has been gone through

    def __iter__(self) -> Iterator[tuple[Ref, Source]]:
        counts = [state.count(self._cluster) for state in self._states]
        share, query = self._most / max(sum(counts), 1), EVERYTHING
        if share < 1:
            by_chance = {"random_score": {"seed": 0, "field": "_seq_no"}, "boost_mode": "replace"}
            query = {"function_score": {**by_chance, "min_score": 1 - share}}
            self.is_partial = True
        for state, count in zip(self._states, counts, strict=True):
            refs = list(state.refs(self._cluster, query))
            random.Random(0).shuffle(refs)  # so that any beginning of them is a fair sample
            room = MAX_READ_BYTES * count // max(sum(counts), 1)
            for ref, source in stored_sources(self._cluster, state.name, refs):
                yield ref, source
                if (room := room - sum(map(len, source.values()))) < 0:
                    self.is_partial = True
                    break


def offer_stored(
    sampler: sampling.Sampler, cluster: Cluster, states: list[IndexState], fields: Fields
) -> None:
    """Offer a sampler a random part of the documents that are in some indexes."""
    draw = Draw(cluster, states, sampling.MAX_DOCUMENTS * 5 // 4)
    documents = iter(draw)
    first = list(islice(documents, CHECKED_DOCUMENTS))
    if masked := fields.masked_in([source for _, source in first]):
        raise InputError(why_masked(masked))
    for ref, source in chain(first, documents):
        if sampler.wants(ref.id):
            sampler.offer(ref.id, fields.text_of(source))
    sampler.is_partial |= draw.is_partial


def fitted(sample: Sample, encoder: Encoder, store: Store) -> Model:
    """Fit a model on a sample, and meanwhile store WordNet."""
    from senserank.semantics.training import fit  # slow to import

    wordnet = load_wordnet()
    language = "" if sample.language.is_english else f" (language: {sample.language.name})"
    log.info(f"Fitting a model on {len(sample.texts):,} documents{language}")
    with ThreadPoolExecutor(1) as thread:
        thread.submit(store.save_ahead, wordnet)  # if this fails, storing the model will say why
        return dataclasses.replace(fit(sample, wordnet), encoder=encoder)


def put_to_use(
    store: Store,
    model: Model,
    states: list[IndexState],
    fields: Fields,
    old: Record | None,
    incoming: int = 0,
) -> Record:
    """Store a model, and name it in the indexes' records, so that searches use it.

    Tuned weights and the companion carry over from the `old` record. `incoming` documents are about
    to be added.
    """
    with saving(store):
        name = (old and old.companion) or companion_name(states[0].asked_as)
        record = Record(store.save_model(model).id, fields, old.weights if old else {}, name)
        adopt(store, [(state, record) for state in states], incoming)
    return record


def with_companions(states: list[IndexState], records: Records) -> list[tuple[IndexState, Record]]:
    """Pair each index with its own record, else the leading one, naming a companion."""
    chosen = []
    for state in states:
        if record := records.of(state):
            # Format 1 names none. The indexes of one alias share a model, and so get the same.
            name = record.companion or companion_name(f"model:{record.model}")
            chosen.append((state, replace(record, companion=name)))
    return chosen


def adopt(store: Store, chosen: Sequence[tuple[IndexState, Record]], incoming: int = 0) -> None:
    """Store the indexes' records, and make the companions that they lack."""
    save_records(store, chosen)
    for name in {record.companion for _, record in chosen}:
        if not (new := Companion(store.cluster, name)).exists():
            new.create(incoming + sum(state.count(store.cluster) for state, _ in chosen))
